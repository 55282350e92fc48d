//! The cargo targets in which a check's test may be, judged before anything is built.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, bail};

use super::Setup;
use crate::cargo::{Member, Selection, TestTarget};
use crate::check::{Statement, Unstated};
use crate::mapping::{Check, Target};

/// A target as one selection builds it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Binary {
    pub selection: Selection,
    pub target: Target,
    pub root_file: String,
}

impl std::fmt::Display for Binary {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.selection.package, self.target)
    }
}

/// Where to look for a test.
#[derive(Clone, Debug, Default)]
pub(super) struct Search {
    /// Built first. A name that is in two of these is an error.
    pub likely: Vec<Binary>,
    /// Built only if the name is in none of the likely ones, since a macro can make any name.
    pub unlikely: Vec<Binary>,
    /// A target was left out because it requires this feature.
    pub missing_feature: Option<String>,
    /// Builds with other features would overwrite this one's programs.
    pub needs_own_directory: bool,
}

impl Search {
    /// Keeps only the target that the statement was read from, and has it optimised.
    pub(super) fn for_proof(mut self, statement: &Result<Statement, Unstated>) -> Self {
        self.likely.append(&mut self.unlikely);
        self.likely.retain(|binary| {
            statement
                .as_ref()
                .is_ok_and(|it| (&it.root_file, &it.target) == (&binary.root_file, &binary.target))
        });
        for Binary { selection, .. } in &mut self.likely {
            selection.optimised = selection.profile.is_none();
        }
        self
    }
}

/// The identifiers in a source file, and those of them that follow a doc comment with a fence.
#[derive(Default)]
struct Words {
    all: HashSet<String>,
    documented: HashSet<String>,
}

impl Words {
    fn of(text: &str) -> Self {
        let split = |line: &'_ str| {
            line.split(|c: char| !c.is_alphanumeric() && c != '_')
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        let (mut words, mut fenced) = (Self::default(), false);
        for line in text.lines().map(str::trim_start) {
            if line.starts_with("///") {
                fenced |= line.contains("```");
            } else if !line.starts_with("#[") {
                if std::mem::take(&mut fenced) {
                    words.documented.extend(split(line));
                }
                words.all.extend(split(line));
            }
        }
        words
    }
}

pub(super) struct Lookup<'a> {
    setup: &'a Setup<'a>,
    base: &'a str,
    sources: OnceCell<BTreeMap<String, OnceCell<Words>>>,
}

impl<'a> Lookup<'a> {
    pub(super) fn new(setup: &'a Setup<'a>, base: &'a str) -> Self {
        Self { setup, base, sources: OnceCell::new() }
    }

    pub(super) fn search(&self, check: &Check, test: &str) -> Result<Search> {
        let (build, place) = (&check.build, &check.place);
        let members = self.members(check)?;
        let mut candidates = Vec::new();
        let mut search = Search::default();
        for member in &members {
            for target in member
                .targets
                .iter()
                .filter(|found| build.target.as_ref().is_none_or(|named| *named == found.target))
            {
                match member.missing_feature(target, &build.features, !build.no_default_features) {
                    Some(feature) => search.missing_feature = Some(feature.into()),
                    None => candidates.push((*member, target)),
                }
            }
        }
        if let Some(target) = build
            .target
            .as_ref()
            .filter(|_| candidates.is_empty() && search.missing_feature.is_none())
        {
            let known = members
                .iter()
                .flat_map(|member| &member.targets)
                .map(|found| format!("`{}`", found.target));
            bail!(
                "{}:{}: there is no target `{target}`; use one of {}",
                place.file,
                place.line,
                known.collect::<Vec<_>>().join(", ")
            );
        }
        for &(member, found) in &candidates {
            let (features, profile) = (build.features.clone(), build.profile.clone());
            let selection = Selection {
                package: member.name.clone(),
                features,
                no_default_features: build.no_default_features,
                profile,
                optimised: false,
            };
            let binary = Binary {
                selection,
                target: found.target.clone(),
                root_file: found.root_file.clone(),
            };
            search.needs_own_directory |= member.has_unhashed_outputs;
            if candidates.len() == 1 || self.mentions(member, found, test) {
                search.likely.push(binary);
            } else if found.tested_by_default || build.target.is_some() {
                search.unlikely.push(binary);
            }
        }
        Ok(search)
    }

    /// The named package, or else those under `harvest.toml`, or else the one around it.
    fn members(&self, check: &Check) -> Result<Vec<&'a Member>> {
        let (all, place) = (&self.setup.workspace.members, &check.place);
        let mut members: Vec<_> = match &check.build.package {
            Some(name) => all.iter().filter(|member| member.name == *name).collect(),
            None => self.setup.workspace.members_at(self.base),
        };
        if let Some(name) = check.build.package.as_ref().filter(|_| members.is_empty()) {
            let known: Vec<_> = all.iter().map(|member| format!("`{}`", member.name)).collect();
            bail!(
                "{}:{}: the workspace has no package `{name}`; use one of {}",
                place.file,
                place.line,
                known.join(", ")
            );
        }
        for feature in &check.build.features {
            members.retain(|member| member.has_feature(feature));
            if members.is_empty() {
                bail!(
                    "{}:{}: the package has no feature `{feature}`; see `[features]` in its Cargo.toml",
                    place.file,
                    place.line
                );
            }
        }
        Ok(members)
    }

    /// Whether the files around a target's root hold the first and last part of the test's name.
    fn mentions(&self, member: &Member, found: &TestTarget, test: &str) -> bool {
        let folder = found.root_file.rsplit_once('/').map_or("", |(folder, _)| folder);
        let is_other_root = |file: &str| {
            file != found.root_file && member.targets.iter().any(|other| other.root_file == file)
        };
        let sources = self.sources.get_or_init(|| {
            let files = self.setup.snapshot.files().filter(|file| file.ends_with(".rs"));
            files.map(|file| (file, OnceCell::new())).collect()
        });
        let nearby =
            sources.range(folder.to_owned()..).take_while(|(file, _)| file.starts_with(folder));
        let nearby = nearby.filter(|(file, _)| is_under(file, folder) && !is_other_root(file)).map(
            |(file, words)| {
                words.get_or_init(|| {
                    Words::of(&String::from_utf8_lossy(
                        &self.setup.snapshot.read(file).unwrap_or_default(),
                    ))
                })
            },
        );
        let (first, last) =
            (test.split("::").next().unwrap_or(test), test.rsplit("::").next().unwrap_or(test));
        let holds_last = |words: &Words| {
            if found.target == Target::Doc { &words.documented } else { &words.all }.contains(last)
        };
        // Only a root file declares the first module, or a test that is in no module.
        let root = sources.get(&found.root_file).filter(|_| found.target != Target::Doc);
        nearby.clone().any(holds_last)
            && nearby.count() > 0
            && root.and_then(OnceCell::get).is_none_or(|words| words.all.contains(first))
    }
}

fn is_under(path: &str, folder: &str) -> bool {
    std::path::Path::new(path).starts_with(folder)
}
