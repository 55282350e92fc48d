//! Real harvests under mock counters: what is signed, and that the account adds up.

use std::time::Instant;

use joulespec::standard::Provenance::Measured;
use serde_json::Value;

use crate::machine::{SOFTWARE, Sysfs, hand_driven, harvest, may_count};
use crate::project::{Project, clause};

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        may_count(SOFTWARE, 0) => [
            a_harvest_under_a_hundred_watts_measures_most_of_its_wall_time,
            parallel_steps_are_modelled_and_a_measured_harvest_does_not_reuse_them,
        ],
        true => [a_counter_that_sticks_signs_no_witness_where_a_reading_is_required],
    ]
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

fn witnesses(result: &Value) -> Vec<&Value> {
    let clauses = result["clauses"].as_array().unwrap().iter();
    clauses.filter_map(|clause| clause["witnesses"].as_array()).flatten().collect()
}

#[track_caller]
fn assert_adds_up(result: &Value) {
    let energy = &result["energy"];
    let signed: u64 = witnesses(result).iter().map(|it| number(&it["energy"]["microjoules"])).sum();
    assert!(signed > 0 && signed == number(&energy["evidence_uj"]), "{result:#}");
    assert_eq!(signed + number(&energy["unwitnessed_uj"]), number(&energy["run_uj"]), "{energy}");
}

fn a_harvest_under_a_hundred_watts_measures_most_of_its_wall_time() {
    let (project, sysfs) = (Project::conforming(), Sysfs::hundred_watts());
    let started = Instant::now();
    let meter = sysfs.meter();
    let first = harvest(&project, &meter, Some(Measured), None).unwrap();
    let share = number(&first["energy"]["run_uj"]) as f64 / (started.elapsed().as_secs_f64() * 1e8);
    assert!((0.6..=1.0).contains(&share), "{share}");
    assert_eq!(
        [&first["energy"]["provenance"], &first["energy"]["run_provenance"]],
        ["measured"; 2]
    );
    assert_adds_up(&first);
    assert!(witnesses(&first).iter().all(|witness| witness["shared"]["among"] == 2), "{first:#}");

    let again = harvest(&project, &sysfs.meter(), Some(Measured), None).unwrap();
    assert_eq!(again["energy"]["evidence_uj"], first["energy"]["evidence_uj"]);
    assert!(again["energy"].get("run_uj").is_none());

    // The printed calibration is accepted as it stands, and applies on this CPU.
    let model = meter.calibration().unwrap();
    project.write("harvest.toml", format!("{}\n{model}\n", project.read("harvest.toml")));
    let declared =
        joulespec::mapping::parse("harvest.toml", &project.read("harvest.toml")).unwrap();
    assert_eq!(declared.energy, [model]);
    project.edit("src/lib.rs", "raise(1), 8", "raise(1), 9");
    let meter = Sysfs::empty().meter().with_models(&declared.energy);
    let failing = harvest(&project, &meter, None, None).unwrap();
    assert_eq!(failing["energy"]["provenance"], "modelled");
    assert!(number(&failing["energy"]["unwitnessed_uj"]) > 0);
    assert_adds_up(&failing);
}

fn parallel_steps_are_modelled_and_a_measured_harvest_does_not_reuse_them() {
    let (project, sysfs) = (Project::conforming(), Sysfs::hundred_watts());
    let refusal = harvest(&project, &sysfs.meter(), Some(Measured), Some(4)).unwrap_err();
    assert!(refusal.to_string().contains("leave out --jobs"));
    let started = Instant::now();
    let parallel = harvest(&project, &sysfs.meter(), None, Some(4)).unwrap();
    assert!(number(&parallel["energy"]["run_uj"]) <= started.elapsed().as_micros() as u64 * 100);
    assert_eq!(parallel["energy"]["provenance"], "modelled");
    assert_adds_up(&parallel);

    let measured = harvest(&project, &sysfs.meter(), Some(Measured), None).unwrap();
    assert_eq!(clause(&measured, "S1")["checks"][0]["reused"], false);
    assert_eq!(measured["energy"]["provenance"], "measured");
}

fn a_counter_that_sticks_signs_no_witness_where_a_reading_is_required() {
    let (project, (_sysfs, meter)) = (Project::conforming(), hand_driven(1 << 30));
    let refusal = harvest(&project, &meter, Some(Measured), None).unwrap_err().to_string();
    assert!(refusal.contains("would have been guessed: the counter stood still"), "{refusal}");
    assert!(witnesses(&project.json(&["status"], 1)).is_empty());

    let guessed = harvest(&project, &meter, None, None).unwrap();
    assert_eq!(guessed["energy"]["provenance"], "guessed");
    project.edit("src/lib.rs", "min(64)", "min(63)");
    project.edit("src/lib.rs", "max(8)", "max(9)");
    harvest(&project, &meter, Some(Measured), None).unwrap_err();
    assert!(project.run(&["status", "--format", "json"]).stdout.contains("\"failed\""));
}
