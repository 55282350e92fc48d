//! Runs checks against candidate edits, by giving the engine copies of them with other counters.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::{Candidate, Progress};
use crate::counter::{Outline, SURVEY_VARIABLE, Survey};
use crate::harvest::engine::{self, ClauseJob, Event, Prepared, Setup, Strategy, Stumble};
use crate::mapping::{Check, Counter, CounterForm};
use crate::standard::{CheckRun, CounterOutcome};

/// The engine, and the edits that it may be asked to try.
pub(super) struct Trials<'a> {
    pub setup: Setup<'a>,
    pub candidates: &'a [Candidate],
    pub progress: Progress<'a>,
}

impl Trials<'_> {
    /// For each check that passes, the candidates that it may notice: all but those in functions
    /// that it was seen never to enter.
    pub fn survey(
        &self,
        outline: &Outline,
        checks: &[&Check],
    ) -> Result<Vec<Result<Vec<usize>, Stumble>>> {
        let Survey { edit, marks } = outline.survey(self.candidates.iter().map(|it| &it.edit));
        let logs = tempfile::tempdir().context("cannot make a temporary folder")?;
        let log = |index: usize| logs.path().join(index.to_string());
        let form = CounterForm::Patch("with a mark in each function".into());
        let prepared: Prepared = edit.map(|edit| (form, edit)).into_iter().collect();
        let surveyed = checks.iter().enumerate().map(|(index, check)| {
            let mut check = with_counters(check, prepared.keys().cloned());
            check.env.insert(SURVEY_VARIABLE.into(), log(index).display().to_string());
            check
        });
        let results = self.observe(Strategy::Survey, &surveyed.collect::<Vec<_>>(), &prepared)?;
        let within_reach = |index: usize, run: CheckRun| {
            let ran = run.counters.iter().any(|it| it.outcome == CounterOutcome::Survived);
            let entered = Survey::entered(&std::fs::read(log(index)).unwrap_or_default());
            let is_missed = |mark: u32| ran && !entered.contains(&mark);
            (0..marks.len()).filter(|&at| !marks[at].is_some_and(is_missed)).collect()
        };
        let results = results.into_iter().enumerate();
        Ok(results.map(|(index, result)| Ok(within_reach(index, result?))).collect())
    }

    /// Tries each check against its candidates, whose runs come back in the same order.
    pub fn attempt(
        &self,
        strategy: Strategy,
        wanted: &[(&Check, Vec<usize>)],
    ) -> Result<Vec<Result<CheckRun, Stumble>>> {
        let form = |&at: &usize| CounterForm::Mutant(self.candidates[at].name.clone());
        let used: BTreeSet<_> = wanted.iter().flat_map(|(_, candidates)| candidates).collect();
        let prepared = used.into_iter().map(|at| (form(at), self.candidates[*at].edit.clone()));
        let checks = wanted.iter().map(|(check, own)| with_counters(check, own.iter().map(form)));
        self.observe(strategy, &checks.collect::<Vec<_>>(), &prepared.collect())
    }

    fn observe(
        &self,
        strategy: Strategy,
        checks: &[Check],
        prepared: &Prepared,
    ) -> Result<Vec<Result<CheckRun, Stumble>>> {
        if checks.is_empty() {
            return Ok(Vec::new());
        }
        let job = |check| ClauseJob { text: "", ordered: false, checks: vec![check] };
        let jobs: Vec<_> = checks.iter().map(job).collect();
        let mut results = vec![None; checks.len()];
        let setup = Setup { strategy, ..self.setup.clone() };
        engine::observe_prepared(setup, &jobs, prepared, &mut |event| {
            match event {
                // The survey has already built the unmodified source.
                Event::Step { verb: "Building", .. } if strategy != Strategy::Survey => {}
                Event::Step { verb, subject } => (self.progress)(verb, &subject),
                Event::Clause { index, mut checks } => {
                    results[index] = checks.pop().map(|observed| observed.result);
                }
            }
            Ok(())
        })?;
        results.into_iter().collect::<Option<_>>().context("a check was left without a result")
    }
}

fn with_counters(check: &Check, forms: impl Iterator<Item = CounterForm>) -> Check {
    let counter =
        |form: CounterForm| Counter { name: form.name(), form, place: check.place.clone() };
    Check { counters: forms.map(counter).collect(), ..check.clone() }
}
