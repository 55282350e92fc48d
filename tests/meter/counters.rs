//! Which counters are opened, and what one step reads from them.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use joulespec::meter::{Candidate, Doubt, Meter, Source};
use joulespec::standard::{Energy, Provenance};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};

use crate::machine::{DUMMY, PACKAGE, PMU, SOFTWARE, Sysfs, hand_driven, may_count};

const STEP: Duration = Duration::from_millis(30);
const SECOND: Duration = Duration::from_secs(1);

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        may_count(SOFTWARE, 0) => [
            intel_counts_package_and_memory_but_neither_cores_nor_platform,
            amd_counts_its_package_alone,
            overlapping_steps_are_modelled_and_sum_to_the_reading,
            an_abandoned_step_is_no_company_for_the_next,
            a_pmu_that_does_not_count_gives_way_to_powercap,
            no_child_inherits_a_counter,
        ],
        may_count(SOFTWARE, 1) => [two_sockets_are_added],
        msr().is_some_and(|kind| may_count(kind, 0)) => [a_pmu_that_refuses_exclusion_flags_opens],
        unprivileged(|| !may_count(SOFTWARE, 0)) => [a_refused_pmu_names_the_command_that_opens_it],
        true => [
            refused_powercap_files_name_the_command_that_opens_them,
            a_pmu_that_is_described_wrongly_is_not_used,
            powercap_adds_packages_and_memory_across_a_wrap,
            a_long_step_loses_no_lap_of_the_counter,
            a_step_shorter_than_the_counters_tick_is_not_measured,
            a_counter_that_never_advances_is_not_used,
            a_step_during_which_the_counter_stands_still_is_a_guess,
        ],
    ]
}

fn msr() -> Option<u32> {
    fs::read_to_string("/sys/bus/event_source/devices/msr/type").ok()?.trim().parse().ok()
}

/// Runs on a thread that has given up its capabilities.
fn unprivileged<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let humbled = || {
        let mut sets = capabilities(None).unwrap();
        sets.effective = CapabilitySet::empty();
        set_capabilities(None, sets).unwrap();
        work()
    };
    thread::scope(|scope| scope.spawn(humbled).join().unwrap())
}

/// The step holds the sleep and lies within our own timing, however busy the machine is.
#[track_caller]
fn assert_draws(watts: f64, step: impl FnOnce() -> Vec<Energy>) -> Provenance {
    let started = Instant::now();
    let energy = Energy::total(step()).unwrap();
    let [least, most] = [STEP, started.elapsed()].map(|time| time.as_secs_f64() * watts * 1e6);
    let read = energy.microjoules as f64;
    assert!(least * 0.99 <= read && read <= most * 1.01, "{read} is not in {least}..{most}");
    energy.provenance
}

fn one_step(meter: &Meter) -> Vec<Energy> {
    let window = meter.open();
    thread::sleep(STEP);
    vec![window.close(SECOND)]
}

fn passed_over(meter: &Meter, source: Source) -> Candidate {
    meter.survey().0.into_iter().find(|candidate| candidate.source == source).unwrap()
}

fn intel_counts_package_and_memory_but_neither_cores_nor_platform() {
    let events = [("pkg", 60.0), ("ram", 40.0), ("cores", 900.0), ("psys", 900.0), ("gpu", 900.0)];
    let meter = Sysfs::clocked("0", &events).meter();
    assert_eq!(assert_draws(100.0, || one_step(&meter)), Provenance::Measured);
    assert!(meter.survey().1.reason.contains("1 package with memory"));
}

fn amd_counts_its_package_alone() {
    let meter = Sysfs::hundred_watts().meter();
    assert_eq!(assert_draws(100.0, || one_step(&meter)), Provenance::Measured);
    assert_eq!(meter.survey().1.source, Source::PerfEvent);
}

fn two_sockets_are_added() {
    let meter = Sysfs::clocked("0-1", &[("pkg", 100.0), ("ram", 10.0)]).meter();
    assert_eq!(assert_draws(220.0, || one_step(&meter)), Provenance::Measured);
}

fn a_pmu_that_refuses_exclusion_flags_opens() {
    let sysfs = Sysfs::clocked("0", &[("pkg", 1.0)]);
    sysfs.write(&format!("{PMU}/type"), msr().unwrap());
    sysfs.write(&format!("{PMU}/events/energy-pkg.scale"), "2.3283064365386962890625e-10");
    let energy = one_step(&sysfs.meter())[0];
    assert_eq!(energy.provenance, Provenance::Measured);
    // At RAPL's scale, a time-stamp counter of 0.5 GHz or more draws over 0.1 W.
    assert!(energy.microjoules > STEP.as_micros() as u64 / 10, "{energy:?}");
}

fn overlapping_steps_are_modelled_and_sum_to_the_reading() {
    let meter = Sysfs::hundred_watts().meter();
    assert_draws(100.0, || {
        let (outer, inner) = (meter.open(), meter.open());
        thread::sleep(STEP);
        let shares = vec![inner.close(SECOND), outer.close(SECOND)];
        assert!(shares.iter().all(|share| share.provenance == Provenance::Modelled));
        shares
    });
    assert_eq!((meter.doubt(), meter.calibration()), (Some(Doubt::Shared), None));
}

fn an_abandoned_step_is_no_company_for_the_next() {
    let meter = Sysfs::hundred_watts().meter();
    assert!(meter.run(&mut Command::new("no-such-program-anywhere")).is_err());
    assert_eq!(assert_draws(100.0, || one_step(&meter)), Provenance::Measured);
}

