//! Refuses edits to a check itself: a test that fails because it was rewritten has shown nothing.

use std::collections::BTreeSet;
use std::ops::Range;

use super::edit::{Change, Splice, line_of, spliced};
use super::outline::{Entry, Outline, Role, Shape};
use super::regions::Regions;
use super::tokens::Tokens;
use super::{Edit, Inapplicable, path};

impl Outline<'_> {
    /// Why `edit` is an edit to the check, if it is one. `check_root` is the root file of the check's target.
    pub fn edits_the_check(
        &self,
        edit: &Edit,
        check_root: &str,
        doctest: bool,
    ) -> Option<Inapplicable> {
        let cause = edit.changes.iter().find_map(|(file, change)| {
            self.belongs_to_checks(file, check_root, doctest)
                .or_else(|| self.repoints_checks(file, change))
                .map(|what| format!("{file} {what}"))
                .or_else(|| self.changes_test_code(file, change, doctest))
        })?;
        Some(Inapplicable::because(format!(
            "it edits the check itself: {cause}; edit the code under test instead"
        )))
    }

    /// What makes the whole of `file` part of a check.
    fn belongs_to_checks(
        &self,
        file: &str,
        check_root: &str,
        doctest: bool,
    ) -> Option<&'static str> {
        let mut own = self.roots.iter().filter(|root| root.file == check_root);
        let is_test_crate = |role| matches!(role, Role::Test | Role::Bench);
        let in_tests_folder = |package| {
            path::join(package, "tests").is_some_and(|tests| path::is_under(file, &tests))
        };
        if own.any(|root| {
            in_tests_folder(&root.package_dir) || (root.file == file && is_test_crate(root.role))
        }) {
            return Some("is part of the package's integration tests");
        }
        if file.ends_with(".snap") || file.ends_with(".snap.new") {
            return Some("is a test's snapshot");
        }
        let mut uses = self.uses(file);
        if doctest && uses.clone().any(|(it, _)| it.entry == Entry::Documentation) {
            return Some("is documentation that holds doctests");
        }
        let is_product = uses.clone().any(|(it, root)| {
            let is_under_test = !is_test_crate(root.role)
                && (root.role != Role::Example || root.file == check_root);
            is_under_test && !it.only_in_tests
        });
        if is_product {
            return None;
        }
        if uses.any(|(it, root)| it.only_in_tests || is_test_crate(root.role)) {
            return Some("is compiled only into tests");
        }
        // Fixtures, and modules that a macro declares, are not in the graph. Their folder gives them away.
        let mut folders =
            std::iter::successors(Some(path::folder(file)), |folder| Some(path::folder(folder)))
                .take_while(|folder| !folder.is_empty());
        let is_test_module = |folder: &str| {
            let mut uses =
                self.uses(&format!("{folder}/mod.rs")).collect::<Vec<_>>().into_iter().peekable();
            uses.peek().is_some()
                && uses.all(|(it, root)| it.only_in_tests || is_test_crate(root.role))
        };
        folders.any(is_test_module).then_some("is in the folder of a test module")
    }

    /// What a change to cargo's files does to which tests are built, or to how they are run.
    fn repoints_checks(&self, file: &str, change: &Change) -> Option<&'static str> {
        let settings: &[&str] = match (path::file_name(path::folder(file)), path::file_name(file)) {
            (_, "Cargo.toml") => &[
                "test",
                "bench",
                "lib.path",
                "lib.test",
                "lib.doctest",
                "lib.harness",
                "bin.path",
                "bin.name",
                "bin.harness",
                "example.path",
                "example.name",
                "example.harness",
                "package.autotests",
                "dev-dependencies",
                "target.*.dev-dependencies",
            ],
            (".cargo", "config" | "config.toml") => {
                &["target.*.runner", "build.rustc", "build.rustc-wrapper", "build.rustdoc"]
            }
            _ => return None,
        };
        let values = |source: Option<Vec<u8>>| {
            let document: toml_edit::DocumentMut =
                String::from_utf8(source.unwrap_or_default()).ok()?.parse().ok()?;
            let keys = settings.iter().map(|setting| setting.split('.').collect::<Vec<_>>());
            Some(keys.map(|keys| values_at(document.as_item(), &keys)).collect::<Vec<_>>())
        };
        let (before, after) =
            (values(self.sources.read(file))?, values(change.apply(self.sources))?);
        (before != after).then_some("would build or run other tests")
    }

    fn changes_test_code(&self, file: &str, change: &Change, doctest: bool) -> Option<String> {
        if !file.ends_with(".rs") && !self.uses(file).any(|(it, _)| it.entry < Entry::Data) {
            return None;
        }
        let (source, shape) =
            (self.sources.read(file).unwrap_or_default(), self.shape(file).unwrap_or_default());
        let guarded = |shape: &Shape| {
            let in_function = |offset| shape.function_at(offset).is_some();
            let tests =
                shape.regions.with_declared_tests(&self.graph().declaring_tests, in_function);
            [tests, if doctest { shape.regions.docs.clone() } else { Vec::new() }]
        };
        let before = guarded(&shape);
        let splices = change.in_place(file);
        let touched =
            ["test code", "a doc comment"].into_iter().zip(&before).find_map(|(what, regions)| {
                let splice = splices?
                    .iter()
                    .find(|splice| regions.iter().any(|region| splice.touches(region)))?;
                Some(format!("{file}:{} is {what}", line_of(&source, splice.start)))
            });
        if touched.is_none()
            && splices.is_some_and(|splices| stays_in_plain_body(&source, &shape, splices))
        {
            return None;
        }

        let edited = change.apply(self.sources).unwrap_or_default();
        let edited_shape = Shape::new(&edited);
        if !edited_shape.well_formed && splices.is_some() {
            return touched;
        }
        let after = guarded(&edited_shape);
        if before
            .iter()
            .zip(&after)
            .any(|(before, after)| !texts(&source, before).eq(texts(&edited, after)))
        {
            let what = if doctest { "test code or doc comments" } else { "test code" };
            return touched.or_else(|| Some(format!("it adds or removes {what} in {file}")));
        }
        self.relinks_tests(file, &shape, &edited_shape, doctest)
            .then(|| format!("it changes which files with tests {file} brings in"))
    }

    /// Whether a `mod` or `include!` that leads to tests was added, removed or pointed elsewhere.
    fn relinks_tests(&self, file: &str, before: &Shape, after: &Shape, doctest: bool) -> bool {
        let mut relinked = Vec::new();
        for (shape, other) in [(before, after), (after, before)] {
            let kept: BTreeSet<_> = other.links.iter().map(|link| &link.target).collect();
            for link in shape.links.iter().filter(|link| !kept.contains(&link.target)) {
                relinked.extend(
                    self.uses(file).flat_map(|(parent, _)| self.follow(parent, shape, link)),
                );
            }
        }
        let reached = self.reach(relinked);
        self.shapes(&reached)
            .any(|(_, it)| !it.regions.tests.is_empty() || (doctest && !it.regions.docs.is_empty()))
    }
}

