//! What is known of a workspace's source without compiling it: each file's shape, and who uses the file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::Sources;
use super::edit::Splice;
use super::items::{self, Function};
use super::links::{Link, Placed, Target, links};
use super::regions::Regions;
use super::tokens::Tokens;

/// What a crate is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// A library.
    Lib,
    /// A program.
    Bin,
    /// An integration test.
    Test,
    /// An example.
    Example,
    /// A benchmark.
    Bench,
    /// A build script, a procedural macro, or a library that one of these depends on.
    BuildTime,
}

/// The root file of one crate.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CrateRoot {
    /// The file.
    pub file: String,
    /// The folder of its package; empty at the workspace root.
    pub package_dir: String,
    /// What the crate is for.
    pub role: Role,
}

/// The shape of one source text.
#[derive(Default)]
pub(super) struct Shape {
    pub regions: Regions,
    pub functions: Vec<Arc<Function>>,
    pub links: Vec<Link>,
    pub well_formed: bool,
}

impl Shape {
    pub fn new(source: &[u8]) -> Self {
        let tokens = Tokens::new(source);
        Self {
            regions: Regions::new(&tokens),
            functions: items::functions(&tokens).into_iter().map(Arc::new).collect(),
            links: links(&tokens),
            well_formed: tokens.well_formed,
        }
    }

    pub fn function_at(&self, offset: usize) -> Option<&Arc<Function>> {
        innermost(&self.functions, offset)
    }

    /// The function whose body holds all of `splices`.
    pub fn function_holding(&self, splices: &[Splice]) -> Option<&Arc<Function>> {
        let function = self.function_at(splices.first()?.start)?;
        splices.iter().all(|splice| splice.lies_in(&function.body)).then_some(function)
    }
}

fn innermost(functions: &[Arc<Function>], offset: usize) -> Option<&Arc<Function>> {
    let started = functions.partition_point(|function| function.body.start <= offset);
    let function = functions[..started].last().filter(|function| offset <= function.body.end)?;
    innermost(&function.nested, offset).or(Some(function))
}

/// How a file enters a crate.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Entry {
    Module,
    /// As a module that an attribute macro may rewrite, or through `include!`.
    Indirect,
    Data,
    /// As data within a doc attribute.
    Documentation,
}

/// One way in which a crate uses a file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Use {
    /// An index into the outline's roots.
    pub root: usize,
    pub entry: Entry,
    /// The way there leads through code that is compiled only for tests.
    pub only_in_tests: bool,
    pub placed: Placed,
}

/// Everything that the crate roots reach.
#[derive(Default)]
pub(super) struct Graph {
    /// By real path.
    pub uses: BTreeMap<String, BTreeSet<Use>>,
    /// The macros that the workspace defines outside its tests.
    pub macros: BTreeSet<String>,
    /// The macros whose expansion holds a test.
    pub declaring_tests: BTreeSet<String>,
}

/// Answers questions about edits. Files are outlined on the first question, and their text is not kept.
pub struct Outline<'s> {
    pub(super) sources: &'s dyn Sources,
    pub(super) roots: Vec<CrateRoot>,
    shapes: Mutex<BTreeMap<String, Option<Arc<Shape>>>>,
    graph: OnceLock<Graph>,
    /// The digest behind each arm number given out.
    pub(super) numbers: Mutex<BTreeMap<u32, [u8; 32]>>,
}

/// Every value behind these locks is whole between statements, so a panic elsewhere spoils nothing.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn covers(regions: &[Range<usize>], offset: usize) -> bool {
    regions.iter().any(|region| region.contains(&offset))
}

impl<'s> Outline<'s> {
    /// An outline of the crates with these roots. A file may be listed once for each of its roles.
    pub fn new(sources: &'s dyn Sources, roots: Vec<CrateRoot>) -> Self {
        Self {
            sources,
            roots,
            shapes: Mutex::default(),
            graph: OnceLock::new(),
            numbers: Mutex::default(),
        }
    }

    pub(super) fn shape(&self, file: &str) -> Option<Arc<Shape>> {
        let mut shapes = lock(&self.shapes);
        let read = || self.sources.read(file).map(|source| Arc::new(Shape::new(&source)));
        shapes.entry(file.to_owned()).or_insert_with(read).clone()
    }

