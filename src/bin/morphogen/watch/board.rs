//! The latest frame and state, for viewers to take when they are ready. Nothing queues, so a slow one just sees fewer.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use morphogen::Frame;
use serde_json::Value;

#[derive(Default)]
pub struct Board {
    pinned: Mutex<Pinned>,
    changed: Condvar,
}

#[derive(Clone, Default)]
pub struct Pinned {
    /// Each counts up from 1, and is 0 until there is one.
    pub frame_number: u64,
    pub state_number: u64,
    /// A frame, and its step and statistics.
    pub frame: Option<Arc<(Frame, Value)>>,
    pub state: Arc<Value>,
    /// Whether a viewer has asked for a frame since the last was pinned.
    is_wanted: bool,
}

impl Board {
    fn lock(&self) -> MutexGuard<'_, Pinned> {
        self.pinned.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wants_frame(&self) -> bool {
        self.lock().is_wanted
    }

    pub fn frame(&self) -> Option<Arc<(Frame, Value)>> {
        self.lock().frame.clone()
    }

    pub fn pin_frame(&self, frame: Frame, facts: Value) {
        let mut pinned = self.lock();
        (pinned.frame, pinned.is_wanted) = (Some(Arc::new((frame, facts))), false);
        pinned.frame_number += 1;
        self.changed.notify_all();
    }

    pub fn pin_state(&self, state: Value) {
        let mut pinned = self.lock();
        if *pinned.state != state {
            pinned.state = Arc::new(state);
            pinned.state_number += 1;
            self.changed.notify_all();
        }
    }

    /// Asks for a frame through `wake`, and waits for one or for a state that the viewer has not `seen`.
    pub fn next(&self, seen: [u64; 2], wake: impl FnOnce(), patience: Duration) -> Pinned {
        let mut pinned = self.lock();
        if !std::mem::replace(&mut pinned.is_wanted, true) {
            wake();
        }
        let is_seen = |pinned: &mut Pinned| [pinned.frame_number, pinned.state_number] == seen;
        self.changed.wait_timeout_while(pinned, patience, is_seen).unwrap_or_else(PoisonError::into_inner).0.clone()
    }
}
