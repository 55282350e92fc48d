//! Which folders of cargo's library path a build's programs can need.
//!
//! The loader probes some twenty paths in each folder at every start, and each probe is observed.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::BuildReport;

/// A program names the libraries that it needs near its start.
const HEAD: u64 = 256 << 10;

/// What one build's programs may load.
#[derive(Debug)]
pub struct Libraries {
    target_dir: PathBuf,
    /// Something links the standard library or the compiler dynamically, or may.
    needs_toolchain: bool,
}

fn is_shared_library(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().split('.').any(|part| part == "so"))
}

fn names_the_toolchain(program: &Path) -> bool {
    let mut head = Vec::new();
    let unread =
        File::open(program).and_then(|file| file.take(HEAD).read_to_end(&mut head)).is_err();
    unread
        || ["libstd-", "librustc_"]
            .iter()
            .any(|name| memchr::memmem::find(&head, name.as_bytes()).is_some())
}

impl Libraries {
    /// Looks at the outputs of the build's path packages.
    pub fn of(report: &BuildReport, target_dir: &Path) -> Self {
        let compiled = report.local.iter().filter(|artifact| artifact.source.is_some());
        let needs_toolchain = compiled.flat_map(|artifact| &artifact.files).any(|file| {
            is_shared_library(file) || file.extension().is_none() && names_the_toolchain(file)
        });
        Self { target_dir: target_dir.into(), needs_toolchain }
    }

    /// Whether this folder has to stay on the path. One that the user put there always does.
    pub(super) fn may_be_in(&self, folder: &Path) -> bool {
        if folder.starts_with(&self.target_dir) {
            let mut entries = folder.read_dir().into_iter().flatten().flatten();
            return folder.ends_with("deps")
                || entries.any(|entry| is_shared_library(&entry.path()));
        }
        let in_rustup =
            folder.iter().any(|part| part == "toolchains") && folder.join("rustlib").is_dir();
        self.needs_toolchain || !in_rustup && !folder.iter().any(|part| part == "rustlib")
    }
}
