//! `harvest`: runs the checks, signs witnesses and seals the receipt.

use std::num::NonZeroUsize;

use anyhow::Context;
use clap::ValueEnum;

use super::baseline::BaselineArgs;
use super::options::{BarArgs, Output, word};
use super::shell::Shell;
use super::{Exit, Invocation};
use crate::harvest::{self, Event, Metering, Options, Shard, engine};
use crate::meter::Meter;
use crate::report::terminal::Summary;
use crate::report::text::{BAD, GOOD, WEAK, count};
use crate::report::{CheckResult, Gate};
use crate::standard::{CheckOutcome, CounterOutcome, Provenance};

#[derive(clap::Args)]
pub struct Args {
    /// Run only these clauses, and be judged on them
    #[arg(value_name = "CLAUSE")]
    clauses: Vec<String>,
    /// Reuse no witness
    #[arg(long)]
    fresh: bool,
    /// How counter-artifacts are built
    #[arg(long, default_value = "auto")]
    strategy: Strategy,
    /// How many steps run at once [default: the cores plus one, or one where energy is measured]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run the Kth of N parts of the clauses; implies --locked
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Refuse to change harvest.lock
    #[arg(long)]
    locked: bool,
    /// Exit 2 rather than sign a weaker energy figure, and reuse no witness that has one
    #[arg(long, value_name = "PROVENANCE", value_parser = word::<Provenance>(Provenance::WORDS))]
    require_energy: Option<Provenance>,
    #[command(flatten)]
    clarity: super::lint::GateArgs,
    #[command(flatten)]
    bar: BarArgs,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    baseline: BaselineArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Strategy {
    /// All in one switch build, where that is faithful
    Auto,
    /// Each as its literal edit, built alone
    Rebuild,
}

pub fn run(args: Args, invocation: &mut Invocation) -> anyhow::Result<Exit> {
    let project = invocation.project()?;
    // A mistyped label is refused before anything is written.
    project.select(&args.clauses)?;
    if !args.clarity.admit(&project, args.output, invocation)? {
        return Ok(Exit::FAILED);
    }
    let meter = Meter::detect().with_models(&project.config.energy);
    let metering = Metering { meter: &meter, required: args.require_energy };
    metering.check(args.jobs)?;
    let signer = invocation.signer()?;
    let baseline = args.baseline.open(&project, invocation)?;
    let (session, mut scribe) =
        invocation.write(project, &*signer, args.locked || args.shard.is_some())?;
    let named = session.project.select(&args.clauses)?;
    let gate = match args.shard.map(|shard| shard.clauses(session.revision().obligations())) {
        Some(part) if named.is_empty() => Gate::Shard(part),
        Some(part) => Gate::Shard(&part & &named),
        None if named.is_empty() => Gate::All,
        None => Gate::Clauses(named),
    };
    let options = Options {
        gate,
        bar: args.bar.over(&session.project),
        fresh: args.fresh,
        strategy: match args.strategy {
            Strategy::Auto => engine::Strategy::Auto,
            Strategy::Rebuild => engine::Strategy::Rebuild,
        },
        jobs: args.jobs,
        secrets: invocation.secrets(),
        metering,
        judge: invocation.judge.clone(),
        shim: std::env::current_exe().context("could not find this program's own path")?,
    };
    let shell = &mut invocation.shell;
    let mut report =
        harvest::harvest(&session, &mut scribe, options, &mut |event| show(shell, event))?;
    // A slow reader of the result must not keep other writers waiting.
    drop(scribe);
    report.baseline = baseline.map(|baseline| baseline.compare(&session, &report));
    shell.finish_progress();
    shell.step("Sealed", ".joulespec/receipt.cose");
    if let Some(doubt) = meter.doubt() {
        shell.note(&format!("not all energy was measured: {doubt}"));
    }
    if let Some(model) = meter.calibration() {
        shell.note(&format!("for such CPUs without a counter, add to harvest.toml:\n{model}"));
    }
    invocation.emit(args.output, &report, Summary(&report))?;
    Ok(Exit::unless_failed(report.gate_passed()))
}

fn show(shell: &mut Shell, event: Event<'_>) {
    match event {
        Event::Planned { clauses, checks, reused } => {
            if reused > 0 {
                shell.step("Reusing", &format!("the evidence of {}", count(reused, "check")));
            }
            if checks > 0 {
                shell.step(
                    "Harvesting",
                    &format!("{} of {}", count(checks, "check"), count(clauses, "clause")),
                );
                shell.start_progress(clauses);
            }
        }
        Event::Step { verb, subject } => shell.step(verb, &subject),
        Event::Clause { label, checks } => {
            shell.advance_progress();
            if shell.is_verbose() {
                checks.into_iter().for_each(|check| show_check(shell, label, check));
            }
        }
    }
}

fn show_check(shell: &Shell, label: &str, check: &CheckResult) {
    let style = if check.outcome == CheckOutcome::Passed { GOOD } else { BAD };
    shell.styled_step(style, check.outcome.as_str(), &format!("{label} {}", check.name));
    for counter in &check.counters {
        let style = if counter.outcome == CounterOutcome::Killed { GOOD } else { WEAK };
        let method = counter.method.map(|method| format!(" ({method})")).unwrap_or_default();
        shell.styled_step(
            style,
            counter.outcome.as_str(),
            &format!("{label} {}{method}", counter.name),
        );
    }
}
