//! The whole of `harvest.toml`.

use super::check::Check;
use super::check_table::{read_check, repeated_checks};
use super::energy::{self, EnergyModel};
use super::reader::{Field, Reader, Table};
use super::spec_table;
use super::tree::Node;
use super::trust;
use crate::diagnostic::{Diagnostic, Diagnostics, Source};
use crate::extract::SpecConfig;
use crate::lint::LintConfig;
use crate::standard::{Attestation, Grade, Trust};

/// The largest `harvest.toml`, in bytes.
pub const LARGEST_CONFIG: usize = 16 << 20;

const GRADES: &[(&str, Grade)] = &[
    ("E0", Grade::E0),
    ("E1", Grade::E1),
    ("E2", Grade::E2),
    ("E3", Grade::E3),
    ("E4", Grade::E4),
];

const ATTESTATIONS: &[(&str, Attestation)] =
    &[("A0", Attestation::A0), ("A1", Attestation::A1), ("A2", Attestation::A2)];

/// What `harvest.toml` declares.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// The file itself, for quoting in later diagnostics.
    pub source: Source,
    /// Where the clauses are and how to read them.
    pub spec: SpecConfig,
    /// The grade that every owed clause must reach.
    pub bar: Option<Grade>,
    /// The attestation that every owed clause must reach.
    pub attestation: Option<Attestation>,
    /// Whose word counts.
    pub trust: Trust,
    /// What a busy CPU draws, for each model of CPU that was calibrated.
    pub energy: Vec<EnergyModel>,
    /// How clauses are scored for clarity.
    pub lint: LintConfig,
    /// The confirmed checks, in the file's order.
    pub checks: Vec<Check>,
    /// The checks marked `draft = true`, which count for nothing.
    pub drafts: Vec<Check>,
}

/// Reads `harvest.toml`, or reports all of its mistakes. Labels are not looked up here.
pub fn parse(file_name: &str, text: &str) -> Result<Config, Diagnostics> {
    if text.len() > LARGEST_CONFIG {
        let remedy = "move long edits into `patch` files";
        return Err(Diagnostics::too_large(file_name, LARGEST_CONFIG, remedy));
    }
    let source = Source::new(file_name, text);
    let root =
        Node::from_toml(&source).map_err(|error| Diagnostics::new([source.clone()], [error]))?;
    let mut config = Config {
        spec: SpecConfig {
            place: source.place(0..0),
            source: Some(source.clone()),
            ..SpecConfig::default()
        },
        source: source.clone(),
        bar: None,
        attestation: None,
        trust: Trust::default(),
        energy: Vec::new(),
        lint: LintConfig::default(),
        checks: Vec::new(),
        drafts: Vec::new(),
    };
    let reader = Reader::new(source);
    reader.field(file_name, &root).table(|root| {
        read_root(root, &mut config);
        Some(())
    });
    repeated_checks(&config.checks).into_iter().for_each(|repeat| reader.report(repeat));
    reader.finish().or_ok(config)
}

fn read_root(root: &mut Table<'_>, config: &mut Config) {
    let mut gates = vec![gate(root)];
    gates.extend(root.get("spec").and_then(|field| {
        field.table(|table| {
            spec_table::read(table, &mut config.spec);
            Some(gate(table))
        })
    }));
    gates.extend(root.get("harvest").and_then(|field| field.table(|table| Some(gate(table)))));
    let (bars, attestations): (Vec<_>, Vec<_>) = gates.into_iter().unzip();
    config.bar = set_once(root, bars).and_then(|field| field.choice(GRADES));
    config.attestation = set_once(root, attestations).and_then(|field| field.choice(ATTESTATIONS));
    config.energy = energy::read(root);
    config.lint = root.get("lint").and_then(|it| it.table(LintConfig::read)).unwrap_or_default();
    config.trust = root.get("trust").and_then(|field| field.table(trust::read)).unwrap_or_default();
    for (check, draft) in root.list("check").filter_map(|field| field.table(check)) {
        if draft { &mut config.drafts } else { &mut config.checks }.push(check);
    }
}

/// `bar` and `attestation`, which are accepted in each table where people look for them.
fn gate<'a>(table: &mut Table<'a>) -> (Option<Field<'a>>, Option<Field<'a>>) {
    (table.get("bar"), table.get("attestation"))
}

fn set_once<'a>(root: &Table<'a>, fields: Vec<Option<Field<'a>>>) -> Option<Field<'a>> {
    let mut fields = fields.into_iter().flatten();
    let first = fields.next()?;
    for again in fields {
        let twice = Diagnostic::new(format!("`{}` is set twice", again.name()), again.place());
        root.report(twice.also(first.place(), "also here").remedy("keep one"));
    }
    Some(first)
}

/// A `[[check]]`, and whether it is a draft.
fn check(table: &mut Table<'_>) -> Option<(Check, bool)> {
    let clause = table.require("clause", "the label of the clause that it stands for");
    let label = clause.and_then(Field::word);
    let place = clause.map_or_else(|| table.place(), Field::place);
    let check = read_check(table, label.clone().unwrap_or_default(), place);
    let draft = table.get("draft").and_then(Field::boolean).unwrap_or(false);
    label.and(check).map(|check| (check, draft))
}
