//! Builds a report from a verdict.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{
    CheckResult, ClauseResult, EnergyResult, FlagResult, Keys, Report, StaleWitness, WitnessResult,
    advice,
};
use crate::standard::{
    Address, CheckOutcome, CheckRun, ClauseVerdict, Counted, CounterOutcome, Evidence, Inputs,
    OpenSetback, Record, RecordKind, SetAsideReason, Verdict,
};

/// Which clauses decide the exit status.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Gate {
    /// All of them, and every flag.
    #[default]
    All,
    /// These, by position, and every flag that does not concern another.
    Clauses(BTreeSet<usize>),
    /// These and their own flags alone: one part of a harvest that is split.
    Shard(BTreeSet<usize>),
}

impl Gate {
    /// Whether the clause at this position is selected.
    pub fn selects(&self, clause: usize) -> bool {
        match self {
            Self::All => true,
            Self::Clauses(selected) | Self::Shard(selected) => selected.contains(&clause),
        }
    }
}

impl Report {
    /// What the records alone say, as a bundle holds them.
    pub fn derive(inputs: &Inputs, verdict: &Verdict) -> Self {
        let clauses = verdict.clauses.iter().map(|clause| ClauseResult::derive(clause, verdict));
        let labels: HashMap<_, _> =
            verdict.clauses.iter().map(|clause| (clause.obligation, &clause.label)).collect();
        let flags = verdict.flags.iter().map(|flag| FlagResult {
            flag: flag.clone(),
            clause: flag.obligation.and_then(|key| labels.get(&key)).map(|&label| label.clone()),
            file: None,
            message: String::new(),
            next: String::new(),
        });
        let context = &inputs.context;
        let mut report = Self {
            conformant: verdict.conformant,
            passed: false,
            grade: verdict.grade,
            attestation: verdict.attestation,
            bar: context.bar,
            spec: verdict.spec,
            artifact: verdict.artifact,
            intent: inputs.spec.intent().to_owned(),
            convention: context.convention.clone(),
            scope: context.scope.clone(),
            clauses: clauses.collect(),
            flags: flags.collect(),
            set_aside: verdict.set_aside.clone(),
            shelved: None,
            keys: keys(inputs, verdict),
            energy: EnergyResult { cost: verdict.cost.clone(), ..EnergyResult::default() },
            baseline: None,
        };
        report.conclude(&Gate::All);
        report
    }

    /// Works out `passed` and the advice. It is due again whenever checks or flags are filled in.
    pub fn conclude(&mut self, gate: &Gate) {
        let mut flagged = HashMap::new();
        for flag in &mut self.flags {
            (flag.message, flag.next) = advice::for_flag(flag);
        }
        for flag in &self.flags {
            flagged.entry(flag.clause.as_deref()).or_insert(flag);
        }
        for (position, clause) in self.clauses.iter_mut().enumerate() {
            let flag = flagged.get(&Some(clause.label.as_str())).copied();
            clause.unselected = !gate.selects(position);
            clause.passed = flag.is_none()
                && clause.checks.iter().all(CheckResult::did_its_part)
                && (!clause.kind.is_owed()
                    || self.bar.is_reached_by(clause.grade, clause.attestation));
            clause.verdict = super::Answer::of(clause, flag.is_some());
            (clause.reason, clause.next) = advice::for_clause(clause, self.bar, flag);
        }
        self.passed = self.clauses.iter().all(|clause| clause.passed || clause.unselected)
            && (matches!(gate, Gate::Shard(_)) || !flagged.contains_key(&None));
    }
}

impl ClauseResult {
    fn derive(clause: &ClauseVerdict, verdict: &Verdict) -> Self {
        let mut seen = HashSet::new();
        let mut checks: Vec<_> = (clause.setbacks.iter())
            .filter(|open| seen.insert(open.setback.mapping))
            .map(CheckResult::set_back)
            .collect();
        checks.extend(clause.counted.iter().filter_map(|counted| {
            let run = counted.witness.evidence.check().filter(|run| seen.insert(run.mapping))?;
            Some(CheckResult::on_record(run, counted.address))
        }));
        let stale_witnesses = clause.stale.iter().map(|stale| StaleWitness {
            address: stale.address,
            signer: stale.witness.author,
            changed: verdict
                .moved_inputs(&stale.witness)
                .iter()
                .map(|it| it.path.clone())
                .collect(),
        });
        Self {
            label: clause.label.clone(),
            kind: clause.kind,
            text: clause.text.clone(),
            priority: None,
            obligation: clause.obligation,
            location: None,
            grade: clause.grade,
            attestation: clause.attestation,
            means: clause.means,
            anchor: clause.anchor,
            stale: clause.stale.len(),
            passed: false,
            verdict: None,
            unselected: false,
            reason: String::new(),
            next: None,
            was: None,
            checks,
            witnesses: clause.counted.iter().map(WitnessResult::derive).collect(),
            stale_witnesses: stale_witnesses.collect(),
            energy: clause.energy,
        }
    }
}

