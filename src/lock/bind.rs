//! Decides which obligation each declared check stands for.
//!
//! A check is accepted for an obligation, and its label is only how it was first pointed there.
//! Labels move in the specification and in `harvest.toml` at different times, so checks are matched
//! to their pins by identity first. Where that leaves doubt the check is suspect: an `accept` is
//! cheap, and a grade for a wording that nobody read is not.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::standard::Address;

/// A check, and the obligation that it was accepted for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    /// The label that the check was written with.
    #[serde(rename = "clause")]
    pub label: String,
    /// Its name, for whoever reads the lock.
    pub name: String,
    /// What it observes.
    pub identity: Address,
    /// What it stands for.
    pub obligation: Address,
    /// Tells it from other checks of the same identity, where there are any.
    pub declaration: Option<Address>,
}

/// A check as `harvest.toml` declares it today.
#[derive(Clone, Debug)]
pub struct Declared {
    /// The label that it is written with.
    pub label: String,
    /// What reports call it.
    pub name: String,
    /// What it observes.
    pub identity: Address,
    /// The address of the rest of its declaration.
    pub declaration: Address,
}

/// What a declared check stands for. Clauses are given by their position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// This clause, whatever its label is now.
    Accepted(usize),
    /// Nothing yet: it points at this clause, but was accepted for another obligation.
    Suspect {
        /// The clause that `accept` would pin it to.
        clause: usize,
        /// The obligation that it was accepted for.
        was: Address,
    },
    /// Nothing: the obligation that it was accepted for has left the specification.
    Orphaned(Address),
    /// Nothing: no clause has its label.
    Unknown,
}

/// The bindings of all declared checks, and the pins that remember them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    /// One for each declared check.
    pub bindings: Vec<Binding>,
    /// Sorted.
    pub pins: Vec<Pin>,
}

/// Today's clauses, as binding needs them.
pub struct Clauses<'a> {
    clauses: Vec<(&'a str, Address)>,
    by_label: HashMap<&'a str, usize>,
    by_obligation: HashMap<Address, usize>,
}

impl<'a> Clauses<'a> {
    /// From labels and obligations, in order.
    pub fn new(clauses: impl IntoIterator<Item = (&'a str, Address)>) -> Self {
        let clauses: Vec<_> = clauses.into_iter().collect();
        let by_label = clauses.iter().map(|clause| clause.0).zip(0..).collect();
        let by_obligation = clauses.iter().map(|clause| clause.1).zip(0..).collect();
        Self { clauses, by_label, by_obligation }
    }

    fn stating(&self, obligation: Address) -> Option<usize> {
        self.by_obligation.get(&obligation).copied()
    }

    fn label_of(&self, obligation: Address) -> Option<&'a str> {
        self.stating(obligation).map(|clause| self.clauses[clause].0)
    }
}

/// Binds each check. `heir` gives today's wording of an obligation that was reworded.
pub fn bind(
    checks: &[Declared],
    pins: &[Pin],
    today: &Clauses<'_>,
    heir: impl Fn(Address) -> Option<Address>,
) -> Bound {
    let heir = |obligation| heir(obligation).and_then(|heir| today.stating(heir));
    let claims = claim(checks, pins, today);
    let claimed: BTreeSet<usize> = claims.iter().flatten().copied().collect();
    let unclaimed = || (0..).zip(pins).filter(|(at, _)| !claimed.contains(at)).map(|(_, pin)| pin);
    let vacated: HashMap<&str, Address> =
        unclaimed().map(|pin| (pin.label.as_str(), pin.obligation)).collect();
    let settled: BTreeSet<usize> =
        claimed.iter().filter_map(|&pin| today.stating(pins[pin].obligation)).collect();
    let reworded: HashMap<usize, Address> =
        pins.iter().filter_map(|pin| Some((heir(pin.obligation)?, pin.obligation))).collect();

    let pinned_to = |was: Address, labelled: Option<usize>| match today.stating(was) {
        Some(clause) => Binding::Accepted(clause),
        None => match heir(was).or(labelled) {
            Some(clause) => Binding::Suspect { clause, was },
            None => Binding::Orphaned(was),
        },
    };
    // A new check cannot be told from a renamed one, so it takes over the doubts about its clause.
    let new_for = |clause: usize, label: &str| {
        let doubt = reworded.get(&clause).or(vacated.get(label));
        match doubt {
            Some(&was) if !settled.contains(&clause) && today.stating(was) != Some(clause) => {
                Binding::Suspect { clause, was }
            }
            _ => Binding::Accepted(clause),
        }
    };
    let binding = |(check, claim): (&Declared, &Option<usize>)| {
        let labelled = today.by_label.get(&*check.label).copied();
        match (claim.map(|pin| &pins[pin]), labelled) {
            (Some(pin), _) if pin.label == check.label => pinned_to(pin.obligation, labelled),
            (Some(pin), Some(clause)) => match today.stating(pin.obligation) {
                Some(_) => Binding::Accepted(clause),
                None => Binding::Suspect { clause, was: pin.obligation },
            },
            (None, Some(clause)) => new_for(clause, &check.label),
            (_, None) => {
                vacated.get(&*check.label).map_or(Binding::Unknown, |&was| pinned_to(was, None))
            }
        }
    };
    let bindings: Vec<Binding> = checks.iter().zip(&claims).map(binding).collect();

    let waiting = unclaimed().filter(|pin| today.stating(pin.obligation).is_none());
    Bound { pins: pin(checks, &bindings, today, waiting), bindings }
}

