//! Finds the functions of a target that `#[check]` or `#[proof]` marks, without building it.

use std::path::Path;

use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Item, Lit, LitStr, Meta, Token, ext::IdentExt};

use super::check_table::ANCHORS;
use crate::diagnostic::{Diagnostic, Diagnostics, Place, Source};
use crate::standard::Anchor;

/// How deep files may bring in files. It ends a module that is its own descendant.
const DEEPEST: usize = 32;

/// One attribute on one function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marked {
    /// The function's path from the target's root.
    pub path: String,
    /// It is a proof, ours or Kani's.
    pub is_proof: bool,
    /// The label that it names, and where.
    pub clause: Option<(String, Place)>,
    /// The anchor that it states.
    pub anchor: Anchor,
    /// Where the attribute is.
    pub place: Place,
}

/// The marked functions in the crate with this root, whatever their `cfg`. `read` gives a file's
/// text; a file that is missing is left for the compiler to report.
pub fn marked_functions(
    root_file: &str,
    read: &dyn Fn(&str) -> Option<String>,
) -> Result<Vec<Marked>, Diagnostics> {
    let mut walk =
        Walk { read, open: Vec::new(), marked: Vec::new(), problems: Diagnostics::default() };
    walk.file(root_file, "", folder(root_file));
    walk.problems.or_ok(walk.marked)
}

struct Walk<'a> {
    read: &'a dyn Fn(&str) -> Option<String>,
    /// The files on the way to the current one.
    open: Vec<String>,
    marked: Vec<Marked>,
    problems: Diagnostics,
}

/// Where some items stand.
#[derive(Clone, Copy)]
struct Scope<'a> {
    source: &'a Source,
    /// The module's path, ending in `::` unless it is the root.
    prefix: &'a str,
    /// Where `mod name;` looks.
    children: &'a str,
    /// Where `#[path]` looks.
    beside: &'a str,
}

impl Walk<'_> {
    fn file(&mut self, path: &str, prefix: &str, children: &str) {
        if self.open.len() == DEEPEST || self.open.iter().any(|open| open == path) {
            return;
        }
        let may_matter =
            |text: &String| ["check", "proof", "mod", "include"].iter().any(|it| text.contains(it));
        let Some(text) = (self.read)(path).filter(may_matter) else { return };
        let source = Source::new(path, text.trim_start_matches('\u{feff}'));
        let scope = Scope { source: &source, prefix, children, beside: folder(path) };
        self.open.push(path.to_owned());
        match syn::parse_file(source.text()) {
            Ok(file) => self.items(&file.items, scope),
            Err(error) => self.refuse(&source, &error, "its checks cannot be read until it parses"),
        }
        self.open.pop();
    }

    fn items(&mut self, items: &[Item], scope: Scope<'_>) {
        for item in items {
            match item {
                Item::Fn(function) => {
                    let path = format!("{}{}", scope.prefix, function.sig.ident);
                    for meta in unconditional(&function.attrs) {
                        match mark(&meta, &path, scope.source) {
                            Ok(marked) => self.marked.extend(marked),
                            Err(error) => self.refuse(scope.source, &error, EXAMPLE),
                        }
                    }
                }
                Item::Mod(module) => self.module(module, scope),
                Item::Macro(call) if call.mac.path.is_ident("include") => {
                    if let Ok(name) = call.mac.parse_body::<LitStr>() {
                        let path = join(folder(scope.source.name()), &name.value());
                        self.file(&path, scope.prefix, folder(&path));
                    }
                }
                _ => {}
            }
        }
    }

    fn module(&mut self, module: &syn::ItemMod, scope: Scope<'_>) {
        let prefix = &format!("{}{}::", scope.prefix, module.ident);
        let named = unconditional(&module.attrs).into_iter().filter_map(|meta| match meta {
            Meta::NameValue(pair) if pair.path.is_ident("path") => text(&pair.value).ok(),
            _ => None,
        });
        let named: Vec<_> = named.map(|path| join(scope.beside, &path.value())).collect();
        let usual = join(scope.children, &module.ident.unraw().to_string());
        if let Some((_, items)) = &module.content {
            let children = named.first().unwrap_or(&usual);
            return self.items(items, Scope { prefix, children, beside: children, ..scope });
        }
        named.iter().for_each(|path| self.file(path, prefix, folder(path)));
        if !module.attrs.iter().any(|attribute| attribute.path().is_ident("path")) {
            self.file(&format!("{usual}.rs"), prefix, &usual);
            self.file(&format!("{usual}/mod.rs"), prefix, &usual);
        }
    }

    fn refuse(&mut self, source: &Source, error: &syn::Error, remedy: &str) {
        let problem = Diagnostic::new(error.to_string(), source.place(error.span().byte_range()));
        self.problems.merge(Diagnostics::new([source.clone()], [problem.remedy(remedy)]));
    }
}

const EXAMPLE: &str = "write it as `(clause = \"S1\", anchor = \"specification\")`";

