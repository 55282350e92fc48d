//! What each compilation and each build script read, kept beside the outputs that it made.
//!
//! A run's compile-time inputs are found by following the outputs that it used back to these
//! records. They also make the cache safe by content, where cargo goes by modification times and
//! knows nothing of what a macro or a script read unannounced.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::process::{Accesses, Depth, Invocation, Trace};
use crate::standard::Input;
use crate::tree::{Place, Places, Slot, Spot, load_index, path_from, save_index};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Unit {
    inputs: BTreeSet<Input>,
    uses: BTreeSet<PathBuf>,
    /// The folder of its package, if that is a path package.
    package: Option<String>,
    is_script_run: bool,
    /// It wrote into the copy, which the next sync undoes, or an input was saved while it ran.
    is_single_use: bool,
    /// Other names under which cargo offers its output.
    aliases: Vec<PathBuf>,
}

/// The records of one target directory. A compilation is keyed by its output's folder and stem,
/// and a run of a build script by its `OUT_DIR`.
#[derive(Debug)]
pub struct Units {
    file: PathBuf,
    units: BTreeMap<PathBuf, Unit>,
    /// A build script of a path package may run that has no record to go by.
    expects_scripts: bool,
}

impl Units {
    /// Reads the records of a copy.
    pub fn load(slot: &Slot) -> Self {
        let file = slot.folder().join("units.json");
        let mut units: BTreeMap<PathBuf, Unit> = load_index(&file);
        if file.with_extension("building").exists() {
            units.retain(|_, unit| unit.package.is_none());
        }
        Self { file, expects_scripts: units.values().all(|unit| unit.package.is_none()), units }
    }

    /// Removes each output whose inputs differ in the copy as it now is, and all that was made from it.
    pub fn invalidate(&mut self, slot: &Slot) {
        let differs = |input: &Input| slot.input(&Spot::of(input)) != *input;
        let changed = |unit: &Unit| unit.is_single_use || unit.inputs.iter().any(differs);
        let mut pending: Vec<_> = self.units.iter().filter(|(_, unit)| changed(unit)).collect();
        let mut stale = BTreeSet::new();
        while let Some((key, unit)) = pending.pop() {
            if stale.insert(key.clone()) {
                // Cargo runs a script again when it has had to compile it again.
                pending.extend(self.units.iter().filter(|&(other, it)| {
                    let is_its_script = unit.is_script_run && unit.uses.contains(other);
                    it.uses.contains(key) || is_its_script && self.is_program(other)
                }));
            }
        }
        for key in stale {
            self.expects_scripts |= self.units.remove(&key).is_some_and(|unit| unit.is_script_run);
            let (output, stem) =
                (slot.target_dir().join(&key), key.file_name().unwrap_or_default().display());
            for name in [
                format!("{stem}"),
                format!("lib{stem}.rlib"),
                format!("lib{stem}.rmeta"),
                format!("lib{stem}.so"),
            ] {
                let _ = fs::remove_file(output.with_file_name(name));
            }
        }
    }

    fn is_program(&self, key: &Path) -> bool {
        self.units.get(key).is_some_and(|unit| !unit.aliases.is_empty())
    }

    /// How closely the next build is to be observed. A script may use `canonicalize` as its only
    /// look at a file, so links are followed the first time that it runs on given inputs.
    pub fn depth(&self) -> Depth {
        if self.expects_scripts || self.reaches_outside() {
            Depth::Full
        } else {
            Depth::WithoutLinks
        }
    }

    /// Whether a build looks beside the copy, where things appear only when they are seen to be asked for.
    pub fn reaches_outside(&self) -> bool {
        self.units.values().flat_map(|unit| &unit.inputs).any(|input| input.path.starts_with("../"))
    }

    /// Has the next builds observed in full, and tells whether that is a change.
    pub fn watch_closely(&mut self) -> bool {
        let was_light = self.depth() != Depth::Full;
        self.expects_scripts = true;
        was_light
    }

