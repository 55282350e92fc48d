//! Content addresses.

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::cbor;
use super::hexadecimal::{self, ParseError};

/// A SHA-256 digest, written `sha256:<hex>`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address([u8; 32]);

impl Address {
    const PREFIX: &'static str = "sha256:";

    /// The address of a value's canonical CBOR. Fields that are `None` do not enter it.
    ///
    /// # Panics
    /// As [`cbor::encode`] does.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Self {
        Self::of_bytes(&cbor::encode(value))
    }

    /// The address of these bytes.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Wraps a digest that was computed piece by piece.
    pub const fn from_digest(digest: [u8; 32]) -> Self {
        Self(digest)
    }

    /// The digest itself.
    pub const fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The digits without the prefix, fit for a file name.
    pub fn to_hex(&self) -> String {
        hex::encode(self.0)
    }

    /// The first twelve digits, for people to tell addresses apart.
    pub fn short(&self) -> String {
        hex::encode(&self.0[..6])
    }
}

hexadecimal::hexadecimal!(Address);

impl std::str::FromStr for Address {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        hexadecimal::parse(Self::PREFIX, text).map(Self)
    }
}
