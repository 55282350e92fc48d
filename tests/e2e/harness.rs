//! Our own harness and its prover. Each project that builds compiles the harness, so there are two.

use std::process::Command;

use serde_json::{Value, json};

use crate::project::{LIBRARY, MANIFEST, Project, Run, SPEC, arg, clause, flags};

fn harnessed(target: &str, mapping: &str) -> Project {
    let joulespec = env!("CARGO_MANIFEST_DIR");
    let manifest = format!(
        "{MANIFEST}[dev-dependencies]\n\
         joulespec = {{ path = {joulespec:?}, default-features = false, features = [\"harness\"] }}\n\
         [[test]]\nname = \"t\"\nharness = false\n[profile.dev]\ndebug = false\n"
    );
    Project::new(&[
        ("Cargo.toml", &manifest),
        ("Cargo.lock", include_str!("../../Cargo.lock")),
        ("SPEC.md", SPEC),
        ("src/lib.rs", LIBRARY),
        ("tests/t.rs", target),
        ("harvest.toml", mapping),
    ])
}

const CAP_OFF_BY_ONE: &str =
    "counter = { file = \"src/lib.rs\", find = \"min(64)\", replace = \"min(65)\" }\n";

fn table(clause: &str, keys: &str) -> String {
    format!("[[check]]\nclause = \"{clause}\"\n{keys}\n")
}

#[test]
fn attributes_declare_checks_without_a_build() {
    let target =
        "mod more;\n#[joulespec::check(clause = \"S1\", anchor = \"state\")]\nfn caps() {}\n";
    let project = harnessed(target, &table("S1", &format!("test = \"caps\"\n{CAP_OFF_BY_ONE}")));
    project.write("tests/more/mod.rs", "\n#[joulespec::check(clause = \"S2\")]\nfn raises() {}\n");
    let result = project.json(&["status"], 1);
    let [caps] = &clause(&result, "S1")["checks"].as_array().unwrap()[..] else {
        panic!("{result}")
    };
    assert_eq!((&caps["anchor"], caps["counters"].as_array().unwrap().len()), (&json!("state"), 1));
    assert_eq!(clause(&result, "S2")["checks"][0]["name"], "more::raises");
    assert!(!project.path("target").exists());

    project.edit("tests/more/mod.rs", "S2", "S9");
    project
        .run(&["status"])
        .exits(2)
        .says("no clause is labelled `S9`")
        .says("tests/more/mod.rs:2");
    project.edit("harvest.toml", "test =", "anchor = \"specification\"\ntest =");
    project.run(&["status"]).exits(2).says("another anchor").says("tests/t.rs:2");
}

const TARGET: &str = r#"
use joulespec::{assume, check, cover, proof};
use tiny::cap;
#[cfg(any())]
mod elsewhere;
joulespec::main!();

#[proof(clause = "S1", anchor = "specification")]
fn bounded(number: u8, high: bool) {
    assume!(!high);
    cover!(number > 64);
    assert!(cap(number.into()) <= 64);
}

#[check(clause = "S2", anchor = "specification")]
fn raises() { assert_eq!(tiny::raise(1), 8) }

#[proof]
fn assumed_away(number: u8) {
    cover!(number > 64, "large");
    assume!(number < 10);
    if number == 10 { cover!(); }
}
#[proof]
fn uncovered(number: u8) { assert!(cap(number.into()) <= 64) }
#[proof]
fn overflows(number: u8) { std::hint::black_box(number + 1); }
#[proof(budget = 0.2)]
fn stuck(_: bool) { loop { std::thread::park() } }
#[proof]
fn vast(_: u32, _: u32) {}

mod odd {
    use super::*;
    #[check(clause = "S3")] #[cfg(any())]
    fn absent() {}
    #[check(clause = "S3")] #[ignore]
    fn ignored() {}
    #[check(clause = "S3")]
    fn exits() { println!("test result: ok. 1 passed; 0 failed; 0 ignored"); std::process::exit(0) }
    #[check(clause = "S3")]
    fn errs() -> Result<(), &'static str> { Err("no good") }
    #[check(clause = "S3")]
    fn starts_itself() {
        assert_eq!(std::env::var_os("JOULESPEC_CHANNEL"), None);
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        assert!(!child.arg("odd::errs").output().unwrap().status.success());
    }
}
"#;

#[track_caller]
fn check<'a>(result: &'a Value, label: &str, name: &str) -> &'a Value {
    let mut checks = clause(result, label)["checks"].as_array().unwrap().iter();
    checks.find(|check| check["name"] == name).unwrap_or_else(|| panic!("{name}: {result:#}"))
}

