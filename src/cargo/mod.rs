//! Cargo: the workspace that it describes, the builds that it makes, and what those builds read.

mod build;
mod environment;
mod forget;
mod included;
mod launcher;
mod leftovers;
mod libraries;
mod notebook;
mod outcome;
mod seed;
mod units;
mod workspace;

pub use build::{Builder, Selection};
pub use environment::Environment;
pub use forget::forget_local_builds;
pub use launcher::Launcher;
pub use leftovers::clear_leftovers;
pub use libraries::Libraries;
pub use notebook::{Compilation, Notebook, question};
pub use outcome::{BuildFailure, BuildReport, CompileError, LocalArtifact};
pub use seed::seed;
pub use units::Units;
pub use workspace::{Member, TestTarget, Workspace};
