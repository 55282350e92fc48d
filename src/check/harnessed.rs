//! A check or a proof under our own harness, judged by its channel and never by what it prints.

use std::fs;
use std::time::Duration;

use anyhow::Result;

use super::{Observation, Probe, Proved, Site, Verdict, died_of};
use crate::harness::channel::{self, Ending, Event, Listed, Reach};
use crate::process::Exit;
use crate::standard::{Cover, CoverState};

/// Something that our harness has listed.
#[derive(Clone, Debug)]
pub struct Harnessed(pub(super) Listed);

impl Harnessed {
    /// Whether it runs on every value of its arguments.
    pub fn is_proof(&self) -> bool {
        self.0.budget_ms.is_some()
    }

    fn judge(&self, exit: Exit, events: &[Event], stderr: &str) -> Observation {
        let name = &self.0.name;
        let (started, rest) = match events {
            [Event::Started(started), rest @ ..] if started == name => (true, rest),
            _ => (false, &[][..]),
        };
        let ending = match rest {
            [Event::Ended(ended, ending), Event::Finished] if ended == name => Some(ending.clone()),
            _ => None,
        };
        let verdict = match (exit, ending) {
            (Exit::Over(limit), _) => limit.into(),
            (Exit::Code(0), Some(Ending::Passed)) => Verdict::Passed,
            (Exit::Code(0), Some(Ending::Proved { domain, size, covers })) => {
                let covers = covers.into_iter().map(cover).collect();
                let proved = Some(Proved { domain: Some((domain, size)), covers });
                return Observation { proved, ..Observation::new(Verdict::Passed, "") };
            }
            (Exit::Code(101), Some(Ending::Failed(message))) => {
                return Observation::new(Verdict::Failed(None), message);
            }
            (Exit::Code(101), Some(Ending::Refuted { counterexample, message })) => {
                let output = format!("{message}\ncounterexample: {counterexample}");
                let failed = Observation::new(Verdict::Failed(None), output);
                return Observation { counterexample: Some(counterexample), ..failed };
            }
            (Exit::Code(101), Some(Ending::Undecided(reason))) => Verdict::Over(reason),
            (Exit::Signal(signal), _) if started && rest.is_empty() => {
                match died_of(signal, stderr) {
                    // §2.6 asks for the counterexample, which died with the process.
                    Verdict::Failed(_) if self.is_proof() => {
                        Verdict::NotRun(format!("the proof gave no counterexample: {exit}"))
                    }
                    verdict => verdict,
                }
            }
            _ if started => Verdict::NotRun(format!("the test ended without a result: {exit}")),
            _ if self.0.ignored => Verdict::NotRun("the test is ignored".into()),
            _ => Verdict::NotRun(format!("the test was not started: {exit}")),
        };
        Observation::new(verdict, "")
    }
}

impl Probe for Harnessed {
    fn observe(&self, site: &dyn Site) -> Result<Observation> {
        let (path, mut command) = (site.spare_path(), site.target()?);
        command.args([&self.0.name, "--exact", "--test-threads=1"]).env(channel::VARIABLE, &path);
        // The harness's own lines go there, which leaves standard output to the test.
        command.arg("--logfile").arg(site.spare_path());
        let finished = site.run(command)?;
        let events = fs::read_to_string(path).ok().and_then(|text| channel::read(&text));
        let [stdout, stderr] =
            [&finished.stdout, &finished.stderr].map(|it| String::from_utf8_lossy(it));
        let seen = self.judge(finished.exit, &events.unwrap_or_default(), &stderr);
        let parts = [stdout.trim(), stderr.trim(), &seen.output];
        let output =
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
        Ok(Observation { output, ..seen })
    }

    fn budget(&self) -> Option<Duration> {
        self.0.budget_ms.map(Duration::from_millis)
    }
}

fn cover((name, reach): (String, Reach)) -> Cover {
    let state = match reach {
        Reach::Satisfied => CoverState::Satisfied,
        Reach::Unsatisfied => CoverState::Unsatisfied,
        Reach::Unreachable => CoverState::Unreachable,
    };
    Cover { name, state }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(budget_ms: Option<u64>, exit: Exit, events: &[Event]) -> Verdict {
        let listed = Listed { name: "t".into(), ignored: false, budget_ms };
        Harnessed(listed).judge(exit, events, "").verdict
    }

    fn run(name: &str, ending: Ending) -> [Event; 3] {
        [Event::Started(name.into()), Event::Ended(name.into(), ending), Event::Finished]
    }

    #[test]
    fn a_result_needs_a_start_an_end_and_a_status_that_agrees() {
        let (passed, failed) = (run("t", Ending::Passed), run("t", Ending::Failed(String::new())));
        assert_eq!(judge(None, Exit::Code(0), &passed), Verdict::Passed);
        assert_eq!(judge(None, Exit::Code(101), &failed), Verdict::Failed(None));
        let other = run("other", Ending::Passed);
        for events in [&failed, &other, &passed[..2], &passed[..1], &passed[2..], &[]] {
            assert!(matches!(judge(None, Exit::Code(0), events), Verdict::NotRun(_)), "{events:?}");
        }
    }

    #[test]
    fn a_crash_fails_a_check_but_does_not_refute_a_proof() {
        let started = [Event::Started("t".into())];
        assert_eq!(judge(None, Exit::Signal(6), &started), Verdict::Failed(Some(6)));
        assert!(matches!(judge(Some(1), Exit::Signal(6), &started), Verdict::NotRun(_)));
        assert!(matches!(judge(None, Exit::Signal(6), &[]), Verdict::NotRun(_)));
    }
}