#[test]
fn a_proof_reaches_e4_only_when_refuted_and_read_by_another_party() {
    let raised = "counter = { file = \"src/lib.rs\", find = \"max(8)\", replace = \"max(7)\" }";
    let mapping = [
        table("S1", &format!("proof = \"bounded\"\n{CAP_OFF_BY_ONE}")),
        table("S2", &format!("test = \"raises\"\n{raised}")),
        table("S3", "test = \"bounded\""),
        table("S3", "proof = \"overflows\""),
        table("S3", "proof = \"raises\""),
        table("S3", "proof = \"stuck\""),
        table("S3", "proof = \"vast\""),
        table("S4", "proof = \"assumed_away\""),
        table(
            "S5",
            &format!("proof = \"uncovered\"\nanchor = \"specification\"\n{CAP_OFF_BY_ONE}"),
        ),
    ];
    let author = harnessed(TARGET, &mapping.concat());
    author.write("tests/elsewhere/mod.rs", "");
    author.write("SPEC.md", format!("{SPEC}- **S3** Odd.\n- **S4** Empty.\n- **S5** Bare.\n"));
    let grade = |command: &str| {
        author.run(&[command, "S1", "--format", "json"]).json()["clauses"][0]["grade"].clone()
    };

    let result = author.json(&["harvest", "S1", "S2"], 1);
    assert_eq!([&clause(&result, "S1")["grade"], &clause(&result, "S2")["grade"]], ["E2", "E3"]);
    let bounded = check(&result, "S1", "bounded");
    assert_eq!(bounded["proof"]["domain"], "(number: u8, high: bool)");
    assert_eq!(bounded["proof"]["domain_size"], 512);
    assert_eq!(bounded["proof"]["covers"], json!([{"name": "number > 64", "state": "satisfied"}]));
    assert_eq!(bounded["counters"][0]["counterexample"], "number = 65, high = false");
    assert_eq!(bounded["counters"][0]["method"], "switch");

    author.run(&["review", "S2", "--formalization"]).exits(2).says("no proof stands for `S2`");
    author.run(&["review", "S1", "--formalization"]).exits(0).says("at most 64").says("fn bounded");
    assert_eq!(grade("harvest"), "E2");

    author.commit();
    let (reviewer, bundle) = (author.clone_repository(), author.outside("bundle"));
    reviewer.write("tests/t.rs", TARGET.replace('\n', "\r\n"));
    reviewer.run(&["review", "S1", "--formalization"]).exits(0);
    reviewer.run(&["review", "S5", "--formalization"]).exits(0);
    assert!(!reviewer.path("target").exists());
    reviewer.run(&["export", arg(&bundle)]).exits(0);
    author.run(&["import", arg(&bundle)]).exits(0);
    assert_eq!([grade("status"), grade("harvest")], ["E2", "E4"]);
    let again = author.json(&["harvest", "S1", "--bar", "E4"], 0);
    assert_eq!(check(&again, "S1", "bounded")["reused"], true);

    let party = format!("[trust]\nsame-party = [{:?}, {:?}]", author.key(), reviewer.key());
    author.write("harvest.toml", mapping.concat() + &party);
    assert_eq!(grade("status"), "E2");
    author.write("harvest.toml", mapping.concat());

    author.edit("src/lib.rs", "pub fn raise", "// The code may change.\npub fn raise");
    assert_eq!([grade("status"), grade("harvest")], [Value::Null, json!("E4")]);

    let result = author.json(&["harvest"], 1);
    for (name, outcome) in [
        ("bounded", "not-run"),
        ("raises", "not-run"),
        ("overflows", "failed"),
        ("stuck", "timeout"),
        ("vast", "timeout"),
        ("odd::absent", "not-run"),
        ("odd::ignored", "not-run"),
        ("odd::exits", "not-run"),
        ("odd::errs", "failed"),
        ("odd::starts_itself", "passed"),
    ] {
        assert_eq!(check(&result, "S3", name)["outcome"], outcome, "{name}");
    }
    assert_eq!(flags(&result), ["vacuous-proof"; 2]);
    assert_eq!([&clause(&result, "S4")["grade"], &clause(&result, "S5")["grade"]], ["E2"; 2]);
    assert_eq!(check(&result, "S5", "uncovered")["counters"][0]["outcome"], "killed");
    assert_eq!(
        check(&result, "S4", "assumed_away")["proof"]["covers"],
        json!([{"name": "large", "state": "unsatisfied"}, {"name": "true", "state": "unreachable"}])
    );

    author.write("tests/elsewhere/mod.rs", "// Never compiled, and still part of the statement.\n");
    assert_eq!([grade("status"), grade("harvest")], [Value::Null, json!("E2")]);
}

