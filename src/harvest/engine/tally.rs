//! Gathers findings into what was seen of each check, and tells when a clause is complete.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use super::site::{Trail, join};
use super::work::Work;
use super::{ClauseJob, Event, Observed, Setup, Stumble};
use crate::check::Observation;
use crate::counter::Inapplicable;
use crate::standard::{
    Address, CheckOutcome, CheckRun, CounterOutcome, CounterRun, Energy, Footprint, ModelReview,
};
use crate::tree::{Spot, Unsteady};

/// A check's pass on the unmodified source.
#[derive(Clone)]
pub(super) struct Pass {
    pub location: Option<String>,
    pub seen: Observation,
    pub model: Option<ModelReview>,
}

/// What a working thread has to tell. Energy is always told before the result that it bought.
pub(super) enum Finding {
    Event(Event),
    Spent {
        energy: Energy,
        payers: Vec<usize>,
    },
    Baseline {
        subject: usize,
        result: Result<Pass, Stumble>,
        trail: Trail,
    },
    /// A subject that passed has since failed on the same code.
    Flaky {
        subject: usize,
        stumble: Stumble,
    },
    /// The counter-artifact's name and diff are filled in here.
    Trial {
        trial: usize,
        run: CounterRun,
        trail: Trail,
    },
    End,
}

pub(super) fn inapplicable(why: &Inapplicable) -> CounterRun {
    CounterRun {
        reason: Some(why.reason.clone()),
        output: why.nearest.clone(),
        ..CounterRun::new("", CounterOutcome::Inapplicable)
    }
}

#[derive(Clone, Default)]
struct Bill {
    all: Option<Energy>,
    shared: Option<Energy>,
    shared_among: usize,
}

fn add(sum: &mut Option<Energy>, energy: Energy) {
    *sum = Energy::total(sum.iter().copied().chain([energy]));
}

struct Progress {
    baseline: Option<(Result<Pass, Stumble>, Trail)>,
    open_trials: usize,
    settled: bool,
}

