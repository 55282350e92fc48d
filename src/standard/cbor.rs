//! Canonical CBOR (RFC 8949 §4.2.1): one value has one encoding, and no other is accepted.

use ciborium::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The deepest nesting of arrays and maps that is decoded.
pub const MAX_DEPTH: usize = 32;

/// Why bytes were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// Over the limit for its kind of document.
    #[error("it is {size} bytes long, over the limit of {limit}")]
    TooLarge {
        /// In bytes.
        size: usize,
        /// In bytes.
        limit: usize,
    },
    /// Nested deeper than [`MAX_DEPTH`].
    #[error("it is nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    /// It ends in the middle of a value.
    #[error("it is cut short")]
    Truncated,
    /// It is not CBOR, or not the document that was expected.
    #[error("it is malformed: {0}")]
    Malformed(String),
    /// It has a meaning, but is not that meaning's one encoding.
    #[error("it is not in canonical form")]
    NotCanonical,
}

/// The canonical encoding. A map entry whose value is `None` is left out (§6.2).
///
/// # Panics
/// If the value's own `Serialize` fails, as a path's does when it is not UTF-8. No type of this
/// module can.
pub fn encode<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    let mut value = Value::serialized(value).expect("the value serialises");
    canonicalise(&mut value);
    write(&value)
}

/// Decodes at most `limit` bytes, and accepts them only if [`encode`] gives them back.
pub fn decode<T: Serialize + DeserializeOwned>(
    bytes: &[u8],
    limit: usize,
) -> Result<T, DecodeError> {
    check_size(bytes, limit)?;
    let value = ciborium::de::from_reader_with_recursion_limit(bytes, MAX_DEPTH)?;
    if encode(&value) == bytes { Ok(value) } else { Err(DecodeError::NotCanonical) }
}

pub(super) fn check_size(bytes: &[u8], limit: usize) -> Result<(), DecodeError> {
    match bytes.len() {
        size if size > limit => Err(DecodeError::TooLarge { size, limit }),
        _ => Ok(()),
    }
}

impl<E> From<ciborium::de::Error<E>> for DecodeError {
    fn from(error: ciborium::de::Error<E>) -> Self {
        use ciborium::de::Error;
        // The message can quote the input, which is a stranger's and of any length.
        const QUOTED_CHARACTERS: usize = 300;
        match error {
            Error::Io(_) => Self::Truncated,
            Error::RecursionLimitExceeded => Self::TooDeep,
            Error::Syntax(offset) => Self::Malformed(format!("not CBOR at byte {offset}")),
            Error::Semantic(_, message) => Self::Malformed(
                message.chars().filter(|c| !c.is_control()).take(QUOTED_CHARACTERS).collect(),
            ),
        }
    }
}

fn write(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).expect("writing to memory cannot fail");
    bytes
}

fn canonicalise(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(canonicalise),
        Value::Tag(_, tagged) => canonicalise(tagged),
        Value::Map(entries) => {
            entries.retain(|(_, value)| !value.is_null());
            for (key, value) in entries.iter_mut() {
                canonicalise(key);
                canonicalise(value);
            }
            entries.sort_by(|(left, _), (right, _)| match (left, right) {
                // The order of their encodings, without encoding them: the length comes first.
                (Value::Text(left), Value::Text(right)) => {
                    (left.len(), left).cmp(&(right.len(), right))
                }
                _ => write(left).cmp(&write(right)),
            });
        }
        _ => {}
    }
}
