//! Turns paused system calls into a [`Trace`].

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io};

use super::calls::{self, Call, PathArgument};
use super::tracee::Tracee;
use crate::process::census::Kin;
use crate::process::supervisor::Groups;
use crate::process::{Accesses, Invocation, Look, Trace, Watch, without_dots};

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Look,
    List,
    Make,
    Alter,
    /// Writes to it, making it if need be, and keeps what was there.
    Append,
    Replace,
}

#[derive(Default)]
struct Journal {
    accesses: Accesses,
    /// Whatever is at or under these paths now is the processes' own work.
    made: HashSet<PathBuf>,
}

pub(super) struct Recorder<'a> {
    watch: &'a dyn Watch,
    groups: &'a Groups<'a>,
    complete: bool,
    /// The command's own process, known from its first `execve`.
    command: Option<u32>,
    journal: Journal,
    children: Vec<(Invocation, Journal)>,
    child_by_pid: HashMap<u32, usize>,
    /// Whose each thread was found to be, and when.
    owners: HashMap<u32, (Owner, Instant)>,
}

#[derive(Clone, Copy)]
enum Owner {
    Launcher,
    Child(usize),
    Nobody,
}

/// A thread's number does not come round again this soon.
const OWNER_KEPT: Duration = Duration::from_millis(200);

impl<'a> Recorder<'a> {
    pub(super) fn new(watch: &'a dyn Watch, groups: &'a Groups<'a>) -> Self {
        let (journal, children, child_by_pid, owners) = Default::default();
        Self {
            watch,
            groups,
            complete: true,
            command: None,
            journal,
            children,
            child_by_pid,
            owners,
        }
    }

    pub(super) fn give_up(&mut self) {
        self.complete = false;
    }

    pub(super) fn finish(self) -> Option<Trace> {
        let children = self.children.into_iter().map(|(how, journal)| (how, journal.accesses));
        self.complete
            .then(|| Trace { accesses: self.journal.accesses, children: children.collect() })
    }

    /// An error means that an access may have been missed.
    pub(super) fn record(&mut self, thread: u32, data: &libc::seccomp_data) -> io::Result<()> {
        let known = calls::all().find(|(number, _)| *number == libc::c_long::from(data.nr));
        let Some(&(_, call)) = known.filter(|_| data.arch == calls::ARCHITECTURE) else {
            return Err(io::ErrorKind::Unsupported.into());
        };
        let tracee = Tracee { thread, arguments: &data.args };
        match call {
            Call::Open(path) => self.open(&tracee, path, data.args[path.path + 1])?,
            Call::OpenHow(path) => {
                self.open(&tracee, path, tracee.word(data.args[path.path + 1])?)?
            }
            Call::Look(path) | Call::ReadLink(path) => {
                self.access(&tracee, path, &[Effect::Look])?
            }
            Call::Stat(_) => self.access(&tracee, calls::STAT_PATH, &[Effect::Look])?,
            Call::Execute(path) => {
                self.note_start(&tracee, path)?;
                self.access(&tracee, path, &[Effect::Look])?;
            }
            Call::List => self.note(thread, tracee.descriptor(Some(0))?, &[Effect::List]),
            Call::Make(path) => self.access(&tracee, path, &[Effect::Make])?,
            Call::Alter(path) => self.access(&tracee, path, &[Effect::Look, Effect::Alter])?,
            Call::Replace(path) => self.access(&tracee, path, &[Effect::Replace])?,
            Call::Rename(from, to) => {
                self.access(&tracee, from, &[Effect::Look, Effect::Alter])?;
                self.access(&tracee, to, &[Effect::Replace])?;
            }
            Call::Link(from, to) => {
                self.access(&tracee, from, &[Effect::Look])?;
                self.access(&tracee, to, &[Effect::Make])?;
            }
            Call::Socket => self.journal.accesses.used_sockets = true,
            // Our own start of the command makes a group too, which the supervisor knows.
            Call::NewSession | Call::SetGroup if self.command.is_none() => {}
            Call::NewSession => self.groups.add(thread),
            Call::SetGroup => {
                let [process, group] = [0, 1].map(|position| data.args[position] as u32);
                if process == 0 && (group == 0 || group == thread) {
                    self.groups.add(thread);
                }
            }
            Call::Unobservable => return Err(io::ErrorKind::Unsupported.into()),
        }
        Ok(())
    }

