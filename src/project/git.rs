//! The little that a project needs from git.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, bail};

/// What is checked out. Both parts are absent outside a repository.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Head {
    /// Absent when detached.
    pub branch: Option<String>,
    /// Absent before the first commit.
    pub commit: Option<String>,
}

/// Reads `HEAD` of the repository around `dir`. Starting git would cost more than the evaluation.
pub fn head(dir: &Path) -> Head {
    top(dir).and_then(read_head).unwrap_or_default()
}

/// The root of the repository around `dir`.
pub fn top(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|dir| dir.join(".git").exists())
}

fn read_head(top: &Path) -> Option<Head> {
    let read = |path: &Path| Some(fs::read_to_string(path).ok()?.trim().to_owned());
    // In a worktree or submodule `.git` is a file that names the real folder.
    let git_dir = match read(&top.join(".git")) {
        Some(pointer) => top.join(pointer.strip_prefix("gitdir: ")?),
        None => top.join(".git"),
    };
    let shared = git_dir.join(read(&git_dir.join("commondir")).unwrap_or_default());
    let head = read(&git_dir.join("HEAD"))?;
    let (branch, commit) = match head.strip_prefix("ref: ") {
        None => (None, Some(head)),
        Some(_) if shared.join("reftable").is_dir() => {
            let branch = run(top, &["symbolic-ref", "-q", "HEAD"]).ok();
            (branch.map(|branch| branch.trim().to_owned()), resolve(top, "HEAD").ok())
        }
        Some(branch) => {
            let commit = read(&shared.join(branch)).or_else(|| {
                let packed = read(&shared.join("packed-refs"))?;
                let mut refs = packed.lines().filter_map(|line| line.split_once(' '));
                refs.find(|(_, name)| *name == branch).map(|(commit, _)| commit.to_owned())
            });
            (Some(branch.to_owned()), commit)
        }
    };
    Some(Head {
        branch: branch.map(|branch| branch.trim_start_matches("refs/heads/").to_owned()),
        commit: commit.filter(|commit| hex::decode(commit).is_ok()),
    })
}

/// The files below a folder of `dir` at a resolved commit, relative to `dir`.
pub fn list(dir: &Path, commit: &str, folder: &str) -> anyhow::Result<Vec<String>> {
    let folder = format!("./{folder}");
    let names = run(dir, &["ls-tree", "-r", "-z", "--name-only", commit, "--", &folder])?;
    Ok(names.split_terminator('\0').map(str::to_owned).collect())
}

/// The full name of the commit that `revision` stands for.
pub fn resolve(dir: &Path, revision: &str) -> anyhow::Result<String> {
    let commit = format!("{revision}^{{commit}}");
    let name = run(dir, &["rev-parse", "--verify", "--end-of-options", &commit]);
    Ok(name.with_context(|| format!("`{revision}` is not a git revision here"))?.trim().to_owned())
}

/// The text of a file at a resolved commit. Its path is relative to `dir`.
pub fn show(dir: &Path, commit: &str, path: &str) -> anyhow::Result<String> {
    run(dir, &["cat-file", "blob", &format!("{commit}:./{path}")])
}

fn run(dir: &Path, args: &[&str]) -> anyhow::Result<String> {
    let output = Command::new("git").args(args).current_dir(dir).output();
    let output = output.context("could not run git")?;
    if !output.status.success() {
        bail!("{}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(String::from_utf8(output.stdout)?)
}
