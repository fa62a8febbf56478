//! Turns the passes of a plan into dispatches.

use std::sync::Arc;

use super::heaps::Place;
use super::kernel::{self, Share};
use super::queue::Dispatch;
use super::shader::Shader;
use super::sort::{Part, Sort};
use super::{Gpu, gates};
use crate::ir::bins::{Bins, Clumping};
use crate::ir::machine::{Cursor, MachineError};
use crate::ir::{Action, BufferId, Domain, Kernel, Pass, Plan, PoolId};

/// What a pool's bins were chosen for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Order {
    count: usize,
    pub reach: Option<u32>,
    pub clumping: Clumping,
}

/// Which shader a dispatch runs, by the plan and the place of its pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    Kernel(Plan, usize, Share),
    Admit(Plan, usize),
    Again(Plan, usize, bool),
    Sort(PoolId, Part),
}

/// All that a dispatch depends on.
#[derive(PartialEq, Eq, Hash)]
pub struct Key(Job, Vec<Place>, Vec<Order>);

/// How to go on if the device halts at a gate.
pub struct Mark<'p> {
    pub cursor: Cursor<'p>,
    pub places: Vec<Place>,
    pub orders: Vec<Order>,
}

impl Gpu {
    /// Records the rest of a plan's steps, and returns a mark for each gate in them.
    pub(super) fn record<'p>(&mut self, plan: Plan, mut cursor: Cursor<'p>) -> Result<Vec<Mark<'p>>, MachineError> {
        let buffers = self.prepare(plan)?;
        let (mut marks, mut round) = (Vec::new(), 0);
        while let Some(pass) = cursor.next() {
            let at = cursor.place();
            let mut mark = |gpu: &Self, back: usize| {
                let mut cursor = cursor.clone();
                cursor.go_back(back);
                marks.push(Mark { cursor, places: gpu.memory.places.clone(), orders: gpu.orders.clone() });
            };
            match pass.action {
                Action::Run(ref kernel) => {
                    if kernel.domain == Domain::Once || kernel.loops.iter().any(|repeat| repeat.bears.is_some()) {
                        mark(self, 0);
                    }
                    self.run_kernel(pass, (plan, at), kernel, &buffers[at])?;
                }
                Action::Swap(a, b) => self.memory.places.swap(a.index(), b.index()),
                Action::Sort { pool, reach } => self.sort(pass, pool, reach)?,
                Action::Again { unsettled, back } => {
                    round = (round + 1) % self.rounds;
                    if round == 0 {
                        mark(self, back)
                    } else {
                        cursor.go_back(back)
                    }
                    let key = Key(Job::Again(plan, at, round == 0), Vec::new(), Vec::new());
                    self.dispatch(pass, key, |gpu| gates::again(&gpu.layout, unsettled, round == 0, gpu.dialect))?;
                }
            }
        }
        Ok(marks)
    }

    fn prepare(&mut self, plan: Plan) -> Result<Arc<[Vec<BufferId>]>, MachineError> {
        if let Some(buffers) = &self.plans[plan as usize] {
            return Ok(buffers.clone());
        }
        self.memory.allocate(self.program.buffers_of(&[plan]).into_iter().map(BufferId::index))?;
        let used = |pass: &Pass| {
            let Action::Run(kernel) = &pass.action else { return Vec::new() };
            let searched = kernel.searched().into_iter().flat_map(|id| {
                let (pool, starts) = (&self.program.pools[id.index()], self.memory.scratch[id.index()].starts);
                pool.position.iter().copied().chain([pool.identity, BufferId::at(starts)])
            });
            let mut buffers = kernel.buffers();
            buffers.extend(searched.filter(|buffer| !buffers.contains(buffer)).collect::<Vec<_>>());
            buffers
        };
        let buffers = self.program.plan(plan).iter().map(used).collect();
        Ok(self.plans[plan as usize].insert(buffers).clone())
    }

    /// Births go first and change nothing but the lanes past the end, so they can be run again if they do not fit.
    fn run_kernel(
        &mut self,
        pass: &Pass,
        (plan, at): (Plan, usize),
        kernel: &Kernel,
        buffers: &[BufferId],
    ) -> Result<(), MachineError> {
        let run = |gpu: &mut Self, share: Share| {
            let places = buffers.iter().map(|id| gpu.memory.places[id.index()]).collect();
            let key = Key(Job::Kernel(plan, at, share), places, gpu.orders.clone());
            gpu.dispatch(pass, key, |gpu| {
                let bins: Vec<Bins> = gpu.orders.iter().map(|&order| gpu.bins(order)).collect();
                let Self { program, memory, layout: globals, dialect, .. } = gpu;
                kernel::write(
                    kernel,
                    &kernel::Setting { dialect: *dialect, program, globals, memory, buffers, bins: &bins, share },
                )
            })
        };
        let pools = kernel.bears();
        if !pools.is_empty() {
            run(self, Share::Births)?;
            self.dispatch(pass, Key(Job::Admit(plan, at), Vec::new(), Vec::new()), |gpu| {
                let room: Vec<_> = pools.iter().map(|&pool| (pool, gpu.memory.capacities[pool.index()])).collect();
                gates::admit(&gpu.layout, &room, gpu.program.limit, gpu.dialect)
            })?;
        }
        run(self, Share::Rest)
    }

    pub(super) fn bins(&self, order: Order) -> Bins {
        Bins::new(&self.program.space, order.count, order.reach, order.clumping)
    }

    fn sorting(&self, id: PoolId) -> Sort<'_> {
        Sort { id, pool: &self.program.pools[id.index()], scratch: &self.memory.scratch[id.index()] }
    }

    fn sort(&mut self, pass: &Pass, id: PoolId, reach: Option<u32>) -> Result<(), MachineError> {
        // The count is the last one fetched, and is rounded so that few sets of bins are ever made.
        let count =
            (self.globals[self.layout.count(id)] as usize).next_power_of_two().min(self.memory.capacities[id.index()]);
        let order = Order { count, reach, clumping: self.crowds[id.index()].clumping };
        self.orders[id.index()] = order;
        for part in Part::ALL {
            let uses: Vec<_> =
                self.sorting(id).uses(part).into_iter().map(|(at, access)| (self.memory.places[at], access)).collect();
            let key = Key(Job::Sort(id, part), uses.iter().map(|&(place, _)| place).collect(), vec![order]);
            self.dispatch(pass, key, |gpu| {
                gpu.sorting(id).write(part, &gpu.bins(order), &uses, &gpu.layout, gpu.dialect)
            })?;
        }
        for (column, &twin) in self.program.pools[id.index()].columns.iter().zip(&self.memory.scratch[id.index()].twins)
        {
            self.memory.places.swap(column.index(), twin);
        }
        Ok(())
    }

    /// Records a shader, which `write` gives if it has not been bound this way before.
    fn dispatch(&mut self, pass: &Pass, key: Key, write: impl FnOnce(&Self) -> Shader) -> Result<(), MachineError> {
        let job = key.0;
        let dispatch = match self.dispatches.get(&key) {
            Some(dispatch) => dispatch.clone(),
            None => {
                let shader = write(self);
                self.compiled += usize::from(!self.device.has_compiled(&shader));
                let dispatch = Arc::new(self.bind(&shader)?);
                self.dispatches.entry(key).or_insert(dispatch).clone()
            }
        };
        match (&pass.action, job) {
            (Action::Run(kernel), Job::Kernel(..)) => self.pace(pass.stage, kernel, dispatch),
            _ => self.queue.push(pass.stage, dispatch),
        }
    }

    fn bind(&self, shader: &Shader) -> Result<Dispatch, MachineError> {
        let pipeline = self.device.pipeline(shader)?;
        let table =
            self.device.buffer(shader.table.len(), wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST)?;
        self.device.write(&table, 0, &shader.table);
        let heaps = shader.bound().map(|(heap, _)| &self.memory.heaps.buffers[heap]);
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
        Ok(Dispatch { pipeline, bindings, groups: shader.groups, table, first_group: shader.first_group })
    }
}
