//! One clause on the page: its text and standing, and the evidence behind them.

use maud::{Markup, html};
use similar::ChangeTag;

use super::{list, prose, rung_id, tone};
use crate::report::text::{self, count, visible, word_runs};
use crate::report::{CheckResult, ClauseResult, advice, facts};
use crate::standard::{CheckOutcome, CounterOutcome, CounterRun, SetAside};

pub(super) fn card(position: usize, clause: &ClauseResult, set_aside: &[&SetAside]) -> Markup {
    let mut records = facts::of_witnesses(clause);
    records.extend(set_aside.iter().map(|SetAside { kind, record, author, reason, .. }| {
        (
            "Set aside",
            format!("{kind} `{}`, signed by `{}`; {reason}", record.short(), author.short()),
        )
    }));
    let has_evidence = !clause.checks.is_empty() || !records.is_empty();
    records.push(("Obligation", format!("`{}`", clause.obligation)));
    let counters = clause.checks.iter().flat_map(|check| &check.counters);
    let kills =
        counters.clone().filter(|counter| counter.outcome == CounterOutcome::Killed).count();
    html! {
        article.(tone(clause)).attention[!clause.passed] id={ "clause-" (position) } data-result=[clause.verdict]
            data-grade=[clause.kind.is_owed().then(|| rung_id(clause.grade))] {
            div.head {
                h3 { (visible(&clause.label)) }
                span.quiet {
                    (clause.kind)
                    @if let Some(at) = &clause.location { " · " (visible(&at.file)) ":" (at.line) }
                }
                span.standing {
                    span.pill.(tone(clause)) { (facts::answer(clause)) }
                    @if clause.kind.is_owed() { b { (facts::rung(clause)) } }
                }
            }
            p.text { (prose(&clause.text)) }
            @if let Some(was) = &clause.was {
                p.reason { b { "Reworded: " } (rewording(&was.text, &clause.text)) }
            }
            p.reason { (prose(&clause.reason)) }
            @if let Some(next) = &clause.next { p.reason { b { "Next: " } (prose(next)) } }
            @if has_evidence {
                details open[!clause.passed && facts::Excerpt::of(clause).is_some()] {
                    summary {
                        "Evidence: " (count(clause.checks.len(), "check"))
                        @if let all @ 1.. = counters.count() { ", " (kills) " of " (count(all, "counter-artifact")) " killed" }
                        @if let Some(energy) = clause.energy { ", " (text::energy(energy)) }
                    }
                    @for result in &clause.checks { (check(result)) }
                    div.check { (list(records)) }
                }
            }
        }
    }
}

fn rewording(old: &str, new: &str) -> Markup {
    html! {
        @for (tag, words) in word_runs(&visible(old), &visible(new)) {
            @match tag {
                ChangeTag::Equal => { (words) }
                ChangeTag::Delete => { del { (words) } }
                ChangeTag::Insert => { ins { (words) } }
            }
        }
    }
}

fn check(check: &CheckResult) -> Markup {
    let tone = match check.outcome {
        CheckOutcome::Passed => "pass",
        CheckOutcome::Failed | CheckOutcome::Flaky => "fail",
        _ => "unknown",
    };
    html! {
        div.check {
            h4 { span.pill.(tone) { (check.outcome) } " " code { (visible(&check.name)) } }
            (list(facts::of_check(check)))
            @if let Some(output) = &check.output { (listing(output, false)) }
            @for run in &check.counters { (counter(run)) }
        }
    }
}

fn counter(counter: &CounterRun) -> Markup {
    let tone = match counter.outcome {
        CounterOutcome::Killed if advice::disclosure(counter).is_none() => "pass",
        CounterOutcome::Killed | CounterOutcome::Survived => "short",
        _ => "unknown",
    };
    html! {
        div.counter {
            p {
                span.pill.(tone) { (counter.outcome) } " " b { (visible(&counter.name)) } " "
                span.quiet { (prose(&facts::of_counter(counter).join("; "))) }
            }
            @if let Some(diff) = &counter.diff { (listing(diff, true)) }
            @if let Some(output) = &counter.output { (listing(output, false)) }
        }
    }
}

/// A diff, or a program's output.
pub(super) fn listing(text: &str, is_diff: bool) -> Markup {
    html! {
        pre.diff[is_diff] {
            @for line in facts::lines(text) {
                @let is_header = ["--- ", "+++ ", "@@"].iter().any(|mark| line.starts_with(mark));
                @if !is_diff { (line) "\n" }
                @else if is_header { span.quiet { (line) "\n" } }
                @else if line.starts_with('-') { del { (line) "\n" } }
                @else if line.starts_with('+') { ins { (line) "\n" } }
                @else { span { (line) "\n" } }
            }
        }
    }
}
