//! Reads the keys of one check, in whichever format they were written.

use std::collections::{BTreeMap, BTreeSet};

use super::check::{Build, Check, CheckKind, Counter, CounterForm, Target};
use super::reader::{Field, Table};
use super::rule_table;
use crate::diagnostic::{Diagnostic, Place};
use crate::standard::Anchor;

/// Reads a kind from the value of its key, and from any keys that only it has.
type ReadKind = for<'a> fn(Field<'a>, &mut Table<'a>) -> Option<CheckKind>;

/// The key that selects each kind of check.
const KINDS: &[(&str, ReadKind)] = &[
    // A new kind is a row here, a variant of `CheckKind`, and its arms in `declaration.rs`.
    ("test", |name, _| name.word().map(CheckKind::Test)),
    ("file", rule_table::file),
    ("grep", rule_table::grep),
    ("symbol", rule_table::symbol),
    ("schema", rule_table::schema),
    ("command", rule_table::command),
    ("http", super::http::read),
    ("judge", super::judge::read),
    ("packet", super::packet::read),
    ("proof", |name, _| name.word().map(CheckKind::Proof)),
    ("kani", |name, _| name.word().map(CheckKind::Kani)),
];

pub(super) const ANCHORS: &[(&str, Anchor)] = &[
    ("specification", Anchor::Specification),
    ("state", Anchor::State),
    ("unstated", Anchor::Unstated),
];

/// Reads every key of a check but `clause` and `draft`, which depend on where it is written.
pub fn read_check(table: &mut Table<'_>, clause: String, clause_place: Place) -> Option<Check> {
    let keys: Vec<&str> = KINDS.iter().map(|(key, _)| *key).collect();
    let kind = table.one_of(&keys).and_then(|field| {
        let (_, read) = KINDS.iter().find(|(key, _)| *key == field.name())?;
        read(field, table)
    });
    let anchor = table.get("anchor").and_then(|field| field.choice(ANCHORS)).unwrap_or_default();
    // Cargo's selection means nothing to a rule or a judge.
    let build = if matches!(kind, Some(CheckKind::Rule(_) | CheckKind::Judge(_))) {
        Build::default()
    } else {
        build(table)
    };
    let env = table.get("env").and_then(env).unwrap_or_default();
    let timeout = table.get("timeout").and_then(Field::seconds);
    let counters = counters(table);
    let place = table.place();
    Some(Check { clause, kind: kind?, anchor, build, env, timeout, counters, place, clause_place })
}

/// Refuses a check that its clause already has: one's witness would supersede the other's.
pub fn repeated_checks(checks: &[Check]) -> Vec<Diagnostic> {
    let mut seen = BTreeMap::new();
    let repeats = checks.iter().filter_map(|check| {
        let first = seen.insert((&check.clause, check.identity()), &check.place)?;
        let message = format!("clause `{}` has the check `{}` twice", check.clause, check.name());
        let repeat = Diagnostic::new(message, check.place.clone()).also(first.clone(), "also here");
        Some(repeat.remedy("keep one, and move the other's counter-artifacts into it"))
    });
    repeats.collect()
}

fn build(table: &mut Table<'_>) -> Build {
    let features: Vec<String> = table.list("features").filter_map(Field::word).collect();
    // Cargo splits a feature list at spaces and commas.
    let features: BTreeSet<&str> =
        features.iter().flat_map(|list| list.split([' ', ','])).collect();
    Build {
        package: table.get("package").and_then(Field::word),
        target: table.get("target").and_then(target),
        features: features.into_iter().filter(|name| !name.is_empty()).map(Into::into).collect(),
        no_default_features: table.get("default-features").and_then(Field::boolean) == Some(false),
        profile: table.get("profile").and_then(Field::word),
    }
}

fn target(field: Field<'_>) -> Option<Target> {
    let written = field.word()?;
    match written.split_once(':') {
        None if written == "lib" => Some(Target::Lib),
        None if written == "doc" => Some(Target::Doc),
        Some(("bin", name)) if !name.is_empty() => Some(Target::Bin(name.into())),
        Some(("test", name)) if !name.is_empty() => Some(Target::Test(name.into())),
        Some(("example", name)) if !name.is_empty() => Some(Target::Example(name.into())),
        _ => field.refuse(
            format!("unknown value `{written}` for `target`"),
            "expected one of `lib`, `doc`, `bin:NAME`, `test:NAME`, `example:NAME`",
        ),
    }
}

fn env(field: Field<'_>) -> Option<BTreeMap<String, String>> {
    let variables = field.entries()?.filter_map(|variable| {
        let (name, value) = (variable.name(), variable.text()?);
        if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
            return variable.refuse(
                format!("`{name}` cannot be set in an environment"),
                "use a name without `=`, and no NUL character in the name or the value",
            );
        }
        Some((name.to_owned(), value))
    });
    Some(variables.collect())
}

fn counters(table: &mut Table<'_>) -> Vec<Counter> {
    let counters: Vec<Counter> =
        table.list("counter").filter_map(|field| field.table(counter)).collect();
    let mut seen = BTreeMap::new();
    for counter in &counters {
        if let Some(first) = seen.insert((&counter.name, &counter.form), &counter.place) {
            let message = format!("this check has the counter-artifact `{}` twice", counter.name);
            let repeat = Diagnostic::new(message, counter.place.clone());
            table.report(repeat.also(first.clone(), "also here").remedy("remove one"));
        }
    }
    counters
}

fn counter(table: &mut Table<'_>) -> Option<Counter> {
    let name = table.get("name").and_then(Field::word);
    let replacement = ["find", "file", "replace"].map(|key| (key, table.get(key)));
    // Any of its three keys selects the replacement form, so that a missing one is named.
    let written = replacement.iter().find(|(_, field)| field.is_some());
    let selected = table.one_of(&[written.map_or("find", |(key, _)| key), "patch", "mutant"])?;
    let form = match selected.name() {
        "patch" => CounterForm::Patch(selected.word()?),
        "mutant" => CounterForm::Mutant(selected.word()?),
        _ => replace(table)?,
    };
    Some(Counter { name: name.unwrap_or_else(|| default_name(&form)), form, place: table.place() })
}

fn replace(table: &mut Table<'_>) -> Option<CounterForm> {
    let file = table.require("file", "the file to edit").and_then(Field::word);
    let find = table.require("find", "text that occurs once in the file").and_then(Field::text);
    let replace = table.require("replace", "what takes its place, or \"\"").and_then(Field::text);
    Some(CounterForm::Replace { file: file?, find: find?, replace: replace? })
}

pub(super) fn default_name(form: &CounterForm) -> String {
    let one_line = |code: &str| code.split_whitespace().collect::<Vec<_>>().join(" ");
    match form {
        CounterForm::Replace { file, find, replace } if replace.trim().is_empty() => {
            format!("{file}: delete `{}`", one_line(find))
        }
        CounterForm::Replace { file, find, replace } => {
            format!("{file}: replace `{}` with `{}`", one_line(find), one_line(replace))
        }
        CounterForm::Patch(name) | CounterForm::Mutant(name) => name.clone(),
    }
}
