//! Everything that needs attention, in one list for the formats that point at problems.

use std::collections::{BTreeSet, HashMap};

use super::baseline::{Change, ChangeKind};
use super::facts::{self, Excerpt};
use super::{ClauseResult, Location, Report};

/// One thing that needs attention. Its text is not yet escaped.
pub(super) struct Finding<'a> {
    pub title: String,
    /// The text of the clause that it concerns.
    pub text: Option<&'a str>,
    pub reason: String,
    pub next: Option<&'a str>,
    pub excerpt: Option<Excerpt>,
    pub location: Option<&'a Location>,
    /// Whether it fails the gate: conformance, or the baseline where there is one.
    pub blocks: bool,
}

/// What fails the gate first; within that, changes since the baseline, then the weakest clauses.
pub(super) fn findings(report: &Report) -> Vec<Finding<'_>> {
    let by_label: HashMap<_, _> = report.clauses.iter().map(|it| (&it.label, it)).collect();
    let changes = report.baseline.iter().flat_map(|comparison| &comparison.changes);
    // A new or better clause that still falls short is a finding of its own.
    let changes = changes.filter(|it| !matches!(it.kind, ChangeKind::Added | ChangeKind::Better));
    let mut findings: Vec<_> = changes
        .map(|change| {
            of_change(change, change.clause.as_ref().and_then(|it| by_label.get(it)).copied())
        })
        .collect();

    let blocks = report.baseline.is_none();
    let short = facts::weakest_first(report).into_iter().take_while(|clause| !clause.passed);
    findings.extend(short.map(|clause| Finding {
        title: format!("{}: {} ({})", clause.label, facts::answer(clause), facts::rung(clause)),
        text: Some(&clause.text),
        reason: clause.reason.clone(),
        next: clause.next.as_deref(),
        excerpt: Excerpt::of(clause),
        location: clause.location.as_ref(),
        blocks,
    }));
    findings.extend(loose_flags(report).map(|finding| Finding { blocks, ..finding }));
    findings.sort_by_key(|finding| !finding.blocks);
    findings
}

/// The flags that no clause accounts for, each message once.
pub(super) fn loose_flags(report: &Report) -> impl Iterator<Item = Finding<'_>> {
    let mut seen = BTreeSet::new();
    let flags =
        report.flags.iter().filter(move |it| it.clause.is_none() && seen.insert(&it.message));
    flags.map(|flag| Finding {
        title: format!("Flag: {}", flag.flag.kind),
        text: None,
        reason: flag.message.clone(),
        next: Some(&flag.next),
        excerpt: None,
        location: None,
        blocks: true,
    })
}

fn of_change<'a>(change: &'a Change, clause: Option<&'a ClauseResult>) -> Finding<'a> {
    Finding {
        title: format!("Since the baseline: {}", change.title()),
        text: None,
        reason: change.message.clone(),
        next: None,
        excerpt: change.excerpt(),
        location: clause.and_then(|clause| clause.location.as_ref()),
        blocks: change.blocks,
    }
}

impl Finding<'_> {
    /// All of it but its title and place, as lines of plain text of a bounded length.
    pub fn lines(&self, excerpt_lines: usize) -> Vec<String> {
        const LONGEST: usize = 1000;
        let line = |heading, text| format!("{heading}: {}", super::text::clipped(text, LONGEST));
        let mut lines: Vec<_> = self.text.map(|text| line("Clause", text)).into_iter().collect();
        lines.push(line("Why", &self.reason));
        let excerpt = self.excerpt.iter().flat_map(|excerpt| excerpt.lines(excerpt_lines));
        lines.extend(excerpt.map(|line| format!("| {line}")));
        lines.extend(self.next.map(|next| line("Next", next)));
        lines
    }
}
