//! The `http` rule: an endpoint on loopback answers as expected.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ureq::http::Request;
use url::{Host, Position, Url};

use super::{Observation, Part, Probe, Site, Verdict, files, program};
use crate::mapping::{Argv, HttpRule};
use crate::process::Exit;
use crate::standard::Exhibit;

const LARGEST_BODY: u64 = 16 << 20;
const MOST_REDIRECTS: usize = 5;
/// The wait between attempts to reach a server that is starting.
const PAUSE: Duration = Duration::from_millis(20);

struct Reply {
    status: u16,
    location: Option<String>,
    body: Vec<u8>,
}

/// Absent inside while nothing listens.
type Exchange = Result<Option<Reply>, ureq::Error>;

impl Probe for HttpRule {
    fn observe(&self, site: &dyn Site) -> Result<Observation> {
        match &self.start {
            Some(start) => self.ask_own_server(site, start),
            None => {
                let (url, mut exchange) = (self.url_at(0)?, Ok(None));
                site.metered(&mut || exchange = self.fetch(&url, site.time_limit()))?;
                Ok(self.judge(exchange))
            }
        }
    }
}

impl HttpRule {
    fn ask_own_server(&self, site: &dyn Site, start: &Argv) -> Result<Observation> {
        if let Some(stopped) = program::prepare(site, self.build.as_ref())? {
            return Ok(stopped);
        }
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|it| it.local_addr());
        let url = self.url_at(free.context("cannot find a free port")?.port())?;
        let is_taken = |address| TcpStream::connect_timeout(&address, site.time_limit()).is_ok();
        if !self.url.contains(Self::PORT) && addresses(&url).into_iter().any(is_taken) {
            let reason = "another server already listens at its address; stop it, or use `{port}`";
            return Ok(Observation::new(Verdict::NotRun(reason.into()), ""));
        }
        let port = url.port_or_known_default().unwrap_or_default().to_string();
        let words: Vec<_> = start.words().iter().map(|it| it.replace(Self::PORT, &port)).collect();
        let mut command = program::command(site, &words);
        command.env("PORT", &port);

