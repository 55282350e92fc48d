//! Weighs one clause's records: which count, which are stale, and which are outweighed.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::admission::Docket;
use super::attestation;
use super::findings::Findings;
use crate::standard::party::Parties;
use crate::standard::staleness::Today;
use crate::standard::{
    Address, Clause, ClauseVerdict, Context, Counted, Energy, FlagKind, Means, OpenSetback,
    PublicKey, SetAsideReason, Setback, Shortfall, Stale, Verified, Witness, ladder,
};

pub(super) struct Scales<'a> {
    pub today: &'a Today,
    pub parties: &'a Parties<'a>,
    pub context: &'a Context,
    /// Whether any work names an implementer.
    pub has_work: bool,
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    witness: Verified<'a, Witness>,
    applies: bool,
}

impl<'a> Candidate<'a> {
    fn mapping(&self) -> Option<Address> {
        self.witness.evidence.check().map(|check| check.mapping)
    }

    /// The witnesses of one series are one key's successive answers to one question.
    fn series(&self) -> (PublicKey, Option<Address>, Means, Option<&'a str>) {
        let witness = self.witness.signed();
        let model = witness.evidence.model().filter(|_| self.mapping().is_none());
        (witness.author, self.mapping(), witness.evidence.means(), model.map(|model| &*model.name))
    }

    /// Within a series, what applies today comes before what is merely newer.
    fn precedence(&self) -> Reverse<(bool, u64)> {
        Reverse((self.applies, self.witness.sequence))
    }
}

impl Scales<'_> {
    pub fn weigh(
        &self,
        obligation: Address,
        clause: &Clause,
        docket: &Docket,
        findings: &mut Findings,
    ) -> ClauseVerdict {
        let candidates = docket.witnesses.iter().map(|&witness| Candidate {
            witness,
            applies: self.today.applies(witness.artifact, &witness.footprints),
        });
        let candidates: Vec<_> = candidates.collect();
        let setbacks = self.open_setbacks(&docket.setbacks, &candidates, findings);
        let failing: BTreeSet<_> = setbacks.iter().map(|open| open.setback.mapping).collect();
        let owed = clause.kind.is_owed();

        let (mut counted, mut stale) = (Vec::new(), Vec::new());
        for candidate in latest(candidates, findings) {
            let witness = candidate.witness;
            // One check failing does not unsay another's finding that a non-goal was built.
            let outweighed = if owed {
                !failing.is_empty()
            } else {
                candidate.mapping().is_some_and(|mapping| failing.contains(&mapping))
            };
            if !candidate.applies {
                stale.push(Stale { address: witness.address(), witness: witness.signed().clone() });
            } else if outweighed {
                findings.set_aside(witness, SetAsideReason::Setback);
            } else {
                counted.push(self.count(witness, clause, findings));
            }
        }
        stale.sort_by_key(|stale| stale.address);
        counted.sort_by_key(|counted| (Reverse(counted.grade), counted.address));
        if self.has_work {
            attestation::attest(&mut counted, self.parties, self.today);
        }

        let mut cross_checks: Vec<_> =
            docket.cross_checks.iter().map(|cross_check| cross_check.signed().clone()).collect();
        cross_checks
            .sort_by_key(|reading| !self.parties.grounds(reading, self.context.running_key));

        let graded = if owed { &counted[..] } else { &[] };
        let carrier = graded.first();
        ClauseVerdict {
            label: clause.label.clone(),
            kind: clause.kind,
            text: clause.text.clone(),
            obligation,
            grade: carrier.map(|carrier| carrier.grade),
            attestation: graded.iter().filter_map(|counted| counted.attestation).max(),
            means: carrier.map(|carrier| carrier.witness.evidence.means()),
            anchor: carrier.and_then(|carrier| carrier.witness.evidence.anchor()),
            energy: Energy::total(counted.iter().filter_map(|counted| counted.witness.energy)),
            counted,
            stale,
            setbacks,
            cross_checks,
        }
    }

    fn count(
        &self,
        witness: Verified<Witness>,
        clause: &Clause,
        findings: &mut Findings,
    ) -> Counted {
        let (grade, shortfall) = ladder::climb(&witness, self.parties);
        if !clause.kind.is_owed() {
            findings.flag(FlagKind::NonGoalWitnessed, witness, Some(&clause.label));
        }
        if shortfall == Some(Shortfall::Uncovered) {
            findings.flag(FlagKind::VacuousProof, witness, Some(&clause.label));
        }
        let (address, witness) = (witness.address(), witness.signed().clone());
        Counted { address, witness, grade, shortfall, attestation: None }
    }

    /// A pass answers a setback for as long as the pass applies or the setback does not. So a later
    /// edit does not reopen an old failure, and going back to the failing code does.
    fn open_setbacks(
        &self,
        setbacks: &[Verified<Setback>],
        candidates: &[Candidate],
        findings: &mut Findings,
    ) -> Vec<OpenSetback> {
        let passes = candidates.iter().filter(|candidate| candidate.mapping().is_some());
        let answers: BTreeSet<_> = passes
            .flat_map(|pass| pass.witness.clears.iter().map(|&setback| (setback, pass.applies)))
            .collect();
        let mut open = Vec::new();
        for &setback in setbacks {
            let address = setback.address();
            let applies = self.today.applies(setback.artifact, &setback.footprints);
            if answers.contains(&(address, true)) || !applies && answers.contains(&(address, false))
            {
                findings.set_aside(setback, SetAsideReason::Cleared);
            } else if applies || setback.branch == self.context.branch {
                open.push(OpenSetback { address, setback: setback.signed().clone(), applies });
            } else {
                findings.set_aside(setback, SetAsideReason::OtherState);
            }
        }
        open.sort_by_key(|open| (Reverse(open.setback.sequence), open.address));
        open
    }
}

/// The first of each series by precedence. Where that is a tie, neither supersedes the other.
fn latest<'a>(mut candidates: Vec<Candidate<'a>>, findings: &mut Findings) -> Vec<Candidate<'a>> {
    candidates.sort_by_key(|candidate| (candidate.series(), candidate.precedence()));
    let mut latest = Vec::with_capacity(candidates.len());
    for series in candidates.chunk_by(|left, right| left.series() == right.series()) {
        let first = series[0];
        for &candidate in series {
            if candidate.precedence() == first.precedence() {
                latest.push(candidate);
            } else if candidate.witness.sequence < first.witness.sequence {
                findings.set_aside(candidate.witness, SetAsideReason::Superseded);
            } else {
                findings.set_aside(candidate.witness, SetAsideReason::OtherState);
            }
        }
    }
    latest
}
