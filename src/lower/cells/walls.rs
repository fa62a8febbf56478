//! Walls: which cells are solid, and how stencils and filters turn back at them.

use std::collections::HashMap;

use crate::diagnostic::{Problem, Span};
use crate::ir::graph::{B, F, I};
use crate::ir::recurrence::iterate;
use crate::ir::word::{Float, Int, Mask};
use crate::ir::{Buffer, BufferId, Effect, Node, Outside};
use crate::lower::dimensions::Planar;
use crate::lower::plan::Task;
use crate::lower::scope::{Place, Role};
use crate::lower::value::Value;
use crate::lower::world::Edges;
use crate::lower::{Failed, Lowered, Lowering};

pub struct Walls {
    /// For each cell, a bit for each of the nine round it that is solid. So is what lies beyond an edge that bounces.
    around: BufferId,
    /// By axis and by the most that is counted: the open cells before each cell, and those after it shifted by 16.
    runs: HashMap<(usize, u32), BufferId>,
    /// The work of counting those.
    pub counting: Vec<Effect>,
}

/// Whether the cell one step away is solid, by a word of [`Walls::around`].
pub fn is_walled<'g>(around: I<'g>, [dx, dy]: [I<'g>; 2]) -> B<'g> {
    (around << (dx + dy + dy + dy + 27)).lt(0)
}

impl<'g> Lowering<'g> {
    /// Whether each cell is solid, as an expression over cells that reads no grid.
    pub fn solid(&mut self, span: Span) -> Lowered<B<'g>> {
        let solid = self.once("walls:", Role::Start, span, |cx| {
            let mut any = cx.graph.truth(false);
            for call in cx.outline.walls.clone() {
                let scope = cx.new_scope(Role::Start, &cx.plain_text(call.span)).over_cells();
                let (region, scope) = cx.within(scope, |cx| cx.wall_region(call));
                cx.start_checks.extend(scope.effects);
                any = any | region.unwrap_or(any);
            }
            Ok(Value::Bool(any))
        });
        Ok(Mask(solid?.words()[0]))
    }

    /// Gives the walls their grid, and returns the work of filling it.
    pub fn lay_out_walls(&mut self) -> Option<Task> {
        let solid = self.solid(self.outline.walls.first()?.span).ok()?;
        let bounces = self.world.edges == Edges::Bounce;
        let (cells, outside) = (Float((solid ^ bounces).0), self.sensor_outside());
        let mut bits = self.graph.int(0);
        for (dx, dy) in (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| (dx, dy))) {
            let solid = Mask(self.tap(cells, [dx, dy], outside).0) ^ bounces;
            bits = bits | (Int(solid.0) & (1 << (4 - dx - 3 * dy)));
        }
        let around = self.storage.buffer(Buffer::Grid(self.world.shape()));
        self.walls = Some(Walls { around, runs: HashMap::new(), counting: Vec::new() });
        Some(Task::new("start", self.cells(), vec![Effect::Store { buffer: around, value: bits.0.id }]))
    }

    /// What [`is_walled`] reads for the cell that holds `point`, or else for the lane's own.
    pub fn walls_around(&self, point: Option<&[I<'g>]>) -> I<'g> {
        let Some(Walls { around: buffer, .. }) = self.walls else { return self.graph.int(0) };
        let gather = |point| Node::Gather { buffer, index: self.world.cell_index(point).0.id };
        Int(self.graph.add(point.map_or(Node::Load(buffer), gather)))
    }

    /// Whether the cell that holds `point`, or else the lane's own, is solid.
    pub fn in_wall(&self, point: Option<&[I<'g>]>) -> B<'g> {
        is_walled(self.walls_around(point), [self.graph.int(0); 2])
    }

    /// `point`, or `otherwise` if that is in a wall.
    pub fn off_walls(&self, point: &[I<'g>], otherwise: &[I<'g>]) -> Vec<I<'g>> {
        let is_solid = self.in_wall(Some(point));
        point.iter().zip(otherwise).map(|(&at, &other)| is_solid.select(other, at)).collect()
    }

    /// The field `walls`, at this scope's place.
    pub fn read_walls(&mut self, span: Span) -> Lowered<Value<'g>> {
        self.require_plane(Planar::Walls, span)?;
        if self.outline.walls.is_empty() {
            let problem = Problem::error(span, "this scenario has no walls");
            return Err(self.fail(problem.help("declare them, as in `wall distance(position, center) < 40`")));
        }
        let point = self.here("walls", span)?;
        if self.scope.role == Role::Start && self.scope.particle.is_none() {
            let solid = Value::Bool(self.solid(span)?);
            return Ok(self.cells_at_place(&solid, &point));
        }
        self.walls.as_ref().ok_or(Failed)?;
        Ok(Value::Bool(self.in_wall((!matches!(self.scope.place, Some(Place::Cell))).then_some(&point))))
    }

    /// An expression over cells at the next one, or at the cell itself where a wall is in the way.
    pub fn tap_within_walls(&mut self, cells: F<'g>, offset: [i32; 2], outside: Outside) -> F<'g> {
        let is_solid = is_walled(self.walls_around(None), offset.map(|step| self.graph.int(step as u32)));
        is_solid.select(self.tap(cells, [0, 0], outside), self.tap(cells, offset, outside))
    }

    /// An expression over cells at 1 to `radius` cells before and after each along an axis, where walls are mirrors.
    /// Every cell then gives to another what it takes from it, so a symmetric filter conserves mass.
    pub fn taps_between_walls(&mut self, cells: F<'g>, axis: usize, radius: u32) -> Vec<[F<'g>; 2]> {
        let (graph, shape, outside) = (self.graph, self.world.shape(), self.world.outside());
        if radius == 1 {
            return vec![
                [-1, 1].map(|by| self.tap_within_walls(cells, if axis == 0 { [by, 0] } else { [0, by] }, outside)),
            ];
        }
        let (buffer, runs) = (self.storage.materialise(cells.0, self.cells()), self.open_runs(axis, radius));
        let [x, y] = [0, 1].map(|axis| Int(graph.add(Node::Lane(axis))));
        let (own, side, base, stride) =
            [(x, shape.width, y * shape.stride, 1), (y, shape.height, x, shape.stride)][axis];
        let read = |at: I<'g>| {
            let at = match outside {
                Outside::Wrap if radius < side => at.wrapped(side),
                Outside::Wrap => at + side * radius - (at + side * radius) / side * side,
                _ => at,
            };
            let word = Float(graph.gather(buffer, at * stride + base)).assume(cells.bounds());
            if outside == Outside::Zero { at.below(side).select(word, 0.0) } else { word }
        };
        // Mirrored at both ends, a run repeats after twice its length.
        let (before, length) = (runs & 0xffff, (runs & 0xffff) + (runs >> 16) + 1);
        let (first, period, mut phases) = (own - before, length + length, [before; 2]);
        let tap = |_| {
            phases = [(phases[0] - 1).umin(period - 1), (phases[1] + 1).umin(phases[1] + 1 - period)];
            phases.map(|phase| read(first + phase.umin(period - 1 - phase)))
        };
        (0..radius).map(tap).collect()
    }

    fn open_runs(&mut self, axis: usize, most: u32) -> I<'g> {
        let (graph, world) = (self.graph, &self.world);
        let count = |way: i32| {
            let centre = world.lane_centre(graph);
            let step = [0, 1].map(|along| graph.int(if along == axis { way as u32 } else { 0 }));
            let [count, _] = iterate([graph.int(0), centre[axis]], |[count, at]| {
                let point = if axis == 0 { [at, centre[1]] } else { [centre[0], at] };
                let is_open = !is_walled(self.walls_around(Some(&point)), step);
                // Beyond an edge that absorbs, the last cell is met again and again.
                let by = graph.float(way as f32 * world.quanta_per_cell());
                let next = world.travel(axis, at, by, world.confining_edges()).at;
                ([is_open.select(count + 1, count), next], is_open & count.lt(most - 1))
            });
            count
        };
        let (value, grid) = ((count(-1) | (count(1) << 16)).0.id, Buffer::Grid(world.shape()));
        let Some(Walls { runs, counting, .. }) = &mut self.walls else { return graph.int(0) };
        let buffer = *runs.entry((axis, most)).or_insert_with(|| {
            let buffer = self.storage.buffer(grid);
            counting.push(Effect::Store { buffer, value });
            buffer
        });
        Int(graph.add(Node::Load(buffer)))
    }
}
