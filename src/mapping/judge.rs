//! The `judge` check: a rubric, and the evidence that a model is shown with it.

use std::collections::HashMap;

use serde::Serialize;

use super::check::{Check, CheckKind};
use super::reader::{Field, Table};
use super::rule::Argv;
use super::rule_table::{argv, either_form, glob};
use super::tree::Value;
use crate::diagnostic::Diagnostic;
use crate::standard::{Address, PARTS_PER_MILLION};

/// How many characters of the rubric name the check.
const NAMED_BY: usize = 48;

/// A question for a model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct JudgeCheck {
    /// What passes and what fails.
    pub rubric: String,
    /// All that the model is shown. There is at least one.
    pub evidence: Vec<Shown>,
    /// The confidence that a pass needs, in parts per million.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<u32>,
}

/// One piece of a judge's evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shown {
    /// The files of a path or a glob.
    Files(String),
    /// A file, and its first and last line, from 1.
    Lines(String, u32, u32),
    /// What a command prints.
    Command(Argv),
    /// What another check of the clause says, by its name or its position from 1.
    Check(String),
    /// The same, once [`link_evidence`] has found that check: by its name and its address.
    Output(String, Address),
}

impl JudgeCheck {
    /// What reports call it.
    pub fn name(&self) -> String {
        let rubric = self.rubric.split_whitespace().collect::<Vec<_>>().join(" ");
        match rubric.char_indices().nth(NAMED_BY) {
            Some((end, _)) => format!("judge {}…", rubric[..end].trim_end()),
            None => format!("judge {rubric}"),
        }
    }

    /// The addresses of the checks whose output it is shown.
    pub fn shown_checks(&self) -> impl Iterator<Item = Address> {
        self.evidence.iter().filter_map(|shown| match shown {
            Shown::Output(_, mapping) => Some(*mapping),
            _ => None,
        })
    }
}

/// Finds the checks whose output a judge asks for, so that editing one makes it a new declaration.
pub fn link_evidence(checks: &mut [Check]) -> Vec<Diagnostic> {
    let judges = checks.iter().filter(|check| check.judge().is_some());
    let mut by_clause: HashMap<_, Vec<_>> = judges.map(|it| (it.clause.clone(), vec![])).collect();
    for check in checks.iter() {
        if let Some(own) = by_clause.get_mut(&check.clause) {
            own.push(check.judge().is_none().then(|| (check.name(), check.address())));
        }
    }
    let mut problems = Vec::new();
    for check in checks {
        let CheckKind::Judge(judge) = &mut check.kind else { continue };
        let own = &by_clause[&check.clause];
        let others = || (1..).zip(own).filter_map(|(at, other)| Some((at, other.as_ref()?)));
        for shown in &mut judge.evidence {
            let Shown::Check(wanted) = shown else { continue };
            match others().find(|(at, (name, _))| name == wanted || wanted.parse() == Ok(*at)) {
                Some((_, (name, mapping))) => *shown = Shown::Output(name.clone(), *mapping),
                None => {
                    let message = format!("`{}` has no check `{wanted}` to show", check.clause);
                    let known = others().map(|(at, (name, _))| format!("\n{at}: {name}"));
                    let remedy = "give the position or the name of another of its checks";
                    let remedy = known.fold(remedy.to_owned(), |text, line| text + &line);
                    problems.push(Diagnostic::new(message, check.place.clone()).remedy(remedy));
                }
            }
        }
    }
    problems
}

/// A confidence from 0 to 1, in parts per million.
pub fn read_threshold(field: Field<'_>) -> Option<u32> {
    match field.number()? {
        share @ 0.0..=1.0 => Some((share * f64::from(PARTS_PER_MILLION)).round() as u32),
        _ => field.refuse("`threshold` is out of range", "give a confidence from 0 to 1"),
    }
}

pub(super) fn read<'a>(field: Field<'a>, check: &mut Table<'a>) -> Option<CheckKind> {
    if let Some(counter) = check.get("counter") {
        let remedy = "remove it: a model's review is E1 at most, whatever it notices";
        counter.refuse::<()>("a judge takes no counter-artifact", remedy);
    }
    either_form(field, check, ("rubric", "what passes and what fails"), |rubric, table| {
        let evidence = table.require("evidence", "the files or outputs that the model is shown");
        let threshold = table.get("threshold").and_then(read_threshold);
        let evidence = evidence?.at_least_one().filter_map(shown).collect();
        let rubric = rubric?.word()?.trim().to_owned();
        Some(CheckKind::Judge(JudgeCheck { rubric, evidence, threshold }))
    })
}

fn shown(field: Field<'_>) -> Option<Shown> {
    if let Value::Text(_) = field.value() {
        return glob(field).map(Shown::Files);
    }
    field.table(|table| {
        let source = table.one_of(&["file", "command", "check"])?;
        match (source.name(), source.value()) {
            ("file", _) => match table.get("lines") {
                Some(range) => {
                    lines(range).zip(glob(source)).map(|((a, b), it)| Shown::Lines(it, a, b))
                }
                None => glob(source).map(Shown::Files),
            },
            ("command", _) => argv(source).map(Shown::Command),
            (_, Value::Integer(position)) => Some(Shown::Check(position.to_string())),
            _ => source.word().map(Shown::Check),
        }
    })
}

/// `"10-20"`, `[10, 20]` or `10`.
fn lines(field: Field<'_>) -> Option<(u32, u32)> {
    let ends: Option<Vec<u32>> = match field.value() {
        Value::Text(range) => range.split('-').map(|end| end.trim().parse().ok()).collect(),
        _ => Some(field.each().map(|end| end.whole(1..=u32::MAX)).collect::<Option<_>>()?),
    };
    match ends.as_deref() {
        Some(&[only @ (1..)]) => Some((only, only)),
        Some(&[first @ (1..), last]) if first <= last => Some((first, last)),
        _ => field.refuse("`lines` is not a range", "write the first and the last, as \"10-20\""),
    }
}
