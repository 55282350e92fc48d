//! The bundle: a receipt with everything needed to derive it again, offline.

use serde::{Deserialize, Serialize};

use super::{
    DecodeError, Inputs, LedgerEntry, LedgerError, LedgerHead, Profile, PublicKey, Receipt,
    ReceiptError, Record, SealError, Signed, Signer, Signers, UnverifiedRevision, Verdict, cbor,
    verify_ledger,
};

/// The largest bundle that is decoded, in bytes.
pub const MAX_BUNDLE_BYTES: usize = 256 << 20;

/// One file of evidence. It holds no file names, so nothing in it says where to write.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bundle {
    profile: Profile,
    /// What the receipt follows from.
    pub inputs: Inputs,
    /// The ledger, up to the head that the receipt names.
    pub ledger: Vec<Signed<LedgerEntry>>,
    /// The sealed receipt.
    #[serde(with = "serde_bytes")]
    pub receipt: Vec<u8>,
}

/// Why a bundle is not believed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BundleError {
    /// Its receipt does not verify.
    #[error(transparent)]
    Receipt(#[from] ReceiptError),
    /// Its revision does not verify.
    #[error(transparent)]
    Revision(#[from] UnverifiedRevision),
    /// Its ledger does not verify.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    /// Its ledger has entries that the receipt does not vouch for.
    #[error("the ledger goes on past the entry that the receipt names")]
    UnsealedLedger,
    /// The inputs were altered, or the signer sealed something that they do not support.
    #[error("the receipt does not follow from the evidence in the bundle")]
    NotDerived,
}

/// What a bundle established. Only [`Bundle::verify`] makes one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerifiedBundle {
    /// The key that sealed the receipt.
    pub signer: PublicKey,
    /// The receipt, both sealed and derived again.
    pub receipt: Receipt,
    /// The verdict in full. A bundle can be intact and not conformant.
    pub verdict: Verdict,
}

impl Bundle {
    /// Seals a receipt for these inputs, with the end of this ledger as their head.
    pub fn seal(
        mut inputs: Inputs,
        ledger: Vec<Signed<LedgerEntry>>,
        signer: &(impl Signer + ?Sized),
    ) -> Result<Self, SealError> {
        inputs.context.ledger = ledger.last().map(LedgerHead::at);
        let receipt = inputs.seal(signer)?.bytes;
        Ok(Self { profile: Profile::V1, inputs, ledger, receipt })
    }

    /// Tells a bundle, which is a CBOR map, from a receipt, which starts with a tag.
    pub fn looks_like(bytes: &[u8]) -> bool {
        const MAP: u8 = 5;
        bytes.first().is_some_and(|initial| initial >> 5 == MAP)
    }

    /// The canonical encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        cbor::encode(self)
    }

    /// Decodes strictly. It checks no signature.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        cbor::decode(bytes, MAX_BUNDLE_BYTES)
    }

    /// Checks every signature and the ledger, and derives the receipt again from the inputs.
    pub fn verify(&self, accepted: &Signers) -> Result<VerifiedBundle, BundleError> {
        let sealed = Receipt::verify(&self.receipt, accepted)?;
        let (receipt, verdict) = self.inputs.derive_receipt()?;
        if receipt != *sealed.receipt() {
            return Err(BundleError::NotDerived);
        }
        if verify_ledger(&self.ledger, receipt.ledger)? != receipt.ledger {
            return Err(BundleError::UnsealedLedger);
        }
        Ok(VerifiedBundle { signer: sealed.signer(), receipt, verdict })
    }

    /// What another store would take in: the revision, and every record that verifies.
    pub fn into_records(self) -> Vec<Record> {
        let Inputs { spec, mut records, .. } = self.inputs;
        records.push(spec.into());
        let sound: Vec<_> = Record::verify_all(&records).iter().map(Result::is_ok).collect();
        records.into_iter().zip(sound).filter_map(|(record, ok)| ok.then_some(record)).collect()
    }
}
