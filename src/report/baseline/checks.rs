//! Changes to what holds one clause: its checks and their counter-artifacts.
//!
//! Losing one that gave an answer, whichever answer, fails the gate. Mending one that never gave
//! any is only listed.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use super::{Change, ChangeKind};
use crate::mapping::{Check, Counter, CounterForm};
use crate::report::{CheckResult, ClauseResult};
use crate::standard::{Address, Anchor, CheckOutcome, CounterOutcome, CounterRun};

/// `mappings` are the addresses of the clause's declarations in the baseline.
pub(super) fn changes(
    was: &ClauseResult,
    now: &ClauseResult,
    declared: &[&Check],
    mappings: Option<&HashSet<Address>>,
) -> Vec<Change> {
    let accepted: Vec<_> =
        now.checks.iter().filter(|it| it.outcome != CheckOutcome::Suspect).collect();
    let mut pairing = Pairing::new(was.checks.iter().collect(), accepted);
    pairing.by(|check| Some((&check.name, check.target.as_ref()?)));
    pairing.by(|check| Some(&check.name));
    let mut newcomers = pairing.newcomers().into_iter();

    let mut changes = Vec::new();
    for (old, partner) in pairing.old.iter().zip(&pairing.partners) {
        let name = &old.name;
        let answered = matches!(
            old.outcome,
            CheckOutcome::Passed | CheckOutcome::Failed | CheckOutcome::Flaky
        );
        let change =
            |kind, message| Change { blocks: answered, ..Change::new(kind, None, message) };
        match *partner {
            Some(at) => changes.extend(
                Pair { old, new: pairing.new[at], declared: declared[at], mappings }.changes(),
            ),
            None => changes.push(match newcomers.next() {
                Some(new) => change(
                    ChangeKind::CheckSwapped,
                    format!("`{name}` was swapped for `{}`", new.name),
                ),
                None => {
                    change(ChangeKind::CheckDropped, format!("`{name}` no longer stands for it"))
                }
            }),
        }
    }
    // A bundle names only the checks that left a record.
    let dropped = changes.iter().filter(|change| change.kind == ChangeKind::CheckDropped).count();
    if mappings.is_some_and(|mappings| mappings.len() > declared.len() + dropped) {
        let message = "a check of which the baseline has no result no longer stands for it";
        changes.push(Change::new(ChangeKind::CheckDropped, None, message.to_owned()));
    }
    changes.into_iter().map(|change| Change { clause: Some(now.label.clone()), ..change }).collect()
}

/// One check, then and now.
struct Pair<'a> {
    old: &'a CheckResult,
    new: &'a CheckResult,
    declared: &'a Check,
    mappings: Option<&'a HashSet<Address>>,
}

