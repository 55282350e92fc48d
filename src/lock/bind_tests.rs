//! Edits of a specification and of `harvest.toml`, and what each check then stands for.

use super::*;

fn address(text: &str) -> Address {
    Address::of_bytes(text.as_bytes())
}

/// `S1=a` is a clause with the text `a`; `S1=t/c` is a check of the test `t` with the counter `c`.
/// The text `a2` is a rewording of `a`.
fn step(pins: &[Pin], spec: &str, mapping: &str) -> (String, Vec<Pin>) {
    fn pairs(text: &str) -> Vec<(&str, &str)> {
        text.split_whitespace().map(|pair| pair.split_once('=').unwrap()).collect()
    }
    let spec = pairs(spec);
    let today = Clauses::new(spec.iter().map(|&(label, text)| (label, address(text))));
    let declare = |(label, check): (&str, &str)| {
        let name = check.split('/').next().unwrap().to_owned();
        Declared {
            label: label.to_owned(),
            identity: address(&name),
            name,
            declaration: address(check),
        }
    };
    let checks: Vec<_> = pairs(mapping).into_iter().map(declare).collect();
    let heir = |old| {
        let heir = spec.iter().find(|(_, text)| text.strip_suffix('2').map(address) == Some(old));
        heir.map(|(_, text)| address(text))
    };
    let bound = bind(&checks, pins, &today, heir);
    assert_eq!(bind(&checks, &bound.pins, &today, heir).pins, bound.pins, "the lock must settle");
    let name = |binding: &Binding| match *binding {
        Binding::Accepted(clause) => spec[clause].1.to_owned(),
        Binding::Suspect { clause, .. } => format!("{}?", spec[clause].1),
        Binding::Orphaned(_) => "orphaned".to_owned(),
        Binding::Unknown => "unknown".to_owned(),
    };
    (bound.bindings.iter().map(name).collect::<Vec<_>>().join(" "), bound.pins)
}

/// What the checks stand for after the last of these harvests.
fn after(harvests: &[(&str, &str)]) -> String {
    let start = (String::new(), Vec::new());
    harvests.iter().fold(start, |(_, pins), (spec, mapping)| step(&pins, spec, mapping)).0
}

const FIRST: (&str, &str) = ("S1=a S2=b", "S1=t S2=u");

#[test]
fn a_relabelled_clause_keeps_its_check_whether_or_not_the_mapping_caught_up() {
    assert_eq!(after(&[FIRST, ("R1=a S2=b", "S1=t S2=u")]), "a b");
    assert_eq!(after(&[FIRST, ("R1=a S2=b", "R1=t S2=u")]), "a b");
    assert_eq!(after(&[FIRST, ("S2=a S1=b", "S1=t S2=u")]), "a b");
    assert_eq!(after(&[FIRST, ("S2=a S1=b", "S2=t S1=u")]), "a b");
    assert_eq!(after(&[FIRST, ("S2=a S1=b", "S1=t S2=u"), ("S2=a S1=b", "S2=t S1=u")]), "a b");
}

#[test]
fn one_test_of_two_clauses_keeps_each_counter_with_its_clause() {
    let first = ("S1=a S2=b", "S1=t/x S2=t/y");
    assert_eq!(after(&[first, ("S2=a S1=b", "S1=t/x S2=t/y")]), "a b");
    assert_eq!(after(&[first, ("S2=a S1=b", "S2=t/x S1=t/y")]), "a b");
    assert_eq!(after(&[first, ("S1=b", "S1=t/y")]), "b");
    let alike = ("S1=a S2=b", "S1=t S2=t");
    assert_eq!(after(&[alike, ("S1=c S2=a S3=b", "S1=t S2=t")]), "a b");
    assert_eq!(after(&[alike, ("S1=c S2=a S3=b", "S1=t S2=t S3=t")]), "c a b");
}

#[test]
fn a_reused_label_does_not_inherit_the_old_check() {
    assert_eq!(after(&[FIRST, ("S1=c S2=b S3=a", "S1=t S2=u")]), "a b");
    assert_eq!(after(&[FIRST, ("S1=c S2=b S3=a", "S3=t S2=u S1=v")]), "a b c");
    assert_eq!(after(&[FIRST, ("S1=c S2=b S3=a", "S1=renamed S2=u")]), "c? b");
}

#[test]
fn a_rewording_costs_that_clause_alone_until_it_is_undone() {
    let reworded = ("S1=a2 S2=b", "S1=t S2=u");
    assert_eq!(after(&[FIRST, reworded]), "a2? b");
    assert_eq!(after(&[FIRST, reworded, reworded]), "a2? b");
    assert_eq!(after(&[FIRST, reworded, FIRST]), "a b");
}

#[test]
fn no_edit_of_the_mapping_launders_a_rewording() {
    let spec = "S1=a2 S2=b";
    assert_eq!(after(&[FIRST, (spec, "S1=renamed S2=u")]), "a2? b");
    assert_eq!(after(&[FIRST, (spec, "S1=t/edited S2=u")]), "a2? b");
    assert_eq!(after(&[FIRST, (spec, "S1=t S1=added S2=u")]), "a2? a2? b");
    assert_eq!(after(&[FIRST, (spec, "S2=u"), (spec, "S1=other S2=u")]), "a2? b");
    assert_eq!(after(&[FIRST, ("R1=c S2=b", "R1=t S2=u")]), "c? b");
    assert_eq!(after(&[FIRST, ("S2=b", "S2=u"), ("S1=c S2=b", "S1=other S2=u")]), "c? b");
}

#[test]
fn checks_of_unchanged_clauses_may_be_renamed_moved_and_added() {
    assert_eq!(after(&[FIRST, ("S1=a S2=b", "S1=renamed S2=u S2=added")]), "a b b");
    assert_eq!(after(&[FIRST, ("S1=a S2=b", "S2=t S1=u")]), "b a");
    assert_eq!(after(&[FIRST, ("S1=b", "S1=u"), ("S1=b", "S1=u S1=added")]), "b b");
}

#[test]
fn a_check_without_a_clause_stands_for_nothing() {
    assert_eq!(after(&[FIRST, ("S2=b", "S1=t S2=u S9=v")]), "orphaned b unknown");
}
