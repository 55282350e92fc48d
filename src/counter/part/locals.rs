//! How much of each local variable's type is known from its declaration alone.

use std::collections::BTreeMap;

use quote::ToTokens;
use syn::{BinOp, Expr, Lit, Type, UnOp};

const NUMBERS: [&str; 14] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "f32",
    "f64",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Known {
    /// Its uses may decide its type.
    Nothing,
    /// It is a primitive number, and its uses may decide which.
    SomeNumber,
    /// It is one certain primitive number.
    Number,
    /// Its type is certain.
    Type,
}

impl Known {
    pub fn of_type(written: &Type) -> Self {
        let text = written.to_token_stream().to_string();
        if NUMBERS.contains(&text.as_str()) {
            Self::Number
        } else if text.contains('!') || words(&text).any(|word| word == "_") {
            Self::Nothing
        } else {
            Self::Type
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::SomeNumber | Self::Number)
    }

    fn is_settled(self) -> bool {
        matches!(self, Self::Number | Self::Type)
    }
}

/// Everything in `text` that may be a name, in strings too, since a format string can capture one.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| it.is_ascii() && !it.is_ascii_alphanumeric() && it != '_')
}

/// By name, whatever the scope: of namesakes, only what holds for all is known.
#[derive(Clone, Debug, Default)]
pub(super) struct Locals(BTreeMap<String, Known>);

impl Locals {
    pub fn declare(&mut self, name: String, known: Known) {
        let earlier = self.0.entry(name).or_insert(known);
        *earlier = match (*earlier, known) {
            (a, b) if a == b => a,
            (a, b) if a.is_number() && b.is_number() => Known::SomeNumber,
            (a, b) if a.is_settled() && b.is_settled() => Known::Type,
            _ => Known::Nothing,
        };
    }

    /// True of any word that names no local.
    pub fn is_settled(&self, word: &str) -> bool {
        self.0.get(word).is_none_or(|known| known.is_settled())
    }

    /// Whether it works out a number from literals and settled numbers alone.
    pub fn is_plain_arithmetic(&self, value: &Expr) -> bool {
        let is_plain = |operand| self.is_plain_arithmetic(operand);
        let has_plain_operands = match value {
            Expr::Lit(_) => true,
            Expr::Path(_) => self.known_of(value) == Known::Number,
            Expr::Paren(it) => is_plain(&it.expr),
            Expr::Cast(it) => is_plain(&it.expr),
            Expr::Unary(it) => is_plain(&it.expr),
            Expr::Binary(it) => is_plain(&it.right) && is_plain(&it.left),
            _ => false,
        };
        has_plain_operands && self.known_of(value).is_number()
    }

    pub fn known_of(&self, value: &Expr) -> Known {
        let number = |value| Some(self.known_of(value)).filter(|known| known.is_number());
        let known = match value {
            Expr::Lit(it) => Some(match &it.lit {
                Lit::Int(_) | Lit::Float(_) if it.lit.suffix().is_empty() => Known::SomeNumber,
                Lit::Int(_) | Lit::Float(_) | Lit::Byte(_) => Known::Number,
                _ => Known::Type,
            }),
            Expr::Path(it) => {
                it.path.get_ident().and_then(|name| self.0.get(&name.to_string())).copied()
            }
            Expr::Paren(it) => Some(self.known_of(&it.expr)),
            Expr::Cast(it) => Some(Known::of_type(&it.ty)),
            Expr::Unary(it) if !matches!(it.op, UnOp::Deref(_)) => number(&it.expr),
            Expr::Binary(it) => number(&it.right).and_then(|right| {
                use BinOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};
                let left = number(&it.left)?;
                match it.op {
                    Shl(_) | Shr(_) => Some(left),
                    Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitXor(_) | BitAnd(_)
                    | BitOr(_) => Some(if right == Known::Number { right } else { left }),
                    _ => None,
                }
            }),
            _ => None,
        };
        known.unwrap_or(Known::Nothing)
    }
}
