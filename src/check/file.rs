//! The `file` rule: a file exists, or does not.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Observation, Probe, Site, Verdict, files};
use crate::mapping::FileRule;
use crate::standard::Exhibit;

impl Probe for FileRule {
    fn observe(&self, site: &dyn Site) -> Result<Observation> {
        files::in_process(site, || {
            let (mut found, mut missing) = (BTreeSet::new(), Vec::new());
            for path in &self.files.paths {
                let mut matches = files::matching(site, path, &self.files.exclude)?;
                missing.extend(matches.is_empty().then(|| format!("there is no file `{path}`")));
                found.append(&mut matches);
            }
            // A file too large to read exists all the same, and the footprint holds its hash.
            let exhibit = |path: &String| {
                files::read(site, path).map(|bytes| Exhibit::of_bytes(path, &bytes))
            };
            let exhibits = files::condensed(found.iter().flat_map(exhibit).collect());
            let present: Vec<_> = found.iter().map(|path| format!("`{path}` exists")).collect();
            let (wrong, right) = if self.absent { (present, missing) } else { (missing, present) };
            let (verdict, findings) = match wrong.is_empty() {
                true => (Verdict::Passed, right),
                false => (Verdict::Failed(None), wrong),
            };
            Ok(Observation { exhibits, ..Observation::new(verdict, files::shown(&findings)) })
        })
    }
}
