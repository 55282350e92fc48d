//! The `labelled` convention: a list item that opens with a bold label.

use super::block::{Block, Body, Item, normal_form};
use super::level::Level;
use super::outline::{Found, Outline};
use super::prose::Prose;

pub(super) fn find(blocks: &[Block]) -> Vec<Found> {
    let (mut outline, mut found) = (Outline::default(), Vec::new());
    for block in blocks {
        outline.pass(block);
        search(block, &outline, &mut found);
    }
    found
}

fn search(block: &Block, outline: &Outline, found: &mut Vec<Found>) {
    let Body::List(items) = &block.body else {
        return block.children().flatten().for_each(|inner| search(inner, outline, found));
    };
    for item in items {
        match clause(item, outline) {
            Some(clause) => found.push(clause),
            None => item.blocks.iter().for_each(|inner| search(inner, outline, found)),
        }
    }
}

fn clause(item: &Item, outline: &Outline) -> Option<Found> {
    let (Block { body: Body::Paragraph(prose), .. }, nested) = item.blocks.split_first()? else {
        return None;
    };
    let (label, lead) = split_label(prose)?;
    let level = Level::of_blocks(&item.blocks);
    Some(outline.found(label, normal_form(&lead, nested), item.span.clone(), level))
}

/// The label, and the words after it. A title inside the bold run is part of those words.
fn split_label(prose: &Prose) -> Option<(&str, String)> {
    let (bold, after) = prose.text.split_at(prose.bold_lead?);
    let bold = bold.get(2..bold.len() - 2)?;
    let (token, title) = bold.split_at(bold.find([' ', '—']).unwrap_or(bold.len()));
    let label = token.trim_end_matches([':', '.']);
    let is_set_off = label != token || without_separator(title) != title.trim_start();
    if !label.contains(|c: char| c.is_ascii_digit()) || !(title.is_empty() || is_set_off) {
        return None;
    }
    let lead = match without_separator(title) {
        "" => without_separator(after).to_owned(),
        title => format!("{title}{after}"),
    };
    Some((label.trim_matches('`'), lead))
}

/// `text` without the punctuation that sets a label off. The sign of `-1` is not such.
pub(super) fn without_separator(text: &str) -> &str {
    let text = text.trim_start();
    let spaced = ["--", "-", "–", ":", "."].iter().find_map(|separator| {
        text.strip_prefix(separator).filter(|rest| rest.is_empty() || rest.starts_with(' '))
    });
    spaced.or_else(|| text.strip_prefix('—')).unwrap_or(text).trim_start()
}
