//! Finds what a document says that it is for.

use super::block::{Block, Body};
use super::marker::marker;
use super::outline::{Found, covers};

/// The best statement of intent in the documents so far.
#[derive(Default)]
pub(super) struct Intent {
    paragraph: Option<String>,
    title: Option<String>,
    clause_paragraph: Option<String>,
}

impl Intent {
    pub fn consider(&mut self, blocks: &[Block], clauses: &[Found]) {
        for block in blocks {
            let (slot, prose) = match &block.body {
                Body::Heading { title, .. } => (&mut self.title, title),
                Body::Paragraph(_) if block.is_badge() => continue,
                Body::Paragraph(prose)
                    if covers(clauses, &block.span) || marker(block).is_some() =>
                {
                    (&mut self.clause_paragraph, prose)
                }
                Body::Paragraph(prose) => (&mut self.paragraph, prose),
                _ => continue,
            };
            if slot.is_none() && !prose.text.is_empty() {
                *slot = Some(prose.text.clone());
            }
        }
    }

    pub fn best(self) -> Option<String> {
        self.paragraph.or(self.title).or(self.clause_paragraph)
    }
}
