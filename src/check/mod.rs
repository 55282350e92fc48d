//! The kinds of check, behind one interface: look at a tree once, and say what was seen.

mod command;
mod doctest;
mod file;
mod files;
mod grep;
mod harnessed;
mod http;
pub mod judge;
mod kani;
mod libtest;
mod packet;
mod program;
mod schema;
mod statement;
mod symbol;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;

pub use doctest::Doctests;
pub use libtest::{Listing, Test};
pub use statement::{Statement, Unstated};

use crate::mapping::{Check, CheckKind, JudgeCheck, Rule};
use crate::process::{Finished, Limit};
use crate::standard::{CounterRun, Cover, Exhibit, Proof};
use crate::tree::Standing;

/// How a check is reached.
pub enum Approach<'a> {
    /// As the test of this name, in a cargo target that is looked up and built first.
    Listed(&'a str),
    /// With nothing but the tree.
    Direct(Box<dyn Probe>),
    /// By asking a model, once, about the artifact alone.
    Judged(&'a JudgeCheck),
}

impl<'a> Approach<'a> {
    /// The approach that a check's kind calls for. It costs next to nothing.
    pub fn of(check: &'a Check) -> Self {
        match &check.kind {
            CheckKind::Rule(rule) => Self::Direct(match rule.clone() {
                Rule::File(rule) => Box::new(rule),
                Rule::Grep(rule) => Box::new(rule),
                Rule::Command(rule) => Box::new(rule),
                Rule::Symbol(rule) => Box::new(rule),
                Rule::Schema(rule) => Box::new(rule),
                Rule::Http(rule) => Box::new(rule),
            }),
            CheckKind::Judge(judge) => Self::Judged(judge),
            CheckKind::Packet(source) => Self::Direct(Box::new(source.clone())),
            CheckKind::Test(name) | CheckKind::Proof(name) => Self::Listed(name),
            CheckKind::Kani(name) => Self::Direct(Box::new(kani::Kani {
                harness: name.clone(),
                build: check.build.clone(),
            })),
        }
    }
}

/// One check, ready to be observed on the artifact or on a counter-artifact.
pub trait Probe: Send + Sync {
    /// Observes once. An error is a fault of the machine, and ends the harvest.
    fn observe(&self, site: &dyn Site) -> Result<Observation>;

    /// The time that it may take on any code, where that does not follow from its first run.
    fn budget(&self) -> Option<Duration> {
        None
    }
}

/// The scratch copy in which a check is observed. It does not tell whether it holds an edit.
pub trait Site: Sync {
    /// The copy of the folder that holds `harvest.toml`.
    fn directory(&self) -> &Path;

    /// A command that starts the check's cargo target, to be given the harness's arguments.
    fn target(&self) -> Result<Command>;

    /// A command that starts any program in [`Self::directory`].
    fn command(&self, program: &str) -> Command;

    /// Runs a command with the check's environment and limits, metered and observed.
    fn run(&self, command: Command) -> Result<Finished>;

    /// As [`Self::run`], for a program of the user's. The inner error is one that did not start.
    fn attempt(&self, command: Command, part: Part<'_>) -> Result<std::io::Result<Finished>>;

    /// Removes what earlier runs built from the project's files. Only for a rule that starts
    /// programs, which has a target directory of its own.
    fn forget_builds(&self) -> Result<()>;

    /// How long one run may take.
    fn time_limit(&self) -> Duration;

    /// What a path from [`Self::directory`] is to the artifact.
    fn standing(&self, path: &Path) -> Standing;

    /// Marks a file as part of the check itself, which no counter-artifact may edit.
    fn rely_on(&self, path: &Path);

    /// Under an edit, caps the lints of whatever cargo builds for this command.
    fn cap_lints(&self, command: &mut Command);

    /// A path at which nothing exists, outside all that is observed. It is removed afterwards.
    fn spare_path(&self) -> PathBuf;

    /// To be called before the probe itself looks at, or lists, a path from [`Self::directory`].
    /// Returns where it is, and makes it part of the footprint whether or not it exists.
    fn look(&self, path: &Path, listed: bool) -> PathBuf;

    /// Does work in our own process as one metered step.
    fn metered(&self, work: &mut dyn FnMut()) -> Result<()>;
}

/// The part that a program plays in an observation.
#[derive(Clone, Copy, Debug)]
pub enum Part<'a> {
    /// It runs to its end, under the check's limits.
    Check,
    /// It prepares for the check, and may take as long as a cold build.
    Build,
    /// It runs under the check's limits until this is set.
    Server(&'a AtomicBool),
}

/// How one observation ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The check was seen to run and pass.
    Passed,
    /// The check was seen to run and fail, perhaps by this fatal signal.
    Failed(Option<u8>),
    /// The check did not pass, but for this reason that is not known to be a real failure. It
    /// fails its clause, and kills nothing.
    Unmet(String),
    /// Something that the check itself builds did not compile.
    Unbuildable,
    /// There is no result, for this reason.
    NotRun(String),
    /// The check went over a limit.
    Over(String),
}

impl From<Limit> for Verdict {
    fn from(limit: Limit) -> Self {
        Self::Over(limit.to_string())
    }
}

/// What one observation showed.
#[derive(Clone, Debug)]
pub struct Observation {
    /// How it ended.
    pub verdict: Verdict,
    /// What the check said, for a person to read.
    pub output: String,
    /// What it examined or produced.
    pub exhibits: Vec<Exhibit>,
    /// Counter-artifacts that the check brought along and tried itself. They follow those declared.
    pub counters: Vec<CounterRun>,
    /// What a proof that passed established.
    pub proved: Option<Proved>,
    /// The input on which a proof failed.
    pub counterexample: Option<String>,
}

/// What a prover saw of a statement that holds.
#[derive(Clone, Debug)]
pub struct Proved {
    /// What it ranges over and how many values that is, where they were counted.
    pub domain: Option<(String, u64)>,
    /// Every cover that it declares.
    pub covers: Vec<Cover>,
}

impl Proved {
    /// The proof of this statement, with no cross-check yet.
    pub fn of(self, statement: &Statement) -> Proof {
        let (domain, domain_size) = self.domain.unzip();
        let (statement, covers) = (statement.address, self.covers);
        Proof { statement, domain, domain_size, covers, cross_check: None }
    }
}

impl Observation {
    /// An observation with no exhibits.
    pub fn new(verdict: Verdict, output: impl Into<String>) -> Self {
        Self {
            verdict,
            output: output.into(),
            exhibits: Vec::new(),
            counters: Vec::new(),
            proved: None,
            counterexample: None,
        }
    }
}

/// What it means that a check's process died of a signal after the check had started.
fn died_of(signal: u8, stderr: &str) -> Verdict {
    // Illegal instruction, trap, abort, bus error (7 on Linux, 10 elsewhere), arithmetic, memory.
    let bus_error = if cfg!(target_os = "linux") { 7 } else { 10 };
    if stderr.contains("memory allocation of") {
        Verdict::Over("it asked for more memory than it could get".into())
    } else if [4, 5, 6, bus_error, 8, 11].contains(&signal) {
        Verdict::Failed(Some(signal))
    } else {
        Verdict::NotRun(format!("it was stopped from outside, by signal {signal}"))
    }
}
