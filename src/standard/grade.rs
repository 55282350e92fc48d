//! The two axes of a verdict: how strong the evidence is, and how independent its reporter.

use serde::{Deserialize, Serialize};

use super::spelling::spelled;

spelled! {
    /// A rung of the evidence ladder (§2.5).
    pub enum Grade {
        /// The implementer claims that it is done.
        E0 = "E0",
        /// A second party read the artifact against the clause.
        E1 = "E1",
        /// A named check ran and passed.
        E2 = "E2",
        /// The same check is on record failing against a counter-artifact.
        E3 = "E3",
        /// No input violates it, under a formalization that somebody independent checked.
        E4 = "E4",
    }
}

impl Grade {
    /// The rung's name in the standard.
    pub const fn name(self) -> &'static str {
        match self {
            Self::E0 => "cited",
            Self::E1 => "reviewed",
            Self::E2 => "exercised",
            Self::E3 => "falsifiable",
            Self::E4 => "proved",
        }
    }
}

spelled! {
    /// How independent of the work the reporting party is (§2.8).
    pub enum Attestation {
        /// The reporter did some of the work.
        A0 = "A0",
        /// The reporter did none of the work.
        A1 = "A1",
        /// Two parties, one of them independent, reported the same check alike.
        A2 = "A2",
    }
}

impl Attestation {
    /// The level's name in the standard.
    pub const fn name(self) -> &'static str {
        match self {
            Self::A0 => "self-attested",
            Self::A1 => "independent",
            Self::A2 => "reproduced",
        }
    }
}

/// What every owed clause must reach for conformance (§3.4); E3 and A0 by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bar {
    /// The lowest grade that will do.
    pub grade: Grade,
    /// The lowest attestation that will do.
    pub attestation: Attestation,
}

impl Default for Bar {
    fn default() -> Self {
        Self { grade: Grade::E3, attestation: Attestation::A0 }
    }
}

impl Bar {
    /// Whether both axes reach it. An absent attestation satisfies A0 and nothing higher.
    pub fn is_reached_by(self, grade: Option<Grade>, attestation: Option<Attestation>) -> bool {
        grade >= Some(self.grade) && attestation.unwrap_or(Attestation::A0) >= self.attestation
    }
}
