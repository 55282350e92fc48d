//! Counter-artifacts: from a declared edit to its splices, and from many edits to one switched source.
//!
//! Everything here is pure. Paths are relative to the workspace root and written with `/`.

mod arm;
mod attribute;
mod body;
mod closure;
mod diff;
mod edit;
mod guard;
mod items;
mod links;
mod map;
mod mutant;
mod opaque;
mod outline;
mod part;
mod patch;
mod path;
mod plain;
mod regions;
mod replace;
mod restate;
mod runtime;
mod survey;
mod syntax;
mod tokens;
mod weave;
mod writer;

pub use arm::{Arm, NeedsRebuild};
pub use edit::Edit;
pub use mutant::{MutantName, Sweep};
pub use outline::{CrateRoot, Outline, Role};
pub use runtime::{ARM_VARIABLE, ENTERED_VARIABLE, NOT_ENTERED};
pub use survey::{SURVEY_VARIABLE, Survey};
pub use syntax::read_syntax;
pub use weave::{Weave, weave, weave_rounds};

use crate::mapping::CounterForm;

/// The unedited files of a workspace.
pub trait Sources: Sync {
    /// A file's content, if there is such a file.
    fn read(&self, path: &str) -> Option<Vec<u8>>;
    /// Every file.
    fn paths(&self) -> Vec<String>;
    /// The path with symlinks resolved; `None` when it leaves the workspace.
    fn resolve(&self, path: &str) -> Option<String>;
}

/// Why a counter-artifact cannot be tried.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Inapplicable {
    /// One line: the cause and its remedy.
    pub reason: String,
    /// The text that comes closest to what was asked for, with its place.
    pub nearest: Option<String>,
}

impl Inapplicable {
    fn because(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), nearest: None }
    }
}

/// Turns a declared counter-artifact into an edit. `base` is the folder of `harvest.toml`.
pub fn resolve(
    form: &CounterForm,
    base: &str,
    sources: &dyn Sources,
) -> Result<Edit, Inapplicable> {
    Resolver::default().resolve(form, base, sources)
}

/// Resolves many counter-artifacts against one set of sources, and parses each file only once.
#[derive(Default)]
pub struct Resolver(mutant::Mutants);

impl Resolver {
    /// As [`resolve`].
    pub fn resolve(
        &mut self,
        form: &CounterForm,
        base: &str,
        sources: &dyn Sources,
    ) -> Result<Edit, Inapplicable> {
        match form {
            CounterForm::Replace { file, find, replace } => {
                replace::resolve(&path::locate(base, file, sources)?, find, replace, sources)
            }
            CounterForm::Patch(file) => {
                patch::resolve(&path::locate(base, file, sources)?, base, sources)
            }
            CounterForm::Mutant(name) => self.0.resolve(name, base, sources),
        }
    }
}

#[cfg(test)]
mod tests;
