//! End-to-end tests: the real binary on tiny projects, with a file per topic.
#![cfg(feature = "cli")]

mod cases;
mod harvest;
mod outcomes;
mod packets;
mod parties;
mod project;
mod revisions;
mod rules;
mod seals;
mod weaving;
