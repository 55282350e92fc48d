//! The page's pictures: a tile for each clause, and bars of grades and of energy.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::{list, rung_id, rungs, tone};
use crate::report::text::{self, count, visible};
use crate::report::{Report, facts};
use crate::standard::{Energy, Grade, Provenance};

/// With more clauses than this, only those that need attention get a tile.
const TILES: usize = 120;
/// How many of the costliest clauses get a bar of their own.
const ENERGY_BARS: usize = 7;

pub(super) fn tiles(report: &Report) -> Markup {
    let all_fit = report.clauses.len() <= TILES;
    let clauses = report.clauses.iter().enumerate().filter(|(_, clause)| all_fit || !clause.passed);
    html! {
        nav.tiles aria-label="Clauses" {
            @for (position, clause) in clauses.take(TILES) {
                a.(tone(clause)) href={ "#clause-" (position) } title={ (facts::answer(clause)) ": " (facts::rung(clause)) } {
                    (visible(&clause.label))
                }
            }
        }
    }
}

pub(super) fn grades(report: &Report) -> Markup {
    let owed = || report.clauses.iter().filter(|clause| clause.kind.is_owed());
    let all = owed().count() as u64;
    html! {
        section.panel {
            h2 { "Clauses by grade" }
            div.bars {
                @for grade in rungs() {
                    @let members = owed().filter(|clause| clause.grade == grade).count();
                    @let tone = match grade {
                        None => "unknown",
                        Some(grade) if grade >= report.bar.grade => "pass",
                        Some(_) => "short",
                    };
                    span {
                        @if let Some(grade) = grade { b { (rung_id(Some(grade))) } " " (grade.name()) } @else { "no grade" }
                        small { (meaning(grade)) }
                    }
                    (bar(members as u64, all, tone))
                    span.value.quiet[members == 0] { (members) }
                }
            }
        }
    }
}

fn meaning(grade: Option<Grade>) -> &'static str {
    match grade {
        Some(Grade::E4) => "holds for every input",
        Some(Grade::E3) => "its check was seen to fail",
        Some(Grade::E2) => "a check ran and passed",
        Some(Grade::E1) => "a second party read it",
        Some(Grade::E0) => "its author says so",
        None => "no evidence counts",
    }
}

pub(super) fn energy(report: &Report) -> Markup {
    let clauses = report.clauses.iter().enumerate();
    let mut costs: Vec<_> =
        clauses.filter_map(|(position, clause)| Some((position, clause, clause.energy?))).collect();
    costs.sort_by_key(|(_, _, energy)| Reverse(energy.microjoules));
    let (shown, rest) = costs.split_at(costs.len().min(ENERGY_BARS));
    let most = shown.first().map_or(0, |(_, _, energy)| energy.microjoules);
    let is_guess = |energy: &Energy| energy.provenance == Provenance::Guessed;
    html! {
        section.panel {
            h2 { "Energy by clause" }
            div.bars {
                @for (position, clause, energy) in shown {
                    a href={ "#clause-" (position) } { (visible(&clause.label)) }
                    (bar(energy.microjoules, most, if is_guess(energy) { "energy guess" } else { "energy" }))
                    span.value { (text::energy(*energy)) }
                }
            }
            @if let Some(total) = Energy::total(rest.iter().map(|(_, _, energy)| *energy)) {
                p.quiet { (count(rest.len(), "other clause")) ": " (text::energy(total)) }
            }
            @if costs.is_empty() { p.quiet { "No evidence that counts was metered." } }
            (list(facts::energy(report)))
            @if costs.iter().any(|(_, _, energy)| is_guess(energy)) {
                p.quiet { "An outlined bar is a guess: CPU time at a default wattage, with no meter read." }
            }
        }
    }
}

/// The figure is written beside it, so a screen reader can skip the picture.
fn bar(value: u64, most: u64, tone: &str) -> Markup {
    // A sliver stays visible however small its share.
    let width = (value as f64 / most.max(1) as f64 * 99.0).max(1.0);
    html! {
        svg class=(tone) width="100%" height="16" aria-hidden="true" {
            rect.track width="100%" y="7" height="2" {}
            @if value > 0 { rect x="1" y="1" width=(format!("{width:.1}%")) height="14" rx="3" {} }
        }
    }
}
