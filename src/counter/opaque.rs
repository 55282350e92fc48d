//! Switches in functions that return `impl Trait`.
//!
//! Each version of the body has a type of its own, so each goes into a sibling function with the same
//! signature, where it must compile alone. The function itself returns their results in an enum.

use std::ops::Range;

use super::tokens::{Kind, Tokens};

/// Nested enums cost the compiler more than the arms of a `match` do.
pub(super) const MAX_ARMS: usize = 12;

/// The bounds that [`EITHER`] passes on.
const FORWARDED: [&str; 12] = [
    "Iterator",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "FusedIterator",
    "Display",
    "Debug",
    "Clone",
    "Copy",
    "Send",
    "Sync",
    "Unpin",
    "use",
];

/// How a function hands its work to a sibling.
#[derive(Clone, Debug)]
pub(super) struct Forwarding {
    /// Its parameters, as arguments.
    arguments: String,
    /// The `impl Trait` is the value of an `Option` or a `Result`.
    is_wrapped: bool,
}

impl Forwarding {
    /// For the function with `parameters` opening at that token, and `returned` between them and its body.
    pub fn new(tokens: &Tokens, parameters: usize, returned: Range<usize>) -> Option<Self> {
        let mut hidden =
            returned.clone().filter(|&at| tokens.is(at, "impl") || tokens.is_macro_call(at));
        let at = hidden.next().filter(|&at| tokens.is(at, "impl") && hidden.next().is_none())?;
        let is_path = |at| tokens.kind(at) == Some(Kind::Word) || tokens.is(at, "::");
        let is_wrapped = tokens.before(at) == b"<"
            && matches!(tokens.word(at - 2), "Option" | "Result")
            && (returned.start + 1..at - 1).all(is_path);
        if !(is_wrapped || at == returned.start + 1)
            || !bounds_are_forwarded(tokens, at + 1..returned.end)
        {
            return None;
        }
        Some(Self { arguments: arguments(tokens, parameters)?.join(", "), is_wrapped })
    }

    /// The call of `sibling`, whose body is number `index` of `count`, as a value of the common type.
    pub fn call(&self, sibling: &str, runtime: &str, index: usize, count: usize) -> String {
        let mut value = "__joulespec_value".to_owned();
        if index + 1 < count {
            value = format!("{runtime}::Either::This({value})");
        }
        for _ in 0..index {
            value = format!("{runtime}::Either::Other({value})");
        }
        match self.is_wrapped {
            true => format!("{sibling}({}).map(|__joulespec_value| {value})", self.arguments),
            false => {
                format!("{{ let __joulespec_value = {sibling}({}); {value} }}", self.arguments)
            }
        }
    }
}

fn bounds_are_forwarded(tokens: &Tokens, bounds: Range<usize>) -> bool {
    let is_trait = |at| tokens.kind(at) == Some(Kind::Word) && !tokens.is(at + 1, "::");
    let mut angles = 0_usize;
    for at in tokens.level(bounds) {
        match (tokens.text(at), angles) {
            (b">" | b"," | b"where", 0) => break,
            (b"<", _) => angles += 1,
            (b">", _) => angles -= 1,
            (_, 0) if is_trait(at) && !FORWARDED.contains(&tokens.word(at)) => return false,
            _ => {}
        }
    }
    true
}

/// The names of the parameters; `None` if one is a pattern or has an attribute.
fn arguments(tokens: &Tokens, parameters: usize) -> Option<Vec<String>> {
    let (mut names, mut angles) = (Vec::new(), 0_isize);
    for part in tokens.arguments(parameters) {
        // Otherwise the comma before this part was one within a type.
        if angles == 0 {
            let binding: Vec<_> = part.clone().take_while(|&at| !tokens.is(at, ":")).collect();
            let (&name, before) = binding.split_last()?;
            let is_plain = |&at: &usize| {
                tokens.is(at, "mut") || (tokens.is(name, "self") && !tokens.is(at, "#"))
            };
            if matches!(tokens.word(name), "" | "_") || !before.iter().all(is_plain) {
                return None;
            }
            names.push(String::from_utf8_lossy(tokens.text(name)).into_owned());
        }
        angles += tokens
            .level(part)
            .map(|at| isize::from(tokens.is(at, "<")) - isize::from(tokens.is(at, ">")))
            .sum::<isize>();
    }
    Some(names)
}

/// Goes into the runtime module of a file that needs it.
pub(super) const EITHER: &str = r"
    use self::core::clone::Clone;
    use self::core::fmt;
    use self::core::iter::{DoubleEndedIterator, ExactSizeIterator, FusedIterator, Iterator};
    use self::core::ops::FnMut;
    use self::core::option::Option;
    pub enum Either<A, B> { This(A), Other(B) }
    macro_rules! either {
        ($value:expr, $it:ident => $result:expr) => {
            match $value { Either::This($it) => $result, Either::Other($it) => $result }
        };
    }
    impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Either<A, B> {
        type Item = A::Item;
        fn next(&mut self) -> Option<A::Item> { either!(self, it => it.next()) }
        fn size_hint(&self) -> (usize, Option<usize>) { either!(self, it => it.size_hint()) }
        fn nth(&mut self, n: usize) -> Option<A::Item> { either!(self, it => it.nth(n)) }
        fn count(self) -> usize { either!(self, it => it.count()) }
        fn last(self) -> Option<A::Item> { either!(self, it => it.last()) }
        fn fold<T, F: FnMut(T, A::Item) -> T>(self, first: T, f: F) -> T { either!(self, it => it.fold(first, f)) }
    }
    impl<A: DoubleEndedIterator, B: DoubleEndedIterator<Item = A::Item>> DoubleEndedIterator for Either<A, B> {
        fn next_back(&mut self) -> Option<A::Item> { either!(self, it => it.next_back()) }
        fn nth_back(&mut self, n: usize) -> Option<A::Item> { either!(self, it => it.nth_back(n)) }
    }
    impl<A: ExactSizeIterator, B: ExactSizeIterator<Item = A::Item>> ExactSizeIterator for Either<A, B> {
        fn len(&self) -> usize { either!(self, it => it.len()) }
    }
    impl<A: FusedIterator, B: FusedIterator<Item = A::Item>> FusedIterator for Either<A, B> {}
    impl<A: fmt::Display, B: fmt::Display> fmt::Display for Either<A, B> {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { either!(self, it => fmt::Display::fmt(it, f)) }
    }
    impl<A: fmt::Debug, B: fmt::Debug> fmt::Debug for Either<A, B> {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { either!(self, it => fmt::Debug::fmt(it, f)) }
    }
    impl<A: self::core::marker::Copy, B: self::core::marker::Copy> self::core::marker::Copy for Either<A, B> {}
    impl<A: Clone, B: Clone> Clone for Either<A, B> {
        fn clone(&self) -> Self {
            match self { Either::This(it) => Either::This(it.clone()), Either::Other(it) => Either::Other(it.clone()) }
        }
    }
";
