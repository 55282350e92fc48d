//! Reads what cargo printed, and tells code that does not compile from a machine that cannot compile.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Artifact, Message, PackageId};
use serde::{Deserialize, Serialize};

use crate::mapping::Target;
use crate::process::shim::Launch;
use crate::process::{Exit, Finished, Limit};

/// Cargo and rustc report these causes only as text.
const MACHINE_FAULTS: &[&str] = &[
    "No space left on device",
    "Disk quota exceeded",
    "Read-only file system",
    "Cannot allocate memory",
    "Too many open files",
    "Resource temporarily unavailable",
    "Input/output error",
    "File too large",
    "out of memory",
    "memory allocation of",
    "SIGKILL",
    "SIGTERM",
    "SIGINT",
    "SIGHUP",
    "SIGXFSZ",
    "SIGXCPU",
    "terminated with signal",
];
/// What a linker says about a program, as opposed to about itself.
const LINK_FAULTS: &[&str] = &[
    "undefined symbol",
    "undefined reference",
    "duplicate symbol",
    "Undefined symbols",
    "unresolved external",
];

/// One error from the compiler.
#[derive(Clone, Debug)]
pub struct CompileError {
    /// The file, line and column of each place that it points at, primary places first.
    pub places: Vec<(String, usize, usize)>,
    /// As the compiler prints it.
    pub rendered: String,
}

/// Why a build made nothing to run.
#[derive(Clone, Debug)]
pub enum BuildFailure {
    /// The compiler rejected the code.
    Rejected(Vec<CompileError>),
    /// A build script ran and failed.
    Script(String),
    /// Cargo rejected a manifest or a choice of features, or could not get a dependency.
    Refused(String),
    /// The compiler crashed.
    Crashed(String),
    /// We stopped it.
    Over(Limit),
    /// The machine failed, which says nothing about the code.
    Machine(String),
}

impl BuildFailure {
    /// What cargo or the compiler said.
    pub fn text(&self) -> String {
        match self {
            Self::Rejected(errors) => errors.iter().map(|error| error.rendered.as_str()).collect(),
            Self::Over(limit) => limit.to_string(),
            Self::Script(text)
            | Self::Refused(text)
            | Self::Crashed(text)
            | Self::Machine(text) => text.clone(),
        }
    }
}

/// Something of a path package that the build made or found fresh.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LocalArtifact {
    /// Its root file; absent for the run of a build script.
    pub source: Option<PathBuf>,
    /// Its outputs.
    pub files: Vec<PathBuf>,
}

/// What one call of cargo did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BuildReport {
    /// Absent when cargo said that the build finished well.
    #[serde(skip)]
    pub failure: Option<BuildFailure>,
    /// How each test binary is started.
    pub launches: Vec<(Target, Launch)>,
    /// The lines that were not cargo's, such as a listing of doctests.
    pub text: String,
    /// The crates of path packages.
    pub local: Vec<LocalArtifact>,
    /// The hashes that name the outputs of all other packages.
    pub foreign: BTreeSet<String>,
}

impl BuildReport {
    /// Reads the output of `cargo test --message-format=json`.
    pub fn read(finished: &Finished) -> Self {
        let mut report = Self::default();
        let (mut succeeded, mut errors, mut binaries) = (false, Vec::new(), BTreeMap::new());
        for message in Message::parse_stream(finished.stdout.as_slice()).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => {
                    binaries.extend(
                        artifact.executable.clone().map(PathBuf::from).zip(test_target(&artifact)),
                    );
                    let files = artifact.filenames.into_iter().map(PathBuf::from);
                    if is_local(&artifact.package_id) {
                        report.local.push(LocalArtifact {
                            source: Some(artifact.target.src_path.into()),
                            files: files.collect(),
                        });
                    } else {
                        report.foreign.extend(files.filter_map(|file| super::seed::hash_in(&file)));
                    }
                }
                Message::BuildScriptExecuted(script) if !is_local(&script.package_id) => {
                    report.foreign.extend(super::seed::hash_in(script.out_dir.as_std_path()));
                }
                Message::BuildScriptExecuted(script) => {
                    let files =
                        vec![script.out_dir.with_file_name("output").into(), script.out_dir.into()];
                    report.local.push(LocalArtifact { source: None, files });
                }
                Message::CompilerMessage(message)
                    if matches!(
                        message.message.level,
                        DiagnosticLevel::Error | DiagnosticLevel::Ice
                    ) =>
                {
                    errors.push(message.message);
                }
                Message::BuildFinished(finished) => succeeded = finished.success,
                Message::TextLine(line) => match serde_json::from_str::<Launch>(&line) {
                    Ok(launch) => report.launches.extend(
                        binaries
                            .remove(launch.program())
                            .map(|target| (target, launch.without_inherited())),
                    ),
                    Err(_) => report.text.extend([&line, "\n"]),
                },
                _ => {}
            }
        }
        if !succeeded || finished.exit != Exit::Code(0) {
            report.failure = Some(classify(finished, &errors, succeeded));
        }
        report
    }
}

fn is_local(package: &PackageId) -> bool {
    package.repr.contains("path+file:")
}

