//! Finds the parts and local variables of one function.

use std::ops::Range;

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, FnArg, Pat, Stmt};

use super::locals::{Known, words};
use super::{Form, Part, Parts};
use crate::counter::body::PLAIN_MACROS;
use crate::counter::items::Function;

/// For a file that is this one function.
pub(super) fn parts(file: &syn::File, outline: &Function) -> Parts {
    let [syn::Item::Fn(function)] = file.items.as_slice() else { return Parts::default() };
    let mut walk = Walk {
        offset: outline.signature.start,
        infers_return: outline.hides_its_type,
        ..Walk::default()
    };
    for input in &function.sig.inputs {
        if let FnArg::Typed(it) = input {
            walk.declare(&it.pat, Known::of_type(&it.ty));
        }
    }
    walk.branch(
        &function.block,
        if outline.hides_its_type { Value::Used } else { Value::Returned },
    );
    // Such a macro can use a local that the call does not name.
    if walk.defines_a_macro {
        walk.found.parts.iter_mut().for_each(|part| part.has_fixed_type = false);
    }
    walk.found
}

/// Whether a condition holds a `let`, whose names and temporaries reach past it.
pub(super) fn binds(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(it) => binds(&it.right) || binds(&it.left),
        other => matches!(other, Expr::Let(_)),
    }
}

pub(super) fn declares_nothing(statement: &Stmt) -> bool {
    match statement {
        Stmt::Expr(..) => true,
        Stmt::Macro(it) => {
            let is_named = |name: &&str| it.mac.path.is_ident(name);
            PLAIN_MACROS.iter().any(is_named) && !is_named(&"thread_local")
        }
        Stmt::Local(_) | Stmt::Item(_) => false,
    }
}

/// What becomes of an expression's value.
#[derive(Clone, Copy, PartialEq)]
enum Value {
    Returned,
    Used,
}

#[derive(Default)]
struct Walk {
    offset: usize,
    found: Parts,
    /// How many closures and async blocks have been passed. Each copy of one has a type of its own.
    closures: usize,
    /// In a closure, an async block, or a function that returns `impl Trait`.
    infers_return: bool,
    /// The expression at hand is not borrowed, for which it might have to stay a constant.
    is_moved: bool,
    /// The statement before the one at hand has no semicolon.
    after_an_open_statement: bool,
    defines_a_macro: bool,
}

impl Walk {
    fn bytes(&self, node: &impl Spanned) -> Range<usize> {
        let Range { start, end } = node.span().byte_range();
        self.offset + start..self.offset + end
    }

    fn declare(&mut self, pattern: &Pat, known: Known) {
        match pattern {
            Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none() => {
                self.found.locals.declare(it.ident.unraw().to_string(), known)
            }
            Pat::Type(it) => self.declare(&it.pat, Known::of_type(&it.ty)),
            other => self.visit_pat(other),
        }
    }

    /// A macro may declare any name that it is given.
    fn declare_all(&mut self, call: &syn::Macro) {
        for word in words(&call.tokens.to_string()).filter(|word| !word.is_empty()) {
            self.found.locals.declare(word.into(), Known::Nothing);
        }
    }

    fn add(&mut self, node: &impl ToTokens, form: Form, has_fixed_type: bool) {
        let tokens = node.to_token_stream();
        // An attribute would apply to the switch, or to one copy, instead.
        if tokens.clone().into_iter().next().is_some_and(|first| first.to_string() != "#") {
            let has_fixed_type = has_fixed_type && !self.infers_return;
            let (bytes, follows_an_open_statement) =
                (self.bytes(&tokens), self.after_an_open_statement);
            self.found.parts.push(Part { bytes, form, has_fixed_type, follows_an_open_statement });
        }
    }

    /// An expression whose temporaries end with it.
    fn value(&mut self, expression: &Expr, value: Value) {
        let closures = self.closures;
        self.moved(expression, value);
        if closures == self.closures || value == Value::Returned {
            self.add(expression, Form::Value, value == Value::Returned);
        }
    }

    fn moved(&mut self, expression: &Expr, value: Value) {
        let outer = std::mem::replace(&mut self.is_moved, true);
        self.descend(expression, value);
        self.is_moved = outer;
    }

    fn condition(&mut self, condition: &Expr) {
        self.visit_expr(condition);
        if !binds(condition) {
            self.add(condition, Form::Condition, true);
        }
    }

    fn statements(&mut self, statements: &[Stmt]) {
        let outer = std::mem::take(&mut self.after_an_open_statement);
        for statement in statements {
            self.visit_stmt(statement);
            self.after_an_open_statement = match statement {
                Stmt::Expr(_, semicolon) => semicolon.is_none(),
                Stmt::Macro(it) => it.semi_token.is_none(),
                Stmt::Local(_) | Stmt::Item(_) => false,
            };
        }
        self.after_an_open_statement = outer;
    }

    /// A block at whose end the temporaries of its tail are dropped.
    fn branch(&mut self, block: &Block, value: Value) {
        let Some((Stmt::Expr(tail, None), statements)) = block.stmts.split_last() else {
            return self.visit_block(block);
        };
        self.statements(statements);
        // Before edition 2024 they outlive the block's variables, which they would not in an arm.
        if statements.iter().all(declares_nothing) {
            self.value(tail, value);
        } else {
            self.moved(tail, value);
        }
    }

