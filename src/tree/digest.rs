//! File digests, and the cheap stamps that tell when one is still good.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::standard::Address;

/// Smaller files cost less to hash than to remember.
const WORTH_REMEMBERING: u64 = 128 << 10;
/// A file that changed this recently could change again within one tick of a coarse file clock.
const SETTLED: Duration = Duration::from_secs(2);

/// Differs whenever the file was written, even if its modification time was then put back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub size: u64,
    modified: u64,
    changed: u64,
    inode: u64,
}

fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64
}

impl Stamp {
    pub(super) fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map_or(0, nanoseconds);
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let changed =
                Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
            (changed.as_nanos() as u64, metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (modified, 0);
        Self { size: metadata.len(), modified, changed, inode }
    }

    pub(super) fn changed_since(&self, time: SystemTime) -> bool {
        self.changed >= nanoseconds(time)
    }
}

pub(super) fn is_executable(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0;
    #[cfg(not(unix))]
    return (metadata, false).1;
}

/// Copies a stream, and returns the digest of what was copied.
pub(super) fn copy_hashed(mut from: impl Read, mut to: impl Write) -> io::Result<Address> {
    let mut hasher = Sha256::new();
    let mut buffer = [0; 32 << 10];
    loop {
        let length = from.read(&mut buffer)?;
        if length == 0 {
            return Ok(Address::from_digest(hasher.finalize().into()));
        }
        hasher.update(&buffer[..length]);
        to.write_all(&buffer[..length])?;
    }
}

/// Digests of large files, kept between runs.
#[derive(Debug)]
pub(super) struct Digests {
    file: PathBuf,
    remembered: BTreeMap<String, (Stamp, Address)>,
    seen: Mutex<BTreeMap<String, (Stamp, Address)>>,
}

impl Digests {
    pub(super) fn load(file: PathBuf) -> Self {
        Self { remembered: load_index(&file), file, seen: Mutex::default() }
    }

    pub(super) fn of(&self, path: &Path, metadata: &Metadata) -> io::Result<Address> {
        let hash = || copy_hashed(File::open(path)?, io::sink());
        let stamp = Stamp::of(metadata);
        let worthwhile =
            stamp.size >= WORTH_REMEMBERING && !stamp.changed_since(SystemTime::now() - SETTLED);
        let Some(name) = path.to_str().filter(|_| worthwhile) else { return hash() };
        let known = self.remembered.get(name).filter(|(then, _)| *then == stamp);
        let digest = known.map_or_else(hash, |&(_, digest)| Ok(digest))?;
        self.seen
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(name.into(), (stamp, digest));
        Ok(digest)
    }

    pub(super) fn save(&self) -> io::Result<()> {
        let seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if *seen == self.remembered { Ok(()) } else { save_index(&self.file, &*seen) }
    }
}

/// Reads an index of the scratch folder. One that is missing or damaged is an empty one.
pub fn load_index<T: DeserializeOwned + Default>(file: &Path) -> T {
    fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

/// Writes an index of the scratch folder. A torn write reads back as no index.
pub fn save_index(file: &Path, index: &impl Serialize) -> io::Result<()> {
    // Truncating an existing file would make ext4 flush it on closing.
    let _ = fs::remove_file(file);
    fs::write(file, serde_json::to_vec(index)?)
}
