//! `prune`: the one command that deletes records.

use std::collections::BTreeMap;

use serde_json::json;

use super::options::Output;
use super::{Exit, Invocation};
use crate::project::{Evidence, Session};
use crate::report::text::{count, row};

#[derive(clap::Args)]
pub struct Args {
    /// Also delete stale and untrusted witnesses, and those of other branches
    #[arg(long)]
    all: bool,
    /// Say what would be deleted, and delete nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let gather = |session: &Session| {
        Evidence::gather_all(session, session.project.bar(), invocation.secrets())
    };
    let (verb, records) = if args.dry_run {
        ("Would prune", gather(&invocation.read()?)?.prunable(args.all))
    } else {
        let project = invocation.project()?;
        let signer = invocation.signer()?;
        let (session, mut scribe) = invocation.write(project, &*signer, false)?;
        let evidence = gather(&session)?;
        let records = evidence.prunable(args.all);
        evidence.prune(&records, &mut scribe)?;
        ("Pruned", records)
    };
    let mut reasons = BTreeMap::<_, usize>::new();
    records.iter().for_each(|record| *reasons.entry(record.reason).or_default() += 1);
    let rows = reasons
        .iter()
        .map(|(reason, &records)| row(verb, &format!("{} ({reason})", count(records, "record"))));
    let text = if records.is_empty() { row(verb, "nothing") } else { rows.collect() };
    invocation.emit(args.output, &json!({"pruned": records, "dry_run": args.dry_run}), text)?;
    Ok(Exit::PASSED)
}
