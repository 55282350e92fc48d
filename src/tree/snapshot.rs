//! One walk of the workspace, which fixes what every later step sees.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use anyhow::Result;

use super::digest::{Digests, is_executable};
use super::plan::Plan;
use super::walk::walk;
use crate::standard::{Address, Fact, Input, State};

/// Where things are. All paths are absolute.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The workspace root.
    pub root: PathBuf,
    /// Our folder for this workspace, two levels under cargo's target directory.
    pub scratch: PathBuf,
    /// The specification, `harvest.toml` and the lock: parts of the state only if code reads them.
    pub own_files: Vec<PathBuf>,
    /// The folders of path dependencies that lie outside the root.
    pub outside_packages: Vec<PathBuf>,
    /// Files that are never copied, hashed or linked to.
    pub secrets: Vec<PathBuf>,
}

impl Layout {
    pub(super) fn target_dir(&self) -> &Path {
        self.scratch.ancestors().nth(2).unwrap_or(&self.scratch)
    }

    /// Whether this is no part of the artifact, and is left out of copies and listings.
    pub(super) fn hides(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default();
        name == ".git"
            || name == ".joulespec"
            || name == "target" && path.with_file_name("Cargo.toml").exists()
            || path == self.target_dir()
            || self.secrets.iter().any(|secret| secret == path)
    }
}

/// Something that is not git-ignored.
#[derive(Debug)]
pub(super) enum Entry {
    File {
        content: Address,
        executable: bool,
    },
    Link(PathBuf),
    /// With the sorted names in it, git-ignored ones included, and the address of its listing.
    Directory(Vec<OsString>, Address),
}

/// The workspace at one moment.
#[derive(Debug)]
pub struct Snapshot {
    pub(super) layout: Layout,
    pub(super) taken: SystemTime,
    /// By path from the root, which is itself the empty path.
    pub(super) entries: HashMap<PathBuf, Entry>,
    pub(super) digests: Digests,
    pub(super) plan: OnceLock<Plan>,
    /// Files of which some copy holds other content than the walk saw.
    pub(super) moved: Mutex<BTreeSet<PathBuf>>,
    pub(super) checkout: BTreeSet<Input>,
    /// The directories that a clean checkout has.
    pub(super) checked_out: HashSet<PathBuf>,
    pub(super) checkout_address: Address,
}

impl Snapshot {
    /// Walks and hashes the workspace. Writes nothing.
    pub fn take(layout: &Layout) -> Result<Self> {
        let mut layout = layout.clone();
        for path in layout.own_files.iter_mut().chain(&mut layout.secrets) {
            // The folder alone: a file that is a link must keep its own name.
            if let (Some(Ok(folder)), Some(name)) =
                (path.parent().map(dunce::canonicalize), path.file_name())
            {
                *path = folder.join(name);
            }
        }
        let behind_links: Vec<_> = layout.secrets.iter().flat_map(dunce::canonicalize).collect();
        layout.secrets.extend(behind_links);

        let taken = SystemTime::now();
        let digests = Digests::load(layout.scratch.join("digests.json"));
        let entries = walk(&layout, &digests)?;
        let own: HashSet<_> =
            layout.own_files.iter().flat_map(|path| path.strip_prefix(&layout.root)).collect();
        let mut checked_out = HashSet::from([PathBuf::new()]);
        let mut checkout = Vec::new();
        for (path, entry) in &entries {
            let Some(fact) = entry.fact() else { continue };
            for folder in path.ancestors().skip(1) {
                if checked_out.contains(folder) {
                    break;
                }
                checked_out.insert(folder.into());
            }
            if !own.contains(path.as_path()) {
                checkout.push(Input { path: slashed(path), fact });
            }
        }
        let state = State { checkout: checkout.into_iter().collect(), ..State::default() };
        let (plan, moved) = Default::default();
        let checkout_address = state.checkout_address();
        Ok(Self {
            layout,
            taken,
            entries,
            digests,
            plan,
            moved,
            checkout: state.checkout,
            checked_out,
            checkout_address,
        })
    }

    /// The workspace root.
    pub fn root(&self) -> &Path {
        &self.layout.root
    }

    /// Our folder for this workspace.
    pub fn scratch(&self) -> &Path {
        &self.layout.scratch
    }

