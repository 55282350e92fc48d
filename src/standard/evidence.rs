//! What a check was seen to do.

use super::Address;

/// Where a check's expected values come from (§2.5).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Anchor {
    /// The producer has not said, which caps the check at E2.
    #[default]
    Unstated,
    /// They flow from the code under test.
    State,
    /// They are fixed outside the code under test.
    Specification,
}

/// The kind of evidence that carried a grade (§6.3).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Means {
    /// A Rust test or doctest.
    Test,
}

/// What became of a check on the artifact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CheckOutcome {
    /// It was seen to run and pass.
    Passed,
    /// It was seen to run and fail.
    Failed,
    /// It does not exist, was ignored or compiled out, or ended without a result.
    NotRun,
    /// The artifact did not build.
    BuildFailed,
    /// It went over its time or memory.
    Timeout,
    /// It both passed and failed on one artifact.
    Flaky,
    /// Its clause was reworded, and the mapping has not been accepted since.
    Suspect,
    /// An earlier check of its criterion did not pass.
    Skipped,
    /// No result on record applies today.
    Pending,
}

/// What became of a check on a counter-artifact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CounterOutcome {
    /// It built, and the check ran and failed. The only outcome that earns E3.
    Killed,
    /// The check passed.
    Survived,
    /// It does not compile by itself.
    Unbuildable,
    /// It could not be applied, or it edits the check itself.
    Inapplicable,
    /// Undecided: over its time or memory.
    Timeout,
    /// Undecided: not reproducible.
    Flaky,
    /// Undecided: no result.
    NotRun,
}

/// How a counter-artifact was put in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    /// As one arm of the switch build.
    Switch,
    /// As the literal edit, built alone.
    Rebuild,
}

/// A check that passed on the artifact, and what it did on each counter-artifact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckRun {
    /// The kind of check.
    pub means: Means,
    /// Its name, such as a test's path.
    pub name: String,
    /// Where it was found, such as `slugs lib`.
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
    pub exhibits: Vec<Exhibit>,
    /// In the order declared.
    pub counters: Vec<CounterRun>,
}

/// One counter-artifact and what the check did on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CounterRun {
    /// Its declared name.
    pub name: String,
    /// What became of the check.
    pub outcome: CounterOutcome,
    /// Absent when nothing was built.
    pub method: Option<Method>,
    /// The edit as a unified diff; absent when it could not be applied.
    pub diff: Option<String>,
    /// Why the outcome is what it is, in one line, where the outcome alone does not say.
    pub reason: Option<String>,
    /// The check's failure, the compiler's errors, or the nearest match.
    pub output: Option<String>,
    /// Whether the edited function was entered, where that is known.
    pub entered: Option<bool>,
    /// The fatal signal that ended the check.
    pub signal: Option<u8>,
    /// The failure came from a panic that the edit itself added, not from an assertion.
    pub own_panic: bool,
}

/// Something that a check examined or produced, by size and hash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exhibit {
    /// What it is, such as a path or `stdout`.
    pub name: String,
    /// In bytes.
    pub size: u64,
    /// Its content.
    pub digest: Address,
}
