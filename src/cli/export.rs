//! `export`: writes the evidence, the ledger and a receipt to one file.

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use serde_json::json;

use super::options::{BarArgs, Output};
use super::{Exit, Invocation};
use crate::project::Evidence;
use crate::report::text::{count, row};
use crate::standard::{Bundle, MAX_BUNDLE_BYTES, verify_ledger};
use crate::store;

const START_AFRESH: &str = "to start a new ledger, move .joulespec/ledger.jsonl aside and harvest";

#[derive(clap::Args)]
pub struct Args {
    /// The bundle to write
    file: PathBuf,
    #[command(flatten)]
    bar: BarArgs,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let project = invocation.project()?;
    let signer = invocation.signer()?;
    // The turn keeps the records and the ledger of one moment together.
    let (session, _turn) = invocation.write(project, &*signer, false)?;
    let store = session.project.home.store();
    let evidence =
        Evidence::gather(&session, args.bar.over(&session.project), invocation.secrets())?;
    let ledger = store.ledger()?;
    if let Some(why) = ledger.unreadable {
        bail!("ledger entry {} cannot be read: {why}\n{START_AFRESH}", ledger.entries.len() + 1);
    }
    let sealed = store.history().sealed.filter(|_| !ledger.entries.is_empty());
    if let Err(error) = verify_ledger(&ledger.entries, sealed) {
        bail!("{error}\n{START_AFRESH}");
    }

    let records = evidence.inputs.records.len();
    let bytes = Bundle::seal(evidence.inputs, ledger.entries, &*signer)?.to_bytes();
    ensure!(
        bytes.len() <= MAX_BUNDLE_BYTES,
        "the bundle would be over {} MiB\nrun `cargo joulespec prune`; {START_AFRESH}",
        MAX_BUNDLE_BYTES >> 20
    );
    let file = args.file.display().to_string();
    let path = std::path::absolute(&args.file)?;
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).with_context(|| format!("could not write {file}"))?;
    }
    store::replace(&path, &bytes)?;
    let key = signer.sealer().unwrap_or(&*signer).public_key();
    let outcome = json!({"file": file, "records": records, "bytes": bytes.len(), "signer": key});
    let text = format!("{} to {file}, sealed by {key}", count(records, "record"));
    invocation.emit(args.output, &outcome, row("Exported", &text))?;
    Ok(Exit::PASSED)
}
