//! `--baseline`: opens the earlier bundle that `harvest`, `status` and `report` compare with.

use std::path::PathBuf;

use anyhow::ensure;

use super::Invocation;
use super::verify::{SignerArgs, Unverified, accepted_signers, open_bundle, read};
use crate::project::{Project, Session};
use crate::report::Report;
use crate::report::baseline::{self, Allowance, Comparison, Today};
use crate::standard::{BundleError, ReceiptError, Signers};

#[derive(clap::Args)]
pub struct BaselineArgs {
    /// Be judged on whether anything is worse than in this bundle, not on conformance
    #[arg(long, value_name = "BUNDLE")]
    pub baseline: Option<PathBuf>,
    /// Let a kind of change since the baseline pass, anywhere or on one clause
    #[arg(long, value_name = "KIND[:CLAUSE]", requires = "baseline")]
    allow: Vec<Allowance>,
    #[command(flatten)]
    pub signers: SignerArgs,
}

/// A baseline that verified, and the changes that are allowed since.
pub struct Baseline {
    earlier: baseline::Baseline,
    allowances: Vec<Allowance>,
}

impl BaselineArgs {
    /// Verifies the baseline, if one is named. With no signer named, the user's own key will do
    /// besides the trusted ones, so that a bundle of one's own needs no option.
    pub fn open(
        self,
        project: &Project,
        invocation: &Invocation,
    ) -> anyhow::Result<Option<Baseline>> {
        let named = self.signers.any_signer || !self.signers.signers.is_empty();
        let Some(file) = self.baseline else {
            ensure!(!named, "--signer and --any-signer are about a bundle, and none is named");
            return Ok(None);
        };
        let signers = if named {
            accepted_signers(&self.signers, invocation)?
        } else {
            let trusted = project.config.trust.keys.iter().copied();
            Signers::Only(trusted.chain(invocation.public_key()?).collect())
        };
        let (bundle, verified) = open_bundle(&read(&file)?, &signers).map_err(|why| {
            let remedy = match why.downcast_ref() {
                Some(BundleError::Receipt(ReceiptError::UnknownSigner(_))) => {
                    "\nif that is the key that seals your baselines, name it with --signer"
                }
                _ => "",
            };
            Unverified { file: file.display().to_string(), why: format!("{why}{remedy}") }
        })?;
        let earlier = baseline::Baseline::new(&bundle.inputs, &verified.verdict, verified.signer);
        if earlier.is_ungraded() {
            invocation
                .shell
                .warn("no clause has a grade in the baseline; was it exported after a harvest?");
        }
        Ok(Some(Baseline { earlier, allowances: self.allow }))
    }
}

impl Baseline {
    pub fn compare(&self, session: &Session, report: &Report) -> Comparison {
        let declared = &session.project.config.checks;
        let by_clause = session.checks_by_clause().into_iter();
        let checks = by_clause.map(|checks| checks.into_iter().map(|at| &declared[at]).collect());
        let today = Today { report, specification: session.revision(), checks: checks.collect() };
        self.earlier.compare(&today, &self.allowances)
    }
}
