//! C1 and C2: what an address covers, and which specifications have one.

use std::collections::BTreeMap;

use super::*;

#[test]
fn an_obligation_is_the_hash_of_kind_and_text() {
    let document = b"\xa2\x64kind\x6brequirement\x64text\x68It runs.";
    let clause = Clause::new("R1", Kind::Requirement, "It runs.");
    assert_eq!(clause.obligation(), Address::of_bytes(document));
}

#[test]
fn relabelling_keeps_an_obligation() {
    let relabelled = labelled("other", "R1");
    assert_eq!(relabelled.obligation(), clause("R1").obligation());
}

#[test]
fn any_change_of_text_or_kind_moves_an_obligation() {
    let original = Clause::new("R1", Kind::Requirement, "It runs.");
    for changed in [
        Clause::new("R1", Kind::Requirement, "It walks."),
        Clause::new("R1", Kind::Requirement, "It runs. "),
        Clause::new("R1", Kind::Requirement, "it runs."),
        Clause::new("R1", Kind::NonGoal, "It runs."),
    ] {
        assert_ne!(changed.obligation(), original.obligation(), "{changed:?}");
    }
}

#[test]
fn a_duplicate_obligation_is_refused_with_both_clauses_named() {
    let twin = labelled("R9", "R1");
    let error = Specification::new("Intent.", vec![clause("R1"), clause("R2"), twin]).unwrap_err();
    assert!(matches!(error, SpecificationError::DuplicateObligation { first: 0, second: 2, .. }));
    assert_eq!(error.to_string(), "clauses R1 and R9 state the same obligation");
}

#[test]
fn a_duplicate_label_is_refused() {
    let namesake = labelled("R1", "R2");
    assert_eq!(
        Specification::new("Intent.", vec![clause("R1"), namesake]),
        Err(SpecificationError::DuplicateLabel { first: 0, second: 1, label: "R1".to_owned() })
    );
}

#[test]
fn a_blank_intent_label_or_text_and_an_empty_list_are_refused() {
    use SpecificationError::*;
    let blank = |label, text| vec![Clause::new(label, Kind::Requirement, text)];
    assert_eq!(Specification::new(" \n", vec![clause("R1")]), Err(EmptyIntent));
    assert_eq!(Specification::new("Intent.", Vec::new()), Err(NoClauses));
    assert_eq!(Specification::new("Intent.", blank(" ", "Text.")), Err(EmptyLabel { index: 0 }));
    assert!(matches!(Specification::new("Intent.", blank("R1", " ")), Err(EmptyClause { .. })));
}

#[test]
fn an_invalid_specification_cannot_be_deserialised_either() {
    let json = serde_json::json!({ "intent": "Intent.", "clauses": [clause("R1"), clause("R1")] });
    let error = serde_json::from_value::<Specification>(json).unwrap_err();
    assert!(error.to_string().contains("both labelled R1"), "{error}");
}

#[test]
fn map_keys_are_ordered_by_their_encodings() {
    assert_eq!(cbor::encode(&BTreeMap::from([("aa", 1), ("b", 2)])), b"\xa2\x61b\x02\x62aa\x01");
    // Sorting by length first would put -1, which takes one byte, before 100.
    assert_eq!(cbor::encode(&BTreeMap::from([(-1, 1), (100, 2)])), b"\xa2\x18\x64\x02\x20\x01");
}

#[test]
fn an_absent_field_does_not_enter_an_address() {
    let with_absent = BTreeMap::from([("a", Some(1)), ("b", None)]);
    assert_eq!(Address::of(&with_absent), Address::of(&BTreeMap::from([("a", 1)])));
}

#[test]
fn an_address_is_bytes_in_cbor_and_text_in_json() {
    let written = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let address = Address::of_bytes(b"abc");
    assert_eq!(serde_json::to_value(address).unwrap(), written);
    assert_eq!(written.parse(), Ok(address));
    assert_eq!(cbor::encode(&address), [b"\x58\x20", &address.as_bytes()[..]].concat());
    assert!(written[..70].parse::<Address>().is_err());
}
