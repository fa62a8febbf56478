//! `morphogen lsp`
//!
//! This thread reads messages and answers each request at once, from the text alone. `checker` compiles on another.

mod checker;
mod convert;
mod requests;
mod wire;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as heard, Notification as _};
use lsp_types::{TextDocumentClientCapabilities, Uri};
use morphogen::Error;
use serde_json::{Value, json};

use crate::report::{self, Failure, Outcome};
use checker::Checker;

#[derive(clap::Args)]
pub struct Lsp {
    /// Changes nothing; some editors always pass it
    #[arg(long)]
    stdio: bool,
}

impl Lsp {
    pub fn execute(self) -> Outcome {
        let (mut server, mut input) = (Server::default(), io::stdin().lock());
        let unread = |error| Error::Engine(format!("cannot read from the editor: {error}"));
        while let Some(message) = wire::receive(&mut input).map_err(unread)? {
            match message {
                Message::Request(request) => wire::send(server.answer(request)),
                Message::Notification(notice) if notice.method == heard::Exit::METHOD => break,
                Message::Notification(notice) => server.hear(notice),
                Message::Response(_) => {}
            }
        }
        // The protocol asks for this status when an editor leaves without a `shutdown`.
        if server.is_shut_down { Ok(()) } else { Err(Failure::Faulty) }
    }
}

/// A file or a buffer, as the editor has it.
#[derive(Clone)]
struct Open {
    uri: Uri,
    /// What the paths in it are beside.
    path: PathBuf,
    version: i32,
    text: Arc<str>,
}

#[derive(Default)]
struct Server {
    /// Absent until `initialize`.
    client: Option<TextDocumentClientCapabilities>,
    root: PathBuf,
    is_shut_down: bool,
    open: BTreeMap<String, Open>,
    checker: Checker,
}

struct Refusal(ErrorCode, String);

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self(ErrorCode::InvalidParams, error.to_string())
    }
}

impl Server {
    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let refuse = |code, cause: &str| Err(Refusal(code, cause.into()));
        let answer = match (method.as_str(), &self.client) {
            _ if self.is_shut_down => refuse(ErrorCode::InvalidRequest, "the server has been shut down"),
            ("initialize", None) => Ok(self.initialize(params)),
            ("initialize", Some(_)) => refuse(ErrorCode::InvalidRequest, "`initialize` was already sent"),
            (_, None) => refuse(ErrorCode::ServerNotInitialized, "send `initialize` first"),
            ("shutdown", _) => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            (_, Some(client)) => requests::answer(&method, params, &self.open, client),
        };
        match answer {
            Ok(result) => Response::new_ok(id, result),
            Err(Refusal(code, cause)) => Response::new_err(id, code as i32, cause),
        }
    }

    /// Only what is used is read, so that no quirk in the rest keeps an editor out.
    fn initialize(&mut self, mut params: Value) -> Value {
        let mut field = |pointer| params.pointer_mut(pointer).map(Value::take).unwrap_or_default();
        self.client = Some(serde_json::from_value(field("/capabilities/textDocument")).unwrap_or_default());
        self.root = field("/rootUri").as_str().and_then(convert::path).unwrap_or_default();
        json!({
            "capabilities": requests::capabilities(),
            "serverInfo": { "name": env!("CARGO_BIN_NAME"), "version": env!("CARGO_PKG_VERSION") },
        })
    }

    fn hear(&mut self, Notification { method, params }: Notification) {
        if self.client.is_some()
            && let Err(error) = self.follow(&method, params)
        {
            report::note(format_args!("ignored a faulty `{method}`: {error}"));
        }
    }

    fn follow(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        match method {
            heard::DidOpenTextDocument::METHOD => {
                let params: lsp_types::DidOpenTextDocumentParams = serde_json::from_value(params)?;
                let lsp_types::TextDocumentItem { uri, version, text, .. } = params.text_document;
                let path = convert::path(uri.as_str()).unwrap_or_else(|| self.root.join("untitled"));
                let open = Open { uri, path, version, text: text.into() };
                self.checker.check(open.clone());
                self.open.insert(open.uri.to_string(), open);
            }
            heard::DidChangeTextDocument::METHOD => {
                let params: lsp_types::DidChangeTextDocumentParams = serde_json::from_value(params)?;
                if let Some(open) = self.open.get_mut(params.text_document.uri.as_str()) {
                    params
                        .content_changes
                        .into_iter()
                        .for_each(|change| open.text = convert::edited(&open.text, change));
                    open.version = params.text_document.version;
                    self.checker.check(open.clone());
                }
            }
            heard::DidCloseTextDocument::METHOD => {
                let params: lsp_types::DidCloseTextDocumentParams = serde_json::from_value(params)?;
                self.open.remove(params.text_document.uri.as_str());
                self.checker.forget(params.text_document.uri);
            }
            // An image or a table that a scenario reads may have come or changed.
            heard::DidSaveTextDocument::METHOD | heard::DidChangeWatchedFiles::METHOD => {
                self.open.values().for_each(|open| self.checker.check(open.clone()));
            }
            _ => {}
        }
        Ok(())
    }
}
