//! Where the world lies in the picture.

use super::MAX_SIDE;
use super::camera::Camera;
use super::light::unit;
use crate::check::property;
use crate::diagnostic::Problem;
use crate::ir::graph::{B, F, I};
use crate::ir::op::intrinsic;
use crate::ir::word::Int;
use crate::ir::{Node, Shape, Varies};
use crate::lower::scope::Role;
use crate::lower::value::Type;
use crate::lower::{Lowered, Lowering};

/// The longest side of a picture whose size is not given.
const DEFAULT_SIDE: f64 = 1024.0;
/// Each side of the picture of a world with a depth, whose units say nothing of pixels.
const SIDE_IN_SPACE: u32 = 720;
/// Beyond these a float cannot tell one pixel from the next, or the world is less than one.
const ZOOM: [f32; 2] = [1e-3, 1e3];

/// One axis of the picture, in pixels.
#[derive(Clone, Copy)]
pub struct Framing<'g> {
    /// Where the world's coordinate is zero, and how long the world is.
    pub origin: F<'g>,
    pub length: F<'g>,
    /// The first pixel that shows the world, and how many do. A torus is shown once, round the point in view.
    pub first: I<'g>,
    pub shown: I<'g>,
}

#[derive(Clone, Copy)]
pub struct Viewport<'g> {
    pub picture: Shape,
    /// The pixels that the world takes with no zoom. It keeps its shape, and is centred.
    pub fitted: [u32; 2],
    /// Pixels to a world unit, likewise.
    pub per_unit: f32,
    /// Whether there is no `view:`, `zoom:` or camera.
    pub is_plain: bool,
    /// Whether what leaves by one side of the world's picture comes in at the other.
    pub wraps: bool,
    pub axes: [Framing<'g>; 2],
}

impl<'g> Viewport<'g> {
    /// Whether the world and the picture have the same edges.
    pub fn is_filled(&self) -> bool {
        self.is_plain && self.fitted == [self.picture.width, self.picture.height]
    }

    /// Whether the lane's pixel shows the world.
    pub fn shows_world(&self) -> B<'g> {
        let graph = self.axes[0].origin.0.graph;
        let inside =
            |axis: usize| (Int(graph.add(Node::Lane(axis as u8))) - self.axes[axis].first).below(self.axes[axis].shown);
        (inside(0) & inside(1)) | self.is_filled()
    }
}

impl<'g> Lowering<'g> {
    /// The picture's size, and what it shows. After a fault it has the defaults, so that later faults are still found.
    pub(super) fn viewport(&mut self) -> Viewport<'g> {
        let (given, world) = (self.picture_size().unwrap_or(None), [0, 1].map(|axis| f64::from(self.world.size[axis])));
        if self.world.axes() > 2 {
            return self.whole_picture(given.unwrap_or([SIDE_IN_SPACE; 2]));
        }
        let longest = world[0].max(world[1]);
        let scale = match given {
            Some([width, height]) => (f64::from(width) / world[0]).min(f64::from(height) / world[1]),
            // A world such as 1x1 is measured in something other than pixels.
            None if longest < 16.0 => DEFAULT_SIDE / 2.0 / longest,
            None => (DEFAULT_SIDE / longest).min(1.0),
        };
        let fitted = world.map(|side| ((side * scale).round() as u32).max(1));
        let (sides, graph) = (given.unwrap_or(fitted), self.graph);
        let (view, zoom) = self.view_and_zoom();
        let axes = [0, 1].map(|axis| {
            let (half, side) = (fitted[axis] as f32 / 2.0, self.world.size[axis]);
            let middle = graph.float(((sides[axis] - fitted[axis]) / 2) as f32 + half);
            let length = zoom.unwrap_or(graph.float(1.0)) * (2.0 * half);
            let share = view.as_ref().map_or(graph.float(0.5), |it| it[axis] / side);
            let origin = middle
                - if self.world.space.wraps { unit(share - share.floor()) } else { share.max(-16.0).min(16.0) }
                    * length;
            let start = if self.world.space.wraps { middle - length * 0.5 } else { origin };
            let [first, end] = [start, start + length].map(|at| intrinsic::round(at).truncate());
            Framing { origin, length, first, shown: (end - first).equals(0).select(first.like(1), end - first) }
        });
        Viewport {
            picture: Shape::new(sides[0], sides[1]),
            fitted,
            per_unit: fitted[0] as f32 / self.world.size[0],
            is_plain: view.is_none() && zoom.is_none(),
            wraps: self.world.space.wraps,
            axes,
        }
    }

    /// What a camera fills.
    fn whole_picture(&self, sides: [u32; 2]) -> Viewport<'g> {
        let (graph, per_unit) = (self.graph, Camera::scale(&self.world, sides));
        let axes = sides.map(|side| Framing {
            origin: graph.float(0.0),
            length: graph.float(side as f32),
            first: graph.int(0),
            shown: graph.int(side),
        });
        Viewport {
            picture: Shape::new(sides[0], sides[1]),
            fitted: sides,
            per_unit,
            is_plain: false,
            wraps: false,
            axes,
        }
    }

    pub(super) fn view_and_zoom(&mut self) -> (Option<Vec<F<'g>>>, Option<F<'g>>) {
        let view = self.camera_setting("view", Type::Vector).unwrap_or(None);
        let zoom = self.camera_setting("zoom", Type::Number).unwrap_or(None);
        (view, zoom.map(|zoom| zoom[0].max(ZOOM[0]).min(ZOOM[1])))
    }

    /// `view:` or `zoom:`, which may change from frame to frame.
    fn camera_setting(&mut self, name: &str, ty: Type) -> Lowered<Option<Vec<F<'g>>>> {
        let Some(expr) = self.outline.render.and_then(|block| property(block, name)) else { return Ok(None) };
        let (floats, _) =
            self.within(self.new_scope(Role::Global, name), |cx| cx.floats(expr, ty, &format!("`{name}`")));
        let floats = floats?;
        if ty == Type::Number
            && floats[0].0.varies() == Varies::Never
            && !floats[0].bounds().is_within(ZOOM[0], ZOOM[1])
        {
            return Err(self.fail(Problem::error(expr.span, format!("`zoom` must be from {} to {}", ZOOM[0], ZOOM[1]))));
        }
        Ok(Some(floats))
    }

    fn picture_size(&mut self) -> Lowered<Option<[u32; 2]>> {
        let Some(expr) = self.outline.render.and_then(|block| property(block, "size")) else {
            return Ok(self.overrides.size);
        };
        let (sides, span) = (self.width_and_height(expr)?, expr.span);
        let mut side = |axis: usize| {
            let pixels = intrinsic::round(sides[axis]).into();
            self.whole(&pixels, 1..=MAX_SIDE.into(), "a side of the picture", span).map(|pixels| pixels as u32)
        };
        let written = [side(0)?, side(1)?];
        Ok(Some(self.overrides.size.unwrap_or(written)))
    }
}
