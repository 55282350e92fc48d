//! Vectors that are whole bundles, each with the verdict that the standard gives it.

use serde_json::{Value, json};

use super::scene::*;
use super::*;

fn vector(name: &'static str, scene: &Scene, expect: Value) -> Vector {
    let (seed, hex) = (hex::encode([AUTHOR; 32]), hex::encode(scene.bundle().to_bytes()));
    (name, json!({ "type": "evaluation", "seed": seed, "hex": hex, "expect": expect }))
}

pub fn all() -> Vec<Vector> {
    let every_rung = json!({
        "conformant": false, "grade": "E0", "attestation": "A0",
        "clauses": { "R0": "E0 A0", "R1": "E1 A1", "R2": "E2 A0", "C3": "E3 A0", "R4": "E4 A0" },
        "stale": ["R2"],
        "total_uj": 4400, "provenance": "guessed", "specified_share_ppm": 750_000,
        "uj_per_falsifiable": 2200,
    });
    vec![
        vector("every-rung", &Scene::every_rung(), every_rung),
        vector("no-evidence", &Scene::new(&["R1"]), json!({ "conformant": false })),
        every_flag(),
        held_down(),
        footprints(),
        reproduced(),
        history(),
    ]
}

fn every_flag() -> Vector {
    let mut scene = Scene::new(&["R1", "N1"]);
    scene.observe(AUTHOR, "R1", killing("t"));
    let mut altered = sign(AUDITOR, scene.witness("R1", passing("t")));
    altered.body.sequence += 1;
    scene.inputs.records.extend([altered.into(), Record::read(&[])]);
    scene.file(AUTHOR, Witness { spec: address("other"), ..scene.witness("R1", passing("t")) });
    scene.observe(AUTHOR, "R9", passing("t"));
    scene.observe(AUTHOR, "N1", passing("n"));
    let mut uncovered = proof("R1", Some(AUDITOR));
    uncovered.proof.as_mut().unwrap().covers[0].state = CoverState::Unsatisfied;
    scene.observe(AUTHOR, "R1", uncovered);
    let flags = [
        "unverifiable",
        "unverifiable",
        "foreign-spec",
        "unbound",
        "non-goal-witnessed",
        "vacuous-proof",
    ];
    let expect =
        json!({ "conformant": false, "grade": "E3", "clauses": { "R1": "E3" }, "flags": flags });
    vector("every-flag", &scene, expect)
}

fn held_down() -> Vector {
    let labels = [
        "own-review",
        "unanchored",
        "unbuildable",
        "declared",
        "own-reading",
        "unrefuted",
        "judged",
    ];
    let mut scene = Scene::new(&labels);
    scene.observe(AUTHOR, "own-review", Citation::default());
    scene.observe(AUTHOR, "own-review", Review::default());
    scene.observe(AUTHOR, "unanchored", CheckRun { anchor: Anchor::Unstated, ..killing("t") });
    let counters = vec![CounterRun::new("typo", CounterOutcome::Unbuildable)];
    scene.observe(AUTHOR, "unbuildable", CheckRun { counters, ..passing("t") });
    scene.observe(AUTHOR, "declared", proof("declared", None));
    scene.observe(AUTHOR, "own-reading", proof("own-reading", Some(AUTHOR)));
    let unrefuted = CheckRun { counters: Vec::new(), ..proof("unrefuted", Some(AUDITOR)) };
    scene.observe(AUTHOR, "unrefuted", unrefuted);
    let judged = CheckRun {
        means: Means::Judge,
        model: Some(ModelReview {
            name: "a model".to_owned(),
            confidence_ppm: 900_000,
            reason: None,
        }),
        exhibits: vec![Exhibit::of_bytes("a.rs", b"first")],
        ..passing("rubric")
    };
    scene.observe(AUTHOR, "judged", judged);
    let clauses = json!({
        "own-review": "E0", "unanchored": "E2", "unbuildable": "E2", "declared": "E2",
        "own-reading": "E2", "unrefuted": "E2", "judged": "E1",
    });
    vector("held-down", &scene, json!({ "conformant": false, "grade": "E0", "clauses": clauses }))
}

fn footprints() -> Vector {
    let mut scene = Scene::new(&["intact", "one-moved", "whole", "uncheckable"]);
    for (label, footprints) in [
        ("intact", scene.footprint(&["a.rs", "b.rs"])),
        ("one-moved", scene.footprint(&["b.rs", "c.rs"])),
        ("whole", [].into()),
        ("uncheckable", [address("not on record")].into()),
    ] {
        scene.file(AUTHOR, Witness { footprints, ..scene.witness(label, killing("t")) });
    }
    scene.edit("c.rs", "second");
    scene.inputs.state.extra.insert(Input::file("ignored.json", b"{}"));
    let stale = ["one-moved", "whole", "uncheckable"];
    let expect = json!({ "conformant": false, "clauses": { "intact": "E3" }, "stale": stale });
    vector("footprints", &scene, expect)
}

fn reproduced() -> Vector {
    let mut scene = Scene::new(&["R1"]);
    scene.work(AUTHOR, "implement", &["R1"], measured(500));
    scene.observe(AUTHOR, "R1", killing("t"));
    scene.observe(AUDITOR, "R1", killing("t"));
    scene.inputs.context.bar.attestation = Attestation::A2;
    let expect = json!({
        "conformant": true, "grade": "E3", "attestation": "A2", "clauses": { "R1": "E3 A2" },
        "total_uj": 500, "provenance": "measured", "specified_share_ppm": 1_000_000,
        "uj_per_falsifiable": 500,
    });
    vector("reproduced", &scene, expect)
}

fn history() -> Vector {
    let mut scene = Scene::new(&["before", "failing", "mended", "dropped"]);
    for label in ["before", "failing", "dropped"] {
        scene.observe(AUTHOR, label, killing("t"));
    }
    scene.file(AUTHOR, scene.setback("failing", "t"));
    scene.file(THIRD, scene.setback("before", "t"));
    let clears = [scene.file(AUTHOR, scene.setback("mended", "t"))].into();
    scene.file(AUTHOR, Witness { clears, ..scene.witness("mended", killing("t")) });
    scene.revise(vec![labelled("after", "before"), clause("failing"), clause("mended")]);
    let exclusion = Exclusion { label: "dropped".to_owned(), reason: "not built yet".to_owned() };
    let mappings = scene.inputs.spec.obligations().iter().map(|&key| (key, address("t")));
    scene.inputs.context = Context {
        convention: Some(Convention { name: "labelled".to_owned(), version: 1 }),
        scope: Scope { exclusions: vec![exclusion], ..Scope::default() },
        trust: Trust {
            keys: [public(AUDITOR)].into(),
            same_party: [[public(AUTHOR), public(THIRD)].into()].into(),
        },
        running_key: Some(public(AUTHOR)),
        retired: [clause("dropped").obligation()].into(),
        mappings: Some(mappings.collect()),
        branch: Some("main".to_owned()),
        ..Context::default()
    };
    let expect = json!({
        "conformant": false, "clauses": { "after": "E3", "mended": "E3" },
        "set_aside": { "cleared": 1, "retired": 1, "setback": 1, "untrusted": 1 },
    });
    vector("history", &scene, expect)
}
