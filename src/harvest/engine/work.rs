//! The distinct things to run. Checks that name one test share its runs, and so do equal edits.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::gate::lock;
use super::lookup::{Lookup, Search};
use super::{ClauseJob, Prepared, Setup};
use crate::check::{Approach, Statement, Unstated};
use crate::counter::{Edit, Inapplicable, Resolver, Sources};
use crate::mapping::{Check, CounterForm};
use crate::standard::Address;
use crate::tree::{Snapshot, Spot, path_from};

/// Sets apart the copies of checks that start programs, whose builds must not mix with ours.
pub(super) const PROGRAM_LANE: &str = "-programs";

/// The snapshot's files, each read once.
pub struct Files<'a> {
    snapshot: &'a Snapshot,
    cache: std::sync::Mutex<HashMap<String, Option<Vec<u8>>>>,
}

impl<'a> Files<'a> {
    /// With none read yet.
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, cache: Default::default() }
    }
}

impl Sources for Files<'_> {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        lock(&self.cache).entry(path.into()).or_insert_with(|| self.snapshot.read(path)).clone()
    }

    fn paths(&self) -> Vec<String> {
        self.snapshot.files().collect()
    }

    fn resolve(&self, path: &str) -> Option<String> {
        self.snapshot.resolve(path)
    }
}

/// Notes the files on which it depends whether a counter-artifact applies.
struct Noting<'a>(&'a Files<'a>, std::sync::Mutex<Vec<Spot>>);

impl Sources for Noting<'_> {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        lock(&self.1).push(Spot::content(path));
        self.0.read(path)
    }

    fn paths(&self) -> Vec<String> {
        self.0.paths()
    }

    fn resolve(&self, path: &str) -> Option<String> {
        self.0.resolve(path)
    }
}

/// One check as the caller declared it.
pub(super) struct Task<'a> {
    pub check: &'a Check,
    pub subject: usize,
    /// For each counter-artifact, its trial.
    pub trials: Vec<Result<usize, Inapplicable>>,
    /// The files that its counter-artifacts are made from.
    pub spots: Vec<Spot>,
}

/// One thing to observe, whichever checks name it.
pub(super) struct Subject<'a> {
    pub check: &'a Check,
    pub search: Search,
    /// What it states, if it is a proof.
    pub statement: Option<Result<Statement, Unstated>>,
    /// The copies that it runs in.
    pub lane: usize,
    /// It runs only if these have passed.
    pub after: Vec<usize>,
    pub tasks: Vec<usize>,
    pub trials: Vec<usize>,
}

/// One subject under one edit.
pub(super) struct Trial {
    pub subject: usize,
    pub edit: Arc<Edit>,
    pub name: String,
    pub tasks: Vec<usize>,
}

pub(super) struct Work<'a> {
    pub files: Files<'a>,
    /// The folder of `harvest.toml`, from the workspace root.
    pub base: String,
    /// In the order of the clauses and their checks.
    pub tasks: Vec<Task<'a>>,
    pub subjects: Vec<Subject<'a>>,
    pub trials: Vec<Trial>,
    /// What each lane adds to the names of its copies. Most projects have one lane, which adds nothing.
    pub lanes: Vec<String>,
}

