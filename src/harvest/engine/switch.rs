//! The switch build: many counter-artifacts in one binary, each chosen by a number at run time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};

use super::arms::Sighted;
use super::bench::{Bench, by_selection};
use super::gate::{for_each, lock};
use super::lookup::Binary;
use super::plain::PlainBuild;
use super::rebuild::Rebuild;
use super::session::{Halted, Session};
use super::tally::Finding;
use super::{Event, Strategy};
use crate::cargo::{BuildFailure, CompileError};
use crate::counter::{self, Arm, Edit, Weave};
use crate::mapping::Target;
use crate::tree::{load_index, save_index};

/// Arms by number, each with its trials.
type Arms = BTreeMap<u32, (Arm, Rebuild)>;

pub(super) struct Switch<'s, 'a> {
    pub session: &'s Session<'a>,
    pub lane: usize,
    rebuilds: &'s mpsc::Sender<Rebuild>,
    pub sighted: Sighted,
}

impl<'a> Session<'a> {
    /// Settles every trial of a lane, or hands it on to be rebuilt.
    pub(super) fn try_lane(
        &self,
        lane: usize,
        rebuilds: &mpsc::Sender<Rebuild>,
    ) -> Result<(), Halted> {
        let copy = if self.setup.strategy == Strategy::Sift { "sift" } else { "switch" };
        let name = format!("{copy}{}", self.work.lanes[lane]);
        let folder = self.setup.snapshot.scratch().join(&name);
        let switch = Switch {
            session: self,
            lane,
            rebuilds,
            sighted: Sighted { path: folder.join("sighted"), losses: Mutex::new(0) },
        };
        let mut arms = switch.sort_trials()?;
        if arms.is_empty() {
            return Ok(());
        }
        let mut bench = self.open_bench(&name, true)?;
        while let Some(weave) = switch.build(&mut bench, &mut arms)? {
            let deferred =
                weave.deferred.iter().filter_map(|number| arms.remove_entry(number)).collect();
            let mut by_subject: BTreeMap<usize, Vec<(usize, &Arm)>> = BTreeMap::new();
            for (arm, trials) in arms.values() {
                trials.iter().for_each(|&trial| {
                    by_subject
                        .entry(self.work.trials[trial].subject)
                        .or_default()
                        .push((trial, arm))
                });
            }
            let mut by_subject = Vec::from_iter(by_subject);
            by_subject
                .sort_by_cached_key(|&(subject, _)| self.pace.rank(&self.work.subjects[subject]));
            for_each(&by_subject, self.jobs, |(subject, trials)| {
                switch.try_subject(&bench, &weave, *subject, trials)
            });
            arms = deferred;
        }
        Ok(())
    }
}