impl CheckResult {
    /// An outcome with no detail, to be filled in with struct update syntax.
    pub fn new(name: impl Into<String>, outcome: CheckOutcome) -> Self {
        Self {
            name: name.into(),
            outcome,
            means: None,
            reused: false,
            location: None,
            target: None,
            anchor: None,
            reason: None,
            output: None,
            witness: None,
            toolchain: None,
            exhibits: Vec::new(),
            proof: None,
            model: None,
            counters: Vec::new(),
        }
    }

    /// A pass that has just been observed.
    pub fn observed(run: &CheckRun) -> Self {
        Self {
            target: run.location.clone(),
            anchor: Some(run.anchor),
            toolchain: Some(run.toolchain.clone()).filter(|toolchain| !toolchain.is_empty()),
            exhibits: run.exhibits.clone(),
            proof: run.proof.clone(),
            model: run.model.clone(),
            counters: run.counters.clone(),
            ..Self::new(&run.name, CheckOutcome::Passed)
        }
    }

    /// A pass that a witness holds.
    pub fn on_record(run: &CheckRun, witness: Address) -> Self {
        Self { reused: true, witness: Some(witness), ..Self::observed(run) }
    }

    /// A failure on record. If the code has moved since, nothing is known of today's.
    pub fn set_back(OpenSetback { setback, applies, .. }: &OpenSetback) -> Self {
        if !applies {
            let reason = format!("its last result, on earlier code, was `{}`", setback.outcome);
            return Self {
                reason: Some(reason),
                ..Self::new(&setback.check, CheckOutcome::Pending)
            };
        }
        Self {
            reason: setback.reason.clone(),
            output: setback.output.clone(),
            exhibits: setback.exhibits.clone(),
            model: setback.model.clone(),
            ..Self::new(&setback.check, setback.outcome)
        }
    }

    /// Whether it passed, and killed every counter-artifact.
    pub fn did_its_part(&self) -> bool {
        self.outcome == CheckOutcome::Passed
            && self.counters.iter().all(|counter| counter.outcome == CounterOutcome::Killed)
    }
}

impl WitnessResult {
    fn derive(counted: &Counted) -> Self {
        let witness = &counted.witness;
        Self {
            address: counted.address,
            signer: witness.author,
            means: witness.evidence.means(),
            grade: counted.grade,
            shortfall: counted.shortfall,
            attestation: counted.attestation,
            check: witness.evidence.check().map(|check| check.name.clone()),
            note: match &witness.evidence {
                Evidence::Cited(citation) => citation.note.clone(),
                Evidence::Reviewed(review) => review.note.clone(),
                Evidence::Checked(_) => None,
            },
            model: witness.evidence.model().map(|model| model.name.clone()),
            energy: witness.energy,
            shared: witness.shared,
        }
    }
}

fn keys(inputs: &Inputs, verdict: &Verdict) -> Keys {
    let work_aside = verdict.set_aside.iter().filter(|aside| aside.kind == RecordKind::Work);
    let uncounted: HashSet<_> = work_aside
        .map(|aside| aside.record)
        .chain(verdict.flags.iter().map(|flag| flag.record))
        .collect();
    let implementers = inputs.records.iter().filter_map(|record| match record {
        Record::Work(work) if !uncounted.contains(&work.address()) => Some(work.author),
        _ => None,
    });
    let counted = verdict.clauses.iter().flat_map(|clause| &clause.counted);
    let mut keys = Keys {
        running: inputs.context.running_key,
        witnesses: counted.map(|counted| counted.witness.author).collect(),
        implementers: implementers.collect(),
        trusted: inputs.context.trust.keys.clone(),
        same_party: inputs.context.trust.same_party.clone(),
        ..Keys::default()
    };
    for aside in verdict.set_aside.iter().filter(|aside| aside.reason == SetAsideReason::Untrusted)
    {
        *keys.untrusted.entry(aside.author).or_default() += 1;
    }
    keys
}
