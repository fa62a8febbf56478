//! Searches in a crowd. Lanes that stand close together have nearly the same neighbours, so they go as a party:
//! candidates are found once for all of them, and each is then taken beside the whole party in one vector.

use std::array::from_fn;
use std::cell::Cell;

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::abreast::{Abreast, PARTY, Party};
use super::code::Code;
use super::crowd_code::CrowdCode;
use super::lanes::{WIDTH, outlined};
use super::loops::{Operand, load, store};
use super::scan::apart;
use super::search::{Sorted, Total, rectangles};
use super::sweep::SweepCode;
use super::tile::{Tile, Worker};
use crate::ir::Space;
use crate::ir::search::TERM_BITS;
use crate::ir::word::Int;

/// Fewer lanes than this are quicker to search one by one.
const LEAST_PARTY: usize = 3;
/// The candidates that are taken at once. That many terms fit a word.
const BATCH: usize = 1 << (31 - TERM_BITS);
/// The length of a list of them, with room for a vector to overshoot.
const ROOM: usize = BATCH + 2 * WIDTH;

/// Particles that may be in range of some lane of a party.
pub struct Candidates {
    /// Their lanes. The first `plain` need no more care than a subtraction.
    pub lanes: [u32; ROOM],
    /// From the middle of the party to each plain one.
    pub apart: [[u32; ROOM]; Space::MAX_AXES],
    pub plain: usize,
    /// Those that may be a lane itself, its twin, or half the world from it.
    doubtful: [u32; ROOM],
    pub count: usize,
}

/// The box around a party.
#[derive(Clone, Copy)]
struct Outline<const AXES: usize> {
    middle: [u32; AXES],
    half: [i32; AXES],
    /// The most that a candidate's squared distance from it can be.
    limit: f32,
}

pub struct Crowd<'a> {
    sweep: &'a SweepCode,
    sorted: Sorted<'a>,
    abreast: Abreast<'a>,
    candidates: Box<Candidates>,
    runs: Vec<[u32; 2]>,
}

