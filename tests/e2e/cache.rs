//! A warm cache gives what a cold one would, whether or not cargo is asked again.

use std::process::Command;

use crate::cases::{Case, case, check};
use crate::project::{MANIFEST, Project, Run};

const LIBRARY: &str = "pub fn one() -> u32 { 1 }\npub const TWO: u32 = 2;\n";

fn project(more: &[(&str, &str)]) -> Project {
    let files = [
        ("src/lib.rs", LIBRARY),
        ("tests/a.rs", "#[test] fn ones() { assert_eq!(tiny::one(), 1); }"),
        ("tests/b.rs", "#[test] fn twos() { assert_eq!(tiny::TWO, 2); }"),
    ];
    Project::new(&[&files, more].concat())
}

fn cases() -> [Case; 2] {
    [
        case("ones").edit("{ 1 }", "{ 3 }").is("killed").by("switch"),
        case("twos").edit("= 2", "= 4").is("killed").by("rebuild"),
    ]
}

/// A compiler wrapper that runs this script. The project gets its lock, so that no harvest has to make one.
#[cfg(target_os = "linux")]
fn wrapper(project: &Project, script: &str) -> std::path::PathBuf {
    use std::os::unix::fs::PermissionsExt;

    Run::of(Command::new("cargo").arg("generate-lockfile").current_dir(project.root())).exits(0);
    let wrapper = project.outside("wrapper");
    std::fs::write(&wrapper, format!("#!/bin/sh\n{script}\n")).unwrap();
    std::fs::set_permissions(&wrapper, PermissionsExt::from_mode(0o755)).unwrap();
    wrapper
}

#[cfg(target_os = "linux")]
#[test]
fn after_an_edit_to_source_the_compiler_is_called_without_cargo_and_no_secret_is_kept() {
    let project = project(&[]);
    let script = "case \"$*\" in *--json=*) cat /proc/$PPID/comm >> \"$LOG\";; esac\nexec \"$@\"";
    let (wrapper, log) = (wrapper(&project, script), project.outside("log"));
    project.declare(&[case("ones").with("target = \"test:a\"").edit("{ 1 }", "{ 3 }")]);
    let callers = |token: &str| {
        std::fs::write(&log, "").unwrap();
        let mut harvest = project.command(&["harvest"]);
        Run::of(harvest.env("RUSTC_WRAPPER", &wrapper).env("LOG", &log).env("TOKEN", token))
            .exits(0);
        project.write("src/lib.rs", project.read("src/lib.rs") + "// edited\n");
        let log = std::fs::read_to_string(&log).unwrap();
        let by_cargo = log.lines().filter(|caller| *caller == "cargo").count();
        (by_cargo, log.lines().count() - by_cargo)
    };
    assert_eq!(callers("hunter2"), (4, 0));
    assert_eq!(callers("hunter2"), (0, 4));
    let scratch = std::fs::read_dir(project.path("target/joulespec")).unwrap().flatten();
    let notes =
        scratch.flat_map(|it| std::fs::read_to_string(it.path().join("plain/notebook.json")));
    let notes: String = notes.collect();
    let bytes = |text: &str| format!("{:?}", text.as_bytes()).replace([' ', '[', ']'], "");
    assert!(notes.contains(&bytes("CARGO_PKG_NAME")) && !notes.contains(&bytes("hunter2")));
    assert_eq!(callers("another"), (4, 0));
}

#[test]
fn a_target_that_sat_out_a_harvest_is_linked_again() {
    let project = project(&[]);
    project.settles(&cases());
    project.edit("src/lib.rs", "TWO: u32 = 2", "TWO: u32 = 20");
    project.run(&["harvest", "C0"]).exits(0);
    assert_eq!(check(&project.json(&["harvest"], 1), 1)["outcome"], "failed");
}

