//! Evaluation: from a specification, a state and the records to a verdict (§3).

mod admission;
mod attestation;
mod findings;
mod weighing;

use serde::{Deserialize, Serialize};

use super::{
    Address, ClauseVerdict, Context, Cost, Energy, Grade, Record, Revision, State, Verdict,
    VerifyError, parallel,
};
use admission::Admitted;
use findings::Findings;
use weighing::Scales;

/// Everything that a verdict and a receipt follow from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Inputs {
    /// The revision to evaluate.
    pub spec: Revision,
    /// Today's artifact.
    pub state: State,
    /// In any order, and repeats do no harm. The revision's ancestors belong here too.
    pub records: Vec<Record>,
    /// The terms.
    pub context: Context,
}

/// The revision being evaluated does not verify. A record that does not is only a flag.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the specification does not verify: {0}")]
pub struct UnverifiedRevision(pub VerifyError);

/// A verdict, and the address of every record that went into it, sorted.
pub(super) struct Evaluation {
    pub verdict: Verdict,
    pub records: Vec<Address>,
}

impl Inputs {
    /// Inputs with no records yet, on the default terms.
    pub fn new(spec: Revision, state: State) -> Self {
        Self { spec, state, records: Vec::new(), context: Context::default() }
    }

    /// Verifies everything, on all cores, and grades every clause.
    pub fn evaluate(&self) -> Result<Verdict, UnverifiedRevision> {
        Ok(self.evaluation()?.verdict)
    }

    /// The verdict that a [draft](super::Signed::draft) revision would get once signed. Every
    /// other signature is checked.
    pub fn preview(&self) -> Verdict {
        self.evaluate_at(self.spec.address()).verdict
    }

    pub(super) fn evaluation(&self) -> Result<Evaluation, UnverifiedRevision> {
        Ok(self.evaluate_at(self.spec.verify().map_err(UnverifiedRevision)?.address()))
    }

    fn evaluate_at(&self, spec: Address) -> Evaluation {
        let mut findings = Findings::default();
        let Admitted { records, today, parties, work, dockets } =
            Admitted::new(self, spec, &mut findings);

        let context = &self.context;
        let scales =
            Scales { today: &today, parties: &parties, context, has_work: !work.is_empty() };
        let stated: Vec<_> = self.spec.addressed_clauses().collect();
        let weighed = parallel::map(&stated, |&(obligation, clause)| {
            let mut findings = Findings::default();
            (scales.weigh(obligation, clause, &dockets[&obligation], &mut findings), findings)
        });
        let (clauses, by_clause): (Vec<_>, Vec<_>) = weighed.into_iter().unzip();
        by_clause.into_iter().for_each(|more| findings.absorb(more));

        let cost = Cost::account(
            &work,
            |obligation| dockets.contains_key(obligation),
            Energy::total(clauses.iter().filter_map(|clause| clause.energy)),
            clauses.iter().filter(|clause| clause.grade >= Some(Grade::E3)).count(),
        );
        let grade = cap(&clauses, |clause| clause.grade);
        let attestation = cap(&clauses, |clause| clause.attestation);
        let (flags, set_aside) = findings.into_sorted();
        let verdict = Verdict {
            conformant: flags.is_empty() && self.context.bar.is_reached_by(grade, attestation),
            grade,
            attestation,
            spec,
            artifact: today.artifact,
            clauses,
            flags,
            set_aside,
            cost,
            moved: today.moved,
        };
        Evaluation { verdict, records }
    }
}

/// The minimum over the owed clauses, in which absence is lowest of all (§3.2).
fn cap<T: Ord>(clauses: &[ClauseVerdict], axis: fn(&ClauseVerdict) -> Option<T>) -> Option<T> {
    clauses.iter().filter(|clause| clause.kind.is_owed()).map(axis).min().flatten()
}
