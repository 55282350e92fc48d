//! The test harness that runs inside users' `harness = false` targets, and its prover.
//!
//! Nothing here uses the rest of this crate, so that a test target compiles none of it.

pub mod channel;
mod domain;
mod macros;
mod outcome;
mod panics;
mod prover;
mod runner;

pub use domain::Domain;
pub use outcome::Outcome;

/// What the macros expand to. It is no part of the interface.
#[doc(hidden)]
pub mod expansion {
    pub use inventory::submit;

    pub use super::prover::{Marks, Proof};
    pub use super::runner::{Body, Entry, main};
}
