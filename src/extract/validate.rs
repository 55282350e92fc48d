//! Gives places and remedies to what makes a specification invalid (§2.1, §2.2).

use super::{Convention, Located, SpecConfig};
use crate::diagnostic::Diagnostic;
use crate::standard::{Specification, SpecificationError};

pub(super) fn problems(intent: &str, located: &[Located], spec: &SpecConfig) -> Vec<Diagnostic> {
    let clauses: Vec<_> = located.iter().map(|located| located.clause.clone()).collect();
    let place = |index: usize| located.get(index).map_or(&spec.place, |at| &at.place).clone();
    let diagnose = |problem: SpecificationError| match &problem {
        SpecificationError::DuplicateLabel { first, second, label } => {
            let (first, second) = (place(*first), place(*second));
            let mut remedy =
                "give one of them another label; relabelling loses no evidence".to_owned();
            if first.file != second.file {
                remedy += "\nor set `prefix-labels = true` under `[spec]`, \
                           which puts each file's name before its labels";
            }
            Diagnostic::new(format!("two clauses are labelled `{label}`"), second)
                .also(first, "first used here")
                .remedy(remedy)
        }
        SpecificationError::DuplicateObligation { first, second, first_label, second_label } => {
            let labels = format!("`{first_label}` and `{second_label}`");
            Diagnostic::new(format!("clauses {labels} state the same obligation"), place(*second))
                .also(place(*first), "first stated here")
                .remedy(duplicate_remedy(first_label, second_label, spec.convention))
        }
        SpecificationError::EmptyClause { index, label } => {
            Diagnostic::new(format!("clause `{label}` has no text"), place(*index))
                .remedy("write what is owed after the label, or remove the label")
        }
        SpecificationError::EmptyLabel { index } => {
            Diagnostic::new(problem.to_string(), place(*index)).remedy("give it one")
        }
        SpecificationError::EmptyIntent => Diagnostic::new(problem.to_string(), place(0))
            .remedy("open it with a title or a paragraph, or set `intent` under `[spec]`"),
        SpecificationError::NoClauses => {
            Diagnostic::new("`[spec]` leaves no clauses in scope", spec.place.clone())
                .remedy("widen `sections` or `levels`, or exclude less")
        }
    };
    Specification::problems(intent, &clauses).into_iter().map(diagnose).collect()
}

fn duplicate_remedy(first: &str, second: &str, convention: Convention) -> String {
    let reword = "evidence for one would count for both: reword or remove one";
    // Whoever writes labels by hand can edit the document; other documents are often not theirs.
    if matches!(convention, Convention::Labelled | Convention::Criterion) {
        return format!("{reword}, or set `duplicates = \"merge\"` under `[spec]`");
    }
    let quoted = |text: &str| toml_edit::Value::from(text).to_string();
    format!(
        "{reword}, or set one of these under `[spec]`:\n\
         duplicates = \"distinguish\"  # each stays owed, under its own headings\n\
         duplicates = \"merge\"        # the first stands for all\n\
         exclude.{} = {}",
        toml_edit::Key::new(second),
        quoted(&format!("repeats {first}")),
    )
}
