//! Chooses the records that are history or raise a flag, and deletes them on the ledger.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::Serialize;

use super::scribe::obligation_of;
use super::{Evidence, Scribe};
use crate::standard::{
    Address, FlagKind, LedgerEntry, LedgerEvent, Record, RecordKind, SetAsideReason,
};

/// A record that `prune` deletes.
#[derive(Clone, Debug, Serialize)]
pub struct Prunable {
    /// Its address.
    pub record: Address,
    /// Its kind.
    pub kind: RecordKind,
    /// Its flag, why it was set aside, or `unused`.
    pub reason: &'static str,
    /// What it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obligation: Option<Address>,
    #[serde(skip)]
    path: PathBuf,
}

impl Evidence {
    /// The records that cannot count again, and those that raise a flag. With `all`, also those
    /// that could count on another branch, under another trust list, or for older code.
    pub fn prunable(&self, all: bool) -> Vec<Prunable> {
        let (verdict, records) = (self.inputs.preview(), &self.inputs.records);
        let (mut doomed, mut damaged) = (HashMap::new(), HashSet::new());
        for flag in &verdict.flags {
            // By position, since a sound record may share its address with a damaged copy.
            match flag.position {
                Some(position) => drop(damaged.insert(position)),
                None => drop(doomed.insert(flag.record, flag.kind.as_str())),
            }
        }
        for aside in &verdict.set_aside {
            use SetAsideReason::{OtherBranch, OtherState, Setback, Untrusted};
            let may_return = matches!(aside.reason, OtherBranch | OtherState | Setback | Untrusted);
            // Work that does not count still makes its author an implementer.
            let names_implementer = aside.kind == RecordKind::Work && may_return;
            if (all || !may_return) && !names_implementer {
                doomed.insert(aside.record, aside.reason.as_str());
            }
        }
        if all {
            let stale = verdict.clauses.iter().flat_map(|clause| &clause.stale);
            let runs = stale.filter(|stale| stale.witness.evidence.check().is_some());
            doomed.extend(runs.map(|stale| (stale.address, "stale")));
        }

        let addresses: Vec<_> = records.iter().map(Record::address).collect();
        let reason = |at: usize| match damaged.contains(&at) {
            true => Some(FlagKind::Unverifiable.as_str()),
            false => doomed.get(&addresses[at]).copied(),
        };
        let kept = (0..records.len()).filter(|&at| reason(at).is_none());
        let used = used_by(
            kept.map(|at| (addresses[at], &records[at])),
            verdict.spec,
            self.inputs.spec.parent(),
        );
        let prunable = records.iter().enumerate().filter_map(|(at, record)| {
            let supports = matches!(record, Record::Revision(_) | Record::Footprint(_));
            let unused = (supports && !used.contains(&addresses[at])).then_some("unused");
            Some(Prunable {
                record: addresses[at],
                kind: record.kind(),
                reason: reason(at).or(unused)?,
                obligation: obligation_of(record),
                path: self.stock.files[at].path.clone(),
            })
        });
        prunable.collect()
    }

    /// Enters these records in the ledger, and then deletes them.
    pub fn prune(&self, records: &[Prunable], scribe: &mut Scribe<'_>) -> anyhow::Result<()> {
        let entries = records.iter().map(|pruned| LedgerEntry {
            reason: Some(pruned.reason.to_owned()),
            ..scribe.entry(LedgerEvent::Pruned, pruned.obligation, Some(pruned.record))
        });
        scribe.append(entries.collect())?;
        scribe.writer.remember(&self.stock.history)?;
        // Were this cut short, no witness should be left without what qualifies it.
        let (witnesses, rest): (Vec<_>, Vec<_>) =
            records.iter().partition(|it| it.kind == RecordKind::Witness);
        witnesses.iter().chain(&rest).try_for_each(|pruned| scribe.writer.delete(&pruned.path))
    }
}

/// The footprints and revisions that these records or today's revision name, with their ancestors.
fn used_by<'a>(
    records: impl Iterator<Item = (Address, &'a Record)>,
    spec: Address,
    parent: Option<Address>,
) -> HashSet<Address> {
    let (mut named, mut parents) = (vec![spec], HashMap::from([(spec, parent)]));
    for (address, record) in records {
        named.extend(record.footprints());
        match record {
            Record::Revision(revision) => drop(parents.insert(address, revision.parent())),
            Record::Witness(witness) => named.push(witness.spec),
            Record::Setback(setback) => named.push(setback.spec),
            Record::Work(work) => named.push(work.spec),
            _ => {}
        }
    }
    let mut used = HashSet::new();
    while let Some(address) = named.pop() {
        if used.insert(address) {
            named.extend(parents.get(&address).copied().flatten());
        }
    }
    used
}
