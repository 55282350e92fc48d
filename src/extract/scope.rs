//! Narrows a document's clauses to those that the project answers for, and records how.

/// How the document's clauses were narrowed. The default is the whole document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// The selected sections, as written; empty for all.
    pub sections: Vec<String>,
    /// The selected levels, strongest first; empty for all.
    pub levels: Vec<String>,
    /// The clauses that were left out by name, in the document's order.
    pub excluded: Vec<Excluded>,
    /// How many clauses lie outside the selected sections and levels.
    pub unselected: usize,
}

/// A clause that `[spec]` leaves out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excluded {
    /// The clause.
    pub clause: crate::standard::Clause,
    /// Why, in the author's words.
    pub reason: String,
}
