//! End-to-end tests: the real binary on tiny projects, with a file per topic.
#![cfg(feature = "cli")]

mod behaviour;
mod cases;
mod crashes;
mod energy;
mod footprints;
mod harness;
mod harvest;
mod kani;
mod layouts;
mod outcomes;
mod packets;
mod parties;
mod project;
mod revisions;
mod rules;
mod seals;
mod signer;
mod weaving;
