//! Starts a project: reads what it has, and adds files without replacing any.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::documents::Files;
use super::{Home, MAPPING_FILE};
use crate::cargo::Workspace;
use crate::draft::{self, Chosen, Draft, TestRoot};
use crate::extract::{Convention, Document, Duplicates, LARGEST_DOCUMENT, detect};
use crate::harvest::engine;
use crate::tree::{Snapshot, path_from};

/// What `init` chose and wrote. Paths are from the folder of `harvest.toml`.
#[derive(Debug, Serialize)]
pub struct Begun {
    /// `harvest.toml`, from the current folder.
    pub mapping: String,
    /// The specification's files.
    pub spec: Vec<String>,
    /// The specification was drafted, not found.
    pub drafted: bool,
    /// How it marks its clauses.
    pub convention: &'static str,
    /// How many it has.
    pub clauses: usize,
    /// The checks, none of which counts yet.
    pub drafts: Vec<Draft>,
    /// What else was decided, and why.
    pub notes: Vec<String>,
}

/// Writes `harvest.toml` beside the nearest manifest, for the `named` files if there are any.
pub fn init(
    manifest_path: Option<&Path>,
    named: &[PathBuf],
    convention: Option<Convention>,
    secrets: Vec<PathBuf>,
) -> Result<Begun> {
    let start = Home::start(manifest_path)?;
    let dir =
        start.ancestors().find(|dir| dir.join("Cargo.toml").is_file()).with_context(|| {
            format!("could not find `Cargo.toml` in {} or any folder above it", start.display())
        })?;
    let workspace = Workspace::locate(dir)?;
    // Naming a member's manifest gives it a project of its own, even under the workspace's.
    let reach = if manifest_path.is_some() { dir } else { &workspace.root };
    let taken = start.ancestors().take_while(|it| it.starts_with(reach) || it.starts_with(dir));
    if let Some(existing) = taken.map(|it| it.join(MAPPING_FILE)).find(|it| is_taken(it)) {
        bail!(
            "{} already exists, and was left as it is\n\
             run `cargo joulespec status` to see where the project stands",
            existing.display()
        );
    }
    let snapshot = Snapshot::take(&workspace.layout(Vec::new(), secrets))?;
    let roots = test_roots(&workspace, dir);
    let tests = draft::discover(&roots, &engine::Files::new(&snapshot));
    let title = title(&workspace, dir);
    let intent = format!("What {title} must do.");

    let found = match named {
        [] => search(&snapshot, dir),
        _ => Some(read_named(named, convention, dir)?),
    };
    let (mut files, mut notes, drafted) = (Vec::new(), Vec::new(), found.is_none());
    let (chosen, drafts) = match found {
        Some((documents, convention)) => {
            let chosen = draft::settle(&documents, convention, &intent)?;
            let drafts = draft::drafts_for(&chosen.extracted, &tests);
            (chosen, drafts)
        }
        None => {
            let path = free_name(dir, &mut notes);
            let (text, drafts) = draft::specification(&title, &tests);
            files.push((dir.join(&path), text.clone()));
            (draft::settle(&[Document { path, text }], Convention::Labelled, &intent)?, drafts)
        }
    };
    files.push((dir.join(MAPPING_FILE), draft::mapping(&chosen, &drafts)));
    create_all(&files)?;
    notes.extend(explain(&chosen));
    Ok(Begun {
        mapping: path_from(&Home::start(None)?, &dir.join(MAPPING_FILE)),
        drafted,
        convention: chosen.settings.convention.name(),
        clauses: chosen.extracted.clauses.len(),
        spec: chosen.settings.paths,
        drafts,
        notes,
    })
}

/// A link that leads nowhere takes its name too.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn title(workspace: &Workspace, dir: &Path) -> String {
    let base = path_from(&workspace.root, dir);
    match workspace.members.iter().find(|member| member.folder == base) {
        Some(member) => member.name.clone(),
        None => dir.file_name().unwrap_or("workspace".as_ref()).to_string_lossy().into_owned(),
    }
}

