//! The faults that lie in single words: a second "shall", a vague term, a bare comparison.

use std::collections::BTreeSet;
use std::ops::Range;

use super::words::{self, Word};
use super::{Fault, Flaw, LintConfig};

/// Short on purpose: a word that careful specifications use, such as "any", is not here.
const VAGUE: &[&str] = &[
    "adequate",
    "adequately",
    "appropriate",
    "appropriately",
    "approximately",
    "as needed",
    "as possible",
    "easily",
    "easy",
    "efficient",
    "efficiently",
    "etc",
    "fast",
    "flexible",
    "gracefully",
    "if possible",
    "intuitive",
    "performant",
    "promptly",
    "properly",
    "quick",
    "quickly",
    "reasonable",
    "reasonably",
    "reliable",
    "reliably",
    "responsive",
    "robust",
    "robustly",
    "scalable",
    "seamless",
    "seamlessly",
    "sufficient",
    "sufficiently",
    "timely",
    "user-friendly",
];
const COMPARISONS: &[&str] = &[
    "at least", "at most", "better", "cheaper", "exceed", "exceeds", "faster", "fewer", "maximise",
    "maximize", "minimise", "minimize", "quicker", "slower", "than",
];
const NUMBERS: &[&str] = &[
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve", "fifteen", "twenty", "thirty", "forty", "fifty", "sixty", "hundred",
    "thousand", "million", "billion", "once", "twice", "half",
];

type Phrase = Vec<String>;

/// The phrases that are looked for.
pub(super) struct Vocabulary {
    vague: BTreeSet<Phrase>,
    comparisons: BTreeSet<Phrase>,
}

impl Vocabulary {
    pub fn new(config: &LintConfig) -> Self {
        let phrase = |text: &str| words::of(text).into_iter().map(|word| word.key).collect();
        let allowed: BTreeSet<Phrase> = config.allow.iter().map(|text| phrase(text)).collect();
        let phrases = |texts: &[&str], more: &[String]| {
            let texts = texts.iter().copied().chain(more.iter().map(String::as_str));
            texts
                .map(phrase)
                .filter(|it: &Phrase| !it.is_empty() && !allowed.contains(it))
                .collect()
        };
        Self { vague: phrases(VAGUE, &config.vague), comparisons: phrases(COMPARISONS, &[]) }
    }

    pub fn flaws(&self, words: &[Word<'_>]) -> Vec<Flaw> {
        let flaw = |fault, at: Range<usize>, says: &str, next: &str| {
            let written: Vec<_> = words[at.clone()].iter().map(|word| word.written).collect();
            let message = format!("\"{}\" {says}", written.join(" "));
            Flaw { fault, words: Some(at), message, next: next.to_owned() }
        };
        let second = (0..words.len()).filter(|&at| words[at].is_shall()).nth(1);
        let mut flaws = Vec::from_iter(second.map(|at| {
            let next = "give each obligation a clause of its own";
            flaw(Fault::SeveralShalls, at..at + 1, "states a second obligation", next)
        }));

        let mut seen = BTreeSet::new();
        let vague = (0..words.len()).filter_map(|at| phrase_at(&self.vague, words, at));
        flaws.extend(vague.filter(|(phrase, _)| seen.insert(*phrase)).map(|(_, at)| {
            flaw(Fault::VagueTerm, at, "is vague", "say what can be observed, or give a number")
        }));

        let mut start = 0;
        for part in words.split(|word| word.ends_sentence() || word.is_any(&[",", ";"])) {
            let range = start..start + part.len();
            start = range.end + 1;
            let is_idiom = |at: usize| at > 0 && words[at - 1].is_any(&["rather", "other"]);
            let mut candidates = range.filter(|&at| !is_idiom(at));
            let found = candidates.find_map(|at| phrase_at(&self.comparisons, words, at));
            if let Some((_, at)) = found.filter(|_| !part.iter().any(is_quantity)) {
                flaws.push(flaw(
                    Fault::NoNumber,
                    at,
                    "compares without a number",
                    "give the bound",
                ));
            }
        }
        flaws
    }
}

/// A number, or code, which may name one.
fn is_quantity(word: &Word<'_>) -> bool {
    word.is_code()
        || word.key.starts_with(|first: char| first.is_ascii_digit())
        || word.key.split('-').any(|part| NUMBERS.contains(&part))
}

fn phrase_at<'a>(
    phrases: &'a BTreeSet<Phrase>,
    words: &[Word<'_>],
    at: usize,
) -> Option<(&'a Phrase, Range<usize>)> {
    let keys = || words[at..].iter().map(|word| &word.key);
    let found = phrases.iter().find(|phrase| keys().take(phrase.len()).eq(phrase.iter()))?;
    Some((found, at..at + found.len()))
}
