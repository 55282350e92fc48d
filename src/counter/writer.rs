//! Writes the switches of one file, and keeps a map of where everything went.

use std::collections::BTreeMap;
use std::ops::Range;

use super::body::keeps_constness;
use super::constant::Callee;
use super::edit::{Splice, line_of, spliced};
use super::items::Function;
use super::opaque::Forwarding;
use super::tokens::Tokens;
use super::weave::Demoted;
use super::{Arm, runtime};

/// Put before a function's name, it names a stand-in with the same signature that is still `const`.
const STAND_IN: &str = "__joulespec_const_";

/// A line and a column, both counted from 1, the column in characters: as rustc reports them.
type Position = (usize, usize);

/// Where things stand in one woven file.
#[derive(Debug, Default)]
pub(super) struct Map {
    arms: Vec<(Range<Position>, u32)>,
    functions: Vec<(Range<Position>, Vec<u32>)>,
    copies: Vec<Copied>,
    /// For each arm, the offset in the original of its body's end, and the lines that the edit adds.
    growth: BTreeMap<u32, (usize, isize)>,
}

/// A stretch of woven text that stands for a stretch of the original.
#[derive(Debug)]
struct Copied {
    woven_lines: Range<usize>,
    original_line: usize,
    original_offset: usize,
    /// The arm whose edited body this is; `None` for original text.
    arm: Option<u32>,
}

impl Map {
    pub fn arm_at(&self, position: Position) -> Option<u32> {
        self.arms.iter().find(|(stretch, _)| stretch.contains(&position)).map(|&(_, arm)| arm)
    }

    pub fn arms_of_function_at(&self, position: Position) -> Option<Vec<u32>> {
        self.functions
            .iter()
            .find(|(stretch, _)| stretch.contains(&position))
            .map(|(_, arms)| arms.clone())
    }

    pub fn literal_line(&self, arm: u32, woven_line: usize) -> Option<usize> {
        let copy = self.copies.iter().find(|copy| copy.woven_lines.contains(&woven_line))?;
        let line = copy.original_line + (woven_line - copy.woven_lines.start);
        match (copy.arm, self.growth.get(&arm)) {
            (Some(owner), _) => (owner == arm).then_some(line),
            (None, Some(&(body_end, growth))) if copy.original_offset >= body_end => {
                line.checked_add_signed(growth)
            }
            (None, _) => Some(line),
        }
    }
}

/// Builds one woven file from front to back.
pub(super) struct Writer<'s> {
    source: &'s [u8],
    demoted: &'s Demoted<'s>,
    /// How far the source has been consumed, and on which of its lines that is.
    offset: usize,
    source_line: usize,
    text: Vec<u8>,
    position: Position,
    map: Map,
}

impl<'s> Writer<'s> {
    pub fn new(source: &'s [u8], demoted: &'s Demoted<'s>) -> Self {
        Self {
            source,
            demoted,
            offset: 0,
            source_line: 1,
            text: Vec::new(),
            position: (1, 1),
            map: Map::default(),
        }
    }

    pub fn finish(mut self, runtime: &str) -> (Vec<u8>, Map) {
        self.copy_to(self.source.len());
        self.write(runtime);
        (self.text, self.map)
    }

    /// Writes the source up to the end of `function`, with a switch if it has `arms`, and without its `const`.
    pub fn function(&mut self, function: &Function, arms: &[&Arm]) {
        self.copy_to(function.signature.start);
        let start = self.position;
        if let Some(const_at) = function.const_at {
            self.copy_to(const_at);
            self.offset += "const".len();
        }
        self.copy_to(function.body.start);
        match &function.forwarding {
            _ if arms.is_empty() => {}
            Some(forwarding) => self.switch_of_siblings(function, forwarding, arms),
            None => self.switch_of_blocks(function, arms),
        }
        self.copy_to(function.body.end + 1);
        let mut suspects: Vec<u32> = arms.iter().map(|arm| arm.number()).collect();
        if function.const_at.is_some() {
            self.const_siblings(function, arms);
            let namesakes = self.demoted.get(function.name.as_str()).into_iter().flatten();
            suspects.extend(
                namesakes.filter(|(other, _)| other.body == function.body).map(|&(_, arm)| arm),
            );
            suspects.sort_unstable();
            suspects.dedup();
        }
        self.map.functions.push((start..self.position, suspects));
    }

    /// Each body is the block of a match arm. There, as in a function's own block, it is coerced to the
    /// return type and the temporaries of its tail are dropped before the parameters.
    fn switch_of_blocks(&mut self, function: &Function, arms: &[&Arm]) {
        let runtime = runtime::path(function.depth);
        self.write(format!(" match {runtime}::on() {{\n"));
        for arm in arms {
            self.on_behalf_of(arm, |writer| {
                writer.write(format!("{} if {runtime}::enter() => {{", arm.number()));
                writer.edited_body(arm);
                if arm.macros.added {
                    writer.unreachable_copy(&arm.edited_body(writer.source));
                }
            });
        }
        if arms.iter().any(|arm| arm.macros.removed) {
            self.unreachable_copy(self.original(function.body.clone()));
        }
        self.write("_ => {");
        self.copy_to(function.body.end);
        self.write("}\n}");
    }

