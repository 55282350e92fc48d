//! `lint`: scores the specification's clauses for clarity.

use std::collections::HashSet;

use super::options::Output;
use super::{Exit, Invocation};
use crate::lint::{self, Clarity, FULL_SCORE, Findings};
use crate::lock::Binding;
use crate::project::{Project, Session};

#[derive(clap::Args)]
pub struct Args {
    /// The score that the document must reach [default: as in harvest.toml, else 80]
    #[arg(long, alias = "min-score", alias = "min", value_name = "SCORE")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(FULL_SCORE)))]
    minimum: Option<u32>,
    #[command(flatten)]
    output: Output,
}

/// Whether a harvest asks for clarity first.
#[derive(clap::Args, Clone, Copy)]
pub struct GateArgs {
    /// Stop first if `lint` would fail [default: as in harvest.toml, else only for criteria]
    #[arg(long, overrides_with = "no_lint")]
    lint: bool,
    /// Harvest whatever `lint` would say
    #[arg(long)]
    no_lint: bool,
}

pub fn run(args: Args, invocation: &Invocation) -> anyhow::Result<Exit> {
    let mut project = invocation.project()?;
    project.config.lint.minimum = args.minimum.unwrap_or(project.config.lint.minimum);
    let clarity = clarity(&project)?;
    invocation.emit(args.output, &clarity, Findings(&clarity, &project.extracted.sources))?;
    Ok(Exit::unless_failed(clarity.passed))
}

impl GateArgs {
    /// Whether the harvest may go on. If not, the findings have been printed as its result.
    pub fn admit(
        self,
        project: &Project,
        output: Output,
        invocation: &Invocation,
    ) -> anyhow::Result<bool> {
        if self.no_lint || !(self.lint || project.config.lint.gates(project.extracted.convention)) {
            return Ok(true);
        }
        let clarity = clarity(project)?;
        if !clarity.passed {
            invocation.emit(output, &clarity, Findings(&clarity, &project.extracted.sources))?;
            invocation.shell.error(
                "nothing was harvested: the specification is under the minimum for clarity\n\
                 reword it, lower `minimum` under `[lint]`, or pass --no-lint",
            );
        }
        Ok(clarity.passed)
    }
}

/// The lock says which clause a check stands for, where labels have moved.
fn clarity(project: &Project) -> anyhow::Result<Clarity> {
    let session = Session::open(project.clone(), None)?;
    let checked = session.reconciled.bindings.iter().filter_map(|binding| match *binding {
        Binding::Accepted(clause) | Binding::Suspect { clause, .. } => Some(clause),
        Binding::Orphaned(_) | Binding::Unknown => None,
    });
    let checked: HashSet<_> = checked.collect();
    Ok(lint::score(&project.extracted, &project.config.lint, |clause| checked.contains(&clause)))
}
