//! Times evaluating and sealing beside the bare signature checks that it has to make.
//!
//! `cargo bench --no-default-features --features standard --bench evaluate`

use std::hint::black_box;
use std::time::{Duration, Instant};

use ed25519_dalek::{Signature, VerifyingKey};
use joulespec::standard::{
    Address, Anchor, CheckRun, Clause, CounterOutcome, CounterRun, Document, Energy, Footprint,
    Input, Inputs, Kind, Means, Method, Provenance, Record, Signed, SigningKey, Specification,
    State, Witness, Work,
};

const ROUNDS: usize = 5;
const FILES: usize = 2_000;

fn main() {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    println!("{cores} cores, best of {ROUNDS} rounds; times in ms");
    println!("clauses  witnesses  bare wall  seal wall  ratio  bare CPU  seal CPU  ratio");
    let keys = [1, 2, 3].map(|seed| SigningKey::from_bytes(&[seed; 32]));
    for clauses in [2_500, 5_000, 10_000] {
        let inputs = project(clauses, &keys);
        let checks = signature_checks(&inputs);
        let (mut bare, mut seal) = (Best::default(), Best::default());
        for _ in 0..ROUNDS {
            bare.time(|| verify_bare(&checks, cores));
            seal.time(|| assert!(inputs.seal(&keys[0]).unwrap().receipt.conformant));
        }
        let wall = compare(bare.wall, seal.wall);
        println!("{clauses:>7} {:>10} {wall} {}", checks.len(), compare(bare.cpu, seal.cpu));
    }
}

/// Every clause has a witness from each key, made before an unrelated edit.
fn project(clauses: usize, keys: &[SigningKey]) -> Inputs {
    let clauses = (0..clauses).map(|n| {
        let text = format!("The parser MUST refuse a field of kind {n} that is over its limit.");
        Clause::new(format!("R{n}"), Kind::Requirement, text)
    });
    let spec = Specification::new("A large project.", clauses.collect()).unwrap();
    let spec = Signed::sign(spec, &keys[0]).unwrap();
    let revision = spec.address();
    let files = (0..FILES).map(|n| Input::file(format!("src/file_{n}.rs"), &n.to_le_bytes()));
    let mut state: State = files.collect();
    let footprint = Footprint { inputs: state.checkout.clone() };
    let (artifact, shared) = (state.address(), footprint.address());
    state.checkout.insert(Input::file("README.md", b"edited since"));

    let energy = Energy { microjoules: 1_840_000, provenance: Provenance::Guessed };
    let work = Signed::sign(Work::new(revision, "implement", energy), &keys[0]).unwrap();
    let mut records = vec![footprint.into(), work.into()];
    for (obligation, clause) in spec.addressed_clauses() {
        let witness = Witness {
            footprints: [shared].into(),
            energy: Some(energy),
            ..Witness::new(revision, obligation, artifact, check(&clause.label))
        };
        records.extend(keys.iter().map(|key| Signed::sign(witness.clone(), key).unwrap().into()));
    }
    Inputs { records, ..Inputs::new(spec, state) }
}

fn check(label: &str) -> CheckRun {
    let counter = CounterRun {
        method: Some(Method::Switch),
        diff: Some("     a line of context around the edited one\n".repeat(8)),
        output: Some("a line of the failed assertion and its values\n".repeat(5)),
        entered: Some(true),
        ..CounterRun::new("limit off by one", CounterOutcome::Killed)
    };
    CheckRun {
        location: Some("parser lib".to_owned()),
        anchor: Anchor::Specification,
        toolchain: "rustc 1.95.0".to_owned(),
        counters: vec![counter],
        ..CheckRun::new(Means::Test, format!("tests::{label}"), Address::of(label))
    }
}

/// With the key already decompressed and the message already built.
type SignatureCheck = (VerifyingKey, Vec<u8>, Signature);

fn signature_checks(inputs: &Inputs) -> Vec<SignatureCheck> {
    let checks = inputs.records.iter().filter_map(|record| match record {
        Record::Witness(witness) => Some((
            VerifyingKey::from_bytes(witness.author.as_bytes()).unwrap(),
            witness.preimage(witness.address()),
            Signature::from_bytes(witness.signature.as_bytes()),
        )),
        _ => None,
    });
    checks.collect()
}

fn verify_bare(checks: &[SignatureCheck], cores: usize) {
    std::thread::scope(|scope| {
        for chunk in checks.chunks(checks.len().div_ceil(cores)) {
            scope.spawn(move || {
                for (key, message, signature) in chunk {
                    black_box(key.verify_strict(message, signature)).unwrap();
                }
            });
        }
    });
}

#[derive(Default)]
struct Best {
    wall: Option<Duration>,
    cpu: Option<Duration>,
}

impl Best {
    fn time(&mut self, run: impl FnOnce()) {
        let (started, cpu_before) = (Instant::now(), cpu_time());
        run();
        let cpu = cpu_time().zip(cpu_before).map(|(after, before)| after - before);
        self.wall = self.wall.into_iter().chain([started.elapsed()]).min();
        self.cpu = self.cpu.into_iter().chain(cpu).min();
    }
}

/// User and system time of all threads, which other load on the machine disturbs less. Linux only.
fn cpu_time() -> Option<Duration> {
    const TICK: Duration = Duration::from_millis(10);
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    let ticks = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    Some(TICK * ticks.map(|field| field.parse::<u32>().ok()).sum::<Option<u32>>()?)
}

fn compare(bare: Option<Duration>, seal: Option<Duration>) -> String {
    bare.zip(seal).map_or_else(String::new, |(bare, seal)| {
        format!(
            "{:>9} {:>9} {:>6.2}",
            bare.as_millis(),
            seal.as_millis(),
            seal.div_duration_f64(bare)
        )
    })
}
