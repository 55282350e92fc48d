//! A small project with fixed keys, in which tests and the published vectors stage evidence.

use std::collections::BTreeSet;

use super::*;

pub const AUTHOR: u8 = 1;
pub const AUDITOR: u8 = 2;
pub const THIRD: u8 = 3;

pub fn key(seed: u8) -> SigningKey {
    SigningKey::from_bytes(&[seed; 32])
}

pub fn public(seed: u8) -> PublicKey {
    key(seed).public_key()
}

pub fn sign<T: Document>(seed: u8, body: T) -> Signed<T> {
    Signed::sign(body, &key(seed)).unwrap()
}

pub fn address(name: &str) -> Address {
    Address::of_bytes(name.as_bytes())
}

pub fn measured(microjoules: u64) -> Energy {
    Energy { microjoules, provenance: Provenance::Measured }
}

/// A label's first letter gives the kind: N for a non-goal, C for a constraint.
pub fn clause(label: &str) -> Clause {
    let kind = match label.as_bytes()[0] {
        b'N' => Kind::NonGoal,
        b'C' => Kind::Constraint,
        _ => Kind::Requirement,
    };
    Clause::new(label, kind, format!("Property {label} holds."))
}

/// The clause that is usually labelled `stock`, under another label.
pub fn labelled(label: &str, stock: &str) -> Clause {
    Clause { label: label.to_owned(), ..clause(stock) }
}

pub fn specification(clauses: Vec<Clause>) -> Specification {
    Specification::new("Shows the rules.", clauses).unwrap()
}

/// An anchored test that passed, and was never seen to fail.
pub fn passing(name: &str) -> CheckRun {
    CheckRun { anchor: Anchor::Specification, ..CheckRun::new(Means::Test, name, address(name)) }
}

/// An anchored test that passed, and killed a counter-artifact.
pub fn killing(name: &str) -> CheckRun {
    let counter = CounterRun {
        method: Some(Method::Switch),
        diff: Some("-len > 64\n+len > 65\n".to_owned()),
        output: Some("assertion failed".to_owned()),
        ..CounterRun::new("off by one", CounterOutcome::Killed)
    };
    CheckRun { counters: vec![counter], ..passing(name) }
}

/// A proof of a clause with its cover satisfied and a counter-model, cross-checked by `reader`.
pub fn proof(label: &str, reader: Option<u8>) -> CheckRun {
    let statement = address("statement");
    let reading = CrossCheck { obligation: clause(label).obligation(), statement };
    let proof = Proof {
        statement,
        domain: Some("u8".to_owned()),
        domain_size: Some(256),
        covers: vec![Cover { name: "at the limit".to_owned(), state: CoverState::Satisfied }],
        cross_check: reader.map(|reader| Box::new(sign(reader, reading))),
    };
    let mut check = CheckRun { means: Means::Proof, proof: Some(proof), ..killing("proof") };
    check.counters[0].counterexample = Some("65".to_owned());
    check
}

/// A ledger of passed checks.
pub fn ledger(spec: Address, checks: &[&str]) -> Vec<Signed<LedgerEntry>> {
    let mut entries = Vec::new();
    for check in checks {
        let entry = LedgerEntry {
            check: Some((*check).to_owned()),
            outcome: Some(CheckOutcome::Passed),
            ..LedgerEntry::new(1, spec, Actor::Human, LedgerEvent::Checked)
        };
        entries.push(sign(AUTHOR, entry.after(entries.last().map(LedgerHead::at))));
    }
    entries
}

pub struct Scene {
    pub inputs: Inputs,
}

impl Scene {
    /// These clauses, over the files `a.rs`, `b.rs` and `c.rs`, each of which holds `first`.
    pub fn new(labels: &[&str]) -> Self {
        let spec = sign(AUTHOR, specification(labels.iter().map(|label| clause(label)).collect()));
        let files = ["a.rs", "b.rs", "c.rs"].map(|path| Input::file(path, b"first"));
        Self { inputs: Inputs::new(spec, files.into_iter().collect()) }
    }

    pub fn edit(&mut self, path: &str, content: &str) {
        self.inputs.state.checkout.retain(|input| input.path != path);
        self.inputs.state.checkout.insert(Input::file(path, content.as_bytes()));
    }

