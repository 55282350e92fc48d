//! The energy of a harmonic oscillator over a series of samples.

use serde_json::Value;

use super::{Code, Failure, Packet};

/// What one series of samples gives.
#[derive(Clone, Copy, Debug)]
pub(super) struct Series {
    /// The mean total energy. Positive and finite.
    pub mean: f64,
    /// The largest distance of a sample's energy from the mean, as a fraction of the mean.
    pub drift: f64,
}

impl Series {
    /// Computes the series at `path`, with the run's constants.
    pub fn of(packet: &Packet, path: &'static str) -> Result<Self, Failure> {
        let gap = |path, reason: &str| Failure::new(Code::InvariantNotRecomputable, path, reason);
        let constant = |path| packet.positive(path).ok_or(gap(path, "it is not a positive number"));
        let samples = packet.get(path).and_then(Value::as_array);
        let samples = samples.ok_or(gap(path, "it is not an array"))?;
        let (mass, stiffness) =
            (constant("run.constants.mass")?, constant("run.constants.stiffness")?);
        if is_laid_out_otherwise(packet) {
            return Err(gap("run.sample_layout", "samples must be [t, position, velocity]"));
        }
        let (mut sum, mut least, mut most) = (0.0, f64::INFINITY, 0.0);
        for (index, sample) in samples.iter().enumerate() {
            let member = |at: usize| sample.get(at).and_then(Value::as_f64);
            let (Some(_), Some(position), Some(velocity)) = (member(0), member(1), member(2))
            else {
                return Err(gap(path, &format!("sample {index} is not [t, position, velocity]")));
            };
            // In the contract's order of operations, so that every verifier rounds alike.
            let energy = 0.5 * mass * velocity * velocity + 0.5 * stiffness * position * position;
            (sum, least, most) = (sum + energy, least.min(energy), energy.max(most));
        }
        let mean = sum / samples.len() as f64;
        if samples.is_empty() {
            Err(gap(path, "it holds no sample"))
        } else if !mean.is_finite() {
            Err(gap(path, "its energy is too large for a double"))
        } else if mean == 0.0 {
            Err(gap(path, "its mean energy is zero, so it has no relative drift"))
        } else {
            Ok(Self { mean, drift: (most - mean).abs().max((least - mean).abs()) / mean })
        }
    }
}

/// A layout may call the columns what it likes, but not put the contract's names elsewhere.
fn is_laid_out_otherwise(packet: &Packet) -> bool {
    let names = packet.get("run.sample_layout").and_then(Value::as_array).into_iter().flatten();
    names.enumerate().any(|(column, name)| {
        ["t", "position", "velocity"]
            .iter()
            .position(|it| name == it)
            .is_some_and(|at| at != column)
    })
}

/// How a figure is taken from a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    Mean,
    Drift,
}

impl Method {
    pub const ALL: &[Self] = &[Self::Mean, Self::Drift];
    /// The widest tolerance on a relative drift.
    pub const DRIFT_CEILING: f64 = 0.1;
    /// The widest tolerance on a mean, as a fraction of that mean.
    const MEAN_CEILING: f64 = 0.01;

    /// The method at `path`, which has to be one of `known`.
    pub fn of(packet: &Packet, path: &'static str, known: &[Self]) -> Result<Self, Failure> {
        let named = known.iter().find(|method| packet.text(path) == Some(method.name()));
        named.copied().ok_or_else(|| {
            let names: Vec<_> = known.iter().map(|method| method.name()).collect();
            let reason = format!("the method must be {}", names.join(" or "));
            Failure::new(Code::InvariantNotRecomputable, path, reason)
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Mean => "mean_total_energy",
            Self::Drift => "max_relative_energy_drift",
        }
    }

    pub fn figure(self, series: Series) -> f64 {
        match self {
            Self::Mean => series.mean,
            Self::Drift => series.drift,
        }
    }

    pub fn ceiling(self, series: Series) -> f64 {
        match self {
            Self::Mean => series.mean * Self::MEAN_CEILING,
            Self::Drift => Self::DRIFT_CEILING,
        }
    }
}