impl<'a> Crowd<'a> {
    pub fn new(
        sweep: &'a SweepCode,
        code: &'a CrowdCode,
        sorted: Sorted<'a>,
        worker: &mut dyn FnMut(&'a Code) -> Worker<'a>,
    ) -> Self {
        let candidates = Candidates { lanes: [0; _], apart: [[0; _]; _], plain: 0, doubtful: [0; _], count: 0 };
        Self {
            sweep,
            sorted,
            abreast: Abreast::new(code, sorted, worker),
            candidates: candidates.into(),
            runs: Vec::new(),
        }
    }

    /// Searches for those `pending` lanes of a tile that make up parties, and leaves the others pending.
    #[inline(never)]
    pub fn run<S: Simd, const AXES: usize>(
        &mut self,
        simd: S,
        table: &[Operand],
        tile: Tile,
        pending: &mut [u16],
        totals: &mut [Vec<Total>],
    ) {
        let [reach, limit, _, point @ ..] = self.sweep.inputs.map(|slot| table[slot]);
        let mut lane = 0;
        while lane < tile.lanes {
            let (mut lanes, mut size, mut widest) = ([0; PARTY], 0, 0);
            let (mut low, mut high) = ([u32::MAX; AXES], [0; AXES]);
            while size < PARTY && lane < tile.lanes {
                if pending[lane / WIDTH] >> (lane % WIDTH) & 1 != 0 {
                    let at: [u32; AXES] = from_fn(|axis| point[axis].lane(lane));
                    let (lower, higher) = (from_fn(|i| low[i].min(at[i])), from_fn(|i| high[i].max(at[i])));
                    let reach = reach.lane(lane).max(widest);
                    if longest_side(lower, higher) > reach + reach / 2 {
                        break;
                    }
                    (lanes[size], size, widest, low, high) = (lane, size + 1, reach, lower, higher);
                }
                lane += 1;
            }
            // A sensor beyond an edge has a point that is not in the world.
            if size >= LEAST_PARTY && (0..AXES).all(|axis| high[axis] < self.sorted.space.extent[axis]) {
                lanes[..size].iter().for_each(|lane| pending[lane / WIDTH] &= !(1 << (lane % WIDTH)));
                let first = lanes[0];
                lanes[size..].fill(first);
                let middle = from_fn(|i| low[i].midpoint(high[i]));
                let itself = if self.sweep.among_itself { tile.x as u32 } else { 1 << 31 };
                let party = Party { lanes, size, middle, itself };
                let half = from_fn(|i| (high[i] - middle[i]) as i32);
                let limit = lanes.iter().fold(0.0, |most: f32, &lane| most.max(f32::from_bits(limit.lane(lane))));
                let outline = Outline { middle, half, limit: limit * 1.000_001 };
                simd.vectorize(
                    #[inline(always)]
                    || self.search::<S, AXES>(simd, table, &party, (outline, widest), totals),
                );
            }
        }
    }

    #[inline(always)]
    fn search<S: Simd, const AXES: usize>(
        &mut self,
        simd: S,
        table: &[Operand],
        party: &Party<AXES>,
        (outline, reach): (Outline<AXES>, u32),
        totals: &mut [Vec<Total>],
    ) {
        let (bins, starts) = (&self.sorted.sorter.bins, &self.sorted.sorter.starts);
        let (Outline { middle, half, .. }, wraps) = (outline, self.sorted.space.wraps);
        let spans: [_; AXES] =
            from_fn(|axis| bins.axes[axis].span(Int(middle[axis]), Int(reach + half[axis] as u32), wraps));
        self.runs.clear();
        let range = |axis: usize| [spans[axis].first.0, spans[axis].first.0 + spans[axis].count.0];
        rectangles::<AXES>(bins, from_fn(range), |first, columns, rows| {
            for first in (0..rows).map(|row| first + row * bins.axes[0].count) {
                self.runs.push([starts[first as usize], starts[(first + columns) as usize]]);
            }
        });

        self.abreast.begin(simd, table, self.sweep.inputs, party);
        let mut done = 0;
        while done < self.runs.len() {
            done = match spans.iter().any(|span| span.crosses.0 != 0) {
                false => outlined(
                    simd,
                    #[inline(always)]
                    || self.cull::<S, AXES, false>(simd, outline, done),
                ),
                true => outlined(
                    simd,
                    #[inline(always)]
                    || self.cull::<S, AXES, true>(simd, outline, done),
                ),
            };
            self.abreast.fold(simd, party, &self.candidates, totals);
        }
    }

    /// Takes a batch of candidates from the runs after those that are `done`, and returns how many then are.
    #[inline(always)]
    fn cull<S: Simd, const AXES: usize, const CROSSES: bool>(
        &mut self,
        simd: S,
        outline: Outline<AXES>,
        mut done: usize,
    ) -> usize {
        let (Sorted { space, pool, .. }, Candidates { lanes, apart: offsets, doubtful, .. }) =
            (self.sorted, &mut *self.candidates);
        // With equal lengths, one check of the bounds serves them all.
        let length = self.abreast.memory.padded(pool.position[0]).len();
        let positions: [_; AXES] = from_fn(|axis| &self.abreast.memory.padded(pool.position[axis])[..length]);
        let extent: [u32; AXES] = from_fn(|axis| space.extent[axis]);
        let (lanes, doubtful, offsets) = (cells(lanes), cells(doubtful), offsets.each_mut().map(cells));
        let (counting, zero) = (S::i32s::from_fn(simd, |lane| lane as i32), S::i32s::splat(simd, 0));
        let (mut plain, mut doubts) = (0, 0);
        'runs: for [first, end] in &mut self.runs[done..] {
            // Only a long run has stretches that are all out or all in for long enough to be predicted.
            let (end, is_long) = (*end, *end - *first > 256);
            for at in (*first as usize..end as usize).step_by(S::u32s::LEN) {
                if plain + doubts > BATCH - WIDTH {
                    *first = at as u32;
                    break 'runs;
                }
                let (mut offset, mut any_beyond, mut gap) = ([zero; AXES], zero, S::f32s::splat(simd, 0.0));
                for axis in 0..AXES {
                    offset[axis] =
                        apart::<S, CROSSES>(load(simd, positions[axis], at), outline.middle[axis], extent[axis]);
                    let beyond = (offset[axis].abs() - outline.half[axis]).max(zero);
                    let along: S::f32s = beyond.to_float();
                    gap = if axis == 0 { along * along } else { along.mul_add(along, gap) };
                    any_beyond |= beyond;
                }
                let these = counting + at as i32;
                let near = gap.simd_le(outline.limit) & these.simd_lt(end as i32);
                if is_long && !near.any_true() {
                    continue;
                }
                let mut doubt = any_beyond.simd_eq(0);
                if CROSSES {
                    for axis in 0..AXES {
                        doubt |= offset[axis].abs().simd_ge(extent[axis] as i32 / 2 - outline.half[axis]);
                    }
                }
                let (doubt, sure) = (near & doubt, near & !doubt);
                if is_long && sure.all_true() {
                    store::<S>(lanes, plain, these.bitcast());
                    for axis in 0..AXES {
                        store::<S>(offsets[axis], plain, offset[axis].bitcast());
                    }
                    plain += S::u32s::LEN;
                    continue;
                }
                store::<S>(lanes, plain, these.compress(sure).bitcast());
                for axis in 0..AXES {
                    store::<S>(offsets[axis], plain, offset[axis].compress(sure).bitcast());
                }
                store::<S>(doubtful, doubts, these.compress(doubt).bitcast());
                plain += sure.to_bitmask().count_ones() as usize;
                doubts += doubt.to_bitmask().count_ones() as usize;
            }
            done += 1;
        }
        let candidates = &mut *self.candidates;
        candidates.lanes[plain..][..doubts].copy_from_slice(&candidates.doubtful[..doubts]);
        (candidates.plain, candidates.count) = (plain, plain + doubts);
        // A block is filled up with any lane that exists.
        candidates.lanes[plain + doubts..][..PARTY].fill(0);
        done
    }
}

#[inline(always)]
fn longest_side<const AXES: usize>(low: [u32; AXES], high: [u32; AXES]) -> u32 {
    (0..AXES).fold(0, |longest, axis| longest.max(high[axis] - low[axis]))
}

#[inline(always)]
fn cells(list: &mut [u32; ROOM]) -> &[Cell<u32>] {
    Cell::from_mut(&mut list[..]).as_slice_of_cells()
}
