//! Finds what would make a specification invalid (§2.1, §2.2), while places are still known.

use std::collections::BTreeMap;

use super::Located;
use crate::diagnostic::Diagnostic;

pub(super) fn problems(clauses: &[Located]) -> Vec<Diagnostic> {
    let (mut labels, mut obligations) = (BTreeMap::new(), BTreeMap::new());
    let mut problems = Vec::new();
    for located @ Located { clause, place } in clauses {
        let label = &clause.label;
        let first: &Located = labels.entry(label).or_insert(located);
        if !std::ptr::eq(first, located) {
            problems.push(
                Diagnostic::new(format!("two clauses are labelled `{label}`"), place.clone())
                    .also(first.place.clone(), "first used here")
                    .remedy("give one of them another label; relabelling loses no evidence"),
            );
        }
        let first: &Located = obligations.entry((clause.kind, &clause.text)).or_insert(located);
        if clause.text.is_empty() {
            problems.push(
                Diagnostic::new(format!("clause `{label}` has no text"), place.clone())
                    .remedy("write what is owed after the label, or remove the label"),
            );
        } else if !std::ptr::eq(first, located) {
            let earlier = &first.clause.label;
            let message = format!("clauses `{earlier}` and `{label}` state the same obligation");
            problems.push(
                Diagnostic::new(message, place.clone())
                    .also(first.place.clone(), "first stated here")
                    .remedy("evidence for one would count for both: remove one, or reword it"),
            );
        }
    }
    problems
}
