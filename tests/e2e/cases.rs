//! A table of checks and edits with their known outcomes, turned into a project and compared.

use serde_json::Value;

use crate::project::{Project, clause};

/// One clause, its check, and at most one counter-artifact.
#[derive(Clone, Default)]
pub struct Case {
    test: String,
    keys: String,
    counter: String,
    check_outcome: &'static str,
    counter_outcome: Option<&'static str>,
    method: Option<&'static str>,
}

/// A check of this test that passes.
pub fn case(test: &str) -> Case {
    Case { test: test.into(), check_outcome: "passed", ..Case::default() }
}

impl Case {
    /// More lines for the `[[check]]` table.
    pub fn with(mut self, keys: &str) -> Self {
        self.keys += &format!("{keys}\n");
        self
    }

    pub fn ends(self, check_outcome: &'static str) -> Self {
        Self { check_outcome, ..self }
    }

    pub fn edit(self, find: &str, replace: &str) -> Self {
        self.edit_in("src/lib.rs", find, replace)
    }

    pub fn edit_in(self, file: &str, find: &str, replace: &str) -> Self {
        let [file, find, replace] = [file, find, replace].map(Value::from);
        Self { counter: format!("file = {file}\nfind = {find}\nreplace = {replace}\n"), ..self }
    }

    pub fn patch(self, path: &str) -> Self {
        Self { counter: format!("patch = {}\n", Value::from(path)), ..self }
    }

    pub fn is(self, outcome: &'static str) -> Self {
        Self { counter_outcome: Some(outcome), ..self }
    }

    /// The method that the default strategy must choose.
    pub fn by(self, method: &'static str) -> Self {
        Self { method: Some(method), ..self }
    }

    fn grade(&self) -> Option<&str> {
        let killed = self.counter_outcome == Some("killed");
        (self.check_outcome == "passed").then_some(if killed { "E3" } else { "E2" })
    }
}

/// The entry of a result for the counter-artifact of the case at this position.
pub fn counter(result: &Value, position: usize) -> &Value {
    &check(result, position)["counters"][0]
}

/// The entry of a result for the check of the case at this position.
pub fn check(result: &Value, position: usize) -> &Value {
    &clause(result, &format!("C{position}"))["checks"][0]
}

impl Project {
    /// Writes a specification and a mapping for these cases, labelled by position.
    pub fn declare(&self, cases: &[Case]) {
        let mut spec = "# Cases\n\nKnown outcomes.\n\n".to_owned();
        let mut mapping = "[spec]\npath = \"SPEC.md\"\n".to_owned();
        for (position, Case { test, keys, counter, .. }) in cases.iter().enumerate() {
            spec += &format!("- **C{position}** Case {position} MUST hold.\n");
            mapping += &format!("\n[[check]]\nclause = \"C{position}\"\ntest = \"{test}\"\n");
            mapping += &format!("anchor = \"specification\"\n{keys}");
            if !counter.is_empty() {
                mapping += &format!("[[check.counter]]\nname = \"edit {position}\"\n{counter}");
            }
        }
        self.write("SPEC.md", spec);
        self.write("harvest.toml", mapping);
    }

    /// Declares the cases, harvests, and requires their outcomes.
    #[track_caller]
    pub fn settles(&self, cases: &[Case]) -> Value {
        self.declare(cases);
        self.gives(cases, &["harvest"])
    }

    /// As [`Self::settles`], and then requires the same outcomes from rebuilds alone.
    #[track_caller]
    pub fn settles_both_ways(&self, cases: &[Case]) -> Value {
        let result = self.settles(cases);
        let unswitched: Vec<_> = cases
            .iter()
            .map(|case| Case { method: case.method.and(Some("rebuild")), ..case.clone() })
            .collect();
        self.gives(&unswitched, &["harvest", "--strategy", "rebuild"]);
        result
    }

    #[track_caller]
    fn gives(&self, cases: &[Case], args: &[&str]) -> Value {
        let result =
            self.json(args, i32::from(cases.iter().any(|case| case.grade() != Some("E3"))));
        for (position, case) in cases.iter().enumerate() {
            let entry = clause(&result, &format!("C{position}"));
            let counter = counter(&result, position);
            let seen = (
                check(&result, position)["outcome"].as_str(),
                entry["grade"].as_str(),
                case.counter_outcome.and(counter["outcome"].as_str()),
                case.method.and(counter["method"].as_str()),
            );
            let known = (Some(case.check_outcome), case.grade(), case.counter_outcome, case.method);
            assert_eq!(seen, known, "{args:?}: {entry:#}");
        }
        result
    }
}
