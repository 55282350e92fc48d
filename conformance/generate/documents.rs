//! Vectors of single documents: addresses, validation, drift, and what must be refused.

use serde_json::json;

use super::scene::*;
use super::*;

pub fn all() -> Vec<Vector> {
    [specifications(), drifts(), records(), seals()].concat()
}

fn specifications() -> Vec<Vector> {
    let refused = |name, intent, clauses: &[Clause]| {
        let vector = json!({ "type": "specification", "intent": intent, "clauses": clauses, "refusal": name });
        (name, vector)
    };
    let clauses = [
        clause("R1"),
        Clause { kind: Kind::NonGoal, label: "N1".to_owned(), ..clause("R1") },
        Clause::new("C1", Kind::Constraint, "At most 5 µJ,\n“exactly”  as written. "),
    ];
    let obligations = clauses.each_ref().map(Clause::obligation);
    let valid = json!({ "type": "specification", "intent": "Valid.", "clauses": clauses, "obligations": obligations });
    vec![
        ("valid", valid),
        refused("empty-intent", " ", &[clause("R1")]),
        refused("no-clauses", "Invalid.", &[]),
        refused("empty-label", "Invalid.", &[labelled("", "R1")]),
        refused("empty-clause", "Invalid.", &[Clause::new("R1", Kind::Requirement, "")]),
        refused("duplicate-label", "Invalid.", &[clause("R1"), labelled("R1", "R2")]),
        refused("duplicate-obligation", "Invalid.", &[clause("R1"), labelled("R2", "R1")]),
    ]
}

fn drifts() -> Vec<Vector> {
    let drift = |name, earlier: &[(&str, &str)], later: &[(&str, &str)], expect| {
        let [earlier, later] = [earlier, later].map(|clauses| {
            clauses.iter().map(|&(label, text)| labelled(label, text)).collect::<Vec<_>>()
        });
        (name, json!({ "type": "drift", "earlier": earlier, "later": later, "expect": expect }))
    };
    vec![
        drift(
            "every-class",
            &[("1", "a"), ("2", "b"), ("3", "c"), ("4", "d")],
            &[("1", "a"), ("7", "b"), ("3", "e"), ("5", "f")],
            json!({ "kept": ["1"], "relabelled": ["7"], "reworded": ["3"], "added": ["5"], "removed": ["4"] }),
        ),
        drift(
            "swapped-labels",
            &[("1", "a"), ("2", "b")],
            &[("1", "b"), ("2", "a")],
            json!({ "relabelled": ["1", "2"] }),
        ),
        drift(
            "reused-label",
            &[("1", "a")],
            &[("1", "b"), ("2", "a")],
            json!({ "relabelled": ["2"], "added": ["1"] }),
        ),
    ]
}

fn records() -> Vec<Vector> {
    let scene = Scene::new(&["R1"]);
    let witness = sign(AUTHOR, scene.witness("R1", killing("t")));
    let bytes = Record::from(witness.clone()).to_bytes();
    let refused = |name, bytes: Vec<u8>, refusal| {
        (name, json!({ "type": "record", "hex": hex::encode(bytes), "refusal": refusal }))
    };
    let altered = |alter: fn(&mut Signed<Witness>)| {
        let mut witness = witness.clone();
        alter(&mut witness);
        Record::from(witness).to_bytes()
    };
    let revision = scene.inputs.spec.body.clone().with_parent(scene.inputs.spec.address());
    let reading = CrossCheck { obligation: witness.obligation, statement: address("statement") };
    let facts = [Fact::Executable, Fact::Link, Fact::Listing, Fact::Commit, Fact::File];
    let facts =
        facts.map(|fact| fact(address("x"))).into_iter().chain([Fact::Directory, Fact::Missing]);
    let footprint: Footprint = facts.map(|fact| Input { path: "path".to_owned(), fact }).collect();
    let valid: [(_, Record); 6] = [
        ("revision", sign(AUDITOR, revision).into()),
        ("witness", witness.clone().into()),
        ("work", sign(AUTHOR, Work::new(witness.spec, "build", measured(9))).into()),
        ("setback", sign(AUTHOR, scene.setback("R1", "t")).into()),
        ("cross-check", sign(AUDITOR, reading).into()),
        ("footprint", footprint.into()),
    ];
    let valid = valid.map(|(name, record)| {
        let hex = hex::encode(record.to_bytes());
        (name, json!({ "type": "record", "hex": hex, "address": record.address() }))
    });
    let invalid = [
        refused("truncated", bytes[..bytes.len() - 1].to_vec(), "truncated"),
        refused("trailing-byte", [&bytes[..], &[0]].concat(), "not-canonical"),
        refused("long-length", [b"\xb8\x01", &bytes[1..]].concat(), "not-canonical"),
        refused(
            "indefinite-array",
            b"\xa1\x69footprint\xa1\x66inputs\x9f\xff".to_vec(),
            "not-canonical",
        ),
        refused("unknown-kind", b"\xa1\x66rumour\xa0".to_vec(), "malformed"),
        refused("other-artifact", altered(|w| w.body.artifact = address("x")), "bad-signature"),
        refused(
            "other-footprint",
            altered(|w| w.body.footprints = [address("x")].into()),
            "bad-signature",
        ),
        refused("weak-key", altered(|w| w.author = identity_point()), "unusable-key"),
    ];
    valid.into_iter().chain(invalid).collect()
}

fn identity_point() -> PublicKey {
    serde_json::from_value(format!("ed25519:01{}", "00".repeat(31)).into()).unwrap()
}

fn seals() -> Vec<Vector> {
    let mut scene = Scene::new(&["R1"]);
    scene.observe(AUTHOR, "R1", passing("t"));
    let bundle = scene.bundle();
    let refused = |kind, name, bytes: Vec<u8>, refusal| {
        let (hex, signer) = (hex::encode(bytes), public(AUTHOR));
        (name, json!({ "type": kind, "hex": hex, "signer": signer, "refusal": refusal }))
    };
    let altered = |alter: fn(&mut Bundle)| {
        let mut bundle = bundle.clone();
        alter(&mut bundle);
        bundle.to_bytes()
    };
    let mut regraded = bundle.receipt.clone();
    let grade = regraded.windows(8).position(|bytes| bytes == b"grade\x62E2").unwrap();
    regraded[grade + 7] = b'4';
    let stranger = scene.inputs.seal(&key(THIRD)).unwrap().bytes;
    vec![
        refused("receipt", "raised-grade", regraded, "bad-signature"),
        refused("receipt", "untagged", bundle.receipt[1..].to_vec(), "not-canonical"),
        refused("receipt", "other-signer", stranger, "unknown-signer"),
        refused("bundle", "missing-witness", altered(|b| b.inputs.records.clear()), "not-derived"),
        refused("bundle", "cut-ledger", altered(|b| b.ledger.truncate(1)), "bad-ledger"),
        refused("bundle", "reordered-ledger", altered(|b| b.ledger.reverse()), "bad-ledger"),
    ]
}
