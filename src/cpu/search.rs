//! Finds neighbours. Those in range are packed into a tile of pairs, which the search's own code then runs over,
//! so that its cost follows the pairs and not the candidates.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch};

use super::code::Code;
use super::crowd::Crowd;
use super::lanes::{Lanes, WIDTH, outlined};
use super::loops::{Operand, load, store};
use super::scan::{COUNTING, Candidates, PLAIN, Patch, Scan, Segment, WITH_OFFSETS};
use super::sort::Sorter;
use super::sweep::{Carried, SweepCode};
use super::tile::{TILE, Tile, Worker};
use crate::ir::bins::Bins;
use crate::ir::search::{FoldKind, TERM_BITS};
use crate::ir::word::{Int, Mask};
use crate::ir::{Pool, Space};

const _: () = assert!(TILE <= 1 << (31 - TERM_BITS), "a tile of terms must fit a word");

/// A pool as its last sort left it.
#[derive(Clone, Copy)]
pub struct Sorted<'a> {
    pub space: &'a Space,
    pub pool: &'a Pool,
    pub sorter: &'a Sorter,
}

/// What a lane has of a fold so far: a sum or a key, and the best neighbour's lane.
pub type Total = (i64, u32);

/// What a search keeps between tiles.
pub struct Searcher<'a> {
    code: &'a SweepCode,
    body: Worker<'a>,
    sorted: Sorted<'a>,
    crowd: Option<Crowd<'a>>,
    /// A bit for each lane that is still to search, a vector of them to a word.
    pending: Vec<u16>,
    patches: Vec<Patch>,
    segments: Vec<Segment>,
    /// By fold, and then by lane.
    totals: Vec<Vec<Total>>,
}

/// The rectangles of bins that cover a range along each axis, which is given as its first bin and its end. Each has
/// its first bin, its columns and its rows.
#[inline(always)]
pub fn rectangles<const AXES: usize>(bins: &Bins, ranges: [[u32; 2]; AXES], mut visit: impl FnMut(u32, u32, u32)) {
    // Bins that go on round past the end of an axis are a second stretch, from its start.
    let stretches =
        |[first, end]: [u32; 2], count: u32| [(first, end.min(count) - first), (0, end.saturating_sub(count))];
    let (across, down) = (bins.axes[0].count, bins.axes[1].count);
    let ([nearest, end], deep) = ranges.get(2).map_or(([0, 1], 1), |&layers| (layers, bins.axes[2].count));
    for layer in (nearest..end).map(|layer| layer.min(layer.wrapping_sub(deep))) {
        for (top, rows) in stretches(ranges[1], down) {
            for (left, columns) in stretches(ranges[0], across) {
                if rows > 0 && columns > 0 {
                    visit((layer * down + top) * across + left, columns, rows);
                }
            }
        }
    }
}

