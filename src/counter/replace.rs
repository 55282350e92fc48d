//! Counter-artifacts written as `find` and `replace`, and the nearest match when text is not found.

use memchr::memmem;

use super::edit::line_of;
use super::plain::{Blanks, Plain};
use super::{Edit, Inapplicable, Sources, path};

const SHOWN_LINES: usize = 8;
const SHOWN_CHARACTERS: usize = 160;

pub(super) fn resolve(
    file: &str,
    find: &str,
    replace: &str,
    sources: &dyn Sources,
) -> Result<Edit, Inapplicable> {
    let source = path::read(file, sources)?;
    for blanks in [Blanks::Kept, Blanks::Dropped] {
        let plain = Plain::new(&source, blanks);
        let pattern = Plain::new(find.as_bytes(), blanks).text;
        if pattern.is_empty() {
            return Err(Inapplicable::because("`find` is empty; give it the text to replace"));
        }
        let Some(first) = memmem::find(&plain.text, &pattern) else { continue };
        // Searching from the next byte finds overlapping matches too.
        if let Some(second) = memmem::find(&plain.text[first + 1..], &pattern) {
            let lines = [first, first + 1 + second].map(|at| line_of(&plain.text, at));
            return Err(Inapplicable {
                reason: format!(
                    "`find` matches more than once in {file}, on lines {} and {}; add surrounding text to single one out",
                    lines[0], lines[1]
                ),
                nearest: Some(lines.map(|line| excerpt(file, &plain.text, line, 1)).join("\n")),
            });
        }
        let replacement = Plain::new(replace.as_bytes(), blanks).text;
        return Edit::in_file(
            file,
            plain.splice(first..first + pattern.len(), &replacement),
            sources,
        );
    }
    Err(Inapplicable {
        reason: format!(
            "`find` matches nowhere in {file}; copy the text from the file as it is today"
        ),
        nearest: nearest(file, &Plain::new(&source, Blanks::Kept).text, find.as_bytes()),
    })
}

/// The lines of `text` that are most like `wanted`.
pub(super) fn nearest(file: &str, text: &[u8], wanted: &[u8]) -> Option<String> {
    let wanted: Vec<_> =
        wanted.trim_ascii().split(|&byte| byte == b'\n').take(SHOWN_LINES).map(pairs).collect();
    let lines: Vec<_> = text.split(|&byte| byte == b'\n').map(pairs).collect();
    // Holding the wanted text counts for more than holding nothing else: it may be part of a line.
    let likeness = |(wanted, line): (&Vec<[u8; 2]>, &Vec<[u8; 2]>)| {
        let shared = wanted.iter().filter(|pair| line.binary_search(pair).is_ok()).count();
        1000 * shared + 999 * shared / line.len().max(1)
    };
    let scores = (0..lines.len())
        .map(|at| (wanted.iter().zip(&lines[at..]).map(likeness).sum::<usize>(), at));
    let (score, at) = scores.rev().max_by_key(|&(score, _)| score)?;
    (score > 0).then(|| excerpt(file, text, at + 1, wanted.len()))
}

/// The distinct pairs of neighbouring bytes in a line, blanks aside, sorted.
fn pairs(line: &[u8]) -> Vec<[u8; 2]> {
    let bytes = line.iter().copied().filter(|byte| !byte.is_ascii_whitespace());
    let mut pairs: Vec<_> = bytes.clone().zip(bytes.skip(1)).map(<[u8; 2]>::from).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// `count` lines from line `first` on, each as `file:line: text`.
pub(super) fn excerpt(file: &str, text: &[u8], first: usize, count: usize) -> String {
    let lines = (1..).zip(text.split(|&byte| byte == b'\n')).skip(first - 1).take(count);
    let shown = lines.map(|(number, line): (usize, _)| {
        let line: String = String::from_utf8_lossy(line).chars().take(SHOWN_CHARACTERS).collect();
        format!("{file}:{number}: {}", line.trim_end())
    });
    shown.collect::<Vec<_>>().join("\n")
}
