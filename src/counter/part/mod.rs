//! Switches around one statement or expression, so that many edits to a large function do not each copy it.
//!
//! A copy of a whole body has its types inferred alone, as the literal edit would. Copies of a part share
//! the variables around them, so a part is taken only where the edit cannot change what those are inferred to be.

mod locals;
mod walk;

use std::ops::Range;

use syn::Stmt;

use super::body::parse_block;
use super::edit::{Splice, spliced};
use super::items::Function;
use super::syntax::read_syntax;
use super::tokens::{Kind, Tokens};
use locals::{Locals, words};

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
}

/// A literal or a binary operator.
#[derive(Clone, Debug)]
struct Leaf {
    bytes: Range<usize>,
    /// It is an operator between two primitive numbers.
    joins_numbers: bool,
}

/// The parts of one function, each before those around it, and its leaves.
#[derive(Clone, Debug, Default)]
pub(super) struct Parts {
    parts: Vec<Part>,
    leaves: Vec<Leaf>,
    locals: Locals,
}

impl Function {
    /// The smallest part that can stand for these splices, if the body is large and there is one.
    pub(super) fn part_for(&self, source: &[u8], splices: &[Splice]) -> Option<Part> {
        if self.body.len() < LARGE_BODY_BYTES || self.forwarding.is_some() {
            return None;
        }
        let Parts { parts, leaves, locals } = self.parts.get_or_init(|| {
            let text = source.get(self.signature.start..self.body.end + 1).unwrap_or_default();
            read_syntax(text, |file, _| walk::parts(file, self.signature.start)).unwrap_or_default()
        });
        let holds = |bytes: &Range<usize>| splices.iter().all(|splice| splice.lies_in(bytes));
        let versions = |bytes: &Range<usize>| {
            [&[], splices].map(|splices| spliced(source, bytes.clone(), splices))
        };
        let is_swap = leaves.iter().filter(|leaf| holds(&leaf.bytes)).any(|leaf| {
            let [before, after] = versions(&leaf.bytes).map(|text| leaf.family(&text));
            before.is_some() && before == after
        });
        let stands_apart = |part: &Part| {
            // A `break` may carry the value from which its loop's type is inferred.
            let is_fixed = |word: &str| word != "break" && locals.is_settled(word);
            part.has_fixed_type
                && versions(&part.bytes)
                    .iter()
                    .all(|text| str::from_utf8(text).is_ok_and(|text| words(text).all(is_fixed)))
        };
        let mut around = parts.iter().filter(|part| holds(&part.bytes));
        let fits = |part: &&Part| {
            (is_swap || stands_apart(part)) && part.form.admits(&versions(&part.bytes)[1])
        };
        around.find(fits).cloned()
    }
}

impl Leaf {
    /// Equal for two leaves that bind as tightly and ask the same of type inference.
    fn family(&self, text: &[u8]) -> Option<String> {
        // A line comment would take this semicolon with it, and so the code after the leaf.
        let closed = [text, b";"].concat();
        let tokens = Tokens::new(&closed);
        let last = tokens.len().checked_sub(1).filter(|&last| tokens.is(last, ";"))?;
        let token = str::from_utf8(tokens.source(0..last)).ok()?;
        let family = match token {
            "&&" | "||" => "logic",
            "<" | "<=" | ">" | ">=" | "==" | "!=" if self.joins_numbers => "comparison",
            "<" | "<=" | ">" | ">=" => "order",
            "==" | "!=" => "equality",
            "+" | "-" if self.joins_numbers => "sum",
            "*" | "/" | "%" if self.joins_numbers => "product",
            "+=" | "-=" | "*=" | "/=" | "%=" | "^=" | "&=" | "|=" if self.joins_numbers => "update",
            "<<" | ">>" if self.joins_numbers => "shift",
            _ if tokens.kind(0) == Some(Kind::Punct) => return None,
            _ => {
                let [Stmt::Expr(syn::Expr::Lit(literal), None)] =
                    &parse_block(format!("{{{token}}}").as_bytes())?.ok()?.stmts[..]
                else {
                    return None;
                };
                let kind = std::mem::discriminant(&literal.lit);
                return Some(format!("{kind:?} {}", literal.lit.suffix()));
            }
        };
        Some(family.into())
    }
}

impl Form {
    /// Whether `text`, where the part stood, is still one part of this form and declares nothing.
    fn admits(self, text: &[u8]) -> bool {
        // With no line break after the text, a comment that would run past it does not parse.
        let (before, after) = match self {
            Self::Statement => ("{ ", " fn next() {} }"),
            Self::Condition => ("{ if ", " {} }"),
            Self::Value => ("{ ", " }"),
        };
        let block = [before.as_bytes(), text, after.as_bytes()].concat();
        let Some(Ok(block)) = parse_block(&block) else { return false };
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
