//! The packages and targets of a workspace, from one call of `cargo metadata`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cargo_metadata::{CrateType, DependencyKind, MetadataCommand, Package, TargetKind};

use super::included::included_files;
use crate::counter::{CrateRoot, Role};
use crate::mapping::Target;
use crate::standard::Address;
use crate::tree::{Layout, path_from};

/// A cargo workspace.
#[derive(Clone, Debug)]
pub struct Workspace {
    /// Its root folder.
    pub root: PathBuf,
    /// Cargo's target directory for it.
    pub target_dir: PathBuf,
    /// Where cargo is run, and so where it starts looking for configuration.
    pub(super) directory: PathBuf,
    /// Its packages.
    pub members: Vec<Member>,
    crate_roots: Vec<CrateRoot>,
    outside_packages: Vec<PathBuf>,
}

/// A package of the workspace. Paths are from the workspace root.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Its folder.
    pub folder: String,
    /// The targets that can hold tests.
    pub targets: Vec<TestTarget>,
    /// Cargo gives some of its outputs one name, whatever the features.
    pub has_unhashed_outputs: bool,
    /// It depends on something even with no feature on.
    pub has_dependencies: bool,
    features: BTreeMap<String, Vec<String>>,
}

/// A target that can hold tests.
#[derive(Clone, Debug)]
pub struct TestTarget {
    /// As `harvest.toml` names it.
    pub target: Target,
    /// Its root file, from the workspace root.
    pub root_file: String,
    /// Whether a bare `cargo test` runs it.
    pub tested_by_default: bool,
    required_features: Vec<String>,
}

impl Workspace {
    /// The workspace that `directory` is in.
    pub fn locate(directory: &Path) -> Result<Self> {
        let directory = dunce::canonicalize(directory)
            .with_context(|| format!("cannot open {}", directory.display()))?;
        let output =
            MetadataCommand::new().no_deps().current_dir(&directory).cargo_command().output();
        let output = output.context("cannot run cargo; is it installed and on the PATH?")?;
        if !output.status.success() {
            bail!(
                "cargo cannot read the workspace:\n{}",
                String::from_utf8_lossy(&output.stderr).trim_end()
            );
        }
        let metadata = MetadataCommand::parse(String::from_utf8_lossy(&output.stdout))?;
        let named_root = metadata.workspace_root.as_std_path();
        let root = dunce::canonicalize(named_root)?;
        let packages = &metadata.packages;
        let outside = packages
            .iter()
            .flat_map(|package| &package.dependencies)
            .flat_map(|dependency| &dependency.path);
        let outside: BTreeSet<_> =
            outside.filter(|path| !path.starts_with(named_root)).map(PathBuf::from).collect();
        Ok(Self {
            target_dir: resolve_links(metadata.target_directory.as_std_path()),
            directory,
            members: packages.iter().map(|package| Member::new(package, named_root)).collect(),
            crate_roots: crate_roots(packages, named_root),
            outside_packages: outside.into_iter().collect(),
            root,
        })
    }

    /// A folder with no manifest, as a workspace without packages.
    pub fn bare(directory: &Path) -> Self {
        Self {
            root: directory.into(),
            target_dir: resolve_links(&directory.join("target")),
            directory: directory.into(),
            members: Vec::new(),
            crate_roots: Vec::new(),
            outside_packages: Vec::new(),
        }
    }

    /// Our folder for this workspace. Several workspaces may share one target directory.
    pub fn scratch(&self) -> PathBuf {
        let key = Address::of_bytes(self.root.as_os_str().as_encoded_bytes()).to_hex();
        self.target_dir.join("joulespec").join(&key[..8])
    }

    /// What a snapshot of this workspace needs to know.
    pub fn layout(&self, own_files: Vec<PathBuf>, secrets: Vec<PathBuf>) -> Layout {
        let outside_packages = self.outside_packages.clone();
        Layout {
            root: self.root.clone(),
            scratch: self.scratch(),
            own_files,
            outside_packages,
            secrets,
        }
    }

    /// The packages under a folder, or else the one around it, or else all.
    pub fn members_at(&self, folder: &str) -> Vec<&Member> {
        let all = self.members.iter();
        let under: Vec<_> =
            all.clone().filter(|it| Path::new(&it.folder).starts_with(folder)).collect();
        let around = all.clone().filter(|it| Path::new(folder).starts_with(&it.folder));
        match around.max_by_key(|member| member.folder.len()) {
            _ if !under.is_empty() => under,
            Some(member) => vec![member],
            None => all.collect(),
        }
    }

    /// The root file of every crate, with the part that it plays.
    pub fn crate_roots(&self) -> Vec<CrateRoot> {
        self.crate_roots.clone()
    }

    /// The files by which cargo configures every build, from the workspace root.
    pub fn configuration_files(&self) -> Vec<String> {
        let names =
            [".cargo/config.toml", ".cargo/config", "rust-toolchain.toml", "rust-toolchain"];
        let folders =
            self.directory.ancestors().take_while(|folder| folder.starts_with(&self.root));
        let files =
            folders.flat_map(|folder| names.map(|name| path_from(&self.root, &folder.join(name))));
        let included = included_files(&self.directory).into_iter();
        let included = included.filter(|file| file.starts_with(&self.root));
        let files = files.chain(included.map(|file| path_from(&self.root, &file)));
        files.chain(["Cargo.toml".into(), "Cargo.lock".into()]).collect()
    }
}

