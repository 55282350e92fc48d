//! What a scratch copy of a snapshot holds.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::digest::{Stamp, is_executable};
use super::snapshot::{Entry, Snapshot, names_in};
use crate::standard::Address;

/// A git-ignored file or folder beyond either bound is used in place, through a link.
const MOST_IGNORED_ENTRIES: usize = 2_000;
const MOST_IGNORED_BYTES: u64 = 64 << 20;

/// Which version of a file a copy holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Version {
    Content(Address),
    /// Git-ignored files are not hashed unless something reads them.
    Stamped(Stamp),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Wanted {
    File {
        version: Version,
        executable: bool,
    },
    Directory,
    /// With its target as the user wrote it.
    Link(PathBuf),
    /// A link to the user's own, which exists only while a harvest runs.
    InPlace,
}

#[derive(Debug)]
pub(super) struct Plan {
    /// By path from the root. A folder sorts before what it holds.
    pub wanted: BTreeMap<PathBuf, Wanted>,
}

impl Snapshot {
    pub(super) fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| {
            let tracked = self.entries.iter().map(|(path, entry)| {
                let wanted = match entry {
                    &Entry::File { content, executable } => {
                        Wanted::File { version: Version::Content(content), executable }
                    }
                    Entry::Link(target) => Wanted::Link(target.clone()),
                    Entry::Directory(..) => Wanted::Directory,
                };
                (path.clone(), wanted)
            });
            let mut wanted: BTreeMap<_, _> = tracked.collect();
            let repositories =
                self.entries.keys().filter(|path| wanted[*path] == Wanted::Directory);
            let repositories: Vec<_> = repositories
                .map(|folder| folder.join(".git"))
                .filter(|git| self.root().join(git).exists())
                .collect();
            wanted.extend(repositories.into_iter().flat_map(|git| self.repository(git)));
            for top in self.ignored() {
                wanted.extend(
                    self.small_ignored(&top).unwrap_or_else(|| vec![(top, Wanted::InPlace)]),
                );
            }
            Plan { wanted }
        })
    }

    /// Git rewrites the index even when it only looks, and refuses a `HEAD` that is a link.
    /// The rest is linked: it is large, and the configuration may hold tokens.
    fn repository(&self, git: PathBuf) -> Vec<(PathBuf, Wanted)> {
        let Ok(entries) = fs::read_dir(self.root().join(&git)) else {
            return vec![(git, Wanted::InPlace)];
        };
        let entries = entries.flatten().map(|entry| {
            let name = entry.file_name();
            let own = entry
                .metadata()
                .ok()
                .filter(|it| it.is_file() && (name == "HEAD" || name == "index"));
            let copy =
                |it| Wanted::File { version: Version::Stamped(Stamp::of(&it)), executable: false };
            (git.join(name), own.map_or(Wanted::InPlace, copy))
        });
        entries.chain([(git.clone(), Wanted::Directory)]).collect()
    }

    fn small_ignored(&self, top: &Path) -> Option<Vec<(PathBuf, Wanted)>> {
        let (mut found, mut bytes) = (Vec::new(), 0);
        let mut pending = vec![top.to_owned()];
        while let Some(path) = pending.pop() {
            let absolute = self.root().join(&path);
            let Ok(metadata) = fs::symlink_metadata(&absolute) else { continue };
            let wanted = if metadata.is_dir() {
                pending.extend(
                    names_in(&absolute, &self.layout).ok()?.iter().map(|name| path.join(name)),
                );
                Wanted::Directory
            } else if metadata.is_symlink() {
                Wanted::Link(fs::read_link(&absolute).ok()?)
            } else if metadata.is_file() && fs::File::open(&absolute).is_ok() {
                bytes += metadata.len();
                Wanted::File {
                    version: Version::Stamped(Stamp::of(&metadata)),
                    executable: is_executable(&metadata),
                }
            } else {
                Wanted::InPlace
            };
            found.push((path, wanted));
            if found.len() + pending.len() > MOST_IGNORED_ENTRIES || bytes > MOST_IGNORED_BYTES {
                return None;
            }
        }
        Some(found)
    }

    /// The folder that stands for the file system's root in a slot. Cargo's search for an
    /// enclosing workspace stops at `target/package`.
    pub(super) fn mirror(&self, slot: &str) -> PathBuf {
        self.scratch().join("target/package").join(slot)
    }

    /// The copy keeps the whole of the workspace's path, so that `../..` means what it meant.
    pub(super) fn copy_root(&self, slot: &str) -> PathBuf {
        let names = self.root().components().filter(|part| matches!(part, Component::Normal(_)));
        self.mirror(slot).join(names.collect::<PathBuf>())
    }
}
