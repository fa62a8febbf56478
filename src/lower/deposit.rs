//! Deposits, as integer sums that come out the same in any order.
//!
//! An amount that is the same for every particle is counted, and multiplied out once per cell. Any other
//! is rounded to a quantum and summed in 64 bits. Where each particle picks a member of a family, the members' sums
//! take alternate rows of one grid, so that a deposit is one scatter however large the family is.

use std::collections::{BTreeMap, HashMap};

use super::imprint::Imprint;
use super::plan::Task;
use super::substrate::LayerId;
use super::sums::{Quantum, WIDE_TERM_BITS};
use super::value::Value;
use super::{Lowered, Lowering};
use crate::diagnostic::{Problem, Span};
use crate::ir::graph::{B, F, I, Val};
use crate::ir::op::intrinsic;
use crate::ir::word::{Float, Int};
use crate::ir::{Buffer, BufferId, Effect, Loop, Merge, Node, NodeId, PoolId, Shape, Tally, Varies};

/// So many rules may share a grid of counts before a count could pass 2^31.
const RULES_PER_COUNT: usize = 4;
/// The most rounds in all the loops of a kernel. Software adapters cut them short after 65,535.
const MAX_ROUNDS: u32 = 60_000;
/// The most words and rows in a family's shared grid, which every adapter can bind and dispatch.
const MAX_SHARED: (usize, usize) = (1 << 25, 1 << 16);
/// A shared grid is slower to read, so it pays only with a deposit for every so many cells.
const CELLS_PER_HIT: u64 = 2;

/// One rule's deposit into one component of a substrate.
pub struct Deposit<'g> {
    pub pool: PoolId,
    /// That component of each member that it may reach.
    pub grids: Vec<BufferId>,
    /// Whether the particle makes it.
    pub active: B<'g>,
    /// How many cells it reaches, if `index` and `amount` go by the round of a loop.
    pub rounds: Option<I<'g>>,
    /// From [`Lowering::landing_index`], or `NOWHERE`.
    pub index: I<'g>,
    pub amount: F<'g>,
    /// The largest of the particle's amounts, or something larger.
    pub peak: F<'g>,
    pub span: Span,
}

/// What was deposited into one grid, as expressions over cells.
#[derive(Default)]
struct Landed<'g> {
    /// Hits, each with its amount.
    counted: Vec<(I<'g>, F<'g>)>,
    /// The two halves of a sum, and the worth of its unit.
    summed: Vec<([I<'g>; 2], F<'g>)>,
    /// The rule to blame, if the total could overflow.
    large: Option<Span>,
}

#[derive(Default)]
pub struct Deposits<'g> {
    pub made: Vec<Deposit<'g>>,
    landed: HashMap<BufferId, Landed<'g>>,
    /// The most rounds that each pool's deposits take.
    rounds: HashMap<PoolId, u32>,
    /// The column that carries a value from a pool's rules to the task after them.
    set_aside: HashMap<(PoolId, NodeId), BufferId>,
}

impl<'g> Lowering<'g> {
    /// Whether about `hits` deposits a step into a choice of `layers` should share one grid.
    pub fn lands_together(&self, layers: &[LayerId], hits: u64) -> bool {
        let (shape, ty) = (self.world.shape(), |layer: &LayerId| self.layers[layer.0].stored.ty());
        layers.iter().all(|layer| ty(layer) == ty(&layers[0]))
            && hits * CELLS_PER_HIT >= shape.cells() as u64
            && shape.words() * layers.len() <= MAX_SHARED.0
            && shape.height as usize * layers.len() <= MAX_SHARED.1
    }

    /// Where the cell that holds `point` is, for one of `members` that share a grid.
    pub fn landing_index(&self, point: &[I<'g>], member: I<'g>, members: usize) -> I<'g> {
        let (shift, stride) = (self.world.cell_shift(), self.world.shape().stride);
        intrinsic::cell(point[0], point[1], member.like(shift), member.like(stride * members as u32)) + member * stride
    }

