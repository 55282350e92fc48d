//! All the processes below one, whether or not their parents wait for them.

use std::io;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use super::child::wait_with_usage;

/// The CPU time so far of our descendants that have not been reaped, and of those that they have
/// reaped. It is known on Linux only, to the clock tick.
pub fn cpu_of_running_descendants() -> Duration {
    #[cfg(target_os = "linux")]
    return linux::descendants(std::process::id()).into_iter().filter_map(linux::cpu).sum();
    #[cfg(not(target_os = "linux"))]
    Duration::ZERO
}

/// Kills a child that shares our process group, and on Linux all that runs below it.
pub fn kill_family(child: &mut std::process::Child) {
    #[cfg(target_os = "linux")]
    let descendants = linux::descendants(child.id());
    // Any of them may have ended by itself.
    let _ = child.kill();
    #[cfg(target_os = "linux")]
    for pid in descendants.into_iter().filter_map(|pid| rustix::process::Pid::from_raw(pid as i32))
    {
        let _ = rustix::process::kill_process(pid, rustix::process::Signal::KILL);
    }
    let _ = child.wait();
}

/// Runs a command to its end, and gives the CPU time until then of all that it started. What it
/// leaves running is left alone. This process must have no other children meanwhile.
pub fn run_family(command: &mut Command) -> io::Result<(ExitStatus, Duration)> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let child = command.spawn()?;
    #[cfg(target_os = "linux")]
    let orphans = linux::reap_orphans_until_the_end_of(child.id())?;
    #[cfg(not(target_os = "linux"))]
    let orphans = Duration::ZERO;
    let (status, usage) = wait_with_usage(child)?;
    Ok((status, usage.cpu + orphans + cpu_of_running_descendants()))
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod linux {
    use std::time::Duration;
    use std::{fs, io};

    use crate::process::child::reap;

    pub fn descendants(ancestor: u32) -> Vec<u32> {
        let mut found = children(ancestor);
        let mut next = 0;
        while let Some(&pid) = found.get(next) {
            found.extend(children(pid));
            next += 1;
        }
        found
    }

    fn children(pid: u32) -> Vec<u32> {
        let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
        let lists: String =
            threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
        lists.split_ascii_whitespace().flat_map(str::parse).collect()
    }

    pub fn cpu(pid: u32) -> Option<Duration> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let after_name = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
        // User and system time, then the same of its reaped children.
        let times = after_name.split_ascii_whitespace().skip(11).take(4);
        let ticks: u64 = times.flat_map(str::parse::<u64>).sum();
        Some(Duration::from_micros(ticks * 1_000_000 / rustix::param::clock_ticks_per_second()))
    }

    /// The orphans' CPU time. The leader itself is left to be reaped.
    pub fn reap_orphans_until_the_end_of(leader: u32) -> io::Result<Duration> {
        let mut cpu = Duration::ZERO;
        loop {
            // SAFETY: all zeros is a valid `siginfo_t`, which a successful `waitid` fills in.
            let ended = unsafe {
                let mut info: libc::siginfo_t = std::mem::zeroed();
                let found = libc::waitid(libc::P_ALL, 0, &mut info, libc::WEXITED | libc::WNOWAIT);
                if found == 0 { Ok(info.si_pid() as u32) } else { Err(io::Error::last_os_error()) }
            };
            match ended {
                Ok(pid) if pid == leader => return Ok(cpu),
                Ok(pid) => cpu += reap(pid)?.1.cpu,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}
