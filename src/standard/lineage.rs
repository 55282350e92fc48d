//! How the revision that a record names stands to the one being evaluated (§2.3).

use std::collections::{HashMap, HashSet};

use super::{Address, Revision};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kinship {
    /// Today's revision, or one that its signed parents lead back to.
    Ours,
    /// A revision on record that shares an ancestor or an obligation with ours.
    OtherBranch,
    Foreign,
}

pub(super) struct Lineage {
    kin: HashMap<Address, Kinship>,
}

impl Lineage {
    /// Only verified revisions belong in `on_record`.
    pub fn new(address: Address, head: &Revision, on_record: &HashMap<Address, &Revision>) -> Self {
        let mut kin = HashMap::from([(address, Kinship::Ours)]);
        let mut ours = vec![head];
        let mut parent = head.parent();
        // A parent that is not on record is still an ancestor: its child signed its address.
        while let Some(address) = parent {
            kin.insert(address, Kinship::Ours);
            let revision = on_record.get(&address).copied();
            ours.extend(revision);
            parent = revision.and_then(|revision| revision.parent());
        }

        let others: Vec<_> = on_record.iter().filter(|(key, _)| !kin.contains_key(key)).collect();
        if others.is_empty() {
            return Self { kin };
        }
        let stated: HashSet<_> = ours.iter().flat_map(|revision| revision.obligations()).collect();
        let mut children = HashMap::<Address, Vec<Address>>::new();
        let mut related = Vec::new();
        for (&address, revision) in others {
            if revision.parent().is_some_and(|parent| kin.contains_key(&parent))
                || revision.obligations().iter().any(|obligation| stated.contains(obligation))
            {
                related.push(address);
            } else if let Some(parent) = revision.parent() {
                children.entry(parent).or_default().push(address);
            }
        }
        while let Some(address) = related.pop() {
            kin.insert(address, Kinship::OtherBranch);
            related.extend(children.remove(&address).unwrap_or_default());
        }
        Self { kin }
    }

    pub fn kinship(&self, spec: Address) -> Kinship {
        self.kin.get(&spec).copied().unwrap_or(Kinship::Foreign)
    }
}
