//! RAPL through the `power` PMU and `perf_event_open`.

use std::io;
use std::ops::RangeInclusive;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::Path;

use rustix::io::{FdFlags, fcntl_setfd};

use super::counter::{Channel, Domain, Register};
use super::survey::Obstacle;
use super::sysfs;

const PMU: &str = "bus/event_source/devices/power";
const EVENTS: [(&str, Domain); 2] =
    [("energy-pkg", Domain::Package), ("energy-ram", Domain::Memory)];

impl Register for perf_event::Counter {
    fn count(&mut self) -> io::Result<u64> {
        self.read()
    }
}

/// The package and memory counters of each socket.
pub(super) fn channels(root: &Path) -> Result<Vec<Channel>, Obstacle> {
    let pmu = root.join(PMU);
    if !pmu.exists() {
        return Err(Obstacle::absent("`power` PMU", "rapl"));
    }
    let kind = sysfs::read(&pmu.join("type"), |text| text.parse().ok())?;
    let cpus = sysfs::read(&pmu.join("cpumask"), cpu_list)?;
    let mut channels = Vec::new();
    for (event, domain) in EVENTS {
        let path = pmu.join("events").join(event);
        if domain == Domain::Memory && !path.exists() {
            continue;
        }
        let config = sysfs::read(&path, |terms| config(terms, &pmu))?;
        sysfs::read(&path.with_extension("unit"), |unit| (unit == "Joules").then_some(()))?;
        let joules_per_count = sysfs::read(&path.with_extension("scale"), |scale| {
            scale.parse().ok().filter(|scale: &f64| scale.is_normal() && *scale > 0.0)
        })?;
        for &cpu in &cpus {
            let register = Box::new(open(kind, config, cpu).map_err(refusal)?);
            channels.push(Channel { register, domain, joules_per_count, largest: u64::MAX });
        }
    }
    Ok(channels)
}

#[allow(unsafe_code)]
fn open(kind: u32, config: u64, cpu: usize) -> io::Result<perf_event::Counter> {
    let mut builder = perf_event::Builder::new().any_pid().one_cpu(cpu);
    // This PMU cannot tell user from kernel, and refuses the builder's defaults that ask it to.
    builder.exclude_kernel(false).exclude_hv(false).enabled(true);
    builder.attrs_mut().type_ = kind;
    builder.attrs_mut().config = config;
    let counter = builder.build()?;
    // SAFETY: the counter owns the descriptor, and outlives this borrow.
    fcntl_setfd(unsafe { BorrowedFd::borrow_raw(counter.as_raw_fd()) }, FdFlags::CLOEXEC)?;
    Ok(counter)
}

fn refusal(error: io::Error) -> Obstacle {
    if error.kind() != io::ErrorKind::PermissionDenied {
        return Obstacle::new(format!("perf_event_open failed: {error}"));
    }
    let reason = "permission denied; a container also needs `--cap-add PERFMON`";
    Obstacle::new(reason).lifted_by("sudo sysctl kernel.perf_event_paranoid=0")
}

/// Terms such as `event=0x02`, each put in the bits that the PMU's `format` folder gives it.
fn config(terms: &str, pmu: &Path) -> Option<u64> {
    terms.split(',').try_fold(0, |config, term| {
        let (name, value) = term.split_once('=')?;
        let value = match value.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok()?,
            None => value.parse().ok()?,
        };
        let format = pmu.join("format").join(name);
        let bits = sysfs::read(&format, |text| range(text.strip_prefix("config:")?)).ok()?;
        let width = (u64::BITS - value.leading_zeros()) as usize;
        let placed = value.checked_shl(u32::from(*bits.start()))?;
        (width <= bits.len()).then_some(config | placed)
    })
}

/// Such as `0,28` or `0-1`: one CPU of each package.
fn cpu_list(text: &str) -> Option<Vec<usize>> {
    let ranges: Option<Vec<_>> = text.split(',').map(range).collect();
    Some(ranges?.into_iter().flatten().map(usize::from).collect())
}

fn range(text: &str) -> Option<RangeInclusive<u16>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(first.parse().ok()?..=last.parse().ok()?).filter(|range| !range.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cpu_mask_is_a_list_of_numbers_and_ranges() {
        assert_eq!(cpu_list("0,28-29"), Some(vec![0, 28, 29]));
        assert_eq!(["", "3-1", "x"].map(cpu_list), [None, None, None]);
    }

    #[test]
    fn an_event_is_placed_in_the_bits_that_its_format_names() {
        let pmu = tempfile::tempdir().unwrap();
        std::fs::create_dir(pmu.path().join("format")).unwrap();
        std::fs::write(pmu.path().join("format/event"), "config:0-7\n").unwrap();
        std::fs::write(pmu.path().join("format/umask"), "config:8-15\n").unwrap();
        assert_eq!(config("event=0x02,umask=3", pmu.path()), Some(0x302));
        assert_eq!(config("event=0x100", pmu.path()), None);
    }
}
