//! The inner loops: each runs one instruction over a tile, at the instruction set chosen at run time.

#![allow(unsafe_code, reason = "bounds are checked once per tile, and not once per vector")]

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch, i32x16, u32x16};

use super::lanes::{Lanes, WIDTH};
use crate::ir::BLOCK;
use crate::ir::maths::not_finite;
use crate::ir::op::{Formula, MAX_ARGS};
use crate::ir::word::{Float, Word};

/// Where an instruction finds a value, or leaves one.
#[derive(Clone, Copy, Default)]
pub struct Operand<'a> {
    pub words: &'a [Cell<u32>],
    /// Words from one block to the next. A value that is the same in every lane is one block, with no step.
    pub step: usize,
}

impl<'a> Operand<'a> {
    pub fn lanes(words: &'a [Cell<u32>]) -> Self {
        Self { words, step: BLOCK }
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> u32 {
        self.words[if self.step == 0 { 0 } else { lane }].get()
    }

    /// The lanes from `first`, which is a multiple of the width.
    #[inline(always)]
    pub fn vector<S: Simd>(self, simd: S, first: usize) -> Lanes<S> {
        Self { words: &self.words[first / BLOCK * self.step..], ..self }
            .cursor(1)
            .load(simd, first % BLOCK / WIDTH * WIDTH)
    }

    /// A place that may be used for so many `blocks`.
    #[inline(always)]
    fn cursor(self, blocks: usize) -> Cursor<'a> {
        assert!(blocks * self.step + BLOCK <= self.words.len() + self.step);
        Cursor { at: self.words.as_ptr().cast::<u32>().cast_mut(), step: self.step, words: PhantomData }
    }
}

/// A place in an operand. It may be used for as many blocks as it was made for.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    at: *mut u32,
    step: usize,
    words: PhantomData<&'a [Cell<u32>]>,
}

impl Cursor<'_> {
    #[inline(always)]
    fn load<S: Simd>(self, simd: S, lane: usize) -> Lanes<S> {
        // SAFETY: `Operand::cursor` checked that this block exists, and callers keep `lane` within it.
        Lanes(u32x16::load_array(simd, unsafe { self.at.add(lane).cast::<[u32; WIDTH]>().read() }))
    }

    #[inline(always)]
    fn store<S: Simd>(self, lane: usize, value: Lanes<S>) {
        // SAFETY: as for `load`. The words are in cells, and no other reference to them is alive.
        unsafe { self.at.add(lane).cast::<[u32; WIDTH]>().write(value.0.to_array()) };
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.at = self.at.wrapping_add(self.step);
    }
}

/// Calls `body` for each vector of so many `blocks`, with its number and what `inputs` hold there, and leaves what it
/// gives in `outputs`.
#[inline(always)]
pub fn each_vector<S: Simd, const IN: usize, const OUT: usize>(
    simd: S,
    operands: ([Operand; IN], [Operand; OUT]),
    blocks: usize,
    body: impl FnMut(usize, [Lanes<S>; IN]) -> [Lanes<S>; OUT],
) {
    each_vector_of_first(simd, operands, [IN, OUT], blocks, body);
}

/// Likewise, with only so many of the first inputs and outputs. Once inlined, the others cost nothing.
#[inline(always)]
pub fn each_vector_of_first<S: Simd, const IN: usize, const OUT: usize>(
    simd: S,
    (inputs, outputs): ([Operand; IN], [Operand; OUT]),
    [read, written]: [usize; 2],
    blocks: usize,
    mut body: impl FnMut(usize, [Lanes<S>; IN]) -> [Lanes<S>; OUT],
) {
    let nowhere = Cursor { at: std::ptr::null_mut(), step: 0, words: PhantomData };
    let (mut from, mut to) = ([nowhere; IN], [nowhere; OUT]);
    for i in 0..read {
        from[i] = inputs[i].cursor(blocks);
    }
    for i in 0..written {
        to[i] = outputs[i].cursor(blocks);
    }
    for block in 0..blocks {
        for vector in 0..BLOCK / WIDTH {
            let mut values = [Lanes::splat(simd, 0); IN];
            for i in 0..read {
                values[i] = from[i].load(simd, vector * WIDTH);
            }
            let results = body(block * (BLOCK / WIDTH) + vector, values);
            for i in 0..written {
                to[i].store(vector * WIDTH, results[i]);
            }
        }
        from.iter_mut().for_each(Cursor::advance);
        to.iter_mut().for_each(Cursor::advance);
    }
}

/// As many words from `at` as the processor's own vectors hold.
#[inline(always)]
pub fn load<S: Simd>(simd: S, words: &[Cell<u32>], at: usize) -> S::u32s {
    let words = &words[at..at + S::u32s::LEN];
    // SAFETY: these words exist, and nothing writes them while this reference is alive.
    S::u32s::from_slice(simd, unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), words.len()) })
}

#[inline(always)]
pub fn store<S: Simd>(words: &[Cell<u32>], at: usize, vector: S::u32s) {
    let words = &words[at..at + S::u32s::LEN];
    // SAFETY: these words exist and are in cells, and no other reference to them is used while this one is alive.
    vector.store_slice(unsafe { std::slice::from_raw_parts_mut(words.as_ptr().cast_mut().cast(), words.len()) });
}

/// The operands of an instruction, as places in a table.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slots {
    pub args: [usize; MAX_ARGS],
    pub results: [usize; 2],
}

/// Runs an instruction over some blocks. The instruction set is already chosen, which saves a jump each time.
pub type Routine = Arc<dyn Fn(&[Operand], &Slots, usize) + Send + Sync>;

