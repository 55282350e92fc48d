//! The names of a workspace's mutants, from cargo-mutants or from a folder that it left.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use crate::store;

const FOLDER: &str = "mutants.out";
const LIST: &str = "mutants.json";
const LARGEST_LIST: usize = 512 << 20;

/// Names, and where they came from.
pub(super) struct Listing {
    pub origin: String,
    pub names: Vec<String>,
}

/// From `saved` if that is given, else from cargo-mutants, else from a folder in one of `nearby`.
pub(super) fn list(saved: Option<&Path>, root: &Path, nearby: &[&Path]) -> Result<Listing> {
    if let Some(saved) = saved {
        return read(saved);
    }
    let listed = cargo_mutants(root, &["--list", "--workspace", "--colors=never"])?;
    if listed.status.success() {
        let names = String::from_utf8_lossy(&listed.stdout).lines().map(str::to_owned).collect();
        return Ok(Listing { origin: "cargo-mutants".into(), names });
    }
    if cargo_mutants(root, &["--version"])?.status.success() {
        let complaint = String::from_utf8_lossy(&listed.stderr);
        bail!("`cargo mutants --list` failed:\n{}", complaint.trim_end());
    }
    let left = nearby.iter().map(|dir| dir.join(FOLDER)).find(|dir| dir.join(LIST).is_file());
    read(&left.context(
        "`suggest` takes its mutants from cargo-mutants, which is not installed\n\
         run `cargo install --locked cargo-mutants`, or name a mutants.out folder with --mutants",
    )?)
}

fn cargo_mutants(root: &Path, arguments: &[&str]) -> Result<Output> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.arg("mutants").args(arguments).current_dir(root).stdin(Stdio::null());
    cargo.output().context("cannot run cargo; is it installed and on the PATH?")
}

fn read(saved: &Path) -> Result<Listing> {
    #[derive(Deserialize)]
    struct Listed {
        name: String,
    }
    let places = [saved.join(LIST), saved.join(FOLDER).join(LIST), saved.to_owned()];
    let file: PathBuf = places.into_iter().find(|path| path.is_file()).with_context(|| {
        format!("there is no {LIST} at {}; name a {FOLDER} folder", saved.display())
    })?;
    let origin = file.display().to_string();
    let json =
        store::read_up_to(&file, LARGEST_LIST).with_context(|| format!("cannot read {origin}"))?;
    ensure!(json.len() <= LARGEST_LIST, "{origin} is larger than {} MiB", LARGEST_LIST >> 20);
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&json);
    let listed: Vec<Listed> = serde_json::from_slice(json).with_context(|| {
        format!("{origin} is not a list of mutants as a current cargo-mutants writes it")
    })?;
    Ok(Listing { origin, names: listed.into_iter().map(|mutant| mutant.name).collect() })
}
