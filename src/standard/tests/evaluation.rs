//! C5: the cap, non-goals, flags and ties.

use super::*;

fn conformant() -> Scene {
    let mut scene = Scene::new(&["R1", "N1"]);
    scene.observe(AUTHOR, "R1", killing("t"));
    assert!(scene.verdict().conformant);
    scene
}

#[test]
fn a_specification_has_the_grade_of_its_weakest_owed_clause() {
    let mut scene = Scene::new(&["R1", "C1", "R2"]);
    scene.observe(AUTHOR, "R1", killing("a"));
    scene.observe(AUTHOR, "C1", passing("b"));
    scene.observe(AUTHOR, "R2", killing("c"));
    assert_eq!(scene.verdict().grade, Some(Grade::E2));
    assert!(!scene.verdict().conformant);
    scene.inputs.context.bar.grade = Grade::E2;
    assert!(scene.verdict().conformant);
}

#[test]
fn one_unevidenced_clause_leaves_the_specification_without_a_grade() {
    let mut scene = Scene::new(&["R1", "R2"]);
    scene.observe(AUTHOR, "R1", killing("t"));
    scene.inputs.context.bar.grade = Grade::E0;
    assert_eq!(scene.verdict().grade, None);
    assert!(!scene.verdict().conformant);
}

#[test]
fn a_clause_has_its_strongest_grade_and_a_tie_names_the_lowest_address() {
    let mut scene = Scene::new(&["R1"]);
    scene.observe(AUTHOR, "R1", passing("weak"));
    let tied = ["a", "b", "c", "d"].map(|name| scene.observe(AUTHOR, "R1", killing(name)));
    let clause = scene.clause("R1");
    assert_eq!(clause.grade, Some(Grade::E3));
    assert_eq!(clause.carrier().map(|carrier| carrier.address), tied.into_iter().min());
}

#[test]
fn a_witnessed_non_goal_blocks_conformance_without_lowering_the_grade() {
    let mut scene = conformant();
    scene.observe(AUTHOR, "N1", passing("n"));
    let verdict = scene.verdict();
    assert_eq!(scene.flags(), [FlagKind::NonGoalWitnessed]);
    assert_eq!((verdict.grade, verdict.conformant), (Some(Grade::E3), false));
    assert_eq!(scene.clause("N1").grade, None);
}

#[test]
fn a_record_that_does_not_verify_is_flagged_by_position() {
    let mut scene = conformant();
    let mut altered = sign(AUDITOR, scene.witness("R1", passing("t")));
    altered.body.evidence = killing("t").into();
    scene.inputs.records.extend([altered.into(), Record::read(b"not a record")]);
    let verdict = scene.verdict();
    let mut flagged: Vec<_> = verdict.flags.iter().map(|flag| (flag.kind, flag.position)).collect();
    flagged.sort();
    assert_eq!(flagged, [(FlagKind::Unverifiable, Some(1)), (FlagKind::Unverifiable, Some(2))]);
    assert_eq!((verdict.conformant, verdict.clauses[0].counted.len()), (false, 1));
}

#[test]
fn positions_are_kept_when_verification_is_spread_over_threads() {
    let mut scene = conformant();
    scene.inputs.records = vec![scene.inputs.records[0].clone(); 100];
    scene.inputs.records[77] = Record::read(&[]);
    let flags = scene.verdict().flags;
    assert_eq!(flags.iter().map(|flag| flag.position).collect::<Vec<_>>(), [Some(77)]);
}

#[test]
fn a_witness_of_another_specification_is_flagged_and_earns_nothing() {
    let mut scene = Scene::new(&["R1"]);
    let unrelated = scene.file(AUDITOR, specification(vec![clause("R7")]));
    for spec in [unrelated, address("never seen")] {
        scene.file(AUTHOR, Witness { spec, ..scene.witness("R1", killing("t")) });
    }
    assert_eq!(scene.flags(), [FlagKind::ForeignSpec; 2]);
    assert_eq!(scene.verdict().grade, None);
}

#[test]
fn a_rewording_unbinds_that_clauses_witness_and_no_other() {
    let mut scene = Scene::new(&["R1", "R2"]);
    scene.observe(AUTHOR, "R1", killing("a"));
    scene.observe(AUTHOR, "R2", killing("b"));
    scene.revise(vec![clause("R1"), Clause::new("R2", Kind::Requirement, "Reworded.")]);
    assert_eq!(scene.flags(), [FlagKind::Unbound]);
    assert_eq!(scene.verdict().flags[0].label.as_deref(), Some("R2"));
    assert_eq!((scene.clause("R1").grade, scene.clause("R2").grade), (Some(Grade::E3), None));
}

#[test]
fn a_specification_that_owes_nothing_has_no_grade_to_conform_at() {
    let verdict = Scene::new(&["N1"]).verdict();
    assert_eq!((verdict.grade, verdict.conformant), (None, false));
}
