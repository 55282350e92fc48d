//! Leaves Ctrl-C to the command in the foreground.

#![allow(unsafe_code)]

/// From now on the terminal's interrupt and quit keys do not end this process. They still reach a
/// child, which may handle them and go on, or end and be accounted for.
pub fn outlast_interrupts() {
    #[cfg(unix)]
    for signal in [libc::SIGINT, libc::SIGQUIT] {
        // A handler is reset when a child starts its program; ignoring would be inherited.
        extern "C" fn carry_on(_: libc::c_int) {}
        // SAFETY: the handler does nothing, and the other disposition is the one just replaced.
        unsafe {
            if libc::signal(signal, carry_on as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}
