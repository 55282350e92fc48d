//! The JouleSpec standard as pure code: no I/O, no cargo, no Markdown.
//!
//! Sign a [`Specification`] and some [`Witness`]es with [`Signed::sign`], gather them in
//! [`Inputs`], and then [`evaluate`](Inputs::evaluate) or [`seal`](Inputs::seal). [`Drift`] compares
//! two revisions. [`Receipt::verify`] and [`Bundle::verify`] check what somebody else sealed.
//!
//! ```
//! use joulespec::standard::*;
//!
//! let key = SigningKey::from_bytes(&[7; 32]);
//! let clause = Clause::new("S1", Kind::Constraint, "A slug is at most 64 bytes long.");
//! let spec = Signed::sign(Specification::new("Slugs.", vec![clause.clone()])?, &key)?;
//! let state = State::from_iter([Input::file("src/lib.rs", b"const LIMIT: usize = 64;")]);
//! let check = CheckRun::new(Means::Test, "long_titles_are_cut", Address::of("its declaration"));
//! let witness = Witness::new(spec.address(), clause.obligation(), state.address(), check);
//!
//! let mut inputs = Inputs::new(spec, state);
//! inputs.records.push(Signed::sign(witness, &key)?.into());
//! let sealed = inputs.seal(&key)?;
//!
//! // The test passed, but was never seen to fail.
//! let verified = Receipt::verify(&sealed.bytes, &key.public_key().into())?;
//! assert_eq!(verified.receipt().grade, Some(Grade::E2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod bundle;
pub mod cbor;
mod clause;
mod context;
mod cost;
mod drift;
mod energy;
mod envelope;
mod evaluation;
mod evidence;
mod footprint;
mod grade;
mod hexadecimal;
mod key;
mod ladder;
mod ledger;
mod lineage;
mod parallel;
mod party;
mod proof;
mod receipt;
mod record;
mod setback;
mod signed;
mod specification;
mod spelling;
mod staleness;
#[cfg(test)]
mod tests;
mod verdict;
mod witness;
mod work;

pub use address::Address;
pub use bundle::{Bundle, BundleError, MAX_BUNDLE_BYTES, VerifiedBundle};
pub use cbor::DecodeError;
pub use clause::{Clause, Kind};
pub use context::{Context, Convention, Exclusion, Scope, Trust};
pub use cost::{Cost, PARTS_PER_MILLION, UnspecifiedWork};
pub use drift::{Change, Drift};
pub use ed25519_dalek::SigningKey;
pub use energy::{Energy, Provenance, SharedEnergy};
pub use evaluation::{Inputs, UnverifiedRevision};
pub use evidence::{
    Anchor, CheckOutcome, CheckRun, CounterOutcome, CounterRun, Exhibit, Means, Method, ModelReview,
};
pub use footprint::{Fact, Footprint, Input, State};
pub use grade::{Attestation, Bar, Grade};
pub use hexadecimal::ParseError;
pub use key::{PublicKey, SignError, Signature, Signer, VerifyError};
pub use ladder::Shortfall;
pub use ledger::{
    Actor, LedgerEntry, LedgerError, LedgerEvent, LedgerFault, LedgerHead, verify_ledger,
};
pub use proof::{Cover, CoverState, CrossCheck, Proof};
pub use receipt::{
    ClauseAudit, MAX_RECEIPT_BYTES, Receipt, ReceiptError, SealError, Sealed, Signers,
    VerifiedReceipt,
};
pub use record::{MAX_RECORD_BYTES, Record, RecordKind, Unreadable, VerifiedRecord, next_sequence};
pub use setback::Setback;
pub use signed::{Algorithm, Document, Profile, Signed, Verified};
pub use specification::{Revision, Specification, SpecificationError};
pub use spelling::UnknownWord;
#[cfg(feature = "cli")]
pub(crate) use spelling::spelled;
pub use verdict::{
    ClauseVerdict, Counted, Flag, FlagKind, OpenSetback, SetAside, SetAsideReason, Stale, Verdict,
};
pub use witness::{Citation, Evidence, Review, Witness};
pub use work::Work;
