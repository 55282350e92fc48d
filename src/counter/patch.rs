//! Counter-artifacts written as patches. diffy parses them; where a hunk goes is decided here.

use std::collections::BTreeMap;

use diffy::patch_set::{FileMode, FileOperation, FilePatch, ParseOptions, PatchSet};
use diffy::{Hunk, Line};

use super::edit::{Change, Splice};
use super::plain::{Blanks, Plain};
use super::replace::{excerpt, nearest};
use super::{Edit, Inapplicable, Sources, path};

type Hunks<'p> = &'p [Hunk<'p, [u8]>];

/// One way to read a patch's paths: from which folder, and after dropping how many leading parts.
#[derive(Clone, Copy)]
struct Reading<'a> {
    base: &'a str,
    strip: usize,
}

/// A patch that does not apply. If only a file was missing, another reading of its paths may.
struct Failure {
    found_its_files: bool,
    why: Inapplicable,
}

pub(super) fn resolve(file: &str, base: &str, sources: &dyn Sources) -> Result<Edit, Inapplicable> {
    let saved = path::read(file, sources)?;
    let malformed = |cause: &str| {
        Inapplicable::because(format!("{file} {cause}; make it again with `git diff`"))
    };
    if saved.starts_with(b"\xff\xfe") || saved.starts_with(b"\xfe\xff") {
        return Err(Inapplicable::because(format!("{file} is saved as UTF-16; save it as UTF-8")));
    }
    let mut text = Plain::new(&saved, Blanks::Kept).text;
    // Editors drop the final newline, and the blank context lines before it. Spare ones are ignored.
    text.extend_from_slice(b"\n\n\n\n");
    let is_git = lines(&text).any(|line| line.starts_with(b"diff --git "));
    let options = if is_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
    let patches: Vec<_> = PatchSet::parse_bytes(&text, options)
        .collect::<Result<_, _>>()
        .map_err(|error| malformed(&format!("is not a valid patch ({error})")))?;
    let is_link = |patch: &FilePatch<[u8]>| {
        [patch.old_mode(), patch.new_mode()]
            .iter()
            .any(|mode| matches!(mode, Some(FileMode::Symlink | FileMode::Gitlink)))
    };
    if patches.iter().any(|patch| patch.patch().is_binary() || is_link(patch)) {
        return Err(Inapplicable::because(format!(
            "{file} changes a binary file, a symlink or a submodule; keep only its changes to text"
        )));
    }
    if let Some(line) = first_unread_line(&text, patches.iter().flat_map(hunks)) {
        return Err(malformed(&format!(
            "has a line, {line}, that its hunk headers do not account for"
        )));
    }

    let mut failures = Vec::new();
    for reading in readings(&patches, base) {
        match changes(&patches, reading, sources) {
            Ok(changes) => return Edit::new(changes, sources),
            Err(failure) => failures.push(failure),
        }
    }
    let most_telling = failures.into_iter().min_by_key(|failure| !failure.found_its_files);
    Err(most_telling.map_or_else(|| malformed("names no file"), |failure| failure.why))
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

fn hunks<'p>(patch: &'p FilePatch<'p, [u8]>) -> Hunks<'p> {
    patch.patch().as_text().map_or(&[], |text| text.hunks())
}

/// diffy stops reading a hunk when its counts are met, and would apply half of a hand-edited patch.
fn first_unread_line<'p>(
    text: &[u8],
    mut hunks: impl Iterator<Item = &'p Hunk<'p, [u8]>>,
) -> Option<usize> {
    let mut lines = (1..).zip(lines(text)).filter(|(_, line)| !line.starts_with(b"\\")).peekable();
    while let Some((number, line)) = lines.next() {
        if !line.starts_with(b"@@ -") {
            continue;
        }
        let Some(hunk) = hunks.next() else { return Some(number) };
        lines.by_ref().take(hunk.lines().len()).for_each(drop);
        while lines.next_if(|(_, line)| line.starts_with(b" ") || *line == b"\n").is_some() {}
        let &(number, next) = lines.peek()?;
        let opens_file_or_signature = next.starts_with(b"--- ") || next.trim_ascii_end() == b"--";
        if matches!(next, [b'+' | b'-', ..]) && !opens_file_or_signature {
            return Some(number);
        }
    }
    None
}

