//! `harvest` and `status`: results, reuse, setbacks and exit statuses.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::project::{Project, clause, flags};

fn check<'a>(result: &'a Value, label: &str) -> &'a Value {
    &clause(result, label)["checks"][0]
}

fn holds_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_null),
        Value::Object(fields) => fields.values().any(holds_null),
        _ => value.is_null(),
    }
}

#[test]
fn a_harvest_earns_e3_and_an_identical_one_adds_nothing() {
    let project = Project::conforming();
    let first = project.json(&["harvest"], 0);
    assert_eq!((&first["conformant"], &first["grade"]), (&json!(true), &json!("E3")));
    assert_eq!(clause(&first, "S1")["means"], "test");
    assert_eq!(check(&first, "S1")["reused"], false);
    assert_eq!(check(&first, "S1")["counters"][0]["outcome"], "killed");
    assert!(first["energy"]["run_uj"].as_u64() >= first["energy"]["evidence_uj"].as_u64());
    assert!(first.get("attestation").is_none() && !holds_null(&first), "{first:#}");

    let stored = || {
        let files = [".joulespec/receipt.cose", ".joulespec/ledger.jsonl", "harvest.lock"];
        (project.records(), files.map(|file| fs::read(project.path(file)).unwrap()))
    };
    let before = stored();
    let second = project.json(&["harvest", "--locked"], 0);
    assert_eq!(check(&second, "S1")["reused"], true);
    assert_eq!(check(&second, "S1")["counters"], check(&first, "S1")["counters"]);
    assert!(stored() == before);
    assert_eq!(project.json(&["status"], 0)["clauses"], second["clauses"]);
    project.json(&["status", "--bar", "E4"], 1);
    project.run(&["status", "S1"]).exits(0).says("at most 64").says("+    number.min(65)");

    project.commit();
    let tracked = project.git(&["ls-files", ".joulespec"]);
    assert_eq!(tracked.lines().count(), project.records().len(), "only records are committed");

    assert_eq!(check(&project.json(&["harvest", "--fresh", "S2"], 0), "S2")["reused"], false);
    project.edit("harvest.toml", "min(65)", "min(66)");
    let edited = project.json(&["harvest", "--locked"], 0);
    assert_eq!([&check(&edited, "S1")["reused"], &check(&edited, "S2")["reused"]], [false, true]);
}

#[test]
fn what_falls_short_comes_first_with_a_reason_and_a_next_step() {
    let project = Project::conforming();
    project.edit("harvest.toml", "tests::caps\"\nanchor = \"specification\"", "tests::caps\"");
    project.edit("harvest.toml", "max(7)", "max(4 + 4)");
    project.write("SPEC.md", project.read("SPEC.md") + "- **S3** It MUST be quick.\n");
    let run = project.run(&["harvest"]).exits(1);
    assert!(run.stdout.lines().next().unwrap().contains("S3  no check stands for it"), "{run:?}");
    run.says("its anchor is missing")
        .says("survived")
        .says("+    number.max(4 + 4)")
        .says("(a guess)");

    project.json(&["harvest", "S1", "--bar", "E2"], 0);
    let survived = project.json(&["harvest", "S2", "--bar", "E2"], 1);
    assert_eq!(check(&survived, "S2")["counters"][0]["outcome"], "survived");
    assert!(survived.get("grade").is_none());
}

