//! Each fault has a sentence that trips it and one that must not.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Fault::*;
use super::*;
use crate::extract::{Document, SpecConfig, extract};

fn clarity(text: &str, config: &LintConfig) -> Option<Clarity> {
    let document = Document { path: "SPEC.md".into(), text: text.into() };
    Some(score(&extract(&[document], &SpecConfig::default()).ok()?, config, |_| true))
}

fn clause(sentence: &str) -> ClauseScore {
    clarity(&format!("# T\n\n- **S1** {sentence}\n"), &LintConfig::default())
        .unwrap()
        .clauses
        .remove(0)
}

fn faults(sentence: &str) -> Vec<Fault> {
    clause(sentence).findings.iter().map(|finding| finding.rule).collect()
}

#[test]
fn each_ears_pattern_is_recognised() {
    for (sentence, pattern) in [
        ("The parser shall refuse a tab.", Pattern::Ubiquitous),
        ("`slugify` MUST NOT panic.", Pattern::Ubiquitous),
        ("When a file, or a folder, is missing, the tool shall stop.", Pattern::EventDriven),
        ("WHEN a user signs in THE system SHALL log it", Pattern::EventDriven),
        ("While offline, the client shall queue writes.", Pattern::StateDriven),
        ("Where TLS is built in, the server shall offer it.", Pattern::OptionalFeature),
        ("If the disk is full, then the store shall refuse.", Pattern::UnwantedBehaviour),
        ("While idle, when a key is pressed, the screen shall wake.", Pattern::Complex),
    ] {
        assert_eq!(
            (clause(sentence).pattern, clause(sentence).score),
            (Some(pattern), 100),
            "{sentence}"
        );
    }
}

#[test]
fn a_sentence_without_its_parts_fits_no_pattern() {
    for sentence in [
        "The parser should refuse a tab.",
        "It shall stop.",
        "Shall stop.",
        "The parser shall.",
        "When a file is missing the tool shall stop.",
        "When, the tool shall stop.",
        "If the disk is full, the store shall refuse.",
        "Sometimes, the tool shall stop.",
        "The word `shall` is code.",
    ] {
        assert_eq!(faults(sentence), [NoPattern], "{sentence}");
    }
}

#[test]
fn wording_costs_points_outside_code_alone() {
    for (sentence, expected) in [
        ("The tool shall stop and MUST say why.", &[SeveralShalls][..]),
        ("The tool shall print `must be fast`.", &[]),
        ("The tool shall be robust and start quickly, quickly.", &[VagueTerm, VagueTerm]),
        ("The tool shall offer a fail-fast mode for any breakfast.", &[]),
        ("When 2 users join, the tool shall be faster than before.", &[NoNumber]),
        ("The tool shall use less than 1,024 bytes, at most once, and not exceed `MAX`.", &[]),
        ("The tool shall stop rather than guess.", &[]),
    ] {
        assert_eq!(faults(sentence), expected, "{sentence}");
    }
}

#[test]
fn a_finding_points_at_its_words_in_the_file() {
    let text = "\u{feff}# T\r\n\r\n- **S1** The `fast` tool shall é\r\n  be   fast.\r\n";
    let clarity = clarity(text, &LintConfig::default()).unwrap();
    let finding = &clarity.clauses[0].findings[0];
    assert_eq!((finding.line, finding.span.start), (4, text.rfind("fast").unwrap()));
    assert_eq!((&text[finding.span.clone()], clarity.score, clarity.passed), ("fast", 75, false));
}

#[test]
fn a_project_adds_and_allows_terms() {
    let text = "# T\n\n- **S1** The fast path shall be Best Effort.\n";
    let config = LintConfig {
        vague: vec!["best effort".into()],
        allow: vec!["Fast".into()],
        ..Default::default()
    };
    let findings = &clarity(text, &config).unwrap().clauses[0].findings;
    assert_eq!(
        findings.iter().map(|it| &text[it.span.clone()]).collect::<Vec<_>>(),
        ["Best Effort"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_span_lies_in_the_file(sentence in "((When|shall|THE|then|fast|at least|é|`|,|\\.|\n  |\\*) ?){0,12}") {
        let text = format!("# T\n\n- **S1** {sentence}\n");
        for clause in clarity(&text, &LintConfig::default()).iter().flat_map(|it| &it.clauses) {
            prop_assert!(clause.findings.iter().all(|it| text.get(it.span.clone()).is_some()));
            prop_assert_eq!(clause.findings.is_empty(), clause.score == FULL_SCORE);
        }
    }
}
