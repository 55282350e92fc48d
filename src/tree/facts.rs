//! What is true of a path in a snapshot, and the artifact state that follows.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::PoisonError;

use super::digest::Stamp;
use super::plan::Wanted;
use super::snapshot::{Entry, Snapshot, slashed};
use crate::standard::{Address, Fact, Footprint, Input, State};

/// What a process asked about a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Question {
    /// What is there, following links.
    Content,
    /// Which names a directory holds.
    Listing,
    /// Where a link points.
    Link,
    /// Anything inside `.git`, which two checkouts of one commit do not share byte for byte.
    Commit,
}

/// A question about a path, whose answer is an input.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    /// As in [`Input::path`].
    pub path: String,
    /// What was asked.
    pub question: Question,
    /// It was reached in the user's own tree rather than in a copy.
    pub in_place: bool,
}

impl Spot {
    /// The content at a path from the root.
    pub fn content(path: impl Into<String>) -> Self {
        Self { path: path.into(), question: Question::Content, in_place: false }
    }

    /// The question that `input` answers.
    pub fn of(input: &Input) -> Self {
        let question = match input.fact {
            Fact::Listing(_) => Question::Listing,
            Fact::Link(_) => Question::Link,
            Fact::Commit(_) => Question::Commit,
            Fact::File(_) | Fact::Executable(_) | Fact::Directory | Fact::Missing => {
                Question::Content
            }
        };
        Self { path: input.path.clone(), question, in_place: false }
    }
}

