//! `init`: gives a crate its first `harvest.toml`, and a drafted specification if it has none.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;

use super::options::Output;
use super::{Exit, Invocation};
use crate::extract::Convention;
use crate::project::init::{self, Begun};
use crate::report::text::{argument, count, row};

/// More files or drafts than this are counted, not listed.
const LISTED: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A file of the specification [default: looked for, else drafted from the tests]
    #[arg(long, value_name = "FILE")]
    spec: Vec<PathBuf>,
    /// How it marks its clauses [default: detected]
    #[arg(long, requires = "spec", value_parser = convention())]
    convention: Option<Convention>,
    #[command(flatten)]
    output: Output,
}

fn convention() -> impl TypedValueParser<Value = Convention> {
    PossibleValuesParser::new(Convention::ALL.iter().map(|it| it.name())).try_map(|name| {
        Convention::ALL.iter().copied().find(|it| it.name() == name).ok_or("unknown convention")
    })
}

#[derive(Serialize)]
struct Outcome<'a> {
    #[serde(flatten)]
    begun: &'a Begun,
    next: &'a str,
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let manifest = invocation.manifest_path.as_deref();
    let begun = init::init(manifest, &args.spec, args.convention, invocation.secrets())?;
    let (files, clauses) = (listed(&begun.spec), count(begun.clauses, "clause"));
    let mut text = match (begun.drafted, begun.drafts.is_empty()) {
        (true, true) => {
            row("Drafted", &format!("{files}, with a clause to fill in: no test was found"))
        }
        (true, false) => row("Drafted", &format!("{files}: {clauses}, from the tests")),
        (false, _) => {
            row("Found", &format!("{files}: {clauses}, by the `{}` convention", begun.convention))
        }
    };
    for note in &begun.notes {
        text += &row("Note", note);
    }
    for draft in begun.drafts.iter().take(LISTED) {
        text += &row(&draft.clause, &format!("{} (`{}`)", draft.text, draft.test));
    }
    let drafts = match begun.drafts.len() {
        0 => "; add a [[check]] for each clause".to_owned(),
        all => format!(", with {}; none counts until you confirm it", count(all, "draft check")),
    };
    text += &row("Created", &format!("{}{drafts}", begun.mapping));

    let mut next = match begun.drafts.first() {
        Some(first) => {
            text += &row("Review", "the wording of a clause, and whether its test shows it");
            format!("cargo joulespec confirm {} --anchor specification", argument(&first.clause))
        }
        None => "cargo joulespec status".to_owned(),
    };
    if let Some(manifest) = manifest {
        next += &format!(" --manifest-path {}", argument(&manifest.to_string_lossy()));
    }
    text += &row("Next", &next);
    invocation.emit(args.output, &Outcome { begun: &begun, next: &next }, text)?;
    Ok(Exit::PASSED)
}

fn listed(files: &[String]) -> String {
    if files.len() > LISTED { count(files.len(), "file") } else { files.join(", ") }
}
