//! The literal edit, built alone: the fallback for what a switch cannot express, and its oracle.

use std::collections::BTreeMap;
use std::sync::{Mutex, mpsc};

use anyhow::anyhow;

use super::baseline::Baseline;
use super::bench::Bench;
use super::gate::lock;
use super::lookup::Binary;
use super::plain::PlainBuild;
use super::session::{Halted, Session};
use super::site::{Run, Stage, Trail, join};
use super::tally::Finding;
use super::work::PROGRAM_LANE;
use super::{Event, Strategy, Stumble};
use crate::cargo::BuildFailure;
use crate::check::Verdict;
use crate::counter::Edit;
use crate::mapping::Target;
use crate::process::Depth;
use crate::standard::{CheckOutcome, CounterOutcome, CounterRun, Method};

/// Trials that share one edit.
pub(super) type Rebuild = Vec<usize>;

/// Each worker has a copy and a cache of its own, and cargo spreads over the cores anyway.
const MOST_WORKERS: usize = 4;

/// How far one copy has come with one edit.
#[derive(Default)]
struct Progress {
    is_loaded: bool,
    /// Cargo would compile these again for every trial, only to fail again.
    failures: BTreeMap<Binary, BuildFailure>,
}

impl<'a> Session<'a> {
    pub(super) fn rebuild_workers(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if self.setup.strategy == Strategy::Survey {
            1
        } else {
            self.jobs.min(cores).min(MOST_WORKERS)
        }
    }

    pub(super) fn serve_rebuilds(
        &self,
        worker: usize,
        queue: &Mutex<mpsc::Receiver<Rebuild>>,
    ) -> Result<(), Halted> {
        let mut benches = [None, None];
        loop {
            let next = lock(queue).recv();
            let Ok(trials) = next else { return Ok(()) };
            let mut progress = [Progress::default(), Progress::default()];
            for trial in trials {
                let Some(baseline) = self.admit(trial)? else { continue };
                let copy = match self.setup.strategy {
                    Strategy::Sift => {
                        let run = CounterRun::new("", CounterOutcome::NotRun);
                        self.report(Finding::Trial { trial, run, trail: Some(Vec::new()) });
                        continue;
                    }
                    Strategy::Survey => "survey".to_owned(),
                    _ => format!("rebuild-{worker}"),
                };
                let check = self.work.subjects[self.work.trials[trial].subject].check;
                let (which, lane) =
                    if check.starts_programs() { (1, PROGRAM_LANE) } else { (0, "") };
                let bench = match &mut benches[which] {
                    Some(bench) => bench,
                    none => none.insert(self.open_bench(&format!("{copy}{lane}"), true)?),
                };
                self.rebuild(bench, trial, baseline, &mut progress[which])?;
            }
        }
    }

    /// The pass that a trial builds on. Absent when the trial is already settled.
    pub(super) fn admit(&self, index: usize) -> Result<Option<&Baseline>, Halted> {
        let trial = &self.work.trials[index];
        let Some(baseline) = self.baseline(trial.subject)? else { return Ok(None) };
        let refusal = baseline.binary.as_ref().and_then(|binary| {
            self.outline.edits_the_check(
                &trial.edit,
                &binary.root_file,
                binary.target == Target::Doc,
            )
        });
        let refusal = refusal.or_else(|| self.refusal_for_rule(trial, baseline));
        let refusal = refusal.or_else(|| {
            let statement = self.work.subjects[trial.subject].statement.as_ref()?.as_ref().ok()?;
            self.outline.edits_the_check(&trial.edit, &statement.root_file, false)
        });
        let Some(refusal) = refusal else { return Ok(Some(baseline)) };
        self.report(Finding::Trial {
            trial: index,
            run: super::tally::inapplicable(&refusal),
            trail: Some(Vec::new()),
        });
        Ok(None)
    }

