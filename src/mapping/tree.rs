//! A format-neutral tree of values, each with its span in the file that it came from.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Source};

/// A value and where it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// Byte offsets into the whole file.
    pub span: Range<usize>,
    /// What was written there.
    pub value: Value,
}

/// The values that TOML and YAML share.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A string, in which the file's own line endings are LF.
    Text(String),
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Float(f64),
    /// `true` or `false`.
    Boolean(bool),
    /// An array.
    List(Vec<Node>),
    /// Keys and their values, in the file's order.
    Table(Vec<Entry>),
    /// Something that no key accepts, described for a message: "a date".
    Other(&'static str),
}

/// One key of a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The key.
    pub key: String,
    /// Where the key was written.
    pub key_span: Range<usize>,
    /// Its value.
    pub node: Node,
}

impl Value {
    pub(super) fn description(&self) -> &'static str {
        match self {
            Self::Text(_) => "a string",
            Self::Integer(_) | Self::Float(_) => "a number",
            Self::Boolean(_) => "a boolean",
            Self::List(_) => "a list",
            Self::Table(_) => "a table",
            Self::Other(description) => description,
        }
    }
}

impl Node {
    /// Parses a TOML document.
    pub fn from_toml(source: &Source) -> Result<Self, Diagnostic> {
        let document = toml_edit::Document::parse(source.text()).map_err(|error| {
            let place = source.place(error.span().unwrap_or_default());
            let line = source.text().lines().nth(place.line - 1).unwrap_or_default();
            let remedy = match line.chars().find(|c| !c.is_ascii() && c.is_whitespace() || "“”‘’".contains(*c)) {
                Some(odd) => format!("the line holds U+{:04X}; use an ordinary space or quote", odd as u32),
                None => "correct the syntax; a string needs quotes, and 'single quotes' keep backslashes".into(),
            };
            Diagnostic::new(format!("invalid TOML: {}", error.message().trim_end()), place).remedy(remedy)
        })?;
        Ok(Self { span: 0..0, value: table(document.as_table(), source.text()) })
    }
}

fn table(table: &dyn toml_edit::TableLike, text: &str) -> Value {
    let entries = table.iter().map(|(key, item)| {
        let key_span = table.key(key).and_then(toml_edit::Key::span).unwrap_or_default();
        // A table made by a dotted key has no span of its own.
        let span = item.span().unwrap_or(key_span.clone());
        Entry { key: key.to_owned(), key_span, node: Node { span, value: self::item(item, text) } }
    });
    Value::Table(entries.collect())
}

fn item(item: &toml_edit::Item, text: &str) -> Value {
    match item {
        toml_edit::Item::None => Value::Other("nothing"),
        toml_edit::Item::Value(inner) => value(inner, text),
        toml_edit::Item::Table(inner) => table(inner, text),
        toml_edit::Item::ArrayOfTables(tables) => Value::List(
            (tables.iter())
                .map(|each| Node {
                    span: each.span().unwrap_or_default(),
                    value: table(each, text),
                })
                .collect(),
        ),
    }
}

fn value(written: &toml_edit::Value, text: &str) -> Value {
    match written {
        toml_edit::Value::String(string) => {
            // A checkout's line endings are not the author's meaning; an escaped `\r\n` is.
            let raw = written.span().and_then(|span| text.get(span)).unwrap_or_default();
            let string = string.value();
            Value::Text(if raw.contains('\r') {
                string.replace("\r\n", "\n")
            } else {
                string.clone()
            })
        }
        toml_edit::Value::Integer(number) => Value::Integer(*number.value()),
        toml_edit::Value::Float(number) => Value::Float(*number.value()),
        toml_edit::Value::Boolean(flag) => Value::Boolean(*flag.value()),
        toml_edit::Value::Datetime(_) => Value::Other("a date"),
        toml_edit::Value::Array(array) => Value::List(
            (array.iter())
                .map(|each| Node {
                    span: each.span().unwrap_or_default(),
                    value: value(each, text),
                })
                .collect(),
        ),
        toml_edit::Value::InlineTable(inner) => table(inner, text),
    }
}
