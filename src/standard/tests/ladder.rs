//! C4 and C10: which rung each kind of evidence reaches.

use super::*;

fn rung(scene: &Scene) -> (Grade, Option<Shortfall>) {
    let clause = scene.clause("R1");
    (clause.grade.unwrap(), clause.carrier().unwrap().shortfall)
}

fn observed(evidence: impl Into<Evidence>) -> Scene {
    let mut scene = Scene::new(&["R1"]);
    scene.observe(AUTHOR, "R1", evidence);
    scene
}

fn grounded_proof_but(change: impl FnOnce(&mut Proof)) -> CheckRun {
    let mut check = proof("R1", Some(AUDITOR));
    change(check.proof.as_mut().unwrap());
    check
}

#[test]
fn each_kind_of_evidence_reaches_its_rung() {
    assert_eq!(rung(&observed(Citation::default())).0, Grade::E0);
    assert_eq!(rung(&observed(Review::default())).0, Grade::E1);
    assert_eq!(rung(&observed(passing("t"))).0, Grade::E2);
    assert_eq!(rung(&observed(killing("t"))).0, Grade::E3);
    assert_eq!(rung(&observed(proof("R1", Some(AUDITOR)))).0, Grade::E4);
}

#[test]
fn a_review_by_the_key_that_cited_is_the_citation_again() {
    let mut scene = observed(Citation::default());
    scene.observe(AUTHOR, "R1", Review::default());
    assert_eq!(rung(&scene).0, Grade::E0);
    scene.observe(AUDITOR, "R1", Review::default());
    assert_eq!(rung(&scene).0, Grade::E1);
}

#[test]
fn a_stale_citation_still_makes_its_key_no_second_party() {
    let mut scene = observed(Citation::default());
    scene.edit("a.rs", "second");
    scene.observe(AUTHOR, "R1", Review::default());
    assert_eq!(rung(&scene), (Grade::E0, Some(Shortfall::NoSecondParty)));
}

#[test]
fn work_on_a_clause_makes_its_party_no_second_party_to_that_clause() {
    let mut scene = observed(Review::default());
    scene.work(AUTHOR, "elsewhere", &["R2"], measured(1));
    scene.work(THIRD, "here", &["R1"], measured(1));
    assert_eq!(rung(&scene).0, Grade::E1);
    scene.inputs.context.trust.same_party.insert([public(AUTHOR), public(THIRD)].into());
    assert_eq!(rung(&scene).0, Grade::E0);
}

#[test]
fn a_judge_stays_at_e1_whatever_it_killed() {
    let scene = observed(CheckRun { means: Means::Judge, ..killing("rubric") });
    assert_eq!(rung(&scene).0, Grade::E1);
    assert_eq!(scene.clause("R1").anchor, None);
}

#[test]
fn only_a_killed_counter_artifact_earns_e3() {
    for &outcome in CounterOutcome::ALL {
        let check = CheckRun { counters: vec![CounterRun::new("edit", outcome)], ..passing("t") };
        let expected = match outcome {
            CounterOutcome::Killed => (Grade::E3, None),
            _ => (Grade::E2, Some(Shortfall::NoKill)),
        };
        assert_eq!(rung(&observed(check)), expected, "{outcome}");
    }
}

#[test]
fn an_unstated_anchor_caps_a_check_at_e2() {
    for check in [killing("t"), proof("R1", Some(AUDITOR))] {
        let scene = observed(CheckRun { anchor: Anchor::Unstated, ..check });
        assert_eq!(rung(&scene), (Grade::E2, Some(Shortfall::UnstatedAnchor)));
    }
}

#[test]
fn a_state_anchor_reaches_e3_and_is_disclosed() {
    let clause = observed(CheckRun { anchor: Anchor::State, ..killing("t") }).clause("R1");
    assert_eq!((clause.grade, clause.anchor), (Some(Grade::E3), Some(Anchor::State)));
}

