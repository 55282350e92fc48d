//! `--baseline`: what passes the gate, what fails it, and whose bundle it takes.

use serde_json::Value;

use crate::project::{LIBRARY, MAPPING, Project, SPEC, arg};

const UNCHECKED: &str = "- **S3** A number MUST be whole.\n";
const FLOOR_COUNTER: &str = "\n[[check.counter]]\nname = \"floor off by one\"\nfile = \"src/lib.rs\"\nfind = \"max(8)\"\nreplace = \"max(7)\"\n";

fn export(project: &Project) {
    project.run(&["export", arg(&project.outside("base.bundle"))]).exits(0);
}

/// The changes as `KIND CLAUSE`, with `!` after those that fail the gate.
#[track_caller]
fn gate(project: &Project, args: &[&str], status: i32) -> Vec<String> {
    let bundle = project.outside("base.bundle");
    let result = project.json(&[args, &["--baseline", arg(&bundle)]].concat(), status);
    assert_eq!(result["baseline"]["passed"], status == 0);
    let describe = |change: &Value| {
        let word = |key: &str| change[key].as_str().unwrap_or("-").to_owned();
        format!(
            "{} {}{}",
            word("kind"),
            word("clause"),
            if change["blocks"] == true { "!" } else { "" }
        )
    };
    result["baseline"]["changes"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn the_gate_passes_unrelated_work_and_fails_weakened_evidence() {
    let project = Project::conforming();
    project.write("SPEC.md", format!("{SPEC}{UNCHECKED}"));
    project.run(&["harvest"]).exits(1);
    export(&project);
    let bundle = project.outside("base.bundle");
    let result = project.json(&["status", "--baseline", arg(&bundle)], 0);
    assert_eq!(
        (&result["conformant"], &result["baseline"]["passed"]),
        (&false.into(), &true.into())
    );

    // A renamed counter-artifact on one clause; an added one and a rewritten line on the other.
    let more = FLOOR_COUNTER.replace("off by one", "gone").replace("max(7)", "max(0)");
    project.write("harvest.toml", MAPPING.replace("cap off by one", "cap raised") + &more);
    project.edit("src/lib.rs", "number.max(8)", "u32::from(number).max(8)");
    assert_eq!(gate(&project, &["harvest"], 0), [""; 0]);

    project.write("src/lib.rs", LIBRARY);
    project.write("harvest.toml", MAPPING.replace("min(65)", "min(0)").replace(FLOOR_COUNTER, ""));
    let changes = gate(&project, &["harvest"], 1);
    assert_eq!(changes, ["worse S2!", "counter-dropped S2!", "counter-swapped S1!"]);
    let allowed = gate(&project, &["harvest", "S1", "--allow", "counter-swapped:S1"], 0);
    assert_eq!(allowed, ["counter-swapped S1"]);
    let report =
        project.run(&["report", "--format", "github", "--baseline", arg(&bundle)]).exits(0);
    report
        .says("::error file=SPEC.md,line=6,title=Since the baseline%3A S1 counter-swapped")
        .says("::warning file=SPEC.md,line=8");

    let first_check = MAPPING.split("[[check]]\nclause = \"S2\"").next().unwrap();
    project
        .write("harvest.toml", first_check.replace("anchor =", "env = { EASY = \"1\" }\nanchor ="));
    assert_eq!(
        gate(&project, &["harvest"], 1),
        ["worse S2!", "check-dropped S2!", "check-swapped S1!"]
    );

    project.write("harvest.toml", MAPPING);
    project.edit("src/lib.rs", "cap(100), 64", "cap(1), 1");
    assert_eq!(gate(&project, &["harvest"], 1), ["worse S1!"]);
}

#[test]
fn a_patch_that_changes_under_its_own_name_is_a_swap() {
    let patch = |to| {
        format!(
            "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -5,3 +5,3 @@\n pub fn raise(number: u32) -> u32 {{\n-    number.max(8)\n+    {to}\n }}\n"
        )
    };
    let project = Project::conforming();
    project.edit("harvest.toml", FLOOR_COUNTER, "\n[[check.counter]]\npatch = \"floor.diff\"\n");
    project.write("floor.diff", patch("number.max(7)"));
    project.run(&["harvest", "S2"]).exits(0);
    export(&project);
    project.write("floor.diff", patch("number * 0"));
    assert_eq!(gate(&project, &["harvest", "S2"], 1), ["counter-swapped S2!"]);
}

#[test]
fn asking_for_less_fails_the_gate_until_it_is_allowed() {
    let project = Project::new(&[("SPEC.md", SPEC)]);
    let (own, other) = (project.key(), Project::new(&[]).key());
    let trust = format!("[trust]\nkeys = [\"{own}\"]\nsame-party = [\"{own}\", \"{other}\"]\n");
    let config = format!("{trust}[spec]\npath = \"SPEC.md\"\n");
    project.write("harvest.toml", &config);
    export(&project);

    let raised = "- **S2** A raised number MUST be at least 8.\n";
    let cases: [(String, String, &[&str]); 10] = [
        (SPEC.replace("S1", "S9"), config.clone(), &[]),
        (format!("{SPEC}{UNCHECKED}"), config.clone(), &["added S3"]),
        (SPEC.replace(raised, ""), config.clone(), &["removed S2!"]),
        (SPEC.replace("at most 64", "at most 640"), config.clone(), &["reworded S1!"]),
        (
            SPEC.replace(raised, &format!("## Non-goals\n{raised}")),
            config.clone(),
            &["reworded S2!"],
        ),
        (SPEC.into(), format!("{config}[spec.exclude]\nS2 = \"Later.\"\n"), &["excluded S2!"]),
        (SPEC.into(), format!("{config}levels = [\"MUST\"]\n"), &["excluded -!"]),
        (SPEC.into(), format!("bar = \"E2\"\n{config}"), &["bar-lowered -!"]),
        (
            SPEC.into(),
            config.replace("keys = [", &format!("keys = [\"{other}\", ")),
            &["trust-widened -!"],
        ),
        (SPEC.into(), config.replace(&trust, ""), &["trust-widened -!", "trust-widened -!"]),
    ];
    for (spec, mapping, expected) in cases {
        project.write("SPEC.md", spec);
        project.write("harvest.toml", mapping);
        let blocking = expected.iter().find(|change| change.ends_with('!'));
        assert_eq!(gate(&project, &["status"], blocking.is_some().into()), expected);
        if let Some((kind, _)) = blocking.and_then(|change| change.split_once(' ')) {
            gate(&project, &["status", "--allow", &format!("{kind}:S7")], 1);
            gate(&project, &["status", "--allow", kind], 0);
        }
    }
}

#[test]
fn a_baseline_by_another_key_counts_once_that_key_is_named() {
    let project =
        Project::new(&[("SPEC.md", SPEC), ("harvest.toml", "[spec]\npath = \"SPEC.md\"\n")]);
    export(&project);
    project.commit();
    let (fork, bundle) = (project.clone_repository(), project.outside("base.bundle"));
    let harvest = |extra: &[&str]| {
        let mut command =
            fork.command(&[&["harvest", "--locked", "--baseline", arg(&bundle)], extra].concat());
        crate::project::Run::of(command.env("JOULESPEC_KEY", ""))
    };
    harvest(&[]).exits(1).says("not an accepted signer").says("--signer");
    assert!(!fork.path(".joulespec/receipt.cose").exists());
    harvest(&["--signer", &project.key()])
        .exits(0)
        .says("Not conformant")
        .says("Baseline gate passed");
    fork.run(&["status", "--baseline", "missing.bundle"]).exits(2).says("missing.bundle");
}
