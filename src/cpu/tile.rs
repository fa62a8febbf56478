//! Runs compiled code over one task's lanes, a tile at a time.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::Level;

use super::code::Code;
use super::flush::flushing;
use super::gather;
use super::instruction::{Instruction, Source};
use super::loops::{self, Fold, Operand};
use super::memory::{LINE, Shared, Words, prefetch};
use super::scatter::{Spill, Target};
use super::search::{Searcher, Sorted};
use super::sort::Sorter;
use super::taps::Halo;
use crate::ir::machine::MachineError;
use crate::ir::{BLOCK, BufferId, Domain, Program, Shape, Tally};

/// Lanes in a tile: enough to spread the cost of each instruction, and few enough to stay in the nearest caches.
pub const TILE: usize = 1024;
/// Words of the next tile that each instruction asks for.
const PREFETCH: usize = 256;
/// A task pauses when it has set aside this many scatters, so that their memory stays bounded.
const MAX_SPILLS: usize = 1 << 16;

thread_local! {
    /// Registers and private arrays, kept from task to task, since fresh pages cost more than a short task does.
    static SCRATCH: Cell<Words> = Cell::default();
}

/// What the tasks of one kernel have in common.
pub struct Context<'a> {
    pub level: Level,
    pub program: &'a Program,
    pub code: &'a Code,
    pub memory: &'a Shared<'a>,
    pub globals: &'a [u32],
    pub halo: &'a Halo,
    pub sorters: &'a [Sorter],
    /// How many particles the tasks have asked to bear.
    pub births: &'a AtomicU64,
}

/// A share of a kernel's lanes.
#[derive(Default)]
pub struct Task {
    /// The particles or the rows that are still to run.
    pub pending: Range<usize>,
    /// The part of each scatter target, from 0 to 1, that no other running task writes.
    pub owned: Range<f64>,
    pub outcome: Outcome,
}

/// What a task leaves to be merged with the others'.
#[derive(Default)]
pub struct Outcome {
    pub spills: Vec<Spill>,
    pub tallies: Vec<i64>,
    /// The complement of the lowest cause, or zero.
    pub stopped: u32,
    /// The words of the newborn, for each of the code's `born`.
    pub born: Vec<Vec<u32>>,
}

/// The lanes being worked on.
#[derive(Clone, Copy)]
pub struct Tile {
    /// The first particle, or the first column.
    pub x: usize,
    pub y: usize,
    pub lanes: usize,
}

pub struct Worker<'a> {
    context: &'a Context<'a>,
    code: &'a Code,
    pub memory: &'a Shared<'a>,
    shape: Shape,
    table: Vec<Operand<'a>>,
    targets: Vec<Target<'a>>,
    searchers: Vec<Searcher<'a>>,
    /// A worker for each recurrence.
    turners: Vec<Self>,
    outcome: Outcome,
    /// The lanes that bear a particle in this round.
    parents: Vec<usize>,
    /// What the next tile will read and write, and is still to be prefetched.
    upcoming: Vec<&'a [Cell<u32>; PREFETCH]>,
}

/// The words of scratch that a worker for `code` takes, with registers of `length`.
fn scratch_words(code: &Code, length: usize) -> usize {
    let bodies: usize = code.bodies().map(|body| scratch_words(body, TILE)).sum();
    code.registers * length + code.sources.len() * BLOCK + bodies
}

impl Task {
    /// Runs until it is done, or until its spills need attention.
    pub fn run(&mut self, context: &Context) -> Result<(), MachineError> {
        let code = context.code;
        let longest = if let Domain::Grid(shape) = code.domain { shape.width as usize } else { self.pending.len() };
        let length = longest.div_ceil(longest.div_ceil(TILE).max(1)).next_multiple_of(BLOCK);
        let private = code.arrays() * (TILE + BLOCK);
        let (mut words, needed) = (SCRATCH.take(), private + scratch_words(code, length));
        if words.len() < needed {
            words = Words::new(needed, 0)?;
        }
        let (private, mut scratch) = words.cells().split_at(private);
        let memory = context.memory.and(private.chunks(TILE + BLOCK));

        let mut worker = Worker::new(context, code, &memory, length, &mut scratch);
        worker.targets = code.targets.iter().map(|&buffers| Target::new(&memory, buffers, &self.owned)).collect();
        worker.outcome = std::mem::take(&mut self.outcome);
        worker.outcome.tallies.resize(code.tallies.len(), 0);
        worker.outcome.born.resize(code.born.len(), Vec::new());
        flushing(|| worker.run(&mut self.pending, length));
        self.outcome = worker.outcome;
        SCRATCH.set(words);
        Ok(())
    }
}

