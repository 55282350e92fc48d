//! The partition of two revisions by obligation address (§4).

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::{Address, Clause, Specification};

/// What became of every clause. `removed` is in the earlier order, the rest in the later.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Drift {
    /// Same obligation, same label.
    pub kept: Vec<Clause>,
    /// Same obligation, new label.
    pub relabelled: Vec<Change>,
    /// Same label, and an obligation that replaced one that is gone.
    pub reworded: Vec<Change>,
    /// Only in the later revision.
    pub added: Vec<Clause>,
    /// Only in the earlier revision.
    pub removed: Vec<Clause>,
}

/// One clause in two revisions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    /// In the earlier revision.
    pub before: Clause,
    /// In the later revision.
    pub after: Clause,
}

impl Drift {
    /// Compares by obligation first, so that a freed label on a new clause is an addition (§4.2).
    pub fn between(earlier: &Specification, later: &Specification) -> Self {
        let before: HashMap<_, _> = earlier.addressed_clauses().collect();
        let standing: BTreeSet<_> = later.obligations().iter().collect();
        let mut gone: HashMap<_, _> = earlier
            .addressed_clauses()
            .filter(|(obligation, _)| !standing.contains(obligation))
            .map(|(_, clause)| (&clause.label, clause))
            .collect();

        let mut drift = Self::default();
        for (obligation, after) in later.addressed_clauses() {
            let change = |before: &Clause| Change { before: before.clone(), after: after.clone() };
            match before.get(&obligation) {
                Some(before) if before.label == after.label => drift.kept.push(after.clone()),
                Some(before) => drift.relabelled.push(change(before)),
                None => match gone.remove(&after.label) {
                    Some(before) => drift.reworded.push(change(before)),
                    None => drift.added.push(after.clone()),
                },
            }
        }
        let removed = earlier.clauses().iter().filter(|clause| gone.contains_key(&clause.label));
        drift.removed = removed.cloned().collect();
        drift
    }

    /// The obligations whose evidence no longer applies.
    pub fn invalidated(&self) -> BTreeSet<Address> {
        let reworded = self.reworded.iter().map(|change| &change.before);
        reworded.chain(&self.removed).map(Clause::obligation).collect()
    }

    /// The obligations that start the later revision without evidence.
    pub fn unevidenced(&self) -> BTreeSet<Address> {
        let reworded = self.reworded.iter().map(|change| &change.after);
        reworded.chain(&self.added).map(Clause::obligation).collect()
    }

    /// Whether only labels and order changed, which costs no evidence.
    pub fn is_editorial(&self) -> bool {
        self.reworded.is_empty() && self.added.is_empty() && self.removed.is_empty()
    }
}
