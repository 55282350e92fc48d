//! Keyword sentences, in Markdown and in an RFC's plain text.

use super::*;

const RFC2119: &str = "convention = 'rfc2119'";

const PAGE_BREAK: &str = "

Doe                        Informational                       [Page 1]
\u{c}
RFC 0000                       Doors                          March 2001

";

const PLAIN: &str = "Door Working Group                                            J. Doe
Request for Comments: 0000                                March 2001

                             Doors

1.  Terms

   The key words MUST and MAY are to be interpreted as in RFC 2119.

2.  Use

2.1.  Opening a Door That Has a Title Long Enough to Need a Second
      Line

   A door is a panel.  A self-
   closing door MUST shut within
   ten seconds.  A lock SHOULD take:

   o  a key, cut from
      brass

      *  or steel

   o  a code

   A door MAY carry this plate:

      +------+
      | PUSH |
      +------+

   +=======+===========+
   | Part  | Rule      |
   +=======+===========+
   | Hinge | MUST be   |
   |       | oiled     |
   +-------+-----------+

Appendix A.  Notes

      |  Note: A bell is
      |  OPTIONAL.
";

#[test]
fn each_keyword_sentence_is_a_clause() {
    let text = "# Doors\nThe words \"MUST\" and \"MAY\" are special. A door is red. It **MUST** open, \
                e.g. by v1.2 of `a. B`. The \".\" key, bells, etc. MAY ring! See [it](MUST.md). \
                `MUST` and MAY_FAIL are names. max_width SHOULD NOT grow.\n\n\
                - It is REQUIRED.\n\n> It SHALL shut.\n\n```\nIt MUST be code.\n```\n\
                <!-- It MUST be hidden. -->\n\n| MUST | b |\n|-|-|\n| Hinge | MUST turn |\n| c | d |";
    let expected = [
        "It **MUST** open, e.g. by v1.2 of `a. B`.",
        "The \".\" key, bells, etc. MAY ring!",
        "max_width SHOULD NOT grow.",
        "It is REQUIRED.",
        "It SHALL shut.",
        "| Hinge | MUST turn |",
    ];
    assert_eq!(texts(RFC2119, text), expected);
}

#[test]
fn a_sentence_that_introduces_a_list_owns_it() {
    let text = "# T\nIt MUST open. It MUST have:\n- a lock, which MUST turn\n- a key\n\n\
                It MAY creak.\n- It MAY slam.";
    let expected = [
        "It MUST open.",
        "It MUST have:\n- a lock, which MUST turn\n- a key",
        "It MAY creak.",
        "It MAY slam.",
    ];
    assert_eq!(texts(RFC2119, text), expected);
}

#[test]
fn inserting_a_sentence_shifts_no_label() {
    let before = clauses(RFC2119, "# Front doors\nIt MUST open. It MUST shut.");
    let after = clauses(RFC2119, "# Front doors\nIt MUST lock. It MUST open. It MUST shut.");
    assert_eq!(before, after[1..]);
    assert_eq!(before[0], "front-doors-695cff | It MUST open.");
}

#[test]
fn plain_text_is_read_by_its_indentation() {
    let extracted = read(RFC2119, PLAIN).unwrap();
    assert_eq!(extracted.intent, "Doors");
    let found: Vec<_> = (extracted.clauses.iter())
        .map(|c| (c.clause.label.split('-').next().unwrap(), c.place.line, &*c.clause.text))
        .collect();
    let expected = [
        ("2.1", 15, "A self-closing door MUST shut within ten seconds."),
        ("2.1", 17, "A lock SHOULD take:\n- a key, cut from brass\n  - or steel\n- a code"),
        (
            "2.1",
            26,
            "A door MAY carry this plate:\n> ```\n> +------+\n> | PUSH |\n> +------+\n> ```",
        ),
        ("2.1", 35, "| Hinge | MUST be oiled |"),
        ("A", 41, "Note: A bell is OPTIONAL."),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_page_break_moves_nothing_wherever_it_falls() {
    let expected = clauses(RFC2119, PLAIN);
    let first = PLAIN.find("1.  Terms").unwrap();
    for (at, _) in PLAIN.match_indices('\n').filter(|(at, _)| *at > first) {
        let paged = format!("{}{PAGE_BREAK}{}", &PLAIN[..at], &PLAIN[at..]);
        assert_eq!(clauses(RFC2119, &paged), expected, "{paged}");
        assert_eq!(clauses(RFC2119, &paged.replace('\n', " \r\n")), expected, "{paged}");
    }
}

#[test]
fn ten_thousand_sentences_of_one_section_have_distinct_labels() {
    let text: String = (0..10_000).map(|number| format!("Door {number} MUST open. ")).collect();
    let found = clauses(RFC2119, &text);
    assert_eq!(found.len(), 10_000);
    assert!(found.iter().any(|clause| clause.find(' ') == Some(16)), "no short labels collided");
}
