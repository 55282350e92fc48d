//! The tools that are timed. Each builds without debug info and runs only the mapped tests.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use joulespec::counter::Sources;
use joulespec::mapping::{Check, Target};
use joulespec::process::wait_with_usage;

use crate::subject::Subject;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub wall: Duration,
    pub cpu: Duration,
}

impl std::fmt::Display for Cost {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:.2} ({:.2})", self.wall.as_secs_f64(), self.cpu.as_secs_f64())
    }
}

pub trait Contender {
    fn name(&self) -> &'static str;

    fn run(&self, subject: &Subject) -> Result<Cost>;

    /// Fills the tool's cache, and tells what a cold run cost if that was one.
    fn warm_up(&self, subject: &Subject) -> Result<Option<Cost>> {
        self.run(subject).map(Some)
    }

    fn is_slow(&self) -> bool {
        false
    }
}

/// A command in the copy, with a target directory of the tool's own.
fn command(program: &str, subject: &Subject, tool: &str) -> Command {
    let (mut command, home) = (Command::new(program), subject.home.path());
    command
        .current_dir(subject.root())
        .env("CARGO_TARGET_DIR", home.join(tool))
        .env("RUST_BACKTRACE", "0");
    command.env("XDG_CONFIG_HOME", home.join("config")).env("XDG_CACHE_HOME", home.join("cache"));
    command.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_PROFILE_TEST_DEBUG", "false");
    // Set by `cargo bench` for our own sake.
    command.env_remove("LD_LIBRARY_PATH");
    command
}

/// A tool that could not run has no time worth showing.
fn timed(command: &mut Command, subject: &Subject, statuses: &[i32]) -> Result<Cost> {
    let log = subject.home.path().join("log");
    let output = File::create(&log)?;
    let started = Instant::now();
    let (status, usage) =
        wait_with_usage(command.stdout(output.try_clone()?).stderr(output).spawn()?)?;
    let wall = started.elapsed();
    ensure!(
        status.code().is_some_and(|code| statuses.contains(&code)),
        "{command:?}: {status}\n{}",
        fs::read_to_string(log)?
    );
    Ok(Cost { wall, cpu: usage.cpu })
}

pub struct Harvest;

impl Contender for Harvest {
    fn name(&self) -> &'static str {
        "harvest"
    }

    fn run(&self, subject: &Subject) -> Result<Cost> {
        timed(
            command(env!("CARGO_BIN_EXE_cargo-joulespec"), subject, "harvest").arg("harvest"),
            subject,
            &[0],
        )
    }
}

/// The standard's procedure (§7.1): apply, test, revert.
pub struct Loop;

impl Loop {
    fn cargo_test(subject: &Subject, check: &Check) -> Command {
        let mut command = command("cargo", subject, "loop");
        command
            .arg("test")
            .args(check.build.package.iter().flat_map(|package| ["--package", package]));
        command.args(check.build.features.iter().flat_map(|feature| ["--features", feature]));
        command.args(check.build.no_default_features.then_some("--no-default-features"));
        match &check.build.target {
            None => command.arg("--tests"),
            Some(Target::Lib) => command.arg("--lib"),
            Some(Target::Doc) => command.arg("--doc"),
            Some(Target::Bin(name)) => command.args(["--bin", name]),
            Some(Target::Test(name)) => command.args(["--test", name]),
            Some(Target::Example(name)) => command.args(["--example", name]),
        };
        command.env("RUSTFLAGS", "--cap-lints=allow").args(["--", "--exact", &check.name()]);
        command
    }
}

impl Contender for Loop {
    fn name(&self) -> &'static str {
        "the loop"
    }

    fn is_slow(&self) -> bool {
        true
    }

    fn warm_up(&self, subject: &Subject) -> Result<Option<Cost>> {
        let mut built = BTreeSet::new();
        for (check, _) in subject.trials.iter().filter(|(check, _)| built.insert(&check.build)) {
            timed(&mut Self::cargo_test(subject, check), subject, &[0])?;
        }
        Ok(None)
    }

    fn run(&self, subject: &Subject) -> Result<Cost> {
        let (disk, mut total) = (subject.disk(), Cost::default());
        let put = |(path, content): (&str, Option<Vec<u8>>)| match content {
            Some(content) => fs::write(disk.0.join(path), content),
            None => fs::remove_file(disk.0.join(path)),
        };
        for (check, edit) in &subject.trials {
            let before: Vec<_> = edit.files().map(|path| (path, disk.read(path))).collect();
            edit.apply(&disk).into_iter().try_for_each(|(path, content)| put((&path, content)))?;
            let cost = timed(&mut Self::cargo_test(subject, check), subject, &[101])?;
            before.into_iter().try_for_each(put)?;
            total = Cost { wall: total.wall + cost.wall, cpu: total.cpu + cost.cpu };
        }
        Ok(total)
    }
}

/// cargo-gamma takes no declared edits, so it gets its own nearest mutant at each site.
pub struct Gamma {
    mutants: BTreeSet<String>,
}

#[derive(serde::Deserialize)]
struct Listed {
    id: String,
    file: String,
    span: std::ops::Range<usize>,
}

impl Gamma {
    pub fn is_installed() -> bool {
        Command::new("cargo")
            .args(["gamma", "--help"])
            .output()
            .is_ok_and(|output| output.status.success())
    }

    pub fn aim(subject: &Subject) -> Result<Self> {
        let mut list = command("cargo", subject, "gamma-list");
        let output = list
            .args(["gamma", "list", "mutants", "--json", "--workspace"])
            .stderr(Stdio::null())
            .output()?;
        let listed: Vec<Listed> =
            serde_json::from_slice(&output.stdout).context("cannot read cargo-gamma's list")?;
        let (disk, mut mutants) = (subject.disk(), BTreeSet::new());
        for (file, content) in
            subject.trials.iter().flat_map(|(_, edit)| edit.apply(&disk).into_iter().take(1))
        {
            let (before, after) =
                (disk.read(&file).unwrap_or_default(), content.unwrap_or_default());
            let site = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
            let distance = |mutant: &&Listed| {
                mutant.span.start.abs_diff(site).min(mutant.span.end.abs_diff(site))
            };
            let nearest = listed.iter().filter(|mutant| mutant.file == file).min_by_key(distance);
            mutants.extend(nearest.map(|mutant| mutant.id.clone()));
        }
        Ok(Self { mutants })
    }
}

impl Contender for Gamma {
    fn name(&self) -> &'static str {
        "cargo-gamma"
    }

    fn run(&self, subject: &Subject) -> Result<Cost> {
        let tests: BTreeSet<_> = subject.trials.iter().map(|(check, _)| check.name()).collect();
        let mut command = command("cargo", subject, "gamma");
        command
            .args(["gamma", "run", "--workspace"])
            .args(self.mutants.iter().flat_map(|id| ["--mutant", id]));
        command.args(["--memory", "off", "--no-relaunch", "--", "--exact"]).args(tests);
        timed(&mut command, subject, &[0])
    }
}
