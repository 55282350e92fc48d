//! C9: where a witness applies.

use super::*;

/// One witness, with a footprint for each group of files.
fn narrowed(groups: &[&[&str]]) -> Scene {
    let mut scene = Scene::new(&["R1"]);
    let footprints = groups.iter().flat_map(|paths| scene.footprint(paths)).collect();
    scene.file(AUTHOR, Witness { footprints, ..scene.witness("R1", killing("t")) });
    scene
}

fn is_stale(scene: &Scene) -> bool {
    let clause = scene.clause("R1");
    assert_eq!(clause.stale.len() + clause.counted.len(), 1);
    assert_eq!(scene.flags(), []);
    clause.grade.is_none()
}

#[test]
fn a_witness_survives_a_change_outside_its_footprint() {
    let mut scene = narrowed(&[&["a.rs", "b.rs"]]);
    scene.edit("c.rs", "second");
    assert!(!is_stale(&scene));
}

#[test]
fn one_changed_member_of_a_footprint_makes_a_witness_stale() {
    for mut scene in [narrowed(&[&["a.rs", "b.rs"]]), narrowed(&[&["a.rs"], &["b.rs"]])] {
        scene.edit("b.rs", "second");
        assert!(is_stale(&scene));
        let verdict = scene.verdict();
        let moved = verdict.moved_inputs(&verdict.clauses[0].stale[0].witness);
        assert_eq!(moved, [&Input::file("b.rs", b"first")].into());
    }
}

#[test]
fn an_empty_footprint_means_the_whole_artifact() {
    for mut scene in [narrowed(&[]), narrowed(&[&[]])] {
        assert!(!is_stale(&scene));
        scene.edit("c.rs", "second");
        assert!(is_stale(&scene));
    }
}

#[test]
fn a_footprint_that_is_not_on_record_holds_only_at_the_state_observed() {
    let mut scene = narrowed(&[&["a.rs"], &["b.rs"]]);
    scene.inputs.records.remove(0);
    assert!(!is_stale(&scene));
    scene.edit("c.rs", "second");
    assert!(is_stale(&scene));
}

#[test]
fn a_copy_under_another_path_does_not_keep_a_witness_alive() {
    let mut scene = narrowed(&[&["a.rs"]]);
    scene.edit("a.rs.orig", "first");
    scene.edit("a.rs", "second");
    assert!(is_stale(&scene));
}

#[test]
fn an_implied_fact_counts_for_a_footprint_but_not_for_the_address() {
    let mut scene = Scene::new(&["R1"]);
    let absent = Input { path: "override.toml".to_owned(), fact: Fact::Missing };
    let footprint = Footprint::from_iter([absent.clone()]);
    let footprints = [footprint.address()].into();
    scene.file(AUTHOR, Witness { footprints, ..scene.witness("R1", killing("t")) });
    scene.inputs.records.push(footprint.into());
    scene.edit("c.rs", "second");
    assert!(is_stale(&scene));
    let artifact = scene.inputs.state.address();
    scene.inputs.state.implied.insert(absent);
    assert!(!is_stale(&scene));
    assert_eq!(scene.inputs.state.address(), artifact);
}

#[test]
fn an_extra_input_moves_the_address_but_does_not_age_a_witness_of_the_checkout() {
    let mut scene = narrowed(&[]);
    let checkout = scene.inputs.state.address();
    scene.inputs.state.extra.insert(Input::file("ignored.json", b"{}"));
    assert_ne!(scene.inputs.state.address(), checkout);
    assert_eq!(scene.inputs.state.checkout_address(), checkout);
    assert!(!is_stale(&scene));
}
