//! The `http` rule, and a scripted server on loopback for whatever needs one.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::cases::check;
use crate::project::{Project, SPEC};

/// Gives its replies in turn, and the last one from then on.
pub struct Server {
    pub url: String,
    replies: Arc<Mutex<Vec<String>>>,
    requests: Arc<Mutex<Vec<(String, String)>>>,
}

/// A reply, from its status with any further header lines.
pub fn reply(head: &str, body: &str) -> String {
    format!("HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

impl Server {
    /// An empty reply is never sent, and its connection is left open.
    pub fn start(replies: &[String]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server =
            Self { url, replies: Arc::new(replies.to_vec().into()), requests: Arc::default() };
        let (replies, requests) = (server.replies.clone(), server.requests.clone());
        thread::spawn(move || {
            let mut open = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let Some(request) = read_request(&stream) else { continue };
                requests.lock().unwrap().push(request);
                let mut replies = replies.lock().unwrap();
                let reply = if replies.len() > 1 { replies.remove(0) } else { replies[0].clone() };
                let _ = stream.write_all(reply.as_bytes());
                open.push(stream);
            }
        });
        server
    }

    pub fn answer(&self, replies: &[String]) {
        *self.replies.lock().unwrap() = replies.to_vec();
    }

    /// The head and the body of each request since the last call.
    pub fn requests(&self) -> Vec<(String, String)> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn read_request(stream: &TcpStream) -> Option<(String, String)> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") {
        reader.read_line(&mut head).ok().filter(|&read| read > 0)?;
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut body).ok()?;
    Some((head, body))
}

const SERVER: &str = r#"use std::io::{Read, Write};
fn main() {
    let port: u16 = std::env::var("PORT").unwrap().parse().unwrap();
    for mut stream in std::net::TcpListener::bind(("127.0.0.1", port)).unwrap().incoming().flatten() {
        let _ = stream.read(&mut [0; 4096]);
        let _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 4\r\n\r\nwell");
    }
}"#;

#[cfg(unix)]
#[test]
fn a_server_that_we_start_sees_the_edit_and_one_that_does_not_start_kills_nothing() {
    let project = Project::new(&[("server.rs", SERVER)]);
    let rule = "http = { url = 'http://localhost:{port}/', body = 'well', \
                build = ['rustc', 'server.rs', '-o', 'target/server'], start = ['target/server'] }";
    let silent = "http = 'http://127.0.0.1:{port}/'\nstart = ['sleep', '60']\ntimeout = 0.2";
    project.holds_rules(&[
        (rule, "server.rs|well|sick", "passed", "killed"),
        (rule, "server.rs|PORT|NO_SUCH_VARIABLE", "passed", "not-run"),
        (silent, "", "timeout", ""),
    ]);
    assert_eq!(check(&project.json(&["harvest", "C0"], 0), 0)["reused"], true);
}

#[test]
fn a_server_that_was_already_running_is_asked_every_time_and_kills_nothing() {
    let server =
        Server::start(&[reply("302 Found\r\nlocation: /new", ""), reply("200 OK", "well")]);
    let project = Project::new(&[("src/lib.rs", "// a")]);
    let rule = format!("http = '{}/old'\nbody = 'well'", server.url);
    project.holds_rules(&[(&rule, "src/lib.rs|a|b", "passed", "inapplicable")]);
    assert!(server.requests()[1].0.starts_with("GET /new "));

    let other = Server::start(&[reply("200 OK", "well")]);
    server.answer(&[reply(&format!("302 Found\r\nlocation: {}", other.url), "")]);
    let mut command = project.command(&["harvest", "--format", "json"]);
    command.env("ALL_PROXY", &other.url).env_remove("NO_PROXY").env_remove("no_proxy");
    let result = crate::project::Run::of(&mut command).exits(1).json();
    assert_eq!(check(&result, 0)["outcome"], "failed");
    assert_eq!(other.requests(), []);

    let taken = format!("http = '{}'\nstart = ['sleep', '60']", other.url);
    project.holds_rules(&[(&taken, "", "not-run", "")]);
}

#[test]
fn an_address_off_loopback_is_refused_when_the_file_is_read() {
    let mapping = "[[check]]\nclause = 'S1'\nhttp = 'http://127.0.0.1.invalid/'\n";
    let project = Project::new(&[("SPEC.md", SPEC), ("harvest.toml", mapping)]);
    project.run(&["status"]).exits(2).says("not a plain HTTP address on loopback");
}
