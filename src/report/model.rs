//! The result model. It serialises as the JSON result, in which what is absent is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;

use serde::Serialize;

use crate::standard::{
    Address, Anchor, Attestation, Bar, CheckOutcome, Clause, Convention, Cost, CounterRun, Energy,
    Exhibit, Flag, Grade, Kind, Means, ModelReview, Proof, Provenance, PublicKey, Scope, SetAside,
    SharedEnergy, Shortfall,
};

/// What is known of a specification at one artifact state.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// Every owed clause reaches the bar, and no flag is raised (§3.4).
    pub conformant: bool,
    /// What exit status 0 stands for: the selected clauses conform, their checks passed, and
    /// their counter-artifacts were killed.
    pub passed: bool,
    /// The minimum over the owed clauses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    /// Likewise, and taken separately.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attestation: Option<Attestation>,
    /// What was asked for.
    pub bar: Bar,
    /// The revision.
    pub spec: Address,
    /// The artifact state.
    pub artifact: Address,
    /// What the software is for.
    pub intent: String,
    /// How the clauses were read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub convention: Option<Convention>,
    /// What was left out of the document.
    #[serde(skip_serializing_if = "Scope::is_whole")]
    pub scope: Scope,
    /// In the specification's order.
    pub clauses: Vec<ClauseResult>,
    /// What is wrong with the evidence set.
    pub flags: Vec<FlagResult>,
    /// The records that do not count today.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub set_aside: Vec<SetAside>,
    /// How many more witnesses were superseded by earlier harvests, and not read again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shelved: Option<usize>,
    /// Whose word this is.
    pub keys: Keys,
    /// The energy account.
    #[serde(skip_serializing_if = "EnergyResult::is_empty")]
    pub energy: EnergyResult,
    /// How it compares with an earlier bundle, which has no bearing on the fields above.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<super::baseline::Comparison>,
}

/// What is known of one clause.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClauseResult {
    /// Its label.
    pub label: String,
    /// Its kind.
    pub kind: Kind,
    /// Its text.
    pub text: String,
    /// Its priority, if it is a criterion. A bundle does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<String>,
    /// Its obligation.
    pub obligation: Address,
    /// Where it is written. A bundle does not say.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// The strongest among its witnesses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    /// The strongest among its witnesses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attestation: Option<Attestation>,
    /// The kind of evidence that carried the grade.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub means: Option<Means>,
    /// That evidence's anchor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
    /// How many witnesses are stale.
    pub stale: usize,
    /// It reaches the bar, raises no flag, and its checks and counter-artifacts all did their part.
    pub passed: bool,
    /// What its checks said, whatever the bar. Absent for a non-goal that raises no flag.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<super::Answer>,
    /// The command was asked about other clauses.
    #[serde(skip_serializing_if = "Not::not")]
    pub unselected: bool,
    /// Why it stands where it does.
    pub reason: String,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    /// The wording that was last accepted, while today's is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<Clause>,
    /// As declared; from a bundle, as witnessed.
    pub checks: Vec<CheckResult>,
    /// The witnesses that count, the one that carried the grade first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub witnesses: Vec<WitnessResult>,
    /// The stale witnesses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stale_witnesses: Vec<StaleWitness>,
    /// What the witnesses that count cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub energy: Option<Energy>,
}

/// A line of one of the user's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Location {
    /// Relative to `harvest.toml`.
    pub file: String,
    /// From 1.
    pub line: usize,
}

/// What became of one check.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CheckResult {
    /// Its name.
    pub name: String,
    /// What became of it.
    pub outcome: CheckOutcome,
    /// Its kind, as declared, for advice.
    #[serde(skip)]
    pub means: Option<Means>,
    /// It passed earlier, and was not run again.
    pub reused: bool,
    /// Where it is declared.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// Where it was found, such as `slugs lib`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// Where its expected values come from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
    /// Why it did not pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Its failure, or the compiler's errors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The witness of its pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Address>,
    /// The compiler that it ran under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toolchain: Option<String>,
    /// What it examined or produced.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exhibits: Vec<Exhibit>,
    /// What a prover established.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    /// What a judge answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelReview>,
    /// Every declared counter-artifact, in order.
    pub counters: Vec<CounterRun>,
}

/// A witness that counts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WitnessResult {
    /// Its address.
    pub address: Address,
    /// Who signed it.
    pub signer: PublicKey,
    /// Its kind.
    pub means: Means,
    /// The rung that it reaches.
    pub grade: Grade,
    /// What holds it there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortfall: Option<Shortfall>,
    /// How independent its signer is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attestation: Option<Attestation>,
    /// The name of its check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    /// What its signer had to say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The model that gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// What it cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub energy: Option<Energy>,
    /// How much of that is a share of common builds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<SharedEnergy>,
}

/// A witness of other code than today's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StaleWitness {
    /// Its address.
    pub address: Address,
    /// Who signed it.
    pub signer: PublicKey,
    /// The paths that have changed since; empty if it is bound to the whole artifact.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub changed: BTreeSet<String>,
}

/// A flag, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FlagResult {
    /// What the evaluation found.
    #[serde(flatten)]
    pub flag: Flag,
    /// Today's label of the clause that it concerns, if it concerns one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clause: Option<String>,
    /// The file of a record that does not verify.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// What is wrong, in words.
    pub message: String,
    /// What to do about it.
    pub next: String,
}

/// The keys behind a result. Independence is of keys, not of people.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Keys {
    /// The key of whoever evaluated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running: Option<PublicKey>,
    /// The signers of the witnesses that count.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub witnesses: BTreeSet<PublicKey>,
    /// The signers of the work that counts.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub implementers: BTreeSet<PublicKey>,
    /// The trust list.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub trusted: BTreeSet<PublicKey>,
    /// The groups that are one party each.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub same_party: BTreeSet<BTreeSet<PublicKey>>,
    /// The signers that are not on the trust list, and how many of their records were set aside.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub untrusted: BTreeMap<PublicKey, usize>,
}

/// The figures of §5, and what this run spent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct EnergyResult {
    /// What the work and the surviving evidence cost.
    #[serde(flatten)]
    pub cost: Cost,
    /// All that this harvest spent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_uj: Option<u64>,
    /// The part of that which yielded no witness.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unwitnessed_uj: Option<u64>,
    /// How those two were obtained.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_provenance: Option<Provenance>,
}

impl EnergyResult {
    /// Whether there is no figure at all.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
