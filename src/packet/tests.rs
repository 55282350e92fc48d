//! Every failure code, on oscillators that are computed here.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::Code::*;
use super::Verdict::{Drift, Match, Unverifiable};
use super::*;

/// A mass of 2 on a stiffness of 18, so that an amplitude of 1 holds an energy of 9.
fn swing(amplitude: f64, decay: f64) -> Value {
    let sample = |step: u8| {
        let time = f64::from(step) / 10.0;
        let reach = amplitude * (-decay * time).exp();
        json!([time, reach * (3.0 * time).cos(), -3.0 * reach * (3.0 * time).sin()])
    };
    (0..20).map(sample).collect()
}

fn fixture() -> Value {
    json!({
        "packet_id": "swing", "claim": "It keeps its energy.", "scope": "Two seconds.",
        "receipt": {
            "source_id": "cosine", "source_program": "abc", "source_digest": "recompute",
            "effect_class": "none", "policy_summary": "pure",
            "backend_label": "libm", "backend_maturity": "verified",
        },
        "run": {"constants": {"mass": 2, "stiffness": 18}, "samples": swing(1.0, 0.0)},
        "invariant": {
            "name": "energy", "method": "mean_total_energy",
            "value": 9, "unit": "J", "tolerance": 0.01,
        },
        "drift": {"method": "max_relative_energy_drift", "value": 0, "tolerance": 0.01},
        "negative_fixture": {
            "id": "damped", "description": "With friction.", "samples": swing(1.0, 0.3),
            "drift_method": "max_relative_energy_drift", "conservation_tolerance": 0.01,
        },
        "boundary_run": {"id": "small", "description": "Half as far.", "samples": swing(0.5, 0.0)},
    })
}

fn edited(mut document: Value, edits: &[(&str, Value)]) -> Packet {
    for (path, value) in edits {
        *path.split('.').fold(&mut document, |inner, key| &mut inner[key]) = value.clone();
    }
    Packet::read(document.to_string().as_bytes()).unwrap()
}

fn assembled(edits: &[(&str, Value)]) -> Packet {
    edited(fixture(), edits).assemble()
}

fn tampered(edits: &[(&str, Value)]) -> Packet {
    edited(json!(assembled(&[])), edits)
}

#[track_caller]
fn gives(packet: Packet, verdict: Verdict, codes: &[Code]) {
    let result = packet.verify();
    let found: BTreeSet<_> = result.failures.iter().map(|failure| failure.code).collect();
    assert_eq!((result.verdict, found), (verdict, codes.iter().copied().collect()), "{result:#?}");
}

#[test]
fn a_conserved_run_passes_every_check() {
    let packet = assembled(&[]);
    assert!(packet.text("receipt.source_digest").unwrap().starts_with("sha256:ba7816bf8f01cfea"));
    assert!(packet.verify().checks.iter().all(|check| check.passed));
    gives(packet, Match, &[]);
    let by_drift =
        [("invariant.method", json!("max_relative_energy_drift")), ("invariant.value", json!(0))];
    gives(assembled(&by_drift), Match, &[]);
}

#[test]
fn each_wrong_claim_drifts_under_its_own_code() {
    for (path, value, codes) in [
        ("receipt.source_digest", json!(""), &[SourceDigestMismatch][..]),
        ("receipt.backend_maturity", json!("mature"), &[StateModelViolation]),
        ("receipt.effect_class", json!("pure"), &[StateModelViolation]),
        ("schema", json!("another/v2"), &[StateModelViolation]),
        ("invariant.value", json!(9.02), &[InvariantValueMismatch]),
        ("invariant.value", json!("9"), &[StateModelViolation]),
        ("drift.value", json!(0.02), &[InvariantValueMismatch]),
        ("run.samples", swing(1.0, 0.3), &[InvariantValueMismatch, DriftExceedsTolerance]),
        ("invariant.tolerance", json!(0.091), &[ToleranceExceedsBound]),
        ("drift.tolerance", json!(0.11), &[ToleranceExceedsBound]),
        ("drift.tolerance", json!(0), &[StateModelViolation]),
        ("negative_fixture.conservation_tolerance", json!(-1), &[StateModelViolation]),
        ("negative_fixture.samples", swing(1.0, 0.0), &[NegativeControlConserved]),
        ("boundary_run.samples", swing(0.5, 0.3), &[BoundaryGoalBroken]),
        ("boundary_run.samples", swing(1.0, 0.0), &[BoundaryConditionHolds]),
        ("verifier.verdict", json!("UNVERIFIABLE"), &[EmbeddedVerdictNotDerived]),
    ] {
        gives(assembled(&[(path, value)]), Drift, codes);
    }
}

#[test]
fn what_cannot_be_computed_is_unverifiable() {
    gives(assembled(&[("run.samples", json!([]))]), Unverifiable, &[NoRunSamples]);
    for (path, value) in [
        ("invariant.method", json!("momentum")),
        ("drift.method", json!("mean_total_energy")),
        ("run.constants.mass", json!(0)),
        ("run.samples", json!([[0, 1]])),
        ("run.samples", json!([["0", 1, 0]])),
        ("run.samples", json!([[0, 0, 0]])),
        ("run.samples", json!([[0, 1e200, 0]])),
        ("run.sample_layout", json!(["t", "velocity", "position"])),
        ("negative_fixture.samples", json!([])),
        ("negative_fixture.samples", json!("many")),
        ("boundary_run.samples", json!([])),
    ] {
        gives(assembled(&[(path, value)]), Unverifiable, &[InvariantNotRecomputable]);
    }
}

