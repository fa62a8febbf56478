//! Reading fields away from `position`.

use super::{Args, Builtin, Function, arg, label};
use crate::diagnostic::Problem;
use crate::ir::graph::{B, F, I};
use crate::ir::op::intrinsic;
use crate::ir::word::Mask;
use crate::ir::{Node, Outside};
use crate::lower::dimensions::Planar;
use crate::lower::scope::Place;
use crate::lower::value::Type::{Angle, Bool, Number, Syntax, Vector};
use crate::lower::value::Value;
use crate::lower::world::Edges;
use crate::lower::{Failed, Lowered, Lowering};
use crate::syntax::ast::Call;

/// The most sensors in a ring.
const MAX_SENSORS: u64 = 64;

pub const WALL: Builtin<()> = Builtin {
    name: "wall",
    parameters: &[arg("region", Bool)],
    help: "Makes the cells where a condition holds solid for good",
    lower: (),
};

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "sample",
        parameters: &[arg("field", Syntax), arg("point", Vector)],
        help: "A field at one point",
        lower: |cx, args| {
            let point = cx.locate(&args.floats("point")?, cx.sensor_edges(), args.span)?;
            cx.field_at(args, point)
        },
    },
    Function {
        name: "sense",
        parameters: &[arg("field", Syntax), arg("distance", Number), arg("angle", Angle)],
        help: "A field at that distance from the particle, and that angle from its heading",
        lower: |cx, args| {
            let (x, y) = intrinsic::direction(cx.heading(args.name, args.span)? + args.float("angle")?);
            let distance = args.float("distance")? * cx.world.per_unit();
            let point = cx.point_beside(args, [x * distance, y * distance])?;
            cx.field_at(args, point)
        },
    },
    Function {
        name: "uphill",
        parameters: &[arg("field", Syntax), label("distance", Number), label("sensors", Number).or(8.0)],
        help: "The mean, over a ring of sensors, of each reading times its direction: a vector toward higher ground",
        lower: uphill,
    },
    Function {
        name: "distance_to",
        parameters: &[arg("region", Syntax)],
        help: "How far the cell is from the nearest where a condition holds, centre to centre and through any wall",
        lower: super::distance::distance_to,
    },
    Function {
        name: "laplacian",
        parameters: &[arg("field", Syntax)],
        help: "The five-point stencil, over `cell^2`. Nothing flows into a wall",
        lower: |cx, args| {
            let (outside, per_area) = (cx.world.outside(), 1.0 / (cx.world.cell * cx.world.cell));
            let stencil = [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1]];
            cx.stencil(args, &stencil, (outside, true), &|at| {
                intrinsic::laplacian(at[0], at[1], at[2], at[3], at[4]) * per_area
            })
        },
    },
    Function {
        name: "around",
        parameters: &[arg("field", Syntax)],
        help: "The sum over the eight neighbouring cells. Beyond an edge that does not wrap there are none",
        lower: |cx, args| {
            let outside = cx.sensor_outside();
            let ring = [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];
            cx.stencil(args, &ring, (outside, false), &|at| at[1..].iter().fold(at[0], |sum, &cell| sum + cell))
        },
    },
];

fn uphill<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
    cx.require_plane(Planar::Sensors(args.name), args.span)?;
    let (sensors, distance) = (cx.sensor_count(args)?, args.float("distance")? * cx.world.per_unit());
    let zero = cx.graph.float(0.0);
    // The directions sum to zero, so readings may be taken from the first. Level ground then gives exactly zero.
    let (level, mut sum) = (cx.reading(args, [distance, zero])?, [zero; 2]);
    for at in 1..sensors {
        let way = <[F; 2]>::from(intrinsic::direction(zero.like(at as f32 * 360.0 / sensors as f32)));
        let rise = cx.reading(args, way.map(|part| part * distance))? - level;
        sum = [0, 1].map(|axis| rise.mul_add(way[axis], sum[axis]));
    }
    Ok(Value::Vector(sum.map(|part| part * (1.0 / sensors as f32)).to_vec()))
}

impl<'g> Lowering<'g> {
    /// A sensor beyond an edge that does not wrap is outside, even where a particle would bounce.
    pub(super) fn sensor_edges(&self) -> Edges {
        if self.world.edges == Edges::Wrap { Edges::Wrap } else { Edges::Absorb }
    }

    /// Likewise for a sensor that reads nearby cells.
    pub fn sensor_outside(&self) -> Outside {
        if self.world.edges == Edges::Wrap { Outside::Wrap } else { Outside::Zero }
    }

