//! Writes the switches of one file, and keeps a map of where everything went.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::edit::line_of;
use super::items::Function;
use super::map::{Copied, Map, Position, Suspects};
use super::opaque::Forwarding;
use super::part::Form;
use super::{Arm, runtime};

/// Builds one woven file from front to back.
pub(super) struct Writer<'s> {
    source: &'s [u8],
    /// How far the source has been consumed, and on which of its lines that is.
    offset: usize,
    source_line: usize,
    text: Vec<u8>,
    position: Position,
    map: Map,
}

impl<'s> Writer<'s> {
    pub fn new(source: &'s [u8]) -> Self {
        Self {
            source,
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

    /// Writes the source up to the end of `function`, with a switch for `arms`.
    pub fn function(&mut self, function: &Function, arms: &[&Arm]) {
        self.copy_to(function.signature.start);
        self.on_behalf_of(arms, |writer| {
            writer.copy_to(function.body.start);
            match &function.forwarding {
                Some(forwarding) => writer.switch_of_siblings(function, forwarding, arms),
                None => writer.switch_in_place(function, arms),
            }
            writer.copy_to(function.body.end + 1);
        });
    }

    fn switch_in_place(&mut self, function: &Function, arms: &[&Arm]) {
        let runtime =
            runtime::path(function.depth) + if function.is_const { "::constant" } else { "" };
        let (in_parts, whole): (Vec<&Arm>, Vec<&Arm>) =
            arms.iter().partition(|arm| arm.part().is_some());
        if !in_parts.is_empty() {
            self.write(format!(" if let {} = ", runtime::pattern(&in_parts)));
            self.ask_for_the_arm(&runtime, arms);
            self.write(format!(" {{ {runtime}::enter(); }}\n"));
        }
        if whole.is_empty() {
            return self.switches_of_parts(&runtime, &in_parts);
        }
        self.write(" match ");
        self.ask_for_the_arm(&runtime, arms);
        self.write(" {\n");
        self.edited_bodies(function, &runtime, &whole);
        self.write("_ => {");
        self.switches_of_parts(&runtime, &in_parts);
        self.copy_to(function.body.end);
        self.write("}\n}");
    }

    /// Only a constant that reaches the function makes an error point at this call.
    fn ask_for_the_arm(&mut self, runtime: &str, arms: &[&Arm]) {
        let call = self.position;
        self.write(format!("{runtime}::on()"));
        self.suspect(call, arms, true);
    }

    /// Each body is the block of a match arm. There, as in a function's own block, it is coerced to the
    /// return type and the temporaries of its tail are dropped before the parameters.
    fn edited_bodies(&mut self, function: &Function, runtime: &str, arms: &[&Arm]) {
        for arm in arms {
            self.on_behalf_of(&[arm], |writer| {
                writer.write(format!("{} if {runtime}::enter() => {{", arm.number()));
                writer.edited(arm, "}\n");
                if arm.macros.added {
                    writer.unreachable_copy(&arm.edited(writer.source));
                }
            });
        }
        if arms.iter().any(|arm| arm.macros.removed) {
            self.unreachable_copy(self.original(function.body.clone()));
        }
    }

    /// The original of a part comes last in its switch, and holds the switches of the parts within it.
    fn switches_of_parts(&mut self, runtime: &str, arms: &[&Arm]) {
        let mut parts: BTreeMap<_, (Form, Vec<&Arm>)> = BTreeMap::new();
        for (&arm, part) in arms.iter().flat_map(|arm| Some(arm).zip(arm.part())) {
            let place = (part.bytes.start, Reverse(part.bytes.end));
            parts.entry(place).or_insert((part.form, Vec::new())).1.push(arm);
        }
        let mut unclosed: Vec<(usize, &str)> = Vec::new();
        for ((start, Reverse(end)), (form, arms)) in parts {
            self.close_parts(&mut unclosed, start);
            self.copy_to(start);
            let (open, close) = if form == Form::Statement { ("{", "}\n") } else { ("(", "),\n") };
            self.write(format!(" match {runtime}::on() {{\n"));
            for arm in arms {
                self.on_behalf_of(&[arm], |writer| {
                    writer.write(format!("{} => {open}", arm.number()));
                    writer.edited(arm, close);
                });
            }
            self.write(format!("_ => {open}"));
            unclosed.push((end, close));
        }
        self.close_parts(&mut unclosed, usize::MAX);
    }

    fn close_parts(&mut self, unclosed: &mut Vec<(usize, &str)>, ended_by: usize) {
        while let Some((end, close)) = unclosed.pop_if(|(end, _)| *end <= ended_by) {
            self.copy_to(end);
            self.write(format!("{close}}}"));
        }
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
            self.on_behalf_of(&[arm], |writer| {
                writer.open_sibling(function, name);
                writer.edited(arm, "}\n");
            });
        }
        self.open_sibling(function, &names[arms.len()]);
    }

    /// Writes `function`'s conditions and signature under another name, and an opening brace.
    fn open_sibling(&mut self, function: &Function, name: &str) {
        self.write(&function.conditions);
        self.write(self.original(function.signature.start..function.name_at.start));
        self.write(name);
        self.write(self.original(function.name_at.end..function.signature.end));
        self.write("{");
    }

    /// Writes `arm`'s copy and what closes it, while the source stands at the start of the original.
    fn edited(&mut self, arm: &Arm, close: &str) {
        let (original, edited) = (self.original(arm.replaced().clone()), arm.edited(self.source));
        self.write_mapped(&edited, Some(arm.number()));
        self.write(close);
        let growth =
            line_of(&edited, edited.len()) as isize - line_of(original, original.len()) as isize;
        self.map.growth.insert(arm.number(), (arm.replaced().end, growth));
    }

    /// Errors in what `write` writes are blamed on `arms`.
    fn on_behalf_of(&mut self, arms: &[&Arm], write: impl FnOnce(&mut Self)) {
        let start = self.position;
        write(self);
        self.suspect(start, arms, false);
    }

    fn suspect(&mut self, since: Position, arms: &[&Arm], are_certain: bool) {
        let arms = arms.iter().map(|arm| arm.number()).collect();
        self.map.suspects.push(Suspects { stretch: since..self.position, arms, are_certain });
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
