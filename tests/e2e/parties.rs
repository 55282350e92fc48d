//! More than one key: testimony, work, bundles, trust and shards.

use serde_json::json;

use crate::project::{Project, SPEC, arg, clause, flags};

fn unmapped() -> Project {
    Project::new(&[("SPEC.md", SPEC), ("harvest.toml", "[spec]\npath = \"SPEC.md\"\n")])
}

fn hand_over(from: &Project, to: &Project) {
    let bundle = from.outside("evidence.bundle");
    from.run(&["export", arg(&bundle)]).exits(0);
    to.run(&["import", arg(&bundle)]).exits(0);
}

fn trust(project: &Project, table: &str) {
    let mapping = project.read("harvest.toml");
    project.write(
        "harvest.toml",
        format!("{}[trust]\n{table}\n", mapping.split("[trust]").next().unwrap()),
    );
}

#[test]
fn a_review_is_e1_only_from_a_second_party() {
    let author = unmapped();
    assert_eq!(author.json(&["cite", "S1", "--note", "in cap"], 0)["grade"], "E0");
    assert_eq!(author.json(&["review", "S1"], 0)["grade"], "E0");
    author.commit();
    let reviewer = author.clone_repository();
    assert_eq!(reviewer.json(&["review", "S1"], 0)["grade"], "E1");
    hand_over(&reviewer, &author);
    assert_eq!(clause(&author.json(&["status", "S1", "--bar", "E1"], 0), "S1")["means"], "review");

    trust(&author, &format!("same-party = [[{:?}, {:?}]]", author.key(), reviewer.key()));
    assert_eq!(clause(&author.json(&["status"], 1), "S1")["grade"], "E0");
    author.write("src/lib.rs", "// Changed.\n");
    assert!(clause(&author.json(&["status"], 1), "S1").get("grade").is_none());
}

#[test]
fn evidence_of_a_non_goal_or_another_specification_is_flagged_until_pruned() {
    let project = unmapped();
    project.write("SPEC.md", format!("{SPEC}\n## Non-goals\n- **N1** Negative numbers.\n"));
    project.run(&["cite", "N1"]).exits(0).says("non-goal");
    let stranger = unmapped();
    stranger.write("SPEC.md", "# Other\n\n- **X1** It MUST differ.\n");
    stranger.run(&["cite", "X1"]).exits(0);
    hand_over(&stranger, &project);
    assert_eq!(flags(&project.json(&["status"], 1)), ["foreign-spec", "non-goal-witnessed"]);
    project.run(&["prune"]).exits(0);
    assert!(flags(&project.json(&["status"], 1)).is_empty());
    assert_eq!(project.records().len(), 1, "only the revision is left");
}

#[test]
#[cfg(unix)]
fn work_is_metered_passes_its_status_on_and_holds_no_lock() {
    let project = unmapped();
    let busy = "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done";
    project.run(&["work", "--clause", "S1", "--", "sh", "-c", &format!("{busy}; exit 7")]).exits(7);
    let binary = env!("CARGO_BIN_EXE_cargo-joulespec");
    project.run(&["work", "--name", "a citation", "--", binary, "cite", "S1"]).exits(0);
    project.run(&["work", "--clause", "S9", "--", "touch", "ran"]).exits(2);
    project.run(&["work", "--", "./no-such-program"]).exits(2);
    assert!(!project.path("ran").exists());
    let interrupt = "kill -INT $PPID; exit 3";
    project.run(&["work", "--clause", "S1", "--", "sh", "-c", interrupt]).exits(3).says("Recorded");

    let status = project.json(&["status"], 1);
    assert_eq!(clause(&status, "S1")["attestation"], "A0");
    assert_eq!(status["energy"]["unspecified_work"][0]["name"], "a citation");
    assert!(status["energy"]["specified_share_ppm"].as_u64() > Some(0));
    project
        .run(&["work", "--", "sh", "-c", "echo broken > harvest.toml; kill -9 $$"])
        .exits(137)
        .says("Recorded");
}

#[test]
fn an_auditor_really_runs_the_checks_and_two_parties_reach_a2() {
    let author = Project::conforming();
    author.run(&["work", "--clause", "S1", "--", "git", "--version"]).exits(0);
    let own = author.json(&["harvest"], 0);
    assert_eq!(own["attestation"], "A0");
    author.json(&["status", "--attestation", "A1"], 1);
    author.commit();

    let auditor = author.clone_repository();
    let audit = auditor.json(&["harvest", "--locked", "--attestation", "A2"], 0);
    assert_eq!((&audit["spec"], &audit["artifact"]), (&own["spec"], &own["artifact"]));
    assert_eq!(clause(&audit, "S1")["checks"][0]["reused"], false);
    assert_eq!(audit["keys"]["implementers"], json!([author.key()]), "a harvest is never work");
    hand_over(&auditor, &author);
    assert_eq!(author.json(&["harvest"], 0)["attestation"], "A2");

    trust(&author, &format!("keys = [{:?}]", author.key()));
    let distrusted = author.json(&["harvest"], 0);
    assert_eq!(
        (&distrusted["attestation"], &distrusted["keys"]["untrusted"][auditor.key()]),
        (&json!("A0"), &json!(2))
    );
    trust(&author, &format!("same-party = [{:?}, {:?}]", author.key(), auditor.key()));
    assert_eq!(author.json(&["harvest"], 0)["attestation"], "A0");
}

#[test]
fn imported_shards_seal_one_receipt_without_running_anything() {
    let main = Project::conforming();
    main.run(&["accept", "--all"]).exits(0);
    main.write("Cargo.lock", "version = 4\n\n[[package]]\nname = \"tiny\"\nversion = \"0.1.0\"\n");
    main.commit();
    let key = main.outside("config/joulespec/key.pem");
    let mut ran = 0;
    for part in ["1/3", "2/3", "3/3"] {
        let shard = main.clone_repository();
        let result = shard.json(&["harvest", "--shard", part, "--key", arg(&key)], 0);
        ran +=
            result["clauses"].as_array().unwrap().iter().filter(|it| it["grade"] == "E3").count();
        hand_over(&shard, &main);
    }
    assert_eq!(ran, 2);
    let merged = main.json(&["harvest", "--locked"], 0);
    assert!(merged["energy"].get("run_uj").is_none() && !main.path("target").exists());
}
