//! `.joulespec/records/`: one file for each record, named by its address.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;

use super::{Store, Writer, read_if_present};
use crate::standard::{Address, MAX_RECORD_BYTES, Record};

const EXTENSION: &str = ".cbor";

/// A file among the records.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Filed {
    /// Where it is.
    pub path: PathBuf,
    /// The address that its name gives, which only reading it confirms.
    pub address: Option<Address>,
}

impl Filed {
    /// Its record, or nothing if it has just been pruned. What does not decode is `Unreadable`.
    pub fn read(&self) -> anyhow::Result<Option<Record>> {
        let content = read_if_present(&self.path, MAX_RECORD_BYTES)?;
        Ok(content.map(|content| match Record::read(unpadded(&content)) {
            // The last NUL may be the record's own: one signature in 16 ends with it.
            Record::Unreadable { .. } => Record::read(&content),
            record => record,
        }))
    }
}

impl Store {
    pub(super) fn records_dir(&self) -> PathBuf {
        self.dir.join("records")
    }

    /// The files of the records, unread and in no order.
    pub fn list(&self) -> anyhow::Result<Vec<Filed>> {
        let dir = self.records_dir();
        let could_not = || format!("could not read {}", dir.display());
        let entries = match fs::read_dir(&dir) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(could_not)?,
        };
        let mut files = Vec::new();
        for entry in entries {
            let entry = entry.with_context(could_not)?;
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if entry.file_type().with_context(could_not)?.is_file() && !name.starts_with('.') {
                files.push(Filed { path: entry.path(), address: address_in(&name) });
            }
        }
        Ok(files)
    }

    /// Every record, history included.
    pub fn records(&self) -> anyhow::Result<Vec<Record>> {
        self.list()?.iter().filter_map(|file| file.read().transpose()).collect()
    }

    /// Where the record with this address belongs.
    pub fn file_of(&self, address: Address) -> Filed {
        Filed {
            path: self.records_dir().join(address.to_hex() + EXTENSION),
            address: Some(address),
        }
    }
}

impl Writer {
    /// Stores a record, over a damaged copy if there is one. Says whether that changed anything.
    pub fn put(&self, address: Address, record: &Record) -> anyhow::Result<bool> {
        let (path, content) = (self.store.file_of(address).path, padded(record.to_bytes()));
        let is_new = read_if_present(&path, content.len())?.is_none_or(|held| held != content);
        if is_new {
            self.replace(&path, &content)?;
        }
        Ok(is_new)
    }

    /// Deletes a record's file.
    pub fn delete(&self, path: &Path) -> anyhow::Result<()> {
        fs::remove_file(path).with_context(|| format!("could not delete {}", path.display()))
    }
}

fn address_in(name: &str) -> Option<Address> {
    let mut digest = [0; 32];
    hex::decode_to_slice(name.strip_suffix(EXTENSION)?, &mut digest).ok()?;
    Some(Address::from_digest(digest))
}

/// Whether git could take these bytes for text, as it may a record that holds a long diff, and
/// convert their line endings in a clone. It allows one control character in 128, and no NUL.
fn passes_for_text(bytes: &[u8]) -> bool {
    let unprintable =
        |byte: &&u8| byte.is_ascii_control() && !b"\x08\t\n\x0c\r\x1a\x1b".contains(byte);
    !bytes.contains(&0) && bytes.iter().filter(unprintable).count() * 128 <= bytes.len()
}

fn padded(mut bytes: Vec<u8>) -> Vec<u8> {
    if passes_for_text(&bytes) {
        bytes.push(0);
    }
    bytes
}

fn unpadded(content: &[u8]) -> &[u8] {
    content.strip_suffix(&[0]).filter(|bytes| passes_for_text(bytes)).unwrap_or(content)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::standard::{
        Clause, Fact, Footprint, Input, Kind, Revision, SigningKey, Specification,
    };

    #[test]
    fn a_record_that_is_mostly_text_is_stored_as_binary_and_reads_back() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::of(dir.path());
        let input = Input { path: "line\n".repeat(999), fact: Fact::Missing };
        let record = Record::from(Footprint::from_iter([input]));
        let writer = store.writer(|| panic!("nobody else is writing")).unwrap();
        assert!(writer.put(record.address(), &record).unwrap());
        assert!(!writer.put(record.address(), &record).unwrap());
        assert!(fs::read(&store.list().unwrap()[0].path).unwrap().contains(&0));
        assert_eq!(store.records().unwrap(), [record]);
    }

    #[test]
    fn a_record_whose_only_nul_ends_its_signature_reads_back() {
        let key = SigningKey::from_bytes(&[7; 32]);
        let revision = |number: u32| {
            let clause =
                Clause::new("S1", Kind::Requirement, format!("{number}{}", " so".repeat(999)));
            let specification = Specification::new("Intent", vec![clause]).unwrap();
            Record::from(Revision::sign(specification, &key).unwrap())
        };
        let looks_padded = |record: &Record| {
            let bytes = record.to_bytes();
            unpadded(&bytes).len() < bytes.len()
        };
        let record = (0..999).map(revision).find(looks_padded).unwrap();
        let dir = tempfile::tempdir().unwrap();
        let store = Store::of(dir.path());
        store.writer(|| ()).unwrap().put(record.address(), &record).unwrap();
        assert_eq!(store.records().unwrap(), [record]);
    }
}
