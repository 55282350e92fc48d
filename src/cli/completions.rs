//! `completions`: prints a completion script.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Exit, Invocation};

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete in
    shell: Shell,
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    // Under the binary's own name, so that it does not replace the completions of cargo itself.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "cargo-joulespec", &mut script);
    invocation.shell.print_raw(&script)?;
    Ok(Exit::PASSED)
}
