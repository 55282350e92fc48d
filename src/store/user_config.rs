//! The user's own `config.toml`, which no repository can write: where secrets may be sent.
//!
//! A new table is a field of [`UserConfig`] and a line in `read_root`.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::{JudgeConfig, read_if_present};
use crate::diagnostic::{Diagnostics, Source};
use crate::keys::{SignerConfig, config_dir};
use crate::mapping::reader::{Reader, Table};
use crate::mapping::tree::Node;

/// The largest `config.toml`, in bytes.
const LARGEST: usize = 1 << 20;

/// What the user's `config.toml` declares. With no such file, nothing.
#[derive(Clone, Debug, Default)]
pub struct UserConfig {
    /// The command that signs in place of a key file.
    pub signer: Option<SignerConfig>,
    /// The model that reviews for `judge` checks.
    pub judge: Option<JudgeConfig>,
}

impl UserConfig {
    /// Where the file is, or would be.
    pub fn path() -> anyhow::Result<PathBuf> {
        Ok(config_dir()?.join("config.toml"))
    }

    /// Reads the user's file, or reports all of its mistakes. A user with no home has none.
    pub fn load() -> anyhow::Result<Self> {
        Self::path().map_or_else(|_| Ok(Self::default()), |path| Self::load_from(&path))
    }

    /// As [`load`](Self::load), from this file.
    pub fn load_from(path: &Path) -> anyhow::Result<Self> {
        let Some(bytes) = read_if_present(path, LARGEST)? else { return Ok(Self::default()) };
        let name = path.display().to_string();
        ensure!(bytes.len() <= LARGEST, "{name} is larger than {} MiB", LARGEST >> 20);
        let text = String::from_utf8(bytes).with_context(|| format!("{name} is not UTF-8"))?;
        Ok(Self::parse(&name, &text)?)
    }

    /// Reads the text of such a file.
    pub fn parse(file_name: &str, text: &str) -> Result<Self, Diagnostics> {
        let source = Source::new(file_name, text);
        let root = Node::from_toml(&source)
            .map_err(|error| Diagnostics::new([source.clone()], [error]))?;
        let reader = Reader::new(source);
        let config = reader.field("config.toml", &root).table(|root| Some(read_root(root)));
        reader.finish().or_ok(config.unwrap_or_default())
    }
}

fn read_root(root: &mut Table<'_>) -> UserConfig {
    UserConfig {
        signer: root.get("signer").and_then(|field| field.table(SignerConfig::read)),
        judge: root.get("judge").and_then(|field| field.table(JudgeConfig::read)),
    }
}