    /// Refuses an imprint that would take the particles of `pool` past the rounds that a kernel may run.
    pub fn allow_rounds(&mut self, pool: PoolId, imprint: &Imprint<'g>, span: Span) -> Lowered<()> {
        let taken = self.deposits.rounds.entry(pool).or_default();
        let rounds = *taken + imprint.rounds.map_or(0, |_| imprint.most_cells);
        if rounds > MAX_ROUNDS {
            let message = format!("with this deposit, discs and stamps reach {rounds} cells for each particle");
            return Err(self.fail(Problem::error(span, message).help(format!("the limit is {MAX_ROUNDS}"))));
        }
        *taken = rounds;
        Ok(())
    }

    /// Adds the deposits that rules made to `act`, which has a task for each pool, and returns what must follow that.
    pub fn land_deposits(&mut self, act: &mut [Task]) -> Vec<Task> {
        let mut by_grids: BTreeMap<Vec<BufferId>, Vec<Deposit>> = BTreeMap::new();
        for deposit in std::mem::take(&mut self.deposits.made) {
            by_grids.entry(deposit.grids.clone()).or_default().push(deposit);
        }
        let mut after: Vec<Task> = act.iter().map(|task| Task::new("deposit", task.domain, Vec::new())).collect();
        for (grids, deposits) in by_grids {
            let large = deposits.iter().find(|it| it.peak.bounds().size() > 1e20).map(|it| it.span);
            let (even, uneven): (Vec<_>, Vec<_>) =
                deposits.into_iter().partition(|it| it.rounds.is_none() && it.amount.0.varies() <= Varies::ByStep);
            let cells = self.world.shape();
            let shape = Shape { height: cells.height * grids.len() as u32, ..cells };
            let counted = self.count_hits(&even, shape, act);
            let summed = (!uneven.is_empty()).then(|| self.sum_amounts(&uneven, shape, act, &mut after));
            for (&grid, member) in grids.iter().zip(0..) {
                let (graph, members) = (self.graph, grids.len() as u32);
                let [x, y] = [0, 1].map(|axis| Int(graph.add(Node::Lane(axis))));
                let index = (y * (members * cells.stride) + x + member * cells.stride).0.id;
                let read = |buffer| {
                    Int(graph.add(if members == 1 { Node::Load(buffer) } else { Node::Gather { buffer, index } }))
                };
                let landed = self.deposits.landed.entry(grid).or_default();
                landed.counted.extend(counted.iter().map(|&(hits, amount)| (read(hits), amount)));
                landed.summed.extend(summed.map(|(halves, unit)| (halves.map(read), unit)));
                landed.large = landed.large.or(large);
            }
        }
        after
    }

