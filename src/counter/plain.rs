//! A file's text without what editors add, and the way back to its real bytes.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr};

use super::edit::Splice;

pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Whether blanks at the end of a line count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Blanks {
    Kept,
    Dropped,
}

/// Text with no byte-order mark and LF line endings.
pub(super) struct Plain<'s> {
    source: &'s [u8],
    pub text: Vec<u8>,
    mark: usize,
    /// Each newline in `text` that lost bytes before it, with the number lost up to there.
    gaps: Vec<(usize, usize)>,
}

impl<'s> Plain<'s> {
    pub fn new(source: &'s [u8], blanks: Blanks) -> Self {
        let mark = if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let (mut text, mut gaps, mut at) = (Vec::with_capacity(source.len()), Vec::new(), mark);
        if blanks == Blanks::Dropped || memchr(b'\r', source).is_some() {
            for newline in memchr_iter(b'\n', source) {
                let line = &source[at..newline];
                let kept = match blanks {
                    Blanks::Kept => line.strip_suffix(b"\r").unwrap_or(line),
                    Blanks::Dropped => line.trim_ascii_end(),
                };
                text.extend_from_slice(kept);
                if kept.len() < line.len() {
                    gaps.push((text.len(), newline - text.len()));
                }
                text.push(b'\n');
                at = newline + 1;
            }
        }
        text.extend_from_slice(&source[at..]);
        Self { source, text, mark, gaps }
    }

    /// The splice of the real file that replaces `range` of the plain text, in the file's own line endings.
    pub fn splice(&self, range: Range<usize>, replacement: &[u8]) -> Splice {
        let plain = Splice::minimal(&self.text, range, replacement);
        let (start, end) = (self.real_offset(plain.start), self.real_offset(plain.end));
        let newline = memchr(b'\n', &self.source[start..])
            .map(|at| start + at)
            .or_else(|| memrchr(b'\n', self.source));
        let ending: &[u8] = if newline.is_some_and(|at| self.source[..at].ends_with(b"\r")) {
            b"\r\n"
        } else {
            b"\n"
        };
        let lines: Vec<_> = plain.text.split(|&byte| byte == b'\n').collect();
        Splice { start, end, text: lines.join(ending) }
    }

    fn real_offset(&self, offset: usize) -> usize {
        let passed = self.gaps.partition_point(|&(newline, _)| newline < offset);
        offset + self.gaps[..passed].last().map_or(self.mark, |&(_, lost)| lost)
    }
}
