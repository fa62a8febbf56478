//! The CPU back end: an interpreter whose every instruction is a SIMD loop over a tile of lanes, on rayon.

mod abreast;
mod code;
mod crowd;
mod crowd_code;
mod cutter;
mod flush;
mod fusion;
mod gather;
mod instruction;
mod lanes;
mod level;
mod loops;
mod memory;
mod scan;
mod scatter;
mod search;
mod sort;
mod sweep;
mod taps;
mod tile;
mod turns;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

pub use level::Simd;
use rayon::ThreadPool;
use rayon::prelude::*;

use self::code::{Code, Setting};
use self::memory::{Shared, Words};
use self::scatter::Spill;
use self::sort::Sorter;
use self::taps::Halo;
use self::tile::{Context, Outcome, TILE, Task};
use crate::ir::bins::Bins;
use crate::ir::machine::{Cursor, Machine, MachineError, StageTimes, require_memory};
use crate::ir::{Action, BLOCK, Buffer, BufferId, Domain, GlobalId, Kernel, Node, Plan, PoolId, Program, Tally};

/// Instructions times lanes that make a task worth handing to another thread.
const WORK_PER_TASK: usize = 100_000;
/// Several tasks for each thread even out their speeds.
const TASKS_PER_THREAD: usize = 4;

pub struct Cpu {
    program: Arc<Program>,
    threads: Arc<ThreadPool>,
    setting: Setting,
    buffers: Vec<Words>,
    globals: Vec<u32>,
    counts: Vec<usize>,
    /// The lanes that each pool's columns have room for.
    capacities: Vec<usize>,
    sorters: Vec<Sorter>,
    /// For each pool, how many scatters have been set aside since it was sorted.
    strays: Vec<usize>,
    /// Empty lists, kept for their memory.
    spills: Vec<Vec<Spill>>,
    /// The code of each pass, for the plans that have been prepared.
    plans: [Option<Arc<[Option<Code>]>>; Plan::ALL.len()],
    times: Option<StageTimes>,
}

impl Cpu {
    pub fn new(program: Arc<Program>, threads: Arc<ThreadPool>, simd: Simd) -> Result<Self, MachineError> {
        let mut cpu = Self {
            threads,
            setting: Setting {
                level: simd.level(),
                halo: Halo::new(&program),
                buffers: program.buffers.len(),
                pools: program.pools.clone(),
            },
            buffers: program.buffers.iter().map(|_| Words::default()).collect(),
            globals: program.globals.clone(),
            counts: program.pools.iter().map(|pool| pool.count as usize).collect(),
            capacities: program.pools.iter().map(|pool| pool.count as usize).collect(),
            sorters: program.pools.iter().map(|_| Sorter::default()).collect(),
            strays: vec![0; program.pools.len()],
            spills: Vec::new(),
            plans: Default::default(),
            times: None,
            program,
        };
        let sorting = cpu.counts.iter().map(|&count| 8 * count as u64).sum();
        cpu.allocate(&cpu.program.state_buffers(), sorting)?;
        Ok(cpu)
    }

    /// Gives memory to those of `buffers` that lack it, if that and `more` bytes are to be had.
    fn allocate(&mut self, buffers: &[BufferId], more: u64) -> Result<(), MachineError> {
        let words = |id: BufferId| self.program.words(id, |pool| self.capacities[pool.index()]);
        let missing: Vec<(BufferId, usize)> =
            buffers.iter().filter(|id| self.buffers[id.index()].is_empty()).map(|&id| (id, words(id))).collect();
        require_memory(missing.iter().map(|&(_, words)| 4 * words as u64).sum::<u64>() + more)?;
        for (id, words) in missing {
            self.buffers[id.index()] = Words::new(words, id.index())?;
            if let Buffer::Table(contents) = &self.program.buffers[id.index()] {
                self.buffers[id.index()].copy_from_slice(contents);
            }
        }
        Ok(())
    }

    fn prepare(&mut self, plan: Plan) -> Result<Arc<[Option<Code>]>, MachineError> {
        if let Some(codes) = &self.plans[plan as usize] {
            return Ok(codes.clone());
        }
        self.allocate(&self.program.buffers_of(&[plan]), 0)?;
        let codes = self.program.plan(plan).iter().map(|pass| match &pass.action {
            Action::Run(kernel) if kernel.domain != Domain::Once => Some(Code::new(kernel, &self.setting)),
            _ => None,
        });
        Ok(self.plans[plan as usize].insert(codes.collect()).clone())
    }

