//! A simulated test rig, which pulls a spring and lets it go.

use oscillator::{Spring, State};

const SPRING: Spring = Spring { mass: 0.5, stiffness: 8.0, friction: 0.0 };

/// How far the rig pulls, in centimetres. A request beyond 40 is cut to 40, not refused.
pub fn stroke(requested: u8) -> u8 {
    requested.min(40)
}

/// Where the mass is one second after a release from this stroke, in metres.
pub fn release(requested: u8) -> f64 {
    let start = State { position: f64::from(stroke(requested)) / 100.0, velocity: 0.0 };
    (0..100).fold(start, |state, _| SPRING.step(state, 0.01)).position
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_pull_is_cut() {
        assert_eq!(super::stroke(41), 40);
    }
}
