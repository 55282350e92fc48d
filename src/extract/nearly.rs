//! What was meant as a clause and just misses the convention. Read as prose, it would go unowed.

use std::collections::HashSet;

use super::block::{Block, Body};
use super::convention::Convention;
use super::outline::Found;
use crate::diagnostic::{Diagnostic, Source};

const BULLETS: [char; 7] = ['-', '+', '•', '–', '—', '·', '◦'];

pub(super) fn misses(
    convention: Convention,
    source: &Source,
    blocks: &[Block],
    found: &[Found],
) -> Vec<Diagnostic> {
    let labels: HashSet<&str> = found.iter().map(|found| found.label.as_str()).collect();
    let stems = labels.iter().filter_map(|label| stem(label)).collect();
    let mut search = Search { source, found, labels, stems, misses: Vec::new() };
    let mut pending: Vec<_> = blocks.iter().rev().map(|block| (block, false)).collect();
    while let Some((block, opens_item)) = pending.pop() {
        match (&block.body, convention) {
            (Body::Paragraph(_), Convention::Labelled) => search.paragraph(block, opens_item),
            (Body::Code { info, code }, Convention::Criterion) => search.fence(block, info, code),
            _ => {}
        }
        let is_list = matches!(block.body, Body::List(_));
        let inner = block.children().flat_map(|blocks| blocks.iter().enumerate());
        let inner: Vec<_> =
            inner.map(|(position, block)| (block, is_list && position == 0)).collect();
        pending.extend(inner.into_iter().rev());
    }
    search.misses
}

/// The `FR-` of `FR-001`.
fn stem(label: &str) -> Option<&str> {
    label.find(|c: char| c.is_ascii_digit()).filter(|&at| at > 0).map(|at| &label[..at])
}

struct Search<'a> {
    source: &'a Source,
    found: &'a [Found],
    labels: HashSet<&'a str>,
    stems: HashSet<&'a str>,
    misses: Vec<Diagnostic>,
}

impl Search<'_> {
    fn is_in_a_clause(&self, offset: usize) -> bool {
        let after = self.found.partition_point(|found| found.span.start <= offset);
        self.found[..after].last().is_some_and(|found| found.span.contains(&offset))
    }

    /// A line that opens with a new label of a series in use.
    fn paragraph(&mut self, block: &Block, opens_item: bool) {
        let mut offset = block.span.start;
        let text = self.source.text().get(block.span.clone()).unwrap_or_default();
        for (position, line) in text.split_inclusive('\n').enumerate() {
            let unbulleted = line.trim_start().strip_prefix(BULLETS).map(str::trim_start);
            let rest = unbulleted.unwrap_or(line.trim_start());
            let (is_bold, words) = (rest.starts_with("**"), rest.trim_start_matches(['*', ' ']));
            let label =
                words.split(|c: char| c.is_whitespace() || c == '*').next().unwrap_or_default();
            let label = label.trim_end_matches([':', '.', ',']);
            let is_new = stem(label).is_some_and(|stem| self.stems.contains(stem))
                && !self.labels.contains(label);
            let binds =
                || ["MUST", "SHALL", "SHOULD", " shall "].iter().any(|word| line.contains(word));
            let stands_out = unbulleted.is_some()
                || position == 0 && (is_bold || opens_item) && !self.is_in_a_clause(offset);
            if is_new && (unbulleted.is_some() && is_bold || stands_out && binds()) {
                let place = self.source.place(offset..offset + line.trim_end().len());
                let problem = Diagnostic::new(
                    format!("`{label}` looks like a clause, but is not written as one"),
                    place,
                );
                let remedy = format!(
                    "write `- **{label}** …`, with ordinary spaces; if it is no clause, put the label in backticks"
                );
                self.misses.push(problem.remedy(remedy));
            }
            offset += line.len();
        }
    }

    fn fence(&mut self, block: &Block, info: &str, code: &str) {
        let likeness = strsim::normalized_damerau_levenshtein(&info.to_lowercase(), "criterion");
        if (0.6..1.0).contains(&likeness)
            && !info.to_lowercase().contains("criterion")
            && code.contains("statement")
        {
            let problem = Diagnostic::new(
                format!("a block tagged `{info}` is not read"),
                self.source.place(block.span.clone()),
            );
            self.misses
                .push(problem.remedy("tag it `criterion`, or `yaml` if it is only an example"));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::{Document, extract};

    fn read(convention: &str, text: &str) -> Result<usize, String> {
        let config = format!("[spec]\npath = \"SPEC.md\"\nconvention = \"{convention}\"\n");
        let spec = crate::mapping::parse("harvest.toml", &config).unwrap().spec;
        let documents = [Document { path: "SPEC.md".into(), text: text.into() }];
        extract(&documents, &spec).map(|it| it.clauses.len()).map_err(|it| it.render(false))
    }

    fn with_line(line: &str) -> Result<usize, String> {
        read("labelled", &format!("# T\n\nWhy.\n\n- **S1** It MUST work.\n{line} It MUST end.\n"))
    }

    #[test]
    fn a_clause_that_just_misses_the_convention_is_refused() {
        for line in [
            "-\u{a0}**S2**",
            "-**S2**",
            "• **S2**",
            "\n**S2**",
            "- **S2 **",
            "- S2",
            "- **S2 Title**",
        ] {
            assert!(with_line(line).unwrap_err().contains("`S2` looks like a clause"), "{line}");
        }
    }

    #[test]
    fn references_sub_items_and_other_series_stay_prose() {
        for line in ["\n**S1**", "  - **S1.1**", "  **S7**", "\n**E3**", "- `S2`"] {
            assert_eq!(with_line(line), Ok(1), "{line}");
        }
    }

    #[test]
    fn a_misspelt_criterion_tag_is_refused() {
        let block = |tag, id| format!("```{tag}\nid: {id}\nstatement: It shall do {id}.\n```\n");
        let with_tag = |tag| {
            read("criterion", &format!("# T\n\n{}{}", block("criterion", "A1"), block(tag, "A2")))
        };
        assert!(with_tag("criteria").unwrap_err().contains("`criteria` is not read"));
        assert_eq!(with_tag("yaml"), Ok(1));
    }

    #[test]
    fn lone_carriage_returns_end_lines() {
        assert_eq!(
            read("criterion", "# T\r\r```criterion\rid: A1\rstatement: It shall work.\r```\r"),
            Ok(1)
        );
    }
}
