//! The terms of an evaluation: everything besides the evidence that can change a verdict.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Address, Bar, LedgerHead, PublicKey};

/// The terms of an evaluation, all of which the receipt seals. The default asks for E3 and A0,
/// and counts every key and every check.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Context {
    /// How the clauses were taken from a document (§8); absent when they were given directly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub convention: Option<Convention>,
    /// Which part of that document was taken.
    #[serde(default, skip_serializing_if = "Scope::is_whole")]
    pub scope: Scope,
    /// What conformance takes.
    pub bar: Bar,
    /// Whose word counts.
    #[serde(default, skip_serializing_if = "Trust::is_open")]
    pub trust: Trust,
    /// The key of whoever is evaluating, which counts whatever `trust` lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running_key: Option<PublicKey>,
    /// Obligations whose rewording or removal was accepted: their witnesses raise no flag.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub retired: BTreeSet<Address>,
    /// Today's (obligation, mapping) pairs. When given, the records of other checks are history.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mappings: Option<BTreeSet<(Address, Address)>>,
    /// Today's git branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The ledger's last entry, so that a cut tail shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ledger: Option<LedgerHead>,
}

impl Context {
    /// Whether this key's records count.
    pub fn trusts(&self, key: &PublicKey) -> bool {
        let keys = &self.trust.keys;
        keys.is_empty() || keys.contains(key) || self.running_key.as_ref() == Some(key)
    }

    pub(super) fn maps(&self, obligation: Address, mapping: Address) -> bool {
        self.mappings.as_ref().is_none_or(|pairs| pairs.contains(&(obligation, mapping)))
    }
}

/// A way of reading clauses out of a document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Convention {
    /// Such as `labelled`.
    pub name: String,
    /// It changes whenever the same document could give other obligations.
    pub version: u32,
}

/// What was left out of a document. The specification holds only the clauses that remain.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scope {
    /// The sections selected; with none, all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<String>,
    /// The levels selected, such as `MUST`; with none, all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
    /// The clauses left out one by one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclusions: Vec<Exclusion>,
}

impl Scope {
    /// Whether nothing was left out.
    pub fn is_whole(&self) -> bool {
        *self == Self::default()
    }
}

/// A clause that was left out, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exclusion {
    /// The clause's label.
    pub label: String,
    /// The author's reason.
    pub reason: String,
}

/// Whose records count, and which keys are not independent of each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trust {
    /// The keys that count; with none, all do.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub keys: BTreeSet<PublicKey>,
    /// Groups of keys that are one party each. Groups that overlap are one party.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub same_party: BTreeSet<BTreeSet<PublicKey>>,
}

impl Trust {
    /// Whether it lists nothing.
    pub fn is_open(&self) -> bool {
        *self == Self::default()
    }
}
