//! One observation in one copy, and what it read and wrote there.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::bench::{Bench, Watcher};
use super::gate::lock;
use super::lookup::Binary;
use super::session::{Halted, Session};
use crate::check::{Observation, Part, Site};
use crate::counter::{ARM_VARIABLE, ENTERED_VARIABLE, NOT_ENTERED};
use crate::mapping::Target;
use crate::process::{Accesses, Control, Depth, Finished, Limits, Look, Watch, without_dots};
use crate::tree::{Place, Reads, Spot, Standing, path_from};

/// For a rule's `build` step, unless the check itself has longer.
const BUILD_STEP_TIME: Duration = Duration::from_secs(1_200);

/// What a run depended on, in sets that many runs share. Absent when that was not observed.
pub(super) type Trail = Option<Vec<Arc<BTreeSet<Spot>>>>;

/// Adds one trail to another.
pub(super) fn join(trail: &mut Trail, other: &Trail) {
    *trail = trail.take().zip(other.as_ref()).map(|(mut sets, more)| {
        for set in more {
            if !set.is_empty() && !sets.iter().any(|known| Arc::ptr_eq(known, set)) {
                sets.push(set.clone());
            }
        }
        sets
    });
}

/// Where and how a subject is observed.
#[derive(Clone, Copy)]
pub(super) struct Stage<'s, 'a> {
    pub bench: &'s Bench<'a>,
    pub subject: usize,
    pub binary: Option<&'s Binary>,
    pub limits: Limits,
    /// In the switch build, the arm to take; zero for none.
    pub arm: Option<u32>,
    pub payers: &'s [usize],
    pub depth: Depth,
}

impl Stage<'_, '_> {
    /// For a run that repeats one which opened these. If that was nothing, there is no footprint
    /// to add to, and it is enough to see that the repeat disturbs nothing.
    pub(super) fn repeating(self, opened: &BTreeSet<Spot>) -> Self {
        Self { depth: if opened.is_empty() { Depth::Changes } else { Depth::Full }, ..self }
    }
}

/// An observation, and what went on around it.
pub(super) struct Run<T = Observation> {
    pub seen: T,
    pub trail: Trail,
    /// What it opened while it ran, as opposed to what it was compiled from.
    pub opened: Arc<BTreeSet<Spot>>,
    /// The files that are part of the check itself, from the workspace root.
    pub means: BTreeSet<String>,
    pub entered: bool,
    /// The programs that it used under the plain names that cargo offers, from the target directory.
    pub programs: Vec<PathBuf>,
    pub wall: Duration,
    pub peak_memory: u64,
    pub wrote_copy: bool,
    /// What it looked at or changed that another run could be changing.
    pub exposed: BTreeSet<PathBuf>,
}

#[derive(Default)]
struct Notes {
    reads: Reads,
    means: BTreeSet<String>,
    unobserved: bool,
    wrote_copy: bool,
    /// What it changed outside its copy.
    shared: BTreeSet<PathBuf>,
    exposed: BTreeSet<PathBuf>,
    wall: Duration,
    peak_memory: u64,
    spare_paths: Vec<PathBuf>,
}

impl Notes {
    fn take_in(&mut self, accesses: &Accesses, bench: &Bench) {
        match bench.places.reads(accesses) {
            Some(Reads { spots, outputs }) => {
                self.reads.spots.extend(spots);
                self.reads.outputs.extend(outputs);
            }
            None => self.unobserved = true,
        }
        let is_shared = |path: &&PathBuf| match bench.places.of(path) {
            Place::Output(output) => output.starts_with("tmp"),
            place => !matches!(place, Place::Copy(_)),
        };
        self.exposed.extend(accesses.looked.keys().filter(is_shared).cloned());
        self.shared.extend(accesses.used_sockets.then(|| "sockets".into()));
        for path in &accesses.changed {
            match bench.places.of(path) {
                Place::Copy(_) | Place::Neighbour(_) => self.wrote_copy = true,
                _ => drop(self.shared.insert(path.clone())),
            }
        }
    }
}

struct Visit<'s, 'a> {
    session: &'s Session<'a>,
    stage: Stage<'s, 'a>,
    directory: PathBuf,
    /// The arm removes or changes this file when it is entered.
    marker: Option<PathBuf>,
    notes: Mutex<Notes>,
}

impl Visit<'_, '_> {
    /// A path from [`Site::directory`], as a path from the workspace root.
    fn name_of(&self, path: &Path) -> String {
        path_from(self.stage.bench.places.root(), &without_dots(self.directory.join(path)))
    }
}

impl Site for Visit<'_, '_> {
    fn directory(&self) -> &Path {
        &self.directory
    }

    fn target(&self) -> Result<Command> {
        let built = self.stage.binary.and_then(|binary| self.stage.bench.built.get(binary));
        Ok(built.context("the check has no cargo target")?.launcher.command())
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        self.stage.bench.builder.confine_program(command.current_dir(&self.directory));
        command
    }

    fn run(&self, command: Command) -> Result<Finished> {
        let program = command.get_program().to_owned();
        let finished = self.attempt(command, Part::Check)?;
        finished.with_context(|| format!("cannot run `{}`", program.display()))
    }