impl<'a> Worker<'a> {
    fn new(
        context: &'a Context,
        code: &'a Code,
        memory: &'a Shared,
        length: usize,
        scratch: &mut &'a [Cell<u32>],
    ) -> Self {
        let mut operand = |source: &Source| {
            let word = match *source {
                Source::Register(_) => return Operand::lanes(scratch.split_off(..length).unwrap_or_default()),
                Source::Window(_) | Source::Tap(_) => return Operand::default(),
                Source::Constant(bits) => bits,
                Source::Global(global) => context.globals[global.index()],
                Source::Row | Source::Round | Source::Discard => 0,
            };
            let words = scratch.split_off(..BLOCK).unwrap_or_default();
            words.iter().for_each(|lane| lane.set(word));
            Operand { words, step: 0 }
        };
        let table = code.sources.iter().map(&mut operand).collect();
        let searchers = code.sweeps.iter().map(|sweep| {
            let (program, at) = (context.program, sweep.pool.index());
            let sorted = Sorted { space: &program.space, pool: &program.pools[at], sorter: &context.sorters[at] };
            Searcher::new(sweep, sorted, &mut |body| Self::new(context, body, memory, TILE, scratch))
        });
        let searchers = searchers.collect();
        let turners = code.recurrences.iter().map(|recurrence| {
            let mut body = Self::new(context, &recurrence.body, memory, TILE, scratch);
            body.settle(|_| false);
            body
        });
        Self {
            context,
            code,
            memory,
            shape: if let Domain::Grid(shape) = code.domain { shape } else { Shape { width: 0, height: 1, stride: 0 } },
            table,
            targets: Vec::new(),
            searchers,
            turners: turners.collect(),
            outcome: Outcome::default(),
            parents: Vec::new(),
            upcoming: Vec::new(),
        }
    }

    fn run(&mut self, pending: &mut Range<usize>, length: usize) {
        while pending.start < pending.end && self.outcome.spills.len() < MAX_SPILLS {
            if let Domain::Grid(Shape { width, .. }) = self.code.domain {
                for x in (0..width as usize).step_by(length) {
                    self.tile(Tile { x, y: pending.start, lanes: length.min(width as usize - x) });
                }
                self.context.halo.fill(self.memory, &self.code.stored, self.shape, pending.start);
                pending.start += 1;
            } else {
                self.tile(Tile { x: pending.start, y: 0, lanes: length.min(pending.len()) });
                pending.start = pending.end.min(pending.start + length);
            }
        }
    }

    /// Points its code at its arrays for good. Those that `repeat` hold one block, which stands for every block.
    pub fn settle(&mut self, repeats: impl Fn(BufferId) -> bool) {
        for &(slot, buffer) in &self.code.windows {
            self.table[slot] =
                Operand { words: self.memory.padded(buffer), step: if repeats(buffer) { 0 } else { BLOCK } };
        }
    }

    /// Runs the code of a settled worker over so many words of its arrays.
    pub fn over(&mut self, lanes: usize) {
        self.execute(&self.code.instructions, Tile { x: 0, y: 0, lanes });
    }

    fn tile(&mut self, tile: Tile) {
        let (code, stride) = (self.code, self.shape.stride as usize);
        let first = tile.y * stride + tile.x;
        for &(slot, buffer) in &code.windows {
            self.table[slot] = Operand::lanes(&self.memory.padded(buffer)[first..]);
        }
        let next =
            if tile.x + tile.lanes == self.shape.width as usize { (tile.y + 1) * stride } else { first + tile.lanes };
        self.upcoming.clear();
        for &(buffer, dy) in &code.streams {
            let words = self.memory.padded(buffer).get(next + dy * stride..).unwrap_or_default();
            self.upcoming.extend(words.as_chunks().0.iter().take(tile.lanes.div_ceil(PREFETCH)));
        }
        self.execute(&code.instructions, tile);
    }

