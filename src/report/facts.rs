//! What every format says, worded once. The text is not yet escaped for any of them.

use std::collections::BTreeMap;

use super::text::{self, count};
use super::{Answer, CheckResult, ClauseResult, Origin, Publication, Report, advice};
use crate::standard::{
    Attestation, CounterRun, Energy, Grade, PARTS_PER_MILLION, PublicKey, Scope, SetAsideReason,
};

/// A heading and what stands under it.
pub(super) type Fact = (&'static str, String);

pub(super) fn conformance(report: &Report) -> &'static str {
    if report.conformant { "Conformant" } else { "Not conformant" }
}

/// Such as `E3 falsifiable, A1 independent`.
pub(super) fn grade(grade: Option<Grade>, attestation: Option<Attestation>) -> String {
    let grade = grade.map_or("no grade".to_owned(), |grade| format!("{grade} {}", grade.name()));
    attestation.map_or(grade.clone(), |level| format!("{grade}, {level} {}", level.name()))
}

/// What narrows a specification, in a few words each.
pub(super) fn narrowing(Scope { sections, levels, exclusions }: &Scope) -> Vec<String> {
    let selections = [("sections", sections), ("levels", levels)].into_iter();
    let mut parts: Vec<_> = selections
        .filter(|(_, only)| !only.is_empty())
        .map(|(noun, only)| format!("only {noun} {}", only.join(", ")))
        .collect();
    parts.extend(
        (!exclusions.is_empty()).then(|| format!("{} excluded", count(exclusions.len(), "clause"))),
    );
    parts
}

/// The verdict in one line. A grade is never given without its scope.
pub(super) fn headline(report: &Report) -> String {
    let mut parts = vec![grade(report.grade, report.attestation)];
    parts.extend(narrowing(&report.scope));
    let (verdict, bar) = (conformance(report), report.bar);
    format!("{verdict}: {} (the bar is {} {})", parts.join(", "), bar.grade, bar.attestation)
}

/// How many clauses are in order, and how many gave each answer.
pub(super) fn tally(report: &Report) -> String {
    let in_order = report.clauses.iter().filter(|clause| clause.passed).count();
    let [fail, unverifiable, pass] = Answer::ALL
        .map(|answer| report.clauses.iter().filter(|it| it.verdict == Some(answer)).count());
    let all = count(report.clauses.len(), "clause");
    format!("{in_order} of {all} in order; {pass} pass, {fail} fail, {unverifiable} unverifiable")
}

/// Such as `pass`, or `pass, but falls short` where the checks passed and that is not enough.
pub(super) fn answer(clause: &ClauseResult) -> String {
    match clause.verdict {
        Some(Answer::Pass) if !clause.passed => "pass, but falls short".to_owned(),
        Some(answer) => answer.to_string(),
        None => "not owed".to_owned(),
    }
}

/// A clause's grade, or its kind if it can have none.
pub(super) fn rung(clause: &ClauseResult) -> String {
    match clause.kind.is_owed() {
        true => grade(clause.grade, clause.attestation),
        false => clause.kind.to_string(),
    }
}

/// The clauses, with those that need attention first and the weakest of them foremost.
pub(super) fn weakest_first(report: &Report) -> Vec<&ClauseResult> {
    let mut clauses: Vec<_> = report.clauses.iter().collect();
    clauses.sort_by_key(|it| (it.passed, !it.kind.is_owed(), it.verdict, it.grade));
    clauses
}

