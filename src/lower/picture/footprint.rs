//! The pixels that a dot or a streak touches, one for each round of a loop, and how much of each it covers.

use super::light::unit;
use super::view::Viewport;
use crate::ir::graph::{B, F, I};
use crate::ir::op::intrinsic;
use crate::ir::word::Int;
use crate::ir::{NOWHERE, Node};
use crate::lower::builtins::length;
use crate::lower::deposit::finite_or_zero;
use crate::lower::world::World;

/// The most pixels that one particle touches. Software adapters cut loops short after 65,535 rounds.
const MAX_ROUNDS: f32 = 64_009.0;
/// In pixels, so as to stay within that.
const MAX_RADIUS: f32 = 126.0;
const MAX_STREAK_RADIUS: f32 = 63.0;

/// A dot as it lies in the picture, in pixels.
#[derive(Clone, Copy)]
pub struct Spot<'g> {
    pub centre: [F<'g>; 2],
    pub radius: F<'g>,
    pub tail: Option<[F<'g>; 2]>,
}

pub struct Footprint<'g> {
    pub rounds: I<'g>,
    pub index: I<'g>,
    pub cover: F<'g>,
    /// From the middle of the dot or of its tail to the pixel, in radii.
    pub across: [F<'g>; 2],
    /// How far along the tail the pixel is, from 0 to 1.
    pub along: Option<F<'g>>,
}

/// A shape in pixels, as some lines of equal length.
struct Outline<'g> {
    pixels: F<'g>,
    /// This round's pixel, and the share of it that is covered.
    at: [F<'g>; 2],
    cover: F<'g>,
    across: [F<'g>; 2],
    along: Option<F<'g>>,
    /// How far from the particle it reaches.
    reach: F<'g>,
}

/// Which line a round is in, and how far along that.
fn place_in<'g>(round: F<'g>, line: F<'g>) -> (F<'g>, F<'g>) {
    let which = ((round + 0.5) * (line.like(1.0) / line)).floor();
    (which, which.mul_add(-line, round))
}

fn disc<'g>(round: F<'g>, centre: [F<'g>; 2], radius: F<'g>) -> Outline<'g> {
    let side = radius.mul_add(2.0, 1.0).ceil();
    let (row, column) = place_in(round, side);
    let at = [(centre[0] - radius).floor() + column, (centre[1] - radius).floor() + row];
    let across = [0, 1].map(|axis| at[axis] + 0.5 - centre[axis]);
    Outline {
        pixels: side * side,
        at,
        cover: unit(radius + 0.5 - length(&across)),
        across,
        along: None,
        reach: radius + 1.0,
    }
}

