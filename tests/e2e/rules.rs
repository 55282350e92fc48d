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

#[test]
fn a_symbol_is_found_by_parsing_and_a_broken_source_kills_nothing() {
    let library = "// pub fn commented() {}\npub fn slugify() {}\npub(crate) fn inner() {}\n\
                   #[cfg(all(unix, test))] pub fn helper() {}\n\
                   mod shapes;\npub mod open { pub use crate::shapes::Round as Circle; }\n\
                   pub use shapes::*;\npub use run::run;\nmod run { pub fn run() {} }\n\
                   pub mod foreign { pub use other::*; }\n";
    let shapes = "pub struct Round;\nimpl Round { pub fn area() {} }\npub use super::*;\n";
    let project = Project::new(&[("src/lib.rs", library), ("src/shapes.rs", shapes)]);
    let rule = |keys: &str| format!("symbol = {{ path = 'src/lib.rs', {keys} }}");
    let slugify = rule("name = 'slugify', kind = 'fn'");
    project.holds_rules(&[
        (&slugify, "src/lib.rs|pub fn slugify|fn slugify", "passed", "killed"),
        (&slugify, "src/lib.rs|pub fn slugify|pub fm slugify", "passed", "unbuildable"),
        (&rule("name = 'Round'"), "src/shapes.rs|pub struct|struct", "passed", "killed"),
        (&rule("name = 'open::Circle::area'"), "src/shapes.rs|pub fn|fn", "passed", "killed"),
        (&rule("name = 'inner', absent = true"), "src/lib.rs|(crate)|", "passed", "killed"),
        (&rule("name = 'slugify', kind = 'struct'"), "", "failed", ""),
        (&rule("name = 'run', kind = 'fn'"), "", "passed", ""),
        (&rule("name = 'commented'"), "", "failed", ""),
        (&rule("name = 'helper'"), "", "failed", ""),
        (&rule("name = 'shapes::Round'"), "", "failed", ""),
        (&rule("name = 'foreign::Thing', absent = true"), "", "not-run", ""),
        ("symbol = { path = 'src/gone.rs', name = 'a', absent = true }", "", "not-run", ""),
    ]);
}

#[test]
fn typescript_is_parsed_with_its_feature_and_refused_without() {
    let index = "// export function commented() {}\nexport function greet(): void {}\n\
                 interface Hidden {}\nexport { Hidden as Shown };\nexport * from './more.js';\n";
    let more = "export const { a: [deep] } = load();\nexport default class {}\n";
    let project = Project::new(&[("web/index.ts", index), ("web/more.ts", more)]);
    let rule = |keys: &str| format!("symbol = {{ path = 'web/index.ts', {keys} }}");
    let greet = rule("name = 'greet', kind = 'fn'");
    if !cfg!(feature = "typescript") {
        project.write("harvest.toml", format!("[[check]]\nclause = 'S1'\n{greet}"));
        project.run(&["harvest"]).exits(2).says("--features typescript");
        return;
    }
    project.holds_rules(&[
        (&greet, "web/index.ts|export function greet|function greet", "passed", "killed"),
        (&greet, "web/index.ts|greet()|greet(", "passed", "unbuildable"),
        (&rule("name = 'Shown', kind = 'interface'"), "", "passed", ""),
        (&rule("name = 'deep'"), "web/more.ts|export const|const", "passed", "killed"),
        (&rule("name = 'Hidden'"), "", "failed", ""),
        (&rule("name = 'default'"), "", "failed", ""),
        (&rule("name = 'commented'"), "", "failed", ""),
    ]);
}

#[test]
fn a_schema_is_part_of_its_check_and_is_never_fetched() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let remote = format!(r#"{{"$ref": "http://{}/a.json"}}"#, listener.local_addr().unwrap());
    let schema = r#"{"required": ["port"], "properties": {"port": {"$ref": "../a port.yaml"}}}"#;
    let project = Project::new(&[
        ("schemas/config.json", &schema.replace("a port", "a%20port")),
        ("a port.yaml", "type: integer\nmaximum: 65535\n"),
        ("a.json", "\u{feff}{\"port\": 80}\r\n"),
        ("b.yaml", "base: &base { port: 0x50 }\n<<: *base\n---\nport: 81\n"),
        ("bad.yaml", "port: '80'\n"),
        ("broken.json", r#"{"type": 5}"#),
        ("remote.json", &remote),
    ]);
    let fits = "schema = { schema = 'schemas/config.json', path = ['a.json', 'b.yaml'] }";
    let result = project.holds_rules(&[
        (fits, "b.yaml|81|65536", "passed", "killed"),
        (fits, "a.json|80|", "passed", "not-run"),
        (fits, "a port.yaml|65535|1", "passed", "inapplicable"),
        ("schema = 'schemas/config.json'\npath = 'bad.yaml'", "", "failed", ""),
        ("schema = 'broken.json'\npath = 'a.json'", "", "not-run", ""),
        ("schema = 'remote.json'\npath = 'a.json'", "", "not-run", ""),
    ]);
    assert!(counter(&result, 0)["output"].as_str().unwrap().starts_with("b.yaml#/port: "));
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}