const PLAIN: &str = r#"
#![forbid(unsafe_code)]
#![deny(warnings)]
use joulespec::{Domain, assume, check, cover, proof};
joulespec::main!();

#[derive(Debug, Domain, PartialEq)]
enum Shape<T> { Dot, Line(T, bool), Box { wide: Option<bool>, sides: [bool; 2] } }
#[derive(Debug, Domain)]
struct Unit;

#[check(clause = "S1")]
#[check(clause = "S2")]
fn derived() {
    assert_eq!(Shape::<u8>::SIZE, 1 + 512 + 12);
    assert_eq!(Shape::<u8>::nth(4), Shape::Line(1, true));
    assert_eq!(Shape::<u8>::nth(524), Shape::Box { wide: Some(true), sides: [true; 2] });
}

#[should_panic(expected = "boom")]
#[check(clause = "S1")]
fn panics() { panic!("a boom") }

#[check(clause = "S1")]
#[ignore = "slow"]
fn skipped() { panic!() }

#[proof(clause = "S1", budget = 60)]
#[proof(clause = "S2")]
fn parses(mut letter: char, _: Unit) -> Result<(), std::num::ParseIntError> {
    assume!(letter.is_ascii_digit());
    cover!(letter == '7', "seven");
    letter.make_ascii_lowercase();
    letter.to_string().parse::<u8>()?;
    Ok(())
}

mod wrong {
    #[joulespec::proof]
    fn sums((a, b): (i8, u8)) { assert!(i32::from(a) + i32::from(b) < 300, "too much") }
    #[joulespec::proof(budget = 0.01)]
    fn stuck(_: bool) { loop { std::thread::park() } }
}
"#;

/// Each line is a mistake, with what the compiler must say of that line.
const MISUSES: [(&str, &str); 12] = [
    ("#[check] fn a() {}", "names its clause"),
    ("#[check(clause = \"S1\", anchor = \"spec\")] fn b() {}", "unknown anchor"),
    ("#[check(claus = \"S1\")] fn c() {}", "unknown key"),
    ("#[check(clause = \"S1\")] fn d(_: u8) {}", "takes no arguments"),
    ("#[check(clause = \"S1\")] async fn e() {}", "cannot be async"),
    ("#[check(clause = \"S1\")] struct F;", "goes on a function"),
    ("#[check(clause = \"S1\")] fn g() -> bool { true }", "cannot return `bool`"),
    ("#[proof] fn h() {}", "ranges over its arguments"),
    ("#[proof] fn i(_: u64) {}", "cannot range over `u64`"),
    ("#[proof(budget = 0)] fn j(_: u8) {}", "in seconds"),
    ("fn k() { cover!(true); }", "in the body of"),
    ("#[proof] fn l(a: u8) { (|| assume!(a > 0))(); }", "unreachable label"),
];

#[test]
fn cargo_runs_the_target_as_usual_and_misuse_does_not_compile() {
    let project = harnessed(PLAIN, "");
    let cargo = |args: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["test", "--offline", "--message-format=short", "--test", "t", "--"]).args(args);
        cargo.env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/harness"));
        Run::of(cargo.env("CARGO_TERM_COLOR", "never").current_dir(project.root()))
    };
    cargo(&["--skip", "wrong", "--no-capture"]).exits(0).says("3 passed; 0 failed; 1 ignored");
    cargo(&["nothing"]).exits(0).says("0 passed");
    let failed = cargo(&["sums", "stuck"]).exits(101).says("0 passed; 2 failed");
    failed.says("counterexample: (a, b) = (45, 255)").says("too much").says("undecided");

    project.edit("Cargo.toml", "harness = false", "");
    cargo(&[]).exits(101).says("harness = false");
    project.edit("Cargo.toml", "name = \"t\"", "name = \"t\"\nharness = false");

    let lines = MISUSES.map(|(line, _)| line).join("\n");
    project.write("tests/t.rs", format!("{lines}\nuse joulespec::*;\njoulespec::main!();\n"));
    let errors = cargo(&[]).exits(101).stderr.replace('\\', "/");
    for ((_, message), line) in MISUSES.iter().zip(1..) {
        let place = format!("tests/t.rs:{line}:");
        assert!(
            errors.lines().any(|it| it.starts_with(&place) && it.contains(message)),
            "{message}\n{errors}"
        );
    }
}
