//! Pins the text that obligations address. A change here needs a new convention version.

use super::*;

const CLAUSE: &str = r#"- **S1** A *slug* is `a  b` or \*c\* &amp; <b>d</b>, <!-- why --> see
  [the rules][rules] and <https://example.com>:

  Then:

  3. first
     * inner
  4. second

  ~~~rust
  if x {
      y
  }
  ~~~

  > Quoted.

  | In  | Out |
  |-----|-----|
  | `A` | a   |

[rules]: rules.md "Rules"
"#;

const NORMAL: &str = r#"A *slug* is `a  b` or \*c\* &amp; <b>d</b>, see [the rules](rules.md "Rules") and <https://example.com>: Then:
1. first
   - inner
2. second
```rust
if x {
    y
}
```
> Quoted.
| In | Out |
| `A` | a |"#;

fn text_of(document: &str) -> String {
    let mut clauses = read("intent = 'I'", document).unwrap().clauses;
    assert_eq!(clauses.len(), 1);
    clauses.remove(0).clause.text
}

#[test]
fn the_normal_form_is_pinned() {
    assert_eq!(text_of(CLAUSE), NORMAL);
}

#[test]
fn layout_moves_nothing() {
    let edits = [
        ("\n", "\r\n"),
        ("\n", "  \n"),
        ("- **S1**", "\u{feff}+ **X-9**:"),
        ("- **S1**", "+++\ntitle = 'T'\n+++\n* [ ] **S1**"),
        ("A *slug* is", "A\n*slug*\t\n      is"),
        ("3. first\n     * inner\n  4.", "1) first\n\n      - inner\n\n  1)"),
        ("~~~", "````"),
        ("|-----|", "|-|"),
        ("why", "because"),
        ("[rules] ", "(rules.md 'Rules') "),
        (":\n\n  Then", ": Then"),
    ];
    for (from, to) in edits {
        assert!(CLAUSE.contains(from), "{from:?}");
        assert_eq!(text_of(&CLAUSE.replace(from, to)), NORMAL, "{from:?} to {to:?}");
    }
}

#[test]
fn a_line_break_inside_a_code_span_is_one_space() {
    for wrapped in ["- **S1** `a\n  b`", "- **S1** `a \r\n      b`", "> - **S1** `a\n>   b`"] {
        assert_eq!(text_of(wrapped), "`a b`");
    }
}

#[test]
fn any_word_code_target_or_structure_moves_the_address() {
    let edits = [
        ("slug", "Slug"),
        ("a  b", "a b"),
        ("\\*", "*"),
        ("rules.md", "other.md"),
        ("example.com", "example.org"),
        ("     * inner", "  4. inner"),
        ("      y", "    y"),
        ("> Quoted", "Quoted"),
        ("| a ", "| b "),
    ];
    for (from, to) in edits {
        assert_ne!(text_of(&CLAUSE.replace(from, to)), NORMAL, "{from:?} to {to:?}");
    }
}
