//! What the harness tells a harvest, in a file that no test prints to.
//!
//! The file holds a header with the version, and then one event a line. Fields are separated by
//! tabs, and a backslash escapes a tab, a newline and itself.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process;
use std::sync::{Mutex, PoisonError};

/// Holds the path of the file, at which nothing may exist yet.
pub const VARIABLE: &str = "JOULESPEC_CHANNEL";
const HEADER: &str = "joulespec-harness 1\n";

/// One thing that the harness reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The target holds this.
    Listed(Listed),
    /// The check or proof of this name is about to run.
    Started(String),
    /// It has run.
    Ended(String, Ending),
    /// The harness is about to exit.
    Finished,
}

/// A check or a proof that a target holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// Its path from the target's root.
    pub name: String,
    /// It has `#[ignore]`.
    pub ignored: bool,
    /// The budget, which every proof has and no check.
    pub budget_ms: Option<u64>,
}

/// How a check or a proof ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The check passed.
    Passed,
    /// The check failed, with what its panic did not already print.
    Failed(String),
    /// The proof held of every value.
    Proved {
        /// Its arguments, as written.
        domain: String,
        /// How many values were tried.
        size: u64,
        /// Each cover, by name.
        covers: Vec<(String, Reach)>,
    },
    /// The proof failed on a value.
    Refuted {
        /// The first such value.
        counterexample: String,
        /// How it failed.
        message: String,
    },
    /// The proof was not decided, for this reason.
    Undecided(String),
}

/// What the values of a proof did at one cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Its condition held for a value that was not discarded.
    Satisfied,
    /// It was reached, but never satisfied.
    Unsatisfied,
    /// No value got there.
    Unreachable,
}

impl Reach {
    const ALL: [Self; 3] = [Self::Satisfied, Self::Unsatisfied, Self::Unreachable];

    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Satisfied => "satisfied",
            Self::Unsatisfied => "unsatisfied",
            Self::Unreachable => "unreachable",
        }
    }
}

/// The events in a channel's text; absent unless all of it is of this version.
pub fn read(text: &str) -> Option<Vec<Event>> {
    text.strip_prefix(HEADER)?.split_terminator('\n').map(Event::parse).collect()
}

impl Event {
    fn line(&self) -> String {
        let join =
            |fields: &[&str]| fields.iter().map(|it| escape(it)).collect::<Vec<_>>().join("\t");
        match self {
            Self::Listed(Listed { name, ignored, budget_ms }) => match budget_ms {
                None => join(&["check", name, &ignored.to_string()]),
                Some(budget) => join(&["proof", name, &ignored.to_string(), &budget.to_string()]),
            },
            Self::Started(name) => join(&["started", name]),
            Self::Ended(name, Ending::Passed) => join(&["passed", name]),
            Self::Ended(name, Ending::Failed(message)) => join(&["failed", name, message]),
            Self::Ended(name, Ending::Proved { domain, size, covers }) => {
                let size = size.to_string();
                let covers = covers.iter().flat_map(|(name, reach)| [name, reach.word()]);
                join(&["proved", name, domain, &size].into_iter().chain(covers).collect::<Vec<_>>())
            }
            Self::Ended(name, Ending::Refuted { counterexample, message }) => {
                join(&["refuted", name, counterexample, message])
            }
            Self::Ended(name, Ending::Undecided(reason)) => join(&["undecided", name, reason]),
            Self::Finished => join(&["finished"]),
        }
    }

    fn parse(line: &str) -> Option<Self> {
        let fields: Vec<_> = line.split('\t').map(unescape).collect();
        let [kind, name, rest @ ..] = fields.as_slice() else {
            return (line == "finished").then_some(Self::Finished);
        };
        let name = name.clone();
        let ending = match (kind.as_str(), rest) {
            ("check", [ignored]) | ("proof", [ignored, _]) => {
                let budget_ms = rest.get(1).map(|budget| budget.parse()).transpose().ok()?;
                return Some(Self::Listed(Listed {
                    name,
                    ignored: ignored.parse().ok()?,
                    budget_ms,
                }));
            }
            ("started", []) => return Some(Self::Started(name)),
            ("passed", []) => Ending::Passed,
            ("failed", [message]) => Ending::Failed(message.clone()),
            ("proved", [domain, size, covers @ ..]) => {
                let covers = covers.chunks(2).map(|pair| {
                    let word = pair.get(1)?;
                    Some((pair[0].clone(), Reach::ALL.into_iter().find(|it| it.word() == word)?))
                });
                let covers = covers.collect::<Option<_>>()?;
                Ending::Proved { domain: domain.clone(), size: size.parse().ok()?, covers }
            }
            ("refuted", [counterexample, message]) => {
                Ending::Refuted { counterexample: counterexample.clone(), message: message.clone() }
            }
            ("undecided", [reason]) => Ending::Undecided(reason.clone()),
            _ => return None,
        };
        Some(Self::Ended(name, ending))
    }
}

fn escape(field: &str) -> String {
    field.replace('\\', r"\\").replace('\t', r"\t").replace('\n', r"\n")
}

fn unescape(field: &str) -> String {
    let parts = field.split(r"\\").map(|part| part.replace(r"\t", "\t").replace(r"\n", "\n"));
    parts.collect::<Vec<_>>().join("\\")
}

/// The writing end. Only the process that made the file ever writes to it.
pub(super) struct Channel {
    file: Mutex<File>,
    owner: u32,
}

impl Channel {
    /// Absent if the file exists, which means that it is another process's.
    pub fn claim(path: &Path) -> Option<Self> {
        let mut file = File::create_new(path).ok()?;
        file.write_all(HEADER.as_bytes()).ok()?;
        Some(Self { file: Mutex::new(file), owner: process::id() })
    }

    /// An event that cannot be written leaves the run without a result, which is all it could mean.
    pub fn send(&self, event: &Event) {
        if process::id() == self.owner {
            let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
            let _ = file.write_all((event.line() + "\n").as_bytes());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_arrive_as_sent_whatever_their_text() {
        let text = || "a\tb\\n\\\n\\\\t\r\npassed\tx\\".to_owned();
        let covers = Reach::ALL.map(|reach| (text(), reach)).into();
        let endings = [
            Ending::Passed,
            Ending::Failed(text()),
            Ending::Proved { domain: text(), size: 1 << 32, covers },
            Ending::Refuted { counterexample: text(), message: String::new() },
            Ending::Undecided(text()),
        ];
        let listed = |budget_ms| Event::Listed(Listed { name: text(), ignored: true, budget_ms });
        let mut events =
            vec![listed(None), listed(Some(5)), Event::Started(text()), Event::Finished];
        events.extend(endings.map(|ending| Event::Ended(text(), ending)));

        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("channel");
        let channel = Channel::claim(&path).unwrap();
        events.iter().for_each(|event| channel.send(event));
        assert!(Channel::claim(&path).is_none());
        assert_eq!(read(&std::fs::read_to_string(path).unwrap()), Some(events));
    }

    #[test]
    fn another_version_or_an_unknown_event_is_not_read() {
        assert_eq!(read("joulespec-harness 2\npassed\tt\n"), None);
        assert_eq!(read(&format!("{HEADER}passed\tt\nretracted\tt\n")), None);
    }
}