#[test]
fn a_failure_outweighs_old_evidence_until_a_harvest_passes() {
    let project = Project::conforming();
    let gate = "#[test]\nfn open() { assert!(std::env::var_os(\"SHUT\").is_none()); }\n";
    project.write("src/lib.rs", project.read("src/lib.rs") + gate);
    project.write(
        "harvest.toml",
        project.read("harvest.toml") + "[[check]]\nclause = \"S1\"\ntest = \"open\"\n",
    );
    project.json(&["harvest"], 0);

    let shut = || {
        let mut harvest = project.command(&["harvest", "--fresh", "S1", "--format", "json"]);
        crate::project::Run::of(harvest.env("SHUT", "1")).exits(1).json()
    };
    let failed = shut();
    assert!(clause(&failed, "S1").get("grade").is_none());
    assert_eq!(clause(&failed, "S1")["checks"][1]["outcome"], "failed");
    assert!(
        check(&failed, "S1").get("witness").is_none(),
        "a passing check beside it earns nothing"
    );
    let records = project.records();
    shut();
    assert_eq!(project.records(), records, "the same failure is recorded once");

    let status = project.json(&["status"], 1);
    assert_eq!(clause(&status, "S1")["checks"][1]["outcome"], "failed");
    assert_eq!(check(&status, "S1")["counters"][0]["outcome"], "not-run");
    assert_eq!(clause(&status, "S2")["grade"], "E3");
    assert!(project.read(".joulespec/ledger.jsonl").contains(r#""reason":"setback""#));

    let passed = project.json(&["harvest"], 0);
    assert_eq!([&check(&passed, "S1")["reused"], &check(&passed, "S2")["reused"]], [false, true]);
    project.run(&["ledger", "verify"]).exits(0);
}

#[test]
fn status_names_what_made_evidence_stale_and_prune_clears_history_and_damage() {
    let project = Project::conforming();
    project.json(&["harvest"], 0);
    project.edit("src/lib.rs", "pub fn cap", "/// Caps.\npub fn cap");
    let stale = project.json(&["status"], 1);
    assert_eq!(
        (&clause(&stale, "S1")["stale"], &check(&stale, "S1")["outcome"]),
        (&json!(1), &json!("pending"))
    );
    if cfg!(target_os = "linux") {
        project.run(&["status"]).says("src/lib.rs has changed");
    }
    assert_eq!(project.json(&["harvest"], 0)["set_aside"].as_array().unwrap().len(), 2);

    project.write(".joulespec/records/junk.cbor", "not a record");
    assert_eq!(flags(&project.json(&["harvest"], 1)), ["unverifiable"]);
    let before = project.records();
    project.run(&["prune", "--dry-run"]).exits(0).says("2 records (superseded)");
    assert_eq!(project.records(), before);
    project.run(&["prune"]).exits(0).says("1 record (unverifiable)");
    let pruned = project.json(&["harvest"], 0);
    assert!(pruned.get("set_aside").is_none() && check(&pruned, "S1")["reused"] == true);
    assert!(project.read(".joulespec/ledger.jsonl").contains(r#""event":"pruned""#));
}

#[test]
fn an_ignored_file_that_a_test_looked_for_makes_its_evidence_stale() {
    let project = Project::new(&[
        ("SPEC.md", "# Local\n\n- **S1** It MUST need no local settings.\n"),
        ("harvest.toml", "bar = \"E2\"\n[[check]]\nclause = \"S1\"\ntest = \"t\"\n"),
        (".gitignore", "/target\n/local.toml\n"),
        ("src/lib.rs", "#[test]\nfn t() { assert!(std::fs::read(\"local.toml\").is_err()); }\n"),
    ]);
    project.json(&["harvest"], 0);
    project.write("local.toml", "");
    assert_eq!(clause(&project.json(&["status"], 1), "S1")["stale"], 1);
    project.json(&["harvest"], 1);
    assert_eq!(check(&project.json(&["status"], 1), "S1")["outcome"], "failed");
    project.remove("local.toml");
    project.json(&["harvest"], 0);
}

#[test]
fn long_history_is_shelved_and_counts_again_when_the_code_returns() {
    let clauses: String = (0..130).map(|n| format!("- **S{n}** It MUST do thing {n}.\n")).collect();
    let checks: String =
        (0..130).map(|n| format!("[[check]]\nclause = \"S{n}\"\ntest = \"t\"\n")).collect();
    let project = Project::new(&[
        ("SPEC.md", &format!("# Things\n\n{clauses}")),
        ("harvest.toml", &format!("bar = \"E2\"\n[spec]\npath = \"SPEC.md\"\n{checks}")),
    ]);
    let harvest_version = |version: u32| {
        project.write("src/lib.rs", format!("// {version}\n#[test]\nfn t() {{}}\n"));
        project.json(&["harvest"], 0)
    };
    (1..=3).for_each(|version| drop(harvest_version(version)));
    let status = project.json(&["status"], 0);
    assert_eq!((&status["shelved"], status.get("set_aside")), (&json!(260), None));
    assert_eq!(check(&harvest_version(1), "S7")["reused"], true);
    assert_eq!(check(&harvest_version(2), "S7")["reused"], true);
    project.run(&["prune", "--all"]).exits(0);
    assert!(project.records().len() < 140);
    project.json(&["status"], 0);
}

#[test]
fn two_harvests_at_once_take_turns() {
    let project = Project::conforming();
    let start = || {
        project
            .command(&["harvest", "--format", "json"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
    };
    let outputs = [start(), start()].map(|child| child.unwrap().wait_with_output().unwrap());
    let reused = outputs.map(|output| {
        assert!(output.status.success());
        check(&serde_json::from_slice(&output.stdout).unwrap(), "S1")["reused"] == true
    });
    assert_ne!(reused[0], reused[1]);
    project.run(&["ledger", "verify"]).exits(0);
}

#[test]
fn status_writes_nothing_and_makes_no_key() {
    let project = Project::conforming();
    let mut status = project.command(&["status", "--format", "json"]);
    let status = crate::project::Run::of(status.current_dir(project.path("src"))).exits(1).json();
    assert_eq!(check(&status, "S1")["outcome"], "pending");
    for path in [".joulespec", "harvest.lock", "Cargo.lock", "target", "../config"] {
        assert!(!project.path(path).exists(), "{path}");
    }
}

#[test]
fn mistakes_exit_2_with_their_place_and_remedy() {
    let project = Project::conforming();
    project.run(&["harvest", "S11"]).exits(2).says("did you mean `S1`");
    project.run(&["harvest", "--locked"]).exits(2).says("harvest.lock is missing");
    project.run(&["harvest", "--shard", "1/2"]).exits(2).says("harvest.lock is missing");
    project.run(&["harvest", "--shard", "3/2"]).exits(2);
    project.edit("harvest.toml", "\"S2\"", "\"S22\"");
    project.run(&["harvest"]).exits(2).says("harvest.toml:16").says("did you mean `S2`");
    assert!(project.records().is_empty() && !project.path("harvest.lock").exists());
    project.remove("SPEC.md");
    project.run(&["status"]).exits(2).says("harvest.toml:2").says("SPEC.md");
    project.remove("harvest.toml");
    project.run(&["status"]).exits(2).says("cargo joulespec init");
}

#[test]
fn a_pattern_reads_several_files_in_order() {
    let project = Project::new(&[
        ("harvest.toml", "[spec]\npath = \"specs/**/*.md\"\n"),
        ("specs/b/deep.md", "- **B1** It MUST bend.\n"),
        ("specs/a.md", "# Parts\n\n- **A1** It MUST arch.\n"),
    ]);
    let status = project.json(&["status"], 1);
    assert_eq!(
        (&status["clauses"][0]["label"], &status["clauses"][1]["file"]),
        (&json!("A1"), &json!("specs/b/deep.md"))
    );
    project.commit();
    assert_eq!(project.json(&["drift", "HEAD"], 0)["kept"].as_array().unwrap().len(), 2);
}

#[test]
fn users_text_cannot_drive_a_terminal_or_a_runner() {
    let hostile = "[[check]]\nclause = \"S1\"\ntest = \"a\\u001b[2J ##[error]\\n::error::b\"\n";
    let project = Project::new(&[
        ("SPEC.md", "# T\n\n- **S1** It MUST \u{1b}[2J `##[group]`.\n"),
        ("harvest.toml", hostile),
    ]);
    for args in [
        &["status"][..],
        &["status", "S1"],
        &["status", "--format", "json"],
        &["status", "\n::x\u{1b}[2J"],
    ] {
        let run = project.run(&[args, &["--color", "always"]].concat());
        let output = run.stdout + &run.stderr;
        assert!(output.contains("2J"), "{output}");
        assert!(
            !output.contains("\u{1b}[2J") && !output.contains("##[") && !output.contains("\n::"),
            "{output}"
        );
    }
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let project = Project::conforming();
    let run = crate::project::Run::of(project.command(&["status"]).stdout(writer)).exits(1);
    assert_eq!(run.stderr, "");
}

#[test]
fn completions_name_the_commands() {
    Project::new(&[]).run(&["completions", "bash"]).exits(0).says("harvest").says("--shard");
}