/// Observed paths have their links resolved, so ours must too, before the folder exists.
fn resolve_links(path: &Path) -> PathBuf {
    let resolved =
        |part: &Path| Some(dunce::canonicalize(part).ok()?.join(path.strip_prefix(part).ok()?));
    path.ancestors().find_map(resolved).map_or(path.into(), |path| path.components().collect())
}

fn is_library(target: &cargo_metadata::Target) -> bool {
    use TargetKind::{CDyLib, DyLib, Lib, ProcMacro, RLib, StaticLib};
    target
        .kind
        .iter()
        .any(|kind| matches!(kind, Lib | RLib | DyLib | CDyLib | StaticLib | ProcMacro))
}

fn folder_of(package: &Package) -> &Path {
    package.manifest_path.parent().map_or(Path::new(""), |folder| folder.as_std_path())
}

impl Member {
    fn new(package: &Package, root: &Path) -> Self {
        let mut targets = Vec::new();
        for found in &package.targets {
            let mut add = |target, tested_by_default| {
                let root_file = path_from(root, found.src_path.as_std_path());
                targets.push(TestTarget {
                    target,
                    root_file,
                    tested_by_default,
                    required_features: found.required_features.clone(),
                });
            };
            if is_library(found) {
                add(Target::Lib, found.test);
                if found.crate_types.iter().any(|kind| {
                    matches!(kind, CrateType::Lib | CrateType::RLib | CrateType::ProcMacro)
                }) {
                    add(Target::Doc, found.doctest);
                }
            } else if found.is_bin() {
                add(Target::Bin(found.name.clone()), found.test);
            } else if found.is_test() {
                add(Target::Test(found.name.clone()), found.test);
            } else if found.is_example() {
                add(Target::Example(found.name.clone()), found.test);
            }
        }
        Self {
            name: package.name.to_string(),
            folder: path_from(root, folder_of(package)),
            targets,
            has_unhashed_outputs: package
                .targets
                .iter()
                .any(|t| t.is_bin() || t.is_dylib() || t.is_cdylib()),
            has_dependencies: package.dependencies.iter().any(|dependency| !dependency.optional),
            features: package.features.clone(),
        }
    }

    /// Whether the package has this feature. A dependency's features are left to cargo.
    pub fn has_feature(&self, feature: &str) -> bool {
        feature.contains('/') || self.features.contains_key(feature)
    }

    /// A feature that the target requires and that this choice of features leaves off.
    pub fn missing_feature<'a>(
        &self,
        target: &'a TestTarget,
        chosen: &[String],
        with_default: bool,
    ) -> Option<&'a str> {
        let mut pending: Vec<&str> =
            chosen.iter().map(String::as_str).chain(with_default.then_some("default")).collect();
        let mut enabled = BTreeSet::new();
        while let Some(feature) = pending.pop() {
            if enabled.insert(feature) {
                pending.extend(feature.split_once('/').map(|(dependency, _)| dependency));
                pending
                    .extend(self.features.get(feature).into_iter().flatten().map(String::as_str));
            }
        }
        let mut required = target.required_features.iter().map(String::as_str);
        required.find(|feature| !feature.contains('/') && !enabled.contains(feature))
    }
}

fn crate_roots(packages: &[Package], root: &Path) -> Vec<CrateRoot> {
    let local_dependencies = |package: &'_ Package, kind| {
        let chosen = package.dependencies.iter().filter(move |dependency| dependency.kind == kind);
        let paths: Vec<_> = chosen.flat_map(|dependency| dependency.path.clone()).collect();
        packages.iter().filter(move |other| paths.iter().any(|path| path == folder_of(other)))
    };
    let macros = packages
        .iter()
        .filter(|package| package.targets.iter().any(|target| target.is_proc_macro()));
    let mut pending: Vec<_> = macros
        .chain(packages.iter().flat_map(|p| local_dependencies(p, DependencyKind::Build)))
        .collect();
    let mut at_build_time = BTreeSet::new();
    while let Some(package) = pending.pop() {
        if at_build_time.insert(&package.id) {
            pending.extend(local_dependencies(package, DependencyKind::Normal));
        }
    }
    let mut roots = Vec::new();
    for package in packages {
        for target in &package.targets {
            let role = match () {
                () if is_library(target) && !at_build_time.contains(&package.id) => Role::Lib,
                () if target.is_bin() => Role::Bin,
                () if target.is_test() => Role::Test,
                () if target.is_example() => Role::Example,
                () if target.is_bench() => Role::Bench,
                () => Role::BuildTime,
            };
            let file = path_from(root, target.src_path.as_std_path());
            roots.push(CrateRoot { file, package_dir: path_from(root, folder_of(package)), role });
        }
    }
    roots
}
