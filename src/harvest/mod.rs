//! A harvest: what to run, the running of it, and the signing of what was seen.

pub mod engine;
mod metering;
mod plan;
mod run;
mod sign;

pub use metering::Metering;
pub use plan::Shard;
pub use run::{Event, Options, harvest};
