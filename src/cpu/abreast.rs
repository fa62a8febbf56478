//! Runs a sweep for one party of lanes. Its arrays have a row for each candidate, with a word for each of the party,
//! so what belongs to a lane is never copied and a fold needs no sum across a vector.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Simd, u32x8};

use super::code::Code;
use super::crowd::Candidates;
use super::crowd_code::{CrowdCode, Folding};
use super::lanes::{Lanes, WIDTH, outlined};
use super::loops::{Operand, each_vector, each_vector_of_first};
use super::memory::Shared;
use super::search::{Sorted, Total};
use super::tile::{TILE, Worker};
use crate::ir::maths::ROUNDER;
use crate::ir::search::{FoldKind, Inputs, separation, square, twin_offset};
use crate::ir::word::{Float, Int, Mask, SIGN};
use crate::ir::{BLOCK, BufferId, DEAD, Space};

/// The most lanes in a party. A larger one would have more candidates that are out of range for most of it.
pub const PARTY: usize = WIDTH / 2;
/// The rows in a block, and in the arrays.
const BLOCK_ROWS: usize = BLOCK / PARTY;
const ROWS: usize = TILE / PARTY;

pub struct Party<const AXES: usize> {
    /// Lanes of the tile, of which the first `size` count. The rest repeat one of those.
    pub lanes: [usize; PARTY],
    pub size: usize,
    pub middle: [u32; AXES],
    /// What to add to a lane of the tile to get the neighbour that it must pass over.
    pub itself: u32,
}

pub struct Abreast<'a> {
    code: &'a CrowdCode,
    sorted: Sorted<'a>,
    pub memory: &'a Shared<'a>,
    body: Worker<'a>,
    by_kind: Option<Worker<'a>>,
    /// The party's inputs to the search.
    inputs: Inputs<[u32; PARTY]>,
    /// For each fold, what each word of a vector has of this batch: a sum or a key, a tie-break and a lane.
    partial: Vec<[[u32; WIDTH]; 3]>,
}

/// The same row twice.
#[inline(always)]
fn doubled<S: Simd>(simd: S, row: [u32; PARTY]) -> Lanes<S> {
    let row = u32x8::load_array(simd, row);
    Lanes(row.combine(row))
}

/// Two rows, each of one word.
#[inline(always)]
fn spread<S: Simd>(simd: S, [first, second]: [u32; 2]) -> Lanes<S> {
    Lanes(u32x8::splat(simd, first).combine(u32x8::splat(simd, second)))
}

impl<const AXES: usize> Party<AXES> {
    /// An operand's word for each of its lanes.
    #[inline(always)]
    fn row(&self, operand: Operand) -> [u32; PARTY] {
        let mut row = [operand.lane(0); PARTY];
        if operand.step != 0 {
            row.iter_mut().zip(self.lanes).for_each(|(word, lane)| *word = operand.words[lane].get());
        }
        row
    }
}

impl<'a> Abreast<'a> {
    pub fn new(code: &'a CrowdCode, sorted: Sorted<'a>, worker: &mut dyn FnMut(&'a Code) -> Worker<'a>) -> Self {
        let mut settled = |body: &'a Code| {
            let mut worker = worker(body);
            worker.settle(|array| code.repeating.iter().any(|it| it.1 == array));
            worker
        };
        let (body, by_kind) = (settled(&code.body), code.by_kind.as_ref().map(|it| settled(&it.code)));
        Self { code, sorted, memory: body.memory, body, by_kind, inputs: [[0; _]; _], partial: Vec::new() }
    }

