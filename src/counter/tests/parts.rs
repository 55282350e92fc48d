//! Which stretch of a large function an edit is switched in.

use super::*;

const LIB: &str = "src/lib.rs";

fn large(body: &str) -> Files {
    let padding = "g(); ".repeat(400);
    Files::lib(&format!("fn f(n: u32, t: Time) -> u32 {{ {padding}\n{body} }}"))
}

/// The text that the edit's arm stands for; `None` for the whole body.
fn part(body: &str, find: &str, replace: &str) -> Option<String> {
    let files = large(body);
    let bytes = files.arm(LIB, find, replace).unwrap().part()?.bytes.clone();
    Some(String::from_utf8(files.0[LIB][bytes].into()).unwrap())
}

#[test]
fn an_edit_that_leaves_inference_alone_is_switched_in_its_smallest_part() {
    for (body, find, replace, smallest) in [
        ("let mut v = Vec::new(); v.push(5); n", "5", "6 /* why */", "v.push(5);"),
        ("let a = h(); if a < n { k(); } n", "a < n", "a <= n", "a < n"),
        ("let a = h(); while a || n == 1 {} n", "||", "&&", "a || n == 1"),
        ("let mut s = 0; s += n * 2; s", "+=", "-=", "s += n * 2;"),
        ("let a = n + 1; a", "+", "-", "n + 1"),
        ("let a = h(); match n { 1 if a > 7 => 0, _ => 1 }", "7", "8", "a > 7"),
        ("let a = h(|x| { k(x, 7); }); a", "7", "8", "k(x, 7);"),
        ("let mut s = 0; s += 7; s", "7", "(7 + 1) * 2", "s += 7;"),
        ("let a = h(); Some([a, n + 7, 1])", "n + 7", "n * n", "n + 7"),
        // Any edit, where every name has its type from its declaration.
        ("match n { 1 => 7, _ => 0 }", "7", "h(t).len()", "7"),
        ("let mut s = n; if t.late() { s += 7; } s", "s += 7;", "", "s += 7;"),
        ("if n == 7 { return 1; } 0", "n == 7", "false", "n == 7"),
        ("if n == 1 { 2 } else if n == 3 { 7 } else { 4 }", "7", "n / 2", "7"),
        ("let v: Vec<u8> = h(); assert!(v.len() > 7); n", "7", "1", "assert!(v.len() > 7);"),
    ] {
        assert_eq!(part(body, find, replace).as_deref(), Some(smallest), "{body} with {replace}");
    }
}

#[test]
fn an_edit_that_could_mean_something_else_beside_the_original_takes_the_whole_body() {
    for (body, find, replace) in [
        // The original would tell the compiler what the edit no longer does.
        ("let mut v = Vec::new(); v.push(7u8); n", "7u8", "7"),
        ("let mut v = Vec::new(); v.push(7); n", "v.push(7);", ""),
        ("let v: Vec<_> = h(); k(v, 7); n", "k(v, 7)", "()"),
        ("let d = h(); k(t + d); n", "+", "-"),
        ("let mut s = 0; s += n; 1", "s += n", "s += 1"),
        ("let a = h(); k(a * 7); n", "7", "7 + 1"),
        ("let a = h(); k(a as u8); n", "a as u8", "n"),
        ("let p = (0, 0); k(p.1); n", "p.1", "p.0"),
        ("bind!(a); k(a, 7); n", "k(a, 7)", "()"),
        ("let a = h(); macro_rules! m { () => { k(a) } } q(m!(), 7); n", "q(", "r("),
        ("let a = loop { if n == 1 { break 7u8; } }; n", "7u8", "7"),
        ("let a = h(|| { if n == 1 { return 7u8; } k() }); n", "7u8", "7"),
        // It would no longer declare, bind or drop what it does in place.
        ("k(7); n", "k(7);", "let n = 1;"),
        ("k(7); n", "k(7);", "thread_local!(static A: u8 = 1);"),
        ("let a = h(); if n == 1 { match a.get() {} k(7); } n", "k(7);", ""),
        ("let a = h(); if n == 1 { q(a); k(7); } n", "k(7);", "match t.get() {}"),
        ("let a = h(); if let Some(b) = k(7) { a } else { 1 }", "7", "8"),
        ("let a = h(); k(7).len()", "7", "8"),
        ("let ref mut a = v[7]; n", "7", "8"),
        ("let a = h(); &[1, 7]", "7", "8"),
        ("let a = h(); [1, 7].iter()", "7", "8"),
        ("let a = [0; 7]; n", "7", "8"),
        ("let a = h(|x| x).take(7); n", "7", "8"),
        ("#[cfg(a)] k(7); n", "7", "8"),
        // It would run on into the code after it.
        ("k(7); -n", "k(7);", "a = A {}"),
        ("let a = h(); k(a, 7, n\n); n", "7", "8 //"),
    ] {
        assert_eq!(part(body, find, replace), None, "{body} with {replace}");
    }
}

#[test]
fn woven_text_grows_with_the_edits_and_not_with_their_function() {
    let woven_bytes = |count: usize| {
        let cases: String =
            (0..count).map(|n| format!("if n == {n} {{ return {n}; }}\n")).collect();
        let files = large(&format!("{cases} 0"));
        let outline = files.outline();
        let edit = |n| files.replace(LIB, &format!("return {n};"), "return n + 1;").unwrap();
        let arms: Vec<_> = (0..count).map(|n| outline.arm(&edit(n)).unwrap()).collect();
        let woven = weave(&arms.iter().collect::<Vec<_>>(), "marker", &files);
        assert!(woven.deferred.is_empty());
        woven.files[LIB].len()
    };
    assert!(woven_bytes(300) < 10 * woven_bytes(30));
}

#[test]
fn places_in_and_after_a_part_map_back() {
    let files = large("k(\nold\n);\nlater\n");
    let arm = files.arm(LIB, "old", "first,\nsecond").unwrap();
    let woven = weave(&[&arm], "marker", &files);
    let text = str::from_utf8(&woven.files[LIB]).unwrap();
    let line = |word| 1 + text.lines().position(|line| line == word).unwrap();
    assert!(arm.part().is_some());
    assert_eq!(woven.blame([(LIB, line("second"), 1)]), [arm.number()]);
    assert_eq!(woven.literal_line(arm.number(), LIB, line("second")), Some(4));
    assert_eq!(woven.literal_line(arm.number(), LIB, line("later")), Some(6));
}
