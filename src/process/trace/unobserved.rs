//! Stands in on systems where accesses cannot be observed.

use super::{Depth, Trace, Watch};
use crate::process::supervisor::Groups;

pub(in crate::process) struct Filter;
pub(in crate::process) struct Listener;

pub(in crate::process) fn prepare() -> (Filter, Listener) {
    (Filter, Listener)
}

pub(in crate::process) fn is_available() -> bool {
    false
}

impl Filter {
    pub(in crate::process) fn install(self, _depth: Depth) -> Self {
        self
    }
}

impl Listener {
    pub(in crate::process) fn serve(self, _watch: &dyn Watch, _groups: &Groups) -> Option<Trace> {
        None
    }
}
