//! End-to-end tests: the real binary on tiny projects, with a file per topic.
#![cfg(feature = "cli")]

mod baseline;
mod behaviour;
mod cache;
mod cases;
mod crashes;
mod criteria;
mod endpoints;
mod energy;
mod footprints;
mod harness;
mod harvest;
mod init;
mod judge;
mod kani;
mod layouts;
mod outcomes;
mod packets;
mod parties;
mod project;
mod reports;
mod revisions;
mod rules;
mod seals;
mod signer;
mod suggest;
#[cfg(unix)]
mod tutorial;
mod weaving;
