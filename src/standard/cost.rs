//! What the work and the evidence cost (§5).

use serde::{Deserialize, Serialize};

use super::{Address, Energy, Provenance, PublicKey, Verified, Work};

/// The scale of every ratio, since signed documents hold no floats.
pub const PARTS_PER_MILLION: u32 = 1_000_000;

/// The energy account, in microjoules. A figure that nothing fed is absent, never zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cost {
    /// Spent on work that cites one of this specification's obligations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub specified_work_uj: Option<u64>,
    /// Spent on work that cites none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unspecified_work_uj: Option<u64>,
    /// Spent on the evidence that counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence_uj: Option<u64>,
    /// The sum of the three.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_uj: Option<u64>,
    /// The weakest provenance among every figure that fed the total.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
    /// The specified part of the work's energy, rounded down (§5.2).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub specified_share_ppm: Option<u32>,
    /// The total over the owed clauses at E3 or better, rounded down. It is comparable only between
    /// evaluations of one specification address (§5.3).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uj_per_falsifiable: Option<u64>,
    /// The work that cites no obligation of this specification, by address.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unspecified_work: Vec<UnspecifiedWork>,
}

/// Work that the specification did not ask for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnspecifiedWork {
    /// The work's address.
    pub record: Address,
    /// What was done.
    pub name: String,
    /// Who did it.
    pub author: PublicKey,
    /// What it cost.
    pub energy: Energy,
}

impl Cost {
    pub(super) fn account(
        work: &[Verified<Work>],
        is_stated: impl Fn(&Address) -> bool,
        evidence: Option<Energy>,
        falsifiable: usize,
    ) -> Self {
        let (specified, unspecified): (Vec<&Verified<Work>>, Vec<_>) =
            work.iter().partition(|work| work.obligations.iter().any(&is_stated));
        let unspecified_work = unspecified.iter().map(|work| UnspecifiedWork {
            record: work.address(),
            name: work.name.clone(),
            author: work.author,
            energy: work.energy,
        });
        let [specified_energy, unspecified_energy] = [&specified, &unspecified]
            .map(|work| Energy::total(work.iter().map(|work| work.energy)));
        let total =
            Energy::total([specified_energy, unspecified_energy, evidence].into_iter().flatten());
        let amount = |energy: Option<Energy>| energy.map(|energy| energy.microjoules);
        Self {
            specified_work_uj: amount(specified_energy),
            unspecified_work_uj: amount(unspecified_energy),
            evidence_uj: amount(evidence),
            total_uj: amount(total),
            provenance: total.map(|total| total.provenance),
            specified_share_ppm: share(
                amount(specified_energy).unwrap_or(0),
                amount(unspecified_energy).unwrap_or(0),
            ),
            uj_per_falsifiable: amount(total).and_then(|uj| uj.checked_div(falsifiable as u64)),
            unspecified_work: unspecified_work.collect(),
        }
    }
}

fn share(part: u64, rest: u64) -> Option<u32> {
    let (part, rest) = (u128::from(part), u128::from(rest));
    (part * u128::from(PARTS_PER_MILLION)).checked_div(part + rest)?.try_into().ok()
}
