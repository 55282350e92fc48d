//! Which `const fn`s have to lose their `const` for one of them to hold a switch.
//!
//! Calls are matched by name, so the graph can err both ways. A call that is not there costs a rebuild;
//! a call that is missed is a compile error, because `const` changes nothing else about a function.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::items::{self, Function};
use super::outline::{Entry, Outline};
use super::tokens::{Kind, Tokens};

/// How the `const` methods of the standard library begin. Wrappers reuse these names for their own.
const STANDARD_METHODS: [&str; 25] = [
    "len",
    "is_empty",
    "get",
    "as_str",
    "as_bytes",
    "as_ptr",
    "as_ref",
    "as_mut",
    "as_slice",
    "first",
    "last",
    "is_some",
    "is_none",
    "is_ascii",
    "unwrap",
    "abs",
    "pow",
    "split_",
    "to_ascii_",
    "to_le",
    "to_be",
    "to_ne",
    "checked_",
    "wrapping_",
    "saturating_",
];

/// A function, with the file that holds it.
pub(super) type Located = (String, Arc<Function>);

/// What stands before the name in a call.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Callee {
    /// Nothing.
    Free,
    /// The named type or module; `self.` and `Self::` too, where their type is known.
    Of(String),
    /// A value, or a type that is not known.
    OfAnyType,
}

impl Callee {
    /// The call whose name is token `at`, within an `impl` of `owner`.
    pub fn at(tokens: &Tokens, at: usize, owner: Option<&str>) -> Option<Self> {
        let is_called =
            tokens.is(at + 1, "(") || (tokens.is(at + 1, "::") && tokens.is(at + 2, "<"));
        if tokens.kind(at) != Some(Kind::Word) || !is_called || tokens.before(at) == b"fn" {
            return None;
        }
        Some(match (tokens.word(at.wrapping_sub(2)), tokens.before(at)) {
            ("Self", b"::") | ("self", b".") => {
                owner.map_or(Self::OfAnyType, |owner| Self::Of(owner.to_owned()))
            }
            (_, b".") if tokens.before(at - 1) != b"." => Self::OfAnyType,
            ("", b"::") if tokens.before(at - 1) == b">" => Self::OfAnyType,
            (name, b"::") => Self::Of(name.to_owned()),
            _ => Self::Free,
        })
    }

    pub fn may_be(&self, function: &Function) -> bool {
        match self {
            Self::Free => function.owner.is_none(),
            Self::Of(name) => function
                .owner
                .as_ref()
                .map_or(!name.starts_with(char::is_uppercase), |owner| owner == name),
            Self::OfAnyType => function.owner.is_some(),
        }
    }

    /// Like [`Self::may_be`], for when a guess has to be made.
    pub fn is_probably(&self, function: &Function) -> bool {
        let is_standard = STANDARD_METHODS.iter().any(|start| function.name.starts_with(start));
        self.may_be(function) && !(*self == Self::OfAnyType && is_standard)
    }
}

/// The calls that may be evaluated at compile time, by the name that is called.
#[derive(Default)]
pub(super) struct ConstCalls {
    from_constants: BTreeMap<String, BTreeSet<Callee>>,
    from_functions: BTreeMap<String, Vec<(Callee, Located)>>,
}

/// The calls written in each of the workspace's macros.
type MacroCalls = BTreeMap<String, Vec<(String, Callee)>>;

impl ConstCalls {
    pub fn new(outline: &Outline) -> Self {
        let mut calls = Self::default();
        let uses = &outline.graph().uses;
        let macros = macro_calls(outline);
        for (file, shape) in outline.shapes(uses) {
            let source = outline.sources.read(file).unwrap_or_default();
            let tokens = Tokens::new(&source);
            let mut read_to = 0;
            for at in 0..tokens.len() {
                if at < read_to {
                    continue;
                }
                if matches!(tokens.kind(at), Some(Kind::OuterDoc | Kind::InnerDoc)) {
                    read_to =
                        (at..).find(|&next| tokens.kind(next) != tokens.kind(at)).unwrap_or(at);
                    calls.note_documentation(tokens.source(at..read_to));
                } else if let Some(context) = constant_context(&tokens, at) {
                    let offset = tokens.bytes(at).start;
                    if let Some(function) = shape.const_fn_at(offset) {
                        for (name, callee) in
                            calls_in(&tokens, context, function.owner.as_deref(), &macros)
                        {
                            let caller = (file.to_owned(), Arc::clone(function));
                            calls.from_functions.entry(name).or_default().push((callee, caller));
                        }
                    } else {
                        read_to = context.end;
                        calls.note_constant(calls_in(&tokens, context, None, &macros));
                    }
                }
            }
        }
        for (file, _) in
            uses.iter().filter(|(_, uses)| uses.iter().any(|it| it.entry == Entry::Documentation))
        {
            calls.note_documentation(&outline.sources.read(file).unwrap_or_default());
        }
        calls
    }

