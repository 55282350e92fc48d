//! `harvest.toml`: the checks of each clause, and the counter-artifacts of each check.

mod amend;
mod attributes;
mod check;
mod check_table;
mod config;
mod declaration;
mod energy;
mod http;
mod judge;
mod packet;
pub mod reader;
mod rule;
mod rule_table;
mod spec_table;
pub mod tree;
mod trust;
mod yaml;

pub use crate::extract::SpecConfig;
pub use crate::standard::Trust;
pub use amend::{Amendment, amend};
pub use attributes::{Marked, marked_functions};
pub use check::{Build, Check, CheckKind, Counter, CounterForm, Target};
pub use check_table::{read_check, repeated_checks};
pub use config::{Config, LARGEST_CONFIG, parse};
pub use energy::EnergyModel;
pub use http::{HttpRule, is_loopback};
pub use judge::{JudgeCheck, Shown, link_evidence, read_threshold};
pub use packet::PacketSource;
pub use rule::{
    Argv, CommandRule, FileRule, FileSet, GrepRule, Occurrence, Pattern, Rule, SchemaRule,
    SymbolRule,
};
pub use rule_table::argv as read_argv;
pub use yaml::YamlError;

#[cfg(test)]
mod tests;
