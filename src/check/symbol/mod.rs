//! The `symbol` rule: a module exports an item, as a parser of its language sees it.

mod items;
mod rust;
#[cfg(feature = "typescript")]
mod typescript;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::thread;

use anyhow::Result;

use super::{Observation, Probe, Site, Verdict, files};
use crate::mapping::SymbolRule;
use crate::standard::Exhibit;

/// Parsers recurse as deep as the source nests.
const PARSER_STACK: usize = 256 << 20;

/// Why a module's exports are not known.
enum Doubt {
    /// A source does not parse.
    Syntax(String),
    /// Anything else.
    Unknown(String),
}

/// Whether the item is exported.
type Answer = Result<bool, Doubt>;

/// The files that were read, with their exhibits.
struct Sources<'a> {
    site: &'a dyn Site,
    read: RefCell<BTreeMap<String, Exhibit>>,
}

impl Sources<'_> {
    fn exists(&self, path: &str) -> bool {
        files::locate(self.site, path, false).is_ok_and(|file| file.is_file())
    }

    fn text(&self, path: &str) -> Result<String, Doubt> {
        let bytes = files::read(self.site, path).map_err(Doubt::Unknown)?;
        self.read.borrow_mut().insert(path.into(), Exhibit::of_bytes(path, &bytes));
        String::from_utf8(files::clean(&bytes))
            .map_err(|_| Doubt::Syntax(format!("`{path}` is not UTF-8")))
    }
}

/// Any yes, or else the first doubt, or else no.
fn any(answers: impl IntoIterator<Item = Answer>) -> Answer {
    let mut doubt = None;
    for answer in answers {
        match answer {
            Ok(true) => return Ok(true),
            Ok(false) => {}
            Err(new) => drop(doubt.get_or_insert(new)),
        }
    }
    doubt.map_or(Ok(false), Err)
}

/// The folder of a path, with its final slash.
fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

impl Probe for SymbolRule {
    fn observe(&self, site: &dyn Site) -> Result<Observation> {
        files::in_process(site, || {
            thread::scope(|scope| {
                let parser = thread::Builder::new().stack_size(PARSER_STACK);
                let parser = parser.spawn_scoped(scope, || self.look(site));
                let parser = parser.map_err(|error| format!("its parser cannot start: {error}"))?;
                parser.join().map_err(|_| "its parser crashed".into())
            })
        })
    }
}

impl SymbolRule {
    fn look(&self, site: &dyn Site) -> Observation {
        let sources = Sources { site, read: RefCell::default() };
        let answer = match () {
            #[cfg(feature = "typescript")]
            () if !self.path.ends_with(".rs") => typescript::exports(&sources, self),
            () => rust::exports(&sources, self),
        };
        let (verdict, output) = match answer {
            Ok(exported) => {
                let verb = if exported { "exports" } else { "does not export" };
                let verdict =
                    if exported == self.absent { Verdict::Failed(None) } else { Verdict::Passed };
                (verdict, format!("`{}` {verb} `{}`", self.path, self.item()))
            }
            Err(Doubt::Syntax(error)) => (Verdict::Unbuildable, error),
            Err(Doubt::Unknown(why)) => (Verdict::NotRun(why), String::new()),
        };
        let exhibits = files::condensed(sources.read.into_inner().into_values().collect());
        Observation { exhibits, ..Observation::new(verdict, output) }
    }
}
