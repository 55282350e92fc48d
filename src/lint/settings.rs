//! The `[lint]` table.

use super::FULL_SCORE;
use crate::extract::Convention;
use crate::mapping::reader::{Field, Table};

const DEFAULT_MINIMUM: u32 = 80;

/// How clauses are scored, and whether a harvest asks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LintConfig {
    /// The score that the document has to reach.
    pub minimum: u32,
    /// Whether a harvest stops under the minimum. Unset, the convention decides.
    pub gate: Option<bool>,
    /// More vague terms.
    pub vague: Vec<String>,
    /// Terms that are precise in this project.
    pub allow: Vec<String>,
}

impl Default for LintConfig {
    fn default() -> Self {
        Self { minimum: DEFAULT_MINIMUM, gate: None, vague: Vec::new(), allow: Vec::new() }
    }
}

impl LintConfig {
    /// Reads the table.
    pub fn read(table: &mut Table<'_>) -> Option<Self> {
        let minimum = table.get("minimum").and_then(|field| field.whole(0..=FULL_SCORE));
        Some(Self {
            minimum: minimum.unwrap_or(DEFAULT_MINIMUM),
            gate: table.get("gate").and_then(Field::boolean),
            vague: table.list("vague").filter_map(Field::word).collect(),
            allow: table.list("allow").filter_map(Field::word).collect(),
        })
    }

    /// Whether it gates a harvest of a document under this convention.
    pub fn gates(&self, convention: Convention) -> bool {
        self.gate.unwrap_or(convention == Convention::Criterion)
    }
}
