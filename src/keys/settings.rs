//! The `[signer]` table of the user's own config.

use std::time::Duration;

use crate::mapping::reader::{Field, Table};
use crate::mapping::tree::Value;
use crate::standard::PublicKey;

/// Long enough to touch a hardware token.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// The AWS command line's credentials.
const DEFAULT_SECRETS: [&str; 3] =
    ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

/// A command that holds a private key, or reaches whatever does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignerConfig {
    /// The program.
    pub program: String,
    /// Its arguments.
    pub arguments: Vec<String>,
    /// The key under which each of its signatures must verify.
    pub public_key: PublicKey,
    /// How long one signature may take.
    pub timeout: Duration,
    /// The longest message that it signs.
    pub max_bytes: Option<usize>,
    /// The environment variables that it alone may see.
    pub secret_env: Vec<String>,
    /// A key file, from the config's folder, that seals receipts in its place.
    pub receipt_key: Option<String>,
}

impl SignerConfig {
    /// Reads the table.
    pub fn read(table: &mut Table<'_>) -> Option<Self> {
        let command = table.require("command", "the program and its arguments, as a list");
        let public_key = table.require("public-key", "the key that verifies its signatures");
        let timeout = table.get("timeout").and_then(Field::seconds).unwrap_or(DEFAULT_TIMEOUT);
        let max_bytes = table.get("max-bytes").and_then(byte_count);
        let secret_env = match table.get("secret-env") {
            Some(names) => names.each().filter_map(variable).collect(),
            None => DEFAULT_SECRETS.map(str::to_owned).into(),
        };
        let receipt_key = table.get("receipt-key").and_then(Field::word);
        let (command, public_key) = (command.and_then(words), public_key.and_then(key));
        let (program, arguments) = command?;
        Some(Self {
            program,
            arguments,
            public_key: public_key?,
            timeout,
            max_bytes,
            secret_env,
            receipt_key,
        })
    }
}

fn words(field: Field<'_>) -> Option<(String, Vec<String>)> {
    if matches!(field.value(), Value::Text(line) if line.contains(' ')) {
        let remedy = "no shell splits it: write `[\"program\", \"argument\"]`";
        return field.refuse("`command` must be a list of words", remedy);
    }
    let mut words = field.at_least_one();
    let program = words.next()?.word();
    let arguments = words.filter_map(Field::text).collect();
    Some((program?, arguments))
}

fn key(field: Field<'_>) -> Option<PublicKey> {
    super::parse_public(&field.text()?).or_else(|| {
        field.refuse(
            "`public-key` is not a usable Ed25519 public key",
            "write `ed25519:` and 64 hexadecimal digits, or the key in PEM form or as base64 DER",
        )
    })
}

fn byte_count(field: Field<'_>) -> Option<usize> {
    match field.value() {
        Value::Integer(bytes @ 1..) => Some(usize::try_from(*bytes).unwrap_or(usize::MAX)),
        _ => field.refuse("`max-bytes` must be a whole number above 0", "for AWS KMS, write 4096"),
    }
}

fn variable(field: Field<'_>) -> Option<String> {
    let name = field.word()?;
    if name.contains('=') {
        return field.refuse("`secret-env` takes names alone", "set the value in the environment");
    }
    Some(name)
}