/// The pins that record these bindings, sorted. The `waiting` pins of departed obligations outlive
/// their checks, or deleting a check and adding it back would do what `accept` does.
pub(super) fn pin<'a>(
    checks: &[Declared],
    bindings: &[Binding],
    today: &Clauses<'_>,
    waiting: impl Iterator<Item = &'a Pin>,
) -> Vec<Pin> {
    let mut uses: HashMap<Address, usize> = HashMap::new();
    checks.iter().for_each(|check| *uses.entry(check.identity).or_default() += 1);
    let pin = |(check, binding): (&Declared, &Binding)| {
        let obligation = match *binding {
            Binding::Accepted(clause) => today.clauses[clause].1,
            Binding::Suspect { was, .. } | Binding::Orphaned(was) => was,
            Binding::Unknown => return None,
        };
        let declaration = (uses[&check.identity] > 1).then_some(check.declaration);
        let (label, name) = (check.label.clone(), check.name.clone());
        Some(Pin { label, name, identity: check.identity, obligation, declaration })
    };
    let mut pins: Vec<Pin> = checks.iter().zip(bindings).filter_map(pin).collect();
    let remembered: BTreeSet<Address> = pins.iter().map(|pin| pin.obligation).collect();
    pins.extend(waiting.filter(|pin| !remembered.contains(&pin.obligation)).cloned());
    pins.sort();
    pins
}

/// How a check's label is compared with a pin.
#[derive(Clone, Copy)]
enum Label {
    /// It is the one that the pin was written with: `harvest.toml` has not changed.
    AsWritten,
    /// It is the one that the pinned obligation has today: `harvest.toml` has caught up.
    CaughtUp,
    /// Any label will do, if the pinned obligation is gone.
    Departed,
}

/// Finds each check's own pin, if it has one.
fn claim(checks: &[Declared], pins: &[Pin], today: &Clauses<'_>) -> Vec<Option<usize>> {
    let mut groups: BTreeMap<Address, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
    (0..).zip(checks).for_each(|(at, check)| groups.entry(check.identity).or_default().0.push(at));
    (0..).zip(pins).for_each(|(at, pin)| groups.entry(pin.identity).or_default().1.push(at));

    let mut claims = vec![None; checks.len()];
    for (own_checks, own_pins) in groups.into_values() {
        let pair = |rules: &[(Label, bool)]| {
            let mut pairs: BTreeMap<usize, usize> = BTreeMap::new();
            for &(rule, same_declaration) in rules {
                let taken: BTreeSet<usize> = pairs.values().copied().collect();
                let mut free: HashMap<_, VecDeque<usize>> = HashMap::new();
                for &at in own_pins.iter().filter(|at| !taken.contains(at)) {
                    let pin = &pins[at];
                    let label = match (rule, today.label_of(pin.obligation)) {
                        (Label::AsWritten, _) => Some(pin.label.as_str()),
                        (Label::CaughtUp, Some(label)) => Some(label),
                        (Label::Departed, None) => None,
                        _ => continue,
                    };
                    let declaration = pin.declaration.filter(|_| same_declaration);
                    free.entry((label, declaration)).or_default().push_back(at);
                }
                for &at in &own_checks {
                    let label = (!matches!(rule, Label::Departed)).then_some(&*checks[at].label);
                    let key = (label, same_declaration.then_some(checks[at].declaration));
                    if !pairs.contains_key(&at)
                        && let Some(pin) = free.get_mut(&key).and_then(VecDeque::pop_front)
                    {
                        pairs.insert(at, pin);
                    }
                }
            }
            pairs
        };
        // One reading of the whole group beats a mixture of two.
        let (written, caught_up, departed) = (Label::AsWritten, Label::CaughtUp, Label::Departed);
        let whole = [(caught_up, true), (written, true)];
        let mixed = [
            (caught_up, true),
            (written, true),
            (departed, true),
            (written, false),
            (caught_up, false),
            (departed, false),
        ];
        let pairs =
            whole.iter().map(|rule| pair(&[*rule])).find(|pairs| pairs.len() == own_pins.len());
        for (check, pin) in pairs.unwrap_or_else(|| pair(&mixed)) {
            claims[check] = Some(pin);
        }
    }
    claims
}

#[cfg(test)]
#[path = "bind_tests.rs"]
mod tests;
