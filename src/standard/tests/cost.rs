//! C7: the energy account.

use super::*;

#[test]
fn work_and_evidence_are_accounted_apart() {
    let cost = Scene::every_rung().verdict().cost;
    let figures = [cost.specified_work_uj, cost.unspecified_work_uj, cost.evidence_uj];
    assert_eq!(figures, [Some(3000), Some(1000), Some(400)]);
    assert_eq!(cost.total_uj, Some(4400));
}

#[test]
fn one_guess_among_readings_makes_the_total_a_guess() {
    let mut scene = Scene::new(&["R1"]);
    scene.work(AUTHOR, "large", &["R1"], measured(1_000_000));
    assert_eq!(scene.verdict().cost.provenance, Some(Provenance::Measured));
    let energy = Some(Energy { microjoules: 1, provenance: Provenance::Guessed });
    scene.file(AUTHOR, Witness { energy, ..scene.witness("R1", passing("t")) });
    assert_eq!(scene.verdict().cost.provenance, Some(Provenance::Guessed));
}

#[test]
fn the_specified_share_is_whole_parts_per_million_with_the_rest_named() {
    let mut scene = Scene::new(&["R1"]);
    scene.work(AUTHOR, "asked for", &["R1", "R9"], measured(2));
    scene.work(AUTHOR, "cites no stated clause", &["R9"], measured(1));
    let cost = scene.verdict().cost;
    assert_eq!(cost.specified_share_ppm, Some(666_666));
    let names: Vec<_> = cost.unspecified_work.iter().map(|work| &work.name).collect();
    assert_eq!(names, ["cites no stated clause"]);
}

#[test]
fn the_headline_figure_divides_by_the_clauses_at_e3_or_better() {
    assert_eq!(Scene::every_rung().verdict().cost.uj_per_falsifiable, Some(4400 / 2));
}

#[test]
fn a_figure_that_nothing_fed_is_absent() {
    let mut scene = Scene::new(&["R1"]);
    assert_eq!(scene.verdict().cost, Cost::default());
    scene.file(AUTHOR, Witness { energy: Some(measured(5)), ..scene.witness("R1", passing("t")) });
    let cost = scene.verdict().cost;
    assert_eq!(cost.evidence_uj, Some(5));
    assert_eq!((cost.specified_share_ppm, cost.uj_per_falsifiable), (None, None));
    scene.edit("a.rs", "second");
    assert_eq!(scene.verdict().cost, Cost::default());
}

#[test]
fn huge_figures_do_not_wrap() {
    let mut scene = Scene::new(&["R1"]);
    scene.work(AUTHOR, "a", &["R1"], measured(u64::MAX));
    scene.work(AUTHOR, "b", &[], measured(u64::MAX));
    let cost = scene.verdict().cost;
    assert_eq!((cost.total_uj, cost.specified_share_ppm), (Some(u64::MAX), Some(500_000)));
}

#[test]
fn shares_sum_exactly() {
    assert_eq!(measured(11).split(3).collect::<Vec<_>>(), [4, 4, 3].map(measured));
}
