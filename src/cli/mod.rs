//! The command line: arguments in, terminal output and an exit status out.
//!
//! A command is a file with an `Args` and a `run`, and a line in each of the two lists below.

mod accept;
mod baseline;
mod completions;
mod confirm;
mod cross_check;
mod drift;
mod export;
mod harvest;
mod import;
mod init;
mod invocation;
mod key;
mod ledger;
mod lint;
mod meter;
mod options;
mod packet;
mod prune;
mod report;
mod shell;
mod status;
mod suggest;
mod testify;
mod verify;
mod work;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::diagnostic::Diagnostics;
use crate::{keys, process};
use invocation::Invocation;

/// Shows, for each clause of a specification, that a test for it ran and can fail.
#[derive(Parser)]
#[command(name = "cargo-joulespec", bin_name = "cargo joulespec", version, max_term_width = 100)]
#[command(
    after_help = "Exit status: 0 all is in order; 1 it ran, and that is not so; 2 it could not run."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: options::Globals,
}

#[derive(Subcommand)]
enum Command {
    /// Find or draft a specification, and write harvest.toml
    Init(init::Args),
    /// Confirm that a draft check stands for its clause
    Confirm(confirm::Args),
    /// Find mutants that a clause's test kills, and add those you pick
    Suggest(suggest::Args),
    /// Run what is not already evidenced, sign witnesses and seal the receipt
    Harvest(harvest::Args),
    /// Evaluate the evidence on record against today's tree, building and writing nothing
    Status(status::Args),
    /// Score each clause for clarity, out of 100
    Lint(lint::Args),
    /// Show how the specification has changed, and what that costs in evidence
    Drift(drift::Args),
    /// Carry checks over to a clause's new wording, or confirm its removal
    Accept(accept::Args),
    /// Sign your claim that a clause is implemented (E0)
    Cite(testify::Args),
    /// Sign that you read the code against a clause (E1, from a second party)
    Review(testify::ReviewArgs),
    /// Run and meter a command, and sign it as work
    Work(work::Args),
    /// Write the result as HTML, Markdown or JUnit, or for GitHub or a coding agent
    Report(report::Args),
    /// Write the evidence and a receipt to one file
    Export(export::Args),
    /// Take in the records of other parties' bundles
    Import(import::Args),
    /// Check a bundle or a receipt, offline
    Verify(verify::Args),
    /// Check the hash-chained history of the store
    Ledger(ledger::Args),
    /// Delete the records that are history or raise a flag
    Prune(prune::Args),
    /// Say where energy figures come from, and how to get better ones
    Meter(meter::Args),
    /// Assemble, verify or export a build proof packet
    Packet(packet::Args),
    /// Print your public key, making a key first if you have none
    Key(key::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    fn run(self, invocation: &mut Invocation) -> anyhow::Result<Exit> {
        match self {
            Self::Init(args) => init::run(args, invocation),
            Self::Confirm(args) => confirm::run(args, invocation),
            Self::Suggest(args) => suggest::run(args, invocation),
            Self::Harvest(args) => harvest::run(args, invocation),
            Self::Status(args) => status::run(args, invocation),
            Self::Lint(args) => lint::run(args, invocation),
            Self::Drift(args) => drift::run(args, invocation),
            Self::Accept(args) => accept::run(args, invocation),
            Self::Cite(args) => testify::cite(args, invocation),
            Self::Review(args) => testify::review(args, invocation),
            Self::Work(args) => work::run(args, invocation),
            Self::Report(args) => report::run(args, invocation),
            Self::Export(args) => export::run(args, invocation),
            Self::Import(args) => import::run(args, invocation),
            Self::Verify(args) => verify::run(args, invocation),
            Self::Ledger(args) => ledger::run(args, invocation),
            Self::Prune(args) => prune::run(args, invocation),
            Self::Meter(args) => meter::run(args, invocation),
            Self::Packet(args) => packet::run(args, invocation),
            Self::Key(args) => key::run(args, invocation),
            Self::Completions(args) => completions::run(args, invocation),
        }
    }
}

/// How a command that could run ended. One that could not returns an error, which is status 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Exit(i32);

impl Exit {
    const PASSED: Self = Self(0);
    const FAILED: Self = Self(1);
    const COULD_NOT_RUN: Self = Self(2);

    fn unless_failed(passed: bool) -> Self {
        if passed { Self::PASSED } else { Self::FAILED }
    }
}

/// Runs the command that this process's arguments name. Call it before any thread starts.
pub fn main() -> ExitCode {
    let key_text = process::take_secret(keys::VARIABLE);
    // Cargo passes the subcommand's name on; run directly, there is none.
    let arguments =
        std::env::args_os().enumerate().filter(|(at, word)| *at != 1 || word != "joulespec");
    let Cli { command, globals } = Cli::parse_from(arguments.map(|(_, word)| word));
    let mut invocation = Invocation::new(globals, key_text);
    let Exit(status) = command.run(&mut invocation).unwrap_or_else(|error| {
        invocation.shell.finish_progress();
        match error.chain().next().and_then(|cause| cause.downcast_ref::<Diagnostics>()) {
            Some(diagnostics) => invocation.shell.diagnostics(diagnostics),
            None => invocation.shell.error(&format!("{error:#}")),
        }
        if error.is::<verify::Unverified>() { Exit::FAILED } else { Exit::COULD_NOT_RUN }
    });
    // Only Windows has statuses that do not fit.
    u8::try_from(status).map_or_else(|_| std::process::exit(status), ExitCode::from)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_arguments_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
