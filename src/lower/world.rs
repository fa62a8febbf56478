//! The `world` block, and the geometry that follows from it.

use super::dimensions::Planar;
use super::scope::{Place, Role};
use super::value::{Number, Type, Value};
use super::{Failed, Lowered, Lowering};
use crate::check::property;
use crate::diagnostic::{Problem, Span};
use crate::ir::bounds::Bounds;
use crate::ir::graph::{B, F, Graph, I};
use crate::ir::op::{Op, intrinsic};
use crate::ir::word::{Float, Int};
use crate::ir::{Node, Outside, Shape, Space};
use crate::syntax::ast::{Block, Expr};

/// The most cells along a side of a grid, and in all.
const MAX_SIDE: f64 = 65_536.0;
const MAX_CELLS: f64 = 1_073_741_824.0;
/// Sorted particles are this many cells apart at most, which keeps their reads in the cache.
const TILE_CELLS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    Wrap,
    Bounce,
    Absorb,
}

/// Positions are whole numbers of quanta, and a cell is a power of two of them.
#[derive(Clone, Debug)]
pub struct World {
    pub size: Vec<f32>,
    pub edges: Edges,
    pub cell: f32,
    /// A cell is `2^shift` quanta wide.
    pub shift: i32,
    pub space: Space,
    /// Whether the first vector in `size:` has yet to say how many axes there are.
    pub is_open: bool,
}

/// Where a move along one axis ends.
pub struct Arrival<'g> {
    pub at: I<'g>,
    /// Whether it met an edge that does not wrap. If it bounced, whether it now travels the other way.
    pub crossed: B<'g>,
}

impl World {
    pub fn new(size: Vec<f32>, cell: f32, edges: Edges) -> Self {
        let cells: Vec<f64> = size.iter().map(|&side| cells_along(side, cell)).collect();
        let longest = cells.iter().fold(0.0, |a: f64, &b| a.max(b));
        let scale = |shift: i32| f64::from_bits(((1023 + shift) as u64) << 52);
        let shift = (-100..100).rfind(|&shift| longest * scale(shift) <= f64::from(Space::MAX_EXTENT)).unwrap_or(0);
        let extent = cells.iter().map(|cells| ((cells * scale(shift)).round() as f32 as u32).max(1)).collect();
        let tile = (f64::from(TILE_CELLS) * scale(shift)).min(f64::from(Space::MAX_EXTENT / 64)).max(1.0) as u32;
        Self { size, edges, cell, shift, space: Space { extent, tile, wraps: edges == Edges::Wrap }, is_open: false }
    }

    pub fn axes(&self) -> usize {
        self.size.len()
    }

    /// World units per quantum.
    pub fn quantum(&self) -> f64 {
        f64::from(self.cell) * f64::from_bits(((1023 - self.shift) as u64) << 52)
    }

    /// Quanta per world unit.
    pub fn per_unit(&self) -> f32 {
        (1.0 / self.quantum()) as f32
    }

    /// The grid of substrate cells.
    pub fn shape(&self) -> Shape {
        let cells = |axis: usize| cells_along(self.size[axis], self.cell).ceil().clamp(1.0, MAX_SIDE) as u32;
        Shape::new(cells(0), cells(1))
    }

    /// What a stencil finds beyond the edge.
    pub fn outside(&self) -> Outside {
        match self.edges {
            Edges::Wrap => Outside::Wrap,
            Edges::Bounce => Outside::Mirror,
            Edges::Absorb => Outside::Zero,
        }
    }

    /// The edges for a point that must end up inside, even in a world that absorbs.
    pub fn confining_edges(&self) -> Edges {
        if self.edges == Edges::Wrap { Edges::Wrap } else { Edges::Bounce }
    }

