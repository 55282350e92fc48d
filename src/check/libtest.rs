//! One test of a binary that speaks libtest's command line, with positive proof that it ran.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Result, bail};

use super::harnessed::Harnessed;
use super::{Observation, Probe, Site, Verdict, died_of};
use crate::harness::channel::{self, Event};
use crate::process::Exit;

/// The tests that a target holds.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Their names.
    pub names: BTreeSet<String>,
    /// The harness also reports to `--logfile`, where a test's own printing cannot reach.
    keeps_log: bool,
    /// Those that our own harness listed on its channel.
    harnessed: BTreeMap<String, Harnessed>,
}

impl Listing {
    /// Reads the output of `--list`.
    pub fn read(text: &str) -> Self {
        let names = text
            .lines()
            .filter_map(|line| line.strip_suffix(": test").or(line.strip_suffix(": benchmark")));
        Self { names: names.map(str::to_owned).collect(), ..Self::default() }
    }

    fn of_our_harness(events: Vec<Event>) -> Self {
        let listed = events.into_iter().filter_map(|event| match event {
            Event::Listed(listed) => Some((listed.name.clone(), Harnessed(listed))),
            _ => None,
        });
        let harnessed: BTreeMap<_, _> = listed.collect();
        Self { names: harnessed.keys().cloned().collect(), harnessed, keeps_log: false }
    }

    /// Asks the target.
    pub fn ask(site: &dyn Site) -> Result<Self> {
        let (log, channel) = (site.spare_path(), site.spare_path());
        let mut listing = Self::default();
        // The log is deprecated, and other harnesses refuse it or print nowhere else.
        for with_log in [true, false] {
            let mut command = site.target()?;
            command.args(["--list", "--format", "terse"]).env(channel::VARIABLE, &channel);
            if with_log {
                command.arg("--logfile").arg(&log);
            }
            let finished = site.run(command)?;
            match fs::read_to_string(&channel).map(|text| channel::read(&text)) {
                Ok(Some(events)) => return Ok(Self::of_our_harness(events)),
                Ok(None) => bail!(
                    "a test target uses a version of joulespec's harness that this program cannot read\n\
                     use one release of joulespec for both"
                ),
                Err(_) => {}
            }
            listing = Self::read(&String::from_utf8_lossy(&finished.stdout));
            listing.keeps_log = with_log && fs::metadata(&log).is_ok_and(|log| log.len() > 0);
            if !listing.names.is_empty() || matches!(finished.exit, Exit::Over(_)) {
                break;
            }
        }
        Ok(listing)
    }

    /// The test of exactly this name.
    pub fn test(&self, name: &str) -> Option<Box<dyn Probe>> {
        if let Some(harnessed) = self.harnessed.get(name) {
            return Some(Box::new(harnessed.clone()));
        }
        let test = Test { name: name.into(), keeps_log: self.keeps_log };
        self.names.contains(name).then(|| Box::new(test) as _)
    }

    /// Whether what has this name is a proof.
    pub fn is_proof(&self, name: &str) -> bool {
        self.harnessed.get(name).is_some_and(Harnessed::is_proof)
    }
}

/// A test that its target has listed.
#[derive(Clone, Debug)]
pub struct Test {
    name: String,
    keeps_log: bool,
}

impl Probe for Test {
    fn observe(&self, site: &dyn Site) -> Result<Observation> {
        let mut command = site.target()?;
        // With one thread, the harness names the test before it starts it.
        command
            .args([&self.name, "--exact", "--test-threads=1", "--color=never"])
            .env_remove("RUST_TEST_NOCAPTURE");
        let log = self.keeps_log.then(|| site.spare_path());
        if let Some(log) = &log {
            command.arg("--logfile").arg(log);
        }
        let finished = site.run(command)?;
        let log = log.map(|log| fs::read_to_string(log).unwrap_or_default());
        let (stdout, stderr) =
            (String::from_utf8_lossy(&finished.stdout), String::from_utf8_lossy(&finished.stderr));
        let verdict = self.judge(finished.exit, &stdout, &stderr, log.as_deref());
        let stderr = stderr.lines().filter(|line| !line.contains("`--logfile` is deprecated"));
        let output: Vec<_> = self.own_output(&stdout).trim().lines().chain(stderr).collect();
        Ok(Observation::new(verdict, output.join("\n")))
    }
}

