//! What a proof adds to a check: its statement, its covers and a second party's reading (§2.6).

use serde::{Deserialize, Serialize};

use super::signed::tagged_preimage;
use super::spelling::spelled;
use super::{Address, Document, Signed};

/// A formal statement that was discharged. Its counterexamples are with the counter-artifacts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    /// The address of the sources that state it.
    pub statement: Address,
    /// What it ranges over, such as `(u8, bool)`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    /// How many values that is, where they were counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain_size: Option<u64>,
    /// Every reachability cover that it declares.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub covers: Vec<Cover>,
    /// Somebody's signed word that the statement is the clause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cross_check: Option<Box<Signed<CrossCheck>>>,
}

impl Proof {
    /// Whether it declares a cover and all were satisfied: the first half of refuting vacuity.
    pub fn is_covered(&self) -> bool {
        !self.covers.is_empty() && self.covers.iter().all(|c| c.state == CoverState::Satisfied)
    }
}

/// A state that the statement is supposed to be about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cover {
    /// Its condition or message.
    pub name: String,
    /// Whether some input reached it.
    pub state: CoverState,
}

spelled! {
    /// What the prover found of a cover.
    pub enum CoverState {
        /// Some input reaches it with the condition true.
        Satisfied = "satisfied",
        /// No input makes the condition true.
        Unsatisfied = "unsatisfied",
        /// No input reaches it at all.
        Unreachable = "unreachable",
        /// The prover could not say.
        Undetermined = "undetermined",
    }
}

/// Its author read this statement against this clause, and found that they say the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CrossCheck {
    /// The clause.
    pub obligation: Address,
    /// The sources that state it formally.
    pub statement: Address,
}

impl Document for CrossCheck {
    fn preimage(&self, address: Address) -> Vec<u8> {
        tagged_preimage("cross-check", address)
    }
}
