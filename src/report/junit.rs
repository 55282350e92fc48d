//! JUnit XML: a test case for each clause, which fails exactly when the clause is not in order.

use maud::{PreEscaped, html};

use super::findings::loose_flags;
use super::text::visible;
use super::{Answer, ClauseResult, Publication, facts, markup};

struct Suite {
    name: &'static str,
    properties: Vec<facts::Fact>,
    cases: Vec<Case>,
}

#[derive(Default)]
struct Case {
    name: String,
    place: Option<super::Location>,
    properties: Vec<facts::Fact>,
    /// Its type and message.
    failure: Option<(String, String)>,
    detail: Vec<String>,
    output: Vec<String>,
}

/// The report as JUnit XML. Nothing is `skipped`, which a CI system would show as harmless.
pub fn render(publication: &Publication) -> String {
    let suites = suites(publication);
    let failures = |suite: &Suite| suite.cases.iter().filter(|it| it.failure.is_some()).count();
    let tests: usize = suites.iter().map(|suite| suite.cases.len()).sum();
    let text = |lines: &[String]| lines.iter().map(|line| visible(line) + "\n").collect::<String>();
    let properties = |facts: &[facts::Fact]| {
        html! {
            @if !facts.is_empty() {
                properties {
                    @for (name, value) in facts {
                        property name=(name.to_lowercase()) value=(visible(value)) {}
                    }
                }
            }
        }
    };
    markup::finished(html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites name="joulespec" tests=(tests) failures=(suites.iter().map(failures).sum::<usize>()) errors="0" {
            @for suite in &suites {
                "\n"
                testsuite name=(suite.name) tests=(suite.cases.len()) failures=(failures(suite)) errors="0" skipped="0" {
                    (properties(&suite.properties)) "\n"
                    @for case in &suite.cases {
                        @let place = case.place.as_ref();
                        testcase name=(visible(&case.name)) classname={ "joulespec." (suite.name) }
                            file=[place.map(|at| visible(&at.file))] line=[place.map(|at| at.line)] {
                            (properties(&case.properties))
                            @if let Some((kind, message)) = &case.failure {
                                failure type=(kind) message=(visible(message)) { (text(&case.detail)) }
                            }
                            @if !case.output.is_empty() { system-out { (text(&case.output)) } }
                        }
                        "\n"
                    }
                }
            }
        }
    })
}

fn suites(publication: &Publication) -> Vec<Suite> {
    let report = &publication.report;
    let mut properties = vec![("Verdict", facts::headline(report))];
    properties.extend(facts::basis(publication).into_iter().chain(facts::energy(report)));
    properties.iter_mut().for_each(|(_, text)| *text = text.trim_matches('`').to_owned());
    properties.extend(publication.bundle.iter().map(|link| ("Bundle", link.to_string())));
    let cases = report.clauses.iter().map(|clause| case(publication, clause)).collect();
    let flags = loose_flags(report).map(|flag| Case {
        detail: flag.lines(0),
        name: format!("{}: {}", flag.title, flag.reason),
        failure: Some(("flag".to_owned(), flag.reason)),
        ..Case::default()
    });
    let mut suites = vec![
        Suite { name: "clauses", properties, cases },
        Suite { name: "flags", properties: Vec::new(), cases: flags.collect() },
    ];
    suites.extend(report.baseline.iter().map(|comparison| {
        let headline = comparison.headline();
        let changes = comparison.changes.iter();
        let changes: Vec<_> = changes.map(|it| format!("{}: {}", it.title(), it.message)).collect();
        let case = Case {
            name: "nothing got worse".to_owned(),
            failure: (!comparison.passed).then(|| ("baseline".to_owned(), headline)),
            detail: changes.clone(),
            output: changes,
            ..Case::default()
        };
        Suite { name: "baseline", properties: Vec::new(), cases: vec![case] }
    }));
    suites.retain(|suite| !suite.cases.is_empty());
    suites
}

fn case(publication: &Publication, clause: &ClauseResult) -> Case {
    let kind = match clause.verdict {
        Some(answer @ (Answer::Fail | Answer::Unverifiable)) => answer.to_string(),
        Some(Answer::Pass) | None => "falls-short".to_owned(),
    };
    let excerpt = facts::Excerpt::of(clause);
    let mut detail: Vec<_> = excerpt.iter().flat_map(|it| facts::lines(&it.text)).collect();
    detail.extend(clause.next.iter().map(|next| format!("Next: {next}")));
    let standing =
        format!("{} ({}): {}", facts::answer(clause), facts::rung(clause), clause.reason);
    let mut output = vec![clause.text.clone(), standing];
    let outline = facts::outline(clause).into_iter();
    output.extend(outline.map(|(depth, line)| "  ".repeat(depth) + &line));
    let verdict = clause.verdict.map(|answer| ("Verdict", answer.to_string()));
    Case {
        // The label alone, so that a case keeps its history when its grade or wording changes.
        name: clause.label.clone(),
        place: clause.location.as_ref().and_then(|location| publication.in_repository(location)),
        properties: verdict
            .into_iter()
            .chain(clause.grade.map(|it| ("Grade", it.to_string())))
            .collect(),
        failure: (!clause.passed).then(|| (kind, clause.reason.clone())),
        detail,
        output,
    }
}
