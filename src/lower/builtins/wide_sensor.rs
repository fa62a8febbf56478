//! Sensors that take the mean of a square of cells.
//!
//! A mean is linear, so it passes through sums, through factors that belong to the particle, and through its choices.
//! What is left depends on the cell alone, and is filtered once for all particles. A field that cannot be taken apart
//! like that, such as `abs(trail - taste)`, is read cell by cell.

use std::collections::HashMap;

use super::Args;
use super::spreading::weights;
use crate::diagnostic::Problem;
use crate::ir::graph::{B, F, I, Val};
use crate::ir::op::Op;
use crate::ir::word::Float;
use crate::ir::{Node, NodeId, Varies};
use crate::lower::{Lowered, Lowering};

/// The widest sensor that is read cell by cell, whose code grows as the square of that.
const MAX_UNSHARED: u32 = 9;

/// What a node of a field depends on.
#[derive(Clone, Copy, Default)]
struct Needs {
    place: bool,
    particle: bool,
}

/// A field as it was read at the centre of one sensor's cell.
struct Probe<'g> {
    centre: Vec<I<'g>>,
    width: u32,
    needs: HashMap<NodeId, Needs>,
    means: HashMap<NodeId, Option<F<'g>>>,
}

impl<'g> Lowering<'g> {
    /// The mean of the argument `field` round the cell that is `by` quanta from here.
    pub(super) fn wide_reading(&mut self, args: &Args<'g>, by: [F<'g>; 2], width: u32) -> Lowered<F<'g>> {
        if self.layers.is_empty() {
            return Err(self.error(args.span("width"), "`width` counts cells, and there is no substrate"));
        }
        let (point, outside) = self.point_beside(args, by)?;
        let centre = self.world.cell_centre(&point);
        let field = self.guarded(!outside, |cx| cx.number_at(args, (centre.clone(), cx.graph.truth(false))))?;
        let mut probe = Probe { needs: self.needs(field.0, &centre), centre, width, means: HashMap::new() };
        let mean = match self.mean_of(field.0, &mut probe) {
            Some(mean) => mean,
            None => self.mean_by_cell(args, &probe, outside)?,
        };
        let mean = outside.select(mean.like(0.0), mean);
        self.require_finite(&[mean], args.span("field")).map(|()| mean)
    }

    fn needs(&self, field: Val<'g>, centre: &[I<'g>]) -> HashMap<NodeId, Needs> {
        let is_centre = |value: Val| centre.iter().any(|at| at.0.id == value.id);
        let mut all: HashMap<NodeId, Needs> = HashMap::new();
        for id in self.graph.reachable([field.id], is_centre) {
            let (value, mut needs) = (self.graph.get(id), Needs::default());
            if is_centre(value) {
                needs.place = true;
            } else {
                let shared = matches!(value.node(), Node::Apply { .. } | Node::Gather { .. } | Node::Lookup { .. });
                needs.particle = !shared && value.varies() > Varies::ByStep;
                for input in value.node().inputs() {
                    needs =
                        Needs { place: needs.place | all[input].place, particle: needs.particle | all[input].particle };
                }
            }
            all.insert(id, needs);
        }
        all
    }

    /// The mean of `value` from filtered grids, if it is linear in what depends on the cell.
    fn mean_of(&mut self, value: Val<'g>, probe: &mut Probe<'g>) -> Option<F<'g>> {
        if let Some(&mean) = probe.means.get(&value.id) {
            return mean;
        }
        let mean = match probe.needs[&value.id] {
            Needs { place: false, .. } if self.world.space.wraps => Some(Float(value)),
            // Cells beyond an edge count as zero, whatever the field.
            Needs { place: false, .. } => Some(Float(value) * self.filtered(self.graph.float(1.0), probe)),
            Needs { particle: false, .. } => Some(self.filtered(self.over_cells(value, probe), probe)),
            _ => self.mean_of_parts(value, probe),
        };
        probe.means.insert(value.id, mean);
        mean
    }

    fn mean_of_parts(&mut self, value: Val<'g>, probe: &mut Probe<'g>) -> Option<F<'g>> {
        let Node::Apply { op, args, .. } = value.node() else { return None };
        let fixed = |at: usize| !probe.needs[&args[at]].place;
        // The arguments that it is linear in, all together.
        let linear: &[usize] = match op {
            Op::FAdd | Op::FSub => &[0, 1],
            Op::FNeg => &[0],
            Op::FMul | Op::FDiv if fixed(1) => &[0],
            Op::FMul if fixed(0) => &[1],
            Op::Fma if fixed(1) => &[0, 2],
            Op::Fma | Op::Select if fixed(0) => &[1, 2],
            Op::Mix if fixed(2) => &[0, 1],
            _ => return None,
        };
        let mut parts = args.map(|arg| self.graph.get(arg));
        for &at in linear {
            parts[at] = self.mean_of(parts[at], probe)?.0;
        }
        Some(Float(Val::apply(op, &parts[..op.arity().0])[0]))
    }

    /// What `value`, which depends on the sensor's cell alone, is in each cell.
    fn over_cells(&self, value: Val<'g>, probe: &Probe<'g>) -> F<'g> {
        let (graph, index) = (self.graph, self.world.cell_index(&probe.centre).0.id);
        let own = self.world.lane_centre(graph);
        let mut moved: HashMap<_, _> = probe.centre.iter().zip(own).map(|(from, to)| (from.0.id, to.0.id)).collect();
        for id in graph.reachable([value.id], |it| probe.centre.iter().any(|at| at.0 == it)) {
            match graph.get(id).node() {
                Node::Gather { buffer, index: at } if at == index => {
                    _ = moved.insert(id, graph.add(Node::Load(buffer)).id)
                }
                _ => {}
            }
        }
        Float(graph.rewritten(value, &mut moved))
    }

    /// The mean of an expression over cells, round the sensor's.
    fn filtered(&mut self, cells: F<'g>, probe: &Probe<'g>) -> F<'g> {
        let sum = self.filter_square(cells, &weights(probe.width, |_| 1.0), self.sensor_outside());
        let mean = sum * (1.0 / probe.width.pow(2) as f32);
        let buffer = self.storage.materialise(mean.0, self.cells());
        Float(self.graph.gather(buffer, self.world.cell_index(&probe.centre)))
    }

    fn mean_by_cell(&mut self, args: &Args<'g>, probe: &Probe<'g>, outside: B<'g>) -> Lowered<F<'g>> {
        if probe.width > MAX_UNSHARED {
            let message =
                format!("each particle must read this field cell by cell, so `width` can be at most {MAX_UNSHARED}");
            let help = "a wider sensor needs a sum of fields of the cell, each times something of the particle's";
            return Err(self.fail(Problem::error(args.span("field"), message).help(help)));
        }
        let (cell, mut sum) = (self.world.quanta_per_cell(), self.graph.float(0.0));
        let ends = (1..).zip(weights(probe.width, |_| 1.0)).flat_map(|(at, weight)| [(-at, weight), (at, weight)]);
        let side: Vec<(i32, f32)> = ends.chain([(0, 1.0)]).collect();
        for &(dy, down) in &side {
            for &(dx, across) in &side {
                let by = [dx, dy].map(|cells| sum.like(cells as f32 * cell));
                let (point, beyond) = self.reach(&probe.centre, &by, self.sensor_edges(), args.span)?;
                sum = self.number_at(args, (point, beyond | outside))?.mul_add(across * down, sum);
            }
        }
        Ok(sum * (1.0 / probe.width.pow(2) as f32))
    }
}