#[test]
fn a_tolerance_over_its_ceiling_skips_its_comparison() {
    let edits = [("invariant.tolerance", json!(1)), ("invariant.value", json!(50))];
    gives(assembled(&edits), Drift, &[ToleranceExceedsBound]);
    gives(assembled(&[("drift.tolerance", json!(0.1))]), Match, &[]);
}

#[test]
fn the_control_has_to_exceed_the_tolerance_of_the_run_too() {
    let edits = [
        ("negative_fixture.samples", swing(1.0, 0.001)),
        ("negative_fixture.conservation_tolerance", json!(1e-12)),
    ];
    gives(assembled(&edits), Drift, &[NegativeControlConserved]);
}

#[test]
fn a_missing_field_skips_the_comparisons_and_the_hash_but_not_the_digest() {
    let mut edits = vec![("scope", Value::Null), ("invariant.value", json!(1))];
    gives(tampered(&edits), Unverifiable, &[MissingRequiredField]);
    let skipped = tampered(&edits).verify().checks.into_iter().filter(|check| check.skipped);
    let names: Vec<_> = skipped.map(|check| check.name).collect();
    assert_eq!(
        names,
        ["check.invariant", "check.drift", "check.boundary_run", "check.packet_hash"]
    );
    edits.push(("verifier.verdict", json!("MATCH")));
    gives(tampered(&edits), Unverifiable, &[MissingRequiredField, EmbeddedVerdictNotDerived]);
    edits[2] = ("receipt.source_program", json!("abd"));
    gives(tampered(&edits), Drift, &[MissingRequiredField, SourceDigestMismatch]);
}

#[test]
fn no_field_of_another_type_is_a_match() {
    let mut paths = Vec::new();
    let mut pending = vec![(String::new(), fixture())];
    while let Some((prefix, value)) = pending.pop() {
        for (key, inner) in value.as_object().into_iter().flatten() {
            paths.push((format!("{prefix}{key}"), std::mem::discriminant(inner)));
            pending.push((format!("{prefix}{key}."), inner.clone()));
        }
    }
    assert!(paths.len() > 30);
    for (path, kind) in paths {
        let others = [json!(null), json!(true), json!(9), json!("9"), json!([9]), json!({"a": 9})];
        for other in others.into_iter().filter(|other| std::mem::discriminant(other) != kind) {
            let packet = assembled(&[(&path, other.clone())]);
            assert_ne!(packet.export()["verdicts"]["overall"], "MATCH", "{path} = {other}");
        }
    }
}

#[test]
fn the_hash_is_of_canonical_json_without_the_unhashed_keys() {
    gives(tampered(&[("claim", json!("More."))]), Drift, &[PacketHashMismatch]);
    gives(tampered(&[("wall_clock", json!(1)), ("verifier.verdict", json!("MATCH"))]), Match, &[]);
    let written = r#"{"｡": 1.0, "😀": [1e21, -0.0, 1E-7, 9007199254740993], "witness": 1,
        "a": {"witness": "\u00e9\n"}}"#;
    let canonical = r#"{"a":{"witness":"é\n"},"😀":[1e+21,0,1e-7,9007199254740992],"｡":1}"#;
    let hash = Packet::read(written.as_bytes()).unwrap().hash();
    assert_eq!(hash.digest, Address::of_bytes(canonical.as_bytes()));
}

#[test]
fn json_without_one_meaning_is_refused_with_its_cause() {
    let deep = "[".repeat(100_000);
    for (text, cause) in [
        ("{\"a\": {\"b\": 1,\n\"\\u0062\": 2}}", "duplicate key \"b\" at line 2"),
        ("{\"a\": 1e999}", "out of range at line 1"),
        ("{\"a\": NaN}", "finite"),
        ("{} {}", "trailing"),
        (&deep, "nested more than 64"),
        ("[]", "not a JSON object"),
        (" \r\n", "empty"),
    ] {
        let error = Packet::read(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let saved = format!("\u{feff}{:#}\n", json!(assembled(&[]))).replace('\n', "\r\n");
    gives(Packet::read(saved.as_bytes()).unwrap(), Match, &[]);
}

#[test]
fn the_export_follows_the_derived_verdict_and_invents_no_figure() {
    let good = assembled(&[]).export();
    assert_eq!(good["decision_summary"]["decision"], "approve");
    assert_eq!(good["witnesses"].as_array().unwrap().len(), 2);
    assert_eq!(good["negative_fixture"]["breaks_invariant"], true);
    assert_eq!(good["boundary_fixture"]["condition_holds"], false);
    let canned =
        tampered(&[("scope", json!("All.")), ("verifier.verdict", json!("MATCH"))]).export();
    assert_eq!(canned["decision_summary"]["decision"], "block");
    assert_eq!(canned["failure_labels"], json!(["binding_failed", "verification_unverifiable"]));
    let empty = assembled(&[("run.samples", json!([]))]).export();
    assert_eq!(empty["decision_summary"]["decision"], "escalate");
    assert_eq!(empty["witnesses"], json!([]));
}

#[test]
fn the_export_says_when_it_withholds_a_word_that_its_format_refuses() {
    let export = assembled(&[("claim", json!("Safe, not unsafe: é_verified_authority"))]).export();
    assert_eq!(export["claim"], "[withheld], not unsafe: é_[withheld]");
    assert!(export["uncertainty"].to_string().contains("[withheld]"));
}

proptest! {
    #![proptest_config(Config {
        cases: 64, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn a_packet_that_is_printed_and_read_keeps_its_hash(amplitude in 0.6..1e6f64) {
        let energy = 9.0 * amplitude * amplitude;
        let packet =
            assembled(&[("run.samples", swing(amplitude, 0.0)), ("invariant.value", json!(energy))]);
        gives(edited(json!(packet), &[]), Match, &[]);
    }
}
