//! The result of an evaluation as one value, and the forms that it is shown in.
//!
//! A format is a function of a [`Report`], which comes from a project or from a bundle alone.

mod advice;
pub mod agent;
mod answer;
pub mod baseline;
mod derive;
pub mod detail;
pub mod drift;
mod facts;
mod findings;
pub mod github;
pub mod html;
pub mod junit;
pub mod markdown;
mod markup;
mod model;
mod publication;
pub mod terminal;
pub mod text;

pub use answer::Answer;
pub use derive::Gate;
pub use model::{
    CheckResult, ClauseResult, EnergyResult, FlagResult, Keys, Location, Report, StaleWitness,
    WitnessResult,
};
pub use publication::{Link, Origin, Publication};

/// Indented JSON with a final newline, which neither a terminal nor a CI runner takes for commands.
pub fn json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let text = serde_json::to_string_pretty(value)?;
    let mut safe = String::with_capacity(text.len() + 1);
    // These occur only inside strings, where an escape reads back as the same character.
    for character in text.chars() {
        match character {
            '\u{7f}'..='\u{9f}' => safe.push_str(&format!("\\u{:04x}", u32::from(character))),
            '[' if safe.ends_with("##") || safe.ends_with("##vso") => safe.push_str("\\u005b"),
            _ => safe.push(character),
        }
    }
    Ok(safe + "\n")
}

#[cfg(test)]
mod format_tests;

#[cfg(test)]
mod tests {
    #[test]
    fn json_defuses_commands_and_reads_back_the_same() {
        let text = "##[error] \u{1b}\u{9b}";
        let json = super::json(&[text]).unwrap();
        assert!(json.is_ascii() && !json.contains("##["));
        assert_eq!(serde_json::from_str::<[String; 1]>(&json).unwrap(), [text]);
    }
}