fn a_pmu_that_does_not_count_gives_way_to_powercap() {
    let sysfs = Sysfs::hundred_watts();
    sysfs.write(&format!("{PMU}/events/energy-pkg"), DUMMY);
    sysfs.zone(PACKAGE, "package-0", 0, 1 << 30);
    let ticking = sysfs.tick(&[PACKAGE]);
    let meter = sysfs.meter();
    ticking.stop();
    assert_eq!(passed_over(&meter, Source::PerfEvent).reason, "its counter does not advance");
    assert_eq!(meter.survey().1.source, Source::Powercap);
}

fn no_child_inherits_a_counter() {
    let _meter = Sysfs::hundred_watts().meter();
    let holds_one = |process: &str| {
        let listing = Command::new("ls").args(["-l", &format!("/proc/{process}/fd/")]).output();
        String::from_utf8_lossy(&listing.unwrap().stdout).contains("perf_event")
    };
    assert!(holds_one(&std::process::id().to_string()) && !holds_one("self"));
}

fn a_refused_pmu_names_the_command_that_opens_it() {
    let meter = unprivileged(|| Sysfs::hundred_watts().meter());
    let command = passed_over(&meter, Source::PerfEvent).command;
    assert_eq!(command.unwrap(), "sudo sysctl kernel.perf_event_paranoid=0");
    assert_eq!(one_step(&meter)[0].provenance, Provenance::Guessed);
}

fn refused_powercap_files_name_the_command_that_opens_them() {
    let sysfs = Sysfs::empty();
    sysfs.zone(PACKAGE, "package-0", 0, 1 << 30);
    let folder = sysfs.root().join("class/powercap");
    fs::set_permissions(folder.join(PACKAGE).join("energy_uj"), fs::Permissions::from_mode(0o000))
        .unwrap();
    let command = passed_over(&unprivileged(|| sysfs.meter()), Source::Powercap).command.unwrap();
    assert_eq!(command, format!("sudo chmod a+r {}/intel-rapl:*/energy_uj", folder.display()));
}

fn a_pmu_that_is_described_wrongly_is_not_used() {
    for (file, text) in [
        ("type", "power"),
        ("cpumask", ""),
        ("events/energy-pkg", "umask=1"),
        ("events/energy-pkg.unit", "Watts"),
        ("events/energy-pkg.scale", "0"),
        ("events/energy-pkg.scale", "NaN"),
    ] {
        let sysfs = Sysfs::hundred_watts();
        sysfs.write(&format!("{PMU}/{file}"), text);
        let reason = passed_over(&sysfs.meter(), Source::PerfEvent).reason;
        assert!(reason.contains(&format!("{file} holds an unexpected")), "{reason}");
    }
}

fn powercap_adds_packages_and_memory_across_a_wrap() {
    let sysfs = Sysfs::empty();
    let zones = [
        (PACKAGE, "package-0"),
        ("intel-rapl:1", "package-1"),
        ("intel-rapl:0:1", "dram"),
        ("intel-rapl:0:0", "core"),
        ("intel-rapl:2", "psys"),
        ("intel-rapl-mmio:0", "package-0"),
    ];
    zones.iter().for_each(|(zone, name)| sysfs.zone(zone, name, 0, 1_000_000));
    let ticking = sysfs.tick(&zones.map(|(zone, _)| zone));
    let meter = sysfs.meter();
    ticking.stop();
    let set_all = |count| zones.iter().for_each(|(zone, _)| sysfs.set(zone, count));
    set_all(999_000);
    let window = meter.open();
    set_all(500);
    thread::sleep(Duration::from_millis(2));
    let expected = Energy { microjoules: 3 * 1_500, provenance: Provenance::Measured };
    assert_eq!(window.close(SECOND), expected);
}

fn a_long_step_loses_no_lap_of_the_counter() {
    let (sysfs, meter) = hand_driven(1000);
    let window = meter.open();
    for count in 1..=250 {
        sysfs.set(PACKAGE, count * 10 % 1000);
        thread::sleep(Duration::from_millis(12));
    }
    assert_eq!(window.close(Duration::ZERO).microjoules, 2500);
}

fn a_step_shorter_than_the_counters_tick_is_not_measured() {
    let (sysfs, meter) = hand_driven(1 << 30);
    let short = (1..10_000).find_map(|count| {
        let (started, window) = (Instant::now(), meter.open());
        sysfs.set(PACKAGE, count);
        let energy = window.close(SECOND);
        (started.elapsed() < Duration::from_millis(1)).then_some(energy)
    });
    assert_eq!(short, Some(Energy { microjoules: 1, provenance: Provenance::Modelled }));
    assert_eq!(meter.doubt(), Some(Doubt::TooShort));
}

fn a_counter_that_never_advances_is_not_used() {
    let sysfs = Sysfs::empty();
    sysfs.zone(PACKAGE, "package-0", 12_345, 1 << 30);
    let meter = sysfs.meter();
    assert_eq!(passed_over(&meter, Source::Powercap).reason, "its counter does not advance");
    assert_eq!(meter.provenance(), Provenance::Guessed);
}

fn a_step_during_which_the_counter_stands_still_is_a_guess() {
    let (_sysfs, meter) = hand_driven(1 << 30);
    let guess = Energy { microjoules: 3_500_000, provenance: Provenance::Guessed };
    assert_eq!((one_step(&meter)[0], meter.doubt()), (guess, Some(Doubt::Stuck)));
}
