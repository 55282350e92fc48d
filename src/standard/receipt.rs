//! The receipt: a verdict that is derived from its inputs and sealed, never handed in (§6).

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::evaluation::Evaluation;
use super::{
    Address, Anchor, Attestation, Bar, ClauseVerdict, Convention, Cost, DecodeError, Energy, Flag,
    Grade, Inputs, Kind, LedgerHead, Means, Profile, PublicKey, Scope, SetAsideReason, SignError,
    Signer, Trust, UnverifiedRevision, Verdict, VerifyError, cbor, envelope,
};

/// The largest receipt that is decoded, in bytes.
pub const MAX_RECEIPT_BYTES: usize = 64 << 20;

/// A receipt's payload. Nothing signs one of these: [`Inputs::seal`] derives its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Receipt {
    /// The version of the standard.
    pub profile: Profile,
    /// Every owed clause reaches `bar` on both axes, and no flag is raised.
    pub conformant: bool,
    /// The minimum over the owed clauses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    /// Likewise, and taken separately.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attestation: Option<Attestation>,
    /// What was asked for.
    pub bar: Bar,
    /// The revision.
    pub spec: Address,
    /// The artifact state.
    pub artifact: Address,
    /// Binds every input: the records, the state's parts and the whole context.
    pub inputs: Address,
    /// How the clauses were taken from a document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub convention: Option<Convention>,
    /// Which part of that document was taken.
    #[serde(default, skip_serializing_if = "Scope::is_whole")]
    pub scope: Scope,
    /// Whose word counted.
    #[serde(default, skip_serializing_if = "Trust::is_open")]
    pub trust: Trust,
    /// The key that counted besides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running_key: Option<PublicKey>,
    /// The ledger's last entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ledger: Option<LedgerHead>,
    /// The per-clause audit (§6.3), in the specification's order.
    pub clauses: Vec<ClauseAudit>,
    /// What is wrong with the evidence set.
    pub flags: Vec<Flag>,
    /// How many records were set aside, for each reason.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub set_aside: BTreeMap<SetAsideReason, u64>,
    /// The energy account.
    pub energy: Cost,
}

/// What a receipt says of one clause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClauseAudit {
    /// Its label.
    pub label: String,
    /// Its kind.
    pub kind: Kind,
    /// Its obligation.
    pub obligation: Address,
    /// Where one was established.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    /// Where one was established.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attestation: Option<Attestation>,
    /// The kind of evidence that carried the grade.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub means: Option<Means>,
    /// That evidence's anchor, where its kind declares one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
    /// The witness that carried the grade.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Address>,
    /// The keys of the witnesses that counted: independence is of keys, not of people.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub keys: BTreeSet<PublicKey>,
    /// What the counted witnesses cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub energy: Option<Energy>,
    /// How many witnesses are stale.
    pub stale: u64,
    /// The open setbacks, newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub setbacks: Vec<Address>,
}

/// A sealed receipt, and the evaluation that sealing it took.
#[derive(Clone, Debug)]
pub struct Sealed {
    /// The COSE_Sign1 message.
    pub bytes: Vec<u8>,
    /// Its payload.
    pub receipt: Receipt,
    /// The verdict in full.
    pub verdict: Verdict,
}

