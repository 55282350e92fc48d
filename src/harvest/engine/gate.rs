//! Bounds how many steps run at once.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// A panic on another thread ends the harvest anyway, when its scope is joined.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How many steps keep the cores busy: a short one leaves its core idle between handovers.
pub(super) fn busy_steps() -> NonZeroUsize {
    thread::available_parallelism().map_or(NonZeroUsize::MIN, |cores| cores.saturating_add(1))
}

/// Lets steps in by order of arrival, so that short ones cannot starve a build.
pub(super) struct Gate {
    /// Tickets handed out, and the first ticket that must still wait.
    tickets: Mutex<(usize, usize)>,
    moved: Condvar,
}

pub(super) struct Pass<'a>(&'a Gate);

impl Gate {
    pub(super) fn new(width: usize) -> Self {
        Self { tickets: Mutex::new((0, width)), moved: Condvar::new() }
    }

    pub(super) fn enter(&self) -> Pass<'_> {
        let mut tickets = lock(&self.tickets);
        let ticket = tickets.0;
        tickets.0 += 1;
        drop(self.moved.wait_while(tickets, |tickets| ticket >= tickets.1));
        Pass(self)
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        lock(&self.0.tickets).1 += 1;
        self.0.moved.notify_all();
    }
}

/// Calls `each` for every item, in order, on up to `threads` threads that may block freely.
pub(super) fn for_each<T: Sync, E>(
    items: &[T],
    threads: usize,
    each: impl Fn(&T) -> Result<(), E> + Sync,
) {
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        for _ in 0..threads.min(items.len()) {
            scope.spawn(|| {
                while items
                    .get(next.fetch_add(1, Ordering::Relaxed))
                    .is_some_and(|item| each(item).is_ok())
                {}
            });
        }
    });
}
