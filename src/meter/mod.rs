//! The energy that a step took.

use std::io;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use crate::process;
use crate::standard::{Energy, Provenance};

/// Cloud Carbon Footprint's figure for one fully loaded virtual CPU.
const DEFAULT_MILLIWATTS_PER_CPU: u128 = 3_500;

/// The best source of energy figures that this machine offers.
#[derive(Debug)]
pub struct Meter;

/// A step that is being metered.
#[derive(Debug)]
pub struct Window<'a>(std::marker::PhantomData<&'a Meter>);

impl Meter {
    /// Finds the source.
    pub fn detect() -> Self {
        Self
    }

    /// Whether figures come from a counter, which overlapping steps would have to share.
    pub fn reads_a_counter(&self) -> bool {
        false
    }

    /// Starts a step.
    pub fn open(&self) -> Window<'_> {
        Window(std::marker::PhantomData)
    }

    /// Runs a command on our own standard streams, as one step.
    pub fn run(&self, command: &mut Command) -> io::Result<(ExitStatus, Energy)> {
        let window = self.open();
        let (status, usage) = process::wait_with_usage(command.spawn()?)?;
        Ok((status, window.close(usage.cpu)))
    }
}

impl Window<'_> {
    /// Ends a step that used this much CPU time.
    pub fn close(self, cpu: Duration) -> Energy {
        let microjoules = cpu.as_micros() * DEFAULT_MILLIWATTS_PER_CPU / 1_000;
        Energy { microjoules: microjoules as u64, provenance: Provenance::Guessed }
    }
}
