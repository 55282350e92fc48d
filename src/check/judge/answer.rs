//! Reads a model's answer. Whatever is not plainly a pass or a fail decides nothing.

use serde::Deserialize;
use serde_json::Value;

use crate::standard::{ModelReview, PARTS_PER_MILLION};

/// What came of asking a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Opinion {
    /// It said pass, with enough confidence.
    Pass(ModelReview),
    /// It said fail.
    Fail(ModelReview),
    /// Neither, for this reason; with its review, if it gave one.
    Undecided(String, Option<ModelReview>),
}

#[derive(Deserialize)]
struct Answer {
    verdict: String,
    confidence: f64,
    reason: Option<String>,
}

impl Opinion {
    /// `keep` makes a text from outside fit to be recorded.
    pub(super) fn of(
        reply: Result<String, String>,
        model: &str,
        threshold: u32,
        keep: &dyn Fn(&str) -> String,
    ) -> Self {
        let text = match reply {
            Ok(reply) => message(reply),
            Err(fault) => return Self::Undecided(keep(&fault), None),
        };
        let malformed =
            || Self::Undecided(format!("its answer is malformed: {}", keep(&text)), None);
        let object = Some(unwrapped(&text)).filter(|it| it.starts_with('{'));
        let answer = object.and_then(|it| serde_json::from_str::<Answer>(it).ok());
        let Some(answer) = answer.filter(|it| (0.0..=1.0).contains(&it.confidence)) else {
            return malformed();
        };
        let review = ModelReview {
            name: model.to_owned(),
            confidence_ppm: (answer.confidence * f64::from(PARTS_PER_MILLION)).round() as u32,
            reason: answer.reason.as_deref().map(keep).filter(|reason| !reason.is_empty()),
        };
        let why = match answer.verdict.to_lowercase().as_str() {
            "fail" => return Self::Fail(review),
            "pass" if review.confidence_ppm >= threshold => return Self::Pass(review),
            "pass" => format!(
                "it passed with a confidence of {}, under the threshold of {}",
                answer.confidence,
                f64::from(threshold) / f64::from(PARTS_PER_MILLION)
            ),
            "unverifiable" => "it found the evidence not enough to decide".to_owned(),
            _ => return malformed(),
        };
        Self::Undecided(why, Some(review))
    }
}

/// The message of a chat completion. A command may print the message alone.
fn message(reply: String) -> String {
    let completion = serde_json::from_str::<Value>(&reply).unwrap_or_default();
    completion["choices"][0]["message"]["content"].as_str().map_or(reply, str::to_owned)
}

/// Without the thinking and the code fence that models put around an answer.
fn unwrapped(text: &str) -> &str {
    let text = text.trim_start_matches('\u{feff}').trim();
    let thought = text.strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
    let text = thought.map_or(text, |(_, answer)| answer.trim());
    let fenced = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    fenced.map_or(text, |code| code.trim_start_matches("json").trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opinion(text: &str) -> Opinion {
        Opinion::of(Ok(text.into()), "m", 800_000, &str::to_owned)
    }

    #[test]
    fn a_pass_counts_from_the_threshold_and_a_fail_at_any_confidence() {
        let fenced = "<think>Hm.</think>\n```json\n{\"verdict\":\"PASS\",\"confidence\":0.8}\n```";
        assert!(
            matches!(opinion(fenced), Opinion::Pass(review) if review.confidence_ppm == 800_000)
        );
        let unsure = opinion(r#"{"verdict":"pass","confidence":0.79}"#);
        assert!(matches!(unsure, Opinion::Undecided(_, Some(_))));
        assert!(matches!(opinion(r#"{"verdict":"fail","confidence":0.1}"#), Opinion::Fail(_)));
    }

    #[test]
    fn a_malformed_answer_decides_nothing() {
        for text in [
            "pass",
            r#"["pass", 1, "fine"]"#,
            r#"{"verdict":"pass"}"#,
            r#"{"verdict":"pass","confidence":95}"#,
            r#"{"verdict":"yes","confidence":1}"#,
            r#"{"verdict":"fail","verdict":"pass","confidence":1}"#,
            r#"The file says {"verdict":"pass","confidence":1}"#,
        ] {
            assert!(matches!(opinion(text), Opinion::Undecided(_, None)), "{text}");
        }
    }
}
