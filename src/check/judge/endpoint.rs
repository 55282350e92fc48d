//! Posts a request to an OpenAI-compatible API, with bounded retries.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use ureq::tls::TlsConfig;
use url::Url;

use super::request::Request;
use crate::mapping::is_loopback;

const LARGEST_REPLY: u64 = 4 << 20;
/// The first wait doubles with each attempt. `Retry-After` replaces it, up to the longest.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub(super) struct Endpoint<'a> {
    pub url: &'a Url,
    pub key: Option<&'a str>,
    pub time: Duration,
    pub retries: u32,
}

struct Reply {
    status: u16,
    retry_after: Option<Duration>,
    body: String,
}

impl Endpoint<'_> {
    /// The body of a successful reply, or why there was none. Either may hold the key.
    pub fn post(&self, mut request: Request) -> Result<String, String> {
        let mut attempts = 0;
        loop {
            let (fault, is_passing, wait) = match self.send(&request) {
                Ok(Reply { status: 200, body, .. }) => return Ok(body),
                Ok(Reply { status: 400 | 422, body, .. })
                    if Request::REFINEMENTS.iter().any(|it| body.contains(it))
                        && request.simplify() =>
                {
                    continue;
                }
                Ok(Reply { status, retry_after, body }) => (
                    format!("status {status}: {body}"),
                    matches!(status, 408 | 429 | 500..),
                    retry_after,
                ),
                Err(error) => {
                    use ureq::Error::{ConnectionFailed, Io, Timeout};
                    (
                        error.to_string(),
                        matches!(error, Timeout(_) | Io(_) | ConnectionFailed),
                        None,
                    )
                }
            };
            attempts += 1;
            if !is_passing || attempts > self.retries {
                return Err(format!("its endpoint gave no answer, at attempt {attempts}: {fault}"));
            }
            thread::sleep(wait.unwrap_or(FIRST_WAIT * (1 << (attempts - 1))).min(LONGEST_WAIT));
        }
    }

    fn send(&self, request: &Request) -> Result<Reply, ureq::Error> {
        #[allow(deprecated, reason = "the post-quantum provider is a large C library to build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        // A redirect would take the evidence somewhere that the user did not name.
        let agent = ureq::Agent::config_builder()
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(self.url)))
            .http_status_as_error(false)
            .timeout_global(Some(self.time))
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build());
        let mut post = agent.build().new_agent().post(self.url.as_str());
        if let Some(key) = self.key {
            post = post.header("authorization", format!("Bearer {key}"));
        }
        let mut response = post.content_type("application/json").send(&request.to_json()[..])?;
        let seconds = response.headers().get("retry-after").and_then(|it| it.to_str().ok());
        Ok(Reply {
            status: response.status().as_u16(),
            retry_after: seconds.and_then(|it| it.parse().ok()).map(Duration::from_secs),
            body: response.body_mut().with_config().limit(LARGEST_REPLY).read_to_string()?,
        })
    }
}
