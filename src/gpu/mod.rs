//! The GPU back end: a WGSL shader for each kernel, on wgpu. State stays on the device between steps.

mod device;
mod gates;
mod globals;
mod heaps;
mod kernel;
mod memory;
mod pacing;
mod probe;
mod queue;
mod record;
mod search;
mod shader;
mod sort;
mod text;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

pub use device::{Adapter, adapters, open};
use wgpu::BufferUsages as Usage;

use self::device::{Device, Opened};
use self::gates::Halt;
use self::globals::Globals;
use self::memory::Memory;
use self::pacing::{Crowd, Pace};
use self::queue::{Dispatch, Queue};
use self::record::{Key, Order};
use self::text::Dialect;
use crate::ir::machine::{Cursor, Machine, MachineError, StageTimes};
use crate::ir::{Buffer, BufferId, GlobalId, Plan, PoolId, Program};

/// The rounds that a repeated part is recorded with at first, and at most.
const ROUNDS: Range<usize> = 3..64;

pub struct Gpu {
    program: Arc<Program>,
    device: Arc<Device>,
    dialect: Dialect,
    queue: Queue,
    pace: Pace,
    memory: Memory,
    /// How each pool was last sorted.
    orders: Vec<Order>,
    crowds: Vec<Crowd>,
    rounds: usize,
    layout: Globals,
    values: wgpu::Buffer,
    tallies: wgpu::Buffer,
    /// The globals as they were last fetched.
    globals: Vec<u32>,
    staging: wgpu::Buffer,
    /// The buffers of each pass, for the plans that have been prepared.
    plans: [Option<Arc<[Vec<BufferId>]>>; Plan::ALL.len()],
    /// Swaps move buffers about, so a shader has a dispatch for each arrangement that it has met.
    dispatches: HashMap<Key, Arc<Dispatch>>,
    /// How many of its shaders the device had not met before.
    compiled: usize,
}

impl Gpu {
    pub fn new(program: Arc<Program>, (device, dialect): Opened) -> Result<Self, MachineError> {
        let layout = Globals::new(&program);
        let mut globals = program.globals.clone();
        globals.resize(layout.is_tally.len(), 0);
        program.pools.iter().zip(0..).for_each(|(pool, id)| globals[layout.count(PoolId(id))] = pool.count);
        let shared = || device.buffer(globals.len(), Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        let (values, tallies) = (shared()?, shared()?);
        device.write(&values, 0, &globals);
        Ok(Self {
            queue: Queue::new(device.clone()),
            memory: Memory::new(program.clone(), device.clone())?,
            orders: vec![Order::default(); program.pools.len()],
            crowds: vec![Crowd::default(); program.pools.len()],
            rounds: ROUNDS.start,
            pace: Pace::default(),
            staging: device.buffer(2 * globals.len(), Usage::MAP_READ | Usage::COPY_DST)?,
            plans: Default::default(),
            dispatches: HashMap::new(),
            compiled: 0,
            program,
            device,
            dialect,
            layout,
            values,
            tallies,
            globals,
        })
    }

    pub fn name(&self) -> &str {
        self.device.name()
    }

    fn write_global(&mut self, at: usize, value: u32) {
        self.globals[at] = value;
        self.device.write(if self.layout.is_tally[at] { &self.tallies } else { &self.values }, at, &[value]);
    }

    /// Waits for all that is recorded, and brings back the globals.
    fn fetch_globals(&mut self) -> Result<(), MachineError> {
        let (mut encoder, words) = (self.queue.encode()?, self.globals.len());
        for (buffer, at) in [(&self.values, 0), (&self.tallies, words)] {
            encoder.copy_buffer_to_buffer(buffer, 0, &self.staging, 4 * at as u64, 4 * words as u64);
        }
        self.device.fetch(encoder, &self.staging, 2 * words, &mut |both| {
            for (at, global) in self.globals.iter_mut().enumerate() {
                *global = both[if self.layout.is_tally[at] { words + at } else { at }];
            }
        })?;
        if self.globals[self.layout.cut_short().index()] != 0 {
            let cause = "it ends a loop after 65,535 rounds, and one particle or cell needs more";
            return Err(MachineError(format!("this scenario is too large for {}: {cause}", self.name())));
        }
        Ok(())
    }

    /// Makes room for the newborn that did not fit. They are borne again when the plan goes on.
    fn grow(&mut self) -> Result<(), MachineError> {
        let pools = (0..self.program.pools.len()).map(PoolId::at);
        let births = |pool: PoolId| self.globals[self.layout.births(pool).index()].min(self.program.limit) as usize;
        let lanes: Vec<usize> =
            pools.clone().map(|pool| self.globals[self.layout.count(pool)] as usize + births(pool)).collect();
        self.dispatches.clear();
        self.memory.grow(lanes.into_iter())?;
        pools.for_each(|pool| self.write_global(self.layout.births(pool).index(), 0));
        Ok(())
    }
}

impl Machine for Gpu {
    fn run(&mut self, plan: Plan, steps: Range<u32>) -> Result<&[u32], MachineError> {
        let program = self.program.clone();
        let mut cursor = Cursor::new(program.plan(plan), steps);
        loop {
            let passed = self.globals[self.layout.gates()];
            let marks = self.record(plan, cursor)?;
            self.fetch_globals()?;
            let (halt, passed) =
                (self.globals[self.layout.halted()], self.globals[self.layout.gates()].wrapping_sub(passed));
            let Some(mark) = marks.into_iter().nth(passed as usize).filter(|_| halt != 0) else {
                self.note_crowds();
                break;
            };
            (cursor, self.memory.places, self.orders) = (mark.cursor, mark.places, mark.orders);
            self.note_crowds();
            match halt {
                _ if halt == Halt::Full as u32 => self.grow()?,
                _ if halt == Halt::Unsettled as u32 => {
                    self.rounds = (self.rounds + self.rounds.div_ceil(3)).min(ROUNDS.end)
                }
                _ => break,
            }
            self.write_global(self.layout.halted(), 0);
        }
        Ok(&self.globals[..self.layout.own])
    }

