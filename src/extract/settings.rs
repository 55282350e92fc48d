//! What `[spec]` says about where the clauses are and which of them count.

use std::collections::BTreeSet;

use super::{Convention, Level};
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
    /// The sections that count, by number or title, each with its place; empty for all.
    pub sections: Vec<(String, Place)>,
    /// The levels that count; empty for all.
    pub levels: BTreeSet<Level>,
    /// The clauses that do not count.
    pub exclude: Vec<Exclude>,
    /// What becomes of clauses that state one obligation.
    pub duplicates: Duplicates,
    /// Whether labels open with their file's name. Unset, only `numbered` ones of several files do.
    pub prefix_labels: Option<bool>,
    /// The file that these settings came from, for quoting in diagnostics.
    pub source: Option<Source>,
}

/// A clause that the project does not answer for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exclude {
    /// Its label.
    pub label: String,
    /// Why, in the author's words.
    pub reason: String,
    /// Where the exclusion is written.
    pub place: Place,
}

/// What becomes of clauses that state one obligation, which no specification may hold (§2.1).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Duplicates {
    /// They are an error.
    #[default]
    Refuse,
    /// The first stands for all, and the scope lists the others.
    Merge,
    /// All stay owed, and each one's text opens with its headings.
    Distinguish,
}

impl Default for SpecConfig {
    fn default() -> Self {
        Self {
            paths: vec!["SPEC.md".to_owned()],
            place: Place::start_of("harvest.toml"),
            convention: Convention::default(),
            intent: None,
            sections: Vec::new(),
            levels: BTreeSet::new(),
            exclude: Vec::new(),
            duplicates: Duplicates::default(),
            prefix_labels: None,
            source: None,
        }
    }
}