impl<'a> Work<'a> {
    pub(super) fn plan(
        setup: &'a Setup<'a>,
        clauses: &'a [ClauseJob<'a>],
        prepared: &Prepared,
    ) -> Result<Self> {
        let (files, mut resolver) = (Files::new(setup.snapshot), Resolver::default());
        let base = path_from(&setup.workspace.root, &dunce::canonicalize(setup.project_dir)?);
        let lookup = Lookup::new(setup, &base);
        let (mut tasks, mut subjects, mut trials, mut lanes) =
            (Vec::new(), Vec::<Subject>::new(), Vec::<Trial>::new(), Vec::new());
        let (mut subject_by_key, mut trial_by_key) = (HashMap::new(), HashMap::new());
        let mut edits: HashMap<Edit, Arc<Edit>> = HashMap::new();
        let mut mistakes = Vec::new();
        for clause in clauses {
            let mut earlier = Vec::new();
            for &check in &clause.checks {
                let task = tasks.len();
                let after: Vec<usize> = match check.judge() {
                    Some(_) => earlier.clone(),
                    None => {
                        earlier.last().copied().filter(|_| clause.ordered).into_iter().collect()
                    }
                };
                let key =
                    format!("{:?}", (&check.kind, &check.build, &check.env, check.timeout, &after));
                let subject = *subject_by_key.entry(key).or_insert_with(|| {
                    let statement = Statement::of(check, setup.workspace, &base, &files);
                    if let Some(Err(Unstated::Ambiguous(mistake))) = &statement {
                        mistakes.push(mistake.clone());
                    }
                    let search = match Approach::of(check) {
                        Approach::Listed(test) => lookup
                            .search(check, test)
                            .map(|search| statement.iter().fold(search, Search::for_proof)),
                        Approach::Direct(_) | Approach::Judged(_) => Ok(Search::default()),
                    };
                    let search = search
                        .map_err(|mistake| mistakes.push(mistake.to_string()))
                        .unwrap_or_default();
                    let lane = position_of(lane_name(check, &search), &mut lanes);
                    subjects.push(Subject {
                        check,
                        search,
                        statement,
                        lane,
                        after,
                        tasks: Vec::new(),
                        trials: Vec::new(),
                    });
                    subjects.len() - 1
                });
                subjects[subject].tasks.push(task);
                earlier.push(subject);

                let noting = Noting(&files, Default::default());
                let mut trial_of = |form: &CounterForm, name: &str| {
                    let edit = match prepared.get(form) {
                        Some(edit) => edit.clone(),
                        None => resolver.resolve(form, &base, &noting)?,
                    };
                    let edit =
                        edits.entry(edit).or_insert_with_key(|edit| Arc::new(edit.clone())).clone();
                    let trial =
                        *trial_by_key.entry((subject, Arc::as_ptr(&edit))).or_insert_with(|| {
                            subjects[subject].trials.push(trials.len());
                            trials.push(Trial {
                                subject,
                                edit,
                                name: name.into(),
                                tasks: Vec::new(),
                            });
                            trials.len() - 1
                        });
                    trials[trial].tasks.push(task);
                    Ok(trial)
                };
                let own_trials = check
                    .counters
                    .iter()
                    .map(|counter| trial_of(&counter.form, &counter.name))
                    .collect();
                // A file under another platform's `cfg` is never compiled, yet it is signed for.
                let stated = subjects[subject].statement.iter().flatten();
                lock(&noting.1).extend(stated.flat_map(|it| it.files.keys()).map(Spot::content));
                tasks.push(Task {
                    check,
                    subject,
                    trials: own_trials,
                    spots: std::mem::take(&mut lock(&noting.1)),
                });
            }
        }
        anyhow::ensure!(mistakes.is_empty(), "{}", mistakes.join("\n"));
        Ok(Self { files, base, tasks, subjects, trials, lanes })
    }

    /// The checks on whose behalf these trials run.
    pub(super) fn tasks_of(&self, trials: impl IntoIterator<Item = usize>) -> Vec<usize> {
        trials.into_iter().flat_map(|trial| self.trials[trial].tasks.iter().copied()).collect()
    }
}

fn lane_name(check: &Check, search: &Search) -> String {
    let choice = (
        &check.build.features,
        check.build.no_default_features,
        check.build.profile.as_deref().unwrap_or_default(),
    );
    if check.starts_programs() {
        PROGRAM_LANE.into()
    } else if search.needs_own_directory && choice != (&Vec::new(), false, "") {
        format!("-{}", &Address::of(&choice).to_hex()[..8])
    } else {
        String::new()
    }
}

fn position_of(name: String, names: &mut Vec<String>) -> usize {
    names.iter().position(|known| *known == name).unwrap_or_else(|| {
        names.push(name);
        names.len() - 1
    })
}