/// Why no receipt was sealed.
#[derive(Debug, thiserror::Error)]
pub enum SealError {
    /// The revision does not verify.
    #[error(transparent)]
    Revision(#[from] UnverifiedRevision),
    /// The signer failed.
    #[error(transparent)]
    Sign(#[from] SignError),
}

/// Whose receipts a verifier accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Signers {
    /// Anybody's. That checks integrity alone, since anybody can make a key.
    Any,
    /// Only these keys'.
    Only(BTreeSet<PublicKey>),
}

impl From<PublicKey> for Signers {
    fn from(key: PublicKey) -> Self {
        Self::Only(BTreeSet::from([key]))
    }
}

/// Why a receipt is not believed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReceiptError {
    /// It is not a receipt in its one encoding.
    #[error("the receipt cannot be read: {0}")]
    Decode(#[from] DecodeError),
    /// It was altered.
    #[error("the receipt does not verify: {0}")]
    Verify(#[from] VerifyError),
    /// It is intact, but sealed by somebody else.
    #[error("the receipt was sealed by {0}, which is not an accepted signer")]
    UnknownSigner(PublicKey),
}

/// A receipt whose seal verified. Only [`Receipt::verify`] makes one.
#[derive(Clone, Debug)]
pub struct VerifiedReceipt {
    signer: PublicKey,
    receipt: Receipt,
}

impl VerifiedReceipt {
    /// The key that sealed it.
    pub fn signer(&self) -> PublicKey {
        self.signer
    }

    /// What it says.
    pub fn receipt(&self) -> &Receipt {
        &self.receipt
    }
}

impl Receipt {
    /// Checks the seal and who made it. To check its claims too, verify a [`Bundle`](super::Bundle).
    pub fn verify(bytes: &[u8], accepted: &Signers) -> Result<VerifiedReceipt, ReceiptError> {
        cbor::check_size(bytes, MAX_RECEIPT_BYTES)?;
        let (signer, payload) = envelope::open(bytes)?;
        if matches!(accepted, Signers::Only(keys) if !keys.contains(&signer)) {
            return Err(ReceiptError::UnknownSigner(signer));
        }
        Ok(VerifiedReceipt { signer, receipt: cbor::decode(&payload, MAX_RECEIPT_BYTES)? })
    }
}

impl Inputs {
    /// Evaluates these inputs, and seals the receipt that follows from them.
    pub fn seal(&self, signer: &(impl Signer + ?Sized)) -> Result<Sealed, SealError> {
        let (receipt, verdict) = self.derive_receipt()?;
        let bytes = envelope::seal(cbor::encode(&receipt), signer)?;
        Ok(Sealed { bytes, receipt, verdict })
    }

    /// The payload that [`seal`](Self::seal) would sign, the same in any order of the records.
    pub fn derive_receipt(&self) -> Result<(Receipt, Verdict), UnverifiedRevision> {
        let Evaluation { verdict, records } = self.evaluation()?;
        let mut flags: Vec<_> = verdict
            .flags
            .iter()
            .map(|flag| Flag { position: None, reason: None, ..flag.clone() })
            .collect();
        flags.dedup();
        let mut set_aside = BTreeMap::new();
        for record in &verdict.set_aside {
            *set_aside.entry(record.reason).or_default() += 1;
        }
        let context = &self.context;
        let receipt = Receipt {
            profile: Profile::V1,
            conformant: verdict.conformant,
            grade: verdict.grade,
            attestation: verdict.attestation,
            bar: context.bar,
            spec: verdict.spec,
            artifact: verdict.artifact,
            // The artifact's address already binds the state's other parts.
            inputs: Address::of(&(records, &self.state.implied, context)),
            convention: context.convention.clone(),
            scope: context.scope.clone(),
            trust: context.trust.clone(),
            running_key: context.running_key,
            ledger: context.ledger,
            clauses: verdict.clauses.iter().map(ClauseAudit::of).collect(),
            flags,
            set_aside,
            energy: verdict.cost.clone(),
        };
        Ok((receipt, verdict))
    }
}

impl ClauseAudit {
    fn of(clause: &ClauseVerdict) -> Self {
        Self {
            label: clause.label.clone(),
            kind: clause.kind,
            obligation: clause.obligation,
            grade: clause.grade,
            attestation: clause.attestation,
            means: clause.means,
            anchor: clause.anchor,
            witness: clause.carrier().map(|carrier| carrier.address),
            keys: clause.counted.iter().map(|counted| counted.witness.author).collect(),
            energy: clause.energy,
            stale: clause.stale.len() as u64,
            setbacks: clause.setbacks.iter().map(|open| open.address).collect(),
        }
    }
}
