//! The text of `harvest.lock`.
//!
//! The newest revision is written out. Each older one is written as the edits that turn its
//! successor into it, so a revision adds only what it changed, and is rebuilt whole on reading.

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};

use super::{Lineage, Lock, Pin};
use crate::standard::{Address, Clause, PublicKey, Revision, Signature, Specification};

const VERSION: u32 = 1;
const HEADER: &str = "# Written by `cargo joulespec`. Commit this file; do not edit it.\n";

/// The most clauses that all revisions of a lock may hold together.
pub const MOST_CLAUSES: usize = 5_000_000;

/// Why a lock cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LockError {
    /// A merge left both sides in it.
    #[error(
        "line {0} is a merge conflict marker\ntake either side, as with `git checkout --ours \
         harvest.lock`: that costs at most a rerun or an `accept`"
    )]
    Conflict(usize),
    /// A later release wrote it.
    #[error("it has format version {0}, and this release reads {VERSION}\nupgrade cargo-joulespec")]
    Newer(u32),
    /// It is not what this tool writes.
    #[error("{0}\nrestore it from version control, or delete it and harvest again")]
    Damaged(String),
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    clause: Vec<Clause>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    check: Vec<Pin>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    retired: Vec<Retired>,
    /// Newest first.
    revision: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Retired {
    obligation: Address,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    address: Address,
    author: PublicKey,
    signature: Signature,
    /// Left out where it is the successor's.
    intent: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    edit: Vec<Edit>,
}

/// Keeps the successor's next `keep` clauses, drops `drop`, and puts these in their place.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    keep: usize,
    drop: usize,
    /// New labels for the dropped clauses, where nothing else about them differs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    labels: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    clause: Vec<Clause>,
}

impl Lock {
    /// Reads a lock, and verifies every revision in it.
    pub fn parse(text: &str) -> Result<Self, LockError> {
        if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<< ")) {
            return Err(LockError::Conflict(line + 1));
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let version = || toml_edit::de::from_str(&text).map_or(VERSION, |v: Versioned| v.version);
        let file: File = match toml_edit::de::from_str(&text) {
            Ok(file @ File { version: VERSION, .. }) => file,
            Err(error) if version() == VERSION => {
                let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
                let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
                return Err(LockError::Damaged(format!("line {line}: {}", error.message())));
            }
            _ => return Err(LockError::Newer(version())),
        };
        let lineage = rebuild(file.clause, &file.revision).map_err(LockError::Damaged)?;
        let retired = file.retired.iter().map(|retired| retired.obligation).collect();
        Ok(Self { lineage, pins: file.check, retired })
    }

    /// The same lock always gives the same text.
    pub fn render(&self) -> String {
        let mut successor: Option<&Revision> = None;
        let entry = |(address, revision): (Address, _)| {
            let revision: &Revision = revision;
            let successor = successor.replace(revision);
            let new_intent = successor.is_none_or(|next| next.intent() != revision.intent());
            Entry {
                address,
                author: revision.author,
                signature: revision.signature,
                intent: new_intent.then(|| revision.intent().to_owned()),
                edit: successor.map_or_else(Vec::new, |next| edits(next, revision)),
            }
        };
        let file = File {
            version: VERSION,
            clause: self.lineage.head().clauses().to_vec(),
            check: self.pins.clone(),
            retired: self.retired.iter().map(|&obligation| Retired { obligation }).collect(),
            revision: self.lineage.addressed().rev().map(entry).collect(),
        };
        let text = toml_edit::ser::to_string_pretty(&file).expect("a lock is a TOML table");
        format!("{HEADER}{text}")
    }
}

fn edits(from: &Specification, to: &Specification) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut done = 0;
    let mut push = |dropped: std::ops::Range<usize>, edit: Edit| {
        edits.push(Edit { keep: dropped.start - done, drop: dropped.len(), ..edit });
        done = dropped.end;
    };
    let (mut old_at, mut new_at) = (0, 0);
    for operation in
        similar::capture_diff_slices(Algorithm::Patience, from.obligations(), to.obligations())
    {
        let (tag, old, new) = operation.as_tag_tuple();
        let (old, new) = (old_at..old_at + old.len(), &to.clauses()[new_at..][..new.len()]);
        (old_at, new_at) = (old.end, new_at + new.len());
        if tag != DiffTag::Equal {
            push(old, Edit { clause: new.to_vec(), ..Edit::default() });
            continue;
        }
        let pairs: Vec<_> = old.zip(new).collect();
        let relabelled = |(at, new): &(usize, &Clause)| from.clauses()[*at].label != new.label;
        for run in
            pairs.chunk_by(|a, b| relabelled(a) == relabelled(b)).filter(|run| relabelled(&run[0]))
        {
            let labels = run.iter().map(|(_, clause)| clause.label.clone()).collect();
            push(run[0].0..run[0].0 + run.len(), Edit { labels, ..Edit::default() });
        }
    }
    edits
}

