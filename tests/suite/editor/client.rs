//! An editor's side of the protocol, over the real pipes of `morphogen lsp`.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::command::Folder;

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub folder: Folder,
    server: Child,
    incoming: Receiver<Value>,
    notices: VecDeque<Value>,
}

impl Client {
    pub fn unintroduced() -> Self {
        let folder = Folder::with("");
        let mut server = folder
            .command("lsp --stdio")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (mut output, (sender, incoming)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            while let Some(Ok(header)) = output.by_ref().lines().next() {
                let mut body = vec![0; header.strip_prefix("Content-Length: ").unwrap().parse::<usize>().unwrap() + 2];
                output.read_exact(&mut body).unwrap();
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
            }
        });
        Self { folder, server, incoming, notices: VecDeque::new() }
    }

    /// It reads Markdown in hovers, and has a workspace in the folder `root`.
    pub fn new() -> Self {
        let mut client = Self::unintroduced();
        let abilities = json!({ "textDocument": { "hover": { "contentFormat": ["markdown"] } } });
        client.ask("initialize", json!({ "capabilities": abilities, "rootUri": client.uri("root") }));
        client.tell("initialized", json!({}));
        client
    }

    pub fn uri(&self, escaped: &str) -> String {
        let folder = self.folder.path("").display().to_string().replace('\\', "/");
        format!("file:///{}{escaped}", folder.trim_start_matches('/'))
    }

    pub fn write(&mut self, bytes: &str) {
        self.server.stdin.as_ref().unwrap().write_all(bytes.as_bytes()).unwrap();
    }

    pub fn send(&mut self, body: impl ToString) {
        let body = body.to_string();
        self.write(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub fn response(&mut self) -> Value {
        loop {
            match self.incoming.recv_timeout(PATIENCE).unwrap() {
                notice if notice.get("method").is_some() => self.notices.push_back(notice),
                response => return response,
            }
        }
    }

    /// The whole response.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params }));
        let response = self.response();
        assert_eq!(response["id"], method);
        response
    }

    /// The result of a request about a document.
    pub fn about(&mut self, uri: &str, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": uri });
        let response = self.ask(&format!("textDocument/{method}"), params);
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    /// The next diagnostics that are published, with their document and version.
    pub fn published(&mut self) -> Value {
        self.notices.pop_front().unwrap_or_else(|| self.incoming.recv_timeout(PATIENCE).unwrap())["params"].take()
    }

    /// Opens a document, and gives its diagnostics.
    pub fn open(&mut self, uri: &str, text: &str) -> Value {
        let item = json!({ "uri": uri, "languageId": "morphogen", "version": 0, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": item }));
        self.published()["diagnostics"].take()
    }

    pub fn change(&mut self, uri: &str, version: u32, change: Value) {
        let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [change] });
        self.tell("textDocument/didChange", params);
    }

    /// Closes the server's input, and waits for it to end.
    pub fn status(mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
