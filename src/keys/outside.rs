//! Signs through a command of the user's, such as a key service's client or a token's.

use std::ffi::OsString;
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, anyhow, bail};
use base64ct::{Base64, Encoding};

use super::SignerConfig;
use crate::process::{self, Exit};
use crate::standard::{PublicKey, SignError, Signature, Signer, SigningKey};

/// In an argument, this stands for the path of a file that holds the message.
const PLACEHOLDER: &str = "{message}";
/// The longest message that AWS KMS signs.
const KMS_BYTES: usize = 4096;
/// How much of each of the command's streams is read.
const READ_BYTES: u64 = 64 << 10;
const QUOTED_LINES: usize = 10;
const POLL: Duration = Duration::from_millis(1);
const WAY_ROUND: &str = "only a receipt is that long, and the records signed so far are kept: set \
                         `receipt-key` under `[signer]` to a key file that seals receipts";

/// The `[signer]` command, with the secrets that only it may see. It has no `Debug`.
#[derive(Clone)]
pub struct OutsideSigner {
    config: SignerConfig,
    /// The config's folder, where the command runs, so that no repository's file stands in.
    folder: PathBuf,
    secrets: Vec<(String, String)>,
    receipt_key: Option<SigningKey>,
}

impl OutsideSigner {
    /// Takes its secrets out of our environment. Call it only before the first thread starts.
    pub fn claim(config: SignerConfig, folder: PathBuf) -> Self {
        let take = |name: &String| Some((name.clone(), process::take_secret(name)?));
        let secrets = config.secret_env.iter().filter_map(take).collect();
        Self { config, folder, secrets, receipt_key: None }
    }

    /// The key file that seals receipts in its place.
    pub fn receipt_key_file(&self) -> Option<PathBuf> {
        self.config.receipt_key.as_ref().map(|path| self.folder.join(path))
    }

    /// The signer, with that key read.
    pub fn ready(&self) -> anyhow::Result<Self> {
        let receipt_key = self.receipt_key_file().map(|path| super::read(&path)).transpose()?;
        Ok(Self { receipt_key, ..self.clone() })
    }

    fn ask(&self, message: &[u8]) -> anyhow::Result<Signature> {
        let (program, length) = (&self.config.program, message.len());
        if let Some(most) = self.config.max_bytes.filter(|&most| length > most) {
            bail!("`{program}` signs at most {most} bytes, and this is {length}\n{WAY_ROUND}");
        }
        let (status, stdout, stderr) = self.run(message)?;
        if !status.success() {
            let mut said = self.quote(&stderr);
            if length > KMS_BYTES {
                said += &format!("\nthe message was {length} bytes, and AWS KMS signs {KMS_BYTES}");
                said += &format!(" at most\n{WAY_ROUND}");
            }
            bail!("`{program}` gave no signature: {}{said}", Exit::from(status));
        }
        // What it printed is not quoted: a wrong command might print the private key.
        signature(&stdout).ok_or_else(|| {
            anyhow!(
                "`{program}` printed {} bytes that are not a signature\n\
                 it must print 64 bytes and nothing else: raw, in hexadecimal or in base64",
                stdout.len()
            )
        })
    }

    fn run(&self, message: &[u8]) -> anyhow::Result<(ExitStatus, Vec<u8>, Vec<u8>)> {
        let SignerConfig { program, arguments, timeout, .. } = &self.config;
        let mut file = tempfile::NamedTempFile::new().context("could not make a temporary file")?;
        file.write_all(message)?;
        let file = file.into_temp_path();
        let path = std::path::absolute(&file)?;
        let path = path.to_str().context("the temporary folder's name is not UTF-8")?;
        // Files, unlike pipes, cannot be held open by an agent that the command leaves running.
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let located: OsString = match program.contains(std::path::is_separator) {
            true => self.folder.join(program).into(),
            false => program.into(),
        };
        // It stays in our process group, so that it can ask for a PIN on the terminal.
        let mut child = Command::new(located)
            .args(arguments.iter().map(|argument| argument.replace(PLACEHOLDER, path)))
            .current_dir(&self.folder)
            .envs(self.secrets.iter().cloned())
            .stdin(Stdio::from(fs::File::open(path)?))
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .spawn()
            .map_err(|error| anyhow!("could not run `{program}`: {error}"))?;
        let started = Instant::now();
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok((status, head(stdout)?, head(stderr)?));
            }
            if started.elapsed() > *timeout {
                process::kill_family(&mut child);
                bail!(
                    "`{program}` gave no signature within {} s{}\n\
                     `timeout` under `[signer]` sets that limit",
                    timeout.as_secs_f64(),
                    self.quote(&head(stderr)?)
                );
            }
            thread::sleep(POLL.max(started.elapsed() / 20));
        }
    }

    /// The last lines of the command's complaint, without its secrets.
    fn quote(&self, stderr: &[u8]) -> String {
        let mut text = String::from_utf8_lossy(stderr).into_owned();
        for (name, secret) in self.secrets.iter().filter(|(_, secret)| !secret.trim().is_empty()) {
            text = text.replace(secret.trim(), &format!("${name}"));
        }
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = &lines[lines.len().saturating_sub(QUOTED_LINES)..];
        last.iter().flat_map(|line| ["\n  ", line]).collect()
    }
}

impl Signer for OutsideSigner {
    fn public_key(&self) -> PublicKey {
        self.config.public_key
    }

    fn sign(&self, message: &[u8]) -> Result<Signature, SignError> {
        self.ask(message).map_err(|error| SignError::Signer(error.into()))
    }

    fn sealer(&self) -> Option<&dyn Signer> {
        self.receipt_key.as_ref().map(|key| key as &dyn Signer)
    }
}

fn head(mut stream: fs::File) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.rewind()?;
    stream.take(READ_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The three forms differ in length, so none can be taken for another.
fn signature(printed: &[u8]) -> Option<Signature> {
    if let Ok(raw) = printed.try_into() {
        return Some(Signature::from_bytes(raw));
    }
    let text: String = str::from_utf8(printed).ok()?.split_whitespace().collect();
    let mut bytes = [0; 64];
    let whole = hex::decode_to_slice(&text, &mut bytes).is_ok()
        || Base64::decode(&text, &mut bytes).is_ok_and(|decoded| decoded.len() == 64);
    whole.then(|| Signature::from_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_is_read_raw_in_hexadecimal_or_in_wrapped_base64() {
        let wrapped = format!("{}\r\n{}w==\r\n", "/".repeat(76), "/".repeat(9));
        for printed in
            [&[0xff; 64][..], format!("{}\n", "fF".repeat(64)).as_bytes(), wrapped.as_bytes()]
        {
            assert_eq!(signature(printed), Some(Signature::from_bytes([0xff; 64])));
        }
        for printed in ["", "AAAA", &"A".repeat(88), &"f".repeat(126)] {
            assert_eq!(signature(printed.as_bytes()), None);
        }
    }
}
