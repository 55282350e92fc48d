//! The default convention, and what all conventions share: kinds, intent and validation.

use super::*;
use crate::standard::Kind::{Constraint, NonGoal, Requirement};

#[test]
fn labels_are_read_with_or_without_punctuation() {
    let text = "# T\n- **S1** One.\n- **FR-001c**: Two.\n1. **C1 — Title.** Three.\n\
                * __3.1:__ Four.\n- [x] **S5** - Five.\n- **S6** -1 is six.\n- Group\n  - **S7.** Seven.";
    let expected = [
        "S1 | One.",
        "FR-001c | Two.",
        "C1 | Title. Three.",
        "3.1 | Four.",
        "S5 | Five.",
        "S6 | -1 is six.",
        "S7 | Seven.",
    ];
    assert_eq!(clauses("", text), expected);
}

#[test]
fn examples_comments_and_other_bold_text_are_not_clauses() {
    let text = "---\ntitle: T\nlist:\n- **X0** a\n---\n# T\n**X1** A paragraph.\n\n- **Note** b\n\
                - **64 bytes** c\n- d **X2** e\n\n```\n- **X3** f\n```\n<!--\n- **X4** g\n-->\n\n\
                \x20   - **X5** h\n\n---\n- **S1** Real.\n\n---\n";
    assert_eq!(clauses("", text), ["S1 | Real."]);
}

#[test]
fn the_kind_comes_from_the_nearest_enclosing_heading_that_names_one() {
    let text = "# Constraint solver\n## Requirements\n- **S1** a\n## Constraints\n### Memory\n\
                - **S2** b\n### Out of scope\n- **S3** c\n# Other\n- **S4** d\n## Non-Goals\n- **S5** e";
    let kinds: Vec<_> = read("", text).unwrap().clauses.iter().map(|c| c.clause.kind).collect();
    assert_eq!(kinds, [Requirement, Constraint, NonGoal, Requirement, NonGoal]);
}

#[test]
fn the_intent_is_the_setting_or_the_first_paragraph_or_the_title() {
    let intent = |settings, text| read(settings, text).unwrap().intent;
    let text = "# Title\n[![ci](a.svg)](b)\n\nMakes\nslugs.\n\n- **S1** a";
    assert_eq!(intent("intent = 'Mine.'", text), "Mine.");
    assert_eq!(intent("", text), "Makes slugs.");
    assert_eq!(intent("", "# Title\n- **S1** a"), "Title");
    assert_mentions(&refusal("", "- **S1** a"), &["no intent", "SPEC.md:1"]);
}

#[test]
fn duplicates_and_empty_clauses_are_refused_together_with_both_places() {
    let text = "# T\n- **S1** a b\n- **S1** c\n- **S2** a\n  b\n- **S3**\n";
    let problems = read("", text).unwrap_err();
    let lines = |found: &Diagnostic| found.places.iter().map(|(place, _)| place.line).collect();
    let lines: Vec<Vec<usize>> = problems.all().iter().map(lines).collect();
    assert_eq!(lines, [vec![3, 2], vec![4, 2], vec![6]]);
    let parts = ["`S1` and `S2` state the same", "SPEC.md:4", "SPEC.md:2", "help:"];
    assert_mentions(&problems.to_string(), &parts);
}

#[test]
fn one_text_under_two_kinds_is_two_obligations() {
    assert_eq!(clauses("", "# T\n- **S1** a\n## Non-goals\n- **S2** a").len(), 2);
}

#[test]
fn finding_no_clause_is_an_error() {
    assert_mentions(&refusal("", ""), &["no clauses", "SPEC.md:1", "**S1**"]);
}

#[test]
fn several_files_are_one_specification() {
    let file = |path: &str, text: &str| Document { path: path.into(), text: text.into() };
    let mut files = [file("a.md", "# A\n## Non-goals\n- **S1** a"), file("b.md", "- **S2** b")];
    let second = extract(&files, &SpecConfig::default()).unwrap().clauses.remove(1);
    assert_eq!((second.place.to_string(), second.clause.kind), ("b.md:1".into(), Requirement));
    files[1].text = "- **S1** b".into();
    let refused = extract(&files, &SpecConfig::default()).unwrap_err().to_string();
    assert_mentions(&refused, &["a.md:3", "b.md:1"]);
}

#[test]
fn input_past_the_limits_is_refused() {
    assert_mentions(&refusal("", &format!("{} a", ">".repeat(100_000))), &["nest more than 64"]);
    assert_mentions(&refusal("", &"a".repeat(LARGEST_DOCUMENT + 1)), &["larger than 16 MiB"]);
}
