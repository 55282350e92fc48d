//! Guesses which convention a document follows.

use super::Convention::{self, Heading, Labelled, Marker, Numbered, Rfc2119};
use super::outline::{Found, covers};
use super::{Document, LARGEST_DOCUMENT};

/// Explicit marks are taken as chance when keyword sentences outnumber them by more than this.
const CHANCE_RATIO: usize = 10;

/// The convention that fits `document` best, and how many clauses it finds before any are left
/// out. [`extract`](super::extract) may still refuse them, for a duplicate.
pub fn detect(document: &Document) -> Option<(Convention, usize)> {
    if document.text.len() > LARGEST_DOCUMENT {
        return None;
    }
    let sentences = Rfc2119.find(&Rfc2119.parse(document).ok()?);
    let by_sentence = (!sentences.is_empty()).then_some((Rfc2119, sentences.len()));
    let Ok(blocks) = Labelled.parse(document) else { return by_sentence };
    if let count @ 1.. = super::criterion::fences(&blocks).len() {
        return Some((Convention::Criterion, count));
    }
    // Of equals, `max_by_key` takes the last.
    let explicit = [Heading, Marker, Labelled]
        .map(|convention| (convention, convention.find(&blocks).len()))
        .into_iter()
        .max_by_key(|(_, count)| *count)
        .filter(|(_, count)| *count > 0 && count * CHANCE_RATIO >= sentences.len());
    let items = Numbered.find(&blocks);
    let numbered = holds_the_obligations(&items, &sentences).then_some((Numbered, items.len()));
    match explicit {
        // Kiro has a heading for each requirement, but states it in the numbered criteria below.
        Some((Heading, count)) => numbered.filter(|(_, items)| *items >= count).or(explicit),
        Some(_) => explicit,
        None => numbered.or(by_sentence),
    }
}

/// Any README has a numbered list, so these must hold most of what the document demands.
fn holds_the_obligations(items: &[Found], sentences: &[Found]) -> bool {
    if sentences.is_empty() {
        let demands = |item: &&Found| [" shall ", " must "].iter().any(|w| item.text.contains(w));
        return items.iter().filter(demands).count() * 2 > items.len();
    }
    let inside = sentences.iter().filter(|sentence| covers(items, &sentence.span)).count();
    inside * 3 >= sentences.len() * 2
}
