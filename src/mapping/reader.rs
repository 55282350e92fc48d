//! Typed reading of a [`Node`] tree that notes every mistake and carries on.
//!
//! A method that returns `None` for a value that is present has already reported why.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::tree::{Entry, Node, Value};
use crate::diagnostic::{Diagnostic, Diagnostics, Place, Source, nearest};

/// The longest time limit, in seconds: a week. Deadlines far beyond it overflow the clock.
const LONGEST_SECONDS: f64 = 604_800.0;

/// Collects the mistakes of one file.
pub struct Reader {
    source: Source,
    found: RefCell<Vec<Diagnostic>>,
}

impl Reader {
    /// Starts on a file.
    pub fn new(source: Source) -> Self {
        Self { source, found: RefCell::default() }
    }

    /// The way into a tree of this file. `name` is what messages call it.
    pub fn field<'a>(&'a self, name: &'a str, node: &'a Node) -> Field<'a> {
        Field { reader: self, name, node }
    }

    /// Notes a mistake.
    pub fn report(&self, diagnostic: Diagnostic) {
        self.found.borrow_mut().push(diagnostic);
    }

    /// Everything that was noted, in the file's order.
    pub fn finish(self) -> Diagnostics {
        let mut found = self.found.into_inner();
        found.sort_by_key(|found| found.places.first().map(|(place, _)| place.span.start));
        Diagnostics::new([self.source], found)
    }
}

/// A value under a key.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    reader: &'a Reader,
    name: &'a str,
    node: &'a Node,
}

impl<'a> Field<'a> {
    /// Its key.
    pub fn name(self) -> &'a str {
        self.name
    }

    /// The same value, which messages call by another name.
    pub fn named(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    /// Its value, for a key that takes several shapes.
    pub fn value(self) -> &'a Value {
        &self.node.value
    }

    /// Where the value was written.
    pub fn place(self) -> Place {
        self.reader.source.place(self.node.span.clone())
    }

    /// Notes a mistake in this value.
    pub fn refuse<T>(self, message: impl Into<String>, remedy: impl Into<String>) -> Option<T> {
        self.reader.report(Diagnostic::new(message, self.place()).remedy(remedy));
        None
    }

    fn mistyped<T>(self, wanted: &str, example: &str) -> Option<T> {
        let (name, found) = (self.name, self.node.value.description());
        self.refuse(format!("`{name}` must be {wanted}, not {found}"), format!("write {example}"))
    }

    /// Any string.
    pub fn text(self) -> Option<String> {
        match self.value() {
            Value::Text(text) => Some(text.clone()),
            _ => self.mistyped("a string", "the value in quotes"),
        }
    }

    /// A string that names something, so is neither blank nor holds a NUL.
    pub fn word(self) -> Option<String> {
        let text = self.text()?;
        if text.trim().is_empty() {
            self.refuse(format!("`{}` is empty", self.name), "give it a value")
        } else if text.contains('\0') {
            self.refuse(format!("`{}` holds a NUL character", self.name), "remove it")
        } else {
            Some(text)
        }
    }

    /// `true` or `false`.
    pub fn boolean(self) -> Option<bool> {
        match self.value() {
            Value::Boolean(flag) => Some(*flag),
            _ => self.mistyped("a boolean", "`true` or `false`, without quotes"),
        }
    }

    /// Any number.
    pub fn number(self) -> Option<f64> {
        match self.value() {
            Value::Integer(number) => Some(*number as f64),
            Value::Float(number) => Some(*number),
            _ => self.mistyped("a number", "it without quotes or a unit"),
        }
    }

    /// A whole number in a range.
    pub fn whole<T>(self, range: RangeInclusive<T>) -> Option<T>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let number = self.number()?;
        let whole = T::try_from(number as i64).ok().filter(|_| number.fract() == 0.0);
        whole.filter(|whole| range.contains(whole)).or_else(|| {
            let remedy = format!("give a whole number from {} to {}", range.start(), range.end());
            self.refuse(format!("`{}` is out of range", self.name), remedy)
        })
    }

    /// A time limit in seconds, kept to the millisecond.
    pub fn seconds(self) -> Option<Duration> {
        let seconds = self.number()?;
        if (0.001..=LONGEST_SECONDS).contains(&seconds) {
            return Some(Duration::from_millis((seconds * 1000.0).round() as u64));
        }
        let remedy = format!("give a number of seconds from 0.001 to {LONGEST_SECONDS}");
        self.refuse(format!("`{}` is out of range", self.name), remedy)
    }

    /// One of a few named values.
    pub fn choice<T: Clone>(self, choices: &[(&str, T)]) -> Option<T> {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        let Value::Text(written) = self.value() else {
            return self.mistyped("a string", &format!("one of {}, in quotes", listed(&names)));
        };
        match choices.iter().find(|(name, _)| name == written) {
            Some((_, choice)) => Some(choice.clone()),
            None => self.refuse(
                format!("unknown value `{written}` for `{}`", self.name),
                suggestion(written, &names),
            ),
        }
    }

    /// The members of a list. Any other value is read as a list of one.
    pub fn each(self) -> impl Iterator<Item = Field<'a>> {
        let nodes = match self.value() {
            Value::List(nodes) => nodes.as_slice(),
            _ => std::slice::from_ref(self.node),
        };
        nodes.iter().map(move |node| Field { node, ..self })
    }

    /// Like [`each`](Self::each), for a selection: an empty one reads as "none", and must not
    /// quietly come to mean "all".
    pub fn at_least_one(self) -> impl Iterator<Item = Field<'a>> {
        if self.each().next().is_none() {
            self.refuse::<()>(format!("`{}` is empty", self.name), "fill it in, or remove it");
        }
        self.each()
    }

    /// The values of a table whose keys are the user's own.
    pub fn entries(self) -> Option<impl Iterator<Item = Field<'a>>> {
        let entries = self.table_entries()?;
        Some(entries.iter().map(move |entry| self.reader.field(&entry.key, &entry.node)))
    }

    /// Reads a table, then reports each key that `read` did not ask for. So `read` asks for
    /// all of its keys before it gives up on any.
    pub fn table<T>(self, read: impl FnOnce(&mut Table<'a>) -> Option<T>) -> Option<T> {
        let mut table = Table { field: self, entries: self.table_entries()?, known: Vec::new() };
        let result = read(&mut table);
        for entry in table.entries.iter().filter(|entry| !table.known.contains(&&*entry.key)) {
            let message = format!("unknown key `{}` in `{}`", entry.key, self.name);
            let place = self.reader.source.place(entry.key_span.clone());
            table.report(
                Diagnostic::new(message, place).remedy(suggestion(&entry.key, &table.known)),
            );
        }
        result
    }

    fn table_entries(self) -> Option<&'a [Entry]> {
        match self.value() {
            Value::Table(entries) => Some(entries),
            _ => self.mistyped("a table", "it as keys with values"),
        }
    }
}

