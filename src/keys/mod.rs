//! Finds the user's signing key, and makes one on first use.

mod outside;
mod settings;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, anyhow};
use base64ct::{Base64, Encoding};
use ed25519_dalek::VerifyingKey;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey, EncodePrivateKey, KeypairBytes};
use etcetera::BaseStrategy;

use crate::standard::{PublicKey, SigningKey};
pub use outside::OutsideSigner;
pub use settings::SignerConfig;

/// The environment variable that may hold a key's PEM text.
pub const VARIABLE: &str = "JOULESPEC_KEY";

/// Where the signing key comes from. It has no `Debug`, so that it cannot reach a log.
pub enum KeySource {
    /// A file that the user named, which must exist.
    Named(PathBuf),
    /// PEM text from the environment.
    Text(String),
    /// The file in the user's config folder.
    Default,
}

impl KeySource {
    /// A named file comes first. Blank text counts as none: CI gives that for a withheld secret.
    pub fn choose(named: Option<PathBuf>, text: Option<String>) -> Self {
        let text = text.filter(|text| !text.trim().is_empty());
        named.map(Self::Named).or(text.map(Self::Text)).unwrap_or(Self::Default)
    }

    /// The file that holds the key, or would hold it.
    pub fn file(&self) -> Option<PathBuf> {
        match self {
            Self::Named(path) => std::path::absolute(path).ok(),
            Self::Text(_) => None,
            Self::Default => default_file().ok(),
        }
    }

    /// The key, unless it is the default one and has not been made yet.
    pub fn existing(&self) -> anyhow::Result<Option<SigningKey>> {
        match self {
            Self::Named(path) => read(path).map(Some),
            Self::Text(text) => parse(text, VARIABLE).map(Some),
            Self::Default => {
                self.file().filter(|path| path.exists()).map(|path| read(&path)).transpose()
            }
        }
    }

    /// The key, and its file if it had to be made.
    pub fn existing_or_new(&self) -> anyhow::Result<(SigningKey, Option<PathBuf>)> {
        if let Some(key) = self.existing()? {
            return Ok((key, None));
        }
        let path = default_file()?;
        create(&path).with_context(|| {
            format!("could not make a key at {}; pass --key FILE or set {VARIABLE}", path.display())
        })?;
        Ok((read(&path)?, Some(path)))
    }
}

/// The folder of the user's own settings.
pub fn config_dir() -> anyhow::Result<PathBuf> {
    let base = match env::var_os("XDG_CONFIG_HOME").map(PathBuf::from) {
        Some(path) if path.is_absolute() => path,
        _ => etcetera::choose_base_strategy()
            .context("there is no home folder; set XDG_CONFIG_HOME")?
            .config_dir(),
    };
    Ok(base.join("joulespec"))
}

fn default_file() -> anyhow::Result<PathBuf> {
    Ok(config_dir()?.join("key.pem"))
}

fn read(path: &Path) -> anyhow::Result<SigningKey> {
    let name = path.display().to_string();
    parse(
        &fs::read_to_string(path).with_context(|| format!("could not read the key {name}"))?,
        &name,
    )
}

fn parse(text: &str, origin: &str) -> anyhow::Result<SigningKey> {
    let lines = text.trim_start_matches('\u{feff}').trim().lines().map(str::trim);
    SigningKey::from_pkcs8_pem(&lines.collect::<Vec<_>>().join("\n")).map_err(|_| {
        anyhow!(
            "{origin} does not hold an unencrypted Ed25519 private key in PKCS#8 PEM form\n\
             `openssl genpkey -algorithm ed25519` writes one"
        )
    })
}

/// A public key as we print it, as OpenSSL does (PEM), or as AWS KMS does (base64 DER).
fn parse_public(text: &str) -> Option<PublicKey> {
    text.trim().parse().ok().or_else(|| {
        let body = text.lines().filter(|line| !line.contains("-----")).map(str::trim);
        let mut buffer = [0; 64];
        let der = Base64::decode(body.collect::<String>(), &mut buffer).ok()?;
        PublicKey::from_bytes(VerifyingKey::from_public_key_der(der).ok()?.to_bytes()).ok()
    })
}

fn create(path: &Path) -> anyhow::Result<()> {
    // With the public key included this would be PKCS#8 v2, which OpenSSL 3.0 cannot read.
    let mut pair = KeypairBytes { secret_key: [0; 32], public_key: None };
    getrandom::fill(&mut pair.secret_key).map_err(|error| anyhow!("no randomness: {error}"))?;
    let pem = pair.to_pkcs8_pem(LineEnding::LF).map_err(|error| anyhow!("{error}"))?;
    let dir = path.parent().context("the key's path has no folder")?;
    fs::create_dir_all(dir)?;
    // A temporary file has mode 0600 from the start.
    let mut file = tempfile::NamedTempFile::new_in(dir)?;
    file.write_all(pem.as_bytes())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        // Another first run won the race; both go on with its key.
        Err(lost) if lost.error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        persisted => persisted.map(drop).map_err(Into::into),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_key_reads_back_however_an_editor_saves_it() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("joulespec/key.pem");
        create(&path).unwrap();
        let (key, pem) = (read(&path).unwrap(), fs::read_to_string(&path).unwrap());
        let saved = format!("\u{feff}{}\r\n", pem.replace('\n', " \r\n"));
        assert_eq!(parse(&saved, "it").unwrap(), key);
        create(&path).unwrap();
        assert_eq!(read(&path).unwrap(), key, "an existing key is never replaced");
    }

    #[test]
    fn a_refusal_does_not_quote_the_secret() {
        let error = KeySource::choose(None, Some("hunter2".into())).existing().unwrap_err();
        assert!(!format!("{error:#}").contains("hunter2"));
    }
}
