//! Catches the panics of checks and proofs.

use std::any::Any;
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// Present while this thread's panics are kept quiet, and then holds the latest.
    static QUIET: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// The message that a panic carried.
pub(super) fn message(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a value that is not text")
}

/// Returns a panic's place and message instead of printing them. Several threads of one proof may
/// panic, and only the one with the first value is to be heard.
pub(super) fn quietly<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let keep = |quiet: &RefCell<Option<String>>| {
                quiet.borrow_mut().as_mut().map(|latest| *latest = panic.to_string())
            };
            if QUIET.try_with(keep).ok().flatten().is_none() {
                usual(panic);
            }
        }));
    });
    QUIET.set(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let heard = QUIET.take().filter(|heard| !heard.is_empty());
    result.map_err(|payload| heard.unwrap_or_else(|| format!("panicked: {}", message(&*payload))))
}
