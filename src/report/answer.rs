//! What a clause's checks said, as one word that stands beside its grade.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::ClauseResult;
use crate::standard::CheckOutcome;

/// What a clause's checks said of today's code. The grade says how much that is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// A check was seen to fail, or a non-goal was built.
    Fail,
    /// It has no check, one of them gave no result, or its evidence is flagged.
    Unverifiable,
    /// It has checks, and every one was seen to pass.
    Pass,
}

impl Answer {
    /// Every answer, worst first.
    pub const ALL: [Self; 3] = [Self::Fail, Self::Unverifiable, Self::Pass];

    pub(super) fn of(clause: &ClauseResult, flagged: bool) -> Option<Self> {
        use CheckOutcome::{Failed, Flaky, Passed};
        let outcomes = || clause.checks.iter().map(|check| check.outcome);
        if !clause.kind.is_owed() {
            return (!clause.passed).then_some(if flagged {
                Self::Fail
            } else {
                Self::Unverifiable
            });
        }
        Some(if outcomes().any(|outcome| matches!(outcome, Failed | Flaky)) {
            Self::Fail
        } else if flagged || clause.checks.is_empty() || outcomes().any(|it| it != Passed) {
            Self::Unverifiable
        } else {
            Self::Pass
        })
    }
}

impl Display for Answer {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Fail => "fail",
            Self::Unverifiable => "unverifiable",
            Self::Pass => "pass",
        })
    }
}
