//! Writes many arms into one source, and maps places in that source back to the arms.

use std::collections::BTreeMap;
use std::ops::Range;

use super::edit::line_of;
use super::items::Function;
use super::{Arm, Sources, runtime};

/// The compiler's cost grows faster than a function's size, so one function takes only this much a round.
const MAX_BYTES_PER_FUNCTION: usize = 128 * 1024;
/// What a copy of a body costs besides its text.
const BYTES_PER_COPY: usize = 128;

/// A line, counted from 1, and a column, counted from 1 in characters: as rustc reports them.
type Position = (usize, usize);

/// Source with switches in it.
#[derive(Debug, Default)]
pub struct Weave {
    /// The new content of each file that changes.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The arms that did not fit, and are left for another round.
    pub deferred: Vec<u32>,
    maps: BTreeMap<String, Map>,
}

/// Where things stand in one woven file.
#[derive(Debug, Default)]
struct Map {
    /// Who answers for an error in each stretch. A stretch comes before those that enclose it.
    suspects: Vec<(Range<Position>, Vec<u32>)>,
    /// Stretches that were copied, in order.
    copies: Vec<Copied>,
    /// For each arm, the offset in the original of its body's end, and the lines that the edit adds.
    growth: BTreeMap<u32, (usize, isize)>,
}

#[derive(Debug)]
struct Copied {
    woven_lines: Range<usize>,
    original_line: usize,
    original_offset: usize,
    /// The arm whose edited body this is; `None` for original text.
    arm: Option<u32>,
}

/// Weaves `arms`, which come from one outline of `sources`. The result depends on the set of arms alone.
///
/// A process that runs woven code without being told which arm to take removes the file `sighted_marker`.
pub fn weave(arms: &[&Arm], sighted_marker: &str, sources: &dyn Sources) -> Weave {
    let mut by_function: BTreeMap<&str, BTreeMap<usize, BTreeMap<u32, &Arm>>> = BTreeMap::new();
    for &arm in arms {
        by_function
            .entry(&arm.file)
            .or_default()
            .entry(arm.function.body.start)
            .or_default()
            .insert(arm.number(), arm);
    }
    let mut weave = Weave::default();
    for (file, functions) in by_function {
        let source = sources.read(file).unwrap_or_default();
        let mut writer = Writer::new(&source);
        for arms in functions.into_values() {
            let mut arms: Vec<_> = arms.into_values().collect();
            weave.deferred.extend(arms.split_off(fitting(&arms)).into_iter().map(Arm::number));
            writer.switch(&arms[0].function, &arms);
        }
        writer.copy_to(source.len());
        writer.write(runtime::module(sighted_marker).as_bytes());
        weave.files.insert(file.to_owned(), writer.text);
        weave.maps.insert(file.to_owned(), writer.map);
    }
    weave.deferred.sort_unstable();
    weave
}

/// How many of one function's arms go in: at least one.
fn fitting(arms: &[&Arm]) -> usize {
    let totals = arms.iter().scan(0, |total, arm| {
        let written: usize = arm.splices.iter().map(|splice| splice.text.len()).sum();
        *total += (arm.function.body.len() + written + BYTES_PER_COPY)
            * (1 + usize::from(arm.macros.added));
        Some(*total)
    });
    totals.take_while(|&total| total <= MAX_BYTES_PER_FUNCTION).count().max(1)
}

impl Weave {
    /// The arms to drop for a compile error at this place in the woven source: the arm that holds it,
    /// else all arms of its function, else none.
    pub fn blame(&self, file: &str, line: usize, column: usize) -> Vec<u32> {
        let mut suspects = self.maps.get(file).into_iter().flat_map(|map| &map.suspects);
        suspects
            .find(|(stretch, _)| stretch.contains(&(line, column)))
            .map(|(_, arms)| arms.clone())
            .unwrap_or_default()
    }

