//! Reads JSON as RFC 8785 needs it, within limits.
//!
//! Parsers differ on which of two equal keys wins, so one hash could stand for two packets.

use std::cell::Cell;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// In bytes.
pub const LARGEST_PACKET: usize = 256 << 20;
/// Two bytes of text can take 32 in memory, so the size alone bounds too little.
const MOST_VALUES: usize = 20_000_000;
const MOST_KEYS: usize = 1_000_000;
const DEEPEST: usize = 64;

/// Why some bytes are no packet.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    /// They are over [`LARGEST_PACKET`].
    #[error("it is larger than {} MiB; keep fewer samples", LARGEST_PACKET >> 20)]
    TooLarge,
    /// They are blank.
    #[error("it is empty")]
    Empty,
    /// They are not JSON.
    #[error("it is not UTF-8 JSON whose numbers are all finite doubles: {0}")]
    Syntax(serde_json::Error),
    /// They are JSON that is ambiguous, or over a limit.
    #[error("{0}")]
    Refused(serde_json::Error),
    /// They are some other JSON value.
    #[error("it is not a JSON object")]
    NotAnObject,
}

pub(super) fn object(bytes: &[u8]) -> Result<Map<String, Value>, Unreadable> {
    if bytes.len() > LARGEST_PACKET {
        return Err(Unreadable::TooLarge);
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if bytes.trim_ascii().is_empty() {
        return Err(Unreadable::Empty);
    }
    let mut parser = serde_json::Deserializer::from_slice(bytes);
    let strict = Strict { values: &Cell::new(0), keys: &Cell::new(0), depth: 0 };
    match strict.deserialize(&mut parser).and_then(|value| parser.end().map(|()| value)) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err(Unreadable::NotAnObject),
        Err(error) if error.is_data() => Err(Unreadable::Refused(error)),
        Err(error) => Err(Unreadable::Syntax(error)),
    }
}

#[derive(Clone, Copy)]
struct Strict<'a> {
    values: &'a Cell<usize>,
    keys: &'a Cell<usize>,
    depth: usize,
}

impl Strict<'_> {
    fn inside<E: Error>(self) -> Result<Self, E> {
        if self.depth == DEEPEST {
            return Err(E::custom(format!("it is nested more than {DEEPEST} deep")));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

fn count<E: Error>(seen: &Cell<usize>, most: usize, what: &str) -> Result<(), E> {
    if seen.replace(seen.get() + 1) == most {
        return Err(E::custom(format!("it holds more than {most} {what}")));
    }
    Ok(())
}

impl<'de> DeserializeSeed<'de> for Strict<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        count(self.values, MOST_VALUES, "values")?;
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Strict<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        // Nearly every array is a sample, which has three members.
        let (inside, mut array) = (self.inside()?, Vec::with_capacity(3));
        while let Some(item) = items.next_element_seed(inside)? {
            array.push(item);
        }
        array.shrink_to_fit();
        Ok(array.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let (inside, mut object) = (self.inside()?, Map::new());
        while let Some(key) = entries.next_key::<String>()? {
            count(self.keys, MOST_KEYS, "keys")?;
            if object.contains_key(&key) {
                return Err(A::Error::custom(format!("it has the duplicate key {key:?}")));
            }
            object.insert(key, entries.next_value_seed(inside)?);
        }
        Ok(object.into())
    }
}
