//! Starts the programs that a rule names, and tells which files are their scripts.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{Observation, Part, Site, Verdict};
use crate::mapping::Argv;
use crate::process::{Exit, Finished};

/// Programs that run the first file named after them. A version may follow each name.
const INTERPRETERS: &[&str] = &[
    "sh",
    "bash",
    "dash",
    "zsh",
    "fish",
    "pwsh",
    "powershell",
    "cmd",
    "python",
    "py",
    "node",
    "deno",
    "bun",
    "tsx",
    "perl",
    "ruby",
    "php",
    "lua",
    "awk",
    "gawk",
    "source",
];
/// Programs that run a file of their own, unless `-f` names another.
const RECIPE_RUNNERS: &[(&str, &[&str])] = &[
    ("make", &["GNUmakefile", "makefile", "Makefile"]),
    ("gmake", &["GNUmakefile", "makefile", "Makefile"]),
    ("just", &["justfile", "Justfile", ".justfile"]),
    ("npm", &["package.json"]),
];

/// A command line, in the copy. A relative path to a program starts there too.
pub(super) fn command(site: &dyn Site, words: &[String]) -> Command {
    let mut command = site.command(&located(site.directory(), &words[0]));
    command.args(&words[1..]);
    command
}

/// A program as it is found from `folder`. Systems differ on where a relative path starts.
pub(super) fn located(folder: &Path, program: &str) -> String {
    match program.contains(std::path::is_separator) {
        true => folder.join(program).to_string_lossy().into_owned(),
        false => program.to_owned(),
    }
}

/// Runs a command line. The inner error is the observation of one that could not be started.
pub(super) fn run(
    site: &dyn Site,
    argv: &Argv,
    part: Part<'_>,
) -> Result<Result<Finished, Observation>> {
    let finished = site.attempt(command(site, argv.words()), part)?;
    Ok(finished.map_err(|error| unstarted(argv, &error)))
}

pub(super) fn unstarted(argv: &Argv, error: &std::io::Error) -> Observation {
    let reason = format!("`{}` cannot be started: {error}", argv.words()[0]);
    Observation::new(Verdict::NotRun(reason), "")
}

/// Clears what earlier runs built, and runs the build step. Returns what stopped it, if anything.
pub(super) fn prepare(site: &dyn Site, build: Option<&Argv>) -> Result<Option<Observation>> {
    site.forget_builds()?;
    let Some(build) = build else { return Ok(None) };
    rely_on_scripts(site, build);
    Ok(match run(site, build, Part::Build)? {
        Err(unstarted) => Some(unstarted),
        Ok(Finished { exit: Exit::Code(0), .. }) => None,
        Ok(finished) => {
            let verdict = match finished.exit {
                Exit::Code(_) => Verdict::Unbuildable,
                Exit::Over(limit) => Verdict::Over(format!("its build was stopped: {limit}")),
                exit => Verdict::NotRun(format!("its build did not finish: {exit}")),
            };
            let output = format!("{}\n`{build}`: {}", printed(&finished), finished.exit);
            Some(Observation::new(verdict, output))
        }
    })
}

/// Standard output, and then standard error.
pub(super) fn printed(finished: &Finished) -> String {
    let streams = [&finished.stdout, &finished.stderr].map(|it| String::from_utf8_lossy(it));
    let streams = streams.iter().map(|stream| stream.trim_end());
    streams.filter(|stream| !stream.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Marks the files that a command line runs as part of the check.
pub(super) fn rely_on_scripts(site: &dyn Site, argv: &Argv) {
    let is_file = |word: &str| site.directory().join(word).is_file();
    scripts(argv.words(), &is_file).into_iter().for_each(|script| site.rely_on(script.as_ref()));
}

/// The files that a command line runs, as opposed to those that it examines.
fn scripts<'a>(argv: &'a [String], is_file: &dyn Fn(&str) -> bool) -> Vec<&'a str> {
    let mut scripts = Vec::new();
    let mut lines: Vec<Vec<&str>> = vec![argv.iter().map(String::as_str).collect()];
    while let Some(words) = lines.pop() {
        let is_prefix = |word: &&str| {
            matches!(*word, "env" | "exec" | "!" | "if" | "then" | "do") || word.contains('=')
        };
        let Some(start) = words.iter().position(|word| !is_prefix(word)) else { continue };
        let (program, arguments) = (words[start], &words[start + 1..]);
        let stem = Path::new(program).file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        let after = |is_flag: fn(&str) -> bool| {
            arguments.windows(2).find(|pair| is_flag(pair[0])).map(|pair| pair[1])
        };
        scripts.extend(Some(program).filter(|program| program.contains(['/', '\\'])));
        let inline = after(|flag| flag.starts_with('-') && flag.ends_with('c') && flag.len() < 6);
        if let Some(code) = inline.filter(|_| name.ends_with("sh")) {
            let split = |line: &'a str| {
                line.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect()
            };
            lines.extend(code.split([';', '&', '|', '\n', '(', ')', '`']).map(split));
        } else if INTERPRETERS.contains(&name) || program == "." {
            let before_code = arguments.iter().take_while(|word| !matches!(**word, "-c" | "-m"));
            scripts.extend(before_code.copied().find(|word| is_file(word)));
        } else if let Some((_, recipes)) = RECIPE_RUNNERS.iter().find(|(it, _)| *it == name) {
            scripts.extend(after(|flag| flag == "-f").into_iter().chain(recipes.iter().copied()));
        }
    }
    scripts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scripts_of(argv: &[&str]) -> String {
        let argv: Vec<_> = argv.iter().map(|word| word.to_string()).collect();
        scripts(&argv, &|word| word.contains('.')).join(" ")
    }

    #[test]
    fn a_script_is_told_from_the_files_that_it_examines() {
        assert_eq!(scripts_of(&["./lint.sh", "src/lib.rs"]), "./lint.sh");
        assert_eq!(scripts_of(&["python3.12", "-B", "lint.py", "src/lib.rs"]), "lint.py");
        assert_eq!(scripts_of(&["python3", "-m", "py_compile", "app.py"]), "");
        assert_eq!(scripts_of(&["grep", "-c", "x", "src/lib.rs"]), "");
        assert_eq!(scripts_of(&["env", "A=1", "sh", "a.sh"]), "a.sh");
        assert_eq!(scripts_of(&["sh", "-ec", "cat a.txt | sh b.sh && ./c"]), "./c b.sh");
        assert!(scripts_of(&["make", "lint"]).contains("Makefile"));
    }
}