    /// The two common instructions are tested for by name, since a jump through a table costs as much as a short loop.
    fn execute(&mut self, instructions: &[Instruction], tile: Tile) {
        for instruction in instructions {
            if let Instruction::Compute(routine, slots) = instruction {
                // An instruction that met cold memory would wait for all of it. This overlaps with arithmetic.
                if let Some(words) = self.upcoming.pop() {
                    (0..PREFETCH / LINE).for_each(|line| prefetch(&words[line * LINE]));
                }
                routine(&self.table, slots, tile.lanes.div_ceil(BLOCK));
            } else if let &Instruction::Tap { ref tap, to, scratch } = instruction {
                let words = tap.read(self.memory.padded(tap.grid), self.shape, tile, self.table[scratch].words);
                self.table[to] = Operand::lanes(words);
            } else {
                self.execute_other(instruction, tile);
            }
        }
    }

    #[inline(never)]
    fn execute_other(&mut self, instruction: &Instruction, tile: Tile) {
        let (level, blocks, table) = (self.context.level, tile.lanes.div_ceil(BLOCK), &self.table);
        match *instruction {
            Instruction::Compute(..) | Instruction::Tap { .. } => {}
            Instruction::Lane { axis: 0, to } => loops::sequence(level, table[to], tile.x as u32, 1, blocks),
            Instruction::Lane { to, .. } => loops::sequence(level, table[to], tile.y as u32, 0, 1),
            Instruction::Gather { buffer, index, to } => {
                gather::gather(self.memory.get(buffer), table[index], table[to], blocks)
            }
            Instruction::Pick { ref buffers, choice, index, to } => {
                let from: Vec<_> = buffers.iter().map(|&buffer| self.memory.get(buffer)).collect();
                gather::pick(&from, table[choice], table[index], table[to], blocks);
            }
            Instruction::Search(sweep) => self.searchers[sweep].run(level, table, tile),
            Instruction::Iterate(at) => self.code.recurrences[at].run(level, &mut self.turners[at], table, tile.lanes),
            Instruction::Scatter { target, index, amount } => {
                self.targets[target].scatter(target, table[index], table[amount], tile.lanes, &mut self.outcome.spills);
            }
            Instruction::Reduce { tally, value } => {
                let total = &mut self.outcome.tallies[tally];
                *total = match self.code.tallies[tally] {
                    Tally::Sum { .. } => *total + loops::fold(level, Fold::SignedSum, table[value], tile.lanes),
                    Tally::Max(_) => loops::fold(level, Fold::UnsignedMax, table[value], tile.lanes).max(*total),
                };
            }
            Instruction::Stop { cause, test, value } => {
                if loops::fold(level, test, table[value], tile.lanes) != 0 {
                    self.outcome.stopped = self.outcome.stopped.max(!cause.0);
                }
            }
            Instruction::Bear { born, value } => {
                self.outcome.born[born].extend(self.parents.iter().map(|&lane| table[value].lane(lane)));
            }
            Instruction::Repeat { times, round, bears, ref body } => {
                self.repeat(table[times], table[round], bears, body, tile)
            }
        }
    }

    fn repeat(&mut self, times: Operand<'a>, round: Operand<'a>, bears: bool, body: &[Instruction], tile: Tile) {
        let level = self.context.level;
        let rounds = loops::fold(level, Fold::UnsignedMax, times, tile.lanes) as u32;
        if bears && rounds > 0 {
            let births = loops::fold(level, Fold::SignedSum, times, tile.lanes) as u64;
            if self.context.births.fetch_add(births, Ordering::Relaxed) + births > self.context.program.limit.into() {
                return;
            }
            self.parents.clear();
            self.parents.extend(0..tile.lanes);
        }
        for at in 0..rounds {
            self.parents.retain(|&lane| bears && at < times.lane(lane));
            loops::sequence(level, round, at, 0, 1);
            self.execute(body, tile);
        }
    }
}
