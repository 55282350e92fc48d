//! What holds for any document.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

/// Phrases that may be broken at any space.
const PHRASES: &[&str] = &[
    "door",
    "MUST",
    "MAY",
    "It",
    "shuts.",
    "e.g.",
    "é",
    "`a b`",
    "*very slowly*",
    "**SHALL NOT**",
    "[the rule](a.md)",
    "a\\*b",
    "&lt;",
    "(so.)",
    "x_y",
];

const BREAKS: &[&str] = &[" ", "  ", "\t", "\n   ", "\r\n     ", "  \n   "];

const FRAGMENTS: &[&str] = &[
    "\n",
    "\n\n",
    "\r",
    "\r\n",
    " ",
    "   ",
    "\t",
    "\u{c}",
    "\u{feff}",
    "\u{a0}",
    "\0",
    "- ",
    "1. ",
    "o  ",
    "> ",
    "# ",
    "### Requirement",
    " 1.2",
    ": ",
    ":  ",
    "**S1**",
    "**",
    "__",
    "*",
    "`",
    "```",
    "r[a.b]",
    "[",
    "]",
    "](x)",
    "[a]: b",
    "[^1]",
    "[ ] ",
    "|",
    "|-|",
    "+--",
    "---",
    "<!--",
    "-->",
    "<b>",
    "\\",
    "&amp;",
    "MUST",
    ". ",
    ":",
    "é",
    "—",
    "[Page 1]",
    "Appendix ",
    "Condition ",
];

fn opening(convention: Convention) -> &'static str {
    match convention {
        Convention::Labelled => "- **S1** It MUST",
        Convention::Marker => "r[a] It MUST",
        Convention::Heading => "## Requirement: A\nIt MUST",
        Convention::Numbered => "1. It MUST",
        Convention::Rfc2119 => "It MUST",
        Convention::Criterion => "```criterion\nid: A\nstatement: |\n  It MUST",
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn reflowing_moves_no_label_and_no_text(
        convention in select(Convention::ALL),
        phrases in vec(select(PHRASES), 1..20),
        breaks in vec(select(BREAKS), 1..10),
    ) {
        let settings = format!("convention = '{convention}'\nduplicates = 'merge'");
        let line = format!(" {}", phrases.join(" "));
        let (mut reflowed, mut in_code) = (String::new(), false);
        for (word, gap) in line.split(' ').skip(1).zip(breaks.iter().cycle()) {
            // Spaces inside code are meant; only a line break there is layout.
            reflowed += if in_code && !gap.contains('\n') { " " } else { gap };
            reflowed += word;
            in_code = word.starts_with('`');
        }
        let read = |body| clauses(&settings, &format!("# T\n{}{body}", opening(convention)));
        prop_assert_eq!(read(reflowed), read(line));
    }

    #[test]
    fn any_text_is_read_or_refused_with_a_place(fragments in vec(select(FRAGMENTS), 0..40)) {
        for &convention in Convention::ALL {
            let text = format!("{}{}", opening(convention), fragments.concat());
            let spec = SpecConfig { convention, ..SpecConfig::default() };
            for path in ["a.md", "a.txt"] {
                match extract(&[Document { path: path.into(), text: text.clone() }], &spec) {
                    Ok(extracted) => for Located { clause, place } in extracted.clauses {
                        prop_assert!(text.get(place.span).is_some() && !clause.text.is_empty());
                    },
                    Err(problems) => prop_assert!(problems.to_string().contains(path)),
                }
            }
        }
    }
}
