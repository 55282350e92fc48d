//! Counter-artifacts written as cargo-mutants names, found in the source without cargo-mutants.

mod name;
mod sites;

use std::collections::BTreeMap;
use std::ops::Range;

pub use name::{MutantName, Sweep};

use super::plain::{Blanks, Plain};
use super::replace::excerpt;
use super::{Edit, Inapplicable, Sources, path, read_syntax};
use name::is_operator;
use sites::Site;

const LISTED_SITES: usize = 8;

/// The sites of each file that a name has led to.
#[derive(Default)]
pub(super) struct Mutants(BTreeMap<String, Result<Vec<Site>, String>>);

impl Mutants {
    pub fn resolve(
        &mut self,
        name: &str,
        base: &str,
        sources: &dyn Sources,
    ) -> Result<Edit, Inapplicable> {
        let name = MutantName::parse(name).ok_or_else(|| {
            Inapplicable::because(
                "it is not a cargo-mutants name; write it as `cargo mutants --list` does, \
                 such as `src/lib.rs: replace > with >= in truncate`",
            )
        })?;
        let file = locate(name.file, base, sources)?;
        let source = path::read(&file, sources)?;
        let plain = Plain::new(&source, Blanks::Kept);
        let parts = name.parts();
        let key = sites::key(&[parts.subject, parts.ending]);
        let all = self.sites(&file, &plain.text)?;
        let namesakes = || all.iter().filter(|site| site.key == key);
        let any_listed = namesakes().any(|site| !site.unlisted);
        let is_there =
            |site: &Site| (name.line, name.column) == (Some(site.line), Some(site.column));
        let matches: Vec<_> =
            namesakes().filter(|site| !site.unlisted || !any_listed || is_there(site)).collect();
        if matches.is_empty() {
            let nearest = nearest(&file, &plain.text, all, &key);
            return Err(self.not_found(&file, &key, nearest, sources));
        }
        let site = choose(&matches, name).ok_or_else(|| ambiguous(name, &plain.text, &matches))?;
        let replacement = set_apart(&plain.text, &site.bytes, parts.replacement);
        Edit::in_file(&file, plain.splice(site.bytes.clone(), replacement.as_bytes()), sources)
    }

    fn sites(&mut self, file: &str, text: &[u8]) -> Result<&[Site], Inapplicable> {
        let sites =
            self.0.entry(file.to_owned()).or_insert_with(|| read_syntax(text, sites::sites));
        sites.as_deref().map_err(|why| {
            Inapplicable::because(format!(
                "{file} cannot be parsed ({why}); write the edit as `find` and `replace`"
            ))
        })
    }

    /// A namesake in another file may be other code, so it is pointed out and never taken.
    fn not_found(
        &mut self,
        file: &str,
        key: &str,
        nearest: Option<String>,
        sources: &dyn Sources,
    ) -> Inapplicable {
        let mut others = sources.paths().into_iter().filter(|other| other.ends_with(".rs"));
        let elsewhere = others.find_map(|other| {
            let source =
                sources.read(&other).filter(|_| path::is_under(&other, path::folder(file)))?;
            let text = Plain::new(&source, Blanks::Kept).text;
            let sites = self.sites(&other, &text).ok()?;
            let site = sites.iter().find(|site| site.key == key && !site.unlisted)?;
            Some((excerpt(&other, &text, site.line, 1), other))
        });
        let (remedy, nearest) = match elsewhere {
            Some((line, other)) => (format!("if the code has moved, name {other}"), Some(line)),
            None => ("`cargo joulespec suggest` finds those of today's code".into(), nearest),
        };
        Inapplicable { reason: format!("{file} has no such mutant; {remedy}"), nearest }
    }
}

/// cargo-mutants writes paths from the workspace root, and people write them from `harvest.toml`.
fn locate(written: &str, base: &str, sources: &dyn Sources) -> Result<String, Inapplicable> {
    let existing = |base| {
        path::locate(base, written, sources).ok().filter(|file| sources.read(file).is_some())
    };
    existing(base).or_else(|| existing("")).map_or_else(|| path::locate(base, written, sources), Ok)
}

/// The only match; or the one at the name's position; or, as code that moves up or down keeps its
/// columns, the only one in its column.
fn choose<'s>(matches: &[&'s Site], name: MutantName) -> Option<&'s Site> {
    let only = |fits: &dyn Fn(&Site) -> bool| {
        let mut fitting = matches.iter().copied().filter(|site| fits(site));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    only(&|_| true)
        .or_else(|| {
            only(&|site| {
                name.line == Some(site.line) && name.column.is_none_or(|it| it == site.column)
            })
        })
        .or_else(|| only(&|site| name.column == Some(site.column)))
}

fn ambiguous(name: MutantName, text: &[u8], matches: &[&Site]) -> Inapplicable {
    let shown = || matches.iter().take(LISTED_SITES);
    let places: Vec<_> = shown().map(|site| format!("{}:{}", site.line, site.column)).collect();
    let lines: Vec<_> = shown().map(|site| excerpt(name.file, text, site.line, 1)).collect();
    Inapplicable {
        reason: format!(
            "it matches {} places in {} ({}{}); give today's line and column of the one that you \
             mean, or write it as `find` and `replace`",
            matches.len(),
            name.file,
            places.join(", "),
            if matches.len() > LISTED_SITES { ", …" } else { "" },
        ),
        nearest: Some(lines.join("\n")),
    }
}

/// The line of the site whose name is most like `key`, in the same function if that is still there.
fn nearest(file: &str, text: &[u8], sites: &[Site], key: &str) -> Option<String> {
    let is_in_function = |site: &Site| key.contains(&sites::key(&[&site.function]));
    let likeness = |site: &Site| (strsim::sorensen_dice(&site.key, key) * 1000.0) as usize;
    let site = sites.iter().rev().max_by_key(|site| (is_in_function(site), likeness(site)))?;
    Some(excerpt(file, text, site.line, 1))
}

/// `replacement`, with a blank wherever it would fuse with a neighbour, as `/` and `*` do.
fn set_apart(text: &[u8], bytes: &Range<usize>, replacement: &str) -> String {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let is_sign = |byte: u8| str::from_utf8(&[byte]).is_ok_and(is_operator);
    let gap = |left: Option<&u8>, right: Option<&u8>| match left.zip(right) {
        Some((&a, &b)) if (is_word(a) && is_word(b)) || (is_sign(a) && is_sign(b)) => " ",
        _ => "",
    };
    let (before, after) = (text[..bytes.start].last(), text.get(bytes.end));
    match replacement.as_bytes() {
        [] => gap(before, after).to_owned(),
        new => format!("{}{replacement}{}", gap(before, new.first()), gap(new.last(), after)),
    }
}
