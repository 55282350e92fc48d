//! What differs between systems in owning one child: its group, its end and what it used.

#![allow(unsafe_code)]

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

/// What a child and the descendants that it waited for used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// User and system time. Wall time stands in for it on Windows.
    pub cpu: Duration,
    /// The largest resident size, in bytes; zero where unknown.
    pub peak_memory: u64,
}

/// Makes the child lead a process group, which also keeps the terminal's signals from it.
pub(super) fn lead_group(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(command, 0x200);
}

/// Kills everything in the group that `leader` leads. No grace: a mutant may ignore a request.
pub(super) fn kill_group(leader: u32) {
    #[cfg(unix)]
    if let Some(leader) = rustix::process::Pid::from_raw(leader as i32) {
        // The group may be gone already.
        let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
    }
    #[cfg(windows)]
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &leader.to_string()]).output();
}

/// Waits for a group's leader, and kills what it left behind.
pub(super) fn wait_for_group(child: Child) -> io::Result<(ExitStatus, Usage)> {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
        // While the leader is not reaped, its number cannot pass to a stranger.
        let unreaped = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        rustix::io::retry_on_intr(|| waitid(WaitId::Pid(Pid::from_child(&child)), unreaped))?;
        kill_group(child.id());
    }
    wait_with_usage(child)
}

/// Waits for the child without polling.
#[cfg(unix)]
pub fn wait_with_usage(child: Child) -> io::Result<(ExitStatus, Usage)> {
    reap(child.id())
}

#[cfg(unix)]
pub(super) fn reap(child: u32) -> io::Result<(ExitStatus, Usage)> {
    use std::os::unix::process::ExitStatusExt;

    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are valid for the call, and the child is ours and not yet reaped.
    while unsafe { libc::wait4(child as i32, &mut status, 0, &mut usage) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    let cpu = time(usage.ru_utime) + time(usage.ru_stime);
    Ok((ExitStatus::from_raw(status), Usage { cpu, peak_memory: usage.ru_maxrss as u64 * unit }))
}

/// Waits for the child without polling.
#[cfg(not(unix))]
pub fn wait_with_usage(mut child: Child) -> io::Result<(ExitStatus, Usage)> {
    let started = std::time::Instant::now();
    let status = child.wait()?;
    Ok((status, Usage { cpu: started.elapsed(), peak_memory: 0 }))
}
