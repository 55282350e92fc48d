//! Reads the `packet` key of a check.

use super::check::CheckKind;
use super::reader::{Field, Table};
use super::rule::Argv;
use super::rule_table::{argv, relative_path};
use super::tree::Value;

/// Where a check's proof packet comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PacketSource {
    /// A file, by its path from `harvest.toml`.
    Stored(String),
    /// A program and its arguments, which print a fixture.
    Printed(Argv),
}

pub(super) fn read<'a>(field: Field<'a>, _: &mut Table<'a>) -> Option<CheckKind> {
    let source = match field.value() {
        Value::List(_) => PacketSource::Printed(argv(field)?),
        Value::Table(_) => PacketSource::Printed(field.table(|table| {
            argv(table.require("command", "the program that prints a fixture, and its arguments")?)
        })?),
        _ => PacketSource::Stored(relative_path(field)?),
    };
    Some(CheckKind::Packet(source))
}
