//! The `[trust]` table: whose word counts.

use super::reader::{Field, Table};
use super::tree::Value;
use crate::standard::PublicKey;

/// Whose records count, and which keys are one party.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trust {
    /// The keys that count besides the running one. Empty when the project names none.
    pub keys: Vec<PublicKey>,
    /// Each inner list is one party.
    pub same_party: Vec<Vec<PublicKey>>,
}

pub(super) fn read(table: &mut Table<'_>) -> Option<Trust> {
    let keys = table.get("keys").and_then(|field| {
        // An empty list reads as "nobody", and must not quietly come to mean "anybody".
        if field.each().next().is_none() {
            let remedy = "list the keys that count, or remove `keys` to count every key";
            return field.refuse("`keys` is empty", remedy);
        }
        Some(keys(field))
    });
    let same_party = table.get("same-party").map(parties).unwrap_or_default();
    Some(Trust { keys: keys.unwrap_or_default(), same_party })
}

fn parties(field: Field<'_>) -> Vec<Vec<PublicKey>> {
    let is_list = |member: Field<'_>| matches!(member.value(), Value::List(_));
    let mut parties = if field.each().all(is_list) {
        field.each().map(keys).collect()
    } else {
        vec![keys(field)]
    };
    parties.retain(|party| !party.is_empty());
    parties
}

fn keys(field: Field<'_>) -> Vec<PublicKey> {
    let keys = field.each().filter_map(|key| match key.text()?.parse() {
        Ok(key) => Some(key),
        Err(error) => key.refuse(
            format!("`{}` holds an invalid key: {error}", key.name()),
            "write it as `cargo joulespec key` prints it: `ed25519:` and 64 hexadecimal digits",
        ),
    });
    keys.collect()
}
