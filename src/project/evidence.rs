//! The records of a project and today's tree, ready to be evaluated and sealed.

use std::path::PathBuf;
use std::thread;

use super::stock::Stock;
use super::{Scribe, Session, state};
use crate::cargo::Workspace;
use crate::standard::{Bar, Inputs, LedgerEntry, LedgerEvent, Sealed};
use crate::store::History;
use crate::tree::Snapshot;

/// The workspace as it was when a command began.
pub struct Site {
    /// What cargo says of it.
    pub workspace: Workspace,
    /// Its files.
    pub snapshot: Snapshot,
}

/// Everything that a verdict on a project follows from.
pub struct Evidence {
    /// Today's tree.
    pub site: Site,
    /// The revision, the state, the records and the terms.
    pub inputs: Inputs,
    pub(super) stock: Stock,
    remembered: History,
}

impl Evidence {
    /// Reads the store and walks the tree, leaving out the `secrets`. It writes nothing.
    pub fn gather(session: &Session, bar: Bar, secrets: Vec<PathBuf>) -> anyhow::Result<Self> {
        let history = session.project.home.store().history();
        Self::gather_from(session, bar, secrets, history)
    }

    /// As [`gather`](Self::gather), reading the shelved history too.
    pub fn gather_all(session: &Session, bar: Bar, secrets: Vec<PathBuf>) -> anyhow::Result<Self> {
        let History { sealed, noted, .. } = session.project.home.store().history();
        let history = History { sealed, noted, ..History::default() };
        Self::gather_from(session, bar, secrets, history)
    }

    fn gather_from(
        session: &Session,
        bar: Bar,
        secrets: Vec<PathBuf>,
        remembered: History,
    ) -> anyhow::Result<Self> {
        let project = &session.project;
        let (site, stock) = beside(
            || {
                let workspace = project.workspace()?;
                anyhow::Ok(Site { snapshot: project.snapshot(&workspace, secrets)?, workspace })
            },
            || Stock::read(project.home.store(), remembered.clone()),
        );
        let (site, (mut stock, mut records)) = (site?, stock?);
        for (address, revision) in session.reconciled.lock.lineage.addressed() {
            stock.add(address, || revision.clone().into(), &mut records);
        }
        let context = session.context(bar);
        let mut state = state::today(&site.snapshot, &records, &context);
        if stock.wake(&site.snapshot, &state, &mut records)? {
            state = state::today(&site.snapshot, &records, &context);
        }
        let inputs = Inputs { spec: session.revision().clone(), state, records, context };
        Ok(Self { site, inputs, stock, remembered })
    }

    /// Takes in what the scribe has stored.
    pub fn absorb(&mut self, scribe: &mut Scribe<'_>) {
        let inputs = &mut self.inputs;
        for (address, record) in scribe.take_written() {
            self.stock.add(address, || record, &mut inputs.records);
        }
        inputs.state = state::today(&self.site.snapshot, &inputs.records, &inputs.context);
    }

    /// Evaluates, and seals a receipt in memory.
    pub fn seal(&mut self, scribe: &Scribe<'_>) -> anyhow::Result<Sealed> {
        self.inputs.context.ledger = scribe.head();
        Ok(self.inputs.seal(scribe.signer)?)
    }

    /// Enters in the ledger what `sealed` newly sets aside, and makes it the store's receipt.
    pub fn publish(
        &mut self,
        mut sealed: Sealed,
        scribe: &mut Scribe<'_>,
    ) -> anyhow::Result<Sealed> {
        let set_aside = &sealed.verdict.set_aside;
        let noted = std::mem::replace(
            &mut self.stock.history.noted,
            set_aside.iter().map(|aside| (aside.record, aside.reason)).collect(),
        );
        let news = set_aside.iter().filter(|aside| !noted.contains(&(aside.record, aside.reason)));
        let entries = news.map(|aside| LedgerEntry {
            reason: Some(aside.reason.to_string()),
            ..scribe.entry(LedgerEvent::SetAside, aside.obligation, Some(aside.record))
        });
        scribe.append(entries.collect())?;
        if sealed.receipt.ledger != scribe.head() {
            sealed = self.seal(scribe)?;
        }
        let writer = &scribe.writer;
        writer.replace(&writer.store().receipt_path(), &sealed.bytes)?;
        self.stock.history.sealed = sealed.receipt.ledger;
        self.stock.shelve(&sealed.verdict, &self.inputs.records);
        if self.stock.history != self.remembered {
            writer.remember(&self.stock.history)?;
        }
        Ok(sealed)
    }
}

/// Does two things at once.
pub fn beside<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
