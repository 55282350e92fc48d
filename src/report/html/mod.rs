//! One HTML file that runs no script and fetches nothing. Its filters and themes are plain CSS.

mod charts;
mod clause;

use std::collections::HashMap;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::baseline::Comparison;
use super::text::{code_spans, visible};
use super::{Answer, ClauseResult, Publication, Report, facts, markup};
use crate::standard::Grade;

const STYLE: &str = include_str!("style.css");
/// Should any text ever escape its element, it still could neither run nor load anything.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// The report as a page.
pub fn render(publication: &Publication) -> String {
    let report = &publication.report;
    let mut set_aside = HashMap::<_, Vec<_>>::new();
    report
        .set_aside
        .iter()
        .for_each(|aside| set_aside.entry(aside.obligation).or_default().push(aside));
    markup::finished(html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (facts::conformance(report)) ": " (visible(&publication.subject)) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                (masthead(publication))
                main {
                    @if let Some(comparison) = &report.baseline { (baseline(comparison)) }
                    (flags(report))
                    div.charts { (charts::grades(report)) (charts::energy(report)) }
                    section #clauses {
                        h2 { "The specification" }
                        (filters(report))
                        @for (position, result) in report.clauses.iter().enumerate() {
                            @let aside = set_aside.get(&Some(result.obligation));
                            "\n" (clause::card(position, result, aside.map_or(&[], Vec::as_slice)))
                        }
                    }
                    (basis(publication))
                }
            }
        }
    })
}

fn masthead(publication: &Publication) -> Markup {
    let report = &publication.report;
    let scope = facts::narrowing(&report.scope);
    let themes = [("auto", "Auto"), ("light", "Light"), ("dark", "Dark")];
    html! {
        header {
            div.top {
                p.eyebrow { "Conformance report · " (visible(&publication.subject)) }
                (choice("theme", "Theme", themes.map(|(id, name)| (id.to_owned(), name.to_owned()))))
            }
            h1.(if report.conformant { "pass" } else { "fail" }) { (facts::conformance(report)) }
            p.intent { (prose(&report.intent)) }
            dl.figures {
                div { dt { "Grade, of the weakest clause" } dd { (facts::grade(report.grade, report.attestation)) } }
                div { dt { "Scope" } dd { @if scope.is_empty() { "the whole document" } @else { (visible(&scope.join("; "))) } } }
                div { dt { "Bar" } dd { (facts::grade(Some(report.bar.grade), Some(report.bar.attestation))) } }
            }
            (charts::tiles(report))
            p.quiet { (facts::tally(report)) "." }
            @if let super::Origin::Bundle { accepted: false, .. } = publication.origin {
                p.caution.short { "The signer was not checked: anybody can make a key and seal with it." }
            }
        }
    }
}

fn baseline(comparison: &Comparison) -> Markup {
    html! {
        section.panel.notice.(if comparison.passed { "pass" } else { "fail" }) {
            h2 { (comparison.headline()) }
            p.quiet {
                "Against the bundle of artifact " code { (comparison.artifact.short()) } ", sealed by "
                code { (comparison.signer.short()) } ". This has no bearing on conformance."
            }
            @for change in &comparison.changes {
                div.change {
                    p {
                        span.pill.(if change.blocks { "fail" } else { "idle" }) { (visible(&change.title())) }
                        " " (prose(&change.message))
                    }
                    @if let Some(excerpt) = change.excerpt() { (clause::listing(&excerpt.text, true)) }
                }
            }
        }
    }
}

fn flags(report: &Report) -> Markup {
    html! {
        @if !report.flags.is_empty() {
            section.panel.notice.fail {
                h2 { "Flags, each of which blocks conformance" }
                @for flag in &report.flags {
                    p.change {
                        span.pill.fail { (flag.flag.kind) } " "
                        @if let Some(label) = &flag.clause { b { (visible(label)) } " " }
                        (prose(&flag.message)) span.quiet { ": " (prose(&flag.next)) }
                    }
                }
            }
        }
    }
}

fn filters(report: &Report) -> Markup {
    let option = |id: String, name: &str, belongs: &dyn Fn(&ClauseResult) -> bool| {
        let members = report.clauses.iter().filter(|clause| belongs(clause)).count();
        (members > 0).then(|| (id, format!("{name} ({members})")))
    };
    let results =
        [
            option("all".into(), "All", &|_| true),
            option("attention".into(), "Needs attention", &|it| !it.passed),
        ]
        .into_iter()
        .chain(Answer::ALL.map(|it| {
            option(it.to_string(), &it.to_string(), &|clause| clause.verdict == Some(it))
        }));
    let grades = rungs().map(|grade| {
        let id = rung_id(grade);
        option(id.into(), id, &|clause| clause.kind.is_owed() && clause.grade == grade)
    });
    let grades = [Some(("any".to_owned(), "Any grade".to_owned()))].into_iter().chain(grades);
    html! {
        div.filters {
            (choice("result", "Result", results.flatten()))
            (choice("grade", "Grade", grades.flatten()))
            div.choice.expand { label { input #expand type="checkbox"; span { "Open all evidence" } } }
        }
    }
}

/// Radio buttons that the style sheet acts on by their ids. The first is chosen.
fn choice(group: &str, name: &str, options: impl IntoIterator<Item = (String, String)>) -> Markup {
    html! {
        div.choice role="radiogroup" aria-label=(name) {
            @for (at, (id, text)) in options.into_iter().enumerate() {
                label { input type="radio" name=(group) id={ (group) "-" (id) } checked[at == 0]; span { (text) } }
            }
        }
    }
}

fn basis(publication: &Publication) -> Markup {
    html! {
        section.panel #basis {
            h2 { "What this rests on" }
            (list(facts::basis(publication)))
            p.quiet {
                "Independence is of keys, not of people. This page is not signed: to check what it says, run "
                code { "cargo joulespec verify" } " on "
                @if let Some(link) = &publication.bundle { a href=(link) { "the evidence bundle" } }
                @else { "the evidence bundle" } "."
            }
        }
    }
}

/// The grades from the highest down, and then none.
fn rungs() -> impl Iterator<Item = Option<Grade>> {
    Grade::ALL.iter().rev().copied().map(Some).chain([None])
}

fn rung_id(grade: Option<Grade>) -> &'static str {
    grade.map_or("none", Grade::as_str)
}

/// The class that gives a clause its colour.
fn tone(clause: &ClauseResult) -> &'static str {
    match clause.verdict {
        Some(Answer::Pass) if clause.passed => "pass",
        Some(Answer::Pass) => "short",
        Some(Answer::Fail) => "fail",
        Some(Answer::Unverifiable) => "unknown",
        None => "idle",
    }
}

fn list(facts: Vec<facts::Fact>) -> Markup {
    html! {
        @if !facts.is_empty() {
            dl.facts { @for (what, text) in facts { dt { (what) } dd { (prose(&text)) } } }
        }
    }
}

fn prose(text: &str) -> Markup {
    html! {
        @for (is_code, piece) in code_spans(&visible(text)) {
            @if is_code { code { (piece) } } @else { (piece) }
        }
    }
}
