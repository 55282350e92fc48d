//! Writes many arms into one source, and maps places in that source back to the arms.

use std::collections::{BTreeMap, BTreeSet};

use super::constant::Callee;
use super::edit::line_of;
use super::items::Function;
use super::tokens::Tokens;
use super::writer::{Map, Writer};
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
    /// For each file and line that may call a function that lost its `const`, the arms that it lost it for.
    demoted_calls: BTreeMap<(String, usize), BTreeSet<u32>>,
}

/// A function that changes: it holds a switch, or loses its `const`, or both.
struct Site<'a> {
    function: &'a Function,
    arms: Vec<&'a Arm>,
}

/// The functions that lose their `const`, by name, each with an arm that needs this.
pub(super) type Demoted<'a> = BTreeMap<&'a str, Vec<(&'a Function, u32)>>;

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
    let mut demoted = Demoted::new();
    let by_number: BTreeMap<u32, &Arm> = arms.iter().map(|&arm| (arm.number(), arm)).collect();
    for (number, arm) in by_number {
        let site = site(&mut sites, &arm.file, &arm.function);
        if !site.has_room_for(arm, rounds) {
            weave.deferred.push(number);
            continue;
        }
        site.arms.push(arm);
        for (file, function) in &arm.demoted {
            self::site(&mut sites, file, function);
            demoted.entry(&function.name).or_default().push((function, number));
        }
    }
    for (file, sites) in sites {
        let source = sources.read(file).unwrap_or_default();
        let mut writer = Writer::new(&source, &demoted);
        for site in sites.values() {
            writer.function(site.function, &site.arms);
        }
        let has_opaque = sites.values().any(|site| site.function.forwarding.is_some());
        let (text, map) = writer
            .finish(&runtime::module(sighted_marker, if has_opaque { opaque::EITHER } else { "" }));
        weave.files.insert(file.to_owned(), text);
        weave.maps.insert(file.to_owned(), map);
    }
    if !demoted.is_empty() {
        weave.find_demoted_calls(&demoted, sources);
    }
    weave
}

fn site<'m, 'a>(
    sites: &'m mut BTreeMap<&'a str, BTreeMap<usize, Site<'a>>>,
    file: &'a str,
    function: &'a Function,
) -> &'m mut Site<'a> {
    sites
        .entry(file)
        .or_default()
        .entry(function.body.start)
        .or_insert(Site { function, arms: Vec::new() })
}

impl Site<'_> {
    fn has_room_for(&self, arm: &Arm, rounds: usize) -> bool {
        let bytes = |arm: &Arm| {
            let written: usize = arm.splices.iter().map(|splice| splice.text.len()).sum();
            (self.function.body.len() + written + BYTES_PER_COPY)
                * (1 + usize::from(arm.macros.added))
        };
        let total = bytes(arm) + self.arms.iter().copied().map(bytes).sum::<usize>();
        let is_full = self.function.forwarding.is_some() && self.arms.len() >= opaque::MAX_ARMS;
        self.arms.is_empty() || (total <= rounds * MAX_BYTES_PER_FUNCTION && !is_full)
    }
}

impl Weave {
    /// The arms to drop for a compile error at this place in the woven source: the arm that holds it,
    /// else those that took `const` from a function called there, else all arms of its function, else none.
    pub fn blame(&self, file: &str, line: usize, column: usize) -> Vec<u32> {
        let map = self.maps.get(file);
        let in_arm = map.and_then(|map| map.arm_at((line, column))).map(|arm| vec![arm]);
        let at_call = || {
            self.demoted_calls
                .get(&(file.to_owned(), line))
                .map(|arms| arms.iter().copied().collect())
        };
        in_arm
            .or_else(at_call)
            .or_else(|| map?.arms_of_function_at((line, column)))
            .unwrap_or_default()
    }

    /// The line that `woven_line` would be if `arm`'s edit alone had been made, literally.
    pub fn literal_line(&self, arm: u32, file: &str, woven_line: usize) -> Option<usize> {
        self.maps.get(file).map_or(Some(woven_line), |map| map.literal_line(arm, woven_line))
    }

    /// Goes by name alone: this is for the calls that the graph of constants missed.
    fn find_demoted_calls(&mut self, demoted: &Demoted, sources: &dyn Sources) {
        let all: Vec<_> = demoted.values().flatten().copied().collect();
        for file in sources.paths().into_iter().filter(|path| path.ends_with(".rs")) {
            let text =
                self.files.get(&file).cloned().or_else(|| sources.read(&file)).unwrap_or_default();
            let holds = |word: &str| memchr::memmem::find(&text, word.as_bytes()).is_some();
            if !demoted.keys().any(|name| holds(name)) {
                continue;
            }
            let tokens = Tokens::new(&text);
            let (mut offset, mut line) = (0, 1);
            let mut aliases = BTreeMap::new();
            for at in 0..tokens.len() {
                let name = tokens.word(at);
                let is_macro_variable = tokens.before(at) == b"$" && !name.is_empty();
                let named = demoted.get(name).or_else(|| aliases.get(name).copied());
                let Some(functions) = named.or(is_macro_variable.then_some(&all)) else { continue };
                if tokens.is(at + 1, "as") && !is_macro_variable {
                    aliases.insert(tokens.word(at + 2), functions);
                } else if Callee::at(&tokens, at, None).is_some() {
                    let start = tokens.bytes(at).start;
                    (offset, line) = (start, line + line_of(&text[offset..], start - offset) - 1);
                    self.demoted_calls
                        .entry((file.clone(), line))
                        .or_default()
                        .extend(functions.iter().map(|&(_, arm)| arm));
                }
            }
        }
    }
}
