//! Users' text as Markdown that shows that text and does nothing else.

use crate::report::text::{code_spans, defused, visible};

/// Text for a heading, a list item or a table's cell. Something of ours must come before it on
/// its line.
pub(super) fn inline(text: &str) -> String {
    let mut out = String::new();
    for (is_code, piece) in code_spans(&visible(text)) {
        // A pipe would end a cell even in a span, and not every reader takes `<` or `[` for code.
        if is_code && piece.trim() == piece && !piece.contains(['|', '<', '[']) {
            span(&mut out, piece);
        } else if is_code {
            prose(&mut out, &format!("`{piece}`"));
        } else {
            prose(&mut out, piece);
        }
    }
    out
}

fn prose(out: &mut String, text: &str) {
    let in_word = |mark: char| mark.is_alphanumeric() || "@#:/._-+".contains(mark);
    for piece in text.split_inclusive(|mark| !in_word(mark)) {
        let word = piece.trim_end_matches(|mark| !in_word(mark));
        // No escape stops GitHub from making a mention, a reference, a link or an emoji of these.
        let core = word.trim_end_matches('.');
        let is_live = core.contains(['@', '#'])
            || core.matches(':').count() > 1
            || core.contains("://")
            || word.to_lowercase().contains("www.");
        let spanned = if !is_live {
            ""
        } else if core.is_empty() {
            word
        } else {
            core
        };
        span(out, spanned);
        for mark in piece[spanned.len()..].chars() {
            match mark {
                '<' => out.push_str("&lt;"),
                '>' => out.push_str("&gt;"),
                '&' => out.push_str("&amp;"),
                '`' => out.push_str("&#96;"),
                '\\' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => out.extend(['\\', mark]),
                _ => out.push(mark),
            }
        }
    }
}

fn span(out: &mut String, code: &str) {
    if code.is_empty() {
        return;
    }
    // Two spans that touch would read as one with a longer fence.
    if out.ends_with('`') {
        out.push_str("&#8203;");
    }
    out.extend(["`", code, "`"]);
}

/// Lines in a fence that none of them can close.
pub(super) fn block(lines: &[String], language: &str) -> String {
    let runs = lines.iter().flat_map(|line| line.split(|mark| mark != '`'));
    let fence = "`".repeat(runs.map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", defused(&lines.join("\n")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    #[test]
    fn mentions_references_and_addresses_become_code() {
        assert_eq!(
            inline("ask @team/all about #12 at https://a.example/x. :tada:"),
            "ask `@team/all` about `#12` at `https://a.example/x`. `:tada:`"
        );
        assert_eq!(inline("`tests::a_b` is *at most* 6.4"), r"`tests::a_b` is \*at most\* 6.4");
    }

    #[test]
    fn a_fence_outgrows_what_it_holds() {
        assert_eq!(block(&["````".into(), "::x::".into()], ""), "`````\n````\n\\::x::\n`````\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_in_a_cell_reads_back_as_that_text(text in r"[ab @#:/._`|<>&*~$!()\[\]\\;-]{0,24}") {
            let table = format!("| h |\n|---|\n| x{}x |\n", inline(&text));
            let mut read = String::new();
            let extensions = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
            for event in Parser::new_ext(&table, extensions) {
                match event {
                    Event::Text(piece) | Event::Code(piece) => read += &piece,
                    Event::Start(Tag::Table(_) | Tag::TableHead | Tag::TableRow | Tag::TableCell)
                    | Event::End(_) => {}
                    other => prop_assert!(false, "{other:?} in {table}"),
                }
            }
            prop_assert_eq!(read.replace(['`', '\u{200b}'], ""), format!("hx{}x", text.replace('`', "")));
        }
    }
}
