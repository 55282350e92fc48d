//! What a Rust module exports, following modules and `pub use` through the crate's own files.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use syn::ext::IdentExt;
use syn::{Item, ItemMod, Visibility};

use super::items::{
    DEEPEST_NESTING, declaration, declares, holds_items, imports, is_built, is_public, member,
    nests_too_deep, path_attribute, starts_locally,
};
use super::{Answer, Doubt, Sources, any, folder_of};
use crate::mapping::SymbolRule;

/// How many modules and imports one search may pass through.
const MOST_STEPS: usize = 2_000;

struct Module {
    /// Its path from the module that the rule names.
    id: String,
    file: String,
    /// Where the files of its modules are, with the final slash.
    folder: String,
    is_inline: bool,
    items: Vec<Item>,
    parent: Option<Rc<Module>>,
}

/// A path that is looked up. Its first `private` names come from a `use`, and need no `pub`.
#[derive(Clone, Copy)]
struct Query<'a> {
    path: &'a [String],
    private: usize,
}

impl Query<'_> {
    fn rest(self) -> Self {
        Self { path: &self.path[1..], private: self.private.saturating_sub(1) }
    }
}

struct Search<'a> {
    sources: &'a Sources<'a>,
    kind: Option<&'a str>,
    modules: RefCell<HashMap<String, Rc<Module>>>,
    /// Globs may import each other.
    asked: RefCell<HashSet<(String, Vec<String>, usize)>>,
}

pub(super) fn exports(sources: &Sources<'_>, rule: &SymbolRule) -> Answer {
    let (modules, asked) = Default::default();
    let search = Search { sources, kind: rule.kind, modules, asked };
    let path: Vec<_> = rule.name.split("::").map(|it| it.trim_start_matches("r#").into()).collect();
    let root = Rc::new(search.load(&rule.path, String::new(), None)?);
    search.find(&root, Query { path: &path, private: 0 })
}

