//! The `[judge]` table of the user's own config.

use std::time::Duration;

use url::Url;

use crate::mapping::reader::{Field, Table};
use crate::mapping::{Argv, is_loopback, read_argv, read_threshold};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const DEFAULT_RETRIES: u32 = 2;
const MOST_RETRIES: u32 = 10;

/// The model that the user lets judge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JudgeConfig {
    /// How it is reached.
    pub route: JudgeRoute,
    /// Its name, which is asked for and signed.
    pub model: String,
    /// The least confidence that the user accepts for a pass, in parts per million.
    pub threshold: Option<u32>,
    /// How long one attempt may take.
    pub timeout: Duration,
}

/// How a model is reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JudgeRoute {
    /// By an OpenAI-compatible API.
    Endpoint {
        /// Of its chat completions.
        url: Url,
        /// The environment variable that holds the API key, if not the usual one.
        key_variable: Option<String>,
        /// How often a request that got no answer is sent again.
        retries: u32,
    },
    /// By a program that reads the request and prints the answer.
    Command {
        /// The program.
        argv: Argv,
        /// The environment variables that it alone may see.
        secret_env: Vec<String>,
    },
}

impl JudgeConfig {
    pub(super) fn read(table: &mut Table<'_>) -> Option<Self> {
        let model = table.require("model", "the model's name").and_then(Field::word);
        let threshold = table.get("threshold").and_then(read_threshold);
        let timeout = table.get("timeout").and_then(Field::seconds).unwrap_or(DEFAULT_TIMEOUT);
        let route = table.one_of(&["endpoint", "command"])?;
        let route = if route.name() == "endpoint" {
            let key_variable = table.get("api-key-env").and_then(variable);
            let retries = table.get("retries").and_then(|field| field.whole(0..=MOST_RETRIES));
            let retries = retries.unwrap_or(DEFAULT_RETRIES);
            JudgeRoute::Endpoint { url: endpoint(route)?, key_variable, retries }
        } else {
            let secret_env = table.list("secret-env").filter_map(variable).collect();
            JudgeRoute::Command { argv: read_argv(route)?, secret_env }
        };
        Some(Self { route, model: model?, threshold, timeout })
    }
}

fn endpoint(field: Field<'_>) -> Option<Url> {
    let is_safe = |url: &Url| url.scheme() == "https" || url.scheme() == "http" && is_loopback(url);
    let Some(mut url) = Url::parse(&field.word()?).ok().filter(is_safe) else {
        return field.refuse(
            "`endpoint` must be an HTTPS address, or an HTTP one on loopback",
            "write the API's base, such as \"http://127.0.0.1:8080/v1\"",
        );
    };
    let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
    url.set_path(&format!("{base}/chat/completions"));
    Some(url)
}

fn variable(field: Field<'_>) -> Option<String> {
    let name = field.word()?;
    if name.contains(|character: char| !character.is_ascii_alphanumeric() && character != '_') {
        let message = format!("`{}` takes the name of a variable", field.name());
        return field.refuse(message, "set the value in the environment");
    }
    Some(name)
}
