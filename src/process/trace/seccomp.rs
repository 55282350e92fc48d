//! The kernel's side of observation: a filter that pauses file calls, and the loop that lets them go on.

#![allow(unsafe_code)]

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::{LazyLock, mpsc};

use libc::sock_filter;
use rustix::event::{PollFd, PollFlags, poll};

use super::calls::{self, Call};
use super::recorder::Recorder;
use crate::process::supervisor::Groups;
use crate::process::{Trace, Watch};

/// `_IOW('!', 4, u64)`: with flag 1, caller and listener hand one CPU back and forth.
const SET_FLAGS: libc::Ioctl = 0x4008_2104;
/// `_IOWR('!', 1, seccomp_notif_resp)`.
const SEND: libc::Ioctl = 0xC018_2101_u32 as libc::Ioctl;

static PROGRAM: LazyLock<Vec<sock_filter>> = LazyLock::new(|| {
    let step = |code: u32, k: u32, jt: u8, jf: u8| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset, 0, 0);
    let skip_unless = |value, steps| step(libc::BPF_JMP | libc::BPF_JEQ, value, 0, steps);
    let notify = step(libc::BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0, 0);
    let allow = step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0);

    let native = step(libc::BPF_JMP | libc::BPF_JEQ, calls::ARCHITECTURE, 1, 0);
    let mut program = vec![load(4), native, notify, load(0)];
    for &(number, call) in calls::all() {
        if let Call::Stat(flags) = call {
            let on_open_file =
                step(libc::BPF_JMP | libc::BPF_JSET, libc::AT_EMPTY_PATH as u32, 0, 1);
            let flags = load(16 + 8 * flags as u32);
            program.extend([skip_unless(number as u32, 4), flags, on_open_file, allow, notify]);
        } else {
            program.extend([skip_unless(number as u32, 1), notify]);
        }
    }
    program.push(allow);
    program
});

/// To be installed by the thread that starts the command. Dropping it stops the listener.
pub(in crate::process) struct Filter {
    handover: mpsc::Sender<Option<OwnedFd>>,
    _running: PipeWriter,
}

pub(in crate::process) struct Listener {
    handover: mpsc::Receiver<Option<OwnedFd>>,
    running: PipeReader,
}

pub(in crate::process) fn prepare() -> io::Result<(Filter, Listener)> {
    let (sender, receiver) = mpsc::channel();
    let (reader, writer) = io::pipe()?;
    Ok((
        Filter { handover: sender, _running: writer },
        Listener { handover: receiver, running: reader },
    ))
}

/// Tries the filter on a thread that then ends.
pub(in crate::process) fn is_available() -> bool {
    let Ok((filter, listener)) = prepare() else { return false };
    let _ = std::thread::spawn(|| drop(filter.install())).join();
    matches!(listener.handover.try_recv(), Ok(Some(_)))
}

impl Filter {
    /// Where the kernel refuses, as under another listener, the command runs unobserved.
    pub(in crate::process) fn install(self) -> Self {
        let program =
            libc::sock_fprog { len: PROGRAM.len() as u16, filter: PROGRAM.as_ptr().cast_mut() };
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
        let _ = self.handover.send(listener);
        self
    }
}

impl Listener {
    pub(in crate::process) fn serve(self, watch: &dyn Watch, groups: &Groups) -> Option<Trace> {
        let listener = self.handover.recv().ok()??;
        let fd = listener.as_raw_fd();
        // SAFETY: the request takes its flags by value. Kernels before 6.6 refuse it harmlessly.
        unsafe { libc::ioctl(fd, SET_FLAGS, 1_u64) };
        let mut recorder = Recorder::new(watch, groups);
        loop {
            let mut ready =
                [PollFd::new(&listener, PollFlags::IN), PollFd::new(&self.running, PollFlags::IN)];
            rustix::io::retry_on_intr(|| poll(&mut ready, None)).ok()?;
            if !ready[1].revents().is_empty() || !ready[0].revents().contains(PollFlags::IN) {
                return recorder.finish();
            }
            // SAFETY: the kernel demands a zeroed notification, and fills in exactly that type.
            let notification = unsafe {
                let mut notification: libc::seccomp_notif = std::mem::zeroed();
                if libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notification) < 0 {
                    continue;
                }
                notification
            };
            let understood = recorder.record(notification.pid, &notification.data);
            let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
            let response =
                libc::seccomp_notif_resp { id: notification.id, val: 0, error: 0, flags };
            // SAFETY: the kernel only reads the response.
            let went_on = unsafe { libc::ioctl(fd, SEND, &response) } == 0;
            // A caller that was killed meanwhile never made its call.
            if went_on && understood.is_err() {
                recorder.give_up();
            }
        }
    }
}