/// The paths before and after; `None` for a file that does not exist on that side.
fn sides(operation: &FileOperation<[u8]>) -> [Option<String>; 2] {
    let sides = match operation {
        FileOperation::Create(to) => [None, Some(to)],
        FileOperation::Delete(from) => [Some(from), None],
        FileOperation::Modify { original: from, modified: to }
        | FileOperation::Rename { from, to }
        | FileOperation::Copy { from, to } => [Some(from), Some(to)],
    };
    sides.map(|side| side.map(|path| String::from_utf8_lossy(path).trim_end().to_owned()))
}

/// The readings to try, likeliest first.
fn readings<'a>(patches: &[FilePatch<[u8]>], base: &'a str) -> Vec<Reading<'a>> {
    let named =
        patches.iter().map(FilePatch::operation).filter(|it| !it.is_rename() && !it.is_copy());
    let paths: Vec<String> = named.flat_map(sides).flatten().collect();
    let prefixed = paths.iter().all(|path| path.as_bytes().get(1) == Some(&b'/'));
    let mut readings = Vec::new();
    let has_git_prefixes =
        paths.iter().all(|path| path.starts_with("a/") || path.starts_with("b/"));
    let strips: &[usize] = match (has_git_prefixes, prefixed) {
        (true, _) => &[1],
        (_, true) => &[1, 0],
        _ => &[0, 1],
    };
    for &strip in strips {
        let from_root = paths.iter().all(|path| path::is_under(stripped(path, strip), base));
        let bases = if from_root && !paths.is_empty() { ["", base] } else { [base, ""] };
        readings.extend(bases.map(|base| Reading { base, strip }));
    }
    readings.dedup_by_key(|reading| (reading.base, reading.strip));
    readings
}

fn stripped(path: &str, parts: usize) -> &str {
    let has_prefix = |(first, _): &(&str, &str)| parts > 0 && !matches!(*first, "" | "..");
    path.split_once('/').filter(has_prefix).map_or(path, |(_, rest)| rest)
}

fn changes(
    patches: &[FilePatch<[u8]>],
    reading: Reading,
    sources: &dyn Sources,
) -> Result<BTreeMap<String, Change>, Failure> {
    let lost = |why| Failure { found_its_files: false, why };
    let misfit = |why| Failure { found_its_files: true, why };
    let mut changes = BTreeMap::new();
    for patch in patches {
        let (operation, hunks) = (patch.operation(), hunks(patch));
        // Git writes the paths of renames and copies without a prefix.
        let strip = if operation.is_rename() || operation.is_copy() { 0 } else { reading.strip };
        let [from, to] = sides(operation).map(|side| {
            side.map(|path| path::locate(reading.base, stripped(&path, strip), sources)).transpose()
        });
        let (mut from, mut to) = (from.map_err(lost)?, to.map_err(lost)?);
        if operation.is_modify() {
            // `diff -u x.orig x` names one file twice, and `diff -N` a new one as if it existed.
            let existing = [&to, &from]
                .into_iter()
                .flatten()
                .find(|path| sources.read(path).is_some())
                .cloned();
            let is_new = matches!(hunks, [hunk] if hunk.old_range().end() == 0);
            to = existing.clone().or(to);
            from = if is_new { existing } else { to.clone() };
        }
        let source =
            from.as_ref().map(|from| path::read(from, sources)).transpose().map_err(lost)?;
        let name = from.as_ref().or(to.as_ref()).map_or("", String::as_str);
        let splices = splices(name, &source.unwrap_or_default(), hunks).map_err(misfit)?;

        let deleted = from.clone().filter(|_| operation.is_delete() || operation.is_rename());
        if let Some(to) =
            to.as_ref().filter(|&to| Some(to) != from.as_ref() && sources.read(to).is_some())
        {
            let reason =
                format!("the patch creates {to}, which exists; make it again from today's tree");
            return Err(misfit(Inapplicable::because(reason)));
        }
        let written = to.map(|to| (to, Change::Write { from, splices }));
        for (file, change) in written.into_iter().chain(deleted.map(|file| (file, Change::Delete)))
        {
            if changes.insert(file.clone(), change).is_some() {
                let reason = format!("the patch changes {file} twice; squash it into one diff");
                return Err(misfit(Inapplicable::because(reason)));
            }
        }
    }
    Ok(changes)
}

