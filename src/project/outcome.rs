//! Adds to a verdict's report what only the project knows: declared checks, places, rewordings.

use std::collections::{BTreeMap, HashMap};

use super::{Evidence, Session};
use crate::diagnostic::Place;
use crate::lock::Binding;
use crate::mapping::Check;
use crate::report::{CheckResult, Gate, Location, Report};
use crate::standard::{
    Address, CheckOutcome, ClauseVerdict, CounterOutcome, CounterRun, Means, PublicKey, Verdict,
};

impl Evidence {
    /// The report of a verdict on this evidence. `observed` holds what has just been run, by the
    /// position of its check; every other check is shown as the records have it.
    pub fn report(
        &self,
        session: &Session,
        verdict: &Verdict,
        mut observed: BTreeMap<usize, CheckResult>,
        gate: &Gate,
    ) -> Report {
        let mut report = Report::derive(&self.inputs, verdict);
        report.shelved = Some(self.stock.shelved_witnesses()).filter(|&shelved| shelved > 0);
        let criteria = &session.project.extracted.criteria;
        for (clause, located) in report.clauses.iter_mut().zip(&session.project.extracted.clauses) {
            clause.location = Some(location(&located.place));
            clause.priority = criteria.get(&clause.label).and_then(|it| it.priority.clone());
            clause.checks.clear();
        }

        let unaccepted = &session.reconciled.unaccepted;
        let positions: HashMap<_, _> = session.revision().obligations().iter().zip(0..).collect();
        let mut heirs: BTreeMap<Address, usize> = unaccepted
            .iter()
            .filter_map(|(key, old)| Some((*key, positions[&old.heir?])))
            .collect();
        for (obligation, &heir) in &heirs {
            report.clauses[heir].was = Some(unaccepted[obligation].clause.clone());
        }
        let checks = session.project.config.checks.iter().zip(&session.reconciled.bindings);
        for (at, (check, binding)) in checks.enumerate() {
            let (clause, result) = match *binding {
                Binding::Accepted(clause) => {
                    let mapping = session.declared[at].declaration;
                    let recorded =
                        || on_record(check, mapping, &verdict.clauses[clause], session.key);
                    (clause, observed.remove(&at).unwrap_or_else(recorded))
                }
                Binding::Suspect { clause, was } => {
                    heirs.entry(was).or_insert(clause);
                    let stated = || Some(&session.revision().clauses()[*positions.get(&was)?]);
                    let was = unaccepted.get(&was).map(|old| &old.clause).or_else(stated);
                    report.clauses[clause].was = was.cloned();
                    (clause, CheckResult::new(check.name(), CheckOutcome::Suspect))
                }
                Binding::Orphaned(_) | Binding::Unknown => continue,
            };
            report.clauses[clause].checks.push(as_declared(result, check));
        }

        for clause in &mut report.clauses {
            mark_skipped(&mut clause.checks, criteria.contains_key(&clause.label));
        }

        for flag in &mut report.flags {
            if let Some((obligation, old)) =
                flag.flag.obligation.and_then(|it| unaccepted.get_key_value(&it))
            {
                flag.flag.label = Some(old.clause.label.clone());
                flag.clause = heirs.get(obligation).map(|&heir| report.clauses[heir].label.clone());
            }
            flag.file = flag.flag.position.map(|position| {
                let path = &self.stock.files[position].path;
                path.strip_prefix(&session.project.home.dir).unwrap_or(path).display().to_string()
            });
        }
        report.conclude(gate);
        report
    }
}

/// What the records say of a check. The user's own witness speaks before another key's.
fn on_record(
    check: &Check,
    mapping: Address,
    clause: &ClauseVerdict,
    key: Option<PublicKey>,
) -> CheckResult {
    let setbacks = clause.setbacks.iter().filter(|open| open.setback.mapping == mapping);
    if let Some(open) = setbacks.min_by_key(|open| !open.applies) {
        return CheckResult::set_back(open);
    }
    let passes = clause.counted.iter().filter_map(|counted| {
        Some((counted, counted.witness.evidence.check().filter(|run| run.mapping == mapping)?))
    });
    match passes.min_by_key(|(counted, _)| Some(counted.witness.author) != key) {
        Some((counted, run)) => CheckResult::on_record(run, counted.address),
        None => CheckResult {
            reason: clause
                .setbacks
                .first()
                .map(|open| format!("`{}` has to pass too", open.setback.check)),
            ..CheckResult::new(check.name(), CheckOutcome::Pending)
        },
    }
}

/// A check that waits behind one which did not pass was skipped, though no record says so.
fn mark_skipped(checks: &mut [CheckResult], ordered: bool) {
    use CheckOutcome::{Passed, Pending, Skipped, Suspect};
    let is_judge = |check: &CheckResult| check.means == Some(Means::Judge);
    let stumbled =
        |it: &CheckResult| !is_judge(it) && !matches!(it.outcome, Passed | Pending | Suspect);
    let Some(first) = checks.iter().position(stumbled) else { return };
    for (at, check) in checks.iter_mut().enumerate() {
        if check.outcome == Pending && (is_judge(check) || ordered && at > first) {
            check.outcome = Skipped;
        }
    }
}

fn as_declared(mut result: CheckResult, check: &Check) -> CheckResult {
    result.location = Some(location(&check.place));
    result.means = Some(check.means());
    result.anchor = Some(check.anchor);
    let untried = check.counters.iter().skip(result.counters.len());
    result
        .counters
        .extend(untried.map(|counter| CounterRun::new(&counter.name, CounterOutcome::NotRun)));
    result
}

fn location(place: &Place) -> Location {
    Location { file: place.file.clone(), line: place.line }
}