    fn run_plan(&mut self, plan: Plan, steps: Range<u32>) -> Result<(), MachineError> {
        let (program, codes) = (self.program.clone(), self.prepare(plan)?);
        let mut cursor = Cursor::new(program.plan(plan), steps);
        while let Some(pass) = cursor.next() {
            let began = self.times.is_some().then(Instant::now);
            match (&pass.action, &codes[cursor.place()]) {
                (_, Some(code)) => self.run_code(code)?,
                (Action::Run(_), _) if self.globals[GlobalId::STOPPED.index()] != 0 => break,
                (Action::Run(kernel), _) => self.run_once(kernel),
                (Action::Swap(a, b), _) => self.buffers.swap(a.index(), b.index()),
                (&Action::Sort { pool, reach }, _) => self.sort(pool, reach)?,
                (&Action::Again { unsettled, back }, _) => {
                    if std::mem::take(&mut self.globals[unsettled.index()]) != 0 {
                        cursor.go_back(back);
                    }
                }
            }
            self.note_time(pass.stage, began);
            if plan == Plan::Step && cursor.place() == 0 {
                self.tidy()?;
            }
        }
        Ok(())
    }

    fn note_time(&mut self, stage: &'static str, began: Option<Instant>) {
        if let Some((times, began)) = self.times.as_mut().zip(began) {
            times.add(stage, began.elapsed());
        }
    }

    fn run_once(&mut self, kernel: &Kernel) {
        let mut values = Vec::with_capacity(kernel.nodes.len());
        kernel.evaluate(&mut values, |node, values| match *node {
            Node::Global(global) => self.globals[global.index()],
            Node::Lookup { table, index } => {
                let words = &self.buffers[table.index()];
                words[(values[index.index()] as usize).min(words.len() - 1)]
            }
            _ => unreachable!("the single lane has no place"),
        });
        kernel.effects.iter().for_each(|effect| effect.apply_to_globals(&values, &mut self.globals));
    }

    /// The tasks of a kernel, in groups that may each run at once.
    fn divide(&self, code: &Code) -> Vec<Vec<Task>> {
        let (length, grain, lanes) = match code.domain {
            Domain::Particles(pool) => (self.counts[pool.index()], TILE, self.counts[pool.index()]),
            Domain::Grid(shape) => (shape.height as usize, 1, shape.cells()),
            Domain::Once => (1, 1, 1),
        };
        let threads = self.threads.current_num_threads();
        let most = if threads == 1 { 1 } else { threads * TASKS_PER_THREAD };
        let size = length.div_ceil((lanes.next_multiple_of(BLOCK) * code.cost() / WORK_PER_TASK).clamp(1, most));
        let size = size.next_multiple_of(if size < grain { BLOCK } else { grain }).max(1);
        let bands: Vec<Range<usize>> = (0..length).step_by(size).map(|start| start..length.min(start + size)).collect();
        let task =
            |(pending, owned): (&Range<usize>, Range<f64>)| Task { pending: pending.clone(), owned, ..Task::default() };
        let in_turns = |owned: Vec<Range<f64>>| {
            let turn = |first: usize| bands.iter().zip(owned.clone()).skip(first).step_by(2).map(task).collect();
            vec![turn(0), turn(1)]
        };
        match code.domain {
            _ if code.targets.is_empty() => vec![bands.iter().zip(std::iter::repeat(0.0..0.0)).map(task).collect()],
            Domain::Particles(pool) if bands.len() >= 4 => {
                let heights = self.program.pools[pool.index()].position[1];
                in_turns(scatter::ownership(&bands, &self.buffers[heights.index()], self.program.space.extent[1]))
            }
            Domain::Grid(_) if bands.len() >= 4 => {
                let middle =
                    |at: usize| bands.get(at).map_or(1.0, |it| it.start.midpoint(it.end) as f64 / length as f64);
                in_turns((0..bands.len()).map(|at| at.checked_sub(1).map_or(0.0, middle)..middle(at + 1)).collect())
            }
            _ => vec![vec![task((&(0..length), 0.0..1.0))]],
        }
    }

    fn run_code(&mut self, code: &Code) -> Result<(), MachineError> {
        let (mut turns, births) = (self.divide(code), AtomicU64::new(0));
        turns.iter_mut().flatten().for_each(|task| task.outcome.spills = self.spills.pop().unwrap_or_default());
        let Self { program, globals, sorters, buffers, strays, setting: Setting { level, halo, .. }, .. } = self;
        let memory = &Shared::new(buffers);
        let context = Context { level: *level, program, code, memory, globals, halo, sorters, births: &births };
        for tasks in &mut turns {
            while tasks.iter().any(|task| !task.pending.is_empty()) {
                match &mut tasks[..] {
                    [only] => only.run(&context)?,
                    all => all.par_iter_mut().with_max_len(1).try_for_each(|task| task.run(&context))?,
                }
                scatter::land_spills(
                    memory,
                    &code.targets,
                    tasks.iter().map(|task| &task.outcome.spills[..]).collect(),
                );
                let spilt: usize = tasks.iter_mut().map(|task| task.outcome.spills.drain(..).len()).sum();
                if let Domain::Particles(pool) = code.domain {
                    strays[pool.index()] += spilt;
                }
            }
        }
        let mut outcomes: Vec<Outcome> = turns.into_iter().flatten().map(|task| task.outcome).collect();
        self.spills.extend(outcomes.iter_mut().rev().map(|outcome| std::mem::take(&mut outcome.spills)));
        for outcome in &outcomes {
            code.tallies.iter().zip(&outcome.tallies).for_each(|(tally, &part)| tally.absorb(&mut self.globals, part));
            Tally::Max(GlobalId::STOPPED).absorb(&mut self.globals, outcome.stopped.into());
        }
        if (1..=self.program.limit.into()).contains(&births.into_inner()) {
            self.admit(code, &outcomes)
        } else {
            Ok(())
        }
    }

