//! `packet`: assembles, verifies and exports build proof packets. It needs no project.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::options::Output;
use super::{Exit, Invocation};
use crate::packet::{LARGEST_PACKET, Packet, Verdict, Verification};
use crate::report::text::{BAD, DIM, GOOD, WEAK, inert};
use crate::store;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Fill in a fixture's source digest and hash, and print the packet as JSON
    Assemble(Input),
    /// Compute a packet's claims again from its samples; exit with 0 only on MATCH
    Verify(Input),
    /// Print a packet as a conservation-proof-packet/v0, in JSON
    Export(Input),
}

#[derive(clap::Args)]
struct Input {
    /// A JSON file, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    output: Output,
}

pub fn run(Args { command }: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let (Command::Assemble(input) | Command::Verify(input) | Command::Export(input)) = &command;
    let is_piped = input.file == Path::new("-");
    let name = if is_piped { "standard input".into() } else { input.file.display().to_string() };
    let cannot_read = || format!("could not read {name}");
    let bytes = if is_piped { piped() } else { store::read_up_to(&input.file, LARGEST_PACKET) };
    let packet = Packet::read(&bytes.with_context(cannot_read)?);
    match command {
        Command::Assemble(_) => {
            invocation.shell.print_json(&packet.with_context(cannot_read)?.assemble())?;
        }
        Command::Export(_) => {
            invocation.shell.print_json(&packet.with_context(cannot_read)?.export())?;
        }
        Command::Verify(Input { output, .. }) => {
            let result = match &packet {
                Ok(packet) => packet.verify(),
                Err(why) => {
                    invocation.shell.error(&format!("{name} is no packet: {why}"));
                    Verification::of_unreadable(why)
                }
            };
            if packet.is_ok_and(|packet| !packet.has("packet_hash")) {
                invocation.shell.note("a fixture becomes a packet by `packet assemble`");
            }
            invocation.emit(output, &result, table(&result, &name))?;
            return Ok(Exit::unless_failed(result.verdict == Verdict::Match));
        }
    }
    Ok(Exit::PASSED)
}

fn piped() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().lock().take(LARGEST_PACKET as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn table(result: &Verification, name: &str) -> String {
    let style = |verdict| match verdict {
        Verdict::Match => GOOD,
        Verdict::Unverifiable => WEAK,
        Verdict::Drift => BAD,
    };
    let checks = result.checks.iter().map(|check| match (check.passed, check.skipped) {
        (true, _) => (GOOD, "passed", check.name.to_owned()),
        (false, true) => (DIM, "skipped", check.name.to_owned()),
        (false, false) => (BAD, "failed", check.name.to_owned()),
    });
    let failures = result.failures.iter().map(|it| (style(it.verdict), "because", it.to_string()));
    let verdict = (style(result.verdict), result.verdict.as_str(), name.to_owned());
    let rows = checks.chain(failures).chain([verdict]);
    rows.map(|(style, word, text)| format!("{style}{word:>12}{style:#} {}\n", inert(&text)))
        .collect()
}
