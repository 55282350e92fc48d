//! Rebuilds a deleted lock from the store, so that deleting it neither loses the evidence nor
//! passes for an `accept`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Declared, Lineage, Lock, Pin};
use crate::standard::{Address, PublicKey, Record, Specification, VerifiedRecord};

impl Lock {
    /// The lock that `author`'s own witnesses imply, if any of them are about this project.
    pub fn recover(
        records: &[Record],
        author: PublicKey,
        today: &Specification,
        checks: &[Declared],
    ) -> Option<Self> {
        let (mut revisions, mut witnesses) = (HashMap::new(), Vec::new());
        for record in Record::verify_all(records).into_iter().flatten() {
            match record {
                VerifiedRecord::Revision(revision) => {
                    revisions.insert(revision.address(), revision.signed());
                }
                VerifiedRecord::Witness(witness) if witness.author == author => {
                    witnesses.push(witness)
                }
                _ => {}
            }
        }
        witnesses.sort_by_key(|witness| (witness.sequence, witness.address()));
        let identities: HashMap<_, _> =
            checks.iter().map(|check| (&check.name, check.identity)).collect();
        let stated: BTreeSet<_> = today.obligations().iter().collect();
        let newest = witnesses.iter().rfind(|witness| {
            let check = witness.evidence.check();
            stated.contains(&witness.obligation)
                || check.is_some_and(|check| identities.contains_key(&check.name))
        })?;

        let mut chain = Vec::new();
        let mut next = Some(newest.spec);
        while let Some(address) = next {
            let revision = *revisions.get(&address)?;
            chain.push((address, revision.clone()));
            next = revision.parent();
        }
        chain.reverse();
        let ours: BTreeSet<_> = chain.iter().map(|(address, _)| *address).collect();
        let lineage = Lineage::from_chain(chain)?;

        let departed = lineage.departed();
        let mut labels: BTreeMap<_, _> = lineage.head().addressed_clauses().collect();
        labels
            .extend(departed.iter().map(|(obligation, departed)| (*obligation, &departed.clause)));
        let runs = witnesses.iter().filter(|witness| ours.contains(&witness.spec));
        let runs: BTreeSet<_> =
            runs.filter_map(|run| Some((run.obligation, &run.evidence.check()?.name))).collect();
        // A check only runs for a new wording once somebody has accepted it.
        let evidenced: BTreeSet<_> = runs.iter().map(|(obligation, _)| *obligation).collect();
        let accepted = |heir: Option<Address>| heir.is_none_or(|heir| evidenced.contains(&heir));
        let retired: BTreeSet<_> =
            departed.iter().filter(|(_, old)| accepted(old.heir)).map(|(key, _)| *key).collect();
        let pins = runs.into_iter().filter_map(|(obligation, name)| {
            let identity = identities.get(name).copied().unwrap_or_else(|| Address::of(name));
            let label = labels.get(&obligation)?.label.clone();
            Some(Pin { label, name: name.clone(), identity, obligation, declaration: None })
        });
        Some(Self { pins: pins.collect(), lineage, retired })
    }
}
