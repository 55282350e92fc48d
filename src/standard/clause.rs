//! A clause and its obligation (§2.1).

use serde::{Deserialize, Serialize};

use super::Address;
use super::spelling::spelled;

spelled! {
    /// What a clause asks for.
    #[derive(Default)]
    pub enum Kind {
        /// Behaviour that the implementation must exhibit.
        #[default]
        Requirement = "requirement",
        /// A bound that it must stay inside.
        Constraint = "constraint",
        /// Behaviour that is deliberately out of scope.
        NonGoal = "non-goal",
    }
}

impl Kind {
    /// Whether a clause of this kind needs evidence (§3.3).
    pub fn is_owed(self) -> bool {
        self != Self::NonGoal
    }
}

/// One sentence of a specification.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clause {
    /// A handle for people, which may change freely.
    pub label: String,
    /// What it asks for.
    pub kind: Kind,
    /// Compared exactly.
    pub text: String,
}

/// The part of a clause that is addressed.
#[derive(Serialize)]
struct Obligation<'a> {
    kind: Kind,
    text: &'a str,
}

impl Clause {
    /// A clause from its three fields.
    pub fn new(label: impl Into<String>, kind: Kind, text: impl Into<String>) -> Self {
        Self { label: label.into(), kind, text: text.into() }
    }

    /// The address of `{kind, text}`, to which evidence binds. The label stays out of it.
    pub fn obligation(&self) -> Address {
        Address::of(&Obligation { kind: self.kind, text: &self.text })
    }
}
