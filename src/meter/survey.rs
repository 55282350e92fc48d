//! Tries the counters in order, and keeps the reason why each was or was not taken.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::counter::{Channel, Counter, Domain};
use super::powercap;

/// Where figures can come from, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// RAPL, through `perf_event_open`.
    PerfEvent,
    /// RAPL, through the powercap files.
    Powercap,
    /// CPU time at the wattage that `harvest.toml` declares for this CPU.
    Model,
    /// CPU time at the default wattage.
    Guess,
}

/// A source, and what it covers or why it cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Candidate {
    /// Which.
    pub source: Source,
    /// In one line.
    pub reason: String,
    /// The command that would make it usable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

/// Why a counter cannot be used.
#[derive(Debug)]
pub(super) struct Obstacle {
    reason: String,
    command: Option<String>,
}

impl Obstacle {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), command: None }
    }

    pub fn absent(what: &str, module: &str) -> Self {
        if !cfg!(target_os = "linux") {
            return Self::new("it exists on Linux only");
        }
        Self::new(format!("there is no {what}; most virtual machines and containers have none"))
            .lifted_by(format!("sudo modprobe {module}"))
    }

    pub fn lifted_by(self, command: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..self }
    }
}

/// The first counter that works, and all that were tried, ending with that one.
pub(super) fn counters(root: &Path) -> (Option<Counter>, Vec<Candidate>) {
    #[cfg(target_os = "linux")]
    use super::perf::channels as perf_channels;
    #[cfg(not(target_os = "linux"))]
    let perf_channels = |_| Err::<Vec<Channel>, _>(Obstacle::absent("`power` PMU", "rapl"));

    let mut tried = Vec::new();
    for source in [Source::PerfEvent, Source::Powercap] {
        let channels = if source == Source::PerfEvent {
            perf_channels(root)
        } else {
            powercap::channels(root)
        };
        match channels.and_then(|found| Ok((coverage(&found), Counter::start(found)?))) {
            Ok((reason, counter)) => {
                tried.push(Candidate { source, reason, command: None });
                return (Some(counter), tried);
            }
            Err(Obstacle { reason, command }) => tried.push(Candidate { source, reason, command }),
        }
    }
    (None, tried)
}

fn coverage(channels: &[Channel]) -> String {
    let packages = channels.iter().filter(|channel| channel.domain == Domain::Package).count();
    let memory = if packages < channels.len() { " with memory" } else { "" };
    let packages = crate::report::text::count(packages, "package");
    format!("RAPL reads {packages}{memory}, including whatever else runs there")
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::PerfEvent => "perf-event",
            Self::Powercap => "powercap",
            Self::Model => "model",
            Self::Guess => "guess",
        })
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.source, self.reason)
    }
}
