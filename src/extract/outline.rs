//! The headings that enclose a point in a document, and the kind that they give a clause.

use std::ops::Range;
use std::rc::Rc;

use super::block::{Block, Body};
use crate::standard::Kind;

/// A heading, with the headings above it.
#[derive(Debug)]
pub(super) struct Section {
    pub title: String,
    pub level: usize,
    pub parent: Option<Rc<Section>>,
    kind: Kind,
    /// The kind comes from the document's title, which may only name its subject.
    kind_is_from_title: bool,
}

/// A clause as a convention finds it, before the scope is applied.
#[derive(Debug)]
pub(super) struct Found {
    pub label: String,
    pub text: String,
    pub span: Range<usize>,
    pub section: Option<Rc<Section>>,
}

impl Found {
    pub fn kind(&self) -> Kind {
        self.section.as_ref().map_or(Kind::Requirement, |section| section.kind)
    }
}

/// Follows the headings of a document as its top-level blocks go by.
#[derive(Default)]
pub(super) struct Outline {
    pub current: Option<Rc<Section>>,
}

impl Outline {
    /// Enters the section that `block` opens, if it is a heading.
    pub fn pass(&mut self, block: &Block) {
        let Body::Heading { level, title } = &block.body else { return };
        let is_title = self.current.is_none() && *level == 1;
        let mut parent = self.current.take();
        while let Some(closed) = parent.take_if(|section| section.level >= *level) {
            parent = closed.parent.clone();
        }
        let letters = title.text.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        let (kind, kind_is_from_title) = match &parent {
            _ if letters.contains("nongoal") || letters.contains("outofscope") => {
                (Kind::NonGoal, is_title)
            }
            _ if letters.contains("constraint") => (Kind::Constraint, is_title),
            // "Requirements" under the title "Constraint solver" are requirements.
            Some(above) if !(above.kind_is_from_title && letters.contains("requirement")) => {
                (above.kind, above.kind_is_from_title)
            }
            _ => (Kind::Requirement, false),
        };
        let (title, level) = (title.text.clone(), *level);
        self.current = Some(Rc::new(Section { title, level, parent, kind, kind_is_from_title }));
    }

    /// A clause in the current section.
    pub fn found(&self, label: impl Into<String>, text: String, span: Range<usize>) -> Found {
        Found { label: label.into(), text, span, section: self.current.clone() }
    }
}
