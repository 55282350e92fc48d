//! Specifications that hold together, and their signed revisions (§2.2, §2.3).

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Address, Clause, Document, Signed};

/// A specification signed by its author. Only a revision has an address.
pub type Revision = Signed<Specification>;

/// An intent and ordered clauses, with unique labels and distinct obligations.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unvalidated")]
pub struct Specification {
    intent: String,
    clauses: Vec<Clause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<Address>,
    #[serde(skip)]
    obligations: Vec<Address>,
}

/// Why a specification is refused. Indices count from zero in the list of clauses.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SpecificationError {
    /// The intent is blank.
    #[error("the specification states no intent")]
    EmptyIntent,
    /// There is nothing to evidence.
    #[error("the specification has no clauses")]
    NoClauses,
    /// A label is blank.
    #[error("clause number {} has no label", index + 1)]
    EmptyLabel {
        /// Which clause.
        index: usize,
    },
    /// A text is blank.
    #[error("clause {label} has no text")]
    EmptyClause {
        /// Which clause.
        index: usize,
        /// Its label.
        label: String,
    },
    /// Two clauses share a label.
    #[error("clauses number {} and {} are both labelled {label}", first + 1, second + 1)]
    DuplicateLabel {
        /// The earlier clause.
        first: usize,
        /// The later clause.
        second: usize,
        /// The label.
        label: String,
    },
    /// Two clauses share a kind and a text, so evidence for one would witness the other.
    #[error("clauses {first_label} and {second_label} state the same obligation")]
    DuplicateObligation {
        /// The earlier clause.
        first: usize,
        /// The later clause.
        second: usize,
        /// The earlier clause's label.
        first_label: String,
        /// The later clause's label.
        second_label: String,
    },
}

impl Specification {
    /// A first revision's body, or the first of its [`problems`](Self::problems).
    pub fn new(
        intent: impl Into<String>,
        clauses: Vec<Clause>,
    ) -> Result<Self, SpecificationError> {
        let intent = intent.into();
        let obligations: Vec<_> = clauses.iter().map(Clause::obligation).collect();
        match find_problems(&intent, &clauses, &obligations).into_iter().next() {
            Some(problem) => Err(problem),
            None => Ok(Self { intent, clauses, parent: None, obligations }),
        }
    }

    /// Everything that keeps these parts from being a specification, in the order of the clauses.
    pub fn problems(intent: &str, clauses: &[Clause]) -> Vec<SpecificationError> {
        find_problems(intent, clauses, &clauses.iter().map(Clause::obligation).collect::<Vec<_>>())
    }

    /// The same wording as the successor of `parent`, or of nothing.
    #[must_use]
    pub fn with_parent(self, parent: impl Into<Option<Address>>) -> Self {
        Self { parent: parent.into(), ..self }
    }

    /// What the software is for, in the author's words.
    pub fn intent(&self) -> &str {
        &self.intent
    }

    /// The clauses, in the author's order.
    pub fn clauses(&self) -> &[Clause] {
        &self.clauses
    }

    /// Each clause's obligation, in the same order.
    pub fn obligations(&self) -> &[Address] {
        &self.obligations
    }

    /// Each clause with its obligation.
    pub fn addressed_clauses(&self) -> impl Iterator<Item = (Address, &Clause)> {
        self.obligations.iter().copied().zip(&self.clauses)
    }

    /// The revision before this one.
    pub fn parent(&self) -> Option<Address> {
        self.parent
    }

    /// Whether both say the same, whatever they descend from.
    pub fn reads_as(&self, other: &Self) -> bool {
        self.intent == other.intent && self.clauses == other.clauses
    }
}

fn find_problems(
    intent: &str,
    clauses: &[Clause],
    obligations: &[Address],
) -> Vec<SpecificationError> {
    let mut problems = Vec::new();
    if clauses.is_empty() {
        problems.push(SpecificationError::NoClauses);
    }
    if intent.trim().is_empty() {
        problems.push(SpecificationError::EmptyIntent);
    }
    let (mut by_label, mut by_obligation) = (HashMap::new(), HashMap::new());
    for (index, (clause, obligation)) in clauses.iter().zip(obligations).enumerate() {
        let label = || clause.label.clone();
        let first = *by_label.entry(&clause.label).or_insert(index);
        if clause.label.trim().is_empty() {
            problems.push(SpecificationError::EmptyLabel { index });
        } else if first != index {
            problems.push(SpecificationError::DuplicateLabel {
                first,
                second: index,
                label: label(),
            });
        }
        let first = *by_obligation.entry(obligation).or_insert(index);
        if clause.text.trim().is_empty() {
            problems.push(SpecificationError::EmptyClause { index, label: label() });
        } else if first != index {
            problems.push(SpecificationError::DuplicateObligation {
                first,
                second: index,
                first_label: clauses[first].label.clone(),
                second_label: label(),
            });
        }
    }
    problems
}

impl Document for Specification {
    fn preimage(&self, address: Address) -> Vec<u8> {
        [address].iter().chain(&self.parent).flat_map(Address::as_bytes).copied().collect()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unvalidated {
    intent: String,
    clauses: Vec<Clause>,
    parent: Option<Address>,
}

impl TryFrom<Unvalidated> for Specification {
    type Error = SpecificationError;

    fn try_from(parts: Unvalidated) -> Result<Self, SpecificationError> {
        Ok(Self::new(parts.intent, parts.clauses)?.with_parent(parts.parent))
    }
}
