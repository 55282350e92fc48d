//! What a check was seen to do.

use serde::{Deserialize, Serialize};

use super::spelling::spelled;
use super::{Address, Proof};

spelled! {
    /// Where a check's expected values come from (§2.5).
    #[derive(Default)]
    pub enum Anchor {
        /// The producer has not said, which caps the check at E2.
        #[default]
        Unstated = "unstated",
        /// They flow from the code under test.
        State = "state",
        /// They are fixed outside the code under test.
        Specification = "specification",
    }
}

spelled! {
    /// The kind of evidence that carried a grade (§6.3).
    pub enum Means {
        /// The implementer's claim.
        Citation = "citation",
        /// A reading of the artifact against the clause.
        Review = "review",
        /// A Rust test or doctest.
        Test = "test",
        /// A property run on every value of its arguments.
        Proof = "proof",
        /// A Kani harness.
        Kani = "kani",
        /// A build proof packet.
        Packet = "packet",
        /// A model's review under a rubric.
        Judge = "judge",
        /// A file exists.
        File = "file",
        /// A pattern is present or absent.
        Grep = "grep",
        /// A module exports an item.
        Symbol = "symbol",
        /// A file fits a JSON Schema.
        Schema = "schema",
        /// A command ends as expected.
        Command = "command",
        /// A local endpoint answers as expected.
        Http = "http",
    }
}

spelled! {
    /// What became of a check on the artifact.
    pub enum CheckOutcome {
        /// It was seen to run and pass.
        Passed = "passed",
        /// It was seen to run and fail.
        Failed = "failed",
        /// It does not exist, was ignored or compiled out, or ended without a result.
        NotRun = "not-run",
        /// The artifact did not build.
        BuildFailed = "build-failed",
        /// It went over its time or memory.
        Timeout = "timeout",
        /// It both passed and failed on one artifact.
        Flaky = "flaky",
        /// Its clause was reworded, and the mapping has not been accepted since.
        Suspect = "suspect",
        /// An earlier check of its criterion did not pass.
        Skipped = "skipped",
        /// No result on record applies today.
        Pending = "pending",
    }
}

spelled! {
    /// What became of a check on a counter-artifact.
    pub enum CounterOutcome {
        /// It built, and the check ran and failed. The only outcome that earns E3.
        Killed = "killed",
        /// The check passed.
        Survived = "survived",
        /// It does not compile by itself.
        Unbuildable = "unbuildable",
        /// It could not be applied, or it edits the check itself.
        Inapplicable = "inapplicable",
        /// Undecided: over its time or memory.
        Timeout = "timeout",
        /// Undecided: not reproducible.
        Flaky = "flaky",
        /// Undecided: no result.
        NotRun = "not-run",
    }
}

spelled! {
    /// How a counter-artifact was put in place.
    pub enum Method {
        /// As one arm of the switch build.
        Switch = "switch",
        /// As the literal edit, built alone.
        Rebuild = "rebuild",
    }
}

/// A check that passed on the artifact, and what it did on each counter-artifact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckRun {
    /// The kind of check.
    pub means: Means,
    /// Its name, such as a test's path.
    pub name: String,
    /// Where it was found, such as `slugs lib`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    /// Where its expected values come from.
    pub anchor: Anchor,
    /// The address of its declaration, counter-artifacts included and the clause's label left out.
    pub mapping: Address,
    /// The address of the toolchain, flags and cargo configuration that it ran under.
    pub environment: Address,
    /// The compiler's version line.
    pub toolchain: String,
    /// What it examined or produced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exhibits: Vec<Exhibit>,
    /// In the order declared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counters: Vec<CounterRun>,
    /// What a prover established.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    /// What a judge answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelReview>,
}

impl CheckRun {
    /// A pass with nothing else observed, to be filled in with struct update syntax.
    pub fn new(means: Means, name: impl Into<String>, mapping: Address) -> Self {
        Self {
            means,
            name: name.into(),
            location: None,
            anchor: Anchor::Unstated,
            mapping,
            environment: Address::of_bytes(&[]),
            toolchain: String::new(),
            exhibits: Vec::new(),
            counters: Vec::new(),
            proof: None,
            model: None,
        }
    }

    /// Whether it was seen to fail on some counter-artifact.
    pub fn has_kill(&self) -> bool {
        self.counters.iter().any(|counter| counter.outcome == CounterOutcome::Killed)
    }

    /// Whether it is graded as a proof (§2.6).
    pub fn is_proof(&self) -> bool {
        matches!(self.means, Means::Proof | Means::Kani) || self.proof.is_some()
    }
}

/// One counter-artifact and what the check did on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CounterRun {
    /// Its declared name.
    pub name: String,
    /// What became of the check.
    pub outcome: CounterOutcome,
    /// Absent when nothing was built.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
    /// The edit as a unified diff; absent when it could not be applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// Why the outcome is what it is, in one line, where the outcome alone does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The check's failure, the compiler's errors, or the nearest match.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// Whether the edited function was entered, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entered: Option<bool>,
    /// The fatal signal that ended the check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<u8>,
    /// The failure came from a panic that the edit itself added, not from an assertion.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub own_panic: bool,
    /// The input on which a proof failed: the counter-model of §2.6.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<String>,
}

impl CounterRun {
    /// An outcome with no detail, to be filled in with struct update syntax.
    pub fn new(name: impl Into<String>, outcome: CounterOutcome) -> Self {
        Self {
            name: name.into(),
            outcome,
            method: None,
            diff: None,
            reason: None,
            output: None,
            entered: None,
            signal: None,
            own_panic: false,
            counterexample: None,
        }
    }
}

/// Something that a check examined or produced, by size and hash.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exhibit {
    /// What it is, such as a path or `stdout`.
    pub name: String,
    /// In bytes.
    pub size: u64,
    /// Its content.
    pub digest: Address,
}

impl Exhibit {
    /// Describes these bytes.
    pub fn of_bytes(name: impl Into<String>, bytes: &[u8]) -> Self {
        Self { name: name.into(), size: bytes.len() as u64, digest: Address::of_bytes(bytes) }
    }
}

/// The model that gave a review. What it was shown is in the exhibits beside this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelReview {
    /// The model's name.
    pub name: String,
    /// The confidence that it stated, in parts per million.
    pub confidence_ppm: u32,
    /// The reason that it gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}
