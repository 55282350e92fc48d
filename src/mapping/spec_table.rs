//! Reads the `[spec]` table.

use super::reader::{Field, Table};
use crate::extract::{Convention, SpecConfig};

pub(super) fn read(table: &mut Table<'_>, spec: &mut SpecConfig) {
    spec.place = table.place();
    if let Some(field) = table.get("path") {
        if field.each().next().is_none() {
            field.refuse::<()>("`path` names no file", "name the specification: `\"SPEC.md\"`");
        }
        spec.paths = field.each().filter_map(Field::word).collect();
        spec.place = field.place();
    }
    let conventions = Convention::ALL.map(|convention| (convention.name(), convention));
    spec.convention =
        table.get("convention").and_then(|field| field.choice(&conventions)).unwrap_or_default();
    spec.intent = table.get("intent").and_then(Field::word);
}
