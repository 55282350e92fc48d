//! Whether an observation still applies at today's artifact state (§2.4, §3.1).

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Address, Footprint, Input, State};

/// Today's state, with every footprint on record checked against it once.
pub(super) struct Today {
    pub artifact: Address,
    checkout: Address,
    intact: HashSet<Address>,
    empty: HashSet<Address>,
    /// The inputs that no longer hold, by footprint.
    pub moved: BTreeMap<Address, Vec<Input>>,
}

impl Today {
    pub fn new(state: &State, footprints: &[(Address, &Footprint)]) -> Self {
        let checkout = state.checkout_address();
        let mut today = Self {
            artifact: State::address_of(checkout, &state.extra),
            checkout,
            intact: HashSet::new(),
            empty: HashSet::new(),
            moved: BTreeMap::new(),
        };
        for &(address, footprint) in footprints {
            let moved: Vec<_> =
                footprint.inputs.iter().filter(|input| !state.holds(input)).cloned().collect();
            if !moved.is_empty() {
                today.moved.insert(address, moved);
                continue;
            }
            today.intact.insert(address);
            if footprint.inputs.is_empty() {
                today.empty.insert(address);
            }
        }
        today
    }

    pub fn applies(&self, artifact: Address, footprints: &BTreeSet<Address>) -> bool {
        if artifact == self.artifact {
            return true;
        }
        if self.narrows(footprints) {
            footprints.iter().all(|footprint| self.intact.contains(footprint))
        } else {
            // Extra inputs that other evidence read do not age what read none.
            artifact == self.checkout
        }
    }

    /// Footprints with no member at all mean the whole artifact, not nothing.
    pub fn narrows(&self, footprints: &BTreeSet<Address>) -> bool {
        footprints.iter().any(|footprint| !self.empty.contains(footprint))
    }
}
