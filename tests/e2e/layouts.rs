//! Real layouts of a project give the same answers as a plain one.

use std::fs;

use crate::cases::case;
use crate::project::{MANIFEST, Project, Run, arg};

fn package(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n{rest}")
}

const DOUBLE: &str = "pub fn double(number: u32) -> u32 { number * 2 }\n";

#[test]
fn a_virtual_workspace_with_a_macro_a_build_script_and_a_program() {
    let app = "[dependencies]\ncore_ = { path = \"../core\" }\nmacros = { path = \"../macros\" }\n\
        [build-dependencies]\ntables = { path = \"../tables\" }\n";
    let script = "fn main() {\n    let out = std::env::var(\"OUT_DIR\").unwrap();\n\
        std::fs::write(out + \"/size.rs\", tables::size().to_string()).unwrap();\n\
        println!(\"cargo::rustc-env=FROM_SCRIPT=yes\");\n}\n";
    let tests = r#"#[test] fn doubles() { assert_eq!(core_::double(2), 4); }
#[test] fn expands() { assert_eq!(macros::answer!(), 42); }
#[test] fn is_generated() { assert_eq!(include!(concat!(env!("OUT_DIR"), "/size.rs")), 7); }
#[test] fn runs_the_program() {
    assert_eq!(std::env::var("FROM_SCRIPT").unwrap(), "yes");
    assert!(std::env::current_dir().unwrap().ends_with("app"));
    assert_eq!(std::process::Command::new(env!("CARGO_BIN_EXE_app")).output().unwrap().stdout, b"hello");
}"#;
    let answer = "#[proc_macro] pub fn answer(_: proc_macro::TokenStream) -> proc_macro::TokenStream { \"42\".parse().unwrap() }";
    let project = Project::new(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = [\"app\", \"core\", \"macros\", \"tables\"]\nresolver = \"2\"\n",
        ),
        ("app/Cargo.toml", &package("app", app)),
        ("app/build.rs", script),
        ("app/src/main.rs", "fn main() { print!(\"hello\"); }\n"),
        ("app/tests/all.rs", tests),
        ("core/Cargo.toml", &package("core_", "")),
        ("core/src/lib.rs", &format!("#![no_std]\n#![forbid(unsafe_code)]\n{DOUBLE}")),
        ("macros/Cargo.toml", &package("macros", "[lib]\nproc-macro = true\n")),
        ("macros/src/lib.rs", &format!("{answer}\n#[test] fn links_the_standard_library() {{}}")),
        ("tables/Cargo.toml", &package("tables", "")),
        ("tables/src/lib.rs", "pub fn size() -> u32 { 7 }\n"),
    ]);
    project.settles(&[
        case("doubles").edit_in("core/src/lib.rs", "* 2", "* 3").is("killed").by("switch"),
        case("runs_the_program")
            .edit_in("app/src/main.rs", "hello", "bye")
            .is("killed")
            .by("switch"),
        case("expands").edit_in("macros/src/lib.rs", "42", "43").is("killed").by("rebuild"),
        case("links_the_standard_library").with("package = \"macros\""),
        case("is_generated").edit_in("tables/src/lib.rs", "7", "8").is("killed").by("rebuild"),
    ]);
}

#[test]
fn what_lies_outside_or_is_ignored_is_read_and_is_part_of_the_evidence() {
    let library = r#"pub fn sum() -> u32 { beside::one() + include_str!("../../two.txt").trim().parse::<u32>().unwrap() }
#[test] fn sums() { assert_eq!(sum().to_string(), std::fs::read_to_string("local/three.txt").unwrap().trim()); }"#;
    let project = Project::new(&[
        ("Cargo.toml", &format!("{MANIFEST}[dependencies]\nbeside = {{ path = \"../beside\" }}\n")),
        (".gitignore", "/target\n/local\nCargo.lock\n"),
        ("src/lib.rs", library),
        ("local/three.txt", "3\n"),
        ("../two.txt", "2\n"),
        ("../beside/Cargo.toml", &package("beside", "")),
        ("../beside/src/lib.rs", "pub fn one() -> u32 { 1 }\n"),
    ]);
    project.commit();
    project.settles(&[case("sums").edit("() + inc", "() * inc").is("killed")]);
    assert!(!project.path("Cargo.lock").exists());
    for path in ["../two.txt", "../beside/src/lib.rs", "local/three.txt"] {
        let text = project.read(path);
        project.write(path, format!("{text}\n"));
        project.run(&["status"]).exits(1).says(path);
        project.write(path, text);
        project.run(&["status"]).exits(0);
    }
}

