//! The parts of a name as cargo-mutants prints it.

use std::fmt;

/// A name such as `src/lib.rs:7:12: replace > with >= in truncate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MutantName<'n> {
    /// The file, as written.
    pub file: &'n str,
    /// The line, from 1.
    pub line: Option<usize>,
    /// The column, from 1, in characters.
    pub column: Option<usize>,
    /// What is done there.
    pub change: &'n str,
}

/// How much of a function's behaviour a mutant changes, the least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sweep {
    /// A comparison differs for one value.
    Boundary,
    /// One case is lost: a match arm, a guard, a field or half of a condition.
    Case,
    /// One operation gives another value.
    Arithmetic,
    /// A condition is turned around.
    Inversion,
    /// The whole body is replaced.
    Body,
}

/// A change, split into what is put in and all the rest, which says where.
pub(super) struct Parts<'n> {
    /// The words before ` with `.
    pub subject: &'n str,
    pub replacement: &'n str,
    /// The function, where the name ends with ` in ` and it.
    pub ending: &'n str,
}

impl<'n> MutantName<'n> {
    /// Reads a name; `None` if it has not the shape of one.
    pub fn parse(name: &'n str) -> Option<Self> {
        let colon = [": replace ", ": delete "].iter().filter_map(|verb| name.find(verb)).min()?;
        let numbered = |place: &'n str| {
            let (rest, number) = place.rsplit_once(':')?;
            Some((rest, number.parse::<usize>().ok()?))
        };
        let place = name[..colon].trim_start();
        let (file, line, column) = match numbered(place) {
            None => (place, None, None),
            Some((rest, last)) => match numbered(rest) {
                None => (rest, Some(last), None),
                Some((file, line)) => (file, Some(line), Some(last)),
            },
        };
        let name = Self { file, line, column, change: name[colon + 1..].trim() };
        (!name.parts().replacement.is_empty() || name.change.starts_with("delete ")).then_some(name)
    }

    /// The same name without its line and column.
    pub fn unplaced(self) -> Self {
        Self { line: None, column: None, ..self }
    }

    /// How much it changes.
    pub fn sweep(&self) -> Sweep {
        let Parts { subject, replacement, .. } = self.parts();
        match (subject.split_whitespace().nth(1).unwrap_or_default(), replacement) {
            ("<", "<=") | (">", ">=") | ("<=", "<") | (">=", ">") => Sweep::Boundary,
            ("&&" | "||" | "match", _) | ("field", "") => Sweep::Case,
            ("==" | "!=" | "<" | ">" | "<=" | ">=" | "!", _) => Sweep::Inversion,
            (word, _) if is_operator(word) => Sweep::Arithmetic,
            _ => Sweep::Body,
        }
    }

    pub(super) fn parts(&self) -> Parts<'n> {
        let is_guard = self.change.starts_with("replace match guard ");
        // A guard may hold a string with any words in it, and so may a function's new value.
        let split = match self.change.starts_with("replace ") {
            true if is_guard => self.change.rsplit_once(" with "),
            true => self.change.split_once(" with "),
            false => None,
        };
        let (subject, rest) = split.unwrap_or((self.change, ""));
        let is_one_word = is_guard || subject.strip_prefix("replace ").is_some_and(is_operator);
        let (replacement, ending) =
            rest.split_once(' ').filter(|_| is_one_word).unwrap_or((rest, ""));
        Parts { subject, replacement, ending }
    }
}

impl fmt::Display for MutantName<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.file)?;
        for number in self.line.iter().chain(&self.column) {
            write!(formatter, ":{number}")?;
        }
        write!(formatter, ": {}", self.change)
    }
}

pub(super) fn is_operator(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|character| "+-*/%^!&|=<>".contains(character))
}
