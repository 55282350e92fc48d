//! The JouleSpec standard as pure code: no I/O, no cargo, no Markdown.

mod address;
pub mod cbor;
mod clause;
mod energy;
mod evidence;
mod footprint;
mod grade;
mod hexadecimal;
mod key;
mod proof;
mod signed;
mod specification;
mod spelling;

pub use address::Address;
pub use cbor::DecodeError;
pub use clause::{Clause, Kind};
pub use ed25519_dalek::SigningKey;
pub use energy::{Energy, Provenance, SharedEnergy};
pub use evidence::{
    Anchor, CheckOutcome, CheckRun, CounterOutcome, CounterRun, Exhibit, Means, Method, ModelReview,
};
pub use footprint::{Fact, Footprint, Input, State};
pub use grade::{Attestation, Bar, Grade};
pub use hexadecimal::ParseError;
pub use key::{PublicKey, SignError, Signature, Signer, VerifyError};
pub use proof::{Cover, CoverState, CrossCheck, Proof};
pub use signed::{Algorithm, Document, Profile, Signed, Verified};
pub use specification::{Revision, Specification, SpecificationError};
pub use spelling::UnknownWord;
