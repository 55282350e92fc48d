//! Adds the checks that attributes declare to those of `harvest.toml`.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::Home;
use crate::cargo::{Member, TestTarget};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::mapping::{
    Build, Check, CheckKind, Config, Marked, Target, marked_functions, repeated_checks,
};
use crate::standard::Anchor;
use crate::tree::path_from;

/// Reads the `harness = false` test targets of the project's packages.
pub(super) fn add_to(config: &mut Config, home: &Home) -> anyhow::Result<()> {
    if !may_have_any(&home.cargo_dir) {
        return Ok(());
    }
    let workspace = home.workspace()?;
    let read = |path: &str| fs::read_to_string(home.dir.join(path)).ok();
    let (mut declared, mut problems) = (Vec::new(), Diagnostics::default());
    for member in workspace.members_at(&path_from(&workspace.root, &home.dir)) {
        for target in harnessed(member, &workspace.root) {
            let root_file = path_from(&home.dir, &workspace.root.join(&target.root_file));
            match marked_functions(&root_file, &read) {
                Ok(marked) => {
                    declared.extend(marked.into_iter().filter_map(|it| check(it, member, target)))
                }
                Err(found) => problems.merge(found),
            }
        }
    }
    let conflicts = merge(&mut config.checks, declared);
    problems.merge(Diagnostics::new([config.source.clone()], conflicts));
    Ok(problems.or_ok(())?)
}

/// Spares a lone package with no harness the question to cargo.
fn may_have_any(folder: &Path) -> bool {
    let manifest = folder.ancestors().find_map(|it| fs::read_to_string(it.join("Cargo.toml")).ok());
    manifest.is_some_and(|text| {
        let has_members = text.contains("members") || text.contains("path");
        text.contains("harness") || text.contains("workspace") && has_members
    })
}

/// Cargo does not say which targets have a harness, so the manifest is read for that.
fn harnessed<'m>(member: &'m Member, root: &Path) -> impl Iterator<Item = &'m TestTarget> {
    #[derive(Default, serde::Deserialize)]
    struct Manifest {
        #[serde(default)]
        test: Vec<Test>,
    }
    #[derive(serde::Deserialize)]
    struct Test {
        name: String,
        harness: Option<bool>,
    }
    let text = fs::read_to_string(root.join(&member.folder).join("Cargo.toml")).ok();
    let manifest = text.filter(|text| text.contains("joulespec"));
    let manifest: Manifest =
        manifest.and_then(|it| toml_edit::de::from_str(&it).ok()).unwrap_or_default();
    let own = manifest.test.into_iter().filter(|test| test.harness == Some(false));
    let own: Vec<_> = own.map(|test| Target::Test(test.name)).collect();
    member.targets.iter().filter(move |found| own.contains(&found.target))
}

fn check(marked: Marked, member: &Member, found: &TestTarget) -> Option<Check> {
    let Marked { path, is_proof, clause, anchor, place } = marked;
    let (clause, clause_place) = clause?;
    let (package, target) = (Some(member.name.clone()), Some(found.target.clone()));
    Some(Check {
        clause,
        kind: if is_proof { CheckKind::Proof(path) } else { CheckKind::Test(path) },
        anchor,
        build: Build { package, target, ..Build::default() },
        env: Default::default(),
        timeout: None,
        counters: Vec::new(),
        place,
        clause_place,
    })
}

/// A table that names an attribute's clause and function is the same check, with more to it. It
/// takes the attribute's package and target, so that adding or removing it changes no identity.
fn merge(checks: &mut Vec<Check>, mut declared: Vec<Check>) -> Vec<Diagnostic> {
    let key = |check: &Check| (check.clause.clone(), check.means(), check.name());
    // Two functions of one name, under opposite `cfg`s, are one check.
    let mut seen = std::collections::HashSet::new();
    declared.retain(|check| seen.insert((check.clause.clone(), check.address())));
    let mut by_key: HashMap<_, Vec<usize>> = HashMap::new();
    declared.iter().enumerate().for_each(|(at, it)| by_key.entry(key(it)).or_default().push(at));

    let (mut problems, mut extended) = (Vec::new(), vec![false; declared.len()]);
    for table in checks.iter_mut() {
        let fits = |&at: &usize| {
            let (own, other) = (&table.build, &declared[at].build);
            (own.package.is_none() || own.package == other.package)
                && (own.target.is_none() || own.target == other.target)
        };
        let fitting: Vec<_> =
            by_key.get(&key(table)).into_iter().flatten().copied().filter(fits).collect();
        let Some(&first) = fitting.first() else { continue };
        let attribute = &declared[first];
        let conflict = |what: &str, remedy: &str| {
            let mut problem =
                Diagnostic::new(format!("`{}` {what}", table.name()), table.place.clone());
            for &at in &fitting {
                problem = problem.also(declared[at].place.clone(), "declared here");
            }
            problem.remedy(remedy)
        };
        if fitting.len() > 1 {
            problems.push(conflict("is declared more than once", "set `package` and `target`"));
        } else if table.anchor == Anchor::Unstated {
            table.anchor = attribute.anchor;
        } else if ![Anchor::Unstated, table.anchor].contains(&attribute.anchor) {
            problems.push(conflict("has another anchor in its attribute", "state it in one place"));
        }
        table.build.package.clone_from(&attribute.build.package);
        table.build.target.clone_from(&attribute.build.target);
        extended[first] = true;
    }
    let alone = declared.into_iter().zip(extended).filter(|(_, extended)| !extended);
    checks.extend(alone.map(|(check, _)| check));
    problems.extend(repeated_checks(checks));
    problems
}
