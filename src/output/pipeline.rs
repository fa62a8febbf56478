//! Compresses several frames at once, and hands them back in order.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver};
use std::thread;

/// A bounded queue of jobs on the current rayon pool.
pub struct Pipeline<T> {
    jobs: VecDeque<Receiver<thread::Result<T>>>,
    limit: usize,
}

impl<T: Send + 'static> Pipeline<T> {
    /// Each job holds a frame, so `limit` bounds memory however many cores there are.
    pub fn new(limit: usize) -> Self {
        Self { jobs: VecDeque::new(), limit }
    }

    /// Starts a job. If that fills the queue, waits for the oldest one and returns its result.
    pub fn push(&mut self, job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        let (sender, receiver) = mpsc::sync_channel(1);
        // Rayon aborts the process if a detached job panics. Sending fails only when the output was abandoned.
        rayon::spawn_fifo(move || drop(sender.send(panic::catch_unwind(AssertUnwindSafe(job)))));
        self.jobs.push_back(receiver);
        if self.jobs.len() < self.limit.min(rayon::current_num_threads() + 2) { None } else { self.pop() }
    }

    /// Waits for the oldest job, if there is one.
    pub fn pop(&mut self) -> Option<T> {
        let job = self.jobs.pop_front()?;
        let result = loop {
            if let Ok(result) = job.try_recv() {
                break result;
            }
            // A caller inside the pool may be its only thread, so it works while there is work.
            if rayon::yield_now() != Some(rayon::Yield::Executed) {
                break job.recv().expect("every job sends its result");
            }
        };
        Some(result.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    }
}
