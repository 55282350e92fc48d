//! The command lines that build a copy of the workspace and start its tests.

use std::env;
use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_config2::PathAndArgs;
use serde::Serialize;

use super::{Environment, Launcher, Libraries, Workspace};
use crate::mapping::Target;
use crate::process::shim::{Launch, NEXT_WRAPPER_VARIABLE, Shim};

/// Set, these make a snapshot test approve whatever it is shown.
const APPROVING_VARIABLES: &[&str] = &[
    "INSTA_FORCE_UPDATE",
    "INSTA_FORCE_UPDATE_SNAPSHOTS",
    "UPDATE_EXPECT",
    "SNAPSHOTS",
    "TRYBUILD",
    "TRYCMD",
    "MACROTEST",
    "UPDATE_GOLDENFILES",
    "REGENERATE_GOLDENFILES",
    "BLESS",
];

/// What decides the features and the profile of a build. A pass and its failures share one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Selection {
    /// The one package that is selected.
    pub package: String,
    /// Features turned on.
    pub features: Vec<String>,
    /// Whether the default features are off.
    pub no_default_features: bool,
    /// Cargo's `test` profile when absent.
    pub profile: Option<String>,
    /// The workspace's own packages are optimised. Assertions and overflow checks stay as they are.
    pub optimised: bool,
}

/// Makes the commands for one copy.
#[derive(Clone, Debug)]
pub struct Builder<'a> {
    /// The workspace that was copied.
    pub workspace: &'a Workspace,
    /// The toolchain and settings.
    pub environment: &'a Environment,
    /// The root of the copy.
    pub root: PathBuf,
    /// Where its outputs go.
    pub target_dir: PathBuf,
    /// The folder of our shims.
    pub shims: PathBuf,
    /// An edit is judged by whether it compiles, not by the lints that it trips.
    pub cap_lints: bool,
    /// Cargo's own default when absent.
    pub jobs: Option<NonZeroUsize>,
}

