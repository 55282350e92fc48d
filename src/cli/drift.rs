//! `drift`: the partition of today's specification against an earlier one.

use anyhow::Context;

use super::options::Output;
use super::{Exit, Invocation};
use crate::project::Session;
use crate::report::drift::DriftReport;
use crate::standard::Drift;

#[derive(clap::Args)]
pub struct Args {
    /// A git revision to compare with [default: the wording last accepted in harvest.lock]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// Exit with 1 unless only labels and order changed
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let project = invocation.project()?;
    let drift = match &args.revision {
        Some(revision) => {
            Drift::between(&project.specification_at(revision)?, &project.specification()?)
        }
        None => {
            let session = Session::open_leniently(project, invocation.public_key()?)?;
            let baseline = session.reconciled.baseline().context(
                "there is no harvest.lock to compare with\n\
                 name a git revision, or run `cargo joulespec harvest` to write one",
            )?;
            Drift::between(baseline, session.revision())
        }
    };
    let report = DriftReport::from(drift);
    invocation.emit(args.output, &report, &report)?;
    Ok(Exit::unless_failed(report.editorial || !args.exit_code))
}
