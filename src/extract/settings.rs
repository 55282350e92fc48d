//! What `[spec]` says about where the clauses are and which of them count.

use super::Convention;
use crate::diagnostic::{Place, Source};

/// The `[spec]` table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecConfig {
    /// Files or globs, as written: relative to `harvest.toml`.
    pub paths: Vec<String>,
    /// Where `path` is written, or else the nearest thing to it.
    pub place: Place,
    /// How the files mark their clauses.
    pub convention: Convention,
    /// Replaces the intent that the document gives.
    pub intent: Option<String>,
    /// The file that these settings came from, for quoting in diagnostics.
    pub source: Option<Source>,
}

impl Default for SpecConfig {
    fn default() -> Self {
        Self {
            paths: vec!["SPEC.md".to_owned()],
            place: Place { file: "harvest.toml".to_owned(), span: 0..0, line: 1 },
            convention: Convention::default(),
            intent: None,
            source: None,
        }
    }
}
