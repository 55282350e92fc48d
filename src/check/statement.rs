//! The formal statement of a proof: the sources of its target, which a cross-check signs (§2.6).
//!
//! It is found by reading alone, so that a reviewer builds and runs none of the code.

use std::collections::BTreeMap;

use crate::cargo::{Member, TestTarget, Workspace};
use crate::counter::{Outline, Sources};
use crate::diagnostic::nearest;
use crate::mapping::{Check, CheckKind, Target, marked_functions};
use crate::standard::Address;

/// What a proof or a Kani harness states.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Covers the proof's name, its features and environment, and every file below.
    pub address: Address,
    /// The target that holds it.
    pub target: Target,
    /// That target's root file.
    pub root_file: String,
    /// Every source file of that target, by path from the workspace root.
    pub files: BTreeMap<String, Vec<u8>>,
}

/// Why a proof has no statement.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unstated {
    /// Its sources were not found.
    #[error("{0}")]
    Missing(String),
    /// The mapping fits several proofs.
    #[error("{0}")]
    Ambiguous(String),
}

impl Statement {
    /// Absent for a check that is no proof. `base` is the folder of `harvest.toml`.
    pub fn of(
        check: &Check,
        workspace: &Workspace,
        base: &str,
        sources: &dyn Sources,
    ) -> Option<Result<Self, Unstated>> {
        let (CheckKind::Proof(name) | CheckKind::Kani(name)) = &check.kind else { return None };
        Some(locate(check, name, workspace, base, sources).and_then(|found| {
            let outline = Outline::new(sources, workspace.crate_roots());
            let paths = outline.sources_of(&found.root_file).map_err(|file| {
                Unstated::Missing(format!(
                    "{file} brings in a file from outside the workspace, which no cross-check would cover; move it inside"
                ))
            })?;
            let files = paths.into_iter().filter_map(|path| Some((sources.read(&path)?, path)));
            let files: BTreeMap<_, _> = files.map(|(content, path)| (path, content)).collect();
            let digests: BTreeMap<_, _> = files.iter().map(|(path, it)| (path, digest(it))).collect();
            let (build, means) = (&check.build, check.means());
            let settings = (&build.features, build.no_default_features, &check.env);
            let address = Address::of(&("statement 1", means, name, settings, digests));
            Ok(Self { address, target: found.target.clone(), root_file: found.root_file.clone(), files })
        }))
    }
}

/// The compiler takes no notice of a byte-order mark or of CRLF, so a checkout with them agrees.
fn digest(content: &[u8]) -> Address {
    match str::from_utf8(content) {
        Ok(text) => {
            Address::of_bytes(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").as_bytes())
        }
        Err(_) => Address::of_bytes(content),
    }
}

fn locate<'w>(
    check: &Check,
    name: &str,
    workspace: &'w Workspace,
    base: &str,
    sources: &dyn Sources,
) -> Result<&'w TestTarget, Unstated> {
    let is_kani = matches!(check.kind, CheckKind::Kani(_));
    let members = match &check.build.package {
        Some(package) => workspace.members.iter().filter(|it| it.name == *package).collect(),
        None => workspace.members_at(base),
    };
    let mut candidates: Vec<(&Member, &TestTarget)> = members
        .into_iter()
        .flat_map(|it| it.targets.iter().map(move |target| (it, target)))
        .collect();
    candidates.retain(|(_, found)| match (&found.target, &check.build.target) {
        (target, Some(named)) if target != named => false,
        (Target::Lib | Target::Bin(_), _) => is_kani,
        // Kani looks in tests only when it is told to.
        (Target::Test(_), named) => !is_kani || named.is_some(),
        (Target::Doc | Target::Example(_), _) => false,
    });
    if let [(_, only)] = candidates[..] {
        return Ok(only);
    }
    let read = |path: &str| String::from_utf8(sources.read(path)?).ok();
    let mut known = Vec::new();
    candidates.retain(|(_, found)| {
        let marked = marked_functions(&found.root_file, &read).unwrap_or_default();
        let before = known.len();
        known.extend(marked.into_iter().filter(|it| it.is_proof).map(|it| it.path));
        known[before..].iter().any(|path| path == name)
    });
    match candidates[..] {
        [(_, only)] => Ok(only),
        [] => {
            let nested =
                known.iter().map(String::as_str).find(|it| it.ends_with(&format!("::{name}")));
            let hint = match nested.or(nearest(name, known.iter().map(String::as_str))) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "if a macro makes it, set `package` and `target`".into(),
            };
            Err(Unstated::Missing(format!("there is no proof `{name}` in the source; {hint}")))
        }
        _ => {
            let places = candidates.iter().map(|(member, found)| {
                format!("\n  package = \"{}\", target = \"{}\"", member.name, found.target)
            });
            Err(Unstated::Ambiguous(format!(
                "{}: the proof `{name}` is in several targets; add one of these to the check:{}",
                check.place,
                places.collect::<String>()
            )))
        }
    }
}
