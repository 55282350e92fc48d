//! From what the user declared to an edit.

use proptest::prelude::*;

use super::*;

const LIB: &str = "src/lib.rs";
const TWINS: &str =
    "fn a() {\n    one();\n\n    two();\n}\nfn b() {\n    one();\n\n    two();\n}\n";

fn patch(
    files: &[(&str, &str)],
    base: &str,
    text: &str,
) -> Result<BTreeMap<String, Option<String>>, Inapplicable> {
    let mut files = Files::new(files);
    files.0.insert(path::join(base, "p.diff").unwrap(), text.into());
    let applied = resolve(&CounterForm::Patch("p.diff".into()), base, &files)?.apply(&files);
    Ok(applied
        .into_iter()
        .map(|(file, text)| (file, text.map(|text| String::from_utf8(text).unwrap())))
        .collect())
}

fn patch_lib(source: &str, hunks: &str) -> Result<String, Inapplicable> {
    let applied =
        patch(&[(LIB, source)], "", &format!("--- a/src/lib.rs\n+++ b/src/lib.rs\n{hunks}"))?;
    Ok(applied[LIB].clone().unwrap())
}

#[test]
fn a_replacement_keeps_the_files_own_mark_and_line_endings() {
    for (source, find, expected) in [
        ("\u{feff}a\r\nb\r\nc\r\n", "a\nb", "\u{feff}x\r\ny\r\nz\r\nc\r\n"),
        ("a\nb\nc\n", "a\r\nb", "x\ny\nz\nc\n"),
        ("a  \nb\nc \n", "a\nb", "x\ny\nz\nc \n"),
    ] {
        let files = Files::lib(source);
        assert_eq!(files.edited(&files.replace(LIB, find, "x\ny\nz").unwrap(), LIB), expected);
    }
}

#[test]
fn each_inapplicable_replacement_names_its_cause() {
    let files = Files::lib("aaa\nif len > 64 {\r\n}\n");
    for (file, find, replace, cause) in [
        (LIB, "aa", "b", "more than once"),
        (LIB, "", "b", "is empty"),
        (LIB, "{\n}", "{\r\n}", "changes nothing"),
        (LIB, "len > 63", "b", "nowhere"),
        ("../lib.rs", "a", "b", "leaves the project"),
        ("/src/lib.rs", "a", "b", "leaves the project"),
        ("link-out.rs", "a", "b", "leaves the project"),
        ("lib.rs", "a", "b", "no file"),
    ] {
        let reason = files.replace(file, find, replace).unwrap_err().reason;
        assert!(reason.contains(cause), "{reason}");
    }
    assert_eq!(
        files.replace(LIB, "len > 63", "").unwrap_err().nearest.unwrap(),
        "src/lib.rs:2: if len > 64 {"
    );
}

#[test]
fn one_edit_written_three_ways_is_equal() {
    let files = Files::lib("if len > 64 {}\n");
    let edit = files.replace(LIB, "len > 64", "len > 65").unwrap();
    assert_eq!(edit, files.replace("link-in.rs", "4", "5").unwrap());
    assert_eq!(edit, Edit::splice(LIB, 9..11, "65", &files).unwrap());
    assert_eq!(
        edit.diff(),
        "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -1,1 +1,1 @@\n-if len > 64 {}\n+if len > 65 {}\n"
    );
}

#[test]
fn a_huge_edit_has_a_bounded_diff() {
    let files = Files::lib("x\n");
    assert!(files.replace(LIB, "x", &"é\n".repeat(100_000)).unwrap().diff().len() < 9_000);
}

#[test]
fn only_a_panic_that_the_edit_wrote_is_added() {
    let files = Files::lib("fn f() {\n    if a > b { panic!(\"old\") }\n    true\n}\n");
    let adds =
        |find, replace, line| files.replace(LIB, find, replace).unwrap().adds_panic_at(LIB, line);
    assert!(adds("true", "g();\n    todo!()", 4));
    assert!(!adds("true", "g();\n    todo!()", 2));
    assert!(!adds("a > b", "a >= b", 2));
    assert!(!adds("old", "new", 2));
    assert!(!adds("> b { panic!(\"old\") }\n    true", "< b { panic!(\"old\") }\n    false", 2));
}

