//! The rules of the repository: imports point down the layers, and the top two do no I/O.

use std::fs;
use std::path::{Path, PathBuf};

/// Each layer may use itself and those before it.
const LAYERS: [&[&str]; 5] = [
    &["standard"],
    &["counter", "diagnostic", "draft", "extract", "lint", "lock", "mapping", "packet", "report"],
    &["cargo", "keys", "meter", "process", "store", "tree"],
    &["check", "harness", "harvest", "project", "suggest"],
    &["cli", "main", "lib"],
];
const PURE_LAYERS: usize = 2;
const IMPURE: &[&str] =
    &["std::fs", "std::env", "std::process", "std::net", "SystemTime", "Instant", "getrandom"];
const PRINTING: &[&str] = &["println!", "print!", "dbg!"];

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// Each source file with its layer and its code, without comments, strings and unit tests.
fn sources() -> Vec<(String, usize, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files =
        files_under(&root).into_iter().filter(|path| path.extension().is_some_and(|e| e == "rs"));
    let sources = files
        .filter(|path| !path.with_extension("").iter().any(|part| part == "tests"))
        .map(|path| {
            let name = path.strip_prefix(&root).unwrap();
            let module =
                name.with_extension("").iter().next().unwrap().to_str().unwrap().to_owned();
            let layer = layer_of(&module).unwrap_or_else(|| panic!("`{module}` is in no layer"));
            let text = fs::read_to_string(&path).unwrap();
            let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            (name.display().to_string(), layer, code(product.parse().unwrap()))
        });
    sources.collect()
}

/// Tokens with no space between them but where two words meet, and `a::{b, c}` as `a::b a::c`.
fn code(tokens: proc_macro2::TokenStream) -> String {
    use proc_macro2::TokenTree::{Group, Ident, Literal, Punct};
    let mut text = String::new();
    for token in tokens {
        match token {
            Group(group) if text.ends_with("::") => {
                let prefix = text.rsplit(' ').next().unwrap().to_owned();
                text.extend(
                    code(group.stream()).split_whitespace().map(|item| format!(" {prefix}{item}")),
                );
            }
            Group(group) => text += &format!(" {} ", code(group.stream())),
            Ident(word) if text.ends_with("::") => text += &word.to_string(),
            Ident(word) => text += &format!(" {word}"),
            Punct(mark) => text.push(mark.as_char()),
            Literal(_) => text.push(' '),
        }
    }
    text
}

#[test]
fn imports_point_down_the_layers() {
    let mut imports = 0;
    for (name, layer, code) in sources() {
        for path in code.split(" crate::").skip(1) {
            let module = path.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            assert!(layer_of(module).is_none_or(|used| used <= layer), "{name} uses `{module}`");
            imports += usize::from(layer_of(module).is_some());
        }
    }
    assert!(imports > 0);
}

#[test]
fn the_standard_and_the_pure_logic_do_no_input_or_output() {
    for (name, _, code) in sources().into_iter().filter(|(_, layer, _)| *layer < PURE_LAYERS) {
        for effect in IMPURE {
            assert!(!code.contains(effect), "{name} uses `{effect}`");
        }
    }
}

#[test]
fn only_the_command_line_prints() {
    let libraries = sources().into_iter().filter(|(_, layer, _)| *layer < LAYERS.len() - 1);
    // The harness is the command line of users' test binaries.
    for (name, _, code) in libraries.filter(|(name, ..)| !name.starts_with("harness")) {
        for printing in PRINTING {
            assert!(!code.contains(printing), "{name} uses `{printing}`");
        }
    }
}
