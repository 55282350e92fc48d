//! Which of a project's documents are its specification, and under which settings they read.

use std::cmp::Reverse;

use crate::diagnostic::Diagnostics;
use crate::extract::{self, Convention, Document, Duplicates, Extracted, SpecConfig, detect};

/// Documents that say "must" about something other than the software.
const OTHER_FILES: &[&str] = &[
    "agents",
    "changelog",
    "changes",
    "claude",
    "code_of_conduct",
    "contributing",
    "copying",
    "history",
    "licence",
    "license",
    "notice",
    "plan",
    "release",
    "research",
    "security",
    "tasks",
];
const OTHER_FOLDERS: &[&str] = &[
    "archive",
    "changes",
    "checklists",
    "examples",
    "fixtures",
    "licenses",
    "mutants.out",
    "node_modules",
    "templates",
    "testdata",
    "tests",
    "third_party",
    "vendor",
];
const SPEC_WORDS: &[&str] = &["spec", "specs", "specification", "specifications", "requirements"];
/// A document that is not named as a specification needs this many clauses to be taken for one.
const FEWEST_BY_CHANCE: usize = 3;

/// A specification that reads without a mistake.
#[derive(Clone, Debug)]
pub struct Chosen {
    /// What `[spec]` must say.
    pub settings: SpecConfig,
    /// What is then read.
    pub extracted: Extracted,
}

/// How clearly a path says that it is a specification, the clearest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    File,
    Hint,
    Nothing,
}

fn split(path: &str) -> (Vec<&str>, &str) {
    let mut folders: Vec<_> = path.split('/').collect();
    let file = folders.pop().unwrap_or_default();
    (folders, file)
}

fn naming(path: &str) -> Naming {
    let path = path.to_lowercase();
    let is_hint = |word: &str| SPEC_WORDS.contains(&word) || word == "rfc" || word == "openspec";
    match split(&path).1.split('.').next() {
        Some(stem) if SPEC_WORDS.contains(&stem) => Naming::File,
        _ if path.split(|it: char| !it.is_alphabetic()).any(is_hint) => Naming::Hint,
        _ => Naming::Nothing,
    }
}

/// Whether a file, by its path from the project's folder, could be a specification.
pub fn is_candidate(path: &str) -> bool {
    let path = path.to_lowercase();
    let (folders, file) = split(&path);
    let is_hidden = |folder: &str| folder.starts_with('.') && ![".kiro", ".."].contains(&folder);
    let opening = file.split(['.', '-']).next().unwrap_or_default();
    [".md", ".markdown", ".txt"].iter().any(|extension| file.ends_with(extension))
        && !OTHER_FILES.contains(&opening)
        && !folders.iter().any(|folder| is_hidden(folder) || OTHER_FOLDERS.contains(folder))
}

/// The documents that make up the likeliest specification, with their convention.
pub fn choose(documents: Vec<Document>) -> Option<(Vec<Document>, Convention)> {
    let mut found = Vec::from_iter(documents.into_iter().filter_map(|document| {
        let (naming, (convention, clauses)) = (naming(&document.path), detect(&document)?);
        let is_marked = matches!(convention, Convention::Labelled | Convention::Marker);
        let is_meant = naming != Naming::Nothing || is_marked || clauses >= FEWEST_BY_CHANCE;
        let rank = (naming, split(&document.path).0.len(), Reverse(clauses));
        is_meant.then_some((rank, convention, document))
    }));
    found.sort_by(|a, b| (a.0, &a.2.path).cmp(&(b.0, &b.2.path)));
    let ((naming, ..), convention, Document { path: best, .. }) = found.first()?.clone();
    let (folders, file) = split(&best);
    // Tools keep one file a feature, either side by side or under one name in sibling folders.
    let is_a_home = |folder: &&str| self::naming(folder) != Naming::Nothing;
    let belongs = |path: &str| {
        let (other_folders, other_file) = split(path);
        let parents = folders.split_last().zip(other_folders.split_last());
        let in_sibling = parents.is_some_and(|(ours, theirs)| ours.1 == theirs.1);
        path == best
            || (naming == Naming::File && other_file == file && in_sibling)
            || (other_folders == folders && folders.last().is_some_and(is_a_home))
    };
    let parts =
        found.into_iter().filter(|(_, other, it)| *other == convention && belongs(&it.path));
    let mut parts: Vec<_> = parts.map(|(_, _, document)| document).collect();
    parts.sort_by(|a, b| a.path.cmp(&b.path));
    Some((parts, convention))
}

/// The fewest settings under which the documents read; or what is wrong that no setting mends.
pub fn settle(
    documents: &[Document],
    convention: Convention,
    spare_intent: &str,
) -> Result<Chosen, Diagnostics> {
    let paths = documents.iter().map(|document| document.path.clone()).collect();
    let plain = SpecConfig { paths, convention, ..SpecConfig::default() };
    let read = |settings: SpecConfig| {
        extract::extract(documents, &settings).map(|extracted| Chosen { settings, extracted })
    };
    let prefixes = [None, Some(true)].into_iter().take(documents.len());
    // Distinguishing comes before merging, since it leaves every clause owed.
    let repeats = [Duplicates::Refuse, Duplicates::Distinguish, Duplicates::Merge];
    for intent in [None, Some(spare_intent.to_owned())] {
        for duplicates in repeats {
            for prefix_labels in prefixes.clone() {
                let intent = intent.clone();
                let settings = SpecConfig { intent, duplicates, prefix_labels, ..plain.clone() };
                if let Ok(chosen) = read(settings) {
                    return Ok(chosen);
                }
            }
        }
    }
    read(plain)
}
