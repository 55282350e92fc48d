//! `verify`: checks a bundle or a receipt with no repository, network or toolchain.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::Serialize;
use serde_json::json;

use super::options::{Format, Output};
use super::{Exit, Invocation};
use crate::project::Home;
use crate::report::Report;
use crate::report::terminal::{Conformance, Summary};
use crate::report::text::row;
use crate::standard::{Bundle, MAX_BUNDLE_BYTES, PublicKey, Receipt, Signers};
use crate::store;

#[derive(clap::Args)]
pub struct Args {
    /// A bundle or a receipt
    file: PathBuf,
    /// A key that may have sealed it [default: `[trust] keys` in harvest.toml]
    #[arg(long = "signer", value_name = "ed25519:HEX")]
    signers: Vec<PublicKey>,
    /// Check integrity alone, whoever sealed it
    #[arg(long, conflicts_with = "signers")]
    any_signer: bool,
    /// Also exit with 1 if it is genuine but does not conform
    #[arg(long)]
    conformant: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Genuine {
    verified: bool,
    signer: PublicKey,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Content {
    Bundle(Report),
    Receipt(Receipt),
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let signers = accepted_signers(&args, invocation)?;
    let genuine = match check(&read(&args.file)?, &signers) {
        Ok(genuine) => genuine,
        Err(error) => return refuse(invocation, args.output, &args.file, &error),
    };
    if args.any_signer {
        invocation
            .shell
            .warn("the signer was not checked: anybody can make a key and seal with it");
    }
    let (conformant, what, findings) = match &genuine.content {
        Content::Bundle(report) => (
            report.conformant,
            "a bundle whose receipt follows from its evidence",
            Summary(report).to_string(),
        ),
        Content::Receipt(receipt) => {
            let Receipt { conformant, grade, attestation, bar, ref scope, spec, artifact, .. } =
                *receipt;
            let verdict = Conformance { conformant, grade, attestation, bar, scope };
            let about =
                row("Revision", &spec.to_string()) + &row("Artifact", &artifact.to_string());
            (conformant, "a receipt", format!("{about}{verdict}\n"))
        }
    };
    let text = findings + &row("Verified", &format!("{what}, sealed by {}", genuine.signer));
    invocation.emit(args.output, &genuine, text)?;
    Ok(Exit::unless_failed(conformant || !args.conformant))
}

fn accepted_signers(args: &Args, invocation: &Invocation) -> anyhow::Result<Signers> {
    if args.any_signer {
        return Ok(Signers::Any);
    }
    let mut keys = args.signers.iter().copied().collect::<std::collections::BTreeSet<_>>();
    if keys.is_empty()
        && let Some(home) = Home::search(invocation.manifest_path.as_deref())?
    {
        keys = home.config()?.trust.keys;
    }
    if keys.is_empty() {
        bail!(
            "say whose seal you accept: a valid signature by an unknown key shows nothing\n\
             pass --signer ed25519:<hex>, set `[trust] keys` in harvest.toml, or pass --any-signer \
             to check integrity alone"
        );
    }
    Ok(Signers::Only(keys))
}

fn check(bytes: &[u8], signers: &Signers) -> anyhow::Result<Genuine> {
    let (signer, content) = if Bundle::looks_like(bytes) {
        let bundle = Bundle::from_bytes(bytes)?;
        let verified = bundle.verify(signers)?;
        (verified.signer, Content::Bundle(Report::derive(&bundle.inputs, &verified.verdict)))
    } else {
        let verified = Receipt::verify(bytes, signers)?;
        (verified.signer(), Content::Receipt(verified.receipt().clone()))
    };
    Ok(Genuine { verified: true, signer, content })
}

/// A bundle's or receipt's bytes, up to the size at which either is refused.
pub(super) fn read(file: &Path) -> anyhow::Result<Vec<u8>> {
    store::read_up_to(file, MAX_BUNDLE_BYTES)
        .with_context(|| format!("could not read {}", file.display()))
}

/// Says that a file did not verify.
pub(super) fn refuse(
    invocation: &Invocation,
    output: Output,
    file: &Path,
    why: &anyhow::Error,
) -> anyhow::Result<Exit> {
    let file = file.display().to_string();
    invocation.shell.error(&format!("{file} does not verify: {why}"));
    if output.format == Format::Json {
        invocation
            .shell
            .print_json(&json!({"verified": false, "file": file, "reason": why.to_string()}))?;
    }
    Ok(Exit::FAILED)
}
