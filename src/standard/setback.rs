//! The record of a check that did not pass, which outweighs the evidence before it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::signed::tagged_preimage;
use super::{Address, CheckOutcome, Document, Energy, Exhibit, ModelReview, VerifyError};

/// A check did not pass. Until a witness [`clears`](super::Witness::clears) this, the clause's
/// witnesses are set aside.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setback {
    /// The revision that it was made under.
    pub spec: Address,
    /// The obligation that the check stands for.
    pub obligation: Address,
    /// The artifact state that it was observed against.
    pub artifact: Address,
    /// The footprints that it depended on; with none, the whole artifact.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub footprints: BTreeSet<Address>,
    /// The check's name.
    pub check: String,
    /// The address of the check's declaration.
    pub mapping: Address,
    /// Anything but `passed`.
    pub outcome: CheckOutcome,
    /// Why, in one line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The failure, or the compiler's errors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// What the check examined or produced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exhibits: Vec<Exhibit>,
    /// What a judge answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelReview>,
    /// What finding out cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub energy: Option<Energy>,
    /// Orders records without a clock: see [`next_sequence`](super::next_sequence).
    pub sequence: u64,
    /// The git branch on which it stays open even after the code has moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
}

impl Setback {
    /// A setback of the whole artifact, to be filled in with struct update syntax.
    pub fn new(
        spec: Address,
        obligation: Address,
        artifact: Address,
        check: impl Into<String>,
        mapping: Address,
        outcome: CheckOutcome,
    ) -> Self {
        Self {
            spec,
            obligation,
            artifact,
            footprints: BTreeSet::new(),
            check: check.into(),
            mapping,
            outcome,
            reason: None,
            output: None,
            exhibits: Vec::new(),
            model: None,
            energy: None,
            sequence: 0,
            branch: None,
        }
    }
}

impl Document for Setback {
    fn preimage(&self, address: Address) -> Vec<u8> {
        tagged_preimage("setback", address)
    }

    fn check_structure(&self) -> Result<(), VerifyError> {
        match self.outcome {
            CheckOutcome::Passed => Err(VerifyError::Structure("it is a setback, yet says passed")),
            _ => Ok(()),
        }
    }
}
