//! One reason and one next step for each clause and flag, in plain words.

use super::text::{argument, count};
use super::{CheckResult, ClauseResult, FlagResult};
use crate::standard::{
    Attestation, Bar, CheckOutcome, CounterOutcome, CounterRun, FlagKind, Grade, Means, Shortfall,
};

type Advice = (String, Option<String>);

/// The first thing that is wrong with a clause, or else what carries it.
pub(super) fn for_clause(clause: &ClauseResult, bar: Bar, flag: Option<&FlagResult>) -> Advice {
    let below_bar = clause.kind.is_owed() && clause.grade < Some(bar.grade);
    match (clause.culprit(), flag) {
        (Some((check, None)), _) => for_check(clause, check),
        (_, Some(flag)) => (flag.message.clone(), Some(flag.next.clone())),
        (Some((check, Some(counter))), None) => for_counter(check, counter),
        (None, None) if below_bar => for_grade(clause),
        (None, None) if !clause.passed => for_attestation(clause),
        (None, None) => (carried_by(clause), None),
    }
}

impl ClauseResult {
    /// The check that most needs attention, with its counter-artifact if the check itself passed.
    pub fn culprit(&self) -> Option<(&CheckResult, Option<&CounterRun>)> {
        let stumbled = self.checks.iter().filter(|check| check.outcome != CheckOutcome::Passed);
        if let Some(check) = stumbled.min_by_key(|check| check.outcome) {
            return Some((check, None));
        }
        self.checks.iter().find_map(|check| {
            let mut counters = check.counters.iter();
            Some((check, Some(counters.find(|counter| counter.outcome != CounterOutcome::Killed)?)))
        })
    }
}

fn for_check(clause: &ClauseResult, check: &CheckResult) -> Advice {
    let label = argument(&clause.label);
    let (what, next) = match check.outcome {
        CheckOutcome::Failed if !clause.kind.is_owed() => (
            "failed",
            "a non-goal takes no check: make a \"must not\" rule a constraint".to_owned(),
        ),
        CheckOutcome::Failed => {
            ("failed", "make the code meet the clause, then harvest".to_owned())
        }
        CheckOutcome::NotRun if check.means == Some(Means::Judge) => (
            "did not decide",
            "it needs a `[judge]` in your own config.toml, and evidence that settles the rubric"
                .to_owned(),
        ),
        CheckOutcome::NotRun if !matches!(check.means, None | Some(Means::Test)) => {
            ("did not run", "put that right, then harvest".to_owned())
        }
        CheckOutcome::NotRun => (
            "did not run",
            "name a test that exists, is not ignored and runs to its end".to_owned(),
        ),
        CheckOutcome::BuildFailed => ("did not build", "fix the build, then harvest".to_owned()),
        CheckOutcome::Timeout => {
            ("went over its limit", "find what hangs, or raise the check's `timeout`".to_owned())
        }
        CheckOutcome::Flaky => {
            ("both passed and failed", "make it give the same result every time".to_owned())
        }
        CheckOutcome::Suspect => (
            "was accepted for another wording",
            format!("if it still tests this clause, run `cargo joulespec accept {label}`"),
        ),
        CheckOutcome::Skipped => ("was skipped", "fix the check before it".to_owned()),
        CheckOutcome::Pending | CheckOutcome::Passed => {
            let why = check.reason.clone().or_else(|| staleness(clause));
            let reason =
                because(format!("`{}` has no result that applies today", check.name), &why);
            return (reason, Some("run `cargo joulespec harvest`".to_owned()));
        }
    };
    (because(format!("`{}` {what}", check.name), &check.reason), Some(next))
}

fn for_counter(check: &CheckResult, counter: &CounterRun) -> Advice {
    let test = &check.name;
    let (what, next) = match (counter.outcome, counter.entered) {
        (CounterOutcome::Survived, Some(false)) => (
            format!("survived: `{test}` never enters the edited function"),
            "make the test reach that code, or edit code that it does reach",
        ),
        (CounterOutcome::Survived, _) => {
            (format!("survived: `{test}` passes with it"), "add an assertion that this edit breaks")
        }
        (outcome, _) => {
            let (what, next) = match outcome {
                CounterOutcome::Unbuildable => (
                    "does not compile",
                    "rewrite the edit so that it builds: a failed build shows nothing",
                ),
                CounterOutcome::Inapplicable => {
                    ("does not apply", "edit the code under test, as it is today")
                }
                CounterOutcome::Timeout => {
                    ("went over its limit", "choose an edit that makes the test fail, not hang")
                }
                CounterOutcome::Flaky => {
                    ("was not killed reliably", "make the test give the same result every time")
                }
                _ => ("gave no result", "choose an edit under which the test runs to a failure"),
            };
            (because(what.to_owned(), &counter.reason), next)
        }
    };
    (format!("`{}` {what}", counter.name), Some(next.to_owned()))
}

