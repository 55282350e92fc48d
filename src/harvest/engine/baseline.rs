//! The pass of each check on the user's unmodified source.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::lookup::Binary;
use super::plain::Located;
use super::session::{Halted, Session};
use super::site::{Run, Stage, Trail};
use super::tally::{Finding, Pass};
use super::{Strategy, Stumble};
use crate::check::{Approach, Probe, Verdict};
use crate::process::{Depth, Limits, physical_memory};
use crate::standard::CheckOutcome;
use crate::tree::Spot;

/// For a check with no `timeout`, on the unmodified source.
const CHECK_TIME: Duration = Duration::from_secs(60);

/// A check that passed on the unmodified source.
pub(super) struct Baseline {
    pub probe: Box<dyn Probe>,
    pub binary: Option<Binary>,
    /// For its runs under a counter-artifact.
    pub limits: Limits,
    pub opened: Arc<BTreeSet<Spot>>,
    /// The files that are part of the check itself.
    pub means: BTreeSet<String>,
    /// What it said, for a judge, and what that depended on.
    pub output: String,
    pub trail: Trail,
    wall: Duration,
}

impl Baseline {
    /// Many mutants loop for good, and one that is wrongly given up on costs only a suggestion.
    pub(super) fn limits_for_arms(&self, strategy: Strategy) -> Limits {
        let short =
            (strategy == Strategy::Sift).then(|| Duration::from_millis(200) + 5 * self.wall);
        Limits { time: short.unwrap_or(self.limits.time), ..self.limits }
    }
}

pub(super) type FirstRuns = (Option<Baseline>, Result<Pass, Stumble>, Trail);

impl<'a> Session<'a> {
    pub(super) fn plain_limits(&self, subject: usize, budget: Option<Duration>) -> Limits {
        Limits {
            time: self.work.subjects[subject].check.timeout.or(budget).unwrap_or(CHECK_TIME),
            memory: physical_memory().map(|memory| memory / 2),
        }
    }

    /// The subject's pass; absent, and reported as such, when there is none.
    pub(super) fn baseline(&self, subject: usize) -> Result<Option<&Baseline>, Halted> {
        let baseline = self.baselines[subject].get_or_init(|| {
            let (baseline, result, trail) = self.approach(subject)?;
            self.report(Finding::Baseline { subject, result, trail });
            Ok(baseline)
        });
        baseline.as_ref().map(Option::as_ref).map_err(|&halted| halted)
    }

    fn approach(&self, index: usize) -> Result<FirstRuns, Halted> {
        let subject = &self.work.subjects[index];
        let stumbled = |stumble| Ok((None, Err(stumble), None));
        for &earlier in &subject.after {
            if self.baseline(earlier)?.is_none() && !self.approved[earlier].load(SeqCst) {
                let reason = "an earlier check of this clause did not pass";
                return stumbled(Stumble::new(CheckOutcome::Skipped, reason));
            }
        }
        if let Some(Err(unstated)) = &subject.statement {
            return stumbled(Stumble::new(CheckOutcome::NotRun, unstated.to_string()));
        }
        match Approach::of(subject.check) {
            Approach::Listed(test) => match self.locate_test(index, test)? {
                Ok(located) => self.first_runs(index, located),
                Err(stumble) => {
                    let bench = &self.plain(subject.lane)?.bench;
                    let compiled = || vec![self.sources_of(bench, bench.units.outputs())];
                    Ok((None, Err(stumble), bench.observed.then(compiled)))
                }
            },
            Approach::Direct(probe) => self.first_runs(index, (probe, None)),
            Approach::Judged(judge) => self.consult(index, judge),
        }
    }

    fn first_runs(&self, subject: usize, (probe, binary): Located) -> Result<FirstRuns, Halted> {
        let run =
            self.run_plain(subject, &*probe, binary.as_ref(), &self.work.subjects[subject].tasks)?;
        let (outcome, reason) = match run.seen.verdict.clone() {
            Verdict::Passed => {
                let plain = self.plain_limits(subject, None);
                let time = self.work.subjects[subject]
                    .check
                    .timeout
                    .or(probe.budget())
                    .unwrap_or(Duration::from_secs(5) + 10 * run.wall);
                let memory = plain.memory.map(|most| most.min((1 << 30) + 4 * run.peak_memory));
                let bench = &self.plain(self.work.subjects[subject].lane)?.bench;
                let output = bench.localised(&run.seen.output);
                let location = binary.as_ref().map(Binary::to_string);
                let pass = Pass { location, seen: run.seen, model: None };
                return Ok((
                    Some(Baseline {
                        probe,
                        binary,
                        limits: Limits { time, memory },
                        opened: run.opened,
                        means: run.means,
                        output,
                        trail: run.trail.clone(),
                        wall: run.wall,
                    }),
                    Ok(pass),
                    run.trail,
                ));
            }
            verdict @ (Verdict::Failed(_) | Verdict::Unmet(_)) => match self
                .run_plain(subject, &*probe, binary.as_ref(), &self.work.subjects[subject].tasks)?
                .seen
                .verdict
            {
                Verdict::Passed => {
                    (CheckOutcome::Flaky, "it failed, and then passed on the same code".into())
                }
                _ => (
                    CheckOutcome::Failed,
                    match verdict {
                        Verdict::Failed(Some(signal)) => format!("it was ended by signal {signal}"),
                        _ => "it failed".into(),
                    },
                ),
            },
            Verdict::Unbuildable => (CheckOutcome::BuildFailed, "it does not build".into()),
            Verdict::NotRun(reason) => (CheckOutcome::NotRun, reason),
            Verdict::Over(reason) => (CheckOutcome::Timeout, reason),
        };
        let output = self.plain(self.work.subjects[subject].lane)?.bench.excerpt(&run.seen.output);
        let stumble =
            Stumble { output, exhibits: run.seen.exhibits, ..Stumble::new(outcome, reason) };
        Ok((None, Err(stumble), run.trail))
    }

    pub(super) fn run_plain(
        &self,
        subject: usize,
        probe: &dyn Probe,
        binary: Option<&Binary>,
        payers: &[usize],
    ) -> Result<Run, Halted> {
        let bench = &self.plain(self.work.subjects[subject].lane)?.bench;
        self.observe(
            Stage {
                bench,
                subject,
                binary,
                limits: self.plain_limits(subject, probe.budget()),
                arm: None,
                payers,
                depth: Depth::Full,
            },
            probe,
        )
    }
}
