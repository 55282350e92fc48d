//! Reads the keys of each kind of rule.

use super::check::CheckKind;
use super::reader::{Field, Table};
use super::rule::{
    Argv, CommandRule, FileRule, FileSet, GrepRule, Occurrence, Pattern, Rule, SchemaRule,
    SymbolRule,
};
use super::tree::Value;

const RUST_ITEMS: &[&str] = &[
    "fn", "struct", "enum", "variant", "union", "trait", "type", "const", "static", "mod", "macro",
];
const SCRIPT_ITEMS: &[&str] = &["fn", "class", "interface", "enum", "type", "const", "let", "mod"];
const SCRIPT_ENDINGS: &[&str] = &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs"];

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

pub(super) fn symbol<'a>(field: Field<'a>, check: &mut Table<'a>) -> Option<CheckKind> {
    either_form(field, check, ("name", "the name that is exported"), |name, table| {
        let file = table.require("path", "the module's file");
        let (kind, absent) = (table.get("kind"), flag(table, "absent"));
        let (file, name) = (file?, name?);
        let path = relative_path(file)?;
        let kinds = match path.rsplit('.').next().unwrap_or_default() {
            "rs" => RUST_ITEMS,
            ending if !SCRIPT_ENDINGS.contains(&ending) => file.refuse(
                format!("`{path}` is neither Rust, TypeScript nor JavaScript"),
                "name one module's file, or use a `grep` rule",
            )?,
            _ if cfg!(feature = "typescript") => SCRIPT_ITEMS,
            _ => file.refuse(
                "this build cannot read TypeScript or JavaScript",
                "install joulespec again with `--features typescript`",
            )?,
        };
        let kinds: Vec<_> = kinds.iter().map(|&kind| (kind, kind)).collect();
        let kind = kind.and_then(|kind| kind.choice(&kinds));
        let is_name = |part: &str| {
            let is_letter = |it: char| it.is_alphanumeric() || "_$#".contains(it);
            !part.is_empty() && part.chars().all(is_letter)
        };
        // A name that no item could have would be absent from any module.
        let written = name.word()?;
        if !written.split("::").all(is_name) || written.contains("::") && !path.ends_with(".rs") {
            let remedy = "write the name alone, and what it is as `kind`";
            return name.refuse(format!("`{written}` is not the name of an item"), remedy);
        }
        Some(CheckKind::Rule(Rule::Symbol(SymbolRule { path, name: written, kind, absent })))
    })
}

pub(super) fn schema<'a>(field: Field<'a>, check: &mut Table<'a>) -> Option<CheckKind> {
    either_form(field, check, ("schema", "the file of a JSON Schema"), |schema, table| {
        let files = file_set(table.require("path", "the files that have to fit it"), table);
        let formats = flag(table, "formats");
        let schema = relative_path(schema?)?;
        Some(CheckKind::Rule(Rule::Schema(SchemaRule { files: files?, schema, formats })))
    })
}

pub(super) fn command<'a>(field: Field<'a>, check: &mut Table<'a>) -> Option<CheckKind> {
    either_form(field, check, ("run", "the program and its arguments, as a list"), |run, table| {
        let build = table.get("build").and_then(argv);
        let status = table.get("status").and_then(|field| field.whole(0..=255)).unwrap_or(0);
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

/// Reads a command line.
pub fn argv(field: Field<'_>) -> Option<Argv> {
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

pub(super) fn pattern(field: Field<'_>) -> Option<Pattern> {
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
