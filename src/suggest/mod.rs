//! Finds the mutants that a check kills. Nothing is signed: only a harvest makes evidence.
//!
//! A survey learns which functions each check enters, and one switch build holds their mutants.

mod findings;
mod listing;
mod trials;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use findings::{Findings, Suggestion};

use crate::counter::{Edit, MutantName, Outline, Resolver, Sweep};
use crate::harvest::engine::{Files, Setup, Strategy, Stumble};
use crate::mapping::{Amendment, Check, CounterForm};
use crate::meter::Meter;
use crate::project::Project;
use crate::report::text::count;
use crate::standard::{CheckOutcome, CheckRun, Clause, CounterOutcome, CounterRun};
use crate::tree::{Snapshot, path_from};
use findings::{Ranking, is_crash};
use trials::Trials;

/// How many mutants are built one by one, for a check that killed none in the switch build.
const MOST_REBUILDS: usize = 12;

/// Is told of each long step, as a verb and its subject.
pub type Progress<'a> = &'a dyn Fn(&str, &str);

/// A listed mutant that was found in today's source.
struct Candidate {
    name: String,
    sweep: Sweep,
    edit: Edit,
}

/// A project's source and its mutants.
pub struct Suggester<'a> {
    project: &'a Project,
    workspace: crate::cargo::Workspace,
    snapshot: Snapshot,
    /// The folder of `harvest.toml`, from the workspace root.
    base: String,
    candidates: Vec<Candidate>,
}

/// What has become of one check's candidates so far.
type Runs = Result<BTreeMap<usize, CounterRun>, Stumble>;

impl<'a> Suggester<'a> {
    /// Lists the mutants, by cargo-mutants or from the `saved` folder, and finds each in the source.
    pub fn new(
        project: &'a Project,
        saved: Option<&Path>,
        secrets: Vec<PathBuf>,
        progress: Progress,
    ) -> Result<Self> {
        let (workspace, home) = (project.home.workspace()?, &project.home.dir);
        let listing = listing::list(saved, &workspace.root, &[home, &workspace.root])?;
        let snapshot = project.snapshot(&workspace, secrets)?;
        let (files, mut resolver) = (Files::new(&snapshot), Resolver::default());
        let names: BTreeSet<_> = listing.names.iter().collect();
        let mut candidates = Vec::from_iter(names.iter().filter_map(|&name| {
            let edit = resolver.resolve(&CounterForm::Mutant(name.clone()), "", &files).ok()?;
            Some(Candidate { name: name.clone(), sweep: MutantName::parse(name)?.sweep(), edit })
        }));
        candidates.sort_by(|a, b| a.edit.cmp(&b.edit));
        let (origin, lost) = (&listing.origin, names.len() - candidates.len());
        ensure!(!candidates.is_empty() || lost == 0, "no mutant from {origin} fits today's code");
        let lost =
            if lost > 0 { format!("; {lost} more do not fit today's code") } else { "".into() };
        progress("Found", &format!("{} in {origin}{lost}", count(candidates.len(), "mutant")));
        let base = path_from(&workspace.root, home);
        drop(files);
        Ok(Self { project, workspace, snapshot, base, candidates })
    }

