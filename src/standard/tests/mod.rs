//! The standard's conformance items (§7), one fact to a test, through the public API alone.

mod addressing;
mod attestation;
mod cost;
mod drift;
mod evaluation;
mod history;
mod ladder;
mod ledger;
mod properties;
mod receipts;
mod refusals;
mod scene;
mod signatures;
mod staleness;

use super::*;
use scene::*;
