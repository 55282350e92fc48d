//! The `[trust]` table: whose word counts.

use std::collections::BTreeSet;

use super::reader::{Field, Table};
use super::tree::Value;
use crate::standard::{PublicKey, Trust};

pub(super) fn read(table: &mut Table<'_>) -> Option<Trust> {
    let keys = table.get("keys").map(keys);
    let same_party = table.get("same-party").map(parties).unwrap_or_default();
    Some(Trust { keys: keys.unwrap_or_default(), same_party })
}

fn parties(field: Field<'_>) -> BTreeSet<BTreeSet<PublicKey>> {
    let is_list = |member: Field<'_>| matches!(member.value(), Value::List(_));
    if field.each().all(is_list) { field.each().map(keys).collect() } else { [keys(field)].into() }
}

fn keys(field: Field<'_>) -> BTreeSet<PublicKey> {
    let keys = field.at_least_one().filter_map(|key| match key.text()?.parse() {
        Ok(key) => Some(key),
        Err(error) => key.refuse(
            format!("`{}` holds an invalid key: {error}", key.name()),
            "write it as `cargo joulespec key` prints it: `ed25519:` and 64 hexadecimal digits",
        ),
    });
    keys.collect()
}