pub fn routine<F: Formula>(level: Level) -> Routine {
    fn at<S: Simd, F: Formula>(simd: S) -> Routine {
        Arc::new(move |table, slots, blocks| {
            simd.vectorize(
                #[inline(always)]
                || map::<S, F>(simd, table, slots, blocks),
            );
        })
    }
    dispatch!(level, simd => at::<_, F>(simd))
}

#[inline(always)]
fn map<S: Simd, F: Formula>(simd: S, table: &[Operand], slots: &Slots, blocks: usize) {
    let mut args = [table[slots.args[0]].cursor(blocks); MAX_ARGS];
    for i in 1..F::ARGS {
        args[i] = table[slots.args[i]].cursor(blocks);
    }
    let mut results = [table[slots.results[0]].cursor(blocks); 2];
    if F::RESULTS == 2 {
        results[1] = table[slots.results[1]].cursor(blocks);
    }
    let varying = F::ARGS - F::FIXED;
    let mut values = [Lanes::splat(simd, 0); MAX_ARGS];
    for i in varying..F::ARGS {
        debug_assert_eq!(args[i].step, 0, "lowering gives constants here");
        values[i] = Lanes::splat(simd, table[slots.args[i]].lane(0));
    }
    for _ in 0..blocks {
        for vector in 0..BLOCK / WIDTH {
            let lane = vector * WIDTH;
            for i in 0..varying {
                values[i] = args[i].load(simd, lane);
            }
            let values = F::apply(values);
            for i in 0..F::RESULTS {
                results[i].store(lane, values[i]);
            }
        }
        args[..varying].iter_mut().for_each(Cursor::advance);
        results[..F::RESULTS].iter_mut().for_each(Cursor::advance);
    }
}

/// Two operations in one loop: `Inner` gives argument `AT` of `Outer`. The arguments of `Inner` come first.
pub struct Chain<Inner, Outer, const AT: usize>(PhantomData<(Inner, Outer)>);

impl<Inner: Formula, Outer: Formula, const AT: usize> Formula for Chain<Inner, Outer, AT> {
    const ARGS: usize = Inner::ARGS + Outer::ARGS - 1;
    const RESULTS: usize = Outer::RESULTS;
    const FIXED: usize = Outer::FIXED;

    #[inline(always)]
    fn apply<W: Word>(args: [W; MAX_ARGS]) -> [W; 2] {
        let mut outer = [Inner::apply(args)[0]; MAX_ARGS];
        for i in 0..Outer::ARGS {
            if i != AT {
                outer[i] = args[Inner::ARGS + i - usize::from(i > AT)];
            }
        }
        Outer::apply(outer)
    }
}

pub fn copy(from: &[Cell<u32>], to: &[Cell<u32>]) {
    assert_eq!(from.len(), to.len());
    // SAFETY: both slices are this long, the target is in cells, and overlap is allowed.
    unsafe { std::ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), to.len()) };
}

/// Fills `to` with `first`, and each lane with `increment` more than the one before.
pub fn sequence(level: Level, to: Operand, first: u32, increment: u32, blocks: usize) {
    dispatch!(level, simd => sequence_in(simd, to.cursor(blocks), first, increment, blocks));
}

#[inline(always)]
fn sequence_in<S: Simd>(simd: S, mut to: Cursor, first: u32, increment: u32, blocks: usize) {
    let mut values = Lanes::<S>(u32x16::from_fn(simd, |lane| lane as u32) * increment + first);
    for _ in 0..blocks {
        for lane in (0..BLOCK).step_by(WIDTH) {
            to.store(lane, values);
            values = Lanes(values.0 + increment * WIDTH as u32);
        }
        to.advance();
    }
}

/// The ways to fold the lanes of a tile into one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    SignedSum,
    UnsignedMax,
    /// Not zero if any lane is infinite or not a number.
    AnyNotFinite,
}

pub fn fold(level: Level, how: Fold, values: Operand, lanes: usize) -> i64 {
    let blocks = lanes / BLOCK;
    let rest = (blocks * BLOCK..lanes).map(|lane| values.lane(lane));
    let whole = values.cursor(blocks);
    match how {
        Fold::SignedSum => {
            rest.map(|word| i64::from(word as i32)).sum::<i64>() + dispatch!(level, simd => sum_in(simd, whole, blocks))
        }
        Fold::UnsignedMax => {
            rest.fold(dispatch!(level, simd => max_in(simd, whole, blocks, u32::MAX)), u32::max).into()
        }
        Fold::AnyNotFinite => {
            let largest = dispatch!(level, simd => max_in(simd, whole, blocks, u32::MAX >> 1));
            rest.chain([largest]).any(|word| not_finite(Float(word)).0 != 0).into()
        }
    }
}

#[inline(always)]
fn max_in<S: Simd>(simd: S, mut values: Cursor, blocks: usize, mask: u32) -> u32 {
    let mut largest = u32x16::splat(simd, 0);
    for _ in 0..blocks {
        let mut block = values.load(simd, 0).0 & mask;
        for vector in 1..BLOCK / WIDTH {
            block = block.max(values.load(simd, vector * WIDTH).0 & mask);
        }
        largest = largest.max(block);
        values.advance();
    }
    largest.reduce_max()
}

/// The halves of each word are summed apart, and a tile is too short for either sum to overflow.
#[inline(always)]
fn sum_in<S: Simd>(simd: S, mut values: Cursor, blocks: usize) -> i64 {
    let (mut low, mut high) = (i32x16::splat(simd, 0), i32x16::splat(simd, 0));
    for _ in 0..blocks {
        for lane in (0..BLOCK).step_by(WIDTH) {
            let words = values.load(simd, lane).signed();
            (low, high) = (low + (words & 0xffff), high + (words >> 16));
        }
        values.advance();
    }
    i64::from(low.reduce_sum()) + (i64::from(high.reduce_sum()) << 16)
}
