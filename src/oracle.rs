//! The IR evaluated in the plainest way, one lane at a time. The back ends are tested against it.

use std::ops::Range;
use std::sync::Arc;

use crate::ir::machine::{Machine, MachineError, StageTimes};
use crate::ir::{
    Action, Buffer, BufferId, DEAD, Domain, Effect, GlobalId, Kernel, Node, Plan, PoolId, Program, add_wide,
};

pub struct Oracle {
    program: Arc<Program>,
    buffers: Vec<Vec<u32>>,
    globals: Vec<u32>,
    counts: Vec<usize>,
}

impl Oracle {
    pub fn new(program: Arc<Program>) -> Self {
        let counts: Vec<usize> = program.pools.iter().map(|pool| pool.count as usize).collect();
        let mut buffers = vec![Vec::new(); program.buffers.len()];
        for id in program.buffers_of(&Plan::ALL) {
            buffers[id.index()] = match &program.buffers[id.index()] {
                Buffer::Table(words) => words.clone(),
                _ => vec![0; program.words(id, |pool| counts[pool.index()])],
            };
        }
        Self { globals: program.globals.clone(), program, buffers, counts }
    }

    fn run_kernel(&mut self, kernel: &Kernel) {
        let (width, height, stride) = match kernel.domain {
            Domain::Once => (1, 1, 1),
            Domain::Particles(pool) => (self.counts[pool.index()] as u32, 1, 0),
            Domain::Grid(shape) => (shape.width, shape.height, shape.stride as usize),
        };
        // Reading from a copy is what "as it was when the kernel began" means.
        let (buffers, globals) = (self.buffers.clone(), self.globals.clone());
        let (mut values, mut in_loop) = (Vec::new(), Vec::new());
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let lane = y as usize * stride + x as usize;
            let read = |node: &Node, values: &[u32], round: u32| match *node {
                Node::Global(global) => globals[global.index()],
                Node::Lane(axis) => [x, y][usize::from(axis)],
                Node::Load(buffer) => buffers[buffer.index()][lane],
                Node::Tap { grid, dx, dy, outside } => {
                    let column = outside.resolve(i64::from(x) + i64::from(dx), width);
                    let row = outside.resolve(i64::from(y) + i64::from(dy), height);
                    row.zip(column).map_or(0, |(row, column)| buffers[grid.index()][row * stride + column])
                }
                Node::Gather { buffer, index } | Node::Lookup { table: buffer, index } => {
                    let words = &buffers[buffer.index()];
                    words[(values[index.index()] as usize).min(words.len() - 1)]
                }
                Node::Round => round,
                Node::Literal(_) | Node::Tuned(_) | Node::Apply { .. } => unreachable!("the kernel works these out"),
            };
            kernel.evaluate(&mut values, |node, values| read(node, values, 0));
            kernel.effects.iter().for_each(|effect| self.apply(effect, lane, &values));
            for repeat in &kernel.loops {
                for round in 0..values[repeat.times.index()] {
                    kernel.evaluate(&mut in_loop, |node, values| read(node, values, round));
                    repeat.effects.iter().for_each(|effect| self.apply(effect, lane, &in_loop));
                }
            }
        }
    }

    fn apply(&mut self, effect: &Effect, lane: usize, values: &[u32]) {
        match *effect {
            Effect::Store { buffer, value } => self.buffers[buffer.index()][lane] = values[value.index()],
            Effect::Scatter { low, high, index, amount } => {
                let index = values[index.index()] as usize;
                let Some(&before) = self.buffers[low.index()].get(index) else { return };
                let [sum, carry] = add_wide([before, 0], i64::from(values[amount.index()] as i32));
                self.buffers[low.index()][index] = sum;
                if let Some(high) = high {
                    let word = &mut self.buffers[high.index()][index];
                    *word = word.wrapping_add(carry);
                }
            }
            _ => effect.apply_to_globals(values, &mut self.globals),
        }
    }

    /// Reverses the order instead of improving it, which exposes any result that depends on it.
    fn sort(&mut self, id: PoolId) {
        let pool = &self.program.pools[id.index()];
        let alive = |lane: &usize| pool.mortal.is_none_or(|tags| self.buffers[tags.index()][*lane] != DEAD);
        let order: Vec<usize> = (0..self.counts[id.index()]).rev().filter(alive).collect();
        for column in &pool.columns {
            let words = &mut self.buffers[column.index()];
            let sorted: Vec<u32> = order.iter().map(|&lane| words[lane]).collect();
            words[..sorted.len()].copy_from_slice(&sorted);
        }
        self.counts[id.index()] = order.len();
    }
}

impl Machine for Oracle {
    fn run(&mut self, plan: Plan, steps: Range<u32>) -> Result<&[u32], MachineError> {
        let program = self.program.clone();
        for pass in steps.flat_map(|step| program.plan(plan).iter().filter(move |pass| pass.is_due(step))) {
            match &pass.action {
                Action::Run(kernel)
                    if kernel.domain == Domain::Once && self.globals[GlobalId::STOPPED.index()] != 0 =>
                {
                    break;
                }
                Action::Run(kernel) => self.run_kernel(kernel),
                Action::Swap(a, b) => self.buffers.swap(a.index(), b.index()),
                Action::Sort(pool) => self.sort(*pool),
            }
        }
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

    fn set_global(&mut self, global: GlobalId, value: u32) {
        self.globals[global.index()] = value;
    }

    fn profile(&mut self, _: bool) -> StageTimes {
        StageTimes::default()
    }

    fn peak_bytes(&self) -> u64 {
        self.buffers.iter().map(|words| 4 * words.len() as u64).sum()
    }
}
