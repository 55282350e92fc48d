//! Parses an RFC's plain text, in which indentation is the only structure, into blocks.

use std::ops::Range;

use super::block::{Block, Body, DEEPEST_NESTING, Item, TooDeep};
use super::heading::split_number;
use super::level::Level;
use super::pages::{self, Line, bullet};
use super::prose::Prose;

/// Whether a file is laid out as an RFC is. Markdown would read its indented text as code.
pub(super) fn is_plain(path: &str, text: &str) -> bool {
    let is_named_so = path.to_lowercase().ends_with(".txt");
    let is_masthead = |line: &str| line.starts_with("Request for Comments:");
    let is_markdown = |line: &str| ["# ", "## ", "```"].iter().any(|mark| line.starts_with(mark));
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    let has_pages = text.contains('\u{c}') || lines.clone().take(50).any(is_masthead);
    has_pages || (is_named_so && !lines.any(is_markdown))
}

pub(super) fn parse(text: &str) -> Result<Vec<Block>, TooDeep> {
    blocks(&pages::lines(text), 0)
}

fn blocks(mut lines: &[Line<'_>], depth: usize) -> Result<Vec<Block>, TooDeep> {
    let mut blocks: Vec<Block> = Vec::new();
    // The indentation of a paragraph that has just ended in a colon.
    let mut introduced_at = None;
    let mut after_term = false;
    while let Some(first) = lines.first() {
        if depth > DEEPEST_NESTING {
            return Err(TooDeep(span(&lines[..1])));
        }
        let while_next = |holds: &dyn Fn(&Line<'_>) -> bool| {
            1 + lines[1..].iter().take_while(|line| holds(line)).count()
        };
        let (taken, body) = if let Some(level) = heading_level(lines).filter(|_| depth == 0) {
            let taken = while_next(&|line| {
                !line.starts_paragraph && line.indent > 3 && Level::of_words(line.text).is_none()
            });
            (taken, Body::Heading { level, title: prose(&lines[..taken]) })
        } else if let Some((number, width)) = bullet(first.text)
            .or(term(first.text).filter(|_| introduced_at.is_some() || after_term))
        {
            let taken = while_next(&|line| {
                let is_next = bullet(line.text).is_some() || line.starts_paragraph;
                line.indent > first.indent || !is_next
            });
            let item = item(&lines[..taken], number, width, depth)?;
            (taken, Body::List(vec![item]))
        } else if let Some(margin) = introduced_at.filter(|margin| first.indent > *margin) {
            let taken = while_next(&|line| line.indent > margin);
            (taken, Body::Quote(self::blocks(&lines[..taken], depth + 1)?))
        } else {
            let opens_list =
                |pair: &[Line<'_>]| pair[0].text.ends_with(':') && bullet(pair[1].text).is_some();
            let ends = |pair: &[Line<'_>]| pair[1].starts_paragraph || opens_list(pair);
            let taken = 1 + lines.windows(2).take_while(|pair| !ends(pair)).count();
            (taken, paragraph(&lines[..taken]))
        };
        let introduces = matches!(&body, Body::Paragraph(prose) if prose.text.ends_with(':'));
        introduced_at = introduces.then_some(first.indent);
        after_term = matches!(body, Body::List(_)) && bullet(first.text).is_none();
        let span = span(&lines[..taken]);
        match (blocks.last_mut(), body) {
            (Some(Block { span: whole, body: Body::List(items) }), Body::List(more)) => {
                whole.end = span.end;
                items.extend(more);
            }
            (_, body) => blocks.push(Block { span, body }),
        }
        lines = &lines[taken..];
    }
    Ok(blocks)
}

fn item(
    lines: &[Line<'_>],
    number: Option<u64>,
    width: usize,
    depth: usize,
) -> Result<Item, TooDeep> {
    let mut inner = lines.to_vec();
    let first = &mut inner[0];
    first.text = &first.text[width..];
    first.offset += width;
    first.indent += width;
    Ok(Item { span: span(lines), number, blocks: blocks(&inner, depth + 1)? })
}

/// A heading starts in the first column, and is no sentence.
fn heading_level(lines: &[Line<'_>]) -> Option<usize> {
    let Line { text, indent: 0, .. } = lines[0] else { return None };
    if text.ends_with(['.', ',', ':', ';']) || Level::of_words(text).is_some() {
        return None;
    }
    let stands_alone = lines.get(1).is_none_or(|next| next.starts_paragraph);
    match split_number(text) {
        Some((number, _)) => Some(2 + number.matches('.').count().min(DEEPEST_NESTING)),
        None => (stands_alone && bullet(text).is_none() && !text.contains("    ")).then_some(2),
    }
}

/// An entry of a definition list, `Term:  Meaning`, which is an item without a marker.
fn term(line: &str) -> Option<(Option<u64>, usize)> {
    let (term, _) = line.split_once(":  ")?;
    (term.split(' ').count() <= 5).then_some((None, 0))
}

fn paragraph(lines: &[Line<'_>]) -> Body {
    let is_border = |line: &Line<'_>| line.text.contains("+--") || line.text.contains("+==");
    let is_row = |line: &Line<'_>| line.text.starts_with('|') && line.text.ends_with('|');
    let is_drawn = |line: &Line<'_>| is_border(line) || line.text.contains("    ");
    let states_something = lines.iter().any(|line| Level::of_words(line.text).is_some());
    if states_something && lines.iter().all(|line| is_border(line) || is_row(line)) {
        Body::Table(rows(lines.iter().filter(|line| is_row(line))))
    } else if !states_something && lines.iter().any(is_drawn) {
        let margin = lines.iter().map(|line| line.indent).min().unwrap_or(0);
        let code = lines.iter().map(|line| " ".repeat(line.indent - margin) + line.text + "\n");
        Body::Code { info: String::new(), code: code.collect() }
    } else {
        Body::Paragraph(prose(lines))
    }
}

/// A line whose first cell is blank continues the row above it.
fn rows<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> Vec<Vec<Prose>> {
    let mut rows: Vec<Vec<Prose>> = Vec::new();
    for line in lines {
        let cells: Vec<&str> = line.text[1..].split_terminator('|').collect();
        if rows.is_empty() || cells.first().is_some_and(|cell| !cell.trim().is_empty()) {
            rows.push(Vec::new());
        }
        let Some(row) = rows.last_mut() else { continue };
        row.resize_with(row.len().max(cells.len()), Prose::default);
        let mut offset = line.offset + 1;
        for (prose, cell) in row.iter_mut().zip(cells) {
            prose.push_words(cell, offset);
            prose.push_space();
            offset += cell.len() + 1;
        }
    }
    rows
}

fn prose(lines: &[Line<'_>]) -> Prose {
    let mut prose = Prose::default();
    // An aside has a bar down its left side.
    let bar = usize::from(lines.iter().all(|line| line.text.starts_with('|')));
    for line in lines {
        // The RFC tools wrap after a hyphen inside a word, but "one- and two-way" has a space.
        let in_word =
            prose.text.strip_suffix('-').is_some_and(|s| s.ends_with(char::is_alphanumeric));
        let words = line.text[bar..].trim_start();
        if !in_word || matches!(words.split(' ').next(), Some("and" | "or")) {
            prose.push_space();
        }
        prose.push_words(words, line.offset + line.text.len() - words.len());
    }
    prose
}

fn span(lines: &[Line<'_>]) -> Range<usize> {
    let last = lines[lines.len() - 1];
    lines[0].offset..last.offset + last.text.len()
}
