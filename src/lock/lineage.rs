//! The chain of a specification's revisions, and what became of the clauses that left it.

use std::collections::{BTreeMap, HashSet};

use crate::standard::{
    Address, Clause, Drift, PublicKey, Revision, SignError, Signer, Specification,
};

/// At least one revision, each the parent of the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lineage {
    /// Oldest first.
    revisions: Vec<(Address, Revision)>,
    head_is_draft: bool,
}

/// A clause that some revision stated and the newest does not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Departed {
    /// As it last stood.
    pub clause: Clause,
    /// Today's wording of it; absent if it was removed.
    pub heir: Option<Address>,
    /// How many revisions come before the last that stated it.
    pub last_stated: usize,
}

impl Lineage {
    /// From verified revisions and their addresses, oldest first.
    pub fn from_chain(revisions: Vec<(Address, Revision)>) -> Option<Self> {
        (!revisions.is_empty()).then_some(Self { revisions, head_is_draft: false })
    }

    /// Ends the chain with `today`. An unchanged document keeps its revision, whoever reads it.
    pub(super) fn advance(earlier: Option<Self>, today: Specification, author: PublicKey) -> Self {
        let mut revisions = match earlier {
            Some(lineage) if lineage.head().reads_as(&today) => return lineage,
            Some(lineage) => lineage.revisions,
            None => Vec::new(),
        };
        let draft = Revision::draft(today.with_parent(revisions.last().map(|last| last.0)), author);
        revisions.push((draft.address(), draft));
        Self { revisions, head_is_draft: true }
    }

    /// Signs the newest revision, if it is new.
    pub fn sign_head(&mut self, signer: &dyn Signer) -> Result<(), SignError> {
        if self.head_is_draft {
            let signed = Revision::sign(self.head().body.clone(), signer)?;
            self.revisions.pop();
            self.revisions.push((signed.address(), signed));
            self.head_is_draft = false;
        }
        Ok(())
    }

    /// The newest revision, which is a draft until it is signed.
    pub fn head(&self) -> &Revision {
        &self.revisions[self.revisions.len() - 1].1
    }

    /// The newest revision's address.
    pub fn address(&self) -> Address {
        self.revisions[self.revisions.len() - 1].0
    }

    /// The signed revisions, oldest first.
    pub fn addressed(&self) -> impl DoubleEndedIterator<Item = (Address, &Revision)> {
        let signed = &self.revisions[..self.revisions.len() - usize::from(self.head_is_draft)];
        signed.iter().map(|(address, revision)| (*address, revision))
    }

    /// The clauses that are no longer stated, by obligation.
    pub(super) fn departed(&self) -> BTreeMap<Address, Departed> {
        let today: HashSet<_> = self.head().obligations().iter().collect();
        let mut departed = BTreeMap::new();
        // What each obligation of the later revision of a pair has become today.
        let mut fate: BTreeMap<Address, Option<Address>> = BTreeMap::new();
        for (last_stated, pair) in self.revisions.windows(2).enumerate().rev() {
            if pair[1].1.obligations().starts_with(pair[0].1.obligations()) {
                continue;
            }
            let Drift { reworded, removed, .. } = Drift::between(&pair[0].1, &pair[1].1);
            let reworded = reworded.into_iter().map(|change| (change.before, Some(change.after)));
            for (clause, after) in reworded.chain(removed.into_iter().map(|clause| (clause, None)))
            {
                let obligation = clause.obligation();
                if today.contains(&obligation) || fate.contains_key(&obligation) {
                    continue;
                }
                let after = after.as_ref().map(Clause::obligation);
                let heir = after.and_then(|after| fate.get(&after).copied().unwrap_or(Some(after)));
                fate.insert(obligation, heir);
                departed.insert(obligation, Departed { clause, heir, last_stated });
            }
        }
        departed
    }
}
