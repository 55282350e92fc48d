//! What every command starts from: the terminal, the key, and the way to the project.

use std::fmt::Display;
use std::path::PathBuf;

use clap::ColorChoice;
use serde::Serialize;

use super::options::{Format, Globals, Output};
use super::shell::{Shell, Verbosity};
use crate::check::judge::Judge;
use crate::keys::{self, KeySource, OutsideSigner};
use crate::project::{Home, LOCK_FILE, Project, Scribe, Session};
use crate::report::text::{HINT, count};
use crate::standard::{Actor, PublicKey, Signer};
use crate::store::{JudgeConfig, UserConfig, Writer};

/// More outdated labels than this are counted, not listed.
const LISTED_LABELS: usize = 5;

pub struct Invocation {
    pub shell: Shell,
    pub manifest_path: Option<PathBuf>,
    /// Absent where the user's config names no judge, or cannot be read.
    pub judge: Option<Judge>,
    key: KeySource,
    /// Absent where the user's config names no signer, or cannot be read.
    outside: Option<OutsideSigner>,
    actor: Actor,
}

impl Invocation {
    /// Call it before any thread starts, since it takes secrets out of the environment.
    pub fn new(globals: Globals, key_text: Option<String>) -> Self {
        match globals.color {
            ColorChoice::Auto => {}
            ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
        let verbosity = match (globals.quiet, globals.verbose) {
            (true, _) => Verbosity::Quiet,
            (false, 0) => Verbosity::Normal,
            (false, _) => Verbosity::Verbose,
        };
        let in_ci =
            std::env::var_os("CI").is_some_and(|ci| !ci.is_empty() && ci != "false" && ci != "0");
        Self {
            shell: Shell::new(verbosity),
            manifest_path: globals.manifest_path,
            judge: Judge::claim(configured_judge()),
            key: KeySource::choose(globals.key, key_text),
            outside: claim_outside_signer(),
            actor: globals.actor.unwrap_or(if in_ci { Actor::Ci } else { Actor::Human }),
        }
    }

    pub fn home(&self) -> anyhow::Result<Home> {
        Home::find(self.manifest_path.as_deref())
    }

    pub fn project(&self) -> anyhow::Result<Project> {
        Project::load(self.home()?)
    }

    /// The user's public key, without making one.
    pub fn public_key(&self) -> anyhow::Result<Option<PublicKey>> {
        if let Some(outside) = self.outside_signer()? {
            return Ok(Some(outside.public_key()));
        }
        Ok(self.key.existing()?.map(|key| key.public_key()))
    }

    /// The user's signer. A first use makes the key.
    pub fn signer(&self) -> anyhow::Result<Box<dyn Signer>> {
        if let Some(outside) = self.outside_signer()? {
            return Ok(Box::new(outside.ready()?));
        }
        let (key, made) = self.key.existing_or_new()?;
        if let Some(path) = made {
            self.shell.step("Created", &format!("a signing key at {}", path.display()));
        }
        Ok(Box::new(key))
    }

    /// The files that must stay out of scratch trees and records.
    pub fn secrets(&self) -> Vec<PathBuf> {
        let receipt_key = self.outside.as_ref().and_then(OutsideSigner::receipt_key_file);
        let files =
            [self.key.file(), KeySource::Default.file(), UserConfig::path().ok(), receipt_key];
        files.into_iter().flatten().collect()
    }

    /// The `[signer]` command, unless a key was given for this run.
    fn outside_signer(&self) -> anyhow::Result<Option<&OutsideSigner>> {
        if self.outside.is_none() {
            // A config with a mistake must not quietly mean another key, or unguarded secrets.
            UserConfig::load()?;
        }
        Ok(self.outside.as_ref().filter(|_| matches!(self.key, KeySource::Default)))
    }

    /// The project, for a command that writes nothing.
    pub fn read(&self) -> anyhow::Result<Session> {
        let session = Session::open(self.project()?, self.public_key()?)?;
        self.warn_about(&session);
        Ok(session)
    }

    /// Waits for a turn to write, and only then reads the lock, which another writer may change.
    pub fn take_turn(
        &self,
        mut project: Project,
        signer: &dyn Signer,
    ) -> anyhow::Result<(Session, Writer)> {
        let (writer, waited) = self.writer(&project.home)?;
        if waited {
            project = Project::load(project.home)?;
        }
        Ok((Session::open_leniently(project, Some(signer.public_key()))?, writer))
    }

    /// The store's writer, and whether another process had to finish first.
    pub fn writer(&self, home: &Home) -> anyhow::Result<(Writer, bool)> {
        let mut waited = false;
        let writer = home.store().writer(|| {
            waited = true;
            self.shell.styled_step(HINT, "Blocking", "waiting for file lock on .joulespec");
        })?;
        Ok((writer, waited))
    }

    /// Saves the session's lock, and starts a run on the ledger.
    pub fn scribe<'a>(
        &self,
        session: &mut Session,
        writer: Writer,
        signer: &'a dyn Signer,
        locked: bool,
    ) -> anyhow::Result<Scribe<'a>> {
        if session.save(&writer, signer, locked)? {
            self.shell.step("Updated", LOCK_FILE);
        }
        self.resume(session, writer, signer)
    }

    /// Starts a run on the ledger under a session that was saved earlier.
    pub fn resume<'a>(
        &self,
        session: &Session,
        writer: Writer,
        signer: &'a dyn Signer,
    ) -> anyhow::Result<Scribe<'a>> {
        Scribe::new(session, writer, signer, self.actor)
    }

    /// The project, for a command that writes: its turn taken, its checks bound, its lock saved.
    pub fn write<'a>(
        &self,
        project: Project,
        signer: &'a dyn Signer,
        locked: bool,
    ) -> anyhow::Result<(Session, Scribe<'a>)> {
        let (mut session, writer) = self.take_turn(project, signer)?;
        session.strays().or_ok(())?;
        let scribe = self.scribe(&mut session, writer, signer, locked)?;
        self.warn_about(&session);
        Ok((session, scribe))
    }

    /// Prints a result as JSON, or as this text, which must be safe for a terminal.
    pub fn emit(
        &self,
        output: Output,
        result: &impl Serialize,
        text: impl Display,
    ) -> anyhow::Result<()> {
        match output.format {
            Format::Human => self.shell.print(&text.to_string()),
            Format::Json => self.shell.print_json(result),
        }
    }

    fn warn_about(&self, session: &Session) {
        let mut outdated = session.outdated_labels();
        for (check, clause) in outdated.by_ref().take(LISTED_LABELS) {
            let (place, old, new) = (&check.clause_place, &check.clause, &clause.label);
            self.shell.warn(&format!("{place}: this check stays with its clause, which was {old} and is now {new}; write `{new}` here"));
        }
        if let more @ 1.. = outdated.count() {
            self.shell.warn(&format!("likewise {}", count(more, "more check")));
        }
        if let drafts @ 1.. = session.project.config.drafts.len() {
            self.shell.note(&format!(
                "{} will not count until confirmed, by `cargo joulespec confirm CLAUSE`",
                count(drafts, "draft check")
            ));
        }
    }
}

/// A mistake in the config is reported only by the commands that need a key.
fn claim_outside_signer() -> Option<OutsideSigner> {
    Some(OutsideSigner::claim(UserConfig::load().ok()?.signer?, keys::config_dir().ok()?))
}

fn configured_judge() -> Option<(JudgeConfig, PathBuf)> {
    Some((UserConfig::load().ok()?.judge?, keys::config_dir().ok()?))
}
