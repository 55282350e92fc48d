//! Seeded properties over random histories and random damage.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;

const LABELS: [&str; 3] = ["R1", "C1", "N1"];

static BUNDLE: LazyLock<Bundle> = LazyLock::new(|| Scene::every_rung().bundle());

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// What is done, by whom, and to which clause.
type Step = (u8, u8, usize);

fn steps() -> impl Strategy<Value = Vec<Step>> {
    prop::collection::vec((0..12u8, AUTHOR..=THIRD, 0..LABELS.len()), 0..20)
}

fn history(steps: &[Step]) -> Scene {
    let mut scene = Scene::new(&LABELS);
    for &(action, who, clause) in steps {
        let label = LABELS[clause];
        match action {
            0 => scene.edit("a.rs", label),
            1 => scene.inputs.records.push(Record::read(&[who])),
            2 => _ = scene.work(who, "work", &[label], measured(7)),
            3 => _ = scene.file(who, scene.setback(label, "t")),
            4 => _ = scene.observe(who, label, Citation::default()),
            5 => _ = scene.observe(who, label, Review::default()),
            6 => _ = scene.observe(who, label, passing("t")),
            7 => _ = scene.observe(who, label, proof(label, Some(AUDITOR))),
            8 => _ = scene.observe(who, "R9", passing("t")),
            _ => {
                let (footprints, energy) = (scene.footprint(&["b.rs"]), Some(measured(3)));
                scene.file(
                    who,
                    Witness { footprints, energy, ..scene.witness(label, killing("t")) },
                );
            }
        }
    }
    scene
}

fn damaged(mut bytes: Vec<u8>, position: Index, mask: u8) -> Vec<u8> {
    *position.get_mut(&mut bytes) ^= mask;
    bytes
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn any_order_or_repetition_of_inputs_gives_the_same_receipt(
        steps in steps(),
        moves in prop::collection::vec(any::<Index>(), 40),
    ) {
        let mut inputs = history(&steps).inputs;
        let receipt = inputs.seal(&key(AUTHOR)).unwrap().bytes;
        inputs.records.extend(inputs.records.first().cloned());
        for (from, to) in (0..inputs.records.len()).zip(moves) {
            let to = to.index(inputs.records.len());
            inputs.records.swap(from, to);
        }
        prop_assert_eq!(inputs.seal(&key(AUTHOR)).unwrap().bytes, receipt);
    }

    #[test]
    fn adding_a_clause_never_raises_a_grade(steps in steps(), evidenced: bool) {
        let mut scene = history(&steps);
        let before = scene.verdict();
        scene.revise(LABELS.into_iter().chain(["R2"]).map(clause).collect());
        if evidenced {
            scene.observe(THIRD, "R2", proof("R2", Some(AUDITOR)));
        }
        let after = scene.verdict();
        prop_assert!(after.grade <= before.grade && after.attestation <= before.attestation);
    }

    #[test]
    fn joining_keys_into_one_party_never_raises_a_result(steps in steps()) {
        let mut scene = history(&steps);
        let before = scene.verdict();
        scene.inputs.context.trust.same_party.insert([public(AUTHOR), public(AUDITOR)].into());
        for (after, before) in scene.verdict().clauses.iter().zip(&before.clauses) {
            prop_assert!(after.grade <= before.grade && after.attestation <= before.attestation);
        }
    }

    #[test]
    fn every_witness_is_counted_stale_flagged_or_listed(steps in steps()) {
        let scene = history(&steps);
        let verdict = scene.verdict();
        let mut reported: Vec<_> = verdict.set_aside.iter().map(|aside| aside.record).collect();
        let unbound = verdict.flags.iter().filter(|flag| flag.kind == FlagKind::Unbound);
        reported.extend(unbound.map(|flag| flag.record));
        for clause in &verdict.clauses {
            reported.extend(clause.counted.iter().map(|counted| counted.address));
            reported.extend(clause.stale.iter().map(|stale| stale.address));
        }
        for record in scene.inputs.records.iter().filter(|r| r.kind() == RecordKind::Witness) {
            let address = record.address();
            prop_assert_eq!(reported.iter().filter(|&&listed| listed == address).count(), 1);
        }
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn changing_any_byte_of_a_bundle_fails_verification(position: Index, mask in 1..=255u8) {
        if let Ok(bundle) = Bundle::from_bytes(&damaged(BUNDLE.to_bytes(), position, mask)) {
            prop_assert!(bundle.verify(&Signers::Any).is_err());
        }
    }

    #[test]
    fn a_changed_record_is_refused_or_re_encodes_to_itself_and_does_not_verify(
        which: Index,
        position: Index,
        mask in 1..=255u8,
    ) {
        let original = which.get(&BUNDLE.inputs.records);
        let bytes = damaged(original.to_bytes(), position, mask);
        if let Ok(record) = Record::from_bytes(&bytes) {
            prop_assert_eq!(record.to_bytes(), bytes);
            match record.kind() {
                RecordKind::Footprint => prop_assert_ne!(record.address(), original.address()),
                _ => prop_assert!(record.verify().is_err()),
            }
        }
    }
}
