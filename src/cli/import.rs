//! `import`: takes in the records of bundles. Whose word counts is decided at each evaluation.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::options::Output;
use super::verify::{open_bundle, read, refuse};
use super::{Exit, Invocation};
use crate::report::text::{count, row};
use crate::standard::{PublicKey, Signers};

#[derive(clap::Args)]
pub struct Args {
    /// The bundles, as `export` wrote them
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Refuse to change harvest.lock
    #[arg(long)]
    locked: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Imported {
    file: String,
    signer: PublicKey,
    records: usize,
    new: usize,
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let project = invocation.project()?;
    // One bad bundle keeps all of them out.
    let mut bundles = Vec::new();
    for file in &args.files {
        match open_bundle(&read(file)?, &Signers::Any) {
            Ok((bundle, verified)) => bundles.push((file, (bundle, verified.signer))),
            Err(error) => return refuse(invocation, args.output, file, &error),
        }
    }
    let signer = invocation.signer()?;
    let (session, mut scribe) = invocation.write(project, &*signer, args.locked)?;
    let context = session.context(session.project.bar());
    let (mut imported, mut text) = (Vec::new(), String::new());
    for (file, (bundle, sealer)) in bundles {
        let file = Path::display(file).to_string();
        if !context.trusts(&sealer) {
            invocation
                .shell
                .warn(&format!("{sealer} is not in `[trust] keys`, so its records will not count"));
        }
        let records = bundle.into_records();
        let (all, new) = (records.len(), scribe.import(records)?);
        text += &row(
            "Imported",
            &format!("{} from {file}, sealed by {sealer}", count(new, "new record")),
        );
        imported.push(Imported { file, signer: sealer, records: all, new });
    }
    invocation.emit(args.output, &serde_json::json!({"imported": imported}), text)?;
    Ok(Exit::PASSED)
}
