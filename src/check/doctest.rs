//! The doctests of one item. Their names hold line numbers, so the item's path stands for them.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Listing, Observation, Probe, Site, Verdict, died_of};
use crate::process::Exit;

/// All doctests of one item. They pass when one ran and none failed.
#[derive(Clone, Debug)]
pub struct Doctests {
    item: String,
    /// rustdoc splits filters at spaces and matches them as substrings, so no filter is exact.
    filters: Vec<String>,
    /// The files that hold them, and every item there that has doctests.
    neighbours: BTreeSet<(String, String)>,
}

/// `src/lib.rs - S<T>::m (line 23)` is file `src/lib.rs`, item `S<T>::m`.
fn parts(name: &str) -> Option<(&str, &str)> {
    let (file, rest) = name.split_once(" - ")?;
    Some((file, rest.rsplit_once("(line ")?.0.trim()))
}

/// The docs of the crate itself have no item path, and go by their file.
fn is_of(name: &str, wanted: &str) -> bool {
    parts(name).is_some_and(|(file, item)| {
        item == wanted
            || without_generics(item) == wanted
            || item.is_empty() && (file == wanted || wanted == "crate")
    })
}

fn without_generics(item: &str) -> String {
    let mut depth = 0;
    let outside = |&character: &char| {
        depth += i32::from(character == '<');
        let keep = depth == 0;
        depth -= i32::from(character == '>');
        keep
    };
    item.chars().filter(outside).collect()
}

impl Doctests {
    /// The doctests of the item with this path, if it has any.
    pub fn find(listing: &Listing, item: &str) -> Option<Self> {
        let word = |name: &String| {
            let (file, item) = parts(name)?;
            (if item.is_empty() { file } else { item }).split_whitespace().last().map(str::to_owned)
        };
        let (ours, others): (Vec<_>, Vec<_>) =
            listing.names.iter().partition(|name| is_of(name, item));
        let wanted: BTreeSet<_> = ours.iter().copied().filter_map(word).collect();
        let caught =
            others.into_iter().filter(|name| wanted.iter().any(|word| name.contains(word)));
        let skipped: BTreeSet<_> = caught
            .filter_map(word)
            .filter(|word| !ours.iter().any(|name| name.contains(word)))
            .collect();
        let filters =
            wanted.iter().cloned().chain(skipped.iter().map(|word| format!("--skip={word}")));
        let files: BTreeSet<_> = ours.iter().filter_map(|name| Some(parts(name)?.0)).collect();
        let neighbours = listing
            .names
            .iter()
            .filter_map(|name| parts(name))
            .filter(|(file, _)| files.contains(file));
        let neighbours = neighbours.map(|(file, item)| (file.into(), item.into())).collect();
        (!wanted.is_empty()).then(|| Self {
            item: item.into(),
            filters: filters.collect(),
            neighbours,
        })
    }

    /// The item paths in a listing.
    pub fn items(listing: &Listing) -> impl Iterator<Item = String> {
        listing.names.iter().filter_map(|name| Some(without_generics(parts(name)?.1)))
    }

    fn judge(&self, exit: Exit, stdout: &str) -> Observation {
        if let Exit::Over(limit) = exit {
            return Observation::new(limit.into(), "");
        }
        let (mut passed, mut failures) = (false, Vec::new());
        for (name, result) in results(stdout).filter(|(name, _)| is_of(name, &self.item)) {
            match result {
                "ok" => passed |= !name.ends_with(" - compile"),
                "FAILED" => failures.push(failure(stdout, name)),
                _ => {}
            }
        }
        // One doctest that no longer compiles outweighs another that fails.
        failures.sort_by_key(|failure| {
            (
                failure.verdict != Verdict::Unbuildable,
                !matches!(failure.verdict, Verdict::Failed(_)),
            )
        });
        failures.into_iter().next().unwrap_or_else(|| {
            let reason =
                "no doctest of the item ran: each is ignored or `no_run`, or gave no result";
            Observation::new(
                if passed { Verdict::Passed } else { Verdict::NotRun(reason.into()) },
                "",
            )
        })
    }
}

/// The result lines that follow each `running` line. What doctests print comes later.
fn results(stdout: &str) -> impl Iterator<Item = (&str, &str)> {
    let (mut listing, mut in_failures) = (false, false);
    stdout.lines().filter_map(move |line| {
        in_failures = line == "failures:" || in_failures && !line.starts_with("test result: ");
        listing = !in_failures && (line.starts_with("running ") || listing && !line.is_empty());
        line.strip_prefix("test ")?.rsplit_once(" ... ").filter(|_| listing)
    })
}

fn failure(stdout: &str, name: &str) -> Observation {
    let name = name.rsplit_once(')').map_or(name, |(name, _)| name);
    let section =
        stdout.split_once(&format!("---- {name}) stdout ----\n")).map_or("", |(_, rest)| rest);
    let text = ["\n---- ", "\nfailures:\n"]
        .iter()
        .fold(section, |text, end| text.split(end).next().unwrap_or(text))
        .trim();
    let status = text.split_once("Test executable failed (").map_or("", |(_, rest)| rest);
    let signal = status
        .strip_prefix("signal: ")
        .and_then(|rest| rest.split([' ', ')']).next()?.parse().ok());
    let ended = |code: &str| {
        ["exit status: ", "exit code: "]
            .iter()
            .any(|words| status.starts_with(&format!("{words}{code})")))
    };
    let verdict = if text.ends_with("Couldn't compile the test.") {
        Verdict::Unbuildable
    } else if let Some(signal) = signal {
        died_of(signal, text)
    } else if ended("101") && text.contains("panicked at")
        || ended("1") && text.contains("Error: ")
        || [
            "but it's marked `should_panic`",
            "but it's marked `compile_fail`",
            "test did not panic as expected",
        ]
        .iter()
        .any(|words| text.contains(words))
    {
        Verdict::Failed(None)
    } else {
        Verdict::NotRun("the doctest ended without a result".into())
    };
    Observation::new(verdict, text)
}

impl Probe for Doctests {
    fn observe(&self, site: &dyn Site) -> Result<Observation> {
        let run = |filters: Vec<&str>| {
            let mut command = site.target()?;
            command
                .args(filters)
                .args(["--color=never", "--format=pretty"])
                .env_remove("RUST_TEST_NOCAPTURE");
            let finished = site.run(command)?;
            anyhow::Ok((finished.exit, String::from_utf8_lossy(&finished.stdout).into_owned()))
        };
        let (exit, stdout) = run(self.filters.iter().map(String::as_str).collect())?;
        let observation = self.judge(exit, &stdout);
        if exit != Exit::Code(0) || results(&stdout).any(|(name, _)| is_of(name, &self.item)) {
            return Ok(observation);
        }
        // An edit that renames the item renames its doctests, which mostly stop compiling.
        let (_, stdout) = run(self.neighbours.iter().map(|(file, _)| file.as_str()).collect())?;
        let is_new = |name| {
            parts(name)
                .is_some_and(|(file, item)| !self.neighbours.contains(&(file.into(), item.into())))
        };
        let mut renamed = results(&stdout)
            .filter(|&(name, _)| is_new(name))
            .map(|(name, _)| failure(&stdout, name));
        Ok(renamed.find(|failure| failure.verdict == Verdict::Unbuildable).unwrap_or(observation))
    }
}