/// Nobody can say which version of this input a run saw.
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{0}` changed during the harvest; harvest again")]
pub struct Unsteady(String);

impl Snapshot {
    /// The state, taking in whatever these footprints name. With `whole`, for evidence whose
    /// reads were not observed, it takes in every git-ignored file too.
    pub fn state<'a>(
        &self,
        footprints: impl IntoIterator<Item = &'a Footprint>,
        whole: bool,
    ) -> State {
        let mut state = State { checkout: self.checkout.clone(), ..State::default() };
        let inputs = footprints.into_iter().flat_map(|footprint| &footprint.inputs);
        let beyond: HashSet<_> =
            inputs.filter(|input| !self.checkout.contains(input)).map(Spot::of).collect();
        for input in beyond
            .iter()
            .map(|spot| self.input(spot))
            .filter(|input| !self.checkout.contains(input))
        {
            if self.is_implied(&input) { &mut state.implied } else { &mut state.extra }
                .insert(input);
        }
        if whole {
            state.extra.extend(self.unobserved_inputs());
        }
        state
    }

    /// The address of the state that a run with these inputs saw.
    pub fn address_with<'a>(&self, inputs: impl IntoIterator<Item = &'a Input>) -> Address {
        let extra = inputs
            .into_iter()
            .filter(|input| !self.checkout.contains(input) && !self.is_implied(input));
        State::address_of(self.checkout_address, &extra.cloned().collect())
    }

    /// The address of the state that a run saw whose reads were not observed.
    pub fn whole_address(&self) -> Result<Address, Unsteady> {
        let inputs = self.unobserved_inputs();
        inputs.iter().try_for_each(|input| self.check_steady(&Spot::of(input)))?;
        Ok(State::address_of(self.checkout_address, &inputs))
    }

    /// The answer to a question, as of the snapshot where it knows and as of now elsewhere.
    pub fn input(&self, spot: &Spot) -> Input {
        let fact = self.frozen(spot).unwrap_or_else(|| self.live(spot));
        Input { path: spot.path.clone(), fact }
    }

    /// Whether every copy holds what the walk saw.
    pub fn check_copies(&self) -> Result<(), Unsteady> {
        let moved = self.moved.lock().unwrap_or_else(PoisonError::into_inner);
        moved.first().map_or(Ok(()), |path| Err(Unsteady(slashed(path))))
    }

    /// Whether every run of this harvest got the answer that [`Self::input`] gave before this call.
    pub fn check_steady(&self, spot: &Spot) -> Result<(), Unsteady> {
        let moved = match self.frozen(spot) {
            Some(fact) if spot.in_place => fact != self.live(spot) || self.written_since(spot),
            Some(_) => self
                .moved
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .contains(Path::new(&spot.path)),
            None => self.written_since(spot),
        };
        if moved { Err(Unsteady(spot.path.clone())) } else { Ok(()) }
    }

    fn written_since(&self, spot: &Spot) -> bool {
        let path = self.root().join(&spot.path);
        match fs::metadata(&path) {
            Ok(metadata)
                if metadata.is_file() || spot.question == Question::Listing && !spot.in_place =>
            {
                spot.question != Question::Commit && Stamp::of(&metadata).changed_since(self.taken)
            }
            Ok(_) => false,
            Err(_) => self
                .plan()
                .wanted
                .get(Path::new(&spot.path))
                .is_some_and(|w| !matches!(w, Wanted::Link(_))),
        }
    }

    /// Absent where the walk did not look: behind links, in git-ignored folders, and outside.
    fn frozen(&self, spot: &Spot) -> Option<Fact> {
        let path = Path::new(&spot.path);
        match (self.entries.get(path), spot.question) {
            (_, Question::Commit)
            | (Some(Entry::Link(_)), Question::Content | Question::Listing) => None,
            (Some(entry), _) => Some(fact_of(entry, spot.question)),
            (None, _) => {
                let (folder, entry) =
                    path.ancestors().find_map(|folder| self.entries.get_key_value(folder))?;
                let Entry::Directory(names, _) = entry else { return None };
                let std::path::Component::Normal(name) =
                    path.strip_prefix(folder).ok()?.components().next()?
                else {
                    return None;
                };
                let hidden = || self.layout.hides(&self.root().join(folder).join(name));
                (names.binary_search(&name.to_owned()).is_err() && !hidden())
                    .then_some(Fact::Missing)
            }
        }
    }

    fn live(&self, spot: &Spot) -> Fact {
        let path = self.root().join(&spot.path);
        let metadata = match spot.question {
            Question::Commit => return head_commit(path.parent().unwrap_or(&path)),
            Question::Link => fs::symlink_metadata(&path),
            Question::Content | Question::Listing => fs::metadata(&path),
        };
        match metadata {
            Ok(metadata) if metadata.is_dir() && spot.question != Question::Listing => {
                Fact::Directory
            }
            // A footprint from elsewhere may name any path, and the kernel's files have no end.
            Ok(metadata)
                if dunce::canonicalize(&path).is_ok_and(|real| {
                    !self.layout.secrets.contains(&real) && !real.starts_with("/proc")
                }) =>
            {
                let entry = Entry::read(&path, &self.layout, &self.digests, &metadata);
                entry.ok().flatten().map_or(Fact::Missing, |entry| fact_of(&entry, spot.question))
            }
            _ => Fact::Missing,
        }
    }

    /// Whether the checkout's parts alone decide this fact, or it is the lack of a part.
    fn is_implied(&self, input: &Input) -> bool {
        let path = Path::new(&input.path);
        let is_checked_out = |path: &Path| {
            self.checked_out.contains(path)
                || self.entries.get(path).is_some_and(|entry| entry.fact().is_some())
        };
        match (input.fact, self.entries.get(path)) {
            (Fact::Missing, _) => true,
            (Fact::Directory, _) => self.checked_out.contains(path),
            (Fact::Listing(_), Some(Entry::Directory(names, _))) => {
                self.checked_out.contains(path)
                    && names.iter().all(|name| is_checked_out(&path.join(name)))
            }
            _ => false,
        }
    }

    /// All that a run could have read in the workspace beyond the checkout, and what lies behind
    /// its links and its path dependencies.
    fn unobserved_inputs(&self) -> BTreeSet<Input> {
        let own = self.layout.own_files.iter().flat_map(|path| path.strip_prefix(self.root()));
        let mut pending: Vec<PathBuf> = own.map(Path::to_owned).collect();
        pending.extend(self.ignored());
        pending.extend(
            self.entries
                .iter()
                .filter(|(_, entry)| matches!(entry, Entry::Link(_)))
                .map(|(path, _)| path.clone()),
        );
        pending.extend(
            self.layout
                .outside_packages
                .iter()
                .map(|folder| super::places::relative_to(folder, self.root())),
        );
        let mut visited: HashSet<PathBuf> = HashSet::from([self.root().into()]);
        let mut inputs = BTreeSet::new();
        pending.sort();
        while let Some(path) = pending.pop() {
            let absolute = self.root().join(&path);
            if !absolute.is_dir() {
                inputs.insert(self.input(&Spot::content(slashed(&path))));
            } else if !absolute.join("CACHEDIR.TAG").exists()
                && dunce::canonicalize(&absolute).is_ok_and(|real| visited.insert(real))
            {
                let names = super::snapshot::names_in(&absolute, &self.layout).unwrap_or_default();
                pending.extend(names.iter().map(|name| path.join(name)));
            }
        }
        inputs.retain(|input| input.fact != Fact::Missing && !self.checkout.contains(input));
        inputs
    }

    /// The topmost git-ignored paths.
    pub(super) fn ignored(&self) -> impl Iterator<Item = PathBuf> {
        let folders = self.entries.iter().filter_map(|(path, entry)| match entry {
            Entry::Directory(names, _) => Some(names.iter().map(|name| path.join(name))),
            Entry::File { .. } | Entry::Link(_) => None,
        });
        folders.flatten().filter(|path| !self.entries.contains_key(path))
    }
}

fn fact_of(entry: &Entry, question: Question) -> Fact {
    match entry {
        &Entry::Directory(_, listing) if question == Question::Listing => Fact::Listing(listing),
        _ => entry.fact().unwrap_or(Fact::Directory),
    }
}

fn head_commit(folder: &Path) -> Fact {
    let head = Command::new("git").args(["rev-parse", "HEAD"]).current_dir(folder).output();
    Fact::Commit(Address::of_bytes(&head.map(|output| output.stdout).unwrap_or_default()))
}
