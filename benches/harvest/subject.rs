//! A throwaway copy of a crate, with the edits that its `harvest.toml` declares.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use joulespec::cargo::Workspace;
use joulespec::counter::{self, Edit, Sources};
use joulespec::mapping::{self, Check};
use joulespec::tree::Snapshot;
use tempfile::TempDir;

pub struct Subject {
    pub name: String,
    /// Each declared edit, with the check that must notice it.
    pub trials: Vec<(Check, Edit)>,
    /// Holds the copy, and each tool's key and cache.
    pub home: TempDir,
    /// The file that [`Self::edit`] changes, and its first content.
    edited: (PathBuf, String),
}

/// The copy as it now is.
pub struct Disk(pub PathBuf, Vec<String>);

impl Sources for Disk {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        fs::read(self.0.join(path)).ok()
    }

    fn paths(&self) -> Vec<String> {
        self.1.clone()
    }

    fn resolve(&self, path: &str) -> Option<String> {
        Some(path.into())
    }
}

impl Subject {
    pub fn copy_of(folder: &Path) -> Result<Self> {
        let workspace = Workspace::locate(folder)?;
        let files: Vec<_> =
            Snapshot::take(&workspace.layout(Vec::new(), Vec::new()))?.files().collect();
        let home = TempDir::new()?;
        let disk = Disk(home.path().join("crate"), files);
        for file in &disk.1 {
            let copy = disk.0.join(file);
            fs::create_dir_all(copy.parent().context("a file has a folder")?)?;
            fs::copy(workspace.root.join(file), copy)?;
        }
        let config =
            mapping::parse("harvest.toml", &fs::read_to_string(disk.0.join("harvest.toml"))?)?;
        let mut trials = Vec::new();
        for check in &config.checks {
            for counter in &check.counters {
                let edit = counter::resolve(&counter.form, "", &disk)
                    .map_err(|why| anyhow!("{}: {}", counter.name, why.reason))?;
                trials.push((check.clone(), edit));
            }
        }
        let first = trials
            .first()
            .and_then(|(_, edit)| edit.files().next())
            .context("there is no counter-artifact to time")?;
        let roots = workspace
            .crate_roots()
            .into_iter()
            .filter(|root| Path::new(first).starts_with(&root.package_dir));
        let root = roots
            .filter(|root| root.file.contains("src/"))
            .min_by_key(|root| usize::MAX - root.package_dir.len());
        let edited = disk.0.join(root.context("the edited package has no source")?.file);
        let name = workspace.root.file_name().unwrap_or_default().display().to_string();
        let subject =
            Self { name, trials, home, edited: (edited.clone(), fs::read_to_string(edited)?) };
        subject.edit(0)?;
        Ok(subject)
    }

    pub fn root(&self) -> PathBuf {
        self.home.path().join("crate")
    }

    pub fn disk(&self) -> Disk {
        Disk(self.root(), Vec::new())
    }

    /// Changes one function body in the crate's root file, which makes all evidence stale.
    pub fn edit(&self, round: usize) -> Result<()> {
        let (path, text) = &self.edited;
        Ok(fs::write(
            path,
            format!("{text}\n#[doc(hidden)]\npub fn timed_edit() -> usize {{\n    {round}\n}}\n"),
        )?)
    }
}
