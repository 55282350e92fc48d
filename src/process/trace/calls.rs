//! The system calls that are observed, and where each keeps its paths.

use libc::c_long;

/// A path argument, by position, with the position of the directory that it is relative to.
#[derive(Clone, Copy)]
pub(super) struct PathArgument {
    pub directory: Option<usize>,
    pub path: usize,
}

const fn plain(path: usize) -> PathArgument {
    PathArgument { directory: None, path }
}

const fn at(directory: usize) -> PathArgument {
    PathArgument { directory: Some(directory), path: directory + 1 }
}

#[derive(Clone, Copy)]
pub(super) enum Call {
    /// The flags follow the path.
    Open(PathArgument),
    /// A pointer to the flags follows the path.
    OpenHow(PathArgument),
    Look(PathArgument),
    ReadLink(PathArgument),
    /// A look, unless the flags at this position make it a question about an open file.
    Stat(usize),
    /// The arguments and the environment follow the path.
    Execute(PathArgument),
    List,
    /// Fails, changing nothing, where something exists.
    Make(PathArgument),
    /// Fails, changing nothing, where nothing exists.
    Alter(PathArgument),
    Replace(PathArgument),
    Rename(PathArgument, PathArgument),
    Link(PathArgument, PathArgument),
    Socket,
    NewSession,
    SetGroup,
    /// Opens a way to reach files that we cannot see.
    Unobservable,
}

pub(super) const CALLS: &[(c_long, Call)] = &[
    (libc::SYS_openat, Call::Open(at(0))),
    (libc::SYS_openat2, Call::OpenHow(at(0))),
    (libc::SYS_newfstatat, Call::Stat(3)),
    (libc::SYS_statx, Call::Stat(2)),
    (libc::SYS_faccessat, Call::Look(at(0))),
    (libc::SYS_faccessat2, Call::Look(at(0))),
    (libc::SYS_readlinkat, Call::ReadLink(at(0))),
    (libc::SYS_chdir, Call::Look(plain(0))),
    (libc::SYS_execve, Call::Execute(plain(0))),
    (libc::SYS_execveat, Call::Execute(at(0))),
    (libc::SYS_getdents64, Call::List),
    (libc::SYS_mkdirat, Call::Make(at(0))),
    (libc::SYS_mknodat, Call::Make(at(0))),
    (libc::SYS_symlinkat, Call::Make(at(1))),
    (libc::SYS_unlinkat, Call::Alter(at(0))),
    (libc::SYS_fchmodat, Call::Alter(at(0))),
    (libc::SYS_truncate, Call::Alter(plain(0))),
    (libc::SYS_renameat2, Call::Rename(at(0), at(2))),
    (libc::SYS_linkat, Call::Link(at(0), at(2))),
    (libc::SYS_bind, Call::Socket),
    (libc::SYS_connect, Call::Socket),
    (libc::SYS_setsid, Call::NewSession),
    (libc::SYS_setpgid, Call::SetGroup),
    (libc::SYS_io_uring_setup, Call::Unobservable),
    (libc::SYS_open_by_handle_at, Call::Unobservable),
    (libc::SYS_chroot, Call::Unobservable),
    (libc::SYS_mount, Call::Unobservable),
];

#[cfg(target_arch = "x86_64")]
pub(super) const OLDER_CALLS: &[(c_long, Call)] = &[
    (libc::SYS_open, Call::Open(plain(0))),
    (libc::SYS_creat, Call::Replace(plain(0))),
    (libc::SYS_stat, Call::Look(plain(0))),
    (libc::SYS_lstat, Call::Look(plain(0))),
    (libc::SYS_access, Call::Look(plain(0))),
    (libc::SYS_readlink, Call::ReadLink(plain(0))),
    (libc::SYS_getdents, Call::List),
    (libc::SYS_mkdir, Call::Make(plain(0))),
    (libc::SYS_mknod, Call::Make(plain(0))),
    (libc::SYS_symlink, Call::Make(plain(1))),
    (libc::SYS_unlink, Call::Alter(plain(0))),
    (libc::SYS_rmdir, Call::Alter(plain(0))),
    (libc::SYS_chmod, Call::Alter(plain(0))),
    (libc::SYS_rename, Call::Rename(plain(0), plain(1))),
    (libc::SYS_renameat, Call::Rename(at(0), at(2))),
    (libc::SYS_link, Call::Link(plain(0), plain(1))),
];

/// Number 38 is `renameat`, which the libc crate does not name here.
#[cfg(target_arch = "aarch64")]
pub(super) const OLDER_CALLS: &[(c_long, Call)] = &[(38, Call::Rename(at(0), at(2)))];

/// `AUDIT_ARCH_*`: a process of another architecture numbers its calls differently.
pub(super) const ARCHITECTURE: u32 =
    if cfg!(target_arch = "x86_64") { 0xC000_003E } else { 0xC000_00B7 };

pub(super) const STAT_PATH: PathArgument = at(0);

pub(super) fn all() -> impl Iterator<Item = &'static (c_long, Call)> {
    CALLS.iter().chain(OLDER_CALLS)
}
