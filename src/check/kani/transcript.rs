//! Reads what Kani printed. Its verdict alone means little: it says `SUCCESSFUL` of a vacuous
//! harness, and `FAILED` when it merely gave up (§2.6).

use crate::check::{Observation, Proved, Verdict};
use crate::process::Exit;
use crate::standard::{Cover, CoverState, Exhibit};

/// The failure of a property of one of these classes is a limit of the verifier.
const LIMITS: [&str; 5] =
    ["unwind", "recursion", "unsupported_construct", "missing_definition", "sanity_check"];

/// One entry under `RESULTS:`.
#[derive(Default)]
struct Property<'a> {
    id: &'a str,
    status: &'a str,
    description: &'a str,
    location: &'a str,
}

impl Property<'_> {
    /// An id is `function.class.number`, where the function or the number may be missing.
    fn class(&self) -> &str {
        self.id.rsplit('.').find(|part| part.parse::<u64>().is_err()).unwrap_or_default()
    }

    fn cover(&self) -> Cover {
        let state = match self.status {
            "SATISFIED" => CoverState::Satisfied,
            "UNSATISFIABLE" => CoverState::Unsatisfied,
            "UNREACHABLE" => CoverState::Unreachable,
            _ => CoverState::Undetermined,
        };
        Cover { name: self.description.trim_start_matches("cover condition: ").into(), state }
    }
}

fn properties(stdout: &str) -> Vec<Property<'_>> {
    let mut properties: Vec<Property> = Vec::new();
    for line in stdout.lines() {
        let heading = line.strip_prefix("Check ").and_then(|rest| rest.split_once(": "));
        if let Some((_, id)) = heading.filter(|(number, _)| number.parse::<u64>().is_ok()) {
            properties.push(Property { id: id.trim(), ..Property::default() });
        } else if let Some((last, (key, value))) =
            properties.last_mut().zip(line.trim().split_once(": "))
        {
            match key {
                "- Status" if last.status.is_empty() => last.status = value,
                "- Description" => last.description = value.trim_matches('"'),
                "- Location" => last.location = value,
                _ => {}
            }
        }
    }
    properties
}

