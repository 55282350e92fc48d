//! `suggest`: lists the mutants that a clause's test kills, and writes down those that are picked.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::options::{Format, Output};
use super::shell::Shell;
use super::{Exit, Invocation};
use crate::lock::Binding;
use crate::mapping::Check;
use crate::project::{MAPPING_FILE, Session};
use crate::report::text::{argument, count, quoted, row};
use crate::standard::{Anchor, Clause, Means};
use crate::suggest::{Findings, Suggester, Suggestion};

const LISTED: usize = 20;
const DIFF_LINES: usize = 3;
const FAILURE_LINES: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// The clauses [default: those with a test that has no counter-artifact yet, else all]
    #[arg(value_name = "CLAUSE")]
    clauses: Vec<String>,
    /// Add this killed mutant to harvest.toml: its number in each list, or its name
    #[arg(long, value_name = "N|NAME")]
    pick: Vec<String>,
    /// Take the mutants from this mutants.out folder, not from cargo-mutants
    #[arg(long, alias = "from", alias = "mutants-out", value_name = "DIR")]
    mutants: Option<PathBuf>,
    /// List every mutant, not just the first 20
    #[arg(long)]
    all: bool,
    /// How many steps run at once [default: one a core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    let (session, shell) = (invocation.read()?, &invocation.shell);
    let wanted = wanted(&session, &args.clauses)?;
    let progress = |verb: &str, subject: &str| shell.step(verb, subject);
    let (project, saved) = (&session.project, args.mutants.as_deref());
    let suggester = Suggester::new(project, saved, invocation.secrets(), &progress)?;
    let all = suggester.suggest(&wanted, args.jobs, &progress)?;

    let is_human = args.output.format == Format::Human;
    let mut picked = BTreeSet::new();
    for (index, findings) in all.iter().enumerate().filter(|_| is_human) {
        shell.print(&listing(findings, if args.all { usize::MAX } else { LISTED }))?;
        if args.pick.is_empty() && !findings.killed.is_empty() && shell.can_ask() {
            picked.extend(ask(shell, findings)?.into_iter().map(|(_, place)| (index, place)));
        }
    }
    if all.iter().any(|findings| !findings.killed.is_empty()) {
        for pick in &args.pick {
            picked.extend(find(pick, &all)?);
        }
    }

    let (mut amendments, mut added, mut text) = (Vec::new(), Vec::new(), String::new());
    for &(index, place) in &picked {
        let (Findings { check, clause, .. }, kill) = (&all[index], &all[index].killed[place]);
        if kill.declared {
            text += &row("Unchanged", &format!("{clause} already has `{}`", kill.name));
            continue;
        }
        amendments.push((*check, suggester.amendment(kill)?));
        added.push(json!({ "clause": clause, "check": check.name(), "name": kill.name }));
        text += &row("Added", &format!("`{}` to {clause} in {MAPPING_FILE}", kill.name));
        if check.anchor == Anchor::Unstated {
            shell
                .note(&format!("{}: this check stops at E2 until it has an `anchor`", check.place));
        }
    }
    if !amendments.is_empty() {
        project.home.amend(&amendments)?;
    }
    let labels: String = args.clauses.iter().map(|it| format!(" {}", argument(it))).collect();
    if !picked.is_empty() {
        text += &row("Next", &format!("cargo joulespec harvest{labels}"));
    } else if let Some(first) = all.iter().find(|findings| !findings.killed.is_empty()) {
        let next = format!("cargo joulespec suggest {} --pick N", argument(first.clause));
        text += &row("Next", &format!("{next}, for a mutant that breaks the clause"));
    }
    invocation.emit(args.output, &json!({ "checks": all, "added": added }), text)?;
    Ok(Exit::unless_failed(all.iter().all(|findings| !findings.killed.is_empty())))
}

/// The tests that were accepted for these clauses.
fn wanted<'s>(session: &'s Session, labels: &[String]) -> Result<Vec<(&'s Clause, &'s Check)>> {
    let (selected, config) = (session.project.select(labels)?, &session.project.config);
    let clauses = session.revision().clauses();
    let mut wanted = Vec::new();
    for (position, checks) in session.checks_by_clause().into_iter().enumerate() {
        let (clause, is_named) = (&clauses[position], selected.contains(&position));
        let checks = checks.into_iter().map(|check| &config.checks[check]);
        let tests: Vec<_> = checks.filter(|check| check.means() == Means::Test).collect();
        ensure!(!is_named || !tests.is_empty(), "{}", why_untested(session, position));
        if is_named || labels.is_empty() {
            wanted.extend(tests.into_iter().map(|check| (clause, check)));
        }
    }
    if labels.is_empty() && wanted.iter().any(|(_, check)| check.counters.is_empty()) {
        wanted.retain(|(_, check)| check.counters.is_empty());
    }
    ensure!(!wanted.is_empty(), "{}", why_untested(session, 0));
    Ok(wanted)
}

