//! A report for the terminal: one line a clause, weakest first, and then the verdict.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use super::text::{self, BAD, DIM, GOOD, HINT, NAME, WEAK, count, inert, quoted};
use super::{Answer, ClauseResult, Report};
use crate::extract::Convention;
use crate::standard::{
    Attestation, Bar, Clause, CounterOutcome, Energy, Grade, PARTS_PER_MILLION, Provenance, Scope,
};

/// How many lines of a diff or failure the summary quotes.
const EXCERPT_LINES: usize = 16;
/// Longer labels do not widen the column for the rest.
const WIDEST_LABEL: usize = 24;

/// The selected clauses, the flags and the verdict, with colours.
pub struct Summary<'a>(pub &'a Report);

impl Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let report = self.0;
        let mut clauses: Vec<_> =
            report.clauses.iter().filter(|clause| !clause.unselected).collect();
        clauses.sort_by_key(|it| (it.passed, !it.kind.is_owed(), it.grade, it.attestation));
        let widths = clauses.iter().map(|clause| clause.label.chars().count());
        let width = widths.filter(|&width| width <= WIDEST_LABEL).max().unwrap_or(0);
        let mut last_excerpt = String::new();
        for clause in &clauses {
            let (label, reason) = (inert(&clause.label), inert(&clause.reason));
            let (standing, answer) = (Standing(clause), answer(report, clause));
            writeln!(out, "{standing} {answer}{NAME}{label:width$}{NAME:#}  {reason}")?;
            // One broken build is the same failure under every clause.
            let excerpt = excerpt(clause);
            if excerpt != last_excerpt {
                out.write_str(&excerpt)?;
                last_excerpt = excerpt;
            }
            next_step(out, 13, clause.next.as_deref())?;
        }
        flags(out, report)?;
        writeln!(out)?;
        let Report { conformant, grade, attestation, bar, .. } = *report;
        write!(
            out,
            "{}",
            Conformance { conformant, grade, attestation, bar, scope: &report.scope }
        )?;
        let passed = clauses.iter().filter(|clause| clause.passed).count();
        let noun = if clauses.len() < report.clauses.len() { "selected clause" } else { "clause" };
        writeln!(out, "; {passed} of {} in order", count(clauses.len(), noun))?;
        set_aside(out, report)?;
        keys(out, report)?;
        energy(out, report)?;
        report.baseline.iter().try_for_each(|comparison| write!(out, "\n{comparison}"))
    }
}

/// A criterion's pass, fail or unverifiable, as a column. Other clauses go by their grade alone.
pub(super) fn answer(report: &Report, clause: &ClauseResult) -> String {
    if report.convention.as_ref().is_none_or(|it| it.name != Convention::Criterion.name()) {
        return String::new();
    }
    let style = match clause.verdict {
        Some(Answer::Pass) => GOOD,
        Some(Answer::Fail) => BAD,
        Some(Answer::Unverifiable) | None => WEAK,
    };
    let word = clause.verdict.map(|answer| answer.to_string()).unwrap_or_default();
    format!("{style}{word:12}{style:#} ")
}

/// A clause's grade and attestation, in a column twelve wide.
pub(super) struct Standing<'a>(pub &'a ClauseResult);

impl Display for Standing<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let clause = self.0;
        let style = match (clause.passed, clause.grade) {
            (true, _) => GOOD,
            (false, Some(_)) => WEAK,
            (false, None) => BAD,
        };
        let standing = match (clause.grade, clause.attestation) {
            _ if !clause.kind.is_owed() => clause.kind.to_string(),
            (Some(grade), Some(attestation)) => format!("{grade} {attestation}"),
            (Some(grade), None) => grade.to_string(),
            (None, _) => "no grade".to_owned(),
        };
        write!(out, "{style}{standing:>12}{style:#}")
    }
}

/// The verdict on a specification, as a report or a receipt gives it.
pub struct Conformance<'a> {
    /// Whether it conforms.
    pub conformant: bool,
    /// The grade that it reaches.
    pub grade: Option<Grade>,
    /// The attestation that it reaches.
    pub attestation: Option<Attestation>,
    /// What was asked for.
    pub bar: Bar,
    /// What was left out, which a grade is never shown without.
    pub scope: &'a Scope,
}

impl Display for Conformance<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (style, verdict) =
            if self.conformant { (GOOD, "Conformant") } else { (BAD, "Not conformant") };
        write!(out, "{NAME}{:>12}{NAME:#} {style}{verdict}{style:#}: ", "Verdict")?;
        match self.grade {
            Some(grade) => write!(out, "{grade} {}", grade.name())?,
            None => write!(out, "no grade")?,
        }
        if let Some(attestation) = self.attestation {
            write!(out, ", {attestation} {}", attestation.name())?;
        }
        let Scope { sections, levels, exclusions } = self.scope;
        for (noun, only) in [("sections", sections), ("levels", levels)] {
            if !only.is_empty() {
                write!(out, ", only {noun} {}", inert(&only.join(", ")))?;
            }
        }
        if !exclusions.is_empty() {
            write!(out, ", {} excluded", count(exclusions.len(), "clause"))?;
        }
        write!(out, " (the bar is {} {})", self.bar.grade, self.bar.attestation)
    }
}

