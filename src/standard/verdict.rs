//! What an evaluation found: of the specification, of each clause, and of each record (§3).

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::spelling::spelled;
use super::{
    Address, Anchor, Attestation, Bar, Cost, CrossCheck, Energy, Grade, Input, Kind, Means,
    PublicKey, RecordKind, Setback, Shortfall, Signed, Witness,
};

/// The result of an evaluation. It is plain data, which is why no receipt is made from one (§6.1).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// Every owed clause reaches the bar on both axes, and no flag is raised.
    pub conformant: bool,
    /// The minimum over the owed clauses; absent when one of them has none.
    pub grade: Option<Grade>,
    /// Likewise, and taken separately.
    pub attestation: Option<Attestation>,
    /// The revision that was evaluated.
    pub spec: Address,
    /// The artifact state that it was evaluated at.
    pub artifact: Address,
    /// In the specification's order.
    pub clauses: Vec<ClauseVerdict>,
    /// Sorted by kind, then by record.
    pub flags: Vec<Flag>,
    /// The records that neither count nor are stale nor raise a flag, sorted by address.
    pub set_aside: Vec<SetAside>,
    /// The energy account.
    pub cost: Cost,
    /// The inputs that no longer hold, by the address of the footprint that lists them.
    pub moved: BTreeMap<Address, Vec<Input>>,
}

impl Verdict {
    /// The clause with this label.
    pub fn clause(&self, label: &str) -> Option<&ClauseVerdict> {
        self.clauses.iter().find(|clause| clause.label == label)
    }

    /// What made a witness stale. Empty when it is bound to the whole artifact, or when its
    /// footprints are not on record.
    pub fn moved_inputs(&self, witness: &Witness) -> BTreeSet<&Input> {
        witness.footprints.iter().filter_map(|address| self.moved.get(address)).flatten().collect()
    }
}

/// What is known of one clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClauseVerdict {
    /// Its label.
    pub label: String,
    /// Its kind.
    pub kind: Kind,
    /// Its text.
    pub text: String,
    /// Its obligation.
    pub obligation: Address,
    /// The strongest among the counted witnesses. A non-goal has none.
    pub grade: Option<Grade>,
    /// The strongest among the counted witnesses; absent where no work names an implementer.
    pub attestation: Option<Attestation>,
    /// The kind of evidence that carried the grade.
    pub means: Option<Means>,
    /// That evidence's anchor, where its kind declares one.
    pub anchor: Option<Anchor>,
    /// What the counted witnesses cost.
    pub energy: Option<Energy>,
    /// Strongest first, then by address: the first carried the grade.
    pub counted: Vec<Counted>,
    /// For each key and check with no witness that applies today, the newest. By address.
    pub stale: Vec<Stale>,
    /// Newest first. A witness from a passing run lists them all in its `clears`.
    pub setbacks: Vec<OpenSetback>,
    /// The trusted cross-checks on record, with those that would ground a proof by the running key
    /// first.
    pub cross_checks: Vec<Signed<CrossCheck>>,
}

impl ClauseVerdict {
    /// The witness that carried the grade.
    pub fn carrier(&self) -> Option<&Counted> {
        self.grade.and(self.counted.first())
    }

    /// The cross-check that a new proof of this statement does best to carry.
    pub fn cross_check_of(&self, statement: Address) -> Option<&Signed<CrossCheck>> {
        self.cross_checks.iter().find(|cross_check| cross_check.statement == statement)
    }

    /// Whether it reaches the bar on both axes. A non-goal owes nothing, so it does.
    pub fn reaches(&self, bar: Bar) -> bool {
        !self.kind.is_owed() || bar.is_reached_by(self.grade, self.attestation)
    }
}

/// A witness that contributes to its clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counted {
    /// Its address.
    pub address: Address,
    /// The witness.
    pub witness: Signed<Witness>,
    /// The rung that it reaches.
    pub grade: Grade,
    /// What holds it there, if its kind can go higher.
    pub shortfall: Option<Shortfall>,
    /// Absent where no work names an implementer.
    pub attestation: Option<Attestation>,
}

/// A witness that does not apply at today's state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stale {
    /// Its address.
    pub address: Address,
    /// The witness.
    pub witness: Signed<Witness>,
}

/// A setback that no pass has answered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenSetback {
    /// Its address.
    pub address: Address,
    /// The setback.
    pub setback: Signed<Setback>,
    /// Whether it was observed of today's code. If not, it is open for being on today's branch.
    pub applies: bool,
}

spelled! {
    /// What is wrong with the evidence set (§3.4).
    pub enum FlagKind {
        /// A record's encoding, signature or structure does not verify.
        Unverifiable = "unverifiable",
        /// A witness names an unrelated specification.
        ForeignSpec = "foreign-spec",
        /// A witness names an obligation that the specification does not state.
        Unbound = "unbound",
        /// A witness says that a non-goal was implemented.
        NonGoalWitnessed = "non-goal-witnessed",
        /// A proof declares no cover, or one that was not satisfied (§2.6).
        VacuousProof = "vacuous-proof",
    }
}

/// Something wrong with one record, which blocks conformance.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flag {
    /// What is wrong.
    pub kind: FlagKind,
    /// The record's address.
    pub record: Address,
    /// The obligation that the witness names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obligation: Option<Address>,
    /// The clause's label; for an unbound witness, in the revision that it names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Where an unverifiable record is among the inputs. A receipt leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<usize>,
    /// Why that record does not verify. A receipt leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

spelled! {
    /// Why a record that verified does not count.
    pub enum SetAsideReason {
        /// Its key is not on the trust list.
        Untrusted = "untrusted",
        /// It names a related revision that is not an ancestor of this one.
        OtherBranch = "other-branch",
        /// It is work or a setback under an unrelated specification.
        OtherSpecification = "other-specification",
        /// Its obligation is no longer stated.
        Retired = "retired",
        /// Its check's mapping has changed or gone.
        Unmapped = "unmapped",
        /// The same key has a newer witness for the same check.
        Superseded = "superseded",
        /// It was observed of other code than today's, and another record stands in its place.
        OtherState = "other-state",
        /// It would count, but its clause has an open setback.
        Setback = "setback",
        /// It is a setback that a later pass answered.
        Cleared = "cleared",
    }
}

/// A record that does not count today, and why.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct SetAside {
    /// Its address.
    pub record: Address,
    /// Which kind of record it is.
    pub kind: RecordKind,
    /// Who signed it.
    pub author: PublicKey,
    /// The obligation that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obligation: Option<Address>,
    /// Why it does not count.
    pub reason: SetAsideReason,
}
