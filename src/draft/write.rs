//! The text of a drafted specification and of a first `harvest.toml`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use toml_edit::Value;

use super::{Chosen, FoundTest};
use crate::extract::{Duplicates, Extracted};
use crate::mapping::Target;

/// An author reads every drafted clause, so there are few.
const MOST_CLAUSES: usize = 8;

const ABOUT_DRAFTS: &str = "\
# A draft counts for nothing. If its test really shows its clause, run
#   cargo joulespec confirm CLAUSE --anchor specification
# or remove its `draft` line and set its anchor here. The anchor is \"specification\" if the test's
# expected values are fixed outside the code under test, and \"state\" if they flow from it.
";

/// A guess that a test stands for a clause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Draft {
    /// The clause's label.
    pub clause: String,
    /// Its text.
    pub text: String,
    /// The test's name.
    pub test: String,
    /// Given where several tests have that name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

impl Draft {
    fn new(clause: String, text: String, test: &FoundTest, all: &[FoundTest]) -> Self {
        let mut namesakes = all.iter().filter(|other| other.name == test.name).map(|it| it.root);
        let in_packages = namesakes.clone().any(|root| root.package != test.root.package);
        let in_targets = namesakes.any(|root| root.target != test.root.target);
        Self {
            clause,
            text,
            test: test.name.clone(),
            package: in_packages.then(|| test.root.package.clone()),
            target: in_targets.then(|| test.root.target.to_string()),
        }
    }
}

/// A specification with a clause for each of a few tests, documented ones first, and those drafts.
pub fn specification(title: &str, tests: &[FoundTest]) -> (String, Vec<Draft>) {
    let mut ranked: Vec<_> = tests.iter().collect();
    ranked.sort_by_key(|test| (test.root.target == Target::Doc, summary(&test.doc).is_none()));
    let mut said = BTreeSet::new();
    let worded = ranked.into_iter().map(|test| (wording(test), test));
    let distinct = worded.filter(|(text, _)| said.insert(text.clone())).take(MOST_CLAUSES);
    let drafts: Vec<_> = (1..)
        .zip(distinct)
        .map(|(number, (text, test))| Draft::new(format!("R{number}"), text, test, tests))
        .collect();
    let mut text = format!(
        "# {title}\n\nWhat `{title}` must do.\n\n\
         <!-- A draft. Reword each clause to say what is owed, and delete those that are not. -->\n\n\
         ## Requirements\n\n"
    );
    text.extend(drafts.iter().map(|draft| format!("- **{}** {}\n", draft.clause, draft.text)));
    if drafts.is_empty() {
        text += "- **R1** Replace this with one thing that the code must do.\n";
    }
    (text, drafts)
}

/// The first paragraph of a doc comment, if that is prose.
fn summary(doc: &str) -> Option<String> {
    let lines = doc.trim().lines().map(str::trim);
    let prose = lines.take_while(|line| !line.is_empty() && !line.starts_with(['#', '~']));
    let words = prose.take_while(|line| !line.starts_with("```")).flat_map(str::split_whitespace);
    let text = words.collect::<Vec<_>>().join(" ");
    let is_prose = text.contains(char::is_alphabetic) && !text.starts_with("http");
    Some(text).filter(|text| is_prose && !text.contains("<!--"))
}

fn wording(test: &FoundTest) -> String {
    match (summary(&test.doc), test.root.target == Target::Doc) {
        (Some(summary), false) => summary,
        (Some(summary), true) => format!("`{}`: {summary}", test.name),
        (None, true) => format!("`{}` does what its example shows.", test.name),
        (None, false) => {
            let name = test.name.rsplit("::").next().unwrap_or_default().trim_start_matches("r#");
            let words = name.strip_prefix("test_").unwrap_or(name).split('_');
            let words = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
            let mut letters = words.chars();
            let capital = letters.next().into_iter().flat_map(char::to_uppercase);
            capital.chain(letters).chain(['.']).collect()
        }
    }
}

/// A draft for each test whose doc comment or name mentions a clause's label.
pub fn drafts_for(extracted: &Extracted, tests: &[FoundTest]) -> Vec<Draft> {
    let clauses = extracted.clauses.iter().map(|located| &located.clause).enumerate();
    // A bare number or a plain word is in a comment by chance.
    let is_distinctive = |label: &str| {
        label.contains(char::is_alphabetic) && !label.chars().all(char::is_alphabetic)
    };
    let has_checks = |label| extracted.criteria.get(label).is_some_and(|it| !it.checks.is_empty());
    let labels: BTreeMap<_, _> = clauses
        .filter(|(_, clause)| !has_checks(&clause.label))
        .filter(|(_, clause)| clause.kind.is_owed() && is_distinctive(&clause.label))
        .map(|(position, clause)| (clause.label.to_lowercase(), position))
        .collect();
    let mut pairs = BTreeSet::new();
    for (index, test) in tests.iter().enumerate() {
        let in_doc = test.doc.split(|it: char| !it.is_alphanumeric() && !"-_.+/".contains(it));
        let words =
            in_doc.map(|word| word.trim_end_matches('.')).chain(test.name.split(['_', ':']));
        let mentioned = words.filter_map(|word| labels.get(&word.to_lowercase()));
        pairs.extend(mentioned.map(|&position| (position, index)));
    }
    let draft = |(position, index): (usize, usize)| {
        let clause = &extracted.clauses[position].clause;
        Draft::new(clause.label.clone(), clause.text.clone(), &tests[index], tests)
    };
    pairs.into_iter().map(draft).collect()
}

/// `harvest.toml` for this specification, with these drafts or else a check to copy.
pub fn mapping(Chosen { settings, extracted }: &Chosen, drafts: &[Draft]) -> String {
    let line = |key: &str, value: Value| format!("{key} = {value}\n");
    let mut text = "[spec]\n".to_owned();
    text += &match &settings.paths[..] {
        [only] => line("path", only.into()),
        several => {
            let paths = several.iter().map(|path| format!("    {},\n", Value::from(path)));
            format!("path = [\n{}]\n", paths.collect::<String>())
        }
    };
    text += &line("convention", settings.convention.name().into());
    text.extend(settings.intent.iter().map(|intent| line("intent", intent.into())));
    text.extend(settings.prefix_labels.map(|prefix| line("prefix-labels", prefix.into())));
    text += match settings.duplicates {
        Duplicates::Refuse => "",
        Duplicates::Distinguish => "duplicates = \"distinguish\"\n",
        Duplicates::Merge => "duplicates = \"merge\"\n",
    };
    if drafts.is_empty() {
        let label = extracted.clauses.first().map_or("", |first| &first.clause.label);
        return format!(
            "{text}\n# Name a test for each clause. `cargo joulespec suggest` then finds edits that it notices.\n\
             #\n# [[check]]\n# {}# test = \"tests::its_exact_name\"\n\
             # anchor = \"specification\"  # or \"state\", if its expected values flow from the code\n",
            line("clause", label.into())
        );
    }
    text += &format!("\n{ABOUT_DRAFTS}");
    for Draft { clause, test, package, target, .. } in drafts {
        text +=
            &format!("\n[[check]]\n{}{}", line("clause", clause.into()), line("test", test.into()));
        for (key, value) in [("package", package), ("target", target)] {
            text.extend(value.iter().map(|value| line(key, value.into())));
        }
        text += "draft = true\n";
    }
    text
}
