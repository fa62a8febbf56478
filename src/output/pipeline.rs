//! Compresses several frames at once, and hands them back in order.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use super::Clip;

/// Room for 32 frames of 1920x1080.
const MOST_BYTES: usize = 512 << 20;

/// A bounded queue of jobs on the current rayon pool.
pub struct Pipeline<T> {
    jobs: VecDeque<Receiver<thread::Result<T>>>,
    limit: usize,
}

impl<T: Send + 'static> Pipeline<T> {
    /// As many jobs as there are cores, unless their frames would take too much memory.
    pub fn for_frames(clip: &Clip) -> Self {
        // A job holds the frame, and then its compressed copy.
        let bytes = clip.width as usize * clip.height as usize * if clip.is_deep { 20 } else { 8 };
        Self::new((MOST_BYTES / bytes).max(2))
    }

    /// Each job holds a frame, so `limit` bounds memory however many cores there are.
    pub fn new(limit: usize) -> Self {
        Self { jobs: VecDeque::new(), limit }
    }

    /// Starts a job. If that fills the queue, waits for the oldest one and returns its result.
    pub fn push(&mut self, job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        let (sender, receiver) = mpsc::sync_channel(1);
        // Rayon aborts the process if a detached job panics.
        rayon::spawn_fifo(move || drop(sender.send(panic::catch_unwind(AssertUnwindSafe(job)))));
        self.jobs.push_back(receiver);
        if self.jobs.len() < self.limit.min(rayon::current_num_threads() * 5 / 4 + 2) { None } else { self.pop() }
    }

    /// Waits for the oldest job, if there is one.
    pub fn pop(&mut self) -> Option<T> {
        let result = wait(&self.jobs.pop_front()?);
        Some(result.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    }
}

/// No job outlives its queue, so none writes into a folder that is being removed.
impl<T> Drop for Pipeline<T> {
    fn drop(&mut self) {
        self.jobs.drain(..).for_each(|job| drop(wait(&job)));
    }
}

fn wait<T>(job: &Receiver<T>) -> T {
    loop {
        if let Ok(result) = job.try_recv() {
            return result;
        }
        // A caller inside the pool may be its only thread, so it works while there is work.
        if rayon::yield_now() != Some(rayon::Yield::Executed) {
            return job.recv().expect("every job sends its result");
        }
    }
}
