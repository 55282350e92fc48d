//! What a verification finds, in the contract's words.

use std::fmt;

use serde::Serialize;

use super::Unreadable;
use crate::standard::{Address, Exhibit, spelled};

spelled! {
    /// What a packet shows. A later one outranks an earlier one.
    pub enum Verdict {
        /// Every claim was computed again, and holds.
        Match = "MATCH",
        /// Something could not be computed.
        Unverifiable = "UNVERIFIABLE",
        /// Something was found to be wrong.
        Drift = "DRIFT",
    }
}

spelled! {
    /// The contract's failure codes.
    pub enum Code {
        /// A required field is absent or null.
        MissingRequiredField = "missing_required_field",
        /// A field has the wrong type, or a value outside its set.
        StateModelViolation = "state_model_violation",
        /// The packet was changed after it was hashed.
        PacketHashMismatch = "packet_hash_mismatch",
        /// The digest is not that of the embedded program.
        SourceDigestMismatch = "source_digest_mismatch",
        /// A claimed value is not the one that the samples give.
        InvariantValueMismatch = "invariant_value_mismatch",
        /// The run does not conserve energy.
        DriftExceedsTolerance = "drift_exceeds_tolerance",
        /// The method is unknown, or the samples give no figure.
        InvariantNotRecomputable = "invariant_not_recomputable",
        /// The run is empty.
        NoRunSamples = "no_run_samples",
        /// A tolerance is too wide to tell anything apart.
        ToleranceExceedsBound = "tolerance_exceeds_bound",
        /// The control does not break the invariant.
        NegativeControlConserved = "negative_control_conserved",
        /// The boundary run does not conserve energy.
        BoundaryGoalBroken = "boundary_goal_broken",
        /// The boundary run has the claimed value too.
        BoundaryConditionHolds = "boundary_condition_holds",
        /// The packet states another verdict than the one derived.
        EmbeddedVerdictNotDerived = "embedded_verdict_not_derived",
    }
}

/// One thing that keeps a packet from a MATCH.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    /// What kind of thing it is.
    pub code: Code,
    /// The verdict that it calls for.
    pub verdict: Verdict,
    /// The dotted path of the field at fault, or `$` for the whole.
    pub path: &'static str,
    /// For a person to read.
    pub reason: String,
}

impl Failure {
    pub(super) fn new(code: Code, path: &'static str, reason: impl Into<String>) -> Self {
        let verdict = match code {
            Code::MissingRequiredField | Code::NoRunSamples | Code::InvariantNotRecomputable => {
                Verdict::Unverifiable
            }
            _ => Verdict::Drift,
        };
        Self { code, verdict, path, reason: reason.into() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} at {}: {}", self.code, self.path, self.reason)
    }
}

/// What became of one of the verifier's checks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NamedCheck {
    /// Such as `check.drift`.
    pub name: &'static str,
    /// It was made, and found nothing.
    pub passed: bool,
    /// It was not made, for want of something that another check reports.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
}

/// The result of verifying a packet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Verification {
    /// The gravest that any failure calls for.
    pub verdict: Verdict,
    /// In the order made.
    pub checks: Vec<NamedCheck>,
    /// In the order found.
    pub failures: Vec<Failure>,
    /// The hash as computed here; absent when that check was skipped.
    #[serde(rename = "packet_hash", serialize_with = "digest")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<Exhibit>,
}

fn digest<S: serde::Serializer>(hash: &Option<Exhibit>, serializer: S) -> Result<S::Ok, S::Error> {
    let digest: Option<Address> = hash.as_ref().map(|hash| hash.digest);
    digest.serialize(serializer)
}

impl Verification {
    pub(super) fn start() -> Self {
        Self { verdict: Verdict::Match, checks: Vec::new(), failures: Vec::new(), hash: None }
    }

    /// Bytes that are no packet hold none of the required fields.
    pub fn of_unreadable(why: &Unreadable) -> Self {
        let mut verification = Self::start();
        let failure = Failure::new(Code::MissingRequiredField, "$", why.to_string());
        verification.note("check.required_fields", Some([failure]));
        verification
    }

    /// Notes what a check found, or that it was skipped.
    pub(super) fn note(
        &mut self,
        name: &'static str,
        found: Option<impl IntoIterator<Item = Failure>>,
    ) {
        let (skipped, mut passed) = (found.is_none(), found.is_some());
        for failure in found.into_iter().flatten() {
            passed = false;
            self.verdict = self.verdict.max(failure.verdict);
            if !self.failures.contains(&failure) {
                self.failures.push(failure);
            }
        }
        self.checks.push(NamedCheck { name, passed, skipped });
    }
}
