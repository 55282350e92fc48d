//! Reads the keys of each kind of rule.

use super::check::CheckKind;
use super::reader::{Field, Table};
use super::rule::{Argv, CommandRule, FileRule, FileSet, GrepRule, Occurrence, Pattern, Rule};
use super::tree::Value;

/// A kind's value is a table of its keys, or else the value of its `main` key alone, with the
/// others beside it in the check.
pub(super) fn either_form<'a, T>(
    field: Field<'a>,
    check: &mut Table<'a>,
    (main, meaning): (&'static str, &str),
    read: impl FnOnce(Option<Field<'a>>, &mut Table<'a>) -> Option<T>,
) -> Option<T> {
    match field.value() {
        Value::Table(_) => field.table(|own| read(own.require(main, meaning), own)),
        _ => read(Some(field), check),
    }
}

pub(super) fn file<'a>(field: Field<'a>, check: &mut Table<'a>) -> Option<CheckKind> {
    either_form(field, check, ("path", "the file to look for"), |path, table| {
        let (files, absent) = (file_set(path, table), flag(table, "absent"));
        Some(CheckKind::Rule(Rule::File(FileRule { files: files?, absent })))
    })
}

pub(super) fn grep<'a>(field: Field<'a>, check: &mut Table<'a>) -> Option<CheckKind> {
    either_form(field, check, ("pattern", "a regular expression"), |written, table| {
        let files = file_set(table.require("path", "the files to search, as a glob"), table);
        let literal = flag(table, "literal");
        let expect = match (flag(table, "absent"), flag(table, "each")) {
            (true, _) => Occurrence::Nowhere,
            (false, true) => Occurrence::InEach,
            (false, false) => Occurrence::Somewhere,
        };
        let pattern = compile(written?, literal)?;
        Some(CheckKind::Rule(Rule::Grep(GrepRule { files: files?, pattern, expect })))
    })
}

pub(super) fn command<'a>(field: Field<'a>, check: &mut Table<'a>) -> Option<CheckKind> {
    either_form(field, check, ("run", "the program and its arguments, as a list"), |run, table| {
        let build = table.get("build").and_then(argv);
        let status = table.get("status").and_then(|field| whole(field, 0..=255)).unwrap_or(0);
        let [stdout, stderr, output, failure] =
            ["stdout", "stderr", "output", "failure"].map(|key| table.get(key).and_then(pattern));
        let scripts = table.list("scripts").filter_map(relative_path).collect();
        let run = argv(run?)?;
        let rule = CommandRule { run, build, status, stdout, stderr, output, failure, scripts };
        Some(CheckKind::Rule(Rule::Command(rule)))
    })
}

fn flag(table: &mut Table<'_>, key: &'static str) -> bool {
    table.get(key).and_then(Field::boolean).unwrap_or(false)
}

pub(super) fn whole(field: Field<'_>, range: std::ops::RangeInclusive<i32>) -> Option<i32> {
    let number = field.number()?;
    if number.fract() == 0.0 && range.contains(&(number as i32)) {
        return Some(number as i32);
    }
    let remedy = format!("give a whole number from {} to {}", range.start(), range.end());
    field.refuse(format!("`{}` is out of range", field.name()), remedy)
}

pub(super) fn argv(field: Field<'_>) -> Option<Argv> {
    if matches!(field.value(), Value::Text(line) if line.contains(char::is_whitespace)) {
        return field.refuse(
            format!("`{}` must be a list of words, since no shell reads it", field.name()),
            r#"write it as ["make", "lint"]"#,
        );
    }
    let words: Vec<_> = (field.at_least_one().enumerate())
        .map(|(position, word)| if position == 0 { word.word() } else { word.text() })
        .collect();
    words.into_iter().collect::<Option<Vec<_>>>().filter(|words| !words.is_empty()).map(Argv)
}

fn pattern(field: Field<'_>) -> Option<Pattern> {
    compile(field, false)
}

fn compile(field: Field<'_>, literal: bool) -> Option<Pattern> {
    let (name, written) = (field.name(), field.text()?);
    if written.is_empty() {
        return field.refuse(format!("`{name}` is empty, so anything matches it"), "fill it in");
    }
    match Pattern::new(&if literal { regex::escape(&written) } else { written }) {
        Ok(pattern) => Some(pattern),
        Err(error) => {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            field.refuse(
                format!("`{name}` is not a regular expression: {cause}"),
                r"put `\` before each of `.+*?()|[]{}^$` that stands for itself",
            )
        }
    }
}

pub(super) fn relative_path(field: Field<'_>) -> Option<String> {
    let path = field.word()?;
    if path.starts_with(['/', '\\']) || matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..]) {
        return field.refuse(
            format!("`{path}` is an absolute path"),
            "name a file in the workspace, relative to harvest.toml",
        );
    }
    Some(path)
}

pub(super) fn glob(field: Field<'_>) -> Option<String> {
    let glob = relative_path(field)?;
    match glob.split('/').find_map(|part| FileSet::matcher(part).err()) {
        None => Some(glob),
        Some(error) => field.refuse(
            format!("`{glob}` is not a glob: {}", error.kind()),
            "close each `[` and `{` before the next `/`; `[[]` stands for `[` itself",
        ),
    }
}

fn file_set(paths: Option<Field<'_>>, table: &mut Table<'_>) -> Option<FileSet> {
    let exclude = table.list("exclude").filter_map(glob).collect();
    Some(FileSet { paths: paths?.at_least_one().filter_map(glob).collect(), exclude })
}
