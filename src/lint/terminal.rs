//! Clarity for the terminal: each finding with its line, each clause's score, and the verdict.

use std::fmt::{self, Display, Formatter};

use super::{Clarity, FULL_SCORE};
use crate::diagnostic::{Diagnostic, Diagnostics, Place, Source};
use crate::report::text::{BAD, GOOD, NAME, WEAK, defused, inert};

/// A document's clarity, and the files to quote.
pub struct Findings<'a>(pub &'a Clarity, pub &'a [Source]);

impl Display for Findings<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self(Clarity { score, minimum, passed, clauses }, sources) = *self;
        let found = clauses.iter().flat_map(|clause| {
            clause.findings.iter().map(|it| {
                let message =
                    format!("{} loses {} points: {}", clause.label, it.points, it.message);
                let place = Place { file: it.file.clone(), span: it.span.clone(), line: it.line };
                Diagnostic::new(message, place).remedy(&it.next)
            })
        });
        let found = Diagnostics::new(sources.iter().cloned(), found);
        if !found.all().is_empty() {
            writeln!(out, "{}\n", defused(&found.render_as_warnings()))?;
        }
        for clause in clauses {
            let style = match clause.score {
                FULL_SCORE => GOOD,
                score if score >= *minimum => WEAK,
                _ => BAD,
            };
            writeln!(out, "{style}{:>12}{style:#} {}", clause.score, inert(&clause.label))?;
        }
        let (style, side) = if *passed { (GOOD, "reaches") } else { (BAD, "is under") };
        write!(out, "\n{NAME}{:>12}{NAME:#} {style}{score} of {FULL_SCORE}{style:#}", "Clarity")?;
        writeln!(out, ", which {side} the minimum of {minimum}")
    }
}
