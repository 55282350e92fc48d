//! Where items and statements end, and the outermost functions of a file.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::attribute::Attributes;
use super::opaque::Forwarding;
use super::part::Parts;
use super::tokens::{Kind, Tokens};

/// Far beyond real nesting; it bounds the recursion.
const MAX_MODULE_DEPTH: usize = 64;

/// A function that is not inside a macro or a constant. Places are byte offsets.
#[derive(Clone, Debug)]
pub(super) struct Function {
    pub name: String,
    /// The type whose `impl` holds it.
    pub owner: Option<String>,
    /// How many inline modules lie between it and its file.
    pub depth: usize,
    /// From its visibility up to its opening brace.
    pub signature: Range<usize>,
    pub name_at: Range<usize>,
    pub is_const: bool,
    /// Its `cfg` attributes, which a copy must bear too.
    pub conditions: Vec<u8>,
    /// Between its braces, after any inner attributes.
    pub body: Range<usize>,
    /// An attribute on or around it that may rewrite it.
    pub attribute_macro: Option<String>,
    /// Its return type is inferred from its body, of which there can then be only one.
    pub hides_its_type: bool,
    /// Present if it returns an `impl Trait` that siblings can supply.
    pub forwarding: Option<Forwarding>,
    /// The functions within it, if it holds an `impl`. Its own body is then never copied, so they can be switched.
    pub nested: Vec<Arc<Function>>,
    /// Found when first asked for.
    pub parts: OnceLock<Parts>,
}

/// The keyword that says what kind of item starts at `start`, past its visibility and qualifiers.
pub(super) fn keyword(tokens: &Tokens, start: usize) -> usize {
    let mut at = start;
    loop {
        at = match (tokens.text(at), tokens.text(at + 1)) {
            (b"pub", b"(") => tokens.after(at + 1),
            (b"pub", _) | (b"const", b"fn" | b"unsafe" | b"async" | b"extern") => at + 1,
            (b"extern", _) if tokens.kind(at + 1) == Some(Kind::Str) => at + 2,
            (b"extern", b"fn") => at + 1,
            (b"unsafe" | b"async" | b"default" | b"safe" | b"auto", _)
                if tokens.kind(at + 1) == Some(Kind::Word) =>
            {
                at + 1
            }
            // A macro's `$vis`.
            (b"$", _) if tokens.kind(at + 2) == Some(Kind::Word) => at + 2,
            _ => return at,
        };
    }
}

pub(super) fn is_function_or_module(tokens: &Tokens, start: usize) -> bool {
    matches!(tokens.text(keyword(tokens, start)), b"fn" | b"mod" | b"impl" | b"$")
}

/// The token after the item, statement, field or match arm that starts at `start`, past its attributes.
pub(super) fn end(tokens: &Tokens, start: usize) -> usize {
    let first = keyword(tokens, start);
    let is_binding =
        matches!(tokens.text(first), b"let" | b"const" | b"static" | b"type" | b"use" | b"return");
    let is_item = matches!(
        tokens.text(first),
        b"fn" | b"impl" | b"mod" | b"struct" | b"enum" | b"trait" | b"macro_rules"
    ) || (tokens.is(first, "union") && tokens.kind(first + 1) == Some(Kind::Word));
    let is_block = matches!(
        tokens.text(first),
        b"{" | b"if" | b"match" | b"for" | b"while" | b"loop" | b"unsafe" | b"extern"
    ) || tokens.text(first).starts_with(b"'") && tokens.is(first + 1, ":");
    let mut angles = 0_usize;
    for at in tokens.level(first..tokens.len()) {
        let next = tokens.after(at);
        match tokens.text(at) {
            b";" => return next,
            b")" | b"]" | b"}" => return at,
            _ if is_binding => {}
            // Outside an item's header, `a < b` is told from `A<B>` by its spacing.
            b"<" if is_item || (!is_block && tokens.bytes(at).end == tokens.bytes(next).start) => {
                angles += 1
            }
            b">" => angles = angles.saturating_sub(1),
            b"=>" => angles = 0,
            b"," if angles == 0 && !is_item && !is_block => return next,
            b"{" if at == first => return next,
            b"{" if angles == 0 => {
                let closes = is_item || is_block || matches!(tokens.before(at), b"!" | b"=>");
                if closes && !matches!(tokens.text(next), b"else" | b"=" | b"in" | b"." | b"?") {
                    return next;
                }
            }
            _ => {}
        }
    }
    tokens.len()
}

/// What a function inherits from the items around it.
#[derive(Clone, Default)]
struct Scope<'t> {
    owner: Option<&'t str>,
    depth: usize,
    nesting: usize,
    in_trait: bool,
    attribute_macro: Option<&'t str>,
}

/// The outermost functions, in order.
pub(super) fn functions(tokens: &Tokens) -> Vec<Function> {
    let mut functions = Vec::new();
    if tokens.well_formed {
        collect(tokens, 0..tokens.len(), Scope::default(), &mut functions);
    }
    functions
}

