//! A harvest that is killed, or that meets another, loses nothing and leaves nothing running.
#![cfg(target_os = "linux")]

use std::process::Stdio;
use std::thread;
use std::time::Duration;

use crate::cases::{case, check};
use crate::project::{Project, Run, arg, running_under};

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let waited = (0..6_000).any(|_| holds() || (thread::sleep(Duration::from_millis(20)), false).1);
    assert!(waited, "never happened: {what}");
}

#[test]
fn a_killed_harvest_leaves_no_child_and_keeps_what_it_finished() {
    for signal in ["-KILL", "-INT"] {
        let project = Project::new(&[("../hold", "")]);
        let (hold, started) = (project.outside("hold"), project.outside("started"));
        let script =
            format!("trap '' INT TERM; setsid sleep 300 & touch {}; sleep 300", arg(&started));
        let library = format!(
            "#[test] fn quick() {{}}\n#[test] fn slow() {{ if std::path::Path::new({hold:?}).exists() {{\n\
            std::process::Command::new(\"sh\").args([\"-c\", {script:?}]).status().unwrap(); }} }}"
        );
        project.write("src/lib.rs", &library);
        project.declare(&[case("quick"), case("slow")]);
        let mut harvest = project.command(&["harvest"]).stderr(Stdio::null()).spawn().unwrap();
        eventually("the slow test starts", || started.exists());
        eventually("the quick one is signed", || {
            project.run(&["status", "--format", "json"]).json()["clauses"][0]["grade"] == "E2"
        });
        Run::of(std::process::Command::new("kill").args([signal, &harvest.id().to_string()]))
            .exits(0);
        assert!(!harvest.wait().unwrap().success());
        eventually("every child is gone", || running_under(&project.root()).is_empty());

        project.remove("../hold");
        let result = project.json(&["harvest", "--bar", "E2"], 0);
        assert_eq!(
            [0, 1].map(|position| check(&result, position)["reused"] == true),
            [true, false]
        );
        assert_eq!(project.read("src/lib.rs"), library);
        project.run(&["ledger", "verify"]).exits(0);
    }
}

#[test]
fn two_harvests_at_once_take_turns() {
    let project = Project::conforming();
    let results = thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(|| project.json(&["harvest"], 0)))
            .map(|run| run.join().unwrap())
    });
    let reused =
        results.iter().filter(|result| result["clauses"][0]["checks"][0]["reused"] == true);
    assert_eq!(reused.count(), 1);
    project.run(&["ledger", "verify"]).exits(0);
}