    fn note_constant(&mut self, calls: Vec<(String, Callee)>) {
        for (name, callee) in calls {
            self.from_constants.entry(name).or_default().insert(callee);
        }
    }

    /// Doctests are compiled after the switch is built, so no compile error would correct us in time.
    fn note_documentation(&mut self, text: &[u8]) {
        let text = String::from_utf8_lossy(text);
        if !["const ", "static ", "compile_fail"].iter().any(|word| text.contains(word)) {
            return;
        }
        for line in text.lines() {
            let tokens =
                Tokens::new(line.trim_start_matches([' ', '\t', '/', '!', '*']).as_bytes());
            self.note_constant(calls_in(&tokens, 0..tokens.len(), None, &MacroCalls::new()));
        }
    }

    /// `start` and every `const fn` that leads to it; `None` if a constant may call one of them.
    pub fn callers(&self, start: Located) -> Option<Vec<Located>> {
        let mut found = BTreeMap::new();
        let mut pending = vec![&start];
        while let Some(located @ (file, function)) = pending.pop() {
            if found.insert((file, function.body.start), located).is_some() {
                continue;
            }
            if self
                .from_constants
                .get(&function.name)
                .is_some_and(|calls| calls.iter().any(|it| it.may_be(function)))
            {
                return None;
            }
            let calls = self.from_functions.get(&function.name).into_iter().flatten();
            pending.extend(
                calls.filter(|(callee, _)| callee.may_be(function)).map(|(_, caller)| caller),
            );
        }
        Some(found.into_values().cloned().collect())
    }
}

fn macro_calls(outline: &Outline) -> MacroCalls {
    let mut macros = MacroCalls::new();
    for (file, shape) in
        outline.shapes(&outline.graph().uses).filter(|(_, shape)| !shape.regions.macros.is_empty())
    {
        let source = outline.sources.read(file).unwrap_or_default();
        for (name, bytes) in &shape.regions.macros {
            let tokens = Tokens::new(source.get(bytes.clone()).unwrap_or_default());
            macros.entry(name.clone()).or_default().extend(calls_in(
                &tokens,
                0..tokens.len(),
                None,
                &MacroCalls::new(),
            ));
        }
    }
    macros
}

/// The calls in a run of tokens. One of the workspace's macros makes its own, and may call any name given to it.
fn calls_in(
    tokens: &Tokens,
    run: Range<usize>,
    owner: Option<&str>,
    macros: &MacroCalls,
) -> Vec<(String, Callee)> {
    let mut calls = BTreeSet::new();
    for at in run.filter(|&at| tokens.kind(at) == Some(Kind::Word)) {
        calls.extend(
            Callee::at(tokens, at, owner).map(|callee| (tokens.word(at).to_owned(), callee)),
        );
        if let Some(own) = tokens.is_macro_call(at).then(|| macros.get(tokens.word(at))).flatten() {
            let given = tokens.level(tokens.inside(at + 2)).map(|at| tokens.word(at).to_owned());
            calls.extend(
                given.flat_map(|name| [(name.clone(), Callee::Free), (name, Callee::OfAnyType)]),
            );
            calls.extend(own.iter().cloned());
        }
    }
    calls.into_iter().collect()
}

/// The tokens that are evaluated at compile time, if such a stretch starts at `at`.
fn constant_context(tokens: &Tokens, at: usize) -> Option<Range<usize>> {
    let end = match tokens.text(at) {
        b"const" if tokens.is(at + 1, "{") => tokens.after(at + 1),
        // A pointer type, a generic parameter, and `lazy_static!`.
        b"const" if matches!(tokens.before(at), b"*" | b"<" | b"," | b"raw") => return None,
        b"static" if tokens.is(at + 1, "ref") => return None,
        b"const" | b"static" | b"enum" => items::end(tokens, at),
        b"{" if tokens.before(at) == b"<" => tokens.after(at),
        // The length of an array. What precedes the `;` is a type, or an expression that is run.
        b";" => {
            let mut rest = tokens.level(at + 1..tokens.len());
            let close =
                rest.find(|&next| tokens.is(next, ";") || tokens.kind(next) == Some(Kind::Close))?;
            let is_array = tokens.is(close, "]") && tokens.before(tokens.partner(close)) != b"!";
            return is_array.then_some(at..close);
        }
        _ => return None,
    };
    Some(at..end)
}