#[test]
fn after_a_build_that_was_cut_short_an_old_program_does_not_stand_in_for_one_that_fails_to_build() {
    let project = project(&[]);
    project.settles(&cases());
    project.run(&["harvest", "--fresh"]).exits(0);
    // What a harvest leaves when it is killed during a build.
    for scratch in std::fs::read_dir(project.path("target/joulespec")).unwrap().flatten() {
        let _ = std::fs::write(scratch.path().join("plain/units.building"), "");
    }
    project.edit("tests/b.rs", "TWO", "THREE");
    for _ in 0..3 {
        assert_eq!(check(&project.json(&["harvest", "--fresh"], 1), 1)["outcome"], "build-failed");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_was_saved_while_it_was_compiled_is_compiled_again() {
    let manifest = format!("{MANIFEST}[dependencies]\ndep = {{ path = \"../dep\" }}\n");
    let project = project(&[("Cargo.toml", &manifest), ("src/lib.rs", "pub use dep::one;")]);
    project.write("../dep/Cargo.toml", MANIFEST.replace("tiny", "dep").replace("[workspace]", ""));
    project.write("../dep/src/lib.rs", LIBRARY);
    project.write("../next.rs", LIBRARY.replace("{ 1 }", "{ 5 }"));
    let script = "\"$@\" || exit\ncase \"$*\" in *\"--crate-name dep \"*)\n\
                  cmp -s \"$HERE/next.rs\" \"$HERE/dep/src/lib.rs\" || cp \"$HERE/next.rs\" \"$HERE/dep/src/lib.rs\";; esac";
    let wrapper = wrapper(&project, script);
    project.declare(&[case("ones").with("target = \"test:a\"")]);
    for outcome in ["not-run", "failed"] {
        let mut harvest = project.command(&["harvest", "--format=json"]);
        harvest.env("RUSTC_WRAPPER", &wrapper).env("HERE", project.path(".."));
        assert_eq!(check(&Run::of(&mut harvest).exits(1).json(), 0)["outcome"], outcome);
    }
}

#[test]
fn errors_and_new_modules_in_a_warm_cache_are_the_compilers_own() {
    let project = project(&[]);
    project.settles(&cases());
    project.write("src/lib.rs", format!("{LIBRARY}mod more;"));
    project.settles(&[case("ones").ends("build-failed")]);
    project.write("src/more.rs", "");
    project.settles(&cases());
    project.write("src/more.rs", "compile_error!(\"late\");");
    let result = project.settles(&[case("ones").ends("build-failed")]);
    assert!(check(&result, 0)["output"].as_str().unwrap().contains("error: late"));
}

#[test]
fn what_only_cargo_reads_reaches_a_warm_cache() {
    let guarded = format!("{LIBRARY}#[cfg(any(feature = \"off\", off))] compile_error!(\"off\");");
    let manifest = format!("{MANIFEST}[features]\noff = []\n");
    let config = "include = [{ path = \"more.toml\", optional = true }]\n";
    let project = project(&[("Cargo.toml", &manifest), (".cargo/config.toml", config)]);
    for (file, text) in [
        ("Cargo.toml", format!("{manifest}default = [\"off\"]\n").as_str()),
        ("build.rs", "fn main() { println!(\"cargo:rustc-cfg=off\") }"),
        (".cargo/more.toml", "[build]\nrustflags = [\"--cfg=off\"]\n"),
    ] {
        project.write("src/lib.rs", &guarded);
        project.settles(&[case("ones")]);
        project.write(file, text);
        if cargo_builds(&project) {
            eprintln!("skipped: this cargo does not read {file}");
            continue;
        }
        assert_eq!(project.json(&["status"], 1)["clauses"][0]["stale"], 1, "{file}");
        project.settles(&[case("ones").ends("build-failed")]);
        project.remove(file);
        project.write("Cargo.toml", &manifest);
    }
    project.write(".cargo/more.toml", "[target.'cfg(all())']\nrunner = \"env\"\n");
    project.run(&["harvest"]).exits(2).says("more.toml sets `runner`");
}

fn cargo_builds(project: &Project) -> bool {
    let mut check = Command::new("cargo");
    check.arg("check").arg("--target-dir").arg(project.outside("check"));
    check.current_dir(project.root()).output().unwrap().status.success()
}

#[test]
fn an_edit_to_a_manifest_does_not_linger_in_the_copy_that_rebuilds() {
    let library = format!("{LIBRARY}#[cfg(feature = \"off\")] compile_error!(\"off\");");
    let manifest = format!("{MANIFEST}[features]\noff = []\ndefault = []\n");
    let project = project(&[("src/lib.rs", &library), ("Cargo.toml", &manifest)]);
    project.declare(&[
        case("twos").edit("= 2", "= 4"),
        case("twos").edit_in("Cargo.toml", "default = []", "default = [\"off\"]"),
        case("twos").edit("{ 1 }", "{ 3 }"),
    ]);
    for _ in 0..2 {
        let result = project.json(&["harvest", "--fresh", "--strategy=rebuild", "--jobs=1"], 1);
        let outcomes =
            [0, 1, 2].map(|position| &check(&result, position)["counters"][0]["outcome"]);
        assert_eq!(outcomes, ["killed", "unbuildable", "survived"]);
    }
}

#[cfg(unix)]
#[test]
fn a_private_file_stays_private_in_the_copies() {
    use std::os::unix::fs::PermissionsExt;

    let test = "#[test] fn private() { use std::os::unix::fs::MetadataExt;\n\
                assert_eq!(std::fs::metadata(\".env\").unwrap().mode() & 0o77, 0); }";
    let project = project(&[("tests/a.rs", test), (".env", "TOKEN=1")]);
    std::fs::set_permissions(project.path(".env"), PermissionsExt::from_mode(0o600)).unwrap();
    project.settles(&[case("private")]);
}