/// What is known of a check besides its outcome, its output and its counter-artifacts.
pub(super) fn of_check(check: &CheckResult) -> Vec<Fact> {
    let mut facts = Vec::new();
    facts.extend(check.reason.clone().map(|reason| ("Reason", reason)));
    facts.extend(check.target.clone().map(|target| ("Target", target)));
    facts.extend(check.anchor.map(|anchor| ("Anchor", anchor.to_string())));
    if let Some(proof) = &check.proof {
        let size = proof.domain_size.map(|size| format!("{size} values"));
        let domain = proof.domain.iter().map(|domain| format!("`{domain}`")).chain(size);
        facts.push(("Domain", domain.collect::<Vec<_>>().join(", ")));
        let covers = proof.covers.iter();
        facts.extend(covers.map(|cover| ("Cover", format!("`{}`: {}", cover.name, cover.state))));
        facts.extend(proof.covers.is_empty().then(|| ("Cover", "none declared".to_owned())));
        let reader = proof.cross_check.as_ref().map(|signed| format!("by {}", signed.author));
        facts.push(("Cross-check", reader.unwrap_or_else(|| "none".to_owned())));
    }
    if let Some(model) = &check.model {
        let confidence = percent(model.confidence_ppm);
        facts.push(("Model", format!("{}, with a stated confidence of {confidence}", model.name)));
        facts.extend(model.reason.clone().map(|reason| ("Its reason", reason)));
    }
    facts.extend(check.exhibits.iter().map(|exhibit| {
        ("Examined", format!("`{}`, {} bytes, {}", exhibit.name, exhibit.size, exhibit.digest))
    }));
    facts.extend(check.toolchain.clone().map(|toolchain| ("Toolchain", toolchain)));
    facts.retain(|(_, text)| !text.is_empty());
    facts
}

/// What qualifies a counter-artifact's outcome.
pub(super) fn of_counter(counter: &CounterRun) -> Vec<String> {
    let mut notes: Vec<_> = advice::disclosure(counter).into_iter().collect();
    notes.extend(counter.reason.clone());
    notes.extend((counter.entered == Some(false)).then(|| "never entered".to_owned()));
    notes.extend(counter.counterexample.as_ref().map(|input| format!("counterexample `{input}`")));
    notes.extend(counter.method.map(|method| format!("by {method}")));
    notes
}

/// A clause's checks and counter-artifacts, a line each with its depth.
pub(super) fn outline(clause: &ClauseResult) -> Vec<(usize, String)> {
    let mut lines = Vec::new();
    for check in &clause.checks {
        lines.push((0, format!("`{}` {}", check.name, check.outcome)));
        lines
            .extend(of_check(check).into_iter().map(|(what, text)| (1, format!("{what}: {text}"))));
        for counter in &check.counters {
            let mut parts = vec![format!("`{}` {}", counter.name, counter.outcome)];
            parts.extend(of_counter(counter));
            lines.push((1, parts.join("; ")));
        }
    }
    lines.extend(
        of_witnesses(clause).into_iter().map(|(what, text)| (0, format!("{what}: {text}"))),
    );
    lines
}

/// A clause's witnesses, those that count and those that are stale.
pub(super) fn of_witnesses(clause: &ClauseResult) -> Vec<Fact> {
    let counted = clause.witnesses.iter().map(|witness| {
        let (address, signer) = (witness.address.short(), witness.signer.short());
        let mut parts = vec![format!("`{address}`, a {} signed by `{signer}`", witness.means)];
        parts.push(grade(Some(witness.grade), witness.attestation));
        parts.extend(witness.model.as_ref().map(|model| format!("given by the model {model}")));
        parts.extend(witness.note.clone());
        parts.extend(witness.energy.map(text::energy));
        let shared = witness.shared.filter(|shared| shared.among > 1);
        parts.extend(shared.map(|it| format!("with its share of builds that served {}", it.among)));
        ("Witness", parts.join("; "))
    });
    let stale = clause.stale_witnesses.iter().map(|stale| {
        let paths: Vec<_> = stale.changed.iter().map(String::as_str).collect();
        let changed = if paths.is_empty() { "the tree".to_owned() } else { paths.join(", ") };
        let (address, signer) = (stale.address.short(), stale.signer.short());
        ("Stale", format!("`{address}`, signed by `{signer}`; {changed} changed"))
    });
    counted.chain(stale).collect()
}

