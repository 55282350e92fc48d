//! The toolchain and the settings that cargo builds under.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use cargo_config2::{Config, EnvConfigValue, PathAndArgs, Walk};

use super::included::{included_files, unsupported_setting};
use crate::standard::Address;

/// Variables that start with one of these change what is built or how a test runs.
const FLAG_VARIABLES: &[&str] = &[
    "RUSTFLAGS",
    "RUSTDOCFLAGS",
    "RUSTC_BOOTSTRAP",
    "RUST_MIN_STACK",
    "CARGO_ENCODED_",
    "CARGO_BUILD_RUSTFLAGS",
    "CARGO_BUILD_RUSTDOCFLAGS",
    "CARGO_PROFILE_",
    "CARGO_TARGET_",
    "CARGO_UNSTABLE_",
    "CFLAGS",
    "CXXFLAGS",
];
/// These only say where things go.
const PLACE_VARIABLES: &[&str] = &["CARGO_TARGET_DIR", "CARGO_TARGET_TMPDIR"];
/// These compile in a server, where reads are not observed. They change no result.
const CACHING_WRAPPERS: &[&str] = &["sccache", "cachepot", "kache"];

/// What a build depends on besides the workspace.
#[derive(Clone, Debug)]
pub struct Environment {
    /// Covers the toolchain, the flags and cargo's configuration.
    pub address: Address,
    /// The compiler's version line, and the platform built for.
    pub toolchain: String,
    pub(super) platform: String,
    pub(super) runner: Option<PathAndArgs>,
    pub(super) wrapper: Option<PathBuf>,
    /// A wrapper is configured, and is not to be used.
    pub(super) drops_wrapper: bool,
    pub(super) variables: BTreeMap<String, EnvConfigValue>,
}

impl Environment {
    /// Asks the compiler its version, and reads the configuration that cargo finds from `directory`.
    pub fn probe(directory: &Path) -> Result<Self> {
        let config =
            Config::load_with_cwd(directory).context("cannot read cargo's configuration")?;
        // Beside cargo is the compiler itself, which starts sooner than rustup's stand-in for it.
        let beside_cargo =
            env::var_os("CARGO").map(|cargo| PathBuf::from(cargo).with_file_name("rustc"));
        let rustc = config.build.rustc.clone().or(beside_cargo.filter(|rustc| rustc.is_file()));
        let output = Command::new(rustc.unwrap_or("rustc".into()))
            .arg("-vV")
            .current_dir(directory)
            .output();
        let output = output.context("cannot run rustc; is it installed and on the PATH?")?;
        let version = String::from_utf8_lossy(&output.stdout);
        let Some(host) = version.lines().find_map(|line| line.strip_prefix("host: ")) else {
            bail!(
                "rustc does not tell its version:\n{}",
                String::from_utf8_lossy(&output.stderr).trim_end()
            );
        };
        let platform = match config.build.target.as_deref().unwrap_or_default() {
            [] => host,
            [target] if target.triple() == "host-tuple" => host,
            [target] => target.triple(),
            _ => bail!(
                "cargo is set to build for several targets; choose one with CARGO_BUILD_TARGET"
            ),
        };

        let is_flag = |name: &str| {
            FLAG_VARIABLES.iter().any(|start| name.starts_with(start))
                && !PLACE_VARIABLES.contains(&name)
        };
        let variables =
            env::vars_os().map(|(name, value)| (name.to_string_lossy().into_owned(), value));
        let flags: BTreeMap<_, _> = variables
            .filter(|(name, _)| is_flag(name))
            .map(|(name, value)| (name, value.to_string_lossy().into_owned()))
            .collect();
        let included = included_files(directory);
        for file in &included {
            if let Some(setting) = unsupported_setting(file) {
                bail!(
                    "{} sets `{setting}`, which is not followed in an included file; \
                     move it to the `config.toml` that includes it",
                    file.display()
                );
            }
        }
        let files: Vec<_> = Walk::new(directory)
            .chain(included)
            .flat_map(fs::read)
            .map(|bytes| Address::of_bytes(&bytes))
            .collect();
        let is_cache = |wrapper: &PathBuf| {
            CACHING_WRAPPERS.iter().any(|name| wrapper.file_stem() == Some(name.as_ref()))
        };
        Ok(Self {
            address: Address::of(&(&version, platform, flags, files)),
            toolchain: format!("{} for {platform}", version.lines().next().unwrap_or_default()),
            runner: config.runner(platform).context("cannot read the configured runner")?,
            wrapper: config.build.rustc_wrapper.clone().filter(|wrapper| !is_cache(wrapper)),
            drops_wrapper: config.build.rustc_wrapper.as_ref().is_some_and(is_cache),
            platform: platform.into(),
            variables: config.env.clone(),
        })
    }
}
