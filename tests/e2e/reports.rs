//! `report`, on projects that were never built and on their bundles.

use std::fs;

use crate::project::{Project, Run, SPEC, arg, clause};

fn unchecked() -> Project {
    Project::new(&[("SPEC.md", SPEC), ("harvest.toml", "[spec]\npath = \"SPEC.md\"\n")])
}

#[test]
fn a_report_is_written_whatever_it_says_and_its_extension_picks_the_format() {
    let project = unchecked();
    for (name, start) in
        [("r.html", "<!DOCTYPE html>"), ("r.xml", "<?xml"), ("r.md", "## Not conformant")]
    {
        let file = project.outside("new").join(name);
        assert_eq!(project.run(&["report", "-o", arg(&file)]).exits(0).stdout, "");
        assert!(fs::read_to_string(file).unwrap().starts_with(start), "{name}");
    }
    let result = project.json(&["report"], 0);
    assert_eq!(result, project.json(&["status"], 1));
    assert_eq!(clause(&result, "S1")["verdict"], "unverifiable");
    assert!(!project.path(".joulespec").exists());
}

#[test]
fn a_report_never_replaces_the_specification() {
    let project = unchecked();
    project.run(&["report", "-o", "SPEC.md"]).exits(2).says("another file");
    assert_eq!(project.read("SPEC.md"), SPEC);
}

#[test]
fn github_gets_paths_from_the_repository_root_and_a_summary_that_links_to_the_run() {
    let project = Project::new(&[
        ("docs/SPEC.md", SPEC),
        ("src/harvest.toml", "[spec]\npath = \"../docs/SPEC.md\"\n"),
    ]);
    project.commit();
    let summary = project.outside("summary.md");
    let report = |format: &str, summary: &str| {
        let mut command = project.command(&["report", "--format", format]);
        command.current_dir(project.path("src")).env("GITHUB_STEP_SUMMARY", summary);
        command.env("GITHUB_SERVER_URL", "https://git.example").env("GITHUB_REPOSITORY", "a/b");
        Run::of(command.env("GITHUB_RUN_ID", "7")).exits(0)
    };
    let link = "https://git.example/a/b/actions/runs/7#artifacts";
    report("github", arg(&summary)).says("::error file=docs/SPEC.md,line=6,");
    assert!(fs::read_to_string(&summary).unwrap().contains(link));
    report("github", "").says("::stop-commands::").says("## Not conformant");

    let payload = report("check-run", "").json();
    assert_eq!(payload["head_sha"], project.git(&["rev-parse", "HEAD"]).trim());
    assert_eq!(payload["details_url"], link);
    assert_eq!(payload["output"]["annotations"][1]["path"], "docs/SPEC.md");
}

#[test]
fn a_bundle_is_reported_on_only_once_it_verifies() {
    let (project, stranger) = (unchecked(), unchecked());
    let bundle = project.outside("evidence.bundle");
    project.run(&["export", arg(&bundle)]).exits(0);
    let report = |extra: &[&str]| {
        stranger.run(&[&["report", arg(&bundle), "--format", "html"], extra].concat())
    };
    report(&[]).exits(2).says("--signer");
    assert_eq!(report(&["--signer", &stranger.key()]).exits(1).stdout, "");
    report(&["--signer", &project.key()]).exits(0).says("a verified bundle").says("at most 64");
    assert!(report(&["--any-signer"]).exits(0).stdout.contains("The signer was not checked"));

    let mut bytes = fs::read(&bundle).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&bundle, bytes).unwrap();
    assert_eq!(report(&["--any-signer"]).exits(1).says("does not verify").stdout, "");
}