#[test]
#[cfg(unix)]
fn links_never_lead_an_edit_or_a_test_back_to_the_users_files() {
    let library = "mod linked;\n#[test] fn doubles() { std::fs::write(\"log\", \"written\").unwrap(); assert_eq!(linked::double(2), 4); }";
    let project =
        Project::new(&[("src/lib.rs", library), ("real/double.rs", DOUBLE), ("real/log", "kept")]);
    std::os::unix::fs::symlink(project.path("real/double.rs"), project.path("src/linked.rs"))
        .unwrap();
    std::os::unix::fs::symlink(project.path("real/log"), project.path("log")).unwrap();
    let before = fs::metadata(project.path("real/double.rs")).unwrap().modified().unwrap();
    project
        .settles_both_ways(&[case("doubles").edit_in("src/linked.rs", "* 2", "* 3").is("killed")]);
    assert_eq!(fs::metadata(project.path("real/double.rs")).unwrap().modified().unwrap(), before);
    assert_eq!(project.read("real/log"), "kept");
}

#[test]
fn a_nested_workspace_in_a_worktree_with_an_awkward_path_and_windows_line_ends() {
    let script = "fn main() { assert!(std::process::Command::new(\"git\").args([\"rev-parse\", \"HEAD\"]).status().unwrap().success()); }";
    let project = Project::conforming();
    project.edit(
        "harvest.toml",
        "find = \"min(64)\"\nreplace = \"min(65)\"",
        "find = \"{\\n    number.min(64)\"\nreplace = \"{\\n    number\"",
    );
    project.write("build.rs", script);
    for path in ["Cargo.toml", "SPEC.md", "harvest.toml", "src/lib.rs", "build.rs"] {
        project.write(
            &format!("déjà vu/{path}"),
            format!("\u{feff}{}", project.read(path).replace('\n', "\r\n")),
        );
    }
    let mut read_only = fs::metadata(project.path("src/lib.rs")).unwrap().permissions();
    read_only.set_readonly(true);
    project.commit();
    let tree = project.outside("work tree");
    project.git(&["worktree", "add", "-q", "--detach", arg(&tree)]);
    fs::set_permissions(tree.join("déjà vu/src/lib.rs"), read_only).unwrap();
    Run::of(project.command(&["harvest"]).current_dir(tree.join("déjà vu/src"))).exits(0);
}