impl Pair<'_> {
    fn changes(&self) -> Vec<Change> {
        let Self { old, new, .. } = *self;
        let name = &old.name;
        let mut counters =
            Pairing::new(old.counters.iter().collect(), new.counters.iter().collect());
        counters.by(|counter| Some((&counter.name, edit(counter)?)));
        counters.by(edit);
        counters.by(|counter| Some(&counter.name));
        let only_grew = self.only_grew(&counters);

        let mut changes = self.of_counters(&counters, only_grew);
        let swapped = |message| Change::new(ChangeKind::CheckSwapped, None, message);
        if !only_grew && changes.iter().all(|change| change.kind == ChangeKind::Worse) {
            let blocks = matches!(
                old.outcome,
                CheckOutcome::Passed | CheckOutcome::Failed | CheckOutcome::Flaky
            );
            changes.push(Change { blocks, ..swapped(format!("`{name}` is declared differently")) });
        }
        if let (Some(was @ (Anchor::State | Anchor::Specification)), Some(now)) =
            (old.anchor, new.anchor)
            && was != now
        {
            changes.push(swapped(format!("the anchor of `{name}` went from {was} to {now}")));
        }
        if old.outcome == CheckOutcome::Passed && new.outcome != CheckOutcome::Passed {
            let message = format!("`{name}` passed, and is now {}", new.outcome);
            changes.push(Change::new(ChangeKind::Worse, None, message));
        }
        changes
    }

    /// Whether the declaration is the baseline's, once the counter-artifacts that were added,
    /// renamed or moved since, and the anchor, are put back.
    fn only_grew(&self, counters: &Pairing<'_, CounterRun>) -> bool {
        let Some(mappings) = self.mappings else { return true };
        let restored = counters.old.iter().zip(&counters.partners).filter_map(|(old, partner)| {
            Some(Counter {
                name: old.name.clone(),
                ..self.declared.counters.get((*partner)?)?.clone()
            })
        });
        let anchor = self.old.anchor.unwrap_or(self.declared.anchor);
        let restored = Check { counters: restored.collect(), anchor, ..self.declared.clone() };
        mappings.contains(&self.declared.address()) || mappings.contains(&restored.address())
    }

    fn of_counters(&self, counters: &Pairing<'_, CounterRun>, only_grew: bool) -> Vec<Change> {
        let mut newcomers = counters.newcomers().into_iter();
        let mut changes = Vec::new();
        for (old, &partner) in counters.old.iter().zip(&counters.partners) {
            let name = &old.name;
            let lost = |kind, message, new: Option<&CounterRun>| Change {
                before: edit(old),
                after: new.and_then(edit),
                blocks: matches!(old.outcome, CounterOutcome::Killed | CounterOutcome::Survived),
                ..Change::new(kind, None, message)
            };
            let Some(at) = partner else {
                let new = newcomers.next();
                changes.push(match new {
                    Some(it) => lost(
                        ChangeKind::CounterSwapped,
                        format!("`{name}` was swapped for `{}`", it.name),
                        new,
                    ),
                    None => lost(
                        ChangeKind::CounterDropped,
                        format!("`{name}` is no longer tried"),
                        None,
                    ),
                });
                continue;
            };
            let new = counters.new[at];
            // One declaration makes another diff of other code, but a patch is declared by its path alone.
            let form = self.declared.counters.get(at).map(|counter| &counter.form);
            let is_pinned = only_grew
                && self.mappings.is_some()
                && !matches!(form, Some(CounterForm::Patch(_)));
            if !is_pinned && new.diff.is_some() && edit(old) != edit(new) {
                changes.push(lost(
                    ChangeKind::CounterSwapped,
                    format!("`{name}` is now another edit"),
                    Some(new),
                ));
            }
            let (was_killed, is_killed) =
                [old, &new].map(|it| it.outcome == CounterOutcome::Killed).into();
            if was_killed && !is_killed && self.new.outcome == CheckOutcome::Passed {
                let message = format!("`{name}` was killed, and is now {}", new.outcome);
                changes.push(Change::new(ChangeKind::Worse, None, message));
            }
        }
        changes
    }
}

/// The files and lines that an edit changes, without the places, context and indentation that
/// move with the code around them.
fn edit(counter: &CounterRun) -> Option<String> {
    let lines = counter.diff.as_ref()?.lines().filter(|line| !line.starts_with("--- "));
    let changed = lines.filter_map(|line| match line.strip_prefix("+++ ") {
        Some(file) => Some(format!("in {}", file.strip_prefix("b/").unwrap_or(file))),
        None => line.starts_with(['+', '-']).then(|| {
            format!(
                "{} {}",
                if line.starts_with('+') { "adds" } else { "removes" },
                line[1..].trim()
            )
        }),
    });
    Some(changed.collect::<Vec<_>>().join("\n"))
}

/// Matches earlier things with today's, one to one, by keys that are tried in turn.
struct Pairing<'a, T> {
    old: Vec<&'a T>,
    new: Vec<&'a T>,
    /// For each of `old`, a position in `new`.
    partners: Vec<Option<usize>>,
}

impl<'a, T> Pairing<'a, T> {
    fn new(old: Vec<&'a T>, new: Vec<&'a T>) -> Self {
        Self { partners: vec![None; old.len()], old, new }
    }

    fn by<K: Hash + Eq>(&mut self, key: impl Fn(&'a T) -> Option<K>) {
        let mut free = HashMap::<_, VecDeque<_>>::new();
        for (at, key) in self.unpaired().into_iter().filter_map(|at| Some((at, key(self.new[at])?)))
        {
            free.entry(key).or_default().push_back(at);
        }
        for (old, partner) in self.old.iter().zip(&mut self.partners) {
            *partner = partner.or_else(|| free.get_mut(&key(old)?)?.pop_front());
        }
    }

    fn unpaired(&self) -> Vec<usize> {
        let taken: HashSet<_> = self.partners.iter().flatten().collect();
        (0..self.new.len()).filter(|at| !taken.contains(at)).collect()
    }

    fn newcomers(&self) -> Vec<&'a T> {
        self.unpaired().into_iter().map(|at| self.new[at]).collect()
    }
}
