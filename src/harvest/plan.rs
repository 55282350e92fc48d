//! Decides which checks to run, and which witnesses to reuse.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::str::FromStr;

use crate::mapping::{Check, CheckKind};
use crate::project::Session;
use crate::report::Gate;
use crate::standard::{
    Address, ClauseVerdict, Counted, CounterOutcome, Grade, Method, Provenance, PublicKey, Verdict,
};

/// One part of a harvest that is split over several machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    index: u64,
    count: NonZeroU64,
}

impl Shard {
    /// The positions of its clauses. An obligation's shard depends on nothing but its address.
    pub fn clauses(self, obligations: &[Address]) -> BTreeSet<usize> {
        let is_ours = |obligation: &Address| {
            let [a, b, c, d, e, f, g, h, ..] = *obligation.as_bytes();
            u64::from_be_bytes([a, b, c, d, e, f, g, h]) % self.count == self.index - 1
        };
        (0..obligations.len()).filter(|&at| is_ours(&obligations[at])).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (index, count) = text.split_once('/')?;
            let shard = Self { index: index.parse().ok()?, count: count.parse().ok()? };
            (1..=shard.count.get()).contains(&shard.index).then_some(shard)
        };
        parse().ok_or("expected K/N with K from 1 to N, such as 2/4")
    }
}

/// The checks of one clause that have to run, all by position.
#[derive(Debug)]
pub(super) struct Job {
    pub clause: usize,
    pub checks: Vec<usize>,
}

/// What a witness must have been made with to be reused.
#[derive(Clone, Copy)]
pub(super) struct Reuse {
    pub key: PublicKey,
    pub environment: Address,
    /// The weakest energy figure that will do.
    pub energy: Option<Provenance>,
    /// Whoever asks for rebuilds is not answered from the switch.
    pub rebuilt_only: bool,
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub jobs: Vec<Job>,
    pub reused: usize,
}

impl Plan {
    pub fn new(session: &Session, verdict: &Verdict, gate: &Gate, reuse: Option<Reuse>) -> Self {
        let mut plan = Self::default();
        let declared = session.checks_by_clause().into_iter().enumerate();
        for (clause, mut checks) in declared.filter(|(clause, _)| gate.selects(*clause)) {
            let settled =
                reuse.map(|reuse| settled(&verdict.clauses[clause], reuse)).unwrap_or_default();
            let due = due(session, &checks, &settled);
            let all = checks.len();
            checks.retain(|&check| due.contains(&session.declared[check].declaration));
            checks.sort_by_key(|&check| session.project.config.checks[check].judge().is_some());
            plan.reused += all - checks.len();
            if !checks.is_empty() {
                plan.jobs.push(Job { clause, checks });
            }
        }
        plan
    }
}

/// The mappings of a clause that have to run. No output is stored, so a judge runs together with
/// the checks that it is shown.
fn due(session: &Session, checks: &[usize], settled: &BTreeSet<Address>) -> BTreeSet<Address> {
    let config = &session.project.config;
    let checks = checks.iter().map(|&at| (&config.checks[at], session.declared[at].declaration));
    let is_fleeting =
        |check: &Check| matches!(&check.kind, CheckKind::Rule(rule) if rule.asks_outside());
    let due = checks.clone().filter(|(check, it)| !settled.contains(it) || is_fleeting(check));
    let mut due: BTreeSet<_> = due.map(|(_, mapping)| mapping).collect();
    for (judge, mapping) in checks.filter_map(|(check, it)| Some((check.judge()?, it))) {
        if due.contains(&mapping) || judge.shown_checks().any(|shown| due.contains(&shown)) {
            due.extend(judge.shown_checks().chain([mapping]));
        }
    }
    due
}

/// The mappings of a clause that running again could tell nothing new about.
fn settled(clause: &ClauseVerdict, reuse: Reuse) -> BTreeSet<Address> {
    use CounterOutcome::{Flaky, NotRun, Timeout};
    let own = clause.counted.iter().filter(|counted| counted.witness.author == reuse.key);
    own.filter(|counted| counted.witness.energy.map(|energy| energy.provenance) >= reuse.energy)
        .filter(|counted| !lacks_cross_check(counted, clause))
        .filter_map(|counted| counted.witness.evidence.check())
        .filter(|run| clause.setbacks.is_empty() && run.environment == reuse.environment)
        .filter(|run| {
            !run.counters.iter().any(|counter| matches!(counter.outcome, Timeout | Flaky | NotRun))
        })
        .filter(|run| {
            !reuse.rebuilt_only
                || run.counters.iter().all(|counter| counter.method != Some(Method::Switch))
        })
        .map(|run| run.mapping)
        .collect()
}

/// Whether a proof below E4 would carry another cross-check if it were witnessed today.
fn lacks_cross_check(counted: &Counted, clause: &ClauseVerdict) -> bool {
    let proof = counted.witness.evidence.check().and_then(|run| run.proof.as_ref());
    proof.filter(|_| counted.grade < Grade::E4).is_some_and(|proof| {
        let best = clause.cross_check_of(proof.statement);
        best.is_some() && best != proof.cross_check.as_deref()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_partition_the_clauses() {
        let obligations: Vec<_> = (0..60u8).map(|byte| Address::of_bytes(&[byte])).collect();
        let shards =
            ["1/3", "2/3", "3/3"].map(|text| text.parse::<Shard>().unwrap().clauses(&obligations));
        assert!(shards.iter().all(|shard| !shard.is_empty()));
        let mut all: Vec<_> = shards.into_iter().flatten().collect();
        all.sort_unstable();
        assert_eq!(all, (0..60).collect::<Vec<_>>());
    }

    #[test]
    fn a_shard_outside_its_count_is_refused() {
        for text in ["0/3", "4/3", "1/0", "1", "a/b", "-1/2"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
