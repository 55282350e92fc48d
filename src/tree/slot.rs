//! A scratch copy of the workspace, which persists and is brought up to date by content.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::digest::{Stamp, copy_hashed, load_index, save_index};
use super::entries::{link, remove};
use super::plan::{Version, Wanted};
use super::snapshot::{Snapshot, slashed};
use super::{Question, Spot};
use crate::standard::{Address, Fact, Input};

/// Files that a copy holds in another form than the snapshot, by path. `None` deletes one.
pub type Overrides = BTreeMap<String, Option<Vec<u8>>>;

/// What we last wrote at each path, and how the file looked afterwards.
type Index = BTreeMap<String, (Version, bool, Stamp)>;

/// One scratch copy.
#[derive(Debug)]
pub struct Slot<'a> {
    snapshot: &'a Snapshot,
    name: String,
    root: PathBuf,
    index: Index,
    overrides: Overrides,
    /// What a build made or changed in the copy, which the tests of that build need.
    spared: HashSet<PathBuf>,
    /// Folders as they were left, to notice a file that came and went.
    folders: BTreeMap<PathBuf, Stamp>,
}

/// How a copy differs from what it should be.
#[derive(Default)]
struct Survey {
    unwanted: Vec<PathBuf>,
    missing: Vec<(PathBuf, Wanted)>,
    folders: BTreeMap<PathBuf, Stamp>,
}

impl<'a> Slot<'a> {
    /// The name of the copy that is made first, with no edit in it.
    pub const FIRST: &'static str = "plain";

    /// Opens the copy of this name. It holds nothing reliable until [`Self::sync`].
    pub fn open(snapshot: &'a Snapshot, name: &str) -> Result<Self> {
        let (overrides, spared, folders) = Default::default();
        let root = snapshot.copy_root(name);
        let mut slot = Self {
            snapshot,
            name: name.into(),
            root,
            index: Index::new(),
            overrides,
            spared,
            folders,
        };
        slot.index = load_index(&slot.folder().join("files.json"));
        slot.clear_neighbours(|_| true);
        for folder in [&slot.root, &slot.target_dir()] {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
        }
        Ok(slot)
    }

    /// The copy of the workspace root.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A folder for whatever else belongs to this copy.
    pub fn folder(&self) -> PathBuf {
        self.snapshot.scratch().join(&self.name)
    }

    /// Where cargo builds this copy.
    pub fn target_dir(&self) -> PathBuf {
        self.folder().join("target")
    }

