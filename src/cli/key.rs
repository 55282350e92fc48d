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
    let key = invocation.signer()?.public_key();
    invocation.emit(args.output, &json!({"key": key}), format!("{key}\n"))?;
    Ok(Exit::PASSED)
}
