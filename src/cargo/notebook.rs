//! What cargo last did in a copy, so that after an edit to source alone the compiler can be called without it.
//!
//! Cargo's answer follows from its command, the environment, the manifests and the build scripts' output.
//! While those stand, only the crates that [`Units`] found out of date have to be compiled again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::seed::hash_in;
use super::units::key_of;
use super::{BuildReport, Launcher, LocalArtifact, Units};
use crate::process::Invocation;
use crate::standard::{Address, Input};
use crate::tree::{Slot, Spot, load_index, save_index};

#[derive(Debug, Default, Serialize, Deserialize)]
struct Notes {
    /// Covers all that decides cargo's answers and is no file of the copy.
    circumstances: Option<Address>,
    /// The files that cargo itself read.
    manifests: BTreeSet<Input>,
    /// By [`question`].
    answers: BTreeMap<String, BuildReport>,
    /// By the key of the unit that each makes.
    compilations: BTreeMap<PathBuf, Launcher>,
    /// When a build of ours last wrote each output.
    written: BTreeMap<PathBuf, SystemTime>,
}

/// The notes on one copy.
#[derive(Debug)]
pub struct Notebook {
    file: PathBuf,
    circumstances: Address,
    notes: Notes,
}

/// One call of the compiler.
#[derive(Debug)]
pub struct Compilation {
    /// The call.
    pub launcher: Launcher,
    /// The files that it writes.
    pub outputs: Vec<PathBuf>,
    /// The positions of the compilations whose output it needs.
    pub needs: Vec<usize>,
}

impl Notebook {
    /// Reads the notes of a copy.
    pub fn load(slot: &Slot, circumstances: Address) -> Self {
        let file = slot.folder().join("notebook.json");
        Self { notes: load_index(&file), file, circumstances }
    }

    /// What `cargo` would answer, and the compilations that it would make first. Absent in any doubt.
    pub fn recall(
        &self,
        cargo: &Command,
        slot: &Slot,
        units: &Units,
    ) -> Option<(BuildReport, Vec<Compilation>)> {
        let report = self.notes.answers.get(&question(cargo))?;
        if !self.stands(slot) || !slot.has_the_snapshots_paths() {
            return None;
        }
        let (target_dir, mut due) = (slot.target_dir(), Vec::new());
        for LocalArtifact { files, .. } in &report.local {
            let output = files.first()?.strip_prefix(&target_dir).ok()?;
            if !units.knows(output) || !files.iter().all(|file| file.exists()) {
                let key = key_of(output);
                due.push((key.file_name()?.to_owned(), self.notes.compilations.get(&key)?, files));
            } else if files
                .iter()
                .any(|file| self.notes.written.get(file) != modified(file).as_ref())
            {
                // A test may have run a cargo of its own.
                return None;
            }
        }
        let compilation = |(own, launcher, outputs): &(_, &Launcher, &Vec<_>)| Compilation {
            launcher: (*launcher).clone(),
            outputs: outputs.to_vec(),
            needs: (0..due.len())
                .filter(|&other| due[other].0 != *own && launcher.mentions(&due[other].0))
                .collect(),
        };
        Some((report.clone(), due.iter().map(compilation).collect()))
    }

    fn stands(&self, slot: &Slot) -> bool {
        self.notes.circumstances == Some(self.circumstances)
            && self.notes.manifests.iter().all(|input| slot.input(&Spot::of(input)) == *input)
    }

    /// Forgets on disk what a build may overturn, in case we do not live to see its end.
    pub fn begin_call(&self) {
        let _ = fs::remove_file(&self.file);
    }

    /// Takes in a call of cargo: what it was seen to make, if it was observed, and the files that it reads.
    pub fn note(
        &mut self,
        question: Option<String>,
        report: &BuildReport,
        made: Option<Vec<(PathBuf, &Invocation)>>,
        manifests: impl Iterator<Item = Spot>,
        slot: &Slot,
    ) {
        let is_compiler = |how: &Invocation| how.values("--crate-name").next().is_some();
        // A script's output is part of the commands, and of the tests' environment.
        let ran_no_script =
            made.as_ref().is_some_and(|it| it.iter().all(|(_, how)| is_compiler(how)));
        if !ran_no_script || !self.stands(slot) {
            self.notes = Notes { circumstances: Some(self.circumstances), ..Notes::default() };
        }
        let Some(made) =
            made.filter(|_| report.failure.is_none() && slot.has_the_snapshots_paths())
        else {
            return self.doubt_outputs();
        };
        self.notes.manifests.extend(manifests.map(|spot| slot.input(&spot)));
        // Cargo runs the compiler from the root only for the path packages under it.
        let sources =
            report.local.iter().filter(|it| it.source.iter().any(|it| it.starts_with(slot.root())));
        let target_dir = slot.target_dir();
        let outputs =
            sources.flat_map(|it| &it.files).flat_map(|file| file.strip_prefix(&target_dir));
        let keys: BTreeSet<_> = outputs.map(key_of).collect();
        let compilations = made.into_iter().filter(|(key, _)| keys.contains(key));
        self.notes.compilations.extend(
            compilations.filter_map(|(key, how)| Some((key, Launcher::again(how, slot.root())?))),
        );
        // Builds with other features overwrite an output that has no hash in its name.
        let is_hashed =
            |file: &PathBuf| file.strip_prefix(&target_dir).ok().and_then(hash_in).is_some();
        let all_hashed = report.local.iter().flat_map(|it| &it.files).all(is_hashed);
        self.notes.answers.extend(question.filter(|_| all_hashed).map(|it| (it, report.clone())));
        self.note_outputs(report);
    }

    /// Takes the outputs of this build as ours.
    pub fn note_outputs(&mut self, report: &BuildReport) {
        let files = report.local.iter().flat_map(|artifact| &artifact.files);
        self.notes.written.extend(files.filter_map(|file| Some((file.clone(), modified(file)?))));
        self.save();
    }

    /// After a build that failed, an output may be older than what [`Units`] has on record for it.
    pub fn doubt_outputs(&mut self) {
        self.notes.written.clear();
        self.save();
    }

    /// Without the notes, cargo is asked.
    fn save(&self) {
        let _ = save_index(&self.file, &self.notes);
    }
}

fn modified(file: &Path) -> Option<SystemTime> {
    fs::metadata(file).and_then(|metadata| metadata.modified()).ok()
}

/// Names a call of cargo.
pub fn question(cargo: &Command) -> String {
    Address::of_bytes(format!("{cargo:?}").as_bytes()).to_hex()
}