        // Whichever of the two ends first stops the other.
        let over = AtomicBool::new(false);
        let (server, exchange) = thread::scope(|scope| {
            let client = scope.spawn(|| {
                let mut exchange = Ok(None);
                while matches!(exchange, Ok(None)) && !over.load(SeqCst) {
                    thread::sleep(PAUSE);
                    exchange = self.fetch(&url, site.time_limit());
                }
                over.store(true, SeqCst);
                exchange
            });
            let server = site.attempt(command, Part::Server(&over));
            over.store(true, SeqCst);
            (server, client.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let server = match server? {
            Ok(server) => server,
            Err(error) => return Ok(program::unstarted(start, &error)),
        };
        let verdict = match (exchange, server.exit) {
            (answered @ Ok(Some(_)), _) => return Ok(self.judge(answered)),
            (_, Exit::Over(limit)) => Verdict::Over(format!("its server did not answer: {limit}")),
            (Ok(None), exit) => Verdict::NotRun(format!("its server did not start: {exit}")),
            (broken, _) => self.judge(broken).verdict,
        };
        Ok(Observation::new(verdict, program::printed(&server)))
    }

    /// Follows a redirect only within the one server, and only if none is expected.
    fn fetch(&self, url: &Url, time: Duration) -> Exchange {
        let (mut url, mut method, deadline) = (url.clone(), &*self.method, Instant::now() + time);
        for _ in 0..MOST_REDIRECTS {
            let Some(reply) = self.send(&url, method, deadline)? else { return Ok(None) };
            let next = reply.location.as_ref().and_then(|location| url.join(location).ok());
            let follows = matches!(reply.status, 301..=303 | 307 | 308) && self.status / 100 != 3;
            match next.filter(|next| follows && next.origin() == url.origin()) {
                Some(next) => url = next,
                None => return Ok(Some(reply)),
            }
            if reply.status < 307 && method != "HEAD" {
                method = "GET";
            }
        }
        self.send(&url, method, deadline)
    }

    fn send(&self, url: &Url, method: &str, deadline: Instant) -> Exchange {
        for address in addresses(url) {
            let agent = ureq::Agent::config_builder()
                .proxy(None)
                .max_redirects(0)
                .http_status_as_error(false)
                .timeout_global(Some(deadline.saturating_duration_since(Instant::now())));
            let agent = agent.build().new_agent();
            let target = &url[Position::BeforePath..Position::AfterQuery];
            let mut request =
                Request::builder().method(method).uri(format!("http://{address}{target}"));
            if !self.headers.keys().any(|name| name.eq_ignore_ascii_case("host")) {
                request = request.header("host", &url[Position::BeforeHost..Position::AfterPort]);
            }
            let request =
                self.headers.iter().fold(request, |it, (name, value)| it.header(name, value));
            let response = match self.send.as_deref().filter(|_| method == self.method) {
                Some(body) => agent.run(request.body(body)?),
                None => agent.run(request.body(())?),
            };
            let mut response = match response {
                Err(error) if is_unreached(&error) => continue,
                response => response?,
            };
            let location = response.headers().get("location").and_then(|it| it.to_str().ok());
            return Ok(Some(Reply {
                status: response.status().as_u16(),
                location: location.map(str::to_owned),
                body: response.body_mut().with_config().limit(LARGEST_BODY).read_to_vec()?,
            }));
        }
        Ok(None)
    }

    fn judge(&self, exchange: Exchange) -> Observation {
        let undecided = |verdict| Observation::new(verdict, "");
        let Reply { status, location, body } = match exchange {
            Ok(Some(reply)) => reply,
            Ok(None) => return undecided(Verdict::NotRun("nothing listens at its address".into())),
            Err(ureq::Error::Timeout(_)) => {
                return undecided(Verdict::Over("its server did not answer in time".into()));
            }
            Err(error) => return undecided(Verdict::NotRun(format!("it got no answer: {error}"))),
        };
        let mut faults = Vec::new();
        if status != self.status {
            faults.push(format!("expected status {}", self.status));
            faults.extend(location.map(|to| format!("it points to {to}, which was not followed")));
        }
        let unmatched = self.body.iter().filter(|it| !it.regex().is_match(&files::clean(&body)));
        faults.extend(unmatched.map(|pattern| format!("the body does not match {pattern}")));
        let verdict = if faults.is_empty() { Verdict::Passed } else { Verdict::Failed(None) };
        let answer = format!("status {status}\n{}", String::from_utf8_lossy(&body).trim_end());
        let output = [answer].into_iter().chain(faults).collect::<Vec<_>>().join("\n");
        let exhibits = vec![Exhibit::of_bytes("body", &body)];
        Observation { exhibits, ..Observation::new(verdict, output) }
    }
}

/// The loopback addresses that a URL stands for. No resolver is asked, since one could say anything.
fn addresses(url: &Url) -> Vec<SocketAddr> {
    let hosts: Vec<IpAddr> = match url.host() {
        Some(Host::Ipv4(address)) => vec![address.into()],
        Some(Host::Ipv6(address)) => vec![address.into()],
        _ => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
    };
    let port = url.port_or_known_default().unwrap_or_default();
    hosts.into_iter().filter(IpAddr::is_loopback).map(|host| (host, port).into()).collect()
}

fn is_unreached(error: &ureq::Error) -> bool {
    use ErrorKind::{AddrNotAvailable, ConnectionRefused, NetworkUnreachable};
    match error {
        ureq::Error::Io(error) => {
            matches!(error.kind(), ConnectionRefused | AddrNotAvailable | NetworkUnreachable)
        }
        other => matches!(other, ureq::Error::ConnectionFailed),
    }
}
