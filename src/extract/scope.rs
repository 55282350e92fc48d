//! Narrows a document's clauses to those that the project answers for, and records how.

use std::collections::{BTreeMap, BTreeSet};

use super::outline::{Found, Section};
use super::prose::collapse;
use super::settings::{Duplicates, SpecConfig};
use crate::diagnostic::{Diagnostic, Place, nearest};
use crate::standard::Clause;

/// How many unknown names get a suggestion, since each is compared with every clause.
const SUGGESTIONS: usize = 20;

/// How the document's clauses were narrowed. The default is the whole document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// The selected sections, as written; empty for all.
    pub sections: Vec<String>,
    /// The selected levels, strongest first; empty for all.
    pub levels: Vec<String>,
    /// The clauses that were left out by name, then those merged into an earlier duplicate.
    pub excluded: Vec<Excluded>,
    /// How many clauses lie outside the selected sections and levels.
    pub unselected: usize,
}

/// A clause that `[spec]` leaves out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excluded {
    /// The clause.
    pub clause: Clause,
    /// Why.
    pub reason: String,
}

type Placed = (Found, Place);

/// Removes what `spec` leaves out. A setting that matches nothing is a problem, since it would
/// otherwise narrow the scope in a way that nobody meant.
pub(super) fn apply(
    clauses: &mut Vec<Placed>,
    spec: &SpecConfig,
    problems: &mut Vec<Diagnostic>,
) -> Scope {
    problems.extend(unmatched(clauses, spec));
    let total = clauses.len();
    let sections: BTreeSet<String> = spec.sections.iter().map(|(name, _)| key(name)).collect();
    clauses.retain(|(found, _)| {
        let is_selected = |name: String| sections.contains(&name);
        // A clause without a keyword has no level that could be left out.
        found.level.is_none_or(|level| spec.levels.is_empty() || spec.levels.contains(&level))
            && (sections.is_empty() || found.sections().flat_map(keys).any(is_selected))
    });
    let mut scope = Scope {
        sections: spec.sections.iter().map(|(name, _)| name.clone()).collect(),
        levels: spec.levels.iter().map(|level| level.name().to_owned()).collect(),
        excluded: Vec::new(),
        unselected: total - clauses.len(),
    };
    let reasons: BTreeMap<_, _> = spec.exclude.iter().map(|e| (&e.label, &e.reason)).collect();
    scope.exclude(clauses, |found| reasons.get(&found.label).map(|reason| collapse(reason)));
    if spec.duplicates == Duplicates::Distinguish {
        distinguish(clauses);
    }
    if spec.duplicates != Duplicates::Refuse {
        let mut first = BTreeMap::new();
        scope.exclude(clauses, |found| {
            let obligation = (found.kind, found.text.clone());
            let earlier = first.get(&obligation).map(|label| format!("repeats {label}"));
            first.entry(obligation).or_insert_with(|| found.label.clone());
            earlier
        });
    }
    scope
}

impl Scope {
    fn exclude(
        &mut self,
        clauses: &mut Vec<Placed>,
        mut why: impl FnMut(&Found) -> Option<String>,
    ) {
        clauses.retain(|(found, _)| {
            let Some(reason) = why(found) else { return true };
            let clause = Clause::new(&found.label, found.kind, &found.text);
            self.excluded.push(Excluded { clause, reason });
            false
        });
    }
}

/// Opens every repeated text with its headings. The first of them is not spared, or deleting it
/// would hand its evidence to the second.
fn distinguish(clauses: &mut [Placed]) {
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for (found, _) in clauses.iter() {
        *counts.entry((found.kind, found.text.clone())).or_default() += 1;
    }
    for (found, _) in clauses {
        if counts[&(found.kind, found.text.clone())] > 1 && found.section.is_some() {
            let named =
                found.sections().map(|s| if s.name.is_empty() { &*s.title } else { &s.name });
            let mut path: Vec<&str> = named.collect();
            path.reverse();
            found.text = format!("({}) {}", path.join(" / "), found.text);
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
