//! Criterion documents: ordered checks, and the clarity gate.

use serde_json::Value;

use crate::project::{Project, clause};

const SPEC: &str = "\
# Release

```criterion
id: A1
statement: The crate shall carry a free licence.
priority: must
checks:
  - file: LICENSE
  - grep: { path: NOTICE, pattern: Free }
    anchor: specification
    counter: { file: NOTICE, find: Free, replace: Closed }
```

```criterion
id: A2
statement: When a tag is pushed, the pipeline shall publish the crate.
priority: should
```
";

fn project() -> Project {
    let mapping = "[spec]\nconvention = 'criterion'\n";
    Project::new(&[
        ("SPEC.md", SPEC),
        ("harvest.toml", mapping),
        ("LICENSE", ""),
        ("NOTICE", "Free"),
    ])
}

/// The outcomes of a clause's checks.
pub fn outcomes<'a>(result: &'a Value, label: &str) -> Vec<&'a str> {
    let checks = clause(result, label)["checks"].as_array().unwrap();
    checks.iter().map(|check| check["outcome"].as_str().unwrap()).collect()
}

#[test]
fn checks_stop_at_the_first_failure_and_no_checks_is_no_pass() {
    let project = project();
    let result = project.json(&["harvest"], 1);
    let (first, second) = (clause(&result, "A1"), clause(&result, "A2"));
    assert_eq!([&first["grade"], &first["priority"], &first["means"]], ["E3", "must", "grep"]);
    assert_eq!([&first["verdict"], &second["verdict"]], ["pass", "unverifiable"]);
    assert_eq!((second.get("grade"), &second["passed"]), (None, &false.into()));
    project.run(&["status"]).exits(1).says("E3 pass").says("no grade unverifiable A2");

    project.remove("LICENSE");
    for command in [&["harvest"][..], &["status"], &["harvest", "--fresh"]] {
        let result = project.json(command, 1);
        assert_eq!(outcomes(&result, "A1"), ["failed", "skipped"], "{command:?}");
        assert_eq!(clause(&result, "A1").get("grade"), None);
    }
    project.run(&["status", "A1"]).exits(1).says("no grade fail");
}

#[test]
fn a_new_id_keeps_the_evidence_and_a_new_statement_makes_the_checks_suspect() {
    let project = project();
    project.json(&["harvest", "A1"], 0);
    project.edit("SPEC.md", "id: A1", "id: B1");
    assert_eq!(clause(&project.json(&["harvest", "B1"], 0), "B1")["checks"][1]["reused"], true);
    project.edit("SPEC.md", "a free", "an open");
    assert_eq!(outcomes(&project.json(&["harvest", "B1"], 1), "B1"), ["suspect", "suspect"]);
}

#[test]
fn an_unclear_criterion_document_is_not_harvested() {
    let project = project();
    assert_eq!(project.json(&["lint"], 0)["score"], 90);
    project
        .run(&["lint", "--minimum", "91"])
        .exits(1)
        .says("A2 loses 20 points")
        .says("SPEC.md:16");
    project.edit("SPEC.md", "publish the crate", "publish the crate quickly");
    let finding = &project.json(&["lint"], 1)["clauses"][1]["findings"][0];
    let [start, end] = ["start", "end"].map(|key| finding["span"][key].as_u64().unwrap() as usize);
    assert_eq!(&project.read("SPEC.md")[start..end], "quickly");
    project.run(&["harvest", "A1"]).exits(1).says("nothing was harvested");
    assert!(!project.path("harvest.lock").exists());
    project.run(&["harvest", "A1", "--no-lint"]).exits(0);
}

#[test]
fn other_documents_are_gated_only_when_asked() {
    let mapping = "bar = 'E2'\n[[check]]\nclause = 'S1'\nfile = 'SPEC.md'\n";
    let project =
        Project::new(&[("SPEC.md", "# T\n- **S1** Be robust."), ("harvest.toml", mapping)]);
    project.run(&["harvest"]).exits(0);
    project.run(&["harvest", "--lint"]).exits(1).says("45 of 100");
    project.write("harvest.toml", format!("{mapping}[lint]\ngate = true\n"));
    project.run(&["harvest"]).exits(1).says("\"robust\" is vague");
}