    fn open(&mut self, tracee: &Tracee, path: PathArgument, flags: u64) -> io::Result<()> {
        let has = |flag: i32| flags as i32 & flag == flag;
        let effects: &[Effect] = if has(libc::O_TMPFILE) {
            &[]
        } else if has(libc::O_CREAT | libc::O_EXCL) {
            &[Effect::Make]
        } else if has(libc::O_TRUNC) {
            &[Effect::Replace]
        } else if has(libc::O_WRONLY) {
            &[Effect::Append]
        } else if has(libc::O_RDWR) || has(libc::O_CREAT) {
            &[Effect::Look, Effect::Append]
        } else {
            &[Effect::Look]
        };
        self.access(tracee, path, effects)
    }

    fn access(
        &mut self,
        tracee: &Tracee,
        path: PathArgument,
        effects: &[Effect],
    ) -> io::Result<()> {
        self.note(tracee.thread, tracee.path(path)?, effects);
        Ok(())
    }

    fn note(&mut self, thread: u32, path: Option<PathBuf>, effects: &[Effect]) {
        let watch = self.watch;
        let Some(path) = path.map(without_dots).filter(|path| watch.sees(path)) else { return };
        let Some(journal) = self.journal_of(thread) else { return };
        let existed = || fs::symlink_metadata(&path).is_ok();
        for &effect in effects {
            let looks = matches!(effect, Effect::Look | Effect::List)
                || effect == Effect::Make && existed();
            if looks {
                if !path.ancestors().any(|made| journal.made.contains(made)) {
                    let first = || Look { existed: existed(), listed: false };
                    let look = journal.accesses.looked.entry(path.clone()).or_insert_with(first);
                    look.listed |= effect == Effect::List;
                }
            } else if effect != Effect::Alter || existed() {
                watch.will_change(&path);
                if effect == Effect::Replace || !existed() {
                    journal.made.insert(path.clone());
                }
                journal.accesses.changed.insert(path.clone());
            }
        }
    }

    fn note_start(&mut self, tracee: &Tracee, path: PathArgument) -> io::Result<()> {
        let launcher = *self.command.get_or_insert(tracee.thread);
        let program = |pid| fs::read_link(format!("/proc/{pid}/exe")).ok();
        // Before its first `execve`, a child still runs the launcher's program.
        if self.watch.parts_children()
            && Kin::of(tracee.thread).is_some_and(|kin| kin.parent == launcher)
            && program(tracee.thread) == program(launcher)
        {
            let arguments = tracee.strings(path.path + 1)?;
            let environment = tracee.strings(path.path + 2)?;
            self.owners.remove(&tracee.thread);
            self.child_by_pid.insert(tracee.thread, self.children.len());
            self.children.push((Invocation { arguments, environment }, Journal::default()));
        }
        Ok(())
    }

    /// Absent for the launcher itself.
    fn journal_of(&mut self, thread: u32) -> Option<&mut Journal> {
        if !self.watch.parts_children() {
            return Some(&mut self.journal);
        }
        let known = self.owners.get(&thread).filter(|(_, found)| found.elapsed() < OWNER_KEPT);
        let found = known.copied().unwrap_or_else(|| (self.owner_of(thread), Instant::now()));
        self.owners.insert(thread, found);
        match found.0 {
            Owner::Launcher => None,
            Owner::Child(index) => Some(&mut self.children[index].1),
            Owner::Nobody => Some(&mut self.journal),
        }
    }

    fn owner_of(&self, thread: u32) -> Owner {
        let Some(launcher) = self.command else { return Owner::Launcher };
        let mut current = thread;
        while let Some(Kin { process, parent }) = Kin::of(current) {
            if process == launcher {
                return if current == thread { Owner::Launcher } else { Owner::Nobody };
            }
            if let Some(&index) = self.child_by_pid.get(&process).filter(|_| parent == launcher) {
                return Owner::Child(index);
            }
            current = parent;
        }
        Owner::Nobody
    }
}