fn test_roots(workspace: &Workspace, dir: &Path) -> Vec<TestRoot> {
    let mut roots = Vec::new();
    for member in
        workspace.members.iter().filter(|it| workspace.root.join(&it.folder).starts_with(dir))
    {
        let targets = member.targets.iter().filter(|target| {
            target.tested_by_default && member.missing_feature(target, &[], true).is_none()
        });
        roots.extend(targets.map(|found| TestRoot {
            package: member.name.clone(),
            target: found.target.clone(),
            file: found.root_file.clone(),
        }));
    }
    roots
}

fn read(dir: &Path, path: String) -> Result<Document> {
    Ok(Document { text: Files::OnDisk(dir).read(&path, LARGEST_DOCUMENT)?, path })
}

/// Looks under `dir`, and failing that at the files that lie directly in the folders above it.
fn search(snapshot: &Snapshot, dir: &Path) -> Option<(Vec<Document>, Convention)> {
    let paths = snapshot.files().map(|file| path_from(dir, &snapshot.root().join(file)));
    let (outside, inside): (Vec<_>, Vec<_>) =
        paths.filter(|path| draft::is_candidate(path)).partition(|path| path.starts_with("../"));
    let above = outside.into_iter().filter(|path| !path.trim_start_matches("../").contains('/'));
    [inside, above.collect()].into_iter().find_map(|paths| {
        draft::choose(paths.into_iter().flat_map(|path| read(dir, path)).collect())
    })
}

fn read_named(
    named: &[PathBuf],
    convention: Option<Convention>,
    dir: &Path,
) -> Result<(Vec<Document>, Convention)> {
    let here = Home::start(None)?;
    let documents = named.iter().map(|path| read(dir, path_from(dir, &here.join(path))));
    let documents = documents.collect::<Result<Vec<_>>>()?;
    let fullest = || documents.iter().filter_map(detect).max_by_key(|&(_, clauses)| clauses);
    let convention = convention.or_else(|| Some(fullest()?.0)).unwrap_or_default();
    Ok((documents, convention))
}

fn free_name(dir: &Path, notes: &mut Vec<String>) -> String {
    let mut name = "SPEC.md".to_owned();
    for number in 2.. {
        if !is_taken(&dir.join(&name)) {
            break;
        }
        notes.push(format!("{name} holds no clause in any convention, and was left as it is"));
        name = format!("SPEC-{number}.md");
    }
    name
}

fn explain(Chosen { settings, .. }: &Chosen) -> impl Iterator<Item = String> {
    let repeats = match settings.duplicates {
        Duplicates::Refuse => None,
        Duplicates::Distinguish => {
            Some("some sentences repeat: `duplicates = \"distinguish\"` keeps each one owed")
        }
        Duplicates::Merge => {
            Some("some sentences repeat: with `duplicates = \"merge\"` the first stands for all")
        }
    };
    let prefix = "labels repeat across files: `prefix-labels` puts the file's name before each";
    let intent = "it has no title or opening paragraph: say what it is for in `intent`";
    let notes = [
        repeats,
        settings.prefix_labels.and(Some(prefix)),
        settings.intent.as_ref().and(Some(intent)),
    ];
    notes.into_iter().flatten().map(str::to_owned)
}

/// Creates all of the files or none.
fn create_all(files: &[(PathBuf, String)]) -> Result<()> {
    let mut made = Vec::new();
    let created = files.iter().try_for_each(|(path, text)| {
        let file = File::create_new(path).inspect(|_| made.push(path));
        file.and_then(|mut file| file.write_all(text.as_bytes()))
            .with_context(|| format!("could not create {}", path.display()))
    });
    created.inspect_err(|_| made.iter().for_each(|path| drop(fs::remove_file(path))))
}
