//! Whether a function's body can stand beside another version of itself.

use std::collections::BTreeMap;

use super::NeedsRebuild;
use super::attribute::Attributes;
use super::regions::stands_alone;
use super::tokens::{Kind, Tokens};

/// syn recurses on brackets and on operators, and our stack is finite. Past these bounds a body is left
/// to the compiler to parse: its tokens already show that it is one block.
const MAX_PARSED_DEPTH: usize = 48;
const MAX_PARSED_TOKENS: usize = 2000;

/// Macros that are known to expand to no item that is visible outside their block.
pub(super) const PLAIN_MACROS: [&str; 43] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "panic",
    "todo",
    "unimplemented",
    "unreachable",
    "print",
    "println",
    "eprint",
    "eprintln",
    "write",
    "writeln",
    "format",
    "format_args",
    "vec",
    "matches",
    "dbg",
    "try",
    "cfg",
    "concat",
    "stringify",
    "env",
    "option_env",
    "include_str",
    "include_bytes",
    "line",
    "column",
    "file",
    "module_path",
    "addr_of",
    "addr_of_mut",
    "pin",
    "ready",
    "anyhow",
    "bail",
    "ensure",
    "json",
    "offset_of",
    "thread_local",
];

pub(super) fn block(body: &[u8]) -> Vec<u8> {
    [b"{", body, b"}"].concat()
}

/// Whether the braces around `block` still match each other.
pub(super) fn is_one_block(tokens: &Tokens, block: &[u8]) -> bool {
    tokens.well_formed && tokens.bytes(tokens.partner(0)).end == block.len()
}

/// What an edit does to calls of macros that might expand to an impl or another far-reaching item.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MacroChanges {
    pub removed: bool,
    pub added: bool,
    /// One of those calls is a statement, so it may be there for an item that it declares.
    pub in_a_statement: bool,
}

/// Checks that the two versions of a body mean, side by side, what each means alone.
/// `is_redefined` tells the macros that the workspace defines itself.
pub(super) fn compare(
    original: &[u8],
    edited: &[u8],
    is_redefined: impl Fn(&str) -> bool,
) -> Result<MacroChanges, NeedsRebuild> {
    let (original, edited) = (block(original), block(edited));
    let (before, after) = (Tokens::new(&original), Tokens::new(&edited));
    if !is_one_block(&after, &edited) || Attributes::inner(&after, 1).end > 1 {
        return Err(NeedsRebuild::NotABlock);
    }
    let mut balance: BTreeMap<(&[u8], bool), isize> = BTreeMap::new();
    for (tokens, weight) in [(&before, -1), (&after, 1)] {
        reject_items(tokens)?;
        let is_unknown = |at| {
            tokens.is_macro_call(at)
                && (!PLAIN_MACROS.contains(&tokens.word(at)) || is_redefined(tokens.word(at)))
        };
        // What a macro defined here expands to has just been checked, as part of the body.
        let mut local = Vec::new();
        for at in 0..tokens.len() {
            if tokens.is(at, "macro_rules") && !tokens.inside(at + 3).any(is_unknown) {
                local.push(tokens.word(at + 2));
            }
            if is_unknown(at) && !local.contains(&tokens.word(at)) {
                *balance
                    .entry((tokens.source(at..tokens.after(at + 2)), stands_alone(tokens, at)))
                    .or_default() += weight;
            }
        }
    }
    // A syntax error in one arm would hide the errors of all others for a whole build.
    if matches!(parse_block(&edited, drop), Some(Err(_)))
        && !matches!(parse_block(&original, drop), Some(Err(_)))
    {
        return Err(NeedsRebuild::NotABlock);
    }
    Ok(MacroChanges {
        removed: balance.values().any(|&count| count < 0),
        added: balance.values().any(|&count| count > 0),
        in_a_statement: balance
            .iter()
            .any(|(&(_, is_statement), &count)| is_statement && count != 0),
    })
}

/// What `read` makes of the block's syntax tree. Absent past the bounds.
pub(super) fn parse_block<T>(
    block: &[u8],
    read: impl FnOnce(syn::Block) -> T,
) -> Option<syn::Result<T>> {
    let tokens = Tokens::new(block);
    let (mut depth, mut at_open) = (0, Vec::new());
    for at in 0..tokens.len() {
        match tokens.text(at) {
            b"(" | b"[" | b"{" => {
                depth += 3;
                at_open.push(depth);
            }
            b")" | b"]" | b"}" => depth = at_open.pop()? - 3,
            b";" | b"=>" => depth = *at_open.last()?,
            b"." | b"," | b"::" | b":" | b"?" => {}
            b"return" | b"break" | b"if" | b"match" | b"while" | b"for" | b"fn" => depth += 1,
            _ => depth += usize::from(tokens.kind(at) == Some(Kind::Punct)),
        }
        if depth > MAX_PARSED_DEPTH || at > MAX_PARSED_TOKENS {
            return None;
        }
    }
    let parsed = syn::parse_str(&String::from_utf8_lossy(block)).map(read);
    // Otherwise every body that this thread has parsed stays in memory.
    proc_macro2::extra::invalidate_current_thread_spans();
    Some(parsed)
}

/// Impls and exported items act from inside any block, whether or not it runs.
fn reject_items(tokens: &Tokens) -> Result<(), NeedsRebuild> {
    let mut read_to = 0;
    for at in 0..tokens.len() {
        let found = match tokens.text(at) {
            // After these it names a type, as in a nested function's signature.
            b"impl" if matches!(tokens.before(at), b":" | b"->" | b"&" | b"mut" | b"<") => None,
            b"impl" => Some("an `impl`".to_owned()),
            b"mod" => Some("a module".to_owned()),
            b"extern" if !tokens.is(at + 1, "fn") && !tokens.is(at + 2, "fn") => {
                Some("an `extern` item".to_owned())
            }
            name @ (b"asm" | b"global_asm" | b"naked_asm" | b"include")
                if tokens.is_macro_call(at) =>
            {
                Some(format!("`{}!`", String::from_utf8_lossy(name)))
            }
            b"#" if at >= read_to && tokens.kind(at) == Some(Kind::Punct) => {
                let attributes = if tokens.is(at + 1, "!") {
                    Attributes::inner(tokens, at)
                } else {
                    Attributes::outer(tokens, at)
                };
                read_to = attributes.end;
                attributes.far_reaching(tokens).map(|name| format!("`#[{name}]`"))
            }
            _ => None,
        };
        if let Some(item) = found {
            return Err(NeedsRebuild::HoldsItem(item));
        }
    }
    Ok(())
}
