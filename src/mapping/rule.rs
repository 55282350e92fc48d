//! Rules: checks that need no test, only the tree.
//!
//! A rule is addressed as it serialises, so a key that holds its default is left out.

use std::ops::Not;

use globset::{GlobBuilder, GlobMatcher};
use regex::bytes::{Regex, RegexBuilder};
use serde::Serialize;

use super::http::HttpRule;
use crate::standard::Means;

/// What a rule observes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Rule {
    /// A file exists, or does not.
    File(FileRule),
    /// A pattern is present, or absent.
    Grep(GrepRule),
    /// A command ends as expected.
    Command(CommandRule),
    /// A module exports an item, or does not.
    Symbol(SymbolRule),
    /// Files fit a JSON Schema.
    Schema(SchemaRule),
    /// An endpoint on loopback answers as expected.
    Http(HttpRule),
}

impl Rule {
    /// The kind of evidence that it gives, whose word is also its key.
    pub fn means(&self) -> Means {
        match self {
            Self::File(_) => Means::File,
            Self::Grep(_) => Means::Grep,
            Self::Command(_) => Means::Command,
            Self::Symbol(_) => Means::Symbol,
            Self::Schema(_) => Means::Schema,
            Self::Http(_) => Means::Http,
        }
    }

    /// What reports call it.
    pub fn name(&self) -> String {
        let subject = match self {
            Self::File(FileRule { files, absent: false }) => files.to_string(),
            Self::File(FileRule { files, absent: true }) => format!("{files} is absent"),
            Self::Grep(GrepRule { files, pattern, expect }) => match expect {
                Occurrence::Somewhere => format!("{pattern} in {files}"),
                Occurrence::InEach => format!("{pattern} in each of {files}"),
                Occurrence::Nowhere => format!("{pattern} absent from {files}"),
            },
            Self::Command(rule) => rule.run.to_string(),
            Self::Symbol(rule) if rule.absent => {
                format!("{} absent from {}", rule.item(), rule.path)
            }
            Self::Symbol(rule) => format!("{} in {}", rule.item(), rule.path),
            Self::Schema(SchemaRule { files, schema, .. }) => format!("{schema} for {files}"),
            Self::Http(HttpRule { method, url, start: Some(_), .. }) => format!("{method} {url}"),
            Self::Http(HttpRule { method, url, .. }) => format!("{method} {url} (outside server)"),
        };
        format!("{} {subject}", self.means())
    }

    /// Whether it starts programs, which may build, listen on a port or write anywhere.
    pub fn starts_programs(&self) -> bool {
        match self {
            Self::File(_) | Self::Grep(_) | Self::Symbol(_) | Self::Schema(_) => false,
            Self::Command(_) => true,
            Self::Http(rule) => rule.start.is_some(),
        }
    }

    /// Whether it asks a server that we do not start, whose answer is no fact about the tree.
    pub fn asks_outside(&self) -> bool {
        matches!(self, Self::Http(HttpRule { start: None, .. }))
    }
}

/// The `file` rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FileRule {
    /// What is looked for.
    pub files: FileSet,
    /// Nothing may be found.
    #[serde(skip_serializing_if = "Not::not")]
    pub absent: bool,
}

/// The `grep` rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct GrepRule {
    /// What is searched.
    pub files: FileSet,
    /// What is searched for.
    pub pattern: Pattern,
    /// Where it has to match.
    pub expect: Occurrence,
}

/// In which of some files a pattern has to match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Occurrence {
    /// At least one.
    Somewhere,
    /// All.
    InEach,
    /// None.
    Nowhere,
}

/// The `symbol` rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SymbolRule {
    /// The module's file.
    pub path: String,
    /// The item's name; in Rust, perhaps a path from the module.
    pub name: String,
    /// What it has to be, such as `fn`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'static str>,
    /// It must not be exported.
    #[serde(skip_serializing_if = "Not::not")]
    pub absent: bool,
}

impl SymbolRule {
    /// The item, as messages name it.
    pub fn item(&self) -> String {
        self.kind.map_or_else(|| self.name.clone(), |kind| format!("{kind} {}", self.name))
    }
}

/// The `schema` rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SchemaRule {
    /// What has to fit.
    pub files: FileSet,
    /// The schema's file.
    pub schema: String,
    /// `format` is asserted even under a draft that makes it an annotation.
    #[serde(skip_serializing_if = "Not::not")]
    pub formats: bool,
}

/// The `command` rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CommandRule {
    /// The command.
    pub run: Argv,
    /// What has to succeed first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build: Option<Argv>,
    /// The exit status that passes.
    pub status: i32,
    /// What standard output has to match.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stdout: Option<Pattern>,
    /// What standard error has to match.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<Pattern>,
    /// What either has to match.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Pattern>,
    /// What it prints only when it has run to a real failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Pattern>,
    /// Files that are part of the check, beyond those that its command line gives away.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scripts: Vec<String>,
}

/// A program and its arguments, which no shell reads. It is never empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Argv(pub(super) Vec<String>);

impl Argv {
    /// The program, and then its arguments.
    pub fn words(&self) -> &[String] {
        &self.0
    }
}

impl std::fmt::Display for Argv {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0.join(" "))
    }
}

/// Files by paths and globs from the folder of `harvest.toml`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FileSet {
    /// At least one.
    pub paths: Vec<String>,
    /// What wildcards leave out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<String>,
}

impl FileSet {
    /// The characters that make a path a glob.
    pub const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

    /// Compiles a glob, in which only `**` crosses folders.
    pub fn matcher(glob: &str) -> Result<GlobMatcher, globset::Error> {
        Ok(GlobBuilder::new(glob).literal_separator(true).build()?.compile_matcher())
    }
}

impl std::fmt::Display for FileSet {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.paths.join(", "))
    }
}

/// A regular expression in which `^` and `$` match at each line.
#[derive(Clone)]
pub struct Pattern(Regex);

impl Pattern {
    /// Compiles it.
    pub fn new(source: &str) -> Result<Self, regex::Error> {
        RegexBuilder::new(source).multi_line(true).build().map(Self)
    }

    /// The compiled form.
    pub fn regex(&self) -> &Regex {
        &self.0
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

impl Eq for Pattern {}

impl Serialize for Pattern {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.as_str())
    }
}

impl std::fmt::Debug for Pattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Debug::fmt(self.0.as_str(), formatter)
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "/{}/", self.0.as_str().replace('\n', r"\n"))
    }
}
