//! The lines of an RFC's plain text, with its page breaks taken out.

/// A line without its margins. Blank lines are not kept, only noted on the next one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line<'a> {
    pub text: &'a str,
    /// Where `text` starts in the file.
    pub offset: usize,
    pub indent: usize,
    pub starts_paragraph: bool,
}

pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<Line<'_>> = Vec::new();
    let (mut end, mut after_blank, mut after_page, mut header_due) = (0, true, false, false);
    for whole in text.split_inclusive('\n') {
        end += whole.len();
        let unmarked = whole.trim_start_matches(['\u{feff}', '\u{c}']);
        let rest = unmarked.trim_start();
        let (text, indent) = (rest.trim_end(), unmarked.len() - rest.len());
        let ends_page = is_footer(text);
        if ends_page || whole.contains('\u{c}') {
            (after_page, header_due) = (true, true);
        }
        if text.is_empty() || ends_page {
            after_blank = true;
        } else if !(std::mem::take(&mut header_due) && indent == 0 && is_header(text)) {
            let carries_on =
                after_page && lines.last().is_some_and(|last| continues(last, text, indent));
            let starts_paragraph = after_blank && !carries_on;
            lines.push(Line { text, offset: end - rest.len(), indent, starts_paragraph });
            (after_blank, after_page) = (false, false);
        }
    }
    lines
}

/// Whether a page's first line continues the paragraph before it. A page may end anywhere, so
/// only punctuation and margins can tell.
fn continues(last: &Line<'_>, text: &str, indent: usize) -> bool {
    let margin = last.indent + usize::from(bullet(last.text).is_some());
    let is_aligned = last.indent > 0 && indent >= margin;
    let is_open = !last.text.ends_with(['.', ':', '!', '?']);
    is_open && bullet(text).is_none() && (is_aligned || text.starts_with(char::is_lowercase))
}

/// The number of a list item, if it has one, and the width of its marker.
pub(super) fn bullet(line: &str) -> Option<(Option<u64>, usize)> {
    let (marker, rest) = line.split_once(' ')?;
    let width = line.len() - rest.trim_start().len();
    if matches!(marker, "o" | "*" | "-" | "+" | "•") {
        return Some((None, width));
    }
    let counter = marker.trim_start_matches('(').strip_suffix(['.', ')'])?;
    match counter.as_bytes() {
        [letter @ b'a'..=b'z'] => Some((Some(u64::from(letter - b'a') + 1), width)),
        [_] | [_, _] => Some((Some(counter.parse().ok()?), width)),
        _ => None,
    }
}

fn is_footer(line: &str) -> bool {
    let page = line.strip_suffix(']').and_then(|line| line.rsplit_once("[Page "));
    page.is_some_and(|(_, number)| number.chars().all(|c| c.is_ascii_alphanumeric()))
}

fn is_header(line: &str) -> bool {
    line.starts_with("RFC ") || line.starts_with("Internet-Draft") || line.contains("    ")
}
