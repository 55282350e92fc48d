//! Walks the README's tutorial: its code is the crate, and its commands are run as written.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::project::{Project, Run, clause};

/// Prints what cargo-mutants 27.1 lists for the tutorial's crate.
const CARGO_MUTANTS: &str = "#!/bin/sh
cat <<'END'
src/lib.rs:2:5: replace fits -> bool with true
src/lib.rs:2:5: replace fits -> bool with false
src/lib.rs:2:16: replace < with == in fits
src/lib.rs:2:16: replace < with > in fits
src/lib.rs:2:16: replace < with <= in fits
END
";

/// The language and text of each fenced block of the tutorial.
fn blocks() -> Vec<(String, String)> {
    let readme =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("README.md")).unwrap();
    let section = readme.split_once("## Tutorial\n").unwrap().1.split("\n## ").next().unwrap();
    let events: Vec<_> = Parser::new(section).collect();
    let block = |pair: &[Event]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), Event::Text(text)] => {
            Some((language.to_string(), text.to_string()))
        }
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

fn shell(project: &Project, line: &str) -> Run {
    let ours = project.command(&[]);
    let first = [project.outside("bin"), Path::new(ours.get_program()).with_file_name("")];
    let inherited = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths(first.into_iter().chain(std::env::split_paths(&inherited)));
    let mut shell = Command::new("sh");
    for (name, value) in ours.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    // Cargo would prefer the subcommands that are installed in its home.
    shell.env("PATH", path.unwrap()).env("CARGO_HOME", project.outside("cargo"));
    Run::of(shell.args(["-c", line]).current_dir(project.root()))
}

#[test]
fn the_tutorial_leads_from_only_tests_to_e3_and_a_verified_receipt() {
    let project = Project::new(&[]);
    project.write("../bin/cargo-mutants", CARGO_MUTANTS);
    fs::set_permissions(project.outside("bin/cargo-mutants"), PermissionsExt::from_mode(0o755))
        .unwrap();
    let mut last = None;
    for (language, text) in blocks() {
        if language == "rust" {
            project.write("src/lib.rs", text);
            continue;
        }
        for line in text.lines() {
            last = Some(match line.strip_prefix("$ ") {
                Some(command) => shell(&project, command).exits(0),
                None => {
                    line.split('…').fold(last.unwrap(), |run: Run, shown| run.says(shown.trim()))
                }
            });
        }
    }
    last.unwrap().says("Verified");
    assert_eq!(clause(&project.json(&["status"], 0), "R1")["grade"], "E3");
}
