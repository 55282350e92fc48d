//! What a path is to the artifact, for a check that walks the tree itself.

use std::path::Path;

use super::snapshot::{Entry, Snapshot};

/// What a path is to the artifact, whether or not it exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Part of a checkout, or what an edit could add to one.
    Ordinary,
    /// Git-ignored, and not inside a git-ignored folder that was already entered.
    Ignored,
    /// The specification, `harvest.toml` or the lock.
    Own,
    /// A repository's or our own records, build outputs, or a secret.
    Hidden,
    /// It leaves the workspace, perhaps through a link.
    Outside,
}

impl Snapshot {
    /// The standing of a path from the root.
    pub fn standing(&self, path: &str) -> Standing {
        let is_hidden = |path: &str| {
            let mut parts = Path::new(path).ancestors().filter(|part| *part != Path::new(""));
            // Every copy has a `target` of ours, unless the project has its own.
            parts.any(|part| {
                self.layout.hides(&self.root().join(part))
                    || part == Path::new("target") && !self.root().join(part).exists()
            })
        };
        let (folder, name) = (Path::new(path).parent(), Path::new(path).file_name());
        let is_listed = match (folder.and_then(|folder| self.entries.get(folder)), name) {
            (Some(Entry::Directory(names, _)), Some(name)) => {
                names.binary_search(&name.into()).is_ok()
            }
            _ => false,
        };
        let is_own = |real: &str| self.layout.own_files.contains(&self.root().join(real));
        match self.resolve(path) {
            _ if is_hidden(path) => Standing::Hidden,
            None => Standing::Outside,
            Some(real) if is_hidden(&real) => Standing::Hidden,
            Some(real) if is_own(&real) => Standing::Own,
            Some(_) if is_listed && !self.entries.contains_key(Path::new(path)) => {
                Standing::Ignored
            }
            Some(_) => Standing::Ordinary,
        }
    }
}
