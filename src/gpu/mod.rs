//! The GPU back end: a WGSL shader for each kernel, on wgpu. State stays on the device between steps.

mod device;
mod heaps;
mod kernel;
mod probe;
mod queue;
mod shader;
mod sort;
mod text;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

pub use device::{Adapter, adapters, open};
use wgpu::BufferUsages as Usage;

use self::device::{Device, Opened};
use self::heaps::{Class, Heaps, Place};
use self::queue::{Dispatch, Queue};
use self::shader::{Globals, Shader};
use self::sort::{Part, SCANNED, Scratch, Sort};
use self::text::Dialect;
use crate::ir::machine::{Machine, MachineError, StageTimes};
use crate::ir::space::Bins;
use crate::ir::{Action, Buffer, BufferId, Domain, Effect, GlobalId, Kernel, Plan, PoolId, Program};

/// Which shader a dispatch runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    Kernel(Plan, usize),
    Sort(PoolId, Part),
}

pub struct Gpu {
    program: Arc<Program>,
    device: Arc<Device>,
    dialect: Dialect,
    queue: Queue,
    heaps: Heaps,
    /// Where each of the program's buffers is now, and after those, each scratch buffer.
    places: Vec<Place>,
    sorts: Vec<(Bins, Scratch)>,
    layout: Globals,
    values: wgpu::Buffer,
    tallies: wgpu::Buffer,
    /// The globals as they were last fetched, with the back end's own after them.
    globals: Vec<u32>,
    staging: wgpu::Buffer,
    /// The buffers of each pass, for the plans that have been prepared.
    plans: [Option<Arc<[Vec<BufferId>]>>; Plan::ALL.len()],
    /// Swaps move buffers about, so a job has a dispatch for each arrangement that it has met.
    dispatches: HashMap<(Job, Vec<Place>), Arc<Dispatch>>,
}

