//! The camera of a world with three dimensions: where it stands, and where each point lies in its picture.

use super::footprint::Spot;
use super::view::Viewport;
use crate::diagnostic::Problem;
use crate::ir::Varies;
use crate::ir::graph::{B, F, I};
use crate::ir::op::intrinsic;
use crate::lower::builtins::{Args, length};
use crate::lower::deposit::finite_or_zero;
use crate::lower::world::World;
use crate::lower::{Failed, Lowered, Lowering};

/// The labels that turn the camera, with their degrees where none are given. Those show three faces of a box.
pub const ANGLES: [(&str, f32); 2] = [("yaw", 30.0), ("pitch", 20.0)];
/// The focal length over the picture's short side, which is 35 degrees across.
const FOCAL: f32 = 1.6;
/// From this many half diagonals away, the world fits the picture however it is turned.
const FITTING: f32 = 3.5;
/// Nothing is seen that is nearer than this share of the camera's distance.
const NEAREST: f32 = 1.0 / 64.0;

#[derive(Clone, Copy)]
pub struct Camera<'g> {
    /// The yaw and the pitch that the scenario gives, and what the settings add to those.
    angles: [F<'g>; 2],
    orbit: [F<'g>; 2],
    distance: F<'g>,
    pub fog: F<'g>,
    /// The point in the middle of the picture, if that is not the centre.
    view: Option<[F<'g>; 3]>,
    /// In pixels.
    focal: F<'g>,
    middle: [f32; 2],
    /// Half the world's diagonal.
    reach: F<'g>,
    /// Whether the block is being read for its `camera` rules alone, which hold wherever they stand.
    pub is_aiming: bool,
}

/// A dot as the camera sees it.
#[derive(Clone, Copy)]
pub struct Sighting<'g> {
    pub spot: Spot<'g>,
    /// How far ahead its centre is, and the end of its tail.
    pub depths: [F<'g>; 2],
    /// From 0 to 1. A dot fades away before it meets the lens.
    pub presence: F<'g>,
}

impl<'g> Camera<'g> {
    /// Pixels to a world unit at the centre, from the distance at which the world fits.
    pub fn scale(world: &World, sides: [u32; 2]) -> f32 {
        let diagonal = world.size.iter().map(|side| side * side).sum::<f32>().sqrt();
        FOCAL * sides[0].min(sides[1]) as f32 / (FITTING * 0.5 * diagonal)
    }

    /// The depth of the nearest thing that can be seen.
    pub fn nearest(&self) -> F<'g> {
        self.distance * NEAREST
    }

    /// How far a depth is behind the point in view, in halves of the depth that the fog fills.
    pub fn behind(&self, depth: F<'g>) -> F<'g> {
        (depth - self.distance) * (depth.like(1.0 / 0.6) / self.reach.min(self.distance))
    }

    /// How much of an sRGB value from a depth gets through fog, of which 1 is the usual amount.
    pub fn clearness(&self, depth: F<'g>, fog: F<'g>) -> F<'g> {
        let way = (self.behind(depth) + 1.0).max(0.0).min(1e3);
        way.like(1.0) / (way * way).mul_add(fog * 0.25, 1.0)
    }

    /// A vector along the picture's right, its down, and the line of sight.
    fn turned(&self, vector: &[F<'g>]) -> [F<'g>; 3] {
        let [yaw, pitch] = [0, 1].map(|at| intrinsic::direction(self.angles[at] + self.orbit[at]));
        let (right, ahead) = intrinsic::rotate(vector[0], vector[2], yaw.0, -yaw.1);
        let (down, ahead) = intrinsic::rotate(vector[1], ahead, pitch.0, pitch.1);
        [right, down, ahead]
    }

    /// An offset from the point in view, as how far it is to the camera's right, below it and ahead of it.
    pub fn before(&self, offset: &[F<'g>]) -> [F<'g>; 3] {
        let [right, down, ahead] = self.turned(offset);
        [right, down, ahead + self.distance]
    }

    pub fn pixel(&self, [right, down, depth]: [F<'g>; 3]) -> [F<'g>; 2] {
        [(0, right), (1, down)].map(|(axis, aside)| aside.mul_add(self.focal / depth, self.middle[axis]))
    }

    /// The two faces of the world across each axis: how far each is from the point in view, and whether the camera
    /// sees its inner side.
    pub fn faces(&self, world: &World) -> [[(F<'g>, B<'g>); 2]; 3] {
        [0, 1, 2].map(|axis| {
            let (side, unit) = (world.size[axis], [0, 1, 2].map(|at| self.reach.like(f32::from(at == axis))));
            let low = -self.view.filter(|_| !world.space.wraps).map_or(self.reach.like(0.5 * side), |view| view[axis]);
            let eye = self.turned(&unit)[2] * -self.distance;
            [(low, eye.gt(low)), (low + side, eye.lt(low + side))]
        })
    }

    /// From the point in view to a particle. A world whose edges wrap is shown once, round that point.
    fn offset(&self, world: &World, position: &[I<'g>]) -> Vec<F<'g>> {
        let along = |(axis, (at, &side)): (usize, (F<'g>, &f32))| match self.view {
            Some(view) if world.space.wraps => intrinsic::unwind(at - view[axis], at.like(side), at.like(1.0 / side)),
            Some(view) => at - view[axis],
            None => at - 0.5 * side,
        };
        world.coordinates(position).into_iter().zip(&world.size).enumerate().map(along).collect()
    }

    /// `radius` and `tail` are in world units.
    pub fn sight(&self, world: &World, position: &[I<'g>], radius: F<'g>, tail: Option<&[F<'g>]>) -> Sighting<'g> {
        let [right, down, depth] = self.before(&self.offset(world, position));
        let (depth, radius) = (depth.max(self.nearest()), radius.max(0.0));
        let (head, centre) = ([right, down, depth], self.pixel([right, down, depth]));
        let end = tail.map(|tail| {
            let by = self.turned(&Vec::from_iter(tail.iter().map(|&part| finite_or_zero(part).clamp(-1e12, 1e12))));
            // One that would pass the camera is cut short.
            let kept = depth * 0.75 / (-by[2]).max(depth * 0.75);
            [0, 1, 2].map(|axis| by[axis].mul_add(kept, head[axis]))
        });
        let tail = end.map(|end| [0, 1].map(|axis| self.pixel(end)[axis] - centre[axis]));
        let room = (depth - self.nearest()) / radius.max(self.nearest());
        Sighting {
            spot: Spot { centre, radius: radius * (self.focal / depth), tail },
            depths: [depth, end.map_or(depth, |end| end[2])],
            presence: room.mul_add(0.5, -0.5).max(0.0).min(1.0),
        }
    }
}

impl<'g> Lowering<'g> {
    /// The camera before any rule has aimed it.
    pub(super) fn camera(&mut self, viewport: Viewport<'g>) -> Camera<'g> {
        let (graph, (view, zoom)) = (self.graph, self.view_and_zoom());
        let sides = [viewport.picture.width, viewport.picture.height].map(|side| side as f32);
        let reach = length(&Vec::from_iter(self.world.size.iter().map(|&side| graph.float(0.5 * side))));
        Camera {
            angles: ANGLES.map(|(_, degrees)| graph.float(degrees)),
            orbit: self.overrides.orbit.map(|degrees| graph.tuned_float(degrees as f32)),
            distance: reach * FITTING,
            fog: graph.float(1.0),
            view: view.map(|view| [view[0], view[1], view[2]]),
            focal: zoom.unwrap_or(graph.float(1.0)) * (FOCAL * sides[0].min(sides[1])),
            middle: sides.map(|side| 0.5 * side),
            reach,
            is_aiming: true,
        }
    }

    pub fn is_aiming(&self) -> bool {
        self.canvas.as_ref().and_then(|canvas| canvas.camera).is_some_and(|camera| camera.is_aiming)
    }

    /// The rule `camera`, which changes only what it names.
    pub fn aim(&mut self, args: &Args<'g>) -> Lowered<()> {
        let Some(mut camera) = self.canvas()?.camera else {
            let problem = Problem::error(args.span, "a `camera` needs a world with three dimensions");
            return Err(self.fail(problem.help("give `size:` a depth, or move about a plane with `view:` and `zoom:`")));
        };
        let (guard, [yaw, pitch]) = (self.scope.guard, &mut camera.angles);
        for (name, setting) in
            [("yaw", yaw), ("pitch", pitch), ("distance", &mut camera.distance), ("fog", &mut camera.fog)]
        {
            let Ok(value) = args.value(name) else { continue };
            let mut value = value.floats().ok_or(Failed)?[0];
            if value.0.varies().max(guard.0.varies()) > Varies::ByStep {
                return Err(self.error(args.span(name), "the camera must be the same for the whole picture"));
            }
            value.known().map_or(Ok(()), |_| self.require_finite(&[value], args.span(name)))?;
            if name == "distance" && value.known().is_some_and(|distance| distance <= 0.0) {
                return Err(self.error(args.span(name), "the `distance` of `camera` must be above zero"));
            }
            if name == "fog" {
                self.require_known_not_negative(value, "the `fog` of `camera`", args.span(name))?;
            }
            if matches!(name, "distance" | "fog") {
                value = value.max(1e-12).min(1e12);
            }
            *setting = guard.select(value, *setting);
        }
        if camera.is_aiming {
            self.canvas()?.camera = Some(camera);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::{Kernel, Node};
    use crate::{Scenario, Settings};

    /// So that dragging the preview compiles no shader.
    #[test]
    fn an_orbit_changes_only_tuned_constants() {
        for render in ["", "render { camera yaw: 1deg * step; draw p, tail: velocity; draw p, blend: add; glow 3 }"] {
            let kernels = |orbit: [f64; 2]| {
                let text = format!("world {{ size: 9x8x7 }}\nspecies p {{ count: 3 }}\n{render}");
                let scenario = Scenario::parse(&text, &Settings { orbit, ..Settings::default() }).unwrap();
                let mut kernels: Vec<Kernel> = scenario.model.program.kernels().cloned().collect();
                let tuned = kernels.iter_mut().flat_map(|it| &mut it.nodes).filter(|it| matches!(it, Node::Tuned(_)));
                tuned.for_each(|node| *node = Node::Tuned(0));
                kernels
            };
            for orbit in [[-30.0, -20.0], [60.0, 70.0], [150.0, -110.0], [-1234.5, 0.25]] {
                assert!(kernels(orbit) == kernels([0.0; 2]), "{orbit:?}");
            }
        }
    }
}
