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
use crate::standard::{Bundle, MAX_BUNDLE_BYTES, PublicKey, Receipt, Signers, VerifiedBundle};
use crate::store;

#[derive(clap::Args)]
pub struct Args {
    /// A bundle or a receipt
    file: PathBuf,
    #[command(flatten)]
    signers: SignerArgs,
    /// Also exit with 1 if it is genuine but does not conform
    #[arg(long)]
    conformant: bool,
    #[command(flatten)]
    output: Output,
}

/// Whose seal a file must carry.
#[derive(clap::Args)]
pub struct SignerArgs {
    /// A key that may have sealed the bundle [default: `[trust] keys` in harvest.toml]
    #[arg(long = "signer", value_name = "ed25519:HEX")]
    pub signers: Vec<PublicKey>,
    /// Check the bundle's integrity alone, whoever sealed it
    #[arg(long, conflicts_with = "signers")]
    pub any_signer: bool,
}

/// A bundle that a command was to rely on does not verify, which is exit status 1.
#[derive(Debug, thiserror::Error)]
#[error("{file} does not verify: {why}")]
pub struct Unverified {
    pub file: String,
    pub why: String,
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
    Bundle(Box<Report>),
    Receipt(Box<Receipt>),
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let signers = accepted_signers(&args.signers, invocation)?;
    let genuine = match check(&read(&args.file)?, &signers) {
        Ok(genuine) => genuine,
        Err(error) => return refuse(invocation, args.output, &args.file, &error),
    };
    let (conformant, what, findings) = match &genuine.content {
        Content::Bundle(report) => (
            report.conformant,
            "a bundle whose receipt follows from its evidence",
            Summary(report).to_string(),
        ),
        Content::Receipt(receipt) => {
            let Receipt { conformant, grade, attestation, bar, ref scope, spec, artifact, .. } =
                **receipt;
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

pub(super) fn accepted_signers(
    args: &SignerArgs,
    invocation: &Invocation,
) -> anyhow::Result<Signers> {
    if args.any_signer {
        invocation
            .shell
            .warn("the signer was not checked: anybody can make a key and seal with it");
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
        let (bundle, verified) = open_bundle(bytes, signers)?;
        (verified.signer, Content::Bundle(Report::derive(&bundle.inputs, &verified.verdict).into()))
    } else {
        let verified = Receipt::verify(bytes, signers)?;
        (verified.signer(), Content::Receipt(verified.receipt().clone().into()))
    };
    Ok(Genuine { verified: true, signer, content })
}

/// A bundle, if these bytes are one and it verifies.
pub(super) fn open_bundle(
    bytes: &[u8],
    signers: &Signers,
) -> anyhow::Result<(Bundle, VerifiedBundle)> {
    anyhow::ensure!(
        Bundle::looks_like(bytes),
        "it is not a bundle; `cargo joulespec export` writes one"
    );
    let bundle = Bundle::from_bytes(bytes)?;
    let verified = bundle.verify(signers)?;
    Ok((bundle, verified))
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
