//! What a store remembers between runs so that its history need not be read again.
//!
//! It is a cache: without it every record is read, and the grades are the same.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Store, Writer};
use crate::standard::{Address, Input, LedgerHead, SetAsideReason};

/// The notes of the last harvest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    /// Where the ledger ended when the receipt was sealed.
    pub sealed: Option<LedgerHead>,
    /// The records that the ledger already shows as set aside.
    pub noted: BTreeSet<(Address, SetAsideReason)>,
    /// Superseded witnesses, by what could make them count again.
    pub shelves: BTreeMap<Wake, Vec<Address>>,
    /// The footprints that only shelved witnesses name.
    pub footprints: Vec<Address>,
}

/// When shelved witnesses are read again.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Wake {
    /// This input, which had moved, holds again.
    Holds(Input),
    /// The artifact is in this state again.
    At(Address),
    /// The witness that repeated them is gone.
    Without(Address),
}

impl Store {
    fn history_path(&self) -> PathBuf {
        self.dir.join("history-v1.cbor")
    }

    /// The notes, or none if they are missing or damaged.
    pub fn history(&self) -> History {
        let content = fs::read(self.history_path()).unwrap_or_default();
        ciborium::from_reader(&*content).unwrap_or_default()
    }
}

impl Writer {
    /// Replaces the notes.
    pub fn remember(&self, history: &History) -> anyhow::Result<()> {
        let mut content = Vec::new();
        ciborium::into_writer(history, &mut content)?;
        self.replace(&self.store.history_path(), &content)
    }
}
