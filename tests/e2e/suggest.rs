//! `suggest`, on the list of mutants that cargo-mutants leaves in `mutants.out`.

use std::path::Path;

use serde_json::{Value, json};

use crate::project::{Project, Run, SPEC, clause};

const LIBRARY: &str = "\
/// ```
/// assert_eq!(tiny::cap(65).0, 64);
/// ```
pub fn cap(number: u32) -> Capped {
    if number > 64 { Capped(64) } else { Capped(number) }
}

pub struct Capped(pub u32);

pub fn fits(number: u32) -> bool {
    let mut steps = 0;
    while steps != 1 {
        steps += 1;
    }
    let low = number < 8;
    let odd = number < 1;
    !low || odd && number + 1 == 0
}

pub fn unused(number: u32) -> u32 {
    number + 1
}

#[test]
fn raises() {
    assert!(fits(8) && !fits(7) && !fits(0));
    cap(1);
}
";

const MAPPING: &str = "\
# By hand.
[[check]]
clause = 'S2'   # the floor
test = 'raises'
anchor = 'specification'

# From the docs.
[[check]]
clause = 'S1'
test = 'cap'
target = 'doc'
anchor = 'specification'
";

const BOUNDARY: &str = "src/lib.rs:15:22: replace < with <= in fits";
const CASE: &str = "src/lib.rs:17:10: replace || with && in fits";
const BODY: &str = "src/lib.rs:11:5: replace fits -> bool with true";
const OVERFLOW: &str = "src/lib.rs:17:27: replace + with - in fits";
const SURVIVOR: &str = "src/lib.rs:5:15: replace > with < in cap";
const OTHERS: [&str; 4] = [
    "src/lib.rs:13:15: replace += with *= in fits",
    "src/lib.rs:5:5: replace cap -> Capped with Default::default()",
    "src/lib.rs:21:12: replace + with - in unused",
    "src/lib.rs:30:1: replace gone with ()",
];

fn project() -> Project {
    let names = [BODY, OVERFLOW, CASE, SURVIVOR, BOUNDARY].into_iter().chain(OTHERS);
    let list = Value::from_iter(names.map(|name| json!({ "name": name, "file": "src/lib.rs" })));
    Project::new(&[
        ("SPEC.md", SPEC),
        ("harvest.toml", MAPPING),
        ("src/lib.rs", LIBRARY),
        ("saved/mutants.json", &list.to_string()),
    ])
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn picks_are_written_down_and_are_killed_after_the_code_has_moved() {
    let project = project();
    let suggest = |more: &[&'static str]| [&["suggest", "S2", "--mutants", "saved"], more].concat();
    let found = &project.json(&suggest(&[]), 0)["checks"][0];
    assert_eq!(names(&found["killed"]), [BOUNDARY, CASE, BODY, OVERFLOW]);
    assert_eq!(found["killed"][3]["crashed"], true);
    assert_eq!(names(&found["survived"]), [SURVIVOR]);
    assert_eq!((&found["unreached"], &found["undecided"]), (&json!(1), &json!(2)));

    project.run(&suggest(&["--pick", "1", "--pick", SURVIVOR])).exits(2).says("killed mutant");
    assert_eq!(project.read("harvest.toml"), MAPPING);
    project
        .run(&suggest(&["--pick", "1", "--pick", CASE]))
        .exits(0)
        .says("+    let low = number <= 8;");
    let added = "
[[check.counter]]
name = \"src/lib.rs: replace < with <= in fits\"
file = \"src/lib.rs\"
find = \"let low = number < 8;\"
replace = \"let low = number <= 8;\"

[[check.counter]]
mutant = \"src/lib.rs: replace || with && in fits\"

# From";
    let expected = MAPPING.replace("\n# From", added);
    assert_eq!(project.read("harvest.toml"), expected);
    project.run(&suggest(&["--pick", "1,2"])).exits(0).says("already has");
    assert_eq!(project.read("harvest.toml"), expected);
    assert!(!project.path(".joulespec").exists() && !project.path("harvest.lock").exists());

    project.write("src/lib.rs", format!("// Moved.\n\n{LIBRARY}"));
    assert_eq!(clause(&project.json(&["harvest", "S2"], 0), "S2")["grade"], "E3");
}

#[test]
fn a_doctest_gets_suggestions_by_rebuilds() {
    let found = &project().json(&["suggest", "S1", "--mutants", "saved"], 0)["checks"][0];
    assert_eq!(names(&found["killed"]), [SURVIVOR]);
    assert_eq!(found["unreached"], 6);
}

#[test]
fn without_cargo_mutants_it_says_how_to_install_it() {
    let project = project();
    let mut command = project.command(&["suggest"]);
    command.env("PATH", Path::new(env!("CARGO")).parent().unwrap()).env("CARGO", env!("CARGO"));
    let run = Run::of(command.env("CARGO_HOME", project.outside("cargo")));
    run.exits(2).says("cargo install --locked cargo-mutants");

    project.run(&["suggest", "--mutants", "src"]).exits(2).says("no mutants.json");
    project.write("saved/mutants.json", "{");
    project.run(&["suggest", "--mutants", "saved"]).exits(2).says("not a list of mutants");
}
