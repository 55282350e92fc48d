//! Builds without cargo, where its notebook knows what cargo would do.

use std::env;
use std::process::Command;
use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

use super::bench::{Bench, Watcher};
use super::gate::lock;
use super::session::{Halted, Session};
use crate::cargo::{BuildFailure, BuildReport, Compilation};
use crate::process::{Exit, Finished, Limits, Trace};
use crate::standard::Address;

impl Session<'_> {
    /// Covers what decides cargo's answers, apart from its command and the manifests that it names.
    pub(super) fn circumstances(&self) -> Address {
        let mut variables: Vec<_> = env::vars_os().collect();
        variables.sort();
        let described = (env!("CARGO_PKG_VERSION"), variables, &self.setup.workspace.members);
        Address::of(&(format!("{described:?}"), self.resolution(), self.setup.environment.address))
    }

    /// What `cargo` would have answered. Absent when it has to be asked after all, as after any error.
    pub(super) fn recompile(
        &self,
        bench: &mut Bench,
        cargo: &Command,
        time: Duration,
        payers: &[usize],
    ) -> Result<Option<BuildReport>, Halted> {
        let recalled = bench.notebook.recall(cargo, &lock(&bench.slot), &bench.units);
        let Some((report, due)) = recalled.filter(|_| bench.observed) else { return Ok(None) };
        bench.units.begin_build().map_err(|error| self.cannot_record(error))?;
        let started = Instant::now();
        let results: Vec<OnceLock<Option<Finished>>> =
            due.iter().map(|_| OnceLock::new()).collect();
        let watcher = Watcher { bench, is_cargo: false, depth: bench.units.depth() };
        let compile = |Compilation { launcher, needs }: &Compilation| {
            let succeeded = |&need: &usize| results[need].wait().as_ref().is_some_and(is_success);
            needs.iter().all(succeeded).then_some(())?;
            self.step(launcher.command(), Limits { time, memory: None }, &watcher, payers)
                .ok()?
                .ok()
        };
        thread::scope(|scope| {
            for (compilation, result) in due.iter().zip(&results) {
                scope.spawn(|| result.get_or_init(|| compile(compilation)));
            }
        });
        bench.build_time += started.elapsed();

        let results: Vec<_> = results.into_iter().map(|it| it.into_inner().flatten()).collect();
        let over = results.iter().flatten().find_map(|finished| match finished.exit {
            Exit::Over(limit) => Some(BuildFailure::Over(limit)),
            _ => None,
        });
        let all_succeeded = results.iter().all(|it| it.as_ref().is_some_and(is_success));
        let ran = due.iter().zip(results).filter_map(|(it, finished)| Some((it, finished?)));
        let children = ran.map(|(it, ran)| Some((it.launcher.invocation(), ran.trace?.accesses)));
        let trace =
            children.collect::<Option<_>>().map(|children| Trace { children, ..Trace::default() });
        let made = bench.units.record(trace.as_ref(), &lock(&bench.slot));
        let observed = made.map_err(|error| self.cannot_record(error))?.is_some();
        if over.is_some() {
            return Ok(Some(BuildReport { failure: over, ..BuildReport::default() }));
        }
        Ok((all_succeeded && observed)
            .then_some(report)
            .inspect(|it| bench.notebook.note_outputs(it)))
    }
}

fn is_success(finished: &Finished) -> bool {
    finished.exit == Exit::Code(0)
}
