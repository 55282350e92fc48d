//! The witness: one signed observation about one obligation at one artifact state (§2.4).

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::cost::PARTS_PER_MILLION;
use super::{
    Address, Anchor, CheckRun, Document, Energy, Exhibit, Means, ModelReview, SharedEnergy,
    VerifyError,
};

/// What somebody observed of an obligation. Its grade is computed, never stated.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Witness {
    /// The revision that it was made under.
    pub spec: Address,
    /// The obligation that it is about.
    pub obligation: Address,
    /// The artifact state that it was observed against.
    pub artifact: Address,
    /// The [`Footprint`](super::Footprint)s that it depended on; with none, the whole artifact.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub footprints: BTreeSet<Address>,
    /// What was observed.
    pub evidence: Evidence,
    /// What observing it cost; absent when nothing was metered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub energy: Option<Energy>,
    /// How much of that is a share of common builds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<SharedEnergy>,
    /// Orders records without a clock: see [`next_sequence`](super::next_sequence).
    pub sequence: u64,
    /// The [`Setback`](super::Setback)s of this obligation that this pass answers.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub clears: BTreeSet<Address>,
}

impl Witness {
    /// An unmetered witness of the whole artifact, to be filled in with struct update syntax.
    pub fn new(
        spec: Address,
        obligation: Address,
        artifact: Address,
        evidence: impl Into<Evidence>,
    ) -> Self {
        Self {
            spec,
            obligation,
            artifact,
            footprints: BTreeSet::new(),
            evidence: evidence.into(),
            energy: None,
            shared: None,
            sequence: 0,
            clears: BTreeSet::new(),
        }
    }
}

impl Document for Witness {
    fn preimage(&self, address: Address) -> Vec<u8> {
        [address, self.spec, self.obligation, self.artifact].map(|part| *part.as_bytes()).concat()
    }

    fn check_structure(&self) -> Result<(), VerifyError> {
        let refuse = |why| Err(VerifyError::Structure(why));
        if self.evidence.model().is_some_and(|model| model.confidence_ppm > PARTS_PER_MILLION) {
            return refuse("its model's confidence is over a million parts per million");
        }
        let Some(check) = self.evidence.check() else { return Ok(()) };
        if check.name.trim().is_empty() {
            return refuse("its check has no name");
        }
        let cross_check = check.proof.as_ref().and_then(|proof| proof.cross_check.as_ref());
        if cross_check.is_some_and(|cross_check| cross_check.verify().is_err()) {
            return refuse("the cross-check inside it does not verify");
        }
        Ok(())
    }
}

/// What a witness observed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// Its author says that the clause is implemented.
    Cited(Citation),
    /// Its author, or a model that they asked, read the artifact against the clause.
    Reviewed(Review),
    /// A named check ran and passed.
    Checked(Box<CheckRun>),
}

/// An implementer's claim.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Citation {
    /// Where or how it is implemented.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// A reading of the artifact against the clause.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Review {
    /// What the reviewer had to say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Present when a model did the reading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelReview>,
    /// What was read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exhibits: Vec<Exhibit>,
}

impl Evidence {
    /// Its kind, as a receipt names it.
    pub fn means(&self) -> Means {
        match self {
            Self::Cited(_) => Means::Citation,
            Self::Reviewed(_) => Means::Review,
            Self::Checked(check) => check.means,
        }
    }

    /// Its anchor, where its kind declares one.
    pub fn anchor(&self) -> Option<Anchor> {
        self.check().filter(|_| !self.is_testimony()).map(|check| check.anchor)
    }

    /// The check that ran, if one did.
    pub fn check(&self) -> Option<&CheckRun> {
        match self {
            Self::Checked(check) => Some(check),
            Self::Cited(_) | Self::Reviewed(_) => None,
        }
    }

    /// The model that gave it, if one did.
    pub fn model(&self) -> Option<&ModelReview> {
        match self {
            Self::Cited(_) => None,
            Self::Reviewed(review) => review.model.as_ref(),
            Self::Checked(check) => check.model.as_ref(),
        }
    }

    /// Whether it is somebody's word, a model's included, and not a mechanical result.
    pub fn is_testimony(&self) -> bool {
        matches!(self.means(), Means::Citation | Means::Review | Means::Judge)
            || self.model().is_some()
    }
}

impl From<Citation> for Evidence {
    fn from(citation: Citation) -> Self {
        Self::Cited(citation)
    }
}

impl From<Review> for Evidence {
    fn from(review: Review) -> Self {
        Self::Reviewed(review)
    }
}

impl From<CheckRun> for Evidence {
    fn from(check: CheckRun) -> Self {
        Self::Checked(Box::new(check))
    }
}