/// What the result is of, whose word it is, and what does not count.
pub(super) fn basis(Publication { report, origin, .. }: &Publication) -> Vec<Fact> {
    let source = match origin {
        Origin::Project { .. } => "the project's records, evaluated against its tree".to_owned(),
        Origin::Bundle { signer, accepted: true } => {
            format!("a verified bundle, sealed by `{signer}`")
        }
        Origin::Bundle { signer, accepted: false } => {
            format!("an intact bundle; nobody has checked whose key `{signer}` is")
        }
    };
    let mut facts = vec![
        ("Source", source),
        ("Revision", format!("`{}`", report.spec)),
        ("Artifact", format!("`{}`", report.artifact)),
    ];
    let convention = report.convention.iter();
    facts.extend(
        convention.map(|it| ("Convention", format!("{}, version {}", it.name, it.version))),
    );
    let exclusions = report.scope.exclusions.iter();
    facts.extend(exclusions.map(|it| ("Excluded", format!("{}: {}", it.label, it.reason))));

    let (keys, quoted) = (&report.keys, |key: &PublicKey| format!("`{key}`"));
    let roles = [
        ("Witnessed by", &keys.witnesses),
        ("Work by", &keys.implementers),
        ("Trusted", &keys.trusted),
    ];
    for (role, keys) in roles {
        facts.extend(keys.iter().map(|key| (role, quoted(key))));
    }
    facts.extend(keys.trusted.is_empty().then(|| ("Trusted", "every key".to_owned())));
    for party in &keys.same_party {
        facts.push(("One party", party.iter().map(quoted).collect::<Vec<_>>().join(", ")));
    }
    for (key, &records) in &keys.untrusted {
        facts.push(("Not trusted", format!("`{key}`, with {}", count(records, "record"))));
    }
    facts.extend(set_aside(report).into_iter().map(|records| ("Set aside", records)));
    facts
}

/// How many records were set aside for each reason.
pub(super) fn set_aside(report: &Report) -> Vec<String> {
    let mut reasons = BTreeMap::new();
    reasons.extend(report.shelved.map(|shelved| (SetAsideReason::Superseded, shelved)));
    report.set_aside.iter().for_each(|aside| *reasons.entry(aside.reason).or_default() += 1);
    let part = |(reason, records)| format!("{} ({reason})", count(records, "record"));
    reasons.into_iter().map(part).collect()
}

/// The energy account, each figure with its provenance.
pub(super) fn energy(report: &Report) -> Vec<Fact> {
    let cost = &report.energy.cost;
    let figure = |microjoules: Option<u64>| {
        Some(text::energy(Energy { microjoules: microjoules?, provenance: cost.provenance? }))
    };
    let comparable = |figure| format!("{figure}, comparable at this revision only");
    let figures = [
        ("Evidence", figure(cost.evidence_uj)),
        ("Work on clauses", figure(cost.specified_work_uj)),
        ("Work on none", figure(cost.unspecified_work_uj)),
        ("Specified share", cost.specified_share_ppm.map(percent)),
        ("Per falsifiable clause", figure(cost.uj_per_falsifiable).map(comparable)),
    ];
    let unspecified = cost
        .unspecified_work
        .iter()
        .map(|work| ("Unspecified", format!("`{}`: {}", work.name, text::energy(work.energy))));
    figures.into_iter().filter_map(|(what, text)| Some((what, text?))).chain(unspecified).collect()
}

fn percent(parts_per_million: u32) -> String {
    format!("{}%", parts_per_million / (PARTS_PER_MILLION / 100))
}

/// A block of text that shows why something fell short.
#[derive(Clone, Debug)]
pub(super) struct Excerpt {
    pub text: String,
    pub is_diff: bool,
}

impl Excerpt {
    /// What shows a clause's reason best: a rewording, a failure, or an edit that was not killed.
    pub fn of(clause: &ClauseResult) -> Option<Self> {
        let (text, is_diff) = match (&clause.was, clause.culprit()) {
            (Some(was), _) => (format!("-{}\n+{}", was.text, clause.text), true),
            (_, Some((check, None))) => (check.output.clone()?, false),
            (_, Some((_, Some(counter)))) => match &counter.output {
                Some(output) if counter.outcome != crate::standard::CounterOutcome::Survived => {
                    (output.clone(), false)
                }
                _ => (counter.diff.clone()?, true),
            },
            (_, None) => return None,
        };
        Some(Self { text, is_diff })
    }

    /// At most this many lines, none of them very long.
    pub fn lines(&self, most: usize) -> Vec<String> {
        const LONGEST: usize = 300;
        let mut all = lines(&self.text);
        let mut shown: Vec<_> =
            all.by_ref().take(most).map(|it| text::clipped(&it, LONGEST)).collect();
        if let hidden @ 1.. = all.count() {
            shown.push(format!("… {}", count(hidden, "more line")));
        }
        shown
    }
}

/// The lines of a diff or of a program's output, with tabs expanded.
pub(super) fn lines(text: &str) -> impl Iterator<Item = String> {
    text.trim_matches(['\r', '\n']).lines().map(|line| text::visible(&line.replace('\t', "    ")))
}
