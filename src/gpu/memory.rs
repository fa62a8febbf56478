//! Gives each buffer a place on the device, with the scratch that sorting takes, and moves them when a pool grows.

use std::sync::Arc;

use super::device::Device;
use super::heaps::{Class, Heaps, Place};
use super::sort::{SCANNED, Scratch};
use crate::ir::bins::Bins;
use crate::ir::machine::MachineError;
use crate::ir::{Buffer, BufferId, Effect, PoolId, Program};

/// How the length of a buffer is found.
#[derive(Clone, Copy)]
enum Length {
    OfBuffer(BufferId),
    Lanes(PoolId),
    /// A word for each so many bins.
    Bins(PoolId, usize),
}

pub struct Memory {
    program: Arc<Program>,
    device: Arc<Device>,
    pub heaps: Heaps,
    /// The program's buffers, and after those each scratch buffer.
    kinds: Vec<(Class, Length)>,
    /// Where each is now. One that nothing has needed yet has no words.
    pub places: Vec<Place>,
    pub scratch: Vec<Scratch>,
    /// The lanes that each pool's columns have room for.
    pub capacities: Vec<usize>,
    pub peak_bytes: u64,
}

impl Memory {
    pub fn new(program: Arc<Program>, device: Arc<Device>) -> Result<Self, MachineError> {
        let class = |buffer: &Buffer| if let Buffer::Column(_) = buffer { Class::Column } else { Class::Grid };
        let mut kinds: Vec<_> =
            program.buffers.iter().zip(0..).map(|(it, id)| (class(it), Length::OfBuffer(BufferId(id)))).collect();
        for scattered in program.effects().filter(|it| matches!(it, Effect::Scatter { .. })).flat_map(Effect::buffers) {
            kinds[scattered.index()].0 = Class::Accumulator;
        }
        let mut add = |class: Class, length: Length| {
            kinds.push((class, length));
            kinds.len() - 1
        };
        let scratch = program.pools.iter().zip((0..).map(PoolId)).map(|(pool, id)| Scratch {
            counts: add(Class::Accumulator, Length::Bins(id, 1)),
            totals: add(Class::Grid, Length::Bins(id, SCANNED)),
            starts: add(Class::Grid, Length::Bins(id, 1)),
            ranks: add(Class::Column, Length::Lanes(id)),
            twins: pool.columns.iter().map(|_| add(Class::Column, Length::Lanes(id))).collect(),
        });
        let mut memory = Self {
            scratch: scratch.collect(),
            capacities: program.pools.iter().map(|pool| pool.count as usize).collect(),
            places: vec![Place::default(); kinds.len()],
            heaps: Heaps::default(),
            peak_bytes: 0,
            kinds,
            program,
            device,
        };
        let state = memory.program.state_buffers().into_iter().map(BufferId::index);
        memory.allocate(state.chain(memory.program.buffers.len()..memory.kinds.len()))?;
        Ok(memory)
    }

    fn words(&self, length: Length) -> usize {
        match length {
            Length::OfBuffer(id) => self.program.words(id, |pool| self.capacities[pool.index()]),
            Length::Lanes(pool) => self.words(Length::OfBuffer(self.program.pools[pool.index()].identity)),
            Length::Bins(pool, each) => {
                let most = Bins::most(self.capacities[pool.index()], self.program.is_searched(pool));
                (most + 1).next_multiple_of(SCANNED) / each
            }
        }
    }

    /// Places those of `wanted` that have no place yet.
    pub fn allocate(&mut self, wanted: impl Iterator<Item = usize>) -> Result<(), MachineError> {
        let missing: Vec<usize> = wanted.filter(|&at| self.places[at].words == 0).collect();
        let sizes: Vec<_> = missing.iter().map(|&at| (self.kinds[at].0, self.words(self.kinds[at].1))).collect();
        for (at, place) in missing.into_iter().zip(self.heaps.allocate(&self.device, &sizes)?) {
            self.places[at] = place;
            if let Some(Buffer::Table(words)) = self.program.buffers.get(at) {
                self.device.write(&self.heaps.buffers[place.heap], place.offset as usize, words);
            }
        }
        self.peak_bytes = self.peak_bytes.max(self.heaps.bytes());
        Ok(())
    }

    /// Moves everything to new heaps, in which each pool has room for `lanes` and then some.
    pub fn grow(&mut self, lanes: impl Iterator<Item = usize>) -> Result<(), MachineError> {
        for (capacity, lanes) in self.capacities.iter_mut().zip(lanes).filter(|(capacity, lanes)| lanes > capacity) {
            // Small pools double, since halting costs more than their memory does.
            *capacity = lanes + (lanes / 4).max(lanes.clamp(1024, 1 << 18));
        }
        let (heaps, places) = (std::mem::take(&mut self.heaps), self.places.clone());
        self.places.fill(Place::default());
        self.allocate((0..places.len()).filter(|&at| places[at].words > 0))?;
        self.peak_bytes = self.peak_bytes.max(self.heaps.bytes() + heaps.bytes());
        let mut encoder = self.device.device.create_command_encoder(&Default::default());
        for (old, new) in places.iter().zip(&self.places).filter(|(old, _)| old.words > 0) {
            let [from, to, size] = [old.offset, new.offset, old.words].map(|words| 4 * u64::from(words));
            encoder.copy_buffer_to_buffer(&heaps.buffers[old.heap], from, &self.heaps.buffers[new.heap], to, size);
        }
        self.device.wait(self.device.queue.submit([encoder.finish()]))
    }
}
