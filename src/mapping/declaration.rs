//! The names and addresses of a check.
//!
//! Addresses are stored in witnesses and locks, so the documents here are a format: a key that
//! holds its default is left out, and a later key therefore moves no earlier address.

use std::collections::BTreeMap;

use ciborium::Value;

use super::PacketSource::{Printed, Stored};
use super::check::{Check, CheckKind, Counter, CounterForm};
use crate::standard::{Address, Anchor, Means};

type Document = BTreeMap<&'static str, Value>;

impl Check {
    /// What reports call it.
    pub fn name(&self) -> String {
        match &self.kind {
            CheckKind::Rule(rule) => rule.name(),
            CheckKind::Judge(judge) => judge.name(),
            CheckKind::Packet(Stored(path)) => path.clone(),
            CheckKind::Packet(Printed(argv)) => argv.to_string(),
            CheckKind::Test(name) | CheckKind::Proof(name) | CheckKind::Kani(name) => name.clone(),
        }
    }

    /// The kind of evidence that it gives.
    pub fn means(&self) -> Means {
        match &self.kind {
            CheckKind::Test(_) => Means::Test,
            CheckKind::Rule(rule) => rule.means(),
            CheckKind::Judge(_) => Means::Judge,
            CheckKind::Packet(_) => Means::Packet,
            CheckKind::Proof(_) => Means::Proof,
            CheckKind::Kani(_) => Means::Kani,
        }
    }

    /// What stays the same when its counter-artifacts, anchor or settings are edited: its kind,
    /// name, package and target.
    pub fn identity(&self) -> Address {
        address_of(&self.subject())
    }

    /// The address of everything that is declared about it, apart from its clause and place.
    /// A patch is addressed by its path; its content belongs to the artifact.
    pub fn address(&self) -> Address {
        let build = &self.build;
        let anchor = match self.anchor {
            Anchor::Unstated => None,
            Anchor::State => Some("state"),
            Anchor::Specification => Some("specification"),
        };
        let env = self.env.iter().map(|(name, value)| (text(name), text(value)));
        let features = build.features.iter().map(|feature| text(feature));
        let counters = self.counters.iter().map(counter);
        let mut document = self.subject();
        document.extend(present([
            ("anchor", anchor.map(text)),
            ("shown", self.judge().map(|judge| text(&Address::of(judge).to_hex()))),
            ("features", (features.len() > 0).then(|| Value::Array(features.collect()))),
            ("default-features", build.no_default_features.then_some(Value::Bool(false))),
            ("profile", build.profile.as_deref().map(text)),
            ("env", (env.len() > 0).then(|| Value::Map(env.collect()))),
            ("timeout-ms", self.timeout.map(|limit| Value::from(limit.as_millis()))),
            ("counters", (counters.len() > 0).then(|| Value::Array(counters.collect()))),
        ]));
        address_of(&document)
    }

    fn subject(&self) -> Document {
        let (key, subject) = match &self.kind {
            CheckKind::Test(name) => ("test", text(name)),
            CheckKind::Judge(judge) => ("judge", text(&judge.rubric)),
            CheckKind::Rule(rule) => (rule.means().as_str(), text(&Address::of(rule).to_hex())),
            CheckKind::Packet(Stored(path)) => ("packet", text(path)),
            CheckKind::Packet(Printed(argv)) => {
                ("packet", Value::Array(argv.words().iter().map(|word| text(word)).collect()))
            }
            CheckKind::Proof(name) => ("proof", text(name)),
            CheckKind::Kani(name) => ("kani", text(name)),
        };
        present([
            (key, Some(subject)),
            ("package", self.build.package.as_deref().map(text)),
            ("target", self.build.target.as_ref().map(|target| text(&target.to_string()))),
        ])
    }
}

impl CounterForm {
    /// What reports call it when it is given no name.
    pub fn name(&self) -> String {
        super::check_table::default_name(self)
    }

    /// Its keys in `harvest.toml`, with their values.
    pub(super) fn keys(&self) -> Vec<(&'static str, &String)> {
        match self {
            Self::Replace { file, find, replace } => {
                vec![("file", file), ("find", find), ("replace", replace)]
            }
            Self::Patch(path) => vec![("patch", path)],
            Self::Mutant(name) => vec![("mutant", name)],
        }
    }
}

fn counter(counter: &Counter) -> Value {
    let mut keys = counter.form.keys();
    keys.push(("name", &counter.name));
    Value::Map(keys.into_iter().map(|(key, value)| (text(key), text(value))).collect())
}

fn present<const N: usize>(keys: [(&'static str, Option<Value>); N]) -> Document {
    keys.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn text(text: &str) -> Value {
    Value::Text(text.to_owned())
}

fn address_of(document: &Document) -> Address {
    Address::of(document)
}
