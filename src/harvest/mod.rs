//! A harvest.

pub mod engine;
