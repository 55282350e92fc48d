//! Empties a target directory of all that was made from the project's own files.
//!
//! A cargo that a user's command starts goes by modification times, knows nothing of what a macro
//! or a script read unannounced, and reads no source while its cache is warm.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

/// The folders of a profile whose content cargo trusts only together with a fingerprint.
const CACHES: [&str; 3] = ["deps", "build", "incremental"];
const FINGERPRINTS: &str = ".fingerprint";

/// Removes everything but what cargo needs to reuse the packages that `lock`, the text of a
/// `Cargo.lock`, takes from a registry or from git. A layout that we do not know is removed whole.
pub fn forget_local_builds(target_dir: &Path, lock: &str) -> io::Result<()> {
    sweep(target_dir, &fetched_packages(lock), 0)
}

fn fetched_packages(lock: &str) -> BTreeSet<String> {
    let lock = toml_edit::Document::parse(lock).ok();
    let packages = lock.as_ref().and_then(|lock| lock.get("package")?.as_array_of_tables());
    let names = |fetched: bool| -> BTreeSet<String> {
        let chosen = packages.into_iter().flatten();
        let chosen = chosen.filter(|package| package.contains_key("source") == fetched);
        chosen.filter_map(|package| Some(package.get("name")?.as_str()?.to_owned())).collect()
    };
    &names(true) - &names(false)
}

fn sweep(folder: &Path, fetched: &BTreeSet<String>, depth: usize) -> io::Result<()> {
    let is_profile = folder.join(FINGERPRINTS).is_dir();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), entry.path());
        if !entry.file_type()?.is_dir() {
            fs::remove_file(path)?;
        } else if is_profile && name == FINGERPRINTS {
            for unit in fs::read_dir(path)? {
                let unit = unit?;
                let name = unit.file_name();
                let package = name.to_str().and_then(|name| name.rsplit_once('-'));
                if !package.is_some_and(|(package, _)| fetched.contains(package)) {
                    fs::remove_dir_all(unit.path())?;
                }
            }
        } else if !is_profile && depth < 2 {
            // A profile's folder may lie under a platform's.
            sweep(&path, fetched, depth + 1)?;
            let _ = fs::remove_dir(path);
        } else if !(is_profile && CACHES.iter().any(|cache| name == *cache)) {
            fs::remove_dir_all(path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_fetched_stays_fresh() {
        let target = tempfile::tempdir().unwrap();
        let kept =
            ["debug/.fingerprint/serde-json-1a/x", "wasm/debug/.fingerprint/serde-json-2b/x"];
        let gone = ["debug/.fingerprint/mine-3c/x", "debug/mine", "doc/a/b/c", "report.txt"];
        for file in kept.iter().chain(&gone).map(|file| target.path().join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        let lock = "[[package]]\nname = 'mine'\n[[package]]\nname = 'serde-json'\nsource = 'r'\n";
        forget_local_builds(target.path(), lock).unwrap();
        assert!(kept.iter().all(|file| target.path().join(file).exists()));
        assert!(!gone.iter().chain(&["doc"]).any(|file| target.path().join(file).exists()));
    }
}
