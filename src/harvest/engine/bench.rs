//! A scratch copy together with its build.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::gate::lock;
use super::lookup::Binary;
use super::session::{Halted, Session};
use crate::cargo::{
    self, BuildFailure, BuildReport, Builder, Launcher, Libraries, Notebook, Units,
};
use crate::check::Listing;
use crate::mapping::Target;
use crate::process::{Depth, Limits, Watch};
use crate::tree::{Overrides, Place, Places, Slot, Spot, path_from};

/// A target that was built.
#[derive(Clone, Debug)]
pub(super) struct Built {
    pub launcher: Launcher,
    /// For doctests, whose build lists them.
    pub listing: Option<Listing>,
}

pub(super) struct Bench<'a> {
    pub slot: Mutex<Slot<'a>>,
    pub places: Places<'a>,
    pub builder: Builder<'a>,
    pub units: Units,
    pub notebook: Notebook,
    pub built: BTreeMap<Binary, Built>,
    /// The making of every output here was observed.
    pub observed: bool,
    /// Something has written to the copy since it was last restored.
    pub dirty: AtomicBool,
    /// The hashes of the compiled dependencies, which other copies can take over.
    pub dependencies: BTreeSet<String>,
    /// How long cargo has run here during this harvest.
    pub build_time: Duration,
    sources: Mutex<HashMap<BTreeSet<PathBuf>, Arc<BTreeSet<Spot>>>>,
}

/// Watches one command in a copy.
pub(super) struct Watcher<'w, 'a> {
    pub bench: &'w Bench<'a>,
    pub is_cargo: bool,
    pub depth: Depth,
}

impl Watch for Watcher<'_, '_> {
    fn sees(&self, path: &Path) -> bool {
        match self.bench.places.of(path) {
            Place::Fixed => false,
            Place::Output(output) => {
                let is_private = |name| name == "incremental" || name == ".fingerprint";
                output.extension().is_none_or(|extension| extension != "o")
                    && !output.iter().any(is_private)
            }
            Place::Neighbour(real) => {
                self.bench.places.provide(&real);
                true
            }
            Place::Copy(_) | Place::Original(_) | Place::Outside => true,
        }
    }

    fn will_change(&self, path: &Path) {
        if matches!(self.bench.places.of(path), Place::Copy(_) | Place::Neighbour(_)) {
            self.bench.dirty.store(true, Ordering::SeqCst);
            // Where the way cannot be followed, neither can the write.
            let _ = self.bench.places.detach(path);
        }
    }

    fn depth(&self) -> Depth {
        self.depth
    }

    fn parts_children(&self) -> bool {
        self.is_cargo
    }
}