#[test]
fn a_moved_hunk_applies_only_where_it_is_unique() {
    let hunk =
        |line| format!("@@ -{line},3 +{line},3 @@\n     one();\n \n-    two();\n+    three();\n");
    assert!(patch_lib(TWINS, &hunk(7)).unwrap().ends_with("three();\n}\n"));
    assert!(patch_lib(TWINS, &hunk(5)).unwrap_err().reason.contains("on lines 2 and 7"));
    assert!(patch_lib(&TWINS[..34], &hunk(50)).unwrap().contains("three"));
    assert!(patch_lib("fn c() {}\n", &hunk(1)).unwrap_err().reason.contains("nowhere"));
}

#[test]
fn a_patch_as_editors_save_it_gives_the_same_edit() {
    let clean = "diff --git a/src/lib.rs b/src/lib.rs\nindex 1..2 100644\n--- a/src/lib.rs\n+++ b/src/lib.rs\n\
                 @@ -1,3 +1,3 @@\n fn a() {\n-    one();\n+    uno();\n \n";
    let mail = format!(
        "From 0 Mon Sep 17 00:00:00 2001\nSubject: x\n\n- why\n---\n src/lib.rs | 2 +-\n\n{clean}-- \n2.43.0\n"
    );
    let (windows, plain) =
        (format!("\u{feff}{}", clean.replace('\n', "\r\n")), &clean[clean.find("---").unwrap()..]);
    for text in [
        clean,
        &mail,
        &windows,
        clean.trim_end(),
        &clean.replace(" \n", "\n"),
        &plain.replace(" a/", " ").replace(" b/", " "),
    ] {
        for source in [TWINS.to_owned(), TWINS.replace('\n', "\r\n")] {
            assert_eq!(
                patch(&[(LIB, &source)], "", text).unwrap()[LIB],
                Some(source.replacen("one", "uno", 1)),
                "{text}"
            );
        }
    }
}

#[test]
fn a_patch_creates_deletes_and_renames() {
    let text = "diff --git a/new.rs b/new.rs\nnew file mode 100644\n--- /dev/null\n+++ b/new.rs\n@@ -0,0 +1 @@\n+n\n\\ No newline at end of file\n\
                diff --git a/old.rs b/old.rs\ndeleted file mode 100644\n--- a/old.rs\n+++ /dev/null\n@@ -1 +0,0 @@\n-o\n\
                diff --git a/x.rs b/y.rs\nsimilarity index 100%\nrename from x.rs\nrename to y.rs\n";
    let applied = patch(&[("old.rs", "o\n"), ("x.rs", "x\n")], "", text).unwrap();
    let applied: Vec<_> =
        applied.iter().map(|(file, text)| (file.as_str(), text.as_deref())).collect();
    assert_eq!(
        applied,
        [("new.rs", Some("n")), ("old.rs", None), ("x.rs", None), ("y.rs", Some("x\n"))]
    );
}

#[test]
fn patch_paths_start_at_the_mapping_or_at_the_workspace() {
    for path in ["src/lib.rs", "member/src/lib.rs"] {
        let text = format!("--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-a\n+b\n");
        let applied =
            patch(&[(LIB, "a\n"), ("member/src/lib.rs", "a\n")], "member", &text).unwrap();
        assert_eq!(applied.keys().collect::<Vec<_>>(), ["member/src/lib.rs"]);
    }
}

#[test]
fn what_is_not_a_whole_patch_is_refused() {
    for text in [
        "",
        "hello\n",
        "--- a/../x\n+++ b/../x\n@@ -0,0 +1 @@\n+b\n",
        "--- a/src/lib.rs\n+++ b/src/lib.rs\n",
    ] {
        assert!(patch(&[(LIB, "a\n")], "", text).is_err(), "{text}");
    }
    for hunks in ["@@ -1 +1 @@\n-a\n+b\n+c\n", "@@ -1 +1 @@\n-a\n+b\nnote\n@@ -2 +2 @@\n-z\n+y\n"] {
        assert!(patch_lib("a\nz\n", hunks).unwrap_err().reason.contains("do not account for"));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_edits_diff_is_a_patch_that_makes_the_same_edit(head in "[ab\n]{0,40}", old in "[ab\n]{0,9}", new in "[cé\n]{1,9}", tail in "[ab\n]{0,40}") {
        prop_assume!(old != new);
        let source = format!("{head}{old}{tail}");
        let edit = Edit::splice(LIB, head.len()..head.len() + old.len(), &new, &Files::lib(&source)).unwrap();
        prop_assert_eq!(patch(&[(LIB, &source)], "", edit.diff()).unwrap().remove(LIB).unwrap(), Some(format!("{head}{new}{tail}")));
    }
}