/// A table whose keys are ours.
pub struct Table<'a> {
    field: Field<'a>,
    entries: &'a [Entry],
    known: Vec<&'static str>,
}

impl<'a> Table<'a> {
    /// Where the table starts.
    pub fn place(&self) -> Place {
        self.field.place()
    }

    /// Notes a mistake.
    pub fn report(&self, diagnostic: Diagnostic) {
        self.field.reader.report(diagnostic);
    }

    /// An optional key.
    pub fn get(&mut self, key: &'static str) -> Option<Field<'a>> {
        if !self.known.contains(&key) {
            self.known.push(key);
        }
        let entry = self.entries.iter().find(|entry| entry.key == key)?;
        Some(self.field.reader.field(key, &entry.node))
    }

    /// The members of an optional list.
    pub fn list(&mut self, key: &'static str) -> impl Iterator<Item = Field<'a>> + use<'a> {
        self.get(key).into_iter().flat_map(Field::each)
    }

    /// A key that must be there. `meaning` completes "add `key`: …".
    pub fn require(&mut self, key: &'static str, meaning: &str) -> Option<Field<'a>> {
        self.get(key).or_else(|| {
            let message = format!("this `{}` has no `{key}`", self.field.name);
            self.field.refuse(message, format!("add `{key}`: {meaning}"))
        })
    }

    /// The one key of several alternatives that is there.
    pub fn one_of(&mut self, keys: &[&'static str]) -> Option<Field<'a>> {
        let mut present: Vec<Field<'a>> = keys.iter().filter_map(|key| self.get(key)).collect();
        present.sort_by_key(|field| field.node.span.start);
        let name = self.field.name;
        match present[..] {
            [only] => Some(only),
            [] => {
                let wanted = if keys.len() == 1 { "" } else { "one of " };
                let wanted = format!("{wanted}{}", listed(keys));
                self.field.refuse(format!("this `{name}` needs {wanted}"), format!("add {wanted}"))
            }
            [first, second, ..] => {
                let message =
                    format!("this `{name}` has both `{}` and `{}`", first.name, second.name);
                let both =
                    Diagnostic::new(message, second.place()).also(first.place(), "the other");
                self.report(both.remedy(format!("keep one, or give each a `{name}` of its own")));
                None
            }
        }
    }
}

fn suggestion(written: &str, known: &[&str]) -> String {
    let expected = format!("expected one of {}", listed(known));
    match nearest(written, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?\n{expected}"),
        None => expected,
    }
}

fn listed(names: &[&str]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
