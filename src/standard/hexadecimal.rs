//! Fixed-size byte strings: bytes in CBOR, `prefix:<hex>` in JSON, TOML and on the command line.

use std::fmt;

/// Text that is not the written form of an address, key or signature.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// The prefix, the length or a digit is wrong.
    #[error("expected `{prefix}` followed by {digits} hexadecimal digits")]
    Malformed {
        /// What it must start with.
        prefix: &'static str,
        /// How many digits must follow.
        digits: usize,
    },
    /// It is off the curve, or so weak that anybody could sign for it.
    #[error("not a usable Ed25519 public key")]
    UnusableKey,
}

pub(super) fn parse<const N: usize>(
    prefix: &'static str,
    text: &str,
) -> Result<[u8; N], ParseError> {
    let mut bytes = [0; N];
    text.strip_prefix(prefix)
        .and_then(|digits| hex::decode_to_slice(digits, &mut bytes).ok())
        .ok_or(ParseError::Malformed { prefix, digits: 2 * N })?;
    Ok(bytes)
}

/// Reads either form, because serde's buffering (`flatten`, tagged enums) forgets which is due.
pub(super) struct EitherForm<const N: usize>(pub &'static str);

impl<const N: usize> serde::de::Visitor<'_> for EitherForm<N> {
    type Value = [u8; N];

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{N} bytes, written `{}<hex>` in text", self.0)
    }

    fn visit_bytes<E: serde::de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        bytes.try_into().map_err(|_| E::invalid_length(bytes.len(), &self))
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Self::Value, E> {
        parse(self.0, text).map_err(E::custom)
    }
}

/// Gives a byte-array newtype with a `PREFIX` its written and serialised forms.
macro_rules! hexadecimal {
    ($name:ident) => {
        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(formatter, "{}{}", Self::PREFIX, hex::encode(self.0))
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, formatter)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() {
                    serializer.collect_str(self)
                } else {
                    serializer.serialize_bytes(&self.0)
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let visitor = $crate::standard::hexadecimal::EitherForm(Self::PREFIX);
                if deserializer.is_human_readable() {
                    deserializer.deserialize_str(visitor).map(Self)
                } else {
                    deserializer.deserialize_bytes(visitor).map(Self)
                }
            }
        }
    };
}

pub(super) use hexadecimal;
