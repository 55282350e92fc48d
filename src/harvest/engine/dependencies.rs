//! Gives every copy the same versions of the dependencies, compiled once.

use super::bench::Bench;
use super::gate::lock;
use super::session::{Halted, Session};
use crate::cargo::{self, Selection};
use crate::standard::Address;
use crate::tree::{Overrides, Spot, load_index, path_from, save_index};
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const LOCK_FILE: &str = "Cargo.lock";

impl Session<'_> {
    /// Covers what decides the versions of the dependencies.
    pub(super) fn resolution(&self) -> Address {
        let manifests =
            self.setup.workspace.members.iter().map(|member| {
                path_from(Path::new(""), &Path::new(&member.folder).join("Cargo.toml"))
            });
        let files = manifests.chain(["Cargo.toml".into(), LOCK_FILE.into()]);
        Address::of(
            &files.map(|file| self.setup.snapshot.input(&Spot::content(file))).collect::<Vec<_>>(),
        )
    }

    /// Where cargo's own lock file is kept when the user's is missing or behind.
    fn resolved_lock(&self) -> PathBuf {
        self.setup.snapshot.scratch().join(format!("{}.lock", &self.resolution().to_hex()[..16]))
    }

    /// Adds the lock file that the plain build resolved, unless an edit has its own.
    pub(super) fn pin_resolution(&self, overrides: &mut Overrides) {
        if let Ok(resolved) = fs::read(self.resolved_lock()) {
            overrides.entry(LOCK_FILE.into()).or_insert(Some(resolved));
        }
    }

    /// Makes every other copy use the versions that this one resolved.
    pub(super) fn keep_resolution(&self, bench: &Bench) {
        let (resolved, kept) =
            (fs::read(bench.places.root().join(LOCK_FILE)).ok(), self.resolved_lock());
        if let Some(bytes) = resolved.filter(|bytes| {
            Some(bytes) != self.setup.snapshot.read(LOCK_FILE).as_ref() && !kept.exists()
        }) {
            let staged = self.spare_path();
            let _ = fs::write(&staged, bytes).and_then(|()| fs::rename(staged, kept));
        }
    }

    /// Takes compiled dependencies over from the plain build, unless the copy already has them.
    pub(super) fn seed<'s>(
        &self,
        bench: &Bench,
        lane: usize,
        selections: impl IntoIterator<Item = &'s Selection>,
    ) -> Result<(), Halted> {
        let file = lock(&bench.slot).folder().join("seeded.json");
        let mut seeded: BTreeSet<Address> = load_index(&file);
        let has_dependencies = |selection: &&Selection| {
            let mut members = self.setup.workspace.members.iter();
            !selection.features.is_empty()
                || members.any(|member| member.name == selection.package && member.has_dependencies)
        };
        let (count, resolution) = (seeded.len(), self.resolution());
        let key = |selection: &Selection| {
            Address::of(&(
                resolution,
                self.setup.environment.address,
                &selection.package,
                &selection.features,
                selection.no_default_features,
                selection.profile.as_deref().unwrap_or_default(),
            ))
        };
        seeded.extend(selections.into_iter().filter(has_dependencies).map(key));
        if seeded.len() > count {
            let plain = &self.plain(lane)?.bench;
            let copied = cargo::seed(
                plain.places.target_dir(),
                bench.places.target_dir(),
                &plain.dependencies,
            );
            copied
                .and_then(|()| save_index(&file, &seeded))
                .context("cannot copy compiled dependencies")
                .map_err(|error| self.halt(error))?;
        }
        Ok(())
    }
}