impl<'a> Searcher<'a> {
    pub fn new(code: &'a SweepCode, sorted: Sorted<'a>, worker: &mut dyn FnMut(&'a Code) -> Worker<'a>) -> Self {
        let mut body = worker(&code.body);
        body.settle(|_| false);
        let crowd = code.crowd.as_ref().filter(|_| sorted.sorter.bins.is_crowded);
        Self {
            code,
            body,
            sorted,
            crowd: crowd.map(|crowd| Crowd::new(code, crowd, sorted, worker)),
            pending: Vec::new(),
            patches: Vec::new(),
            segments: Vec::new(),
            totals: vec![Vec::new(); code.folds.len()],
        }
    }

    /// Runs the search for a tile, whose operands are in `table`, and leaves the results there.
    pub fn run(&mut self, level: Level, table: &[Operand], tile: Tile) {
        for totals in &mut self.totals {
            totals.clear();
            totals.resize(tile.lanes, (0, 0));
        }
        match self.sorted.space.axes() {
            2 => dispatch!(level, simd => self.visit::<_, 2>(simd, table, tile)),
            _ => dispatch!(level, simd => self.visit::<_, 3>(simd, table, tile)),
        }
        for (fold, totals) in self.code.folds.iter().zip(&self.totals) {
            for (part, slot) in fold.results.iter().enumerate().filter_map(|(part, slot)| Some((part, (*slot)?))) {
                let words = table[slot].words.iter().zip(totals);
                match (fold.kind, part) {
                    (FoldKind::Sum, 1) | (FoldKind::Best, 0) => {
                        words.for_each(|(word, it)| word.set((it.0 >> 32) as u32))
                    }
                    (_, 2) => words.for_each(|(word, it)| word.set(it.1)),
                    _ => words.for_each(|(word, it)| word.set(it.0 as u32)),
                }
            }
        }
    }

    fn scan<'t, const AXES: usize>(&self, table: &[Operand<'t>], tile: Tile) -> Scan<'t, AXES>
    where
        'a: 't,
    {
        let (memory, code) = (self.body.memory, self.code);
        let [_, limit, identity, point @ ..] = code.inputs.map(|slot| table[slot]);
        Scan {
            positions: from_fn(|axis| memory.padded(self.sorted.pool.position[axis])),
            identities: memory.padded(self.sorted.pool.identity),
            column: if let Carried::Column(column) = code.carried { Some(memory.padded(column)) } else { None },
            offsets: from_fn(|axis| memory.padded(code.offsets[axis])),
            carried: memory.padded(code.carried_in),
            extent: from_fn(|axis| self.sorted.space.extent[axis]),
            starts: &self.sorted.sorter.starts,
            across: self.sorted.sorter.bins.axes[0].count,
            point: from_fn(|axis| point[axis]),
            limit,
            identity,
            sought: code.sought.map_or(limit, |slot| table[slot]),
            itself: if code.among_itself { tile.x as u32 } else { 1 << 31 },
        }
    }

    #[inline(always)]
    fn visit<S: Simd, const AXES: usize>(&mut self, simd: S, table: &[Operand], tile: Tile) {
        self.pending.clear();
        for first in (0..tile.lanes).step_by(WIDTH) {
            let mut wanted = 0;
            for &slot in &self.code.wanted {
                wanted |= table[slot].vector(simd, first).mask().to_bitmask();
            }
            self.pending.push((wanted & ((1 << (tile.lanes - first).min(WIDTH)) - 1)) as u16);
        }
        if let Some(crowd) = &mut self.crowd {
            crowd.run::<S, AXES>(simd, table, tile, &mut self.pending, &mut self.totals);
        }
        let mut patches = std::mem::take(&mut self.patches);
        self.find_patches::<S, AXES>(simd, table, &mut patches);
        let (scan, mut candidates) = (self.scan::<AXES>(table, tile), Candidates { patches: &mut patches, tested: 0 });
        self.segments.resize(self.segments.len().max(candidates.patches.len() + 1), Segment::default());
        if self.code.sought.is_some() {
            let (segments, mut start) = (
                outlined(
                    simd,
                    #[inline(always)]
                    || scan.fill::<S, COUNTING>(simd, &mut candidates, &mut self.segments),
                ),
                0,
            );
            for Segment { lane, end } in &self.segments[..segments] {
                self.totals[0][*lane as usize].0 += i64::from(end.wrapping_sub(std::mem::replace(&mut start, *end)));
            }
        }
        while !candidates.patches.is_empty() {
            let segments = match self.code.wants_offsets {
                true => outlined(
                    simd,
                    #[inline(always)]
                    || scan.fill::<S, WITH_OFFSETS>(simd, &mut candidates, &mut self.segments),
                ),
                false => outlined(
                    simd,
                    #[inline(always)]
                    || scan.fill::<S, PLAIN>(simd, &mut candidates, &mut self.segments),
                ),
            };
            outlined(
                simd,
                #[inline(always)]
                || self.flush(simd, table, segments),
            );
        }
        self.patches = patches;
    }

    /// Lists the bins that cover the range of each lane that is still to search.
    #[inline(always)]
    fn find_patches<S: Simd, const AXES: usize>(&self, simd: S, table: &[Operand], patches: &mut Vec<Patch>) {
        let ([reach, _, _, point @ ..], wraps) = (self.code.inputs.map(|slot| table[slot]), self.sorted.space.wraps);
        let (bins, zero) = (&self.sorted.sorter.bins, Int(Lanes::splat(simd, 0)));
        let axes: [_; AXES] = from_fn(|axis| bins.axes[axis]);
        patches.clear();
        for (first, &wanted) in (0..).step_by(WIDTH).zip(&self.pending).filter(|it| *it.1 != 0) {
            let (mut wanted, reach) = (u64::from(wanted), Int(reach.vector(simd, first)));
            let (mut firsts, mut counts, mut first_bin) = ([zero; AXES], [zero; AXES], zero);
            let (mut crosses, mut goes_round) = (Mask(zero.0), Mask(zero.0));
            for axis in (0..AXES).rev() {
                let along = axes[axis].map(
                    #[inline(always)]
                    |word| Lanes::splat(simd, word),
                );
                let span = along.span(Int(point[axis].vector(simd, first)), reach, wraps);
                (firsts[axis], counts[axis], crosses) = (span.first, span.count, crosses | span.crosses);
                goes_round = goes_round | Int(along.count).lt(span.first + span.count);
                first_bin = first_bin * axes[axis].count + span.first;
            }
            let lane = |at: usize| (first + at) as u16;
            if wanted & !(crosses | goes_round).0.mask().to_bitmask() == (1 << WIDTH) - 1 {
                let (first_bin, columns, rows) = (first_bin.0.0, counts[0].0.0, counts[1].0.0);
                let patch = |at: usize, layer: u32| Patch {
                    lane: lane(at),
                    crosses: false,
                    first_bin: first_bin[at] + layer * axes[1].count * axes[0].count,
                    columns: columns[at],
                    rows: rows[at],
                };
                match counts.get(2) {
                    None => patches.extend((0..WIDTH).map(|at| patch(at, 0))),
                    Some(layers) => {
                        (0..WIDTH).for_each(|at| patches.extend((0..layers.0.0[at]).map(|layer| patch(at, layer))));
                    }
                }
                continue;
            }
            let crosses = crosses.0.mask().to_bitmask();
            while wanted != 0 {
                let at = wanted.trailing_zeros() as usize % WIDTH;
                wanted &= wanted - 1;
                let range = |axis: usize| [firsts[axis].0.0[at], firsts[axis].0.0[at] + counts[axis].0.0[at]];
                rectangles::<AXES>(bins, from_fn(range), |first_bin, columns, rows| {
                    patches.push(Patch { lane: lane(at), crosses: crosses >> at & 1 != 0, first_bin, columns, rows });
                });
            }
        }
    }

    /// Runs the body over the pairs of the first `segments`, and folds its terms into their lanes.
    #[inline(always)]
    fn flush<S: Simd>(&mut self, simd: S, table: &[Operand], segments: usize) {
        let (segments, width) = (&self.segments[..segments], S::u32s::LEN);
        let Some(last) = segments.last() else { return };
        for &(slot, to) in &self.code.spreads {
            let (from, to, mut start) = (table[slot], self.body.memory.padded(to), 0);
            // Each segment overshoots, and the next one overwrites that.
            for segment in segments {
                let word = S::u32s::splat(simd, from.lane(segment.lane as usize));
                loop {
                    store::<S>(to, start, word);
                    start += width;
                    if start >= segment.end as usize {
                        break;
                    }
                }
                start = segment.end as usize;
            }
        }
        self.body.over(last.end as usize);

        let counting = S::i32s::from_fn(simd, |lane| lane as i32);
        for (fold, totals) in self.code.folds.iter().zip(&mut self.totals) {
            let ([terms, ties], mut start) = (fold.terms.map(|buffer| self.body.memory.padded(buffer)), 0);
            for segment in segments {
                let (end, total) = (segment.end as usize, &mut totals[segment.lane as usize]);
                let whole = (end - start).saturating_sub(1) / width * width + start;
                let tail =
                    counting.simd_lt((end - whole) as i32).select(load(simd, terms, whole), S::u32s::splat(simd, 0));
                match fold.kind {
                    FoldKind::Sum => {
                        let mut sum = tail;
                        (start..whole).step_by(width).for_each(|at| sum += load(simd, terms, at));
                        total.0 += i64::from(sum.reduce_sum() as i32);
                    }
                    FoldKind::Max => {
                        let mut most = tail;
                        (start..whole).step_by(width).for_each(|at| most = most.max(load(simd, terms, at)));
                        total.0 = total.0.max(most.reduce_max().into());
                    }
                    FoldKind::Best => {
                        let lanes = self.body.memory.padded(self.code.carried_in);
                        for at in start..end {
                            let key = u64::from(terms[at].get()) << 32 | u64::from(ties[at].get());
                            *total = if key > total.0 as u64 { (key as i64, lanes[at].get()) } else { *total };
                        }
                    }
                }
                start = end;
            }
        }
    }
}
