//! `advect`. Each cell's contents move as a particle would, and are shared among the four cells where they land.
//! So nothing is made or lost at any speed, and edges and walls do to a substrate what they do to a particle.

use super::Args;
use crate::ir::graph::{F, I};
use crate::ir::op::intrinsic;
use crate::ir::word::{Float, Int};
use crate::ir::{Effect, Merge, NOWHERE, Node, Outside, Tally};
use crate::lower::cells::is_walled;
use crate::lower::plan::{Resource, Task};
use crate::lower::sums::{Quantum, WIDE_TERM_BITS};
use crate::lower::world::Edges;
use crate::lower::{Failed, Lowered, Lowering};

pub fn advect<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<()> {
    let (graph, cells, shape, active) = (cx.graph, cx.cells(), cx.world.shape(), cx.scope.active());
    let by: Vec<F> = args.floats("by")?.into_iter().map(|part| part * cx.world.per_unit()).collect();
    cx.require_finite(&by, args.span("by"))?;
    let (own, beside) = cx.landing(&by.into_iter().map(|part| active.select(part, 0.0)).collect::<Vec<_>>());
    let carried = cx.own_value()?.map(|value| {
        let (value, largest) = (cx.tap(value, [0, 0], Outside::Wrap), cx.storage.global(0));
        let measure = Effect::Reduce { into: Tally::Max(largest), value: value.abs().0.id };
        cx.storage.produce(&[Resource::Interim(largest)], Task::new("", cells, vec![measure]));
        let quantum = Quantum::below(Float(graph.add(Node::Global(largest))), WIDE_TERM_BITS);
        let mut parts =
            beside.map(|(cell, share)| (cells, cell, intrinsic::quantize(value * share, quantum.scale))).to_vec();
        parts.push((
            cells,
            own,
            parts.iter().fold(intrinsic::quantize(value, quantum.scale), |rest, part| rest - part.2),
        ));
        let [low, high] = [(); 2].map(|()| cx.storage.accumulator(shape));
        cx.storage.scatter(low, Merge::AddWide(high), &parts);
        let [low, high] = [low, high].map(|buffer| Int(graph.add(Node::Load(buffer))));
        intrinsic::wide_to_float(low, high) * quantum.unit
    });
    // A cell that stays still under an `if` receives from those that move.
    let outer = std::mem::replace(&mut cx.scope.guard, graph.truth(true));
    let outcome =
        cx.require_finite(&carried.floats().ok_or(Failed)?, args.span).and_then(|()| cx.set_own_value(&carried));
    cx.scope.guard = outer;
    outcome
}

impl<'g> Lowering<'g> {
    /// The cell where each cell's centre lands, and the three that the rest of it overlaps, with their shares.
    fn landing(&self, by: &[F<'g>]) -> (I<'g>, [(I<'g>, F<'g>); 3]) {
        let (world, cell, zero) = (&self.world, self.world.quanta_per_cell(), self.graph.int(0));
        let journey = self.journey(&world.lane_centre(self.graph), by, self.graph.truth(true));
        let (centre, around) = (world.cell_centre(&journey.end), self.walls_around(Some(&journey.end)));
        let off = [0, 1].map(|axis| journey.end[axis] - centre[axis]);
        let way = off.map(|off| Int(off.lt(0).0) | 1);
        let [x, y] = [0, 1].map(|axis| {
            let by = off[axis].lt(0).select(self.graph.float(-cell), cell);
            world.travel(axis, centre[axis], by, world.edges)
        });
        let [across, down] = [(0, [way[0], zero]), (1, [zero, way[1]])].map(|(axis, way)| {
            is_walled(around, way).select(self.graph.float(0.0), off[axis].to_float().abs() * (1.0 / cell))
        });
        let index = |point: [I<'g>; 2], leaves| {
            let is_lost = journey.is_lost | (self.graph.truth(world.edges == Edges::Absorb) & leaves);
            is_lost.select(zero.like(NOWHERE), world.cell_index(&point))
        };
        let corner = across * down;
        let beside = [
            (index([x.at, centre[1]], x.crossed), across - corner),
            (index([centre[0], y.at], y.crossed), down - corner),
            (index([x.at, y.at], x.crossed | y.crossed), is_walled(around, way).select(corner.like(0.0), corner)),
        ];
        (index([centre[0], centre[1]], self.graph.truth(false)), beside)
    }
}
