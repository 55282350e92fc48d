//! `ledger verify`: recomputes the chain, and names its first bad entry.

use std::collections::BTreeSet;

use serde_json::json;

use super::options::{Format, Output};
use super::{Exit, Invocation};
use crate::report::text::row;
use crate::standard::{LedgerError, LedgerFault, Receipt, Signers, verify_ledger};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check every signature and link, and that the receipt's entry is still there
    Verify(Output),
}

pub fn run(
    Args { command: Command::Verify(output) }: Args,
    invocation: &Invocation,
) -> anyhow::Result<Exit> {
    let store = invocation.home()?.store();
    // The receipt first: a harvest that runs meanwhile can only make the ledger longer.
    let sealed = match store
        .receipt()?
        .map(|bytes| Receipt::verify(&bytes, &Signers::Any))
        .transpose()
    {
        Ok(receipt) => receipt.and_then(|verified| verified.receipt().ledger),
        Err(error) => {
            return super::verify::refuse(invocation, output, &store.receipt_path(), &error.into());
        }
    };
    let ledger = store.ledger()?;
    let entries = ledger.entries.len();
    let (entry, reason) = match (verify_ledger(&ledger.entries, sealed), ledger.unreadable) {
        (Ok(_) | Err(LedgerError { fault: LedgerFault::Missing, .. }), Some(why)) => {
            (entries as u64 + 1, format!("ledger entry {} cannot be read: {why}", entries + 1))
        }
        (Err(error), _) => (error.position + 1, error.to_string()),
        (Ok(head), None) => {
            let signers: BTreeSet<_> = ledger.entries.iter().map(|entry| entry.author).collect();
            let mut outcome = json!({"verified": true, "entries": entries, "signers": signers});
            let mut text = row("Verified", &format!("the ledger, of length {entries}"));
            if let Some(head) = head {
                outcome["head"] = json!(head.hash);
                text += &row("Head", &head.hash.to_string());
            }
            text.extend(signers.iter().map(|signer| row("Signed by", &signer.to_string())));
            return invocation.emit(output, &outcome, text).map(|()| Exit::PASSED);
        }
    };
    invocation.shell.error(&reason);
    if output.format == Format::Json {
        invocation
            .shell
            .print_json(&json!({"verified": false, "entry": entry, "reason": reason}))?;
    }
    Ok(Exit::FAILED)
}
