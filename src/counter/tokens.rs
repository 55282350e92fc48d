//! Rust source as a flat list of tokens with matched brackets.
//!
//! A syntax tree would cost ten times as much, and cannot be had for macro input or for a file that
//! an edit has broken. This never fails: it notes that the text was not well formed and carries on.

use std::ops::Range;

use memchr::{memchr, memchr2, memmem};

use super::plain::BYTE_ORDER_MARK;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// An identifier or a keyword.
    Word,
    Str,
    /// A number, a character or a lifetime.
    Atom,
    OuterDoc,
    InnerDoc,
    Open,
    Close,
    /// One character, or one of `::`, `->` and `=>`.
    Punct,
}

#[derive(Clone, Copy)]
struct Token {
    kind: Kind,
    start: u32,
    end: u32,
    /// For a bracket, the index of the one that matches it; else the token's own.
    partner: u32,
}

/// Tokens are named by index. An index past the end names an empty token, so looking ahead is safe.
pub(super) struct Tokens<'t> {
    source: &'t [u8],
    list: Vec<Token>,
    /// Every bracket, string and comment is closed.
    pub well_formed: bool,
}

impl<'t> Tokens<'t> {
    pub fn new(source: &'t [u8]) -> Self {
        let well_formed = u32::try_from(source.len()).is_ok();
        let source = if well_formed { source } else { &[] };
        let mut tokens = Self { source, list: Vec::with_capacity(source.len() / 6), well_formed };
        let mut open: Vec<usize> = Vec::new();
        let mut at = preamble(source);
        while at < source.len() {
            if source[at].is_ascii_whitespace() {
                at += 1;
                continue;
            }
            let (kind, length) = scan(&source[at..]);
            tokens.well_formed &= length.is_some();
            let end = length.map_or(source.len(), |length| at + length);
            if let Some(kind) = kind {
                let index = tokens.list.len();
                tokens.list.push(Token {
                    kind,
                    start: at as u32,
                    end: end as u32,
                    partner: index as u32,
                });
                if kind == Kind::Open {
                    open.push(index);
                } else if kind == Kind::Close {
                    tokens.close(open.pop(), index);
                }
            }
            at = end;
        }
        for index in open {
            tokens.well_formed = false;
            tokens.list[index].partner = tokens.list.len() as u32;
        }
        tokens
    }

    fn close(&mut self, open: Option<usize>, close: usize) {
        let pair = open.map(|open| (self.text(open), self.text(close)));
        self.well_formed &= matches!(pair, Some((b"(", b")") | (b"[", b"]") | (b"{", b"}")));
        if let Some(open) = open {
            (self.list[open].partner, self.list[close].partner) = (close as u32, open as u32);
        }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn kind(&self, index: usize) -> Option<Kind> {
        self.list.get(index).map(|token| token.kind)
    }

    pub fn bytes(&self, index: usize) -> Range<usize> {
        let end = self.source.len();
        self.list.get(index).map_or(end..end, |token| token.start as usize..token.end as usize)
    }

    /// The bytes that a run of tokens covers.
    pub fn span(&self, run: Range<usize>) -> Range<usize> {
        let start = self.bytes(run.start).start;
        start..if run.is_empty() { start } else { self.bytes(run.end - 1).end }
    }

    pub fn source(&self, run: Range<usize>) -> &'t [u8] {
        &self.source[self.span(run)]
    }

    pub fn text(&self, index: usize) -> &'t [u8] {
        &self.source[self.bytes(index)]
    }

    /// The text of the token before.
    pub fn before(&self, index: usize) -> &'t [u8] {
        self.text(index.wrapping_sub(1))
    }

    pub fn is(&self, index: usize, text: &str) -> bool {
        self.text(index) == text.as_bytes()
    }

    /// An identifier without its `r#`; empty for any other token.
    pub fn word(&self, index: usize) -> &'t str {
        let text = if self.kind(index) == Some(Kind::Word) { self.text(index) } else { b"" };
        str::from_utf8(text.strip_prefix(b"r#").unwrap_or(text)).unwrap_or_default()
    }

    /// The value of a string literal that holds a path.
    pub fn path_literal(&self, index: usize) -> Option<String> {
        let text = str::from_utf8(self.text(index))
            .ok()
            .filter(|_| self.kind(index) == Some(Kind::Str))?;
        let value = text.split_once('"')?.1.rsplit_once('"')?.0;
        Some(value.replace("\\\\", "/"))
    }

    pub fn partner(&self, index: usize) -> usize {
        self.list.get(index).map_or(index, |token| token.partner as usize)
    }

    /// The index after this token or, if it opens a group, after the group.
    pub fn after(&self, index: usize) -> usize {
        self.partner(index).max(index) + 1
    }

    /// The tokens within the group that opens here; none if none does.
    pub fn inside(&self, index: usize) -> Range<usize> {
        index + 1..self.partner(index).max(index + 1)
    }

    /// The tokens of a run, less whatever is inside or closes its groups.
    pub fn level(&self, run: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(run.start), |&index| Some(self.after(index)))
            .take_while(move |&index| index < run.end)
    }

    /// The comma-separated parts of the group that opens here.
    pub fn arguments(&self, index: usize) -> Vec<Range<usize>> {
        let inside = self.inside(index);
        let ends = self.level(inside.clone()).filter(|&at| self.is(at, ",")).chain([inside.end]);
        let parts =
            ends.scan(inside.start, |start, end| Some(std::mem::replace(start, end + 1)..end));
        parts.filter(|part| !part.is_empty()).collect()
    }

    /// Whether `name!(…)`, with any brackets, starts here.
    pub fn is_macro_call(&self, index: usize) -> bool {
        self.kind(index + 2) == Some(Kind::Open)
            && self.is(index + 1, "!")
            && !matches!(
                self.word(index),
                "" | "if" | "while" | "match" | "return" | "break" | "in" | "mut"
            )
    }
}

