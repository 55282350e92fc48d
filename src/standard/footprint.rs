//! What evidence depended on, and the artifact state that it is checked against (§2.4).

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Address;

/// What was found at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// With `/` separators, relative to the workspace root unless it was read by absolute path.
    pub path: String,
    /// What was found.
    pub fact: Fact,
}

impl Input {
    /// A file with this content.
    pub fn file(path: impl Into<String>, content: &[u8]) -> Self {
        Self { path: path.into(), fact: Fact::File(Address::of_bytes(content)) }
    }
}

/// A set of inputs. It is a document of its own, so that many witnesses can share one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Footprint {
    /// The inputs.
    pub inputs: BTreeSet<Input>,
}

impl Footprint {
    /// The address by which witnesses name it.
    pub fn address(&self) -> Address {
        Address::of(self)
    }
}

impl FromIterator<Input> for Footprint {
    fn from_iter<I: IntoIterator<Item = Input>>(inputs: I) -> Self {
        Self { inputs: inputs.into_iter().collect() }
    }
}

/// One artifact state, by its parts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    /// The files that a clean checkout holds.
    pub checkout: BTreeSet<Input>,
    /// Git-ignored and outside inputs that evidence read.
    pub extra: BTreeSet<Input>,
    /// Facts that hold but stay out of the address: missing files, and listings that follow from
    /// the checkout.
    pub implied: BTreeSet<Input>,
}

impl State {
    /// The artifact address: of the checkout and the extra inputs.
    pub fn address(&self) -> Address {
        Self::address_of(self.checkout_address(), &self.extra)
    }

    /// The address of the checkout alone.
    pub fn checkout_address(&self) -> Address {
        Address::of(&self.checkout)
    }

    /// The artifact address of a checkout with these extra inputs, without hashing the checkout
    /// again. With none, it is the checkout's own.
    pub fn address_of(checkout: Address, extra: &BTreeSet<Input>) -> Address {
        if extra.is_empty() { checkout } else { Address::of(&(checkout, extra)) }
    }

    /// Whether this input is still as evidence found it.
    pub fn holds(&self, input: &Input) -> bool {
        self.checkout.contains(input) || self.extra.contains(input) || self.implied.contains(input)
    }
}

impl FromIterator<Input> for State {
    /// A state that is all checkout.
    fn from_iter<I: IntoIterator<Item = Input>>(inputs: I) -> Self {
        Self { checkout: inputs.into_iter().collect(), ..Self::default() }
    }
}
