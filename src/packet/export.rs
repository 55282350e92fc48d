//! A packet as proof-surface's `conservation-proof-packet/v0`.
//!
//! A figure that could not be computed is left out or null, never a stand-in.

use serde_json::{Value, json};

use super::comparison::Figures;
use super::energy::Method;
use super::fields::has_words;
use super::{Code, Packet, Verdict, Verification};
use crate::standard::Address;

/// proof-surface refuses a document in which any of these stands as a word, in any case.
const AUTHORITY_WORDS: [&str; 10] = [
    "allowed",
    "approved",
    "authorized",
    "blessed",
    "certified",
    "compliant",
    "permitted",
    "safe",
    "trusted",
    "verified_authority",
];
const WITHHELD: &str = "[withheld]";

pub(super) fn export(packet: &Packet, verification: &Verification) -> Value {
    let figures = Figures::of(packet);
    let words = |path| packet.text(path).filter(|text| has_words(text));
    let named = |path| words(path).unwrap_or("unnamed");
    let digest = packet.text("receipt.source_digest").and_then(|it| it.parse::<Address>().ok());
    let drift = figures.control.as_ref().ok().map(|control| control.drift);
    let tolerance = figures.control_tolerance().ok();
    let boundary = figures.goal_holds().zip(figures.condition_holds());
    let mut labels = Vec::new();
    for label in verification.failures.iter().map(|failure| label(failure.code)) {
        if !labels.contains(&label) {
            labels.push(label);
        }
    }
    let mut document = json!({
        "version": "conservation-proof-packet/v0",
        "packet_id": words("packet_id"),
        "claim": words("claim"),
        "scope": words("scope"),
        "sources": Vec::from_iter(digest.map(|digest| json!({
            "ref": format!("buildc:receipt/{}", named("receipt.source_id")),
            "sha256": digest.to_hex(),
        }))),
        "transformation": {
            "description": format!(
                "a numerical run; backend: {} ({})",
                named("receipt.backend_label"),
                named("receipt.backend_maturity"),
            ),
            "domain": "scientific-compute",
        },
        "invariant": {"name": words("invariant.name"), "declared": words("invariant.declared")},
        "witnesses": witnesses(packet, &figures),
        "negative_fixture": {
            "description": words("negative_fixture.description"),
            "drift": drift,
            "tolerance": tolerance,
            "breaks_invariant": drift.zip(tolerance).is_some_and(|(drift, most)| drift > most),
        },
        "boundary_fixture": boundary.map(|(goal_holds, condition_holds)| json!({
            "description": words("boundary_run.description"),
            "goal_holds": goal_holds,
            "condition_holds": condition_holds,
        })),
        "failure_labels": labels,
        "verdicts": {"overall": verification.verdict},
        "uncertainty": uncertainty(packet),
        "decision_summary": decision(verification),
    });
    if withhold_authority(&mut document)
        && let Some(notes) = document["uncertainty"].as_array_mut()
    {
        notes.push(format!("words that this format refuses were replaced by {WITHHELD}").into());
    }
    document
}

fn witnesses(packet: &Packet, figures: &Figures) -> Vec<Value> {
    let Ok(run) = figures.run else { return Vec::new() };
    let witness = |method: String, drift: f64, tolerance| {
        let tolerance = packet.positive(tolerance).filter(|_| drift.is_finite())?;
        Some(json!({"kind": "numeric", "method": method, "drift": drift, "tolerance": tolerance}))
    };
    let method = Method::of(packet, "invariant.method", Method::ALL).ok();
    let claim = method.zip(packet.number("invariant.value")).and_then(|(method, claimed)| {
        let name = format!("distance of the claimed value from {}", method.name());
        witness(name, (claimed - method.figure(run)).abs(), "invariant.tolerance")
    });
    let conservation = witness(Method::Drift.name().into(), run.drift, "drift.tolerance");
    claim.into_iter().chain(conservation).collect()
}

fn uncertainty(packet: &Packet) -> Vec<&str> {
    let declared = packet.get("uncertainty").and_then(Value::as_array).into_iter().flatten();
    let own = "the figures come from the embedded samples; the program was not run again";
    declared.filter_map(Value::as_str).filter(|note| has_words(note)).chain([own]).collect()
}

fn label(code: Code) -> &'static str {
    match code {
        Code::MissingRequiredField | Code::NoRunSamples | Code::InvariantNotRecomputable => {
            "evidence_gap"
        }
        Code::NegativeControlConserved | Code::EmbeddedVerdictNotDerived => {
            "verification_unverifiable"
        }
        Code::SourceDigestMismatch
        | Code::InvariantValueMismatch
        | Code::DriftExceedsTolerance
        | Code::PacketHashMismatch
        | Code::StateModelViolation
        | Code::ToleranceExceedsBound
        | Code::BoundaryGoalBroken
        | Code::BoundaryConditionHolds => "binding_failed",
    }
}

fn decision(verification: &Verification) -> Value {
    let (decision, confidence, reason, next_action) = match verification.verdict {
        Verdict::Match => ("approve", "high", "every claim follows from the samples", "proceed"),
        Verdict::Drift => {
            ("block", "high", "a check found the packet wrong", "fix the cause and run again")
        }
        Verdict::Unverifiable => {
            ("escalate", "low", "a claim cannot be computed", "add what is missing and verify")
        }
    };
    let gaps = verification.failures.iter().filter(|it| label(it.code) == "evidence_gap");
    json!({
        "decision": decision,
        "confidence": confidence,
        "reason": reason,
        "missing_evidence": Vec::from_iter(gaps.map(|gap| format!("{}: {}", gap.path, gap.reason))),
        "next_action": next_action,
    })
}

/// Replaces those words in every string, and tells whether there were any.
fn withhold_authority(value: &mut Value) -> bool {
    let any = |found: bool, inner: &mut Value| withhold_authority(inner) | found;
    match value {
        Value::Array(items) => items.iter_mut().fold(false, any),
        Value::Object(entries) => entries.values_mut().fold(false, any),
        Value::String(text) => {
            let kept = without_authority(text);
            std::mem::replace(text, kept) != *text
        }
        _ => false,
    }
}

fn without_authority(mut rest: &str) -> String {
    let in_word = |character: char| character.is_ascii_alphanumeric();
    let mut kept = String::with_capacity(rest.len());
    while let Some(start) = rest.find(in_word) {
        kept.push_str(&rest[..start]);
        rest = &rest[start..];
        let refused = AUTHORITY_WORDS.iter().find(|word| {
            rest.split_at_checked(word.len()).is_some_and(|(head, tail)| {
                head.eq_ignore_ascii_case(word) && !tail.starts_with(in_word)
            })
        });
        let end = refused.map(|word| word.len()).or_else(|| rest.find(|it| !in_word(it)));
        let (word, tail) = rest.split_at(end.unwrap_or(rest.len()));
        kept.push_str(if refused.is_some() { WITHHELD } else { word });
        rest = tail;
    }
    kept + rest
}
