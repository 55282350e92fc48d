//! `key`: prints the user's public key.

use serde_json::json;

use super::options::Output;
use super::{Exit, Invocation};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let signer = invocation.signer()?;
    let key = signer.public_key();
    let mut outcome = json!({"key": key});
    if let Some(sealer) = signer.sealer().map(|sealer| sealer.public_key()) {
        invocation.shell.note(&format!("receipts are sealed by {sealer}"));
        outcome["receipt_key"] = json!(sealer);
    }
    invocation.emit(args.output, &outcome, format!("{key}\n"))?;
    Ok(Exit::PASSED)
}