    /// A point in world units. Rounding never carries it onto the far edge.
    pub fn coordinates<'g>(&self, point: &[I<'g>]) -> Vec<F<'g>> {
        let along = |(at, side): (&I<'g>, &f32)| {
            (at.to_float() * self.quantum() as f32).min(side.next_down()).assume(Bounds::between(0.0, *side))
        };
        point.iter().zip(&self.size).map(along).collect()
    }

    /// What turns a coordinate into the number of its cell.
    pub fn cell_shift(&self) -> u32 {
        self.shift.clamp(0, 31) as u32
    }

    pub fn quanta_per_cell(&self) -> f32 {
        (1u32 << self.cell_shift()) as f32
    }

    /// The centre of the cell that holds a point.
    pub fn cell_centre<'g>(&self, point: &[I<'g>]) -> Vec<I<'g>> {
        let shift = self.shift.clamp(1, 31);
        point.iter().map(|&at| (at & (u32::MAX << shift)) | (1 << (shift - 1))).collect()
    }

    /// The centre of the lane's own cell.
    pub fn lane_centre<'g>(&self, graph: &'g Graph) -> Vec<I<'g>> {
        let shift = self.shift.clamp(1, 31) as u32;
        (0..2).map(|axis| (Int(graph.add(Node::Lane(axis))) << shift) + (1 << (shift - 1))).collect()
    }

    /// The place in a grid of the cell that holds a point.
    pub fn cell_index<'g>(&self, point: &[I<'g>]) -> I<'g> {
        let [x, y] = [point[0], point[1]];
        intrinsic::cell(x, y, x.like(self.cell_shift()), x.like(self.shape().stride))
    }

    /// Likewise, as one instruction if the point is only an offset on a torus from another.
    pub fn sensor_index<'g>(&self, point: &[I<'g>]) -> I<'g> {
        let graph = point[0].0.graph;
        let wrapped = |at: I<'g>| match at.0.node() {
            Node::Apply { op: Op::Wrap, args, .. } => {
                Some((Int(graph.get(args[0])), Float(graph.get(args[1])), Int(graph.get(args[2]))))
            }
            _ => None,
        };
        let Some(((x, dx, width), (y, dy, height))) = wrapped(point[0]).zip(wrapped(point[1])) else {
            return self.cell_index(point);
        };
        intrinsic::cell_at(x, y, dx, dy, width, height, x.like(self.cell_shift()), x.like(self.shape().stride))
    }

    /// Moves a coordinate `by` quanta, as far as that may be. With `Absorb` it may end outside.
    pub fn travel<'g>(&self, axis: usize, from: I<'g>, by: F<'g>, edges: Edges) -> Arrival<'g> {
        let extent = self.space.extent[axis];
        let (length, size) = (extent as f32, by.bounds().size());
        let unwound = |period: f32| {
            if size < period / 2.0 { by } else { intrinsic::unwind(by, by.like(period), by.like(1.0 / period)) }
        };
        match edges {
            Edges::Wrap => Arrival {
                at: intrinsic::wrap(from, unwound(length), from.like(extent)),
                crossed: by.0.graph.truth(false),
            },
            Edges::Bounce => {
                let to = from + unwound(2.0 * length).truncate();
                let reflected = to.lt(0).select(to.like(0) - to, to.umin(to.like(2 * extent) - to));
                Arrival { at: reflected.umin(extent - 1), crossed: !to.below(extent) }
            }
            Edges::Absorb => {
                let at = from + if size <= length { by } else { by.clamp(-length, length) }.truncate();
                Arrival { at, crossed: !at.below(extent) }
            }
        }
    }
}

/// Decimal sizes such as 0.1 are not exact in binary, so a count that is all but whole is whole.
fn cells_along(side: f32, cell: f32) -> f64 {
    let cells = f64::from(side) / f64::from(cell);
    if (cells - cells.round()).abs() <= cells * 2e-7 { cells.round() } else { cells }
}

impl<'g> Lowering<'g> {
    /// A constant property of the `world` or `render` block, if it is given.
    pub fn setting(&mut self, block: Option<&'g Block>, key: &str, ty: Type) -> Lowered<Option<(Value<'g>, Span)>> {
        let name = key.rsplit(' ').next().unwrap_or(key);
        let Some(expr) = block.and_then(|block| property(block, name)) else { return Ok(None) };
        self.constant(&format!("{key}:"), expr, ty, &format!("`{name}`")).map(|value| Some((value, expr.span)))
    }

    /// A constant that is worked out once, under `key`.
    pub fn constant(&mut self, key: &str, expr: &'g Expr, ty: Type, what: &str) -> Lowered<Value<'g>> {
        self.once(key, Role::Constant, expr.span, |cx| {
            let value = cx.typed(expr, ty, what)?;
            cx.require_constant(&value, what, expr.span).map(|()| value)
        })
    }

    /// A property of the world whose components all lie from a millionth to a billion.
    fn measurements(&mut self, name: &str, ty: Type, default: &[f32]) -> Lowered<Vec<F<'g>>> {
        let Some((value, span)) = self.setting(self.outline.world, name, ty)? else {
            return Ok(default.iter().map(|&value| self.graph.float(value)).collect());
        };
        let floats = value.floats().ok_or(Failed)?;
        match floats.iter().find(|float| !float.bounds().is_within(1e-9, 1e9)).and_then(|float| float.known()) {
            Some(bad) if bad <= 0.0 => Err(self.error(span, format!("`{name}` must be above zero, not {bad}"))),
            Some(bad) => Err(self.error(span, format!("`{name}` must lie between 1e-9 and 1e9, not {bad:e}"))),
            None => Ok(floats),
        }
    }

