//! The headings that enclose a point in a document, and the kind that they give a clause.

use std::ops::Range;
use std::rc::Rc;

use super::block::{Block, Body};
use super::criterion::Criterion;
use super::heading::split_number;
use super::level::Level;
use crate::standard::Kind;

/// How many characters of a heading are kept, since each clause under it may repeat them.
const LONGEST_TITLE: usize = 200;

/// A heading, with the headings above it.
#[derive(Debug)]
pub(super) struct Section {
    pub title: String,
    pub number: Option<String>,
    /// The title without its number.
    pub name: String,
    /// The first words of the name, for use in a label.
    pub slug: String,
    pub kind: Kind,
    /// It is not the document's title, and says "requirement" or "criteria".
    pub announces_clauses: bool,
    pub parent: Option<Rc<Section>>,
    level: usize,
    /// The kind comes from the document's title, which may only name its subject.
    kind_is_from_title: bool,
}

/// A clause as a convention finds it, before the scope is applied.
#[derive(Debug)]
pub(super) struct Found {
    pub label: String,
    pub kind: Kind,
    pub text: String,
    pub span: Range<usize>,
    pub level: Option<Level>,
    pub section: Option<Rc<Section>>,
    pub criterion: Option<Criterion>,
}

impl Found {
    /// The sections that hold it, the innermost first.
    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        outwards(self.section.as_deref())
    }
}

/// Follows the headings of a document as its blocks go by.
#[derive(Clone, Default)]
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
        let title: String = title.text.chars().take(LONGEST_TITLE).collect();
        let letters = title.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        let says = |word| letters.contains(word);
        let (kind, kind_is_from_title) = match &parent {
            _ if says("nongoal") || says("outofscope") => (Kind::NonGoal, is_title),
            _ if says("constraint") => (Kind::Constraint, is_title),
            // "Requirements" under the title "Constraint solver" are requirements.
            Some(above) if !(above.kind_is_from_title && says("requirement")) => {
                (above.kind, above.kind_is_from_title)
            }
            _ => (Kind::Requirement, false),
        };
        let (number, name) = split_number(&title).unzip();
        let name = name.unwrap_or(&title).to_owned();
        self.current = Some(Rc::new(Section {
            number: number.map(str::to_owned),
            slug: slug(&name),
            announces_clauses: !is_title && (says("requirement") || says("criteria")),
            level: *level,
            name,
            title,
            kind,
            parent,
            kind_is_from_title,
        }));
    }

    /// The open sections, the innermost first.
    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        outwards(self.current.as_deref())
    }

    /// A clause in the current section.
    pub fn found(
        &self,
        label: impl Into<String>,
        text: String,
        span: Range<usize>,
        level: Option<Level>,
    ) -> Found {
        let kind = self.current.as_ref().map_or(Kind::Requirement, |section| section.kind);
        Found {
            label: label.into(),
            kind,
            text,
            span,
            level,
            section: self.current.clone(),
            criterion: None,
        }
    }
}

fn outwards(innermost: Option<&Section>) -> impl Iterator<Item = &Section> {
    std::iter::successors(innermost, |section| section.parent.as_deref())
}

fn slug(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    match words.take(4).collect::<Vec<_>>().join("-") {
        slug if slug.is_empty() => "section".to_owned(),
        slug => slug.to_lowercase(),
    }
}

/// Whether any of these clauses, which are in the document's order, overlaps `span`.
pub(super) fn covers(clauses: &[Found], span: &Range<usize>) -> bool {
    let next = clauses.partition_point(|clause| clause.span.end <= span.start);
    clauses.get(next).is_some_and(|clause| clause.span.start < span.end)
}
