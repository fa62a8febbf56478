//! `glow` and `afterglow`, which work on all that has been painted so far.

use super::light::unit;
use super::resample::Overlap;
use crate::diagnostic::{Problem, Span};
use crate::ir::graph::F;
use crate::ir::op::intrinsic;
use crate::ir::word::Float;
use crate::ir::{Buffer, Domain, Effect, Node, Outside, Shape, Varies};
use crate::lower::{Lowered, Lowering};

/// A glow is a wide Gaussian and a tight one. These are their deviations, as shares of its radius, and their weights.
const LOBES: [(f32, f32); 2] = [(0.5, 0.55), (0.125, 0.45)];
/// A lobe is blurred on a grid that has been halved until it deviates by no more than this many lanes.
const MOST_DEVIATION: f32 = 2.5;

impl<'g> Lowering<'g> {
    /// Adds a halo that reaches about `radius` world units round whatever is brighter than the background.
    pub fn glow(&mut self, radius: F<'g>, strength: F<'g>, span: Span) -> Lowered<()> {
        if radius.0.varies() > Varies::ByStep || radius.bounds().hi > 1e30 {
            let problem = Problem::error(span, "the radius of a glow must be the same everywhere, with an upper limit");
            return Err(self.fail(problem.help("if it changes over time, write `min(radius, 20)` or the like")));
        }
        let (viewport, strength) = (self.canvas()?.viewport, self.scope.guard.select(strength, 0.0));
        let strength = self.resample(strength, true)?.max(0.0);
        // It belongs to the lens and not to the world, so it keeps its size under a zoom.
        let pixels = (radius * viewport.per_unit).max(0.0);
        let wraps = viewport.wraps && viewport.is_filled();
        for channel in 0..3 {
            let (light, behind) = (self.canvas()?.light[channel], self.canvas()?.backdrop[channel]);
            let bright = viewport.shows_world().select((light - behind).max(0.0).min(1e6), 0.0);
            let halo =
                self.halo(bright, viewport.picture, wraps, &LOBES.map(|(share, weight)| (pixels * share, weight)));
            self.canvas()?.light[channel] = halo.mul_add(strength, light);
        }
        self.canvas()?.has_added = true;
        Ok(())
    }

    /// The sum of Gaussian blurs of an expression over a grid, each with its deviation in lanes and its weight.
    pub(super) fn halo(&mut self, value: F<'g>, shape: Shape, wraps: bool, lobes: &[(F<'g>, f32)]) -> F<'g> {
        let (graph, is_least) = (self.graph, shape.width.max(shape.height) == 1);
        let (here, coarser): (Vec<_>, Vec<_>) =
            lobes.iter().partition(|lobe| lobe.0.bounds().hi <= MOST_DEVIATION || is_least);
        let mut sum = graph.float(0.0);
        for &(deviation, weight) in here {
            let reach = (3.0 * deviation.bounds().hi.min(MOST_DEVIATION)).ceil() as i32;
            let spread = deviation.like(-0.5) / (deviation * deviation).max(1e-6);
            let weights: Vec<F> = (1..=reach).map(|at| intrinsic::exp(spread * (at * at) as f32)).collect();
            let total = weights.iter().fold(graph.float(1.0), |total, weight| weight.mul_add(2.0, total));
            let outside = if wraps { Outside::Wrap } else { Outside::Mirror };
            let blurred = [[0, 1], [1, 0]].into_iter().fold(value, |value, [x, y]| {
                let grid = self.storage.materialise(value.0, Domain::Grid(shape));
                let tap = |at: i32| Float(graph.add(Node::Tap { grid, dx: at * x, dy: at * y, outside }));
                let centre = Float(graph.add(Node::Load(grid)));
                (1..).zip(&weights).fold(centre, |sum, (at, &weight)| intrinsic::taps(sum, tap(-at), tap(at), weight))
            });
            sum = blurred.mul_add(total.like(weight) / (total * total), sum);
        }
        if coarser.is_empty() {
            return sum;
        }
        let half = Shape::new(shape.width.div_ceil(2), shape.height.div_ceil(2));
        let over = |source: Shape, lanes: Shape| Overlap {
            source,
            spans: [lanes.width, lanes.height].map(|side| (graph.float(0.0), graph.float(side as f32))),
            wraps,
        };
        let lobes: Vec<_> = coarser.into_iter().map(|&(deviation, weight)| (deviation * 0.5, weight)).collect();
        let small = self.read_across(value, over(shape, half), true);
        let halo = self.halo(small, half, wraps, &lobes);
        sum + self.read_across(halo, over(half, shape), true)
    }

    /// Shows `share` of the last frame wherever that stands out more from the background than this one does.
    pub fn afterglow(&mut self, share: F<'g>) -> Lowered<()> {
        let (share, shape) =
            (unit(self.resample(self.scope.guard.select(share, 0.0), true)?), self.canvas()?.viewport.picture);
        for channel in 0..4 {
            let (buffer, graph) = (self.storage.buffer(Buffer::Grid(shape)), self.graph);
            let canvas = self.canvas()?;
            let (light, behind) = (canvas.light[channel], canvas.backdrop[channel]);
            if channel < 3 || canvas.is_transparent {
                let (now, before) = (light - behind, Float(graph.add(Node::Load(buffer))) * share);
                let lingers = before.abs().gt(now.abs());
                canvas.light[channel] = lingers.select(behind + before, light);
                let kept = intrinsic::settle(lingers.select(before, now).max(-1e6).min(1e6));
                canvas.remembered.push(Effect::Store { buffer, value: kept.0.id });
            }
        }
        Ok(())
    }
}
