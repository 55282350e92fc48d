//! How long each subject's runs took last time, so that the longest start first and none is left to end alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use super::gate::lock;
use super::work::Subject;
use crate::tree::{load_index, save_index};

pub(super) struct Pace {
    file: PathBuf,
    /// By the name of the check. Only a hint, so namesakes may share an entry.
    before: BTreeMap<String, Duration>,
    now: Mutex<BTreeMap<String, Duration>>,
}

impl Pace {
    pub(super) fn load(file: PathBuf) -> Self {
        Self { before: load_index(&file), file, now: Mutex::default() }
    }

    /// Sorts the longest first.
    pub(super) fn rank(&self, subject: &Subject) -> impl Ord + use<> {
        Reverse(self.before.get(&*subject.check.name()).copied())
    }

    pub(super) fn note(&self, subject: &Subject, run: Duration) {
        *lock(&self.now).entry(subject.check.name()).or_default() += run;
    }

    pub(super) fn save(mut self) {
        self.before.append(&mut lock(&self.now));
        let _ = save_index(&self.file, &self.before);
    }
}
