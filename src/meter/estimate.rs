//! Energy from CPU time: under the model declared for this CPU, else at a default wattage.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::time::Duration;

use super::survey::{Candidate, Source};
use crate::mapping::EnergyModel;
use crate::standard::{Energy, Provenance};

/// Cloud Carbon Footprint's average for one fully loaded virtual CPU on AWS (Methodology,
/// Appendix I: 3.46 W), to two digits.
const DEFAULT_MILLIWATTS_PER_CPU: u64 = 3_500;

#[derive(Debug, Default)]
pub(super) struct Estimate {
    model: Option<EnergyModel>,
    declared_elsewhere: bool,
}

impl Estimate {
    pub fn among(models: &[EnergyModel]) -> Self {
        let cpu = if models.is_empty() { None } else { cpu_name() };
        let model = cpu.and_then(|cpu| models.iter().find(|model| model.is_for(&cpu)));
        Self { declared_elsewhere: model.is_none() && !models.is_empty(), model: model.cloned() }
    }

    pub fn provenance(&self) -> Provenance {
        if self.model.is_some() { Provenance::Modelled } else { Provenance::Guessed }
    }

    pub fn of(&self, cpu: Duration) -> Energy {
        let rate = self.model.as_ref().map_or(DEFAULT_MILLIWATTS_PER_CPU, |model| model.milliwatts);
        let microjoules = cpu.as_nanos() * u128::from(rate) / 1_000_000;
        Energy { microjoules: microjoules as u64, provenance: self.provenance() }
    }

    /// The model if it was passed over, and what is in use.
    pub fn survey(&self) -> (Option<Candidate>, Candidate) {
        let candidate = |source, reason| Candidate { source, reason, command: None };
        if let Some(model) = &self.model {
            let reason = format!("{} W for each busy CPU ({})", model.watts(), model.source);
            return (None, candidate(Source::Model, reason));
        }
        let why_not = match (cpu_name(), self.declared_elsewhere) {
            (None, _) => "this system does not name its CPU".to_owned(),
            (Some(cpu), true) => format!("no `[energy]` in harvest.toml is for `{cpu}`"),
            (Some(cpu), false) => format!("no `[energy]` is declared; this CPU is `{cpu}`"),
        };
        let guess = format!(
            "{} W for each busy CPU, Cloud Carbon Footprint's average for a virtual CPU on AWS",
            DEFAULT_MILLIWATTS_PER_CPU as f64 / 1000.0
        );
        (Some(candidate(Source::Model, why_not)), candidate(Source::Guess, guess))
    }
}

/// The name of this machine's CPU model. It is known on Linux only.
pub fn cpu_name() -> Option<String> {
    name_in(BufReader::new(File::open("/proc/cpuinfo").ok()?))
}

fn name_in(cpuinfo: impl BufRead) -> Option<String> {
    // The kernel writes each CPU's paragraph on demand, so only the first is read.
    let first: Vec<_> =
        cpuinfo.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let field = |name| {
        let mut fields = first.iter().filter_map(|line| line.split_once(':'));
        fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    };
    let arm = || Some(format!("ARM {} part {}", field("CPU implementer")?, field("CPU part")?));
    field("model name").map(str::to_owned).or_else(arm)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cpu_is_named_by_its_model_name_or_its_arm_part() {
        let name = |text: &str| name_in(text.as_bytes());
        assert_eq!(name("model\t: 1\nmodel name\t: Some CPU @ 2GHz\n").unwrap(), "Some CPU @ 2GHz");
        assert_eq!(
            name("CPU implementer\t: 0x41\nCPU part\t: 0xd0c\n").unwrap(),
            "ARM 0x41 part 0xd0c"
        );
        assert_eq!(name("processor\t: 0\n"), None);
    }

    #[test]
    fn a_model_for_another_cpu_leaves_the_guess_in_place() {
        let model = EnergyModel { cpu: "Z80".into(), milliwatts: 1_000, source: "a test".into() };
        let energy = Estimate::among(&[model]).of(Duration::from_secs(2));
        assert_eq!(energy, Energy { microjoules: 7_000_000, provenance: Provenance::Guessed });
    }
}
