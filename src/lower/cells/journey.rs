//! Follows a straight move to where it ends, past edges and walls.

use super::is_walled;
use crate::ir::graph::{B, F, I};
use crate::ir::recurrence::{MAX_TURNS, iterate};
use crate::ir::word::{Int, Mask};
use crate::lower::Lowering;
use crate::lower::world::Edges;

/// How a move turns out.
#[derive(Clone)]
pub struct Journey<'g> {
    /// Always in the world.
    pub end: Vec<I<'g>>,
    /// For each axis, whether it now travels the other way.
    pub reversed: Vec<B<'g>>,
    /// Whether it met an edge or a wall.
    pub is_blocked: B<'g>,
    /// Whether it left by an edge that absorbs.
    pub is_lost: B<'g>,
}

impl<'g> Lowering<'g> {
    /// A move of `by` quanta. It means nothing in lanes that do not `want` it.
    pub fn journey(&self, from: &[I<'g>], by: &[F<'g>], wants: B<'g>) -> Journey<'g> {
        let (world, never) = (&self.world, self.graph.truth(false));
        let mut journey = Journey { end: Vec::new(), reversed: Vec::new(), is_blocked: never, is_lost: never };
        if self.walls.is_some() {
            journey = self.among_walls([from[0], from[1]], [by[0], by[1]], wants);
        } else {
            for (axis, &extent) in world.space.extent.iter().enumerate() {
                let arrival = world.travel(axis, from[axis], by[axis], world.edges);
                let bounces = world.edges == Edges::Bounce;
                // After an even number of bounces it travels as before, but it has still met an edge.
                let laps = by[axis].abs().ge(extent as f32) & bounces;
                journey.end.push(arrival.at);
                journey.reversed.push(arrival.crossed & bounces);
                journey.is_blocked = journey.is_blocked | arrival.crossed | laps;
            }
        }
        if world.edges == Edges::Absorb {
            for (at, &extent) in journey.end.iter_mut().zip(&world.space.extent) {
                (journey.is_lost, *at) = (journey.is_lost | !at.below(extent), at.umin(extent - 1));
            }
            journey.is_blocked = journey.is_blocked | journey.is_lost;
        }
        journey
    }

    /// Goes in strides of at most a cell, so that no wall is passed over. What is left after the most turns is dropped.
    fn among_walls(&self, from: [I<'g>; 2], by: [F<'g>; 2], wants: B<'g>) -> Journey<'g> {
        let (cell, never) = (self.world.quanta_per_cell(), self.graph.truth(false));
        let (first, (end, last, is_blocked)) = if by.iter().all(|by| by.bounds().is_within(-cell, cell)) {
            let stride = by.map(F::truncate);
            (stride, self.stride(from, stride))
        } else {
            let strides = (-(by[0].abs().max(by[1].abs()) * (-1.0 / cell)).floor()).max(1.0);
            let first = by.map(|by| (by / strides).max(-cell).min(cell).truncate());
            let left = wants.select(strides.min(MAX_TURNS as f32).truncate(), 1);
            let start = [from[0], from[1], first[0], first[1], left, Int(never.0)];
            let [x, y, dx, dy, _, met] = iterate(start, |[x, y, dx, dy, left, met]| {
                let ([x, y], [dx, dy], meets) = self.stride([x, y], [dx, dy]);
                let [width, height] = [0, 1].map(|axis| self.world.space.extent[axis]);
                let is_lost = !(x.below(width) & y.below(height)) & (self.world.edges == Edges::Absorb);
                ([x, y, dx, dy, left - 1, met | Int(meets.0)], left.like(1).lt(left) & !is_lost)
            });
            (first, ([x, y], [dx, dy], Mask(met.0)))
        };
        let reversed = (0..2).map(|axis| (first[axis] ^ last[axis]).lt(0)).collect();
        Journey { end: end.to_vec(), reversed, is_blocked, is_lost: never }
    }

    /// One stride: where it ends, what the stride becomes, and whether it met a wall.
    fn stride(&self, from: [I<'g>; 2], by: [I<'g>; 2]) -> ([I<'g>; 2], [I<'g>; 2], B<'g>) {
        let (zero, cell) = (self.graph.int(0), self.world.quanta_per_cell() as u32);
        let (within, around) = (from.map(|at| at & (cell - 1)), self.walls_around(Some(&from)));
        let crosses = [0, 1].map(|axis| !(within[axis] + by[axis]).below(cell));
        let way = by.map(|by| Int(by.lt(0).0) | 1);
        let gap = [0, 1].map(|axis| by[axis].lt(0).select(within[axis] + 1, zero.like(cell) - within[axis]).to_float());
        let x_first = (gap[0] * by[1].to_float().abs()).lt(gap[1] * by[0].to_float().abs());
        // A corner is reached only through an open cell beside it, so cells that touch at a corner make a tight wall.
        let (sides, corner) =
            ([[way[0], zero], [zero, way[1]]].map(|way| is_walled(around, way)), is_walled(around, way));
        let second = [!x_first, x_first];
        let meets = [0, 1].map(|axis| {
            let has_left = crosses[1 - axis] & second[axis] & !sides[1 - axis];
            crosses[axis] & has_left.select(corner, sides[axis])
        });
        let end = [0, 1].map(|axis| {
            let (to, extent) = (from[axis] + by[axis], self.world.space.extent[axis]);
            let mirrored = (from[axis] | (cell - 1)) - (to & (cell - 1));
            meets[axis].select(mirrored, if self.world.space.wraps { to.wrapped(extent) } else { to })
        });
        (end, [0, 1].map(|axis| meets[axis].select(zero - by[axis], by[axis])), meets[0] | meets[1])
    }
}
