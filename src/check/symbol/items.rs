//! What single Rust items declare, import and are built under.

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, ImplItem, Item, Meta, Token, UseTree, Visibility};

/// How deep brackets may nest.
pub(super) const DEEPEST_NESTING: usize = 256;

pub(super) fn declaration(
    item: &Item,
) -> Option<(&'static str, &Ident, &Visibility, &[Attribute])> {
    Some(match item {
        Item::Const(it) => ("const", &it.ident, &it.vis, &it.attrs),
        Item::Enum(it) => ("enum", &it.ident, &it.vis, &it.attrs),
        Item::Fn(it) => ("fn", &it.sig.ident, &it.vis, &it.attrs),
        Item::Mod(it) => ("mod", &it.ident, &it.vis, &it.attrs),
        Item::Static(it) => ("static", &it.ident, &it.vis, &it.attrs),
        Item::Struct(it) => ("struct", &it.ident, &it.vis, &it.attrs),
        Item::Trait(it) => ("trait", &it.ident, &it.vis, &it.attrs),
        Item::Type(it) => ("type", &it.ident, &it.vis, &it.attrs),
        Item::Union(it) => ("union", &it.ident, &it.vis, &it.attrs),
        Item::ExternCrate(it) => {
            ("mod", it.rename.as_ref().map_or(&it.ident, |(_, alias)| alias), &it.vis, &it.attrs)
        }
        _ => return None,
    })
}

pub(super) fn declares(item: &Item, name: &str) -> bool {
    match item {
        Item::Use(it) => imports(&it.tree, &[]).iter().any(|(_, it)| it.as_deref() == Some(name)),
        _ => declaration(item).is_some_and(|(_, ident, ..)| ident.unraw() == name),
    }
}

/// Whether it is a module or a type of this name, which a path can lead through.
pub(super) fn holds_items(item: &Item, name: &str) -> bool {
    declaration(item).is_some_and(|(kind, ident, ..)| {
        ident.unraw() == name && !matches!(kind, "fn" | "const" | "static")
    })
}

/// Whether a `use` path with this first name is known not to start at another crate.
pub(super) fn starts_locally(siblings: &[Item], first: &str) -> bool {
    let is_alias = |(source, alias): &(Vec<String>, Option<String>)| {
        alias.as_deref() == Some(first) && source[0] != first
    };
    matches!(first, "self" | "super" | "crate")
        || siblings.iter().any(|item| match item {
            Item::Use(it) => imports(&it.tree, &[]).iter().any(is_alias),
            _ => holds_items(item, first),
        })
}

/// A variant, or what the module's own `impl` gives a type: its kind, and whether it is public.
pub(super) fn member(
    siblings: &[Item],
    item: &Item,
    owner: &str,
    name: &str,
) -> Option<(&'static str, bool)> {
    if let Item::Enum(it) = item
        && let Some(variant) = it.variants.iter().find(|variant| variant.ident.unraw() == name)
    {
        return Some(("variant", is_built(&variant.attrs)));
    }
    let members = siblings.iter().flat_map(|item| match item {
        Item::Impl(it) if it.trait_.is_none() && is_built(&it.attrs) => match &*it.self_ty {
            syn::Type::Path(ty) if ty.path.segments.last().is_some_and(|it| it.ident == owner) => {
                &it.items[..]
            }
            _ => &[],
        },
        _ => &[],
    });
    let named = members.filter_map(|member| {
        let (kind, ident, vis, attributes) = match member {
            ImplItem::Fn(it) => ("fn", &it.sig.ident, &it.vis, &it.attrs),
            ImplItem::Const(it) => ("const", &it.ident, &it.vis, &it.attrs),
            _ => return None,
        };
        (ident.unraw() == name).then(|| (kind, is_public(vis) && is_built(attributes)))
    });
    named.max_by_key(|(_, public)| *public)
}

/// Each path that a `use` imports, with the name that it gets; none for a glob.
pub(super) fn imports(tree: &UseTree, prefix: &[String]) -> Vec<(Vec<String>, Option<String>)> {
    let with = |ident: &Ident| match ident == "self" && !prefix.is_empty() {
        true => prefix.to_vec(),
        false => [prefix, &[ident.unraw().to_string()]].concat(),
    };
    match tree {
        UseTree::Path(it) => imports(&it.tree, &with(&it.ident)),
        UseTree::Name(it) => vec![(with(&it.ident), with(&it.ident).pop())],
        UseTree::Rename(it) => vec![(with(&it.ident), Some(it.rename.unraw().to_string()))],
        UseTree::Glob(_) => vec![(prefix.to_vec(), None)],
        UseTree::Group(it) => it.items.iter().flat_map(|tree| imports(tree, prefix)).collect(),
    }
}

pub(super) fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

pub(super) fn path_attribute(attributes: &[Attribute]) -> Option<String> {
    let attribute = attributes.iter().find(|it| it.path().is_ident("path"))?;
    match &attribute.meta.require_name_value().ok()?.value {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(path), .. }) => Some(path.value()),
        _ => None,
    }
}

/// Whether some build other than a test's could hold the item.
pub(super) fn is_built(attributes: &[Attribute]) -> bool {
    let mut conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    conditions.all(|it| it.parse_args().ok().and_then(|meta| holds(&meta)) != Some(false))
        && !attributes.iter().any(|it| {
            it.path().is_ident("cfg") && it.parse_args().is_ok_and(|it: syn::LitBool| !it.value)
        })
}

/// A `cfg` condition outside tests; absent where it depends on the build.
fn holds(condition: &Meta) -> Option<bool> {
    let Meta::List(list) = condition else {
        return condition.path().is_ident("test").then_some(false);
    };
    let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()?;
    let values: Vec<_> = parts.iter().map(holds).collect();
    let settled_by = |decisive: bool| match values.contains(&Some(decisive)) {
        true => Some(decisive),
        false => values.iter().all(Option::is_some).then_some(!decisive),
    };
    match list.path.get_ident()?.to_string().as_str() {
        "any" => settled_by(true),
        "all" => settled_by(false),
        "not" => values.first()?.map(|value| !value),
        _ => None,
    }
}

pub(super) fn nests_too_deep(tokens: TokenStream) -> bool {
    let mut open = vec![tokens.into_iter()];
    while let Some(innermost) = open.last_mut() {
        match innermost.next() {
            Some(TokenTree::Group(_)) if open.len() > DEEPEST_NESTING => return true,
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    false
}
