//! The `command` rule: a program ends with the expected status and output.

use anyhow::Result;

use super::{Observation, Part, Probe, Site, Verdict, died_of, files, program};
use crate::mapping::{CommandRule, Pattern};
use crate::process::{Exit, Finished};
use crate::standard::Exhibit;

impl Probe for CommandRule {
    fn observe(&self, site: &dyn Site) -> Result<Observation> {
        program::rely_on_scripts(site, &self.run);
        self.scripts.iter().for_each(|script| site.rely_on(script.as_ref()));
        if let Some(stopped) = program::prepare(site, self.build.as_ref())? {
            return Ok(stopped);
        }
        let finished = match program::run(site, &self.run, Part::Check)? {
            Ok(finished) => finished,
            Err(unstarted) => return Ok(unstarted),
        };
        let (verdict, faults) = self.judge(&finished);
        let output = [program::printed(&finished)].into_iter().chain(faults);
        let exhibits = vec![
            Exhibit::of_bytes("stdout", &finished.stdout),
            Exhibit::of_bytes("stderr", &finished.stderr),
        ];
        Ok(Observation {
            exhibits,
            ..Observation::new(verdict, output.collect::<Vec<_>>().join("\n"))
        })
    }
}

impl CommandRule {
    /// How the run ended, and each expectation that it did not meet.
    fn judge(&self, finished: &Finished) -> (Verdict, Vec<String>) {
        let streams = [&finished.stdout, &finished.stderr].map(|stream| files::clean(stream));
        let holds = |pattern: &Pattern, streams: &[Vec<u8>]| {
            streams.iter().any(|stream| pattern.regex().is_match(stream))
        };
        let mut faults = Vec::new();
        if finished.exit != Exit::Code(self.status) {
            faults.push(format!("{}; expected status {}", finished.exit, self.status));
        }
        for (name, pattern, streams) in [
            ("standard output", &self.stdout, &streams[..1]),
            ("standard error", &self.stderr, &streams[1..]),
            ("output", &self.output, &streams[..]),
        ] {
            let unmatched = pattern.iter().filter(|pattern| !holds(pattern, streams));
            faults.extend(unmatched.map(|pattern| format!("its {name} does not match {pattern}")));
        }
        let marked = self.failure.as_ref().map(|pattern| holds(pattern, &streams));
        let failed = match finished.exit {
            Exit::Over(limit) => limit.into(),
            Exit::Signal(signal) => died_of(signal, &String::from_utf8_lossy(&finished.stderr)),
            Exit::Code(_) => Verdict::Failed(None),
        };
        let verdict = match (failed, marked, &self.build) {
            (_, Some(true), _) if faults.is_empty() => Verdict::NotRun(
                "it ended as expected, yet printed what `failure` marks as a failure".into(),
            ),
            _ if faults.is_empty() => Verdict::Passed,
            (failed @ Verdict::Failed(_), Some(true), Some(_)) => failed,
            (Verdict::Failed(_), Some(false), Some(_)) => {
                Verdict::Unmet("the command failed, but its output does not match `failure`".into())
            }
            (Verdict::Failed(_), ..) => Verdict::Unmet(
                "the command failed, but only a `build` step and a `failure` pattern \
                 can tell that from a broken build"
                    .into(),
            ),
            (undecided, ..) => undecided,
        };
        (verdict, faults)
    }
}
