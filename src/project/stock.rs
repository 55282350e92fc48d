//! The records that an evaluation needs, and the shelving of those that it does not.
//!
//! Each harvest after an edit supersedes a witness per check. Once there are many, they are shelved
//! under the one condition on which they could count again, and read only when that holds.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Home;
use crate::standard::{Address, Footprint, Record, SetAsideReason, State, Verdict, Witness};
use crate::store::{Filed, History, Store, Wake};
use crate::tree::Snapshot;

/// With no more superseded witnesses than this, all are read and verified every time.
const UNSHELVED_HISTORY: usize = 256;

/// The files of the records that have been read, and the notes on those that have not.
pub(super) struct Stock {
    store: Store,
    /// One for each record, in the same order.
    pub files: Vec<Filed>,
    pub history: History,
    /// On disk, and unread.
    shelved: HashSet<Address>,
    held: HashSet<Address>,
}

impl Stock {
    /// Reads every record that `history` does not shelve.
    pub fn read(store: Store, history: History) -> anyhow::Result<(Self, Vec<Record>)> {
        let skipped: HashSet<_> =
            history.shelves.values().flatten().chain(&history.footprints).collect();
        let (shelved, mut wanted): (Vec<_>, Vec<_>) = store
            .list()?
            .into_iter()
            .partition(|file| file.address.is_some_and(|it| skipped.contains(&it)));
        wanted.sort();
        let shelved = shelved.iter().filter_map(|file| file.address).collect();
        let mut stock = Self { store, files: Vec::new(), history, shelved, held: HashSet::new() };
        let mut records = Vec::new();
        stock.fetch(wanted, &mut records)?;
        Ok((stock, records))
    }

    /// Takes in a record that is in memory, unless it was read already.
    pub fn add(
        &mut self,
        address: Address,
        record: impl FnOnce() -> Record,
        records: &mut Vec<Record>,
    ) {
        if self.held.insert(address) {
            self.shelved.remove(&address);
            self.files.push(self.store.file_of(address));
            records.push(record());
        }
    }

    /// Reads the shelves whose condition holds, and says whether there were any.
    pub fn wake(
        &mut self,
        snapshot: &Snapshot,
        state: &State,
        records: &mut Vec<Record>,
    ) -> anyhow::Result<bool> {
        if self.history.shelves.is_empty() {
            return Ok(false);
        }
        let sentinels = self.history.shelves.keys().filter_map(|wake| match wake {
            Wake::Holds(input) => Some(input.clone()),
            _ => None,
        });
        let found = snapshot.state([&sentinels.collect::<Footprint>()], false);
        let checkout = state.checkout_address();
        let artifacts = [checkout, State::address_of(checkout, &state.extra)];
        let mut woken = Vec::new();
        self.history.shelves.retain(|wake, shelf| {
            let wakes = match wake {
                Wake::Holds(input) => found.holds(input),
                Wake::At(artifact) => artifacts.contains(artifact),
                Wake::Without(heir) => !self.held.contains(heir) && !self.shelved.contains(heir),
            };
            if wakes {
                woken.append(shelf);
            }
            !wakes
        });
        let files = self.unshelve(woken);
        let any = !files.is_empty();
        self.fetch(files, records).map(|()| any)
    }

    /// How many witnesses were left unread.
    pub fn shelved_witnesses(&self) -> usize {
        self.history
            .shelves
            .values()
            .flatten()
            .filter(|address| self.shelved.contains(address))
            .count()
    }

    /// Shelves the superseded witnesses of a verdict, if there are enough to be worth it.
    pub fn shelve(&mut self, verdict: &Verdict, records: &[Record]) {
        let superseded =
            verdict.set_aside.iter().filter(|aside| aside.reason == SetAsideReason::Superseded);
        let superseded: HashSet<_> = superseded.map(|aside| aside.record).collect();
        if self.history.shelves.is_empty() && superseded.len() <= UNSHELVED_HISTORY {
            return;
        }
        let counted = verdict.clauses.iter().flat_map(|clause| &clause.counted);
        let heirs: HashMap<_, _> =
            counted.map(|it| ((it.witness.author, question(&it.witness)), it.address)).collect();
        let (mut released, mut needed) = (BTreeSet::new(), HashSet::new());
        for (file, record) in self.files.iter().zip(records) {
            // A citation gives a stake, and a pass answers setbacks, however old either is.
            let (Some(address), Record::Witness(witness)) = (file.address, record) else {
                needed.extend(record.footprints());
                continue;
            };
            let spent = superseded.contains(&address)
                && witness.clears.is_empty()
                && witness.evidence.check().is_some();
            let wake = match heirs.get(&(witness.author, question(witness))) {
                _ if !spent => None,
                Some(&heir) => Some(Wake::Without(heir)),
                None if witness.footprints.is_empty() => Some(Wake::At(witness.artifact)),
                None => verdict.moved_inputs(witness).pop_first().cloned().map(Wake::Holds),
            };
            match wake {
                Some(wake) => {
                    self.history.shelves.entry(wake).or_default().push(address);
                    self.history.noted.remove(&(address, SetAsideReason::Superseded));
                    released.extend(record.footprints());
                }
                None => needed.extend(record.footprints()),
            }
        }
        released.extend(&self.history.footprints);
        self.history.footprints = released.into_iter().filter(|it| !needed.contains(it)).collect();
    }

    fn unshelve(&mut self, addresses: impl IntoIterator<Item = Address>) -> Vec<Filed> {
        let present = addresses.into_iter().filter(|address| self.shelved.remove(address));
        present.map(|address| self.store.file_of(address)).collect()
    }

    /// Reads these files, and then the shelved footprints that their records name.
    fn fetch(&mut self, mut files: Vec<Filed>, records: &mut Vec<Record>) -> anyhow::Result<()> {
        while !files.is_empty() {
            let before = records.len();
            for file in files {
                if let Some(record) = file.read()? {
                    self.held.extend(file.address);
                    self.files.push(file);
                    records.push(record);
                }
            }
            files = self.unshelve(records[before..].iter().flat_map(Record::footprints));
        }
        Ok(())
    }
}

/// Two witnesses of one key that agree in this apply at the same states, on the same branches.
fn question(witness: &Witness) -> impl std::hash::Hash + Eq {
    let mapping = witness.evidence.check().map(|check| check.mapping);
    let artifact = witness.footprints.is_empty().then_some(witness.artifact);
    (witness.spec, witness.obligation, mapping, artifact, &witness.footprints)
}

/// A project's records, apart from its shelved history.
pub fn live_records(home: &Home) -> anyhow::Result<Vec<Record>> {
    Ok(Stock::read(home.store(), home.store().history())?.1)
}