fn test_target(artifact: &Artifact) -> Option<Target> {
    let target = &artifact.target;
    artifact.profile.test.then(|| match target.name.clone() {
        name if target.is_bin() => Target::Bin(name),
        name if target.is_test() => Target::Test(name),
        name if target.is_example() => Target::Example(name),
        _ => Target::Lib,
    })
}

fn classify(finished: &Finished, errors: &[Diagnostic], compiled: bool) -> BuildFailure {
    let rendered =
        |error: &Diagnostic| error.rendered.clone().unwrap_or_else(|| error.message.clone());
    let stderr = String::from_utf8_lossy(&finished.stderr);
    let everything =
        errors.iter().map(rendered).chain([stderr.trim_end().to_owned()]).collect::<String>();
    // An error with a span quotes the user's code, in which any phrase may stand.
    let unplaced =
        errors.iter().filter(|error| error.spans.is_empty()).map(rendered).collect::<String>();
    let says = |phrases: &[&str]| {
        phrases.iter().any(|phrase| stderr.contains(phrase) || unplaced.contains(phrase))
    };
    let about_the_code = |error: &Diagnostic| {
        !error.spans.is_empty()
            || error.code.is_some()
            || error.message.starts_with("couldn't read")
    };
    match finished.exit {
        Exit::Over(limit) => BuildFailure::Over(limit),
        Exit::Signal(_) => {
            BuildFailure::Machine(format!("cargo did not finish: {}", finished.exit))
        }
        Exit::Code(_) if says(MACHINE_FAULTS) => BuildFailure::Machine(everything),
        Exit::Code(_) if errors.iter().any(|error| error.level == DiagnosticLevel::Ice) => {
            BuildFailure::Crashed(everything)
        }
        Exit::Code(_) if errors.iter().any(about_the_code) || says(LINK_FAULTS) => {
            let errors =
                errors.iter().filter(|error| !error.message.starts_with("aborting due to"));
            BuildFailure::Rejected(
                errors
                    .map(|error| CompileError { places: places(error), rendered: rendered(error) })
                    .collect(),
            )
        }
        Exit::Code(_) if says(&["failed to run custom build command"]) => {
            BuildFailure::Script(everything)
        }
        Exit::Code(_)
            if says(&["SIGSEGV", "SIGABRT", "SIGILL", "SIGBUS", "unexpectedly panicked"]) =>
        {
            BuildFailure::Crashed(everything)
        }
        // rustdoc has its own word on the sources, after cargo's build.
        Exit::Code(_) if compiled && says(&["doctest failed"]) => BuildFailure::Crashed(everything),
        Exit::Code(_) if compiled || !errors.is_empty() || says(&["could not compile"]) => {
            BuildFailure::Machine(everything)
        }
        Exit::Code(_) => BuildFailure::Refused(everything),
    }
}

/// An error inside a macro is also at each call that led there.
fn places(error: &Diagnostic) -> Vec<(String, usize, usize)> {
    let mut spans: Vec<&DiagnosticSpan> =
        error.spans.iter().chain(error.children.iter().flat_map(|child| &child.spans)).collect();
    spans.sort_by_key(|span| !span.is_primary);
    let calls = spans.into_iter().flat_map(|span| {
        std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span))
    });
    calls
        .map(|span| (span.file_name.replace('\\', "/"), span.line_start, span.column_start))
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn ended(success: bool) -> Value {
        json!({"reason": "build-finished", "success": success})
    }

    fn type_error() -> Value {
        json!({
            "reason": "compiler-message",
            "package_id": "path+file:///tiny#0.1.0",
            "target": {"name": "tiny", "kind": ["lib"], "crate_types": ["lib"], "src_path": "lib.rs"},
            "message": {
                "message": "mismatched types", "level": "error", "code": {"code": "E0308"},
                "spans": [], "children": [],
            },
        })
    }

    fn failure(exit: Exit, messages: &[Value], stderr: &str) -> Option<BuildFailure> {
        let stdout = messages.iter().flat_map(|it| format!("{it}\n").into_bytes()).collect();
        let (wall, usage, trace, overflow) = Default::default();
        let stderr = stderr.into();
        BuildReport::read(&Finished { exit, stdout, stderr, wall, usage, trace, overflow }).failure
    }

    #[test]
    fn a_build_succeeds_only_if_cargo_says_so_and_exits_with_zero() {
        assert!(failure(Exit::Code(0), &[ended(true)], "").is_none());
        assert!(failure(Exit::Code(0), &[], "").is_some());
        assert!(failure(Exit::Code(0), &[ended(false)], "").is_some());
        assert!(failure(Exit::Code(101), &[ended(true)], "").is_some());
    }

    #[test]
    fn rejected_code_is_told_from_a_machine_that_cannot_build() {
        let rejection = [type_error(), ended(false)];
        let failed = |stderr| failure(Exit::Code(101), &rejection, stderr);
        assert!(matches!(failed("error: could not compile"), Some(BuildFailure::Rejected(_))));
        assert!(matches!(failed("No space left on device"), Some(BuildFailure::Machine(_))));
        let killed = failure(Exit::Signal(9), &rejection, "");
        assert!(matches!(killed, Some(BuildFailure::Machine(_))));
    }
}
