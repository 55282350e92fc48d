//! Gathers the evidence that a judge is shown: what was declared, whole, and nothing else.

use anyhow::Result;

use crate::check::files::{self, Obstacle};
use crate::check::{Part, Site, program};
use crate::mapping::{Argv, FileSet, JudgeCheck, Shown};
use crate::process::Exit;
use crate::standard::{Address, Exhibit};

/// The most evidence that is sent, in bytes. More is refused, since a cut could hide a fault.
const LARGEST_DOSSIER: usize = 256 << 10;

/// The evidence for one judge.
#[derive(Clone, Debug, Default)]
pub struct Dossier {
    /// Each piece's name and text.
    pub(super) pieces: Vec<(String, String)>,
    size: usize,
}

impl Dossier {
    /// `output_of` gives what one of the clause's checks said, and `localise` takes the copy's
    /// paths out of a text. The inner error says why the evidence cannot be had.
    pub fn gather(
        site: &dyn Site,
        check: &JudgeCheck,
        output_of: &dyn Fn(Address) -> Option<String>,
        localise: &dyn Fn(&str) -> String,
    ) -> Result<Result<Self, Obstacle>> {
        let mut dossier = Self::default();
        for shown in &check.evidence {
            let mut added = Ok(());
            match shown {
                Shown::Files(glob) => {
                    site.metered(&mut || added = dossier.add_files(site, glob))?
                }
                Shown::Lines(path, first, last) => {
                    site.metered(&mut || added = dossier.add_lines(site, path, *first, *last))?;
                }
                Shown::Command(argv) => {
                    let name = format!("output of `{argv}`");
                    added = run(site, argv)?.and_then(|text| dossier.add(name, localise(&text)));
                }
                Shown::Output(name, mapping) => {
                    added = output_of(*mapping)
                        .ok_or_else(|| format!("`{name}` did not run beside it"))
                        .map(|text| format!("The check passed.\n{}", text.trim()))
                        .and_then(|text| dossier.add(format!("output of `{name}`"), text));
                }
                Shown::Check(name) => added = Err(format!("there is no check `{name}`")),
            }
            if let Err(obstacle) = added {
                return Ok(Err(obstacle));
            }
        }
        Ok(Ok(dossier))
    }

    /// The size and hash of each piece, as it is sent.
    pub fn exhibits(&self) -> Vec<Exhibit> {
        self.pieces.iter().map(|(name, text)| Exhibit::of_bytes(name, text.as_bytes())).collect()
    }

    fn add(&mut self, name: String, text: String) -> Result<(), Obstacle> {
        self.size += name.len() + text.len();
        if self.size > LARGEST_DOSSIER {
            return Err(format!(
                "its evidence is over {} KiB; declare less",
                LARGEST_DOSSIER >> 10
            ));
        }
        self.pieces.push((name, text));
        Ok(())
    }

    fn add_files(&mut self, site: &dyn Site, glob: &str) -> Result<(), Obstacle> {
        let paths = files::all(site, &FileSet { paths: vec![glob.into()], exclude: Vec::new() })?;
        paths.into_iter().try_for_each(|path| self.add(path.clone(), text(site, &path)?))
    }

    fn add_lines(
        &mut self,
        site: &dyn Site,
        path: &str,
        first: u32,
        last: u32,
    ) -> Result<(), Obstacle> {
        let text = text(site, path)?;
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let chosen = lines.get(first as usize - 1..last as usize);
        let chosen = chosen.ok_or_else(|| format!("`{path}` has no line {last}"))?;
        self.add(format!("{path}:{first}-{last}"), chosen.concat())
    }
}

fn text(site: &dyn Site, path: &str) -> Result<String, Obstacle> {
    String::from_utf8(files::clean(&files::read(site, path)?))
        .map_err(|_| format!("`{path}` is not UTF-8 text"))
}

fn run(site: &dyn Site, argv: &Argv) -> Result<Result<String, Obstacle>> {
    site.forget_builds()?;
    Ok(match site.attempt(program::command(site, argv.words()), Part::Check)? {
        Err(error) => Err(format!("`{argv}` cannot be started: {error}")),
        Ok(finished) => match finished.exit {
            Exit::Code(0) => Ok(program::printed(&finished)),
            exit => Err(format!("`{argv}` gave no evidence: {exit}")),
        },
    })
}
