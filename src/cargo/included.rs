//! The files that cargo's configuration brings in with `include`, which the library that reads it passes over.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_config2::Walk;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::process::without_dots;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    include: Vec<Include>,
    build: BTreeMap<String, IgnoredAny>,
    target: BTreeMap<String, BTreeMap<String, IgnoredAny>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Include {
    Path(PathBuf),
    Table { path: PathBuf },
}

impl Settings {
    /// Cargo itself reports a file that is wrong, or missing and not optional.
    fn read(file: &Path) -> Self {
        toml_edit::de::from_slice(&fs::read(file).unwrap_or_default()).unwrap_or_default()
    }
}

/// Every file that is included for a call of cargo in `directory`, whether or not it exists.
pub(super) fn included_files(directory: &Path) -> Vec<PathBuf> {
    let (mut pending, mut included) = (Vec::from_iter(Walk::new(directory)), Vec::new());
    while let Some(file) = pending.pop() {
        for Include::Path(path) | Include::Table { path } in Settings::read(&file).include {
            let path = without_dots(file.with_file_name(path));
            if !included.contains(&path) {
                included.push(path.clone());
                pending.push(path);
            }
        }
    }
    included
}

/// A setting in an included file without which tests would not be started as cargo starts them.
pub(super) fn unsupported_setting(included: &Path) -> Option<&'static str> {
    let Settings { build, target, .. } = Settings::read(included);
    let runner = target.values().any(|table| table.contains_key("runner")).then_some("runner");
    runner.or(build.contains_key("target").then_some("build.target"))
}
