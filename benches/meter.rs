//! What metering adds to a harvest, under a mock 100 W counter that needs `CAP_PERFMON`.

#[cfg(target_os = "linux")]
#[path = "../tests/meter/machine.rs"]
mod machine;
#[cfg(target_os = "linux")]
#[path = "../tests/e2e/project.rs"]
mod project;

#[cfg(target_os = "linux")]
fn main() -> anyhow::Result<()> {
    use std::time::{Duration, Instant};

    const WINDOWS: u32 = 10_000;

    let sysfs = machine::Sysfs::hundred_watts();
    let started = Instant::now();
    let idle = sysfs.meter();
    let detection = started.elapsed();
    if !idle.reads_a_counter() {
        println!("skipped: {}", idle.survey().0[0]);
        return Ok(());
    }
    let started = Instant::now();
    for _ in 0..WINDOWS {
        idle.open().close(Duration::ZERO);
    }
    let window = started.elapsed() / WINDOWS;
    println!("finding the counter: {detection:.1?}; one step's two readings: {window:.1?}");

    for _ in 0..3 {
        let (project, meter) = (project::Project::conforming(), sysfs.meter());
        let started = Instant::now();
        let result = machine::harvest(&project, &meter, None, None)?;
        let (wall, steps) = (started.elapsed(), meter.steps() as u32);
        let microjoules = result["energy"]["run_uj"].as_f64().unwrap_or_default();
        println!(
            "harvest: {wall:.2?} in {steps} steps; {} {:.1}% of 100 W times that; metering {:.3}%",
            result["energy"]["run_provenance"],
            microjoules / wall.as_micros() as f64,
            (detection + window * steps).div_duration_f64(wall) * 100.0,
        );
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn main() {
    println!("skipped: counters need Linux");
}