    /// The files that are not git-ignored, by path from the root.
    pub fn files(&self) -> impl Iterator<Item = String> {
        let files = self.entries.iter().filter(|(_, entry)| matches!(entry, Entry::File { .. }));
        files.map(|(path, _)| slashed(path)).collect::<BTreeSet<_>>().into_iter()
    }

    /// The content that the walk saw at a path from the root.
    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        let absolute = self.layout.root.join(path);
        if absolute
            .ancestors()
            .take_while(|folder| *folder != self.root())
            .any(|part| self.layout.hides(part))
        {
            return None;
        }
        let Some(Entry::File { content, .. }) = self.entries.get(Path::new(path)) else {
            return absolute.is_file().then(|| fs::read(absolute).ok())?;
        };
        let mut versions = self.sources(path.as_ref()).into_iter().flat_map(fs::read);
        versions.find(|bytes| Address::of_bytes(bytes) == *content).or_else(|| {
            self.note_moved(path.as_ref());
            fs::read(absolute).ok()
        })
    }

    /// A path from the root with its links and dots resolved; absent when it leaves the workspace.
    pub fn resolve(&self, path: &str) -> Option<String> {
        let absolute = self.layout.root.join(path);
        // A file that an edit creates does not exist yet.
        let (existing, real) =
            absolute.ancestors().find_map(|part| Some((part, dunce::canonicalize(part).ok()?)))?;
        let rest = absolute.strip_prefix(existing).ok()?;
        let plain = rest.components().all(|part| matches!(part, std::path::Component::Normal(_)));
        let inside = real.strip_prefix(self.root()).ok().filter(|_| plain)?;
        Some(slashed(&inside.join(rest)))
    }

    /// Keeps the digests of large files for the next walk.
    pub fn remember_digests(&self) -> io::Result<()> {
        self.digests.save()
    }

    /// Where a file may be copied from: the user may have saved it again since the walk, but
    /// then the first copy still has it.
    pub(super) fn sources(&self, path: &Path) -> [PathBuf; 2] {
        [self.layout.root.join(path), self.copy_root(super::Slot::FIRST).join(path)]
    }

    pub(super) fn note_moved(&self, path: &Path) {
        self.moved.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into());
    }
}

impl Entry {
    /// Absent for a directory.
    pub(super) fn fact(&self) -> Option<Fact> {
        match self {
            Self::File { content, executable: true } => Some(Fact::Executable(*content)),
            Self::File { content, executable: false } => Some(Fact::File(*content)),
            Self::Link(target) => Some(Fact::Link(Address::of_bytes(slashed(target).as_bytes()))),
            Self::Directory(..) => None,
        }
    }

    /// Absent for what has no content to copy, such as a socket.
    pub(super) fn read(
        path: &Path,
        layout: &Layout,
        digests: &Digests,
        metadata: &fs::Metadata,
    ) -> io::Result<Option<Self>> {
        Ok(if metadata.is_file() {
            Some(Self::File {
                content: digests.of(path, metadata)?,
                executable: is_executable(metadata),
            })
        } else if metadata.is_symlink() {
            Some(Self::Link(fs::read_link(path)?))
        } else if metadata.is_dir() {
            let kinds = kinds_in(path, layout)?;
            let lines = kinds
                .iter()
                .flat_map(|(name, kind)| [name.as_encoded_bytes(), b"/", kind.as_bytes()]);
            let listing = Address::of_bytes(&lines.collect::<Vec<_>>().concat());
            Some(Self::Directory(kinds.into_iter().map(|(name, _)| name).collect(), listing))
        } else {
            None
        })
    }
}

pub(super) fn names_in(folder: &Path, layout: &Layout) -> io::Result<Vec<OsString>> {
    Ok(kinds_in(folder, layout)?.into_iter().map(|(name, _)| name).collect())
}

/// A listing tells a file from a folder or a link without a further look.
fn kinds_in(folder: &Path, layout: &Layout) -> io::Result<Vec<(OsString, &'static str)>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !layout.hides(&entry.path()) {
            let kind = entry.file_type()?;
            names.push((
                entry.file_name(),
                if kind.is_dir() {
                    "d"
                } else if kind.is_symlink() {
                    "l"
                } else {
                    "f"
                },
            ));
        }
    }
    names.sort_unstable();
    Ok(names)
}

/// A path as inputs name it.
pub(super) fn slashed(path: &Path) -> String {
    let text = path.components().collect::<PathBuf>().to_string_lossy().into_owned();
    if cfg!(windows) { text.replace('\\', "/") } else { text }
}
