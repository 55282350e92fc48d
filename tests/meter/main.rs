//! The meter on the kernel's real counters and on mock ones. A test that lacks the privileges or
//! the hardware that it needs is reported as ignored.

#[cfg(target_os = "linux")]
mod counters;
#[cfg(target_os = "linux")]
mod harvests;
#[cfg(target_os = "linux")]
mod machine;
#[cfg(target_os = "linux")]
#[path = "../e2e/project.rs"]
mod project;

use libtest_mimic::{Arguments, Trial};

/// Tests by name, which run only if the condition holds.
#[macro_export]
macro_rules! trials {
    ($($condition:expr => [$($test:ident),+ $(,)?]),+ $(,)?) => {
        vec![$($(
            libtest_mimic::Trial::test(stringify!($test), || {
                $test();
                Ok(())
            })
            .with_ignored_flag(!$condition)
        ),+),+]
    };
}

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    let trials: Vec<Trial> = counters::trials().into_iter().chain(harvests::trials()).collect();
    #[cfg(not(target_os = "linux"))]
    let trials = vec![Trial::test("counters_need_linux", || Ok(())).with_ignored_flag(true)];
    // One at a time, since each looks at this process's descriptors or children.
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    libtest_mimic::run(&arguments, trials).exit_code()
}
