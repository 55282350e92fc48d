//! Ed25519 keys and signatures, and the interface to whatever holds a private key.

use std::cell::RefCell;

use ed25519_dalek::{SigningKey, VerifyingKey};

use super::hexadecimal::{self, ParseError};

/// An Ed25519 public key, written `ed25519:<hex>`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PublicKey([u8; 32]);

/// An Ed25519 signature, written in hexadecimal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signature([u8; 64]);

/// Why a signed document is not believed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VerifyError {
    /// The key is off the curve, or so weak that anybody could sign for it.
    #[error("its key is not a usable Ed25519 public key")]
    UnusableKey,
    /// The document is not the one that the key signed.
    #[error("its signature does not match")]
    BadSignature,
    /// The document contradicts itself.
    #[error("{0}")]
    Structure(&'static str),
}

/// Why nothing was signed.
#[derive(Debug, thiserror::Error)]
pub enum SignError {
    /// The signer gave no signature.
    #[error("the signer failed: {0}")]
    Signer(Box<dyn std::error::Error + Send + Sync>),
    /// The signer gave a signature that its public key does not verify.
    #[error("the signer returned a signature that does not verify under {0}")]
    WrongSignature(PublicKey),
    /// The document would not have verified.
    #[error("the document cannot be signed: {0}")]
    Document(#[from] VerifyError),
}

/// Whatever holds a private key: a [`SigningKey`], a hardware token, a key service.
///
/// A record or ledger entry asks for a signature over at most 128 bytes. A receipt asks for one
/// over its whole payload, which soon passes the 4,096 bytes that AWS KMS will sign.
pub trait Signer {
    /// The key that verifies its signatures.
    fn public_key(&self) -> PublicKey;

    /// A plain (not pre-hashed) Ed25519 signature. It is verified before it is used.
    fn sign(&self, message: &[u8]) -> Result<Signature, SignError>;

    /// Another signer that seals receipts in its place, for one that cannot sign that much.
    fn sealer(&self) -> Option<&dyn Signer> {
        None
    }
}

impl Signer for SigningKey {
    fn public_key(&self) -> PublicKey {
        PublicKey(self.verifying_key().to_bytes())
    }

    fn sign(&self, message: &[u8]) -> Result<Signature, SignError> {
        Ok(Signature(ed25519_dalek::Signer::sign(self, message).to_bytes()))
    }
}

pub(super) fn sign_and_check(
    signer: &(impl Signer + ?Sized),
    message: &[u8],
) -> Result<Signature, SignError> {
    let (key, signature) = (signer.public_key(), signer.sign(message)?);
    key.verify(message, &signature).map_err(|_| SignError::WrongSignature(key))?;
    Ok(signature)
}

impl PublicKey {
    const PREFIX: &'static str = "ed25519:";

    /// Accepts a point on the curve that is not of small order.
    pub fn from_bytes(bytes: [u8; 32]) -> Result<Self, ParseError> {
        let key = Self(bytes);
        key.point().map(|_| key).ok_or(ParseError::UnusableKey)
    }

    /// The compressed point.
    pub const fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The prefix and the first twelve digits, for people to tell keys apart.
    pub fn short(&self) -> String {
        format!("{}{}", Self::PREFIX, hex::encode(&self.0[..6]))
    }

    /// Verifies strictly: a weak key would be an independent party that anybody could play.
    pub fn verify(&self, message: &[u8], signature: &Signature) -> Result<(), VerifyError> {
        self.point()
            .ok_or(VerifyError::UnusableKey)?
            .verify_strict(message, &ed25519_dalek::Signature::from_bytes(&signature.0))
            .map_err(|_| VerifyError::BadSignature)
    }

    /// Decompressing is a tenth of a verification, and a store has few keys, so they are remembered.
    fn point(&self) -> Option<VerifyingKey> {
        const REMEMBERED: usize = 16;
        thread_local!(static POINTS: RefCell<Vec<VerifyingKey>> = const { RefCell::new(Vec::new()) });
        POINTS.with_borrow_mut(|points| {
            points.iter().find(|point| *point.as_bytes() == self.0).copied().or_else(|| {
                let point = VerifyingKey::from_bytes(&self.0).ok().filter(|key| !key.is_weak())?;
                points.truncate(REMEMBERED - 1);
                points.push(point);
                Some(point)
            })
        })
    }
}

impl Signature {
    const PREFIX: &'static str = "";

    /// Wraps the 64 bytes that an Ed25519 signer returns.
    pub const fn from_bytes(bytes: [u8; 64]) -> Self {
        Self(bytes)
    }

    /// The signature itself.
    pub const fn as_bytes(&self) -> &[u8; 64] {
        &self.0
    }
}

hexadecimal::hexadecimal!(PublicKey);
hexadecimal::hexadecimal!(Signature);

impl std::str::FromStr for PublicKey {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::from_bytes(hexadecimal::parse(Self::PREFIX, text)?)
    }
}

impl std::str::FromStr for Signature {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        hexadecimal::parse(Self::PREFIX, text).map(Self)
    }
}
