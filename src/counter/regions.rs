//! The parts of a source text that belong to checks, found at any depth and inside macros too.

use std::collections::BTreeSet;
use std::ops::Range;

use super::attribute::{Attributes, holds_only_in_checks, names_a_test};
use super::items;
use super::tokens::{Kind, Tokens};

/// Redefining one of these rewrites every test that uses it.
const ASSERTIONS: [&str; 4] = ["assert", "assert_eq", "assert_ne", "panic"];

/// Byte ranges, each list in order of its starts.
#[derive(Default)]
pub(super) struct Regions {
    /// Tests, and code that is compiled only for them.
    pub tests: Vec<Range<usize>>,
    /// Doc comments and `doc` attributes.
    pub docs: Vec<Range<usize>>,
    /// Macro calls that stand where an item can, by name. Some may turn out to declare tests.
    pub calls: Vec<(String, Range<usize>)>,
    /// The `macro_rules!` definitions, by name.
    pub macros: Vec<(String, Range<usize>)>,
}

impl Regions {
    pub fn new(tokens: &Tokens) -> Self {
        let mut regions = Self::default();
        let mut read_to = 0;
        for at in 0..tokens.len() {
            match tokens.kind(at) {
                Some(Kind::OuterDoc | Kind::InnerDoc) => regions.docs.push(tokens.bytes(at)),
                Some(Kind::Word) if tokens.is(at + 1, "!") => regions.note_macro(tokens, at),
                // Such a module is for tests whether or not it says so.
                Some(Kind::Word)
                    if tokens.is(at, "mod")
                        && tokens.is(at + 1, "tests")
                        && tokens.before(at) != b"pub" =>
                {
                    regions.tests.push(tokens.span(at..items::end(tokens, at)));
                }
                Some(Kind::Punct) if tokens.is(at, "#") && at >= read_to => {
                    read_to = regions.note_attributes(tokens, at)
                }
                _ => {}
            }
        }
        regions.tests.sort_by_key(|region| region.start);
        regions.docs.sort_by_key(|region| region.start);
        regions
    }

    /// Returns the token after the run of attributes.
    fn note_attributes(&mut self, tokens: &Tokens, at: usize) -> usize {
        let is_inner = tokens.is(at + 1, "!");
        let attributes =
            if is_inner { Attributes::inner(tokens, at) } else { Attributes::outer(tokens, at) };
        for attribute in &attributes.list {
            let value = tokens.level(attribute.arguments..attributes.end);
            let end = value.take_while(|&at| !matches!(tokens.text(at), b"," | b")" | b"]")).last();
            let bytes = tokens.span(
                attribute.arguments - 1..end.map_or(attribute.arguments, |at| tokens.after(at)),
            );
            if attribute.name == "doc" {
                self.docs.push(bytes);
            } else if attribute.only_in_checks {
                self.tests.push(bytes);
            }
        }
        if attributes.mark_a_check(tokens) {
            let marked = if is_inner {
                enclosing(tokens, at)
            } else {
                at..items::end(tokens, attributes.end)
            };
            self.tests.push(tokens.span(marked));
        }
        attributes.end
    }

    fn note_macro(&mut self, tokens: &Tokens, at: usize) {
        let name = tokens.word(at);
        if name == "macro_rules" {
            let (defined, bytes) = (tokens.word(at + 2), tokens.span(at..tokens.after(at + 3)));
            if ASSERTIONS.contains(&defined) {
                self.tests.push(bytes.clone());
            }
            self.macros.push((defined.to_owned(), bytes));
        } else if tokens.is_macro_call(at) {
            let (end, is_condition) =
                (tokens.after(at + 2), name == "cfg" && tokens.before(at) == b"if");
            if is_condition
                && holds_only_in_checks(tokens, tokens.inside(at + 2))
                && tokens.is(end, "{")
            {
                self.tests.push(tokens.span(at..tokens.after(end)));
            } else if stands_alone(tokens, at) {
                self.calls.push((name.to_owned(), tokens.span(at..end)));
            }
        }
    }

    /// The names of the macros that are defined outside test code.
    pub fn product_macros(&self) -> Vec<String> {
        let is_in_test =
            |start| self.tests.iter().any(|test| test.start < start && start < test.end);
        self.macros
            .iter()
            .filter(|(_, bytes)| !is_in_test(bytes.start))
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// `tests`, and the calls of macros that declare tests. `in_function` says where none can be declared.
    pub fn with_declared_tests(
        &self,
        declaring: &BTreeSet<String>,
        in_function: impl Fn(usize) -> bool,
    ) -> Vec<Range<usize>> {
        let declares = |(name, bytes): &&(String, Range<usize>)| {
            (declaring.contains(name) || names_a_test(name)) && !in_function(bytes.start)
        };
        let mut all = self.tests.clone();
        all.extend(self.calls.iter().filter(declares).map(|(_, bytes)| bytes.clone()));
        all.sort_by_key(|region| region.start);
        all
    }
}

/// Whether the macro call named at `at` is a whole statement or item.
pub(super) fn stands_alone(tokens: &Tokens, at: usize) -> bool {
    let mut start = at;
    while tokens.before(start) == b"::" {
        start -= 1 + usize::from(tokens.kind(start.wrapping_sub(2)) == Some(Kind::Word));
    }
    let opens = matches!(
        tokens.before(start),
        b"" | b"{" | b"}" | b";" | b"]" | b"(" | b"*" | b"+" | [b'/', b'/' | b'*', ..]
    );
    opens && (tokens.is(at + 2, "{") || tokens.is(tokens.after(at + 2), ";"))
}

/// The tokens of the group, or else the file, that holds token `at`.
fn enclosing(tokens: &Tokens, mut at: usize) -> Range<usize> {
    while at > 0 {
        at -= 1;
        match tokens.kind(at) {
            Some(Kind::Open) => return at..tokens.after(at),
            Some(Kind::Close) => at = tokens.partner(at),
            _ => {}
        }
    }
    0..tokens.len()
}
