//! A project on disk: its files read, its checks bound to obligations, its evidence evaluated.
//!
//! Each step is a type, and a command goes only as far as it needs: a [`Project`] is what the user
//! wrote, a [`Session`] adds the lock, [`Evidence`] adds the records and today's tree, and a
//! [`Scribe`] signs and stores.

mod attributed;
mod criteria;
mod documents;
mod evidence;
pub mod git;
pub mod init;
mod outcome;
mod prune;
mod scribe;
mod session;
mod state;
mod stock;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, bail, ensure};

pub(crate) use evidence::beside;
pub use evidence::{Evidence, Site};
pub use prune::Prunable;
pub use scribe::Scribe;
pub use session::Session;
pub use stock::live_records;

use crate::cargo::{Environment, Workspace};
use crate::diagnostic::nearest;
use crate::extract::{self, Extracted};
use crate::mapping::{self, Config};
use crate::standard::{Bar, Specification};
use crate::store::Store;
use crate::tree::Snapshot;
use documents::Files;

/// The name of the file that maps clauses to checks.
pub const MAPPING_FILE: &str = "harvest.toml";
/// The name of the lock.
pub const LOCK_FILE: &str = "harvest.lock";

/// Where a project is.
#[derive(Clone, Debug)]
pub struct Home {
    /// The folder of `harvest.toml`.
    pub dir: PathBuf,
    /// The folder in which cargo is asked for the workspace.
    cargo_dir: PathBuf,
    workspace: OnceLock<Workspace>,
}

impl Home {
    /// Where a command starts from: the manifest's folder if one is named, else the current one.
    pub fn start(manifest_path: Option<&Path>) -> anyhow::Result<PathBuf> {
        let Some(manifest) = manifest_path else {
            return dunce::canonicalize(".").context("could not find the current folder");
        };
        ensure!(manifest.is_file(), "the manifest {} does not exist", manifest.display());
        let manifest = std::path::absolute(manifest)?;
        Ok(dunce::canonicalize(manifest.parent().unwrap_or(&manifest))?)
    }

    /// The nearest `harvest.toml` at or above the start, if there is one.
    pub fn search(manifest_path: Option<&Path>) -> anyhow::Result<Option<Self>> {
        let start = Self::start(manifest_path)?;
        let dir = start.ancestors().find(|dir| dir.join(MAPPING_FILE).is_file());
        Ok(dir.map(|dir| {
            let in_a_crate = dir.ancestors().any(|dir| dir.join("Cargo.toml").is_file());
            let cargo_dir = if in_a_crate && manifest_path.is_none() { dir } else { &start };
            Self {
                dir: dir.to_owned(),
                cargo_dir: cargo_dir.to_owned(),
                workspace: OnceLock::new(),
            }
        }))
    }

    /// As [`search`](Self::search), where finding none is an error.
    pub fn find(manifest_path: Option<&Path>) -> anyhow::Result<Self> {
        match Self::search(manifest_path)? {
            Some(home) => Ok(home),
            None => bail!(
                "could not find `{MAPPING_FILE}` in {} or any folder above it\n\
                 run `cargo joulespec init` to write one",
                Self::start(manifest_path)?.display()
            ),
        }
    }

    /// The project's store.
    pub fn store(&self) -> Store {
        Store::of(&self.dir)
    }

    /// Reads `harvest.toml` alone.
    pub fn config(&self) -> anyhow::Result<Config> {
        let text = Files::OnDisk(&self.dir).read(MAPPING_FILE, mapping::LARGEST_CONFIG)?;
        Ok(mapping::parse(MAPPING_FILE, &text)?)
    }

    /// Changes `harvest.toml` as it stands now, all at once or not at all.
    pub fn amend(
        &self,
        amendments: &[(&mapping::Check, mapping::Amendment)],
    ) -> anyhow::Result<()> {
        let text = Files::OnDisk(&self.dir).read(MAPPING_FILE, mapping::LARGEST_CONFIG)?;
        let amended = mapping::amend(MAPPING_FILE, &text, amendments)?;
        let behind_links = dunce::canonicalize(self.dir.join(MAPPING_FILE))?;
        crate::store::replace(&behind_links, amended.as_bytes())
    }

    /// Asks cargo for the workspace, the first time.
    pub fn workspace(&self) -> anyhow::Result<Workspace> {
        if let Some(known) = self.workspace.get() {
            return Ok(known.clone());
        }
        let located = Workspace::locate(&self.cargo_dir)?;
        Ok(self.workspace.get_or_init(|| located).clone())
    }
}

