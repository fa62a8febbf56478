//! `distance_to`: the exact Euclidean distance from each cell to the nearest cell of a region.
//!
//! Distances along rows come first. The nearest cell is then in the row that makes `along^2 + down^2` least. That row
//! never moves up as the cell moves down, so a few rows are settled first, and bound the search of those between.

use super::Args;
use crate::diagnostic::Problem;
use crate::ir::bounds::Bounds;
use crate::ir::graph::{F, I};
use crate::ir::recurrence::{MAX_TURNS, iterate};
use crate::ir::word::{Float, Int};
use crate::ir::{BufferId, Domain, Node, Shape, Varies};
use crate::lower::dimensions::Planar;
use crate::lower::scope::Role;
use crate::lower::value::{Type, Value};
use crate::lower::{Failed, Lowered, Lowering};

/// How many times further each pass reaches than the last.
const RADIX: u32 = 4;
/// Further than any two cells can be, and still with a square that fits a word.
const FAR: u32 = 2 * MAX_TURNS;

pub fn distance_to<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
    cx.require_plane(Planar::Cells(args.name), args.span)?;
    let (point, shape, expr) =
        (cx.here("distance_to(...)", args.span)?, cx.world.shape(), args.expr("region").ok_or(Failed)?);
    if shape.width.max(shape.height) > MAX_TURNS {
        let problem = Problem::error(args.span, format!("a distance map can be at most {MAX_TURNS} cells a side"));
        return Err(cx.fail(problem.help("a larger `cell:` makes fewer")));
    }
    // Even in a measure, a region's cells look at the particles in them and not at all there are.
    let role = if matches!(cx.scope.role, Role::Global | Role::Reaction) { Role::Render } else { cx.scope.role };
    let (region, scope) = cx.within(cx.aside(role).over_cells(), |cx| cx.eval(expr));
    cx.scope.site = scope.site;
    let Value::Bool(region) = (match region? {
        Value::Species { .. } => {
            let help = format!("write `distance_to(count(over: {}) > 0)`", cx.sources.text(expr.span));
            return Err(
                cx.fail(Problem::error(expr.span, "a region is a condition on cells, not a species").help(help))
            );
        }
        other => cx.expect(other, Type::Bool, "the region of `distance_to`", expr.span)?,
    }) else {
        return Err(Failed);
    };
    if region.0.varies() > Varies::ByLane {
        return Err(cx.error(expr.span, "a region must depend on the cell alone"));
    }
    let nearness = region.select(cx.graph.float(FAR as f32), 0.0);
    let nearness =
        Float(cx.graph.add(Node::Load(cx.storage.materialise_checked(nearness.0, cx.cells(), scope.effects))));
    let along = cx.along_rows(nearness);
    let diagonal = (f64::from(shape.width).powi(2) + f64::from(shape.height).powi(2)).sqrt() as f32;
    let cells = cx.least_squares(along).to_float().sqrt().min(diagonal);
    Ok(cx.cells_at_place(&(cells.assume(Bounds::between(0.0, diagonal)) * cx.world.cell).into(), &point))
}

impl<'g> Lowering<'g> {
    /// A grid of the cells to the region along each row, from one that is `FAR` in the region and zero elsewhere.
    fn along_rows(&mut self, mut nearness: F<'g>) -> BufferId {
        let (outside, width) = (self.sensor_outside(), self.world.shape().width);
        let furthest = if self.world.space.wraps { width / 2 } else { width - 1 };
        for stride in (0..).map(|pass| RADIX.pow(pass)).take_while(|&stride| stride <= furthest) {
            let offsets = (1..RADIX).map(|times| times * stride).filter(|&offset| offset <= furthest);
            nearness = offsets.fold(self.tap(nearness, [0, 0], outside), |nearest, offset| {
                let [left, right] = [-1, 1].map(|way| self.tap(nearness, [way * offset as i32, 0], outside));
                nearest.max(left.max(right) - offset as f32)
            });
        }
        self.storage.materialise((nearness.like(FAR as f32) - nearness).truncate().0, self.cells())
    }

    /// The squared distance of each cell.
    fn least_squares(&mut self, along: BufferId) -> I<'g> {
        let (graph, shape, wraps) = (self.graph, self.world.shape(), self.world.space.wraps);
        let ([x, lane], height) = ([0, 1].map(|axis| Int(graph.add(Node::Lane(axis)))), shape.height);
        let read = |buffer: BufferId, row: I<'g>| Int(graph.gather(buffer, row * shape.stride + x));
        let (larger, smaller) = (|a: I<'g>, b: I<'g>| a.lt(b).select(b, a), |a: I<'g>, b: I<'g>| a.lt(b).select(a, b));
        let (mut stride, mut coarser) = (RADIX.pow((height - 1).max(1).ilog(RADIX)), None);
        loop {
            // On a torus rows are numbered on past its ends. No row further than the distance along its own can win.
            let y = lane * stride;
            let reach = read(along, y).umin(if wraps { height / 2 } else { height });
            let (mut first, mut last) = match wraps {
                true => (y - reach, y + reach.umin((height - 1) / 2)),
                false => (y - reach.umin(y), (y + reach).umin(height - 1)),
            };
            if let Some((best, rows)) = coarser {
                let (above, below) = (lane / RADIX, (lane + (RADIX - 1)) / RADIX);
                let beyond = if wraps { read(best, y.like(0)) + height } else { last };
                (first, last) =
                    (larger(first, read(best, above)), smaller(last, below.lt(rows).select(read(best, below), beyond)));
            }
            let [_, least, row] = iterate([first, y.like(u32::MAX >> 1), first], |[row, least, best]| {
                let across = read(along, if wraps { row.wrapped(height) } else { row });
                let squared = across * across + (row - y) * (row - y);
                ([row + 1, squared.umin(least), squared.lt(least).select(row, best)], row.lt(last))
            });
            if stride == 1 {
                return least;
            }
            let rows = height.div_ceil(stride);
            coarser = Some((self.storage.materialise(row.0, Domain::Grid(Shape { height: rows, ..shape })), rows));
            stride /= RADIX;
        }
    }
}
