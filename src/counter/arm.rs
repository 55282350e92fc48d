//! Decides whether an edit can be one arm of a switch in the function that it changes.

use std::ops::Range;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::Edit;
use super::body::{self, MacroChanges};
use super::edit::{Splice, spliced};
use super::items::Function;
use super::outline::{Entry, Outline, Role, lock};
use super::part::{Fit, Part};

/// Why an edit has to be built by itself.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NeedsRebuild {
    /// More than one file changes, or one comes or goes.
    #[error("it changes several files, or adds or removes one")]
    Files,
    /// No library, program or example has the file as a module.
    #[error("its file is not a module of a library, program or example")]
    NotAModule,
    /// The file is compiled into a build script or a procedural macro.
    #[error("its file also runs at build time")]
    BuildTime,
    /// Some source includes the file, as code or as data.
    #[error("its file is included in other source, or read by a macro")]
    Included,
    /// It changes a signature, an item, a macro or several functions.
    #[error("it does not stay within the body of one ordinary function")]
    OutsideABody,
    /// The edited body is not a block of its own.
    #[error("the edited body does not parse as a block")]
    NotABlock,
    /// Only on Unix can a switch stand in one.
    #[error("the function is `const`")]
    Constant,
    /// The function's return type is inferred from its body.
    #[error("the function returns `impl Trait`")]
    OpaqueReturn,
    /// The named attribute may rewrite the function.
    #[error("`#[{0}]` may rewrite the function")]
    AttributeMacro(String),
    /// The body holds or gains something that acts from outside it.
    #[error("the body holds {0}")]
    HoldsItem(String),
}

/// An edit to one function's body that a switch can select at run time.
#[derive(Clone, Debug)]
pub struct Arm {
    number: u32,
    pub(super) file: String,
    pub(super) function: Arc<Function>,
    pub(super) splices: Vec<Splice>,
    pub(super) macros: MacroChanges,
    /// What it replaces, if that is less than the whole body.
    fit: Option<Fit>,
}

impl Arm {
    /// What selects this arm: never zero, the same on every run, and unique within an outline.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// Whether a test that passes under this arm would pass under the literal edit too. If not, only a
    /// rebuild can say that the edit survived.
    pub fn survival_is_faithful(&self) -> bool {
        // A test can sense the size or the auto traits of a hidden type, which all arms share.
        !self.macros.in_a_statement && !self.function.hides_its_type
    }

    /// The bytes of the original that it stands for.
    pub(super) fn replaced(&self) -> &Range<usize> {
        self.part().map_or(&self.function.body, |part| &part.bytes)
    }

    pub(super) fn part(&self) -> Option<&Part> {
        self.fit.as_ref().map(|fit| &fit.part)
    }

    /// Takes a copy of the whole body if it could cause an error outside its part, and tells whether it did.
    pub fn widen(&mut self) -> bool {
        self.fit.take_if(|fit| !fit.keeps_skeleton).is_some()
    }

    pub(super) fn edited(&self, source: &[u8]) -> Vec<u8> {
        spliced(source, self.replaced().clone(), &self.splices)
    }
}

impl Outline<'_> {
    /// The arm that stands for `edit`, or why there is none.
    pub fn arm(&self, edit: &Edit) -> Result<Arm, NeedsRebuild> {
        let only = edit.changes.first_key_value().filter(|_| edit.changes.len() == 1);
        let (file, change) = only.ok_or(NeedsRebuild::Files)?;
        let splices = change.in_place(file).ok_or(NeedsRebuild::Files)?;
        self.check_weavable(file)?;
        let (shape, source) =
            self.shape(file).zip(self.sources.read(file)).ok_or(NeedsRebuild::NotAModule)?;
        let function = shape.function_holding(splices).ok_or(NeedsRebuild::OutsideABody)?;
        if let Some(name) = &function.attribute_macro {
            return Err(NeedsRebuild::AttributeMacro(name.clone()));
        }
        if function.is_const && !cfg!(unix) {
            return Err(NeedsRebuild::Constant);
        }

        let [original, edited] =
            [&[], splices].map(|splices| spliced(&source, function.body.clone(), splices));
        let macros = body::compare(&original, &edited, |name| self.graph().macros.contains(name))?;
        let keeps_macros = !macros.added && !macros.removed;
        let fit = keeps_macros.then(|| function.part_for(&source, splices)).flatten();
        let can_forward = function.forwarding.is_some() && keeps_macros;
        if function.hides_its_type && fit.is_none() && !can_forward {
            return Err(NeedsRebuild::OpaqueReturn);
        }
        let number = self.number(file, function, &edited);
        Ok(Arm {
            number,
            file: file.clone(),
            function: Arc::clone(function),
            splices: splices.to_vec(),
            macros,
            fit,
        })
    }

    pub(super) fn check_weavable(&self, file: &str) -> Result<(), NeedsRebuild> {
        let uses = self.uses(file);
        if uses.clone().any(|(_, root)| root.role == Role::BuildTime) {
            Err(NeedsRebuild::BuildTime)
        } else if uses.clone().any(|(it, _)| it.entry != Entry::Module) {
            Err(NeedsRebuild::Included)
        } else if uses
            .clone()
            .any(|(_, root)| matches!(root.role, Role::Lib | Role::Bin | Role::Example))
        {
            Ok(())
        } else {
            Err(NeedsRebuild::NotAModule)
        }
    }

    /// Derived from content, not from offsets, so that an edit elsewhere leaves the woven function as it was.
    fn number(&self, file: &str, function: &Function, edited: &[u8]) -> u32 {
        let named =
            [file, function.owner.as_deref().unwrap_or_default(), &function.name].join("\0");
        let content = Sha256::new().chain_update(named).chain_update([0]).chain_update(edited);
        let [a, b, c, d, ..]: [u8; 32] = content.clone().finalize().into();
        // Namesakes with equal bodies, in two impls of one type, differ only in their place.
        let identity = content.chain_update(function.body.start.to_le_bytes()).finalize().into();
        let mut numbers = lock(&self.numbers);
        let mut number = u32::from_le_bytes([a, b, c, d]);
        while matches!(number, 0 | super::runtime::UNREAD)
            || *numbers.entry(number).or_insert(identity) != identity
        {
            number = number.wrapping_add(1);
        }
        number
    }
}