    #[inline(always)]
    fn array(&self, array: BufferId) -> Operand<'a> {
        let repeats = self.code.repeating.iter().any(|it| it.1 == array);
        Operand { words: self.memory.padded(array), step: if repeats { 0 } else { BLOCK } }
    }

    /// Takes up a party, whose words are in `table`.
    #[inline(always)]
    pub fn begin<S: Simd, const AXES: usize>(
        &mut self,
        simd: S,
        table: &[Operand],
        inputs: Inputs<usize>,
        party: &Party<AXES>,
    ) {
        for (row, slot) in self.inputs[..3 + AXES].iter_mut().zip(inputs) {
            *row = party.row(table[slot]);
        }
        for &(slot, array) in &self.code.repeating {
            let words = doubled(simd, party.row(table[slot]));
            each_vector(
                simd,
                ([], [Operand::lanes(self.memory.padded(array))]),
                1,
                #[inline(always)]
                |_, []| [words],
            );
        }
        if let Some(by_kind) = &self.code.by_kind {
            let (rows, tags) = (by_kind.kinds as usize + 1, Operand::lanes(self.memory.padded(by_kind.tags)));
            let tag = |row: usize| if row + 1 < rows { row as u32 } else { DEAD };
            each_vector(
                simd,
                ([], [tags]),
                rows.div_ceil(BLOCK_ROWS),
                #[inline(always)]
                |at, []| [spread(simd, [tag(2 * at), tag(2 * at + 1)])],
            );
            self.by_kind.iter_mut().for_each(|worker| worker.over(rows * PARTY));
        }
    }

    /// Folds a batch of candidates into the totals of the party's lanes.
    #[inline(always)]
    pub fn fold<S: Simd, const AXES: usize>(
        &mut self,
        simd: S,
        party: &Party<AXES>,
        candidates: &Candidates,
        totals: &mut [Vec<Total>],
    ) {
        self.partial.clear();
        self.partial.resize(totals.len(), [[0; _]; _]);

        for first in (0..candidates.count).step_by(ROWS) {
            let rows = ROWS.min(candidates.count - first);
            let (blocks, lanes) = (rows.div_ceil(BLOCK_ROWS), &candidates.lanes[first..]);
            outlined(
                simd,
                #[inline(always)]
                || self.measure(simd, party, candidates, first, rows),
            );
            outlined(
                simd,
                #[inline(always)]
                || self.read_neighbours(simd, &lanes.as_chunks().0[..2 * blocks]),
            );
            self.body.over(rows * PARTY);
            for folding in &self.code.foldings {
                outlined(
                    simd,
                    #[inline(always)]
                    || self.fold_rows::<S, AXES>(simd, folding, blocks),
                );
            }
        }
        for folding in &self.code.foldings {
            let (folds, kind) = match folding {
                Folding::Plain { fold, kind, .. } => (std::slice::from_ref(fold), *kind),
                Folding::Pull { folds, .. } => (&folds[..], FoldKind::Sum),
            };
            for &fold in folds {
                let [terms, ties, others] = &self.partial[fold];
                let lanes = party.lanes[..party.size].iter().enumerate();
                if kind == FoldKind::Sum {
                    lanes.for_each(|(at, &lane)| {
                        totals[fold][lane].0 += i64::from(terms[at].wrapping_add(terms[at + PARTY]) as i32)
                    });
                    continue;
                }
                for (at, &lane) in lanes.flat_map(|(at, lane)| [(at, lane), (at + PARTY, lane)]) {
                    let key = if kind == FoldKind::Max {
                        terms[at].into()
                    } else {
                        u64::from(terms[at]) << 32 | u64::from(ties[at])
                    };
                    if key > totals[fold][lane].0 as u64 {
                        totals[fold][lane] = (key as i64, others[at]);
                    }
                }
            }
        }
    }

    /// Works out how `rows` candidates from `first` lie to each of the party.
    #[inline(always)]
    fn measure<S: Simd, const AXES: usize>(
        &self,
        simd: S,
        party: &Party<AXES>,
        candidates: &Candidates,
        first: usize,
        rows: usize,
    ) {
        let (code, Sorted { space, pool, .. }) = (self.code, self.sorted);
        let ([_, _, _, coordinates @ ..], zero) = (&self.inputs, Int(Lanes::splat(simd, 0)));
        let (mut point, mut from, mut extent) = ([zero; AXES], [zero; AXES], [zero; AXES]);
        for axis in 0..AXES {
            point[axis] = Int(doubled(simd, coordinates[axis]));
            from[axis] = point[axis] - party.middle[axis];
            // No separation is ever half of this.
            extent[axis] = zero.like(if space.wraps { space.extent[axis] } else { 1 << 30 });
        }
        let array = |at: usize| if (1..=AXES).contains(&at) { code.offsets[at - 1] } else { code.squared };
        let arrays: Lie<Operand> = from_fn(|at| Operand::lanes(self.memory.padded(array(at))));

        let plain = candidates.plain.saturating_sub(first).min(rows) / BLOCK_ROWS;
        let apart: [_; AXES] = from_fn(|axis| &candidates.apart[axis][first..][..BLOCK_ROWS * plain]);
        each_vector_of_first(
            simd,
            ([], arrays),
            [0, 1 + AXES],
            plain,
            #[inline(always)]
            |at, []| {
                let mut offset = from;
                for axis in 0..AXES {
                    offset[axis] = Int(spread(simd, [apart[axis][2 * at], apart[axis][2 * at + 1]])) - from[axis];
                }
                lie(offset)
            },
        );

        let lanes =
            candidates.lanes[first + plain * BLOCK_ROWS..first + rows.next_multiple_of(BLOCK_ROWS)].as_chunks().0;
        let arrays: Lie<Operand> = from_fn(|at| Operand::lanes(&arrays[at].words[plain * BLOCK..]));
        let positions: [_; AXES] = from_fn(|axis| self.memory.padded(pool.position[axis]));
        let (itself, mut twins) =
            (Int(doubled(simd, party.lanes.map(|lane| party.itself + lane as u32))), Mask(zero.0));
        let rest = rows - plain * BLOCK_ROWS;
        each_vector_of_first(
            simd,
            ([], arrays),
            [0, 1 + AXES],
            lanes.len() / 2,
            #[inline(always)]
            |at, []| {
                let ([a, b], mut offset, mut any): ([u32; 2], _, _) = (lanes[at], point, zero);
                for axis in 0..AXES {
                    let to = spread(simd, [positions[axis][a as usize].get(), positions[axis][b as usize].get()]);
                    offset[axis] = separation(point[axis], Int(to), extent[axis]);
                    any = any | offset[axis];
                }
                let exists = Int(spread(simd, [2 * at as u32, 2 * at as u32 + 1])).lt(rest as u32);
                let counts = exists & !Int(spread(simd, [a, b])).equals(itself);
                twins = twins | (counts & any.equals(0));
                let mut lie = lie(offset);
                lie[0] = counts.select(Float(lie[0]), f32::NAN).0;
                lie
            },
        );
        if twins.0.mask().any_true() {
            self.part_twins(lanes.as_flattened(), &arrays[1..=AXES]);
        }
    }

    #[cold]
    #[inline(never)]
    fn part_twins(&self, lanes: &[u32], offsets: &[Operand]) {
        let (identities, [_, _, own, ..]) = (self.memory.padded(self.sorted.pool.identity), self.inputs);
        for pair in (0..lanes.len() * PARTY).filter(|&pair| offsets.iter().all(|along| along.lane(pair) == 0)) {
            let other = identities[lanes[pair / PARTY] as usize].get();
            let parted = twin_offset(Int(own[pair % PARTY]), Int(other), offsets.len());
            offsets.iter().zip(parted).for_each(|(along, part)| along.words[pair].set(part.0));
        }
    }

    /// Fills the arrays that hold something of each neighbour, whose lanes come two to a vector.
    #[inline(always)]
    fn read_neighbours<S: Simd>(&self, simd: S, lanes: &[[u32; 2]]) {
        let (blocks, array) = (lanes.len() / 2, |array: BufferId| Operand::lanes(self.memory.padded(array)));
        if let Some(to) = self.code.lanes {
            each_vector(
                simd,
                ([], [array(to)]),
                blocks,
                #[inline(always)]
                |at, []| [spread(simd, lanes[at])],
            );
        }
        for &(column, to) in &self.code.others {
            let column = self.memory.padded(column);
            each_vector(
                simd,
                ([], [array(to)]),
                blocks,
                #[inline(always)]
                |at, []| [spread(simd, [column[lanes[at][0] as usize].get(), column[lanes[at][1] as usize].get()])],
            );
        }
        let Some(by_kind) = &self.code.by_kind else { return };
        let (tags, last) = (self.memory.padded(by_kind.column), by_kind.kinds as usize);
        for &(table, to) in &by_kind.rows {
            let table = &self.memory.padded(table).as_chunks::<PARTY>().0[..=last];
            let to = self.memory.padded(to).as_chunks::<BLOCK>().0;
            for (to, lanes) in to.iter().zip(lanes.as_flattened().as_chunks::<BLOCK_ROWS>().0) {
                for (to, &lane) in to.as_chunks::<PARTY>().0.iter().zip(lanes) {
                    super::loops::copy(&table[(tags[lane as usize].get() as usize).min(last)], to);
                }
            }
        }
    }

    #[inline(always)]
    fn fold_rows<S: Simd, const AXES: usize>(&mut self, simd: S, folding: &Folding, blocks: usize) {
        let (squares, limit) =
            (Operand::lanes(self.memory.padded(self.code.squared)), Float(doubled(simd, self.inputs[1])));
        let so_far = |fold: usize, part: usize| Int(Lanes::<S>(SimdBase::load_array(simd, self.partial[fold][part])));
        match *folding {
            Folding::Pull { ref folds, factors: [strength, unit, inverse] } => {
                let (mut sums, unit) = ([Int(limit.0); AXES], Float(self.array(unit).vector(simd, 0)));
                let mut inputs = [squares; 3 + Space::MAX_AXES];
                (inputs[1], inputs[2]) = (self.array(strength), self.array(inverse));
                for axis in 0..AXES {
                    (sums[axis], inputs[3 + axis]) = (so_far(folds[axis], 0), self.array(self.code.offsets[axis]));
                }
                each_vector_of_first(
                    simd,
                    (inputs, []),
                    [3 + AXES, 0],
                    blocks,
                    #[inline(always)]
                    |_, [squared, strength, inverse, offset @ ..]| {
                        let scale = (Float(strength) * unit * Float(inverse)).bits() & Int(Float(squared).le(limit).0);
                        for axis in 0..AXES {
                            sums[axis] = sums[axis] + Float(offset[axis]).mul_add(scale.as_float(), ROUNDER).bits();
                        }
                        []
                    },
                );
                // What `term` would have taken from each is taken from the sum.
                let bias = ROUNDER.to_bits().wrapping_mul((blocks * BLOCK / WIDTH) as u32);
                for axis in 0..AXES {
                    self.partial[folds[axis]][0] = (sums[axis] - bias).0.0.to_array();
                }
            }
            Folding::Plain { fold, kind: kind @ (FoldKind::Sum | FoldKind::Max), terms: [terms, _] } => {
                let mut total = so_far(fold, 0).0.0;
                each_vector(
                    simd,
                    ([squares, self.array(terms)], []),
                    blocks,
                    #[inline(always)]
                    |_, [squared, term]| {
                        let near = Float(squared).le(limit).0;
                        total =
                            if kind == FoldKind::Sum { total + (term.0 & near.0) } else { total.max(term.0 & near.0) };
                        []
                    },
                );
                self.partial[fold][0] = total.to_array();
            }
            Folding::Plain { fold, terms: [terms, ties], .. } => {
                let mut best = [so_far(fold, 0), so_far(fold, 1), so_far(fold, 2)];
                let inputs =
                    [squares, self.array(terms), self.array(ties), self.array(self.code.lanes.unwrap_or(ties))];
                each_vector(
                    simd,
                    (inputs, []),
                    blocks,
                    #[inline(always)]
                    |_, [squared, term, tie, lane]| {
                        let near = Float(squared).le(limit).0;
                        let (term, tie) = (Int(term), Int(tie));
                        let wins_tie = term.equals(best[0]) & (best[1] ^ SIGN).lt(tie ^ SIGN);
                        let wins = Mask(near) & ((best[0] ^ SIGN).lt(term ^ SIGN) | wins_tie);
                        best = [wins.select(term, best[0]), wins.select(tie, best[1]), wins.select(Int(lane), best[2])];
                        []
                    },
                );
                self.partial[fold] = [best[0].0.0.to_array(), best[1].0.0.to_array(), best[2].0.0.to_array()];
            }
        }
    }
}

/// How a pair lies: the square of its offset, and then that offset as floats.
type Lie<T> = [T; 1 + Space::MAX_AXES];

#[inline(always)]
fn lie<S: Simd, const AXES: usize>(offset: [Int<Lanes<S>>; AXES]) -> Lie<Lanes<S>> {
    let (mut floats, mut lie) = ([Float(offset[0].0); AXES], [offset[0].0; _]);
    for axis in 0..AXES {
        floats[axis] = offset[axis].to_float();
        lie[1 + axis] = floats[axis].0;
    }
    lie[0] = square(&floats).0;
    lie
}
