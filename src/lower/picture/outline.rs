//! Draws the box of a world with a depth, as the edges of the faces that lie behind all that is in it.

use super::Blend;
use super::camera::Camera;
use crate::ir::Node;
use crate::ir::graph::F;
use crate::ir::op::intrinsic;
use crate::ir::word::Int;
use crate::lower::builtins::length;
use crate::lower::value::Value;
use crate::lower::{Lowered, Lowering};

/// The width of a line in pixels, as a share of the picture's short side.
const WIDTH: f32 = 1.0 / 720.0;

impl<'g> Lowering<'g> {
    /// With no `color`, it is a grey that stands a little out from the background.
    pub fn draw_box(&mut self, color: Option<Value<'g>>, opacity: F<'g>, blend: Blend) -> Lowered<()> {
        let (graph, canvas) = (self.graph, self.canvas()?);
        let (Some(camera), picture) = (canvas.camera, canvas.viewport.picture) else { return Ok(()) };
        let grey = if canvas.dark { [0.3, 0.33, 0.4, 1.0] } else { [0.55, 0.58, 0.65, 1.0] };
        let color = color.unwrap_or(Value::Color(grey.map(|channel| graph.float(channel)).to_vec()));
        let half_width = 0.5 * (WIDTH * picture.width.min(picture.height) as f32).max(1.0);

        let (faces, mut cover) = (camera.faces(&self.world), graph.float(0.0));
        for (along, corner) in (0..3).flat_map(|along| (0..4).map(move |corner| (along, corner))) {
            let sides = [((along + 1) % 3, corner & 1), ((along + 2) % 3, corner >> 1)];
            let ends = faces[along].map(|(end, _)| {
                let mut point = [end; 3];
                sides.iter().for_each(|&(axis, side)| point[axis] = faces[axis][side].0);
                camera.before(&point)
            });
            let [one, other] = sides.map(|(axis, side)| faces[axis][side].1);
            cover = cover.max((one | other).select(line(&camera, ends, half_width), 0.0));
        }
        let opacity = self.scope.guard.select(opacity.max(0.0).min(1.0), 0.0);
        self.paint_color(&color, cover * opacity, blend)
    }
}

/// How much of the lane's pixel a line covers, whose ends are in the camera's terms.
fn line<'g>(camera: &Camera<'g>, [a, b]: [[F<'g>; 3]; 2], half_width: f32) -> F<'g> {
    let (graph, nearest) = (a[0].0.graph, camera.nearest());
    let [from, to] = [(a, b), (b, a)].map(|(end, other)| {
        let hidden = ((nearest - end[2]) / (other[2] - end[2]).max(1e-20)).max(0.0).min(1.0);
        let [right, down, depth] = [0, 1, 2].map(|axis| intrinsic::mix(end[axis], other[axis], hidden));
        camera.pixel([right, down, depth.max(nearest)])
    });
    let way = [0, 1].map(|axis| to[axis] - from[axis]);
    let pixel = [0, 1].map(|axis| Int(graph.add(Node::Lane(axis))).to_float() - (from[usize::from(axis)] - 0.5));
    let per_square = graph.float(1.0) / intrinsic::squared(way[0], way[1]).max(1e-12);
    let share = (pixel[0].mul_add(way[0], pixel[1] * way[1]) * per_square).max(0.0).min(1.0);
    let apart = length(&[0, 1].map(|axis| share.mul_add(-way[axis], pixel[axis])));
    a[2].max(b[2]).gt(nearest).select((apart.like(half_width + 0.5) - apart).max(0.0).min(1.0), 0.0)
}
