//! `work`: runs and meters a command, and signs that its user did it.

use std::ffi::OsString;
use std::process::{Command, ExitStatus};

use anyhow::Context;
use serde::Serialize;

use super::options::{Format, Output};
use super::{Exit, Invocation};
use crate::meter::Meter;
use crate::report::text::{self, argument};
use crate::standard::{Address, Signed, Work, next_sequence};

#[derive(clap::Args)]
pub struct Args {
    /// A clause that the work advances; with none, it is unspecified work
    #[arg(long = "clause", value_name = "CLAUSE")]
    clauses: Vec<String>,
    /// What to call it in the record [default: the command line]
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    #[command(flatten)]
    output: Output,
    /// The command and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

#[derive(Serialize)]
struct Outcome {
    record: Address,
    #[serde(flatten)]
    work: Work,
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let project = invocation.project()?;
    project.select(&args.clauses)?;
    let signer = invocation.signer()?;
    let (session, scribe) = invocation.write(project, &*signer, false)?;
    // The command may take hours, and may well harvest.
    drop(scribe);
    let named = session.project.select(&args.clauses)?;

    let words: Vec<_> = args.command.iter().map(|word| argument(&word.to_string_lossy())).collect();
    let (program, arguments) = args.command.split_first().context("no command was given")?;
    let meter = Meter::detect().with_models(&session.project.config.energy);
    crate::process::outlast_interrupts();
    let run = meter.run(Command::new(program).args(arguments));
    let (status, energy) = run.with_context(|| format!("could not run {}", words[0]))?;

    // The files are not read again: the work is recorded whatever it did to them.
    let home = &session.project.home;
    let mut scribe = invocation.resume(&session, invocation.writer(home)?.0, &*signer)?;
    let work = Work {
        obligations: named.iter().map(|&clause| session.revision().obligations()[clause]).collect(),
        exit_status: Some(code(status)),
        sequence: next_sequence(&crate::project::live_records(home)?),
        ..Work::new(session.spec(), args.name.unwrap_or_else(|| words.join(" ")), energy)
    };
    let only = work.obligations.first().copied().filter(|_| work.obligations.len() == 1);
    let signed = Signed::sign(work.clone(), &*signer)
        .with_context(|| format!("the work, {}, was not recorded", text::energy(energy)))?;
    let record = scribe.record(signed, only)?;
    let on = if named.is_empty() { "no clause".to_owned() } else { args.clauses.join(", ") };
    invocation.shell.step("Recorded", &format!("work on {on}: {}", text::energy(energy)));
    if args.output.format == Format::Json {
        invocation.shell.print_json(&Outcome { record, work })?;
    }
    Ok(Exit(code(status)))
}

/// The status as a shell gives it.
fn code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}