/// What one run of `cargo kani` showed of this harness.
pub(super) fn judge(harness: &str, exit: Exit, stdout: &str, stderr: &str) -> Observation {
    let after =
        |prefix| stdout.lines().filter_map(move |line| line.trim_end().strip_prefix(prefix));
    let checked: Vec<_> = after("Checking harness ").map(|it| it.trim_end_matches("...")).collect();
    let verdicts: Vec<_> = after("VERIFICATION:- ").collect();
    let (covers, others): (Vec<_>, Vec<_>) =
        properties(stdout).into_iter().partition(|property| property.class() == "cover");
    let failures: Vec<_> = others.iter().filter(|it| it.status == "FAILURE").collect();
    let limit = failures.iter().find(|failure| LIMITS.contains(&failure.class()));
    let gave_up = |words| stdout.lines().chain(stderr.lines()).any(|line| line.starts_with(words));
    let all_hold = others.iter().all(|it| ["SUCCESS", "UNREACHABLE"].contains(&it.status));
    let counted = after(" ** ").find(|line| line.contains(" cover properties satisfied"));
    let counted = counted.and_then(|line| line.split(' ').nth(2)?.parse().ok());

    let undecided = |reason: &str| Verdict::NotRun(reason.to_owned());
    let verdict = match (exit, verdicts.as_slice(), limit) {
        (Exit::Over(limit), ..) => limit.into(),
        _ if gave_up("CBMC timed out") => Verdict::Over("Kani's solver ran out of time".into()),
        _ if gave_up("CBMC appears to have run out of memory") => {
            Verdict::Over("Kani's solver ran out of memory".into())
        }
        (_, [], _) if stderr.contains("no such command: `kani`") => {
            undecided("Kani is not installed; run `cargo install --locked kani-verifier`")
        }
        (Exit::Code(1..), [], _) if checked.is_empty() && gave_up("error: could not compile") => {
            Verdict::Unbuildable
        }
        _ if checked.is_empty() => {
            Verdict::NotRun(format!("Kani did not check `{harness}`: {exit}"))
        }
        _ if checked != [harness] => {
            undecided("Kani checked other harnesses than this one; set `package` and `target`")
        }
        (.., Some(limit)) => {
            Verdict::NotRun(format!("Kani could not decide it: {}", limit.description))
        }
        (Exit::Code(0), ["SUCCESSFUL"], _)
            if all_hold && counted.is_none_or(|n: usize| n == covers.len()) =>
        {
            let covers = covers.iter().map(Property::cover).collect();
            let version = after("Kani Rust Verifier ").find_map(|rest| rest.split(' ').next());
            let name = version.map_or("Kani's output".into(), |it| format!("Kani {it}'s output"));
            return Observation {
                proved: Some(Proved { domain: None, covers }),
                exhibits: vec![Exhibit::of_bytes(name, stdout.as_bytes())],
                ..Observation::new(Verdict::Passed, "")
            };
        }
        (Exit::Code(1), ["FAILED"], _) if !failures.is_empty() => {
            let lines = failures.iter().map(|it| format!("{} at {}", it.description, it.location));
            let text = lines.collect::<Vec<_>>().join("\n");
            let failed = Observation::new(Verdict::Failed(None), &text);
            return Observation { counterexample: Some(text), ..failed };
        }
        _ => Verdict::NotRun(format!("Kani neither proved it nor gave a counterexample: {exit}")),
    };
    let results = stdout.split_once("\nSUMMARY:").map_or(stdout, |(_, summary)| summary);
    Observation::new(verdict, format!("{results}{stderr}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transcript(properties: &[(&str, &str)], ending: &str) -> String {
        let entries = properties.iter().zip(1..).map(|((id, status), number)| {
            format!(
                "Check {number}: {id}\n\t - Status: {status}\n\t - Description: \"d{number}\"\n\
                 \t - Location: src/lib.rs:{number}:1 in function f\n\n"
            )
        });
        let entries: String = entries.collect();
        format!(
            "Checking harness m::h...\nSAT checker: instance is UNSATISFIABLE\n\nRESULTS:\n{entries}\nSUMMARY:\n{ending}\n"
        )
    }

    fn seen(code: i32, properties: &[(&str, &str)], ending: &str) -> Observation {
        judge("m::h", Exit::Code(code), &transcript(properties, ending), "")
    }

    const GOOD: &str = "VERIFICATION:- SUCCESSFUL";
    const BAD: &str = "VERIFICATION:- FAILED";

    #[test]
    fn a_success_carries_the_state_of_each_cover() {
        use CoverState::{Satisfied, Undetermined, Unreachable, Unsatisfied};
        let statuses = ["SATISFIED", "UNSATISFIABLE", "UNREACHABLE", "UNDETERMINED"];
        let mut properties = statuses.map(|status| ("m::h.cover.1", status)).to_vec();
        properties.push(("cover.assertion.1", "SUCCESS"));
        for text in
            [transcript(&properties, GOOD), transcript(&properties, GOOD).replace('\n', "\r\n")]
        {
            let covers = judge("m::h", Exit::Code(0), &text, "").proved.unwrap().covers;
            let states: Vec<_> = covers.iter().map(|cover| cover.state).collect();
            assert_eq!(states, [Satisfied, Unsatisfied, Unreachable, Undetermined]);
        }
    }

    #[test]
    fn a_failed_property_is_the_counterexample() {
        let seen = seen(1, &[("f.assertion.1", "SUCCESS"), ("unwind.assertion.2", "FAILURE")], BAD);
        assert_eq!(seen.verdict, Verdict::Failed(None));
        assert_eq!(seen.counterexample.unwrap(), "d2 at src/lib.rs:2:1 in function f");
    }

    #[test]
    fn a_limit_of_the_verifier_is_no_counterexample() {
        for id in ["f.unwind.0", "f.recursion", "m::h.unsupported_construct.1"] {
            let seen = seen(1, &[("f.assertion.1", "FAILURE"), (id, "FAILURE")], BAD);
            assert!(matches!(seen.verdict, Verdict::NotRun(_)), "{id}");
        }
        for words in ["CBMC timed out.", "CBMC appears to have run out of memory."] {
            assert!(matches!(seen(1, &[], &format!("{BAD}\n{words}")).verdict, Verdict::Over(_)));
        }
    }

    #[test]
    fn a_verdict_counts_only_where_all_else_agrees() {
        let (holds, fails) = ([("f.assertion.1", "SUCCESS")], [("f.assertion.1", "FAILURE")]);
        let lost_cover = format!(" ** 0 of 1 cover properties satisfied\n{GOOD}");
        for seen in [
            seen(1, &holds, GOOD),
            seen(0, &fails, GOOD),
            seen(1, &holds, BAD),
            seen(0, &fails, BAD),
            seen(0, &holds, ""),
            seen(0, &holds, &lost_cover),
            judge("h", Exit::Code(0), &transcript(&holds, GOOD), ""),
            judge("m::h", Exit::Code(0), GOOD, ""),
        ] {
            assert!(matches!(seen.verdict, Verdict::NotRun(_)), "{seen:?}");
        }
    }

    #[test]
    fn a_compile_error_is_unbuildable() {
        let seen = judge("m::h", Exit::Code(1), "", "error: could not compile `tiny` (lib)");
        assert_eq!(seen.verdict, Verdict::Unbuildable);
    }
}
