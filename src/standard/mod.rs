//! The JouleSpec standard as pure code: no I/O, no cargo, no Markdown.

mod address;
mod energy;
mod evidence;
mod footprint;

pub use address::Address;
pub use energy::{Energy, Provenance};
pub use evidence::{
    Anchor, CheckOutcome, CheckRun, CounterOutcome, CounterRun, Exhibit, Means, Method,
};
pub use footprint::{Fact, Footprint, Input, State};
