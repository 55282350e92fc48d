//! Workspace-relative paths, as text.

use super::{Inapplicable, Sources};

/// `relative` as seen from `folder`, without `.` or `..`; `None` when it leaves the workspace.
pub(super) fn join(folder: &str, relative: &str) -> Option<String> {
    let has_drive = matches!(relative.as_bytes(), [_, b':', b'/' | b'\\', ..]);
    if relative.starts_with(['/', '\\']) || has_drive {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

pub(super) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(super) fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// The real file that a user's path names, whether or not it exists yet.
pub(super) fn locate(
    base: &str,
    written: &str,
    sources: &dyn Sources,
) -> Result<String, Inapplicable> {
    let real = join(base, written).and_then(|path| sources.resolve(&path));
    real.filter(|path| !path.split('/').any(|part| part == ".git")).ok_or_else(|| {
        Inapplicable::because(format!(
            "`{written}` leaves the project; name a file inside it, relative to harvest.toml"
        ))
    })
}

/// The content of a file that has to exist.
pub(super) fn read(path: &str, sources: &dyn Sources) -> Result<Vec<u8>, Inapplicable> {
    sources.read(path).ok_or_else(|| Inapplicable {
        reason: format!("there is no file `{path}`; paths are relative to harvest.toml"),
        nearest: sources.paths().into_iter().min_by_key(|other| {
            (file_name(other) != file_name(path), strsim::levenshtein(other, path), other.clone())
        }),
    })
}
