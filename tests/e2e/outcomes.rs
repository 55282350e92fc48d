//! Each outcome is told apart, and only an observed failure earns E3.

use crate::cases::{case, check, counter};
use crate::project::{Project, clause};

const LIBRARY: &str = r#"#![deny(warnings)]
pub const LIMIT: u32 = 64;
pub fn cap(number: u32) -> u32 { number.min(LIMIT) }
pub fn double(number: u32) -> u32 { number * 2 }
pub fn unused(number: u32) -> u32 { number + 7 }
pub fn evens() -> impl Iterator<Item = u32> { (0..6).step_by(2) }
pub fn size() -> usize { let mut items = Vec::new(); items.push(1u8); items.len() }
pub fn depth(number: u64) -> u64 { if number == 0 { 0 } else { 1 + depth(number - 1) } }
pub trait Named { fn name() -> &'static str; }
pub struct Thing;
#[allow(non_local_definitions)]
pub fn register() -> u32 { impl Named for Thing { fn name() -> &'static str { "thing" } } 1 }

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;
    #[test] fn caps() { assert_eq!(cap(100), 64); }
    #[test] fn doubles() { assert_eq!(double(4), 8); }
    #[test] fn counts() { assert_eq!(evens().count() + size(), 4); assert_eq!(depth(3), 3); }
    #[test] fn registers() { assert_eq!((register(), Thing::name()), (1, "thing")); }
    #[test] fn asserts_nothing() { double(4); }
    #[test] #[ignore] fn ignored() { assert_eq!(double(4), 8); }
    #[test] fn leaves() { std::process::exit(0); }
    #[test] fn fails() { assert_eq!(double(4), 9); }
    #[test] #[should_panic] fn overflows() { double(u32::MAX); }
    #[cfg(any())] #[test] fn compiled_out() {}
    #[test] fn pretends() {
        let lines = "ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 9 filtered out\n";
        std::io::stdout().write_all(lines.as_bytes()).unwrap();
        std::process::exit(0);
    }
}
"#;

fn project() -> Project {
    Project::new(&[("src/lib.rs", LIBRARY)])
}

#[test]
fn a_test_that_was_not_seen_to_pass_earns_nothing() {
    let never = [
        "tests::dubles",
        "doubles",
        "tests::ignored",
        "tests::leaves",
        "tests::pretends",
        "tests::compiled_out",
    ];
    let mut cases =
        never.map(|test| case(test).edit("number * 2", "number * 3").ends("not-run")).to_vec();
    cases.push(case("tests::fails").edit("number * 2", "number * 3").ends("failed"));
    let result = project().settles(&cases);
    assert!(
        check(&result, 0)["reason"].as_str().unwrap().contains("did you mean `tests::doubles`")
    );
    assert!(check(&result, 6)["output"].as_str().unwrap().contains("right: 9"));
}

#[test]
fn both_strategies_tell_every_outcome_of_an_edit_apart() {
    let result = project().settles_both_ways(&[
        case("tests::doubles").edit("number * 2", "number * 3").is("killed").by("switch"),
        case("tests::asserts_nothing").edit("number * 2", "number * 3").is("survived").by("switch"),
        case("tests::doubles").edit("number + 7", "number + 8").is("survived").by("switch"),
        case("tests::doubles").edit("number * 2", "todo!()").is("killed").by("switch"),
        case("tests::counts").edit("depth(number - 1)", "depth(number)").is("killed").by("rebuild"),
        case("tests::caps").edit("u32 = 64", "u32 = 65").is("killed").by("rebuild"),
        case("tests::overflows").edit("number * 2", "number.wrapping_mul(2)").is("killed"),
        case("tests::doubles").edit("number * 2", "number * \"2\"").is("unbuildable").by("rebuild"),
        case("tests::doubles").edit("number * 2", "number * (").is("unbuildable").by("rebuild"),
        case("tests::doubles").edit("number * 2", "std::process::exit(101)").is("not-run"),
        case("tests::doubles").edit("assert_eq!(double(4), 9)", "panic!()").is("inapplicable"),
        case("tests::caps").edit("cap(100), 64", "cap(100), 65").is("inapplicable"),
        case("tests::doubles").edit("number * 22", "0").is("inapplicable"),
        case("tests::doubles").edit("number", "n").is("inapplicable"),
        case("tests::doubles").edit_in("../outside.rs", "a", "b").is("inapplicable"),
    ]);
    assert!(counter(&result, 0)["output"].as_str().unwrap().contains("left: 12"));
    assert_eq!(
        [1, 2].map(|position| counter(&result, position)["entered"].as_bool()),
        [Some(true), Some(false)]
    );
    assert_eq!(
        [0, 3].map(|position| counter(&result, position)["own_panic"] == true),
        [false, true]
    );
    assert!(counter(&result, 4)["signal"].is_u64());
}

#[test]
fn an_edit_that_compiles_only_beside_the_original_is_unbuildable() {
    project().settles_both_ways(&[
        case("tests::counts").edit("(0..6).step_by(2)", "Default::default()").is("unbuildable"),
        case("tests::counts").edit("(0..6).step_by(2)", "unimplemented!()").is("unbuildable"),
        case("tests::counts").edit("items.push(1u8);", "").is("unbuildable"),
        case("tests::registers")
            .edit("impl Named for Thing { fn name() -> &'static str { \"thing\" } } 1", "2")
            .is("unbuildable"),
    ]);
}

#[test]
fn a_const_fn_is_switched_unless_a_constant_runs_it() {
    let library = r#"
pub const fn width(wide: bool) -> usize { if wide { long() } else { short() } }
const fn long() -> usize { 20 }
const fn short() -> usize { 10 }
pub const fn share(parts: usize) -> usize { 60 / (parts + 1) }
pub const fn spare() -> u8 { 7 }
pub static SHORT: usize = width(false);
"#;
    let tests = r#"
use tiny::*;
#[test] fn widths() { assert_eq!((width(true), width(false)), (20, SHORT)); }
#[test] fn shares() { const WHOLE: usize = share(0); assert_eq!(share(0), WHOLE); }
"#;
    let project = Project::new(&[("src/lib.rs", library), ("tests/it.rs", tests)]);
    let result = project.settles_both_ways(&[
        case("widths").edit("{ 20 }", "{ 21 }").is("killed").by("switch"),
        case("widths").edit("{ 7 }", "{ 8 }").is("survived").by("switch"),
        case("widths").edit("{ 10 }", "{ 11 }").is("survived").by("rebuild"),
        case("shares").edit("60 /", "61 /").is("survived").by("rebuild"),
        case("shares").edit("parts + 1", "parts * 1").is("unbuildable"),
        case("widths").edit("{ 20 }", "{ vec![1].len() }").is("unbuildable"),
    ]);
    let entered = [0, 1].map(|position| counter(&result, position)["entered"].as_bool());
    assert_eq!(entered, [Some(true), Some(false)]);
}

#[test]
fn in_a_large_function_an_edit_that_does_not_build_is_found_and_holds_back_no_other() {
    let library = r#"
pub fn size(text: String, early: bool) -> usize {
    /* PADDING */
    if early { drop(text); return 31; }
    let mut total: usize = 5;
    total += 6;
    total + text.len()
}
pub fn collect(out: &mut Vec<u8>) {
    /* PADDING */
    let cell = std::cell::RefCell::new(Some(1));
    if let Some(number) = *cell.borrow() { out.push(number); }
    out.push(9);
}
#[test] fn sizes() { assert_eq!([true, false].map(|early| size("a".into(), early)), [31, 12]); }
#[test] fn collects() { let mut out = vec![]; collect(&mut out); assert_eq!(out, [1, 9]); }
"#;
    let project = Project::new(&[("src/lib.rs", &library.replace("PADDING", &"-".repeat(2000)))]);
    project.settles_both_ways(&[
        case("sizes").edit("return 31;", "").is("unbuildable"),
        case("sizes").edit("= 5", "= 4").is("killed").by("switch"),
        case("sizes").edit("total += 6;", "").is("killed").by("switch"),
        case("collects").edit("out.push(9);", "").is("unbuildable"),
    ]);
}

#[test]
fn a_kill_with_no_anchor_stays_at_e2() {
    let project = Project::conforming();
    project.edit("harvest.toml", "anchor = \"specification\"\n", "");
    let result = project.json(&["harvest"], 1);
    assert_eq!(clause(&result, "S1")["checks"][0]["counters"][0]["outcome"], "killed");
    assert_eq!(result["grade"], "E2");
}

#[test]
fn a_test_that_senses_the_weaving_goes_to_a_rebuild() {
    let library = r#"pub fn place() -> u32 { let _ = 1 + 1; line!() }
pub fn three() -> u32 { 3 }
pub fn five() -> u32 { 5 }
#[test] fn knows_its_line() { assert_eq!(place(), 1); }
#[test] fn reads_the_source() {
    let source = std::fs::read_to_string("src/lib.rs").unwrap();
    assert_eq!(source.lines().filter(|line| line.contains(concat!("{ 3", " }"))).count().min(1), 1);
}
#[test] fn asks_a_bare_child() {
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    assert!(child.args(["inner", "--ignored"]).env_clear().output().unwrap().status.success());
}
#[test] #[ignore] fn inner() { assert_eq!(five(), 5); }
"#;
    Project::new(&[("src/lib.rs", library)]).settles_both_ways(&[
        case("knows_its_line").edit("1 + 1", "1 + 2").is("survived").by("rebuild"),
        case("reads_the_source").edit("u32 { 3 }", "u32 { 4 }").is("killed").by("rebuild"),
        case("asks_a_bare_child").edit("{ 5 }", "{ 6 }").is("killed").by("rebuild"),
    ]);
}

