//! Evidence goes stale exactly when something that it compiled, read, listed or looked for changes.
#![cfg(target_os = "linux")]

use crate::cases::{case, check};
use crate::project::{MANIFEST, Project, arg};

/// The positions of the clauses that have lost their grade.
fn stale(project: &Project) -> Vec<usize> {
    let result = project.run(&["status", "--format", "json"]).json();
    let clauses = result["clauses"].as_array().unwrap().iter().enumerate();
    clauses
        .filter(|(_, clause)| clause.get("grade").is_none())
        .map(|(position, _)| position)
        .collect()
}

#[test]
fn an_edit_costs_exactly_the_evidence_that_depended_on_it() {
    let library = r#"pub fn one() -> u32 { 1 }
#[test] fn pure() { assert_eq!(one(), 1); }
#[test] fn reads() { std::fs::read("data/read.txt").unwrap(); }
#[test] fn lists() { std::fs::read_dir("listed").unwrap().count(); }
#[test] fn looks() { std::path::Path::new("data/absent.txt").exists(); }
#[test] fn reads_on_failure() { assert!(one() == 1, "{:?}", std::fs::read("data/hint.txt")); }"#;
    let project = Project::new(&[
        ("Cargo.toml", &format!("{MANIFEST}members = [\"other\"]\n")),
        ("other/Cargo.toml", "[package]\nname = \"other\"\nedition = \"2021\"\n"),
        ("other/src/lib.rs", ""),
        ("src/lib.rs", library),
        ("tests/api.rs", "#[test] fn embeds() { let _ = include_str!(\"../data/embedded.txt\"); }"),
        ("README.md", ""),
        ("listed/a", ""),
        ("data/read.txt", ""),
        ("data/unread.txt", ""),
        ("data/hint.txt", ""),
        ("data/embedded.txt", ""),
    ]);
    let mut cases = ["pure", "reads", "lists", "looks", "embeds"].map(case).to_vec();
    cases.push(case("reads_on_failure").edit("{ 1 }", "{ 2 }").is("killed"));
    project.settles(&cases);

    let everything = vec![0, 1, 2, 3, 4, 5];
    for (path, lost) in [
        ("data/read.txt", vec![1]),
        ("listed/b", vec![2]),
        ("data/absent.txt", vec![3]),
        ("data/embedded.txt", vec![4]),
        ("tests/api.rs", vec![4]),
        ("data/hint.txt", vec![5]),
        ("src/lib.rs", everything.clone()),
        ("build.rs", everything.clone()),
        (".cargo/config.toml", everything),
    ] {
        let before = std::fs::read(project.path(path)).ok();
        project.write(path, "\n");
        assert_eq!(stale(&project), lost, "{path}");
        match before {
            Some(content) => project.write(path, content),
            None => project.remove(path),
        }
    }

    for path in ["README.md", "other/src/lib.rs", "data/unread.txt", "listed/a"] {
        project.write(path, "\n");
    }
    let run = project.run(&["harvest", "--format", "json"]);
    assert!((0..cases.len()).all(|position| check(&run.json(), position)["reused"] == true));
    assert!(!run.stderr.contains("Building"));
}

#[test]
fn what_a_build_script_reads_unannounced_is_an_input_even_from_the_cache() {
    let script = "fn main() {\n    println!(\"cargo::rerun-if-changed=build.rs\");\n\
        println!(\"cargo::rustc-env=WORD={}\", std::fs::read_to_string(\"word.txt\").unwrap());\n}";
    let library = "#[test] fn knows_the_word() { assert_eq!(env!(\"WORD\"), \"right\"); }\n";
    let project =
        Project::new(&[("build.rs", script), ("src/lib.rs", library), ("word.txt", "right")]);
    project.settles(&[case("knows_the_word")]);
    project.write("src/lib.rs", format!("{library}\n"));
    project.settles(&[case("knows_the_word").edit_in("word.txt", "right", "left").is("killed")]);
    project.write("word.txt", "wrong");
    project.run(&["status"]).exits(1).says("word.txt");
    project.settles(&[case("knows_the_word").ends("failed")]);
}

#[test]
fn an_edit_made_during_a_harvest_is_not_under_its_witness() {
    let project = Project::new(&[("data.txt", "old")]);
    let library = format!(
        "#[test] fn edits_meanwhile() {{ assert_eq!(std::fs::read(\"data.txt\").unwrap(), b\"old\"); std::fs::write(\"{}\", \"new\").unwrap(); }}",
        arg(&project.path("data.txt"))
    );
    project.write("src/lib.rs", library);
    project.declare(&[case("edits_meanwhile")]);
    project.run(&["harvest"]);
    assert_eq!((project.read("data.txt").as_str(), stale(&project)), ("new", vec![0]));
}

#[test]
fn where_reads_cannot_be_observed_any_edit_costs_the_evidence() {
    // Only one listener can watch a process, so a harvest inside a harvest sees no reads.
    let inner = Project::conforming();
    inner.write(".gitignore", "/target\n/ignored.txt\n");
    let library = format!(
        "#[test] fn harvests() {{ assert!(std::process::Command::new({:?}).arg(\"harvest\").current_dir({:?})\
        .env_remove(\"CARGO_TARGET_DIR\").status().unwrap().success()); }}",
        env!("CARGO_BIN_EXE_cargo-joulespec"),
        inner.root()
    );
    let outer = Project::new(&[("src/lib.rs", &library)]);
    outer.declare(&[case("harvests")]);
    outer.run(&["harvest"]);
    assert_eq!(stale(&inner), Vec::<usize>::new());
    for path in ["README.md", "ignored.txt"] {
        inner.write(path, "");
        assert_eq!(stale(&inner), [0, 1], "{path}");
        inner.remove(path);
    }
}

#[test]
fn a_users_own_ignore_rules_do_not_move_the_state_of_a_commit() {
    let project = Project::conforming();
    project.write(".editor/settings.json", "{}");
    project.commit();
    let clone = project.clone_repository();
    clone.write("../config/git/ignore", ".editor/\n");
    assert_eq!(project.json(&["status"], 1)["artifact"], clone.json(&["status"], 1)["artifact"]);
}
