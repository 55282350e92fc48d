//! A harvest: what to run, the running of it, and the signing of what was seen.

pub mod engine;
mod plan;
mod run;
mod sign;

pub use plan::Shard;
pub use run::{Event, Options, harvest};