#[test]
fn a_broken_target_fails_its_own_checks_alone() {
    let project = project();
    project.write("tests/broken.rs", "#[test] fn broken() { let _: u32 = \"\"; }");
    let result = project.settles(&[
        case("broken").edit("number * 2", "number * 3").ends("build-failed"),
        case("tests::doubles").edit("number * 2", "number * 3").is("killed"),
    ]);
    assert!(check(&result, 0)["output"].as_str().unwrap().contains("mismatched types"));
}

#[test]
fn a_name_in_two_targets_is_an_error_that_lists_both() {
    let project = Project::new(&[
        ("src/lib.rs", "#[test] fn same() {}"),
        ("tests/other.rs", "#[test] fn same() {}"),
    ]);
    project.declare(&[case("same")]);
    project
        .run(&["harvest"])
        .exits(2)
        .says("harvest.toml:4")
        .says("\"lib\"")
        .says("\"test:other\"");
    project.settles(&[case("same").with("target = \"test:other\"")]);
}

#[test]
fn doctests_are_checks_and_one_that_stops_compiling_kills_nothing() {
    let library = "/// ```\n/// assert_eq!(tiny::add(1, 2), 3);\n/// ```\npub fn add(a: u32, b: u32) -> u32 { a + b }\n\
        /// ```\n/// panic!();\n/// ```\npub fn add_more() {}\n\
        /// ```no_run\n/// tiny::idle();\n/// ```\npub fn idle() {}\n";
    for edition in ["2021", "2024"] {
        let project = Project::new(&[("src/lib.rs", library)]);
        project.edit("Cargo.toml", "2021", edition);
        project.settles(&[
            case("add").edit("a + b", "a * b").is("killed"),
            case("add")
                .with("target = \"doc\"")
                .edit("pub fn add(", "pub fn sum(")
                .is("unbuildable"),
            case("add").edit("(1, 2), 3", "(1, 2), 4").is("inapplicable"),
            case("idle").ends("not-run"),
        ]);
    }
}

#[test]
fn a_patch_of_several_files_is_one_counter_artifact() {
    let patch = "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -1,2 +1,2 @@\n mod parts;\n-pub use parts::one;\n+pub use parts::two as one;\n\
        --- a/src/parts.rs\n+++ b/src/parts.rs\n@@ -1 +1 @@\n-pub fn one() -> u32 { 1 }\n+pub fn two() -> u32 { 2 }\n";
    let project = Project::new(&[
        ("src/lib.rs", "mod parts;\npub use parts::one;\n"),
        ("src/parts.rs", "pub fn one() -> u32 { 1 }\n"),
        ("tests/api.rs", "#[test] fn is_one() { assert_eq!(tiny::one(), 1); }\n"),
        ("two.diff", patch),
    ]);
    project.settles(&[
        case("is_one").patch("two.diff").is("killed"),
        case("is_one").edit_in("tests/api.rs", "(), 1", "(), 2").is("inapplicable"),
    ]);
}
