//! Everything that a store keeps or a bundle carries, as one type with one encoding.

use serde::{Deserialize, Serialize};

use super::spelling::spelled;
use super::{
    Address, CrossCheck, DecodeError, Footprint, PublicKey, Revision, Setback, Signed, Verified,
    VerifyError, Witness, Work, cbor, parallel,
};

/// The largest record that is decoded, in bytes.
pub const MAX_RECORD_BYTES: usize = 64 << 20;

/// One document on record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Record {
    /// A revision of a specification.
    Revision(Revision),
    /// Evidence.
    Witness(Signed<Witness>),
    /// Effort.
    Work(Signed<Work>),
    /// A check that did not pass.
    Setback(Signed<Setback>),
    /// A reading of a formal statement against its clause.
    CrossCheck(Signed<CrossCheck>),
    /// Inputs that evidence depended on. Unsigned: whoever names it signs its address.
    Footprint(Footprint),
    /// Stands in for bytes that did not decode, so that they raise a flag and are not forgotten.
    Unreadable(Unreadable),
}

/// What is known of bytes that are no record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unreadable {
    /// The address of the bytes.
    pub digest: Address,
    /// Why they were refused.
    pub reason: String,
}

spelled! {
    /// Which kind of [`Record`] one is.
    pub enum RecordKind {
        /// A [`Revision`].
        Revision = "revision",
        /// A [`Witness`].
        Witness = "witness",
        /// [`Work`].
        Work = "work",
        /// A [`Setback`].
        Setback = "setback",
        /// A [`CrossCheck`].
        CrossCheck = "cross-check",
        /// A [`Footprint`].
        Footprint = "footprint",
        /// Something [`Unreadable`].
        Unreadable = "unreadable",
    }
}

/// A record whose signature and structure verified.
#[derive(Clone, Copy, Debug)]
pub enum VerifiedRecord<'a> {
    /// A revision.
    Revision(Verified<'a, super::Specification>),
    /// A witness.
    Witness(Verified<'a, Witness>),
    /// Work.
    Work(Verified<'a, Work>),
    /// A setback.
    Setback(Verified<'a, Setback>),
    /// A cross-check.
    CrossCheck(Verified<'a, CrossCheck>),
    /// A footprint and its address.
    Footprint(Address, &'a Footprint),
}

impl Record {
    /// The canonical encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        cbor::encode(self)
    }

    /// Decodes strictly. It checks no signature.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        cbor::decode(bytes, MAX_RECORD_BYTES)
    }

    /// Decodes strictly, and gives what does not decode as [`Record::Unreadable`].
    pub fn read(bytes: &[u8]) -> Self {
        Self::from_bytes(bytes).unwrap_or_else(|error| {
            let (digest, reason) = (Address::of_bytes(bytes), error.to_string());
            Self::Unreadable(Unreadable { digest, reason })
        })
    }

    /// The address of the document inside, by which other documents name it.
    pub fn address(&self) -> Address {
        match self {
            Self::Revision(revision) => revision.address(),
            Self::Witness(witness) => witness.address(),
            Self::Work(work) => work.address(),
            Self::Setback(setback) => setback.address(),
            Self::CrossCheck(cross_check) => cross_check.address(),
            Self::Footprint(footprint) => footprint.address(),
            Self::Unreadable(unreadable) => unreadable.digest,
        }
    }

    /// Which kind it is.
    pub fn kind(&self) -> RecordKind {
        match self {
            Self::Revision(_) => RecordKind::Revision,
            Self::Witness(_) => RecordKind::Witness,
            Self::Work(_) => RecordKind::Work,
            Self::Setback(_) => RecordKind::Setback,
            Self::CrossCheck(_) => RecordKind::CrossCheck,
            Self::Footprint(_) => RecordKind::Footprint,
            Self::Unreadable(_) => RecordKind::Unreadable,
        }
    }

    /// Who is said to have signed it.
    pub fn author(&self) -> Option<PublicKey> {
        match self {
            Self::Revision(revision) => Some(revision.author),
            Self::Witness(witness) => Some(witness.author),
            Self::Work(work) => Some(work.author),
            Self::Setback(setback) => Some(setback.author),
            Self::CrossCheck(cross_check) => Some(cross_check.author),
            Self::Footprint(_) | Self::Unreadable(_) => None,
        }
    }

    /// The addresses of the footprints that it names.
    pub fn footprints(&self) -> impl Iterator<Item = Address> {
        let footprints = match self {
            Self::Witness(witness) => Some(&witness.footprints),
            Self::Setback(setback) => Some(&setback.footprints),
            _ => None,
        };
        footprints.into_iter().flatten().copied()
    }

    /// Checks its signature and structure.
    pub fn verify(&self) -> Result<VerifiedRecord<'_>, VerifyError> {
        Ok(match self {
            Self::Revision(revision) => VerifiedRecord::Revision(revision.verify()?),
            Self::Witness(witness) => VerifiedRecord::Witness(witness.verify()?),
            Self::Work(work) => VerifiedRecord::Work(work.verify()?),
            Self::Setback(setback) => VerifiedRecord::Setback(setback.verify()?),
            Self::CrossCheck(cross_check) => VerifiedRecord::CrossCheck(cross_check.verify()?),
            Self::Footprint(footprint) => VerifiedRecord::Footprint(footprint.address(), footprint),
            Self::Unreadable(_) => return Err(VerifyError::Structure("it could not be decoded")),
        })
    }

    /// Verifies each on all cores, and answers in the same order.
    pub fn verify_all(records: &[Self]) -> Vec<Result<VerifiedRecord<'_>, VerifyError>> {
        parallel::map(records, Self::verify)
    }
}

impl VerifiedRecord<'_> {
    /// The same as [`Record::address`], already computed.
    pub fn address(&self) -> Address {
        match self {
            Self::Revision(revision) => revision.address(),
            Self::Witness(witness) => witness.address(),
            Self::Work(work) => work.address(),
            Self::Setback(setback) => setback.address(),
            Self::CrossCheck(cross_check) => cross_check.address(),
            Self::Footprint(address, _) => *address,
        }
    }
}

/// The sequence number for records made after these: one more than the highest.
pub fn next_sequence<'a>(records: impl IntoIterator<Item = &'a Record>) -> u64 {
    let sequences = records.into_iter().filter_map(|record| match record {
        Record::Witness(witness) => Some(witness.sequence),
        Record::Work(work) => Some(work.sequence),
        Record::Setback(setback) => Some(setback.sequence),
        _ => None,
    });
    sequences.max().unwrap_or(0).saturating_add(1)
}

macro_rules! record_from {
    ($($variant:ident($document:ty)),+) => {$(
        impl From<$document> for Record {
            fn from(document: $document) -> Self {
                Self::$variant(document)
            }
        }
    )+};
}

record_from!(
    Revision(Revision),
    Witness(Signed<Witness>),
    Work(Signed<Work>),
    Setback(Signed<Setback>),
    CrossCheck(Signed<CrossCheck>),
    Footprint(Footprint)
);