fn splices(file: &str, source: &[u8], hunks: Hunks) -> Result<Vec<Splice>, Inapplicable> {
    let plain = Plain::new(source, Blanks::Kept);
    let lines: Vec<_> = lines(&plain.text).collect();
    let mut starts = vec![0];
    starts.extend(lines.iter().scan(0, |at, line| {
        *at += line.len();
        Some(*at)
    }));
    let is_context = |line: &Line<[u8]>| matches!(line, Line::Context(_));
    let mut splices = Vec::new();
    for hunk in hunks {
        let mut at = place(file, &plain.text, &lines, hunk)?;
        for run in hunk.lines().chunk_by(|a, b| is_context(a) == is_context(b)) {
            let (first, mut added) = (at, Vec::new());
            for line in run {
                match line {
                    Line::Insert(text) => added.extend_from_slice(text),
                    Line::Context(_) | Line::Delete(_) => at += 1,
                }
            }
            if !is_context(&run[0]) {
                if first == lines.len() && lines.last().is_some_and(|last| !last.ends_with(b"\n")) {
                    added.insert(0, b'\n');
                }
                splices.push(plain.splice(starts[first]..starts[at], &added));
            }
        }
    }
    splices.sort_by_key(|splice| (splice.start, splice.end));
    if splices.windows(2).any(|pair| pair[0].end > pair[1].start) {
        return Err(Inapplicable::because(format!(
            "two hunks change the same lines of {file}; make the patch again from today's tree"
        )));
    }
    Ok(splices)
}

/// The index of the line where a hunk applies: its stated line, or else the only one that fits.
fn place(
    file: &str,
    text: &[u8],
    lines: &[&[u8]],
    hunk: &Hunk<[u8]>,
) -> Result<usize, Inapplicable> {
    let old = hunk.lines().iter().filter_map(|line| match line {
        Line::Context(text) | Line::Delete(text) => {
            Some(text.strip_prefix(super::plain::BYTE_ORDER_MARK).unwrap_or(text))
        }
        Line::Insert(_) => None,
    });
    let old: Vec<&[u8]> = old.collect();
    let fits = |&at: &usize| {
        let same = |(a, b): (&&[u8], &&[u8])| a.trim_ascii_end() == b.trim_ascii_end();
        lines
            .get(at..)
            .is_some_and(|rest| rest.len() >= old.len() && rest.iter().zip(&old).all(same))
    };
    let line = hunk.old_range().start();
    // A hunk with no old lines names the line that it follows.
    let stated = if old.is_empty() { line } else { line.saturating_sub(1) };
    if fits(&stated) {
        return Ok(stated);
    }
    let mut places = (0..lines.len()).filter(|at| !old.is_empty() && fits(at));
    match (places.next(), places.next()) {
        (Some(only), None) => Ok(only),
        (Some(first), Some(second)) => Err(Inapplicable {
            reason: format!(
                "the hunk for line {line} of {file} has moved and matches more than once, on lines {} and {}; make the patch again from today's tree",
                first + 1,
                second + 1
            ),
            nearest: Some([first, second].map(|at| excerpt(file, text, at + 1, 1)).join("\n")),
        }),
        _ => Err(Inapplicable {
            reason: format!(
                "the hunk for line {line} of {file} matches nowhere; make the patch again from today's tree"
            ),
            nearest: nearest(file, text, &old.concat()),
        }),
    }
}
