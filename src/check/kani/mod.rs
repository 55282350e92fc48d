//! One Kani harness, run with `cargo kani`.

mod transcript;

use std::time::Duration;

use anyhow::Result;

use super::{Observation, Probe, Site};
use crate::mapping::{Build, Target};

/// For a harness with no `timeout`. Kani's own build counts against it.
const BUDGET: Duration = Duration::from_secs(900);

/// A Kani harness by its full path.
#[derive(Clone, Debug)]
pub struct Kani {
    /// The path.
    pub harness: String,
    /// What to build.
    pub build: Build,
}

impl Probe for Kani {
    fn observe(&self, site: &dyn Site) -> Result<Observation> {
        let mut command = site.command(&std::env::var("CARGO").unwrap_or_else(|_| "cargo".into()));
        command.args(["kani", "--harness", &self.harness, "--exact"]);
        let Build { package, target, features, no_default_features, .. } = &self.build;
        command.args(package.iter().flat_map(|package| ["--package", package]));
        command.args(features.iter().flat_map(|feature| ["--features", feature]));
        command.args(no_default_features.then_some("--no-default-features"));
        match target {
            Some(Target::Lib) => command.arg("--lib"),
            Some(Target::Bin(name)) => command.args(["--bin", name]),
            Some(Target::Test(_)) => command.arg("--tests"),
            _ => &mut command,
        };
        command.env("NO_COLOR", "1").env("CARGO_TERM_COLOR", "never").env_remove("CLICOLOR_FORCE");
        let finished = site.run(command)?;
        let [stdout, stderr] =
            [&finished.stdout, &finished.stderr].map(|it| String::from_utf8_lossy(it));
        Ok(transcript::judge(&self.harness, finished.exit, &stdout, &stderr))
    }

    fn budget(&self) -> Option<Duration> {
        Some(BUDGET)
    }
}
