//! The `[energy]` tables: what a busy CPU of a named model draws.

use std::fmt;

use super::reader::{Field, Table};

/// No CPU is outside this, so a figure that is has the wrong unit.
const WATTS: std::ops::RangeInclusive<f64> = 0.001..=10_000.0;

/// A calibration, which holds on one model of CPU. It displays as the TOML that declares it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnergyModel {
    /// The model's name, as the system gives it.
    pub cpu: String,
    /// What one busy CPU draws.
    pub milliwatts: u64,
    /// Where the figure comes from.
    pub source: String,
}

impl EnergyModel {
    /// Whether this is its CPU. Firmware pads names, so spacing makes no difference.
    pub fn is_for(&self, cpu: &str) -> bool {
        self.cpu.split_whitespace().eq(cpu.split_whitespace())
    }

    /// What one busy CPU draws.
    pub fn watts(&self) -> f64 {
        self.milliwatts as f64 / 1000.0
    }
}

impl fmt::Display for EnergyModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [cpu, source] = [&self.cpu, &self.source].map(toml_edit::Value::from);
        let watts = self.watts();
        write!(formatter, "[[energy]]\ncpu = {cpu}\nwatts-per-cpu = {watts}\nsource = {source}")
    }
}

pub(super) fn read(root: &mut Table<'_>) -> Vec<EnergyModel> {
    let mut models = Vec::new();
    for field in root.list("energy") {
        let model = field.table(|table| model(table, &models));
        models.extend(model);
    }
    models
}

fn model(table: &mut Table<'_>, earlier: &[EnergyModel]) -> Option<EnergyModel> {
    let cpu = table.require("cpu", "the CPU's name, as `cargo joulespec meter` prints it");
    let watts = table.require("watts-per-cpu", "what one busy CPU draws");
    let source = table.require("source", "where the figure comes from");
    let cpu = cpu.and_then(|field| {
        let name = field.word()?;
        if earlier.iter().any(|model| model.is_for(&name)) {
            return field.refuse(format!("`{name}` already has an energy model"), "keep one");
        }
        Some(name)
    });
    let (milliwatts, source) = (watts.and_then(milliwatts), source.and_then(Field::word));
    Some(EnergyModel { cpu: cpu?, milliwatts: milliwatts?, source: source? })
}

fn milliwatts(field: Field<'_>) -> Option<u64> {
    let watts = field.number()?;
    if WATTS.contains(&watts) {
        return Some((watts * 1000.0).round() as u64);
    }
    let remedy = format!("give a number of watts from {} to {}", WATTS.start(), WATTS.end());
    field.refuse("`watts-per-cpu` is out of range", remedy)
}