/// It is walked along the axis that it follows more closely, so its cost grows with its length and not its square.
fn streak<'g>(round: F<'g>, centre: [F<'g>; 2], radius: F<'g>, tail: [F<'g>; 2]) -> Outline<'g> {
    let is_steep = tail[1].abs().gt(tail[0].abs());
    let turned = |[x, y]: [F<'g>; 2]| [is_steep.select(y, x), is_steep.select(x, y)];
    let (centre, tail) = (turned(centre), turned(tail));
    let (half, side) = ((radius + 0.5) * 1.415, radius.mul_add(2.0, 1.0).ceil());
    let across = (half * 2.0).ceil();
    let longest = (across.like(MAX_ROUNDS) / across).floor() - side - 1.0;
    let shortening = (longest / tail[0].abs()).min(1.0);
    let tail = tail.map(|part| part * shortening);

    let (column, row) = place_in(round, across);
    let along = (centre[0] + tail[0].min(0.0) - radius).floor() + column;
    let middle = unit((along + 0.5 - centre[0]) * (radius.like(1.0) / tail[0])).mul_add(tail[1], centre[1]);
    let at = [along, (middle - half + 0.5).floor() + row];
    let from = [0, 1].map(|axis| at[axis] + 0.5 - centre[axis]);
    let share = unit(
        from[0].mul_add(tail[0], from[1] * tail[1])
            * (radius.like(1.0) / intrinsic::squared(tail[0], tail[1]).max(1e-12)),
    );
    let beside = [0, 1].map(|axis| share.mul_add(-tail[axis], from[axis]));
    let cover = unit(radius + 0.5 - length(&beside));
    // It fades toward its end, but never where the dot itself is.
    let head = unit(radius + 0.5 - length(&from));
    let cover = head.max(share.mul_add(-cover, cover));
    let is_head = cover.equals(head);
    Outline {
        across: turned([0, 1].map(|axis| is_head.select(from[axis], beside[axis]))),
        along: Some(is_head.select(share.like(0.0), share)),
        pixels: (tail[0].abs().ceil() + side) * across,
        at: turned(at),
        cover,
        reach: tail[0].abs() + radius + 1.0,
    }
}

impl<'g> Viewport<'g> {
    /// Where a dot in a plane is shown. `radius` and `tail` are in world units.
    pub fn spot(&self, world: &World, position: &[I<'g>], radius: F<'g>, tail: Option<&[F<'g>]>) -> Spot<'g> {
        let per_unit = [0, 1].map(|axis| self.axes[axis].length / world.size[axis]);
        let centre = [0, 1].map(|axis| {
            let (framing, extent) = (self.axes[axis], world.space.extent[axis] as f32);
            let at = position[axis].to_float().mul_add(framing.length / extent, framing.origin);
            let middle = framing.length.mul_add(0.5, framing.first.to_float());
            if self.is_plain || !self.wraps {
                at
            } else {
                middle + intrinsic::unwind(at - middle, framing.length, at.like(1.0) / framing.length)
            }
        });
        Spot { centre, radius: radius * per_unit[0], tail: tail.map(|tail| [0, 1].map(|at| tail[at] * per_unit[at])) }
    }

    /// Nothing is touched where `shows` does not hold.
    pub fn footprint(self, Spot { centre, radius, tail }: Spot<'g>, mut shows: B<'g>) -> Footprint<'g> {
        let Self { picture, axes, is_plain, wraps, .. } = self;
        let radius = radius.max(0.0).min(if tail.is_some() { MAX_STREAK_RADIUS } else { MAX_RADIUS });
        // A dot smaller than a pixel is drawn a pixel wide and fainter, so that it gives the same light.
        let drawn = radius.max(0.5);
        let faintness = radius * radius / drawn.mul_add(drawn, 1.0 / 12.0);
        let faintness = radius.lt(0.5).select(faintness, faintness.max(radius * 0.5 + 0.5).min(1.0));

        let round = Int(radius.0.graph.add(Node::Round));
        let outline = match tail {
            Some(tail) => {
                streak(round.to_float(), centre, drawn, tail.map(|part| finite_or_zero(part).clamp(-1e9, 1e9)))
            }
            None => disc(round.to_float(), centre, drawn),
        };
        let sides = [picture.width, picture.height];
        for axis in (0..2).filter(|_| !is_plain) {
            shows =
                shows & (centre[axis] + outline.reach).ge(0.0) & (centre[axis] - outline.reach).le(sides[axis] as f32);
        }

        let rounds = shows.select(outline.pixels.truncate(), 0);
        let mut lands = round.lt(rounds) & outline.cover.gt(0.0);
        let [x, y] = [0, 1].map(|axis| {
            let (framing, at) = (axes[axis], outline.at[axis] - axes[axis].first.to_float());
            let at = if wraps { intrinsic::wrap(round.like(0), at, framing.shown) } else { at.truncate() };
            lands = lands & at.below(framing.shown) & ((at + framing.first).below(sides[axis]) | is_plain);
            at + framing.first
        });
        Footprint {
            rounds,
            index: lands.select(y * picture.stride + x, NOWHERE),
            cover: outline.cover * faintness,
            across: outline.across.map(|part| part * (drawn.like(1.0) / drawn)),
            along: outline.along,
        }
    }
}
