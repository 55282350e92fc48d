//! Running text as it was written, with whitespace collapsed outside code.

use std::ops::Range;

/// The text of a paragraph, heading or cell.
#[derive(Clone, Debug, Default)]
pub(super) struct Prose {
    pub text: String,
    /// Where the bold run that opens the text ends, its closing delimiter included.
    pub bold_lead: Option<usize>,
    /// The parts of the text that are code, link targets or tags rather than words, in order.
    opaque: Vec<Range<usize>>,
    /// Offsets in the text, ascending, each with the bytes of the file that it came from.
    origins: Vec<(usize, Range<usize>)>,
    first_line_end: Option<usize>,
    space_pending: bool,
}

impl Prose {
    /// Appends words that start at `offset` in the file.
    pub fn push_words(&mut self, words: &str, offset: usize) {
        let mut start = offset;
        for piece in words.split_inclusive(char::is_whitespace) {
            let word = piece.trim_end();
            if !word.is_empty() {
                self.push(word, start..start + word.len());
            }
            self.space_pending |= word.len() < piece.len();
            start += piece.len();
        }
    }

    /// Appends text that is kept exactly, and in which no sentence or keyword is looked for.
    pub fn push_opaque(&mut self, text: &str, origin: Range<usize>) {
        self.push(text, origin);
        self.opaque.push(self.text.len() - text.len()..self.text.len());
    }

    /// Appends a line break.
    pub fn push_space(&mut self) {
        self.first_line_end.get_or_insert(self.text.len());
        self.space_pending = true;
    }

    /// The text up to the first line break.
    pub fn first_line(&self) -> &str {
        &self.text[..self.first_line_end.unwrap_or(self.text.len())]
    }

    /// Whether this offset lies in code, a link's target or a tag.
    pub fn is_opaque(&self, offset: usize) -> bool {
        self.opaque_from(offset).first().is_some_and(|opaque| opaque.contains(&offset))
    }

    /// The stretches of this part of the text that are not opaque.
    pub fn words(&self, part: Range<usize>) -> impl Iterator<Item = &str> {
        let gaps = self.opaque_from(part.start).iter().take_while(move |gap| gap.start < part.end);
        let mut start = part.start;
        gaps.cloned()
            .chain(std::iter::once(part.end..part.end))
            .filter_map(move |gap| self.text.get(std::mem::replace(&mut start, gap.end)..gap.start))
    }

    fn opaque_from(&self, offset: usize) -> &[Range<usize>] {
        &self.opaque[self.opaque.partition_point(|opaque| opaque.end <= offset)..]
    }

    fn push(&mut self, text: &str, origin: Range<usize>) {
        if std::mem::take(&mut self.space_pending) && !self.text.is_empty() {
            self.text.push(' ');
        }
        self.origins.push((self.text.len(), origin));
        self.text.push_str(text);
    }

    /// The bytes of the file that this part of the text came from, to the nearest word.
    pub fn origin(&self, part: Range<usize>) -> Range<usize> {
        let at = |offset: usize| {
            let after = self.origins.partition_point(|(start, _)| *start <= offset);
            self.origins.get(after.saturating_sub(1)).map_or(0..0, |(_, origin)| origin.clone())
        };
        at(part.start).start..at(part.end.saturating_sub(1).max(part.start)).end
    }
}

/// `text` with each run of whitespace made one space, and none at either end.
pub(super) fn collapse(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
