//! The requirement levels of RFC 2119, and the keywords that signal them.

use std::ops::Range;

use super::block::{Block, Body};
use super::prose::Prose;

/// How firmly a clause is stated, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// MUST, SHALL or REQUIRED.
    Must,
    /// SHOULD or RECOMMENDED.
    Should,
    /// MAY or OPTIONAL.
    May,
}

impl Level {
    /// Every keyword. A negated one, such as MUST NOT, has the level of its first word.
    pub const KEYWORDS: [(&str, Self); 7] = [
        ("MUST", Self::Must),
        ("SHALL", Self::Must),
        ("REQUIRED", Self::Must),
        ("SHOULD", Self::Should),
        ("RECOMMENDED", Self::Should),
        ("MAY", Self::May),
        ("OPTIONAL", Self::May),
    ];

    /// Its usual keyword.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Must => "MUST",
            Self::Should => "SHOULD",
            Self::May => "MAY",
        }
    }

    /// The strongest keyword in plain words. One in quotation marks is mentioned, not used, and
    /// one inside a name such as `MAY_FAIL` is no word.
    pub(super) fn of_words(words: &str) -> Option<Self> {
        let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '"' | '“' | '”');
        let words = words.split(|c| !is_part(c)).map(|word| word.trim_matches('_'));
        let keywords = words.filter_map(|word| Self::KEYWORDS.iter().find(|(key, _)| *key == word));
        keywords.map(|(_, level)| *level).min()
    }

    /// The strongest keyword in this part of a text, outside its code.
    pub(super) fn of_part(prose: &Prose, part: Range<usize>) -> Option<Self> {
        prose.words(part).filter_map(Self::of_words).min()
    }

    pub(super) fn of_prose(prose: &Prose) -> Option<Self> {
        Self::of_part(prose, 0..prose.text.len())
    }

    pub(super) fn of_blocks(blocks: &[Block]) -> Option<Self> {
        let levels = blocks.iter().filter_map(|block| match &block.body {
            Body::Heading { title: prose, .. } | Body::Paragraph(prose) => Self::of_prose(prose),
            Body::Table(rows) => rows.iter().flatten().filter_map(Self::of_prose).min(),
            _ => block.children().filter_map(Self::of_blocks).min(),
        });
        levels.min()
    }
}
