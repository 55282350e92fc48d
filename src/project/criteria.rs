//! Joins the checks that criterion blocks declare to those of `harvest.toml`.

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::extract::Extracted;
use crate::mapping::{Config, link_evidence, repeated_checks};

/// A block's checks come first.
pub(super) fn add_to(config: &mut Config, extracted: &Extracted) -> Result<(), Diagnostics> {
    if extracted.criteria.is_empty() {
        return Ok(());
    }
    let criteria =
        extracted.clauses.iter().filter_map(|it| extracted.criteria.get(&it.clause.label));
    config.checks.splice(0..0, criteria.clone().flat_map(|it| it.checks.iter().cloned()));
    config.drafts.splice(0..0, criteria.flat_map(|it| it.drafts.iter().cloned()));
    refuse(repeated_checks(&config.checks), config, extracted)
}

/// Points each judge at the checks that it is shown, once every check is known.
pub(super) fn link_judges(config: &mut Config, extracted: &Extracted) -> Result<(), Diagnostics> {
    refuse(link_evidence(&mut config.checks), config, extracted)
}

fn refuse(
    problems: Vec<Diagnostic>,
    config: &Config,
    extracted: &Extracted,
) -> Result<(), Diagnostics> {
    Diagnostics::new(extracted.sources.iter().chain([&config.source]).cloned(), problems).or_ok(())
}
