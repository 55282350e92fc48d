//! What the threads of one harvest share: the gate, the supervisor, results so far, and a way to stop.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, RwLock, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use super::baseline::Baseline;
use super::gate::{Gate, Pass, busy_steps, for_each, lock};
use super::pace::Pace;
use super::plain::PlainBuild;
use super::tally::Finding;
use super::work::Work;
use super::{Event, Setup};
use crate::counter::Outline;
use crate::process::{Control, Finished, Limits, Supervisor, Watch, shim};
use crate::tree::Spot;

/// The harvest is ending with an error, which the session holds.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the harvest was halted")]
pub(super) struct Halted;

/// How one subject's runs are kept apart from others.
#[derive(Default)]
pub(super) struct Manners {
    /// Cargo never runs a test beside itself, so neither do we.
    pub turn: Mutex<()>,
    /// It disturbs other runs or is disturbed by them, and so runs alone.
    pub solitary: AtomicBool,
}

pub(super) struct Session<'a> {
    pub setup: &'a Setup<'a>,
    pub work: &'a Work<'a>,
    pub outline: Outline<'a>,
    pub jobs: usize,
    pub shims: PathBuf,
    /// Whether file accesses can be observed here at all.
    pub observes: bool,
    /// By lane.
    pub plain: Vec<OnceLock<Result<PlainBuild<'a>, Halted>>>,
    /// By subject. Absent inside when the check did not pass.
    pub baselines: Vec<OnceLock<Result<Option<Baseline>, Halted>>>,
    /// By subject: a judge that has passed, which leaves no baseline to try edits on.
    pub approved: Vec<AtomicBool>,
    pub manners: Vec<Manners>,
    pub pace: Pace,
    /// Shared by ordinary runs, and held alone by a solitary one.
    pub floor: RwLock<()>,
    /// Counts the starts and ends of runs, which tells a run whether it had company.
    pub traffic: AtomicUsize,
    pub running: AtomicUsize,
    /// The subjects that have changed each thing outside their copy.
    pub users: Mutex<HashMap<PathBuf, BTreeSet<usize>>>,
    sets: Mutex<HashSet<Arc<BTreeSet<Spot>>>>,
    spare_paths: AtomicUsize,
    gate: Gate,
    findings: mpsc::Sender<Finding>,
    failure: Mutex<Option<anyhow::Error>>,
    /// Last, because it holds the lock on the scratch folder.
    pub supervisor: Supervisor,
}

impl<'a> Session<'a> {
    pub(super) fn start(
        setup: &'a Setup<'a>,
        work: &'a Work<'a>,
        findings: mpsc::Sender<Finding>,
        on: &mut dyn FnMut(Event) -> Result<()>,
    ) -> Result<Self> {
        let scratch = setup.snapshot.scratch();
        let cannot_write = || format!("cannot write to {}", scratch.display());
        fs::create_dir_all(scratch).with_context(cannot_write)?;
        let turn = File::create(scratch.join("lock")).with_context(cannot_write)?;
        if let Err(TryLockError::WouldBlock) = turn.try_lock() {
            on(Event::Step {
                verb: "Blocking",
                subject: "waiting for another harvest of this workspace".into(),
            })?;
            turn.lock()?;
        }
        let shims = scratch.join("bin");
        let prepare = || {
            let target_dir = &setup.workspace.target_dir;
            // Cargo marks only a target directory that it made itself.
            if !target_dir.join("joulespec/.gitignore").exists() {
                fs::write(
                    target_dir.join("joulespec/CACHEDIR.TAG"),
                    "Signature: 8a477f597d28d172789f06886806bc55\n",
                )?;
                fs::write(target_dir.join("joulespec/.gitignore"), "*\n")?;
            }
            let _ = fs::remove_dir_all(scratch.join("tmp"));
            fs::create_dir_all(scratch.join("tmp"))?;
            setup.snapshot.remember_digests()?;
            shim::install(&dunce::canonicalize(&setup.shim)?, &shims)
        };
        prepare().with_context(cannot_write)?;
        let by_default = (!setup.meter.reads_a_counter()).then(busy_steps);
        let jobs = setup.jobs.or(by_default).map_or(1, NonZeroUsize::get);
        Ok(Self {
            setup,
            work,
            outline: Outline::new(&work.files, setup.workspace.crate_roots()),
            jobs,
            observes: Supervisor::observes(),
            plain: work.lanes.iter().map(|_| OnceLock::new()).collect(),
            baselines: work.subjects.iter().map(|_| OnceLock::new()).collect(),
            approved: work.subjects.iter().map(|_| AtomicBool::default()).collect(),
            manners: work
                .subjects
                .iter()
                .map(|subject| Manners {
                    solitary: subject.check.starts_programs().into(),
                    ..Manners::default()
                })
                .collect(),
            pace: Pace::load(scratch.join("pace.json")),
            floor: RwLock::default(),
            traffic: AtomicUsize::new(0),
            running: AtomicUsize::new(0),
            users: Mutex::default(),
            sets: Mutex::default(),
            spare_paths: AtomicUsize::new(0),
            gate: Gate::new(jobs),
            findings,
            failure: Mutex::default(),
            supervisor: Supervisor::start(&shims, turn).context("cannot start the watchdog")?,
            shims,
        })
    }

