//! What a back end does for the simulation that drives it.

use std::ops::Range;
use std::time::Duration;

use super::{BufferId, GlobalId, Pass, Plan, PoolId};

/// Why a back end cannot go on, in words for the user.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct MachineError(pub String);

/// Holds a program's buffers and runs its plans.
pub trait Machine: Send {
    /// Runs `plan` once for each of `steps`, or until the run stops, and returns the globals when all is done.
    fn run(&mut self, plan: Plan, steps: Range<u32>) -> Result<&[u32], MachineError>;

    /// Shows `visit` the words of a buffer: a whole grid, or a word for each lane of a pool.
    fn read(&mut self, buffer: BufferId, visit: &mut dyn FnMut(&[u32])) -> Result<(), MachineError>;

    /// Gives a pool so many lanes. Each of its columns must then be written.
    fn resize(&mut self, pool: PoolId, lanes: usize) -> Result<(), MachineError>;

    /// The reverse of [`read`](Self::read).
    fn write(&mut self, buffer: BufferId, words: &[u32]) -> Result<(), MachineError>;

    fn set_global(&mut self, global: GlobalId, value: u32);

    /// Starts or stops timing each stage, and returns the times gathered since the last call.
    fn profile(&mut self, on: bool) -> StageTimes;

    /// The most memory that its buffers have taken.
    fn peak_bytes(&self) -> u64;

    fn shaders_compiled(&self) -> usize {
        0
    }
}

/// Goes through the passes of a plan that are due, for each of some steps.
#[derive(Clone)]
pub struct Cursor<'p> {
    passes: &'p [Pass],
    steps: Range<u32>,
    next: usize,
}

impl<'p> Cursor<'p> {
    pub fn new(passes: &'p [Pass], steps: Range<u32>) -> Self {
        Self { passes, steps, next: 0 }
    }

    /// The place in the plan of the pass that was given last.
    pub fn place(&self) -> usize {
        self.next - 1
    }

    /// Goes on from `back` passes before the one that was given last.
    pub fn go_back(&mut self, back: usize) {
        self.next -= back + 1;
    }
}

impl<'p> Iterator for Cursor<'p> {
    type Item = &'p Pass;

    fn next(&mut self) -> Option<&'p Pass> {
        while !self.steps.is_empty() {
            self.next += 1;
            match self.passes.get(self.place()) {
                Some(pass) if (self.steps.start + 1).is_multiple_of(pass.every) => return Some(pass),
                Some(_) => {}
                None => (self.steps.start, self.next) = (self.steps.start + 1, 0),
            }
        }
        None
    }
}

/// Time spent in each stage, in order of first use.
#[derive(Clone, Debug, Default)]
pub struct StageTimes(pub Vec<(&'static str, Duration)>);

impl StageTimes {
    pub fn add(&mut self, stage: &'static str, time: Duration) {
        match self.0.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, total)) => *total += time,
            None => self.0.push((stage, time)),
        }
    }
}

/// A size for a message.
pub fn describe_bytes(bytes: u64) -> String {
    match bytes as f64 {
        bytes if bytes >= 1e9 => format!("{:.1} GB", bytes / 1e9),
        bytes => format!("{:.0} MB", (bytes / 1e6).ceil()),
    }
}

/// The bytes that the host could still give, or no limit if it does not say.
pub fn available_memory() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
    system.refresh_memory();
    let allowed = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    (system.available_memory() + system.free_swap()).min(allowed)
}

/// Refuses what would exhaust the host's memory, since the system would grant it and then kill the process.
pub fn require_memory(bytes: u64) -> Result<(), MachineError> {
    // Asking takes a moment, which small runs would notice.
    const SURELY_AVAILABLE: u64 = 256 << 20;
    let available = if bytes < SURELY_AVAILABLE { SURELY_AVAILABLE } else { available_memory() };
    if bytes > available {
        let (needed, available) = (describe_bytes(bytes), describe_bytes(available));
        return Err(MachineError(format!("this scenario needs {needed} of memory, and only {available} is available")));
    }
    Ok(())
}
