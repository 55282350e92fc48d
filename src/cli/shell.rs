//! The terminal: results on stdout, and progress on stderr in cargo's style.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anstyle::Style;
use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::diagnostic::Diagnostics;
use crate::report::text::{BAD, GOOD, HINT, WEAK, defused, inert, inert_lines};

/// How much goes to stderr.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    /// Errors alone.
    Quiet,
    /// Progress and warnings too.
    Normal,
    /// Every check and counter-artifact too.
    Verbose,
}

/// Everything that a command prints goes through here.
pub struct Shell {
    verbosity: Verbosity,
    bar: ProgressBar,
}

impl Shell {
    pub fn new(verbosity: Verbosity) -> Self {
        Self { verbosity, bar: ProgressBar::hidden() }
    }

    pub fn is_verbose(&self) -> bool {
        self.verbosity == Verbosity::Verbose
    }

    /// A line of progress, such as `Building slugs`.
    pub fn step(&self, verb: &str, subject: &str) {
        self.styled_step(GOOD, verb, subject);
    }

    pub fn styled_step(&self, style: Style, verb: &str, subject: &str) {
        self.say(&format!("{style}{verb:>12}{style:#} {}", inert(subject)));
    }

    pub fn warn(&self, message: &str) {
        self.say(&format!("{WEAK}warning{WEAK:#}: {}", inert_lines(message)));
    }

    pub fn note(&self, message: &str) {
        self.say(&format!("{HINT}note{HINT:#}: {}", inert_lines(message)));
    }

    pub fn error(&self, message: &str) {
        self.write_stderr(&format!("{BAD}error{BAD:#}: {}", inert_lines(message)));
    }

    /// Whether a person is there to read a question and answer it.
    pub fn can_ask(&self) -> bool {
        io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal()
    }

    /// One line from the keyboard; empty at the end of input.
    pub fn ask(&self, question: &str) -> anyhow::Result<String> {
        let mut answer = String::new();
        write!(anstream::stderr(), "{HINT}{}{HINT:#} ", inert(question))?;
        io::stdin().read_line(&mut answer).context("could not read the answer")?;
        Ok(answer.trim().to_owned())
    }

    /// Mistakes in the user's files, which quote those files.
    pub fn diagnostics(&self, diagnostics: &Diagnostics) {
        self.write_stderr(&defused(&diagnostics.render(true)));
    }

    fn write_stderr(&self, text: &str) {
        // With stderr gone there is nowhere left to complain.
        self.bar.suspend(|| drop(writeln!(anstream::stderr(), "{text}")));
    }

    fn say(&self, line: &str) {
        if self.verbosity > Verbosity::Quiet {
            self.write_stderr(line);
        }
    }

    /// Shows a bar over this many clauses, if stderr is a terminal.
    pub fn start_progress(&mut self, clauses: usize) {
        if self.verbosity > Verbosity::Quiet && io::stderr().is_terminal() {
            let template = "  Harvesting [{bar:25}] {pos}/{len} clauses, {elapsed}";
            let style = ProgressStyle::with_template(template).expect("the template is fixed");
            self.bar = ProgressBar::new(clauses as u64).with_style(style.progress_chars("=> "));
            self.bar.enable_steady_tick(Duration::from_millis(500));
        }
    }

    pub fn advance_progress(&self) {
        self.bar.inc(1);
    }

    pub fn finish_progress(&mut self) {
        std::mem::replace(&mut self.bar, ProgressBar::hidden()).finish_and_clear();
    }

    /// Prints a result that is already styled and safe.
    pub fn print(&self, text: &str) -> anyhow::Result<()> {
        written(anstream::stdout().lock().write_all(text.as_bytes()))
    }

    /// Prints a document byte for byte.
    pub fn print_raw(&self, bytes: &[u8]) -> anyhow::Result<()> {
        written(io::stdout().lock().write_all(bytes))
    }

    pub fn print_json(&self, result: &impl Serialize) -> anyhow::Result<()> {
        self.print_raw(crate::report::json(result)?.as_bytes())
    }
}

/// A reader that stops early, such as `head`, changes neither the result nor the exit status.
fn written(result: io::Result<()>) -> anyhow::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("could not write the result"),
    }
}
