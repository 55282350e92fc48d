//! Tests, edits and machines that behave badly get an honest outcome at a bounded cost.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::cases::{case, counter};
use crate::project::{Project, Run, arg, running_under};

/// A library whose tests can count their own runs, in a folder outside the project.
fn counting(rest: &str) -> Project {
    let project = Project::new(&[("../state/keep", "")]);
    let prelude = format!(
        "pub fn idle() -> u32 {{ 1 }}\n#[cfg(test)] fn earlier_runs(name: &str) -> u64 {{\n\
        let path = format!(\"{}/{{name}}\");\n\
        let mut file = std::fs::File::options().create(true).append(true).open(path).unwrap();\n\
        std::io::Write::write_all(&mut file, b\".\").unwrap();\n file.metadata().unwrap().len() - 1\n}}\n",
        arg(&project.outside("state"))
    );
    project.write("src/lib.rs", prelude + rest);
    project
}

#[test]
fn a_test_that_does_not_repeat_itself_kills_nothing() {
    let project = counting(
        r#"#[test] fn alternates() { idle(); assert!(earlier_runs("a") % 2 == 0); }
#[test] fn passes_once() { idle(); assert!(earlier_runs("b") == 0); }
#[test] fn fails_once() { idle(); assert!(earlier_runs("c") > 0); }"#,
    );
    project.settles(&[
        case("alternates").edit("{ 1 }", "{ 2 }").ends("flaky"),
        case("passes_once").edit("{ 1 }", "{ 2 }").ends("flaky"),
        case("fails_once").edit("{ 1 }", "{ 2 }").ends("flaky"),
    ]);
}

#[test]
fn a_test_that_needs_another_to_run_first_fails_alone() {
    let library = "#[cfg(test)] static SET: std::sync::OnceLock<()> = std::sync::OnceLock::new();\n\
        #[test] fn a_sets() { SET.get_or_init(|| ()); }\n#[test] fn b_reads() { assert!(SET.get().is_some()); }";
    Project::new(&[("src/lib.rs", library)])
        .settles(&[case("a_sets"), case("b_reads").ends("failed")]);
}

#[test]
fn damage_to_the_copy_reaches_no_other_run_and_not_the_user() {
    let library = r#"pub fn output() -> &'static str { "made.txt" }
pub fn idle() -> u32 { 1 }
#[test] fn writes() {
    assert!(!std::path::Path::new("made.txt").exists());
    std::fs::write(output(), "junk").unwrap();
    idle();
    assert_eq!(std::fs::read_to_string("data.txt").unwrap(), "good");
}
#[test] fn reads() { idle(); std::thread::sleep(std::time::Duration::from_millis(30)); assert_eq!(std::fs::read_to_string("data.txt").unwrap(), "good"); }"#;
    let project = Project::new(&[("src/lib.rs", library), ("data.txt", "good")]);
    project.settles_both_ways(&[
        case("writes").edit("{ \"made.txt\" }", "{ \"data.txt\" }").is("killed"),
        case("writes").edit("{ 1 }", "{ 2 }").is("survived"),
        case("reads").edit("{ 1 }", "{ 2 }").is("survived"),
        case("reads").edit("{ 1 }", "{ 3 }").is("survived"),
    ]);
    assert_eq!(project.read("data.txt"), "good");
    assert!(!project.path("made.txt").exists());
}

#[test]
fn tests_that_share_something_outside_do_not_kill_for_each_other() {
    let project = Project::new(&[]);
    let library = format!(
        "pub fn idle() -> u32 {{ 1 }}\n#[cfg(test)] fn hold() {{ idle(); let lock = \"{}\"; std::fs::create_dir(lock).unwrap();\n\
        std::thread::sleep(std::time::Duration::from_millis(60)); std::fs::remove_dir(lock).unwrap(); }}\n\
        #[test] fn first() {{ hold() }}\n#[test] fn second() {{ hold() }}",
        arg(&project.outside("lock"))
    );
    project.write("src/lib.rs", library);
    project
        .settles(&["first", "second"].map(|test| case(test).edit("{ 1 }", "{ 2 }").is("survived")));
}

#[test]
fn endless_time_memory_and_output_are_undecided_and_leave_nothing_running() {
    let library = r#"pub fn idle() -> u32 { 1 }
#[test] fn idles() { assert_eq!(idle(), 1); }
#[test] fn hangs() { loop { std::thread::park(); } }
#[test] fn leaves_orphans() {
    std::process::Command::new("sh").args(["-c", "trap '' TERM; sleep 300 & setsid sleep 300 &"]).status().unwrap();
    assert_eq!(idle(), 1);
}"#;
    let project = Project::new(&[("src/lib.rs", library)]);
    let stubborn = "{ std::process::Command::new(\"sh\").args([\"-c\", \"trap '' TERM; sleep 300\"]).status().unwrap(); 0 }";
    let result = project.settles(&[
        case("hangs").with("timeout = 1").ends("timeout"),
        case("idles").edit("{ 1 }", stubborn).is("timeout"),
        case("idles").with("timeout = 100").edit("{ 1 }", "{ loop { std::mem::forget(vec![1u8; 1 << 24]); } }").is("timeout"),
        case("idles").with("timeout = 100").edit("{ 1 }", "{ let page = [b'x'; 1 << 16]; loop { std::io::Write::write_all(&mut std::io::stdout(), &page).unwrap(); } }").is("timeout"),
        case("leaves_orphans").edit("{ 1 }", "{ 2 }").is("killed"),
    ]);
    for (position, cause) in [(1, "ran for more"), (2, "memory"), (3, "printed")] {
        assert!(counter(&result, position)["reason"].as_str().unwrap().contains(cause));
    }
    assert_eq!(running_under(&project.root()), Vec::<String>::new());
}

