//! Which edits get an arm, and how arms are woven.

use proptest::prelude::*;

use super::*;

const LIB: &str = "src/lib.rs";

#[test]
fn what_a_switch_cannot_express_is_rebuilt() {
    use NeedsRebuild::{
        AttributeMacro, BuildTime, HoldsItem, Included, NotABlock, NotAModule, OpaqueReturn,
        OutsideABody,
    };
    let macro_named = |name: &str| AttributeMacro(name.into());
    for (source, replace, why) in [
        ("const X: u8 = 1;", "2", OutsideABody),
        ("fn f() -> [u8; 1] { g() }", "2", OutsideABody),
        ("macro_rules! m { () => { fn f() -> u8 { 1 } } }", "2", OutsideABody),
        ("m! { fn f() -> u8 { 1 } }", "2", OutsideABody),
        ("fn f() -> u8 { 1 }", "2 } fn g() { 3", NotABlock),
        ("fn f() -> u8 { 1 }", "2 +", NotABlock),
        ("fn f() -> u8 { 1 }", "2 //", NotABlock),
        ("fn f() -> u8 { 1 }", "#![cfg(x)] 2", NotABlock),
        ("fn f() -> u8 { 1 }", "impl T for S {} 2", HoldsItem("an `impl`".into())),
        (
            "fn f() -> u8 { #[unsafe(no_mangle)] fn g() {} 1 }",
            "2",
            HoldsItem("`#[no_mangle]`".into()),
        ),
        ("fn f() -> impl Fn() -> u8 { || 1 }", "g()", OpaqueReturn),
        ("impl T for S { fn f() -> impl Debug { return 1; } }", "g()", OpaqueReturn),
        ("#[cfg_attr(unix, cached)] fn f() -> u8 { 1 }", "2", macro_named("cached")),
        ("#[pymethods] impl S { fn f() -> u8 { 1 } }", "2", macro_named("pymethods")),
        ("fn f() -> u8 { 1 } const X: &str = include_str!(\"lib.rs\");", "2", Included),
    ] {
        assert_eq!(
            Files::lib(source).arm(LIB, "1", replace).unwrap_err(),
            why,
            "{source} with {replace}"
        );
    }
    let body = "fn f() -> u8 { 1 }";
    let files = Files::new(&[
        (LIB, "mod a;"),
        ("build.rs", "#[path = \"src/a.rs\"] mod a;"),
        ("src/a.rs", body),
        ("src/b.rs", body),
    ]);
    assert_eq!(files.arm("src/a.rs", "1", "2").unwrap_err(), BuildTime);
    assert_eq!(files.arm("src/b.rs", "1", "2").unwrap_err(), NotAModule);
}

#[test]
fn changing_an_unknown_statement_macro_makes_survival_unfaithful() {
    let files = Files::lib("fn f() -> u8 { register!(A); assert!(b); 1 }");
    let faithful = |find| files.arm(LIB, find, "").unwrap().survival_is_faithful();
    assert!(!faithful("register!(A);"));
    assert!(faithful("assert!(b);"));
}

#[test]
fn numbers_outlive_edits_elsewhere_and_tell_namesakes_apart() {
    let number = |source| Files::lib(source).arm(LIB, "1", "2").unwrap().number();
    assert_eq!(number("fn f() -> u8 { 1 }"), number("// moved\nfn f() -> u8 { 1 }"));
    let files =
        Files::lib("impl A for S { fn f() -> u8 { 1 } } impl B for S { fn f() -> u8 { 2 } }");
    let outline = files.outline();
    let [a, b, again] = ["1", "2", "1"]
        .map(|find| outline.arm(&files.replace(LIB, find, "3").unwrap()).unwrap().number());
    assert!(a != b && a == again);
}

#[test]
fn woven_places_map_back_to_arms_and_to_literal_lines() {
    let files = Files::lib("fn f() -> u8 {\n    old\n}\nfn g() {\n    later\n}\n");
    let [long, short] =
        ["first;\n    long", "short"].map(|replace| files.arm(LIB, "old", replace).unwrap());
    let woven = weave(&[&long, &short], "marker", &files);
    assert_eq!(woven.files, weave(&[&short, &long, &short], "marker", &files).files);
    let line = |word| {
        1 + str::from_utf8(&woven.files[LIB])
            .unwrap()
            .lines()
            .position(|line| line.trim() == word)
            .unwrap()
    };
    assert_eq!(woven.blame([(LIB, line("long"), 5)]), [long.number()]);
    assert_eq!(woven.blame([(LIB, line("old"), 5)]).len(), 2);
    assert!(woven.blame([(LIB, line("later"), 5)]).is_empty());
    assert_eq!(woven.literal_line(long.number(), LIB, line("long")), Some(3));
    assert_eq!(woven.literal_line(long.number(), LIB, line("later")), Some(6));
    assert_eq!(woven.literal_line(short.number(), LIB, line("later")), Some(5));
}

#[test]
fn a_large_function_takes_its_arms_in_rounds() {
    for (statements, taken) in [(10_000, 2), (40_000, 1)] {
        let files =
            Files::lib(&format!("fn f() -> u8 {{ let a = b; {} 1 }}", "g(); ".repeat(statements)));
        let outline = files.outline();
        let arms = ["2", "3", "4"]
            .map(|replace| outline.arm(&files.replace(LIB, "1", replace).unwrap()).unwrap());
        assert_eq!(weave(&arms.each_ref(), "marker", &files).deferred.len(), 3 - taken);
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let files = Files::lib("fn f() -> u8 { 1 }");
    for depth in [14, 21, 44, 5000] {
        for (open, close) in [
            ("(", ")"),
            ("!", ""),
            ("|| ", ""),
            ("return ", ""),
            ("{;!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!", "}"),
        ] {
            assert!(
                files
                    .arm(LIB, "1", &format!("{}2{}", open.repeat(depth), close.repeat(depth)))
                    .is_ok()
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_source_makes_the_analysis_panic(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "fn f", "const", "impl", "mod m", "pub", "()", "(a: u8)", "{}", "{ g() }", "{", "}", "#[cfg(test)]", "#![a]", "#", "[]",
            "->", "<", ">", "::", ";", ",", "m!", "macro_rules!", "'", "r#\"", "é", "//!", "\n", "/*", ".", "$", "include!()", "Option",
        ]), 0..12),
        cut in 0..12_usize,
    ) {
        let (before, after) = pieces.split_at(cut.min(pieces.len()));
        let (before, after) = (before.join(" "), after.join(" "));
        for source in [format!("{before} {{ 1 }} {after}"), format!("const fn f() {{ {before} 1 {after} }}"), format!("fn f() -> {before} {{ 1 }}")] {
            let files = Files::lib(&source);
            let (outline, edit) = (files.outline(), files.replace(LIB, "1", &format!("2 {after}")).unwrap());
            outline.edits_the_check(&edit, LIB, true);
            if let Ok(arm) = outline.arm(&edit) {
                prop_assert!(weave(&[&arm], "marker", &files).files[LIB].len() > source.len());
            }
        }
    }
}
