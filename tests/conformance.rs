//! Runs one trial for each vector in `conformance/v1/vectors`.

use std::path::Path;
use std::process::ExitCode;

use joulespec::standard::{
    Address, Bundle, BundleError, Change, Clause, DecodeError, Drift, PublicKey, Receipt,
    ReceiptError, Record, Signer, SigningKey, Specification, SpecificationError, VerifyError,
};
use libtest_mimic::{Arguments, Failed, Trial};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
enum Vector {
    Specification {
        intent: String,
        clauses: Vec<Clause>,
        obligations: Option<Vec<Address>>,
        refusal: Option<String>,
    },
    Drift {
        earlier: Vec<Clause>,
        later: Vec<Clause>,
        expect: Value,
    },
    Record {
        hex: String,
        address: Option<Address>,
        refusal: Option<String>,
    },
    Evaluation {
        hex: String,
        seed: String,
        expect: Value,
    },
    Receipt {
        hex: String,
        signer: PublicKey,
        refusal: String,
    },
    Bundle {
        hex: String,
        signer: PublicKey,
        refusal: String,
    },
}

fn main() -> ExitCode {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/v1/vectors");
    let files = std::fs::read_dir(&folder).expect("the vectors are there");
    let mut paths: Vec<_> =
        files.map(|file| file.expect("the folder can be listed").path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    // A harness that ran nothing would otherwise exit 0 (§2.5).
    assert!(!paths.is_empty(), "no vectors in {}", folder.display());
    let trials = paths.into_iter().map(|path| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Trial::test(name, move || run(serde_json::from_slice(&std::fs::read(path)?)?))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn run(vector: Vector) -> Result<(), Failed> {
    match vector {
        Vector::Specification { intent, clauses, obligations, refusal } => {
            let found = Specification::new(intent, clauses);
            assert_eq!(found.as_ref().err().map(Refusal::code), refusal.as_deref());
            assert_eq!(found.as_ref().ok().map(Specification::obligations), obligations.as_deref());
        }
        Vector::Drift { earlier, later, expect } => {
            let [earlier, later] = [earlier, later].map(|all| Specification::new("Drift.", all));
            assert_eq!(drift_summary(&Drift::between(&earlier?, &later?)), expect);
        }
        Vector::Record { hex, address, refusal } => {
            let found = Record::from_bytes(&hex::decode(hex)?)
                .map_err(|error| error.code())
                .and_then(|record| Ok(record.verify().map_err(|error| error.code())?.address()));
            assert_eq!((found.ok(), found.err()), (address, refusal.as_deref()));
        }
        Vector::Evaluation { hex, seed, expect } => {
            let bytes = hex::decode(hex)?;
            let key = SigningKey::from_bytes(hex::decode(seed)?[..].try_into()?);
            let bundle = Bundle::from_bytes(&bytes)?;
            assert_eq!(receipt_summary(&bundle.verify(&key.public_key().into())?.receipt), expect);
            let sealed_again = Bundle::seal(bundle.inputs, bundle.ledger, &key)?;
            assert!(sealed_again.to_bytes() == bytes, "sealing again gives other bytes");
        }
        Vector::Receipt { hex, signer, refusal } => {
            let found = Receipt::verify(&hex::decode(hex)?, &signer.into());
            assert_eq!(found.err().map(|error| error.code()), Some(&*refusal));
        }
        Vector::Bundle { hex, signer, refusal } => {
            let found = Bundle::from_bytes(&hex::decode(hex)?)?.verify(&signer.into());
            assert_eq!(found.err().map(|error| error.code()), Some(&*refusal));
        }
    }
    Ok(())
}

fn drift_summary(drift: &Drift) -> Value {
    let labels = |all: &[Clause]| Value::from_iter(all.iter().map(|clause| &*clause.label));
    let later = |all: &[Change]| Value::from_iter(all.iter().map(|change| &*change.after.label));
    without_blanks(json!({
        "kept": labels(&drift.kept),
        "relabelled": later(&drift.relabelled),
        "reworded": later(&drift.reworded),
        "added": labels(&drift.added),
        "removed": labels(&drift.removed),
    }))
}

fn receipt_summary(receipt: &Receipt) -> Value {
    let clauses = receipt.clauses.iter().filter_map(|clause| {
        let attestation = clause.attestation.map_or(String::new(), |level| format!(" {level}"));
        Some((&*clause.label, format!("{}{attestation}", clause.grade?)))
    });
    let stale = receipt.clauses.iter().filter(|clause| clause.stale > 0);
    without_blanks(json!({
        "conformant": receipt.conformant,
        "grade": receipt.grade,
        "attestation": receipt.attestation,
        "clauses": Value::from_iter(clauses),
        "stale": Value::from_iter(stale.map(|clause| &*clause.label)),
        "flags": Value::from_iter(receipt.flags.iter().map(|flag| flag.kind.as_str())),
        "set_aside": receipt.set_aside,
        "total_uj": receipt.energy.total_uj,
        "provenance": receipt.energy.provenance,
        "specified_share_ppm": receipt.energy.specified_share_ppm,
        "uj_per_falsifiable": receipt.energy.uj_per_falsifiable,
    }))
}

fn without_blanks(mut summary: Value) -> Value {
    if let Some(fields) = summary.as_object_mut() {
        fields.retain(|_, value| ![json!(null), json!([]), json!({})].contains(value));
    }
    summary
}

/// The name that the vectors give to an error.
trait Refusal {
    fn code(&self) -> &'static str;
}

impl Refusal for SpecificationError {
    fn code(&self) -> &'static str {
        match self {
            Self::EmptyIntent => "empty-intent",
            Self::NoClauses => "no-clauses",
            Self::EmptyLabel { .. } => "empty-label",
            Self::EmptyClause { .. } => "empty-clause",
            Self::DuplicateLabel { .. } => "duplicate-label",
            Self::DuplicateObligation { .. } => "duplicate-obligation",
        }
    }
}

impl Refusal for DecodeError {
    fn code(&self) -> &'static str {
        match self {
            Self::TooLarge { .. } => "too-large",
            Self::TooDeep => "too-deep",
            Self::Truncated => "truncated",
            Self::Malformed(_) => "malformed",
            Self::NotCanonical => "not-canonical",
        }
    }
}

impl Refusal for VerifyError {
    fn code(&self) -> &'static str {
        match self {
            Self::UnusableKey => "unusable-key",
            Self::BadSignature => "bad-signature",
            Self::Structure(_) => "bad-structure",
        }
    }
}

impl Refusal for ReceiptError {
    fn code(&self) -> &'static str {
        match self {
            Self::Decode(error) => error.code(),
            Self::Verify(error) => error.code(),
            Self::UnknownSigner(_) => "unknown-signer",
        }
    }
}

impl Refusal for BundleError {
    fn code(&self) -> &'static str {
        match self {
            Self::Receipt(error) => error.code(),
            Self::Revision(error) => error.0.code(),
            Self::Ledger(_) | Self::UnsealedLedger => "bad-ledger",
            Self::NotDerived => "not-derived",
        }
    }
}
