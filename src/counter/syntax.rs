//! Parses a whole source file, for the questions that its tokens alone cannot answer.

use std::thread;

use super::tokens::Tokens;

const LARGEST_FILE: usize = 16 << 20;
const DEEPEST_NESTING: usize = 512;
/// The parser recurses. Only the pages that it touches are ever backed by memory.
const STACK_BYTES: usize = 256 << 20;

/// What `read` makes of the file's syntax tree, or in one line why there is no tree.
///
/// `text` has no byte-order mark. Spans in the tree are offsets into it.
pub fn read_syntax<T: Send>(
    text: &[u8],
    read: impl FnOnce(&syn::File, &str) -> T + Send,
) -> Result<T, String> {
    if text.len() > LARGEST_FILE {
        return Err(format!("it is larger than {} MiB", LARGEST_FILE >> 20));
    }
    if nests_too_deeply(&Tokens::new(text)) {
        return Err(format!("its brackets nest more than {DEEPEST_NESTING} deep"));
    }
    let text = str::from_utf8(text).map_err(|_| "it is not UTF-8 text")?;
    // As a comment, a shebang line keeps its length.
    let script = text.strip_prefix("#!/").map(|rest| format!("// {rest}"));
    let parse = || match syn::parse_str(script.as_deref().unwrap_or(text)) {
        Ok(file) => Ok(read(&file, text)),
        Err(error) => Err(format!("line {}: {error}", error.span().start().line)),
    };
    // A thread keeps every text that it has parsed until it ends.
    thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, parse);
        let parsed = parser.map_err(|error| error.to_string())?.join();
        parsed.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn nests_too_deeply(tokens: &Tokens) -> bool {
    let mut depth = 0_usize;
    (0..tokens.len()).any(|at| {
        match tokens.text(at) {
            b"(" | b"[" | b"{" => depth += 1,
            b")" | b"]" | b"}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > DEEPEST_NESTING
    })
}