/// What shows the reason best: a rewording, a failure, or an edit that was not killed.
fn excerpt(clause: &ClauseResult) -> String {
    let quote = |text: &Option<String>, is_diff| {
        text.as_deref().map(|text| quoted(text, 13, EXCERPT_LINES, is_diff)).unwrap_or_default()
    };
    match (&clause.was, clause.culprit()) {
        (Some(was), _) if !clause.passed => rewording(was, clause, 13),
        (_, Some((check, None))) => quote(&check.output, false),
        (_, Some((_, Some(counter)))) if counter.outcome == CounterOutcome::Survived => {
            quote(&counter.diff, true)
        }
        (_, Some((_, Some(counter)))) => quote(&counter.output, false),
        (_, None) => String::new(),
    }
}

pub(super) fn rewording(was: &Clause, clause: &ClauseResult, indent: usize) -> String {
    let now = Clause::new(&clause.label, clause.kind, &clause.text);
    format!("{:indent$}{DIM}|{DIM:#} {}\n", "", super::drift::marked(was, &now))
}

pub(super) fn next_step(out: &mut Formatter<'_>, indent: usize, next: Option<&str>) -> fmt::Result {
    next.map_or(Ok(()), |next| writeln!(out, "{:indent$}{HINT}next{HINT:#}: {}", "", inert(next)))
}

fn flags(out: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let mut alike = BTreeMap::<_, usize>::new();
    for flag in &report.flags {
        *alike.entry((flag.flag.kind, &flag.clause, &flag.message, &flag.next)).or_default() += 1;
    }
    for ((kind, clause, message, next), records) in alike {
        let records = if records > 1 { format!(" ({records} records)") } else { String::new() };
        let clause = clause.as_ref().map(|label| format!(" on {label}")).unwrap_or_default();
        writeln!(
            out,
            "{BAD}{:>12}{BAD:#} {}",
            "Flag",
            inert(&format!("{kind}{clause}: {message}{records}"))
        )?;
        // A clause's own line has given its step.
        next_step(out, 13, clause.is_empty().then_some(next))?;
    }
    Ok(())
}

fn row(out: &mut Formatter<'_>, heading: &str, parts: Vec<String>) -> fmt::Result {
    if parts.is_empty() { Ok(()) } else { out.write_str(&text::row(heading, &parts.join("; "))) }
}

fn set_aside(out: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let mut reasons = BTreeMap::new();
    reasons.extend(
        report.shelved.map(|shelved| (crate::standard::SetAsideReason::Superseded, shelved)),
    );
    report.set_aside.iter().for_each(|aside| *reasons.entry(aside.reason).or_default() += 1);
    let parts =
        reasons.iter().map(|(reason, &records)| format!("{} ({reason})", count(records, "record")));
    row(out, "Set aside", parts.collect())
}

fn keys(out: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let keys = &report.keys;
    let roles = [
        ("witnessed by", keys.witnesses.iter().collect::<Vec<_>>()),
        ("work by", keys.implementers.iter().collect()),
        ("not trusted:", keys.untrusted.keys().collect()),
    ];
    let parts = roles.iter().filter(|(_, keys)| !keys.is_empty()).map(|(role, keys)| {
        format!("{role} {}", keys.iter().map(|key| key.short()).collect::<Vec<_>>().join(", "))
    });
    row(out, "Keys", parts.collect())
}

fn energy(out: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let figures = |provenance: Option<Provenance>, figures: &[(Option<u64>, &str)]| -> Vec<_> {
        let figure = |&(microjoules, what): &(Option<u64>, &str)| {
            let energy = Energy { microjoules: microjoules?, provenance: provenance? };
            Some(format!("{} {what}", text::energy(energy)))
        };
        figures.iter().filter_map(figure).collect()
    };
    let (energy, cost) = (&report.energy, &report.energy.cost);
    let per_clause = "per falsifiable clause, comparable at this revision only";
    let evidence = [(cost.evidence_uj, "of evidence"), (cost.uj_per_falsifiable, per_clause)];
    row(out, "Energy", figures(cost.provenance, &evidence))?;
    let work = [(cost.specified_work_uj, "on clauses"), (cost.unspecified_work_uj, "on none")];
    let mut work = figures(cost.provenance, &work);
    work.extend(
        cost.specified_share_ppm
            .map(|ppm| format!("{}% specified", ppm / (PARTS_PER_MILLION / 100))),
    );
    row(out, "Work", work)?;
    for work in &cost.unspecified_work {
        row(out, "Unspecified", vec![format!("`{}`: {}", work.name, text::energy(work.energy))])?;
    }
    let run = [(energy.run_uj, "in all"), (energy.unwitnessed_uj, "for no witness")];
    row(out, "This run", figures(energy.run_provenance, &run))
}
