//! C11: the second axis.

use Attestation::{A0, A1, A2};

use super::*;

fn built_by_author(labels: &[&str]) -> Scene {
    let mut scene = Scene::new(labels);
    scene.work(AUTHOR, "implement", &[], measured(1));
    scene
}

fn reported(reports: &[(u8, CheckRun)]) -> Scene {
    let mut scene = built_by_author(&["R1"]);
    for (reporter, check) in reports {
        scene.observe(*reporter, "R1", check.clone());
    }
    scene
}

fn by_both() -> Scene {
    reported(&[(AUTHOR, killing("t")), (AUDITOR, killing("t"))])
}

#[test]
fn without_work_attestation_is_absent_and_satisfies_only_a0() {
    let mut scene = Scene::new(&["R1"]);
    scene.observe(AUTHOR, "R1", killing("t"));
    scene.observe(AUDITOR, "R1", killing("t"));
    assert_eq!((scene.verdict().attestation, scene.verdict().conformant), (None, true));
    scene.inputs.context.bar.attestation = A1;
    assert!(!scene.verdict().conformant);
}

#[test]
fn an_implementer_is_self_attested_and_anybody_else_independent() {
    assert_eq!(reported(&[(AUTHOR, killing("t"))]).verdict().attestation, Some(A0));
    assert_eq!(reported(&[(AUDITOR, killing("t"))]).verdict().attestation, Some(A1));
}

#[test]
fn two_parties_reproduce_only_the_same_check_at_the_same_grade() {
    assert_eq!(by_both().verdict().attestation, Some(A2));
    for other in [killing("another"), passing("t")] {
        let scene = reported(&[(AUTHOR, killing("t")), (AUDITOR, other)]);
        assert_eq!(scene.verdict().attestation, Some(A1));
    }
}

#[test]
fn two_implementers_agreeing_are_still_self_attested() {
    let mut scene = by_both();
    scene.work(AUDITOR, "help", &[], measured(1));
    assert_eq!(scene.verdict().attestation, Some(A0));
}

#[test]
fn a_key_that_cited_a_clause_does_not_reproduce_it() {
    let mut scene = by_both();
    scene.observe(AUDITOR, "R1", Citation::default());
    assert_eq!(scene.verdict().attestation, Some(A1));
}

#[test]
fn keys_joined_through_overlapping_groups_are_one_party() {
    let mut scene = by_both();
    let groups = [[AUTHOR, THIRD], [THIRD, AUDITOR]].map(|group| group.map(public).into());
    scene.inputs.context.trust.same_party = groups.into();
    assert_eq!(scene.verdict().attestation, Some(A0));
}

#[test]
fn one_independent_party_with_two_keys_has_reproduced_nothing() {
    let mut scene = reported(&[(AUDITOR, killing("t")), (THIRD, killing("t"))]);
    assert_eq!(scene.verdict().attestation, Some(A2));
    scene.inputs.context.trust.same_party.insert([public(AUDITOR), public(THIRD)].into());
    assert_eq!(scene.verdict().attestation, Some(A1));
}

#[test]
fn reports_from_different_states_agree_only_through_identical_footprints() {
    for (auditors_files, expected) in [(&["a.rs"][..], A2), (&["a.rs", "b.rs"], A1)] {
        let mut scene = built_by_author(&["R1"]);
        let footprints = scene.footprint(&["a.rs"]);
        scene.file(AUTHOR, Witness { footprints, ..scene.witness("R1", killing("t")) });
        scene.edit("c.rs", "second");
        let footprints = scene.footprint(auditors_files);
        scene.file(AUDITOR, Witness { footprints, ..scene.witness("R1", killing("t")) });
        assert_eq!(scene.verdict().attestation, Some(expected));
    }
}

#[test]
fn the_two_minima_are_taken_separately_and_both_gate() {
    let mut scene = built_by_author(&["R1", "R2"]);
    scene.observe(AUTHOR, "R1", killing("t"));
    scene.observe(AUDITOR, "R2", Review::default());
    let verdict = scene.verdict();
    assert_eq!((verdict.grade, verdict.attestation), (Some(Grade::E1), Some(A0)));
    for (attestation, conformant) in [(A0, true), (A1, false)] {
        scene.inputs.context.bar = Bar { grade: Grade::E1, attestation };
        assert_eq!(scene.verdict().conformant, conformant);
    }
}
