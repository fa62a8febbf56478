//! Compiles open documents on a thread of its own, and publishes their diagnostics.
//!
//! Only the latest text of each waits, so a burst of edits costs at most two compilations.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use lsp_server::Notification;
use lsp_types::notification::{Notification as _, PublishDiagnostics};
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Uri};
use morphogen::editor::{self, Lines};

use super::{Open, convert, wire};

pub struct Checker(Arc<Shared>);

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    arrived: Condvar,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Open>,
    /// What is being compiled, unless it has since been changed or closed.
    current: Option<Uri>,
}

impl Default for Checker {
    /// The thread is never joined, so that a long compilation does not hold up an exit.
    fn default() -> Self {
        let shared = Arc::new(Shared::default());
        let worker = shared.clone();
        std::thread::spawn(move || worker.work());
        Self(shared)
    }
}

impl Checker {
    pub fn check(&self, open: Open) {
        self.0.without(&open.uri).waiting.push_back(open);
        self.0.arrived.notify_one();
    }

    /// Clears the diagnostics of a document that was closed.
    pub fn forget(&self, uri: Uri) {
        let _queue = self.0.without(&uri);
        publish(uri, None, Vec::new());
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The queue, with all work on a document dropped.
    fn without(&self, uri: &Uri) -> MutexGuard<'_, Queue> {
        let mut queue = self.lock();
        queue.waiting.retain(|open| open.uri != *uri);
        queue.current.take_if(|current| current == uri);
        queue
    }

    fn next(&self) -> Open {
        let mut queue = self.lock();
        loop {
            if let Some(open) = queue.waiting.pop_front() {
                queue.current = Some(open.uri.clone());
                return open;
            }
            queue = self.arrived.wait(queue).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn work(&self) {
        loop {
            let Open { uri, path, version, text } = self.next();
            // A bug in the compiler has printed itself, and must not end the checking of later edits.
            let Ok(found) = std::panic::catch_unwind(|| editor::check(&path, &text)) else { continue };
            let lines = Lines::new(&text);
            let diagnostics = found.iter().map(|it| convert::diagnostic(it, &uri, &lines)).collect();
            // The lock is held while publishing, so that nothing follows the clearing of a closed document.
            let queue = self.lock();
            if queue.current.is_some() {
                publish(uri, Some(version), diagnostics);
            }
        }
    }
}

fn publish(uri: Uri, version: Option<i32>, diagnostics: Vec<Diagnostic>) {
    let params = PublishDiagnosticsParams { uri, diagnostics, version };
    wire::send(Notification::new(PublishDiagnostics::METHOD.into(), params));
}
