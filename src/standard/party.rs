//! Independence, computed from who signed what (§2.5, §2.8).

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Address, Context, CrossCheck, Means, PublicKey, Signed, Witness, Work};

/// One or more keys under one control, known by one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Party(PublicKey);

/// Who is one party with whom, who built the software, and who has a stake in which clause.
pub(super) struct Parties<'a> {
    context: &'a Context,
    merged: HashMap<PublicKey, Party>,
    implementers: HashSet<Party>,
    stakes: HashSet<(Address, Party)>,
}

impl<'a> Parties<'a> {
    pub fn new(context: &'a Context) -> Self {
        let merged = merge(&context.trust.same_party);
        Self { context, merged, implementers: HashSet::new(), stakes: HashSet::new() }
    }

    /// Work makes its author an implementer even when it is set aside, which can only lower a result.
    pub fn note_work(&mut self, work: &Signed<Work>) {
        let party = self.of(work.author);
        self.implementers.insert(party);
        self.stakes.extend(work.obligations.iter().map(|&obligation| (obligation, party)));
    }

    /// A citation gives its author a stake in the clause for good, however stale it becomes.
    pub fn note_witness(&mut self, witness: &Signed<Witness>) {
        if witness.evidence.means() == Means::Citation {
            self.stakes.insert((witness.obligation, self.of(witness.author)));
        }
    }

    pub fn of(&self, key: PublicKey) -> Party {
        self.merged.get(&key).copied().unwrap_or(Party(key))
    }

    pub fn is_implementer(&self, key: PublicKey) -> bool {
        self.implementers.contains(&self.of(key))
    }

    /// Whether the key counts, and its party neither worked on this clause nor cited it.
    pub fn is_second_party(&self, key: PublicKey, obligation: Address) -> bool {
        self.context.trusts(&key) && !self.stakes.contains(&(obligation, self.of(key)))
    }

    /// Whether this cross-check is a second party's, and not the prover's own (§2.6).
    pub fn grounds(&self, cross_check: &Signed<CrossCheck>, prover: Option<PublicKey>) -> bool {
        prover.is_none_or(|prover| self.of(prover) != self.of(cross_check.author))
            && self.is_second_party(cross_check.author, cross_check.obligation)
    }
}

/// Joins the groups that overlap, visiting each group once.
fn merge(groups: &BTreeSet<BTreeSet<PublicKey>>) -> HashMap<PublicKey, Party> {
    let mut unvisited: Vec<_> = groups.iter().map(Some).collect();
    let mut memberships = HashMap::<PublicKey, Vec<usize>>::new();
    for (index, group) in groups.iter().enumerate() {
        group.iter().for_each(|&key| memberships.entry(key).or_default().push(index));
    }
    let mut merged = HashMap::new();
    for &founder in groups.iter().flatten() {
        let mut pending = vec![founder];
        while let Some(key) = pending.pop() {
            let Some(indices) = memberships.remove(&key) else { continue };
            merged.insert(key, Party(founder));
            pending.extend(indices.into_iter().filter_map(|i| unvisited[i].take()).flatten());
        }
    }
    merged
}
