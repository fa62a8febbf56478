//! `take`: those who eat from a cell share it in proportion to their demands.

use crate::ir::bounds::Bounds;
use crate::ir::graph::{B, F, I};
use crate::ir::op::intrinsic;
use crate::ir::word::{Float, Int};
use crate::ir::{Buffer, Domain, Effect, Merge, NOWHERE, Node, PoolId, Varies};
use crate::lower::plan::{Resource, Task};
use crate::lower::substrate::LayerId;
use crate::lower::sums::{Quantum, WIDE_TERM_BITS};
use crate::lower::{Failed, Lowered, Lowering};

/// What one rule asks of one layer.
#[derive(Clone)]
pub struct Demand<'g> {
    layer: LayerId,
    round: u32,
    pool: PoolId,
    /// `NOWHERE` in lanes that ask nothing.
    cell: I<'g>,
    amount: F<'g>,
}

impl<'g> Lowering<'g> {
    /// What the particle in scope gets of `amount`, from whichever of `layers` it has chosen.
    pub fn take(&mut self, layers: &[(LayerId, B<'g>)], amount: F<'g>) -> Lowered<F<'g>> {
        let own_cell = |cx: &Self| cx.scope.particle.as_ref().map(|it| cx.world.cell_index(&it.position)).ok_or(Failed);
        let (asked, pool) = (own_cell(self)?, self.species[self.scope.particle.as_ref().ok_or(Failed)?.species.0].pool);
        let wants: Vec<B> = layers.iter().map(|(_, chosen)| self.scope.active() & *chosen).collect();
        let round = 1 + self.latest_round(&wants.iter().map(|it| it.0).chain([asked.0, amount.0]).collect::<Vec<_>>());
        self.keep_particle();
        let (index, mut got) = (own_cell(self)?, self.graph.float(0.0));
        for (&(layer, _), wants) in layers.iter().zip(wants) {
            self.scope.demands.push(Demand { layer, round, pool, cell: wants.select(asked, NOWHERE), amount });
            let grid = Buffer::Grid(self.world.shape());
            let buffer = *self.contests.shares.entry((layer, round)).or_insert_with(|| self.storage.buffer(grid));
            self.contests.rounds.insert(buffer, round);
            let share = Float(self.graph.gather(buffer, index)).assume(Bounds::between(0.0, 1.0));
            got = wants.select(share * amount, got);
        }
        Ok(got)
    }

    /// Works out the shares of every round, once all demands are known. Returns the work of keeping what is left.
    pub fn share_out(&mut self) -> Task {
        let (demands, mut effects) = (std::mem::take(&mut self.contests.demands), Vec::new());
        for layer in (0..self.layers.len()).map(LayerId).filter(|&layer| demands.iter().any(|it| it.layer == layer)) {
            let mut left = Float(self.layers[layer.0].stored.words()[0]);
            for ((_, round), buffer) in self.contests.shares.clone().into_iter().filter(|it| it.0.0 == layer) {
                let asked: Vec<&Demand> = demands.iter().filter(|it| (it.layer, it.round) == (layer, round)).collect();
                let (total, there) = (self.total_demand(&asked), left.max(0.0));
                let share = total.le(there).select(there.like(1.0), there / total);
                let store = vec![Effect::Store { buffer, value: share.0.id }];
                self.storage.produce(&[Resource::Buffer(buffer)], Task::new("", self.cells(), store));
                left = left - total.min(there);
            }
            let buffer = self.storage.buffer(Buffer::Grid(self.world.shape()));
            self.contests.leavings.insert(layer, buffer);
            effects.push(Effect::Store { buffer, value: left.0.id });
        }
        Task::new("act", self.cells(), effects)
    }

    /// The sum of `demands` in each cell, or a hair more.
    fn total_demand(&mut self, demands: &[&Demand<'g>]) -> F<'g> {
        let (graph, shape) = (self.graph, self.world.shape());
        let load = |buffer| Int(graph.add(Node::Load(buffer)));
        let sources = |word: &dyn Fn(&Demand<'g>) -> I<'g>| -> Vec<_> {
            demands.iter().map(|it| (Domain::Particles(it.pool), it.cell, word(it))).collect()
        };
        let low = self.storage.accumulator(shape);
        let amount = demands.first().map_or(graph.float(0.0), |first| first.amount);
        if amount.0.varies() <= Varies::ByStep && demands.iter().all(|it| it.amount == amount) {
            self.storage.scatter(low, Merge::Add, &sources(&|_| graph.int(1)));
            return load(low).equals(0).select(amount.like(0.0), load(low).to_float() * amount);
        }
        // Each cell has its own quantum, so that a glutton in one does not coarsen the sums of the others.
        let [high, largest] = [(); 2].map(|()| self.storage.accumulator(shape));
        self.storage.scatter(largest, Merge::Max, &sources(&|it| it.amount.abs().bits()));
        let rounded_up = |it: &Demand<'g>| {
            let largest = Float(graph.gather(largest, it.cell));
            let scale = Quantum::below(largest, WIDE_TERM_BITS).scale;
            (it.amount * scale).ceil().truncate()
        };
        self.storage.scatter(low, Merge::AddWide(high), &sources(&rounded_up));
        intrinsic::wide_to_float(load(low), load(high)) * Quantum::below(load(largest).as_float(), WIDE_TERM_BITS).unit
    }
}
