//! Every format on staged results, with text that each of them would obey if it could.

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::*;
use crate::standard::{
    Address, CheckOutcome, Clause, Context, CounterOutcome, CounterRun, Cover, CoverState, Energy,
    Exclusion, Grade, Inputs, Kind, ModelReview, Proof, Provenance, Signed, SigningKey,
    Specification, State,
};

const LIVE: &str = "<img src=x> ]]> \"q\" | [a](https://a.example) @all ```\n::error::x ##[error]y 100%0A \u{0}\u{1b}[2J\u{ffff}";

fn unchecked(clauses: usize) -> Publication {
    let clause = |at| Clause::new(format!("S{at}"), Kind::Requirement, format!("Rule {at} holds."));
    let spec = Specification::new("Rules.", (1..=clauses).map(clause).collect()).unwrap();
    let spec = Signed::sign(spec, &SigningKey::from_bytes(&[1; 32])).unwrap();
    let inputs =
        Inputs { spec, state: State::default(), records: vec![], context: Context::default() };
    let mut report = Report::derive(&inputs, &inputs.preview());
    for (clause, line) in report.clauses.iter_mut().zip(1..) {
        clause.location = Some(Location { file: "../a,b/SPEC.md".into(), line });
    }
    let origin = Origin::Project { folder: vec!["crates".into(), "one".into()] };
    Publication {
        report,
        subject: "SPEC.md".into(),
        origin,
        bundle: "https://ci.example/1".parse().ok(),
    }
}

fn staged(checks: Vec<CheckResult>, stage: impl Fn(&mut ClauseResult)) -> Publication {
    let mut publication = unchecked(checks.len());
    for (clause, check) in publication.report.clauses.iter_mut().zip(checks) {
        clause.checks.push(check);
        stage(clause);
    }
    publication.report.conclude(&Gate::All);
    publication
}

fn passing(counter: CounterRun) -> CheckResult {
    CheckResult { counters: vec![counter], ..CheckResult::new("t", CheckOutcome::Passed) }
}

fn full_of_live_text() -> Publication {
    let live = || Some(LIVE.to_owned());
    let failed = CheckResult {
        output: live(),
        reason: live(),
        ..CheckResult::new(LIVE, CheckOutcome::Failed)
    };
    let survivor = CounterRun {
        diff: live(),
        counterexample: live(),
        ..CounterRun::new(LIVE, CounterOutcome::Survived)
    };
    let mut publication = staged(vec![failed, passing(survivor)], |clause| {
        clause.label += LIVE;
        clause.text = LIVE.into();
        clause.location = Some(Location { file: LIVE.into(), line: 1 });
    });
    (publication.subject, publication.report.intent) = (LIVE.into(), LIVE.into());
    publication.report.scope.sections.push(LIVE.into());
    publication.report.scope.exclusions.push(Exclusion { label: LIVE.into(), reason: LIVE.into() });
    publication
}

fn documents(publication: &Publication) -> [String; 3] {
    [html::render(publication), markdown::render(publication), junit::render(publication)]
}

#[test]
fn no_format_holds_a_control_character_or_a_command_of_the_users() {
    let publication = full_of_live_text();
    for text in documents(&publication).into_iter().chain([agent::render(&publication)]) {
        assert!(
            text.chars().all(|it| it == '\n' || !it.is_control() && it != '\u{ffff}'),
            "{text}"
        );
        assert!(!text.contains("##["), "{text}");
        assert!(!text.lines().any(|line| line.trim_start().starts_with("::")), "{text}");
    }
}

#[test]
fn html_and_xml_gain_no_element_or_attribute() {
    let [html, _, junit] = documents(&full_of_live_text());
    for text in [html, junit] {
        assert!(text.contains("&lt;img src=x&gt; ]]&gt; &quot;q&quot;"));
        assert!(!text.contains("<img") && !text.contains("\"q\"") && !text.contains("<script"));
    }
}

#[test]
fn markdown_gains_no_html_link_mention_or_cell() {
    let text = markdown::render(&full_of_live_text());
    let (mut links, mut cells, mut fenced) = (Vec::new(), 0, false);
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        match event {
            Event::Html(html) | Event::InlineHtml(html) => panic!("{html}"),
            Event::Start(Tag::Link { dest_url, .. }) => links.push(dest_url.to_string()),
            Event::Start(Tag::TableCell) => cells += 1,
            Event::Start(tag) => fenced = matches!(tag, Tag::CodeBlock(_)),
            Event::Text(text) => {
                assert!(fenced || !text.contains('@') && !text.contains("://"), "{text}")
            }
            _ => {}
        }
    }
    assert_eq!((links, cells), (vec!["https://ci.example/1".to_owned()], 3 * 6));
    let rows = text.lines().filter(|line| line.starts_with("| S"));
    assert_eq!(
        rows.map(|row| row.replace("\\|", "").matches('|').count()).collect::<Vec<_>>(),
        [7, 7]
    );
}

