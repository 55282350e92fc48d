//! Hands compiled dependencies from one target directory to another, so that each is compiled once.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// The hash that cargo put in the name of an output, or of the nearest folder above it.
pub(super) fn hash_in(path: &Path) -> Option<String> {
    path.iter().rev().find_map(|name| hash_of(name.to_str()?)).map(str::to_owned)
}

fn hash_of(name: &str) -> Option<&str> {
    let hash = name.split('.').next()?.rsplit('-').next()?;
    (hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(hash)
}

/// Copies what belongs to these hashes and is not there yet. Cargo checks it like any cache.
pub fn seed(from: &Path, to: &Path, hashes: &BTreeSet<String>) -> io::Result<()> {
    let mut wanted = Vec::new();
    if !hashes.is_empty() {
        find(from, Path::new(""), hashes, &mut wanted)?;
    }
    // Until its fingerprint arrives, cargo trusts nothing of a unit.
    wanted.sort_by_key(|path| path.iter().any(|name| name == ".fingerprint"));
    let partial = to.join("partial");
    let _ = fs::remove_dir_all(&partial);
    fs::create_dir_all(&partial)?;
    for path in wanted.iter().filter(|path| !to.join(path).exists()) {
        let (source, destination, staged) = (from.join(path), to.join(path), partial.join("next"));
        fs::create_dir_all(destination.parent().unwrap_or(to))?;
        // The compiler replaces these and never writes into them.
        let shareable =
            path.extension().is_some_and(|extension| extension == "rlib" || extension == "rmeta");
        if !shareable || fs::hard_link(&source, &destination).is_err() {
            copy_with_times(&source, &staged)?;
            fs::rename(&staged, &destination)?;
        }
    }
    fs::remove_dir(partial)
}

fn find(
    root: &Path,
    folder: &Path,
    hashes: &BTreeSet<String>,
    wanted: &mut Vec<PathBuf>,
) -> io::Result<()> {
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), folder.join(entry.file_name()));
        match name.to_str().and_then(hash_of) {
            Some(hash) => wanted.extend(hashes.contains(hash).then_some(path)),
            None if entry.file_type()?.is_dir()
                && name != "incremental"
                && name != "tmp"
                && folder.iter().count() < 4 =>
            {
                find(root, &path, hashes, wanted)?;
            }
            None => {}
        }
    }
    Ok(())
}

fn copy_with_times(source: &Path, destination: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(source)?;
    if metadata.is_dir() {
        fs::create_dir(destination)?;
        return fs::read_dir(source)?.try_for_each(|entry| {
            let entry = entry?;
            copy_with_times(&entry.path(), &destination.join(entry.file_name()))
        });
    }
    #[cfg(unix)]
    if metadata.is_symlink() {
        return std::os::unix::fs::symlink(fs::read_link(source)?, destination);
    }
    fs::copy(source, destination)?;
    File::options()
        .read(true)
        .write(cfg!(windows))
        .open(destination)?
        .set_modified(metadata.modified()?)
}
