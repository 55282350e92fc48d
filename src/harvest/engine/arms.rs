//! Tries the arms of a switch build, and decides which results a rebuild could not differ from.

use super::baseline::Baseline;
use super::bench::Bench;
use super::gate::lock;
use super::rebuild::trail_of;
use super::session::Halted;
use super::site::{Stage, join};
use super::switch::Switch;
use super::tally::Finding;
use crate::check::Verdict;
use crate::counter::{Arm, Edit, Weave};
use crate::process::Depth;
use crate::standard::{CounterOutcome, Method};
use crate::tree::Spot;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

/// Woven code that runs in a process which never saw the switch removes this file.
pub(super) struct Sighted {
    pub path: PathBuf,
    pub losses: Mutex<usize>,
}

impl Sighted {
    /// A count that has grown if any process was blind since it was last asked for.
    pub(super) fn losses(&self) -> usize {
        let mut losses = lock(&self.losses);
        if !self.path.exists() {
            *losses += 1;
            let _ = fs::write(&self.path, "");
        }
        *losses
    }
}

impl<'a> Switch<'_, 'a> {
    /// Whether anything takes an edited file as text, and so would see the weaving instead of the edit.
    fn reads_as_text(&self, edit: &Edit, baseline: &Baseline) -> Result<bool, Halted> {
        let plain = &self.session.plain(self.lane)?.bench;
        Ok(edit.files().any(|file| {
            baseline.opened.contains(&Spot::content(file)) || plain.units.script_read(file)
        }))
    }

    /// Tries each arm on one subject, and then the control that they share.
    pub(super) fn try_subject(
        &self,
        bench: &Bench<'a>,
        weave: &Weave,
        subject: usize,
        trials: &[(usize, &Arm)],
    ) -> Result<(), Halted> {
        let (session, work) = (self.session, self.session.work);
        let Some(baseline) = session.baseline(subject)? else { return Ok(()) };
        let binary = baseline.binary.as_ref();
        let stage = Stage {
            bench,
            subject,
            binary,
            limits: baseline.limits,
            arm: Some(0),
            payers: &[],
            depth: Depth::Full,
        };
        let mut tentative = Vec::new();
        for &(index, arm) in trials {
            let trial = &work.trials[index];
            if session.admit(index)?.is_none() {
                continue;
            }
            if binary.is_none_or(|binary| !bench.built.contains_key(binary))
                || self.reads_as_text(&trial.edit, baseline)?
            {
                self.hand_on(vec![index]);
                continue;
            }
            let sighted = self.sighted.losses();
            let limits = baseline.limits_for_arms(session.setup.strategy);
            let stage = Stage { arm: Some(arm.number()), limits, payers: &trial.tasks, ..stage };
            let (mut run, runs) =
                session.try_twice(stage, baseline, &trial.edit, |file, line| {
                    weave.literal_line(arm.number(), file, line)
                })?;
            let entered = runs.iter().all(|run| run.entered);
            let aborted =
                runs.iter().any(|run| matches!(run.seen.verdict, Verdict::Failed(Some(_))));
            let faithful = match run.outcome {
                CounterOutcome::Survived => arm.survival_is_faithful(),
                CounterOutcome::Killed | CounterOutcome::Flaky => !aborted,
                _ => entered,
            };
            if run.outcome == CounterOutcome::Killed && !entered {
                (run.outcome, run.reason) = (
                    CounterOutcome::Flaky,
                    Some("the check failed without entering the edited function".into()),
                );
            }
            (run.method, run.entered) = (Some(Method::Switch), Some(entered));
            if faithful && self.sighted.losses() == sighted {
                tentative.push((index, run, trail_of(&runs)));
            } else {
                self.hand_on(vec![index]);
            }
        }
        if tentative.is_empty() {
            return Ok(());
        }

        let payers = work.tasks_of(tentative.iter().map(|(trial, ..)| *trial));
        let stage = Stage { payers: &payers, ..stage }.repeating(&baseline.opened);
        let control = session.observe(stage, &*baseline.probe)?;
        if control.seen.verdict != Verdict::Passed {
            if matches!(control.seen.verdict, Verdict::Failed(_))
                && session.observe(stage, &*baseline.probe)?.seen.verdict == Verdict::Passed
            {
                session.report_flaky(subject, bench, &control);
            }
            tentative.into_iter().for_each(|(trial, ..)| self.hand_on(vec![trial]));
            return Ok(());
        }
        for (trial, run, mut trail) in tentative {
            join(&mut trail, &control.trail);
            session.report(Finding::Trial { trial, run, trail });
        }
        Ok(())
    }
}
