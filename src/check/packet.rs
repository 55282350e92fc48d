//! A build proof packet as a check: one that is stored, or one whose fixture a command prints.

use std::path::Path;

use anyhow::{Result, bail};

use super::{Observation, Part, Probe, Site, Verdict, program};
use crate::cargo::{BuildFailure, BuildReport};
use crate::mapping::{Argv, PacketSource};
use crate::packet::{self, LARGEST_PACKET, Packet, Unreadable};
use crate::process::Exit;
use crate::standard::{CounterOutcome, CounterRun};
use crate::store;

impl Probe for PacketSource {
    fn observe(&self, site: &dyn Site) -> Result<Observation> {
        match self {
            Self::Stored(path) => stored(site, path),
            Self::Printed(argv) => printed(site, argv),
        }
    }
}

fn stored(site: &dyn Site, name: &str) -> Result<Observation> {
    let path = site.look(Path::new(name), false);
    if !path.is_file() {
        let hint = if name.contains(' ') { "; a command is written as a list" } else { "" };
        return Ok(not_run(format!("there is no file `{name}`{hint}"), ""));
    }
    metered(site, || match store::read_up_to(&path, LARGEST_PACKET).map(|it| Packet::read(&it)) {
        Ok(Ok(packet)) if packet.has("schema") || packet.has("packet_hash") => judge(&packet),
        Ok(Ok(fixture)) => judge(&fixture.assemble()),
        Ok(Err(why)) => not_run(format!("`{name}` is no packet: {why}"), ""),
        Err(why) => not_run(format!("`{name}` cannot be read: {why}"), ""),
    })
}

fn printed(site: &dyn Site, argv: &Argv) -> Result<Observation> {
    let start = |words: &[String], part| {
        let mut command = program::command(site, words);
        site.cap_lints(&mut command);
        site.attempt(command, part)
    };
    program::rely_on_scripts(site, argv);
    site.forget_builds()?;
    if let Some(build) = cargo_build(argv.words())
        && let Ok(built) = start(&build, Part::Build)?
        && let Some(failure) = BuildReport::read(&built).failure
        && let Some(verdict) = unbuilt(&failure)?
    {
        return Ok(Observation::new(verdict, failure.text()));
    }
    let finished = match start(argv.words(), Part::Check)? {
        Ok(finished) => finished,
        Err(error) => return Ok(program::unstarted(argv, &error)),
    };
    let stderr = String::from_utf8_lossy(&finished.stderr).into_owned();
    match finished.exit {
        Exit::Code(0) => {}
        Exit::Over(limit) => return Ok(Observation::new(limit.into(), stderr)),
        // A crash is not the packet's check noticing anything, whatever was printed before it.
        exit => return Ok(not_run(format!("the command gave no packet: {exit}"), &stderr)),
    }
    let stdout = finished.whole_stdout(LARGEST_PACKET)?;
    metered(site, || judge_printed(Packet::read(&stdout), &stderr))
}

/// The build that `cargo run` would start with. Made apart, its failure is known for what it is,
/// and its time is not the check's.
fn cargo_build(words: &[String]) -> Option<Vec<String>> {
    let own = words.split(|word| word == "--").next()?;
    let verb = 1 + own.iter().skip(1).position(|word| !word.starts_with(['+', '-']))?;
    let is_run = Path::new(&own[0]).file_stem()? == "cargo" && ["run", "r"].contains(&&*own[verb]);
    let build = ["build", "--message-format=json"].map(String::from);
    is_run.then(|| [&own[..verb], &build, &own[verb + 1..]].concat())
}

fn unbuilt(failure: &BuildFailure) -> Result<Option<Verdict>> {
    Ok(Some(match failure {
        BuildFailure::Rejected(_) | BuildFailure::Script(_) => Verdict::Unbuildable,
        BuildFailure::Over(limit) => Verdict::Over(format!("its build was stopped: {limit}")),
        // Perhaps only over an argument that was meant for the program: the run will tell.
        BuildFailure::Refused(_) => return Ok(None),
        BuildFailure::Crashed(_) => Verdict::NotRun("the compiler crashed".into()),
        BuildFailure::Machine(text) => {
            bail!("the build failed for a reason outside the code:\n{text}")
        }
    }))
}

fn judge_printed(printed: Result<Packet, Unreadable>, stderr: &str) -> Observation {
    let packet = match printed {
        // Assembling it again would cover up a wrong hash.
        Ok(packet) if packet.has("packet_hash") => packet,
        Ok(fixture) => fixture.assemble(),
        Err(why) => return not_run(format!("the command's output is no packet: {why}"), stderr),
    };
    let mut seen = judge(&packet);
    if seen.verdict == Verdict::Passed {
        let id = packet.text("negative_fixture.id").unwrap_or_default();
        seen.counters.push(CounterRun {
            reason: Some("the packet's negative fixture breaks the invariant".into()),
            output: packet.text("negative_fixture.description").map(clipped),
            ..CounterRun::new(clipped(id), CounterOutcome::Killed)
        });
    }
    seen
}

/// A packet's texts may be far longer than a record can be.
fn clipped(text: &str) -> String {
    text.chars().take(1_000).collect()
}

fn judge(packet: &Packet) -> Observation {
    let packet::Verification { verdict, failures, hash, .. } = packet.verify();
    let lines: Vec<_> = failures.iter().map(ToString::to_string).collect();
    let verdict = match verdict {
        packet::Verdict::Match => Verdict::Passed,
        packet::Verdict::Drift => Verdict::Failed(None),
        packet::Verdict::Unverifiable => {
            Verdict::NotRun(format!("the packet is {verdict}: {}", lines[0]))
        }
    };
    Observation { exhibits: Vec::from_iter(hash), ..Observation::new(verdict, lines.join("\n")) }
}

fn metered(site: &dyn Site, work: impl Fn() -> Observation) -> Result<Observation> {
    let mut seen = not_run("it was not verified".into(), "");
    site.metered(&mut || seen = work())?;
    Ok(seen)
}

fn not_run(reason: String, output: &str) -> Observation {
    Observation::new(Verdict::NotRun(reason), output)
}
