//! `meter`, the `[energy]` table, `--require-energy`, and what `work` counts.

use crate::project::{MAPPING, Project};

fn with_energy(table: &str) -> Project {
    let project = Project::conforming();
    project.write("harvest.toml", format!("{MAPPING}\n{table}"));
    project
}

fn model(cpu: &str) -> String {
    format!("[energy]\ncpu = {cpu:?}\nwatts-per-cpu = 12.5\nsource = \"a wall meter\"\n")
}

#[test]
fn the_meter_explains_every_source_that_is_better_than_its_own() {
    let project = Project::new(&[]);
    let result = project.json(&["meter"], 0);
    let better = result["unavailable"].as_array().unwrap();
    let order = ["perf-event", "powercap", "model", "guess"];
    assert_eq!(result["source"], order[better.len()]);
    for (candidate, source) in better.iter().zip(order) {
        assert_eq!(candidate["source"], source);
        project.run(&["meter"]).exits(0).says(candidate["reason"].as_str().unwrap());
    }
}

#[test]
fn a_model_applies_only_on_its_cpu_and_only_without_a_counter() {
    let here = Project::new(&[]).json(&["meter"], 0);
    assert_eq!(with_energy(&model("Z80")).json(&["meter"], 0)["provenance"], here["provenance"]);
    if let Some(cpu) = here["cpu"].as_str() {
        let expected = if here["provenance"] == "measured" { "measured" } else { "modelled" };
        let project = with_energy(&model(&format!(" {cpu}  ")));
        assert_eq!(project.json(&["meter"], 0)["provenance"], expected);
    }
}

#[test]
fn mistakes_in_a_model_are_all_reported() {
    let twice = model("Z80").replace("[energy]", "[[energy]]").repeat(2);
    let table = twice + "[[energy]]\ncpu = \"6502\"\nwatts-per-cpu = nan\n";
    let run = with_energy(&table).run(&["meter"]).exits(2);
    run.says("already has an energy model").says("out of range").says("has no `source`");
}

#[test]
fn a_reading_that_cannot_be_had_is_refused_before_anything_is_written() {
    let project = Project::conforming();
    // Two jobs rule a reading out even on a machine that has a counter.
    let run = project.run(&["harvest", "--require-energy", "measured", "--jobs", "2"]);
    run.exits(2).says("--require-energy measured cannot be met");
    assert!(!project.path(".joulespec").exists() && !project.path("harvest.lock").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn work_counts_processes_that_nobody_waits_for() {
    // It spins until the kernel has charged it 0.2 s, which is 0.7 J at the default wattage.
    let spin = "until [ \"${14:-0}\" -ge 20 ]; do read s < /proc/$$/stat; set -- $s; done; echo";
    let project = Project::conforming();
    for (linger, wait) in [("", "cat"), ("; exec sleep 2 >&- 2>&-", "read line")] {
        project.write("spin.sh", format!("{spin}{linger}"));
        let script = format!("(sh spin.sh &) | {wait} > /dev/null");
        let work = project.run(&["work", "--format", "json", "--", "sh", "-c", &script]);
        let energy = &work.exits(0).json()["energy"];
        assert!(energy["microjoules"].as_u64().unwrap() >= 700_000, "{energy}");
    }
}

#[cfg(unix)]
#[test]
fn interrupted_work_is_recorded() {
    use std::os::unix::process::CommandExt;

    let project = Project::conforming();
    // As the terminal does, it signals the whole group, which here holds only this run.
    let mut work =
        project.command(&["work", "--format", "json", "--", "sh", "-c", "kill -INT 0; exit 130"]);
    let record = crate::project::Run::of(work.process_group(0)).exits(130).json();
    assert_eq!(record["exit_status"], 130);
    assert_eq!(
        project.json(&["status"], 1)["energy"]["unspecified_work_uj"],
        record["energy"]["microjoules"]
    );
}