pub(super) struct Tally<'a> {
    setup: &'a Setup<'a>,
    work: &'a Work<'a>,
    /// Each clause's tasks, and how many of them are not settled.
    clauses: Vec<(Range<usize>, usize)>,
    clause_of_task: Vec<usize>,
    subjects: Vec<Progress>,
    trials: Vec<Option<(CounterRun, Trail)>>,
    bills: Vec<Bill>,
    spent: Option<Energy>,
    footprints: HashMap<Arc<BTreeSet<Spot>>, Arc<Footprint>>,
    whole: Option<Result<Address, Unsteady>>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(setup: &'a Setup<'a>, work: &'a Work<'a>, jobs: &[ClauseJob]) -> Self {
        let (mut clauses, mut clause_of_task) = (Vec::new(), Vec::new());
        for (index, job) in jobs.iter().enumerate() {
            let start = clause_of_task.len();
            clause_of_task.extend(job.checks.iter().map(|_| index));
            clauses.push((start..clause_of_task.len(), job.checks.len()));
        }
        Self {
            setup,
            work,
            clauses,
            clause_of_task,
            subjects: work
                .subjects
                .iter()
                .map(|subject| Progress {
                    baseline: None,
                    open_trials: subject.trials.len(),
                    settled: false,
                })
                .collect(),
            trials: vec![None; work.trials.len()],
            bills: vec![Bill::default(); work.tasks.len()],
            spent: None,
            footprints: HashMap::new(),
            whole: None,
        }
    }

    pub(super) fn spent(&self) -> Option<Energy> {
        self.spent
    }

    /// The events that follow from a finding; absent after the last one.
    pub(super) fn take(&mut self, finding: Finding) -> Option<Vec<Event>> {
        let subject = match finding {
            Finding::End => return None,
            Finding::Event(event) => return Some(vec![event]),
            Finding::Spent { energy, payers } => {
                self.bill(energy, payers.into_iter().collect());
                return Some(Vec::new());
            }
            Finding::Baseline { subject, result, trail } => {
                self.subjects[subject].baseline = Some((result, trail));
                subject
            }
            Finding::Flaky { subject, stumble } => {
                self.subjects[subject]
                    .baseline
                    .iter_mut()
                    .for_each(|(result, _)| *result = Err(stumble.clone()));
                subject
            }
            Finding::Trial { trial, run, trail } => {
                let subject = self.work.trials[trial].subject;
                self.trials[trial] = Some((run, trail));
                self.subjects[subject].open_trials -= 1;
                subject
            }
        };
        Some(self.settle(subject))
    }

    fn bill(&mut self, energy: Energy, payers: BTreeSet<usize>) {
        add(&mut self.spent, energy);
        for (&payer, share) in payers.iter().zip(energy.split(payers.len())) {
            let bill = &mut self.bills[payer];
            add(&mut bill.all, share);
            if payers.len() > 1 {
                add(&mut bill.shared, share);
                bill.shared_among = bill.shared_among.max(payers.len());
            }
        }
    }

    /// A subject's checks settle together, since any of its runs may yet show it to be flaky.
    fn settle(&mut self, subject: usize) -> Vec<Event> {
        let progress = &mut self.subjects[subject];
        let done = progress
            .baseline
            .as_ref()
            .is_some_and(|(result, _)| result.is_err() || progress.open_trials == 0);
        if !done || std::mem::replace(&mut progress.settled, true) {
            return Vec::new();
        }
        let mut events = Vec::new();
        for &task in &self.work.subjects[subject].tasks {
            let index = self.clause_of_task[task];
            self.clauses[index].1 -= 1;
            if let (tasks, 0) = self.clauses[index].clone() {
                events.push(Event::Clause {
                    index,
                    checks: tasks.filter_map(|task| self.observed(task)).collect(),
                });
            }
        }
        events
    }

    fn observed(&mut self, index: usize) -> Option<Observed> {
        let task = &self.work.tasks[index];
        let (result, mut trail) = self.subjects[task.subject].baseline.clone()?;
        let mut counters = Vec::new();
        for (declared, trial) in
            task.check.counters.iter().zip(&task.trials).filter(|_| result.is_ok())
        {
            let run = match trial {
                Ok(trial) => {
                    let (run, own_trail) = self.trials[*trial].as_ref()?;
                    join(&mut trail, own_trail);
                    CounterRun {
                        diff: Some(self.work.trials[*trial].edit.diff().into()),
                        ..run.clone()
                    }
                }
                Err(why) => inapplicable(why),
            };
            counters.push(CounterRun { name: declared.name.clone(), ..run });
        }
        let statement = self.work.subjects[task.subject].statement.iter().flatten().next();
        let mut result = result.map(|pass| CheckRun {
            location: pass.location,
            anchor: task.check.anchor,
            environment: self.setup.environment.address,
            toolchain: self.setup.environment.toolchain.clone(),
            exhibits: pass.seen.exhibits,
            model: pass.model,
            counters: [counters, pass.seen.counters].concat(),
            proof: pass.seen.proved.zip(statement).map(|(proved, statement)| proved.of(statement)),
            ..CheckRun::new(task.check.means(), task.check.name(), task.check.address())
        });
        let (footprints, artifact) =
            self.footprints(trail, &task.spots).unwrap_or_else(|unsteady| {
                if result.is_ok() {
                    result = Err(Stumble::new(CheckOutcome::NotRun, unsteady.to_string()));
                }
                (Vec::new(), self.setup.snapshot.address_with([]))
            });
        let Bill { all, shared, shared_among } = self.bills[index].clone();
        Some(Observed { result, footprints, artifact, energy: all, shared, shared_among })
    }

    fn footprints(
        &mut self,
        trail: Trail,
        own: &[Spot],
    ) -> Result<(Vec<Arc<Footprint>>, Address), Unsteady> {
        let snapshot = self.setup.snapshot;
        let Some(mut sets) = trail.filter(|sets| sets.iter().any(|set| !set.is_empty())) else {
            let whole = self.whole.get_or_insert_with(|| snapshot.whole_address()).clone();
            return snapshot.check_copies().and(whole).map(|address| (Vec::new(), address));
        };
        let rest =
            own.iter().filter(|spot| !sets.iter().any(|set| set.contains(spot))).cloned().collect();
        sets.push(Arc::new(rest));
        let mut footprints = Vec::new();
        for set in sets.into_iter().filter(|set| !set.is_empty()) {
            let document = || {
                Arc::new(Footprint {
                    inputs: set.iter().map(|spot| snapshot.input(spot)).collect(),
                })
            };
            footprints.push(self.footprints.entry(set.clone()).or_insert_with(document).clone());
            set.iter().try_for_each(|spot| snapshot.check_steady(spot))?;
        }
        let artifact =
            snapshot.address_with(footprints.iter().flat_map(|footprint| &footprint.inputs));
        Ok((footprints, artifact))
    }
}
