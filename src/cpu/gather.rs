//! Reads words from anywhere in a buffer. An index past the end reads the last word.
//!
//! Plain loads are as fast as the gather instructions of AVX2, and much faster where microcode has slowed those.

use std::cell::Cell;

use super::loops::{Operand, copy};
use crate::ir::BLOCK;

#[inline(always)]
fn word(from: &[Cell<u32>], index: &Cell<u32>) -> u32 {
    #[cold]
    fn last(from: &[Cell<u32>]) -> u32 {
        from.last().map_or(0, Cell::get)
    }
    from.get(index.get() as usize).map_or_else(|| last(from), Cell::get)
}

fn block(operand: Operand<'_>, at: usize) -> &[Cell<u32>; BLOCK] {
    &operand.words[at * operand.step..].as_chunks().0[0]
}

pub fn gather(from: &[Cell<u32>], indices: Operand, to: Operand, blocks: usize) {
    for at in 0..blocks {
        let (indices, to) = (block(indices, at), block(to, at));
        // Cells often read a stretch of another row.
        let first = indices[0].get();
        let strays = || {
            indices
                .iter()
                .zip(0..)
                .fold(0, |any, (index, lane)| any | index.get().wrapping_sub(first).wrapping_sub(lane))
        };
        match from.get(first as usize..first as usize + BLOCK) {
            Some(stretch) if indices[BLOCK - 1].get() == first + (BLOCK - 1) as u32 && strays() == 0 => {
                copy(stretch, to)
            }
            _ => to.iter().zip(indices).for_each(|(to, index)| to.set(word(from, index))),
        }
    }
}

/// Each lane reads the buffer of its choice, or the first if there is no such buffer.
pub fn pick(from: &[&[Cell<u32>]], choices: Operand, indices: Operand, to: Operand, blocks: usize) {
    for at in 0..blocks {
        for ((to, choice), index) in block(to, at).iter().zip(block(choices, at)).zip(block(indices, at)) {
            to.set(word(from.get(choice.get() as usize).unwrap_or(&from[0]), index));
        }
    }
}
