//! C3: what a signature covers.

use super::*;

fn witness() -> Signed<Witness> {
    sign(AUTHOR, Scene::new(&["R1"]).witness("R1", killing("t")))
}

fn joined(parts: &[Address]) -> Vec<u8> {
    parts.iter().flat_map(Address::as_bytes).copied().collect()
}

#[test]
fn a_revision_is_signed_over_its_address_and_parent() {
    let first = sign(AUTHOR, specification(vec![clause("R1")]));
    assert_eq!(first.author.verify(&joined(&[first.address()]), &first.signature), Ok(()));
    let second = sign(AUDITOR, first.body.clone().with_parent(first.address()));
    let preimage = joined(&[second.address(), first.address()]);
    assert_eq!(public(AUDITOR).verify(&preimage, &second.signature), Ok(()));
}

#[test]
fn a_witness_is_signed_over_its_address_spec_obligation_and_artifact() {
    let witness = witness();
    let preimage = joined(&[witness.address(), witness.spec, witness.obligation, witness.artifact]);
    assert_eq!(public(AUTHOR).verify(&preimage, &witness.signature), Ok(()));
}

#[test]
fn altering_any_field_of_a_witness_breaks_its_signature() {
    let alterations: [fn(&mut Signed<Witness>); 9] = [
        |witness| witness.author = public(AUDITOR),
        |witness| witness.body.spec = address("other"),
        |witness| witness.body.obligation = address("other"),
        |witness| witness.body.artifact = address("other"),
        |witness| witness.body.footprints = [address("other")].into(),
        |witness| witness.body.evidence = CheckRun { anchor: Anchor::State, ..killing("t") }.into(),
        |witness| witness.body.energy = Some(measured(1)),
        |witness| witness.body.sequence += 1,
        |witness| witness.body.clears = [address("other")].into(),
    ];
    assert!(witness().verify().is_ok());
    for (index, alter) in alterations.into_iter().enumerate() {
        let mut altered = witness();
        alter(&mut altered);
        assert_eq!(altered.verify().err(), Some(VerifyError::BadSignature), "alteration {index}");
    }
}

#[test]
fn a_revision_given_another_parent_is_not_evaluated() {
    let mut inputs = Scene::new(&["R1"]).inputs;
    inputs.spec.body = inputs.spec.body.with_parent(address("other"));
    assert_eq!(inputs.evaluate(), Err(UnverifiedRevision(VerifyError::BadSignature)));
}

#[test]
fn a_draft_can_be_previewed_but_not_sealed() {
    let mut scene = Scene::new(&["R1"]);
    scene.observe(AUTHOR, "R1", killing("t"));
    let verdict = scene.verdict();
    scene.inputs.spec = Signed::draft(scene.inputs.spec.body, public(AUTHOR));
    assert_eq!(scene.inputs.preview(), verdict);
    assert!(matches!(scene.inputs.seal(&key(AUTHOR)), Err(SealError::Revision(_))));
}

#[test]
fn a_key_of_small_order_is_refused() {
    let identity = format!("ed25519:01{}", "00".repeat(31));
    assert_eq!(identity.parse::<PublicKey>(), Err(ParseError::UnusableKey));
    let author = serde_json::from_value(identity.into()).unwrap();
    let weak = Signed::from_parts(witness().body, author, witness().signature);
    assert_eq!(weak.verify().err(), Some(VerifyError::UnusableKey));
}

#[test]
fn a_signer_that_signs_with_another_key_is_caught() {
    struct Misconfigured;
    impl Signer for Misconfigured {
        fn public_key(&self) -> PublicKey {
            public(AUTHOR)
        }
        fn sign(&self, message: &[u8]) -> Result<Signature, SignError> {
            key(AUDITOR).sign(message)
        }
    }
    let signer: &dyn Signer = &Misconfigured;
    assert!(matches!(Signed::sign(witness().body, signer), Err(SignError::WrongSignature(_))));
    let sealed = Scene::new(&["R1"]).inputs.seal(signer);
    assert!(matches!(sealed, Err(SealError::Sign(SignError::WrongSignature(_)))));
}

#[test]
fn a_document_that_contradicts_itself_is_not_signed() {
    let setback =
        Setback { outcome: CheckOutcome::Passed, ..Scene::new(&["R1"]).setback("R1", "t") };
    assert!(matches!(Signed::sign(setback, &key(AUTHOR)), Err(SignError::Document(_))));
}