impl Search<'_> {
    fn load(&self, file: &str, id: String, parent: Option<Rc<Module>>) -> Result<Module, Doubt> {
        let text = self.sources.text(file)?;
        if text.parse().is_ok_and(nests_too_deep) {
            return Err(Doubt::Unknown(format!("`{file}` nests more than {DEEPEST_NESTING} deep")));
        }
        let parsed = syn::parse_file(&text).map_err(|error| {
            Doubt::Syntax(format!("{file}:{}: {error}", error.span().start().line))
        })?;
        let folder = match &file[folder_of(file).len()..] {
            "lib.rs" | "main.rs" | "mod.rs" => folder_of(file).to_owned(),
            _ => format!("{}/", file.trim_end_matches(".rs")),
        };
        let items = if is_built(&parsed.attrs) { parsed.items } else { Vec::new() };
        Ok(Module { id, file: file.into(), folder, is_inline: false, items, parent })
    }

    fn enter(&self, parent: &Rc<Module>, item: &ItemMod) -> Result<Rc<Module>, Doubt> {
        let name = item.ident.unraw();
        let id = format!("{}::{name}@{}", parent.id, item.ident.span().start().line);
        if let Some(known) = self.modules.borrow().get(&id) {
            return Ok(known.clone());
        }
        let (key, above) = (id.clone(), Some(parent.clone()));
        let module = match (&item.content, path_attribute(&item.attrs)) {
            (Some((_, items)), _) => {
                let (file, folder) = (parent.file.clone(), format!("{}{name}/", parent.folder));
                Module { id, file, folder, is_inline: true, items: items.clone(), parent: above }
            }
            (None, Some(path)) => {
                let base = if parent.is_inline { &parent.folder } else { folder_of(&parent.file) };
                let file = format!("{base}{path}");
                Module { folder: folder_of(&file).into(), ..self.load(&file, id, above)? }
            }
            (None, None) => {
                let stem = format!("{}{name}", parent.folder);
                let nested = format!("{stem}/mod.rs");
                let file = if self.sources.exists(&nested) { nested } else { format!("{stem}.rs") };
                self.load(&file, id, above)?
            }
        };
        Ok(self.modules.borrow_mut().entry(key).or_insert(Rc::new(module)).clone())
    }

    fn find(&self, module: &Rc<Module>, query: Query<'_>) -> Answer {
        let Some(name) = query.path.first() else { return Ok(self.is_kind("mod")) };
        let unknown =
            |why: &str| Err(Doubt::Unknown(format!("in `{}`, `{name}` {why}", module.file)));
        let mut outwards = std::iter::successors(Some(module), |module| module.parent.as_ref());
        let is_root =
            |it: &&Rc<Module>| it.file.ends_with("lib.rs") || it.file.ends_with("main.rs");
        let jump = match name.as_str() {
            "self" => Some(Some(module)),
            "super" => Some(module.parent.as_ref()),
            "crate" => Some(outwards.by_ref().last().filter(is_root)),
            _ => None,
        };
        match jump {
            Some(Some(target)) => return self.find(target, query.rest()),
            Some(None) => return unknown("leads out of sight; name the crate's root file"),
            None if self.asked.borrow().len() > MOST_STEPS => return unknown("leads too far"),
            None => {}
        }
        if !self.asked.borrow_mut().insert((module.id.clone(), query.path.into(), query.private)) {
            return Ok(false);
        }
        // On the way to an item, a module or a type hides whatever is imported under its name.
        let is_step = |item: &Item| query.path.len() > 1 && holds_items(item, name);
        let has_step = module.items.iter().any(is_step);
        let items = module.items.iter().filter(|item| !has_step || is_step(item));
        any(items.map(|item| self.through(module, item, query)))
    }

    /// Whether one item of a module provides what is asked for.
    fn through(&self, module: &Rc<Module>, item: &Item, query: Query<'_>) -> Answer {
        let (name, rest) = (&query.path[0], query.rest());
        let is_visible = |vis: &Visibility| query.private > 0 || is_public(vis);
        let unknown = |why: &str| Err(Doubt::Unknown(format!("in `{}`, {why}", module.file)));
        match item {
            Item::Use(it) if is_visible(&it.vis) && is_built(&it.attrs) => {
                any(imports(&it.tree, &[]).into_iter().map(|(source, alias)| {
                    let tail = match &alias {
                        Some(alias) if alias != name => return Ok(false),
                        Some(_) if rest.path.is_empty() && self.kind.is_none() => return Ok(true),
                        Some(_) => rest,
                        None => query,
                    };
                    let first = source.first().map_or("", String::as_str);
                    if !starts_locally(&module.items, first) {
                        return unknown(&format!(
                            "`{name}` might come from `{first}`, out of sight"
                        ));
                    }
                    let path = [&source, tail.path].concat();
                    self.find(module, Query { path: &path, private: source.len() + tail.private })
                }))
            }
            Item::Macro(it) if is_built(&it.attrs) => match &it.ident {
                Some(ident) => Ok(ident.unraw() == name
                    && rest.path.is_empty()
                    && self.is_kind("macro")
                    && it.attrs.iter().any(|it| it.path().is_ident("macro_export"))),
                None if module.items.iter().any(|it| declares(it, name)) => Ok(false),
                None => unknown(&format!("a macro might declare `{name}`, and none is expanded")),
            },
            _ => match (declaration(item), item) {
                (Some((_, ident, vis, attributes)), _)
                    if ident.unraw() != name || !is_visible(vis) || !is_built(attributes) =>
                {
                    Ok(false)
                }
                (None, _) => Ok(false),
                (Some((kind, ..)), _) if rest.path.is_empty() => Ok(self.is_kind(kind)),
                (_, Item::Mod(inner)) => self.find(&self.enter(module, inner)?, rest),
                _ if !holds_items(item, name) => Ok(false),
                _ => match member(&module.items, item, name, &rest.path[0]) {
                    Some((kind, public)) => {
                        Ok(public && rest.path.len() == 1 && self.is_kind(kind))
                    }
                    None => {
                        unknown(&format!("`{name}` has no `{}`, but may elsewhere", rest.path[0]))
                    }
                },
            },
        }
    }

    fn is_kind(&self, kind: &str) -> bool {
        self.kind.is_none_or(|wanted| wanted == kind)
    }
}
