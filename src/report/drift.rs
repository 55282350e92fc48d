//! The partition of §4.1, as JSON and for the terminal.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::text::{BAD, GOOD, NAME, WEAK, count, inert, word_diff};
use crate::standard::{Address, Change, Clause, Drift};

/// The five classes and the two sets. It displays with colours.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DriftReport {
    /// Only labels and order changed.
    pub editorial: bool,
    /// Same obligation, same label.
    pub kept: Vec<Drifted>,
    /// Same obligation, new label.
    pub relabelled: Vec<Drifted>,
    /// Same label, another obligation.
    pub reworded: Vec<Drifted>,
    /// Only in the later revision.
    pub added: Vec<Drifted>,
    /// Only in the earlier revision.
    pub removed: Vec<Drifted>,
    /// The obligations whose evidence no longer applies.
    pub invalidated: BTreeSet<Address>,
    /// The obligations that start without evidence.
    pub unevidenced: BTreeSet<Address>,
}

/// One clause of the partition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Drifted {
    /// As it last stood.
    #[serde(flatten)]
    pub clause: Clause,
    /// Its obligation.
    pub obligation: Address,
    /// As it stood before, if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<Clause>,
    /// The change of text, as `[-old-]{+new+}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

impl From<Drift> for DriftReport {
    fn from(drift: Drift) -> Self {
        let plain = |clause: Clause| Drifted {
            obligation: clause.obligation(),
            clause,
            was: None,
            diff: None,
        };
        let changed = |Change { before, after }| Drifted {
            diff: (before.text != after.text).then(|| word_diff(&before.text, &after.text, false)),
            was: Some(before),
            ..plain(after)
        };
        Self {
            editorial: drift.is_editorial(),
            invalidated: drift.invalidated(),
            unevidenced: drift.unevidenced(),
            kept: drift.kept.into_iter().map(plain).collect(),
            relabelled: drift.relabelled.into_iter().map(changed).collect(),
            reworded: drift.reworded.into_iter().map(changed).collect(),
            added: drift.added.into_iter().map(plain).collect(),
            removed: drift.removed.into_iter().map(plain).collect(),
        }
    }
}

impl Display for DriftReport {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let classes = [
            ("reworded", WEAK, &self.reworded),
            ("removed", BAD, &self.removed),
            ("added", WEAK, &self.added),
            ("relabelled", GOOD, &self.relabelled),
        ];
        for (class, style, clauses) in classes {
            for Drifted { clause, was, .. } in clauses {
                let what = match was {
                    Some(was) if was.label != clause.label => format!("was {}", inert(&was.label)),
                    Some(was) => marked(was, clause),
                    None => inert(&clause.text),
                };
                writeln!(
                    out,
                    "{style}{class:>12}{style:#} {NAME}{}{NAME:#}  {what}",
                    inert(&clause.label)
                )?;
            }
        }
        writeln!(out, "{GOOD}{:>12}{GOOD:#} {}\n", "kept", count(self.kept.len(), "clause"))?;
        for (set, others) in [("Invalidated", &self.removed), ("Unevidenced", &self.added)] {
            let labels: Vec<_> =
                self.reworded.iter().chain(others).map(|it| &*it.clause.label).collect();
            let labels = if labels.is_empty() { "nothing".to_owned() } else { labels.join(", ") };
            writeln!(out, "{NAME}{set:>12}{NAME:#} {}", inert(&labels))?;
        }
        Ok(())
    }
}

/// A coloured word diff of two wordings on one line, with their kinds if those differ.
pub fn marked(before: &Clause, after: &Clause) -> String {
    let wording = |clause: &Clause| match before.kind == after.kind {
        true => inert(&clause.text),
        false => format!("{}: {}", clause.kind, inert(&clause.text)),
    };
    word_diff(&wording(before), &wording(after), true)
}
