//! Runs the integrator three times, and prints the samples as a proof packet's fixture.

use oscillator::{Spring, State};

const SPRING: Spring = Spring { mass: 0.5, stiffness: 8.0, friction: 0.0 };
const INTERVAL: f64 = 0.01;

/// Ten seconds of `[t, position, velocity]`, from rest.
fn samples(spring: Spring, position: f64) -> Vec<[f64; 3]> {
    let start = State { position, velocity: 0.0 };
    let states = std::iter::successors(Some(start), |state| Some(spring.step(*state, INTERVAL)));
    let timed = (0..=1000).map(|step| f64::from(step) * INTERVAL).zip(states);
    timed.map(|(time, state)| [time, state.position, state.velocity]).collect()
}

fn main() {
    let Spring { mass, stiffness, .. } = SPRING;
    let program = include_str!("../src/lib.rs");
    let run = samples(SPRING, 1.0);
    let control = samples(Spring { friction: 0.05, ..SPRING }, 1.0);
    let boundary = samples(SPRING, 0.25);
    // The claimed values are the specification's, not the run's. `{:?}` gives JSON for finite
    // numbers and plain ASCII text, which spares this example a dependency.
    println!(
        r#"{{
  "packet_id": "verlet-spring",
  "claim": "Velocity Verlet keeps the energy of a frictionless spring.",
  "scope": "One release from rest, followed for ten seconds.",
  "receipt": {{
    "source_id": "src/lib.rs", "source_program": {program:?}, "source_digest": "recompute",
    "effect_class": "none", "policy_summary": "Arithmetic only.",
    "backend_label": "rustc, f64", "backend_maturity": "experimental"
  }},
  "run": {{"constants": {{"mass": {mass}, "stiffness": {stiffness}}}, "samples": {run:?}}},
  "invariant": {{
    "name": "energy", "method": "mean_total_energy", "unit": "J", "value": 4, "tolerance": 0.002
  }},
  "drift": {{"method": "max_relative_energy_drift", "value": 0, "tolerance": 0.0004}},
  "negative_fixture": {{
    "id": "friction", "description": "The same release, with friction.", "samples": {control:?},
    "drift_method": "max_relative_energy_drift", "conservation_tolerance": 0.001
  }},
  "boundary_run": {{
    "id": "quarter", "description": "A release from a quarter as far.", "samples": {boundary:?}
  }}
}}"#
    );
}