/// The attributes, with those in a `cfg_attr` taken out of it.
fn unconditional(attributes: &[Attribute]) -> Vec<Meta> {
    fn open(meta: Meta) -> Vec<Meta> {
        match meta {
            Meta::List(list) if list.path.is_ident("cfg_attr") => {
                let inner = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
                inner.into_iter().flatten().skip(1).flat_map(open).collect()
            }
            other => vec![other],
        }
    }
    attributes.iter().flat_map(|attribute| open(attribute.meta.clone())).collect()
}

fn mark(meta: &Meta, path: &str, source: &Source) -> syn::Result<Option<Marked>> {
    let words: Vec<_> = meta.path().segments.iter().map(|it| it.ident.to_string()).collect();
    let (is_proof, is_ours) = match words.join("::").trim_start_matches("joulespec::") {
        "check" => (false, true),
        "proof" => (true, true),
        "kani::proof" | "kani::proof_for_contract" => (true, false),
        _ => return Ok(None),
    };
    let place = source.place(meta.span().byte_range());
    let mut marked =
        Marked { path: path.into(), is_proof, clause: None, anchor: Anchor::Unstated, place };
    if let (Meta::List(list), true) = (meta, is_ours) {
        list.parse_nested_meta(|key| {
            let value: Expr = key.value()?.parse()?;
            if key.path.is_ident("clause") {
                marked.clause =
                    Some((text(&value)?.value(), source.place(value.span().byte_range())));
            } else if key.path.is_ident("anchor") {
                let written = text(&value)?.value();
                let anchor = ANCHORS.iter().find(|(name, _)| *name == written);
                let unknown =
                    || syn::Error::new(value.span(), format!("unknown anchor `{written}`"));
                marked.anchor = anchor.ok_or_else(unknown)?.1;
            } else if !(is_proof && key.path.is_ident("budget")) {
                return Err(syn::Error::new(key.path.span(), "unknown key"));
            }
            Ok(())
        })?;
    }
    if !is_proof && marked.clause.is_none() {
        return Err(syn::Error::new(meta.span(), "this check names no clause"));
    }
    Ok(Some(marked))
}

fn text(value: &Expr) -> syn::Result<LitStr> {
    match value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Ok(text.clone()),
        _ => Err(syn::Error::new(value.span(), "expected a string")),
    }
}

fn folder(path: &str) -> &str {
    Path::new(path).parent().and_then(Path::to_str).unwrap_or_default()
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || Path::new(name).is_absolute() {
        name.into()
    } else {
        format!("{folder}/{name}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scan(files: &[(&str, &str)]) -> Result<Vec<Marked>, Diagnostics> {
        let read = |path: &str| files.iter().find(|it| it.0 == path).map(|it| it.1.to_owned());
        marked_functions(files[0].0, &read)
    }

    #[test]
    fn marks_are_found_through_every_kind_of_module() {
        let marked = scan(&[
            (
                "tests/t.rs",
                "mod a; mod i { mod b; } #[path = \"x/y.rs\"] mod c; mod gone; include!(\"z.rs\");",
            ),
            ("tests/a.rs", "mod deep; // #[check(clause = \"no\")] fn commented() {}"),
            (
                "tests/a/deep.rs",
                "\u{feff}\r\n#[cfg(any())]\r\n#[joulespec::check(clause = \"S1\")] fn one() {}",
            ),
            (
                "tests/i/b/mod.rs",
                "#[cfg_attr(unix, check(clause = \"S2\", anchor = \"state\"))] fn two() {}",
            ),
            (
                "tests/x/y.rs",
                "#[::joulespec::proof(budget = 3)] fn three(a: u8) {} #[path = \"y.rs\"] mod again;",
            ),
            ("tests/z.rs", "#[other::check] #[kani::proof] fn four() {}"),
        ]);
        let marked = marked.unwrap();
        let found: Vec<_> = marked.iter().map(|it| (it.path.as_str(), it.is_proof)).collect();
        assert_eq!(
            found,
            [("a::deep::one", false), ("i::b::two", false), ("c::three", true), ("four", true)]
        );
        assert_eq!(marked[0].clause.as_ref().unwrap().1.to_string(), "tests/a/deep.rs:3");
        assert_eq!(marked[1].anchor, Anchor::State);
    }

    #[test]
    fn every_mistake_is_reported_with_its_line() {
        let root = "mod broken;\n#[check] fn a() {}\n#[check(clause = 1)] fn b() {}\n\
                    #[check(clause = \"S1\", anchor = \"spec\")] fn c() {}\n#[check(claus = \"S1\")] fn d() {}";
        let problems = scan(&[("t.rs", root), ("broken.rs", "\nfn check() -> {}")]).unwrap_err();
        let places: Vec<_> = problems.all().iter().map(|it| it.places[0].0.to_string()).collect();
        assert_eq!(places, ["broken.rs:2", "t.rs:2", "t.rs:3", "t.rs:4", "t.rs:5"]);
    }
}
