//! Observes checks on the artifact and on their counter-artifacts, in scratch copies.
//!
//! Each part is plain blocking code on a thread of its own, and a gate bounds how many child
//! processes run at once. Findings go by channel to the caller's thread, which tallies them.

mod arms;
mod baseline;
mod bench;
mod dependencies;
mod gate;
mod isolation;
mod judge;
mod lookup;
mod pace;
mod plain;
mod rebuild;
mod recompile;
mod rules;
mod session;
mod site;
mod switch;
mod tally;
mod work;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::Result;

use crate::cargo::{Environment, Workspace};
use crate::check::judge::Judge;
use crate::counter::Edit;
use crate::mapping::{Check, CounterForm};
use crate::meter::Meter;
use crate::standard::{Address, CheckOutcome, CheckRun, Energy, Exhibit, Footprint, ModelReview};
use crate::tree::Snapshot;
use session::Session;
use tally::Tally;
pub use work::Files;
use work::Work;

/// How counter-artifacts are put in place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// By the switch build wherever that is faithful, and by a rebuild elsewhere.
    #[default]
    Auto,
    /// Each by a rebuild of the literal edit.
    Rebuild,
    /// For suggestions: as `Rebuild`, in one copy that is kept for surveys.
    Survey,
    /// For suggestions: by a switch build of its own, with little patience. What would need a
    /// rebuild is left `not-run`, with no method.
    Sift,
}

/// What the engine works with.
#[derive(Clone, Debug)]
pub struct Setup<'a> {
    /// The workspace.
    pub workspace: &'a Workspace,
    /// Its toolchain and settings.
    pub environment: &'a Environment,
    /// Its files.
    pub snapshot: &'a Snapshot,
    /// The source of energy figures.
    pub meter: &'a Meter,
    /// The folder that holds `harvest.toml`.
    pub project_dir: &'a Path,
    /// How counter-artifacts are put in place.
    pub strategy: Strategy,
    /// How many steps run at once. When absent: one under a counter, else one more than the cores.
    pub jobs: Option<NonZeroUsize>,
    /// A program whose `main` starts with [`crate::process::init`].
    pub shim: PathBuf,
    /// The user's model. Without one, a `judge` check decides nothing.
    pub judge: Option<&'a Judge>,
}

/// The checks of one clause that are to be observed.
#[derive(Clone, Debug)]
pub struct ClauseJob<'a> {
    /// The clause's text.
    pub text: &'a str,
    /// Its checks run in order, and stop at the first that does not pass.
    pub ordered: bool,
    /// The checks. A judge waits for all before it, so judges come last.
    pub checks: Vec<&'a Check>,
}

/// Something that happened.
#[derive(Debug)]
pub enum Event {
    /// A long step has begun.
    Step {
        /// Such as `Building`.
        verb: &'static str,
        /// What it is done to.
        subject: String,
    },
    /// Every check of a clause is done.
    Clause {
        /// Its position among the jobs.
        index: usize,
        /// In the job's order.
        checks: Vec<Observed>,
    },
}

/// What was seen of one check.
#[derive(Clone, Debug)]
pub struct Observed {
    /// Its pass with what each counter-artifact did, or why there was no pass.
    pub result: Result<CheckRun, Stumble>,
    /// Empty when reads were not observed.
    pub footprints: Vec<Arc<Footprint>>,
    /// The state that it was seen in.
    pub artifact: Address,
    /// Absent when nothing ran for it.
    pub energy: Option<Energy>,
    /// The part of `energy` that is its share of steps done for several checks.
    pub shared: Option<Energy>,
    /// The most checks that one such step was split among.
    pub shared_among: usize,
}

/// Why a check did not pass.
#[derive(Clone, Debug)]
pub struct Stumble {
    /// What became of it.
    pub outcome: CheckOutcome,
    /// In one line.
    pub reason: String,
    /// What the check or the compiler printed.
    pub output: Option<String>,
    /// What it examined or produced.
    pub exhibits: Vec<Exhibit>,
    /// What a judge answered.
    pub model: Option<Box<ModelReview>>,
}

impl Stumble {
    fn new(outcome: CheckOutcome, reason: impl Into<String>) -> Self {
        Self { outcome, reason: reason.into(), output: None, exhibits: Vec::new(), model: None }
    }
}

/// Observes the checks, calls `on` as things happen, and returns all the energy that was spent.
///
/// An error means that the harvest could not run. Clauses reported before it still stand.
pub fn observe(
    setup: Setup,
    clauses: &[ClauseJob],
    on: &mut dyn FnMut(Event) -> Result<()>,
) -> Result<Option<Energy>> {
    observe_prepared(setup, clauses, &Prepared::new(), on)
}

/// Edits that the caller has already made, by the counter-artifact that stands for each.
pub type Prepared = BTreeMap<CounterForm, Edit>;

/// As [`observe`], taking edits from `prepared` where it has them.
pub fn observe_prepared(
    setup: Setup,
    clauses: &[ClauseJob],
    prepared: &Prepared,
    on: &mut dyn FnMut(Event) -> Result<()>,
) -> Result<Option<Energy>> {
    let work = Work::plan(&setup, clauses, prepared)?;
    let (findings, found) = mpsc::channel();
    let session = Session::start(&setup, &work, findings, on)?;
    let mut tally = Tally::new(&setup, &work, clauses);
    thread::scope(|scope| {
        scope.spawn(|| session.run());
        for finding in found {
            let Some(events) = tally.take(finding) else { break };
            let signs = events.iter().any(|event| matches!(event, Event::Clause { .. }));
            let _pause = signs.then(|| session.pause_readings());
            if let Err(error) = events.into_iter().try_for_each(&mut *on) {
                session.halt(error);
            }
        }
    });
    session.finish()?;
    Ok(tally.spent())
}
