//! The `marker` convention: `r[id]` at the start of a paragraph, as tracey and the Rust
//! reference write it.

use super::block::{Block, Body, normal_form, span_of};
use super::level::Level;
use super::outline::{Found, Outline};

pub(super) fn find(blocks: &[Block]) -> Vec<Found> {
    let mut found = Vec::new();
    search(blocks, &mut Outline::default(), &mut found);
    found
}

fn search(blocks: &[Block], outline: &mut Outline, found: &mut Vec<Found>) {
    for (index, block) in blocks.iter().enumerate() {
        outline.pass(block);
        if let Some((label, lead)) = marker(block) {
            let later = &blocks[index + 1..];
            let owned = later.iter().position(ends_clause).unwrap_or(later.len());
            let text = normal_form(lead, &later[..owned]);
            // A marker right before a heading or another marker only names a section.
            if !text.is_empty() || later.is_empty() {
                let whole = &blocks[index..=index + owned];
                found.push(outline.found(label, text, span_of(whole), Level::of_blocks(whole)));
            }
        }
        block.children().for_each(|inner| search(inner, &mut outline.clone(), found));
    }
}

fn ends_clause(block: &Block) -> bool {
    match &block.body {
        Body::Heading { .. } => true,
        Body::Paragraph(_) => marker(block).is_some(),
        _ => block.children().next().and_then(<[Block]>::first).is_some_and(ends_clause),
    }
}

/// The id of the marker that opens a paragraph, and the words after it.
pub(super) fn marker(block: &Block) -> Option<(&str, &str)> {
    let Body::Paragraph(prose) = &block.body else { return None };
    let (prefix, rest) = prose.text.split_once('[')?;
    let (inside, after) = rest.split_once(']')?;
    // Tracey allows `key=value` attributes after the id.
    let mut parts = inside.split(' ');
    let id = parts.next().filter(|id| id.starts_with(char::is_alphanumeric))?;
    let well_formed = prefix.starts_with(|c: char| c.is_ascii_lowercase())
        && prefix.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
        && id.chars().all(|c| c.is_alphanumeric() || "._-+\\".contains(c))
        && parts.all(|attribute| attribute.contains('='))
        && (after.is_empty() || after.starts_with(' '));
    // A paragraph may well open with "buffer[i] is", so other prefixes need a second sign.
    let has_own_line = prose.first_line().len() + after.len() == prose.text.len();
    let is_meant = prefix == "r" || has_own_line || id.contains('.');
    (well_formed && is_meant).then(|| (id, after.trim_start()))
}
