//! The files that a process tree looked at and wrote, observed through seccomp on Linux.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "."]
mod system {
    mod calls;
    mod recorder;
    mod seccomp;
    mod tracee;
    pub(in crate::process) use seccomp::{is_available, prepare};
}
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "unobserved.rs"]
mod system;

pub(super) use system::{is_available, prepare};

/// Which calls are paused. Each costs some tens of microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Every look and every change.
    Full,
    /// All but `readlink`, of which rustc makes thousands to resolve paths that it then opens.
    WithoutLinks,
    /// Only what changes a file, uses a socket or starts a program.
    Changes,
}

/// Told of each access before it happens.
pub trait Watch: Sync {
    /// Whether accesses to this absolute path are worth recording.
    fn sees(&self, path: &Path) -> bool;

    /// A path that it sees is about to be made, changed or removed.
    fn will_change(&self, _path: &Path) {}

    /// How much is observed.
    fn depth(&self) -> Depth {
        Depth::Full
    }

    /// Whether the command is a launcher, such as cargo, whose children are recorded apart.
    fn parts_children(&self) -> bool {
        false
    }
}

/// How a path was looked at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Look {
    /// Something was there at the first look.
    pub existed: bool,
    /// Its entries were listed.
    pub listed: bool,
}

/// The accesses of some processes, by absolute path.
#[derive(Clone, Debug, Default)]
pub struct Accesses {
    /// Opened, run, listed or asked about, and not made by these processes before that.
    pub looked: BTreeMap<PathBuf, Look>,
    /// Made, changed or removed.
    pub changed: BTreeSet<PathBuf>,
    /// A socket was bound or connected.
    pub used_sockets: bool,
}

/// How a launcher started one of its children.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// The program and its arguments.
    pub arguments: Vec<OsString>,
    /// `NAME=value` entries.
    pub environment: Vec<OsString>,
}

impl Invocation {
    /// The value of an environment variable, if it is text.
    pub fn variable(&self, name: &str) -> Option<&str> {
        let mut entries = self.environment.iter().filter_map(|entry| entry.to_str());
        entries.find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='))
    }

    /// The argument after each occurrence of `flag`.
    pub fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        let pairs = self.arguments.windows(2).filter(move |pair| pair[0] == flag);
        pairs.filter_map(|pair| pair[1].to_str())
    }
}

/// Everything that one command was seen to access.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Under a launcher: only those of processes that lost their parent.
    pub accesses: Accesses,
    /// Under a launcher: each child with its descendants. The launcher's own are left out.
    pub children: Vec<(Invocation, Accesses)>,
}

/// Removes `.` and `..` as the kernel would: `..` after a link leaves the link's target.
pub fn without_dots(path: PathBuf) -> PathBuf {
    let bytes = path.as_os_str().as_encoded_bytes();
    let is_doubtful = |pair: &[u8]| matches!(pair, b"//" | b"./");
    if cfg!(unix)
        && !matches!(bytes.last(), Some(b'.' | b'/'))
        && !bytes.windows(2).any(is_doubtful)
    {
        return path;
    }
    let mut clean = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        if component == Component::ParentDir {
            if clean.is_symlink() {
                clean = dunce::canonicalize(&clean).unwrap_or(clean);
            }
            clean.pop();
        } else {
            clean.push(component);
        }
    }
    clean
}
