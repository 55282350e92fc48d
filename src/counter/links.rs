//! The other files that a source file brings into its crate.

use super::attribute::Attributes;
use super::tokens::{Kind, Tokens};
use super::{items, path};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    /// `mod name;`, under the folders of the inline modules around it.
    Module { inline: Vec<String>, name: String },
    /// `#[path = "…"] mod name;`
    ModuleAt { inline: Vec<String>, path: String },
    /// `include!`
    Code(Included),
    /// `include_str!` or `include_bytes!`
    Data(Included),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Included {
    BesideFile(String),
    /// After `env!("CARGO_MANIFEST_DIR")`.
    InPackage(String),
}

pub(super) struct Link {
    pub target: Target,
    /// The byte where it is declared.
    pub at: usize,
    pub under_attribute_macro: bool,
}

/// A file as one crate sees it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Placed {
    /// The path by which it was reached, which may hold symlinks.
    pub file: String,
    /// Where its `mod name;` declarations look.
    pub children: String,
}

impl Placed {
    /// A crate root, a `mod.rs`, or a file named by a `path` attribute or an `include!`.
    pub fn owning_its_folder(file: String) -> Self {
        Self { children: path::folder(&file).to_owned(), file }
    }
}

impl Target {
    /// The files that this may name, seen from `parent` in the package at `package_dir`.
    pub fn candidates(&self, parent: &Placed, package_dir: &str) -> Vec<Placed> {
        let beside = path::folder(&parent.file);
        let file = match self {
            Self::Module { inline, name } => {
                let Some(folder) = path::join(
                    &parent.children,
                    &[inline.as_slice(), std::slice::from_ref(name)].concat().join("/"),
                ) else {
                    return Vec::new();
                };
                let files = [format!("{folder}.rs"), format!("{folder}/mod.rs")];
                return files.map(|file| Placed { file, children: folder.clone() }).into();
            }
            Self::ModuleAt { inline, path } if !inline.is_empty() => {
                path::join(&parent.children, &format!("{}/{path}", inline.join("/")))
            }
            Self::ModuleAt { path, .. }
            | Self::Code(Included::BesideFile(path))
            | Self::Data(Included::BesideFile(path)) => path::join(beside, path),
            Self::Code(Included::InPackage(path)) | Self::Data(Included::InPackage(path)) => {
                path::join(package_dir, path.trim_start_matches('/'))
            }
        };
        file.map(Placed::owning_its_folder).into_iter().collect()
    }
}

/// Every link, at any depth and whatever its conditions.
pub(super) fn links(tokens: &Tokens) -> Vec<Link> {
    let mut links = Vec::new();
    // The inline modules around the current token: where each ends, its folder, and whether a macro reads it.
    let mut around: Vec<(usize, String, bool)> = Vec::new();
    // The latest run of attributes, and the keyword of the item that bears it.
    let mut latest = (Attributes::outer(tokens, tokens.len()), 0);
    let mut read_to = 0;
    for at in 0..tokens.len() {
        match tokens.text(at) {
            b"#" if at >= read_to && tokens.is(at + 1, "[") => {
                let attributes = Attributes::outer(tokens, at);
                read_to = attributes.end;
                latest = (attributes, items::keyword(tokens, read_to));
            }
            b"mod" if tokens.kind(at + 1) == Some(Kind::Word) => {
                around.retain(|&(end, ..)| at < end);
                let attributes = Some(&latest.0).filter(|_| latest.1 == at);
                let named =
                    attributes.iter().flat_map(|it| &it.list).filter(|it| it.name == "path");
                let paths: Vec<_> =
                    named.clone().filter_map(|it| tokens.path_literal(it.arguments + 1)).collect();
                let under_attribute_macro = attributes
                    .is_some_and(|it| it.unknown_macro().is_some())
                    || around.iter().any(|it| it.2);
                let name = tokens.word(at + 1).to_owned();
                if tokens.is(at + 2, "{") {
                    around.push((
                        tokens.partner(at + 2),
                        paths.into_iter().next().unwrap_or(name),
                        under_attribute_macro,
                    ));
                    continue;
                }
                let inline: Vec<_> = around.iter().map(|it| it.1.clone()).collect();
                let by_name = named
                    .clone()
                    .all(|it| it.conditional)
                    .then(|| Target::Module { inline: inline.clone(), name });
                let targets = paths
                    .into_iter()
                    .map(|path| Target::ModuleAt { inline: inline.clone(), path })
                    .chain(by_name);
                links.extend(targets.map(|target| Link {
                    target,
                    at: tokens.bytes(at).start,
                    under_attribute_macro,
                }));
            }
            name @ (b"include" | b"include_str" | b"include_bytes") if tokens.is_macro_call(at) => {
                let included = included(tokens, at + 2);
                let target = if name == b"include" {
                    Target::Code(included)
                } else {
                    Target::Data(included)
                };
                links.push(Link {
                    target,
                    at: tokens.bytes(at).start,
                    under_attribute_macro: false,
                });
            }
            _ => {}
        }
    }
    links
}

/// The path in the arguments that open at `open`: one literal, or a `concat!` of several.
fn included(tokens: &Tokens, open: usize) -> Included {
    let mut parts = tokens.inside(open).filter_map(|at| tokens.path_literal(at)).peekable();
    match parts.next_if(|part| part == "CARGO_MANIFEST_DIR") {
        Some(_) => Included::InPackage(parts.collect()),
        None => Included::BesideFile(parts.collect()),
    }
}