impl Test {
    fn judge(&self, exit: Exit, stdout: &str, stderr: &str, log: Option<&str>) -> Verdict {
        let after_count = stdout.split_once("running 1 test\n").map(|(_, rest)| rest);
        let started = after_count.is_some_and(|rest| {
            rest.starts_with("test ")
                && rest.lines().next().is_some_and(|line| line.contains(&self.name))
        });
        let logged = |result: &str| {
            log.is_none_or(|log| log.starts_with(result) && log.trim_end().ends_with(&self.name))
        };
        let summary = stdout
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix("test result: "))
            .unwrap_or_default();
        let says = |counts: &str| after_count.is_some() && summary.starts_with(counts);
        match exit {
            Exit::Over(limit) => limit.into(),
            Exit::Code(0) if says("ok. 1 passed; 0 failed; 0 ignored") && logged("ok") => {
                Verdict::Passed
            }
            Exit::Code(101)
                if says("FAILED. 0 passed; 1 failed; 0 ignored") && logged("failed") =>
            {
                Verdict::Failed(None)
            }
            Exit::Code(0) if says("ok. 0 passed; 0 failed; 1 ignored") => {
                Verdict::NotRun("the test is ignored".into())
            }
            Exit::Signal(signal) if started && log.is_none_or(str::is_empty) => {
                died_of(signal, stderr)
            }
            _ if started => Verdict::NotRun(format!("the test ended without a result: {exit}")),
            _ => Verdict::NotRun(format!("the test was not started: {exit}")),
        }
    }

    /// What the test printed, without the harness's own lines.
    fn own_output<'a>(&self, stdout: &'a str) -> &'a str {
        let Some((_, rest)) = stdout.split_once(&format!("---- {}", self.name)) else { return "" };
        let rest = rest.split_once('\n').map_or("", |(_, rest)| rest);
        rest.rsplit_once("\nfailures:\n").map_or(rest, |(own, _)| own)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PASS: &str = "\nrunning 1 test\ntest t ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured\n";
    const FAIL: &str = "\nrunning 1 test\ntest t ... FAILED\n\ntest result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured\n";
    const STARTED: &str = "\nrunning 1 test\ntest t ... ";

    fn judge(exit: Exit, stdout: &str, log: Option<&str>) -> Verdict {
        Test { name: "t".into(), keeps_log: log.is_some() }.judge(exit, stdout, "", log)
    }

    fn has_no_result(verdict: Verdict) -> bool {
        matches!(verdict, Verdict::NotRun(_))
    }

    #[test]
    fn a_result_needs_the_count_the_summary_and_the_status_to_agree() {
        assert_eq!(judge(Exit::Code(0), PASS, None), Verdict::Passed);
        assert_eq!(judge(Exit::Code(101), FAIL, Some("failed t\n")), Verdict::Failed(None));
        assert!(has_no_result(judge(Exit::Code(101), PASS, None)));
        assert!(has_no_result(judge(Exit::Code(0), FAIL, None)));
    }

    #[test]
    fn a_successful_exit_alone_is_no_run() {
        let none =
            "\nrunning 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured\n";
        for stdout in ["", none, STARTED] {
            assert!(has_no_result(judge(Exit::Code(0), stdout, None)), "{stdout}");
        }
    }

    #[test]
    fn printed_results_do_not_stand_in_for_the_harness() {
        assert!(has_no_result(judge(Exit::Code(0), PASS, Some(""))));
        assert!(has_no_result(judge(Exit::Code(101), FAIL, Some(""))));
        assert_eq!(judge(Exit::Code(0), &format!("{FAIL}{PASS}"), None), Verdict::Passed);
    }

    #[test]
    fn only_a_fatal_signal_during_the_test_is_a_failure() {
        assert_eq!(judge(Exit::Signal(6), STARTED, Some("")), Verdict::Failed(Some(6)));
        assert!(has_no_result(judge(Exit::Signal(6), "", Some(""))));
        assert!(has_no_result(judge(Exit::Signal(6), PASS, Some("ok t\n"))));
        assert!(has_no_result(judge(Exit::Signal(9), STARTED, Some(""))));
    }
}
