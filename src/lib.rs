//! An implementation of the JouleSpec standard, and the engine of `cargo joulespec`.

#[cfg(feature = "standard")]
pub mod standard;

#[cfg(feature = "harness")]
pub mod harness;
#[cfg(feature = "harness")]
pub use {
    harness::Domain,
    joulespec_harness_macros::{Domain, check, proof},
};

#[cfg(feature = "cli")]
pub mod cargo;
#[cfg(feature = "cli")]
pub mod check;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "cli")]
pub mod counter;
#[cfg(feature = "cli")]
pub mod diagnostic;
#[cfg(feature = "cli")]
pub mod draft;
#[cfg(feature = "cli")]
pub mod extract;
#[cfg(feature = "cli")]
pub mod harvest;
#[cfg(feature = "cli")]
pub mod keys;
#[cfg(feature = "cli")]
pub mod lint;
#[cfg(feature = "cli")]
pub mod lock;
#[cfg(feature = "cli")]
pub mod mapping;
#[cfg(feature = "cli")]
pub mod meter;
#[cfg(feature = "cli")]
pub mod packet;
#[cfg(feature = "cli")]
pub mod process;
#[cfg(feature = "cli")]
pub mod project;
#[cfg(feature = "cli")]
pub mod report;
#[cfg(feature = "cli")]
pub mod store;
#[cfg(feature = "cli")]
pub mod suggest;
#[cfg(feature = "cli")]
pub mod tree;
