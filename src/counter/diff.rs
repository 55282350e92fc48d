//! Describes an edit from its splices: the unified diff, and the panics that it adds.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem, memrchr_iter};

use super::Sources;
use super::edit::{Change, Splice, line_of, spliced};

const CONTEXT_LINES: usize = 3;
const MAX_DIFF_BYTES: usize = 8 * 1024;
/// Past this size a window is shown as removed and added whole, because diffing is quadratic at worst.
const MAX_COMPARED_BYTES: usize = 32 * 1024;
const PANICS: [&str; 4] = ["panic!", "todo!", "unreachable!", "unimplemented!"];

/// The diff, and the file and line of each added panic.
pub(super) fn describe(
    changes: &BTreeMap<String, Change>,
    sources: &dyn Sources,
) -> (String, BTreeSet<(String, usize)>) {
    let mut diff = String::new();
    let mut panics = BTreeSet::new();
    for (file, change) in changes {
        let (from, to) = match change {
            Change::Write { from, .. } => (from.as_ref(), Some(file)),
            Change::Delete => (Some(file), None),
        };
        let source = from.and_then(|from| sources.read(from)).unwrap_or_default();
        let everything = [Splice { start: 0, end: source.len(), text: Vec::new() }];
        let splices = match change {
            Change::Write { splices, .. } => splices.as_slice(),
            Change::Delete => &everything,
        };
        let name = |side, path: Option<&String>| {
            path.map_or("/dev/null".to_owned(), |path| format!("{side}/{path}"))
        };
        diff += &format!("--- {}\n+++ {}\n", name("a", from), name("b", to));

        let (mut at, mut old_line, mut new_line) = (0, 0, 0);
        for (window, splices) in windows(&source, splices) {
            let skipped = newlines(&source[at..window.start]);
            (old_line, new_line) = (old_line + skipped, new_line + skipped);
            let (old, new) = (&source[window.clone()], spliced(&source, window.clone(), splices));
            if diff.len() <= MAX_DIFF_BYTES {
                write_hunks(&mut diff, old, &new, old_line, new_line);
            }
            let added = added_panics(&source, window.start, splices, &new);
            panics.extend(
                added.into_iter().map(|offset| (file.clone(), new_line + line_of(&new, offset))),
            );
            (at, old_line, new_line) =
                (window.end, old_line + newlines(old), new_line + newlines(&new));
        }
    }
    if diff.len() > MAX_DIFF_BYTES {
        let last_line_end = memchr::memrchr(b'\n', &diff.as_bytes()[..MAX_DIFF_BYTES]);
        diff.truncate(last_line_end.map_or(0, |end| end + 1));
        diff += "[the rest of the diff is left out]\n";
    }
    diff.shrink_to_fit();
    (diff, panics)
}

fn newlines(text: &[u8]) -> usize {
    memchr_iter(b'\n', text).count()
}

/// Runs of whole lines that hold the splices and their context, each with its splices.
fn windows<'e>(source: &[u8], splices: &'e [Splice]) -> Vec<(Range<usize>, &'e [Splice])> {
    let mut windows: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    for (index, splice) in splices.iter().enumerate() {
        let (Some(before), Some(after)) = (source.get(..splice.start), source.get(splice.end..))
        else {
            break;
        };
        let start = memrchr_iter(b'\n', before).nth(CONTEXT_LINES).map_or(0, |at| at + 1);
        let end = memchr_iter(b'\n', after)
            .nth(CONTEXT_LINES)
            .map_or(source.len(), |at| splice.end + at + 1);
        match windows.last_mut() {
            Some((window, held)) if start <= window.end => {
                (window.end, held.end) = (end, index + 1)
            }
            _ => windows.push((start..end, index..index + 1)),
        }
    }
    windows.into_iter().map(|(window, held)| (window, &splices[held])).collect()
}

/// Writes the hunks of one window, which has `old_line` and `new_line` lines above it.
fn write_hunks(diff: &mut String, old: &[u8], new: &[u8], old_line: usize, new_line: usize) {
    if old.len() + new.len() > MAX_COMPARED_BYTES {
        let lines = |text| <[u8]>::split_inclusive(text, |&byte| byte == b'\n');
        let (removed, added) = (lines(old).count(), lines(new).count());
        *diff += &format!(
            "@@ -{},{removed} +{},{added} @@\n",
            old_line + removed.min(1),
            new_line + added.min(1)
        );
        lines(old).for_each(|line| write_line(diff, '-', line));
        lines(new).for_each(|line| write_line(diff, '+', line));
        return;
    }
    for hunk in diffy::create_patch_bytes(old, new).hunks() {
        let (old, new) = (hunk.old_range(), hunk.new_range());
        *diff += &format!(
            "@@ -{},{} +{},{} @@\n",
            old_line + old.start(),
            old.len(),
            new_line + new.start(),
            new.len()
        );
        for line in hunk.lines() {
            match line {
                diffy::Line::Context(text) => write_line(diff, ' ', text),
                diffy::Line::Delete(text) => write_line(diff, '-', text),
                diffy::Line::Insert(text) => write_line(diff, '+', text),
            }
        }
    }
}

fn write_line(diff: &mut String, sign: char, line: &[u8]) {
    if diff.len() > MAX_DIFF_BYTES {
        return;
    }
    let text = String::from_utf8_lossy(line);
    diff.push(sign);
    *diff += text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
    *diff += if line.ends_with(b"\n") { "\n" } else { "\n\\ No newline at end of file\n" };
}

/// Where in `new`, the edited window that began at `start`, a splice wrote a panic that it did not remove.
fn added_panics(source: &[u8], start: usize, splices: &[Splice], new: &[u8]) -> Vec<usize> {
    let mut added = Vec::new();
    let (mut old_at, mut new_at) = (start, 0);
    for splice in splices {
        new_at += splice.start - old_at;
        let written = new_at..new_at + splice.text.len();
        for name in PANICS {
            let around = written.start.saturating_sub(name.len() - 1)
                ..new.len().min(written.end + name.len() - 1);
            for at in memmem::find_iter(&new[around.clone()], name).map(|at| at + around.start) {
                let ends_a_name = new[..at]
                    .last()
                    .is_some_and(|&byte| byte == b'_' || byte.is_ascii_alphanumeric());
                let call = &new[at..memchr(b')', &new[at..]).map_or(new.len(), |end| at + end + 1)];
                let replaced = splice.start.saturating_sub(name.len() - 1)
                    ..source.len().min(splice.end + call.len() - 1);
                if !ends_a_name && memmem::find(&source[replaced], call).is_none() {
                    added.push(at);
                }
            }
        }
        (old_at, new_at) = (splice.end, written.end);
    }
    added
}
