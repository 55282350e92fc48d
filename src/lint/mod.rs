//! The clarity gate: scores each clause, and the document, out of 100.

mod ears;
mod settings;
mod terminal;
mod wording;
mod words;

use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;

pub use ears::Pattern;
pub use settings::LintConfig;
pub use terminal::Findings;

use crate::diagnostic::{Place, Source};
use crate::extract::{Extracted, Located};
use wording::Vocabulary;

/// The score of a clause with no finding.
pub const FULL_SCORE: u32 = 100;

/// A way in which a clause is unclear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// It fits no EARS pattern.
    NoPattern,
    /// It says "shall" or "must" more than once.
    SeveralShalls,
    /// It uses a term that nobody can test.
    VagueTerm,
    /// It compares, and gives no number.
    NoNumber,
    /// No check stands for it.
    NoChecks,
}

impl Fault {
    /// What each finding costs. Any fault of wording takes a clause under the default minimum;
    /// a lack of checks does not, since a harvest shows that as unverifiable.
    pub const fn points(self) -> u32 {
        match self {
            Self::NoPattern => 30,
            Self::SeveralShalls | Self::VagueTerm | Self::NoNumber => 25,
            Self::NoChecks => 20,
        }
    }
}

/// How clear a document is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Clarity {
    /// The mean of the clauses' scores, rounded down.
    pub score: u32,
    /// What it has to reach.
    pub minimum: u32,
    /// Whether it does.
    pub passed: bool,
    /// The requirements and constraints, in order. Non-goals are not scored.
    pub clauses: Vec<ClauseScore>,
}

/// How clear one clause is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ClauseScore {
    /// Its label.
    pub label: String,
    /// 100 less the points of its findings, and at least 0.
    pub score: u32,
    /// The EARS pattern that it fits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<Pattern>,
    /// What cost it points.
    pub findings: Vec<Finding>,
}

/// One fault at one place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// Which fault.
    pub rule: Fault,
    /// What it costs.
    pub points: u32,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub next: String,
    /// The file.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// In bytes from the start of the file.
    pub span: Range<usize>,
}

/// A fault that is not yet placed in a file.
struct Flaw {
    fault: Fault,
    /// The words at fault, by position; absent for the whole clause.
    words: Option<Range<usize>>,
    message: String,
    next: String,
}

/// Scores a specification. `has_checks` is asked about each clause by its position.
pub fn score(
    extracted: &Extracted,
    config: &LintConfig,
    has_checks: impl Fn(usize) -> bool,
) -> Clarity {
    let vocabulary = Vocabulary::new(config);
    let sources: HashMap<_, _> = extracted.sources.iter().map(|it| (it.name(), it)).collect();
    let owed = extracted.clauses.iter().enumerate().filter(|(_, it)| it.clause.kind.is_owed());
    let clauses = owed.map(|(position, Located { clause, place })| {
        let place = extracted.criteria.get(&clause.label).map_or(place, |it| &it.statement);
        let words = words::of(&clause.text);
        let pattern = ears::pattern(&words);
        let mut flaws = Vec::from_iter(pattern.err().map(|why| Flaw {
            fault: Fault::NoPattern,
            words: None,
            message: format!("it fits no EARS pattern: {why}"),
            next: ears::SHAPES.to_owned(),
        }));
        flaws.extend(vocabulary.flaws(&words));
        flaws.extend((!has_checks(position)).then(|| Flaw {
            fault: Fault::NoChecks,
            words: None,
            message: "it has no checks".to_owned(),
            next: "add a check: without one it is unverifiable".to_owned(),
        }));
        let findings = placed(flaws, &words, place, sources.get(&*place.file).copied());
        let lost = findings.iter().map(|finding| finding.points).fold(0, u32::saturating_add);
        let (label, score) = (clause.label.clone(), FULL_SCORE.saturating_sub(lost));
        ClauseScore { label, score, pattern: pattern.ok(), findings }
    });
    let clauses: Vec<_> = clauses.collect();
    let total: usize = clauses.iter().map(|clause| clause.score as usize).sum();
    let score = total.checked_div(clauses.len()).map_or(FULL_SCORE, |mean| mean as u32);
    Clarity { score, minimum: config.minimum, passed: score >= config.minimum, clauses }
}

fn placed(
    flaws: Vec<Flaw>,
    words: &[words::Word<'_>],
    clause: &Place,
    source: Option<&Source>,
) -> Vec<Finding> {
    let written = source.and_then(|source| source.text().get(clause.span.clone()));
    let origins = words::origins(words, written.unwrap_or_default());
    let findings = flaws.into_iter().map(|Flaw { fault, words, message, next }| {
        let exact = || {
            let (words, base) = (words?, clause.span.start);
            let (first, last) = (origins[words.start].as_ref()?, origins[words.end - 1].as_ref()?);
            Some(source?.place(base + first.start..base + last.end.max(first.end)))
        };
        let Place { file, span, line } = exact().unwrap_or_else(|| clause.clone());
        Finding { rule: fault, points: fault.points(), message, next, file, line, span }
    });
    findings.collect()
}

#[cfg(test)]
mod tests;
