//! Sorts the paths that a process touched into inputs, build outputs and everything else.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use super::snapshot::{Entry, Snapshot, slashed};
use super::{Question, Spot};
use crate::process::Accesses;

/// The system, the toolchain and the registry, which are no part of the artifact.
static FIXED: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let system = [
        "/usr",
        "/lib",
        "/lib32",
        "/lib64",
        "/bin",
        "/sbin",
        "/etc",
        "/proc",
        "/sys",
        "/dev",
        "/run",
        "/nix",
        "/var/run",
        "/var/cache",
    ];
    let mut fixed: Vec<PathBuf> = system.map(PathBuf::from).into();
    let home = env::home_dir();
    for (variable, default) in
        [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup"), ("KANI_HOME", ".kani")]
    {
        let named = env::var_os(variable).and_then(|folder| std::path::absolute(folder).ok());
        fixed.extend(named.or(home.as_ref().map(|home| home.join(default))));
    }
    let beside_cargo = env::var_os("CARGO")
        .and_then(|cargo| Some(Path::new(&cargo).parent()?.with_file_name("lib")));
    fixed.extend(beside_cargo);
    let settings = [".gitconfig", ".config/git", ".terminfo"];
    fixed.extend(home.iter().flat_map(|home| settings.map(|name| home.join(name))));
    fixed.extend(env::current_exe());
    let real: Vec<_> = fixed.iter().flat_map(dunce::canonicalize).collect();
    fixed.into_iter().chain(real).collect::<BTreeSet<_>>().into_iter().collect()
});

/// Looking for a program is not reading an input.
static PROGRAM_FOLDERS: LazyLock<Vec<PathBuf>> =
    LazyLock::new(|| env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect());

/// Where a path lies.
#[derive(Debug, PartialEq, Eq)]
pub enum Place<'p> {
    /// In the copy, at this path from its root.
    Copy(&'p Path),
    /// Among the build outputs of the copy, at this path from its target directory.
    Output(&'p Path),
    /// Beside the copy, standing for this path outside the workspace.
    Neighbour(PathBuf),
    /// In the user's own tree, at this path from its root.
    Original(&'p Path),
    /// Somewhere else that could hold an input.
    Outside,
    /// In the system, the toolchain, the registry or our own scratch folder.
    Fixed,
}

/// What some processes read.
#[derive(Clone, Debug, Default)]
pub struct Reads {
    /// The questions whose answers they depend on.
    pub spots: BTreeSet<Spot>,
    /// The build outputs that they used, by path from the target directory.
    pub outputs: BTreeSet<PathBuf>,
}

/// The geography of one copy.
#[derive(Clone, Debug)]
pub struct Places<'a> {
    snapshot: &'a Snapshot,
    mirror: PathBuf,
    root: PathBuf,
    target_dir: PathBuf,
}

/// Faster than comparing components, for paths that are already normal.
fn under<'p>(path: &'p Path, folder: &Path) -> Option<&'p Path> {
    let starts =
        path.as_os_str().as_encoded_bytes().starts_with(folder.as_os_str().as_encoded_bytes());
    starts.then(|| path.strip_prefix(folder).ok())?
}

impl<'a> Places<'a> {
    pub(super) fn new(
        snapshot: &'a Snapshot,
        mirror: PathBuf,
        root: PathBuf,
        target_dir: PathBuf,
    ) -> Self {
        Self { snapshot, mirror, root, target_dir }
    }

    /// The copy of the workspace root.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where cargo builds the copy.
    pub fn target_dir(&self) -> &Path {
        &self.target_dir
    }

