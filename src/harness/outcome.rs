//! What a check or a proof may return.

use std::fmt::Debug;
use std::process::ExitCode;

/// A return value that says whether a check or a proof held.
#[diagnostic::on_unimplemented(
    message = "a check or a proof cannot return `{Self}`",
    label = "return `()` or a `Result`, and assert what must hold"
)]
pub trait Outcome {
    /// The value that means success.
    fn passed() -> Self;

    /// Why it did not hold, if it did not.
    fn failure(self) -> Option<String>;
}

impl Outcome for () {
    #[inline(always)]
    fn passed() {}

    #[inline(always)]
    fn failure(self) -> Option<String> {
        None
    }
}

impl Outcome for ExitCode {
    fn passed() -> Self {
        Self::SUCCESS
    }

    fn failure(self) -> Option<String> {
        (self != Self::SUCCESS).then(|| format!("it returned {self:?}"))
    }
}

impl<T: Outcome, E: Debug> Outcome for Result<T, E> {
    #[inline(always)]
    fn passed() -> Self {
        Ok(T::passed())
    }

    #[inline(always)]
    fn failure(self) -> Option<String> {
        match self {
            Ok(inner) => inner.failure(),
            Err(error) => Some(format!("Error: {error:?}")),
        }
    }
}