    pub(super) fn uses(&self, file: &str) -> impl Iterator<Item = (&Use, &CrateRoot)> + Clone {
        self.graph().uses.get(file).into_iter().flatten().map(|it| (it, &self.roots[it.root]))
    }

    pub(super) fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| {
            let roots = self.roots.iter().enumerate().map(|(root, it)| Use {
                root,
                entry: Entry::Module,
                only_in_tests: false,
                placed: Placed::owning_its_folder(it.file.clone()),
            });
            let uses = self.reach(roots.collect());
            let macros =
                self.shapes(&uses).flat_map(|(_, shape)| shape.regions.product_macros()).collect();
            Graph { macros, declaring_tests: self.macros_declaring_tests(&uses), uses }
        })
    }

    /// The files in `pending` and all that they bring in.
    pub(super) fn reach(&self, mut pending: Vec<Use>) -> BTreeMap<String, BTreeSet<Use>> {
        /// Symlinked folders can make a module its own descendant, under ever longer paths.
        const MAX_PATH_BYTES: usize = 1024;
        let mut uses: BTreeMap<String, BTreeSet<Use>> = BTreeMap::new();
        while let Some(next) = pending.pop() {
            let real = self
                .sources
                .resolve(&next.placed.file)
                .filter(|_| next.placed.file.len() < MAX_PATH_BYTES);
            let Some(real) = real else { continue };
            // A missing file is noted too: an edit may create it.
            let is_new = uses.entry(real.clone()).or_default().insert(next.clone());
            if !is_new || next.entry >= Entry::Data {
                continue;
            }
            let Some(shape) = self.shape(&real) else { continue };
            pending.extend(shape.links.iter().flat_map(|link| self.follow(&next, &shape, link)));
        }
        uses
    }

    /// The uses that `link`, in a file of this `shape`, adds to the use of that file.
    pub(super) fn follow(&self, parent: &Use, shape: &Shape, link: &Link) -> Vec<Use> {
        let entry = match link.target {
            Target::Data(_) if covers(&shape.regions.docs, link.at) => Entry::Documentation,
            Target::Data(_) => Entry::Data,
            Target::Code(_) => Entry::Indirect,
            _ if link.under_attribute_macro => Entry::Indirect,
            _ => Entry::Module,
        };
        let only_in_tests = parent.only_in_tests || covers(&shape.regions.tests, link.at);
        let candidates =
            link.target.candidates(&parent.placed, &self.roots[parent.root].package_dir);
        candidates
            .into_iter()
            .map(|placed| Use { root: parent.root, entry, only_in_tests, placed })
            .collect()
    }

    /// The shapes of the source files among `uses`.
    pub(super) fn shapes<'a>(
        &'a self,
        uses: &'a BTreeMap<String, BTreeSet<Use>>,
    ) -> impl Iterator<Item = (&'a str, Arc<Shape>)> {
        let code = uses.iter().filter(|(_, uses)| uses.iter().any(|it| it.entry < Entry::Data));
        code.filter_map(|(file, _)| Some((file.as_str(), self.shape(file)?)))
    }

    fn macros_declaring_tests(&self, uses: &BTreeMap<String, BTreeSet<Use>>) -> BTreeSet<String> {
        let mut callers: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let mut pending = Vec::new();
        for (_, shape) in self.shapes(uses) {
            let Regions { tests, calls, macros, .. } = &shape.regions;
            for (name, bytes) in macros {
                let first_test = tests.get(tests.partition_point(|test| test.start <= bytes.start));
                if first_test.is_some_and(|test| test.start < bytes.end) {
                    pending.push(name.clone());
                }
                let later = &calls[calls.partition_point(|(_, call)| call.start < bytes.start)..];
                for (called, _) in later.iter().take_while(|(_, call)| call.start < bytes.end) {
                    callers.entry(called.clone()).or_default().push(name.clone());
                }
            }
        }
        let mut declaring = BTreeSet::new();
        while let Some(name) = pending.pop() {
            pending.extend(callers.remove(&name).unwrap_or_default());
            declaring.insert(name);
        }
        declaring
    }
}
