//! Build proof packets: a claim that a numerical run conserves energy, with the samples from which
//! anybody can compute it again.

mod comparison;
mod energy;
mod export;
mod fields;
mod finding;
mod json;
mod verify;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::standard::{Address, Exhibit};
pub use finding::{Code, Failure, NamedCheck, Verdict, Verification};
pub use json::{LARGEST_PACKET, Unreadable};

/// The contract that a packet follows.
pub const SCHEMA: &str = "project-telos.build-proof-packet/v1";

/// The top-level keys that the hash does not cover.
const UNHASHED: [&str; 5] =
    ["packet_hash", "verifier", "witness", "wall_clock", "witness_coverage"];

/// A JSON object that is offered as a packet, or as the fixture for one. Nothing in it is checked.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Packet(Map<String, Value>);

impl Packet {
    /// Reads JSON that has one meaning: no key twice, and every number a finite double.
    pub fn read(bytes: &[u8]) -> Result<Self, Unreadable> {
        json::object(bytes).map(Self)
    }

    /// Makes a fixture into a packet. It judges nothing: a failed run gives a packet too.
    pub fn assemble(mut self) -> Self {
        let digest = self.source_digest();
        let claimed = self.0.get_mut("receipt").and_then(|it| it.get_mut("source_digest"));
        if let Some((claimed, digest)) = claimed.filter(|it| **it == "recompute").zip(digest) {
            *claimed = digest.to_string().into();
        }
        self.0.entry("schema").or_insert(SCHEMA.into());
        let hash = self.hash().digest;
        self.0.insert("packet_hash".into(), hash.to_string().into());
        self
    }

    /// Computes every claim again, and derives the verdict.
    pub fn verify(&self) -> Verification {
        verify::verify(self)
    }

    /// The packet as a `conservation-proof-packet/v0`, under the verdict that is derived here.
    pub fn export(&self) -> Value {
        export::export(self, &self.verify())
    }

    /// The size and digest of the canonical JSON (RFC 8785) that `packet_hash` has to name.
    pub fn hash(&self) -> Exhibit {
        let scope: BTreeMap<_, _> =
            self.0.iter().filter(|(key, _)| !UNHASHED.contains(&key.as_str())).collect();
        let canonical = serde_json_canonicalizer::to_vec(&scope)
            .expect("a JSON value has only finite numbers and string keys");
        Exhibit::of_bytes("packet_hash", &canonical)
    }

    /// Whether there is a value other than null at a dotted path.
    pub fn has(&self, path: &str) -> bool {
        self.get(path).is_some()
    }

    /// The string at a dotted path.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.get(path)?.as_str()
    }

    fn number(&self, path: &str) -> Option<f64> {
        self.get(path)?.as_f64()
    }

    fn positive(&self, path: &str) -> Option<f64> {
        self.number(path).filter(|number| *number > 0.0)
    }

    fn get(&self, path: &str) -> Option<&Value> {
        let mut keys = path.split('.');
        let top = self.0.get(keys.next()?)?;
        keys.try_fold(top, |value, key| value.get(key)).filter(|value| !value.is_null())
    }

    fn source_digest(&self) -> Option<Address> {
        self.text("receipt.source_program").map(|program| Address::of_bytes(program.as_bytes()))
    }
}

#[cfg(test)]
mod tests;
