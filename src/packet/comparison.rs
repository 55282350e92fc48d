//! Holds the figures that the samples give against the packet's claims and tolerances.

use super::energy::{Method, Series};
use super::{Code, Failure, Packet};

/// What a comparison found, or why it could not be made.
pub(super) type Compared = Result<Vec<Failure>, Failure>;

/// A packet with its three series computed.
pub(super) struct Figures<'a> {
    packet: &'a Packet,
    pub run: Result<Series, Failure>,
    pub control: Result<Series, Failure>,
    pub boundary: Result<Series, Failure>,
}

impl<'a> Figures<'a> {
    pub fn of(packet: &'a Packet) -> Self {
        let [run, control, boundary] =
            ["run.samples", "negative_fixture.samples", "boundary_run.samples"]
                .map(|path| Series::of(packet, path));
        Self { packet, run, control, boundary }
    }

    pub fn invariant(&self) -> Compared {
        let method = Method::of(self.packet, "invariant.method", Method::ALL)?;
        let run = self.run.clone()?;
        let tolerance = self.tolerance("invariant.tolerance", method.ceiling(run))?;
        Ok(Vec::from_iter(self.mismatch("invariant.value", method.figure(run), tolerance)))
    }

    pub fn drift(&self) -> Compared {
        Method::of(self.packet, "drift.method", &[Method::Drift])?;
        let (Series { drift, .. }, tolerance) = (self.run.clone()?, self.drift_tolerance()?);
        let excess = (drift > tolerance).then(|| {
            let reason =
                format!("the run drifts by {drift:?}, over its tolerance of {tolerance:?}");
            Failure::new(Code::DriftExceedsTolerance, "drift.value", reason)
        });
        Ok(self.mismatch("drift.value", drift, tolerance).into_iter().chain(excess).collect())
    }

    pub fn control(&self) -> Compared {
        let tolerance = self.control_tolerance()?;
        Method::of(self.packet, "negative_fixture.drift_method", &[Method::Drift])?;
        let drift = self.control.clone()?.drift;
        Ok(Vec::from_iter((drift <= tolerance).then(|| {
            let reason = format!("the control drifts by only {drift:?}, within {tolerance:?}");
            Failure::new(Code::NegativeControlConserved, "negative_fixture.samples", reason)
        })))
    }

    pub fn boundary(&self) -> Compared {
        let Series { mean, drift } = self.boundary.clone()?;
        let failure = |code, reason| Failure::new(code, "boundary_run.samples", reason);
        let broken = (self.goal_holds() == Some(false)).then(|| {
            let reason = format!("the boundary run drifts by {drift:?}, over `drift.tolerance`");
            failure(Code::BoundaryGoalBroken, reason)
        });
        let holds = (self.condition_holds() == Some(true)).then(|| {
            let reason = format!("the boundary run's mean energy, {mean:?}, is the claimed value");
            failure(Code::BoundaryConditionHolds, reason)
        });
        Ok(broken.into_iter().chain(holds).collect())
    }

    /// Whether the boundary run conserves energy, if that can be told.
    pub fn goal_holds(&self) -> Option<bool> {
        Some(self.boundary.as_ref().ok()?.drift <= self.packet.positive("drift.tolerance")?)
    }

    /// Whether the boundary run has the claimed value, if that can be told.
    pub fn condition_holds(&self) -> Option<bool> {
        let tolerance = self.packet.positive("invariant.tolerance")?;
        let claimed = self.packet.number("invariant.value")?;
        Some((self.boundary.as_ref().ok()?.mean - claimed).abs() <= tolerance)
    }

    /// What the control has to exceed. A control that the run's own check would accept shows
    /// nothing about that check, however small a tolerance it brings along.
    pub fn control_tolerance(&self) -> Result<f64, Failure> {
        // A wider one only asks more of the control, so it needs no ceiling.
        let own = self.tolerance("negative_fixture.conservation_tolerance", f64::MAX)?;
        Ok(self.drift_tolerance().map_or(own, |of_the_run| own.max(of_the_run)))
    }

    fn drift_tolerance(&self) -> Result<f64, Failure> {
        self.tolerance("drift.tolerance", Method::DRIFT_CEILING)
    }

    fn tolerance(&self, path: &'static str, ceiling: f64) -> Result<f64, Failure> {
        match self.packet.positive(path) {
            None => {
                Err(Failure::new(Code::StateModelViolation, path, "it must be a positive number"))
            }
            Some(tolerance) if tolerance > ceiling => {
                let reason = format!("{tolerance:?} is over the ceiling of {ceiling:?}");
                Err(Failure::new(Code::ToleranceExceedsBound, path, reason))
            }
            Some(tolerance) => Ok(tolerance),
        }
    }

    /// A claim that is no number is reported with the other fields of the wrong type.
    fn mismatch(&self, path: &'static str, figure: f64, tolerance: f64) -> Option<Failure> {
        let claimed = self.packet.number(path)?;
        ((claimed - figure).abs() > tolerance).then(|| {
            let reason =
                format!("the samples give {figure:?}, not {claimed:?} within {tolerance:?}");
            Failure::new(Code::InvariantValueMismatch, path, reason)
        })
    }
}