fn collect<'t>(
    tokens: &Tokens<'t>,
    items: Range<usize>,
    mut around: Scope<'t>,
    functions: &mut Vec<Function>,
) {
    let inner = Attributes::inner(tokens, items.start);
    // Only built-in attributes can stand at the top of a file.
    if around.nesting > 0 {
        around.attribute_macro = around.attribute_macro.or(inner.unknown_macro());
    }
    around.nesting += 1;
    let mut at = inner.end;
    while at < items.end && around.nesting < MAX_MODULE_DEPTH {
        let attributes = Attributes::outer(tokens, at);
        let (first, next) =
            (keyword(tokens, attributes.end), end(tokens, attributes.end).max(at + 1));
        if tokens.is(next - 1, "}") {
            let open = tokens.partner(next - 1);
            let mut scope = around.clone();
            scope.attribute_macro = scope.attribute_macro.or(attributes.unknown_macro());
            match tokens.text(first) {
                b"fn" => functions.push(function(tokens, &attributes, first, open, &scope)),
                b"mod" => collect(
                    tokens,
                    tokens.inside(open),
                    Scope { depth: scope.depth + 1, ..scope },
                    functions,
                ),
                b"impl" | b"trait" => {
                    let is_for = |at| tokens.is(at, "for") && !tokens.is(at + 1, "<");
                    let in_trait =
                        tokens.is(first, "trait") || tokens.level(first..open).any(is_for);
                    let owner = Some(self_type(tokens, first + 1..open));
                    collect(
                        tokens,
                        tokens.inside(open),
                        Scope { owner, in_trait, ..scope },
                        functions,
                    );
                }
                _ => {}
            }
        }
        at = next;
    }
}

/// The last name outside angle brackets in the header of an `impl`.
fn self_type<'t>(tokens: &Tokens<'t>, header: Range<usize>) -> &'t str {
    let (mut angles, mut name) = (0_usize, "");
    for at in tokens.level(header).take_while(|&at| !tokens.is(at, "where")) {
        match tokens.text(at) {
            b"<" => angles += 1,
            b">" => angles = angles.saturating_sub(1),
            _ if angles == 0 && tokens.kind(at) == Some(Kind::Word) => name = tokens.word(at),
            _ => {}
        }
    }
    name
}

fn function(
    tokens: &Tokens,
    attributes: &Attributes,
    keyword: usize,
    open: usize,
    scope: &Scope,
) -> Function {
    let inner = Attributes::inner(tokens, open + 1);
    let parameters = parameters(tokens, keyword..open);
    let returned = tokens.after(parameters)..open;
    let qualifier = |word| (attributes.end..keyword).find(|&at| tokens.is(at, word));
    // A macro in the return type could expand to `impl Trait`.
    let hides_its_type =
        returned.clone().any(|at| tokens.is(at, "impl") || tokens.is_macro_call(at));
    let can_have_siblings = !scope.in_trait
        && qualifier("const").or(qualifier("async")).is_none()
        && !attributes
            .list
            .iter()
            .chain(&inner.list)
            .any(|it| matches!(it.name, "track_caller" | "target_feature" | "instrument"));
    let forwarding = (hides_its_type && can_have_siblings)
        .then(|| Forwarding::new(tokens, parameters, returned))
        .flatten();
    let attribute_macro = scope.attribute_macro.or(inner.unknown_macro()).map(str::to_owned);
    let mut nested = Vec::new();
    let is_an_impl =
        |at| tokens.is(at, "impl") && matches!(tokens.before(at), b"{" | b"}" | b";" | b"]");
    if qualifier("const").is_none() && tokens.level(tokens.inside(open)).any(is_an_impl) {
        let scope = Scope { owner: None, in_trait: false, ..scope.clone() };
        collect(tokens, tokens.inside(open), scope, &mut nested);
    }
    let conditions = attributes.list.iter().filter(|it| it.name == "cfg" && !it.conditional);
    Function {
        name: tokens.word(keyword + 1).to_owned(),
        owner: scope.owner.map(str::to_owned),
        depth: scope.depth,
        signature: tokens.bytes(attributes.end).start..tokens.bytes(open).start,
        name_at: tokens.bytes(keyword + 1),
        is_const: qualifier("const").is_some(),
        conditions: conditions
            .flat_map(|it| {
                [b"#[cfg", tokens.source(it.arguments..tokens.after(it.arguments)), b"] "].concat()
            })
            .collect(),
        // A line comment takes its newline with it.
        body: tokens.bytes(inner.end - 1).end
            + usize::from(tokens.before(inner.end).starts_with(b"//!"))
            ..tokens.bytes(tokens.partner(open)).start,
        forwarding,
        attribute_macro,
        hides_its_type,
        nested: nested.into_iter().map(Arc::new).collect(),
        parts: OnceLock::new(),
    }
}

/// The token that opens the parameters in a function's signature.
fn parameters(tokens: &Tokens, signature: Range<usize>) -> usize {
    let mut angles = 0_usize;
    for at in tokens.level(signature.clone()) {
        match tokens.text(at) {
            b"<" => angles += 1,
            b">" => angles = angles.saturating_sub(1),
            b"(" if angles == 0 => return at,
            _ => {}
        }
    }
    signature.start
}
