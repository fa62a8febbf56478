//! Reads one grid at the lanes of another.

use crate::ir::graph::{F, I};
use crate::ir::word::{Float, Int};
use crate::ir::{Domain, Node, Shape, Varies};
use crate::lower::{Lowered, Lowering};

/// A pixel that covers many cells takes at most this many bilinear samples a side.
const MAX_TAPS: u32 = 4;

/// A grid as it lies over the lanes that read it.
#[derive(Clone, Copy)]
pub struct Overlap<'g> {
    pub source: Shape,
    /// Along each axis, the lane at which it starts and how many lanes it spans.
    pub spans: [(F<'g>, F<'g>); 2],
    pub wraps: bool,
}

impl<'g> Lowering<'g> {
    /// An expression over the lanes of fields, as one over pixels.
    pub(super) fn resample(&mut self, value: F<'g>, smooth: bool) -> Lowered<F<'g>> {
        let (viewport, source) = (self.canvas()?.viewport, self.canvas()?.fields);
        if self.layers.is_empty() || (source == viewport.picture && viewport.is_filled()) {
            return Ok(value);
        }
        let spans = viewport.axes.map(|axis| (axis.origin, axis.length));
        Ok(self.read_across(value, Overlap { source, spans, wraps: self.world.space.wraps }, smooth))
    }

    /// An expression over the lanes of the source, as one over those that it overlaps.
    pub(super) fn read_across(&mut self, value: F<'g>, overlap: Overlap<'g>, smooth: bool) -> F<'g> {
        if value.0.varies() <= Varies::ByStep {
            return value;
        }
        let (graph, Overlap { source, spans, wraps }) = (self.graph, overlap);
        let buffer = self.storage.materialise(value.0, Domain::Grid(source));
        // Along each axis, the cells that a lane reads and the weight of each.
        let [columns, rows] = [(0, source.width), (1, source.height)].map(|(axis, count)| {
            let (start, length) = spans[usize::from(axis)];
            let (lane, ratio) = (Int(graph.add(Node::Lane(axis))).to_float(), length.like(count as f32) / length);
            let at = |within: f32, less: f32| lane.mul_add(ratio, (start.like(within) - start).mul_add(ratio, -less));
            let inside = |cell: I<'g>| match wraps {
                true => cell.wrapped(count),
                false => cell.lt(0).select(cell.like(0), cell.umin(count - 1)),
            };
            if !smooth {
                return vec![(inside(at(0.5, 0.0).floor().truncate()), graph.float(1.0))];
            }
            // A zoom with no lower bound is taken not to shrink the picture much.
            let densest = ratio.bounds().hi;
            let taps = ((if densest < 500.0 { densest / 2.0 } else { 2.0 }).ceil() as u32).clamp(1, MAX_TAPS);
            let bilinear = |tap: u32| {
                let at = at((tap as f32 + 0.5) / taps as f32, 0.5);
                let (before, beyond) = (at.floor().truncate(), (at - at.floor()) / taps as f32);
                [(inside(before), at.like(1.0 / taps as f32) - beyond), (inside(before + 1), beyond)]
            };
            (0..taps).flat_map(bilinear).collect()
        });
        let weighted = |terms: Vec<(F<'g>, F<'g>)>| {
            terms[1..].iter().fold(terms[0].0 * terms[0].1, |sum, &(term, weight)| term.mul_add(weight, sum))
        };
        let read = |x: I<'g>, y: I<'g>| Float(graph.gather(buffer, y * source.stride + x));
        let row = |y: I<'g>| weighted(columns.iter().map(|&(x, weight)| (read(x, y), weight)).collect());
        weighted(rows.iter().map(|&(y, weight)| (row(y), weight)).collect())
    }
}
