//! Reading files within a limit, and writing them so that a kill leaves the old or the new.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::Context;

/// How the name of a file that is still being written starts.
pub(super) const UNFINISHED: &str = ".unfinished-";

/// Replaces a file in one step. A symbolic link in its place is replaced, not followed.
pub fn replace(path: &Path, content: &[u8]) -> anyhow::Result<()> {
    replace_via(path.parent().unwrap_or(Path::new(".")), path, content)
}

/// As [`replace`], with the unfinished file kept in `staging`, on the same file system.
pub(super) fn replace_via(staging: &Path, path: &Path, content: &[u8]) -> anyhow::Result<()> {
    let write = || -> io::Result<()> {
        // Temporary files are private by default; these are to be shared, as the umask allows.
        let create = |path: &Path| fs::File::create_new(path);
        let mut file = tempfile::Builder::new().prefix(UNFINISHED).make_in(staging, create)?;
        file.write_all(content)?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("could not write {}", path.display()))
}

/// A file's content, cut one byte past `limit`: enough for a decoder to refuse it by size.
pub fn read_up_to(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let (file, most) = (fs::File::open(path)?, limit as u64 + 1);
    let mut content = Vec::with_capacity(file.metadata()?.len().min(most) as usize);
    file.take(most).read_to_end(&mut content)?;
    Ok(content)
}

/// As [`read_up_to`], or nothing if there is no such file.
pub fn read_if_present(path: &Path, limit: usize) -> anyhow::Result<Option<Vec<u8>>> {
    match read_up_to(path, limit) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("could not read {}", path.display())),
    }
}
