//! Runs compiled code over one task's lanes, a tile at a time.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::Level;

use super::code::{Code, Instruction, Source};
use super::flush::flushing;
use super::loops::{self, Fold, Operand};
use super::memory::{LINE, Shared, Words, prefetch};
use super::scatter::{Spill, Target};
use super::taps::Halo;
use crate::ir::machine::MachineError;
use crate::ir::{BLOCK, Domain, Shape, Tally};

/// Lanes in a tile: enough to spread the cost of each instruction, and few enough to stay in the L1 cache.
pub const TILE: usize = 1024;
/// Words of the next tile that each instruction asks for.
const PREFETCH: usize = 256;
/// A task pauses when it has set aside this many scatters, so that their memory stays bounded.
const MAX_SPILLS: usize = 1 << 16;

/// What the tasks of one kernel have in common.
pub struct Context<'a> {
    pub level: Level,
    pub code: &'a Code,
    pub memory: &'a Shared<'a>,
    pub globals: &'a [u32],
    pub halo: &'a Halo,
}

/// A share of a kernel's lanes, and what came of it.
#[derive(Default)]
pub struct Task {
    /// The particles or the rows that are still to run.
    pub pending: Range<usize>,
    /// The part of each scatter target, from 0 to 1, that no other running task writes.
    pub owned: Range<f64>,
    pub spills: Vec<Spill>,
    pub tallies: Vec<i64>,
    /// The complement of the lowest cause, or zero.
    pub stopped: u32,
}

/// The lanes being worked on.
#[derive(Clone, Copy)]
pub struct Tile {
    /// The first particle, or the first column.
    pub x: usize,
    pub y: usize,
    pub lanes: usize,
}

struct Worker<'a> {
    context: &'a Context<'a>,
    shape: Shape,
    table: Vec<Operand<'a>>,
    targets: Vec<Target<'a>>,
    task: &'a mut Task,
    /// What the next tile will read and write, and is still to be prefetched.
    upcoming: Vec<&'a [Cell<u32>; PREFETCH]>,
}

impl Task {
    /// Runs until it is done, or until its spills need attention.
    pub fn run(&mut self, context: &Context) -> Result<(), MachineError> {
        let code = context.code;
        let (shape, longest) = match code.domain {
            Domain::Grid(shape) => (shape, shape.width as usize),
            _ => (Shape::new(1, 1), self.pending.len()),
        };
        let length = longest.div_ceil(longest.div_ceil(TILE).max(1)).next_multiple_of(BLOCK);
        let mut scratch = Words::new(code.registers * length + code.sources.len() * BLOCK, 0)?;
        let (registers, mut blocks) = scratch.cells().split_at(code.registers * length);
        let mut uniform = |word: u32| {
            let words = blocks.split_off(..BLOCK).unwrap_or_default();
            words.iter().for_each(|lane| lane.set(word));
            Operand { words, step: 0 }
        };
        let operand = |source: &Source| match *source {
            Source::Register(at) => Operand::lanes(&registers[at * length..][..length]),
            Source::Constant(bits) => uniform(bits),
            Source::Global(global) => uniform(context.globals[global.index()]),
            Source::Row | Source::Round | Source::Discard => uniform(0),
            Source::Window(_) | Source::Tap(_) => Operand::default(),
        };
        let table = code.sources.iter().map(operand).collect();
        let targets = code.targets.iter().map(|&buffers| Target::new(context.memory, buffers, &self.owned)).collect();
        self.tallies.resize(code.tallies.len(), 0);
        let mut worker = Worker { context, shape, table, targets, task: self, upcoming: Vec::new() };
        flushing(|| worker.run(length));
        Ok(())
    }
}

impl<'a> Worker<'a> {
    fn run(&mut self, length: usize) {
        while !self.task.pending.is_empty() && self.task.spills.len() < MAX_SPILLS {
            let Range { start, end } = self.task.pending;
            if let Domain::Grid(Shape { width, .. }) = self.context.code.domain {
                for x in (0..width as usize).step_by(length) {
                    self.tile(Tile { x, y: start, lanes: length.min(width as usize - x) });
                }
                self.context.halo.fill(self.context.memory, &self.context.code.stored, self.shape, start);
                self.task.pending.start += 1;
            } else {
                self.tile(Tile { x: start, y: 0, lanes: length.min(end - start) });
                self.task.pending.start = end.min(start + length);
            }
        }
    }

    fn tile(&mut self, tile: Tile) {
        let (code, first) = (self.context.code, tile.y * self.shape.stride as usize + tile.x);
        for (operand, source) in self.table.iter_mut().zip(&code.sources) {
            if let Source::Window(buffer) = *source {
                *operand = Operand::lanes(&self.context.memory.padded(buffer)[first..]);
            }
        }
        let (stride, ends_row) = (self.shape.stride as usize, tile.x + tile.lanes == self.shape.width as usize);
        let next = if ends_row { (tile.y + 1) * stride } else { first + tile.lanes };
        self.upcoming.clear();
        for &(buffer, dy) in &code.streams {
            let words = self.context.memory.padded(buffer).get(next + dy * stride..).unwrap_or_default();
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
                let words = tap.read(self.context.memory.padded(tap.grid), self.shape, tile, self.table[scratch].words);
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
                loops::gather(self.context.memory.get(buffer), table[index], table[to], blocks);
            }
            Instruction::Scatter { target, index, amount } => {
                self.targets[target].scatter(target, table[index], table[amount], tile.lanes, &mut self.task.spills);
            }
            Instruction::Reduce { tally, value } => {
                let total = &mut self.task.tallies[tally];
                *total = match self.context.code.tallies[tally] {
                    Tally::Sum { .. } => *total + loops::fold(level, Fold::SignedSum, table[value], tile.lanes),
                    Tally::Max(_) => loops::fold(level, Fold::UnsignedMax, table[value], tile.lanes).max(*total),
                };
            }
            Instruction::Stop { cause, test, value } => {
                if loops::fold(level, test, table[value], tile.lanes) != 0 {
                    self.task.stopped = self.task.stopped.max(!cause.0);
                }
            }
            Instruction::Repeat { times, round, ref body } => {
                for at in 0..loops::fold(level, Fold::UnsignedMax, table[times], tile.lanes) {
                    loops::sequence(level, self.table[round], at as u32, 0, 1);
                    self.execute(body, tile);
                }
            }
        }
    }
}
