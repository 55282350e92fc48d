//! The evidence ladder: which rung a witness reaches, and what holds it there (§2.5, §2.6).

use super::party::Parties;
use super::spelling::spelled;
use super::{Anchor, CheckRun, Grade, Means, Proof, Signed, Witness};

spelled! {
    /// What keeps a witness below the highest rung of its kind.
    pub enum Shortfall {
        /// The reviewer cited the clause or worked on it, so the review is the citation again.
        NoSecondParty = "no-second-party",
        /// The proof declares no cover, or one that was not satisfied.
        Uncovered = "uncovered",
        /// The check was never seen to fail.
        NoKill = "no-kill",
        /// The check does not say where its expected values come from.
        UnstatedAnchor = "unstated-anchor",
        /// Nobody has read this statement against this clause.
        NotCrossChecked = "not-cross-checked",
        /// The cross-check is by the prover's own party, by an untrusted key, or by somebody who
        /// cited the clause or worked on it.
        DependentCrossCheck = "dependent-cross-check",
    }
}

/// The rung that a verified witness reaches.
pub(super) fn climb(witness: &Signed<Witness>, parties: &Parties) -> (Grade, Option<Shortfall>) {
    let evidence = &witness.evidence;
    match evidence.check().filter(|_| !evidence.is_testimony()) {
        Some(check) if check.is_proof() => match proof_shortfall(witness, check, parties) {
            None => (Grade::E4, None),
            shortfall => (Grade::E2, shortfall),
        },
        Some(check) => match check_shortfall(check) {
            None => (Grade::E3, None),
            shortfall => (Grade::E2, shortfall),
        },
        None if evidence.means() == Means::Citation => (Grade::E0, None),
        None if parties.is_second_party(witness.author, witness.obligation) => (Grade::E1, None),
        None => (Grade::E0, Some(Shortfall::NoSecondParty)),
    }
}

/// Every rung above E2 rests on a demonstrated failure and a stated anchor (C10).
fn check_shortfall(check: &CheckRun) -> Option<Shortfall> {
    if !check.has_kill() {
        Some(Shortfall::NoKill)
    } else if check.anchor == Anchor::Unstated {
        Some(Shortfall::UnstatedAnchor)
    } else {
        None
    }
}

fn proof_shortfall(
    witness: &Signed<Witness>,
    check: &CheckRun,
    parties: &Parties,
) -> Option<Shortfall> {
    let Some(proof) = check.proof.as_ref().filter(|proof| proof.is_covered()) else {
        return Some(Shortfall::Uncovered);
    };
    check_shortfall(check).or_else(|| grounding_shortfall(witness, proof, parties))
}

fn grounding_shortfall(
    witness: &Signed<Witness>,
    proof: &Proof,
    parties: &Parties,
) -> Option<Shortfall> {
    let cross_check = proof.cross_check.as_ref().filter(|cross_check| {
        cross_check.obligation == witness.obligation && cross_check.statement == proof.statement
    });
    match cross_check {
        None => Some(Shortfall::NotCrossChecked),
        Some(cross_check) if parties.grounds(cross_check, Some(witness.author)) => None,
        Some(_) => Some(Shortfall::DependentCrossCheck),
    }
}
