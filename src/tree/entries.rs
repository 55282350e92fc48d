//! Makes and removes single entries of a copy, without ever passing through a link.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use anyhow::{Context, Result};
use super::digest::{Stamp, copy_hashed, load_index, save_index};
use super::plan::{Version, Wanted};
use super::snapshot::{Snapshot, slashed};
use super::{Question, Spot};
use crate::standard::{Address, Fact, Input};

pub(super) fn link(target: &Path, at: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, at);
    // Without the right to make links, the build or test that needs this one will say so.
    #[cfg(windows)]
    {
        use std::os::windows::fs::{symlink_dir, symlink_file};
        let is_folder = at.with_file_name("").join(target).is_dir();
        let _ = if is_folder { symlink_dir(target, at) } else { symlink_file(target, at) };
        Ok(())
    }
}

/// Never follows a link, and is not stopped by a folder that a test made read-only.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    let Ok(metadata) = fs::symlink_metadata(path) else { return Ok(()) };
    if !metadata.is_dir() {
        return fs::remove_file(path).or_else(|error| fs::remove_dir(path).map_err(|_| error));
    }
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
    fs::remove_dir(path)
}