    pub fn size(&mut self) -> Lowered<Vec<F<'g>>> {
        self.measurements("size", Type::Vector, &[512.0; 2])
    }

    pub fn dt(&mut self) -> Lowered<F<'g>> {
        Ok(self.measurements("dt", Type::Number, &[1.0])?[0])
    }

    pub fn edges(&mut self) -> Lowered<Edges> {
        Ok(match self.setting(self.outline.world, "edges", Type::OneOf(&["wrap", "bounce", "absorb"]))? {
            Some((Value::Word("bounce"), _)) => Edges::Bounce,
            Some((Value::Word("absorb"), _)) => Edges::Absorb,
            _ => Edges::Wrap,
        })
    }

    pub fn seed(&mut self) -> Lowered<u64> {
        let written = self.setting(self.outline.world, "seed", Type::Number)?;
        let written = written.map(|(value, span)| self.whole(&value, 0..=1 << 53, "`seed`", span)).transpose()?;
        Ok(self.overrides.seed.or(written).unwrap_or(1))
    }

    /// The seed, spread by SplitMix64 so that neighbouring seeds share nothing.
    pub fn seed_words(&mut self) -> Lowered<[I<'g>; 2]> {
        self.is_seeded = true;
        if let Some(words) = self.seed_words {
            return Ok(words);
        }
        let x = self.seed()?.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = crate::model::scramble(x);
        Ok(*self.seed_words.insert([x as u32, (x >> 32) as u32].map(|word| Int(self.graph.tuned(word)))))
    }

    /// Whether anything is kept by cell.
    pub fn has_cells(&mut self) -> bool {
        let outline = self.outline;
        let is_exclusive = outline.species().any(|group| self.exclusive(group).unwrap_or(false));
        is_exclusive || outline.substrates().next().is_some() || !outline.walls.is_empty()
    }

    /// Settles the geometry. After a fault the default world stays, so that later faults are still found.
    pub fn lay_out_world(&mut self) -> Lowered<()> {
        self.world.is_open = true;
        let size = self.size();
        self.world.is_open = false;
        let cell = self.measurements("cell", Type::Number, &[1.0]);
        let (edges, dt, seed) = (self.edges(), self.dt(), self.seed());
        self.refuse_cells_in_space()?;
        let size: Vec<f32> = size?.iter().filter_map(|side| side.known()).collect();
        let cell = cell?[0].known().ok_or(Failed)?;
        if self.has_cells() {
            let given = |name: &str| self.outline.world.and_then(|world| property(world, name)).map(|expr| expr.span);
            let span = given("cell").or(given("size")).unwrap_or_default();
            let [across, down] = [0, 1].map(|axis| cells_along(size[axis], cell));
            if across.max(down) > MAX_SIDE || across * down > MAX_CELLS {
                let problem = Problem::error(span, format!("a world of {across}x{down} cells is too large for a grid"));
                let limit =
                    format!("the limit is {MAX_SIDE} a side and {MAX_CELLS} in all; a larger `cell:` makes fewer");
                return Err(self.fail(problem.help(limit)));
            }
            if across.fract() != 0.0 || down.fract() != 0.0 {
                let message = format!("cells {cell} wide do not divide a world of {}x{}", size[0], size[1]);
                return Err(self.error(span, message));
            }
        }
        self.world = World::new(size, cell, edges?);
        dt.and(seed).map(|_| ())
    }

    /// The point that this scope is at, in quanta.
    pub fn here(&mut self, what: &str, span: Span) -> Lowered<Vec<I<'g>>> {
        self.scope.read_place = true;
        if self.scope.place.is_none() {
            self.require_set("position", span)?;
        }
        match (&self.scope.place, &self.scope.particle) {
            (Some(Place::Point(point)), _) => Ok(point.clone()),
            (Some(Place::Cell), _) => {
                self.require_plane(Planar::Field(what), span).map(|()| self.world.lane_centre(self.graph))
            }
            (None, Some(particle)) => Ok(particle.position.clone()),
            (None, None) => Err(self.out_of_place(what, "a place", span)),
        }
    }

    /// From 0 at the first frame to 1 at the last.
    pub fn progress(&mut self) -> Lowered<F<'g>> {
        let timing = self.timing()?;
        let skip = Number::constant(self.graph, timing.skip.into(), true);
        let elapsed = self.step().operate(crate::syntax::ast::Operator::Subtract, skip).float;
        let span = self.graph.tuned_float((u64::from(timing.frames - 1) * u64::from(timing.every)).max(1) as f32);
        Ok((elapsed / span).clamp(0.0, 1.0))
    }
}
