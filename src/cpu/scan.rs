//! The innermost loop of a search: it tests candidates a vector at a time, and packs those that are in range.

use std::cell::Cell;

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::loops::{Operand, load, store};
use super::tile::TILE;
use crate::ir::search::twin_offset;
use crate::ir::word::Int;

/// What a scan does with the candidates that are in range: packs their carried words, packs their offsets too, or
/// only counts those whose carried word is the lane's `sought` one.
pub const PLAIN: u8 = 0;
pub const WITH_OFFSETS: u8 = 1;
pub const COUNTING: u8 = 2;

/// A rectangle of bins that one lane has to look through. Each of its rows is one run of sorted particles.
#[derive(Clone, Copy, Default)]
pub struct Patch {
    pub lane: u16,
    /// Whether the lane reaches across the seam of a torus.
    pub crosses: bool,
    pub first_bin: u32,
    pub columns: u32,
    pub rows: u32,
}

/// The point that a lane searches around.
#[derive(Clone, Copy)]
struct Origin<const AXES: usize> {
    lane: usize,
    at: [u32; AXES],
    limit: f32,
    sought: u32,
}

/// A lane's pairs in the tile, up to `end`.
#[derive(Clone, Copy, Default)]
pub struct Segment {
    pub lane: u32,
    pub end: u32,
}

/// The candidates that are still to be tested.
pub struct Candidates<'c> {
    pub patches: &'c mut [Patch],
    /// How many of the first run's have been.
    pub tested: u32,
}

