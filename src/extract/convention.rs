//! The ways in which a document can mark its clauses (§8).

use super::block::{Block, TooDeep};
use super::outline::Found;
use super::{Document, heading, labelled, markdown, marker, numbered, plain, rfc2119};

/// How a document marks its clauses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Convention {
    /// A list item that opens with a bold label.
    #[default]
    Labelled,
    /// A paragraph that opens with `r[id]`.
    Marker,
    /// A heading for each requirement.
    Heading,
    /// The items of numbered lists.
    Numbered,
    /// Each sentence that holds a keyword such as MUST.
    Rfc2119,
    /// A fenced block tagged `criterion`, which holds its checks too.
    Criterion,
}

impl Convention {
    /// Every convention.
    pub const ALL: &[Self] = &[
        Self::Labelled,
        Self::Marker,
        Self::Heading,
        Self::Numbered,
        Self::Rfc2119,
        Self::Criterion,
    ];

    /// Its name in `harvest.toml` and in receipts.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Labelled => "labelled",
            Self::Marker => "marker",
            Self::Heading => "heading",
            Self::Numbered => "numbered",
            Self::Rfc2119 => "rfc2119",
            Self::Criterion => "criterion",
        }
    }

    /// Raised by any change that gives some document other clauses or other text.
    pub const fn version(self) -> u32 {
        1
    }

    /// What a clause looks like, for a message.
    pub const fn shape(self) -> &'static str {
        match self {
            Self::Labelled => {
                "a list item led by a label in bold, with a digit in it: `- **S1** It MUST …`"
            }
            Self::Marker => "a paragraph that opens with a marker: `r[slug.length]`",
            Self::Heading => "a section under a heading such as `### Requirement: Short slugs`",
            Self::Numbered => "an item of a numbered list: `1. It MUST …`",
            Self::Rfc2119 => "a sentence with a keyword in capitals, such as MUST, SHOULD or MAY",
            Self::Criterion => "a fenced block tagged `criterion`, with an `id` and a `statement`",
        }
    }

    pub(super) fn parse(self, Document { path, text }: &Document) -> Result<Vec<Block>, TooDeep> {
        if self == Self::Rfc2119 && plain::is_plain(path, text) {
            plain::parse(text)
        } else {
            markdown::parse(text)
        }
    }

    pub(super) fn find(self, blocks: &[Block]) -> Vec<Found> {
        match self {
            Self::Labelled => labelled::find(blocks),
            Self::Marker => marker::find(blocks),
            Self::Heading => heading::find(blocks),
            Self::Numbered => numbered::find(blocks),
            Self::Rfc2119 => rfc2119::find(blocks),
            // A block can hold mistakes, so `criterion::read` needs the file as well.
            Self::Criterion => Vec::new(),
        }
    }
}

impl From<Convention> for crate::standard::Convention {
    fn from(convention: Convention) -> Self {
        Self { name: convention.name().to_owned(), version: convention.version() }
    }
}

impl std::fmt::Display for Convention {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}
