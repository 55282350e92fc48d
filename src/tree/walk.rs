//! Finds and hashes what a checkout of the workspace holds.

use super::digest::Digests;
use super::snapshot::{Entry, Layout};
use anyhow::{Context, Result};
use ignore::{DirEntry, WalkBuilder, WalkState};
use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;

pub(super) fn walk(layout: &Layout, digests: &Digests) -> Result<HashMap<PathBuf, Entry>> {
    let in_git = layout.root.ancestors().any(|folder| folder.join(".git").exists());
    let mut walker = WalkBuilder::new(&layout.root);
    walker.hidden(false).ignore(false).parents(in_git).require_git(in_git).git_global(in_git);
    let mut git = Command::new("git");
    git.args(["ls-files", "-zci", "--exclude-standard"]).current_dir(&layout.root);
    let git =
        in_git.then(|| git.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()).flatten();
    let (sender, found) = mpsc::channel();
    walker.current_dir(&layout.root).build_parallel().run(|| {
        Box::new(|entry: Result<DirEntry, ignore::Error>| {
            // What cannot be walked is treated as git-ignored: looked at only if something reads it.
            let Some(entry) =
                entry.ok().filter(|entry| entry.depth() == 0 || !layout.hides(entry.path()))
            else {
                return WalkState::Skip;
            };
            let path = entry.path();
            let metadata = fs::symlink_metadata(path);
            match metadata.and_then(|metadata| Entry::read(path, layout, digests, &metadata)) {
                Ok(Some(Entry::Directory(names, _)))
                    if entry.depth() > 0 && names.iter().any(|name| name == "CACHEDIR.TAG") =>
                {
                    return WalkState::Skip;
                }
                Ok(Some(entry)) => {
                    drop(sender.send(Ok((
                        path.strip_prefix(&layout.root).unwrap_or(path).to_owned(),
                        entry,
                    ))))
                }
                Err(error)
                    if !matches!(
                        error.kind(),
                        io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied
                    ) =>
                {
                    drop(sender.send(
                        Err(error).with_context(|| format!("cannot read {}", path.display())),
                    ));
                }
                Ok(None) | Err(_) => return WalkState::Skip,
            }
            WalkState::Continue
        })
    });
    drop(sender);
    let listed = git.and_then(|git| git.wait_with_output().ok()).map(|output| output.stdout);
    let mut entries: HashMap<_, _> = found.into_iter().collect::<Result<_>>()?;
    // A tracked file is in every checkout, whatever anyone's ignore rules say.
    for name in String::from_utf8_lossy(&listed.unwrap_or_default()).split_terminator('\0') {
        let parts: Vec<_> =
            Path::new(name).ancestors().take_while(|part| !entries.contains_key(*part)).collect();
        for part in parts.into_iter().rev() {
            let path = layout.root.join(part);
            let read =
                fs::symlink_metadata(&path).and_then(|it| Entry::read(&path, layout, digests, &it));
            let Some(entry) = read.ok().flatten().filter(|_| !layout.hides(&path)) else { break };
            entries.insert(part.into(), entry);
        }
    }
    Ok(entries)
}
