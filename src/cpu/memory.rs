//! Buffers, and the one place where threads are allowed to share them for writing.

#![allow(unsafe_code, reason = "tasks write disjoint parts of the same buffers")]

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use crate::ir::machine::{MachineError, describe_bytes};
use crate::ir::{BLOCK, BufferId};

/// Words per cache line, and per page.
const LINE: usize = 16;
const PAGE: usize = 1024;

/// Zeroed words that start on a cache line, with a block of slack after them so that vectors may overshoot.
#[derive(Default)]
pub struct Words {
    storage: Vec<u32>,
    start: usize,
    len: usize,
}

impl Words {
    /// Each `colour` starts at another place in a page, so that columns read side by side use different cache sets.
    pub fn new(len: usize, colour: usize) -> Result<Self, MachineError> {
        let period = if len < 16 * PAGE { LINE } else { PAGE };
        let storage: Vec<u32> = bytemuck::allocation::try_zeroed_vec(len + BLOCK + period)
            .map_err(|()| MachineError(format!("the system refused {} of memory", describe_bytes(4 * len as u64))))?;
        let start = (colour * 5 * LINE).wrapping_sub(storage.as_ptr().addr() / 4) % period;
        Ok(Self { storage, start, len })
    }

    pub fn bytes(&self) -> u64 {
        4 * self.storage.len() as u64
    }

    /// The words and their slack, for a task to read and write through aliases.
    pub fn cells(&mut self) -> &[Cell<u32>] {
        let end = self.storage.len().min(self.start + self.len + BLOCK);
        Cell::from_mut(&mut self.storage[self.start..end]).as_slice_of_cells()
    }
}

impl Deref for Words {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.storage[self.start..][..self.len]
    }
}

impl DerefMut for Words {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.storage[self.start..][..self.len]
    }
}

/// Every buffer, as all the tasks of one kernel see it.
pub struct Shared<'a>(Vec<&'a [Cell<u32>]>);

// SAFETY: no word is written by one task while another touches it. A task stores only to its own lanes,
// which are whole blocks, and scatters only into the range that it owns; and the IR forbids a kernel to
// read other lanes of a buffer that it writes, which `Code::new` asserts.
unsafe impl Sync for Shared<'_> {}

impl<'a> Shared<'a> {
    pub fn new(buffers: &'a mut [Words]) -> Self {
        Self(buffers.iter_mut().map(Words::cells).collect())
    }

    /// A buffer with its slack.
    pub fn padded(&self, buffer: BufferId) -> &'a [Cell<u32>] {
        self.0[buffer.index()]
    }

    pub fn get(&self, buffer: BufferId) -> &'a [Cell<u32>] {
        let words = self.padded(buffer);
        &words[..words.len() - BLOCK]
    }
}
