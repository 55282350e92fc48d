//! Builds without cargo, where its notebook knows what cargo would do.

use std::process::Command;
use std::sync::{OnceLock, mpsc};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use super::bench::{Bench, Watcher};
use super::gate::{Gate, busy_steps, lock};
use super::session::{Halted, Session};
use crate::cargo::{BuildFailure, BuildReport, Compilation};
use crate::process::{Exit, Finished, Invocation, Limits, Trace};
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
        bench.notebook.begin_call();
        bench.units.begin_build().map_err(|error| self.cannot_record(error))?;
        let (ran, wall) = self.metered(payers, || {
            let started = Instant::now();
            let ran = self.compile(bench, &due, Limits { time, memory: None });
            let cpu = ran.iter().map(|(_, finished)| finished.usage.cpu).sum();
            ((ran, started.elapsed()), cpu)
        })?;
        bench.build_time += wall;

        let over = ran.iter().find_map(|(_, finished)| match finished.exit {
            Exit::Over(limit) => Some(BuildFailure::Over(limit)),
            _ => None,
        });
        let succeeded =
            ran.iter().filter(|(_, finished)| is_success(finished)).count() == due.len();
        let children = ran.into_iter().map(|(how, finished)| Some((how, finished.trace?.accesses)));
        let trace =
            children.collect::<Option<_>>().map(|children| Trace { children, ..Trace::default() });
        let made = bench.units.record(trace.as_ref(), &lock(&bench.slot));
        let observed = made.map_err(|error| self.cannot_record(error))?.is_some();
        if succeeded && observed {
            bench.notebook.note_outputs(&report);
            return Ok(Some(report));
        }
        bench.notebook.doubt_outputs();
        Ok(over.map(|failure| BuildReport { failure: Some(failure), ..BuildReport::default() }))
    }

    /// Starts each compilation once those that it needs have succeeded, and lists it after them.
    fn compile(
        &self,
        bench: &Bench,
        due: &[Compilation],
        limits: Limits,
    ) -> Vec<(Invocation, Finished)> {
        let watcher = Watcher { bench, is_cargo: false, depth: bench.units.depth() };
        let successes: Vec<OnceLock<bool>> = due.iter().map(|_| OnceLock::new()).collect();
        // Like cargo's, this build is one step, which spreads over the cores.
        let gate = Gate::new(self.setup.jobs.unwrap_or_else(busy_steps).get());
        let (ended, ran) = mpsc::channel();
        let compile = |Compilation { launcher, outputs, needs }: &Compilation| {
            needs.iter().all(|&need| *successes[need].wait()).then_some(())?;
            // Should it fail, an older output must not pass for its own.
            outputs.iter().for_each(|output| drop(fs::remove_file(output)));
            let _pass = gate.enter();
            let finished = self.supervisor.run(launcher.command(), limits, &watcher).ok()?;
            let succeeded = is_success(&finished);
            ended.send((launcher.invocation(), finished)).ok().map(|()| succeeded)
        };
        thread::scope(|scope| {
            for (compilation, success) in due.iter().zip(&successes) {
                scope.spawn(|| success.get_or_init(|| compile(compilation) == Some(true)));
            }
        });
        ran.try_iter().collect()
    }
}

fn is_success(finished: &Finished) -> bool {
    finished.exit == Exit::Code(0)
}
