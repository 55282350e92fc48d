//! The `grep` rule: a pattern is present in some files, or absent from them.

use anyhow::Result;

use super::{Observation, Probe, Site, Verdict, files};
use crate::mapping::{GrepRule, Occurrence, Pattern};
use crate::standard::Exhibit;

/// How many matches of one file are quoted, and how many bytes of each one's line.
const QUOTED_MATCHES: usize = 5;
const QUOTED_BYTES: usize = 200;

impl Probe for GrepRule {
    fn observe(&self, site: &dyn Site) -> Result<Observation> {
        files::in_process(site, || {
            let (mut exhibits, mut matches, mut lacking) = (Vec::new(), Vec::new(), Vec::new());
            for path in files::all(site, &self.files)? {
                let bytes = files::read(site, &path)?;
                let lines = matching_lines(&self.pattern, &files::clean(&bytes));
                lacking.extend(lines.is_empty().then(|| format!("{path}: no match")));
                matches.extend(lines.iter().map(|(line, text)| format!("{path}:{line}: {text}")));
                exhibits.push(Exhibit::of_bytes(path, &bytes));
            }
            let (verdict, findings) = match self.expect {
                Occurrence::Nowhere if matches.is_empty() => (Verdict::Passed, lacking),
                Occurrence::Nowhere => (Verdict::Failed(None), matches),
                Occurrence::Somewhere if !matches.is_empty() => (Verdict::Passed, matches),
                Occurrence::InEach if lacking.is_empty() => (Verdict::Passed, matches),
                Occurrence::Somewhere | Occurrence::InEach => (Verdict::Failed(None), lacking),
            };
            let exhibits = files::condensed(exhibits);
            Ok(Observation { exhibits, ..Observation::new(verdict, files::shown(&findings)) })
        })
    }
}

/// The first lines on which a match starts, by number.
fn matching_lines(pattern: &Pattern, text: &[u8]) -> Vec<(usize, String)> {
    let quote = |found: regex::bytes::Match<'_>| {
        let before = &text[..found.start()];
        let rest = &text[memchr::memrchr(b'\n', before).map_or(0, |at| at + 1)..];
        let end = memchr::memchr(b'\n', rest).unwrap_or(rest.len()).min(QUOTED_BYTES);
        let number = 1 + memchr::memchr_iter(b'\n', before).count();
        (number, String::from_utf8_lossy(&rest[..end]).trim().to_owned())
    };
    let mut lines: Vec<_> =
        pattern.regex().find_iter(text).take(QUOTED_MATCHES).map(quote).collect();
    lines.dedup();
    lines
}
