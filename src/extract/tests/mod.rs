//! Documents in, clauses out.

mod conventions;
mod criterion;
mod labelled;
mod normal_form;
mod properties;
mod rfc2119;
mod scope;

use super::*;

/// Extracts from one document under the `[spec]` keys in `settings`.
fn read(settings: &str, text: &str) -> Result<Extracted, Diagnostics> {
    let config = crate::mapping::parse("harvest.toml", &format!("[spec]\n{settings}"))?;
    extract(&[Document { path: "SPEC.md".into(), text: text.into() }], &config.spec)
}

/// Each clause as "label | text".
fn clauses(settings: &str, text: &str) -> Vec<String> {
    let extracted = read(settings, text).unwrap_or_else(|problems| panic!("{problems}"));
    let line = |Located { clause, .. }| format!("{} | {}", clause.label, clause.text);
    extracted.clauses.into_iter().map(line).collect()
}

/// Each clause's text alone.
fn texts(settings: &str, text: &str) -> Vec<String> {
    let extracted = read(settings, text).unwrap_or_else(|problems| panic!("{problems}"));
    extracted.clauses.into_iter().map(|located| located.clause.text).collect()
}

fn detected(text: &str) -> Option<(Convention, usize)> {
    detect(&Document { path: "SPEC.md".into(), text: text.into() })
}

fn refusal(settings: &str, text: &str) -> String {
    read(settings, text).unwrap_err().to_string()
}

#[track_caller]
fn assert_mentions(rendered: &str, parts: &[&str]) {
    for part in parts {
        assert!(rendered.contains(part), "no {part:?} in\n{rendered}");
    }
}
