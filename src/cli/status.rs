//! `status`: evaluates the evidence on record against today's tree.

use std::collections::BTreeMap;

use super::baseline::BaselineArgs;
use super::options::{BarArgs, Output};
use super::{Exit, Invocation};
use crate::project::Evidence;
use crate::report::Gate;
use crate::report::detail::Detail;
use crate::report::terminal::Summary;

#[derive(clap::Args)]
pub struct Args {
    /// Show this clause in full: its text, checks, diffs and failures
    #[arg(value_name = "CLAUSE")]
    clauses: Vec<String>,
    #[command(flatten)]
    bar: BarArgs,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    baseline: BaselineArgs,
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let session = invocation.read()?;
    let named = session.project.select(&args.clauses)?;
    let baseline = args.baseline.open(&session.project, invocation)?;
    let gate = if named.is_empty() { Gate::All } else { Gate::Clauses(named) };
    let evidence =
        Evidence::gather(&session, args.bar.over(&session.project), invocation.secrets())?;
    let mut report = evidence.report(&session, &evidence.inputs.preview(), BTreeMap::new(), &gate);
    report.baseline = baseline.map(|baseline| baseline.compare(&session, &report));
    if gate == Gate::All {
        invocation.emit(args.output, &report, Summary(&report))?;
    } else {
        report.clauses.retain(|clause| !clause.unselected);
        invocation.emit(args.output, &report, Detail(&report))?;
    }
    Ok(Exit::unless_failed(report.gate_passed()))
}
