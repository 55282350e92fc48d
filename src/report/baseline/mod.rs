//! The gate for a project that does not conform yet: nothing may be worse than in an earlier bundle.
//!
//! Whatever makes a result look better without making the code better fails it too, until a person
//! allows that change.

mod change;
mod checks;
mod terms;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::{self, Display, Formatter};

use serde::Serialize;

pub use change::{Allowance, Change, ChangeKind};

use super::text::{BAD, GOOD, HINT, NAME, WEAK, argument, count, inert, quoted};
use super::{ClauseResult, Report, facts};
use crate::mapping::Check;
use crate::standard::{
    Address, Attestation, Drift, Grade, Inputs, PublicKey, Specification, Verdict,
};

/// What an earlier bundle established.
#[derive(Clone, Debug)]
pub struct Baseline {
    report: Report,
    specification: Specification,
    /// For each obligation, the addresses of its checks' declarations, where the bundle lists them.
    mappings: Option<HashMap<Address, HashSet<Address>>>,
    signer: PublicKey,
}

/// What is compared with a baseline.
pub struct Today<'a> {
    /// With every clause, selected or not.
    pub report: &'a Report,
    /// The clauses.
    pub specification: &'a Specification,
    /// For each clause, the checks that were accepted for it, in the report's order.
    pub checks: Vec<Vec<&'a Check>>,
}

/// How today differs from a baseline. It displays with colours.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Comparison {
    /// No change fails the gate.
    pub passed: bool,
    /// Who sealed the baseline.
    pub signer: PublicKey,
    /// Its revision.
    pub spec: Address,
    /// Its artifact state.
    pub artifact: Address,
    /// Those that fail the gate first.
    pub changes: Vec<Change>,
}

impl Baseline {
    /// From the inputs, the verdict and the signer of a bundle that verified.
    pub fn new(inputs: &Inputs, verdict: &Verdict, signer: PublicKey) -> Self {
        let mappings = inputs.context.mappings.as_ref().map(|pairs| {
            let mut mappings = HashMap::<_, HashSet<_>>::new();
            for &(obligation, mapping) in pairs {
                mappings.entry(obligation).or_default().insert(mapping);
            }
            mappings
        });
        let specification = Specification::clone(&inputs.spec);
        Self { report: Report::derive(inputs, verdict), specification, mappings, signer }
    }

    /// Whether no clause has a grade to lose, as when it was exported before a harvest.
    pub fn is_ungraded(&self) -> bool {
        self.report.clauses.iter().all(|clause| clause.grade.is_none())
    }

    /// Clauses are matched by obligation, so relabelling and reordering change nothing.
    pub fn compare(&self, today: &Today<'_>, allowances: &[Allowance]) -> Comparison {
        let (old, new) = (&self.report, today.report);
        let mut changes =
            terms::changes(old, new, Drift::between(&self.specification, today.specification));
        let before: HashMap<_, _> = old.clauses.iter().map(|it| (it.obligation, it)).collect();
        for (now, declared) in
            new.clauses.iter().zip(&today.checks).filter(|(it, _)| !it.unselected)
        {
            let Some(was) = before.get(&now.obligation) else { continue };
            let mappings = self.mappings.as_ref().and_then(|all| all.get(&now.obligation));
            let mut of_checks = checks::changes(was, now, declared, mappings);
            let moved = standing(was, now);
            // A fallen grade comes with its reason, which is the check or edit that did it.
            if moved.as_ref().is_some_and(|change| change.kind == ChangeKind::Worse) {
                of_checks.retain(|change| change.kind != ChangeKind::Worse);
            }
            changes.extend(moved.into_iter().chain(attestation(was, now)).chain(of_checks));
        }
        changes.extend(self.new_signers(new));

        let allowances: HashSet<_> = allowances.iter().collect();
        for change in changes.iter_mut().filter(|change| change.blocks) {
            let allows = |clause| allowances.contains(&Allowance { kind: change.kind, clause });
            change.allowed = allows(None) || allows(change.clause.clone());
            change.blocks = !change.allowed;
        }
        changes.sort_by_key(|change| (!change.blocks, change.kind));
        let passed = changes.iter().all(|change| !change.blocks);
        Comparison { passed, signer: self.signer, spec: old.spec, artifact: old.artifact, changes }
    }