impl Gpu {
    pub fn new(program: Arc<Program>, (device, dialect): Opened) -> Result<Self, MachineError> {
        let mut is_tally = vec![false; program.globals.len()];
        let tallies = program
            .effects()
            .flat_map(|it| if let Effect::Reduce { into, .. } = it { into.globals() } else { Vec::new() });
        tallies.chain([GlobalId::STOPPED]).for_each(|global| is_tally[global.index()] = true);
        let layout = Globals { is_tally };
        let mut globals = program.globals.clone();
        globals.resize(layout.count(PoolId::at(program.pools.len())), 0);
        program.pools.iter().enumerate().for_each(|(at, pool)| globals[layout.count(PoolId::at(at))] = pool.count);
        let shared = || device.buffer(globals.len(), Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        let (values, tallies) = (shared()?, shared()?);
        device.write(&values, 0, &globals);
        let mut gpu = Self {
            queue: Queue::new(device.clone()),
            heaps: Heaps::default(),
            places: vec![Place::default(); program.buffers.len()],
            sorts: Vec::new(),
            staging: device.buffer(2 * globals.len(), Usage::MAP_READ | Usage::COPY_DST)?,
            plans: Default::default(),
            dispatches: HashMap::new(),
            program,
            device,
            dialect,
            layout,
            values,
            tallies,
            globals,
        };
        let scratch = gpu.plan_sorts();
        gpu.allocate(&gpu.program.state_buffers(), scratch)?;
        Ok(gpu)
    }

    pub fn name(&self) -> &str {
        self.device.name()
    }

    fn words(&self, buffer: BufferId) -> usize {
        self.program.words(buffer, |pool| self.program.pools[pool.index()].count as usize)
    }

    /// Chooses each pool's bins, and lists the scratch buffers that sorting into them takes.
    fn plan_sorts(&mut self) -> Vec<(usize, Class, usize)> {
        let mut wanted = Vec::new();
        for pool in &self.program.pools {
            let bins = Bins::tiles(&self.program.space, pool.count as usize);
            let (lanes, padded) = (self.words(pool.position[0]), (bins.len() + 1).next_multiple_of(SCANNED));
            let mut add = |class: Class, words: usize| {
                self.places.push(Place::default());
                wanted.push((self.places.len() - 1, class, words));
                self.places.len() - 1
            };
            let scratch = Scratch {
                counts: add(Class::Accumulator, padded),
                totals: add(Class::Grid, padded / SCANNED),
                starts: add(Class::Grid, padded),
                ranks: add(Class::Column, lanes),
                twins: pool.columns.iter().map(|_| add(Class::Column, lanes)).collect(),
            };
            self.sorts.push((bins, scratch));
        }
        wanted
    }

    /// Places those of `buffers` that have no place yet, and the scratch buffers in `wanted`.
    fn allocate(&mut self, buffers: &[BufferId], mut wanted: Vec<(usize, Class, usize)>) -> Result<(), MachineError> {
        let scattered: Vec<BufferId> = self
            .program
            .effects()
            .filter(|it| matches!(it, Effect::Scatter { .. }))
            .flat_map(Effect::buffers)
            .collect();
        let missing = buffers.iter().filter(|id| self.places[id.index()].words == 0).map(|&id| {
            let class = match self.program.buffers[id.index()] {
                _ if scattered.contains(&id) => Class::Accumulator,
                Buffer::Column(_) => Class::Column,
                _ => Class::Grid,
            };
            (id.index(), class, self.words(id))
        });
        wanted.splice(..0, missing.collect::<Vec<_>>());
        let sizes: Vec<_> = wanted.iter().map(|&(_, class, words)| (class, words)).collect();
        for ((at, ..), place) in wanted.into_iter().zip(self.heaps.allocate(&self.device, &sizes)?) {
            self.places[at] = place;
            if let Some(Buffer::Table(words)) = self.program.buffers.get(at) {
                self.device.write(&self.heaps.buffers[place.heap], place.offset as usize, words);
            }
        }
        Ok(())
    }

    fn prepare(&mut self, plan: Plan) -> Result<Arc<[Vec<BufferId>]>, MachineError> {
        if let Some(buffers) = &self.plans[plan as usize] {
            return Ok(buffers.clone());
        }
        self.allocate(&self.program.buffers_of(&[plan]), Vec::new())?;
        let buffers = self
            .program
            .plan(plan)
            .iter()
            .map(|pass| if let Action::Run(kernel) = &pass.action { kernel.buffers() } else { Vec::new() });
        Ok(self.plans[plan as usize].insert(buffers.collect()).clone())
    }

    /// Records a job, whose shader `write` gives if the job has not met these places before.
    fn dispatch(
        &mut self,
        stage: &'static str,
        key: (Job, Vec<Place>),
        write: impl FnOnce(&Self) -> Shader,
    ) -> Result<(), MachineError> {
        let dispatch = match self.dispatches.get(&key) {
            Some(dispatch) => dispatch.clone(),
            None => {
                let dispatch = Arc::new(self.bind(&write(self))?);
                self.dispatches.entry(key).or_insert(dispatch).clone()
            }
        };
        self.queue.push(stage, dispatch)
    }

    fn bind(&self, shader: &Shader) -> Result<Dispatch, MachineError> {
        let pipeline = self.device.pipeline(shader)?;
        let table = self.device.buffer(shader.table.len(), Usage::UNIFORM | Usage::COPY_DST)?;
        self.device.write(&table, 0, &shader.table);
        let heaps = shader.heaps.iter().map(|&(heap, _)| &self.heaps.buffers[heap]);
        let buffers = [&table, &self.values, &self.tallies].into_iter().chain(heaps).zip(0..);
        let entries: Vec<_> = buffers
            .map(|(buffer, binding)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let layout = pipeline.get_bind_group_layout(0);
        let bindings = self.device.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });
        Ok(Dispatch { pipeline, bindings, groups: shader.groups })
    }

