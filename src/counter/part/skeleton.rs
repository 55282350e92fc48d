//! Code without what type inference cannot tell apart: two parts with one skeleton ask the same of it.

use std::ops::Range;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr};

use super::locals::Locals;
use crate::counter::edit::{Splice, spliced};
use crate::counter::tokens::Tokens;

/// The tokens of `block`, which was parsed from `text`, with each literal, operator and piece of
/// self-contained arithmetic as its family.
pub(super) fn skeleton(block: &Block, text: &[u8], locals: &Locals) -> Vec<Vec<u8>> {
    let mut blanks = Blanks { locals, splices: Vec::new() };
    blanks.visit_block(block);
    let blanked = spliced(text, 0..text.len(), &blanks.splices);
    let tokens = Tokens::new(&blanked);
    (0..tokens.len()).map(|at| tokens.text(at).to_vec()).collect()
}

struct Blanks<'l> {
    locals: &'l Locals,
    splices: Vec<Splice>,
}

impl Blanks<'_> {
    fn blank(&mut self, node: &impl Spanned, family: &str) {
        let Range { start, end } = node.span().byte_range();
        self.splices.push(Splice { start, end, text: format!(" ${family} ").into() });
    }
}

/// Operators of one family bind equally tightly, and need one trait or work on primitives alike.
fn family(operator: &BinOp, joins_numbers: bool) -> Option<&'static str> {
    use BinOp::*;
    Some(match operator {
        And(_) | Or(_) => "logic",
        Lt(_) | Le(_) | Gt(_) | Ge(_) | Eq(_) | Ne(_) if joins_numbers => "comparison",
        Lt(_) | Le(_) | Gt(_) | Ge(_) => "order",
        Eq(_) | Ne(_) => "equality",
        _ if !joins_numbers => return None,
        Add(_) | Sub(_) => "sum",
        Mul(_) | Div(_) | Rem(_) => "product",
        Shl(_) | Shr(_) => "shift",
        AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_) => "update",
        BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_) => "update",
        _ => return None,
    })
}

impl<'ast> Visit<'ast> for Blanks<'_> {
    fn visit_expr(&mut self, node: &'ast Expr) {
        match node {
            _ if self.locals.is_plain_arithmetic(node) => {
                self.blank(node, &format!("{:?}", self.locals.known_of(node)))
            }
            Expr::Lit(it) => self.blank(node, &format!("{:?}", std::mem::discriminant(&it.lit))),
            Expr::Binary(it) => {
                let is_number = |side| self.locals.known_of(side).is_number();
                let family = family(&it.op, is_number(&it.right) && is_number(&it.left));
                self.visit_expr(&it.left);
                family.inspect(|family| self.blank(&it.op, family));
                self.visit_expr(&it.right);
            }
            // What is evaluated at compile time can decide a type.
            Expr::Repeat(it) => self.visit_expr(&it.expr),
            other => visit::visit_expr(self, other),
        }
    }

    fn visit_item(&mut self, _: &'ast syn::Item) {}

    fn visit_pat(&mut self, _: &'ast syn::Pat) {}

    fn visit_type(&mut self, _: &'ast syn::Type) {}

    fn visit_generic_argument(&mut self, _: &'ast syn::GenericArgument) {}

    fn visit_attribute(&mut self, _: &'ast syn::Attribute) {}
}
