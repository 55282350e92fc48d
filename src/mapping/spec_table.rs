//! Reads the `[spec]` table.

use super::reader::{Field, Table};
use super::tree::Value;
use crate::extract::{Convention, Duplicates, Exclude, Level, SpecConfig};

const DUPLICATES: &[(&str, Duplicates)] = &[
    ("refuse", Duplicates::Refuse),
    ("merge", Duplicates::Merge),
    ("distinguish", Duplicates::Distinguish),
];

pub(super) fn read(table: &mut Table<'_>, spec: &mut SpecConfig) {
    spec.place = table.place();
    if let Some(field) = table.get("path") {
        spec.paths = field.at_least_one().filter_map(Field::word).collect();
        spec.place = field.place();
    }
    let conventions: Vec<_> = Convention::ALL.iter().map(|&each| (each.name(), each)).collect();
    spec.convention =
        table.get("convention").and_then(|field| field.choice(&conventions)).unwrap_or_default();
    spec.intent = table.get("intent").and_then(Field::word);
    let mut selected = |key| table.get(key).into_iter().flat_map(Field::at_least_one);
    spec.sections = selected("sections").filter_map(section).collect();
    spec.levels = selected("levels").filter_map(level).collect();
    spec.exclude = table.list("exclude").flat_map(exclusions).collect();
    spec.duplicates =
        table.get("duplicates").and_then(|field| field.choice(DUPLICATES)).unwrap_or_default();
    spec.prefix_labels = table.get("prefix-labels").and_then(Field::boolean);
}

fn section(field: Field<'_>) -> Option<(String, crate::diagnostic::Place)> {
    // A fraction needs its quotes: as a number, section 4.10 is section 4.1.
    let name = match field.value() {
        Value::Integer(number) => number.to_string(),
        _ => field.word()?,
    };
    Some((name, field.place()))
}

fn level(field: Field<'_>) -> Option<Level> {
    let written = field.text()?.to_uppercase();
    let keyword = written.trim_start_matches("NOT ").trim_end_matches(" NOT");
    let known = Level::KEYWORDS.iter().find(|(each, _)| *each == keyword);
    known.map(|(_, level)| *level).or_else(|| field.choice(&Level::KEYWORDS))
}

/// Either `{ clause = "S1", reason = "…" }`, or a table from labels to reasons.
fn exclusions(field: Field<'_>) -> Vec<Exclude> {
    let Value::Table(entries) = field.value() else {
        let remedy = "write `[spec.exclude]`, and under it `\"LABEL\" = \"the reason\"`";
        return field.refuse("an exclusion needs a reason", remedy).unwrap_or_default();
    };
    let exclusion = |label, reason: Field<'_>, at: Field<'_>| {
        Some(Exclude { label, reason: reason.word()?, place: at.place() })
    };
    if !entries.iter().any(|entry| matches!(&*entry.key, "clause" | "reason")) {
        let reasons = field.entries().into_iter().flatten();
        return reasons.filter_map(|each| exclusion(each.name().to_owned(), each, each)).collect();
    }
    Vec::from_iter(field.table(|table| {
        let clause = table.require("clause", "the label of the clause to leave out");
        let reason = table.require("reason", "why the project does not answer for it");
        exclusion(clause?.word()?, reason?, clause?)
    }))
}
