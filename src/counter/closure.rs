//! All the source files of one crate.

use std::collections::BTreeSet;

use super::outline::{Entry, Outline, Use};
use super::{links::Placed, path};

impl Outline<'_> {
    /// Every file that the crate with this root may be compiled from, under any `cfg`, whether or
    /// not it exists. The error names a file that brings in one from outside the workspace.
    pub fn sources_of(&self, root_file: &str) -> Result<BTreeSet<String>, String> {
        let Some(root) = self.roots.iter().position(|root| root.file == root_file) else {
            return Err(root_file.to_owned());
        };
        let placed = Placed::owning_its_folder(root_file.to_owned());
        let uses =
            self.reach(vec![Use { root, entry: Entry::Module, only_in_tests: false, placed }]);
        if uses.is_empty() {
            return Err("Cargo.toml".to_owned());
        }
        let mut files: BTreeSet<_> = uses.keys().cloned().collect();
        let mut has_computed_modules = false;
        for (file, shape) in self.shapes(&uses) {
            let stays_inside = |found: Vec<Use>| {
                !found.is_empty()
                    && found.iter().all(|it| self.sources.resolve(&it.placed.file).is_some())
            };
            for parent in &uses[file] {
                if !shape.links.iter().all(|link| stays_inside(self.follow(parent, &shape, link))) {
                    return Err(file.to_owned());
                }
            }
            let text = self.sources.read(file).unwrap_or_default();
            let is_computed = |start| memchr::memmem::find(&text, start).is_some();
            has_computed_modules |= [&b"mod $"[..], b"include!($"].into_iter().any(is_computed);
        }
        // Only expanding the macro would tell which files it names, so take all that it could.
        if has_computed_modules {
            let nearby = |file: &String| {
                file.ends_with(".rs") && path::is_under(file, path::folder(root_file))
            };
            files.extend(self.sources.paths().into_iter().filter(nearby));
        }
        Ok(files)
    }
}
