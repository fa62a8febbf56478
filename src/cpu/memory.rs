//! Buffers, and the one place where threads are allowed to share them for writing.

#![allow(unsafe_code, reason = "tasks write disjoint parts of the same buffers")]

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU32;

use memmap2::MmapMut;

use crate::ir::machine::{MachineError, describe_bytes};
use crate::ir::{BLOCK, BufferId};

/// Words per cache line, and per page.
pub const LINE: usize = 16;
const PAGE: usize = 1024;
/// Buffers from this size up get pages of their own, which the system may make huge.
const HUGE_PAGE: usize = (2 << 20) / 4;

/// Zeroed words that start on a cache line, with a block of slack after them so that vectors may overshoot.
#[derive(Default)]
pub struct Words {
    small: Vec<u32>,
    large: Option<MmapMut>,
    start: usize,
    len: usize,
}

impl Words {
    /// Each `colour` starts at another place in a page, so that columns read side by side use different cache sets.
    pub fn new(len: usize, colour: usize) -> Result<Self, MachineError> {
        let refused = || MachineError(format!("the system refused {} of memory", describe_bytes(4 * len as u64)));
        let mut words = Self { len, ..Self::default() };
        let period = if len < 16 * PAGE { LINE } else { PAGE };
        if len < HUGE_PAGE {
            words.small = bytemuck::allocation::try_zeroed_vec(len + BLOCK + period).map_err(|()| refused())?;
        } else {
            let pages =
                MmapMut::map_anon(4 * (len + BLOCK + period).next_multiple_of(HUGE_PAGE)).map_err(|_| refused())?;
            // Sensors read all over a grid, and with small pages many of those reads would miss the TLB.
            #[cfg(target_os = "linux")]
            let _ = pages.advise_range(memmap2::Advice::HugePage, 0, 4 * (len - len % HUGE_PAGE));
            words.large = Some(pages);
        }
        words.start = (colour * 5 * LINE).wrapping_sub(words.storage().as_ptr().addr() / 4) % period;
        Ok(words)
    }

    fn storage(&self) -> &[u32] {
        self.large.as_ref().map_or(&self.small, |pages| bytemuck::cast_slice(pages))
    }

    fn storage_mut(&mut self) -> &mut [u32] {
        self.large.as_mut().map_or(&mut self.small, |pages| bytemuck::cast_slice_mut(pages))
    }

    pub fn bytes(&self) -> u64 {
        4 * self.len as u64
    }

    /// The words and their slack, for a task to read and write through aliases.
    pub fn cells(&mut self) -> &[Cell<u32>] {
        let range = self.start..self.start + self.len + BLOCK;
        Cell::from_mut(self.storage_mut().get_mut(range).unwrap_or_default()).as_slice_of_cells()
    }
}

impl Deref for Words {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.storage()[self.start..][..self.len]
    }
}

impl DerefMut for Words {
    fn deref_mut(&mut self) -> &mut [u32] {
        let range = self.start..self.start + self.len;
        &mut self.storage_mut()[range]
    }
}

/// Asks for the cache line that holds `word`, without waiting for it.
#[inline(always)]
pub fn prefetch(word: &Cell<u32>) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(word.as_ptr().cast());
    }
    let _ = word;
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

    /// The same buffers, followed by a task's private ones.
    pub fn and(&self, private: impl Iterator<Item = &'a [Cell<u32>]>) -> Self {
        Self(self.0.iter().copied().chain(private).collect())
    }

    /// A buffer with its slack.
    pub fn padded(&self, buffer: BufferId) -> &'a [Cell<u32>] {
        self.0[buffer.index()]
    }

    /// A word that several threads change at once. Nothing may touch the buffer in another way meanwhile.
    pub fn atomic(&self, buffer: BufferId, index: u32) -> &'a AtomicU32 {
        // SAFETY: the word is aligned and may be written, and its buffer is reached only this way until threads join.
        unsafe { AtomicU32::from_ptr(self.padded(buffer)[index as usize].as_ptr()) }
    }

    pub fn get(&self, buffer: BufferId) -> &'a [Cell<u32>] {
        let words = self.padded(buffer);
        &words[..words.len() - BLOCK]
    }
}
