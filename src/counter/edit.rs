//! An edit to a workspace, kept as the bytes that change and nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::{Inapplicable, Sources, diff, path};

/// The replacement of one range of bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Splice {
    pub start: usize,
    pub end: usize,
    pub text: Vec<u8>,
}

impl Splice {
    /// The smallest splice with the effect of putting `text` in place of `range`.
    pub fn minimal(source: &[u8], range: Range<usize>, text: &[u8]) -> Self {
        let old = &source[range.clone()];
        let head = old.iter().zip(text).take_while(|(a, b)| a == b).count();
        let tails = old[head..].iter().rev().zip(text[head..].iter().rev());
        let tail = tails.take_while(|(a, b)| a == b).count();
        let text = text[head..text.len() - tail].to_vec();
        Self { start: range.start + head, end: range.end - tail, text }
    }

    pub fn touches(&self, range: &Range<usize>) -> bool {
        self.start < range.end && range.start < self.end
    }

    pub fn lies_in(&self, range: &Range<usize>) -> bool {
        range.start <= self.start && self.end <= range.end
    }

    fn changes_nothing(&self) -> bool {
        self.start == self.end && self.text.is_empty()
    }
}

/// The `window` of `source` with `splices`, which are ordered and lie within it, carried out.
pub(super) fn spliced(source: &[u8], window: Range<usize>, splices: &[Splice]) -> Vec<u8> {
    // A file can shrink while a harvest runs. That harvest is void, but it must not panic.
    let kept = |range: Range<usize>| source.get(range).unwrap_or_default();
    let mut result = Vec::with_capacity(window.len());
    let mut at = window.start;
    for splice in splices {
        result.extend_from_slice(kept(at..splice.start));
        result.extend_from_slice(&splice.text);
        at = splice.end;
    }
    result.extend_from_slice(kept(at..window.end));
    result
}

/// The line, counted from 1, on which a byte stands.
pub(super) fn line_of(text: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count()
}

/// What becomes of one file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Change {
    /// It is the file `from` (itself, unless copied or renamed; empty, if new) with ordered splices.
    Write {
        from: Option<String>,
        splices: Vec<Splice>,
    },
    Delete,
}

/// A change to one or more files that alters at least one byte.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edit {
    pub(super) changes: BTreeMap<String, Change>,
    diff: String,
    added_panics: BTreeSet<(String, usize)>,
}

impl Edit {
    /// The edit that puts `replacement` in place of a range of bytes in `file`.
    pub fn splice(
        file: &str,
        range: Range<usize>,
        replacement: &str,
        sources: &dyn Sources,
    ) -> Result<Self, Inapplicable> {
        let file = path::locate("", file, sources)?;
        let source = path::read(&file, sources)?;
        if source.get(range.clone()).is_none() {
            return Err(Inapplicable::because(format!(
                "`{file}` has no bytes {range:?}; make the edit again from today's file"
            )));
        }
        Self::in_file(&file, Splice::minimal(&source, range, replacement.as_bytes()), sources)
    }

    pub(super) fn in_file(
        file: &str,
        splice: Splice,
        sources: &dyn Sources,
    ) -> Result<Self, Inapplicable> {
        let change = Change::Write { from: Some(file.to_owned()), splices: vec![splice] };
        Self::new(BTreeMap::from([(file.to_owned(), change)]), sources)
    }

    pub(super) fn new(
        mut changes: BTreeMap<String, Change>,
        sources: &dyn Sources,
    ) -> Result<Self, Inapplicable> {
        changes.retain(|file, change| match change {
            Change::Write { from, splices } => {
                splices.retain(|splice| !splice.changes_nothing());
                !splices.is_empty() || from.as_ref() != Some(file)
            }
            Change::Delete => true,
        });
        if changes.is_empty() {
            return Err(Inapplicable::because(
                "it changes nothing; make the new text differ from the old",
            ));
        }
        let (diff, added_panics) = diff::describe(&changes, sources);
        Ok(Self { changes, diff, added_panics })
    }

    /// The files that it writes or deletes, in order.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.changes.keys().map(String::as_str)
    }

    /// The new content of each of its files; `None` for one that is deleted.
    pub fn apply(&self, sources: &dyn Sources) -> BTreeMap<String, Option<Vec<u8>>> {
        self.changes.iter().map(|(file, change)| (file.clone(), change.apply(sources))).collect()
    }

    /// A unified diff, cut short past a few kilobytes.
    pub fn diff(&self) -> &str {
        &self.diff
    }

    /// Whether the edit itself added a `panic!`, `todo!`, `unreachable!` or `unimplemented!` on this
    /// line of the edited file.
    pub fn adds_panic_at(&self, file: &str, line: usize) -> bool {
        self.added_panics.contains(&(file.to_owned(), line))
    }
}

impl Change {
    pub(super) fn apply(&self, sources: &dyn Sources) -> Option<Vec<u8>> {
        let Self::Write { from, splices } = self else { return None };
        let source = from.as_ref().and_then(|from| sources.read(from)).unwrap_or_default();
        Some(spliced(&source, 0..source.len(), splices))
    }

    /// The splices, if this changes `file` where it stands.
    pub(super) fn in_place(&self, file: &str) -> Option<&[Splice]> {
        match self {
            Self::Write { from: Some(from), splices } if from == file => Some(splices),
            _ => None,
        }
    }
}