fn apply(mut rest: &[Clause], edits: &[Edit]) -> Option<Vec<Clause>> {
    let mut clauses = Vec::new();
    for edit in edits {
        clauses.extend_from_slice(rest.split_off(..edit.keep)?);
        let relabel = |(old, label): (&Clause, _)| Clause::new(label, old.kind, &old.text);
        clauses.extend(rest.split_off(..edit.drop)?.iter().zip(&edit.labels).map(relabel));
        clauses.extend_from_slice(&edit.clause);
    }
    clauses.extend_from_slice(rest);
    Some(clauses)
}

fn rebuild(newest: Vec<Clause>, entries: &[Entry]) -> Result<Lineage, String> {
    let mut revisions: Vec<Revision> = Vec::new();
    let mut held = 0;
    for (at, entry) in entries.iter().enumerate() {
        let damaged = |why: String| format!("revision {} is damaged: {why}", entry.address.short());
        let successor = revisions.last();
        let clauses = apply(successor.map_or(&newest, |next| next.clauses()), &entry.edit)
            .ok_or_else(|| damaged("its edits do not fit its successor".to_owned()))?;
        held += clauses.len();
        if held > MOST_CLAUSES {
            return Err(format!("its revisions hold more than {MOST_CLAUSES} clauses in all"));
        }
        let intent = entry.intent.as_deref().or(successor.map(|next| next.intent()));
        let body = Specification::new(intent.unwrap_or_default(), clauses)
            .map_err(|error| damaged(error.to_string()))?
            .with_parent(entries.get(at + 1).map(|parent| parent.address));
        let revision = Revision::from_parts(body, entry.author, entry.signature);
        if revision.verify().map_err(|error| damaged(error.to_string()))?.address() != entry.address
        {
            return Err(damaged("it has another address".to_owned()));
        }
        revisions.push(revision);
    }
    let addressed = entries.iter().map(|entry| entry.address).zip(revisions).rev();
    Lineage::from_chain(addressed.collect()).ok_or_else(|| "it holds no revision".to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::standard::{Kind, Signer, SigningKey};

    fn lock_of(history: impl IntoIterator<Item = Vec<(usize, usize)>>) -> Lock {
        let key = SigningKey::from_bytes(&[7; 32]);
        let mut lock = None;
        for clauses in history {
            let clause = |&(label, text)| {
                Clause::new(
                    format!("S{label}"),
                    Kind::Requirement,
                    format!("Rule \"{text}\"\n`\\`."),
                )
            };
            let today =
                Specification::new("Intent.", clauses.iter().map(clause).collect()).unwrap();
            let mut next = Lock::reconcile(lock, today, key.public_key(), &[]).lock;
            next.lineage.sign_head(&key).unwrap();
            lock = Some(next);
        }
        lock.unwrap()
    }

    fn revision() -> impl Strategy<Value = Vec<(usize, usize)>> {
        let order = || Just((0..8).collect::<Vec<usize>>()).prop_shuffle();
        let pair = |(labels, texts, size): (Vec<_>, Vec<_>, _)| {
            labels.into_iter().zip(texts).take(size).collect()
        };
        (order(), order(), 1..8usize).prop_map(pair)
    }

    proptest! {
        #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn any_history_reads_back_even_from_a_windows_checkout(history in prop::collection::vec(revision(), 1..5)) {
            let lock = lock_of(history);
            let text = lock.render();
            prop_assert_eq!(&Lock::parse(&text).unwrap(), &lock);
            prop_assert_eq!(&Lock::parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap(), &lock);
        }
    }

    #[test]
    fn renumbering_does_not_repeat_the_clauses() {
        let numbered = |first| (first..).zip(0..5).collect();
        assert_eq!(lock_of([numbered(1), numbered(2)]).render().matches("Rule").count(), 5);
    }

    #[test]
    fn each_kind_of_damage_is_named() {
        let text = lock_of([vec![(1, 1)], vec![(1, 2)]]).render();
        let refusal = |text: String| Lock::parse(&text).unwrap_err();
        assert!(matches!(refusal(text.replace("Rule \"1", "Rule \"3")), LockError::Damaged(_)));
        assert!(matches!(refusal(text.replace("drop = 1", "drop = 9")), LockError::Damaged(_)));
        assert_eq!(
            refusal(text.replace("version = 1", "version = 2\nnew = 1")),
            LockError::Newer(2)
        );
        assert_eq!(refusal(format!("<<<<<<< HEAD\n{text}")), LockError::Conflict(1));
    }
}
