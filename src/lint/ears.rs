//! The sentence patterns of EARS, the Easy Approach to Requirements Syntax.

use serde::Serialize;

use super::words::Word;

pub(super) const SHAPES: &str = "write \"The SYSTEM shall …\", after any of \"When …,\", \
                                 \"While …,\", \"Where …,\" and \"If …, then\"";

const KEYWORDS: [(&str, Pattern); 4] = [
    ("when", Pattern::EventDriven),
    ("while", Pattern::StateDriven),
    ("where", Pattern::OptionalFeature),
    ("if", Pattern::UnwantedBehaviour),
];
/// Alone, these do not say what owes the response.
const PRONOUNS: &[&str] = &["it", "they", "this", "that", "there", "we", "you", "the", "a", "an"];

/// An EARS pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pattern {
    /// The system shall …
    Ubiquitous,
    /// When …, the system shall …
    EventDriven,
    /// While …, the system shall …
    StateDriven,
    /// Where …, the system shall …
    OptionalFeature,
    /// If …, then the system shall …
    UnwantedBehaviour,
    /// Several conditions.
    Complex,
}

/// The pattern of the first sentence that says "shall", or why it has none.
pub(super) fn pattern(words: &[Word<'_>]) -> Result<Pattern, &'static str> {
    let shall =
        words.iter().position(Word::is_shall).ok_or("it says neither \"shall\" nor \"must\"")?;
    let start = words[..shall].iter().rposition(Word::ends_sentence).map_or(0, |end| end + 1);
    let (lead, response) = (&words[start..shall], &words[shall + 1..]);
    if response.iter().take_while(|word| !word.ends_sentence()).all(|word| word.key == "not") {
        return Err("it does not say what is owed");
    }
    let keyword =
        |word: &Word<'_>| KEYWORDS.iter().find(|(key, _)| *key == word.key).map(|it| it.1);
    // Some tools set a condition off by capitals alone: "WHEN a user signs in THE system SHALL".
    let is_break = |word: &Word<'_>| word.is_any(&[",", "then"]) || word.written == "THE";
    let subject_at = lead.iter().rposition(is_break).map_or(0, |at| at + 1);
    let (conditions, subject) = lead.split_at(subject_at);
    if subject.iter().all(|word| word.is_any(PRONOUNS)) {
        return Err("it does not name what owes the response");
    }
    let Some(first) = keyword(&lead[0]) else {
        return match conditions.iter().any(|word| word.written != "THE") {
            true => Err("what comes before its subject opens with no keyword"),
            false => Ok(Pattern::Ubiquitous),
        };
    };
    let mut parts = conditions.split(is_break).filter(|part| !part.is_empty());
    match parts.next() {
        None => return Err("no comma ends its condition"),
        Some([_]) => return Err("its condition is empty"),
        Some(_) => {}
    }
    let later: Vec<_> = parts.filter_map(|part| keyword(&part[0])).collect();
    let is_unwanted = later.iter().chain([&first]).any(|it| *it == Pattern::UnwantedBehaviour);
    if is_unwanted && !conditions.iter().any(|word| word.key == "then") {
        return Err("its \"if\" has no \"then\"");
    }
    Ok(if later.is_empty() { first } else { Pattern::Complex })
}