    fn write_kernel(&self, kernel: &Kernel, buffers: &[BufferId]) -> Shader {
        let capacity = match kernel.domain {
            Domain::Particles(pool) => self.places[self.program.pools[pool.index()].position[0].index()].words as usize,
            _ => 0,
        };
        let places: Vec<_> = buffers.iter().map(|&id| (id, self.places[id.index()])).collect();
        let lanes = if let Domain::Grid(shape) = kernel.domain { shape.cells() } else { capacity };
        kernel::write(
            kernel,
            &kernel::Setting { dialect: self.dialect, globals: &self.layout, places: &places, capacity, lanes },
        )
    }

    fn sorting(&self, id: PoolId) -> Sort<'_> {
        let (bins, scratch) = &self.sorts[id.index()];
        Sort { id, pool: &self.program.pools[id.index()], bins, scratch }
    }

    fn sort(&mut self, stage: &'static str, id: PoolId) -> Result<(), MachineError> {
        for part in Part::ALL {
            let uses: Vec<_> =
                self.sorting(id).uses(part).into_iter().map(|(at, access)| (self.places[at], access)).collect();
            let key = (Job::Sort(id, part), uses.iter().map(|&(place, _)| place).collect());
            self.dispatch(stage, key, |gpu| gpu.sorting(id).write(part, &uses, &gpu.layout, gpu.dialect))?;
        }
        for (column, &twin) in self.program.pools[id.index()].columns.iter().zip(&self.sorts[id.index()].1.twins) {
            self.places.swap(column.index(), twin);
        }
        Ok(())
    }

    /// Waits for all that is recorded, and brings back the globals.
    fn fetch_globals(&mut self) -> Result<(), MachineError> {
        let (mut encoder, words) = (self.queue.encode()?, self.globals.len());
        for (buffer, at) in [(&self.values, 0), (&self.tallies, words)] {
            encoder.copy_buffer_to_buffer(buffer, 0, &self.staging, 4 * at as u64, 4 * words as u64);
        }
        self.device.fetch(encoder, &self.staging, 2 * words, &mut |both| {
            for (at, global) in self.globals.iter_mut().enumerate() {
                *global = both[if self.layout.is_tally.get(at) == Some(&true) { words + at } else { at }];
            }
        })
    }
}

impl Machine for Gpu {
    fn run(&mut self, plan: Plan, steps: Range<u32>) -> Result<&[u32], MachineError> {
        let (program, buffers) = (self.program.clone(), self.prepare(plan)?);
        for step in steps {
            for (at, pass) in program.plan(plan).iter().enumerate().filter(|(_, pass)| pass.is_due(step)) {
                match &pass.action {
                    Action::Run(kernel) => {
                        let key =
                            (Job::Kernel(plan, at), buffers[at].iter().map(|id| self.places[id.index()]).collect());
                        self.dispatch(pass.stage, key, |gpu| gpu.write_kernel(kernel, &buffers[at]))?;
                    }
                    Action::Swap(a, b) => self.places.swap(a.index(), b.index()),
                    Action::Sort(pool) => self.sort(pass.stage, *pool)?,
                }
            }
        }
        self.fetch_globals()?;
        Ok(&self.globals[..self.layout.halted()])
    }

    fn read(&mut self, buffer: BufferId, visit: &mut dyn FnMut(&[u32])) -> Result<(), MachineError> {
        let place = self.places[buffer.index()];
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
        let mut encoder = self.queue.encode()?;
        encoder.copy_buffer_to_buffer(
            &self.heaps.buffers[place.heap],
            4 * u64::from(place.offset),
            &self.staging,
            0,
            4 * words as u64,
        );
        self.device.fetch(encoder, &self.staging, words, visit)
    }

    fn set_global(&mut self, global: GlobalId, value: u32) {
        let buffer = if self.layout.is_tally[global.index()] { &self.tallies } else { &self.values };
        self.device.write(buffer, global.index(), &[value]);
    }

    fn profile(&mut self, on: bool) -> StageTimes {
        self.queue.profile(on)
    }

    fn peak_bytes(&self) -> u64 {
        self.heaps.bytes()
    }
}
