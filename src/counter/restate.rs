//! Writes an edit down as `find` and `replace`.

use memchr::{memchr, memrchr};

use super::edit::spliced;
use super::{Edit, Sources, replace};

/// More lines of context than this would break as easily as a line number does.
const MOST_ADDED_LINES: usize = 8;

impl Edit {
    /// The fewest whole lines that single out the edit's place, and what they become.
    pub fn as_find_and_replace(&self, sources: &dyn Sources) -> Option<(String, String)> {
        let (file, change) = self.changes.first_key_value()?;
        let (splices, source) = (change.in_place(file)?, sources.read(file)?);
        let line_start = |at: usize| memrchr(b'\n', &source[..at]).map_or(0, |newline| newline + 1);
        let line_end = |at: usize| memchr(b'\n', &source[at..]).map_or(source.len(), |to| at + to);
        let changed = splices.first()?.start..splices.last()?.end;
        let lines = line_start(changed.start)..line_end(changed.end);
        let widened = |above: usize, below: usize| {
            let start = (0..above).fold(lines.start, |at, _| line_start(at.saturating_sub(1)));
            start..(0..below).fold(lines.end, |at, _| line_end(source.len().min(at + 1)))
        };
        let shapes = (0..=MOST_ADDED_LINES).flat_map(|all| (0..=all).map(move |up| (up, all - up)));
        shapes.into_iter().find_map(|(above, below)| {
            let window = widened(above, below);
            let text = &source[window.clone()];
            let start = window.end - text.trim_ascii_start().len();
            let end = window.start + text.trim_ascii_end().len();
            let window = start.min(changed.start)..end.max(changed.end);
            let text = |splices| {
                let text = String::from_utf8(spliced(&source, window.clone(), splices)).ok()?;
                Some(text.replace("\r\n", "\n"))
            };
            let (find, replace) = text(&[]).zip(text(splices))?;
            let restated = replace::resolve(file, &find, &replace, sources).ok()?;
            restated.is_like(self, sources).then_some((find, replace))
        })
    }

    /// Whether both leave the same files behind, however they were written down.
    pub fn is_like(&self, other: &Self, sources: &dyn Sources) -> bool {
        self.files().eq(other.files()) && self.apply(sources) == other.apply(sources)
    }
}