#[test]
fn a_proof_that_nobody_cross_checked_is_e2() {
    assert_eq!(rung(&observed(proof("R1", None))), (Grade::E2, Some(Shortfall::NotCrossChecked)));
}

#[test]
fn a_proof_cross_checked_by_its_own_key_is_e2() {
    let scene = observed(proof("R1", Some(AUTHOR)));
    assert_eq!(rung(&scene), (Grade::E2, Some(Shortfall::DependentCrossCheck)));
}

#[test]
fn a_cross_check_by_the_same_party_an_untrusted_key_or_a_citer_grounds_nothing() {
    let spoilers: [fn(&mut Scene); 3] = [
        |scene| {
            scene.inputs.context.trust.same_party =
                [[public(AUTHOR), public(AUDITOR)].into()].into()
        },
        |scene| scene.inputs.context.trust.keys = [public(AUTHOR)].into(),
        |scene| _ = scene.observe(AUDITOR, "R1", Citation::default()),
    ];
    for spoil in spoilers {
        let mut scene = observed(proof("R1", Some(AUDITOR)));
        spoil(&mut scene);
        assert_eq!(rung(&scene), (Grade::E2, Some(Shortfall::DependentCrossCheck)));
    }
}

#[test]
fn a_cross_check_of_another_statement_or_clause_has_lapsed() {
    let restated = grounded_proof_but(|proof| proof.statement = address("edited"));
    for check in [restated, proof("R2", Some(AUDITOR))] {
        assert_eq!(rung(&observed(check)), (Grade::E2, Some(Shortfall::NotCrossChecked)));
    }
}

#[test]
fn merely_naming_a_second_key_does_not_verify() {
    let named =
        grounded_proof_but(|proof| proof.cross_check.as_mut().unwrap().author = public(THIRD));
    let mut scene = Scene::new(&["R1"]);
    let mut witness = Signed::draft(scene.witness("R1", named), public(AUTHOR));
    witness.signature = key(AUTHOR).sign(&witness.preimage(witness.address())).unwrap();
    scene.inputs.records.push(witness.into());
    assert_eq!(scene.flags(), [FlagKind::Unverifiable]);
    assert_eq!(scene.verdict().grade, None);
}

#[test]
fn a_proof_with_no_counter_model_is_e2() {
    let scene = observed(CheckRun { counters: Vec::new(), ..proof("R1", Some(AUDITOR)) });
    assert_eq!(rung(&scene), (Grade::E2, Some(Shortfall::NoKill)));
    assert_eq!(scene.flags(), []);
}

#[test]
fn a_proof_with_no_cover_or_an_unsatisfied_one_is_e2_and_flagged() {
    let unsatisfied = Cover { name: "never".to_owned(), state: CoverState::Unsatisfied };
    for check in [
        grounded_proof_but(|proof| proof.covers.clear()),
        grounded_proof_but(|proof| proof.covers.push(unsatisfied)),
        CheckRun { means: Means::Kani, ..killing("harness") },
    ] {
        let scene = observed(check);
        assert_eq!(rung(&scene), (Grade::E2, Some(Shortfall::Uncovered)));
        assert_eq!(scene.flags(), [FlagKind::VacuousProof]);
    }
}

#[test]
fn the_cross_check_offered_to_a_prover_is_another_partys() {
    let reading = CrossCheck { obligation: clause("R1").obligation(), statement: address("s") };
    let mut scene = Scene::new(&["R1"]);
    scene.file(AUTHOR, reading);
    scene.file(AUDITOR, reading);
    for (prover, reader) in [(AUTHOR, AUDITOR), (AUDITOR, AUTHOR)] {
        scene.inputs.context.running_key = Some(public(prover));
        let clause = scene.clause("R1");
        assert_eq!(clause.cross_check_of(address("s")).unwrap().author, public(reader));
        assert_eq!(clause.cross_check_of(address("edited")), None);
    }
}