    fn attempt(&self, mut command: Command, part: Part<'_>) -> Result<std::io::Result<Finished>> {
        let Stage { bench, subject, binary, mut limits, arm, payers, depth } = self.stage;
        let mut control = Control::default();
        match part {
            Part::Check => {}
            Part::Build => limits = Limits { time: limits.time.max(BUILD_STEP_TIME), memory: None },
            Part::Server(stop) => control.stop = Some(stop),
        }
        command.envs(&self.session.work.subjects[subject].check.env);
        command
            .envs(arm.map(|arm| (ARM_VARIABLE, arm.to_string())))
            .envs(self.marker.iter().map(|path| (ENTERED_VARIABLE, path)));
        let is_cargo = binary.is_some_and(|binary| binary.target == Target::Doc);
        let finished = self.session.step_under(
            command,
            limits,
            &Watcher { bench, is_cargo, depth },
            control,
            payers,
        )?;
        let Ok(finished) = finished else { return Ok(finished) };

        let mut notes = lock(&self.notes);
        if !matches!(part, Part::Build) {
            notes.wall = notes.wall.max(finished.wall);
            notes.peak_memory = notes.peak_memory.max(finished.usage.peak_memory);
        }
        notes.unobserved |= finished.trace.is_none();
        for accesses in finished.trace.iter().flat_map(|trace| {
            trace.children.iter().map(|(_, child)| child).chain([&trace.accesses])
        }) {
            notes.take_in(accesses, bench);
        }
        Ok(Ok(finished))
    }

    fn forget_builds(&self) -> Result<()> {
        let places = &self.stage.bench.places;
        let lock = fs::read_to_string(places.root().join("Cargo.lock")).unwrap_or_default();
        crate::cargo::forget_local_builds(places.target_dir(), &lock)
            .with_context(|| format!("cannot clear {}", places.target_dir().display()))
    }

    fn time_limit(&self) -> Duration {
        self.stage.limits.time
    }

    fn standing(&self, path: &Path) -> Standing {
        self.session.setup.snapshot.standing(&self.name_of(path))
    }

    fn rely_on(&self, path: &Path) {
        lock(&self.notes).means.extend(self.session.setup.snapshot.resolve(&self.name_of(path)));
    }

    fn cap_lints(&self, command: &mut Command) {
        self.stage.bench.builder.wrap_compiler(command);
    }

    fn spare_path(&self) -> PathBuf {
        let path = self.session.spare_path();
        lock(&self.notes).spare_paths.push(path.clone());
        path
    }

    fn look(&self, path: &Path, listed: bool) -> PathBuf {
        let (watcher, path) = (
            Watcher { bench: self.stage.bench, is_cargo: false, depth: Depth::Full },
            self.directory.join(path),
        );
        let path = without_dots(path);
        if watcher.sees(&path) {
            let looked = [(path.clone(), Look { existed: path.exists(), listed })].into();
            lock(&self.notes)
                .take_in(&Accesses { looked, ..Accesses::default() }, self.stage.bench);
        }
        path
    }

    fn metered(&self, work: &mut dyn FnMut()) -> Result<()> {
        let timed = || {
            let started = Instant::now();
            work();
            ((), started.elapsed())
        };
        Ok(self.session.metered(self.stage.payers, timed)?)
    }
}

impl<'a> Session<'a> {
    pub(super) fn visit<T>(
        &self,
        stage: Stage<'_, 'a>,
        look: &dyn Fn(&dyn Site) -> Result<T>,
    ) -> Result<Run<T>, Halted> {
        let bench = stage.bench;
        let marker = stage.arm.map(|_| self.spare_path());
        marker
            .iter()
            .try_for_each(|path| fs::write(path, NOT_ENTERED))
            .context("cannot write to the scratch folder")
            .map_err(|error| self.halt(error))?;
        let directory = bench.places.root().join(&self.work.base).components().collect();
        let visit = Visit { session: self, stage, directory, marker, notes: Mutex::default() };
        let seen = look(&visit).map_err(|error| self.halt(error))?;
        let entered = visit.marker.is_some_and(|marker| {
            let content = fs::read(&marker);
            fs::remove_file(marker).is_err() || content.is_ok_and(|it| it != NOT_ENTERED)
        });
        let mut notes = visit.notes.into_inner().unwrap_or_else(PoisonError::into_inner);
        notes.spare_paths.iter().for_each(|path| drop(fs::remove_file(path)));
        if notes.unobserved {
            notes.shared.insert("anything".into());
            notes.wrote_copy = lock(&bench.slot).is_disturbed();
            bench.dirty.fetch_or(notes.wrote_copy, SeqCst);
        }
        let mut users = lock(&self.users);
        for thing in &notes.shared {
            users.entry(thing.clone()).or_default().insert(stage.subject);
        }
        drop(users);
        let Notes {
            reads,
            means,
            unobserved,
            wrote_copy,
            shared,
            mut exposed,
            wall,
            peak_memory,
            ..
        } = notes;
        exposed.extend(shared);
        self.pace.note(&self.work.subjects[stage.subject], wall);
        let is_offered = |output: &&PathBuf| {
            !output.iter().any(|part| part == "deps" || part == "build")
                && bench.units.offers(output)
        };
        let programs = reads.outputs.iter().filter(is_offered).cloned().collect();
        let (opened, compiled) = (self.intern(reads.spots), self.sources_of(bench, reads.outputs));
        // A target that shows no sources ran somewhere that we cannot see.
        let observed =
            bench.observed && !unobserved && (stage.binary.is_none() || !compiled.is_empty());
        let trail = observed.then(|| vec![compiled, opened.clone()]);
        Ok(Run {
            seen,
            trail,
            opened,
            means,
            entered,
            programs,
            wall,
            peak_memory,
            wrote_copy,
            exposed,
        })
    }
}