    /// The cells that one `wall` names, in a scope over cells.
    pub fn wall_region(&mut self, call: &'g Call) -> Lowered<B<'g>> {
        let region = self.match_arguments(&WALL, call, true)?.value("region")?.words()[0];
        let changes = |id| matches!(self.graph.get(id).node(), Node::Global(_));
        if self.graph.reachable([region.id], |_| false).into_iter().any(changes) {
            let problem =
                Problem::error(call.arguments[0].value.span, "a wall is fixed, but this changes during the run");
            return Err(self.fail(problem.help("build it from `position`, images, numbers and `param`s")));
        }
        Ok(Mask(region))
    }

    /// The argument `sensors`.
    pub(super) fn sensor_count(&mut self, args: &Args<'g>) -> Lowered<u32> {
        Ok(self.whole(args.value("sensors")?, 2..=MAX_SENSORS, "`sensors`", args.span("sensors"))? as u32)
    }

    /// The point at an offset in quanta from here, and whether that is outside the world.
    pub(super) fn point_beside(&mut self, args: &Args<'g>, by: [F<'g>; 2]) -> Lowered<(Vec<I<'g>>, B<'g>)> {
        let from = self.here(args.name, args.span)?;
        self.reach(&from, &by, self.sensor_edges(), args.span)
    }

    /// What a sensor at an offset in quanta from here makes of the argument `field`: a finite number.
    pub(super) fn reading(&mut self, args: &Args<'g>, by: [F<'g>; 2]) -> Lowered<F<'g>> {
        let point = self.point_beside(args, by)?;
        let reading = self.number_at(args, point)?;
        self.require_finite(&[reading], args.span("field")).map(|()| reading)
    }

    /// The argument `field` at a point, where it must be a number.
    pub(super) fn number_at(&mut self, args: &Args<'g>, point: (Vec<I<'g>>, B<'g>)) -> Lowered<F<'g>> {
        let (value, what) = (self.field_at(args, point)?, format!("the field of `{}`", args.name));
        Ok(self.expect(value, Number, &what, args.span("field"))?.number().ok_or(Failed)?.float)
    }

    /// The argument `field` at a point. Outside the world it is zero.
    fn field_at(&mut self, args: &Args<'g>, (point, outside): (Vec<I<'g>>, B<'g>)) -> Lowered<Value<'g>> {
        let field = args.expr("field").ok_or(Failed)?;
        let outer = (self.scope.place.replace(Place::Point(point)), std::mem::take(&mut self.scope.read_place));
        let value = self.guarded(!outside, |cx| cx.eval(field));
        let varies = self.scope.read_place;
        (self.scope.place, self.scope.read_place) = outer;
        let value = value?;
        if !varies {
            let problem = Problem::error(field.span, format!("{} is the same at every sensor", self.quote(field.span)));
            return Err(self.fail(problem.help(
                "a field reads a substrate or `position`; a `let` or an argument holds one value, so write the expression here",
            )));
        }
        Ok(value.map_words(&mut |word, _| outside.select(self.graph.int(0), crate::ir::word::Int(word)).0))
    }

    /// Combines the argument `field` over some nearby cells, a component at a time.
    fn stencil(
        &mut self,
        args: &Args<'g>,
        offsets: &[[i32; 2]],
        (outside, walls_mirror): (Outside, bool),
        combine: &dyn Fn(&[F<'g>]) -> F<'g>,
    ) -> Lowered<Value<'g>> {
        self.require_plane(Planar::Cells(args.name), args.span)?;
        let from = self.here(args.name, args.span)?;
        let field = args.expr("field").ok_or(Failed)?;
        let centre = self.eval(field)?;
        let centre = match centre {
            Value::Bool(truth) => truth.select(self.graph.float(1.0), 0.0).into(),
            _ if centre.floats().is_none() => self.expect(centre, Number, "a field", field.span)?,
            _ => centre,
        };
        if self.layers.is_empty() && self.laid_out {
            return Err(self.error(args.span, format!("`{}` works on cells, and there is no substrate", args.name)));
        }
        if let Some(Place::Cell) = self.scope.place {
            let mut taps = |cell: F<'g>| {
                offsets
                    .iter()
                    .map(|&offset| {
                        if walls_mirror {
                            self.tap_within_walls(cell, offset, outside)
                        } else {
                            self.tap(cell, offset, outside)
                        }
                    })
                    .collect::<Vec<_>>()
            };
            return Ok(centre.map(|cell| combine(&taps(cell))));
        }
        let cell = self.world.cell * self.world.per_unit();
        let mut readings: Vec<Vec<F>> = Vec::new();
        for offset in offsets {
            let by = offset.map(|cells| self.graph.float(cells as f32 * cell));
            let (point, beyond) = self.reach(&from, &by, self.sensor_edges(), args.span)?;
            let mirrors =
                (beyond & (outside == Outside::Mirror)) | (self.in_wall(Some(&point)) & !beyond & walls_mirror);
            let reading = match self.field_at(args, (point, beyond))? {
                Value::Bool(truth) => truth.select(self.graph.float(1.0), 0.0).into(),
                reading => Value::select(mirrors, &centre, &reading).ok_or(Failed)?,
            };
            readings.push(reading.floats().ok_or(Failed)?);
        }
        let mut parts = (0..).map(|part: usize| readings.iter().map(|reading| reading[part]).collect::<Vec<_>>());
        Ok(centre.map(|cell| parts.next().map_or(cell, |taps| combine(&taps))))
    }
}
