//! The `.joulespec` folder: records, the ledger and the latest receipt.
//!
//! Anybody may read it at any time. Whoever writes holds the [`Writer`], and writes so that a kill
//! at any moment leaves a store that opens whole.

mod file;
mod history;
mod judge_config;
mod ledger;
mod records;
mod user_config;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

pub use file::{read_if_present, read_up_to, replace};
pub use history::{History, Wake};
pub use judge_config::{JudgeConfig, JudgeRoute};
pub use ledger::{Ledger, LedgerFile};
pub use records::Filed;
pub use user_config::UserConfig;

use crate::standard::MAX_RECEIPT_BYTES;

const IGNORE: &str = "# Only the records may be committed.\n/*\n!/records/\n";
const ATTRIBUTES: &str = "records/* binary\n";

/// A project's store, which need not exist yet.
#[derive(Clone, Debug)]
pub struct Store {
    dir: PathBuf,
}

/// The one process that may change a store. Its turn ends when it is dropped, or killed.
#[derive(Debug)]
pub struct Writer {
    store: Store,
    _turn: File,
}

impl Store {
    /// The store beside a `harvest.toml`.
    pub fn of(project_dir: &Path) -> Self {
        Self { dir: project_dir.join(".joulespec") }
    }

    /// Where the latest receipt is kept.
    pub fn receipt_path(&self) -> PathBuf {
        self.dir.join("receipt.cose")
    }

    /// The latest receipt, unverified.
    pub fn receipt(&self) -> anyhow::Result<Option<Vec<u8>>> {
        read_if_present(&self.receipt_path(), MAX_RECEIPT_BYTES)
    }

    /// Makes the store if need be, and waits for a turn to write. `blocked` is told of a wait.
    pub fn writer(&self, blocked: impl FnOnce()) -> anyhow::Result<Writer> {
        let turn_path = self.dir.join("lock");
        // A checkout can hold links, which would lead our writes and deletions anywhere.
        for path in [&self.dir, &self.records_dir(), &turn_path, &self.ledger_path()] {
            ensure!(!path.is_symlink(), "{} is a symbolic link; remove it", path.display());
        }
        let could_not = || format!("could not open {} for writing", self.dir.display());
        fs::create_dir_all(self.records_dir()).with_context(could_not)?;
        // Not truncated: Windows refuses that while another process holds the lock.
        let turn = File::options().write(true).create(true).truncate(false).open(turn_path);
        let turn = turn.with_context(could_not)?;
        wait_for_turn(&turn, blocked).with_context(could_not)?;

        for entry in fs::read_dir(&self.dir).with_context(could_not)?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(file::UNFINISHED) {
                fs::remove_file(entry.path()).with_context(could_not)?;
            }
        }
        for (name, content) in [(".gitignore", IGNORE), (".gitattributes", ATTRIBUTES)] {
            if !self.dir.join(name).exists() {
                replace(&self.dir.join(name), content.as_bytes())?;
            }
        }
        Ok(Writer { store: self.clone(), _turn: turn })
    }
}

impl Writer {
    /// The store that is being written.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Replaces a file of the store or beside it. A kill leaves nothing in the user's tree.
    pub fn replace(&self, path: &Path, content: &[u8]) -> anyhow::Result<()> {
        // A store that is a mount of its own cannot rename files out of itself.
        file::replace_via(&self.store.dir, path, content).or_else(|_| replace(path, content))
    }
}

/// A record lock, which belongs to this process alone. A forked child shares an `flock` until it
/// starts its program, and one that is orphaned before then would keep every later writer waiting.
#[cfg(unix)]
fn wait_for_turn(turn: &File, blocked: impl FnOnce()) -> io::Result<()> {
    use rustix::fs::{FlockOperation, fcntl_lock};
    use rustix::io::{Errno, retry_on_intr};
    match fcntl_lock(turn, FlockOperation::NonBlockingLockExclusive) {
        Err(Errno::AGAIN | Errno::ACCESS) => {
            blocked();
            Ok(retry_on_intr(|| fcntl_lock(turn, FlockOperation::LockExclusive))?)
        }
        taken => Ok(taken?),
    }
}

#[cfg(not(unix))]
fn wait_for_turn(turn: &File, blocked: impl FnOnce()) -> io::Result<()> {
    match turn.try_lock() {
        Err(fs::TryLockError::WouldBlock) => {
            blocked();
            turn.lock()
        }
        taken => Ok(taken?),
    }
}