    /// Does all the work.
    pub(super) fn run(&self) {
        struct Farewell<'s, 'a>(&'s Session<'a>);
        impl Drop for Farewell<'_, '_> {
            fn drop(&mut self) {
                self.0.report(Finding::End);
            }
        }
        let _even_after_a_panic = Farewell(self);
        let (rebuilds, queue) = mpsc::channel();
        let queue = Mutex::new(queue);
        thread::scope(|scope| {
            scope.spawn(|| {
                let mut subjects: Vec<_> = (0..self.work.subjects.len()).collect();
                subjects
                    .sort_by_cached_key(|&subject| self.pace.rank(&self.work.subjects[subject]));
                for_each(&subjects, self.jobs, |&subject| self.baseline(subject).map(drop));
            });
            for lane in 0..self.work.lanes.len() {
                let rebuilds = rebuilds.clone();
                scope.spawn(move || self.try_lane(lane, &rebuilds));
            }
            drop(rebuilds);
            for worker in 0..self.rebuild_workers() {
                let queue = &queue;
                scope.spawn(move || self.serve_rebuilds(worker, queue));
            }
        });
    }

    pub(super) fn report(&self, finding: Finding) {
        // Nobody listens any more only when the caller's thread has panicked.
        let _ = self.findings.send(finding);
    }

    /// Ends the harvest with the first error given.
    pub(super) fn halt(&self, error: impl Into<anyhow::Error>) -> Halted {
        lock(&self.failure).get_or_insert_with(|| error.into());
        Halted
    }

    pub(super) fn finish(self) -> Result<()> {
        self.pace.save();
        lock(&self.failure).take().map_or(Ok(()), Err)
    }

    /// Runs one child process when the gate allows, and bills its energy to these checks.
    pub(super) fn step(
        &self,
        command: Command,
        limits: Limits,
        watch: &dyn Watch,
        payers: &[usize],
    ) -> Result<std::io::Result<Finished>, Halted> {
        self.step_under(command, limits, watch, Control::default(), payers)
    }

    pub(super) fn step_under(
        &self,
        command: Command,
        limits: Limits,
        watch: &dyn Watch,
        control: Control<'_>,
        payers: &[usize],
    ) -> Result<std::io::Result<Finished>, Halted> {
        self.metered(payers, || {
            let finished = self.supervisor.run_under(command, limits, watch, control);
            let cpu = finished.as_ref().map(|finished| finished.usage.cpu).unwrap_or_default();
            (finished, cpu)
        })
    }

    /// Does one step when the gate allows. The step tells how much CPU time it took.
    pub(super) fn metered<T>(
        &self,
        payers: &[usize],
        step: impl FnOnce() -> (T, Duration),
    ) -> Result<T, Halted> {
        let _pass = self.gate.enter();
        if lock(&self.failure).is_some() {
            return Err(Halted);
        }
        let window = self.setup.meter.open();
        let (result, cpu) = step();
        self.report(Finding::Spent { energy: window.close(cpu), payers: payers.to_vec() });
        Ok(result)
    }

    /// Takes a step's place at the gate, so that signing is no part of any step's reading.
    pub(super) fn pause_readings(&self) -> Option<Pass<'_>> {
        self.setup.meter.reads_a_counter().then(|| self.gate.enter())
    }

    /// A path in the scratch folder that nothing has used.
    pub(super) fn spare_path(&self) -> PathBuf {
        self.setup
            .snapshot
            .scratch()
            .join(format!("tmp/{}", self.spare_paths.fetch_add(1, Ordering::Relaxed)))
    }

    /// One shared copy of each distinct set.
    pub(super) fn intern(&self, spots: BTreeSet<Spot>) -> Arc<BTreeSet<Spot>> {
        let mut sets = lock(&self.sets);
        sets.get(&spots).cloned().unwrap_or_else(|| {
            let spots = Arc::new(spots);
            sets.insert(spots.clone());
            spots
        })
    }
}
