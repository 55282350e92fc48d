//! `confirm`: the author's word that a draft check stands for its clause (§7.1).

use anyhow::ensure;
use serde_json::json;

use super::options::{Output, word};
use super::{Exit, Invocation};
use crate::mapping::Amendment;
use crate::project::MAPPING_FILE;
use crate::report::text::{argument, row};
use crate::standard::Anchor;

#[derive(clap::Args)]
pub struct Args {
    /// The clauses whose draft checks you have read
    #[arg(value_name = "CLAUSE", required = true)]
    clauses: Vec<String>,
    /// Whether the tests' expected values are fixed outside the code, or flow from it
    #[arg(long, value_parser = word::<Anchor>(&["specification", "state"]))]
    anchor: Option<Anchor>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let project = invocation.project()?;
    project.select(&args.clauses)?;
    let named = project.config.drafts.iter().filter(|draft| args.clauses.contains(&draft.clause));
    let drafts: Vec<_> = named.collect();
    for label in &args.clauses {
        let has_draft = drafts.iter().any(|draft| draft.clause == *label);
        ensure!(has_draft, "{label} has no draft check in {MAPPING_FILE}");
    }
    let amendments = drafts.iter().map(|&draft| (draft, Amendment::Confirm(args.anchor)));
    project.home.amend(&amendments.collect::<Vec<_>>())?;

    if args.anchor.is_none() && drafts.iter().any(|draft| draft.anchor == Anchor::Unstated) {
        invocation.shell.note("a check stops at E2 until you set its `anchor` in harvest.toml");
    }
    let labels: Vec<_> = args.clauses.iter().map(|label| argument(label)).collect();
    let next = format!("cargo joulespec suggest {}", labels.join(" "));
    let (mut confirmed, mut text) = (Vec::new(), String::new());
    for draft in drafts {
        text += &row("Confirmed", &format!("`{}` for {}", draft.name(), draft.clause));
        confirmed.push(json!({ "label": draft.clause, "check": draft.name() }));
    }
    text += &row("Next", &next);
    invocation.emit(args.output, &json!({ "confirmed": confirmed, "next": next }), text)?;
    Ok(Exit::PASSED)
}