    /// Tries each check against the mutants within its reach.
    pub fn suggest<'c>(
        &self,
        wanted: &[(&'c Clause, &'c Check)],
        jobs: Option<NonZeroUsize>,
        progress: Progress,
    ) -> Result<Vec<Findings<'c>>> {
        let setup = Setup {
            judge: None,
            workspace: &self.workspace,
            environment: &self.project.environment()?,
            snapshot: &self.snapshot,
            meter: &Meter::detect(),
            project_dir: &self.project.home.dir,
            strategy: Strategy::Sift,
            // No energy is reported, so no step needs the machine to itself.
            jobs: jobs.or(std::thread::available_parallelism().ok()),
            shim: std::env::current_exe().context("could not find this program's own path")?,
        };
        let trials = Trials { setup, candidates: &self.candidates, progress };
        let files = Files::new(&self.snapshot);
        let outline = Outline::new(&files, self.workspace.crate_roots());
        let checks: Vec<_> = wanted.iter().map(|&(_, check)| check).collect();
        let reach = trials.survey(&outline, &checks)?;

        let untried = |at| (at, CounterRun::new("", CounterOutcome::NotRun));
        let mut runs: Vec<Runs> =
            reach.into_iter().map(|own| Ok(own?.into_iter().map(untried).collect())).collect();
        let mut places = vec![String::new(); checks.len()];
        for strategy in [Strategy::Sift, Strategy::Rebuild] {
            let (indices, open): (Vec<_>, Vec<_>) = (runs.iter().enumerate())
                .filter_map(|(index, own)| {
                    let next = self.next(strategy, wanted[index], own.as_ref().ok()?);
                    (!next.is_empty()).then_some((index, (checks[index], next)))
                })
                .unzip();
            let results = trials.attempt(strategy, &open)?;
            for ((index, (_, tried)), result) in indices.into_iter().zip(open).zip(results) {
                match (result, &mut runs[index]) {
                    (Ok(CheckRun { counters, location, .. }), Ok(own)) => {
                        own.extend(tried.into_iter().zip(counters));
                        places[index] = location.unwrap_or_default();
                    }
                    (result, own) => *own = result.map(|_| BTreeMap::new()),
                }
            }
        }
        let all = wanted.iter().zip(runs).zip(places);
        Ok(all.map(|((&wanted, runs), place)| self.findings(wanted, runs, &place)).collect())
    }

    /// The candidates that a check is tried against under this strategy.
    fn next(
        &self,
        strategy: Strategy,
        wanted: (&Clause, &Check),
        runs: &BTreeMap<usize, CounterRun>,
    ) -> Vec<usize> {
        let is_untried =
            |run: &CounterRun| (run.outcome, run.method) == (CounterOutcome::NotRun, None);
        let mut untried: Vec<_> =
            runs.iter().filter(|(_, run)| is_untried(run)).map(|(&at, _)| at).collect();
        if strategy == Strategy::Rebuild {
            let is_good = |run: &CounterRun| {
                run.outcome == CounterOutcome::Killed && !is_crash(run, |_| false)
            };
            let ranking = ranking(wanted);
            untried.sort_by_cached_key(|&at| {
                ranking.of(&self.candidates[at].name, self.candidates[at].sweep)
            });
            untried.truncate(if runs.values().any(is_good) { 0 } else { MOST_REBUILDS });
        }
        untried
    }

    /// `location` names the target that holds the check.
    fn findings<'c>(
        &self,
        (clause, check): (&'c Clause, &'c Check),
        runs: Runs,
        location: &str,
    ) -> Findings<'c> {
        let (runs, stumble) = match runs {
            Ok(runs) => (runs, None),
            Err(stumble) => (BTreeMap::new(), Some(stumble)),
        };
        let mut findings = Findings {
            check,
            clause: &clause.label,
            name: check.name(),
            outcome: stumble.as_ref().map_or(CheckOutcome::Passed, |it| it.outcome),
            unreached: if stumble.is_some() { 0 } else { self.candidates.len() - runs.len() },
            reason: stumble.as_ref().map(|it| it.reason.clone()),
            output: stumble.and_then(|it| it.output),
            killed: Vec::new(),
            survived: Vec::new(),
            undecided: 0,
        };
        let (files, mut resolver) = (Files::new(&self.snapshot), Resolver::default());
        let declared = check.counters.iter();
        let declared: Vec<_> =
            declared.flat_map(|it| resolver.resolve(&it.form, &self.base, &files)).collect();
        // A unit test shares its file with the code, so only an integration test is told by its file.
        let mutated: BTreeSet<_> = self.candidates.iter().flat_map(|it| it.edit.files()).collect();
        let is_product = |file: &str| location.contains(" test:") && mutated.contains(file);
        for (candidate, run) in runs {
            let Candidate { name, sweep, edit } = &self.candidates[candidate];
            let suggestion = |crashed| Suggestion {
                candidate,
                name: name.clone(),
                sweep: *sweep,
                diff: edit.diff().to_owned(),
                crashed,
                declared: declared.iter().any(|known| known.is_like(edit, &files)),
            };
            match (run.outcome, run.entered) {
                (CounterOutcome::Killed, _) => {
                    findings.killed.push(suggestion(is_crash(&run, is_product)));
                }
                (CounterOutcome::Survived, Some(false)) => findings.unreached += 1,
                (CounterOutcome::Survived, _) => findings.survived.push(suggestion(false)),
                _ => findings.undecided += 1,
            }
        }
        let ranking = ranking((clause, check));
        for list in [&mut findings.killed, &mut findings.survived] {
            list.sort_by_cached_key(|it| (it.crashed, ranking.of(&it.name, it.sweep)));
        }
        findings
    }

    /// How to write a suggestion down so that it lasts: by its name alone where that is
    /// unambiguous, else by the text around it, and by its position only when neither will do.
    pub fn amendment(&self, suggestion: &Suggestion) -> Result<Amendment> {
        let Candidate { name, edit, .. } = &self.candidates[suggestion.candidate];
        let name = MutantName::parse(name).context("the mutant has no name")?;
        let file = path_from(&self.project.home.dir, &self.workspace.root.join(name.file));
        let placed = MutantName { file: &file, ..name };
        let (files, short) = (Files::new(&self.snapshot), placed.unplaced().to_string());
        let form = CounterForm::Mutant(short.clone());
        if Resolver::default().resolve(&form, &self.base, &files).as_ref() == Ok(edit) {
            return Ok(Amendment::Add { name: None, form });
        }
        Ok(match edit.as_find_and_replace(&files) {
            Some((find, replace)) => Amendment::Add {
                name: Some(short),
                form: CounterForm::Replace { file, find, replace },
            },
            None => Amendment::Add { name: None, form: CounterForm::Mutant(placed.to_string()) },
        })
    }
}

fn ranking((clause, check): (&Clause, &Check)) -> Ranking {
    Ranking::about(&format!("{} {}", clause.text, check.name()))
}
