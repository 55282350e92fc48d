//! A mass on a spring, stepped by the velocity Verlet method.

/// The physical constants, in SI units.
#[derive(Clone, Copy)]
pub struct Spring {
    pub mass: f64,
    pub stiffness: f64,
    pub friction: f64,
}

/// Where the mass is, and how fast it moves.
#[derive(Clone, Copy)]
pub struct State {
    pub position: f64,
    pub velocity: f64,
}

impl Spring {
    /// The state `interval` seconds later.
    pub fn step(&self, state: State, interval: f64) -> State {
        let kick = interval / 2.0;
        let halfway = state.velocity + kick * self.acceleration(state.position, state.velocity);
        let position = state.position + interval * halfway;
        State { position, velocity: halfway + kick * self.acceleration(position, halfway) }
    }

    fn acceleration(&self, position: f64, velocity: f64) -> f64 {
        -(self.stiffness * position + self.friction * velocity) / self.mass
    }
}
