//! `accept`: carries checks over to a new wording, and makes the old one's witnesses history.

use serde::Serialize;

use super::options::Output;
use super::{Exit, Invocation};
use crate::lock::Accepted;
use crate::report::text::row;
use crate::standard::{Address, Clause};

#[derive(clap::Args)]
pub struct Args {
    /// The reworded or removed clauses
    #[arg(value_name = "CLAUSE", required_unless_present = "all", conflicts_with = "all")]
    clauses: Vec<String>,
    /// Accept every rewording and removal
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Outcome<'a> {
    accepted: Vec<Repinned<'a>>,
    retired: Vec<Clause>,
}

#[derive(Serialize)]
struct Repinned<'a> {
    label: &'a str,
    check: &'a str,
    obligation: Address,
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let project = invocation.project()?;
    let signer = invocation.signer()?;
    let (mut session, writer) = invocation.take_turn(project, &*signer)?;
    let Accepted { checks, retired } = session.accept(&args.clauses)?;
    invocation.scribe(&mut session, writer, &*signer, false)?;

    let today = session.revision();
    let accepted = checks.iter().map(|&(check, clause)| Repinned {
        label: &today.clauses()[clause].label,
        check: &session.declared[check].name,
        obligation: today.obligations()[clause],
    });
    let outcome = Outcome { accepted: accepted.collect(), retired };
    let mut text = String::new();
    for Clause { label, text: wording, .. } in &outcome.retired {
        text += &row("Retired", &format!("{label} as it stood: {wording}"));
    }
    for Repinned { label, check, .. } in &outcome.accepted {
        text += &row("Accepted", &format!("`{check}` for {label} as it stands"));
    }
    if text.is_empty() {
        text = row("Unchanged", "there is nothing to accept");
    }
    invocation.emit(args.output, &outcome, text)?;
    for stray in session.strays().all() {
        invocation
            .shell
            .warn(&format!("{}: {}; remove this check", stray.places[0].0, stray.message));
    }
    Ok(Exit::PASSED)
}
