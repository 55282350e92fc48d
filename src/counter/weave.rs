//! Writes many arms into one source, and maps places in that source back to the arms.

use std::collections::BTreeMap;

use super::items::Function;
use super::map::Map;
use super::writer::Writer;
use super::{Arm, Sources, opaque, runtime};

/// The compiler's cost grows faster than a function's size, so one function takes only this much a round.
const MAX_BYTES_PER_FUNCTION: usize = 128 * 1024;
/// What a copy of a body costs besides its text.
const BYTES_PER_COPY: usize = 128;

/// Source with switches in it.
#[derive(Debug, Default)]
pub struct Weave {
    /// The new content of each file that changes.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The arms that did not fit, and are left for another round.
    pub deferred: Vec<u32>,
    maps: BTreeMap<String, Map>,
}

/// A function that holds a switch.
struct Site<'a> {
    function: &'a Function,
    arms: Vec<&'a Arm>,
    /// What their copies add to it.
    bytes: usize,
}

/// Weaves `arms`, which come from one outline of `sources`. The result depends on the set of arms alone.
///
/// A process that runs woven code without being told which arm to take removes the file `sighted_marker`.
pub fn weave(arms: &[&Arm], sighted_marker: &str, sources: &dyn Sources) -> Weave {
    weave_rounds(arms, 1, sighted_marker, sources)
}

/// As [`weave`], giving each function the room of several rounds at once.
pub fn weave_rounds(
    arms: &[&Arm],
    rounds: usize,
    sighted_marker: &str,
    sources: &dyn Sources,
) -> Weave {
    let mut weave = Weave::default();
    let mut sites: BTreeMap<&str, BTreeMap<usize, Site>> = BTreeMap::new();
    let by_number: BTreeMap<u32, &Arm> = arms.iter().map(|&arm| (arm.number(), arm)).collect();
    for (number, arm) in by_number {
        let site = sites.entry(&arm.file).or_default().entry(arm.function.body.start);
        let site = site.or_insert(Site { function: &arm.function, arms: Vec::new(), bytes: 0 });
        if !site.take(arm, rounds) {
            weave.deferred.push(number);
        }
    }
    for (file, sites) in sites {
        let source = sources.read(file).unwrap_or_default();
        let mut writer = Writer::new(&source);
        for site in sites.values() {
            writer.function(site.function, &site.arms);
        }
        let mut more_items = String::new();
        if sites.values().any(|site| site.function.forwarding.is_some()) {
            more_items += opaque::EITHER;
        }
        let in_const_fn = sites.values().filter(|site| site.function.is_const);
        let in_const_fn: Vec<_> = in_const_fn.flat_map(|site| site.arms.iter().copied()).collect();
        if !in_const_fn.is_empty() {
            more_items += &runtime::for_const_fn(&in_const_fn);
        }
        let (text, map) = writer.finish(&runtime::module(sighted_marker, &more_items));
        weave.files.insert(file.to_owned(), text);
        weave.maps.insert(file.to_owned(), map);
    }
    weave
}

impl<'a> Site<'a> {
    /// Adds the arm if there is room for it.
    fn take(&mut self, arm: &'a Arm, rounds: usize) -> bool {
        let written: usize = arm.splices.iter().map(|splice| splice.text.len()).sum();
        let copy = arm.replaced().len() + written + BYTES_PER_COPY;
        let bytes = self.bytes + copy * (1 + usize::from(arm.macros.added));
        let is_full = self.function.forwarding.is_some() && self.arms.len() >= opaque::MAX_ARMS;
        let fits = self.arms.is_empty() || (bytes <= rounds * MAX_BYTES_PER_FUNCTION && !is_full);
        if fits {
            self.arms.push(arm);
            self.bytes = bytes;
        }
        fits
    }
}

impl Weave {
    /// The arms to drop for a compile error that points at these files, lines and columns of the woven
    /// source: those of a switch that a constant has reached, else the fewest that one place leads to.
    pub fn blame<'p>(&self, places: impl IntoIterator<Item = (&'p str, usize, usize)>) -> Vec<u32> {
        let suspects = places
            .into_iter()
            .filter_map(|(file, line, column)| self.maps.get(file)?.suspects_at((line, column)));
        let likeliest = suspects.min_by_key(|it| (!it.are_certain, it.arms.len()));
        likeliest.map(|it| it.arms.clone()).unwrap_or_default()
    }

    /// The line that `woven_line` would be if `arm`'s edit alone had been made, literally.
    pub fn literal_line(&self, arm: u32, file: &str, woven_line: usize) -> Option<usize> {
        self.maps.get(file).map_or(Some(woven_line), |map| map.literal_line(arm, woven_line))
    }
}
