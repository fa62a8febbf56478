//! Rules whose result depends on what other particles ask for in the same step.
//!
//! Each asks in a round, which is one after the latest that its question depends on, so all that can be asked
//! together are. A round's answer is a grid. Reading one makes the plan split the kernel there.

use std::collections::{BTreeMap, HashMap};

use super::Demand;
use crate::ir::graph::{I, Val};
use crate::ir::word::Float;
use crate::ir::{BufferId, Domain, Node, PoolId, Varies};
use crate::lower::Lowering;
use crate::lower::substrate::LayerId;

#[derive(Default)]
pub struct Contests<'g> {
    /// The latest round that each buffer depends on.
    pub(super) rounds: HashMap<BufferId, u32>,
    /// For each round of exclusive moves, the grid of the highest bid for each cell.
    pub(super) bids: BTreeMap<u32, BufferId>,
    /// For each kind of occupant, the cell that it holds after each of some rounds, or `NOWHERE`.
    pub(super) occupants: Vec<(PoolId, Vec<(u32, I<'g>)>)>,
    /// For each round of takes from a layer, the grid of the share of each demand that is met.
    pub(super) shares: BTreeMap<(LayerId, u32), BufferId>,
    pub demands: Vec<Demand<'g>>,
    /// The grid of what takers leave of a layer.
    pub leavings: BTreeMap<LayerId, BufferId>,
}

impl<'g> Lowering<'g> {
    /// The latest round that any of `values` depends on, or zero.
    pub(super) fn latest_round(&self, values: &[Val<'g>]) -> u32 {
        let nodes = self.graph.reachable(values.iter().map(|value| value.id), |_| false);
        let round = |id| self.contests.rounds.get(&self.graph.get(id).node().buffer()?).copied();
        nodes.into_iter().filter_map(round).max().unwrap_or(0)
    }

    /// `value`, read back from a column, so that the kernels after a split do not work it out again.
    pub(super) fn kept(&mut self, pool: PoolId, value: Val<'g>) -> Val<'g> {
        if value.varies() != Varies::ByLane {
            return value;
        }
        let (column, round) = (self.storage.materialise(value, Domain::Particles(pool)), self.latest_round(&[value]));
        self.contests.rounds.insert(column, round);
        Float(self.graph.add(Node::Load(column))).assume(Float(value).bounds()).0
    }

    /// Does that to how the particle in scope stands and moves, which is where most of its work goes.
    pub(super) fn keep_particle(&mut self) {
        let Some(mut particle) = self.scope.particle.take() else { return };
        let pool = self.species[particle.species.0].pool;
        let floats = particle.velocity.iter_mut().chain([&mut particle.heading]).map(|float| &mut float.0);
        for word in floats.chain(particle.position.iter_mut().map(|at| &mut at.0)) {
            *word = self.kept(pool, *word);
        }
        self.scope.particle = Some(particle);
    }
}
