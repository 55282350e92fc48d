//! The ways in which a document can mark its clauses (§8).

use super::block::Block;
use super::labelled;
use super::outline::Found;

/// How a document marks its clauses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Convention {
    /// A list item that opens with a bold label.
    #[default]
    Labelled,
}

impl Convention {
    /// Every convention, the most explicit first.
    pub const ALL: [Self; 1] = [Self::Labelled];

    /// Its name in `harvest.toml` and in receipts.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Labelled => "labelled",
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
                "a list item that opens with a bold label holding a digit: `- **S1** It MUST …`"
            }
        }
    }

    pub(super) fn find(self, blocks: &[Block]) -> Vec<Found> {
        match self {
            Self::Labelled => labelled::find(blocks),
        }
    }
}

impl std::fmt::Display for Convention {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}
