//! What attributes say about the code under them.

use std::ops::Range;

use super::tokens::{Kind, Tokens};

/// Conditions that hold only while checks are being built.
const CHECK_CONDITIONS: [&str; 3] = ["test", "doctest", "kani"];
/// Far beyond real predicates; it bounds the recursion.
const MAX_PREDICATE_DEPTH: usize = 64;

/// Attributes that the compiler itself reads, and that mean the same however often they are copied.
const INERT: [&str; 21] = [
    "allow",
    "warn",
    "deny",
    "forbid",
    "expect",
    "cfg",
    "doc",
    "inline",
    "cold",
    "must_use",
    "deprecated",
    "track_caller",
    "target_feature",
    "repr",
    "non_exhaustive",
    "default",
    "automatically_derived",
    "rustfmt",
    "clippy",
    "diagnostic",
    "coverage",
];
/// Attributes that are harmless around a switch, as long as the item that bears them is not copied.
const AROUND_A_BODY: [&str; 16] = [
    "no_mangle",
    "export_name",
    "link_section",
    "path",
    "macro_use",
    "no_implicit_prelude",
    "no_std",
    "no_main",
    "feature",
    "recursion_limit",
    "type_length_limit",
    "crate_name",
    "crate_type",
    "windows_subsystem",
    "mutants",
    "async_trait",
];
/// Macros that wrap a function's body without reading it.
const WRAPPERS: [(&str, &str); 6] = [
    ("instrument", "instrument"),
    ("tracing", "instrument"),
    ("tokio", "main"),
    ("async_std", "main"),
    ("actix_web", "main"),
    ("async_recursion", "async_recursion"),
];
const STANDARD_DERIVES: [&str; 9] =
    ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

/// One attribute, taken out of any `cfg_attr` or `unsafe` around it.
pub(super) struct Attribute<'t> {
    /// The first and last segments of its path.
    first: &'t str,
    pub name: &'t str,
    /// The token after its path.
    pub arguments: usize,
    /// It stands in a `cfg_attr`.
    pub conditional: bool,
    /// That `cfg_attr` applies only while checks are built.
    pub only_in_checks: bool,
}

/// A run of attributes and doc comments, all outer or all inner.
pub(super) struct Attributes<'t> {
    pub list: Vec<Attribute<'t>>,
    /// The token after the run.
    pub end: usize,
}

impl<'t> Attributes<'t> {
    pub fn outer(tokens: &Tokens<'t>, start: usize) -> Self {
        Self::read(tokens, start, false)
    }

    pub fn inner(tokens: &Tokens<'t>, start: usize) -> Self {
        Self::read(tokens, start, true)
    }

    fn read(tokens: &Tokens<'t>, start: usize, inner: bool) -> Self {
        let mut run = Self { list: Vec::new(), end: start };
        loop {
            let bracket = run.end + 1 + usize::from(inner);
            if tokens.kind(run.end) == Some(if inner { Kind::InnerDoc } else { Kind::OuterDoc }) {
                run.end += 1;
            } else if tokens.is(run.end, "#")
                && tokens.is(bracket, "[")
                && inner == tokens.is(run.end + 1, "!")
            {
                run.push(tokens, bracket + 1);
                run.end = tokens.after(bracket);
            } else {
                return run;
            }
        }
    }

    fn push(&mut self, tokens: &Tokens<'t>, start: usize) {
        let mut pending = vec![(start, false, false)];
        while let Some((start, conditional, only_in_checks)) = pending.pop() {
            let first = start + usize::from(tokens.is(start, "::"));
            let mut last = first;
            while tokens.is(last + 1, "::") {
                last += 2;
            }
            let (first, name, arguments) = (tokens.word(first), tokens.word(last), last + 1);
            match name {
                "unsafe" => pending.push((arguments + 1, conditional, only_in_checks)),
                "cfg_attr" => {
                    let parts = tokens.arguments(arguments);
                    let Some((predicate, applied)) = parts.split_first() else { continue };
                    let only_in_checks =
                        only_in_checks || holds_only_in_checks(tokens, predicate.clone());
                    pending.extend(applied.iter().map(|part| (part.start, true, only_in_checks)));
                }
                _ => self.list.push(Attribute {
                    first,
                    name,
                    arguments,
                    conditional,
                    only_in_checks,
                }),
            }
        }
    }

    /// Whether what they stand on is a check, or exists only for checks.
    pub fn mark_a_check(&self, tokens: &Tokens) -> bool {
        self.list.iter().any(|attribute| match attribute.name {
            "cfg" => holds_only_in_checks(tokens, tokens.inside(attribute.arguments)),
            "bench" | "fixture" => true,
            "proof" | "proof_for_contract" => attribute.first == "kani",
            // `#[proptest(strategy = …)]` on a field only configures a derive.
            name => names_a_test(name) && super::items::is_function_or_module(tokens, self.end),
        })
    }

    /// The first attribute that may be a macro which reads or rewrites the bodies under it.
    pub fn unknown_macro(&self) -> Option<&'t str> {
        let is_known = |it: &&Attribute| {
            INERT.contains(&it.first)
                || AROUND_A_BODY.contains(&it.first)
                || WRAPPERS.contains(&(it.first, it.name))
        };
        self.list.iter().find(|it| !is_known(it)).map(|it| it.name)
    }

    /// The first attribute whose effect may reach beyond the block that holds it.
    pub fn far_reaching(&self, tokens: &Tokens) -> Option<&'t str> {
        let is_standard =
            |part: &Range<usize>| STANDARD_DERIVES.contains(&tokens.word(part.end - 1));
        let is_local = |it: &&Attribute| {
            INERT.contains(&it.first)
                || (it.name == "derive" && tokens.arguments(it.arguments).iter().all(is_standard))
        };
        self.list.iter().find(|it| !is_local(it)).map(|it| it.name)
    }
}

/// Whether an attribute or macro is named like those that declare tests.
pub(super) fn names_a_test(name: &str) -> bool {
    name.split('_').any(|word| {
        matches!(
            word,
            "test"
                | "tests"
                | "rstest"
                | "proptest"
                | "quickcheck"
                | "testcase"
                | "gtest"
                | "parameterized"
        )
    })
}

/// Whether a `cfg` predicate is false in every build that is not a check's.
pub(super) fn holds_only_in_checks(tokens: &Tokens, predicate: Range<usize>) -> bool {
    predicate.clone().any(|at| CHECK_CONDITIONS.contains(&tokens.word(at)))
        && value_outside_checks(tokens, predicate.start, 0) == Some(false)
}

/// `None` when it depends on something else, such as a feature.
fn value_outside_checks(tokens: &Tokens, at: usize, depth: usize) -> Option<bool> {
    if depth > MAX_PREDICATE_DEPTH {
        return Some(false);
    }
    let operands = tokens.arguments(at + 1);
    let values: Vec<_> =
        operands.iter().map(|part| value_outside_checks(tokens, part.start, depth + 1)).collect();
    let decided_by = |decisive: bool| match values.contains(&Some(decisive)) {
        true => Some(decisive),
        false => values.iter().all(Option::is_some).then_some(!decisive),
    };
    match tokens.word(at) {
        "all" => decided_by(false),
        "any" => decided_by(true),
        "not" => values.first().copied().flatten().map(|value| !value),
        "doc" | "fuzzing" | "miri" => Some(false),
        name => CHECK_CONDITIONS.contains(&name).then_some(false),
    }
}
