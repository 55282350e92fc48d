//! `review --formalization`: a person's signed word that a proof states its clause (§2.6).

use anyhow::{Context, bail};
use serde::Serialize;

use super::options::Output;
use super::{Exit, Invocation};
use crate::check::Statement;
use crate::harvest::engine::Files;
use crate::lock::Binding;
use crate::mapping::Target;
use crate::project::{Evidence, Site};
use crate::report::text::{quoted, row};
use crate::standard::{Address, CrossCheck, PublicKey, Signed};
use crate::tree::path_from;

const INDENT: usize = 13;

#[derive(Serialize)]
struct Outcome<'a> {
    label: &'a str,
    text: &'a str,
    obligation: Address,
    signer: PublicKey,
    proofs: Vec<Reading>,
}

/// One proof that was read against the clause.
#[derive(Serialize)]
struct Reading {
    name: String,
    statement: Address,
    cross_check: Address,
    files: Vec<File>,
}

#[derive(Serialize)]
struct File {
    path: String,
    /// Absent for data, and for the rest of a library that holds a Kani harness.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

pub fn run(label: &str, output: Output, invocation: &Invocation) -> anyhow::Result<Exit> {
    let (project, labels) = (invocation.project()?, [label.to_owned()]);
    project.select(&labels)?;
    let signer = invocation.signer()?;
    let (session, mut scribe) = invocation.write(project, &*signer, false)?;
    let position = session.project.select(&labels)?.pop_first().context("no clause was named")?;
    let evidence = Evidence::gather(&session, session.project.bar(), invocation.secrets())?;
    let Site { workspace, snapshot } = &evidence.site;
    let base = path_from(&workspace.root, &session.project.home.dir);

    let (sources, mut statements) = (Files::new(snapshot), Vec::new());
    for (check, binding) in session.project.config.checks.iter().zip(&session.reconciled.bindings) {
        if matches!(*binding, Binding::Accepted(clause) | Binding::Suspect { clause, .. } if clause == position)
            && let Some(statement) = Statement::of(check, workspace, &base, &sources)
        {
            statements.push((check.name(), statement?));
        }
    }
    if statements.is_empty() {
        bail!(
            "no proof stands for `{label}`\nadd a [[check]] with `proof` or `kani` to harvest.toml"
        );
    }

    let verdict = evidence.inputs.evaluate()?;
    let (clause, key) = (&verdict.clauses[position], signer.public_key());
    let obligation = clause.obligation;
    let mut proofs = Vec::new();
    for (name, statement) in statements {
        let signed =
            Signed::sign(CrossCheck { obligation, statement: statement.address }, &*signer)?;
        let cross_check = scribe.record(signed, Some(obligation))?;
        proofs.push(Reading {
            name,
            statement: statement.address,
            cross_check,
            files: files(statement),
        });
    }
    let outcome = Outcome { label, text: &clause.text, obligation, signer: key, proofs };
    invocation.emit(output, &outcome, outcome.show())?;
    if clause
        .counted
        .iter()
        .any(|counted| counted.witness.author == key && counted.witness.evidence.check().is_some())
    {
        invocation.shell.warn(
            "this key harvested the clause, and its own cross-check lifts none of its proofs",
        );
    }
    invocation.shell.note("it counts from the next harvest by another party's key");
    Ok(Exit::PASSED)
}

fn files(Statement { target, files, .. }: Statement) -> Vec<File> {
    let is_shown = |text: &String| matches!(target, Target::Test(_)) || text.contains("kani");
    let file =
        |(path, content)| File { path, text: String::from_utf8(content).ok().filter(is_shown) };
    files.into_iter().map(file).collect()
}

impl Outcome<'_> {
    fn show(&self) -> String {
        let mut shown = String::new();
        for proof in &self.proofs {
            shown += &row("Clause", self.label);
            shown += &quoted(self.text, INDENT, usize::MAX, false);
            shown += &row("Proof", &proof.name);
            for file in &proof.files {
                shown += &row("Source", &file.path);
                shown.extend(file.text.iter().map(|text| quoted(text, INDENT, usize::MAX, false)));
            }
            shown += &row("Signed", &format!("that `{}` states {}", proof.name, self.label));
        }
        shown
    }
}
