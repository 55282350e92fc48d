//! What evidence depended on, and the artifact state that it is checked against (§2.4).

use std::collections::BTreeSet;

use super::Address;

/// What was found at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fact {
    /// A file with this content.
    File(Address),
    /// An executable file with this content.
    Executable(Address),
    /// A symbolic link whose target has this text.
    Link(Address),
    /// A directory that was not listed.
    Directory,
    /// A directory whose entries have these names.
    Listing(Address),
    /// A git repository whose `HEAD` is this commit.
    Commit(Address),
    /// Nothing.
    Missing,
}

/// A path together with what was found there: one part of a state.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Input {
    /// With `/` separators, relative to the workspace root unless it was read by absolute path.
    pub path: String,
    /// What was found.
    pub fact: Fact,
}

/// A set of inputs. It is a document of its own, so that many witnesses can share one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// The inputs.
    pub inputs: BTreeSet<Input>,
}

/// One artifact state, by its parts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// The files that a clean checkout holds.
    pub checkout: BTreeSet<Input>,
    /// Git-ignored and outside inputs that evidence read.
    pub extra: BTreeSet<Input>,
    /// Facts that hold but stay out of the address: missing files, and listings that follow from
    /// the checkout.
    pub implied: BTreeSet<Input>,
}