    /// Where an absolute path without dots lies.
    pub fn of<'p>(&self, path: &'p Path) -> Place<'p> {
        if let Some(inside) = under(path, &self.target_dir) {
            Place::Output(inside)
        } else if let Some(inside) = under(path, &self.root) {
            inside.strip_prefix("target").map_or(Place::Copy(inside), Place::Output)
        } else if let Some(beside) = under(path, &self.mirror) {
            let top = self.snapshot.root().ancestors().last().unwrap_or(Path::new("/"));
            Place::Neighbour(top.join(beside))
        } else if under(path, self.snapshot.scratch()).is_some()
            || under(self.snapshot.scratch(), path).is_some()
        {
            Place::Fixed
        } else if let Some(inside) = under(path, self.snapshot.root()) {
            // A cargo home inside the project, as some CI systems have it, is still the registry.
            let nested = |fixed: &PathBuf| {
                under(fixed, self.snapshot.root()).is_some() && under(path, fixed).is_some()
            };
            if FIXED.iter().any(nested) { Place::Fixed } else { Place::Original(inside) }
        } else if self
            .snapshot
            .layout
            .outside_packages
            .iter()
            .any(|package| under(path, package).or(under(package, path)).is_some())
        {
            // Reached by resolving the link that stands for it.
            Place::Neighbour(path.into())
        } else if FIXED.iter().any(|fixed| under(path, fixed).or(under(fixed, path)).is_some())
            || PROGRAM_FOLDERS
                .iter()
                .any(|folder| under(folder, path).is_some() || path.parent() == Some(folder))
        {
            Place::Fixed
        } else {
            Place::Outside
        }
    }

    /// Makes what a process is about to look for beside the copy appear there, as a link.
    pub fn provide(&self, real: &Path) {
        let Some(shared) = real.ancestors().find(|folder| self.snapshot.root().starts_with(folder))
        else {
            return;
        };
        if let Some(name) = real.strip_prefix(shared).ok().and_then(|rest| rest.components().next())
        {
            self.link_neighbour(&shared.join(name));
        } else if self.snapshot.layout.outside_packages.iter().any(|it| real.starts_with(it)) {
            // The workspace lies inside a dependency, whose targets cargo finds by listing folders.
            let entries = fs::read_dir(real).into_iter().flatten().flatten();
            entries.for_each(|entry| self.link_neighbour(&entry.path()));
        }
    }

    /// Links everything beside the copy and the folders above it, for when looks are not seen.
    pub fn provide_all(&self) {
        let folders =
            self.snapshot.root().ancestors().skip(1).filter(|folder| folder.parent().is_some());
        for neighbour in folders.flat_map(fs::read_dir).flatten().flatten() {
            self.link_neighbour(&neighbour.path());
        }
    }

    /// Puts something private in place of each link on the way to a path that is about to change.
    pub fn detach(&self, path: &Path) -> std::io::Result<()> {
        let steps: Vec<_> =
            path.ancestors().take_while(|step| under(step, &self.mirror).is_some()).collect();
        for step in steps.into_iter().rev().filter(|step| step.is_symlink()) {
            let real = dunce::canonicalize(step)?;
            if real.starts_with(self.snapshot.scratch()) {
                continue;
            } else if real.is_file() {
                fs::remove_file(step)?;
                fs::copy(real, step)?;
            } else if real.is_dir() {
                fs::remove_file(step)?;
                fs::create_dir(step)?;
                let entries = fs::read_dir(real)?.flatten();
                for entry in
                    entries.filter(|entry| !self.snapshot.layout.secrets.contains(&entry.path()))
                {
                    super::entries::link(&entry.path(), &step.join(entry.file_name()))?;
                }
            }
        }
        Ok(())
    }

    fn link_neighbour(&self, real: &Path) {
        if real.symlink_metadata().is_ok()
            && !self.snapshot.layout.secrets.iter().any(|secret| secret == real)
        {
            let names = real.components().filter(|part| matches!(part, Component::Normal(_)));
            // It may be there already.
            let _ = super::entries::link(real, &self.mirror.join(names.collect::<PathBuf>()));
        }
    }

    /// The inputs and build outputs among some accesses; absent if one has a name that is not text.
    pub fn reads(&self, accesses: &Accesses) -> Option<Reads> {
        let mut reads = Reads::default();
        for (path, look) in &accesses.looked {
            // What a run itself keeps outside the tree is its own state, not an input.
            let own = || path.ancestors().any(|part| accesses.changed.contains(part));
            let (name, in_place) = match self.of(path) {
                Place::Output(output) => {
                    reads.outputs.extend(look.existed.then(|| output.to_owned()));
                    continue;
                }
                Place::Copy(inside) => (inside.to_owned(), false),
                Place::Original(inside) => (inside.to_owned(), true),
                Place::Neighbour(real) if self.snapshot.root().starts_with(&real) => continue,
                Place::Neighbour(real) if !own() => {
                    (relative_to(&real, self.snapshot.root()), false)
                }
                Place::Outside if !own() && !env::temp_dir().starts_with(path) => {
                    (path.clone(), false)
                }
                Place::Neighbour(_) | Place::Outside | Place::Fixed => continue,
            };
            name.to_str()?;
            if let Some(git) = name.ancestors().find(|part| part.ends_with(".git")) {
                let question = Question::Commit;
                reads.spots.extend((look.existed && git != name).then(|| Spot {
                    path: slashed(git),
                    question,
                    in_place: false,
                }));
                continue;
            }
            let links = name
                .ancestors()
                .filter(|part| matches!(self.snapshot.entries.get(*part), Some(Entry::Link(_))));
            reads.spots.extend(links.map(|link| Spot {
                path: slashed(link),
                question: Question::Link,
                in_place: false,
            }));
            let question = if look.listed { Question::Listing } else { Question::Content };
            reads.spots.insert(Spot { path: slashed(&name), question, in_place });
        }
        Some(reads)
    }
}

/// The way from `base` to `path`, both absolute.
pub(super) fn relative_to(path: &Path, base: &Path) -> PathBuf {
    let shared = base
        .ancestors()
        .enumerate()
        .find_map(|(up, folder)| Some((up, path.strip_prefix(folder).ok()?)));
    shared.map_or(path.into(), |(up, rest)| {
        std::iter::repeat_n("..", up).collect::<PathBuf>().join(rest)
    })
}

/// The way from `base` to `path`, as inputs name it.
pub fn path_from(base: &Path, path: &Path) -> String {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir && plain.file_name().is_some() {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    slashed(&relative_to(&plain, base))
}