    fn new_signers(&self, today: &Report) -> impl Iterator<Item = Change> {
        let keys = &self.report.keys;
        let carriers = today.clauses.iter().filter_map(|clause| clause.witnesses.first());
        let is_new = |key: &PublicKey| {
            ![Some(self.signer), today.keys.running].contains(&Some(*key))
                && !keys.witnesses.contains(key)
                && !keys.trusted.contains(key)
        };
        let strangers: BTreeSet<_> =
            carriers.map(|witness| witness.signer).filter(is_new).collect();
        strangers.into_iter().map(|key| {
            let message = format!("a grade rests on `{key}`, which the baseline does not know");
            Change { blocks: false, ..Change::new(ChangeKind::NewSigner, None, message) }
        })
    }
}

fn standing(was: &ClauseResult, now: &ClauseResult) -> Option<Change> {
    let name = |grade: Option<Grade>| facts::grade(grade, None);
    let moved = format!("from {} to {}", name(was.grade), name(now.grade));
    let change = |kind, message| Change::new(kind, Some(&now.label), message);
    match now.grade.cmp(&was.grade) {
        std::cmp::Ordering::Less => {
            Some(change(ChangeKind::Worse, format!("{moved}: {}", now.reason)))
        }
        std::cmp::Ordering::Equal => None,
        std::cmp::Ordering::Greater => {
            Some(Change { blocks: false, ..change(ChangeKind::Better, moved) })
        }
    }
}

fn attestation(was: &ClauseResult, now: &ClauseResult) -> Option<Change> {
    // An absent attestation satisfies A0, here as at the bar.
    let [old, new] = [was, now].map(|clause| clause.attestation.unwrap_or(Attestation::A0));
    let message = format!("it was {old} {}, and no longer reaches that", old.name());
    (new < old && now.grade.is_some())
        .then(|| Change::new(ChangeKind::LessAttested, Some(&now.label), message))
}

impl Report {
    /// What exit status 0 stands for: the baseline's gate if there is one, else [`passed`](Self::passed).
    pub fn gate_passed(&self) -> bool {
        self.baseline.as_ref().map_or(self.passed, |comparison| comparison.passed)
    }
}

impl Comparison {
    /// The outcome in one line.
    pub fn headline(&self) -> String {
        let tally =
            |counts: fn(&Change) -> bool| self.changes.iter().filter(|it| counts(it)).count();
        match (tally(|change| change.blocks), tally(|change| change.allowed)) {
            (0, 0) => "Baseline gate passed: no clause got worse".to_owned(),
            (0, allowed) => {
                format!("Baseline gate passed, with {}", count(allowed, "allowed change"))
            }
            (blocking, _) => format!("Baseline gate failed, on {}", count(blocking, "change")),
        }
    }
}

impl Display for Comparison {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for change in &self.changes {
            let (style, word) = match change {
                Change { blocks: true, .. } => (BAD, "Blocks"),
                Change { kind: ChangeKind::Better, .. } => (GOOD, "Changed"),
                _ => (WEAK, "Changed"),
            };
            let (title, message) = (inert(&change.title()), inert(&change.message));
            writeln!(out, "{style}{word:>12}{style:#} {NAME}{title}{NAME:#}: {message}")?;
            if let Some(excerpt) = change.excerpt() {
                out.write_str(&quoted(&excerpt.text, 13, 20, true))?;
            }
            if change.blocks && change.kind > ChangeKind::Flagged {
                let allowance = Allowance { kind: change.kind, clause: change.clause.clone() };
                let allow = inert(&argument(&allowance.to_string()));
                writeln!(
                    out,
                    "{:13}{HINT}next{HINT:#}: undo it, or have a person approve it with `--allow {allow}`",
                    ""
                )?;
            }
        }
        let style = if self.passed { GOOD } else { BAD };
        let (headline, signer) = (self.headline(), self.signer.short());
        writeln!(
            out,
            "{NAME}{:>12}{NAME:#} {style}{headline}{style:#} (sealed by {signer})",
            "Gate"
        )
    }
}
