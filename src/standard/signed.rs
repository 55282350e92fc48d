//! The envelope that every signed document shares, and the proof that one was verified.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::key::sign_and_check;
use super::spelling::spelled;
use super::{Address, PublicKey, SignError, Signature, Signer, VerifyError};

spelled! {
    /// The version of the standard that a document follows.
    #[derive(Default)]
    pub enum Profile {
        /// The only one so far.
        #[default]
        V1 = "joulespec/1",
    }
}

spelled! {
    /// A signature algorithm.
    #[derive(Default)]
    pub enum Algorithm {
        /// RFC 8032, without pre-hashing.
        #[default]
        Ed25519 = "ed25519",
    }
}

/// The body of a signed document.
pub trait Document: Serialize {
    /// The bytes that are signed, given the document's address.
    fn preimage(&self, address: Address) -> Vec<u8>;

    /// Refuses a body that contradicts itself.
    fn check_structure(&self) -> Result<(), VerifyError> {
        Ok(())
    }
}

/// The preimage of a document for which the standard names none. The tag keeps a signature on one
/// kind of document from standing for another kind.
pub(super) fn tagged_preimage(kind: &str, address: Address) -> Vec<u8> {
    [Profile::V1.as_str().as_bytes(), b" ", kind.as_bytes(), b"\0", address.as_bytes()].concat()
}

/// A document and a signature that nobody has necessarily checked. It dereferences to the body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signed<T> {
    profile: Profile,
    alg: Algorithm,
    /// Who is said to have signed.
    pub author: PublicKey,
    /// What they are said to have signed.
    pub body: T,
    /// It stays outside the address.
    pub signature: Signature,
}

impl<T: Document> Signed<T> {
    /// Signs a body, and checks the signature that the signer returns.
    pub fn sign(body: T, signer: &(impl Signer + ?Sized)) -> Result<Self, SignError> {
        body.check_structure()?;
        let mut signed = Self::draft(body, signer.public_key());
        signed.signature = sign_and_check(signer, &signed.preimage(signed.address()))?;
        Ok(signed)
    }

    /// Puts a document that was stored in pieces together again.
    pub fn from_parts(body: T, author: PublicKey, signature: Signature) -> Self {
        Self { profile: Profile::V1, alg: Algorithm::Ed25519, author, body, signature }
    }

    /// A document with the address that it will have once signed. It does not verify.
    pub fn draft(body: T, author: PublicKey) -> Self {
        Self::from_parts(body, author, Signature::from_bytes([0; 64]))
    }

    /// The address of the body's fields together with `profile`, `alg` and `author` (§2.2).
    pub fn address(&self) -> Address {
        #[derive(Serialize)]
        struct Addressed<'a, T> {
            profile: Profile,
            alg: Algorithm,
            author: PublicKey,
            #[serde(flatten)]
            body: &'a T,
        }
        let Self { profile, alg, author, ref body, signature: _ } = *self;
        Address::of(&Addressed { profile, alg, author, body })
    }

    /// Checks the signature and the structure. Whether the author is trusted is another question.
    pub fn verify(&self) -> Result<Verified<'_, T>, VerifyError> {
        let address = self.address();
        self.author.verify(&self.preimage(address), &self.signature)?;
        self.check_structure()?;
        Ok(Verified { signed: self, address })
    }
}

impl<T> Deref for Signed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.body
    }
}

/// A document whose signature and structure verified. Only [`Signed::verify`] makes one.
#[derive(Debug)]
pub struct Verified<'a, T> {
    signed: &'a Signed<T>,
    address: Address,
}

impl<'a, T> Verified<'a, T> {
    /// The document's address.
    pub fn address(&self) -> Address {
        self.address
    }

    /// The document itself.
    pub fn signed(&self) -> &'a Signed<T> {
        self.signed
    }
}

impl<T> Clone for Verified<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Verified<'_, T> {}

impl<T> Deref for Verified<'_, T> {
    type Target = Signed<T>;

    fn deref(&self) -> &Signed<T> {
        self.signed
    }
}