    fn rebuild(
        &self,
        bench: &mut Bench<'a>,
        index: usize,
        baseline: &Baseline,
        progress: &mut Progress,
    ) -> Result<(), Halted> {
        let trial = &self.work.trials[index];
        let lane = self.work.subjects[trial.subject].lane;
        self.seed(bench, lane, baseline.binary.iter().map(|binary| &binary.selection))?;
        if !std::mem::replace(&mut progress.is_loaded, true) {
            self.report(Finding::Event(Event::Step {
                verb: "Rebuilding",
                subject: trial.name.clone(),
            }));
            self.load(bench, trial.edit.apply(&self.work.files))?;
        }
        if self.plain(lane)?.bench.units.reaches_outside() {
            bench.units.watch_closely();
        }
        // A build with other features may have overwritten the programs of an earlier one.
        bench.built.retain(|binary, _| {
            baseline.binary.as_ref().is_some_and(|wanted| wanted.selection == binary.selection)
        });
        let binary = baseline.binary.as_ref();
        if let Some(binary) = binary
            && !bench.built.contains_key(binary)
            && !progress.failures.contains_key(binary)
        {
            let time = PlainBuild::time_for_edited_build(self.plain(lane)?.longest);
            let failure = self.build(bench, &[binary], time, &trial.tasks)?.err();
            progress.failures.extend(failure.map(|failure| (binary.clone(), failure)));
        }
        let (mut run, trail) = match binary.and_then(|binary| progress.failures.get(binary)) {
            None => self.try_literal(bench, index, baseline)?,
            Some(failure) => (self.unbuilt(bench, &trial.edit, failure)?, Some(Vec::new())),
        };
        run.method = Some(Method::Rebuild);
        self.report(Finding::Trial { trial: index, run, trail });
        Ok(())
    }

    fn unbuilt(
        &self,
        bench: &Bench,
        edit: &Edit,
        failure: &BuildFailure,
    ) -> Result<CounterRun, Halted> {
        let edits_manifest =
            edit.files().any(|file| file.ends_with("Cargo.toml") || file.ends_with("Cargo.lock"));
        let removes_files = || edit.apply(&self.work.files).values().any(Option::is_none);
        let (outcome, reason) = match failure {
            BuildFailure::Rejected(_) => (CounterOutcome::Unbuildable, None),
            BuildFailure::Script(_) => {
                (CounterOutcome::Unbuildable, Some("a build script fails".into()))
            }
            BuildFailure::Refused(_) if edits_manifest || removes_files() => {
                (CounterOutcome::Unbuildable, Some("cargo refuses it".into()))
            }
            BuildFailure::Crashed(_) => {
                (CounterOutcome::NotRun, Some("the compiler crashed".into()))
            }
            BuildFailure::Over(limit) => {
                (CounterOutcome::Timeout, Some(format!("its build was stopped: {limit}")))
            }
            BuildFailure::Refused(text) | BuildFailure::Machine(text) => {
                return Err(self.halt(anyhow!("cargo cannot build:\n{text}")));
            }
        };
        let output = bench.excerpt(&failure.text()).filter(|_| outcome != CounterOutcome::Timeout);
        Ok(CounterRun { reason, output, ..CounterRun::new("", outcome) })
    }

    fn try_literal(
        &self,
        bench: &Bench<'a>,
        index: usize,
        baseline: &Baseline,
    ) -> Result<(CounterRun, Trail), Halted> {
        let trial = &self.work.trials[index];
        let (subject, binary, payers) =
            (trial.subject, baseline.binary.as_ref(), trial.tasks.as_slice());
        let stage = Stage {
            bench,
            subject,
            binary,
            limits: baseline.limits,
            arm: None,
            payers,
            depth: Depth::Full,
        };
        let (mut run, runs) = self.try_twice(stage, baseline, &trial.edit, |_, line| Some(line))?;
        let mut trail = trail_of(&runs);
        if run.outcome == CounterOutcome::Killed {
            let control = self.run_plain(subject, &*baseline.probe, binary, payers)?;
            join(&mut trail, &control.trail);
            if control.seen.verdict != Verdict::Passed {
                self.report_flaky(
                    subject,
                    &self.plain(self.work.subjects[subject].lane)?.bench,
                    &control,
                );
                run.outcome = CounterOutcome::Flaky;
            } else if let Some(program) = control.programs.iter().find(|program| {
                binary.is_some() && !bench.places.target_dir().join(program).exists()
            }) {
                // The plain copy has it only because another check's target was built there.
                let reason = format!(
                    "the check runs target/{}, which its own target does not build; \
                     make it an integration test of that program's package",
                    program.display()
                );
                run = CounterRun {
                    reason: Some(reason),
                    ..CounterRun::new("", CounterOutcome::NotRun)
                };
            }
        }
        Ok((run, trail))
    }