impl Builder<'_> {
    /// Builds test binaries. Each is "run" by our shim, which tells how cargo would have run it.
    pub fn binaries<'t>(
        &self,
        selection: &Selection,
        targets: impl IntoIterator<Item = &'t Target>,
    ) -> Command {
        let mut command = self.cargo_test(selection, targets);
        // Cargo splits a runner at spaces, so it is found by name rather than by path.
        let path = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([self.shims.clone()].into_iter().chain(env::split_paths(&path)));
        command
            .envs(path.map(|path| ("PATH", path)))
            .env(self.runner_variable(), Shim::Runner.name());
        command
    }

    /// Builds the library if need be, and runs rustdoc on it.
    pub fn doctests(&self, selection: &Selection) -> Launcher {
        let mut command = self.cargo_test(selection, [&Target::Doc]);
        command.arg("--");
        Launcher::of(&command)
    }

    /// Starts a test binary as cargo would have, without what was set for the build's sake.
    pub fn launcher(&self, launch: &Launch, libraries: &Libraries) -> Launcher {
        let mut command = match &self.environment.runner {
            Some(PathAndArgs { path, args, .. }) => {
                let mut command =
                    Command::new(self.in_copy(path.as_os_str()).unwrap_or(path.clone()));
                command.args(args).arg(launch.program());
                command
            }
            None => Command::new(launch.program()),
        };
        command.current_dir(launch.directory());
        let runner = self.runner_variable();
        let ours = [runner.as_str(), "RUSTC_WRAPPER", NEXT_WRAPPER_VARIABLE];
        for (name, value) in &launch.environment {
            if name == "PATH" {
                command.envs(
                    env::join_paths(env::split_paths(value).filter(|folder| *folder != self.shims))
                        .map(|path| (name, path)),
                );
            } else if name == "LD_LIBRARY_PATH" {
                let kept = env::split_paths(value).filter(|folder| libraries.may_be_in(folder));
                command.envs(env::join_paths(kept).map(|path| (name, path)));
            } else if !ours.iter().any(|ours| name == ours) {
                command.env(name, value);
            }
        }
        self.confine(&mut command);
        Launcher::of(&command)
    }

    /// Keeps a command that runs in the copy, and any cargo that it starts, to the copy.
    pub fn confine(&self, command: &mut Command) {
        command
            .env("CARGO_TARGET_DIR", &self.target_dir)
            .env("CARGO_BUILD_BUILD_DIR", &self.target_dir);
        command.env("GIT_OPTIONAL_LOCKS", "0").env_remove("PWD");
        // Symbolising a backtrace takes longer than most tests, and there is no debug info.
        command.env("RUST_BACKTRACE", "0").env("INSTA_UPDATE", "no").env("INSTA_FORCE_PASS", "0");
        for name in APPROVING_VARIABLES {
            command.env_remove(name);
        }
    }

    /// As [`Self::confine`], for a command of the user's, whose cargo would otherwise compile
    /// through a caching server.
    pub fn confine_program(&self, command: &mut Command) {
        command.env("RUSTC_WRAPPER", self.environment.wrapper.as_deref().unwrap_or(Path::new("")));
        self.confine(command);
    }

    fn cargo_test<'t>(
        &self,
        selection: &Selection,
        targets: impl IntoIterator<Item = &'t Target>,
    ) -> Command {
        let mut build = escargot::Cargo::new().build_with("test");
        build = build
            .manifest_path(self.root.join("Cargo.toml"))
            .target_dir(&self.target_dir)
            .package(&selection.package);
        if !selection.features.is_empty() {
            build = build.features(selection.features.join(","));
        }
        if selection.no_default_features {
            build = build.no_default_features();
        }
        if let Some(profile) = &selection.profile {
            build = build.profile(profile);
        }
        for target in targets {
            build = match target {
                Target::Lib => build.arg("--lib"),
                Target::Doc => build.arg("--doc"),
                Target::Bin(name) => build.bin(name),
                Target::Test(name) => build.test(name),
                Target::Example(name) => build.example(name),
            };
        }
        let mut command = build.into_command();
        command
            .args(self.jobs.map(|jobs| format!("--jobs={jobs}")))
            .args(["--quiet", "--color=never"]);
        let profile = selection.profile.as_deref().unwrap_or("test");
        command.arg(format!("--config=profile.{profile}.debug=false"));
        for member in self.workspace.members.iter().filter(|_| selection.optimised) {
            let name = &member.name;
            command.arg(format!("--config=profile.{profile}.package.\"{name}\".opt-level=2"));
        }
        // An incremental build inlines nothing unmarked across crates, which a proof's loop needs.
        let incremental = !selection.optimised;
        command
            .arg(format!("--config=build.incremental={incremental}"))
            .env_remove("CARGO_INCREMENTAL");
        // From the user's own folder, cargo finds the user's configuration and toolchain, once.
        command.current_dir(&self.workspace.directory);
        for (name, setting) in &self.environment.variables {
            let Some(moved) = self.in_copy(&setting.value) else { continue };
            if setting.force {
                command.arg(format!(
                    "--config=env.{name}.value={}",
                    toml_edit::Value::from(moved.to_string_lossy().as_ref())
                ));
            } else if env::var_os(name).is_none() {
                command.env(name, moved);
            }
        }
        self.wrap_compiler(&mut command);
        self.confine(&mut command);
        command
    }

    /// Makes a call of cargo compile where we can see it, with lints capped if the copy is edited.
    pub fn wrap_compiler(&self, command: &mut Command) {
        let wrapper = self.environment.wrapper.as_ref();
        if self.cap_lints {
            command
                .env("RUSTC_WRAPPER", Shim::CapLints.path(&self.shims))
                .env_remove(NEXT_WRAPPER_VARIABLE);
            command.envs(wrapper.map(|wrapper| (NEXT_WRAPPER_VARIABLE, wrapper)));
        } else if self.environment.drops_wrapper {
            command.env("RUSTC_WRAPPER", "");
        }
    }

    /// The counterpart of a path in the user's tree.
    fn in_copy(&self, value: &OsStr) -> Option<PathBuf> {
        Some(self.root.join(Path::new(value).strip_prefix(&self.workspace.root).ok()?))
    }

    fn runner_variable(&self) -> String {
        format!(
            "CARGO_TARGET_{}_RUNNER",
            self.environment.platform.to_uppercase().replace(['-', '.'], "_")
        )
    }
}
