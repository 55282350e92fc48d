//! Finds and reads the files that `[spec] path` names, on disk or in a commit.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use globset::GlobBuilder;
use ignore::WalkBuilder;

use super::git;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::extract::{Document, LARGEST_DOCUMENT};
use crate::mapping::Config;
use crate::store;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// Files by their paths from the project's folder.
pub(super) enum Files<'a> {
    OnDisk(&'a Path),
    Committed { dir: &'a Path, commit: &'a str },
}

impl Files<'_> {
    pub fn read(&self, path: &str, limit: usize) -> anyhow::Result<String> {
        let could_not = || format!("could not read `{path}`");
        let content = match self {
            Self::OnDisk(dir) => {
                store::read_up_to(&dir.join(path), limit).with_context(could_not)?
            }
            Self::Committed { dir, commit } => {
                git::show(dir, commit, path).with_context(could_not)?.into()
            }
        };
        ensure!(content.len() <= limit, "`{path}` is larger than {} MiB", limit >> 20);
        String::from_utf8(content).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            anyhow!("{path}:{line} is not UTF-8 text; save the file as UTF-8")
        })
    }

    /// In the order written; a pattern's matches are sorted, and no file comes twice.
    pub fn documents(&self, config: &Config) -> Result<Vec<Document>, Diagnostics> {
        let (mut documents, mut seen, mut problems) = (Vec::new(), HashSet::new(), Vec::new());
        for written in &config.spec.paths {
            let mut take = || -> anyhow::Result<()> {
                let paths = self.expand(written.trim_start_matches("./"))?;
                for path in paths.into_iter().filter(|path| seen.insert(path.clone())) {
                    documents.push(Document { text: self.read(&path, LARGEST_DOCUMENT)?, path });
                }
                Ok(())
            };
            if let Err(error) = take() {
                let problem = Diagnostic::new(format!("{error:#}"), config.spec.place.clone());
                problems.push(problem.remedy(
                    "`path` under `[spec]` names UTF-8 files, from the folder of harvest.toml",
                ));
            }
        }
        Diagnostics::new([config.source.clone()], problems).or_ok(documents)
    }

    fn expand(&self, pattern: &str) -> anyhow::Result<Vec<String>> {
        let (Self::OnDisk(dir) | Self::Committed { dir, .. }) = self;
        let Some(wildcard) = pattern.find(WILDCARDS).filter(|_| !dir.join(pattern).exists()) else {
            return Ok(vec![pattern.to_owned()]);
        };
        let folder = &pattern[..pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1)];
        let matcher = GlobBuilder::new(pattern).literal_separator(true).build()?.compile_matcher();
        let mut paths = match self {
            Self::OnDisk(dir) => {
                list(&dir.join(folder)).map(|path| format!("{folder}{path}")).collect()
            }
            Self::Committed { dir, commit } => git::list(dir, commit, folder)?,
        };
        paths.retain(|path| matcher.is_match(path));
        ensure!(!paths.is_empty(), "`{pattern}` matches no file");
        paths.sort();
        Ok(paths)
    }
}

/// The files below a folder that are not git-ignored, nor in a build cache.
fn list(folder: &Path) -> impl Iterator<Item = String> {
    let mut walk = WalkBuilder::new(folder);
    walk.hidden(false).ignore(false).git_global(false).filter_entry(|entry| {
        entry.file_name() != ".git" && !entry.path().join("CACHEDIR.TAG").exists()
    });
    walk.build().flatten().filter(|entry| entry.path().is_file()).filter_map(move |entry| {
        let parts = entry.path().strip_prefix(folder).ok()?.iter().map(|part| part.to_str());
        Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
    })
}
