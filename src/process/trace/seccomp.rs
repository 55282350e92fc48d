//! The kernel's side of observation: a filter that pauses file calls, and the loop that lets them go on.

#![allow(unsafe_code)]

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::mpsc;

use libc::sock_filter;
use rustix::process::Pid;

use super::calls::{self, Call};
use super::recorder::Recorder;
use crate::process::supervisor::Groups;
use crate::process::{Depth, Trace, Watch};

/// `_IOW('!', 4, u64)`: with flag 1, caller and listener hand one CPU back and forth.
const SET_FLAGS: libc::Ioctl = 0x4008_2104;
/// `_IOWR('!', 1, seccomp_notif_resp)`.
const SEND: libc::Ioctl = 0xC018_2101_u32 as libc::Ioctl;

const fn step(code: u32, k: u32, jt: u8, jf: u8) -> sock_filter {
    sock_filter { code: code as u16, jt, jf, k }
}

const NOTIFY: sock_filter = step(libc::BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0, 0);
const ALLOW: sock_filter = step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0);

fn program(depth: Depth) -> Vec<sock_filter> {
    let load = |offset| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset, 0, 0);
    let by_flags = |position: usize, flags: i32, any, none| {
        let test = step(libc::BPF_JMP | libc::BPF_JSET, flags as u32, 0, 1);
        vec![load(16 + 8 * position as u32), test, any, none]
    };
    let writing = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;

    let mut decisions = Vec::new();
    for &(number, call) in calls::all() {
        let decision = match (call, depth) {
            (Call::ReadLink(_), Depth::WithoutLinks) => continue,
            (Call::ReadLink(_) | Call::Look(_) | Call::Stat(_) | Call::List, Depth::Changes) => {
                continue;
            }
            (Call::Open(path), Depth::Changes) => by_flags(path.path + 1, writing, NOTIFY, ALLOW),
            (Call::Stat(flags), _) => by_flags(flags, libc::AT_EMPTY_PATH, ALLOW, NOTIFY),
            _ => vec![NOTIFY],
        };
        decisions.push((number as u32, decision));
    }
    decisions.sort_by_key(|&(number, _)| number);
    let native = step(libc::BPF_JMP | libc::BPF_JEQ, calls::ARCHITECTURE, 1, 0);
    [vec![load(4), native, NOTIFY, load(0)], search(&decisions)].concat()
}

/// A binary search, because the kernel runs a new filter for every call number before it starts a test.
fn search(decisions: &[(u32, Vec<sock_filter>)]) -> Vec<sock_filter> {
    let length = |steps: &[_]| u8::try_from(steps.len()).expect("the table of calls is short");
    if decisions.len() <= 3 {
        let tests = decisions.iter().flat_map(|(number, decision)| {
            let is_it = step(libc::BPF_JMP | libc::BPF_JEQ, *number, 0, length(decision));
            [is_it].into_iter().chain(decision.iter().copied())
        });
        return tests.chain([ALLOW]).collect();
    }
    let (lower, upper) = decisions.split_at(decisions.len() / 2);
    let below = search(lower);
    let is_upper = step(libc::BPF_JMP | libc::BPF_JGE, upper[0].0, length(&below), 0);
    [vec![is_upper], below, search(upper)].concat()
}

/// To be installed by the thread that starts the command. Dropping it stops the listener.
pub(in crate::process) struct Filter {
    handover: mpsc::Sender<Option<(OwnedFd, Pid)>>,
    installed: bool,
}

pub(in crate::process) struct Listener {
    handover: mpsc::Receiver<Option<(OwnedFd, Pid)>>,
}

pub(in crate::process) fn prepare() -> (Filter, Listener) {
    let (sender, receiver) = mpsc::channel();
    (Filter { handover: sender, installed: false }, Listener { handover: receiver })
}

/// Tries the filter, with nobody listening, on a thread that then ends.
pub(in crate::process) fn is_available() -> bool {
    let (filter, _) = prepare();
    std::thread::spawn(|| filter.install(Depth::Changes).installed).join().unwrap_or(false)
}

impl Drop for Filter {
    /// Wakes the listener with a call that is paused at every depth, so that it never has to poll.
    fn drop(&mut self) {
        if self.installed {
            // SAFETY: the call takes two numbers, and refuses these.
            unsafe { libc::setpgid(-1, -1) };
        }
    }
}

impl Filter {
    /// Where the kernel refuses, as under another listener, the command runs unobserved.
    pub(in crate::process) fn install(mut self, depth: Depth) -> Self {
        let mut steps = program(depth);
        let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
        let install = |flags: libc::c_ulong| {
            let flags = flags
                | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER
                | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
            // SAFETY: the kernel only reads the program, and a result that is not negative is a
            // new descriptor that nothing else owns.
            unsafe {
                let fd = libc::syscall(
                    libc::SYS_seccomp,
                    libc::SECCOMP_SET_MODE_FILTER,
                    flags,
                    &program,
                );
                (fd >= 0).then(|| OwnedFd::from_raw_fd(fd as i32))
            }
        };
        // The flag is from Linux 5.19. Some earlier kernels cannot let a paused call go on, and on
        // the rest a signal would make it fail.
        let listener = rustix::thread::set_no_new_privs(true)
            .ok()
            .and_then(|()| install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV));
        self.installed = listener.is_some();
        let _ = self.handover.send(listener.map(|listener| (listener, rustix::thread::gettid())));
        self
    }
}

impl Listener {
    pub(in crate::process) fn serve(self, watch: &dyn Watch, groups: &Groups) -> Option<Trace> {
        let (listener, starter) = self.handover.recv().ok()??;
        let fd = listener.as_raw_fd();
        // SAFETY: the request takes its flags by value. Kernels before 6.6 refuse it harmlessly.
        unsafe { libc::ioctl(fd, SET_FLAGS, 1_u64) };
        let mut recorder = Recorder::new(watch, groups);
        loop {
            // SAFETY: the kernel demands a zeroed notification, and fills in exactly that type.
            let notification = unsafe {
                let mut notification: libc::seccomp_notif = std::mem::zeroed();
                if libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notification) < 0 {
                    // The caller was killed meanwhile, or a signal came to us.
                    match io::Error::last_os_error().kind() {
                        io::ErrorKind::NotFound | io::ErrorKind::Interrupted => continue,
                        _ => return None,
                    }
                }
                notification
            };
            // Our own thread may be paused inside the allocator, so it is answered without allocating.
            let is_ours = notification.pid == starter.as_raw_nonzero().get() as u32;
            let understood =
                is_ours || recorder.record(notification.pid, &notification.data).is_ok();
            let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
            let response =
                libc::seccomp_notif_resp { id: notification.id, val: 0, error: 0, flags };
            // SAFETY: the kernel only reads the response.
            let went_on = unsafe { libc::ioctl(fd, SEND, &response) } == 0;
            // A caller that was killed meanwhile never made its call.
            if went_on && !understood {
                recorder.give_up();
            }
            if is_ours && libc::c_long::from(notification.data.nr) == libc::SYS_setpgid {
                return recorder.finish();
            }
        }
    }
}
