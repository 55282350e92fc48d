//! The `heading` convention: a heading for each requirement, as OpenSpec and OpenFeature write it.

use super::block::{Block, Body, normal_form, span_of};
use super::labelled::without_separator;
use super::level::Level;
use super::outline::{Found, Outline};
use crate::standard::Kind;

/// Splits a heading into a label and any words that belong to the clause.
type Splitter = fn(&str) -> Option<(&str, &str)>;

pub(super) fn find(blocks: &[Block]) -> Vec<Found> {
    // "SHA-256" looks like an identifier too, so that form counts only where the other is absent.
    let named = search(blocks, named);
    if named.is_empty() { search(blocks, identified) } else { named }
}

fn search(blocks: &[Block], split: Splitter) -> Vec<Found> {
    let (mut outline, mut found) = (Outline::default(), Vec::new());
    let mut condition: Option<(usize, String)> = None;
    for (index, block) in blocks.iter().enumerate() {
        let Body::Heading { level, title } = &block.body else { continue };
        outline.pass(block);
        condition.take_if(|(above, _)| *above >= *level);
        let later = &blocks[index + 1..];
        if title.text.starts_with("Condition ") {
            let stated = leading_quote(later).map(|quote| normal_form("", quote));
            condition = stated.map(|stated| (*level, stated));
        }
        let Some((label, lead)) = split(&title.text) else { continue };
        let ends = |block: &Block| match &block.body {
            Body::Heading { level: next, title } => next <= level || split(&title.text).is_some(),
            _ => false,
        };
        let whole = &blocks[index..=index + later.iter().position(ends).unwrap_or(later.len())];
        let body = &whole[1..];
        // Under a bare number, a quoted statement is the requirement and the rest is commentary.
        let is_bare_number = lead.is_empty() && is_identifier(label);
        let quoted = leading_quote(body).filter(|quote| Level::of_blocks(quote).is_some());
        let stated = quoted.filter(|_| is_bare_number).unwrap_or(body);
        let text = match (normal_form(lead, stated), &condition) {
            (text, Some((_, condition))) if !text.is_empty() => format!("{condition} {text}"),
            (text, _) => text,
        };
        let level = Level::of_blocks(stated).or(Level::of_prose(title));
        // A requirement's own name says nothing about its kind.
        let above = outline.current.as_ref().and_then(|section| section.parent.as_ref());
        let kind = above.map_or(Kind::Requirement, |section| section.kind);
        found.push(Found { kind, ..outline.found(label, text, span_of(whole), level) });
    }
    found
}

fn leading_quote(blocks: &[Block]) -> Option<&[Block]> {
    match &blocks.iter().find(|block| !block.is_badge())?.body {
        Body::Quote(quote) => Some(quote),
        _ => None,
    }
}

/// "Requirement: Name", "Requirement 3.1: Title" or "Conditional Requirement 3.1.1".
fn named(title: &str) -> Option<(&str, &str)> {
    let title = title.strip_prefix("Conditional ").unwrap_or(title);
    let (word, rest) = title.split_at_checked("requirement".len())?;
    if !word.eq_ignore_ascii_case("requirement") {
        return None;
    }
    match rest.strip_prefix(':') {
        Some(name) => Some((name.trim_start(), "")).filter(|(name, _)| !name.is_empty()),
        None => leading_identifier(rest.strip_prefix(' ')?),
    }
}

/// "REQ-001: Title" or "S1".
fn identified(title: &str) -> Option<(&str, &str)> {
    leading_identifier(title).filter(|(label, _)| {
        label.starts_with(|c: char| c.is_ascii_uppercase())
            && !label.chars().take_while(|c| !c.is_ascii_digit()).any(char::is_lowercase)
    })
}

/// A first word that holds a digit, and the words after it.
pub(super) fn leading_identifier(text: &str) -> Option<(&str, &str)> {
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    let word = word.trim_end_matches([':', '.']);
    is_identifier(word).then(|| (word, without_separator(rest)))
}

fn is_identifier(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
        && word.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
}

/// The number of a section and its title without it: "4.1. Streams", "Requirement 2: Login",
/// "Appendix A. Code".
pub(super) fn split_number(title: &str) -> Option<(&str, &str)> {
    if let Some(rest) = title.strip_prefix("Appendix ") {
        let (letter, rest) = rest.split_once(' ').unwrap_or((rest, ""));
        let letter = letter.trim_end_matches([':', '.']);
        return (letter.len() == 1).then(|| (letter, without_separator(rest)));
    }
    let is_set_off = |label: &str| title[label.len()..].starts_with([':', '.']);
    named(title)
        .filter(|(label, _)| is_identifier(label))
        .or_else(|| identified(title).filter(|(label, _)| is_set_off(label)))
        .or_else(|| leading_identifier(title).filter(|(number, _)| is_dotted_number(number)))
}

fn is_dotted_number(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_digit() || c == '.')
}
