//! A project together with its lock: which obligation each check stands for today.

use std::collections::BTreeSet;

use anyhow::{Context as _, bail};

use super::documents::Files;
use super::{LOCK_FILE, Project};
use crate::diagnostic::{Diagnostic, Diagnostics, nearest};
use crate::lock::{Accepted, Binding, Declared, Lock, Reconciled};
use crate::standard::{
    Address, Bar, Clause, Context, PublicKey, Record, Revision, Signer, SigningKey,
};
use crate::store::Writer;

/// The largest `harvest.lock`, in bytes.
const LARGEST_LOCK: usize = 256 << 20;
/// How many unknown labels get a suggestion, since each is compared with every clause.
const SUGGESTIONS: usize = 20;

/// A project whose checks have been bound. Nothing is written until it is [saved](Self::save).
#[derive(Debug)]
pub struct Session {
    /// What the user wrote.
    pub project: Project,
    /// The lock as it should now be, and the bindings.
    pub reconciled: Reconciled,
    /// The addresses of the checks, in the order of `harvest.toml`.
    pub declared: Vec<Declared>,
    /// The user's key, if they have one.
    pub key: Option<PublicKey>,
    on_disk: Option<Lock>,
}

impl Session {
    /// Reads the lock and binds the checks, refusing any that stands for no clause.
    pub fn open(project: Project, key: Option<PublicKey>) -> anyhow::Result<Self> {
        let session = Self::open_leniently(project, key)?;
        session.strays().or_ok(session).map_err(Into::into)
    }

    /// As [`open`](Self::open), for commands that help to put stray checks right.
    pub fn open_leniently(project: Project, key: Option<PublicKey>) -> anyhow::Result<Self> {
        let declare = |check: &crate::mapping::Check| Declared {
            label: check.clause.clone(),
            name: check.name(),
            identity: check.identity(),
            declaration: check.address(),
        };
        let declared: Vec<_> = project.config.checks.iter().map(declare).collect();
        let today = project.specification()?;
        let on_disk = read_lock(&project)?;
        let earlier = match (&on_disk, key) {
            (None, Some(key)) => {
                Lock::recover(&project.home.store().records()?, key, &today, &declared)
            }
            _ => on_disk.clone(),
        };
        // Without a key nothing will be signed, and a draft's author is of no account.
        let author = key.unwrap_or_else(|| SigningKey::from_bytes(&[0; 32]).public_key());
        let reconciled = Lock::reconcile(earlier, today, author, &declared);
        Ok(Self { project, reconciled, declared, key, on_disk })
    }

    /// Today's revision.
    pub fn revision(&self) -> &Revision {
        self.reconciled.lock.lineage.head()
    }

    /// Today's revision's address.
    pub fn spec(&self) -> Address {
        self.reconciled.lock.lineage.address()
    }

    /// For each clause, the positions of the checks that were accepted for it.
    pub fn checks_by_clause(&self) -> Vec<Vec<usize>> {
        let mut checks = vec![Vec::new(); self.revision().clauses().len()];
        self.accepted().for_each(|(check, clause)| checks[clause].push(check));
        checks
    }

    /// The checks whose label in `harvest.toml` is no longer their clause's, with that clause.
    pub fn outdated_labels(&self) -> impl Iterator<Item = (&crate::mapping::Check, &Clause)> {
        let (checks, clauses) = (&self.project.config.checks, self.revision().clauses());
        let pairs = self.accepted().map(|(check, clause)| (&checks[check], &clauses[clause]));
        pairs.filter(|(check, clause)| check.clause != clause.label)
    }

    /// The checks that stand for no clause.
    pub fn strays(&self) -> Diagnostics {
        let config = &self.project.config;
        let exclusions = &self.project.extracted.scope.exclusions;
        let excluded: BTreeSet<_> = exclusions.iter().map(|exclusion| &exclusion.label).collect();
        let bound = config.checks.iter().zip(&self.reconciled.bindings);
        let strays =
            bound.filter(|(_, binding)| matches!(binding, Binding::Orphaned(_) | Binding::Unknown));
        let problems = strays.enumerate().map(|(seen, (check, binding))| {
            let label = &check.clause;
            let near =
                (seen < SUGGESTIONS).then(|| nearest(label, self.project.labels())).flatten();
            let remedy = match (binding, near) {
                _ if excluded.contains(label) => {
                    "`[spec]` excludes it: remove this check, or the exclusion".to_owned()
                }
                (Binding::Orphaned(_), _) => format!(
                    "it has left the specification: remove this check or give it another clause, \
                     then run `cargo joulespec accept {label}`"
                ),
                (_, Some(near)) => format!("did you mean `{near}`?"),
                (_, None) => format!("use a label from {}", self.project.spec_files.join(", ")),
            };
            Diagnostic::new(format!("no clause is labelled `{label}`"), check.clause_place.clone())
                .remedy(remedy)
        });
        Diagnostics::new([config.source.clone()], problems)
    }

