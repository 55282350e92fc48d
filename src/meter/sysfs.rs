//! Reads the one-line files in which the kernel describes its counters.

use std::fs;
use std::path::Path;

use super::survey::Obstacle;

/// What `understand` makes of the file's text.
pub(super) fn read<T>(
    path: &Path,
    understand: impl FnOnce(&str) -> Option<T>,
) -> Result<T, Obstacle> {
    let name = path.display();
    let text = fs::read_to_string(path)
        .map_err(|error| Obstacle::new(format!("{name} cannot be read: {error}")))?;
    let text = text.trim();
    understand(text).ok_or_else(|| Obstacle::new(format!("{name} holds an unexpected `{text}`")))
}
