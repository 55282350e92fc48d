//! An implementation of the JouleSpec standard, and the engine of `cargo joulespec`.

pub mod standard;

#[cfg(feature = "cli")]
pub mod counter;
#[cfg(feature = "cli")]
pub mod diagnostic;
#[cfg(feature = "cli")]
pub mod extract;
#[cfg(feature = "cli")]
pub mod mapping;
