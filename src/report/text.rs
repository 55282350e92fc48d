//! Users' text and figures, made safe and short enough to print.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use similar::{ChangeTag, TextDiff};

use crate::standard::{Energy, Provenance};

/// Something that went well.
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
/// Something that falls short.
pub const WEAK: Style = AnsiColor::Yellow.on_default().bold();
/// Something that is wrong.
pub const BAD: Style = AnsiColor::Red.on_default().bold();
/// Advice.
pub const HINT: Style = AnsiColor::Cyan.on_default().bold();
/// A name.
pub const NAME: Style = Style::new().bold();
/// A detail.
pub const DIM: Style = Style::new().dimmed();
const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();

/// Text on one line that neither a terminal nor a CI runner takes for a command.
pub fn inert(text: &str) -> String {
    defused(&visible(text))
}

/// Text on one line, with what cannot be seen or would reorder its neighbours spelled out.
pub fn visible(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\t' => safe.push(' '),
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => {
                safe.extend(character.escape_unicode());
            }
            _ if character.is_control() => safe.extend(character.escape_default()),
            _ => safe.push(character),
        }
    }
    safe
}

/// Breaks what a CI runner would obey: `##[…]` anywhere in a line, and `::…` at its start.
pub fn defused(text: &str) -> String {
    let text = text.replace("##[", "##\\[").replace("##vso[", "##vso\\[");
    let defuse = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen("::", "\\::", 1),
        false => line.to_owned(),
    };
    text.split_inclusive('\n').map(defuse).collect()
}

/// Text of several lines, each of them [`inert`].
pub fn inert_lines(text: &str) -> String {
    text.lines().map(inert).collect::<Vec<_>>().join("\n")
}

/// At most `limit` lines of text behind a margin, coloured if it is a diff.
pub fn quoted(text: &str, indent: usize, limit: usize, is_diff: bool) -> String {
    let text = text.trim_matches(['\r', '\n']);
    let mut block = String::new();
    for line in text.lines().take(limit) {
        let style = match line.as_bytes().first() {
            Some(b'-') if is_diff => REMOVED,
            Some(b'+') if is_diff => ADDED,
            _ => Style::new(),
        };
        let line = inert(&line.replace('\t', "    "));
        let _ = writeln!(block, "{:indent$}{DIM}|{DIM:#} {style}{line}{style:#}", "");
    }
    if let hidden @ 1.. = text.lines().count().saturating_sub(limit) {
        let _ = writeln!(block, "{:indent$}{DIM}| … {}{DIM:#}", "", count(hidden, "more line"));
    }
    block
}

/// The runs of words that two wordings share, and those that only one of them has.
pub fn word_runs(old: &str, new: &str) -> Vec<(ChangeTag, String)> {
    let mut runs: Vec<(ChangeTag, String)> = Vec::new();
    for change in TextDiff::from_words(old, new).iter_all_changes() {
        match runs.last_mut() {
            Some((tag, words)) if *tag == change.tag() => words.push_str(change.value()),
            _ => runs.push((change.tag(), change.value().to_owned())),
        }
    }
    runs
}

/// The change from one wording to another, as `[-old-]{+new+}`, in colour if asked.
pub fn word_diff(old: &str, new: &str, coloured: bool) -> String {
    let (removed, added) = if coloured { (REMOVED, ADDED) } else { Default::default() };
    let mark = |(tag, words): (ChangeTag, String)| match tag {
        ChangeTag::Equal => words,
        ChangeTag::Delete => format!("{removed}[-{words}-]{removed:#}"),
        ChangeTag::Insert => format!("{added}{{+{words}+}}{added:#}"),
    };
    word_runs(old, new).into_iter().map(mark).collect()
}

/// An energy figure with its provenance, and no more digits than that supports.
pub fn energy(energy: Energy) -> String {
    let (digits, prefix, provenance) = match energy.provenance {
        Provenance::Guessed => (2, "about ", "a guess"),
        Provenance::Modelled => (3, "", "modelled"),
        Provenance::Measured => (4, "", "measured"),
    };
    format!("{prefix}{} ({provenance})", joules(energy.microjoules, digits))
}

fn joules(microjoules: u64, digits: u32) -> String {
    let length = |number: u128| number.checked_ilog10().unwrap_or(0) + 1;
    let step = 10u128.pow(length(microjoules.into()).saturating_sub(digits));
    let rounded = (u128::from(microjoules) + step / 2) / step * step;
    let units = ["µJ", "mJ", "J", "kJ", "MJ"];
    let scale = ((length(rounded) - 1) / 3).min(4);
    format!("{} {}", rounded as f64 / 1000f64.powi(scale as i32), units[scale as usize])
}

/// A line of a result, with its heading set as cargo sets its verbs.
pub fn row(heading: &str, text: &str) -> String {
    format!("{NAME}{heading:>12}{NAME:#} {}\n", inert(text))
}

/// A number and its noun, such as `2 checks`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `most` characters of a text, and a mark if there were more.
pub fn clipped(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// A text's pieces, each with whether it stood between a pair of backticks.
pub fn code_spans(text: &str) -> impl Iterator<Item = (bool, &str)> {
    let paired = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    [false, true].into_iter().cycle().zip(text.split(move |mark| paired && mark == '`'))
}

/// A word as an argument that a shell passes on unchanged.
pub fn argument(word: &str) -> String {
    let plain = |character: char| character.is_alphanumeric() || "-_.+:/=,@".contains(character);
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_workflow_commands_are_defused() {
        assert_eq!(inert("a\u{1b}[2J\u{9b}b\r\nc"), r"a\u{1b}[2J\u{9b}b\r c");
        assert_eq!(inert("  ::error::x ##[group]"), r"  \::error::x ##\[group]");
        assert_eq!(inert("tests::naïve"), "tests::naïve");
    }

    #[test]
    fn a_guess_has_two_digits_and_says_so() {
        let shown = |microjoules, provenance| energy(Energy { microjoules, provenance });
        assert_eq!(shown(1_849_999, Provenance::Guessed), "about 1.8 J (a guess)");
        assert_eq!(shown(996_000, Provenance::Guessed), "about 1 J (a guess)");
        assert_eq!(shown(123_456, Provenance::Guessed), "about 120 mJ (a guess)");
        assert_eq!(shown(1_849_499, Provenance::Measured), "1.849 J (measured)");
        assert_eq!(shown(0, Provenance::Modelled), "0 µJ (modelled)");
    }

    #[test]
    fn a_word_diff_marks_only_what_changed() {
        assert_eq!(
            word_diff("at most 64 bytes", "at most 32 bytes", false),
            "at most [-64-]{+32+} bytes"
        );
    }
}
