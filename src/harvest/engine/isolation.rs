//! Keeps each run clear of what other runs do to its copy and to the machine.

use super::gate::lock;
use super::session::{Halted, Session};
use super::site::{Run, Stage};
use crate::check::{Probe, Site, Verdict};
use anyhow::Result;
use std::sync::PoisonError;
use std::sync::atomic::Ordering::SeqCst;

impl<'a> Session<'a> {
    /// Observes a subject once. A run that another may have disturbed is made again, alone.
    pub(super) fn observe(&self, stage: Stage<'_, 'a>, probe: &dyn Probe) -> Result<Run, Halted> {
        self.undisturbed(stage, &|site| probe.observe(site), |seen| seen.verdict == Verdict::Passed)
    }

    pub(super) fn undisturbed<T>(
        &self,
        stage: Stage<'_, 'a>,
        look: &dyn Fn(&dyn Site) -> Result<T>,
        is_pass: fn(&T) -> bool,
    ) -> Result<Run<T>, Halted> {
        let (manners, dirty) = (&self.manners[stage.subject], &stage.bench.dirty);
        let _turn = lock(&manners.turn);
        let mut attempt = None;
        if !manners.solitary.load(SeqCst) {
            let _beside_others = self.floor.read().unwrap_or_else(PoisonError::into_inner);
            if !dirty.load(SeqCst) {
                let (company, traffic) =
                    (self.running.fetch_add(1, SeqCst), self.traffic.fetch_add(1, SeqCst));
                let run = self.visit(stage, look);
                self.running.fetch_sub(1, SeqCst);
                let (run, alone) = (run?, company == 0 && self.traffic.load(SeqCst) == traffic + 1);
                let disturbed = dirty.load(SeqCst);
                if !disturbed && (alone || is_pass(&run.seen) || run.exposed.is_empty()) {
                    return Ok(run);
                }
                manners.solitary.store(run.wrote_copy, SeqCst);
                attempt = Some(run).filter(|_| alone || !disturbed).map(|run| (run, alone));
            }
        }
        // Once we hold the floor, every run that overlapped ours has said what it used.
        let _alone = self.floor.write().unwrap_or_else(PoisonError::into_inner);
        let restore = || match dirty.swap(false, SeqCst) {
            true => lock(&stage.bench.slot).restore().map(drop).map_err(|error| self.halt(error)),
            false => Ok(()),
        };
        restore()?;
        if let Some((run, alone)) = attempt {
            let users = lock(&self.users);
            let mut rivals = run.exposed.iter().filter_map(|thing| users.get(thing)).flatten();
            if alone || rivals.all(|&subject| subject == stage.subject) {
                return Ok(run);
            }
            manners.solitary.store(true, SeqCst);
        }
        let run = self.visit(stage, look)?;
        restore().map(|()| run)
    }
}
