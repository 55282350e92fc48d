//! `.joulespec/ledger.jsonl`: one signed entry a line, only ever appended to.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use anyhow::Context;

use super::{Store, Writer};
use crate::standard::{LedgerEntry, LedgerHead, Signed, Signer};

/// A ledger as it was read, unverified.
#[derive(Debug, Default)]
pub struct Ledger {
    /// The entries up to the first line that is not one.
    pub entries: Vec<Signed<LedgerEntry>>,
    /// Why that line is not one. A last line that a kill cut short is not counted as such.
    pub unreadable: Option<String>,
}

/// A ledger that is open for appending.
#[derive(Debug)]
pub struct LedgerFile {
    file: File,
    path: PathBuf,
    head: Option<LedgerHead>,
}

impl Store {
    /// Where the ledger is kept.
    pub fn ledger_path(&self) -> PathBuf {
        self.dir.join("ledger.jsonl")
    }

    /// Reads the whole ledger.
    pub fn ledger(&self) -> anyhow::Result<Ledger> {
        let path = self.ledger_path();
        let could_not = || format!("could not read {}", path.display());
        let mut reader = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Ledger::default()),
            file => BufReader::new(file.with_context(could_not)?),
        };
        let (mut ledger, mut line) = (Ledger::default(), Vec::new());
        while ledger.unreadable.is_none()
            && reader.read_until(b'\n', &mut line).with_context(could_not)? > 0
        {
            match serde_json::from_slice(&line) {
                Ok(entry) => ledger.entries.push(entry),
                Err(_) if !line.ends_with(b"\n") || line.trim_ascii().is_empty() => {}
                Err(error) => ledger.unreadable = Some(error.to_string()),
            }
            line.clear();
        }
        Ok(ledger)
    }
}

impl Writer {
    /// Opens the ledger at its end. If that is short of the `sealed` head, new entries follow the
    /// sealed one, so that writing on does not hide a cut tail.
    pub fn ledger(&self, sealed: Option<LedgerHead>) -> anyhow::Result<LedgerFile> {
        let path = self.store.ledger_path();
        let sealed = sealed.filter(|_| path.exists());
        let open = || {
            let mut file = OpenOptions::new()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(&path)?;
            mend_end(&mut file).map(|head| (file, head))
        };
        let (file, head) = open().with_context(|| format!("could not open {}", path.display()))?;
        let head = [head, sealed].into_iter().flatten().max_by_key(|head| head.entries);
        Ok(LedgerFile { file, path, head })
    }
}

impl LedgerFile {
    /// The last entry so far.
    pub fn head(&self) -> Option<LedgerHead> {
        self.head
    }

    /// Links, signs and appends these entries in one write.
    pub fn append(&mut self, entries: Vec<LedgerEntry>, signer: &dyn Signer) -> anyhow::Result<()> {
        let (mut lines, mut head) = (Vec::new(), self.head);
        for entry in entries {
            let signed = Signed::sign(entry.after(head), signer)?;
            head = Some(LedgerHead::at(&signed));
            serde_json::to_writer(&mut lines, &signed)?;
            lines.push(b'\n');
        }
        let written = self.file.write_all(&lines);
        written.with_context(|| format!("could not write {}", self.path.display()))?;
        self.head = head;
        Ok(())
    }
}

/// Finishes or drops a torn last line, finds the last entry, and leaves the file at its end.
/// It reads only as much of the end as that takes.
fn mend_end(file: &mut File) -> io::Result<Option<LedgerHead>> {
    let length = file.metadata()?.len();
    let entry = |line: &[u8]| serde_json::from_slice::<Signed<LedgerEntry>>(line).ok();
    let mut window = 4096;
    loop {
        let mut tail = Vec::new();
        file.seek(SeekFrom::Start(length.saturating_sub(window)))?;
        file.read_to_end(&mut tail)?;
        let mut lines = tail.rsplit(|&byte| byte == b'\n');
        let last = lines.clone().find_map(entry);
        if last.is_none() && window < length {
            window *= 16;
            continue;
        }
        match lines.next().unwrap_or_default() {
            [] => {}
            unended if entry(unended).is_some() => file.write_all(b"\n")?,
            torn => {
                file.set_len(length - torn.len() as u64)?;
                file.seek(SeekFrom::End(0))?;
            }
        }
        return Ok(last.as_ref().map(LedgerHead::at));
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::standard::{Actor, Address, LedgerEvent, SigningKey, verify_ledger};

    #[test]
    fn a_ledger_cut_at_any_byte_opens_and_goes_on() {
        let dir = tempfile::tempdir().unwrap();
        let (store, key) = (Store::of(dir.path()), SigningKey::from_bytes(&[1; 32]));
        let writer = store.writer(|| ()).unwrap();
        let entry = LedgerEntry::new(0, Address::of_bytes(b""), Actor::Ci, LedgerEvent::Checked);
        writer.ledger(None).unwrap().append(vec![entry.clone(); 2], &key).unwrap();
        let whole = fs::read(store.ledger_path()).unwrap();
        for cut in (0..whole.len()).rev().step_by(23) {
            fs::write(store.ledger_path(), &whole[..cut]).unwrap();
            let before = store.ledger().unwrap().entries.len();
            writer.ledger(None).unwrap().append(vec![entry.clone()], &key).unwrap();
            let after = store.ledger().unwrap();
            assert_eq!((after.entries.len(), after.unreadable), (before + 1, None));
            verify_ledger(&after.entries, None).unwrap();
        }
    }
}