fn for_grade(clause: &ClauseResult) -> Advice {
    let add_check = || format!("add a [[check]] with clause = {:?} to harvest.toml", clause.label);
    let Some(witness) = clause.witnesses.first() else {
        let reason = staleness(clause).unwrap_or_else(|| "no check stands for it".to_owned());
        return (reason, Some(add_check()));
    };
    let carried = carried_by(clause);
    let (reason, next) = match witness.shortfall {
        Some(Shortfall::NoKill) if witness.means == Means::Packet => (
            format!("{carried}, but a stored packet runs none of the code"),
            "have a command print its fixture: packet = [\"cargo\", \"run\"]".to_owned(),
        ),
        Some(Shortfall::NoKill) => (
            format!("{carried}, but has never been seen to fail"),
            format!("add a [[check.counter]] that breaks the clause; `cargo joulespec suggest {}` finds some", argument(&clause.label)),
        ),
        Some(Shortfall::UnstatedAnchor) => (
            format!("{carried}, but its anchor is missing"),
            "set anchor = \"specification\", or \"state\" if its expected values come from the code".to_owned(),
        ),
        Some(Shortfall::NoSecondParty) => {
            (format!("{carried}, which also cited it or worked on it"), add_check())
        }
        Some(Shortfall::Uncovered) => {
            (format!("{carried}, but may be vacuous"), "give the proof a cover that it reaches".to_owned())
        }
        Some(Shortfall::NotCrossChecked | Shortfall::DependentCrossCheck) => (
            format!("{carried}, but no second party has read its statement against the clause"),
            format!("have another party run `cargo joulespec review {} --formalization`, then harvest", super::text::argument(&clause.label)),
        ),
        None if witness.grade >= Grade::E3 => {
            (format!("{carried}, which is no proof"), "add a proof that a second party cross-checks".to_owned())
        }
        None => (carried, add_check()),
    };
    (reason, Some(next))
}

fn for_attestation(clause: &ClauseResult) -> Advice {
    let (reason, next) = match clause.attestation {
        None => (
            "no work is on record, so no key is known to be independent of it",
            "record the implementer's work with `cargo joulespec work -- COMMAND`",
        ),
        Some(Attestation::A0) => (
            "only a key that did the work has reported on it",
            "have another party harvest and `export`, then `import` their bundle",
        ),
        Some(_) => (
            "no two parties have reported the same check on the same code",
            "have another party harvest this commit and `export`, then `import` their bundle",
        ),
    };
    (reason.to_owned(), Some(next.to_owned()))
}

fn carried_by(clause: &ClauseResult) -> String {
    let Some(witness) = clause.witnesses.first() else {
        return "nothing says that it was built".to_owned();
    };
    let Some(name) = &witness.check else {
        let verb = if witness.means == Means::Citation { "cited" } else { "reviewed" };
        let model = witness.model.as_ref().map(|model| format!("{model} for "));
        return format!("{verb} by {}{}", model.unwrap_or_default(), witness.signer.short());
    };
    let check = clause.checks.iter().find(|check| check.name == *name);
    let counters = check.into_iter().flat_map(|check| &check.counters);
    let kills: Vec<_> =
        counters.filter(|counter| counter.outcome == CounterOutcome::Killed).collect();
    let mut reason = match kills[..] {
        [] => format!("`{name}` passes"),
        [only] => format!("`{name}` killed `{}`", only.name),
        _ => format!("`{name}` killed {}", count(kills.len(), "counter-artifact")),
    };
    let disclosures: Vec<_> = kills.iter().filter_map(|kill| disclosure(kill)).collect();
    if let Some(first) = disclosures.first() {
        let which =
            if kills.len() == 1 { String::new() } else { format!("{} ", disclosures.len()) };
        reason.push_str(&format!(" ({which}{first})"));
    }
    if clause.anchor == Some(crate::standard::Anchor::State) {
        reason.push_str(" (anchored in the code's own state)");
    }
    reason
}

/// What makes a kill say less than a failed assertion would.
pub(super) fn disclosure(counter: &CounterRun) -> Option<String> {
    let own_panic =
        counter.own_panic.then(|| "only by a panic that the edit itself added".to_owned());
    own_panic.or(counter.signal.map(|signal| format!("by fatal signal {signal}")))
}

fn staleness(clause: &ClauseResult) -> Option<String> {
    let changed = &clause.stale_witnesses.first()?.changed;
    Some(match (changed.first(), changed.len()) {
        (None, _) => "its evidence is stale, as the tree has changed".to_owned(),
        (Some(path), 1) => format!("its evidence is stale, as {path} has changed"),
        (Some(path), all) => {
            format!(
                "its evidence is stale, as {path} and {} have changed",
                count(all - 1, "other file")
            )
        }
    })
}

fn because(what: String, why: &Option<String>) -> String {
    let adds_something = |why: &&String| !what.ends_with(why.trim_start_matches("it "));
    why.as_ref().filter(adds_something).map_or(what.clone(), |why| format!("{what}: {why}"))
}

/// What a flag means, and what clears it.
pub(super) fn for_flag(FlagResult { flag, clause, file, .. }: &FlagResult) -> (String, String) {
    let label = clause.as_ref().or(flag.label.as_ref());
    let prune = "run `cargo joulespec prune`";
    match (flag.kind, label) {
        (FlagKind::Unverifiable, _) => {
            let record = file.clone().unwrap_or_else(|| format!("record {}", flag.record.short()));
            let message = because(format!("{record} does not verify"), &flag.reason);
            (message, format!("restore it, or {prune} to delete it"))
        }
        (FlagKind::ForeignSpec, _) => {
            ("a witness names another specification".to_owned(), format!("{prune} to delete it"))
        }
        (FlagKind::Unbound, Some(label)) => (
            match clause {
                Some(_) => format!("a witness is of an earlier wording of {label}"),
                None => format!("a witness is of {label} as it is no longer stated"),
            },
            format!("if the change is meant, run `cargo joulespec accept {}`", argument(label)),
        ),
        (FlagKind::Unbound, None) => (
            "a witness is of a clause that was never stated".to_owned(),
            format!("{prune} to delete it"),
        ),
        (FlagKind::NonGoalWitnessed, _) => (
            "it is a non-goal, yet evidence says that it was built".to_owned(),
            format!("remove its check or make it a constraint; for a citation, {prune}"),
        ),
        (FlagKind::VacuousProof, _) => (
            "its proof has no satisfied cover, so it may hold of anything".to_owned(),
            "give the proof a cover that it reaches".to_owned(),
        ),
    }
}
