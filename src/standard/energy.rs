//! Energy figures, which never travel without their provenance (§1.4).

use serde::{Deserialize, Serialize};

use super::spelling::spelled;

spelled! {
    /// How a figure was obtained, weakest first.
    pub enum Provenance {
        /// CPU time at a default wattage.
        Guessed = "guessed",
        /// Computed from a declared wattage, or one step's share of a reading that covers several.
        Modelled = "modelled",
        /// A counter read while nothing else of ours ran.
        Measured = "measured",
    }
}

/// An amount of energy and how it was obtained.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Energy {
    /// The amount.
    pub microjoules: u64,
    /// How it was obtained.
    pub provenance: Provenance,
}

impl Energy {
    /// The sum, graded by its weakest figure; absent when there is no figure.
    pub fn total(figures: impl IntoIterator<Item = Self>) -> Option<Self> {
        figures.into_iter().reduce(|sum, figure| Self {
            microjoules: sum.microjoules.saturating_add(figure.microjoules),
            provenance: sum.provenance.min(figure.provenance),
        })
    }

    /// Near-equal shares that sum exactly to this figure.
    pub fn split(self, shares: usize) -> impl Iterator<Item = Self> {
        let shares = shares as u64;
        (0..shares).map(move |index| Self {
            microjoules: self.microjoules / shares + u64::from(index < self.microjoules % shares),
            provenance: self.provenance,
        })
    }
}

/// The part of a witness's energy that is its share of builds that served several witnesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedEnergy {
    /// The share, which the witness's own figure already includes.
    pub microjoules: u64,
    /// Among how many witnesses the builds were split.
    pub among: u64,
}
