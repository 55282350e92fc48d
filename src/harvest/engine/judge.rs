//! A judge's turn: its evidence is gathered like any observation, and then the model is asked once.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::baseline::{Baseline, FirstRuns};
use super::session::{Halted, Session};
use super::site::{Stage, join};
use super::tally::{Finding, Pass};
use super::{Event, Stumble};
use crate::check::judge::{Dossier, Errands, Opinion};
use crate::check::{Observation, Site, Verdict};
use crate::mapping::JudgeCheck;
use crate::process::{Control, Depth, Finished, Limits, Watch};
use crate::standard::{Address, CheckOutcome};

struct Billed<'s, 'a> {
    session: &'s Session<'a>,
    payers: &'s [usize],
}

impl Errands for Billed<'_, '_> {
    fn wait(&self, work: &mut dyn FnMut()) -> anyhow::Result<()> {
        Ok(self.session.metered(self.payers, || (work(), Duration::ZERO))?)
    }

    fn run(
        &self,
        command: Command,
        limits: Limits,
        control: Control<'_>,
    ) -> anyhow::Result<std::io::Result<Finished>> {
        Ok(self.session.step_under(command, limits, self, control, self.payers)?)
    }
}

/// What the user's own command reads is no part of the artifact.
impl Watch for Billed<'_, '_> {
    fn sees(&self, _: &Path) -> bool {
        false
    }
}

impl Session<'_> {
    /// To be called only when the checks before it have passed.
    pub(super) fn consult(&self, index: usize, check: &JudgeCheck) -> Result<FirstRuns, Halted> {
        let undecided = |why: String| Stumble::new(CheckOutcome::NotRun, why);
        let Some(judge) = self.setup.judge else {
            return Ok((None, Err(undecided("no judge is configured".into())), Some(Vec::new())));
        };
        let subject = &self.work.subjects[index];
        let (bench, payers) = (&self.plain(subject.lane)?.bench, &subject.tasks[..]);
        let mut shown = Vec::new();
        for mapping in check.shown_checks() {
            shown.extend(self.earlier(index, mapping)?.map(|baseline| (mapping, baseline)));
        }
        let output_of = |wanted| {
            shown.iter().find(|(mapping, _)| *mapping == wanted).map(|(_, it)| it.output.clone())
        };
        let gather =
            |site: &dyn Site| Dossier::gather(site, check, &output_of, &|it| bench.localised(it));
        let limits = self.plain_limits(index, None);
        let stage = Stage {
            bench,
            subject: index,
            binary: None,
            limits,
            arm: None,
            payers,
            depth: Depth::Full,
        };
        let mut run = self.undisturbed(stage, &gather, Result::is_ok)?;
        shown.iter().for_each(|(_, baseline)| join(&mut run.trail, &baseline.trail));
        let dossier = match run.seen {
            Ok(dossier) => dossier,
            Err(obstacle) => return Ok((None, Err(undecided(obstacle)), run.trail)),
        };

        let subject = format!("{} with {}", subject.check.clause, judge.model());
        self.report(Finding::Event(Event::Step { verb: "Judging", subject }));
        let opinion = judge.consult(check, &dossier, &Billed { session: self, payers });
        let exhibits = dossier.exhibits();
        let (stumble, model) = match opinion.map_err(|error| self.halt(error))? {
            Opinion::Pass(review) => {
                self.approved[index].store(true, SeqCst);
                let seen = Observation { exhibits, ..Observation::new(Verdict::Passed, "") };
                return Ok((
                    None,
                    Ok(Pass { location: None, seen, model: Some(review) }),
                    run.trail,
                ));
            }
            Opinion::Fail(review) => {
                let reason = format!("{} found the rubric not met", review.name);
                (Stumble::new(CheckOutcome::Failed, reason), Some(review))
            }
            Opinion::Undecided(why, review) => (undecided(why), review),
        };
        let output = model.as_ref().and_then(|review| review.reason.clone());
        let model = model.map(Box::new);
        Ok((None, Err(Stumble { output, exhibits, model, ..stumble }), run.trail))
    }

    /// The pass of the check with this address, among those that run before a subject.
    fn earlier(&self, subject: usize, mapping: Address) -> Result<Option<&Baseline>, Halted> {
        let is_wanted = |&&earlier: &&usize| {
            let mut tasks = self.work.subjects[earlier].tasks.iter();
            tasks.any(|&task| self.work.tasks[task].check.address() == mapping)
        };
        let earlier = self.work.subjects[subject].after.iter().find(is_wanted);
        earlier.map_or(Ok(None), |&earlier| self.baseline(earlier))
    }
}
