//! A process that outlives us just long enough to kill our children, however we end.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::child;

/// Every child carries this variable, so that one that left its group can still be found.
const MARK_VARIABLE: &str = "JOULESPEC_RUN";

/// Our end: the watchdog acts when the pipe to it closes.
pub(super) struct Watchdog {
    process: Child,
    mark: String,
}

impl Watchdog {
    /// The watchdog shares `lock`, so the next harvest cannot start beside our dying children.
    pub(super) fn start(program: &Path, lock: File) -> io::Result<Self> {
        let mark =
            format!("{}-{:016x}", std::process::id(), getrandom::u64().map_err(io::Error::other)?);
        let mut command = Command::new(program);
        command.arg(&mark).stdin(Stdio::piped()).stdout(lock).stderr(Stdio::null());
        child::lead_group(&mut command);
        Ok(Self { process: command.spawn()?, mark })
    }

    pub(super) fn mark(&self, command: &mut Command) {
        command.env(MARK_VARIABLE, &self.mark);
    }

    pub(super) fn guard(&self, group: u32) {
        self.send(i64::from(group));
    }

    pub(super) fn release(&self, group: u32) {
        self.send(-i64::from(group));
    }

    fn send(&self, message: i64) {
        if let Some(mut pipe) = self.process.stdin.as_ref() {
            // One short write is atomic. Should the watchdog be gone, we still kill our own.
            let _ = pipe.write_all(format!("{message}\n").as_bytes());
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.process.wait();
    }
}

/// The watchdog's end.
pub(super) fn serve(mark: &str) {
    #[cfg(target_os = "linux")]
    if let Some(owner) = mark.split('-').next().and_then(|pid| pid.parse().ok()) {
        std::thread::spawn(move || free_the_pipe(owner));
    }
    let mut groups = BTreeSet::new();
    let lines = io::stdin().lock().lines().map_while(Result::ok);
    for message in lines.filter_map(|line| line.parse::<i64>().ok()) {
        let group = message.unsigned_abs() as u32;
        if message > 0 {
            groups.insert(group);
        } else {
            groups.remove(&group);
        }
    }
    groups.into_iter().for_each(child::kill_group);
    kill_marked(&format!("{MARK_VARIABLE}={mark}"));
}

/// A child that was paused between fork and exec when its owner died would wait for good, and
/// would hold the pipe open.
#[cfg(target_os = "linux")]
fn free_the_pipe(owner: i32) -> Option<()> {
    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::process::{Pid, PidfdFlags, getppid, pidfd_open};

    let owner = Pid::from_raw(owner)?;
    let handle = pidfd_open(owner, PidfdFlags::empty());
    if getppid() == Some(owner) {
        let handle = handle.ok()?;
        rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&handle, PollFlags::IN)], None))
            .ok()?;
    }
    let pipe = std::fs::read_link("/proc/self/fd/0").ok()?;
    kill_all(|| super::census::holders_of(&pipe).filter(|&pid| pid != std::process::id()));
    Some(())
}

#[cfg(target_os = "linux")]
fn kill_marked(entry: &str) {
    kill_all(|| super::census::marked_with(entry));
}

#[cfg(target_os = "linux")]
fn kill_all<Found: Iterator<Item = u32>>(find: impl Fn() -> Found) {
    use rustix::process::{Pid, Signal, kill_process};

    // A process may fork between being listed and being killed.
    for _ in 0..100 {
        let found = find().filter_map(|pid| Pid::from_raw(pid as i32));
        if found.filter(|&pid| kill_process(pid, Signal::KILL).is_ok()).count() == 0 {
            break;
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn kill_marked(_entry: &str) {}
