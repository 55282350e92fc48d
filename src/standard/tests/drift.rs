//! C6: the partition of two revisions.

use super::*;

/// Each clause is a label and the label of the stock clause whose text it has.
fn drift(earlier: &[(&str, &str)], later: &[(&str, &str)]) -> Drift {
    let [earlier, later] = [earlier, later].map(|clauses| {
        specification(clauses.iter().map(|&(label, text)| labelled(label, text)).collect())
    });
    Drift::between(&earlier, &later)
}

#[test]
fn every_clause_falls_in_exactly_one_class() {
    let drift = drift(
        &[("1", "kept"), ("2", "moved"), ("3", "old"), ("4", "gone")],
        &[("1", "kept"), ("7", "moved"), ("3", "new"), ("5", "fresh")],
    );
    let expected = Drift {
        kept: vec![labelled("1", "kept")],
        relabelled: vec![Change { before: labelled("2", "moved"), after: labelled("7", "moved") }],
        reworded: vec![Change { before: labelled("3", "old"), after: labelled("3", "new") }],
        added: vec![labelled("5", "fresh")],
        removed: vec![labelled("4", "gone")],
    };
    assert_eq!(drift, expected);
    assert_eq!(drift.invalidated(), ["old", "gone"].map(|text| clause(text).obligation()).into());
    assert_eq!(drift.unevidenced(), ["new", "fresh"].map(|text| clause(text).obligation()).into());
    assert!(!drift.is_editorial());
}

#[test]
fn swapping_labels_and_order_is_editorial() {
    let drift = drift(&[("1", "a"), ("2", "b")], &[("1", "b"), ("2", "a")]);
    assert_eq!(drift.relabelled.len(), 2);
    assert!(drift.is_editorial() && drift.invalidated().is_empty());
}

#[test]
fn a_freed_label_on_a_new_clause_is_an_addition() {
    let drift = drift(&[("1", "a")], &[("1", "b"), ("2", "a")]);
    assert_eq!(drift.added, [labelled("1", "b")]);
    assert!(drift.reworded.is_empty() && drift.invalidated().is_empty());
}

#[test]
fn a_clause_whose_label_went_to_a_surviving_one_is_removed() {
    let drift = drift(&[("1", "a"), ("2", "b")], &[("1", "b")]);
    assert_eq!(drift.removed, [labelled("1", "a")]);
    assert!(drift.reworded.is_empty() && drift.unevidenced().is_empty());
}
