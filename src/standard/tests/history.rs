//! Evidence over time: lineage, branches, newer witnesses, setbacks and trust.

use SetAsideReason as Reason;

use super::*;

fn at_e3() -> (Scene, Address) {
    let mut scene = Scene::new(&["R1"]);
    let witness = scene.observe(AUTHOR, "R1", killing("t"));
    (scene, witness)
}

fn clear(scene: &mut Scene, setback: Address, evidence: impl Into<Evidence>) {
    scene.file(AUTHOR, Witness { clears: [setback].into(), ..scene.witness("R1", evidence) });
}

#[test]
fn a_witness_of_an_ancestor_survives_relabelling() {
    let (mut scene, _) = at_e3();
    for label in ["R8", "R9"] {
        scene.revise(vec![labelled(label, "R1")]);
    }
    assert_eq!(scene.clause("R9").grade, Some(Grade::E3));
    assert!(scene.verdict().conformant);
}

#[test]
fn a_witness_of_another_branch_is_set_aside_and_not_flagged() {
    let mut scene = Scene::new(&["R1"]);
    let child = specification(vec![clause("R2")]).with_parent(scene.inputs.spec.address());
    let child = scene.file(AUTHOR, child);
    let grandchild = scene.file(AUTHOR, specification(vec![clause("R3")]).with_parent(child));
    let lookalike = scene.file(AUDITOR, specification(vec![clause("R1")]));
    for spec in [child, grandchild, lookalike] {
        let witness = scene.file(AUTHOR, Witness { spec, ..scene.witness("R1", killing("t")) });
        assert_eq!(scene.set_aside(witness), Some(Reason::OtherBranch));
    }
    assert_eq!((scene.flags(), scene.verdict().grade), (vec![], None));
}

#[test]
fn a_retired_obligations_witness_is_history_until_the_wording_returns() {
    let (mut scene, witness) = at_e3();
    scene.revise(vec![clause("R2")]);
    scene.inputs.context.retired.insert(clause("R1").obligation());
    assert_eq!((scene.flags(), scene.set_aside(witness)), (vec![], Some(Reason::Retired)));
    scene.revise(vec![clause("R1")]);
    assert!(scene.verdict().conformant);
}

#[test]
fn the_records_of_a_changed_mapping_are_history() {
    let (mut scene, witness) = at_e3();
    let setback = scene.file(AUTHOR, scene.setback("R1", "t"));
    scene.observe(AUTHOR, "R1", passing("edited"));
    scene.inputs.context.mappings = Some([(clause("R1").obligation(), address("edited"))].into());
    assert_eq!(
        [witness, setback].map(|record| scene.set_aside(record)),
        [Some(Reason::Unmapped); 2]
    );
    assert_eq!(scene.verdict().grade, Some(Grade::E2));
}

#[test]
fn a_newer_witness_supersedes_only_its_own_keys() {
    let (mut scene, witness) = at_e3();
    scene.observe(AUDITOR, "R1", passing("t"));
    assert_eq!(scene.verdict().grade, Some(Grade::E3));
    scene.observe(AUTHOR, "R1", passing("t"));
    assert_eq!(scene.verdict().grade, Some(Grade::E2));
    assert_eq!(scene.set_aside(witness), Some(Reason::Superseded));
}

#[test]
fn returning_to_earlier_code_makes_its_witness_count_again() {
    let (mut scene, earlier) = at_e3();
    scene.edit("a.rs", "second");
    let later = scene.observe(AUTHOR, "R1", passing("t"));
    scene.edit("a.rs", "first");
    assert_eq!(scene.clause("R1").carrier().unwrap().address, earlier);
    assert_eq!(scene.set_aside(later), Some(Reason::OtherState));
    scene.edit("a.rs", "third");
    let stale: Vec<_> = scene.clause("R1").stale.iter().map(|stale| stale.address).collect();
    assert_eq!(stale, [later]);
}

#[test]
fn a_setback_outweighs_its_clauses_witnesses_until_a_pass_clears_it() {
    let (mut scene, witness) = at_e3();
    let setback = scene.file(AUDITOR, scene.setback("R1", "another"));
    assert_eq!((scene.verdict().grade, scene.set_aside(witness)), (None, Some(Reason::Setback)));
    assert_eq!(scene.clause("R1").setbacks[0].address, setback);
    clear(&mut scene, setback, Citation::default());
    assert_eq!(scene.verdict().grade, None);
    clear(&mut scene, setback, killing("another"));
    assert_eq!(scene.set_aside(setback), Some(Reason::Cleared));
    assert!(scene.verdict().conformant);
}

#[test]
fn a_cleared_setback_stays_cleared_through_reruns_and_edits() {
    let mut scene = Scene::new(&["R1"]);
    let setback = scene.file(AUTHOR, scene.setback("R1", "t"));
    clear(&mut scene, setback, killing("t"));
    scene.observe(AUTHOR, "R1", killing("t"));
    assert!(scene.verdict().conformant);
    scene.edit("a.rs", "second");
    assert_eq!(scene.set_aside(setback), Some(Reason::Cleared));
}

#[test]
fn going_back_to_the_failing_code_reopens_its_setback() {
    let (mut scene, _) = at_e3();
    let setback = scene.file(AUTHOR, scene.setback("R1", "t"));
    scene.edit("a.rs", "fixed");
    clear(&mut scene, setback, killing("t"));
    scene.edit("a.rs", "first");
    assert_eq!(scene.verdict().grade, None);
}

#[test]
fn a_setback_of_other_code_is_open_only_on_its_own_branch() {
    let (mut scene, _) = at_e3();
    scene.edit("a.rs", "broken");
    let branch = Some("feature".to_owned());
    let setback =
        scene.file(AUTHOR, Setback { branch: branch.clone(), ..scene.setback("R1", "t") });
    scene.edit("a.rs", "first");
    scene.inputs.context.branch = branch;
    assert_eq!(scene.verdict().grade, None);
    scene.inputs.context.branch = Some("main".to_owned());
    assert_eq!(scene.set_aside(setback), Some(Reason::OtherState));
    assert!(scene.verdict().conformant);
}

#[test]
fn a_failing_check_on_a_non_goal_answers_only_for_itself() {
    let mut scene = Scene::new(&["R1", "N1"]);
    scene.observe(AUTHOR, "N1", passing("a"));
    scene.file(AUTHOR, scene.setback("N1", "b"));
    assert_eq!(scene.flags(), [FlagKind::NonGoalWitnessed]);
    scene.file(AUTHOR, scene.setback("N1", "a"));
    assert_eq!(scene.flags(), []);
}

#[test]
fn with_a_trust_list_only_its_keys_and_the_running_one_count() {
    let (mut scene, witness) = at_e3();
    let setback = scene.file(THIRD, scene.setback("R1", "t"));
    scene.inputs.context.trust.keys.insert(public(AUDITOR));
    assert_eq!(
        [witness, setback].map(|record| scene.set_aside(record)),
        [Some(Reason::Untrusted); 2]
    );
    assert_eq!(scene.verdict().grade, None);
    scene.inputs.context.running_key = Some(public(AUTHOR));
    assert!(scene.verdict().conformant);
}
