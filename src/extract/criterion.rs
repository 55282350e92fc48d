//! The `criterion` convention: fenced blocks of YAML, each a clause with its checks.

use std::collections::BTreeMap;
use std::ops::Range;

use super::block::{Block, Body, normal_form};
use super::level::Level;
use super::markdown;
use super::outline::{Found, Outline};
use super::prose::collapse;
use crate::diagnostic::{Diagnostic, Place, Source};
use crate::mapping::reader::{Field, Reader, Table};
use crate::mapping::tree::{Node, Value};
use crate::mapping::{Check, read_check};
use crate::standard::Kind;

const KINDS: &[(&str, Kind)] = &[
    ("requirement", Kind::Requirement),
    ("constraint", Kind::Constraint),
    ("non-goal", Kind::NonGoal),
];

/// What a block says besides its clause. None of it is part of the obligation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Criterion {
    /// As written.
    pub priority: Option<String>,
    /// Where the statement is written.
    pub statement: Place,
    /// In the order in which they run.
    pub checks: Vec<Check>,
    /// The checks marked `draft: true`, which count for nothing.
    pub drafts: Vec<Check>,
}

impl Criterion {
    /// With its checks under the label that its clause ended up with.
    pub(super) fn labelled(mut self, label: &str) -> Self {
        self.checks.iter_mut().chain(&mut self.drafts).for_each(|it| it.clause = label.into());
        self
    }
}

/// Criteria by the labels of their clauses.
pub type Criteria = BTreeMap<String, Criterion>;

/// The clauses of a document, and the mistakes in its blocks.
pub(super) fn read(source: &Source, blocks: &[Block]) -> (Vec<Found>, Vec<Diagnostic>) {
    let reader = Reader::new(source.clone());
    let mut found = Vec::new();
    for (outline, span, code) in fences(blocks) {
        let lines = Lines::new(source.text(), span, code);
        let problem = match Node::from_yaml(code, &|offset| lines.locate(offset)).as_deref() {
            Ok([root]) => {
                let read = |table: &mut Table<'_>| criterion(table, source, &outline, span);
                found.extend(reader.field("criterion", root).table(read));
                continue;
            }
            Ok(_) => Diagnostic::new("a block must hold one criterion", source.place(span.clone()))
                .remedy("give each block one `id`, with its `statement` and `checks`"),
            Err(error) => {
                let message = format!("invalid YAML: {}", error.message);
                Diagnostic::new(message, source.place(error.span.clone())).remedy(
                    "correct the syntax; text needs quotes if it holds `: ` or opens with a \
                     symbol, and 'single quotes' keep backslashes",
                )
            }
        };
        reader.report(problem);
    }
    (found, reader.finish().all().to_vec())
}

/// Each block that is tagged `criterion`, with the headings above it.
pub(super) fn fences(blocks: &[Block]) -> Vec<(Outline, &Range<usize>, &str)> {
    let (mut outline, mut fences) = (Outline::default(), Vec::new());
    let mut pending: Vec<&Block> = blocks.iter().rev().collect();
    while let Some(block) = pending.pop() {
        outline.pass(block);
        if let Body::Code { info, code } = &block.body
            && info.split([' ', ',']).any(|word| word.eq_ignore_ascii_case("criterion"))
        {
            fences.push((outline.clone(), &block.span, code.as_str()));
        }
        pending.extend(block.children().flatten().collect::<Vec<_>>().into_iter().rev());
    }
    fences
}

fn criterion(
    table: &mut Table<'_>,
    source: &Source,
    outline: &Outline,
    span: &Range<usize>,
) -> Option<Found> {
    // `3.10` is a label as it is written, and not the number 3.1.
    let token = |field: Field<'_>| match field.value() {
        Value::Integer(_) | Value::Float(_) => source.text().get(field.place().span).map(collapse),
        _ => field.word().as_deref().map(collapse),
    };
    let id = table.require("id", "a label, such as `AC-1`");
    let statement = table.require("statement", "one sentence with one \"shall\"");
    let priority = table.get("priority").and_then(token);
    let kind = table.get("kind").and_then(|field| field.choice(KINDS));
    let (label, place) = (id.and_then(token), id.map_or_else(|| table.place(), Field::place));
    let (mut checks, mut drafts) = (Vec::new(), Vec::new());
    let listed = table.get("checks").filter(|field| !matches!(field.value(), Value::Other(_)));
    for field in listed.into_iter().flat_map(Field::each) {
        field.named("check").table(|table| {
            let check = read_check(table, label.clone().unwrap_or_default(), place.clone());
            let is_draft = table.get("draft").and_then(Field::boolean) == Some(true);
            if is_draft { &mut drafts } else { &mut checks }.extend(check);
            Some(())
        });
    }

    let statement = statement?;
    // As Markdown, so that a sentence keeps its evidence when it moves here from a list.
    let Ok(sentence) = markdown::parse(statement.word()?.trim()) else {
        return statement.refuse("`statement` nests too deep", "write one sentence");
    };
    let level = priority.as_ref().and_then(|priority| Level::of_words(&priority.to_uppercase()));
    let level = level.or(Level::of_blocks(&sentence));
    let found = outline.found(label?, normal_form("", &sentence), span.clone(), level);
    let criterion = Criterion { priority, statement: statement.place(), checks, drafts };
    Some(Found { kind: kind.unwrap_or(found.kind), criterion: Some(criterion), ..found })
}

/// Where each line of a block's code ends: in the code, and in the file. Lines are matched from
/// their ends, since a list or a quotation puts a margin before them.
struct Lines {
    ends: Vec<(usize, usize)>,
    start: usize,
}

impl Lines {
    fn new(text: &str, span: &Range<usize>, code: &str) -> Self {
        let ends = |text: &str, start: usize| -> Vec<usize> {
            let lines = text.split_inclusive('\n').scan(start, |next, line| {
                let start = std::mem::replace(next, *next + line.len());
                Some(start + line.trim_end_matches(['\r', '\n']).len())
            });
            lines.collect()
        };
        let in_file = ends(&text[span.clone()], span.start).into_iter().skip(1);
        Self { ends: ends(code, 0).into_iter().zip(in_file).collect(), start: span.start }
    }

    fn locate(&self, offset: usize) -> usize {
        let line = self.ends.partition_point(|&(end, _)| end < offset);
        self.ends.get(line).or(self.ends.last()).map_or(self.start, |&(in_code, in_file)| {
            in_file.saturating_sub(in_code.saturating_sub(offset)).max(self.start)
        })
    }
}
