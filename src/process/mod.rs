//! Child processes: run under limits, observed where the system allows, and never left behind.

#[cfg(target_os = "linux")]
mod census;
mod child;
mod family;
mod interrupt;
mod secret;
pub mod shim;
mod supervisor;
mod trace;
mod watchdog;

pub use child::{Usage, wait_with_usage};
pub use family::{cpu_of_running_descendants, kill_family, run_family};
pub use interrupt::outlast_interrupts;
pub use secret::take_secret;
pub use shim::init;
pub use supervisor::{Control, Exit, Finished, Limit, Limits, Supervisor, physical_memory};
pub use trace::{Accesses, Depth, Invocation, Look, Trace, Watch, without_dots};
