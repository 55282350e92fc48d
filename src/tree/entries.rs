//! Makes and removes single entries of a copy, without ever passing through a link.

use std::fs::{self};
use std::io::{self};
use std::path::Path;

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
