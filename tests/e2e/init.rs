//! `init` and `confirm`. Nothing here is compiled.

use serde_json::{Value, json};

use crate::project::{LIBRARY, Project, Run, SPEC, clause};

const TESTED: &str = r#"
/// Doubles a number.
///
/// ```
/// assert_eq!(tiny::double(2), 4);
/// ```
pub fn double(number: u32) -> u32 { number * 2 }

/// ```text
/// no test
/// ```
pub fn prose() {}

#[cfg(test)]
mod tests;
#[cfg(feature = "extra")]
mod extra { #[test] fn is_compiled_out() {} }
"#;

const TESTS: &str = "\u{feff}#[test]\r\nfn test_zero_stays_zero() {}\r\n\
    mod deep {\r\n/// An even number\r\n/// comes out.\r\n///\r\n/// More.\r\n#[test]\r\nfn even() {}\r\n}\r\n\
    #[test]\r\n#[ignore]\r\nfn slow() {}\r\n";

fn drafts(result: &Value, key: &str) -> Vec<Value> {
    result["drafts"].as_array().unwrap().iter().map(|draft| draft[key].clone()).collect()
}

#[test]
fn tests_become_drafts_that_count_for_nothing_until_confirmed() {
    let project = Project::new(&[("src/lib.rs", TESTED), ("src/tests.rs", TESTS)]);
    let result = project.json(&["init"], 0);
    assert_eq!(
        drafts(&result, "test"),
        ["tests::deep::even", "tests::test_zero_stays_zero", "double"]
    );
    let texts = ["An even number comes out.", "Zero stays zero.", "`double`: Doubles a number."];
    assert_eq!(drafts(&result, "text"), texts);

    let harvest = project.json(&["harvest"], 1);
    assert_eq!(clause(&harvest, "R2")["text"], "Zero stays zero.");
    assert!(harvest["clauses"].as_array().unwrap().iter().all(|it| it.get("grade").is_none()));
    project.run(&["suggest", "R2"]).exits(2).says("cargo joulespec confirm R2");

    project.run(&["confirm", "R2", "--anchor", "state"]).exits(0);
    let status = project.json(&["status"], 1);
    assert_eq!(clause(&status, "R2")["checks"][0]["outcome"], "pending");
    assert_eq!(project.read("harvest.toml").matches("\ndraft = true").count(), 2);
    project.run(&["confirm", "R2"]).exits(2).says("has no draft check");
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::new(&[("SPEC.md", "# Notes\n"), ("src/lib.rs", LIBRARY)]);
    let run = project.run(&["init"]).exits(0).says("SPEC.md holds no clause");
    assert!(run.stdout.ends_with("cargo joulespec confirm R1 --anchor specification\n"), "{run:?}");
    assert_eq!(project.read("SPEC.md"), "# Notes\n");

    project.write("harvest.toml", "# mine");
    project.run(&["init"]).exits(2).says("already exists");
    assert_eq!(project.read("harvest.toml"), "# mine");
}

#[test]
fn a_specification_is_found_with_its_convention() {
    let kiro =
        "# Login\n\n## Requirement 1\n\n1. The system SHALL greet.\n2. The system SHALL part.\n";
    let other = ("CONTRIBUTING.md", "You MUST a. You MUST b. You MUST c. You MUST d.\n");
    for (path, text, convention) in [
        ("SPEC.md", SPEC, "labelled"),
        ("docs/rules.md", "# Rules\n\nr[a.b]\nIt is so.\n\nr[a.c]\nAnd so.\n", "marker"),
        (".kiro/specs/login/requirements.md", kiro, "numbered"),
        ("rfc9999.txt", "Frames\n\n   A frame MUST end.  It MUST start.\n", "rfc2119"),
    ] {
        let project = Project::new(&[(path, text), other, ("README.md", "It MUST be fun.\n")]);
        let result = project.json(&["init"], 0);
        assert_eq!((&result["spec"], &result["convention"]), (&json!([path]), &json!(convention)));
        assert_eq!(project.json(&["status"], 1)["clauses"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn repeated_labels_and_sentences_get_the_settings_that_they_need() {
    let feature = |title| format!("# {title}\n\n- **FR-1** It MUST be fast.\n");
    let (login, search) = (feature("Login"), feature("Search"));
    let project =
        Project::new(&[("specs/login/spec.md", &login), ("specs/search/spec.md", &search)]);
    project.run(&["init"]).exits(0).says("duplicates = \"distinguish\"").says("prefix-labels");
    let status = project.json(&["status"], 1);
    assert_eq!(clause(&status, "search/FR-1")["text"], "(Search) It MUST be fast.");
}

#[test]
fn a_test_that_mentions_a_label_is_drafted_for_it() {
    let tests =
        "/// Covers S2.\n#[test]\nfn floor() {}\n#[test]\nfn s1_caps() {}\n#[test]\nfn s11() {}\n";
    let project =
        Project::new(&[("notes.md", SPEC), ("SPEC.md", "- **X1** No."), ("tests/it.rs", tests)]);
    let result = project.json(&["init", "--spec", "notes.md"], 0);
    assert_eq!(drafts(&result, "clause"), ["S1", "S2"]);
    assert_eq!(drafts(&result, "test"), ["s1_caps", "floor"]);
}

#[test]
fn a_named_file_without_clauses_is_refused_and_nothing_is_written() {
    let project = Project::new(&[("notes.md", "# Notes\n")]);
    project.run(&["init", "--spec", "notes.md"]).exits(2).says("no clauses found");
    project.run(&["init", "--spec", "gone.md"]).exits(2).says("gone.md");
    assert!(!project.path("harvest.toml").exists());
}

#[test]
fn it_starts_at_the_nearest_manifest_and_tells_namesakes_apart() {
    let member = |name| format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n");
    let project = Project::new(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"a\", \"b\"]\nresolver = \"2\"\n"),
        ("a/Cargo.toml", &member("a")),
        ("a/src/lib.rs", "/// One.\n#[test]\nfn works() {}\n"),
        ("b/Cargo.toml", &member("b")),
        ("b/src/lib.rs", "/// Two.\n#[test]\nfn works() {}\n"),
    ]);
    Run::of(project.command(&["init"]).current_dir(project.path("b/src"))).exits(0);
    assert!(project.read("b/SPEC.md").ends_with("- **R1** Two.\n"));
    project.remove("b/SPEC.md");

    assert_eq!(drafts(&project.json(&["init"], 0), "package"), ["a", "b"]);
    Run::of(project.command(&["init"]).current_dir(project.path("a"))).exits(2);
}
