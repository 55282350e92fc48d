//! Work: what cost energy, as distinct from what observed something (§2.7).

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::signed::tagged_preimage;
use super::{Address, Document, Energy};

/// A unit of effort against a specification. Signing one makes its author an implementer (§2.8).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Work {
    /// The revision that it was done under.
    pub spec: Address,
    /// What was done, such as a command line.
    pub name: String,
    /// The obligations that it claims to advance.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub obligations: BTreeSet<Address>,
    /// What it cost.
    pub energy: Energy,
    /// How its command ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_status: Option<i32>,
    /// Keeps two like runs apart: see [`next_sequence`](super::next_sequence).
    pub sequence: u64,
}

impl Work {
    /// Work that cites no obligation, to be filled in with struct update syntax.
    pub fn new(spec: Address, name: impl Into<String>, energy: Energy) -> Self {
        Self {
            spec,
            name: name.into(),
            obligations: BTreeSet::new(),
            energy,
            exit_status: None,
            sequence: 0,
        }
    }
}

impl Document for Work {
    fn preimage(&self, address: Address) -> Vec<u8> {
        tagged_preimage("work", address)
    }
}
