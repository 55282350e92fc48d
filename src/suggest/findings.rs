//! What one check did with the mutants, in the order in which an author should consider them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;

use crate::counter::{MutantName, Sweep};
use crate::mapping::Check;
use crate::standard::{CheckOutcome, CounterRun};

/// How the panics begin that Rust raises by itself, whatever a test asserts.
const CRASHES: &[&str] = &[
    "attempt to ",
    "index out of bounds",
    "range start index",
    "range end index",
    "slice index starts",
    "byte index",
    "start byte index",
    "end byte index",
    "begin <= end",
    "begin > end",
    "capacity overflow",
    "internal error: entered unreachable code",
];

/// One check's results. They are candidates for `harvest.toml`, and no evidence.
#[derive(Debug, Serialize)]
pub struct Findings<'a> {
    /// As declared.
    #[serde(skip)]
    pub check: &'a Check,
    /// Its clause's label.
    pub clause: &'a str,
    /// The check's name.
    pub name: String,
    /// What it did on the unmodified source.
    pub outcome: CheckOutcome,
    /// Why it did not pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What it printed when it did not pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The best suggestion first.
    pub killed: Vec<Suggestion>,
    /// Those in code that it ran, and that it did not notice.
    pub survived: Vec<Suggestion>,
    /// How many lie in functions that it never enters.
    pub unreached: usize,
    /// How many hung, were flaky, did not compile, or would need a build of their own.
    pub undecided: usize,
}

/// A mutant that a check was tried against.
#[derive(Debug, Serialize)]
pub struct Suggestion {
    /// Its position among all candidates.
    #[serde(skip)]
    pub(super) candidate: usize,
    /// As cargo-mutants lists it.
    pub name: String,
    /// How much it changes.
    pub sweep: Sweep,
    /// The edit.
    pub diff: String,
    /// The code crashed, so that any test which runs it would have failed.
    pub crashed: bool,
    /// The check already has this edit as a counter-artifact.
    pub declared: bool,
}

impl Suggestion {
    /// Whether this is its name, with or without the line and column.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name
            || MutantName::parse(&self.name).is_some_and(|it| it.unplaced().to_string() == name)
    }
}

/// Whether a failure came from the edited code's own panic, and not from the check's judgement.
/// `is_product` tells the files that hold no part of the check.
pub(super) fn is_crash(run: &CounterRun, is_product: impl Fn(&str) -> bool) -> bool {
    let panic = run.output.as_deref().and_then(|output| output.split_once("panicked at "));
    let mut lines = panic.map_or("", |(_, panic)| panic).lines();
    let (place, message) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    run.own_panic
        || run.signal.is_some()
        || CRASHES.iter().any(|start| message.starts_with(start))
        || place.split_once(':').is_some_and(|(file, _)| is_product(&file.replace('\\', "/")))
}

/// Orders mutants by how little they change, and equals by the words that they share with a topic.
pub(super) struct Ranking(BTreeSet<String>);

impl Ranking {
    pub fn about(topic: &str) -> Self {
        Self(stems(topic))
    }

    pub fn of(&self, name: &str, sweep: Sweep) -> impl Ord + use<> {
        let function = name.rsplit_once(" in ").map_or(name, |(_, function)| function);
        (sweep, Reverse(stems(function).intersection(&self.0).count()))
    }
}

/// The first letters of each longer word, so that `parses` meets `parse_host`.
fn stems(text: &str) -> BTreeSet<String> {
    const STEM: usize = 4;
    let words = text.split(|character: char| !character.is_alphabetic());
    let long = words.filter(|word| word.len() >= STEM);
    long.map(|word| word.to_lowercase().chars().take(STEM).collect()).collect()
}
