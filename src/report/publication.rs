//! A report together with what its readers elsewhere need: where it is from, and where to look.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use super::{Location, Report};
use crate::standard::PublicKey;

/// What every published format is a function of.
#[derive(Clone, Debug)]
pub struct Publication {
    /// The result.
    pub report: Report,
    /// What it is of: the specification's files, or the bundle's name.
    pub subject: String,
    /// Where it came from.
    pub origin: Origin,
    /// Where the evidence bundle can be had.
    pub bundle: Option<Link>,
}

/// Where a report came from.
#[derive(Clone, Debug)]
pub enum Origin {
    /// The records of a project, evaluated against its tree.
    Project {
        /// The names that lead from the repository's root to `harvest.toml`.
        folder: Vec<String>,
    },
    /// A bundle that verified.
    Bundle {
        /// Who sealed it.
        signer: PublicKey,
        /// Whether the reader named that key, rather than accepting any.
        accepted: bool,
    },
}

impl Publication {
    /// A place with its path from the repository's root, unless it lies outside.
    pub fn in_repository(&self, location: &Location) -> Option<Location> {
        let Origin::Project { folder } = &self.origin else { return None };
        if location.file.starts_with('/') {
            return None;
        }
        let mut path: Vec<&str> = folder.iter().map(String::as_str).collect();
        for name in location.file.split('/') {
            match name {
                "" | "." => {}
                ".." => drop(path.pop()?),
                name => path.push(name),
            }
        }
        Some(Location { file: path.join("/"), line: location.line })
    }
}

/// A web address that needs no escaping as a link's target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link(String);

impl FromStr for Link {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        let plain =
            |mark: char| mark.is_ascii_alphanumeric() || "-._~:/?#@!$&'()*+,;=%".contains(mark);
        if !url.starts_with("https://") && !url.starts_with("http://") {
            Err("it must start with https:// or http://")
        } else if url.len() > 2048 || !url.chars().all(plain) {
            Err("it must be percent-encoded, and at most 2,048 bytes long")
        } else {
            Ok(Self(url.to_owned()))
        }
    }
}

impl Display for Link {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