fn why_untested(session: &Session, position: usize) -> String {
    let label = &session.revision().clauses()[position].label;
    let (config, word) = (&session.project.config, argument(label));
    let mut bound = config.checks.iter().zip(&session.reconciled.bindings);
    if config.drafts.iter().any(|draft| draft.clause == *label) {
        format!(
            "the check of {label} is a draft\nif it is right, run `cargo joulespec confirm {word}`"
        )
    } else if bound.any(|(it, to)| it.clause == *label && !matches!(to, Binding::Accepted(_))) {
        format!(
            "{label} was reworded\nif its check still holds, run `cargo joulespec accept {word}`"
        )
    } else {
        format!("{label} has no test\nadd a [[check]] with clause = {label:?} to {MAPPING_FILE}")
    }
}

/// The killed mutants that `pick` means, each as its list and its place there.
fn find(pick: &str, all: &[Findings]) -> Result<Vec<(usize, usize)>> {
    let words = pick.split([',', ' ']).filter(|word| !word.is_empty());
    let numbers = words.map(str::parse).collect::<Result<Vec<usize>, _>>();
    let mut found = Vec::new();
    for (index, Findings { killed, clause, .. }) in all.iter().enumerate() {
        if let Ok(numbers) = &numbers {
            for &number in numbers.iter().filter(|_| !killed.is_empty()) {
                let most = killed.len();
                ensure!((1..=most).contains(&number), "the list of {clause} runs from 1 to {most}");
                found.push((index, number - 1));
            }
            continue;
        }
        match Vec::from_iter((0..killed.len()).filter(|&at| killed[at].is_called(pick)))[..] {
            [] => {}
            [place] => found.push((index, place)),
            _ => bail!("`{pick}` names several mutants; give its line and column, or its number"),
        }
    }
    ensure!(!found.is_empty(), "`{pick}` is no number or name of a killed mutant");
    Ok(found)
}

fn ask(shell: &Shell, findings: &Findings) -> Result<Vec<(usize, usize)>> {
    loop {
        let question =
            format!("Which of them break {}? Numbers, or Enter for none:", findings.clause);
        let answer = shell.ask(&question)?;
        match find(&answer, std::slice::from_ref(findings)) {
            Ok(found) => return Ok(found),
            Err(_) if answer.is_empty() => return Ok(Vec::new()),
            Err(mistake) => shell.error(&mistake.to_string()),
        }
    }
}

fn listing(findings: &Findings, limit: usize) -> String {
    let Findings { clause, name, killed, survived, unreached, undecided, .. } = findings;
    if let Some(reason) = &findings.reason {
        let output =
            quoted(findings.output.as_deref().unwrap_or_default(), 13, FAILURE_LINES, false);
        return row(clause, &format!("`{name}` must pass first, but {reason}")) + &output + "\n";
    }
    let rest = |list: &[Suggestion]| match list.len().saturating_sub(limit) {
        0 => String::new(),
        more => row("", &format!("and {more} more; --all lists them")),
    };
    let mut text = row(clause, &format!("`{name}` kills {}", count(killed.len(), "mutant")));
    for (number, kill) in (1..).zip(killed).take(limit) {
        let crashed = if kill.crashed { " (only by a crash, which shows little)" } else { "" };
        let declared = if kill.declared { " (already added)" } else { "" };
        text += &row(&format!("{number}"), &format!("{}{crashed}{declared}", kill.name));
        for sign in ['-', '+'] {
            let lines = kill.diff.lines().skip(2).filter(|line| line.starts_with(sign));
            text += &quoted(&lines.collect::<Vec<_>>().join("\n"), 13, DIFF_LINES, true);
        }
    }
    text += &rest(killed);
    text.extend(survived.iter().take(limit).map(|survivor| row("Survived", &survivor.name)));
    text += &rest(survived);
    if unreached + undecided > 0 {
        let left = format!("{unreached} in code that the test never enters, {undecided} undecided");
        text += &row("Left out", &left);
    }
    if killed.is_empty() {
        text += &row("Next", "assert more in the test, or write a [[check.counter]] by hand");
    }
    text + "\n"
}
