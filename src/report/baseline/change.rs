//! One difference from the baseline, and a person's word that it is meant.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use serde::Serialize;

use crate::report::facts::Excerpt;
use crate::standard::spelled;

spelled! {
    /// What differs from the baseline, in the order in which changes are listed.
    pub enum ChangeKind {
        /// A grade fell, a check no longer passes, or a counter-artifact is no longer killed.
        Worse = "worse",
        /// A clause's attestation fell.
        LessAttested = "less-attested",
        /// A flag is raised that was not.
        Flagged = "flagged",
        /// A clause is gone.
        Removed = "removed",
        /// A clause has another text or kind.
        Reworded = "reworded",
        /// A clause was left out, or the scope was narrowed.
        Excluded = "excluded",
        /// A check is gone.
        CheckDropped = "check-dropped",
        /// Another check stands in its place, or its declaration changed.
        CheckSwapped = "check-swapped",
        /// A counter-artifact is gone.
        CounterDropped = "counter-dropped",
        /// Another edit stands in its place.
        CounterSwapped = "counter-swapped",
        /// The bar is lower on either axis.
        BarLowered = "bar-lowered",
        /// More keys count, or keys that were one party no longer are.
        TrustWidened = "trust-widened",
        /// A grade rests on a key that the baseline does not know.
        NewSigner = "new-signer",
        /// A clause is new.
        Added = "added",
        /// A grade rose.
        Better = "better",
    }
}

/// One difference from the baseline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    /// What differs.
    pub kind: ChangeKind,
    /// The clause's label today, or its last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clause: Option<String>,
    /// The same in words.
    pub message: String,
    /// The earlier text, or the lines of the earlier edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// Today's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// Whether it fails the gate.
    pub blocks: bool,
    /// It would have, but for an [`Allowance`].
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub allowed: bool,
}

impl Change {
    /// A change that fails the gate, to be filled in with struct update syntax.
    pub(super) fn new(kind: ChangeKind, clause: Option<&str>, message: String) -> Self {
        let clause = clause.map(str::to_owned);
        Self { kind, clause, message, before: None, after: None, blocks: true, allowed: false }
    }

    /// Such as `S2 reworded`.
    pub fn title(&self) -> String {
        let clause = self.clause.as_ref().map(|label| format!("{label} ")).unwrap_or_default();
        format!("{clause}{}{}", self.kind, if self.allowed { " (allowed)" } else { "" })
    }

    /// What stood there and what stands there now, as a diff.
    pub(in crate::report) fn excerpt(&self) -> Option<Excerpt> {
        let [before, after] = [&self.before, &self.after]
            .map(|side| side.iter().flat_map(|side| side.lines()).collect::<Vec<_>>());
        let shared = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
        let parts =
            [("  ", &before[..shared]), ("- ", &before[shared..]), ("+ ", &after[shared..])];
        let text: String = parts
            .into_iter()
            .flat_map(|(mark, lines)| lines.iter().flat_map(move |line| [mark, line, "\n"]))
            .collect();
        (!text.is_empty()).then_some(Excerpt { text, is_diff: true })
    }
}

/// A kind of change that is meant, anywhere or on one clause: `KIND` or `KIND:LABEL`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Allowance {
    pub(super) kind: ChangeKind,
    pub(super) clause: Option<String>,
}

impl FromStr for Allowance {
    type Err = crate::standard::UnknownWord;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, clause) =
            text.split_once(':').map_or((text, None), |(kind, label)| (kind, Some(label)));
        Ok(Self { kind: kind.parse()?, clause: clause.map(str::to_owned) })
    }
}

impl Display for Allowance {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.kind)?;
        self.clause.iter().try_for_each(|label| write!(out, ":{label}"))
    }
}