fn texts<'a>(
    source: &'a [u8],
    regions: &'a [Range<usize>],
) -> impl Iterator<Item = Option<&'a [u8]>> {
    regions.iter().map(|region| source.get(region.clone()))
}

/// Whether the splices stay within one function's body, which has nothing to guard before or after.
/// That is the usual case, and spares reading the whole file again.
fn stays_in_plain_body(source: &[u8], shape: &Shape, splices: &[Splice]) -> bool {
    let Some(function) = shape.function_holding(splices) else { return false };
    [&[], splices].iter().all(|splices| {
        let block = super::body::block(&spliced(source, function.body.clone(), splices));
        let tokens = Tokens::new(&block);
        let regions = Regions::new(&tokens);
        super::body::is_one_block(&tokens, &block)
            && regions.tests.is_empty()
            && regions.docs.is_empty()
            && super::links::links(&tokens).is_empty()
    })
}

/// The values under a path of keys, where `*` is any key and an array stands for each of its members.
fn values_at(item: &toml_edit::Item, keys: &[&str]) -> Vec<String> {
    if let Ok(members) = item.clone().into_array_of_tables() {
        return members.into_iter().flat_map(|member| values_at(&member.into(), keys)).collect();
    }
    let Some(table) = item.as_table_like() else {
        return item
            .as_value()
            .map(|value| value.clone().decorated("", "").to_string())
            .into_iter()
            .collect();
    };
    let (wanted, rest) = keys.split_first().unwrap_or((&"*", &[]));
    let entries = table.iter().filter(|(key, _)| ["*", key].contains(wanted));
    entries
        .flat_map(|(key, item)| {
            values_at(item, rest).into_iter().map(move |value| format!("{key}.{value}"))
        })
        .collect()
}
