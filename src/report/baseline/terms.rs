//! Changes to what is asked: the clauses, the scope, the bar and whose word counts.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Change, ChangeKind};
use crate::report::{Keys, Report, facts};
use crate::standard::{Clause, Drift, Scope};

pub(super) fn changes(old: &Report, new: &Report, drift: Drift) -> Vec<Change> {
    let mut changes = clauses(&old.scope, new, drift);
    changes.extend(narrowing(&old.scope, &new.scope));
    let (was, now) = (old.bar, new.bar);
    if now.grade < was.grade || now.attestation < was.attestation {
        let (from, to) = [was, now].map(|bar| format!("{} {}", bar.grade, bar.attestation)).into();
        let message = format!("the bar was lowered from {from} to {to}");
        changes.push(Change::new(ChangeKind::BarLowered, None, message));
    }
    let widenings = widenings(&old.keys, &new.keys).into_iter();
    changes.extend(widenings.map(|message| Change::new(ChangeKind::TrustWidened, None, message)));
    changes.extend(flags(old, new));
    changes
}

fn clauses(old: &Scope, new: &Report, drift: Drift) -> Vec<Change> {
    let known: HashSet<_> = old.exclusions.iter().map(|exclusion| &exclusion.label).collect();
    let removed: HashMap<_, _> =
        drift.removed.iter().map(|clause| (&clause.label, clause)).collect();
    // An old exclusion hides a clause too, once that clause is given its label: it shows as removed.
    let excluded: Vec<_> =
        new.scope.exclusions.iter().filter(|it| !known.contains(&it.label)).collect();
    let accounted: HashSet<_> = excluded.iter().map(|exclusion| &exclusion.label).collect();
    let change =
        |kind, label: &str, message: &str| Change::new(kind, Some(label), message.to_owned());

    let mut changes = Vec::new();
    for exclusion in excluded {
        let message = format!("it is now left out, because: {}", exclusion.reason);
        let before = removed.get(&exclusion.label).map(|clause| clause.text.clone());
        changes.push(Change { before, ..change(ChangeKind::Excluded, &exclusion.label, &message) });
    }
    for Clause { label, kind, text } in
        drift.removed.iter().filter(|it| !accounted.contains(&it.label))
    {
        let message = format!("this {kind} is no longer among the clauses");
        changes.push(Change {
            before: Some(text.clone()),
            ..change(ChangeKind::Removed, label, &message)
        });
    }
    for crate::standard::Change { before, after } in drift.reworded {
        let message = match before.kind == after.kind {
            true => "it has another wording".to_owned(),
            false => format!("it was a {}, and is now a {}", before.kind, after.kind),
        };
        let reworded = change(ChangeKind::Reworded, &after.label, &message);
        changes.push(Change { before: Some(before.text), after: Some(after.text), ..reworded });
    }
    let added: HashSet<_> = drift.added.iter().map(|clause| &clause.label).collect();
    for clause in new.clauses.iter().filter(|clause| added.contains(&clause.label)) {
        let message = format!("it is new: {} ({})", facts::answer(clause), facts::rung(clause));
        changes
            .push(Change { blocks: false, ..change(ChangeKind::Added, &clause.label, &message) });
    }
    changes
}

fn narrowing(old: &Scope, new: &Scope) -> impl Iterator<Item = Change> {
    let selections =
        [("sections", &old.sections, &new.sections), ("levels", &old.levels, &new.levels)];
    selections.into_iter().filter_map(|(noun, was, now)| {
        let kept: HashSet<_> = now.iter().collect();
        let narrower =
            !now.is_empty() && (was.is_empty() || was.iter().any(|it| !kept.contains(it)));
        let message = format!("the scope was narrowed to the {noun} {}", now.join(", "));
        narrower.then(|| Change::new(ChangeKind::Excluded, None, message))
    })
}

fn widenings(old: &Keys, new: &Keys) -> Vec<String> {
    let mut widenings = Vec::new();
    if !old.trusted.is_empty() {
        let gone = "the trust list is gone, so every key counts";
        widenings.extend(new.trusted.is_empty().then(|| gone.to_owned()));
        let gained = new.trusted.difference(&old.trusted);
        widenings.extend(gained.map(|key| format!("`{key}` was added to the trust list")));
    }
    for party in &old.same_party {
        if party.len() > 1 && !new.same_party.iter().any(|group| party.is_subset(group)) {
            let keys: Vec<_> = party.iter().map(|key| format!("`{}`", key.short())).collect();
            widenings.push(format!("{} are no longer named as one party", keys.join(", ")));
        }
    }
    widenings
}

/// Flags are matched by what they are about, since each harvest signs records of its own.
fn flags(old: &Report, new: &Report) -> Vec<Change> {
    let about = |flag: &crate::standard::Flag| (flag.kind, flag.obligation.unwrap_or(flag.record));
    let mut seen: BTreeSet<_> = old.flags.iter().map(|flag| about(&flag.flag)).collect();
    let unselected = new.clauses.iter().filter(|clause| clause.unselected);
    let unselected: HashSet<_> = unselected.map(|clause| &clause.label).collect();
    let selected =
        new.flags.iter().filter(|it| it.clause.as_ref().is_none_or(|it| !unselected.contains(it)));
    let raised = selected.filter(|flag| seen.insert(about(&flag.flag)));
    raised
        .map(|flag| {
            let message = format!("{}: {}", flag.message, flag.next);
            Change::new(ChangeKind::Flagged, flag.clause.as_deref(), message)
        })
        .collect()
}
