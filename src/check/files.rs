//! Finds and reads the files that a rule names, looking at no more of the tree than it must.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use globset::GlobMatcher;

use super::{Observation, Site, Verdict};
use crate::mapping::FileSet;
use crate::standard::Exhibit;
use crate::store::read_up_to;
use crate::tree::Standing;

/// The largest file that a rule reads, in bytes.
const LARGEST_FILE: usize = 64 << 20;
/// More files than this are recorded as one exhibit: the list of their hashes.
const LISTED_FILES: usize = 100;
/// How many findings a rule's output spells out.
const SHOWN_FINDINGS: usize = 20;

/// Why a rule could not look, in one line.
pub(super) type Obstacle = String;

/// Makes an observation in our own process, as one metered step.
pub(super) fn in_process(
    site: &dyn Site,
    look: impl Fn() -> Result<Observation, Obstacle>,
) -> Result<Observation> {
    let mut seen = Err(Obstacle::new());
    site.metered(&mut || seen = look())?;
    Ok(seen.unwrap_or_else(|why| Observation::new(Verdict::NotRun(why), "")))
}

/// Where a path from the folder of `harvest.toml` lies in the copy.
pub(super) fn locate(site: &dyn Site, path: &str, listed: bool) -> Result<PathBuf, Obstacle> {
    match site.standing(path.as_ref()) {
        Standing::Outside => Err(format!("`{path}` leaves the workspace")),
        Standing::Hidden => Err(format!("`{path}` is no part of the artifact")),
        _ => Ok(site.look(path.as_ref(), listed)),
    }
}

/// The content of a file that has to exist.
pub(super) fn read(site: &dyn Site, path: &str) -> Result<Vec<u8>, Obstacle> {
    let file = locate(site, path, false)?;
    if !file.is_file() {
        return Err(format!("there is no file `{path}`"));
    }
    match read_up_to(&file, LARGEST_FILE) {
        Ok(bytes) if bytes.len() <= LARGEST_FILE => Ok(bytes),
        Ok(_) => Err(format!("`{path}` is larger than {} MiB", LARGEST_FILE >> 20)),
        Err(error) => Err(format!("`{path}` cannot be read: {error}")),
    }
}

/// Text without its byte-order mark, and with LF for CRLF.
pub(super) fn clean(bytes: &[u8]) -> Vec<u8> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let (mut cleaned, mut start) = (Vec::with_capacity(bytes.len()), 0);
    for at in memchr::memmem::find_iter(bytes, "\r\n") {
        cleaned.extend(&bytes[start..at]);
        start = at + 1;
    }
    cleaned.extend(&bytes[start..]);
    cleaned
}

/// These exhibits, or one that stands for them all if they are many.
pub(super) fn condensed(exhibits: Vec<Exhibit>) -> Vec<Exhibit> {
    if exhibits.len() <= LISTED_FILES {
        return exhibits;
    }
    let lines = exhibits.iter().map(|it| format!("{}  {}\n", it.digest.to_hex(), it.name));
    let name = format!("the sha256sum list of {} files", exhibits.len());
    vec![Exhibit::of_bytes(name, lines.collect::<String>().as_bytes())]
}

/// The first findings, one a line, and a count of the rest.
pub(super) fn shown(findings: &[String]) -> String {
    let (first, rest) = findings.split_at(findings.len().min(SHOWN_FINDINGS));
    let more = (!rest.is_empty()).then(|| format!("and {} more", rest.len()));
    first.iter().cloned().chain(more).collect::<Vec<_>>().join("\n")
}

/// The files of a set, sorted. A path that matches nothing is an obstacle, since the rule would
/// otherwise pass for what it never examined.
pub(super) fn all(site: &dyn Site, set: &FileSet) -> Result<BTreeSet<String>, Obstacle> {
    let mut files = BTreeSet::new();
    for path in &set.paths {
        let mut matches = matching(site, path, &set.exclude)?;
        if matches.is_empty() {
            return Err(format!("`{path}` matches no file"));
        }
        files.append(&mut matches);
    }
    Ok(files)
}

