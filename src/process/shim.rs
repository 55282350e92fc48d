//! The small programs that our binary also is, chosen by the name it is started under.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use serde::{Deserialize, Serialize};

/// Names the user's own compiler wrapper, which [`Shim::CapLints`] then calls.
pub const NEXT_WRAPPER_VARIABLE: &str = "JOULESPEC_NEXT_WRAPPER";

/// One of the programs.
#[derive(Clone, Copy, Debug)]
pub enum Shim {
    /// A `RUSTC_WRAPPER` that caps lints. Unlike `RUSTFLAGS`, it hides no configured flag.
    CapLints,
    /// A cargo runner that prints a [`Launch`] instead of running the test binary.
    Runner,
    /// Kills our children when we are gone.
    Watchdog,
}

impl Shim {
    const ALL: [Self; 3] = [Self::CapLints, Self::Runner, Self::Watchdog];

    /// The program's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::CapLints => "joulespec-rustc",
            Self::Runner => "joulespec-runner",
            Self::Watchdog => "joulespec-watchdog",
        }
    }

    /// Its place in a folder made by [`install`].
    pub fn path(self, folder: &Path) -> PathBuf {
        folder.join(self.name()).with_extension(env::consts::EXE_EXTENSION)
    }
}

/// How cargo would have started a test binary.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    program: OsString,
    directory: OsString,
    /// Its environment.
    pub environment: Vec<(OsString, OsString)>,
}

impl Launch {
    /// Keeps only the variables that differ from this process's own, which may be secrets.
    pub fn without_inherited(mut self) -> Self {
        self.environment.retain(|(name, value)| env::var_os(name).as_ref() != Some(value));
        self
    }

    /// The test binary.
    pub fn program(&self) -> &Path {
        self.program.as_ref()
    }

    /// Its working directory.
    pub fn directory(&self) -> &Path {
        self.directory.as_ref()
    }
}

/// Makes `binary`, whose `main` starts with [`init`], available in `folder` under each name.
pub fn install(binary: &Path, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for path in Shim::ALL.map(|shim| shim.path(folder)) {
        if fs::read_link(&path).is_ok_and(|target| target == binary) {
            continue;
        }
        let _ = fs::remove_file(&path);
        #[cfg(unix)]
        std::os::unix::fs::symlink(binary, &path)?;
        #[cfg(not(unix))]
        fs::copy(binary, &path)?;
    }
    Ok(())
}

/// Does the shim's work if this process was started as one.
pub fn init() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    let started_as = PathBuf::from(arguments.next()?);
    let shim = Shim::ALL.into_iter().find(|s| started_as.file_stem() == Some(s.name().as_ref()))?;
    let result = match shim {
        Shim::CapLints => compile(arguments.collect()),
        Shim::Runner => report(arguments.next().unwrap_or_default()),
        Shim::Watchdog => {
            super::watchdog::serve(&arguments.next().unwrap_or_default().to_string_lossy());
            Ok(ExitCode::SUCCESS)
        }
    };
    Some(result.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "{}: {error}", shim.name());
        ExitCode::FAILURE
    }))
}

fn compile(mut words: Vec<OsString>) -> io::Result<ExitCode> {
    let has = |flag: &str| words.iter().any(|w| w.as_encoded_bytes().starts_with(flag.as_bytes()));
    // A build script's probe of the compiler must get the answer that it gets in a plain build.
    let from_cargo = has("--json=") || has("@");
    if from_cargo && !has("--cap-lints") {
        words.push("--cap-lints=allow".into());
    }
    let mut words = env::var_os(NEXT_WRAPPER_VARIABLE).into_iter().chain(words);
    let mut command = Command::new(words.next().ok_or(io::ErrorKind::InvalidInput)?);
    command.args(words);
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    Ok(if command.status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn report(program: OsString) -> io::Result<ExitCode> {
    let directory = env::current_dir()?.into();
    let launch = Launch { program, directory, environment: env::vars_os().collect() };
    writeln!(io::stdout(), "{}", serde_json::to_string(&launch)?)?;
    Ok(ExitCode::SUCCESS)
}
