//! Markdown, most urgent first, so that a cut to fit a limit loses what matters least.

mod escape;

use super::findings::{Finding, findings};
use super::text::{self, clipped};
use super::{ClauseResult, Publication, facts};
use escape::{block, inline};

const EXCERPT_LINES: usize = 30;
/// A line of the opening, which is never cut off, has at most this many characters.
const LONGEST_OPENING_LINE: usize = 1000;
const CUT: &str =
    "\n*The rest does not fit here. `cargo joulespec report --format html` has it all.*\n";

/// The whole report.
pub fn render(publication: &Publication) -> String {
    render_within(publication, usize::MAX)
}

/// As much of the report as fits in `limit` bytes, ending between two blocks and saying so.
pub fn render_within(publication: &Publication, limit: usize) -> String {
    let report = &publication.report;
    let findings = findings(report);
    let clauses = facts::weakest_first(report);
    let evidenced =
        report.clauses.iter().filter(|it| !it.checks.is_empty() || !it.witnesses.is_empty());
    let table = "\n### Clauses\n\n| Clause | Result | Grade | Text | Why | Energy |\n|---|---|---|---|---|---|\n";
    let blocks = std::iter::once(opening(publication))
        .chain(section("\n### Needs attention\n", findings.iter().map(finding)))
        .chain(section(table, clauses.iter().map(|clause| row(clause))))
        .chain(section("\n### Energy\n\n", facts::energy(report).into_iter().map(item)))
        .chain(section("\n### Basis\n\n", facts::basis(publication).into_iter().map(item)))
        .chain(section("\n### Evidence\n\n", evidenced.map(evidence)));
    let mut out = String::new();
    for block in blocks {
        if out.len() + block.len() + CUT.len() > limit {
            return if out.is_empty() { out } else { out + CUT };
        }
        out += &block;
    }
    out
}

/// These blocks, with a heading on the first.
fn section(heading: &str, blocks: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let mut heading = Some(heading);
    blocks.map(move |block| heading.take().unwrap_or_default().to_owned() + &block)
}

fn opening(publication: &Publication) -> String {
    let report = &publication.report;
    let line = |text: &str| inline(&clipped(text, LONGEST_OPENING_LINE));
    let mut out = format!("## {}\n\n{}.\n", line(&facts::headline(report)), facts::tally(report));
    if let Some(comparison) = &report.baseline {
        out += &format!("\n**{}**\n", line(&comparison.headline()));
    }
    out += &format!("\n**Of** {}: {}\n", line(&publication.subject), line(&report.intent));
    out + &match &publication.bundle {
        Some(link) => format!("\n[Evidence bundle](<{link}>), for `cargo joulespec verify`.\n"),
        None => "\n`cargo joulespec export` writes the evidence bundle, and `verify` checks it.\n"
            .to_owned(),
    }
}

fn finding(finding: &Finding<'_>) -> String {
    let mut out = format!("\n#### {}\n\n", inline(&finding.title));
    let parts = [("Clause", finding.text), ("Why", Some(&*finding.reason)), ("Next", finding.next)];
    out.extend(parts.into_iter().filter_map(|(what, text)| Some(item((what, text?.to_owned())))));
    if let Some(excerpt) = &finding.excerpt {
        out += "\n";
        out += &block(&excerpt.lines(EXCERPT_LINES), if excerpt.is_diff { "diff" } else { "text" });
    }
    out
}

fn row(clause: &ClauseResult) -> String {
    let energy = clause.energy.map(text::energy).unwrap_or_default();
    let cells = [
        &clause.label,
        &facts::answer(clause),
        &facts::rung(clause),
        &clause.text,
        &clause.reason,
        &energy,
    ];
    format!("| {} |\n", cells.map(|cell| inline(cell)).join(" | "))
}

fn item((what, text): facts::Fact) -> String {
    format!("- **{what}:** {}\n", inline(&text))
}

fn evidence(clause: &ClauseResult) -> String {
    let lines = facts::outline(clause).into_iter();
    let lines =
        lines.map(|(depth, line)| format!("{}- {}\n", "  ".repeat(depth + 1), inline(&line)));
    item(("Clause", clause.label.clone())) + &lines.collect::<String>()
}