    /// The line that `woven_line` would be if `arm`'s edit alone had been made, literally.
    pub fn literal_line(&self, arm: u32, file: &str, woven_line: usize) -> Option<usize> {
        let Some(map) = self.maps.get(file) else { return Some(woven_line) };
        let copy = map.copies.iter().find(|copy| copy.woven_lines.contains(&woven_line))?;
        let line = copy.original_line + (woven_line - copy.woven_lines.start);
        match (copy.arm, map.growth.get(&arm)) {
            (Some(owner), _) => (owner == arm).then_some(line),
            (None, Some(&(body_end, growth))) if copy.original_offset >= body_end => {
                line.checked_add_signed(growth)
            }
            (None, _) => Some(line),
        }
    }
}

/// Builds one woven file from front to back.
struct Writer<'s> {
    source: &'s [u8],
    /// How far the source has been consumed, and on which of its lines that is.
    offset: usize,
    source_line: usize,
    text: Vec<u8>,
    position: Position,
    map: Map,
}

impl<'s> Writer<'s> {
    fn new(source: &'s [u8]) -> Self {
        Self {
            source,
            offset: 0,
            source_line: 1,
            text: Vec::new(),
            position: (1, 1),
            map: Map::default(),
        }
    }

    fn write(&mut self, text: &[u8]) {
        let last_line = match memchr::memrchr(b'\n', text) {
            Some(newline) => {
                self.position = (self.position.0 + line_of(text, text.len()) - 1, 1);
                &text[newline + 1..]
            }
            None => text,
        };
        self.position.1 +=
            String::from_utf8_lossy(last_line).trim_start_matches('\u{feff}').chars().count();
        self.text.extend_from_slice(text);
    }

    /// Writes text that stands for the source from the current offset on.
    fn write_mapped(&mut self, text: &[u8], arm: Option<u32>) {
        let first = self.position.0;
        self.write(text);
        let woven_lines = first..self.position.0 + 1;
        self.map.copies.push(Copied {
            woven_lines,
            original_line: self.source_line,
            original_offset: self.offset,
            arm,
        });
    }

    fn copy_to(&mut self, end: usize) {
        let text = self.source.get(self.offset..end).unwrap_or_default();
        self.write_mapped(text, None);
        self.source_line += line_of(text, text.len()) - 1;
        self.offset = end;
    }

    /// Each body is the block of a match arm. There, as in a function's own block, it is coerced to the
    /// return type and the temporaries of its tail are dropped before the parameters.
    fn switch(&mut self, function: &Function, arms: &[&Arm]) {
        let runtime = runtime::path(function.depth);
        let original = self.source.get(function.body.clone()).unwrap_or_default();
        self.copy_to(function.signature.start);
        let start = self.position;
        self.copy_to(function.body.start);
        self.write(format!(" match {runtime}::on() {{\n").as_bytes());
        for arm in arms {
            let (start, number, edited) =
                (self.position, arm.number(), arm.edited_body(self.source));
            self.write(format!("{number} if {runtime}::enter() => {{").as_bytes());
            self.write_mapped(&edited, Some(number));
            self.write(b"}\n");
            if arm.macros.added {
                self.unreachable_copy(&edited);
            }
            self.map.suspects.push((start..self.position, vec![number]));
            let growth = line_of(&edited, edited.len()) as isize
                - line_of(original, original.len()) as isize;
            self.map.growth.insert(number, (function.body.end, growth));
        }
        if arms.iter().any(|arm| arm.macros.removed) {
            self.unreachable_copy(original);
        }
        self.write(b"_ => {");
        self.copy_to(function.body.end);
        self.write(b"}\n}");
        self.copy_to(function.body.end + 1);
        self.map
            .suspects
            .push((start..self.position, arms.iter().map(|arm| arm.number()).collect()));
    }

    /// If a macro in `body` expands to an impl, this second copy makes that a compile error, where one
    /// copy would quietly serve the other arms too.
    fn unreachable_copy(&mut self, body: &[u8]) {
        self.write(&[b"_ if false => {", body, b"}\n"].concat());
    }
}
