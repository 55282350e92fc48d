//! `harvest.lock`: the signed revisions of the specification, and the obligation that each check
//! was accepted for.

mod bind;
mod format;
mod lineage;
mod recover;

use std::collections::{BTreeMap, BTreeSet};

pub use bind::{Binding, Declared, Pin};
pub use format::{LockError, MOST_CLAUSES};
pub use lineage::{Departed, Lineage};

use crate::standard::{Address, Clause, PublicKey, Revision, Specification};
use bind::Clauses;

/// What `harvest.lock` holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lock {
    /// The revisions.
    pub lineage: Lineage,
    pins: Vec<Pin>,
    retired: BTreeSet<Address>,
}

/// A lock that has been brought up to date with the specification and `harvest.toml`.
#[derive(Clone, Debug)]
pub struct Reconciled {
    /// What the file should now hold.
    pub lock: Lock,
    /// What each declared check stands for.
    pub bindings: Vec<Binding>,
    /// The clauses whose rewording or removal nobody has accepted, by obligation.
    pub unaccepted: BTreeMap<Address, Departed>,
}

/// What an `accept` did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Accepted {
    /// The checks that now stand for a new wording: their positions, and their clauses'.
    pub checks: Vec<(usize, usize)>,
    /// The wordings whose witnesses are now history.
    pub retired: Vec<Clause>,
}

impl Lock {
    /// Carries a lock, or none, over to today's files. `author` is whoever would sign a revision.
    pub fn reconcile(
        earlier: Option<Self>,
        today: Specification,
        author: PublicKey,
        checks: &[Declared],
    ) -> Reconciled {
        let (lineage, mut pins, mut retired) = match earlier {
            Some(lock) => (Some(lock.lineage), lock.pins, lock.retired),
            None => Default::default(),
        };
        let lineage = Lineage::advance(lineage, today, author);
        let mut unaccepted = lineage.departed();
        // A wording that comes back is owed again, and its next departure needs accepting again.
        retired.retain(|obligation| unaccepted.contains_key(obligation));
        unaccepted.retain(|obligation, _| !retired.contains(obligation));
        pins.retain(|pin| !retired.contains(&pin.obligation));
        let heir = |obligation| unaccepted.get(&obligation)?.heir;
        let bound = bind::bind(checks, &pins, &clauses(lineage.head()), heir);
        let lock = Self { lineage, pins: bound.pins, retired };
        Reconciled { lock, bindings: bound.bindings, unaccepted }
    }

    /// The obligations whose rewording or removal was accepted.
    pub fn retired(&self) -> &BTreeSet<Address> {
        &self.retired
    }

    /// Whether both record the same decisions. What only breaks ties is left out, so that editing
    /// a counter-artifact never outdates a lock.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let decisions = |lock: &Self| -> BTreeSet<_> {
            lock.pins.iter().map(|pin| (pin.label.clone(), pin.identity, pin.obligation)).collect()
        };
        self.lineage.address() == other.lineage.address()
            && self.retired == other.retired
            && decisions(self) == decisions(other)
    }
}

impl Reconciled {
    /// The revision to measure drift from: the newest signed one, or an older one if checks still
    /// stand for its wording. A harvest that only reports a rewording thus does not hide it.
    pub fn baseline(&self) -> Option<&Revision> {
        let waiting = self.lock.pins.iter().filter_map(|pin| self.unaccepted.get(&pin.obligation));
        let mut signed = self.lock.lineage.addressed().map(|(_, revision)| revision);
        match waiting.map(|departed| departed.last_stated).min() {
            Some(position) => signed.nth(position),
            None => signed.next_back(),
        }
    }

    /// Accepts today's wording, or the removal, of each clause whose label is `chosen`.
    pub fn accept(&mut self, checks: &[Declared], chosen: impl Fn(&str) -> bool) -> Accepted {
        let head = self.lock.lineage.head();
        let labels: BTreeMap<_, _> = head.addressed_clauses().collect();
        let mut accepted = Accepted::default();
        let mut left_behind = BTreeSet::new();
        for (check, binding) in self.bindings.iter_mut().enumerate() {
            if let Binding::Suspect { clause, was } = *binding
                && chosen(&head.clauses()[clause].label)
            {
                *binding = Binding::Accepted(clause);
                accepted.checks.push((check, clause));
                left_behind.insert(was);
            }
        }
        let still_suspect = self.bindings.iter().filter_map(|binding| match binding {
            Binding::Suspect { was, .. } => Some(*was),
            _ => None,
        });
        let still_suspect: BTreeSet<_> = still_suspect.collect();
        self.unaccepted.retain(|obligation, departed| {
            let today = departed.heir.map_or(&departed.clause, |heir| labels[&heir]);
            let retire = (left_behind.contains(obligation) || chosen(&today.label))
                && !still_suspect.contains(obligation);
            if retire {
                self.lock.retired.insert(*obligation);
                accepted.retired.push(departed.clause.clone());
            }
            !retire
        });
        let waiting =
            self.lock.pins.iter().filter(|pin| self.unaccepted.contains_key(&pin.obligation));
        self.lock.pins = bind::pin(checks, &self.bindings, &clauses(head), waiting);
        accepted
    }
}

fn clauses(spec: &Specification) -> Clauses<'_> {
    Clauses::new(spec.addressed_clauses().map(|(obligation, clause)| (&*clause.label, obligation)))
}
