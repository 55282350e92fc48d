//! The user's tree as it was at one moment, scratch copies of it, and what a process read in them.

mod digest;
mod entries;
mod facts;
mod places;
mod plan;
mod slot;
mod snapshot;
mod standing;
mod walk;

pub use digest::{load_index, save_index};
pub use facts::{Question, Spot, Unsteady};
pub use places::{Place, Places, Reads, path_from};
pub use slot::{Overrides, Slot};
pub use snapshot::{Layout, Snapshot};
pub use standing::Standing;
