//! Messages on standard input and output.
//!
//! lsp-server's own transport stops for good at a message that is not valid, and allocates any length that it is told.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

const MOST_HEADER_BYTES: u64 = 4096;
/// Well above the largest scenario, however its text is escaped.
const MOST_BYTES: u64 = 64 << 20;
/// What some editors leave bare in a URI, though it is not allowed there.
const UNESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// If the editor has gone, reading finds that out.
pub fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

/// The next valid message. The others are answered with an error.
pub fn receive(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    while let Some(length) = content_length(input)? {
        let mut body = Vec::new();
        input.take(length.min(MOST_BYTES)).read_to_end(&mut body)?;
        let (id, code, cause) = match serde_json::from_slice::<Value>(&body) {
            _ if length > MOST_BYTES => {
                io::copy(&mut input.take(length - MOST_BYTES), &mut io::sink())?;
                (None, ErrorCode::InvalidRequest, format!("the message is larger than {} MiB", MOST_BYTES >> 20))
            }
            Err(error) => (None, ErrorCode::ParseError, error.to_string()),
            Ok(mut value) => {
                if let Some(Value::String(uri)) = value.pointer_mut("/params/textDocument/uri") {
                    *uri = utf8_percent_encode(uri, UNESCAPED).to_string();
                }
                let id = value.get("id").cloned();
                match serde_json::from_value(value) {
                    Ok(message) => return Ok(Some(message)),
                    Err(_) => (id, ErrorCode::InvalidRequest, "this is no request, response or notification".into()),
                }
            }
        };
        // A `Response` cannot have the null id that these need.
        let reply =
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": cause } }).to_string();
        let mut out = io::stdout().lock();
        let _ = write!(out, "Content-Length: {}\r\n\r\n{reply}", reply.len()).and_then(|()| out.flush());
    }
    Ok(None)
}

/// Reads the headers of a message. Without a length there is no finding the next one.
fn content_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut length = None;
    for line in input.take(MOST_HEADER_BYTES).lines() {
        match line?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            Some(_) => {}
            None if length.is_some() => return Ok(length),
            None => return Err(io::Error::other("a message has no `Content-Length`")),
        }
    }
    Ok(None)
}
