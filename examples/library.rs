//! Builds, signs, evaluates, diffs, seals and verifies with the library alone.
//!
//! `cargo run --no-default-features --features standard --example library`

use joulespec::standard::{
    Address, Anchor, Bundle, CheckRun, Clause, CounterOutcome, CounterRun, Drift, Footprint, Input,
    Inputs, Kind, Means, Signed, Signer, SigningKey, Specification, State, Witness,
};

const INTENT: &str = "Turns a title into a URL path segment.";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A real key comes from a random source, or stays behind your own `Signer`.
    let key = SigningKey::from_bytes(&[7; 32]);

    let limit = Clause::new("S1", Kind::Constraint, "A slug MUST be at most 64 bytes long.");
    let first = Signed::sign(Specification::new(INTENT, vec![limit.clone()])?, &key)?;

    // The library runs nothing: a witness is its signer's word for what they observed.
    let source = Input::file("src/lib.rs", b"const LIMIT: usize = 64;");
    let state = State::from_iter([source.clone(), Input::file("README.md", b"# Slugs")]);
    let footprint = Footprint::from_iter([source]);
    let check = CheckRun {
        anchor: Anchor::Specification,
        counters: vec![CounterRun::new("limit off by one", CounterOutcome::Killed)],
        ..CheckRun::new(Means::Test, "long_titles_are_cut", Address::of("its declaration"))
    };
    let witness = Witness {
        footprints: [footprint.address()].into(),
        ..Witness::new(first.address(), limit.obligation(), state.address(), check)
    };

    // A new label is a new revision, but the same obligation.
    let relabelled = Clause { label: "LIMIT-1".to_owned(), ..limit };
    let second = Specification::new(INTENT, vec![relabelled])?.with_parent(first.address());
    println!("editorial revision: {}", Drift::between(&first, &second).is_editorial());

    let mut inputs = Inputs::new(Signed::sign(second, &key)?, state);
    inputs.records = vec![first.into(), footprint.into(), Signed::sign(witness, &key)?.into()];
    for clause in inputs.evaluate()?.clauses {
        println!(
            "{}: {}",
            clause.label,
            clause.grade.map_or("no evidence", |grade| grade.as_str())
        );
    }

    // Whoever holds these bytes and the public key can derive the receipt again.
    let bytes = Bundle::seal(inputs, Vec::new(), &key)?.to_bytes();
    let verified = Bundle::from_bytes(&bytes)?.verify(&key.public_key().into())?;
    println!("conformant: {}, sealed by {}", verified.receipt.conformant, verified.signer.short());
    Ok(())
}
