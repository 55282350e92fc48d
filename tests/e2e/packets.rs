//! Proof packets: the three commands, and stored and printed packets as checks.

use std::fs::File;

use serde_json::{Value, json};

use crate::project::{Project, Run, clause};

/// Quarter turns of a unit mass on a unit spring, each `kept` times as large as the last.
fn turns(mut reach: f64, kept: f64) -> Value {
    let corners = [(1.0, 0.0), (0.0, -1.0), (-1.0, 0.0), (0.0, 1.0)].into_iter().enumerate();
    let sample = |(step, (position, velocity)): (usize, (f64, f64))| {
        reach *= kept;
        json!([step, reach * position, reach * velocity])
    };
    corners.map(sample).collect()
}

fn fixture(samples: Value) -> String {
    let drift = "max_relative_energy_drift";
    let fixture = json!({
        "packet_id": "turns", "claim": "No energy is lost.", "scope": "One period.",
        "receipt": {
            "source_id": "turns", "source_program": "turn", "source_digest": "recompute",
            "effect_class": "none", "policy_summary": "pure",
            "backend_label": "f64", "backend_maturity": "verified",
        },
        "run": {"constants": {"mass": 1, "stiffness": 1}, "samples": samples},
        "invariant": {
            "name": "energy", "method": "mean_total_energy",
            "value": 2, "unit": "J", "tolerance": 0.01,
        },
        "drift": {"method": drift, "value": 0, "tolerance": 0.01},
        "negative_fixture": {
            "id": "lossy", "description": "Halved each turn.", "samples": turns(2.0, 0.5),
            "drift_method": drift, "conservation_tolerance": 0.01,
        },
        "boundary_run": {"id": "small", "description": "Half as far.", "samples": turns(1.0, 1.0)},
    });
    fixture.to_string()
}

/// Declares a clause `P<position>` for each packet, with these edits of one file.
fn declare(project: &Project, file: &str, checks: &[(&str, &[(&str, &str)])]) {
    let (mut spec, mut mapping) = ("# Turns\n\nSwings.\n\n".to_owned(), String::new());
    for (position, (packet, edits)) in checks.iter().enumerate() {
        spec += &format!("- **P{position}** Run {position} MUST keep its energy.\n");
        mapping += &format!("[[check]]\nclause = 'P{position}'\nanchor = 'specification'\n");
        mapping += &format!("packet = {packet}\n");
        for (find, replace) in *edits {
            mapping += &format!("[[check.counter]]\nfile = '{file}'\n");
            mapping += &format!("find = '{find}'\nreplace = '{replace}'\n");
        }
    }
    project.write("SPEC.md", spec);
    project.write("harvest.toml", mapping);
}

/// The grade, the check's outcome, and the outcome of each counter-artifact.
fn outcomes(result: &Value, label: &str) -> String {
    let (grade, check) = (&clause(result, label)["grade"], &clause(result, label)["checks"][0]);
    let counters = check["counters"].as_array().into_iter().flatten().map(|it| &it["outcome"]);
    let words = [grade, &check["outcome"]].into_iter().chain(counters).filter_map(Value::as_str);
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_fixture_is_assembled_verified_and_exported() {
    let project = Project::new(&[("fixture.json", &fixture(turns(2.0, 1.0))), ("cut.json", "{")]);
    let packet = project.run(&["packet", "assemble", "fixture.json"]).exits(0).stdout;
    project.write("packet.json", packet);
    let mut piped = project.command(&["packet", "verify", "-"]);
    Run::of(piped.stdin(File::open(project.path("packet.json")).unwrap())).exits(0).says("MATCH");

    project.edit("packet.json", "No energy", "Some energy");
    let result = project.json(&["packet", "verify", "packet.json"], 1);
    assert_eq!(result["failures"][0]["code"], "packet_hash_mismatch");
    let export = project.run(&["packet", "export", "packet.json"]).exits(0).json();
    assert_eq!(export["verdicts"]["overall"], "DRIFT");

    assert_eq!(project.json(&["packet", "verify", "cut.json"], 1)["verdict"], "UNVERIFIABLE");
    project.run(&["packet", "assemble", "cut.json"]).exits(2).says("line 1");
    project.run(&["packet", "verify", "absent.json"]).exits(2).says("absent.json");
}

#[test]
fn a_stored_packet_stops_at_e2_and_goes_stale_with_its_file() {
    let project = Project::new(&[
        ("good.json", &fixture(turns(2.0, 1.0))),
        ("lossy.json", &fixture(turns(2.0, 0.9))),
        ("empty.json", &fixture(json!([]))),
    ]);
    let wrong_value = [("\"value\":2", "\"value\":3")];
    let others = ["'lossy.json'", "'empty.json'", "'absent.json'", "['./no-such-program']"];
    let mut checks = vec![("'good.json'", &wrong_value[..])];
    checks.extend(others.map(|packet| (packet, &[][..])));
    declare(&project, "good.json", &checks);
    let result = project.json(&["harvest"], 1);
    let seen = ["P0", "P1", "P2", "P3", "P4"].map(|label| outcomes(&result, label));
    assert_eq!(seen, ["E2 passed inapplicable", "failed", "not-run", "not-run", "not-run"]);
    let packet = project.run(&["packet", "assemble", "good.json"]).json();
    assert_eq!(clause(&result, "P0")["checks"][0]["exhibits"][0]["digest"], packet["packet_hash"]);

    project.edit("good.json", "One period", "A period");
    assert_eq!(clause(&project.json(&["status"], 1), "P0")["checks"][0]["outcome"], "pending");
}

const PRINTER: &str = r#"#![deny(warnings)]
fn main() {
    let loss = 0.0;
    let samples = format!("{:?}", [[0.0, 2.0, 0.0], [1.0, 0.0, loss - 2.0]]);
    let padding = " ".repeat(std::env::args().skip(1).count() * (17 << 20));
    println!("{}", include_str!("template").replace("null", &(padding + &samples)));
    std::process::exit(0);
}
"#;

#[test]
fn only_a_packet_that_was_printed_and_drifts_kills_an_edit() {
    let project =
        Project::new(&[("src/main.rs", PRINTER), ("src/template", &fixture(Value::Null))]);
    let edits = [
        ("loss = 0.0", "loss = 0.5; let unused = 1"),
        ("loss = 0.0", "loss = 1e-9"),
        ("loss = 0.0", "loss = friction"),
        ("loss = 0.0", "loss = f64::NAN"),
        ("std::process::exit(0)", "panic!()"),
    ];
    let padded = "{ command = ['cargo', 'run', '--', 'padded'] }";
    declare(&project, "src/main.rs", &[("['cargo', 'run']", &edits), (padded, &[])]);
    let result = project.json(&["harvest"], 1);
    let known = "E3 passed killed survived unbuildable not-run not-run killed";
    assert_eq!(outcomes(&result, "P0"), known, "{result:#}");
    assert_eq!(outcomes(&result, "P1"), "E3 passed killed", "{result:#}");
    let control = &clause(&result, "P1")["checks"][0]["counters"][0];
    assert_eq!((control["name"].as_str(), control.get("method")), (Some("lossy"), None));

    project.edit("src/main.rs", "loss = 0.0", "loss = 0.5");
    assert_eq!(outcomes(&project.json(&["status"], 1), "P1"), "pending");
}