#[test]
fn an_annotation_is_one_line_with_its_properties_escaped() {
    let commands = github::commands(&full_of_live_text());
    let annotations: Vec<_> = commands.lines().filter(|line| line.starts_with("::")).collect();
    assert_eq!(annotations.len(), 2, "{commands}");
    for annotation in annotations {
        let (properties, message) = annotation["::error ".len()..].split_once("::").unwrap();
        assert_eq!((properties.matches(',').count(), properties.contains(':')), (2, false));
        assert!(message.contains("100%250A") && !message.contains("##["));
    }
}

#[test]
fn annotations_stay_within_githubs_limits_and_name_paths_from_the_root() {
    let publication = unchecked(120);
    let commands = github::commands(&publication);
    assert!(
        commands.starts_with("::error file=crates/a%2Cb/SPEC.md,line=1,title=S1%3A unverifiable")
    );
    for level in ["::error ", "::warning ", "::notice "] {
        assert_eq!(commands.matches(level).count(), 10);
    }
    assert!(commands.contains("90 more findings") && commands.contains("https://ci.example/1"));

    let page = |page| serde_json::to_value(github::check_run(&publication, None, page)).unwrap();
    let sizes = [0, 1, 2, 3].map(|at| page(at)["output"]["annotations"].as_array().unwrap().len());
    assert_eq!(sizes, [50, 50, 20, 0]);
    assert_eq!(page(1)["output"]["annotations"][0]["path"], "crates/a,b/SPEC.md");
    assert_eq!(page(1)["output"]["annotations"][0]["start_line"], 51);
    assert_eq!(
        [&page(0)["conclusion"], &page(0)["details_url"]],
        ["failure", "https://ci.example/1"]
    );
    assert_eq!(publication.in_repository(&Location { file: "../../../x".into(), line: 1 }), None);
}

#[test]
fn a_summary_is_cut_between_blocks_and_says_so() {
    let publication = full_of_live_text();
    let whole = markdown::render(&publication);
    for limit in (1000..whole.len()).step_by(211) {
        let cut = markdown::render_within(&publication, limit);
        assert!(cut.len() <= limit && cut.ends_with("has it all.*\n"), "{cut}");
        assert!(cut.lines().filter(|line| line.starts_with("````")).count().is_multiple_of(2));
    }
}

#[test]
fn only_checks_that_all_passed_are_a_pass() {
    use CheckOutcome::*;
    let outcomes = [Passed, Failed, Flaky, NotRun, BuildFailed, Timeout, Suspect, Pending];
    let publication = staged(outcomes.map(|it| CheckResult::new("t", it)).into(), |_| ());
    let answers: Vec<_> = publication.report.clauses.iter().map(|it| it.verdict.unwrap()).collect();
    assert_eq!(answers[..3], [Answer::Pass, Answer::Fail, Answer::Fail]);
    assert_eq!(answers[3..], [Answer::Unverifiable; 5]);
    assert_eq!(unchecked(1).report.clauses[0].verdict, Some(Answer::Unverifiable));
    assert_eq!(junit::render(&publication).matches("<failure ").count(), 8);
}

#[test]
fn every_document_discloses_what_qualifies_a_grade() {
    let killed = || CounterRun::new("edit", CounterOutcome::Killed);
    let proof = Proof {
        statement: Address::of_bytes(b""),
        domain: Some("u8".into()),
        domain_size: Some(256),
        covers: vec![Cover { name: "odd".into(), state: CoverState::Unreachable }],
        cross_check: None,
    };
    let model = ModelReview { name: "tiny-judge".into(), confidence_ppm: 910_000, reason: None };
    let checks = vec![
        passing(CounterRun { own_panic: true, ..killed() }),
        passing(CounterRun { signal: Some(11), ..killed() }),
        CheckResult {
            proof: Some(proof),
            ..passing(CounterRun { counterexample: Some("n = 255".into()), ..killed() })
        },
        CheckResult { model: Some(model), ..passing(killed()) },
    ];
    let mut publication = staged(checks, |clause| clause.grade = Some(Grade::E3));
    let report = &mut publication.report;
    report.clauses[0].energy =
        Some(Energy { microjoules: 1_849_999, provenance: Provenance::Guessed });
    (report.energy.cost.evidence_uj, report.energy.cost.provenance) =
        (Some(1_849_999), Some(Provenance::Guessed));
    (report.scope.levels, report.shelved) = (vec!["MUST".into()], Some(3));
    for text in documents(&publication) {
        for fact in [
            "a panic that the edit itself added",
            "fatal signal 11",
            "unreachable",
            "n = 255",
            "tiny-judge",
            "about 1.8 J (a guess)",
            "only levels MUST",
            "3 records (superseded)",
        ] {
            assert!(text.contains(fact), "{fact} is not in {text}");
        }
    }
}

#[test]
fn an_agent_gets_a_short_list_and_then_its_orders() {
    let text = agent::render(&unchecked(500));
    assert!(text.lines().count() < 120 && text.contains("And 480 more."), "{text}");
    assert!(text.ends_with("Change the code, and leave the specification alone.\n"));
}

#[test]
fn a_link_is_a_plain_web_address() {
    for url in ["javascript:x", "https://a.example/a b", "https://a.example/>", "https://a\n"] {
        assert!(url.parse::<Link>().is_err(), "{url}");
    }
}
