//! The COSE_Sign1 envelope of a receipt (RFC 9052), which has exactly one encoding.

use coset::{CoseSign1, CoseSign1Builder, HeaderBuilder, TaggedCborSerializable, iana};
use serde::de::IgnoredAny;
use serde_bytes::{ByteArray, ByteBuf};

use super::cbor::MAX_DEPTH;
use super::key::sign_and_check;
use super::{DecodeError, PublicKey, ReceiptError, SignError, Signature, Signer, VerifyError};

const KEY_BYTES: usize = 32;

/// Tag 18, EdDSA, and the public key itself as the key id. Nothing is left unprotected.
fn unsigned(signer: PublicKey, payload: Vec<u8>) -> CoseSign1 {
    let header =
        HeaderBuilder::new().algorithm(iana::Algorithm::EdDSA).key_id(signer.as_bytes().to_vec());
    CoseSign1Builder::new().protected(header.build()).payload(payload).build()
}

fn write(message: CoseSign1, signature: &Signature) -> Vec<u8> {
    CoseSign1 { signature: signature.as_bytes().to_vec(), ..message }
        .to_tagged_vec()
        .expect("a header without repeated labels encodes")
}

pub(super) fn seal(
    payload: Vec<u8>,
    signer: &(impl Signer + ?Sized),
) -> Result<Vec<u8>, SignError> {
    match signer.sealer() {
        Some(sealer) => seal_by(payload, sealer),
        None => seal_by(payload, signer),
    }
}

fn seal_by(payload: Vec<u8>, signer: &(impl Signer + ?Sized)) -> Result<Vec<u8>, SignError> {
    let message = unsigned(signer.public_key(), payload);
    let signature = sign_and_check(signer, &message.tbs_data(&[]))?;
    Ok(write(message, &signature))
}

/// The signer and the payload. The envelope is built again from them and compared, which settles
/// the tag, the algorithm and every header at once, and keeps no header of a stranger's in memory.
pub(super) fn open(bytes: &[u8]) -> Result<(PublicKey, Vec<u8>), ReceiptError> {
    let (protected, _, payload, signature): (ByteBuf, IgnoredAny, ByteBuf, ByteArray<64>) =
        ciborium::de::from_reader_with_recursion_limit(bytes, MAX_DEPTH)
            .map_err(DecodeError::from)?;
    let key_id = protected
        .last_chunk::<KEY_BYTES>()
        .ok_or_else(|| DecodeError::Malformed("its header names no signer".to_owned()))?;
    let signer = PublicKey::from_bytes(*key_id).map_err(|_| VerifyError::UnusableKey)?;
    let signature = Signature::from_bytes(signature.into_array());

    let message = unsigned(signer, payload.to_vec());
    let signed = message.tbs_data(&[]);
    if write(message, &signature) != bytes {
        return Err(DecodeError::NotCanonical.into());
    }
    signer.verify(&signed, &signature)?;
    Ok((signer, payload.into_vec()))
}
