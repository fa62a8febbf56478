//! The IR evaluated in the plainest way, one lane at a time. The back ends are tested against it.

use std::ops::Range;
use std::sync::Arc;

use crate::ir::machine::{Cursor, Machine, MachineError, StageTimes};
use crate::ir::recurrence::{MAX_TURNS, Recurrence, SLOTS};
use crate::ir::search::{Fold, FoldKind, PairPart, separation, square, twin_offset};
use crate::ir::word::{Float, Int};
use crate::ir::{Action, Buffer, BufferId, DEAD, Domain, Effect, GlobalId, Kernel, Node, Plan, PoolId, Program, Shape};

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

    /// The state without the grids that a kernel leaves alone, of which a picture has many.
    fn copy_for(&self, kernel: &Kernel) -> Self {
        let (touched, Self { program, buffers, globals, counts }) = (kernel.buffers(), self);
        let copy = |(at, words): (usize, &Vec<u32>)| match program.buffers[at] {
            Buffer::Grid(_) if !touched.contains(&BufferId::at(at)) => Vec::new(),
            _ => words.clone(),
        };
        let buffers = buffers.iter().enumerate().map(copy).collect();
        Self { program: program.clone(), buffers, globals: globals.clone(), counts: counts.clone() }
    }

    fn run_kernel(&mut self, kernel: &Kernel) {
        let (width, height, stride) = match kernel.domain {
            Domain::Once => (1, 1, 1),
            Domain::Particles(pool) => (self.counts[pool.index()] as u32, 1, 0),
            Domain::Grid(shape) => (shape.width, shape.height, shape.stride),
        };
        // Reading from a copy is what "as it was when the kernel began" means.
        let (before, shape) = (self.copy_for(kernel), Shape { width, height, stride });
        let lanes = || {
            let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
            places.map(|(x, y)| Lane { state: &before, kernel, shape, x, y, round: 0, neighbour: None })
        };
        let litters = || kernel.loops.iter().filter(|repeat| repeat.bears.is_some());
        let born = |lane: Lane| litters().map(|it| u64::from(lane.evaluate()[it.times.index()])).sum::<u64>();
        let may_bear = lanes().map(born).sum::<u64>() <= self.program.limit.into();
        for mut lane in lanes() {
            let values = lane.evaluate();
            kernel.effects.iter().for_each(|effect| self.apply(effect, lane.index(), &values));
            for repeat in kernel.loops.iter().filter(|repeat| may_bear || repeat.bears.is_none()) {
                for round in 0..values[repeat.times.index()] {
                    lane.round = round;
                    let (values, target) = (lane.evaluate(), repeat.bears.map_or(lane.index(), |pool| self.bear(pool)));
                    repeat.effects.iter().for_each(|effect| self.apply(effect, target, &values));
                }
            }
        }
    }

    /// Adds a lane to a pool, and returns it.
    fn bear(&mut self, pool: PoolId) -> usize {
        let lane = self.counts[pool.index()];
        self.set_count(pool, lane + 1);
        lane
    }

    fn set_count(&mut self, pool: PoolId, lanes: usize) {
        self.counts[pool.index()] = lanes;
        let columns = self.buffers.iter_mut().zip(&self.program.buffers).filter(|it| *it.1 == Buffer::Column(pool));
        columns.for_each(|(words, _)| words.resize(words.len().max(lanes), 0));
    }

    fn apply(&mut self, effect: &Effect, lane: usize, values: &[u32]) {
        match *effect {
            Effect::Store { buffer, value } => self.buffers[buffer.index()][lane] = values[value.index()],
            Effect::Scatter { buffer: low, merge, index, amount } => {
                let index = values[index.index()] as usize;
                let Some(&before) = self.buffers[low.index()].get(index) else { return };
                let [sum, carry] = merge.apply(before, values[amount.index()]);
                self.buffers[low.index()][index] = sum;
                if let Some(high) = merge.high() {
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

/// One lane of a kernel, in some round of a loop or looking at some neighbour.
#[derive(Clone, Copy)]
struct Lane<'a> {
    state: &'a Oracle,
    kernel: &'a Kernel,
    shape: Shape,
    x: u32,
    y: u32,
    round: u32,
    /// Its lane, and the offset to it.
    neighbour: Option<(usize, &'a [Float<u32>])>,
}

impl Lane<'_> {
    fn index(&self) -> usize {
        (self.y * self.shape.stride + self.x) as usize
    }

    fn evaluate(&self) -> Vec<u32> {
        let mut values = Vec::new();
        self.kernel.evaluate(&mut values, |node, values| self.read(node, values));
        values
    }

    fn read(&self, node: &Node, values: &[u32]) -> u32 {
        let buffers = &self.state.buffers;
        match (*node, self.neighbour) {
            (Node::Global(global), _) => self.state.globals[global.index()],
            (Node::Lane(axis), _) => [self.x, self.y][usize::from(axis)],
            (Node::Load(buffer), _) => buffers[buffer.index()][self.index()],
            (Node::Tap { grid, dx, dy, outside }, _) => {
                let column = outside.resolve(i64::from(self.x) + i64::from(dx), self.shape.width);
                let row = outside.resolve(i64::from(self.y) + i64::from(dy), self.shape.height);
                row.zip(column)
                    .map_or(0, |(row, column)| buffers[grid.index()][row * self.shape.stride as usize + column])
            }
            (Node::Gather { buffer, index } | Node::Lookup { table: buffer, index }, _) => {
                let words = &buffers[buffer.index()];
                words[(values[index.index()] as usize).min(words.len() - 1)]
            }
            (Node::Round, _) => self.round,
            (Node::Pair { part: PairPart::Offset(axis), .. }, Some((_, offset))) => offset[usize::from(axis)].0,
            (Node::Pair { part: PairPart::Lane, .. }, Some((other, _))) => other as u32,
            (Node::Other { column, .. }, Some((other, _))) => buffers[column.index()].get(other).copied().unwrap_or(0),
            (Node::Fold(fold), None) => self.fold(fold, values),
            (Node::Ended { of, slot }, _) => self.iterate(of, values)[usize::from(slot)],
            _ => 0,
        }
    }

    /// Works the whole kernel out again for each turn.
    fn iterate(&self, of: Recurrence, values: &[u32]) -> [u32; SLOTS] {
        let (mut slots, mut again) = (std::array::from_fn(|slot| values[of.inputs[slot].index()]), Vec::new());
        for _ in 0..MAX_TURNS {
            self.kernel.evaluate(&mut again, |node, so_far| match *node {
                Node::Carried(slot) => slots[usize::from(slot)],
                Node::Fold(_) | Node::Ended { .. } => values.get(so_far.len()).copied().unwrap_or(0),
                _ => self.read(node, so_far),
            });
            slots = std::array::from_fn(|slot| again[of.inputs[SLOTS + slot].index()]);
            if again[of.again().index()] == 0 {
                return slots;
            }
        }
        unreachable!("lowering bounds the turns")
    }

    /// Tries every particle of the pool, and works the whole kernel out again for each that is in range.
    fn fold(&self, fold: Fold, values: &[u32]) -> u32 {
        let Node::Search(search) = self.kernel.nodes[fold.search().index()] else { return 0 };
        let (program, [_, limit, identity, point @ ..]) =
            (&self.state.program, search.inputs.map(|id| values[id.index()]));
        let (pool, buffers) = (&program.pools[search.pool.index()], &self.state.buffers);
        let (mut sum, mut best, mut again, mut offset) = (0, ([0; 2], 0), Vec::new(), Vec::new());
        for other in
            (0..self.state.counts[search.pool.index()]).filter(|&it| !search.among_itself || it != self.index())
        {
            offset.clear();
            offset.extend(pool.position.iter().zip(&program.space.extent).zip(point).map(
                |((column, &extent), from)| {
                    let to = Int(buffers[column.index()][other]);
                    if program.space.wraps { separation(Int(from), to, Int(extent)) } else { to - from }.to_float()
                },
            ));
            if square(&offset).get() <= f32::from_bits(limit) {
                if square(&offset).get() == 0.0 {
                    offset = twin_offset(Int(identity), Int(buffers[pool.identity.index()][other]), offset.len());
                }
                let pair = Lane { neighbour: Some((other, &offset)), ..*self };
                self.kernel.evaluate(&mut again, |node, so_far| match node {
                    Node::Fold(_) | Node::Ended { .. } => values.get(so_far.len()).copied().unwrap_or(0),
                    _ => pair.read(node, so_far),
                });
                let terms = fold.terms().map(|term| again[term.index()]);
                sum += i64::from(terms[0] as i32);
                best = if terms > best.0 { (terms, other as u32) } else { best };
            }
        }
        let words = if fold.kind == FoldKind::Sum {
            [sum as u32, (sum >> 32) as u32, 0]
        } else {
            [best.0[0], best.0[1], best.1]
        };
        words[usize::from(fold.part)]
    }
}

impl Machine for Oracle {
    fn run(&mut self, plan: Plan, steps: Range<u32>) -> Result<&[u32], MachineError> {
        let program = self.program.clone();
        let mut cursor = Cursor::new(program.plan(plan), steps);
        while let Some(pass) = cursor.next() {
            match pass.action {
                Action::Run(ref kernel)
                    if kernel.domain == Domain::Once && self.globals[GlobalId::STOPPED.index()] != 0 =>
                {
                    break;
                }
                Action::Run(ref kernel) => self.run_kernel(kernel),
                Action::Swap(a, b) => self.buffers.swap(a.index(), b.index()),
                Action::Sort { pool, .. } => self.sort(pool),
                Action::Again { unsettled, back } if std::mem::take(&mut self.globals[unsettled.index()]) != 0 => {
                    cursor.go_back(back)
                }
                Action::Again { .. } => {}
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

    fn resize(&mut self, pool: PoolId, lanes: usize) -> Result<(), MachineError> {
        self.set_count(pool, lanes);
        Ok(())
    }

    fn write(&mut self, buffer: BufferId, words: &[u32]) -> Result<(), MachineError> {
        self.buffers[buffer.index()][..words.len()].copy_from_slice(words);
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