/// The files that one path or glob names. A folder stands for the files in it.
pub(super) fn matching(
    site: &dyn Site,
    glob: &str,
    exclude: &[String],
) -> Result<BTreeSet<String>, Obstacle> {
    let compile = |glob: &str| FileSet::matcher(glob).map_err(|error| error.to_string());
    let step = |part| match part {
        "**" => Ok(Step::AnyFolders),
        _ if part.contains(FileSet::WILDCARDS) => compile(part).map(Step::Wild),
        _ => Ok(Step::Name(part)),
    };
    let exclude = exclude.iter().map(|glob| compile(&parts(glob).collect::<Vec<_>>().join("/")));
    let mut walk = Walk {
        site,
        steps: parts(glob).map(step).collect::<Result<_, _>>()?,
        exclude: exclude.collect::<Result<_, _>>()?,
        visited: BTreeSet::new(),
        found: BTreeSet::new(),
    };
    if !glob.contains(FileSet::WILDCARDS) && locate(site, glob, false)?.is_dir() {
        walk.steps.push(Step::AnyFolders);
    }
    if matches!(walk.steps.last(), Some(Step::AnyFolders)) {
        walk.steps.push(Step::Wild(compile("*")?));
    }
    walk.visit(String::new(), 0)?;
    Ok(walk.found)
}

fn parts(glob: &str) -> impl Iterator<Item = &str> {
    glob.split('/').filter(|part| !matches!(*part, "" | "."))
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

enum Step<'a> {
    Name(&'a str),
    Wild(GlobMatcher),
    AnyFolders,
}

struct Walk<'a> {
    site: &'a dyn Site,
    steps: Vec<Step<'a>>,
    exclude: Vec<GlobMatcher>,
    /// Two `**` reach one folder in many ways.
    visited: BTreeSet<(String, usize)>,
    found: BTreeSet<String>,
}

impl Walk<'_> {
    fn visit(&mut self, path: String, step: usize) -> Result<(), Obstacle> {
        if !self.visited.insert((path.clone(), step)) {
            return Ok(());
        }
        let next = match self.steps.get(step) {
            None => {
                if locate(self.site, &path, false)?.is_file() {
                    self.found.insert(path);
                }
                return Ok(());
            }
            Some(Step::Name(name)) => vec![(joined(&path, name), step + 1)],
            Some(Step::Wild(matcher)) => {
                let is_last = step + 1 == self.steps.len();
                let fits = |name: &str, kind: fs::FileType| {
                    matcher.is_match(name) && (is_last || !kind.is_file())
                };
                self.entries(&path, fits)?.into_iter().map(|entry| (entry, step + 1)).collect()
            }
            // A link to a folder is not followed here, since it may lead in a circle.
            Some(Step::AnyFolders) => {
                let folders = self.entries(&path, |_, kind| kind.is_dir())?;
                folders.into_iter().map(|folder| (folder, step)).chain([(path, step + 1)]).collect()
            }
        };
        next.into_iter().try_for_each(|(path, step)| self.visit(path, step))
    }

    /// The entries of a folder that fit, and that a wildcard may match.
    fn entries(
        &self,
        folder: &str,
        fits: impl Fn(&str, fs::FileType) -> bool,
    ) -> Result<BTreeSet<String>, Obstacle> {
        let (place, mut entries) = (locate(self.site, folder, true)?, BTreeSet::new());
        if !place.is_dir() {
            return Ok(entries);
        }
        // These decide what a wildcard skips.
        for above in Path::new(folder).ancestors() {
            self.site.look(&above.join(".gitignore"), false);
        }
        let unreadable = |error| format!("`{folder}` cannot be listed: {error}");
        for entry in fs::read_dir(place).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = entry.file_name();
            if !fits(&name.to_string_lossy(), entry.file_type().map_err(unreadable)?) {
                continue;
            }
            let path = joined(folder, &name.to_string_lossy());
            let standing = self.site.standing(&Path::new(folder).join(&name));
            if matches!(standing, Standing::Ordinary | Standing::Outside)
                && !self.exclude.iter().any(|glob| glob.is_match(&path))
            {
                name.to_str().ok_or_else(|| format!("the name of `{path}` is not UTF-8"))?;
                entries.insert(path);
            }
        }
        Ok(entries)
    }
}