    fn read(&mut self, buffer: BufferId, visit: &mut dyn FnMut(&[u32])) -> Result<(), MachineError> {
        let place = self.memory.places[buffer.index()];
        let words = match self.program.buffers[buffer.index()] {
            Buffer::Column(pool) => self.globals[self.layout.count(pool)],
            _ => place.words,
        } as usize;
        if words == 0 {
            visit(&[]);
            return Ok(());
        }
        if self.staging.size() < 4 * words as u64 {
            self.staging = self.device.buffer(words, Usage::MAP_READ | Usage::COPY_DST)?;
        }
        let (mut encoder, heap) = (self.queue.encode()?, &self.memory.heaps.buffers[place.heap]);
        encoder.copy_buffer_to_buffer(heap, 4 * u64::from(place.offset), &self.staging, 0, 4 * words as u64);
        self.device.fetch(encoder, &self.staging, words, visit)
    }

    fn resize(&mut self, pool: PoolId, lanes: usize) -> Result<(), MachineError> {
        if lanes > self.memory.capacities[pool.index()] {
            self.dispatches.clear();
            self.memory.grow((0..=pool.index()).map(|at| if at == pool.index() { lanes } else { 0 }))?;
        }
        self.write_global(self.layout.count(pool), lanes as u32);
        Ok(())
    }

    fn write(&mut self, buffer: BufferId, words: &[u32]) -> Result<(), MachineError> {
        self.memory.allocate([buffer.index()].into_iter())?;
        let place = self.memory.places[buffer.index()];
        self.device.write(&self.memory.heaps.buffers[place.heap], place.offset as usize, words);
        // The queue keeps its copy of the words until it has been emptied.
        self.device.wait(self.device.queue.submit([]))
    }

    fn set_global(&mut self, global: GlobalId, value: u32) {
        self.write_global(global.index(), value);
        if global == GlobalId::STOPPED {
            self.write_global(self.layout.halted(), 0);
        }
    }

    fn profile(&mut self, on: bool) -> StageTimes {
        self.queue.profile(on)
    }

    fn peak_bytes(&self) -> u64 {
        self.memory.peak_bytes
    }

    fn shaders_compiled(&self) -> usize {
        self.compiled
    }
}
