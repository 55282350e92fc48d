//! The ledger: a hash chain with one signed entry for each thing that happened to a store.

use serde::{Deserialize, Serialize};

use super::signed::tagged_preimage;
use super::spelling::spelled;
use super::{Address, CheckOutcome, Document, Exhibit, ModelReview, Signed, VerifyError, parallel};

spelled! {
    /// Who ran the command.
    pub enum Actor {
        /// A person.
        Human = "human",
        /// A coding agent.
        Agent = "agent",
        /// Continuous integration.
        Ci = "ci",
    }
}

spelled! {
    /// What an entry records.
    pub enum LedgerEvent {
        /// A check ran.
        Checked = "checked",
        /// A citation, review, cross-check or work record was made.
        Recorded = "recorded",
        /// A record came from another store.
        Imported = "imported",
        /// A record stopped counting.
        SetAside = "set-aside",
        /// A record was deleted.
        Pruned = "pruned",
    }
}

/// One entry. Its hash is its [`Signed::address`], which the signature stays out of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LedgerEntry {
    /// How many entries come before it.
    pub index: u64,
    /// The hash of the entry before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<Address>,
    /// The same for all entries of one command.
    pub run: u64,
    /// The revision in force.
    pub spec: Address,
    /// The git commit that was checked out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Who ran the command.
    pub actor: Actor,
    /// What happened.
    pub event: LedgerEvent,
    /// The clause's label at the time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clause: Option<String>,
    /// The clause's obligation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obligation: Option<Address>,
    /// The check's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    /// What became of the check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<CheckOutcome>,
    /// Why, in a word or a line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The record that was made, set aside or deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<Address>,
    /// What the check examined or produced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exhibits: Vec<Exhibit>,
    /// What a judge answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelReview>,
}

impl LedgerEntry {
    /// A first entry with no detail, to be filled in with struct update syntax.
    pub fn new(run: u64, spec: Address, actor: Actor, event: LedgerEvent) -> Self {
        Self {
            index: 0,
            previous: None,
            run,
            spec,
            commit: None,
            actor,
            event,
            clause: None,
            obligation: None,
            check: None,
            outcome: None,
            reason: None,
            record: None,
            exhibits: Vec::new(),
            model: None,
        }
    }

    /// The same entry, linked to the end of a ledger.
    #[must_use]
    pub fn after(self, head: Option<LedgerHead>) -> Self {
        let index = head.map_or(0, |head| head.entries);
        Self { index, previous: head.map(|head| head.hash), ..self }
    }
}

impl Document for LedgerEntry {
    fn preimage(&self, address: Address) -> Vec<u8> {
        tagged_preimage("ledger-entry", address)
    }
}

/// The end of a ledger that has entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LedgerHead {
    /// How many entries there are.
    pub entries: u64,
    /// The hash of the last.
    pub hash: Address,
}

impl LedgerHead {
    /// The head of a ledger that ends with this entry.
    pub fn at(last: &Signed<LedgerEntry>) -> Self {
        Self { entries: last.index.saturating_add(1), hash: last.address() }
    }
}

/// The first entry of a ledger that is not as it was written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("ledger entry {} {fault}", position.saturating_add(1))]
pub struct LedgerError {
    /// Counted from zero; the message counts from one, like the lines of a file.
    pub position: u64,
    /// What is wrong there.
    pub fault: LedgerFault,
}

/// What is wrong with a ledger entry.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LedgerFault {
    /// It was altered.
    #[error("does not verify: {0}")]
    Unverifiable(VerifyError),
    /// An entry was removed, inserted or moved.
    #[error("does not follow from the entry before it")]
    BrokenLink,
    /// The tail was cut.
    #[error("is missing: the receipt names a longer ledger")]
    Missing,
    /// The chain was written again.
    #[error("is not the one that the receipt names")]
    Replaced,
}

/// Checks every signature and link, and that the chain passes through the head that a receipt
/// `sealed`. It may have grown since. Returns today's head.
pub fn verify_ledger(
    entries: &[Signed<LedgerEntry>],
    sealed: Option<LedgerHead>,
) -> Result<Option<LedgerHead>, LedgerError> {
    let mut head: Option<LedgerHead> = None;
    for (position, verified) in (0..).zip(parallel::map(entries, Signed::verify)) {
        let bad = |fault| LedgerError { position, fault };
        let entry = verified.map_err(|error| bad(LedgerFault::Unverifiable(error)))?;
        if entry.index != position || entry.previous != head.map(|head| head.hash) {
            return Err(bad(LedgerFault::BrokenLink));
        }
        let reached = LedgerHead { entries: position + 1, hash: entry.address() };
        if sealed.is_some_and(|sealed| sealed.entries == reached.entries && sealed != reached) {
            return Err(bad(LedgerFault::Replaced));
        }
        head = Some(reached);
    }
    let position = entries.len() as u64;
    if sealed.is_some_and(|sealed| sealed.entries > position) {
        return Err(LedgerError { position, fault: LedgerFault::Missing });
    }
    Ok(head)
}