    pub fn revise(&mut self, clauses: Vec<Clause>) {
        let next = sign(AUTHOR, specification(clauses).with_parent(self.inputs.spec.address()));
        let previous = std::mem::replace(&mut self.inputs.spec, next);
        self.inputs.records.push(previous.into());
    }

    /// Puts a footprint of these files, as they are now, on record.
    pub fn footprint(&mut self, paths: &[&str]) -> BTreeSet<Address> {
        let files = self.inputs.state.checkout.iter();
        let footprint: Footprint =
            files.filter(|input| paths.contains(&&*input.path)).cloned().collect();
        let address = footprint.address();
        self.inputs.records.push(footprint.into());
        BTreeSet::from([address])
    }

    pub fn witness(&self, label: &str, evidence: impl Into<Evidence>) -> Witness {
        let Inputs { spec, state, records, .. } = &self.inputs;
        Witness {
            sequence: next_sequence(records),
            ..Witness::new(spec.address(), clause(label).obligation(), state.address(), evidence)
        }
    }

    pub fn setback(&self, label: &str, check: &str) -> Setback {
        let Witness { spec, obligation, artifact, sequence, .. } =
            self.witness(label, passing(check));
        let failed = CheckOutcome::Failed;
        Setback {
            sequence,
            ..Setback::new(spec, obligation, artifact, check, address(check), failed)
        }
    }

    pub fn file<T: Document>(&mut self, seed: u8, body: T) -> Address
    where
        Signed<T>: Into<Record>,
    {
        let signed = sign(seed, body);
        let address = signed.address();
        self.inputs.records.push(signed.into());
        address
    }

    pub fn observe(&mut self, seed: u8, label: &str, evidence: impl Into<Evidence>) -> Address {
        self.file(seed, self.witness(label, evidence))
    }

    pub fn work(&mut self, seed: u8, name: &str, labels: &[&str], energy: Energy) -> Address {
        let obligations = labels.iter().map(|label| clause(label).obligation()).collect();
        self.file(seed, Work { obligations, ..Work::new(self.inputs.spec.address(), name, energy) })
    }

    pub fn verdict(&self) -> Verdict {
        self.inputs.evaluate().unwrap()
    }

    pub fn clause(&self, label: &str) -> ClauseVerdict {
        self.verdict().clause(label).unwrap().clone()
    }

    pub fn flags(&self) -> Vec<FlagKind> {
        self.verdict().flags.iter().map(|flag| flag.kind).collect()
    }

    pub fn set_aside(&self, record: Address) -> Option<SetAsideReason> {
        let listed = self.verdict().set_aside;
        listed.iter().find(|aside| aside.record == record).map(|aside| aside.reason)
    }

    /// Every rung, one witness of a superseded state, and work that is specified and not.
    pub fn every_rung() -> Self {
        let mut scene = Self::new(&["R0", "R1", "R2", "C3", "R4", "N1"]);
        scene.observe(AUTHOR, "R2", killing("old"));
        let footprints = scene.footprint(&["a.rs"]);
        let narrowed = Witness {
            footprints,
            energy: Some(measured(400)),
            shared: Some(SharedEnergy { microjoules: 100, among: 3 }),
            ..scene.witness("C3", killing("three"))
        };
        scene.file(AUTHOR, narrowed);
        scene.edit("b.rs", "second");
        scene.observe(AUTHOR, "R0", Citation { note: Some("in a.rs".to_owned()) });
        scene.observe(AUDITOR, "R1", Review::default());
        scene.observe(AUTHOR, "R2", passing("two"));
        scene.observe(AUTHOR, "R4", proof("R4", Some(AUDITOR)));
        scene.work(AUTHOR, "implement", &["R0", "C3"], measured(3000));
        let guess = Energy { microjoules: 1000, provenance: Provenance::Guessed };
        scene.work(AUTHOR, "add a theme", &[], guess);
        scene
    }

    pub fn bundle(&self) -> Bundle {
        let ledger = ledger(self.inputs.spec.address(), &["one", "two"]);
        Bundle::seal(self.inputs.clone(), ledger, &key(AUTHOR)).unwrap()
    }
}