/// What the user wrote: `harvest.toml` and the specification.
#[derive(Clone, Debug)]
pub struct Project {
    /// Where it is.
    pub home: Home,
    /// `harvest.toml`.
    pub config: Config,
    /// The specification's clauses.
    pub extracted: Extracted,
    /// The specification's files, relative to `harvest.toml`.
    pub spec_files: Vec<String>,
}

impl Project {
    /// Reads both, or reports all that is wrong with the first that does not read.
    pub fn load(home: Home) -> anyhow::Result<Self> {
        let mut config = home.config()?;
        let documents = Files::OnDisk(&home.dir).documents(&config)?;
        let extracted = extract::extract(&documents, &config.spec)?;
        criteria::add_to(&mut config, &extracted)?;
        attributed::add_to(&mut config, &home)?;
        criteria::link_judges(&mut config, &extracted)?;
        let spec_files = documents.into_iter().map(|document| document.path).collect();
        Ok(Self { home, config, extracted, spec_files })
    }

    /// Today's clauses, with no parent yet.
    pub fn specification(&self) -> anyhow::Result<Specification> {
        specification(&self.extracted)
    }

    /// The specification at a git revision, read as the `harvest.toml` of that time said, if any.
    pub fn specification_at(&self, revision: &str) -> anyhow::Result<Specification> {
        let commit = git::resolve(&self.home.dir, revision)?;
        let files = Files::Committed { dir: &self.home.dir, commit: &commit };
        let read = || {
            let then = files.read(MAPPING_FILE, mapping::LARGEST_CONFIG).ok();
            let then = then.and_then(|text| mapping::parse(MAPPING_FILE, &text).ok());
            let config = then.as_ref().unwrap_or(&self.config);
            specification(&extract::extract(&files.documents(config)?, &config.spec)?)
        };
        read().with_context(|| format!("could not read the specification at `{revision}`"))
    }

    /// The positions of the clauses with these labels.
    pub fn select(&self, labels: &[String]) -> anyhow::Result<BTreeSet<usize>> {
        let positions: HashMap<_, _> = self.labels().zip(0..).collect();
        let position = |label: &String| match positions.get(label.as_str()) {
            Some(&position) => Ok(position),
            None => match nearest(label, self.labels()) {
                Some(near) => bail!("no clause is labelled `{label}`; did you mean `{near}`?"),
                None => bail!("no clause is labelled `{label}`"),
            },
        };
        labels.iter().map(position).collect()
    }

    fn labels(&self) -> impl Iterator<Item = &str> {
        self.extracted.clauses.iter().map(|located| located.clause.label.as_str())
    }

    /// The bar that `harvest.toml` sets.
    pub fn bar(&self) -> Bar {
        let Bar { grade, attestation } = Bar::default();
        let config = &self.config;
        Bar {
            grade: config.bar.unwrap_or(grade),
            attestation: config.attestation.unwrap_or(attestation),
        }
    }

    /// The workspace. A project whose checks need no cargo may do without a manifest.
    pub fn workspace(&self) -> anyhow::Result<Workspace> {
        if self.uses_cargo() { self.home.workspace() } else { Ok(Workspace::bare(&self.home.dir)) }
    }

    /// The toolchain and the settings that the workspace is built under.
    pub fn environment(&self) -> anyhow::Result<Environment> {
        Environment::probe(if self.uses_cargo() { &self.home.cargo_dir } else { &self.home.dir })
    }

    fn uses_cargo(&self) -> bool {
        self.home.cargo_dir.ancestors().any(|it| it.join("Cargo.toml").exists())
            || self.config.checks.iter().any(mapping::Check::needs_cargo)
    }

    /// Walks the workspace, leaving out the `secrets`.
    pub fn snapshot(
        &self,
        workspace: &Workspace,
        secrets: Vec<PathBuf>,
    ) -> anyhow::Result<Snapshot> {
        let own_files = self.spec_files.iter().map(String::as_str).chain([MAPPING_FILE, LOCK_FILE]);
        let own_files = own_files.map(|name| self.home.dir.join(name)).collect();
        Snapshot::take(&workspace.layout(own_files, secrets))
    }
}

fn specification(extracted: &Extracted) -> anyhow::Result<Specification> {
    let clauses = extracted.clauses.iter().map(|located| located.clause.clone());
    Ok(Specification::new(&extracted.intent, clauses.collect())?)
}