    /// Adds the newborn to the ends of their pools.
    fn admit(&mut self, code: &Code, outcomes: &[Outcome]) -> Result<(), MachineError> {
        let mut ends: HashMap<BufferId, usize> = HashMap::new();
        let counts = self.counts.clone();
        for (at, &(pool, column)) in code.born.iter().enumerate() {
            let end = ends.entry(column).or_insert(counts[pool.index()]);
            for words in outcomes.iter().filter_map(|outcome| outcome.born.get(at)) {
                self.reserve(pool, *end + words.len())?;
                self.buffers[column.index()][*end..][..words.len()].copy_from_slice(words);
                *end += words.len();
            }
            self.counts[pool.index()] = self.counts[pool.index()].max(*end);
        }
        Ok(())
    }

    fn reserve(&mut self, pool: PoolId, lanes: usize) -> Result<(), MachineError> {
        if lanes <= self.capacities[pool.index()] {
            return Ok(());
        }
        let capacity = (lanes + lanes / 4).next_multiple_of(TILE);
        let of_pool = |at: &usize| self.program.buffers[*at] == Buffer::Column(pool) && !self.buffers[*at].is_empty();
        let columns: Vec<usize> = (0..self.buffers.len()).filter(of_pool).collect();
        require_memory(4 * ((capacity - self.capacities[pool.index()]) * (columns.len() + 2) + capacity) as u64)?;
        for at in columns {
            let old = std::mem::replace(&mut self.buffers[at], Words::new(capacity, at)?);
            self.buffers[at][..old.len()].copy_from_slice(&old);
        }
        self.capacities[pool.index()] = capacity;
        Ok(())
    }

    /// Sorts any pool early whose particles have strayed so far that that has cost about as much as a sort.
    fn tidy(&mut self) -> Result<(), MachineError> {
        for pool in 0..self.counts.len() {
            if self.strays[pool] > self.counts[pool] / 2 {
                let began = self.times.is_some().then(Instant::now);
                self.sort(PoolId::at(pool), None)?;
                self.note_time("sort", began);
            }
        }
        Ok(())
    }

    fn sort(&mut self, id: PoolId, reach: Option<u32>) -> Result<(), MachineError> {
        self.strays[id.index()] = 0;
        let (pool, count) = (&self.program.pools[id.index()], &mut self.counts[id.index()]);
        let bins = Bins::new(&self.program.space, *count, reach, self.sorters[id.index()].clumping);
        *count = self.sorters[id.index()].sort(self.setting.level, &mut self.buffers, pool, *count, bins)?;
        Ok(())
    }
}

impl Machine for Cpu {
    fn run(&mut self, plan: Plan, steps: Range<u32>) -> Result<&[u32], MachineError> {
        self.threads.clone().install(|| self.run_plan(plan, steps))?;
        Ok(&self.globals)
    }

    fn read(&mut self, buffer: BufferId, visit: &mut dyn FnMut(&[u32])) -> Result<(), MachineError> {
        let words = &self.buffers[buffer.index()];
        visit(match self.program.buffers[buffer.index()] {
            Buffer::Column(pool) => &words[..self.counts[pool.index()]],
            _ => words,
        });
        Ok(())
    }

    fn resize(&mut self, pool: PoolId, lanes: usize) -> Result<(), MachineError> {
        self.reserve(pool, lanes)?;
        self.counts[pool.index()] = lanes;
        Ok(())
    }

    fn write(&mut self, buffer: BufferId, words: &[u32]) -> Result<(), MachineError> {
        self.allocate(&[buffer], 0)?;
        self.buffers[buffer.index()][..words.len()].copy_from_slice(words);
        if let Buffer::Grid(shape) = self.program.buffers[buffer.index()] {
            let memory = Shared::new(&mut self.buffers);
            (0..shape.height as usize).for_each(|y| self.setting.halo.fill(&memory, &[buffer], shape, y));
        }
        Ok(())
    }

    fn set_global(&mut self, global: GlobalId, value: u32) {
        self.globals[global.index()] = value;
    }

    fn profile(&mut self, on: bool) -> StageTimes {
        std::mem::replace(&mut self.times, on.then(StageTimes::default)).unwrap_or_default()
    }

    fn peak_bytes(&self) -> u64 {
        self.buffers.iter().map(Words::bytes).chain(self.sorters.iter().map(Sorter::bytes)).sum()
    }
}
