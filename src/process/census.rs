//! What `/proc` says about running processes.

use std::fs::{self, File};
use std::io::Read;

/// The process that a thread belongs to, and that process's parent.
pub(super) struct Kin {
    pub process: u32,
    pub parent: u32,
}

impl Kin {
    pub(super) fn of(thread: u32) -> Option<Self> {
        let mut head = [0; 256];
        let length = File::open(format!("/proc/{thread}/status")).ok()?.read(&mut head).ok()?;
        let status = String::from_utf8_lossy(&head[..length]);
        let field = |name| status.lines().find_map(|line| line.strip_prefix(name)?.parse().ok());
        Some(Self { process: field("Tgid:\t")?, parent: field("PPid:\t")? })
    }
}

/// A process's group and its resident pages.
fn group_and_pages(pid: u32) -> Option<(u32, u64)> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The command's name may hold anything, parentheses included.
    let after_name = stat.rsplit(|&byte| byte == b')').next()?;
    let mut fields = str::from_utf8(after_name).ok()?.split_ascii_whitespace();
    Some((fields.nth(2)?.parse().ok()?, fields.nth(18)?.parse().ok()?))
}

fn all_processes() -> impl Iterator<Item = u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// The resident memory of these process groups together.
pub(super) fn resident_bytes(groups: &[u32]) -> u64 {
    let members =
        all_processes().filter_map(group_and_pages).filter(|(group, _)| groups.contains(group));
    members.map(|(_, pages)| pages * rustix::param::page_size() as u64).sum()
}

/// The processes whose environment holds this `NAME=value` entry.
pub(super) fn marked_with(entry: &str) -> impl Iterator<Item = u32> {
    all_processes().filter(move |pid| {
        let environment = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
        environment.split(|&byte| byte == 0).any(|candidate| candidate == entry.as_bytes())
    })
}

/// The processes that have this file open, as `/proc` names it.
pub(super) fn holders_of(file: &std::path::Path) -> impl Iterator<Item = u32> {
    all_processes().filter(move |pid| {
        let mut open = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        open.any(|fd| fs::read_link(fd.path()).is_ok_and(|target| target == file))
    })
}