    /// Observes a check under an edit, and once more if it fails. A kill still needs its control.
    pub(super) fn try_twice(
        &self,
        stage: Stage<'_, 'a>,
        baseline: &Baseline,
        edit: &Edit,
        literal_line: impl Fn(&str, usize) -> Option<usize>,
    ) -> Result<(CounterRun, Vec<Run>), Halted> {
        let mut runs = vec![self.observe(stage, &*baseline.probe)?];
        if matches!(runs[0].seen.verdict, Verdict::Failed(_)) {
            runs.push(self.observe(stage.repeating(&runs[0].opened), &*baseline.probe)?);
        }
        let first = &runs[0].seen;
        let (outcome, reason, signal) =
            match (&first.verdict, runs.get(1).map(|run| &run.seen.verdict)) {
                (Verdict::Passed, _) => {
                    return Ok((CounterRun::new("", CounterOutcome::Survived), runs));
                }
                (Verdict::Failed(signal), Some(Verdict::Failed(_))) => {
                    (CounterOutcome::Killed, None, *signal)
                }
                (Verdict::Failed(_), _) => (
                    CounterOutcome::Flaky,
                    Some("the check failed once, and did not fail again".into()),
                    None,
                ),
                (Verdict::Unbuildable, _) => {
                    (CounterOutcome::Unbuildable, Some("the check no longer builds".into()), None)
                }
                (Verdict::NotRun(reason) | Verdict::Unmet(reason), _) => {
                    (CounterOutcome::NotRun, Some(reason.clone()), None)
                }
                (Verdict::Over(reason), _) => (CounterOutcome::Timeout, Some(reason.clone()), None),
            };
        let output = stage.bench.excerpt(&first.output);
        let is_added = |(file, line): (String, usize)| {
            literal_line(&file, line).is_some_and(|line| edit.adds_panic_at(&file, line))
        };
        let own_panic = outcome == CounterOutcome::Killed
            && output.as_deref().and_then(first_panic).is_some_and(is_added);
        let counterexample = first.counterexample.as_ref().and_then(|it| stage.bench.excerpt(it));
        let run = CounterRun::new("", outcome);
        Ok((CounterRun { reason, output, signal, own_panic, counterexample, ..run }, runs))
    }

    pub(super) fn report_flaky(&self, subject: usize, bench: &Bench, failure: &Run) {
        let reason = "it passed, and later did not pass on the same code";
        let stumble = Stumble {
            output: bench.excerpt(&failure.seen.output),
            ..Stumble::new(CheckOutcome::Flaky, reason)
        };
        self.report(Finding::Flaky { subject, stumble });
    }
}

pub(super) fn trail_of(runs: &[Run]) -> Trail {
    let mut trail = Some(Vec::new());
    runs.iter().for_each(|run| join(&mut trail, &run.trail));
    trail
}

/// The file and line in `panicked at src/lib.rs:3:9:`.
fn first_panic(output: &str) -> Option<(String, usize)> {
    let place = output.split_once("panicked at ")?.1.lines().next()?;
    let mut parts = place.strip_suffix(':')?.rsplitn(3, ':').skip(1);
    let line = parts.next()?.parse().ok()?;
    Some((parts.next()?.replace('\\', "/"), line))
}