    /// If a macro in `body` expands to an impl, this second copy makes that a compile error, where one
    /// copy would quietly serve the other arms too.
    fn unreachable_copy(&mut self, body: &[u8]) {
        self.write([b"_ if false => {", body, b"}\n"].concat());
    }

    fn switch_of_siblings(&mut self, function: &Function, forwarding: &Forwarding, arms: &[&Arm]) {
        let runtime = runtime::path(function.depth);
        let mut names: Vec<_> = arms.iter().map(|arm| sibling_name(arm)).collect();
        names.push(format!("{}_original", names[0]));
        let scope = if function.owner.is_some() { "Self::" } else { "" };
        self.write(format!(" match {runtime}::on() {{\n"));
        for (index, name) in names.iter().enumerate() {
            let pattern = arms
                .get(index)
                .map_or("_".to_owned(), |arm| format!("{} if {runtime}::enter()", arm.number()));
            let call = forwarding.call(&format!("{scope}{name}"), &runtime, index, names.len());
            self.write(format!("{pattern} => {call},\n"));
        }
        self.write("} }\n");
        for (arm, name) in arms.iter().zip(&names) {
            self.on_behalf_of(arm, |writer| {
                writer.open_sibling(function, name);
                writer.edited_body(arm);
            });
        }
        self.open_sibling(function, &names[arms.len()]);
    }

    /// The switch is not `const`, so each edited body also goes into a `const fn` that nothing calls: an
    /// edit that no `const fn` may hold must still fail to compile.
    fn const_siblings(&mut self, function: &Function, arms: &[&Arm]) {
        self.write("\n");
        self.open_sibling(function, &format!("{STAND_IN}{}", function.name));
        self.write(" loop {} }\n");
        let (source, original) = (self.source, self.original(function.body.clone()));
        for arm in arms.iter().filter(|arm| !keeps_constness(original, &arm.edited_body(source))) {
            self.on_behalf_of(arm, |writer| {
                writer.open_sibling(function, &sibling_name(arm));
                writer.write(writer.calling_stand_ins(function, &arm.edited_body(writer.source)));
                writer.write("}\n");
            });
        }
    }

    /// `body`, with its calls of functions that lost their `const` turned to their stand-ins. A wrong guess
    /// either way does not compile.
    fn calling_stand_ins(&self, function: &Function, body: &[u8]) -> Vec<u8> {
        let tokens = Tokens::new(body);
        let calls_demoted = |&at: &usize| {
            let namesakes = self.demoted.get(tokens.word(at)).zip(Callee::at(
                &tokens,
                at,
                function.owner.as_deref(),
            ));
            namesakes.is_some_and(|(namesakes, callee)| {
                namesakes.iter().any(|(it, _)| callee.is_probably(it))
            })
        };
        let renamed = (0..tokens.len()).filter(calls_demoted).map(|at| {
            let Range { start, end } = tokens.bytes(at);
            Splice { start, end, text: format!("{STAND_IN}{}", tokens.word(at)).into_bytes() }
        });
        spliced(body, 0..body.len(), &renamed.collect::<Vec<_>>())
    }

    /// Writes `function`'s conditions and signature under another name, and an opening brace.
    fn open_sibling(&mut self, function: &Function, name: &str) {
        self.write(&function.conditions);
        self.write(self.original(function.signature.start..function.name_at.start));
        self.write(name);
        self.write(self.original(function.name_at.end..function.signature.end));
        self.write("{");
    }

    /// Writes `arm`'s body and its closing brace, while the source stands at the start of the original body.
    fn edited_body(&mut self, arm: &Arm) {
        let (original, edited) =
            (self.original(arm.function.body.clone()), arm.edited_body(self.source));
        self.write_mapped(&edited, Some(arm.number()));
        self.write("}\n");
        let growth =
            line_of(&edited, edited.len()) as isize - line_of(original, original.len()) as isize;
        self.map.growth.insert(arm.number(), (arm.function.body.end, growth));
    }

    /// Errors in what `write` writes are blamed on `arm`.
    fn on_behalf_of(&mut self, arm: &Arm, write: impl FnOnce(&mut Self)) {
        let start = self.position;
        write(self);
        self.map.arms.push((start..self.position, arm.number()));
    }

    fn original(&self, bytes: Range<usize>) -> &'s [u8] {
        self.source.get(bytes).unwrap_or_default()
    }

    fn copy_to(&mut self, end: usize) {
        let text = self.original(self.offset..end);
        self.write_mapped(text, None);
        self.source_line += line_of(text, text.len()) - 1;
        self.offset = end;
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

    fn write(&mut self, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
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
}

fn sibling_name(arm: &Arm) -> String {
    format!("__joulespec_{}", arm.number())
}
