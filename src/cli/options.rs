//! The options that several commands share.

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, Args, ColorChoice, ValueEnum};

use crate::project::Project;
use crate::standard::{Actor, Attestation, Bar, Grade, UnknownWord};

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Globals {
    /// Start from this Cargo.toml, not from the current folder
    #[arg(long, global = true, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// The PKCS#8 signing key [default: the text in JOULESPEC_KEY, else the user's own]
    #[arg(long, global = true, value_name = "FILE")]
    pub key: Option<PathBuf>,
    /// Who the ledger says ran this [default: ci where CI is set, else human]
    #[arg(long, global = true, env = "JOULESPEC_ACTOR", value_parser = word::<Actor>(Actor::WORDS))]
    pub actor: Option<Actor>,
    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        env = "CARGO_TERM_COLOR",
        default_value = "auto"
    )]
    pub color: ColorChoice,
    /// Print no progress or warnings
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Print every check and counter-artifact as it finishes
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
}

#[derive(Args, Clone, Copy)]
pub struct Output {
    /// How to print the result
    #[arg(long, default_value = "human")]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[value(alias = "text")]
    Human,
    Json,
}

#[derive(Args, Clone, Copy)]
pub struct BarArgs {
    /// The grade that every owed clause must reach [default: as in harvest.toml, else E3]
    #[arg(long, value_name = "GRADE", ignore_case = true, value_parser = word::<Grade>(Grade::WORDS))]
    bar: Option<Grade>,
    /// The attestation that it must reach [default: as in harvest.toml, else A0]
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = word::<Attestation>(Attestation::WORDS))]
    attestation: Option<Attestation>,
}

impl BarArgs {
    /// The project's bar, with these in place of its own.
    pub fn over(self, project: &Project) -> Bar {
        let Bar { grade, attestation } = project.bar();
        Bar {
            grade: self.bar.unwrap_or(grade),
            attestation: self.attestation.unwrap_or(attestation),
        }
    }
}

/// Parses one of the standard's words, and offers them all to help and completion.
pub fn word<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = UnknownWord> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words)
        .try_map(|word| word.parse().or_else(|_| word.to_uppercase().parse()))
}
