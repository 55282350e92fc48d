//! Holds a harvest to the provenance that was required of its energy figures.

use std::num::NonZeroUsize;

use anyhow::{bail, ensure};

use super::engine::Observed;
use crate::meter::Meter;
use crate::standard::{Energy, Provenance};

/// The source of a harvest's energy figures, and how good they must be.
#[derive(Clone, Copy, Debug)]
pub struct Metering<'a> {
    /// The source.
    pub meter: &'a Meter,
    /// No weaker figure is signed or reused.
    pub required: Option<Provenance>,
}

impl Metering<'_> {
    /// Refuses a requirement that this meter cannot meet with this many steps at once.
    pub fn check(self, jobs: Option<NonZeroUsize>) -> anyhow::Result<()> {
        let Some(required) = self.required else { return Ok(()) };
        let best = self.meter.provenance();
        if best < required {
            let lines = self.meter.survey().0.into_iter().map(|better| match &better.command {
                Some(command) => format!("\n{better} (try `{command}`)"),
                None => format!("\n{better}"),
            });
            let why: String = lines.collect();
            bail!("--require-energy {required} cannot be met: energy here would be {best}{why}");
        }
        ensure!(
            required < Provenance::Measured || jobs.is_none_or(|jobs| jobs.get() == 1),
            "--require-energy measured cannot be met: steps that overlap divide a reading, which \
             makes it modelled\nleave out --jobs"
        );
        Ok(())
    }

    /// Takes the figures that are too weak off a clause's observations, and says why if any were.
    pub(super) fn screen(self, label: &str, checks: &mut [Observed]) -> anyhow::Result<()> {
        let Some(required) = self.required else { return Ok(()) };
        let is_weak = |energy: &mut Energy| energy.provenance < required;
        let weak = checks.iter_mut().filter_map(|observed| observed.energy.take_if(is_weak));
        let Some(weakest) = weak.map(|energy| energy.provenance).min() else { return Ok(()) };
        let why = self.meter.doubt().map(|doubt| format!(": {doubt}")).unwrap_or_default();
        bail!(
            "--require-energy {required} was not met, so {label} got no witness\n\
             its energy would have been {weakest}{why}"
        )
    }
}