impl<'a> Switch<'_, 'a> {
    pub(super) fn hand_on(&self, trials: Rebuild) {
        // The workers are gone only when the harvest was halted.
        let _ = self.rebuilds.send(trials);
    }

    /// The target to build for a trial. Where it is not plain, the plain build has to tell.
    fn binary(&self, trial: usize) -> Result<Option<&Binary>, Halted> {
        let subject = self.session.work.trials[trial].subject;
        let binary = match self.session.work.subjects[subject].search.likely.as_slice() {
            [only] => Some(only),
            _ => self.session.baseline(subject)?.and_then(|baseline| baseline.binary.as_ref()),
        };
        // rustdoc compiles for every run, so a switch would save little.
        Ok(binary.filter(|binary| binary.target != Target::Doc))
    }

    fn sort_trials(&self) -> Result<Arms, Halted> {
        let (session, work) = (self.session, self.session.work);
        let mut by_edit: BTreeMap<&Arc<Edit>, Rebuild> = BTreeMap::new();
        for (index, trial) in work
            .trials
            .iter()
            .enumerate()
            .filter(|(_, trial)| work.subjects[trial.subject].lane == self.lane)
        {
            by_edit.entry(&trial.edit).or_default().push(index);
        }
        let mut arms = Arms::new();
        for (edit, trials) in by_edit {
            let arm = matches!(session.setup.strategy, Strategy::Auto | Strategy::Sift)
                .then(|| session.outline.arm(edit).ok())
                .flatten();
            let (mut switched, mut rebuilt) = (Vec::new(), Vec::new());
            for trial in trials {
                if arm.is_some() && self.binary(trial)?.is_some() {
                    &mut switched
                } else {
                    &mut rebuilt
                }
                .push(trial);
            }
            if let Some(arm) = arm.filter(|_| !switched.is_empty()) {
                arms.entry(arm.number()).or_insert((arm, Vec::new())).1.extend(switched);
            }
            if !rebuilt.is_empty() {
                self.hand_on(rebuilt);
            }
        }
        Ok(arms)
    }

    /// Builds as many of the arms as compile together. The others are handed on.
    fn build(&self, bench: &mut Bench<'a>, arms: &mut Arms) -> Result<Option<Weave>, Halted> {
        let (session, work) = (self.session, self.session.work);
        // Only a hint, which spares a failed build: a rebuild is right for any arm.
        let hints = lock(&bench.slot).folder().join("rejected.json");
        let mut rejected: BTreeSet<u32> = load_index(&hints);
        loop {
            rejected
                .iter()
                .filter_map(|number| arms.remove(number))
                .for_each(|(_, trials)| self.hand_on(trials));
            if arms.is_empty() {
                return Ok(None);
            }
            let woven: Vec<_> = arms.values().map(|(arm, _)| arm).collect();
            // A single build is still there, unchanged, when the author comes back to pick.
            let rounds = if session.setup.strategy == Strategy::Sift { 4 } else { 1 };
            let mut weave = counter::weave_rounds(
                &woven,
                rounds,
                &self.sighted.path.to_string_lossy(),
                &work.files,
            );
            let present = arms.iter().filter(|(number, _)| !weave.deferred.contains(number));
            let trials: Vec<_> =
                present.flat_map(|(_, (_, trials))| trials.iter().copied()).collect();
            let files = std::mem::take(&mut weave.files)
                .into_iter()
                .map(|(path, content)| (path, Some(content)));
            let Err(failure) = self.build_woven(bench, files.collect(), &trials)? else {
                return Ok(Some(weave));
            };

            let errors = match &failure {
                BuildFailure::Rejected(errors) => errors.as_slice(),
                _ => &[],
            };
            let (blamed, has_widened) = blame(errors, &weave, bench.places.root(), arms);
            if blamed.is_empty() && !has_widened {
                std::mem::take(arms).into_values().for_each(|(_, trials)| self.hand_on(trials));
            } else {
                rejected.extend(&blamed);
                // Unless the plain build works, the errors may be the user's own, and soon mended.
                if session.plain(self.lane)?.is_whole() {
                    let _ = save_index(&hints, &rejected);
                }
            }
        }
    }

    fn build_woven(
        &self,
        bench: &mut Bench<'a>,
        files: crate::tree::Overrides,
        trials: &[usize],
    ) -> Result<Result<(), BuildFailure>, Halted> {
        let session = self.session;
        let binaries =
            trials.iter().map(|&trial| self.binary(trial)).collect::<Result<Vec<_>, _>>()?;
        session.seed(
            bench,
            self.lane,
            binaries.iter().flatten().map(|binary| &binary.selection),
        )?;
        let subject = format!(
            "{} counter-artifact{} into one build",
            trials.len(),
            if trials.len() == 1 { "" } else { "s" }
        );
        session.report(Finding::Event(Event::Step { verb: "Weaving", subject }));
        session.load(bench, files)?;
        let sighted = self.sighted.losses();
        for group in by_selection(binaries.iter().flatten().copied()) {
            let served = trials
                .iter()
                .zip(&binaries)
                .filter(|(_, binary)| binary.is_some_and(|binary| group.contains(&binary)));
            let payers = session.work.tasks_of(served.map(|(&trial, _)| trial));
            // The first build of all has no measure yet, and starts beside the plain one.
            let longest = session.longest_build(self.lane).unwrap_or_default();
            let mut built = session.build(
                bench,
                &group,
                PlainBuild::time_for_edited_build(longest),
                &payers,
            )?;
            if matches!(built, Err(BuildFailure::Over(_)))
                && session.plain(self.lane)?.longest
                    > longest + longest / 2 + std::time::Duration::from_secs(5)
            {
                built = session.build(
                    bench,
                    &group,
                    PlainBuild::time_for_edited_build(session.plain(self.lane)?.longest),
                    &payers,
                )?;
            }
            if built.is_err() {
                return Ok(built);
            }
        }
        if self.sighted.losses() != sighted {
            // The next harvest must see it happen again, rather than find the result cached.
            let _ = fs::remove_dir_all(bench.places.target_dir());
            return Ok(Err(BuildFailure::Script("woven code ran during the build".into())));
        }
        Ok(Ok(()))
    }
}

/// The arms that caused these errors. Where several share the blame for one, those that can take a
/// copy of the whole body do so instead, for the next build to tell whose it is.
fn blame(
    errors: &[CompileError],
    weave: &Weave,
    root: &Path,
    arms: &mut Arms,
) -> (BTreeSet<u32>, bool) {
    // An error in one crate names the files of another by their whole path.
    let root = format!("{}/", root.display()).replace('\\', "/");
    let suspects =
        errors.iter().map(|error| {
            let places = error.places.iter();
            weave.blame(places.map(|(file, line, column)| {
                (file.strip_prefix(&root).unwrap_or(file), *line, *column)
            }))
        });
    let (mut blamed, mut has_widened) = (BTreeSet::new(), false);
    for mut suspects in suspects.collect::<BTreeSet<_>>() {
        suspects.retain(|number| arms.contains_key(number));
        let widens = |number: &&u32| arms.get_mut(number).is_some_and(|(arm, _)| arm.widen());
        if suspects.len() > 1 && suspects.iter().filter(widens).count() > 0 {
            has_widened = true;
        } else {
            blamed.extend(suspects);
        }
    }
    (blamed, has_widened)
}
