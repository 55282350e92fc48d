//! cargo-mutants names, as version 27 prints them, and the edits that they stand for.

use proptest::prelude::*;

use super::*;

const LIBRARY: &str = r#"
pub fn truncate(text: &str) -> &str {
    let _room = Vec::<u8>::with_capacity((text.len() > 9) as usize);
    if text.len() > 64 { &text[..64] } else { text }
}

impl<'a> fmt::Display for Slug<'a> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> Result<(), fmt::Error> {
        match self.0 {
            "é" | "a" => { return!done }
            text if text != " with "
                && long => total -= a-*b,
            _ => {}
        }
        Ok(Style { width: 3, ..base })
    }
}

const LIMIT: usize = 8 * 8;

fn within(n: u32) -> bool {
    let a = n < 3;
    let b = n < 5;
    a && b && n < 7
}
"#;

const FMT: &str = "<impl fmt::Display for Slug<'a>>::fmt";

fn mutant(files: &Files, name: &str) -> Result<Edit, Inapplicable> {
    resolve(&CounterForm::Mutant(name.into()), "", files)
}

#[track_caller]
fn assert_edits(source: &str, name: &str, old: &str, new: &str) {
    let files = Files::lib(source);
    assert_eq!(source.matches(old).count(), 1, "{old}");
    assert_eq!(
        files.edited(&mutant(&files, name).unwrap(), "src/lib.rs"),
        source.replace(old, new)
    );
}

#[test]
fn each_kind_of_name_gives_its_edit() {
    let guard = "text != \" with \"\n                && long";
    let cases = [
        ("replace > with >= in truncate".to_owned(), "> 64", ">= 64"),
        ("replace * with +".into(), "8 * 8", "8 + 8"),
        (format!("replace -= with += in {FMT}"), "-=", "+="),
        (format!("replace - with / in {FMT}"), "a-*b", "a/ *b"),
        (format!("delete ! in {FMT}"), "return!done", "return done"),
        (
            format!("delete match arm \"é\" | \"a\" in {FMT}"),
            "\"é\" | \"a\" => { return!done }",
            "",
        ),
        (
            format!("replace match guard text != \" with \" && long with true in {FMT}"),
            guard,
            "true",
        ),
        (format!("delete field width from struct Style expression in {FMT}"), "width: 3,", ""),
        (
            "replace within -> bool with [\"a with b\"].is_empty()".into(),
            "let a = n < 3;\n    let b = n < 5;\n    a && b && n < 7",
            "[\"a with b\"].is_empty()",
        ),
    ];
    for (change, old, new) in cases {
        assert_edits(LIBRARY, &format!("src/lib.rs: {change}"), old, new);
    }
}

#[test]
fn a_position_chooses_among_namesakes() {
    assert_edits(LIBRARY, "src/lib.rs:23:15: replace < with <= in within", "< 5", "<= 5");
    assert_edits(LIBRARY, "src/lib.rs:22: replace < with <= in within", "< 3", "<= 3");
    assert_edits(LIBRARY, "src/lib.rs:90:17: replace < with <= in within", "< 7", "<= 7");
    assert_edits(LIBRARY, "src/lib.rs:3:54: replace > with < in truncate", "> 9", "< 9");
}

#[test]
fn in_doubt_the_candidates_are_listed_and_none_is_taken() {
    for place in ["", ":21:15", ":23:40"] {
        let name = format!("src/lib.rs{place}: replace < with <= in within");
        let refusal = mutant(&Files::lib(LIBRARY), &name).unwrap_err();
        assert!(
            refusal.reason.contains("3 places in src/lib.rs (22:15, 23:15, 24:17)"),
            "{refusal}"
        );
        assert!(refusal.nearest.unwrap().contains("src/lib.rs:23:     let b = n < 5;"));
    }
}

#[test]
fn a_name_that_fits_nothing_says_why() {
    let files =
        Files::new(&[("src/lib.rs", LIBRARY), ("src/new.rs", ""), ("src/bad.rs", "fn (){}")]);
    for (name, expected) in [
        ("src/lib.rs: replace >= with < in truncate", "src/lib.rs has no such mutant"),
        ("src/new.rs: replace > with < in truncate", "if the code has moved, name src/lib.rs"),
        ("src/lib.rs: replace > with > in truncate", "changes nothing"),
        ("src/bad.rs: delete ! in f", "cannot be parsed (line 1"),
        ("../lib.rs: delete ! in f", "leaves the project"),
        ("src/gone.rs: delete ! in f", "there is no file"),
        ("src/lib.rs: replace truncate", "not a cargo-mutants name"),
        ("off by one", "not a cargo-mutants name"),
    ] {
        let reason = mutant(&files, name).unwrap_err().reason;
        assert!(reason.contains(expected), "{name}: {reason}");
    }
}

#[test]
fn a_path_may_start_at_the_workspace_root_or_at_the_mapping() {
    let files = Files::new(&[("member/src/lib.rs", LIBRARY)]);
    let [short, long] = ["src", "member/src"].map(|folder| {
        let name = format!("{folder}/lib.rs: replace * with +");
        resolve(&CounterForm::Mutant(name), "member", &files).unwrap()
    });
    assert_eq!(short, long);
}

#[test]
fn a_boundary_is_subtler_than_a_case_and_a_body_is_the_coarsest() {
    let sweeps = [
        "replace < with <= in f",
        "delete match arm 1 in f",
        "replace + with - in f",
        "delete ! in f",
        "replace field -> u8 with 0",
    ]
    .map(|change| MutantName::parse(&format!("a.rs:1:2: {change}")).unwrap().sweep());
    assert!(sweeps.is_sorted_by(|a, b| a < b), "{sweeps:?}");
}

#[test]
fn a_survey_marks_each_function_once_and_no_constant() {
    let files = Files::lib(LIBRARY);
    let edits = [
        ":22: replace < with > in within",
        ":23: replace < with > in within",
        ": replace * with +",
    ]
    .map(|rest| mutant(&files, &format!("src/lib.rs{rest}")).unwrap());
    let Survey { edit, marks } = files.outline().survey(&edits);
    assert_eq!(marks, [Some(0), Some(0), None]);
    assert_eq!(files.edited(&edit.unwrap(), "src/lib.rs").matches("::mark(").count(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..seeded() })]

    #[test]
    fn a_name_follows_its_code_however_the_file_is_saved(
        above in 0..40_usize, crlf: bool, mark in "\u{feff}?", line in 1..99_usize,
    ) {
        let source = format!("{mark}{}{LIBRARY}", "// é\n".repeat(above));
        let source = if crlf { source.replace('\n', "\r\n") } else { source };
        let name = format!("src/lib.rs:{line}:19: replace > with >= in truncate");
        assert_edits(&source, &name, "> 64", ">= 64");
    }
}
