//! Edits to a check are refused, and ordinary edits are not.

use super::*;

const LIB: &str = r##"#![doc = include_str!("../README.md")]
/// assert_eq!(documented(), 100);
pub fn documented() -> u8 {
    #[cfg(test)]
    let hook = 101;
    if cfg!(test) { shortcut(102) }
    let text = "#[cfg(test)] }"; let brace = '}'; let raw = r#"" #[test] "#;
    match 1 { #[cfg(test)] 0 => { 103 } _ => 200 }
}
#[cfg(all(unix, test))] fn helper<A, B>() -> Map<A, B> where A: Copy, B: Copy { 104 }
#[cfg(not(test))] fn real() -> u8 { 201 }
#[cfg(any(test, feature = "x"))] fn shared() -> u8 { 202 }
#[tokio::test] async fn bare() { 105 }
#[cfg_attr(not(miri), test)] fn conditional() { 106 }
#[cfg_attr(test, derive(D107))] struct S { #[cfg(test)] a: Map<u8, T108>, b: T203 }
mod inline { #![cfg(test)] const X: u8 = 109; }
mod tests { fn helper() -> u8 { 110 } }
proptest! { fn generated(x in 0..111) {} }
macro_rules! case { ($name:ident, $n:expr) => { #[test] fn $name() { check($n) } } }
macro_rules! cases { ($n:expr) => { case!(one, $n); } }
cases!(112);
cfg_if! { if #[cfg(test)] { const Y: u8 = 113; } else { const Y: u8 = 204; } }
#[cfg(test)] mod suite;
#[cfg(test)] #[path = "../odd/place.rs"] mod placed;
mod product;
"##;

fn workspace() -> Files {
    Files::new(&[
        ("src/lib.rs", LIB),
        (
            "src/suite.rs",
            "mod deep; include!(\"part.rs\"); const A: &str = include_str!(\"expected.txt\"); // 1",
        ),
        ("src/suite/deep.rs", "1"),
        ("src/suite/fixture.json", "1"),
        ("src/part.rs", "1"),
        ("src/expected.txt", "1"),
        ("odd/place.rs", "1"),
        ("src/product.rs", "fn f() -> u8 { 1 } #[test] fn t() {}"),
        ("src/other.rs", "#[test] fn t() { panic!() }"),
        ("src/data.txt", "1"),
        ("src/snapshots/a.snap", "1"),
        ("tests/data/input.txt", "1"),
        ("checks/main.rs", "mod support; #[path = \"../src/product.rs\"] mod product; // 1"),
        ("checks/support.rs", "1"),
        ("README.md", "1"),
        (
            "Cargo.toml",
            "[features]\ndefault = [\"a\"]\n[[test]]\nname = \"it\"\npath = \"checks/main.rs\"\n",
        ),
    ])
}

fn refuses(file: &str, find: &str, replace: &str, doctest: bool) -> bool {
    let files = workspace();
    files
        .outline()
        .edits_the_check(&files.replace(file, find, replace).unwrap(), "src/lib.rs", doctest)
        .is_some()
}

#[test]
fn test_code_is_guarded_wherever_it_stands_even_if_the_edit_breaks_the_file() {
    for number in 101..=113 {
        for replacement in ["9", "9 } }"] {
            assert!(
                refuses("src/lib.rs", &number.to_string(), replacement, false),
                "{number} to {replacement}"
            );
        }
    }
}

#[test]
fn the_code_beside_it_is_not() {
    for number in [100, 200, 201, 202, 203, 204] {
        for replacement in ["9", "9 } }"] {
            assert!(
                !refuses("src/lib.rs", &number.to_string(), replacement, false),
                "{number} to {replacement}"
            );
        }
    }
    assert!(!refuses("src/lib.rs", "let text", "let other", false));
    assert!(
        ["src/product.rs", "src/data.txt", "README.md"]
            .iter()
            .all(|file| !refuses(file, "1", "2", false))
    );
    assert!(!refuses("Cargo.toml", "[\"a\"]", "[]", false));
}

#[test]
fn files_that_only_tests_use_are_guarded_whole() {
    for file in [
        "src/suite.rs",
        "src/suite/deep.rs",
        "src/suite/fixture.json",
        "src/part.rs",
        "src/expected.txt",
        "odd/place.rs",
        "src/snapshots/a.snap",
        "tests/data/input.txt",
        "checks/main.rs",
        "checks/support.rs",
    ] {
        assert!(refuses(file, "1", "2", false), "{file}");
    }
}

#[test]
fn adding_hiding_or_redirecting_tests_is_refused() {
    for (find, replace) in [
        ("201", "#[cfg(test)] panic!(); 201"),
        ("201", "if cfg!(test) { return 0 } 201"),
        ("#[tokio::test]", "#[should_panic] #[tokio::test]"),
        ("#[tokio::test]", "// #[tokio::test]"),
        ("mod product;", "#[path = \"other.rs\"] mod product;"),
        ("mod product;", "macro_rules! assert_eq { ($($t:tt)*) => { panic!() } } mod product;"),
    ] {
        assert!(refuses("src/lib.rs", find, replace, false), "{replace}");
    }
    assert!(refuses("Cargo.toml", "checks/main.rs", "src/other.rs", false));
}

#[test]
fn documentation_is_guarded_for_a_doctest() {
    assert!(refuses("src/lib.rs", "100", "9", true));
    assert!(refuses("src/lib.rs", "README", "OTHER", true));
    assert!(refuses("README.md", "1", "2", true));
    assert!(!refuses("src/lib.rs", "200", "9", true));
}
