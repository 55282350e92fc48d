//! The `http` rule, and the reading of its keys.

use std::collections::BTreeMap;

use serde::Serialize;
use url::{Host, Url};

use super::check::CheckKind;
use super::reader::{Field, Table};
use super::rule::{Argv, Pattern, Rule};
use super::rule_table::{argv, either_form, pattern};
use crate::diagnostic::Diagnostic;

const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// The `http` rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct HttpRule {
    /// On loopback, and perhaps with [`Self::PORT`].
    pub url: String,
    /// In capitals.
    pub method: String,
    /// Of the request.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// The request's body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub send: Option<String>,
    /// The status that passes.
    pub status: u16,
    /// What the answer's body has to match.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<Pattern>,
    /// The server. Without one, whatever listens there is asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Argv>,
    /// What has to succeed before the server starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build: Option<Argv>,
}

impl HttpRule {
    /// Stands for a free port, in the URL and in the server's command line.
    pub const PORT: &str = "{port}";

    /// The URL, with this for [`Self::PORT`].
    pub fn url_at(&self, port: u16) -> Result<Url, url::ParseError> {
        Url::parse(&self.url.replace(Self::PORT, &port.to_string()))
    }
}

/// Whether a URL names this machine by its very text.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    }
}

pub(super) fn read<'a>(field: Field<'a>, check: &mut Table<'a>) -> Option<CheckKind> {
    either_form(field, check, ("url", "an address on this machine"), |url, table| {
        let method = table.get("method").and_then(|it| it.choice(&METHODS.map(|it| (it, it))));
        let headers = table.get("headers").and_then(Field::entries).into_iter().flatten();
        let headers = headers.filter_map(|it| Some((it.name().to_owned(), it.text()?))).collect();
        let send = table.get("send").and_then(Field::text);
        let status = table.get("status").and_then(|field| field.whole(100..=599)).unwrap_or(200);
        let body = table.get("body").and_then(pattern);
        let (start, build) = (table.get("start"), table.get("build"));
        let (url, method) = (url?, method.unwrap_or("GET").to_owned());
        let picks_port = url.word()?.contains(HttpRule::PORT);
        if let (None, Some(needy)) = (start, build.or(picks_port.then_some(url))) {
            let problem = Diagnostic::new("this needs a server to start", needy.place());
            table.report(problem.remedy("add `start`: the server's command line"));
        }
        let (start, build) = (start.and_then(argv), build.and_then(argv));
        let rule = HttpRule { url: url.word()?, method, headers, send, status, body, start, build };
        let is_local =
            |url: Url| url.scheme() == "http" && is_loopback(&url) && url.username().is_empty();
        if !rule.url_at(1).is_ok_and(is_local) {
            return url.refuse(
                format!("`{}` is not a plain HTTP address on loopback", rule.url),
                "write `http://`, then `127.0.0.1`, `[::1]` or `localhost`, a port and a path",
            );
        }
        Some(CheckKind::Rule(Rule::Http(rule)))
    })
}
