//! Writes a tiny project in a temporary folder and runs the real binary in it.
#![allow(dead_code, reason = "each topic uses its own part of the helper")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// The manifest of a library called `tiny`, with no dependencies.
pub const MANIFEST: &str =
    "[package]\nname = \"tiny\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[workspace]\n";

/// A project folder, with a home for its user's key beside it.
pub struct Project {
    home: TempDir,
}

impl Project {
    /// A project of these files. `Cargo.toml`, `.gitignore` and `src/lib.rs` have defaults.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { home: TempDir::new().unwrap() };
        project.write("Cargo.toml", MANIFEST);
        project.write(".gitignore", "/target\n");
        project.write("src/lib.rs", "");
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    /// Two constraints, `S1` and `S2`, each with a test and a counter-artifact that it kills.
    pub fn conforming() -> Self {
        Self::new(&[("SPEC.md", SPEC), ("harvest.toml", MAPPING), ("src/lib.rs", LIBRARY)])
    }

    /// A fresh clone of what is committed, whose user has another key.
    pub fn clone_repository(&self) -> Self {
        let clone = Self { home: TempDir::new().unwrap() };
        self.git(&["clone", "-q", ".", clone.root().to_str().unwrap()]);
        clone
    }

    pub fn root(&self) -> PathBuf {
        self.outside("project")
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    /// A path beside the project, which is no part of its artifact state.
    pub fn outside(&self, name: &str) -> PathBuf {
        dunce::canonicalize(self.home.path()).unwrap().join(name)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    /// Replaces text that must be there.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} does not hold {old:?}");
        self.write(path, text.replace(old, new));
    }

    /// The files under `.joulespec/records`, sorted.
    pub fn records(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path(".joulespec/records")).into_iter().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
    }

    /// `cargo joulespec ARGS`, cut off from the keys, settings and CI of whoever runs the tests.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-joulespec"));
        command.arg("joulespec").args(args).current_dir(self.root()).stdin(Stdio::null());
        command.env("XDG_CONFIG_HOME", self.outside("config")).env("NO_COLOR", "1");
        for name in
            ["JOULESPEC_KEY", "CARGO_TARGET_DIR", "CARGO_TERM_COLOR", "CI", "GITHUB_ACTIONS"]
        {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Runs with `--format json`, requires this exit status, and returns the result.
    #[track_caller]
    pub fn json(&self, args: &[&str], status: i32) -> Value {
        self.run(&[args, &["--format", "json"]].concat()).exits(status).json()
    }

    /// The user's public key, as `ed25519:<hex>`.
    pub fn key(&self) -> String {
        self.run(&["key"]).exits(0).stdout.trim().to_owned()
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]);
        git.args(["-c", "commit.gpgsign=false", "-c", "init.defaultBranch=main"]);
        Run::of(git.args(args).current_dir(self.root())).exits(0).stdout
    }

    /// Commits everything, making the repository first if need be.
    pub fn commit(&self) {
        if !self.path(".git").exists() {
            self.git(&["init", "-q"]);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Change"]);
    }
}

/// What a finished command printed.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: status.code(), stdout: text(&stdout), stderr: text(&stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stderr, self.stdout);
        self
    }

    /// Requires this text on either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(said, "{text:?} is not in:\n{}\n{}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

/// The entry of a JSON result for the clause with this label.
#[track_caller]
pub fn clause<'a>(result: &'a Value, label: &str) -> &'a Value {
    let mut clauses = result["clauses"].as_array().unwrap().iter();
    clauses.find(|clause| clause["label"] == label).unwrap_or_else(|| panic!("{label}: {result:#}"))
}

/// The kinds of a JSON result's flags.
pub fn flags(result: &Value) -> Vec<&str> {
    result["flags"].as_array().unwrap().iter().map(|flag| flag["kind"].as_str().unwrap()).collect()
}

/// The command lines of the processes whose working directory is in this folder.
pub fn running_under(folder: &Path) -> Vec<String> {
    let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let inside = processes.filter(|process| {
        fs::read_link(process.join("cwd")).is_ok_and(|cwd| cwd.starts_with(folder))
    });
    inside.flat_map(|process| fs::read_to_string(process.join("cmdline"))).collect()
}

/// A path as a command-line argument.
pub fn arg(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// The specification of [`Project::conforming`].
pub const SPEC: &str = "\
# Limits

Keeps numbers in range.

## Constraints
- **S1** A capped number MUST be at most 64.
- **S2** A raised number MUST be at least 8.
";

/// The `harvest.toml` of [`Project::conforming`].
pub const MAPPING: &str = r#"[spec]
path = "SPEC.md"

[[check]]
clause = "S1"
test = "tests::caps"
anchor = "specification"

[[check.counter]]
name = "cap off by one"
file = "src/lib.rs"
find = "min(64)"
replace = "min(65)"

[[check]]
clause = "S2"
test = "tests::raises"
anchor = "specification"

[[check.counter]]
name = "floor off by one"
file = "src/lib.rs"
find = "max(8)"
replace = "max(7)"
"#;

/// The `src/lib.rs` of [`Project::conforming`].
pub const LIBRARY: &str = "\
pub fn cap(number: u32) -> u32 {
    number.min(64)
}

pub fn raise(number: u32) -> u32 {
    number.max(8)
}

#[cfg(test)]
mod tests {
    #[test]
    fn caps() {
        assert_eq!(super::cap(100), 64);
    }

    #[test]
    fn raises() {
        assert_eq!(super::raise(1), 8);
    }
}
";
