//! One clause in full for the terminal: its text, checks, diffs, failures and witnesses.

use std::fmt::{self, Display, Formatter};

use super::terminal::{Standing, answer, next_step, rewording};
use super::text::{self, BAD, DIM, GOOD, NAME, WEAK, inert, quoted};
use super::{CheckResult, ClauseResult, Report, advice};
use crate::standard::{CheckOutcome, CounterOutcome, CounterRun, Proof};

const INDENT: usize = 13;

/// Each selected clause of a report, with colours.
pub struct Detail<'a>(pub &'a Report);

impl Display for Detail<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut selected = self.0.clauses.iter().filter(|clause| !clause.unselected);
        selected.try_for_each(|selected| clause(out, self.0, selected))?;
        self.0.baseline.iter().try_for_each(|comparison| write!(out, "\n{comparison}"))
    }
}

fn clause(out: &mut Formatter<'_>, report: &Report, clause: &ClauseResult) -> fmt::Result {
    let place = clause.location.as_ref().map(|at| format!(", {}:{}", inert(&at.file), at.line));
    let (label, kind) = (inert(&clause.label), clause.kind);
    writeln!(out, "{NAME}{:>12} {label}{NAME:#} ({kind}{})", "Clause", place.unwrap_or_default())?;
    out.write_str(&quoted(&clause.text, INDENT, usize::MAX, false))?;
    if let Some(was) = &clause.was {
        writeln!(out, "{WEAK}{:>12}{WEAK:#} since it was last accepted", "Reworded")?;
        out.write_str(&rewording(was, clause, INDENT))?;
    }
    clause.checks.iter().try_for_each(|declared| check(out, declared))?;
    for witness in &clause.witnesses {
        let mut parts = vec![format!("{} {} by {}", witness.grade, witness.means, witness.signer)];
        parts.extend(witness.attestation.map(|attestation| attestation.name().to_owned()));
        parts.extend(witness.model.iter().chain(&witness.note).cloned());
        parts.extend(witness.energy.map(text::energy));
        row(out, "Witness", &format!("{}: {}", witness.address.short(), parts.join("; ")))?;
    }
    for stale in &clause.stale_witnesses {
        let paths: Vec<_> = stale.changed.iter().map(String::as_str).collect();
        let changed = if paths.is_empty() { "the tree".to_owned() } else { paths.join(", ") };
        row(
            out,
            "Stale",
            &format!("{} by {}: {changed} changed", stale.address.short(), stale.signer.short()),
        )?;
    }
    for aside in report.set_aside.iter().filter(|aside| aside.obligation == Some(clause.obligation))
    {
        let (record, author) = (aside.record.short(), aside.author.short());
        row(out, "Set aside", &format!("{} {record} by {author}: {}", aside.kind, aside.reason))?;
    }
    for flag in
        report.flags.iter().filter(|flag| flag.clause.as_ref().is_none_or(|it| *it == clause.label))
    {
        row(out, "Flag", &format!("{}: {}", flag.flag.kind, flag.message))?;
    }
    writeln!(out, "\n{} {}{}", Standing(clause), answer(report, clause), inert(&clause.reason))?;
    next_step(out, INDENT, clause.next.as_deref())
}

fn check(out: &mut Formatter<'_>, check: &CheckResult) -> fmt::Result {
    let style = if check.outcome == CheckOutcome::Passed { GOOD } else { BAD };
    let mut notes: Vec<_> = check.target.iter().chain(&check.reason).cloned().collect();
    notes.extend(check.anchor.map(|anchor| format!("anchor: {anchor}")));
    notes.extend(check.toolchain.clone());
    writeln!(out, "{style}{:>12}{style:#} {}", check.outcome, noted(&check.name, &notes))?;
    check.proof.iter().try_for_each(|proved| proof(out, proved))?;
    quote(out, &check.output, false)?;
    check.counters.iter().try_for_each(|declared| counter(out, declared))
}

fn proof(out: &mut Formatter<'_>, proof: &Proof) -> fmt::Result {
    if let Some((domain, size)) = proof.domain.as_ref().zip(proof.domain_size) {
        row(out, "Domain", &format!("{domain}: {size} values"))?;
    }
    for cover in &proof.covers {
        row(out, "Cover", &format!("{}: {}", cover.name, cover.state))?;
    }
    let mut readers = proof.cross_check.iter().map(|cross_check| cross_check.author);
    readers.try_for_each(|reader| row(out, "Read by", &reader.to_string()))
}

fn counter(out: &mut Formatter<'_>, counter: &CounterRun) -> fmt::Result {
    let style = if counter.outcome == CounterOutcome::Killed { GOOD } else { WEAK };
    let mut notes: Vec<_> = counter.method.iter().map(ToString::to_string).collect();
    notes.extend(counter.reason.clone());
    notes.extend(advice::disclosure(counter));
    notes.extend((counter.entered == Some(false)).then(|| "never entered".to_owned()));
    writeln!(out, "{style}{:>12}{style:#} {}", counter.outcome, noted(&counter.name, &notes))?;
    quote(out, &counter.diff, true)?;
    quote(out, &counter.counterexample, false)?;
    quote(out, &counter.output, false)
}

fn noted(name: &str, notes: &[String]) -> String {
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) };
    format!("{}{DIM}{}{DIM:#}", inert(name), inert(&notes))
}

fn quote(out: &mut Formatter<'_>, text: &Option<String>, is_diff: bool) -> fmt::Result {
    text.iter().try_for_each(|text| out.write_str(&quoted(text, INDENT, usize::MAX, is_diff)))
}

fn row(out: &mut Formatter<'_>, heading: &str, text: &str) -> fmt::Result {
    out.write_str(&text::row(heading, text))
}
