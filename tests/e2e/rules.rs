//! Rule checks: what passes, what fails, and which failures count as kills.

use serde_json::Value;

use crate::cases::{check, counter};
use crate::project::{Project, clause};

/// A rule's keys, an edit as `file|find|replace` or a patch's path, and the outcomes of both.
pub type Row<'a> = (&'a str, &'a str, &'a str, &'a str);

impl Project {
    /// Declares a clause for each row, harvests, and requires the outcomes.
    #[track_caller]
    pub fn holds_rules(&self, rows: &[Row]) -> Value {
        let (mut spec, mut mapping) = ("# Rules\n\n".to_owned(), String::new());
        for (position, (keys, edit, ..)) in rows.iter().enumerate() {
            spec += &format!("- **C{position}** Case {position} MUST hold.\n");
            mapping += &format!("[[check]]\nclause = 'C{position}'\nanchor = 'specification'\n");
            mapping += &match edit.split('|').map(Value::from).collect::<Vec<_>>().as_slice() {
                [file, find, replace] => {
                    format!("counter = {{ file = {file}, find = {find}, replace = {replace} }}\n")
                }
                _ if edit.is_empty() => String::new(),
                _ => format!("counter.patch = '{edit}'\n"),
            };
            mapping += &format!("{keys}\n");
        }
        self.write("SPEC.md", spec);
        self.write("harvest.toml", mapping);
        let result = self.json(&["harvest"], rows.iter().any(|row| row.3 != "killed").into());
        for (position, &(_, _, checked, countered)) in rows.iter().enumerate() {
            let entry = clause(&result, &format!("C{position}"));
            let grade = if countered == "killed" { "E3" } else { "E2" };
            let seen = (
                check(&result, position)["outcome"].as_str().unwrap(),
                counter(&result, position)["outcome"].as_str().unwrap_or_default(),
                entry["grade"].as_str(),
            );
            assert_eq!(
                seen,
                (checked, countered, (checked == "passed").then_some(grade)),
                "{entry:#}"
            );
        }
        result
    }
}

const NO_UNSAFE: &str = "grep = { path = 'src/**/*.rs', pattern = 'unsafe', absent = true }";

#[test]
fn file_and_grep_rules_pass_fail_and_kill() {
    let project = Project::new(&[
        ("src/lib.rs", "// Safe.\npub fn one() {}\n"),
        ("src/deep/more.rs", "\u{feff}// Safe.\r\nfn two() {}\r\n"),
        ("LICENSE", "Free\n"),
        (".gitignore", "/target\n*.log\n"),
        ("build.log", "forbidden"),
        ("drop.diff", "--- a/LICENSE\n+++ /dev/null\n@@ -1 +0,0 @@\n-Free\n"),
        ("add.diff", "--- /dev/null\n+++ b/src/new/a.rs\n@@ -0,0 +1 @@\n+unsafe fn a() {}\n"),
    ]);
    let result = project.holds_rules(&[
        ("file = 'LICENSE'", "drop.diff", "passed", "killed"),
        (NO_UNSAFE, "src/lib.rs|pub fn|pub unsafe fn", "passed", "killed"),
        (NO_UNSAFE, "add.diff", "passed", "killed"),
        (NO_UNSAFE, "src/lib.rs|one|uno", "passed", "survived"),
        ("file = { path = 'src/new/*', absent = true }", "add.diff", "passed", "killed"),
        (
            "grep = '^// Safe.$'\npath = 'src'\neach = true",
            "src/deep/more.rs|Safe|X",
            "passed",
            "killed",
        ),
        ("grep = { path = '**', pattern = 'forbidden', absent = true }", "", "passed", ""),
        (
            "grep = { path = 'src', pattern = 'two(', literal = true, exclude = 'src/deep' }",
            "",
            "failed",
            "",
        ),
        (
            "grep = { path = 'SPEC.md', pattern = 'Rules' }",
            "SPEC.md|Rules|X",
            "passed",
            "inapplicable",
        ),
        ("grep = { path = 'LICENSE', pattern = 'Free' }", "drop.diff", "passed", "not-run"),
        ("grep = { path = 'scr/*.rs', pattern = 'unsafe', absent = true }", "", "not-run", ""),
        ("file = 'COPYING'", "", "failed", ""),
        ("file = { path = '../elsewhere', absent = true }", "", "not-run", ""),
    ]);
    let licence = &check(&result, 0)["exhibits"][0];
    assert_eq!((&licence["name"], &licence["size"]), (&"LICENSE".into(), &5.into()));
    assert_eq!(counter(&result, 1)["output"], "src/lib.rs:2: pub unsafe fn one() {}");
    assert_eq!(check(&result, 7)["exhibits"][0]["name"], "src/lib.rs");
}