    /// Until [`Self::record`], the records on disk are marked as possibly behind the outputs.
    pub fn begin_build(&self) -> io::Result<()> {
        fs::write(self.file.with_extension("building"), "")
    }

    /// Takes in what a build was seen to do, and tells how each unit was made. Without a trace,
    /// nothing is known any more.
    pub fn record<'t>(
        &mut self,
        trace: Option<&'t Trace>,
        slot: &Slot,
    ) -> io::Result<Option<Vec<(PathBuf, &'t Invocation)>>> {
        let places = slot.places();
        let made = trace.and_then(|trace| {
            let mut made = Vec::new();
            for (invocation, accesses) in &trace.children {
                let key =
                    self.record_child(invocation, [accesses, &trace.accesses], slot, &places)?;
                made.extend(key.map(|key| (key, invocation)));
            }
            Some(made)
        });
        if made.is_none() {
            self.expects_scripts = true;
            self.units.retain(|_, unit| unit.package.is_none());
        }
        save_index(&self.file, &self.units)?;
        fs::remove_file(self.file.with_extension("building")).map(|()| made)
    }

    /// The key of the unit that the child made, if any. Absent when what it read is not known.
    fn record_child(
        &mut self,
        invocation: &Invocation,
        accesses: [&Accesses; 2],
        slot: &Slot,
        places: &Places,
    ) -> Option<Option<PathBuf>> {
        let output =
            |path: &str| Some(Path::new(path).strip_prefix(places.target_dir()).ok()?.to_owned());
        let script_output = invocation.variable("OUT_DIR").and_then(output);
        let mut unit = Unit::default();
        let key = match (
            invocation.values("--crate-name").next(),
            invocation.values("--out-dir").find_map(output),
            script_output,
        ) {
            (Some(name), Some(folder), script_output) => {
                unit.uses.extend(script_output);
                if invocation.values("--crate-type").any(|kind| kind == "bin") {
                    unit.aliases = vec![folder.join(name), folder.with_file_name(name)];
                }
                let suffix = invocation
                    .values("-C")
                    .find_map(|option| option.strip_prefix("extra-filename="));
                folder.join(format!("{name}{}", suffix.unwrap_or_default()))
            }
            // A test is given `OUT_DIR` as well.
            (None, _, Some(script_output))
                if invocation
                    .arguments
                    .first()
                    .and_then(|program| output(program.to_str()?))
                    .is_some() =>
            {
                unit.is_script_run = true;
                script_output
            }
            _ => return Some(None),
        };
        for accesses in accesses {
            let reads = places.reads(accesses)?;
            unit.inputs.extend(reads.spots.iter().map(|spot| slot.input(spot)));
            unit.uses.extend(reads.outputs.iter().flat_map(|output| self.makers(output)));
            unit.is_single_use |= !reads.spots.iter().all(|spot| slot.is_steady(spot));
            unit.is_single_use |=
                accesses.changed.iter().any(|path| matches!(places.of(path), Place::Copy(_)));
        }
        unit.uses.remove(&key);
        let manifest_dir = Path::new(invocation.variable("CARGO_MANIFEST_DIR").unwrap_or_default());
        unit.package = match places.of(manifest_dir) {
            Place::Copy(_) | Place::Neighbour(_) => Some(path_from(places.root(), manifest_dir)),
            Place::Original(inside) => Some(path_from(Path::new(""), inside)),
            Place::Outside => manifest_dir.to_str().map(str::to_owned),
            Place::Output(_) | Place::Fixed => None,
        };
        if unit.is_script_run && unit.package.is_some() && !self.expects_scripts {
            unit.inputs.extend(self.units.get(&key)?.inputs.iter().cloned());
        }
        // A compiler that read no source did its work out of sight, in some server.
        if unit.package.is_some() && !unit.is_script_run && unit.inputs.is_empty() {
            return None;
        }
        let leads_somewhere = unit.uses.iter().any(|used| self.units.contains_key(used));
        if unit.package.is_some()
            || !unit.inputs.is_empty()
            || !unit.aliases.is_empty()
            || leads_somewhere
        {
            self.units.insert(key.clone(), unit);
        }
        Some(Some(key))
    }

    /// The units that made an output, given by its path from the target directory.
    fn makers(&self, output: &Path) -> Vec<PathBuf> {
        let key = key_of(output);
        let stem = key.file_name().unwrap_or_default().to_string_lossy();
        let alias = key.with_file_name(stem.replace('-', "_"));
        let keys = [key.clone(), key.with_file_name("deps").join(&*stem)];
        let direct = keys
            .iter()
            .map(PathBuf::as_path)
            .chain(output.ancestors())
            .filter(|key| self.units.contains_key(*key));
        let direct: Vec<_> = direct.map(Path::to_owned).collect();
        if !direct.is_empty() || output.extension().is_some() {
            return direct;
        }
        self.units
            .iter()
            .filter(|(_, unit)| unit.aliases.contains(&alias))
            .map(|(key, _)| key.clone())
            .collect()
    }

    /// Whether no build of a path package is on record.
    pub fn knows_no_package(&self) -> bool {
        self.units.values().all(|unit| unit.package.is_none())
    }

    /// Whether this is the plain name under which cargo offers a program.
    pub fn offers(&self, output: &Path) -> bool {
        !self.units.contains_key(output)
            && self.makers(output).iter().any(|key| self.is_program(key))
    }

    /// Whether the making of this output was observed.
    pub fn knows(&self, output: &Path) -> bool {
        !self.makers(output).is_empty()
    }

    /// A name for the output of each unit on record.
    pub fn outputs(&self) -> BTreeSet<PathBuf> {
        self.units.keys().cloned().collect()
    }

    /// Everything that went into these outputs.
    pub fn sources_of<'p>(&self, outputs: impl IntoIterator<Item = &'p PathBuf>) -> BTreeSet<Spot> {
        let mut pending: Vec<_> =
            outputs.into_iter().flat_map(|output| self.makers(output)).collect();
        let (mut visited, mut spots) = (BTreeSet::new(), BTreeSet::new());
        while let Some(key) = pending.pop() {
            let Some(unit) = self.units.get(&key).filter(|_| visited.insert(key)) else { continue };
            pending.extend(unit.uses.iter().cloned());
            spots.extend(unit.inputs.iter().map(Spot::of));
            spots.extend(unit.package.iter().flat_map(|folder| read_by_cargo(folder)));
        }
        spots
    }

    /// What decides how cargo compiles the path packages on record.
    pub fn manifests(&self) -> BTreeSet<Spot> {
        // Whichever is there is named to the compiler.
        let readmes = |folder: &str| {
            ["README.md", "README.txt", "README"].map(|name| spot_at(&Path::new(folder).join(name)))
        };
        let folders = self.units.values().flat_map(|unit| &unit.package);
        folders.flat_map(|folder| read_by_cargo(folder).chain(readmes(folder))).collect()
    }

    /// Whether a build script read this file, which it may have taken as text.
    pub fn script_read(&self, path: &str) -> bool {
        let scripts = self.units.values().filter(|unit| unit.is_script_run);
        scripts.flat_map(|unit| &unit.inputs).any(|input| input.path == path)
    }
}

/// The key of the compilation that would have written this file.
pub(super) fn key_of(output: &Path) -> PathBuf {
    let stem = output.file_stem().unwrap_or_default().to_string_lossy();
    let library = stem.strip_prefix("lib").filter(|_| output.extension().is_some());
    output.with_file_name(library.unwrap_or(&stem))
}

/// A package's manifest, one above it to inherit from, and its build script if one appears.
fn read_by_cargo(folder: &str) -> impl Iterator<Item = Spot> {
    let above = Path::new(folder)
        .ancestors()
        .take_while(|above| !above.as_os_str().is_empty() || !folder.starts_with(".."));
    let files =
        above.map(|above| above.join("Cargo.toml")).chain([Path::new(folder).join("build.rs")]);
    files.map(|file| spot_at(&file))
}

fn spot_at(file: &Path) -> Spot {
    Spot::content(path_from(Path::new(""), file))
}
