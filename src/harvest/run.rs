//! One harvest from end to end: plan, observe, sign, seal.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::engine::{self, ClauseJob, Setup, Strategy};
use super::metering::Metering;
use super::plan::{Plan, Reuse};
use super::sign::Notary;
use crate::check::judge::Judge;
use crate::extract::Convention;
use crate::project::{Evidence, Scribe, Session, beside};
use crate::report::{CheckResult, Gate, Report};
use crate::standard::{Bar, Energy};

/// How to harvest.
#[derive(Clone, Debug)]
pub struct Options<'a> {
    /// Which clauses to run, and to be judged on.
    pub gate: Gate,
    /// What they must reach.
    pub bar: Bar,
    /// Reuse nothing.
    pub fresh: bool,
    /// How counter-artifacts are put in place.
    pub strategy: Strategy,
    /// How many steps may run at once.
    pub jobs: Option<NonZeroUsize>,
    /// Files that must reach no scratch tree.
    pub secrets: Vec<PathBuf>,
    /// Where energy figures come from.
    pub metering: Metering<'a>,
    /// A program whose `main` starts with [`crate::process::init`].
    pub shim: PathBuf,
    /// The user's model, for `judge` checks.
    pub judge: Option<Judge>,
}

/// What a harvest reports as it goes.
#[derive(Debug)]
pub enum Event<'a> {
    /// It has decided what to run.
    Planned {
        /// How many clauses have a check to run.
        clauses: usize,
        /// How many checks will run.
        checks: usize,
        /// How many need not.
        reused: usize,
    },
    /// It has begun something, such as a build.
    Step {
        /// Such as `Building`.
        verb: &'static str,
        /// What.
        subject: String,
    },
    /// A clause's results are in the store.
    Clause {
        /// Its label.
        label: &'a str,
        /// The checks that ran.
        checks: Vec<&'a CheckResult>,
    },
}

/// Runs what is not already evidenced, signs what was seen, and seals the store's receipt.
pub fn harvest(
    session: &Session,
    scribe: &mut Scribe<'_>,
    options: Options<'_>,
    on: &mut dyn FnMut(Event<'_>),
) -> anyhow::Result<Report> {
    let Options { gate, bar, fresh, strategy, jobs, secrets, metering, shim, judge } = options;
    metering.check(jobs)?;
    let (evidence, environment) =
        beside(|| Evidence::gather(session, bar, secrets), || session.project.environment());
    let (mut evidence, environment) = (evidence?, environment?);
    // When nothing needs running, this one evaluation is also the last.
    let mut sealed = evidence.seal(scribe)?;
    let reuse = Reuse {
        key: scribe.signer.public_key(),
        environment: environment.address,
        energy: metering.required,
        rebuilt_only: strategy == Strategy::Rebuild,
    };
    let plan = Plan::new(session, &sealed.verdict, &gate, (!fresh).then_some(reuse));
    let checks = plan.jobs.iter().map(|job| job.checks.len()).sum();
    on(Event::Planned { clauses: plan.jobs.len(), checks, reused: plan.reused });

    let mut notary = Notary::new(session, &evidence.inputs);
    let mut spent = None;
    if !plan.jobs.is_empty() {
        let (before, declared) = (&sealed.verdict.clauses, &session.project.config.checks);
        let clauses = plan.jobs.iter().map(|job| ClauseJob {
            text: &before[job.clause].text,
            ordered: session.project.extracted.convention == Convention::Criterion,
            checks: job.checks.iter().map(|&check| &declared[check]).collect(),
        });
        let setup = Setup {
            workspace: &evidence.site.workspace,
            environment: &environment,
            snapshot: &evidence.site.snapshot,
            meter: metering.meter,
            project_dir: &session.project.home.dir,
            strategy,
            jobs,
            shim,
            judge: judge.as_ref(),
        };
        spent = engine::observe(setup, &clauses.collect::<Vec<_>>(), &mut |event| {
            match event {
                engine::Event::Step { verb, subject } => on(Event::Step { verb, subject }),
                engine::Event::Clause { index, mut checks } => {
                    let job = &plan.jobs[index];
                    let metered = metering.screen(&before[job.clause].label, &mut checks);
                    // A failure outweighs old evidence, whatever is known of its energy.
                    if metered.is_ok() || checks.iter().any(|check| check.result.is_err()) {
                        notary.commit(job, &before[job.clause], checks, scribe)?;
                    }
                    metered?;
                    let checks =
                        job.checks.iter().filter_map(|check| notary.results.get(check)).collect();
                    on(Event::Clause { label: &before[job.clause].label, checks });
                }
            }
            Ok(())
        })?;
        evidence.absorb(scribe);
        sealed = evidence.seal(scribe)?;
    }

    let sealed = evidence.publish(sealed, scribe)?;
    let mut report = evidence.report(session, &sealed.verdict, notary.results, &gate);
    if let Some(Energy { microjoules, provenance }) = spent {
        let witnessed = Energy::total(notary.witnessed).map_or(0, |total| total.microjoules);
        report.energy.run_uj = Some(microjoules);
        report.energy.unwitnessed_uj =
            Some(microjoules.saturating_sub(witnessed)).filter(|&rest| rest > 0);
        report.energy.run_provenance = Some(provenance);
    }
    Ok(report)
}