#[test]
fn a_glob_is_stale_after_a_new_match_and_not_after_an_unrelated_edit() {
    let project = Project::new(&[("src/lib.rs", "fn a() {}\n"), ("src/notes.txt", "a")]);
    project.remove("Cargo.toml");
    project.holds_rules(&[(NO_UNSAFE, "src/lib.rs|fn|unsafe fn", "passed", "killed")]);
    project.write("src/notes.txt", "unsafe");
    project.write("README.md", "unsafe");
    assert_eq!(check(&project.json(&["harvest"], 0), 0)["reused"], true);
    project.write("src/more/b.rs", "unsafe fn b() {}");
    assert_eq!(check(&project.json(&["status"], 1), 0)["outcome"], "pending");
    assert_eq!(check(&project.json(&["harvest"], 1), 0)["outcome"], "failed");
}

#[cfg(unix)]
#[test]
fn a_command_kills_only_after_its_build_and_with_its_mark_of_failure() {
    let script = "grep -q 64 limit.txt && echo fine && exit\n\
                  grep -q '[0-9]' limit.txt && echo 'LIMIT MOVED'\nexit 1\n";
    let project = Project::new(&[("check.sh", script), ("limit.txt", "limit 64\n")]);
    let full = "command = ['sh', 'check.sh']\nbuild = ['grep', 'limit', 'limit.txt']\n\
                failure = 'LIMIT MOVED'";
    let result = project.holds_rules(&[
        (full, "limit.txt|64|65", "passed", "killed"),
        (full, "limit.txt|64|none", "passed", "not-run"),
        (full, "limit.txt|limit 64|65", "passed", "unbuildable"),
        (full, "check.sh|64|65", "passed", "inapplicable"),
        ("command = ['sh', 'check.sh']\nfailure = 'MOVED'", "limit.txt|64|65", "passed", "not-run"),
        ("command = ['sh', 'check.sh']\nbuild = ['true']", "limit.txt|64|65", "passed", "not-run"),
        ("command = { run = ['sh', '-c', 'echo $A; exit 3'], status = 3, stdout = '^b$' }\nenv.A = 'b'", "", "passed", ""),
        ("command = ['echo', '$HOME']\nstdout = '^/'", "", "failed", ""),
        ("command = ['./no-such-program']", "", "not-run", ""),
        ("command = ['true']\nbuild = ['false']", "", "build-failed", ""),
        ("command = ['sleep', '60']\ntimeout = 0.1", "", "timeout", ""),
    ]);
    assert_eq!(check(&result, 0)["exhibits"][0]["size"], "fine\n".len());
    assert!(!result.to_string().contains("target/joulespec"), "{result:#}");
}

#[cfg(unix)]
#[test]
fn a_command_that_calls_cargo_sees_what_a_build_script_read_unannounced() {
    let script = r#"fn main() {
        println!("cargo::rerun-if-changed=build.rs");
        println!("cargo::rustc-env=LIMIT={}", std::fs::read_to_string("limit.txt").unwrap());
    }"#;
    let main = r#"fn main() { println!("limit {}", env!("LIMIT")); }"#;
    let project = Project::new(&[("build.rs", script), ("src/main.rs", main), ("limit.txt", "64")]);
    project.remove("src/lib.rs");
    let rule = "command = ['target/debug/tiny']\nbuild = ['cargo', 'build', '--offline']\n\
                stdout = 'limit 64'\nfailure = 'limit 65'";
    project.holds_rules(&[(rule, "limit.txt|64|65", "passed", "killed")]);
    project.write("limit.txt", "66");
    assert_eq!(check(&project.json(&["harvest"], 1), 0)["outcome"], "failed");
}

#[test]
fn mistakes_in_rules_are_all_reported() {
    let mapping = "[[check]]\nclause = 'S1'\ngrep = { path = '/src/*', pattern = '(' }\n\
                   [[check]]\nclause = 'S1'\ncommand = 'make lint'\nfeatures = ['a']\n\
                   [[check]]\nclause = 'S1'\nfile = { path = 'a[', absnt = true }\n";
    let project = Project::new(&[("SPEC.md", crate::project::SPEC), ("harvest.toml", mapping)]);
    let run = project.run(&["harvest"]).exits(2).says("absolute path").says("unclosed group");
    run.says("no shell").says("is not a glob").says("did you mean `absent`").says("harvest.toml:6");
}