    fn descend(&mut self, expression: &Expr, value: Value) {
        match expression {
            Expr::If(it) => {
                self.condition(&it.cond);
                self.branch(&it.then_branch, value);
                it.else_branch.iter().for_each(|(_, other)| self.arm(other, value, false));
            }
            Expr::Match(it) => {
                self.visit_expr(&it.expr);
                for arm in &it.arms {
                    self.visit_pat(&arm.pat);
                    self.arm(&arm.body, value, arm.comma.is_some());
                }
            }
            Expr::While(it) => {
                self.condition(&it.cond);
                self.branch(&it.body, Value::Used);
            }
            Expr::Closure(it) => self.closure(|walk| {
                it.inputs.iter().for_each(|input| walk.visit_pat(input));
                walk.arm(&it.body, Value::Used, true);
            }),
            Expr::Async(it) => self.closure(|walk| walk.branch(&it.block, Value::Used)),
            Expr::Array(it) => self.elements(&it.elems),
            Expr::Tuple(it) => self.elements(&it.elems),
            Expr::Struct(it) => {
                let written = it.fields.iter().filter(|field| field.colon_token.is_some());
                self.elements(written.map(|field| &field.expr));
                it.rest.iter().for_each(|rest| self.visit_expr(rest));
            }
            Expr::Call(it) => {
                self.visit_expr(&it.func);
                self.elements(&it.args);
            }
            // No switch can stand in what is evaluated at compile time.
            Expr::Repeat(it) => self.visit_expr(&it.expr),
            Expr::Const(_) => {}
            other => visit::visit_expr(self, other),
        }
    }

    /// A number has no temporaries, so it is a part wherever it is only moved into a larger value.
    fn elements<'e>(&mut self, elements: impl IntoIterator<Item = &'e Expr>) {
        for element in elements {
            if !self.is_moved {
                self.visit_expr(element);
            } else if self.found.locals.is_plain_arithmetic(element) {
                self.add(element, Form::Value, false);
            } else {
                self.descend(element, Value::Used);
            }
        }
    }

    fn closure(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.infers_return, true);
        walk(self);
        (self.infers_return, self.closures) = (outer, self.closures + 1);
    }

    fn arm(&mut self, body: &Expr, value: Value, is_delimited: bool) {
        match body {
            Expr::Block(it) if it.label.is_none() => self.branch(&it.block, value),
            _ if is_delimited => self.value(body, value),
            _ => self.descend(body, value),
        }
    }
}

impl<'ast> Visit<'ast> for Walk {
    fn visit_expr(&mut self, node: &'ast Expr) {
        let outer = std::mem::take(&mut self.is_moved);
        self.descend(node, Value::Used);
        self.is_moved = outer;
    }

    fn visit_block(&mut self, node: &'ast Block) {
        match node.stmts.split_last() {
            Some((Stmt::Expr(tail, None), statements)) => {
                self.statements(statements);
                self.visit_expr(tail);
            }
            _ => self.statements(&node.stmts),
        }
    }

    fn visit_stmt(&mut self, node: &'ast Stmt) {
        match node {
            Stmt::Expr(expression, _) => {
                self.visit_expr(expression);
                self.add(node, Form::Statement, true);
            }
            Stmt::Macro(it) if declares_nothing(node) => {
                if it.semi_token.is_some() {
                    self.add(node, Form::Statement, true);
                }
            }
            Stmt::Macro(it) => self.declare_all(&it.mac),
            Stmt::Local(it) => self.visit_local(it),
            Stmt::Item(it) => self.defines_a_macro |= matches!(it, syn::Item::Macro(_)),
        }
    }

    fn visit_local(&mut self, node: &'ast syn::Local) {
        let mut known = Known::Nothing;
        if let Some(init) = &node.init {
            let pattern = if let Pat::Type(it) = &node.pat { &it.pat } else { &node.pat };
            // Any other pattern may bind to the place itself, of which an arm would make a copy.
            match pattern {
                Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none() => {
                    self.value(&init.expr, Value::Used)
                }
                _ => self.visit_expr(&init.expr),
            }
            known = self.found.locals.known_of(&init.expr);
            init.diverge.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
        }
        self.declare(&node.pat, known);
    }

    fn visit_pat(&mut self, node: &'ast Pat) {
        match node {
            Pat::Guard(it) => {
                self.visit_pat(&it.pat);
                self.condition(&it.guard);
            }
            Pat::Macro(it) => self.declare_all(&it.mac),
            Pat::Lit(_) | Pat::Range(_) | Pat::Const(_) => {}
            other => visit::visit_pat(self, other),
        }
    }

    fn visit_pat_ident(&mut self, node: &'ast syn::PatIdent) {
        self.found.locals.declare(node.ident.unraw().to_string(), Known::Nothing);
        visit::visit_pat_ident(self, node);
    }

    fn visit_type(&mut self, _: &'ast syn::Type) {}

    fn visit_generic_argument(&mut self, _: &'ast syn::GenericArgument) {}

    fn visit_attribute(&mut self, _: &'ast syn::Attribute) {}
}
