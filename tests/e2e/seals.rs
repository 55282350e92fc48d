//! Keys, receipts, bundles and the ledger, and what altering them does.

use std::fs;

use crate::project::{Project, Run, SPEC, arg};

/// A project with three ledger entries and a receipt, made without compiling.
fn sealed() -> Project {
    let project = Project::new(&[("SPEC.md", SPEC), ("harvest.toml", "bar = \"E0\"\n")]);
    for args in [["cite", "S1"], ["cite", "S2"], ["review", "S2"]] {
        project.run(&args).exits(0);
    }
    project.run(&["harvest"]).exits(0);
    project
}

#[test]
fn the_key_comes_from_the_option_then_the_variable_then_the_config_folder() {
    let (project, other) = (Project::new(&[]), Project::new(&[]));
    let (own, others) = (project.key(), other.key());
    assert!(own.starts_with("ed25519:") && own != others && own == project.key());
    let file = |project: &Project| project.outside("config/joulespec/key.pem");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&file(&project).metadata().unwrap()) & 0o777,
        0o600
    );

    let key_with =
        |text: &str, args: &[&str]| Run::of(project.command(args).env("JOULESPEC_KEY", text));
    let pem = fs::read_to_string(file(&other)).unwrap();
    key_with(&pem, &["key"]).exits(0).says(&others);
    key_with(&pem, &["key", "--key", arg(&file(&project))]).exits(0).says(&own);
    key_with("", &["key"]).exits(0).says(&own);
    key_with("nonsense", &["key"]).exits(2).says("JOULESPEC_KEY");
    project.run(&["key", "--key", "missing.pem"]).exits(2).says("missing.pem");
}

#[test]
#[cfg(unix)]
fn the_key_variable_reaches_no_command() {
    let project = sealed();
    let pem = fs::read_to_string(project.outside("config/joulespec/key.pem")).unwrap();
    let run = Run::of(project.command(&["work", "--", "env"]).env("JOULESPEC_KEY", &pem)).exits(0);
    assert!(run.stdout.contains("XDG_CONFIG_HOME") && !run.stdout.contains("PRIVATE KEY"));
}

#[test]
fn verify_needs_a_known_signer_and_refuses_any_altered_file() {
    let (project, elsewhere) = (sealed(), Project::new(&[]));
    let bundle = project.outside("evidence.bundle");
    project.run(&["export", arg(&bundle)]).exits(0);
    let (key, stranger) = (project.key(), elsewhere.key());
    for file in [project.path(".joulespec/receipt.cose"), bundle] {
        let verify = |args: &[&str]| {
            Run::of(elsewhere.command(&[&["verify"], args].concat()).env("PATH", ""))
        };
        verify(&[arg(&file)]).exits(2).says("--any-signer");
        verify(&[arg(&file), "--signer", &stranger]).exits(1).says(&key);
        verify(&[arg(&file), "--any-signer"]).exits(0);
        let result = verify(&[arg(&file), "--signer", &key, "--format", "json"]).exits(0).json();
        assert!(
            result["verified"] == true
                && result["grade"] == "E0"
                && result["clauses"][1]["label"] == "S2"
        );

        let bytes = fs::read(&file).unwrap();
        let records = project.records();
        for at in (0..bytes.len()).step_by(bytes.len() / 12) {
            let mut altered = bytes.clone();
            altered[at] ^= 1;
            elsewhere.write("altered", altered);
            verify(&["altered", "--any-signer"]).exits(1);
            project.run(&["import", arg(&elsewhere.path("altered"))]).exits(1);
        }
        assert_eq!(project.records(), records);
    }
    elsewhere.write("harvest.toml", format!("[trust]\nkeys = [{key:?}]\n"));
    elsewhere.run(&["verify", arg(&project.path(".joulespec/receipt.cose"))]).exits(0);
    elsewhere.run(&["verify", "missing"]).exits(2);
}

#[test]
fn a_genuine_receipt_need_not_conform() {
    let project = sealed();
    project.run(&["harvest", "--bar", "E3"]).exits(1);
    project
        .run(&["verify", ".joulespec/receipt.cose", "--any-signer"])
        .exits(0)
        .says("Not conformant");
    project.run(&["verify", ".joulespec/receipt.cose", "--any-signer", "--conformant"]).exits(1);
}

#[test]
fn ledger_verify_names_the_first_bad_entry_and_a_cut_tail_stays_visible() {
    const LEDGER: &str = ".joulespec/ledger.jsonl";
    let project = sealed();
    let whole = project.read(LEDGER);
    let lines: Vec<_> = whole.split_inclusive('\n').collect();
    assert_eq!(project.json(&["ledger", "verify"], 0)["entries"], 3);
    let damaged = [
        (whole.replacen("\"S2\"", "\"S9\"", 1), 2),
        ([lines[0], "{\n", lines[2]].concat(), 2),
        ([lines[1], lines[2]].concat(), 1),
        ([lines[0], lines[1]].concat(), 3),
    ];
    for (ledger, entry) in damaged {
        project.write(LEDGER, ledger);
        assert_eq!(project.json(&["ledger", "verify"], 1)["entry"], entry);
    }
    project.run(&["cite", "S1"]).exits(0);
    project.run(&["harvest"]).exits(0);
    assert_eq!(project.json(&["ledger", "verify"], 1)["entry"], 3);
    project
        .run(&["export", arg(&project.outside("bundle"))])
        .exits(2)
        .says("to start a new ledger");
    project.remove(LEDGER);
    project.run(&["harvest"]).exits(0);
    project.run(&["ledger", "verify"]).exits(0);
}

#[test]
fn what_a_kill_leaves_behind_is_ignored_and_then_cleared() {
    let project = sealed();
    project.write(".joulespec/.unfinished-x", "half a record");
    project.write(
        ".joulespec/ledger.jsonl",
        project.read(".joulespec/ledger.jsonl") + "{\"profile\":\"jou",
    );
    project.run(&["status"]).exits(0);
    project.run(&["ledger", "verify"]).exits(0);
    project.run(&["cite", "S1"]).exits(0);
    assert_eq!(project.json(&["ledger", "verify"], 0)["entries"], 4);
    assert!(!project.path(".joulespec/.unfinished-x").exists());
}
