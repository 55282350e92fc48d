//! Narrows a document's clauses to those that the project answers for, and records how.

use std::collections::{BTreeMap, BTreeSet};

use super::outline::{Found, Section};
use super::prose::collapse;
use super::settings::{Duplicates, SpecConfig};
use crate::diagnostic::{Diagnostic, Place, nearest};
use crate::standard::{Exclusion, Scope};

/// How many unknown names get a suggestion, since each is compared with every clause.
const SUGGESTIONS: usize = 20;

type Placed = (Found, Place);

/// Removes what `spec` leaves out. A setting that matches nothing is a problem, since it would
/// otherwise narrow the scope in a way that nobody meant.
pub(super) fn apply(
    clauses: &mut Vec<Placed>,
    spec: &SpecConfig,
    problems: &mut Vec<Diagnostic>,
) -> Scope {
    problems.extend(unmatched(clauses, spec));
    let sections: BTreeSet<String> = spec.sections.iter().map(|(name, _)| key(name)).collect();
    clauses.retain(|(found, _)| {
        let is_selected = |name: String| sections.contains(&name);
        // A clause without a keyword has no level that could be left out.
        found.level.is_none_or(|level| spec.levels.is_empty() || spec.levels.contains(&level))
            && (sections.is_empty() || found.sections().flat_map(keys).any(is_selected))
    });
    let reasons: BTreeMap<_, _> = spec.exclude.iter().map(|e| (&e.label, &e.reason)).collect();
    let mut exclusions = exclude(clauses, |found| reasons.get(&found.label).map(|r| collapse(r)));
    match spec.duplicates {
        Duplicates::Refuse => {}
        Duplicates::Merge => exclusions.extend(merge(clauses)),
        Duplicates::Distinguish => distinguish(clauses),
    }
    Scope {
        sections: spec.sections.iter().map(|(name, _)| name.clone()).collect(),
        levels: spec.levels.iter().map(|level| level.name().to_owned()).collect(),
        exclusions,
    }
}

fn exclude(
    clauses: &mut Vec<Placed>,
    mut why: impl FnMut(&Found) -> Option<String>,
) -> Vec<Exclusion> {
    let mut exclusions = Vec::new();
    clauses.retain(|(found, _)| {
        let Some(reason) = why(found) else { return true };
        exclusions.push(Exclusion { label: found.label.clone(), reason });
        false
    });
    exclusions
}

fn merge(clauses: &mut Vec<Placed>) -> Vec<Exclusion> {
    let mut first = BTreeMap::new();
    exclude(clauses, |found| {
        let obligation = (found.kind, found.text.clone());
        let earlier = first.get(&obligation).map(|label| format!("repeats {label}"));
        first.entry(obligation).or_insert_with(|| found.label.clone());
        earlier
    })
}

/// Opens every repeated text with its headings and its turn under them. The first is not spared,
/// or deleting it would hand its evidence to the second.
fn distinguish(clauses: &mut [Placed]) {
    let mut repeats: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, (found, _)) in clauses.iter().enumerate() {
        repeats.entry((found.kind, found.text.clone())).or_default().push(index);
    }
    for indices in repeats.values().filter(|indices| indices.len() > 1) {
        let mut turns: BTreeMap<String, usize> = BTreeMap::new();
        for &index in indices {
            let (found, _) = &mut clauses[index];
            let mut headings: Vec<&str> = (found.sections())
                .map(
                    |section| if section.name.is_empty() { &*section.title } else { &section.name },
                )
                .collect();
            headings.reverse();
            let mut context = headings.join(" / ");
            let turn = turns.entry(context.clone()).or_default();
            *turn += 1;
            if *turn > 1 || context.is_empty() {
                context += &format!(" #{turn}");
            }
            found.text = format!("({}) {}", context.trim_start(), found.text);
        }
    }
}

fn unmatched(clauses: &[Placed], spec: &SpecConfig) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let mut report = |message, name: &str, place: &Place, known: &BTreeSet<String>, hint: &str| {
        if !known.contains(name) {
            let suggests = problems.len() < SUGGESTIONS;
            let near = nearest(name, known.iter().map(String::as_str).take_while(|_| suggests));
            let remedy = near.map_or(hint.to_owned(), |near| format!("did you mean `{near}`?"));
            problems.push(Diagnostic::new(message, place.clone()).remedy(remedy));
        }
    };
    if !spec.sections.is_empty() {
        let known = clauses.iter().flat_map(|(found, _)| found.sections().flat_map(keys)).collect();
        for (name, place) in &spec.sections {
            let message = format!("no clause lies in a section `{name}`");
            report(
                message,
                &key(name),
                place,
                &known,
                "give a heading's number or its whole title",
            );
        }
    }
    let known = clauses.iter().map(|(found, _)| found.label.clone()).collect();
    for exclusion in &spec.exclude {
        let message = format!("the excluded clause `{}` does not exist", exclusion.label);
        let hint = "correct the label, or remove the exclusion if its clause is gone";
        report(message, &exclusion.label, &exclusion.place, &known, hint);
    }
    problems
}

/// The names by which `sections` can select a section.
fn keys(section: &Section) -> impl Iterator<Item = String> {
    [&section.title, &section.name].into_iter().chain(&section.number).map(|name| key(name))
}

fn key(name: &str) -> String {
    collapse(name.trim_start_matches(['§', '#']).trim_end_matches('.')).to_lowercase()
}
