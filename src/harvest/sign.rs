//! Turns what was observed of one clause into records. The clause is the unit of commit:
//! footprints, then witnesses or setbacks, then the ledger.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::engine::{Observed, Stumble};
use super::plan::Job;
use crate::project::{Scribe, Session};
use crate::report::CheckResult;
use crate::standard::{
    Address, CheckOutcome, CheckRun, ClauseVerdict, Energy, Footprint, Inputs, LedgerEntry,
    LedgerEvent, Setback, SharedEnergy, Signed, Witness, next_sequence,
};

/// Signs the observations of one harvest.
pub(super) struct Notary<'a> {
    session: &'a Session,
    sequence: u64,
    branch: Option<String>,
    /// By pointer, as many checks share one footprint; holding it keeps the pointer its own.
    stored: HashMap<*const Footprint, (Address, Arc<Footprint>)>,
    /// By the position of the check.
    pub results: BTreeMap<usize, CheckResult>,
    /// The energy that went into witnesses.
    pub witnessed: Vec<Energy>,
}

impl<'a> Notary<'a> {
    pub fn new(session: &'a Session, inputs: &Inputs) -> Self {
        Self {
            session,
            sequence: next_sequence(&inputs.records),
            branch: inputs.context.branch.clone(),
            stored: HashMap::new(),
            results: BTreeMap::new(),
            witnessed: Vec::new(),
        }
    }

    /// Records a job's observations. `before` is its clause as the harvest found it.
    pub fn commit(
        &mut self,
        job: &Job,
        before: &ClauseVerdict,
        observations: Vec<Observed>,
        scribe: &mut Scribe<'_>,
    ) -> anyhow::Result<()> {
        // A judge that did not decide takes nothing from the other checks, and what it found
        // earlier stays open.
        let (session, results) = (self.session, job.checks.iter().zip(&observations));
        let stumbled: Vec<_> =
            results.filter_map(|(&at, it)| Some((at, it.result.as_ref().err()?))).collect();
        let abstentions = stumbled.iter().filter(|(check, stumble)| {
            session.project.config.checks[*check].judge().is_some()
                && stumble.outcome != CheckOutcome::Failed
        });
        let abstained: Vec<_> =
            abstentions.map(|(at, _)| session.declared[*at].declaration).collect();
        let all_passed = stumbled.len() == abstained.len();
        let answered = before.setbacks.iter().filter(|it| !abstained.contains(&it.setback.mapping));
        let clears: BTreeSet<_> = answered.map(|open| open.address).collect();
        let mut entries = Vec::new();
        for (&check, observed) in job.checks.iter().zip(&observations) {
            let name = &self.session.declared[check].name;
            let (result, record) = match &observed.result {
                Ok(run) if all_passed => {
                    let run = &cross_checked(run.clone(), before);
                    let witness = Some(self.witness(before, observed, run, &clears, scribe)?);
                    (CheckResult { witness, ..CheckResult::observed(run) }, witness)
                }
                Ok(run) => (CheckResult::observed(run), None),
                Err(stumble) => {
                    let ran = stumble.outcome != CheckOutcome::Skipped
                        && !abstained.contains(&session.declared[check].declaration);
                    let setback =
                        ran.then(|| self.setback(before, check, observed, stumble, scribe));
                    let (reason, output) = (Some(stumble.reason.clone()), stumble.output.clone());
                    (
                        CheckResult {
                            reason,
                            output,
                            exhibits: stumble.exhibits.clone(),
                            model: stumble.model.as_deref().cloned(),
                            ..CheckResult::new(name, stumble.outcome)
                        },
                        setback.transpose()?,
                    )
                }
            };
            if result.outcome != CheckOutcome::Skipped {
                entries.push(LedgerEntry {
                    check: Some(name.clone()),
                    outcome: Some(result.outcome),
                    reason: result.reason.clone(),
                    exhibits: result.exhibits.clone(),
                    model: result.model.clone(),
                    ..scribe.entry(LedgerEvent::Checked, Some(before.obligation), record)
                });
            }
            self.results.insert(check, result);
        }
        scribe.append(entries)
    }

    fn witness(
        &mut self,
        before: &ClauseVerdict,
        observed: &Observed,
        run: &CheckRun,
        clears: &BTreeSet<Address>,
        scribe: &mut Scribe<'_>,
    ) -> anyhow::Result<Address> {
        let among = observed.shared_among as u64;
        let witness = Witness {
            footprints: self.footprints(observed, scribe)?,
            energy: observed.energy,
            shared: observed
                .shared
                .map(|share| SharedEnergy { microjoules: share.microjoules, among }),
            sequence: self.sequence,
            clears: clears.clone(),
            ..Witness::new(self.session.spec(), before.obligation, observed.artifact, run.clone())
        };
        self.witnessed.extend(observed.energy);
        scribe.store(Signed::sign(witness, scribe.signer)?)
    }

    fn setback(
        &mut self,
        before: &ClauseVerdict,
        check: usize,
        observed: &Observed,
        stumble: &Stumble,
        scribe: &mut Scribe<'_>,
    ) -> anyhow::Result<Address> {
        let declared = &self.session.declared[check];
        // The same failure of the same code is already on record.
        let known = before.setbacks.iter().find(|open| {
            let old = &open.setback;
            (Some(old.author), old.mapping, old.artifact, old.outcome, &old.branch)
                == (
                    self.session.key,
                    declared.declaration,
                    observed.artifact,
                    stumble.outcome,
                    &self.branch,
                )
        });
        if let Some(open) = known {
            return Ok(open.address);
        }
        let (spec, mapping) = (self.session.spec(), declared.declaration);
        let setback = Setback {
            footprints: self.footprints(observed, scribe)?,
            reason: Some(stumble.reason.clone()),
            output: stumble.output.clone(),
            exhibits: stumble.exhibits.clone(),
            model: stumble.model.as_deref().cloned(),
            energy: observed.energy,
            sequence: self.sequence,
            branch: self.branch.clone(),
            ..Setback::new(
                spec,
                before.obligation,
                observed.artifact,
                &declared.name,
                mapping,
                stumble.outcome,
            )
        };
        scribe.store(Signed::sign(setback, scribe.signer)?)
    }

    fn footprints(
        &mut self,
        observed: &Observed,
        scribe: &mut Scribe<'_>,
    ) -> anyhow::Result<BTreeSet<Address>> {
        let mut addresses = BTreeSet::new();
        for footprint in observed.footprints.iter().filter(|footprint| !footprint.inputs.is_empty())
        {
            let (address, _) = match self.stored.entry(Arc::as_ptr(footprint)) {
                Entry::Occupied(stored) => stored.into_mut(),
                Entry::Vacant(new) => {
                    new.insert((scribe.store(Footprint::clone(footprint))?, Arc::clone(footprint)))
                }
            };
            addresses.insert(*address);
        }
        Ok(addresses)
    }
}

/// A proof carries the cross-check of its statement, so that nobody can merely name a second key.
fn cross_checked(mut run: CheckRun, clause: &ClauseVerdict) -> CheckRun {
    if let Some(proof) = &mut run.proof {
        proof.cross_check = clause.cross_check_of(proof.statement).cloned().map(Box::new);
    }
    run
}
