//! Deposits, as integer sums that come out the same in any order.
//!
//! An amount that is the same for every particle is counted, and multiplied out once per cell. Any other
//! is rounded to a quantum and summed in 64 bits.

use std::collections::{BTreeMap, HashMap};

use super::Lowering;
use super::plan::Task;
use super::substrate::LayerId;
use super::sums::{Quantum, WIDE_TERM_BITS};
use super::value::Value;
use crate::diagnostic::Span;
use crate::ir::graph::{F, I};
use crate::ir::op::intrinsic;
use crate::ir::word::{Float, Int};
use crate::ir::{Buffer, BufferId, Domain, Effect, NOWHERE, Node, PoolId, Tally, Varies};

/// So many rules may share a grid of counts before a count could pass 2^31.
const RULES_PER_COUNT: usize = 4;

/// One rule's deposit into one grid.
pub struct Deposit<'g> {
    pub pool: PoolId,
    pub grid: BufferId,
    /// The cell, or `NOWHERE`.
    pub index: I<'g>,
    pub amount: F<'g>,
    pub span: Span,
}

/// What was deposited into one grid.
struct Landed<'g> {
    /// Grids of hits, each with its amount.
    counted: Vec<(BufferId, F<'g>)>,
    /// The two halves of a sum, and the worth of its unit.
    summed: Option<([BufferId; 2], F<'g>)>,
    /// The rule to blame, if the total could overflow.
    large: Option<Span>,
}

#[derive(Default)]
pub struct Deposits<'g> {
    pub made: Vec<Deposit<'g>>,
    landed: HashMap<BufferId, Landed<'g>>,
}

impl<'g> Lowering<'g> {
    /// Turns the deposits that rules made into the tasks of two phases: beside those rules, and after them.
    pub fn land_deposits(&mut self) -> [Vec<Task>; 2] {
        let mut by_grid: BTreeMap<BufferId, Vec<Deposit>> = BTreeMap::new();
        std::mem::take(&mut self.deposits.made).into_iter().for_each(|it| by_grid.entry(it.grid).or_default().push(it));
        let mut phases = [Vec::new(), Vec::new()];
        for (grid, deposits) in by_grid {
            let large = deposits.iter().find(|it| it.amount.bounds().size() > 1e20).map(|it| it.span);
            let (even, uneven): (Vec<_>, Vec<_>) =
                deposits.into_iter().partition(|it| it.amount.0.varies() <= Varies::ByStep);
            let counted = self.count_hits(&even, &mut phases[0]);
            let summed = (!uneven.is_empty()).then(|| self.sum_amounts(&uneven, &mut phases));
            self.deposits.landed.insert(grid, Landed { counted, summed, large });
        }
        phases
    }

    fn count_hits(&mut self, deposits: &[Deposit<'g>], tasks: &mut Vec<Task>) -> Vec<(BufferId, F<'g>)> {
        let mut counts: Vec<(BufferId, F, usize)> = Vec::new();
        for deposit in deposits {
            let shared =
                counts.iter().position(|&(_, amount, rules)| amount == deposit.amount && rules < RULES_PER_COUNT);
            let slot = shared.unwrap_or_else(|| {
                counts.push((self.storage.accumulator(self.world.shape()), deposit.amount, 0));
                counts.len() - 1
            });
            counts[slot].2 += 1;
            let (low, index, amount) = (counts[slot].0, deposit.index.0.id, self.graph.literal(1).id);
            let scatter = Effect::Scatter { low, high: None, index, amount };
            tasks.push(Task::new("act", Domain::Particles(deposit.pool), vec![scatter]));
        }
        // An amount that no particle deposited may be anything, and zero hits of it must still be zero.
        counts.into_iter().map(|(hits, it, _)| (hits, intrinsic::not_finite(it).select(it.like(0.0), it))).collect()
    }

    fn sum_amounts(&mut self, deposits: &[Deposit<'g>], phases: &mut [Vec<Task>; 2]) -> ([BufferId; 2], F<'g>) {
        let [low, high] = [(); 2].map(|()| self.storage.accumulator(self.world.shape()));
        let scatter = |index: I<'g>, amount: F<'g>, quantum: &Quantum<'g>| Effect::Scatter {
            low,
            high: Some(high),
            index: index.0.id,
            amount: intrinsic::quantize(amount, quantum.scale).0.id,
        };
        if let Some(quantum) = Quantum::from_bounds(deposits.iter().map(|it| it.amount), WIDE_TERM_BITS) {
            let task = |it: &Deposit<'g>| {
                Task::new("act", Domain::Particles(it.pool), vec![scatter(it.index, it.amount, &quantum)])
            };
            phases[0].extend(deposits.iter().map(task));
            return ([low, high], quantum.unit);
        }
        // With no useful bound, the rules set their amounts aside, and the largest fixes the quantum.
        let largest = self.storage.global(0);
        let quantum = Quantum::below(Float(self.graph.add(Node::Global(largest))), WIDE_TERM_BITS);
        for deposit in deposits {
            let [cells, amounts] = [(); 2].map(|()| self.storage.buffer(Buffer::Column(deposit.pool)));
            let amount = deposit.index.equals(NOWHERE).select(deposit.amount.like(0.0), deposit.amount);
            let aside = vec![
                Effect::Store { buffer: cells, value: deposit.index.0.id },
                Effect::Store { buffer: amounts, value: amount.0.id },
                Effect::Reduce { into: Tally::Max(largest), value: amount.abs().0.id },
            ];
            let [cell, amount] = [cells, amounts].map(|column| self.graph.add(Node::Load(column)));
            let particles = Domain::Particles(deposit.pool);
            phases[0].push(Task::new("act", particles, aside));
            phases[1].push(Task::new("deposit", particles, vec![scatter(Int(cell), Float(amount), &quantum)]));
        }
        ([low, high], quantum.unit)
    }

    /// A layer's stored value plus what was deposited in this step.
    pub fn with_deposits(&mut self, id: LayerId) -> Value<'g> {
        let mut grids = self.layers[id.0].grids.clone().into_iter();
        self.layers[id.0].stored.clone().map(|stored| {
            let Some(landed) = grids.next().and_then(|grid| self.deposits.landed.remove(&grid)) else { return stored };
            let load = |buffer: BufferId| Int(self.graph.add(Node::Load(buffer)));
            let counted =
                landed.counted.iter().fold(stored, |sum, &(hits, amount)| intrinsic::add_hits(sum, load(hits), amount));
            let total = landed.summed.map_or(counted, |([low, high], unit)| {
                intrinsic::wide_to_float(load(low), load(high)).mul_add(unit, counted)
            });
            if let Some(span) = landed.large {
                let checked = self.require_finite(&[total], span);
                self.carry_on(checked);
            }
            total
        })
    }
}
