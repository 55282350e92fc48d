//! From the text of a specification to its clauses.

mod block;
mod convention;
mod criterion;
mod detect;
mod heading;
mod intent;
mod labelled;
mod level;
mod markdown;
mod marker;
mod nearly;
mod numbered;
mod outline;
mod pages;
mod plain;
mod prose;
mod rfc2119;
mod scope;
mod settings;
mod validate;

pub use convention::Convention;
pub use criterion::{Criteria, Criterion};
pub use detect::detect;
pub use level::Level;
pub use settings::{Duplicates, Exclude, SpecConfig};

use crate::diagnostic::{Diagnostic, Diagnostics, Place, Source};
use crate::standard::{Clause, Scope};
use block::{Block, DEEPEST_NESTING, TooDeep};
use intent::Intent;

/// The largest file of a specification, in bytes.
pub const LARGEST_DOCUMENT: usize = 16 << 20;

/// One file of a specification.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    /// Its name in messages, with `/` between folders.
    pub path: String,
    /// Its content.
    pub text: String,
}

/// A clause and where it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located {
    /// The clause.
    pub clause: Clause,
    /// Its place.
    pub place: Place,
}

/// What a specification's files say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extracted {
    /// What the software is for.
    pub intent: String,
    /// At least one, in order, with unique labels and distinct obligations.
    pub clauses: Vec<Located>,
    /// The convention that was applied, which has a name and a version.
    pub convention: Convention,
    /// What was left out.
    pub scope: Scope,
    /// What the blocks say besides their clauses, under the `criterion` convention.
    pub criteria: Criteria,
    /// The files, for quoting.
    pub sources: Vec<Source>,
}

/// Reads the clauses of `documents`, in order, or reports everything that is wrong with them.
pub fn extract(documents: &[Document], spec: &SpecConfig) -> Result<Extracted, Diagnostics> {
    let convention = spec.convention;
    // Every file numbers its lists from 1.
    let prefix_labels =
        spec.prefix_labels.unwrap_or(convention == Convention::Numbered && documents.len() > 1);
    let mut sources: Vec<Source> = spec.source.iter().cloned().collect();
    let (mut placed, mut intent) = (Vec::new(), Intent::default());
    let mut problems = Vec::new();
    for document in documents {
        let (source, blocks) = parse(document, convention)?;
        let (found, mistakes) = match convention {
            Convention::Criterion => criterion::read(&source, &blocks),
            _ => (convention.find(&blocks), Vec::new()),
        };
        problems.extend(mistakes);
        problems.extend(nearly::misses(convention, &source, &blocks, &found));
        intent.consider(&blocks, &found);
        for mut found in found {
            if prefix_labels {
                found.label = format!("{}/{}", short_name(&document.path), found.label);
            }
            let place = source.place(found.span.clone());
            placed.push((found, place));
        }
        sources.push(source);
    }
    if !problems.is_empty() {
        return Err(Diagnostics::new(sources, problems));
    }
    if placed.is_empty() {
        return Err(Diagnostics::new(sources, [no_clauses(documents, spec)]));
    }
    let scope = scope::apply(&mut placed, spec, &mut problems);
    let criteria = placed.iter_mut().filter_map(|(found, _)| {
        Some((found.label.clone(), found.criterion.take()?.labelled(&found.label)))
    });
    let criteria = criteria.collect();
    let clauses: Vec<Located> = (placed.into_iter())
        .map(|(found, place)| Located {
            clause: Clause::new(found.label, found.kind, found.text),
            place,
        })
        .collect();
    let intent = spec.intent.as_deref().map(prose::collapse).or(intent.best()).unwrap_or_default();
    problems.extend(validate::problems(&intent, &clauses, spec));
    let documents = sources[usize::from(spec.source.is_some())..].to_vec();
    let extracted = Extracted { intent, clauses, convention, scope, criteria, sources: documents };
    Diagnostics::new(sources, problems).or_ok(extracted)
}

fn parse(document: &Document, convention: Convention) -> Result<(Source, Vec<Block>), Diagnostics> {
    let Document { path, text } = document;
    if text.len() > LARGEST_DOCUMENT {
        let remedy = "split it, and list the parts in `path`";
        return Err(Diagnostics::too_large(path, LARGEST_DOCUMENT, remedy));
    }
    // The Markdown parser misses a lone carriage return inside a fence.
    let text =
        text.split("\r\n").map(|run| run.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n");
    let source = Source::new(path, &text);
    match convention.parse(&Document { path: path.clone(), text }) {
        Ok(blocks) => Ok((source, blocks)),
        Err(TooDeep(span)) => {
            let message = format!("blocks nest more than {DEEPEST_NESTING} deep");
            let problem = Diagnostic::new(message, source.place(span));
            Err(Diagnostics::new([source], [problem.remedy("flatten the lists or quotations")]))
        }
    }
}

/// A file's name without its extension, or its folder's where tools give every file one name.
fn short_name(path: &str) -> &str {
    let mut parts = path.rsplit(['/', '\\']);
    let file = parts.next().unwrap_or(path);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let is_generic = ["spec", "requirements", "readme", "index"].contains(&&*stem.to_lowercase());
    parts.next().filter(|folder| is_generic && !folder.starts_with('.')).unwrap_or(stem)
}

fn no_clauses(documents: &[Document], spec: &SpecConfig) -> Diagnostic {
    let convention = spec.convention;
    let (place, files) = match documents {
        [only] => (Place::start_of(&only.path), only.path.clone()),
        _ => (spec.place.clone(), spec.paths.join("`, `")),
    };
    let mut remedy =
        format!("under the `{convention}` convention a clause is {}", convention.shape());
    if let Some((other, count)) = documents.iter().find_map(detect) {
        remedy +=
            &format!("\nwith `convention = \"{other}\"` under `[spec]`, it would have {count}");
    }
    Diagnostic::new(format!("no clauses found in `{files}`"), place).remedy(remedy)
}

#[cfg(test)]
mod tests;
