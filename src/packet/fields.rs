//! Which fields a packet needs, and the type of each.

use serde_json::Value;

use super::{Code, Failure, Packet, SCHEMA};

#[derive(Clone, Copy)]
enum Shape {
    Text,
    /// Text that is not blank, which the export needs.
    Words,
    Number,
    OneOf(&'static [&'static str]),
    Texts,
    Objects,
    Object,
    /// The check that uses it has a code of its own for a wrong one.
    Judged,
}

use Shape::{Judged, Number, Object, Objects, OneOf, Text, Texts, Words};

const REQUIRED: [(&str, Shape); 31] = [
    ("schema", OneOf(&[SCHEMA])),
    ("packet_id", Words),
    ("claim", Words),
    ("scope", Words),
    ("receipt.source_id", Text),
    ("receipt.source_program", Text),
    ("receipt.source_digest", Judged),
    ("receipt.effect_class", OneOf(&["none", "read", "write", "external_call", "mixed"])),
    ("receipt.policy_summary", Text),
    ("receipt.backend_label", Text),
    ("receipt.backend_maturity", OneOf(&["verified", "experimental"])),
    ("run.constants.mass", Judged),
    ("run.constants.stiffness", Judged),
    ("run.samples", Judged),
    ("invariant.name", Words),
    ("invariant.method", Judged),
    ("invariant.value", Number),
    ("invariant.unit", Text),
    ("invariant.tolerance", Judged),
    ("drift.method", Judged),
    ("drift.value", Number),
    ("drift.tolerance", Judged),
    ("negative_fixture.id", Text),
    ("negative_fixture.description", Words),
    ("negative_fixture.samples", Judged),
    ("negative_fixture.drift_method", Judged),
    ("negative_fixture.conservation_tolerance", Judged),
    ("boundary_run.id", Text),
    ("boundary_run.description", Words),
    ("boundary_run.samples", Judged),
    ("packet_hash", Judged),
];

const OPTIONAL: [(&str, Shape); 5] = [
    ("run.sample_layout", Texts),
    ("invariant.declared", Text),
    ("context_refs", Objects),
    ("uncertainty", Texts),
    ("verifier", Object),
];

impl Shape {
    /// What a value that does not fit has to be.
    fn wanted_of(self, value: &Value) -> Option<String> {
        let all = |fits: fn(&Value) -> bool| value.as_array().is_some_and(|it| it.iter().all(fits));
        let (fits, wanted) = match self {
            Text => (value.is_string(), "a string".into()),
            Words => (value.as_str().is_some_and(has_words), "a string that is not blank".into()),
            Number => (value.is_number(), "a number".into()),
            OneOf(words) => (words.iter().any(|word| value == word), words.join(" or ")),
            Texts => (all(Value::is_string), "an array of strings".into()),
            Objects => (all(Value::is_object), "an array of objects".into()),
            Object => (value.is_object(), "an object".into()),
            Judged => return None,
        };
        (!fits).then_some(wanted)
    }
}

pub(super) fn has_words(text: &str) -> bool {
    text.chars().any(|character| !character.is_whitespace() && !character.is_control())
}

pub(super) fn missing(packet: &Packet) -> Vec<Failure> {
    let absent = REQUIRED.iter().filter(|(path, _)| !packet.has(path));
    absent
        .map(|(path, _)| Failure::new(Code::MissingRequiredField, path, "it is absent or null"))
        .collect()
}

pub(super) fn mistyped(packet: &Packet) -> Vec<Failure> {
    let violations = REQUIRED.iter().chain(&OPTIONAL).filter_map(|(path, shape)| {
        let wanted = shape.wanted_of(packet.get(path)?)?;
        Some(Failure::new(Code::StateModelViolation, path, format!("it must be {wanted}")))
    });
    violations.collect()
}
