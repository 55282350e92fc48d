//! RAPL through the powercap files, whose counters wrap around.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::counter::{Channel, Domain, Register};
use super::survey::Obstacle;
use super::sysfs;

/// AMD's zones have this name too. `intel-rapl-mmio` repeats a package, and is left out.
const ZONE: &str = "intel-rapl:";

#[derive(Debug)]
struct EnergyFile(PathBuf);

impl Register for EnergyFile {
    fn count(&mut self) -> io::Result<u64> {
        fs::read_to_string(&self.0)?.trim().parse().map_err(io::Error::other)
    }
}

/// The package and memory counters of each socket.
pub(super) fn channels(root: &Path) -> Result<Vec<Channel>, Obstacle> {
    let folder = root.join("class/powercap");
    let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
    let zones = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(ZONE));
    let mut channels = Vec::new();
    for zone in zones.map(|entry| entry.path()) {
        let Some(domain) = sysfs::read(&zone.join("name"), |name| Some(domain(name)))? else {
            continue;
        };
        let mut file = EnergyFile(zone.join("energy_uj"));
        if file.count().is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied) {
            let grant = format!("sudo chmod a+r {}/{ZONE}*/energy_uj", folder.display());
            return Err(Obstacle::new("permission denied").lifted_by(grant));
        }
        let largest = sysfs::read(&zone.join("max_energy_range_uj"), |text| text.parse().ok())?;
        channels.push(Channel {
            register: Box::new(file),
            domain,
            joules_per_count: 1e-6,
            largest,
        });
    }
    if !channels.iter().any(|channel| channel.domain == Domain::Package) {
        return Err(Obstacle::absent("RAPL package zone", "intel_rapl_msr"));
    }
    Ok(channels)
}

fn domain(name: &str) -> Option<Domain> {
    match name {
        "dram" => Some(Domain::Memory),
        _ => name.starts_with("package-").then_some(Domain::Package),
    }
}
