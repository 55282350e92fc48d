//! The second axis: who reported each result, and who else reported the same (§2.8).

use std::collections::{BTreeMap, BTreeSet};

use crate::standard::party::{Parties, Party};
use crate::standard::staleness::Today;
use crate::standard::{Address, Attestation, Counted, Grade};

/// Two witnesses saw the same code if they agree on either of these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject<'a> {
    Artifact(Address),
    Footprints(&'a BTreeSet<Address>),
}

/// One check's mapping, the grade that it reached, and the code that it ran on.
type Report<'a> = (Address, Grade, Subject<'a>);

#[derive(Default)]
struct Reporters {
    parties: BTreeSet<Party>,
    any_independent: bool,
}

/// Gives each counted witness of one clause its attestation.
pub(super) fn attest(counted: &mut [Counted], parties: &Parties, today: &Today) {
    let mut reporters = BTreeMap::<Report, Reporters>::new();
    for entry in counted.iter() {
        let author = entry.witness.author;
        let independent = !parties.is_implementer(author)
            && parties.is_second_party(author, entry.witness.obligation);
        for report in reports(entry, today) {
            let reporters = reporters.entry(report).or_default();
            reporters.parties.insert(parties.of(author));
            reporters.any_independent |= independent;
        }
    }
    let is_reproduced = |report: Report| {
        reporters.get(&report).is_some_and(|all| all.parties.len() > 1 && all.any_independent)
    };
    let levels: Vec<_> = counted
        .iter()
        .map(|entry| {
            if reports(entry, today).any(is_reproduced) {
                Attestation::A2
            } else if parties.is_implementer(entry.witness.author) {
                Attestation::A0
            } else {
                Attestation::A1
            }
        })
        .collect();
    for (entry, level) in counted.iter_mut().zip(levels) {
        entry.attestation = Some(level);
    }
}

/// Testimony, a judge's included, is no check that another party could reproduce.
fn reports<'a>(entry: &'a Counted, today: &Today) -> impl Iterator<Item = Report<'a>> + use<'a> {
    let witness = &entry.witness;
    let check = witness.evidence.check().filter(|_| !witness.evidence.is_testimony());
    let subjects = [
        Some(Subject::Artifact(witness.artifact)),
        today.narrows(&witness.footprints).then_some(Subject::Footprints(&witness.footprints)),
    ];
    subjects.into_iter().filter_map(move |subject| Some((check?.mapping, entry.grade, subject?)))
}