    /// What tells the paths of this copy apart.
    pub fn places(&self) -> super::Places<'a> {
        super::Places::new(
            self.snapshot,
            self.snapshot.mirror(&self.name),
            self.root.clone(),
            self.target_dir(),
        )
    }

    /// Makes the copy the snapshot with these overrides, and returns the paths that changed.
    pub fn sync(&mut self, overrides: Overrides) -> Result<Vec<PathBuf>> {
        self.overrides = overrides;
        self.spared.clear();
        self.restore()
    }

    /// Undoes what a run did to the copy, and returns the paths that changed.
    pub fn restore(&mut self) -> Result<Vec<PathBuf>> {
        self.clear_neighbours(|path| !path.is_symlink());
        let survey = self.survey();
        let mut changed = survey.unwanted;
        for path in &changed {
            remove(&self.root.join(path)).with_context(|| self.cannot_write(path))?;
            self.index.remove(&slashed(path));
        }
        for (path, wanted) in survey.missing {
            self.write(&path, &wanted).with_context(|| self.cannot_write(&path))?;
            changed.extend(matches!(wanted, Wanted::File { .. }).then_some(path));
        }
        if !changed.is_empty() {
            save_index(&self.folder().join("files.json"), &self.index)
                .with_context(|| self.cannot_write("".as_ref()))?;
        }
        let stamped = |folder: PathBuf| {
            Some((fs::metadata(self.root.join(&folder)).ok().map(|m| Stamp::of(&m))?, folder))
        };
        let folders =
            self.snapshot.plan().wanted.iter().filter(|(_, wanted)| **wanted == Wanted::Directory);
        self.folders = folders
            .filter_map(|(folder, _)| stamped(folder.clone()))
            .map(|(stamp, folder)| (folder, stamp))
            .collect();
        Ok(changed)
    }

    /// Keeps what a build has just made or changed, until the next [`Self::sync`].
    pub fn spare_changes(&mut self) {
        let survey = self.survey();
        self.spared.extend(survey.unwanted);
        self.folders = survey.folders;
    }

    /// Whether anything has written to the copy since we did.
    pub fn is_disturbed(&self) -> bool {
        let survey = self.survey();
        let moved = |(folder, stamp)| self.folders.get(folder).is_some_and(|then| then != stamp);
        !survey.unwanted.is_empty()
            || !survey.missing.is_empty()
            || survey.folders.iter().any(moved)
    }

    /// Whether its overrides neither add nor remove a file, apart from a lock that cargo would write.
    pub fn has_the_snapshots_paths(&self) -> bool {
        let is_planned = |path: &str| self.snapshot.plan().wanted.contains_key(Path::new(path));
        let mut overrides = self.overrides.iter();
        overrides
            .all(|(path, content)| content.is_some() && (path == "Cargo.lock" || is_planned(path)))
    }

    /// Whether a process that asked this in the copy got the answer that [`Self::input`] has given.
    pub fn is_steady(&self, spot: &Spot) -> bool {
        self.snapshot.check_steady(spot).is_ok()
    }

    /// The answer to a question in this copy.
    pub fn input(&self, spot: &Spot) -> Input {
        let mut input = self.snapshot.input(spot);
        if let Some(content) = self.overrides.get(&spot.path) {
            input.fact = content
                .as_deref()
                .map_or(Fact::Missing, |bytes| Fact::File(Address::of_bytes(bytes)));
        } else if spot.question == Question::Listing {
            let appears = |path: &Path| !self.snapshot.plan().wanted.contains_key(path);
            let moved = self.overrides.iter().filter(|(path, content)| {
                Path::new(path).starts_with(&spot.path)
                    && (content.is_none() || appears(path.as_ref()))
            });
            let moved: Vec<_> = moved.map(|(path, _)| path).collect();
            if !moved.is_empty() {
                input.fact = Fact::Listing(Address::of(&(&input, moved)));
            }
        }
        input
    }

    fn wanted(&self) -> BTreeMap<&Path, Wanted> {
        let plan = self.snapshot.plan().wanted.iter();
        let mut wanted: BTreeMap<&Path, Wanted> =
            plan.map(|(path, wanted)| (path.as_path(), wanted.clone())).collect();
        for (path, content) in &self.overrides {
            let path = Path::new(path);
            let executable =
                matches!(wanted.remove(path), Some(Wanted::File { executable: true, .. }));
            if let Some(content) = content {
                // No write may pass through a link to the user's own files.
                wanted.extend(path.ancestors().skip(1).map(|folder| (folder, Wanted::Directory)));
                wanted.insert(
                    path,
                    Wanted::File {
                        version: Version::Content(Address::of_bytes(content)),
                        executable,
                    },
                );
            }
        }
        // For tests that name `target/debug/…` outright.
        wanted.entry("target".as_ref()).or_insert(Wanted::Link(self.target_dir()));
        wanted
    }

    fn survey(&self) -> Survey {
        let mut wanted = self.wanted();
        wanted.remove(Path::new(""));
        let mut survey = Survey::default();
        let mut pending = vec![PathBuf::new()];
        while let Some(folder) = pending.pop() {
            let absolute = self.root.join(&folder);
            survey.folders.extend(
                fs::metadata(&absolute).map(|metadata| (folder.clone(), Stamp::of(&metadata))),
            );
            for entry in fs::read_dir(absolute).into_iter().flatten().flatten() {
                let path = folder.join(entry.file_name());
                let holds = |wanted: &Wanted| {
                    entry.metadata().is_ok_and(|metadata| self.holds(&path, wanted, &metadata))
                };
                if self.spared.contains(&path) || wanted.get(path.as_path()).is_some_and(holds) {
                    if wanted.remove(path.as_path()) == Some(Wanted::Directory) {
                        pending.push(path);
                    }
                } else {
                    survey.unwanted.push(path);
                }
            }
        }
        survey.missing = wanted.into_iter().map(|(path, wanted)| (path.into(), wanted)).collect();
        survey
    }

    fn holds(&self, path: &Path, wanted: &Wanted, found: &fs::Metadata) -> bool {
        match wanted {
            &Wanted::File { version, executable } => {
                self.index.get(&slashed(path)) == Some(&(version, executable, Stamp::of(found)))
            }
            Wanted::Directory => found.is_dir() && !found.permissions().readonly(),
            Wanted::Link(_) | Wanted::InPlace => {
                fs::read_link(self.root.join(path)).ok() == self.link_target(path, wanted)
            }
        }
    }

    fn link_target(&self, path: &Path, wanted: &Wanted) -> Option<PathBuf> {
        match wanted {
            Wanted::Link(target) if target.starts_with(self.snapshot.scratch()) => {
                Some(target.clone())
            }
            // An absolute link would lead back to the user's own file.
            Wanted::Link(target) if target.is_absolute() => {
                let real = dunce::canonicalize(target).unwrap_or_else(|_| target.clone());
                Some(
                    real.strip_prefix(self.snapshot.root())
                        .map_or(target.clone(), |inside| self.root.join(inside)),
                )
            }
            Wanted::Link(target) => {
                let real = dunce::canonicalize(self.snapshot.root().join(path)).ok();
                Some(
                    real.filter(|real| !real.starts_with(self.snapshot.root()))
                        .unwrap_or_else(|| target.clone()),
                )
            }
            Wanted::InPlace => Some(self.snapshot.root().join(path)),
            Wanted::File { .. } | Wanted::Directory => None,
        }
    }

    fn write(&mut self, path: &Path, wanted: &Wanted) -> io::Result<()> {
        let destination = self.root.join(path);
        let &Wanted::File { mut version, executable } = wanted else {
            return match self.link_target(path, wanted) {
                Some(target) => link(&target, &destination),
                None => fs::create_dir_all(destination),
            };
        };
        let create = || {
            let mut options = File::options();
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
                let original = fs::metadata(self.snapshot.root().join(path));
                let allowed = original.map_or(0o777, |original| original.mode() | 0o700);
                options.mode(allowed & if executable { 0o755 } else { 0o644 });
            }
            options.write(true).create(true).truncate(true).open(&destination)
        };
        let mut file = create()?;
        let name = slashed(path);
        if let Some(Some(content)) = self.overrides.get(&name) {
            file.write_all(content)?;
        } else {
            let mut copied = None;
            for source in self
                .snapshot
                .sources(path)
                .iter()
                .filter(|source| **source != destination)
                .flat_map(File::open)
            {
                if copied.is_some() {
                    file = create()?;
                }
                copied = Some(copy_hashed(source, &file)?);
                if matches!(version, Version::Stamped(_))
                    || copied.map(Version::Content) == Some(version)
                {
                    break;
                }
            }
            if matches!(version, Version::Content(content) if copied != Some(content))
                || copied.is_none()
            {
                self.snapshot.note_moved(path);
                version = Version::Content(copied.unwrap_or(Address::of_bytes(&[])));
            }
        }
        // A fine-grained time: later than any earlier build, and unlike what a next write sets.
        file.set_modified(SystemTime::now())?;
        self.index.insert(name, (version, executable, Stamp::of(&file.metadata()?)));
        Ok(())
    }

    /// Gives files a new time, so that cargo compiles them again.
    pub fn touch(&mut self, chosen: impl Fn(&str) -> bool) -> Result<()> {
        let paths: BTreeSet<_> = self.index.keys().filter(|path| chosen(path)).cloned().collect();
        self.index.retain(|path, _| !paths.contains(path));
        self.restore().map(drop)
    }

    fn cannot_write(&self, path: &Path) -> String {
        format!("cannot write {}", self.root.join(path).display())
    }

    /// Removes what is chosen of the things beside the copy and beside the folders above it.
    fn clear_neighbours(&self, chosen: fn(&Path) -> bool) {
        let mirror = self.snapshot.mirror(&self.name);
        for step in self.root.ancestors().take_while(|step| *step != mirror) {
            let neighbours = step.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
            for neighbour in
                neighbours.map(|entry| entry.path()).filter(|path| path != step && chosen(path))
            {
                let _ = remove(&neighbour);
            }
        }
    }
}

impl Drop for Slot<'_> {
    /// Leaves no link that would lead a backup or an indexer out of the target directory.
    fn drop(&mut self) {
        self.clear_neighbours(|_| true);
        let in_place =
            self.snapshot.plan().wanted.iter().filter(|(_, wanted)| **wanted == Wanted::InPlace);
        for (path, _) in in_place {
            let _ = remove(&self.root.join(path));
        }
    }
}
