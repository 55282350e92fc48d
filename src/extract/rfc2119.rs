//! The `rfc2119` convention: each sentence that holds a keyword such as MUST.

use std::collections::BTreeMap;
use std::ops::Range;

use super::block::{Block, Body, normal_form, row};
use super::level::Level;
use super::outline::{Found, Outline};
use super::prose::Prose;
use crate::standard::Address;

/// Hexadecimal digits in a label, and in the labels of sentences whose short ones collide.
const DIGITS: usize = 6;
const DIGITS_ON_COLLISION: usize = 16;

/// Words whose full stop ends no sentence.
const ABBREVIATIONS: &[&str] =
    &["e.g", "i.e", "cf", "vs", "viz", "approx", "resp", "incl", "sect", "fig", "a.k.a", "w.r.t"];

/// Words whose full stop ends a sentence only before a capital.
const CLOSING_ABBREVIATIONS: &[&str] = &["etc", "al", "sec", "no", "min", "max", "u.s", ""];

pub(super) fn find(blocks: &[Block]) -> Vec<Found> {
    let mut found = Vec::new();
    search(blocks, &mut Outline::default(), &mut found);
    label(&mut found);
    found
}

fn search(mut blocks: &[Block], outline: &mut Outline, found: &mut Vec<Found>) {
    while let Some((block, later)) = blocks.split_first() {
        blocks = later;
        outline.pass(block);
        match &block.body {
            Body::Paragraph(prose) => {
                for sentence in sentences(prose) {
                    let words = &prose.text[sentence.clone()];
                    let level = Level::of_part(prose, sentence.clone());
                    if level.is_none() || defines_keywords(words) {
                        continue;
                    }
                    let mut span = prose.origin(sentence.clone());
                    let is_last = sentence.end == prose.text.len();
                    let owned = &later[..usize::from(is_last && introduces(words, later.first()))];
                    if let [list] = owned {
                        span.end = list.span.end;
                        blocks = &later[1..];
                    }
                    let level = level.into_iter().chain(Level::of_blocks(owned)).min();
                    found.push(outline.found("", normal_form(words, owned), span, level));
                }
            }
            Body::Table(rows) => {
                for cells in rows.iter().skip(1) {
                    let stating = |cell| Some((Level::of_prose(cell)?, cell));
                    let strongest =
                        cells.iter().filter_map(stating).min_by_key(|(level, _)| *level);
                    if let Some((level, cell)) = strongest {
                        let span = cell.origin(0..cell.text.len());
                        found.push(outline.found("", row(cells), span, Some(level)));
                    }
                }
            }
            _ => block.children().for_each(|inner| search(inner, &mut outline.clone(), found)),
        }
    }
}

/// Whether a sentence is completed by the block after it: anything set off after a colon, or a
/// list after an unfinished sentence.
fn introduces(sentence: &str, next: Option<&Block>) -> bool {
    let sentence = sentence.trim_end_matches(['*', '_']);
    match next.map(|block| &block.body) {
        None | Some(Body::Paragraph(_) | Body::Heading { .. }) => false,
        Some(Body::List(_)) => {
            !sentence.ends_with(['.', '!', '?'])
                || sentence.contains("the following")
                || sentence.contains("as follows")
        }
        Some(_) => sentence.ends_with(':'),
    }
}

/// The customary paragraph that cites RFC 2119 obliges nobody.
fn defines_keywords(sentence: &str) -> bool {
    (sentence.contains("2119") || sentence.contains("BCP 14")) && sentence.contains("interpreted")
}

fn sentences(prose: &Prose) -> Vec<Range<usize>> {
    let text = &prose.text;
    let (mut sentences, mut start, mut word_start) = (Vec::new(), 0, 0);
    for (space, _) in text.match_indices(' ') {
        if !prose.is_opaque(space) && ends_sentence(&text[word_start..space], &text[space + 1..]) {
            sentences.push(start..space);
            start = space + 1;
        }
        word_start = space + 1;
    }
    sentences.push(start..text.len());
    sentences
}

fn ends_sentence(word: &str, after: &str) -> bool {
    let bare = word.trim_end_matches([')', ']', '"', '”', '\'', '’', '*', '_']);
    let Some(stem) = bare.strip_suffix(['.', '!', '?']) else { return false };
    let stem = stem.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let is_doubtful = CLOSING_ABBREVIATIONS.contains(&&*stem) || bare.ends_with("..");
    if bare != word || is_doubtful {
        // `the "." character` and `a, b, etc. MUST` carry on.
        let next = after.split(' ').next().unwrap_or_default();
        let opens = !next.starts_with(|c: char| c.is_lowercase() || c.is_ascii_digit());
        return opens && Level::of_words(next).is_none();
    }
    !ABBREVIATIONS.contains(&&*stem)
}

/// Labels each sentence by its section and a digest of its text, so that its neighbours have no
/// say in it. Only a repeat within one section is told apart by a count.
fn label(found: &mut [Found]) {
    let labelled = |clause: &Found, digits: usize| {
        let digest = hex::encode(Address::of_bytes(clause.text.as_bytes()).as_bytes());
        match &clause.section {
            Some(at) => format!("{}-{}", at.number.as_ref().unwrap_or(&at.slug), &digest[..digits]),
            None => digest[..digits].to_owned(),
        }
    };
    let labels: Vec<_> = (found.iter())
        .map(|clause| (labelled(clause, DIGITS), labelled(clause, DIGITS_ON_COLLISION)))
        .collect();
    let mut users: BTreeMap<&str, BTreeMap<&str, usize>> = BTreeMap::new();
    for (short, long) in &labels {
        users.entry(short).or_default().insert(long, 0);
    }
    for (clause, (short, long)) in found.iter_mut().zip(&labels) {
        let sharing = users.entry(short).or_default();
        let label = if sharing.len() == 1 { short } else { long };
        let count = sharing.entry(long).or_default();
        *count += 1;
        clause.label = if *count == 1 { label.clone() } else { format!("{label}-{count}") };
    }
}
