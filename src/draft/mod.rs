//! The first files of a project, from what it already has. A draft decides nothing (§7.1).

mod discover;
mod documents;
mod write;

pub use discover::{FoundTest, TestRoot, discover};
pub use documents::{Chosen, choose, is_candidate, settle};
pub use write::{Draft, drafts_for, mapping, specification};
