//! Switches around one statement or expression, so that many edits to a large function do not each copy it.
//!
//! A copy of a whole body has its types inferred alone, as the literal edit would. Copies of a part share
//! the variables around them, so a part is taken only where the edit cannot change what those are inferred to be.

mod locals;
mod skeleton;
mod walk;

use std::ops::Range;

use syn::{Block, Stmt};

use super::body::parse_block;
use super::edit::{Splice, spliced};
use super::items::Function;
use super::syntax::read_syntax;
use super::tokens::Tokens;
use locals::{Locals, words};
use skeleton::skeleton;

/// Below this, copies of the whole body cost less than finding its parts.
const LARGE_BODY_BYTES: usize = 1500;

/// What a part is to the code around it. Its temporaries end with it, as they do in the arm of a `match`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// A statement that declares nothing, with its semicolon.
    Statement,
    /// Of an `if`, a `while` or a match arm.
    Condition,
    Value,
}

/// A stretch of a function's body that can hold a switch of its own.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub bytes: Range<usize>,
    pub form: Form,
    /// Its own type, and that of any `return` in it, is written down or fixed by the language.
    has_fixed_type: bool,
    /// Without it, the statement before could become the tail of their block.
    follows_an_open_statement: bool,
}

/// A part, as one edit stands to it.
#[derive(Clone, Debug)]
pub(super) struct Fit {
    pub part: Part,
    /// The edit leaves its skeleton alone, and so can hardly cause an error outside it.
    pub keeps_skeleton: bool,
}

/// The parts of one function, each before those around it.
#[derive(Clone, Debug, Default)]
pub(super) struct Parts {
    parts: Vec<Part>,
    locals: Locals,
}

impl Function {
    /// The smallest part that can stand for these splices, where the body is large or cannot be copied.
    pub(super) fn part_for(&self, source: &[u8], splices: &[Splice]) -> Option<Fit> {
        if self.forwarding.is_some() || self.body.len() < LARGE_BODY_BYTES && !self.hides_its_type {
            return None;
        }
        let Parts { parts, locals } = self.parts.get_or_init(|| {
            let text = source.get(self.signature.start..self.body.end + 1).unwrap_or_default();
            read_syntax(text, |file, _| walk::parts(file, self)).unwrap_or_default()
        });
        let mut around =
            parts.iter().filter(|part| splices.iter().all(|it| it.lies_in(&part.bytes)));
        around.find_map(|part| part.fit(source, splices, locals))
    }
}

impl Part {
    fn fit(&self, source: &[u8], splices: &[Splice], locals: &Locals) -> Option<Fit> {
        let versions = [&[], splices].map(|splices| spliced(source, self.bytes.clone(), splices));
        let [before, after] = versions.each_ref().map(|text| self.form.read(text, locals));
        let keeps_skeleton = before? == after?;
        // A `break` may carry the value from which its loop's type is inferred.
        let is_fixed = |word: &str| word != "break" && locals.is_settled(word);
        let names_are_fixed = |text: &Vec<u8>| words(&String::from_utf8_lossy(text)).all(is_fixed);
        let stands_apart = self.has_fixed_type && versions.iter().all(names_are_fixed);
        let fits = keeps_skeleton || stands_apart && !self.may_leave_a_tail(&versions);
        fits.then(|| Fit { part: self.clone(), keeps_skeleton })
    }

    /// Whether the edit may end a block with an expression, whose temporaries would then live longer.
    fn may_leave_a_tail(&self, versions: &[Vec<u8>; 2]) -> bool {
        let [before, after] = versions.each_ref().map(|text| {
            let tokens = Tokens::new(text);
            tokens.before(tokens.len())
        });
        self.form == Form::Statement
            && match after {
                b"" => self.follows_an_open_statement,
                b";" => false,
                _ => before == b";",
            }
    }
}

impl Form {
    /// The skeleton of `text` if, where the part stood, it is one part of this form and declares nothing.
    fn read(self, text: &[u8], locals: &Locals) -> Option<Vec<Vec<u8>>> {
        // With no line break after the text, a comment that would run past it does not parse.
        let (before, after) = match self {
            Self::Statement => ("{ ", " fn next() {} }"),
            Self::Condition => ("{ if ", " {} }"),
            Self::Value => ("{ ", " }"),
        };
        let text = [before.as_bytes(), text, after.as_bytes()].concat();
        let read = |block: Block| self.admits(&block).then(|| skeleton(&block, &text, locals));
        parse_block(&text, read)?.ok()?
    }

    fn admits(self, block: &Block) -> bool {
        match (self, block.stmts.as_slice()) {
            (Self::Statement, [statements @ .., Stmt::Item(_)]) => {
                statements.iter().all(walk::declares_nothing)
            }
            (Self::Condition, [Stmt::Expr(syn::Expr::If(it), None)]) => {
                it.else_branch.is_none() && !walk::binds(&it.cond)
            }
            (Self::Value, [Stmt::Expr(_, None)]) => true,
            _ => false,
        }
    }
}
