//! Stores records and keeps the ledger, for the length of one command.

use std::collections::HashMap;

use super::{Session, git};
use crate::standard::{Actor, Address, LedgerEntry, LedgerEvent, LedgerHead, Record, Signer};
use crate::store::{LedgerFile, Writer};

/// The pen of the one process that is writing to a store.
pub struct Scribe<'a> {
    /// Signs records, entries and receipts.
    pub signer: &'a dyn Signer,
    pub(super) writer: Writer,
    ledger: LedgerFile,
    blank: LedgerEntry,
    labels: HashMap<Address, String>,
    written: Vec<(Address, Record)>,
}

impl<'a> Scribe<'a> {
    /// Starts a run under the session's revision, which must have been saved.
    pub fn new(
        session: &Session,
        writer: Writer,
        signer: &'a dyn Signer,
        actor: Actor,
    ) -> anyhow::Result<Self> {
        let ledger = writer.ledger(writer.store().history().sealed)?;
        // The position of a run's first entry names it, and needs no clock.
        let run = ledger.head().map_or(0, |head| head.entries);
        let blank = LedgerEntry {
            commit: git::head(&session.project.home.dir).commit,
            ..LedgerEntry::new(run, session.spec(), actor, LedgerEvent::Recorded)
        };
        let departed = session.reconciled.unaccepted.iter().map(|(key, old)| (*key, &old.clause));
        let clauses = session.revision().addressed_clauses().chain(departed);
        let labels =
            clauses.map(|(obligation, clause)| (obligation, clause.label.clone())).collect();
        Ok(Self { signer, writer, ledger, blank, labels, written: Vec::new() })
    }

    /// Stores a record, and gives its address.
    pub fn store(&mut self, record: impl Into<Record>) -> anyhow::Result<Address> {
        let record = record.into();
        let address = record.address();
        self.writer.put(address, &record)?;
        self.written.push((address, record));
        Ok(address)
    }

    /// Stores a citation, review or work record, and enters it in the ledger.
    pub fn record(
        &mut self,
        record: impl Into<Record>,
        obligation: Option<Address>,
    ) -> anyhow::Result<Address> {
        let address = self.store(record)?;
        self.append(vec![self.entry(LedgerEvent::Recorded, obligation, Some(address))])?;
        Ok(address)
    }

    /// Stores those of another store's verified records that are new here, and says how many.
    pub fn import(&mut self, mut records: Vec<Record>) -> anyhow::Result<usize> {
        // Were this cut short, no witness should be left without what qualifies it.
        records.sort_by_key(|record| matches!(record, Record::Witness(_)));
        let mut entries = Vec::new();
        for record in records {
            let address = record.address();
            if self.writer.put(address, &record)? {
                entries.push(self.entry(
                    LedgerEvent::Imported,
                    obligation_of(&record),
                    Some(address),
                ));
            }
        }
        let new = entries.len();
        self.append(entries).map(|()| new)
    }

    /// An entry of this run, to be filled in with struct update syntax.
    pub fn entry(
        &self,
        event: LedgerEvent,
        obligation: Option<Address>,
        record: Option<Address>,
    ) -> LedgerEntry {
        let clause = obligation.and_then(|obligation| self.labels.get(&obligation)).cloned();
        LedgerEntry { event, clause, obligation, record, ..self.blank.clone() }
    }

    /// Appends to the ledger.
    pub fn append(&mut self, entries: Vec<LedgerEntry>) -> anyhow::Result<()> {
        self.ledger.append(entries, self.signer)
    }

    pub(super) fn head(&self) -> Option<LedgerHead> {
        self.ledger.head()
    }

    /// What has been stored since the last call.
    pub(super) fn take_written(&mut self) -> Vec<(Address, Record)> {
        std::mem::take(&mut self.written)
    }
}

pub(super) fn obligation_of(record: &Record) -> Option<Address> {
    match record {
        Record::Witness(witness) => Some(witness.obligation),
        Record::Setback(setback) => Some(setback.obligation),
        Record::CrossCheck(reading) => Some(reading.obligation),
        _ => None,
    }
}
