//! `rig CENTIMETRES` prints one release, and `rig serve PORT` reports the rig's state over HTTP.

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpListener;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [command, port] if command == "serve" => serve(port.parse()?)?,
        [stroke] => println!("position {:.2} m", rig::release(stroke.parse()?)),
        _ => return Err("usage: rig CENTIMETRES | rig serve PORT".into()),
    }
    Ok(())
}

fn serve(port: u16) -> io::Result<()> {
    for stream in TcpListener::bind(("127.0.0.1", port))?.incoming() {
        let mut stream = stream?;
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let (status, body) = match head.first() {
            Some(line) if line.starts_with("GET /health ") => ("200 OK", "ready"),
            _ => ("404 Not Found", ""),
        };
        write!(stream, "HTTP/1.1 {status}\r\ncontent-length: {}\r\n\r\n{body}", body.len())?;
    }
    Ok(())
}
