//! From the text of a specification to its clauses.

mod block;
mod convention;
mod labelled;
mod markdown;
mod outline;
mod prose;
mod scope;
mod settings;
mod validate;

pub use convention::Convention;
pub use scope::{Excluded, Scope};
pub use settings::SpecConfig;

use crate::diagnostic::{Diagnostic, Diagnostics, Place, Source};
use crate::standard::Clause;
use block::{Block, Body};
use outline::Found;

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
}

/// Reads the clauses of `documents`, in order, or reports everything that is wrong with them.
pub fn extract(documents: &[Document], spec: &SpecConfig) -> Result<Extracted, Diagnostics> {
    let mut sources: Vec<Source> = spec.source.iter().cloned().collect();
    let (mut clauses, mut problems) = (Vec::new(), Vec::new());
    let (mut paragraph, mut title) = (None, None);
    for document in documents {
        let (source, blocks) = parse(document)?;
        let found = spec.convention.find(&blocks);
        paragraph = paragraph.or_else(|| first_paragraph(&blocks, &found));
        title = title.or_else(|| first_heading(&blocks));
        clauses.extend(found.into_iter().map(|found| Located {
            place: source.place(found.span.clone()),
            clause: Clause { kind: found.kind(), label: found.label, text: found.text },
        }));
        sources.push(source);
    }
    problems.extend(validate::problems(&clauses));
    let intent = spec.intent.as_deref().map(prose::collapse).or(paragraph).or(title);
    match clauses.first() {
        None => problems.push(no_clauses(documents, spec)),
        Some(first) if intent.is_none() => problems.push(
            Diagnostic::new("the specification states no intent", first.place.clone())
                .remedy("open it with a title or a paragraph, or set `intent` under `[spec]`"),
        ),
        Some(_) => {}
    }
    let (intent, convention) = (intent.unwrap_or_default(), spec.convention);
    let scope = Scope::default();
    Diagnostics::new(sources, problems).or_ok(Extracted { intent, clauses, convention, scope })
}

fn parse(Document { path, text }: &Document) -> Result<(Source, Vec<Block>), Diagnostics> {
    if text.len() > LARGEST_DOCUMENT {
        let message = format!("`{path}` is larger than {} MiB", LARGEST_DOCUMENT >> 20);
        let problem = Diagnostic::new(message, Source::new(path, "").place(0..0));
        return Err(Diagnostics::new(
            [],
            [problem.remedy("split it, and list the parts in `path`")],
        ));
    }
    let source = Source::new(path, text);
    match markdown::parse(text) {
        Ok(blocks) => Ok((source, blocks)),
        Err(markdown::TooDeep(span)) => {
            let message = format!("blocks nest more than {} deep", markdown::DEEPEST_NESTING);
            let problem = Diagnostic::new(message, source.place(span));
            Err(Diagnostics::new([source], [problem.remedy("flatten the lists or quotations")]))
        }
    }
}

/// The first paragraph that is neither part of a clause nor a row of badges.
fn first_paragraph(blocks: &[Block], found: &[Found]) -> Option<String> {
    blocks.iter().find_map(|block| {
        let Body::Paragraph(prose) = &block.body else { return None };
        let next = found.partition_point(|clause| clause.span.end <= block.span.start);
        let in_clause = found.get(next).is_some_and(|clause| clause.span.start < block.span.end);
        let is_badge = prose.text.trim_start_matches('[').starts_with("![");
        (!in_clause && !is_badge).then(|| prose.text.clone())
    })
}

fn first_heading(blocks: &[Block]) -> Option<String> {
    blocks.iter().find_map(|block| match &block.body {
        Body::Heading { title, .. } if !title.text.is_empty() => Some(title.text.clone()),
        _ => None,
    })
}

fn no_clauses(documents: &[Document], spec: &SpecConfig) -> Diagnostic {
    let convention = spec.convention;
    let (place, files) = match documents {
        [only] => (Source::new(&only.path, "").place(0..0), only.path.clone()),
        _ => (spec.place.clone(), spec.paths.join("`, `")),
    };
    Diagnostic::new(format!("no clauses found in `{files}`"), place)
        .remedy(format!("under the `{convention}` convention a clause is {}", convention.shape()))
}

#[cfg(test)]
mod tests;
