//! Leads from a place in a woven file back to its arms, and to the line of the literal edit.

use std::collections::BTreeMap;
use std::ops::Range;

/// A line and a column, both counted from 1, the column in characters: as rustc reports them.
pub(super) type Position = (usize, usize);

/// Where things stand in one woven file.
#[derive(Debug, Default)]
pub(super) struct Map {
    /// Each before those around it.
    pub suspects: Vec<Suspects>,
    pub copies: Vec<Copied>,
    /// For each arm, the offset in the original where its copy ends, and the lines that the edit adds.
    pub growth: BTreeMap<u32, (usize, isize)>,
}

/// The arms that may have caused an error in a stretch of woven text.
#[derive(Debug)]
pub(super) struct Suspects {
    pub stretch: Range<Position>,
    pub arms: Vec<u32>,
    /// They did, wherever else the error points.
    pub are_certain: bool,
}

/// A stretch of woven text that stands for a stretch of the original.
#[derive(Debug)]
pub(super) struct Copied {
    pub woven_lines: Range<usize>,
    pub original_line: usize,
    pub original_offset: usize,
    /// The arm whose edited copy this is; `None` for original text.
    pub arm: Option<u32>,
}

impl Map {
    pub fn suspects_at(&self, position: Position) -> Option<&Suspects> {
        self.suspects.iter().find(|it| it.stretch.contains(&position))
    }

    pub fn literal_line(&self, arm: u32, woven_line: usize) -> Option<usize> {
        let copy = self.copies.iter().find(|copy| copy.woven_lines.contains(&woven_line))?;
        let line = copy.original_line + (woven_line - copy.woven_lines.start);
        match (copy.arm, self.growth.get(&arm)) {
            (Some(owner), _) => (owner == arm).then_some(line),
            (None, Some(&(end, growth))) if copy.original_offset >= end => {
                line.checked_add_signed(growth)
            }
            (None, _) => Some(line),
        }
    }
}