    fn count_hits(&mut self, deposits: &[Deposit<'g>], shape: Shape, act: &mut [Task]) -> Vec<(BufferId, F<'g>)> {
        let mut counts: Vec<(BufferId, F, usize)> = Vec::new();
        for deposit in deposits {
            let shared =
                counts.iter().position(|&(_, amount, rules)| amount == deposit.amount && rules < RULES_PER_COUNT);
            let slot = shared.unwrap_or_else(|| {
                counts.push((self.storage.accumulator(shape), deposit.amount, 0));
                counts.len() - 1
            });
            counts[slot].2 += 1;
            let (buffer, index, amount) = (counts[slot].0, deposit.index.0.id, self.graph.literal(1).id);
            act[deposit.pool.index()].effects.push(Effect::Scatter { buffer, merge: Merge::Add, index, amount });
        }
        counts.into_iter().map(|(hits, amount, _)| (hits, finite_or_zero(amount))).collect()
    }

    fn sum_amounts(
        &mut self,
        deposits: &[Deposit<'g>],
        shape: Shape,
        act: &mut [Task],
        after: &mut [Task],
    ) -> ([BufferId; 2], F<'g>) {
        let sum = [(); 2].map(|()| self.storage.accumulator(shape));
        let peaks = deposits.iter().map(|it| it.peak);
        let foreseen = if peaks.clone().all(|peak| peak.0.varies() <= Varies::ByStep) {
            peaks.map(|peak| finite_or_zero(peak).abs()).reduce(F::max).map(|it| Quantum::below(it, WIDE_TERM_BITS))
        } else {
            Quantum::from_bounds(peaks, WIDE_TERM_BITS)
        };
        if let Some(quantum) = foreseen {
            deposits.iter().for_each(|it| scatter(it, sum, &quantum, &mut act[it.pool.index()], |value| value));
            return (sum, quantum.unit);
        }
        // With no useful bound, the rules set their amounts aside, and the largest fixes the quantum.
        let (graph, largest) = (self.graph, self.storage.global(0));
        let quantum = Quantum::below(Float(graph.add(Node::Global(largest))), WIDE_TERM_BITS);
        for deposit in deposits {
            let rules = &mut act[deposit.pool.index()];
            let value = deposit.active.select(deposit.peak.abs(), 0.0).0.id;
            rules.effects.push(Effect::Reduce { into: Tally::Max(largest), value });
            let mut kept = self.set_aside(deposit, rules);
            scatter(deposit, sum, &quantum, &mut after[deposit.pool.index()], |value| {
                graph.rewritten(value, &mut kept)
            });
        }
        (sum, quantum.unit)
    }

    /// Has `rules` store what `deposit` takes from its particle, and returns what then stands for each such node.
    fn set_aside(&mut self, deposit: &Deposit<'g>, rules: &mut Task) -> HashMap<NodeId, NodeId> {
        let (graph, rounds) = (self.graph, deposit.rounds.map(|rounds| rounds.0.id));
        let roots = [deposit.index.0.id, deposit.amount.0.id].into_iter().chain(rounds);
        let steady = |value: Val| value.varies() < Varies::ByRound;
        let kept = |value: NodeId| {
            if graph.get(value).varies() < Varies::ByLane && Some(value) != rounds {
                return (value, value);
            }
            let buffer = *self.deposits.set_aside.entry((deposit.pool, value)).or_insert_with(|| {
                let buffer = self.storage.buffer(Buffer::Column(deposit.pool));
                rules.effects.push(Effect::Store { buffer, value });
                // The next task runs over the newborn too, who have no rounds and no amount.
                for births in rules.loops.iter_mut().filter(|it| it.bears == Some(deposit.pool)) {
                    births.effects.push(Effect::Store { buffer, value: graph.literal(0).id });
                }
                buffer
            });
            (value, graph.add(Node::Load(buffer)).id)
        };
        graph.reachable(roots, steady).into_iter().filter(|&id| steady(graph.get(id))).map(kept).collect()
    }

    /// A layer's stored value, less what was taken in this step and plus what was deposited.
    pub fn with_deposits(&mut self, id: LayerId) -> Value<'g> {
        let mut grids = self.layers[id.0].grids.clone().into_iter();
        let stored = &self.layers[id.0].stored;
        let left = self.contests.leavings.get(&id).map(|&grid| stored.holding(|_| self.graph.add(Node::Load(grid))));
        left.unwrap_or(stored.clone()).map(|stored| {
            let Some(landed) = grids.next().and_then(|grid| self.deposits.landed.remove(&grid)) else { return stored };
            let counted =
                landed.counted.iter().fold(stored, |sum, &(hits, amount)| intrinsic::add_hits(sum, hits, amount));
            let total = landed
                .summed
                .iter()
                .fold(counted, |sum, &([low, high], unit)| intrinsic::wide_to_float(low, high).mul_add(unit, sum));
            if let Some(span) = landed.large {
                let checked = self.require_finite(&[total], span);
                self.carry_on(checked);
            }
            total
        })
    }
}

/// An amount that no particle deposited may be anything, and none of it must still be zero.
pub fn finite_or_zero(amount: F<'_>) -> F<'_> {
    intrinsic::not_finite(amount).select(amount.like(0.0), amount)
}

/// Has `task` add `deposit` to a sum. `there` gives what stands for each of its values in that task.
fn scatter<'g>(
    deposit: &Deposit<'g>,
    [low, high]: [BufferId; 2],
    quantum: &Quantum<'g>,
    task: &mut Task,
    mut there: impl FnMut(Val<'g>) -> Val<'g>,
) {
    let amount = intrinsic::quantize(Float(there(deposit.amount.0)), quantum.scale).0.id;
    let effect = Effect::Scatter { buffer: low, merge: Merge::AddWide(high), index: there(deposit.index.0).id, amount };
    let Some(times) = deposit.rounds.map(|rounds| there(rounds.0).id) else { return task.effects.push(effect) };
    // The components of a colour, say, share the work of finding each cell.
    match task.loops.iter_mut().find(|it| it.bears.is_none() && it.times == times) {
        Some(shared) => shared.effects.push(effect),
        None => task.loops.push(Loop { times, bears: None, effects: vec![effect] }),
    }
}
