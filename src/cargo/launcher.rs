//! A command that can be kept and started many times.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::process::Invocation;

/// Starts a built target, to be given libtest's arguments, or the compiler.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launcher {
    program: OsString,
    arguments: Vec<OsString>,
    directory: Option<PathBuf>,
    /// Differences from our own environment.
    environment: Vec<(OsString, Option<OsString>)>,
}

impl Launcher {
    pub(super) fn of(command: &Command) -> Self {
        Self {
            program: command.get_program().into(),
            arguments: command.get_args().map(OsStr::to_owned).collect(),
            directory: command.get_current_dir().map(Path::to_owned),
            environment: command
                .get_envs()
                .map(|(name, value)| (name.into(), value.map(OsStr::to_owned)))
                .collect(),
        }
    }

    /// Repeats a call that cargo made, without the descriptors by which it shared its jobs.
    pub(super) fn again(call: &Invocation, directory: &Path) -> Option<Self> {
        let (program, arguments) = call.arguments.split_first()?;
        let entries = call.environment.iter().map(|entry| entry.to_str()?.split_once('='));
        let mut variables: BTreeMap<_, _> = entries.collect::<Option<_>>()?;
        variables.remove("CARGO_MAKEFLAGS");
        let mut command = Command::new(program);
        command.args(arguments).current_dir(directory);
        // Our own variables may be secrets, which are not to be written down.
        for (name, ours) in env::vars_os() {
            match name.to_str().and_then(|name| variables.remove(name)) {
                Some(theirs) if *theirs == ours => &mut command,
                Some(theirs) => command.env(name, theirs),
                None => command.env_remove(name),
            };
        }
        Some(Self::of(command.envs(variables)))
    }

    /// As an observer would see it, less the variables that it inherits.
    pub fn invocation(&self) -> Invocation {
        let set = self.environment.iter().filter_map(|(name, value)| {
            Some([name.as_os_str(), value.as_ref()?].join(OsStr::new("=")))
        });
        let arguments = [&self.program].into_iter().chain(&self.arguments).cloned().collect();
        Invocation { arguments, environment: set.collect() }
    }

    pub(super) fn mentions(&self, text: &OsStr) -> bool {
        let finder = memchr::memmem::Finder::new(text.as_encoded_bytes());
        self.arguments.iter().any(|argument| finder.find(argument.as_encoded_bytes()).is_some())
    }

    /// A new command.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        for (name, value) in &self.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}
