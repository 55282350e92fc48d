//! Mock sysfs trees, and a harvest under a meter that looks at one.
#![allow(dead_code, reason = "the benchmark uses only a part")]

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use joulespec::harvest::{self, Metering, Options};
use joulespec::meter::Meter;
use joulespec::project::{self, Home, Scribe, Session};
use joulespec::report::Gate;
use joulespec::standard::{Actor, Provenance, Signer, SigningKey};
use tempfile::TempDir;

use crate::project::Project;

pub const PMU: &str = "bus/event_source/devices/power";
pub const PACKAGE: &str = "intel-rapl:0";
/// The software PMU, whose event 0 counts one a nanosecond and whose event 9 never counts.
pub const SOFTWARE: u32 = 1;
pub const CLOCK: &str = "event=0x00";
pub const DUMMY: &str = "event=0x09";

pub struct Sysfs(TempDir);

impl Sysfs {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A `power` PMU on these CPUs whose events are the CPU clock, each at so many watts.
    pub fn clocked(cpumask: &str, events: &[(&str, f64)]) -> Self {
        let sysfs = Self::empty();
        sysfs.write(&format!("{PMU}/type"), SOFTWARE);
        sysfs.write(&format!("{PMU}/cpumask"), cpumask);
        sysfs.write(&format!("{PMU}/format/event"), "config:0-7");
        for (name, watts) in events {
            sysfs.write(&format!("{PMU}/events/energy-{name}"), CLOCK);
            sysfs.write(&format!("{PMU}/events/energy-{name}.scale"), format!("{:e}", watts / 1e9));
            sysfs.write(&format!("{PMU}/events/energy-{name}.unit"), "Joules");
        }
        sysfs
    }

    pub fn hundred_watts() -> Self {
        Self::clocked("0", &[("pkg", 100.0)])
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, value: impl ToString) {
        replace(&self.root().join(path), value);
    }

    /// A powercap zone that stands at this count.
    pub fn zone(&self, zone: &str, name: &str, count: u64, range: u64) {
        self.write(&format!("class/powercap/{zone}/name"), name);
        self.write(&format!("class/powercap/{zone}/max_energy_range_uj"), range);
        self.set(zone, count);
    }

    pub fn set(&self, zone: &str, count: u64) {
        self.write(&format!("class/powercap/{zone}/energy_uj"), count);
    }

    /// Advances these zones from 0 by a microjoule a millisecond.
    pub fn tick(&self, zones: &[&str]) -> Ticking {
        let file = |zone| self.root().join(format!("class/powercap/{zone}/energy_uj"));
        let files: Vec<_> = zones.iter().map(file).collect();
        let (stop, stopped) = mpsc::channel();
        let thread = thread::spawn(move || {
            let mut count = 0;
            while stopped.recv_timeout(Duration::from_millis(1)) == Err(RecvTimeoutError::Timeout) {
                count += 1;
                files.iter().for_each(|file| replace(file, count));
            }
        });
        Ticking { stop, thread }
    }

    pub fn meter(&self) -> Meter {
        Meter::with_sysfs(self.root())
    }
}

/// A powercap counter that has been seen to advance, and now stands at zero.
pub fn hand_driven(range: u64) -> (Sysfs, Meter) {
    let sysfs = Sysfs::empty();
    sysfs.zone(PACKAGE, "package-0", 0, range);
    let ticking = sysfs.tick(&[PACKAGE]);
    let meter = sysfs.meter();
    ticking.stop();
    sysfs.set(PACKAGE, 0);
    (sysfs, meter)
}

pub struct Ticking {
    stop: mpsc::Sender<()>,
    thread: JoinHandle<()>,
}

impl Ticking {
    pub fn stop(self) {
        drop(self.stop);
        self.thread.join().unwrap();
    }
}

/// A reader of sysfs never sees half a value.
fn replace(path: &Path, value: impl ToString) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    joulespec::store::replace(path, (value.to_string() + "\n").as_bytes()).unwrap();
}

/// Whether this process may count everything on that CPU, asked without the code under test.
pub fn may_count(kind: u32, cpu: usize) -> bool {
    let mut builder = perf_event::Builder::new().any_pid().one_cpu(cpu);
    builder.exclude_kernel(false).exclude_hv(false);
    (builder.attrs_mut().type_, builder.attrs_mut().config) = (kind, 0);
    builder.build().is_ok()
}

/// A real harvest, and its JSON result.
pub fn harvest(
    project: &Project,
    meter: &Meter,
    required: Option<Provenance>,
    jobs: Option<usize>,
) -> anyhow::Result<serde_json::Value> {
    let key = SigningKey::from_bytes(&[7; 32]);
    let home = Home::find(Some(&project.path("Cargo.toml")))?;
    let writer = home.store().writer(|| ())?;
    let mut session = Session::open(project::Project::load(home)?, Some(key.public_key()))?;
    session.save(&writer, &key, false)?;
    let mut scribe = Scribe::new(&session, writer, &key, Actor::Ci)?;
    let options = Options {
        gate: Gate::All,
        bar: session.project.bar(),
        fresh: false,
        strategy: Default::default(),
        jobs: jobs.and_then(NonZeroUsize::new),
        secrets: Vec::new(),
        judge: None,
        metering: Metering { meter, required },
        shim: env!("CARGO_BIN_EXE_cargo-joulespec").into(),
    };
    Ok(serde_json::to_value(harvest::harvest(&session, &mut scribe, options, &mut |_| ())?)?)
}