impl<'a> Session<'a> {
    pub(super) fn open_bench(&self, name: &str, cap_lints: bool) -> Result<Bench<'a>, Halted> {
        let setup = self.setup;
        let slot = Slot::open(setup.snapshot, name).map_err(|error| self.halt(error))?;
        let (root, target_dir, shims) = (slot.root().into(), slot.target_dir(), self.shims.clone());
        let bench = Bench {
            places: slot.places(),
            builder: Builder {
                workspace: setup.workspace,
                environment: setup.environment,
                root,
                target_dir,
                shims,
                cap_lints,
                jobs: setup.jobs,
            },
            units: Units::load(&slot),
            notebook: Notebook::load(&slot, self.circumstances()),
            slot: Mutex::new(slot),
            built: BTreeMap::new(),
            observed: self.observes,
            dirty: AtomicBool::new(false),
            dependencies: BTreeSet::new(),
            build_time: Duration::ZERO,
            sources: Mutex::default(),
        };
        if !self.observes {
            bench.places.provide_all();
        }
        Ok(bench)
    }

    /// Makes the copy hold the snapshot with these files in another form, and forgets its build.
    pub(super) fn load(&self, bench: &mut Bench, mut overrides: Overrides) -> Result<(), Halted> {
        self.pin_resolution(&mut overrides);
        let mut slot = lock(&bench.slot);
        let changed = slot.sync(overrides).map_err(|error| self.halt(error))?;
        cargo::clear_leftovers(&slot.target_dir());
        let _ = fs::create_dir(slot.target_dir().join("tmp"));
        // Unobserved, any macro or build script may have read any file.
        if bench.units.knows_no_package()
            && changed.iter().any(|path| path.extension().is_none_or(|extension| extension != "rs"))
        {
            slot.touch(|path| path.ends_with(".rs")).map_err(|error| self.halt(error))?;
        }
        bench.units.invalidate(&slot);
        bench.built.clear();
        bench.observed = self.observes;
        bench.dirty.store(false, Ordering::SeqCst);
        lock(&bench.sources).clear();
        Ok(())
    }

    /// Builds targets of one selection, and adds them to `bench.built`.
    pub(super) fn build(
        &self,
        bench: &mut Bench,
        binaries: &[&Binary],
        time: Duration,
        payers: &[usize],
    ) -> Result<Result<(), BuildFailure>, Halted> {
        let (docs, tests): (Vec<&Binary>, Vec<&Binary>) =
            binaries.iter().partition(|binary| binary.target == Target::Doc);
        for group in [tests, docs].into_iter().filter(|group| !group.is_empty()) {
            let mut report = self.call_cargo(bench, &group, time, payers)?;
            if bench.observed
                && report.failure.is_none()
                && self.forget_unobserved(bench, &report)?
            {
                report = self.call_cargo(bench, &group, time, payers)?;
                bench.observed &= report.local.iter().all(|artifact| bench.knows(&artifact.files));
            }
            lock(&bench.slot).spare_changes();
            bench.dirty.store(false, Ordering::SeqCst);
            bench.dependencies.append(&mut report.foreign);
            match report.failure {
                Some(BuildFailure::Machine(text)) => {
                    return Err(self
                        .halt(anyhow!("the build failed for a reason outside the code:\n{text}")));
                }
                Some(failure) => return Ok(Err(failure)),
                None => {}
            }
            let libraries = Libraries::of(&report, bench.places.target_dir());
            for binary in group {
                let built = if binary.target == Target::Doc {
                    Built {
                        launcher: bench.builder.doctests(&binary.selection),
                        listing: Some(Listing::read(&report.text)),
                    }
                } else if let Some((_, launch)) =
                    report.launches.iter().find(|(it, _)| *it == binary.target)
                {
                    Built { launcher: bench.builder.launcher(launch, &libraries), listing: None }
                } else {
                    return Ok(Err(BuildFailure::Refused(format!(
                        "cargo built no test binary for {binary}"
                    ))));
                };
                bench.built.insert(binary.clone(), built);
            }
        }
        Ok(Ok(()))
    }

    fn call_cargo(
        &self,
        bench: &mut Bench,
        group: &[&Binary],
        time: Duration,
        payers: &[usize],
    ) -> Result<BuildReport, Halted> {
        let selection = &group[0].selection;
        let command = if group[0].target == Target::Doc {
            let mut command = bench.builder.doctests(selection).command();
            command.args(["--list", "--format=terse"]);
            command
        } else {
            bench.builder.binaries(selection, group.iter().map(|binary| &binary.target))
        };
        if let Some(report) = self.recompile(bench, &command, time, payers)? {
            return Ok(report);
        }
        let question = cargo::question(&command);
        bench.notebook.begin_call();
        bench.units.begin_build().map_err(|error| self.cannot_record(error))?;
        let finished = self.step(
            command,
            Limits { time, memory: None },
            &Watcher { bench, is_cargo: true, depth: bench.units.depth() },
            payers,
        )?;
        let finished = finished.context("cannot run cargo").map_err(|error| self.halt(error))?;
        let (report, slot) = (BuildReport::read(&finished), lock(&bench.slot));
        let made = bench.units.record(finished.trace.as_ref(), &slot);
        let made = made.map_err(|error| self.cannot_record(error))?;
        let configuration =
            self.setup.workspace.configuration_files().into_iter().map(Spot::content);
        let manifests = configuration.chain(bench.units.manifests());
        // A listing of doctests is rustdoc's answer, which any edit can change.
        let question = (group[0].target != Target::Doc).then_some(question);
        bench.notebook.note(question, &report, made, manifests, &slot);
        bench.observed &= finished.trace.is_some();
        if self.observes && !bench.observed {
            bench.places.provide_all();
        }
        bench.build_time += finished.wall;
        Ok(report)
    }

    pub(super) fn cannot_record(&self, error: std::io::Error) -> Halted {
        self.halt(anyhow!("cannot write to {}: {error}", self.setup.snapshot.scratch().display()))
    }

    /// Makes cargo compile again what it kept from a build whose reads we do not know.
    fn forget_unobserved(&self, bench: &Bench, report: &BuildReport) -> Result<bool, Halted> {
        let unknown: Vec<_> =
            report.local.iter().filter(|artifact| !bench.knows(&artifact.files)).collect();
        if !unknown.is_empty() {
            unknown
                .iter()
                .flat_map(|artifact| &artifact.files)
                .for_each(|file| drop(fs::remove_file(file)));
            let roots: BTreeSet<_> = unknown
                .iter()
                .flat_map(|artifact| &artifact.source)
                .map(|source| path_from(bench.places.root(), source))
                .collect();
            let mut slot = lock(&bench.slot);
            slot.spare_changes();
            slot.touch(|path| roots.contains(path)).map_err(|error| self.halt(error))?;
        }
        Ok(!unknown.is_empty())
    }

    /// Everything that went into these outputs, with the files that configure cargo.
    pub(super) fn sources_of(
        &self,
        bench: &Bench,
        outputs: BTreeSet<PathBuf>,
    ) -> Arc<BTreeSet<Spot>> {
        let mut known = lock(&bench.sources);
        let sources = known.entry(outputs).or_insert_with_key(|outputs| {
            let mut spots = bench.units.sources_of(outputs);
            if !spots.is_empty() {
                spots.extend(
                    self.setup.workspace.configuration_files().into_iter().map(Spot::content),
                );
            }
            self.intern(spots)
        });
        sources.clone()
    }
}

