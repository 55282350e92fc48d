//! Kani's rules, against a stand-in that answers from the source it is run on.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::project::{Project, Run, SPEC, arg, clause, flags};

const STAND_IN: &str = r#"#!/bin/sh
[ "$*" = "kani --harness proofs::bounded --exact" ] || exit 2
has() { grep -q "$1" src/lib.rs; }
has nonsense && { echo 'error: could not compile `tiny` (lib)' >&2; exit 1; }
id=assertion.1 status=SUCCESS cover=SATISFIED verdict=SUCCESSFUL code=0
has 'assume(false)' && cover=UNREACHABLE
has 'min(65)' && status=FAILURE verdict=FAILED code=1
has 'loop {}' && id=unwind.0 status=FAILURE verdict=FAILED code=1
entry() { printf 'Check %s: %s\n\t - Status: %s\n\t - Description: "%s"\n\t - Location: src/lib.rs:7:1\n\n' "$@"; }
printf 'Checking harness proofs::bounded...\n\nRESULTS:\n'
entry 1 "proofs::bounded.$id" $status 'at most 64'
entry 2 proofs::bounded.cover.1 $cover 'cover condition: number > 64'
printf 'SUMMARY:\n\nVERIFICATION:- %s\n' $verdict
exit $code
"#;

const LIBRARY: &str = "\
pub fn cap(number: u32) -> u32 { number.min(64) }

#[cfg(kani)]
mod proofs {
    #[kani::proof]
    fn bounded() {
        let number = kani::any();
        kani::cover!(number > 64);
        assert!(super::cap(number) <= 64);
    }
}
";

const MAPPING: &str = r#"[[check]]
clause = "S1"
kani = "proofs::bounded"
anchor = "specification"
counter = [
    { file = "src/lib.rs", find = "min(64)", replace = "min(65)" },
    { file = "src/lib.rs", find = "number.min(64)", replace = "loop {}" },
    { file = "src/lib.rs", find = "number.min(64)", replace = "nonsense" },
    { file = "src/lib.rs", find = "<= 64", replace = "<= 64.min(65)" },
]
"#;

#[test]
fn a_kani_harness_is_held_to_the_rules_for_proofs() {
    let project =
        Project::new(&[("SPEC.md", SPEC), ("harvest.toml", MAPPING), ("src/lib.rs", LIBRARY)]);
    // Cargo looks in its home first, where a real Kani may be.
    let home = project.outside("cargo");
    let program = home.join("bin/cargo-kani");
    fs::create_dir_all(home.join("bin")).unwrap();
    fs::write(&program, STAND_IN).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let harvest = || -> Value {
        let mut command = project.command(&["harvest", "S1", "--format", "json"]);
        Run::of(command.env("CARGO_HOME", &home).env("CARGO", env!("CARGO"))).exits(1).json()
    };

    let result = harvest();
    let (bounded, check) = (clause(&result, "S1"), &clause(&result, "S1")["checks"][0]);
    assert_eq!([&bounded["grade"], &bounded["means"]], ["E2", "kani"], "{result:#}");
    let outcomes = check["counters"].as_array().unwrap().iter().map(|it| it["outcome"].clone());
    assert_eq!(Vec::from_iter(outcomes), ["killed", "not-run", "unbuildable", "inapplicable"]);
    assert_eq!(check["counters"][0]["counterexample"], "at most 64 at src/lib.rs:7:1");
    assert_eq!(check["proof"]["covers"], json!([{"name": "number > 64", "state": "satisfied"}]));

    let reviewer = Project::new(&[]);
    reviewer.key();
    let key = reviewer.outside("config/joulespec/key.pem");
    project
        .run(&["review", "S1", "--formalization", "--key", arg(&key)])
        .exits(0)
        .says("fn bounded");
    assert_eq!(clause(&harvest(), "S1")["grade"], "E4");

    project.edit("src/lib.rs", "kani::cover!", "kani::assume(false);\n        kani::cover!");
    project.run(&["review", "S1", "--formalization", "--key", arg(&key)]).exits(0);
    let vacuous = harvest();
    assert_eq!(
        (&clause(&vacuous, "S1")["grade"], flags(&vacuous)),
        (&json!("E2"), vec!["vacuous-proof"])
    );
}
