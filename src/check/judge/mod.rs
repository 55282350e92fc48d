//! The `judge` check: a model of the user's choosing reads a rubric and declared evidence.

mod answer;
mod dossier;
mod endpoint;
mod request;

use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::process::Command;

pub use answer::Opinion;
pub use dossier::Dossier;

use crate::mapping::JudgeCheck;
use crate::process::{Control, Exit, Finished, Limits, take_secret};
use crate::store::{JudgeConfig, JudgeRoute};
use request::Request;

/// Holds the API key, unless the user's config names another variable.
pub const KEY_VARIABLE: &str = "JOULESPEC_JUDGE_KEY";
/// In parts per million, where neither the check nor the user sets one.
const DEFAULT_THRESHOLD: u32 = 800_000;
/// How many characters of what a model or its server says are kept.
const KEPT_CHARACTERS: usize = 1_000;

/// The user's model, with the secrets that reach it.
#[derive(Clone)]
pub struct Judge {
    config: JudgeConfig,
    /// The folder of the user's config, in which a command runs.
    folder: PathBuf,
    /// By variable: the API key, or what a command alone may see.
    secrets: Vec<(String, String)>,
}

impl std::fmt::Debug for Judge {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Judge").field(&self.config.model).finish()
    }
}

/// Does the steps of a consultation, metered. An error ends the harvest.
pub trait Errands {
    /// Waits for something that happens outside our processes.
    fn wait(&self, work: &mut dyn FnMut()) -> anyhow::Result<()>;

    /// Runs a command that is no part of the project.
    fn run(
        &self,
        command: Command,
        limits: Limits,
        control: Control<'_>,
    ) -> anyhow::Result<io::Result<Finished>>;
}

impl Judge {
    /// Takes the secrets out of the environment, whether or not a judge is configured.
    /// Call it before any thread starts.
    pub fn claim(configured: Option<(JudgeConfig, PathBuf)>) -> Option<Self> {
        let take = |name: &str| Some((name.to_owned(), take_secret(name)?.trim().to_owned()));
        let usual = take(KEY_VARIABLE);
        let (config, folder) = configured?;
        let mut secrets: Vec<_> = match &config.route {
            JudgeRoute::Endpoint { key_variable: Some(name), .. } if name != KEY_VARIABLE => {
                take(name).into_iter().collect()
            }
            JudgeRoute::Endpoint { .. } => usual.into_iter().collect(),
            JudgeRoute::Command { secret_env, .. } => {
                secret_env.iter().filter_map(|name| take(name)).collect()
            }
        };
        secrets.retain(|(_, secret)| !secret.is_empty());
        Some(Self { config, folder, secrets })
    }

    /// The model's name.
    pub fn model(&self) -> &str {
        &self.config.model
    }

    /// Asks once. Only a request that got no answer at all is sent again.
    pub fn consult(
        &self,
        check: &JudgeCheck,
        dossier: &Dossier,
        errands: &dyn Errands,
    ) -> anyhow::Result<Opinion> {
        let request = Request::new(self.model(), &check.rubric, dossier);
        let time = self.config.timeout;
        let mut reply = Err(String::new());
        match &self.config.route {
            JudgeRoute::Endpoint { url, retries, .. } => {
                let key = self.secrets.first().map(|(_, key)| key.as_str());
                let endpoint = endpoint::Endpoint { url, key, time, retries: *retries };
                errands.wait(&mut || reply = endpoint.post(request.clone()))?;
            }
            JudgeRoute::Command { argv, .. } => {
                let mut input = tempfile::tempfile()?;
                input.write_all(&request.to_json())?;
                input.rewind()?;
                std::fs::create_dir_all(&self.folder)?;
                let mut command =
                    Command::new(super::program::located(&self.folder, &argv.words()[0]));
                command
                    .args(&argv.words()[1..])
                    .current_dir(&self.folder)
                    .envs(self.secrets.clone());
                let control = Control { input: Some(input), stop: None };
                reply = printed(errands.run(command, Limits { time, memory: None }, control)?);
            }
        }
        let threshold = check.threshold.max(self.config.threshold).unwrap_or(DEFAULT_THRESHOLD);
        Ok(Opinion::of(reply, self.model(), threshold, &|text| self.fit_to_keep(text)))
    }

    /// One bounded line without secrets, which a server may well repeat in an error.
    fn fit_to_keep(&self, text: &str) -> String {
        let hide = |text: String, (_, secret): &(String, String)| {
            text.replace(secret, "[secret]").replace(&secret.replace('/', r"\/"), "[secret]")
        };
        let text = self.secrets.iter().fold(text.to_owned(), hide);
        text.split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .chars()
            .take(KEPT_CHARACTERS)
            .collect()
    }
}

fn printed(finished: io::Result<Finished>) -> Result<String, String> {
    match finished.map_err(|error| format!("its command cannot be started: {error}"))? {
        Finished { exit: Exit::Code(0), stdout, .. } => Ok(String::from_utf8_lossy(&stdout).into()),
        Finished { exit, stderr, .. } => {
            Err(format!("its command failed: {exit}. {}", String::from_utf8_lossy(&stderr)))
        }
    }
}
