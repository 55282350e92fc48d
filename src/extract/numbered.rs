//! The `numbered` convention: the items of numbered lists, as Kiro and SemVer write them.

use std::collections::BTreeMap;

use super::block::{Block, Body, Item, normal_form};
use super::level::Level;
use super::outline::{Found, Outline};
use crate::standard::Kind;

pub(super) fn find(blocks: &[Block]) -> Vec<Found> {
    let has_keyword = |block: &Block| Level::of_blocks(std::slice::from_ref(block)).is_some();
    let uses_keywords = blocks.iter().any(|block| items(block).is_some() && has_keyword(block));
    let (mut outline, mut found) = (Outline::default(), Vec::new());
    // The highest number so far under each prefix.
    let mut highest: BTreeMap<String, u64> = BTreeMap::new();
    for block in blocks {
        outline.pass(block);
        let Some(items) = items(block) else { continue };
        // Beside lists of keyword sentences, a list without one is a summary or a recipe.
        if uses_keywords && !has_keyword(block) && !is_headed_as_clauses(&outline) {
            continue;
        }
        let numbers = numbers(items);
        let first = numbers.first().copied().unwrap_or(1);
        let is_taken = |prefix: &str| highest.get(prefix).filter(|&&last| last >= first).copied();
        let prefix = match (outline.sections().find_map(|s| s.number.as_ref()), &outline.current) {
            (Some(number), _) => format!("{number}."),
            (None, Some(section)) if is_taken("").is_some() => format!("{}.", section.slug),
            (None, _) => String::new(),
        };
        // A second list under one prefix counts on from the first.
        let shift = is_taken(&prefix).map_or(0, |last| last + 1 - first);
        for (item, number) in items.iter().zip(numbers) {
            highest.insert(prefix.clone(), number + shift);
            let (label, text) =
                (format!("{prefix}{}", number + shift), normal_form("", &item.blocks));
            found.push(outline.found(
                label,
                text,
                item.span.clone(),
                Level::of_blocks(&item.blocks),
            ));
        }
    }
    found
}

fn items(block: &Block) -> Option<&[Item]> {
    match &block.body {
        Body::List(items) if items.first()?.number.is_some() => Some(items),
        _ => None,
    }
}

fn is_headed_as_clauses(outline: &Outline) -> bool {
    outline.sections().any(|section| section.announces_clauses)
        || outline.current.as_ref().is_some_and(|section| section.kind != Kind::Requirement)
}

/// The numbers as written if they rise, so that a gap survives; otherwise as they are displayed.
fn numbers(items: &[Item]) -> Vec<u64> {
    let written: Vec<u64> = items.iter().filter_map(|item| item.number).collect();
    if written.is_sorted_by(|earlier, later| earlier < later) {
        return written;
    }
    (written[0]..).take(items.len()).collect()
}
