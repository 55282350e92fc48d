//! Clears a target directory of what earlier runs left there, which a later run could depend on.

use std::fs;
use std::path::{Path, PathBuf};

fn inside(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn is_profile(folder: &Path) -> bool {
    [".cargo-lock", ".fingerprint"].iter().any(|name| folder.join(name).exists())
}

fn is_bookkeeping(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name == "CACHEDIR.TAG" || name.starts_with(".cargo-") || name == ".rustc_info.json"
}

/// Leaves only cargo's caches. Cargo offers a program under its plain name again when asked for it.
pub fn clear_leftovers(folder: &Path) {
    let leads_to_caches = |path: &Path| {
        let is_cache = |inner: &PathBuf| is_profile(inner) || inner.join("CACHEDIR.TAG").exists();
        !path.ends_with("tmp") && (is_profile(path) || inside(path).iter().any(is_cache))
    };
    let in_profile = is_profile(folder);
    for path in inside(folder).into_iter().filter(|path| !is_bookkeeping(path)) {
        if path.is_symlink() || !path.is_dir() {
            let _ = fs::remove_file(&path);
        } else if in_profile {
            if !["deps", "build", "examples", "incremental", ".fingerprint"]
                .iter()
                .any(|name| path.ends_with(name))
            {
                let _ = fs::remove_dir_all(&path);
            }
        } else if leads_to_caches(&path) {
            clear_leftovers(&path);
        } else {
            let _ = fs::remove_dir_all(&path);
        }
    }
}
