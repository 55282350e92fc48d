//! The tests that can be seen in the source, without building it.

use std::collections::BTreeSet;

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Attribute, Expr, ImplItem, Item, Lit, Meta, Type};

use crate::counter::{Sources, read_syntax};
use crate::mapping::Target;

/// A cargo target to look in.
#[derive(Clone, Debug)]
pub struct TestRoot {
    /// Its package.
    pub package: String,
    /// As `harvest.toml` names it.
    pub target: Target,
    /// Its root file.
    pub file: String,
}

/// A test that a plain `cargo test` runs.
#[derive(Clone, Debug)]
pub struct FoundTest<'r> {
    /// Where it is.
    pub root: &'r TestRoot,
    /// Its exact name; for a doctest, its item's path.
    pub name: String,
    /// Its doc comment.
    pub doc: String,
}

/// A module: its path in the crate, and the folder in which its own modules' files lie.
#[derive(Clone)]
struct Module {
    prefix: String,
    folder: String,
}

#[derive(Default)]
struct Finds {
    tests: Vec<(String, String)>,
    files: Vec<(String, Module)>,
}

/// In the order of the roots and of the source. What cannot be parsed is passed over.
pub fn discover<'r>(roots: &'r [TestRoot], sources: &dyn Sources) -> Vec<FoundTest<'r>> {
    let mut tests = Vec::new();
    for root in roots {
        let top = Module { prefix: String::new(), folder: folder_of(&root.file).to_owned() };
        let (mut pending, mut seen) = (vec![(root.file.clone(), top)], BTreeSet::new());
        while let Some((file, module)) = pending.pop() {
            let real = sources.resolve(&file).filter(|real| seen.insert(real.clone()));
            let Some(source) = real.and_then(|real| sources.read(&real)) else { continue };
            let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&source);
            let mut finds = Finds::default();
            let _ = read_syntax(source, |syntax, _| {
                if always_runs(&syntax.attrs) {
                    finds.search(&syntax.items, &module, folder_of(&file), &root.target);
                }
            });
            tests.extend(finds.tests.into_iter().map(|(name, doc)| FoundTest { root, name, doc }));
            pending.extend(finds.files.into_iter().rev());
        }
    }
    tests
}

impl Finds {
    /// `beside` is the folder that `#[path]` starts from.
    fn search(&mut self, items: &[Item], module: &Module, beside: &str, target: &Target) {
        let Module { prefix, folder } = module;
        for item in items {
            match item {
                Item::Fn(it) => {
                    self.consider(format!("{prefix}{}", it.sig.ident), &it.attrs, target)
                }
                Item::Impl(it) if it.trait_.is_none() && always_runs(&it.attrs) => {
                    let Type::Path(owner) = &*it.self_ty else { continue };
                    let Some(owner) = owner.path.segments.last() else { continue };
                    for member in &it.items {
                        let ImplItem::Fn(method) = member else { continue };
                        let name = format!("{prefix}{}::{}", owner.ident, method.sig.ident);
                        self.consider(name, &method.attrs, target);
                    }
                }
                Item::Mod(it) if always_runs(&it.attrs) => {
                    let prefix = format!("{prefix}{}::", it.ident);
                    let own = format!("{folder}{}", it.ident.unraw());
                    let inner = Module { prefix, folder: format!("{own}/") };
                    match (&it.content, strings(&it.attrs, "path").next()) {
                        (Some((_, items)), _) => self.search(items, &inner, &inner.folder, target),
                        (None, Some(path)) => {
                            let file = format!("{beside}{path}");
                            let folder = folder_of(&file).to_owned();
                            self.files.push((file, Module { folder, ..inner }));
                        }
                        (None, None) => self.files.extend(
                            [".rs", "/mod.rs"].map(|end| (format!("{own}{end}"), inner.clone())),
                        ),
                    }
                }
                _ => {}
            }
        }
    }

    fn consider(&mut self, name: String, attributes: &[Attribute], target: &Target) {
        let doc = strings(attributes, "doc").collect::<Vec<_>>().join("\n");
        let is_test =
            |it: &Attribute| it.path().segments.last().is_some_and(|it| it.ident == "test");
        let runs = match target {
            Target::Doc => has_doctest(&doc),
            _ => attributes.iter().any(is_test),
        };
        if runs && always_runs(attributes) {
            self.tests.push((name, doc));
        }
    }
}

/// With its final `/`, unless it is the root.
fn folder_of(file: &str) -> &str {
    &file[..file.rfind('/').map_or(0, |slash| slash + 1)]
}

/// Whether nothing ignores it, or makes it depend on a feature or a platform.
fn always_runs(attributes: &[Attribute]) -> bool {
    !attributes.iter().any(|attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg") => list.tokens.to_string() != "test",
        Meta::List(list) if list.path.is_ident("cfg_attr") => {
            list.to_token_stream().to_string().contains(", ignore")
        }
        meta => meta.path().is_ident("ignore"),
    })
}

/// The text of each `#[key = "…"]`.
fn strings(attributes: &[Attribute], key: &str) -> impl Iterator<Item = String> {
    attributes.iter().filter(move |it| it.path().is_ident(key)).filter_map(|attribute| {
        match &attribute.meta.require_name_value().ok()?.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        }
    })
}

fn has_doctest(doc: &str) -> bool {
    let fences = doc.lines().filter_map(|line| line.trim().strip_prefix("```"));
    fences.step_by(2).any(|language| matches!(language, "" | "rust" | "should_panic"))
}