impl Bench<'_> {
    fn knows(&self, files: &[PathBuf]) -> bool {
        let mut outputs = files.iter().flat_map(|file| file.strip_prefix(self.places.target_dir()));
        outputs.any(|output| self.units.knows(output))
    }

    /// Text from a run or a build, with the copy's paths as the user knows them.
    pub(super) fn localised(&self, text: &str) -> String {
        let shown = |path: &Path| format!("{}{}", path.display(), std::path::MAIN_SEPARATOR);
        text.replace(&shown(self.places.root()), "")
            .replace(&shown(self.places.target_dir()), "target/")
            .replace(&*self.places.root().to_string_lossy(), ".")
            .replace(&*self.places.target_dir().to_string_lossy(), "target")
    }

    /// The same, cut to size.
    pub(super) fn excerpt(&self, text: &str) -> Option<String> {
        const END: usize = 2_000;
        let text = self.localised(text.trim());
        let lines: Vec<_> = text
            .lines()
            .filter(|line| !line.starts_with("note: run with `RUST_BACKTRACE"))
            .collect();
        let characters: Vec<char> = lines.join("\n").chars().collect();
        let parts = match characters.len() {
            0 => return None,
            length if length > 2 * END => vec![&characters[..END], &characters[length - END..]],
            _ => vec![&characters[..]],
        };
        Some(parts.into_iter().map(String::from_iter).collect::<Vec<_>>().join("\n[...]\n"))
    }
}

/// Binaries in the groups that one call of cargo can build.
pub(super) fn by_selection<'b>(
    binaries: impl IntoIterator<Item = &'b Binary>,
) -> Vec<Vec<&'b Binary>> {
    let binaries: Vec<_> = binaries.into_iter().collect::<BTreeSet<_>>().into_iter().collect();
    binaries.chunk_by(|a, b| a.selection == b.selection).map(<[_]>::to_vec).collect()
}
