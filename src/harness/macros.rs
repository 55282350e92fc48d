//! The macros that a test target calls.

/// The `main` of a `harness = false` target, which runs its checks and proofs.
#[macro_export]
macro_rules! main {
    () => {
        fn main() -> ::std::process::ExitCode {
            $crate::harness::expansion::main()
        }
    };
}

/// Discards the current value of a proof unless the condition holds.
///
/// It stands in the proof's own body, outside any closure. A discarded value satisfies no cover.
#[macro_export]
macro_rules! assume {
    (@linked $discard:lifetime, $condition:expr $(, $message:literal)? $(,)?) => {
        match $condition {
            true => {}
            false => break $discard,
        }
    };
    ($($unlinked:tt)*) => {
        ::core::compile_error!("write `assume!(condition)` in the body of a `#[joulespec::proof]`")
    };
}

/// Names a state that a proof is about: `cover!(condition)` or `cover!(condition, "name")`.
///
/// It stands in the proof's own body, and is satisfied if the condition holds there for some value
/// that no assumption discards. A proof with no cover, or an unsatisfied one, raises a flag (§2.6).
#[macro_export]
macro_rules! cover {
    (@linked $marks:ident, $bit:literal, $condition:expr) => {{
        $marks.reached |= $bit;
        if $condition {
            $marks.pending |= $bit;
        }
    }};
    ($($unlinked:tt)*) => {
        ::core::compile_error!(
            "write `cover!(condition)` or `cover!(condition, \"name\")` in the body of a `#[joulespec::proof]`"
        )
    };
}