/// The arrays that it reads and writes.
#[derive(Clone, Copy)]
pub struct Scan<'a, const AXES: usize> {
    pub positions: [&'a [Cell<u32>]; AXES],
    pub identities: &'a [Cell<u32>],
    /// The column to copy for each neighbour. If there is none, its lane is copied.
    pub column: Option<&'a [Cell<u32>]>,
    pub offsets: [&'a [Cell<u32>]; AXES],
    pub carried: &'a [Cell<u32>],
    pub extent: [u32; AXES],
    pub starts: &'a [u32],
    /// Bins in a row.
    pub across: u32,
    /// What each lane searches around.
    pub point: [Operand<'a>; AXES],
    pub limit: Operand<'a>,
    pub identity: Operand<'a>,
    pub sought: Operand<'a>,
    /// What to add to a lane of the tile to get the neighbour that it must pass over.
    pub itself: u32,
}

impl<const AXES: usize> Scan<'_, AXES> {
    /// Tests candidates until the tile of pairs is full or none are left. Returns how many segments it wrote.
    #[inline(always)]
    pub fn fill<S: Simd, const MODE: u8>(
        mut self,
        simd: S,
        candidates: &mut Candidates,
        segments: &mut [Segment],
    ) -> usize {
        // With equal lengths, one check of the bounds serves them all.
        let (length, room) = (self.positions[0].len(), TILE + S::u32s::LEN);
        for axis in 0..AXES {
            (self.positions[axis], self.offsets[axis]) = (&self.positions[axis][..length], &self.offsets[axis][..room]);
        }
        (self.column, self.carried) = (self.column.map(|column| &column[..length]), &self.carried[..room]);

        let (mut pairs, mut written, mut tested) = (0, 0, std::mem::take(&mut candidates.tested));
        let patches = std::mem::take(&mut candidates.patches);
        for (done, patch) in patches.iter_mut().enumerate() {
            let (lane, before) = (usize::from(patch.lane), pairs);
            let origin = Origin {
                lane,
                at: std::array::from_fn(|axis| self.point[axis].lane(lane)),
                limit: f32::from_bits(self.limit.lane(lane)),
                sought: self.sought.lane(lane),
            };
            let finished = match patch.crosses {
                true => self.visit::<S, MODE, true>(simd, origin, patch, &mut tested, &mut pairs),
                false => self.visit::<S, MODE, false>(simd, origin, patch, &mut tested, &mut pairs),
            };
            segments[written] = Segment { lane: lane as u32, end: pairs as u32 };
            written += usize::from(pairs > before);
            if !finished {
                *candidates = Candidates { patches: &mut patches[done..], tested };
                break;
            }
        }
        written
    }

    /// Goes through a patch, and says whether there was room for all of it. If not, what is left of it remains.
    #[inline(always)]
    fn visit<S: Simd, const MODE: u8, const CROSSES: bool>(
        &self,
        simd: S,
        origin: Origin<AXES>,
        patch: &mut Patch,
        tested: &mut u32,
        pairs: &mut usize,
    ) -> bool {
        let (counting, itself) =
            (S::i32s::from_fn(simd, |lane| lane as i32), (self.itself + origin.lane as u32) as i32);
        let Patch { mut first_bin, columns, mut rows, .. } = *patch;
        loop {
            let (start, end) = (self.starts[first_bin as usize], self.starts[(first_bin + columns) as usize]);
            let mut first = start + std::mem::take(tested);
            loop {
                if MODE != COUNTING && *pairs > TILE - S::u32s::LEN {
                    (*patch, *tested) = (Patch { first_bin, rows, ..*patch }, first - start);
                    return false;
                }
                let mut offset = [S::f32s::splat(simd, 0.0); AXES];
                for (axis, part) in offset.iter_mut().enumerate() {
                    let to = load(simd, self.positions[axis], first as usize);
                    *part = apart::<S, CROSSES>(to, origin.at[axis], self.extent[axis]).to_float();
                }
                let (lanes, mut squared) = (counting + first as i32, offset[0] * offset[0]);
                for &part in &offset[1..] {
                    squared = part.mul_add_precise(part, squared);
                }
                let mut near = squared.simd_le(origin.limit) & lanes.simd_lt(end as i32) & !lanes.simd_eq(itself);
                let carried = match self.column {
                    Some(column) => load(simd, column, first as usize),
                    None => lanes.bitcast(),
                };
                if MODE == COUNTING {
                    near &= carried.simd_eq(origin.sought);
                } else {
                    store::<S>(self.carried, *pairs, carried.compress(near));
                }
                if MODE == WITH_OFFSETS {
                    for (axis, part) in offset.iter().enumerate() {
                        store::<S>(self.offsets[axis], *pairs, part.compress(near).bitcast());
                    }
                    let twins = near & squared.simd_eq(0.0);
                    if twins.any_true() {
                        self.part_twins(origin.lane, first, near.to_bitmask(), twins.to_bitmask(), *pairs);
                    }
                }
                *pairs += near.to_bitmask().count_ones() as usize;
                first += S::u32s::LEN as u32;
                if first >= end {
                    break;
                }
            }
            (first_bin, rows) = (first_bin + self.across, rows - 1);
            if rows == 0 {
                return true;
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn part_twins(&self, own: usize, first: u32, near: u64, twins: u64, pairs: usize) {
        let packed = (0..64).filter(|lane| near >> lane & 1 != 0).zip(pairs..);
        for (lane, pair) in packed.filter(|(lane, _)| twins >> lane & 1 != 0) {
            let (own, other) = (self.identity.lane(own), self.identities[first as usize + lane].get());
            let parted = twin_offset(Int(own), Int(other), AXES);
            self.offsets.iter().zip(parted).for_each(|(offsets, part)| offsets[pair].set(part.0));
        }
    }
}

/// [`separation`](crate::ir::search::separation), at the processor's own width.
#[inline(always)]
pub fn apart<S: Simd, const CROSSES: bool>(to: S::u32s, from: u32, extent: u32) -> S::i32s {
    let mut apart: S::i32s = (to - from).bitcast();
    if CROSSES {
        let (extent, zero) = (extent as i32, S::i32s::splat(to.token(), 0));
        apart +=
            apart.simd_gt(extent / 2).select(zero - extent, apart.simd_lt(-extent / 2).select(zero + extent, zero));
    }
    apart
}