#[test]
#[cfg(unix)]
fn cargos_configuration_features_and_profiles_hold_for_the_pass_and_the_failure() {
    let version = Run::of(std::process::Command::new("rustc").arg("-vV")).stdout;
    let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
    let config = format!(
        "[build]\ntarget = \"{host}\"\nrustflags = [\"--cfg=configured\"]\n[env]\nWORD = \"set\"\nDATA = {{ value = \"data.txt\", relative = true }}\n\
        [target.{host}]\nrunner = [\"env\", \"RUNNER=used\"]\n"
    );
    let library = r#"#[cfg(configured)] pub fn flag() -> u32 { 1 }
#[cfg(feature = "extra")] pub fn extra() -> u32 { 2 }
pub fn wrap(number: u8) -> u8 { number + 3 }
#[test] fn is_configured() {
    assert_eq!(["WORD", "RUNNER", "OWN"].map(|name| std::env::var(name).unwrap()), ["set", "used", "given"]);
    assert_eq!(flag().to_string(), std::fs::read_to_string(std::env::var("DATA").unwrap()).unwrap());
}
#[cfg(feature = "extra")] #[test] fn has_extra() { assert_eq!(extra(), 2); }
#[test] fn wraps() { assert_eq!(wrap(255), 2); }"#;
    let project = Project::new(&[
        ("Cargo.toml", &format!("{MANIFEST}[features]\nextra = []\n")),
        (".cargo/config.toml", &config),
        ("src/lib.rs", library),
        ("data.txt", "1"),
    ]);
    let configured = || case("is_configured").with("env = { OWN = \"given\" }");
    project.settles(&[
        configured().edit("{ 1 }", "{ 0 }").is("killed").by("switch"),
        configured().edit_in("data.txt", "1", "5").is("killed").by("rebuild"),
        case("has_extra").with("features = [\"extra\"]").edit("{ 2 }", "{ 0 }").is("killed"),
        case("has_extra").ends("not-run"),
        case("wraps").with("profile = \"release\"").edit("+ 3", "+ 4").is("killed"),
        case("wraps").ends("failed"),
    ]);
}

#[test]
fn every_edition_takes_the_switch() {
    for edition in ["2015", "2018", "2024"] {
        let project = Project::conforming();
        project.edit("Cargo.toml", "2021", edition);
        project
            .settles(&[case("tests::caps").edit("min(64)", "min(65)").is("killed").by("switch")]);
    }
}

#[test]
fn a_harness_that_ignores_its_arguments_proves_no_run() {
    let manifest = format!("{MANIFEST}[[test]]\nname = \"own\"\nharness = false\n");
    let project = Project::new(&[("Cargo.toml", &manifest), ("tests/own.rs", "fn main() {}")]);
    project.settles(&[case("main").with("target = \"test:own\"").ends("not-run")]);
}

#[test]
fn a_file_put_back_with_an_old_time_is_compiled_again() {
    let project = Project::conforming();
    project.run(&["harvest"]).exits(0);
    let then = fs::metadata(project.path("src/lib.rs")).unwrap().modified().unwrap();
    project.edit("src/lib.rs", "cap(100), 64", "cap(100), 63");
    fs::File::options()
        .write(true)
        .open(project.path("src/lib.rs"))
        .unwrap()
        .set_modified(then)
        .unwrap();
    assert_eq!(project.json(&["harvest"], 1)["clauses"][0]["checks"][0]["outcome"], "failed");
}

#[test]
fn async_and_generated_tests_are_driven_unchanged() {
    let dependencies = "[dev-dependencies]\ntokio = { version = \"1\", features = [\"rt\", \"macros\"] }\n\
        rstest = { version = \"0.26\", default-features = false }\n\
        proptest = { version = \"1\", default-features = false, features = [\"std\"] }\n";
    let library = r#"pub async fn later(number: u32) -> u32 { std::future::ready(number).await + 1 }
pub fn double(number: u32) -> u32 { number * 2 }
#[cfg(test)]
mod tests {
    #[tokio::test] async fn waits() { assert_eq!(super::later(1).await, 2); }
    #[rstest::rstest] #[case(0, 0)] #[case(3, 6)]
    fn table(#[case] number: u32, #[case] doubled: u32) { assert_eq!(super::double(number), doubled); }
    proptest::proptest! { #[test] fn is_a_sum(number in 3..99u32) { assert_eq!(super::double(number), number + number); } }
}"#;
    let project = Project::new(&[
        ("Cargo.toml", &format!("{MANIFEST}{dependencies}")),
        ("src/lib.rs", library),
    ]);
    project.settles_both_ways(&[
        case("tests::waits").edit("await + 1", "await + 2").is("killed").by("switch"),
        case("tests::table::case_1").edit("number * 2", "number * 3").is("survived"),
        case("tests::table::case_2").edit("number * 2", "number * 3").is("killed"),
        case("tests::is_a_sum").edit("number * 2", "number * 3").is("killed"),
    ]);
    assert!(!project.path("proptest-regressions").exists());
}
