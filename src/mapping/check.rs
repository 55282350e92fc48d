//! One declared check and its counter-artifacts.

use std::collections::BTreeMap;
use std::time::Duration;

use super::judge::{JudgeCheck, Shown};
use super::packet::PacketSource;
use super::rule::Rule;
use crate::diagnostic::Place;
use crate::standard::Anchor;

/// A `[[check]]` table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    /// The label of its clause, as written.
    pub clause: String,
    /// What is observed.
    pub kind: CheckKind,
    /// Where its expected values come from.
    pub anchor: Anchor,
    /// How its code is built.
    pub build: Build,
    /// Added to its environment.
    pub env: BTreeMap<String, String>,
    /// The longest that one run may take.
    pub timeout: Option<Duration>,
    /// The edits that it must notice.
    pub counters: Vec<Counter>,
    /// Where it is declared.
    pub place: Place,
    /// Where its clause's label is written.
    pub clause_place: Place,
}

impl Check {
    /// Whether we ask cargo to build it.
    pub fn needs_cargo(&self) -> bool {
        !matches!(self.kind, CheckKind::Rule(_) | CheckKind::Packet(_) | CheckKind::Judge(_))
    }

    /// Whether it starts the user's own programs. Such checks run one at a time, in copies of their
    /// own, since what they build, write or listen on is not ours to arrange.
    pub fn starts_programs(&self) -> bool {
        matches!(&self.kind, CheckKind::Rule(rule) if rule.starts_programs())
            || matches!(self.kind, CheckKind::Packet(PacketSource::Printed(_)))
            || self.judge().is_some_and(|judge| {
                judge.evidence.iter().any(|shown| matches!(shown, Shown::Command(_)))
            })
    }

    /// Its rubric and evidence, if a model is to decide it.
    pub fn judge(&self) -> Option<&JudgeCheck> {
        match &self.kind {
            CheckKind::Judge(judge) => Some(judge),
            _ => None,
        }
    }
}

/// What a check observes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CheckKind {
    /// A test by its exact name, or the doctests of an item by its path.
    Test(String),
    /// A rule about the tree.
    Rule(Rule),
    /// A build proof packet.
    Packet(PacketSource),
    /// A `#[joulespec::proof]` by its path.
    Proof(String),
    /// A Kani harness by its path.
    Kani(String),
    /// A model's review under a rubric.
    Judge(JudgeCheck),
}

/// The cargo selection of a check.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Build {
    /// Looked up when absent.
    pub package: Option<String>,
    /// Looked up when absent.
    pub target: Option<Target>,
    /// Sorted, without repeats.
    pub features: Vec<String>,
    /// Set by `default-features = false`.
    pub no_default_features: bool,
    /// Cargo's `test` profile when absent.
    pub profile: Option<String>,
}

/// A cargo target that can hold tests.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Target {
    /// The library's unit tests.
    Lib,
    /// A binary's unit tests.
    Bin(String),
    /// An integration test.
    Test(String),
    /// An example's unit tests.
    Example(String),
    /// The library's doctests.
    Doc,
}

impl std::fmt::Display for Target {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Lib => formatter.write_str("lib"),
            Self::Bin(name) => write!(formatter, "bin:{name}"),
            Self::Test(name) => write!(formatter, "test:{name}"),
            Self::Example(name) => write!(formatter, "example:{name}"),
            Self::Doc => formatter.write_str("doc"),
        }
    }
}

/// A `[[check.counter]]` table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counter {
    /// As declared, or else made from its form.
    pub name: String,
    /// How the edit is written down.
    pub form: CounterForm,
    /// Where it is declared.
    pub place: Place,
}

/// How an edit is written down. Paths are as written: relative to `harvest.toml`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CounterForm {
    /// One replacement in one file.
    Replace {
        /// The file.
        file: String,
        /// Text that must occur exactly once.
        find: String,
        /// What takes its place.
        replace: String,
    },
    /// The path of a unified or git diff.
    Patch(String),
    /// A name as cargo-mutants lists it.
    Mutant(String),
}