    /// The terms of an evaluation at this bar.
    pub fn context(&self, bar: Bar) -> Context {
        let obligations = self.revision().obligations();
        let mappings = self
            .accepted()
            .map(|(check, clause)| (obligations[clause], self.declared[check].declaration));
        Context {
            convention: Some(self.project.extracted.convention.into()),
            scope: self.project.extracted.scope.clone(),
            bar,
            trust: self.project.config.trust.clone(),
            running_key: self.key,
            retired: self.reconciled.lock.retired().clone(),
            mappings: Some(mappings.collect()),
            branch: super::git::head(&self.project.home.dir).branch,
            ledger: None,
        }
    }

    /// Accepts today's wording or the removal of these clauses, or with none named, of all.
    pub fn accept(&mut self, labels: &[String]) -> anyhow::Result<Accepted> {
        let lineage = &self.reconciled.lock.lineage;
        let former: BTreeSet<_> =
            lineage.addressed().flat_map(|(_, then)| then.clauses()).map(|it| &it.label).collect();
        self.project.select(
            &labels.iter().filter(|label| !former.contains(label)).cloned().collect::<Vec<_>>(),
        )?;
        let chosen: BTreeSet<_> = labels.iter().map(String::as_str).collect();
        Ok(self
            .reconciled
            .accept(&self.declared, |label| chosen.is_empty() || chosen.contains(label)))
    }

    /// Refuses a lock that saving would change.
    pub fn require_locked(&self) -> anyhow::Result<()> {
        let why = match &self.on_disk {
            None => "is missing",
            Some(lock) if lock.agrees_with(&self.reconciled.lock) => return Ok(()),
            Some(lock) if lock.lineage.address() != self.spec() => {
                "is outdated: the specification has changed"
            }
            Some(_) => "is outdated: the checks in harvest.toml have changed",
        };
        bail!(
            "{LOCK_FILE} {why}, and --locked forbids writing it\n\
             run `cargo joulespec harvest` without --locked, and commit {LOCK_FILE}"
        )
    }

    /// Signs a new revision, stores the lineage, and writes the lock if it changed and is not
    /// `locked`. Says whether it wrote the lock.
    pub fn save(
        &mut self,
        writer: &Writer,
        signer: &dyn Signer,
        locked: bool,
    ) -> anyhow::Result<bool> {
        if locked {
            self.require_locked()?;
        }
        let lock = &mut self.reconciled.lock;
        lock.lineage.sign_head(signer)?;
        for (address, revision) in lock.lineage.addressed() {
            if !writer.store().file_of(address).path.exists() {
                writer.put(address, &Record::from(revision.clone()))?;
            }
        }
        if locked || self.on_disk.as_ref() == Some(lock) {
            return Ok(false);
        }
        writer.replace(&self.project.home.dir.join(LOCK_FILE), lock.render().as_bytes())?;
        self.on_disk = Some(lock.clone());
        Ok(true)
    }

    fn accepted(&self) -> impl Iterator<Item = (usize, usize)> {
        self.reconciled.bindings.iter().enumerate().filter_map(|(check, binding)| match binding {
            Binding::Accepted(clause) => Some((check, *clause)),
            _ => None,
        })
    }
}

fn read_lock(project: &Project) -> anyhow::Result<Option<Lock>> {
    if !project.home.dir.join(LOCK_FILE).exists() {
        return Ok(None);
    }
    let text = Files::OnDisk(&project.home.dir).read(LOCK_FILE, LARGEST_LOCK)?;
    Lock::parse(&text).map(Some).with_context(|| format!("could not use {LOCK_FILE}"))
}