/// The length of a file's byte-order mark and shebang line.
fn preamble(source: &[u8]) -> usize {
    let rest = source.strip_prefix(BYTE_ORDER_MARK).unwrap_or(source);
    let is_shebang =
        rest.strip_prefix(b"#!").is_some_and(|line| !line.trim_ascii_start().starts_with(b"["));
    source.len() - rest.len() + if is_shebang { line_length(rest) } else { 0 }
}

fn line_length(text: &[u8]) -> usize {
    memchr(b'\n', text).unwrap_or(text.len())
}

fn word_length(text: &[u8]) -> usize {
    text.iter()
        .take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii())
        .count()
}

/// The kind (none for a comment) and length (none if unterminated) of the token that opens `text`.
fn scan(text: &[u8]) -> (Option<Kind>, Option<usize>) {
    let (kind, length) = match text {
        [b'/', b'/', b'/', b'/', ..] => return (None, Some(line_length(text))),
        [b'/', b'/', b'/', ..] => (Kind::OuterDoc, Some(line_length(text))),
        [b'/', b'/', b'!', ..] => (Kind::InnerDoc, Some(line_length(text))),
        [b'/', b'/', ..] => return (None, Some(line_length(text))),
        [b'/', b'*', b'*', b'*' | b'/', ..] => return (None, comment_length(text)),
        [b'/', b'*', b'*', ..] => (Kind::OuterDoc, comment_length(text)),
        [b'/', b'*', b'!', ..] => (Kind::InnerDoc, comment_length(text)),
        [b'/', b'*', ..] => return (None, comment_length(text)),
        [b'(' | b'[' | b'{', ..] => (Kind::Open, Some(1)),
        [b')' | b']' | b'}', ..] => (Kind::Close, Some(1)),
        [b':', b':', ..] | [b'-' | b'=', b'>', ..] => (Kind::Punct, Some(2)),
        [b'"', ..] => (Kind::Str, string_length(text)),
        [b'\'', b'\\', _, rest @ ..] => (Kind::Atom, memchr(b'\'', rest).map(|at| at + 4)),
        [b'\'', _, b'\'', ..] => (Kind::Atom, Some(3)),
        [b'\'', rest @ ..] => {
            let name = word_length(rest);
            (Kind::Atom, Some(1 + name + usize::from(rest.get(name) == Some(&b'\''))))
        }
        [b'0'..=b'9', ..] => (Kind::Atom, Some(word_length(text))),
        _ => scan_word(text),
    };
    (Some(kind), length)
}

fn scan_word(text: &[u8]) -> (Kind, Option<usize>) {
    let (word, rest) = text.split_at(word_length(text));
    if word.is_empty() {
        return (Kind::Punct, Some(1));
    }
    if matches!(word, b"r" | b"br" | b"cr") {
        let (hashes, rest) = rest.split_at(rest.iter().take_while(|&&byte| byte == b'#').count());
        if let Some(content) = rest.strip_prefix(b"\"") {
            let end = memmem::find(content, &[b"\"", hashes].concat());
            return (Kind::Str, end.map(|end| word.len() + 2 * (hashes.len() + 1) + end));
        }
        if word == b"r" && hashes.len() == 1 {
            return (Kind::Word, Some(2 + word_length(rest)));
        }
    }
    (Kind::Word, Some(word.len()))
}

fn string_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr2(b'"', b'\\', text.get(at..)?)?;
        if text[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

fn comment_length(text: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        match text.get(at..at + 2)? {
            b"/*" => (at, depth) = (at + 2, depth + 1),
            b"*/" => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    Some(at)
}