#[test]
fn a_constant_that_keeps_the_compiler_busy_is_undecided() {
    let library = "pub const STEPS: u64 = { let mut steps = 0; while steps < 3 { steps += 1; } steps };\n#[test] fn counts() { assert_eq!(STEPS, 3); }";
    Project::new(&[("src/lib.rs", library)])
        .settles(&[case("counts").edit("steps += 1", "steps *= 1").is("timeout")]);
}

#[test]
fn a_failing_machine_is_not_an_edit_that_fails_to_build() {
    for fault in ["kill -9 $$", "echo 'error: No space left on device (os error 28)' >&2; exit 1"] {
        let project = Project::conforming();
        let wrapper = project.outside("wrapper");
        fs::write(&wrapper, format!("#!/bin/sh\ncase \"$*\" in *--test*) if grep -q 'min(65)' src/lib.rs; then {fault}; fi;; esac\nexec \"$@\"\n")).unwrap();
        fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
        Run::of(project.command(&["harvest"]).env("RUSTC_WRAPPER", &wrapper))
            .exits(2)
            .says("outside the code");
    }
}

#[test]
fn no_secret_and_no_approving_setting_reaches_a_test() {
    let library = r#"#[test] fn looks_around() {
    assert!(std::env::var("INSTA_UPDATE").unwrap() == "no" && std::env::var("INSTA_FORCE_PASS").unwrap() == "0");
    assert!(!std::path::Path::new("key.pem").exists());
    for process in ["self".to_owned(), std::os::unix::process::parent_id().to_string()] {
        let environment = std::fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&environment).contains("PRIVATE KEY"));
    }
}"#;
    let project = Project::new(&[("src/lib.rs", library)]);
    project.declare(&[case("looks_around")]);
    project.key();
    let key = project.read("../config/joulespec/key.pem");
    project.write("key.pem", &key);
    let mut command = project.command(&["harvest", "--bar", "E2", "--key", "key.pem"]);
    Run::of(
        command
            .env("JOULESPEC_KEY", key)
            .env("INSTA_UPDATE", "always")
            .env("INSTA_FORCE_PASS", "1"),
    )
    .exits(0);
}

#[test]
fn what_one_edit_leaves_in_the_target_folder_kills_no_other() {
    let library = r#"pub const CHECKED: u32 = 1;
pub const IDLE: u32 = 3;
#[test] fn works_in_target() {
    std::fs::create_dir("target/work").unwrap();
    assert_eq!(CHECKED, 1);
    std::fs::remove_dir("target/work").unwrap();
}"#;
    let project = Project::new(&[("src/lib.rs", library)]);
    project.settles(&[case("works_in_target").edit("= 1", "= 2").is("killed")]);
    project.settles(&[case("works_in_target").edit("= 3", "= 4").is("survived")]);
}

#[test]
fn a_program_that_another_check_had_built_earns_no_kill_and_no_later_pass() {
    let library = r#"pub const IDLE: u32 = 3;
#[test] fn runs_it() { assert!(std::process::Command::new("target/debug/tiny").status().unwrap().success()); }"#;
    let project = Project::new(&[
        ("src/lib.rs", library),
        ("src/main.rs", "fn main() {}"),
        ("tests/api.rs", "#[test] fn builds_it() {}"),
    ]);
    project.settles(&[case("builds_it"), case("runs_it").edit("= 3", "= 4").is("not-run")]);
    project.write("src/main.rs", "fn main() { std::process::exit(1) }");
    assert_eq!(crate::cases::check(&project.json(&["harvest", "C1"], 1), 1)["outcome"], "failed");
}

#[test]
fn no_edit_and_no_git_command_writes_through_a_link_to_the_users_files() {
    let library = r#"pub fn save(dry: bool, path: &str) { if !dry { std::fs::write(path, "lost").unwrap() } }
#[test] fn keeps() {
    save(true, "../beside/data.txt");
    assert_eq!(std::fs::read_to_string("../beside/data.txt").unwrap(), "kept");
}"#;
    let script = r#"fn main() { assert!(std::process::Command::new("git").args(["describe", "--always", "--dirty"]).status().unwrap().success()); }"#;
    let project = Project::new(&[
        ("src/lib.rs", library),
        ("build.rs", script),
        ("../beside/data.txt", "kept"),
    ]);
    project.commit();
    let index = fs::read(project.path(".git/index")).unwrap();
    project.settles_both_ways(&[case("keeps").edit("if !dry", "if dry").is("killed")]);
    assert_eq!(project.read("../beside/data.txt"), "kept");
    assert_eq!(fs::read(project.path(".git/index")).unwrap(), index);
}
