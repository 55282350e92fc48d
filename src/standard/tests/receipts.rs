//! C8: receipts, and the bundles that let anybody derive them again.

use coset::{CoseSign1, TaggedCborSerializable, iana};

use super::*;

fn sealed(scene: &Scene) -> Vec<u8> {
    scene.inputs.seal(&key(AUTHOR)).unwrap().bytes
}

fn field_names(map: &ciborium::Value) -> Vec<&str> {
    map.as_map().unwrap().iter().map(|(name, _)| name.as_text().unwrap()).collect()
}

#[test]
fn a_receipt_is_a_tagged_cose_sign1_under_eddsa() {
    let message = CoseSign1::from_tagged_slice(&sealed(&Scene::every_rung())).unwrap();
    let algorithm = coset::Algorithm::Assigned(iana::Algorithm::EdDSA);
    assert_eq!(message.protected.header.alg, Some(algorithm));
    let verified = message.verify_signature(&[], |signature, signed| {
        public(AUTHOR).verify(signed, &Signature::from_bytes(signature.try_into().unwrap()))
    });
    assert_eq!(verified, Ok(()));
}

#[test]
fn a_receipt_omits_what_was_not_established() {
    let message = CoseSign1::from_tagged_slice(&sealed(&Scene::new(&["R1"]))).unwrap();
    let payload: ciborium::Value = ciborium::from_reader(&message.payload.unwrap()[..]).unwrap();
    let names = field_names(&payload);
    let expected = [
        "bar",
        "spec",
        "flags",
        "energy",
        "inputs",
        "clauses",
        "profile",
        "artifact",
        "conformant",
    ];
    assert_eq!(names, expected);
    let fields = payload.as_map().unwrap();
    assert!(field_names(&fields[3].1).is_empty());
    let clause = &fields[5].1.as_array().unwrap()[0];
    assert_eq!(field_names(clause), ["kind", "label", "stale", "obligation"]);
}

#[test]
fn a_receipt_audits_each_clause_with_its_means_and_anchor() {
    let scene = Scene::every_rung();
    let verified = Receipt::verify(&sealed(&scene), &public(AUTHOR).into()).unwrap();
    let clauses = &verified.receipt().clauses;
    let audit: Vec<_> = clauses.iter().map(|c| (c.grade, c.means, c.anchor, c.stale)).collect();
    let anchor = Some(Anchor::Specification);
    let expected = [
        (Some(Grade::E0), Some(Means::Citation), None, 0),
        (Some(Grade::E1), Some(Means::Review), None, 0),
        (Some(Grade::E2), Some(Means::Test), anchor, 1),
        (Some(Grade::E3), Some(Means::Test), anchor, 0),
        (Some(Grade::E4), Some(Means::Proof), anchor, 0),
        (None, None, None, 0),
    ];
    assert_eq!(audit, expected);
    assert_eq!(clauses[3].witness, Some(scene.clause("C3").counted[0].address));
    assert_eq!(clauses[3].energy, Some(measured(400)));
}

#[test]
fn a_receipt_by_an_unknown_key_shows_nothing() {
    let bytes = sealed(&Scene::new(&["R1"]));
    let refused = Receipt::verify(&bytes, &public(AUDITOR).into());
    assert_eq!(refused.err(), Some(ReceiptError::UnknownSigner(public(AUTHOR))));
    assert!(Receipt::verify(&bytes, &Signers::Only([].into())).is_err());
    assert_eq!(Receipt::verify(&bytes, &Signers::Any).unwrap().signer(), public(AUTHOR));
}

#[test]
fn changing_any_byte_of_a_receipt_fails_verification() {
    let bytes = sealed(&Scene::new(&["R1"]));
    for position in 0..bytes.len() {
        for mask in [0x01, 0x20, 0x80] {
            let mut changed = bytes.clone();
            changed[position] ^= mask;
            assert!(Receipt::verify(&changed, &Signers::Any).is_err(), "byte {position} ^ {mask}");
        }
    }
}

#[test]
fn a_bundle_derives_its_receipt_again() {
    let scene = Scene::every_rung();
    let bytes = scene.bundle().to_bytes();
    let verified = Bundle::from_bytes(&bytes).unwrap().verify(&public(AUTHOR).into()).unwrap();
    assert_eq!(verified.verdict, scene.verdict());
    assert!(Bundle::looks_like(&bytes) && !Bundle::looks_like(&sealed(&scene)));
}

#[test]
fn a_sealed_grade_that_the_evidence_does_not_support_is_refused() {
    let mut bundle = Scene::every_rung().bundle();
    let (mut receipt, _) = bundle.inputs.derive_receipt().unwrap();
    receipt.grade = Some(Grade::E4);
    bundle.receipt = envelope::seal(cbor::encode(&receipt), &key(AUTHOR)).unwrap();
    assert_eq!(bundle.verify(&Signers::Any).err(), Some(BundleError::NotDerived));
}

#[test]
fn a_receipt_binds_inputs_that_change_no_grade() {
    let changes: [fn(&mut Inputs); 3] = [
        |inputs| inputs.records.push(Footprint::default().into()),
        |inputs| inputs.state.implied = [Input::file("d.rs", b"")].into(),
        |inputs| inputs.context.retired = [address("other")].into(),
    ];
    for change in changes {
        let mut bundle = Scene::every_rung().bundle();
        change(&mut bundle.inputs);
        assert_eq!(bundle.verify(&Signers::Any).err(), Some(BundleError::NotDerived));
    }
}

#[test]
fn a_bundles_ledger_ends_exactly_where_its_receipt_says() {
    let mut bundle = Scene::new(&["R1"]).bundle();
    bundle.ledger = ledger(bundle.inputs.spec.address(), &["one", "two", "three"]);
    assert_eq!(bundle.verify(&Signers::Any).err(), Some(BundleError::UnsealedLedger));
    bundle.ledger.truncate(1);
    assert!(matches!(bundle.verify(&Signers::Any), Err(BundleError::Ledger(_))));
}

#[test]
fn a_bundle_hands_on_its_revision_and_only_sound_records() {
    let mut scene = Scene::new(&["R1"]);
    let witness = scene.observe(AUTHOR, "R1", killing("t"));
    scene.inputs.records.push(Record::read(b"damaged"));
    let records: Vec<_> = scene.bundle().into_records().iter().map(Record::address).collect();
    assert_eq!(records, [witness, scene.inputs.spec.address()]);
}
