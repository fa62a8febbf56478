//! Reading fields away from `position`, and writing to substrates.

use super::{Args, Function, Verb, arg, label};
use crate::check::{Definition, suggestion};
use crate::diagnostic::Problem;
use crate::ir::graph::{B, F, I};
use crate::ir::op::intrinsic;
use crate::ir::{NOWHERE, Outside};
use crate::lower::deposit::Deposit;
use crate::lower::scope::Place;
use crate::lower::substrate::LayerId;
use crate::lower::value::Type::{Angle, Any, Number, Syntax, Vector};
use crate::lower::value::Value;
use crate::lower::world::Edges;
use crate::lower::{Failed, Lowered, Lowering};
use crate::syntax::ast::{Expr, ExprKind};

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
            cx.field_beside(args, [x * distance, y * distance])
        },
    },
    Function {
        name: "laplacian",
        parameters: &[arg("field", Syntax)],
        help: "The five-point stencil, over `cell^2`",
        lower: |cx, args| {
            let (outside, per_area) = (cx.world.outside(), 1.0 / (cx.world.cell * cx.world.cell));
            let stencil = [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1]];
            cx.stencil(args, &stencil, outside, &|at| {
                intrinsic::laplacian(at[0], at[1], at[2], at[3], at[4]) * per_area
            })
        },
    },
    Function {
        name: "around",
        parameters: &[arg("field", Syntax)],
        help: "The sum over the eight neighbouring cells. Beyond an edge that does not wrap there are none",
        lower: |cx, args| {
            let outside = if cx.world.edges == Edges::Wrap { Outside::Wrap } else { Outside::Zero };
            let ring = [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];
            cx.stencil(args, &ring, outside, &|at| at[1..].iter().fold(at[0], |sum, &cell| sum + cell))
        },
    },
];

pub const VERBS: &[Verb] = &[
    Verb {
        name: "steer",
        parameters: &[
            arg("field", Syntax),
            label("distance", Number),
            label("spread", Angle),
            label("turn", Angle),
            label("width", Number).or(1.0),
        ],
        help: "Reads three sensors, at the heading and `spread` to each side. It goes straight on if the front is \
               highest, turns to a random side if the front is lowest, and otherwise turns to the higher side",
        lower: steer,
    },
    Verb {
        name: "deposit",
        parameters: &[
            arg("substrate", Syntax),
            arg("amount", Any),
            label("radius", Number).planned(),
            label("stamp", Any).planned(),
            label("at", Vector).optional(),
        ],
        help: "Adds to the cell under the particle, or `at` a point. A negative amount removes",
        lower: deposit,
    },
];

fn steer<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<()> {
    if args.float("width")?.known() != Some(1.0) {
        return Err(cx.fail(crate::check::planned(args.span("width"), "a sensor wider than one cell")));
    }
    let heading = cx.heading(args.name, args.span)?;
    let ((x, y), (cos, sin)) = (intrinsic::direction(heading), intrinsic::direction(args.float("spread")?));
    let distance = args.float("distance")? * cx.world.per_unit();
    let (ahead, aside) = (cos * distance, sin * distance);
    let mut read = |(x, y): (F<'g>, F<'g>)| {
        let reading = cx.field_beside(args, [x, y])?;
        let reading = cx.expect(reading, Number, "the field of `steer`", args.span("field"))?.number().ok_or(Failed)?;
        cx.require_finite(&[reading.float], args.span("field")).map(|()| reading.float)
    };
    let front = read((x * distance, y * distance))?;
    let (minus, plus) = (read(intrinsic::rotate(x, y, ahead, -aside))?, read(intrinsic::rotate(x, y, ahead, aside))?);
    let way = intrinsic::steer(front, minus, plus, cx.random_bits()?);
    cx.set_heading(way.mul_add(args.float("turn")?, heading), args.span)
}

fn deposit<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<()> {
    let targets = cx.deposit_targets(args.expr("substrate").ok_or(Failed)?)?;
    let (point, outside) = match args.get("at") {
        Some(_) => cx.locate(&args.floats("at")?, cx.sensor_edges(), args.span)?,
        None => (cx.here(args.name, args.span)?, cx.graph.truth(false)),
    };
    let (cell, species) = (cx.world.cell_index(&point), cx.particle(args.name, args.span)?.species);
    let amount = args.value("amount")?;
    // A whole family takes a list, with an amount for each member.
    let listed = amount.items().filter(|amounts| amounts.len() == targets.len());
    for (at, (layer, chosen)) in targets.into_iter().enumerate() {
        let (amount, ty) = (listed.map_or(amount, |amounts| &amounts[at]), cx.layers[layer.0].stored.ty());
        let amounts = cx.expect(amount.clone(), ty, "the `amount` of `deposit`", args.span("amount"))?;
        let amounts = amounts.floats().ok_or(Failed)?;
        cx.guarded(chosen, |cx| cx.require_finite(&amounts, args.span))?;
        let index = (cx.scope.active() & chosen & !outside).select(cell, NOWHERE);
        for (grid, amount) in cx.layers[layer.0].grids.clone().into_iter().zip(amounts) {
            cx.deposits.made.push(Deposit { pool: cx.species[species.0].pool, grid, index, amount, span: args.span });
        }
    }
    Ok(())
}

impl<'g> Lowering<'g> {
    /// A sensor beyond an edge that does not wrap is outside, even where a particle would bounce.
    fn sensor_edges(&self) -> Edges {
        if self.world.edges == Edges::Wrap { Edges::Wrap } else { Edges::Absorb }
    }

    /// The argument `field`, at an offset in quanta from here.
    fn field_beside(&mut self, args: &Args<'g>, by: [F<'g>; 2]) -> Lowered<Value<'g>> {
        let from = self.here(args.name, args.span)?;
        let point = self.reach(&from, &by, self.sensor_edges(), args.span)?;
        self.field_at(args, point)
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
        outside: Outside,
        combine: &dyn Fn(&[F<'g>]) -> F<'g>,
    ) -> Lowered<Value<'g>> {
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
            let mut taps =
                |cell: F<'g>| offsets.iter().map(|&offset| self.tap(cell, offset, outside)).collect::<Vec<_>>();
            return Ok(centre.map(|cell| combine(&taps(cell))));
        }
        let cell = self.world.cell * self.world.per_unit();
        let mut readings: Vec<Vec<F>> = Vec::new();
        for offset in offsets {
            let by = offset.map(|cells| self.graph.float(cells as f32 * cell));
            let (point, beyond) = self.reach(&from, &by, self.sensor_edges(), args.span)?;
            let reading = match self.field_at(args, (point, beyond))? {
                Value::Bool(truth) => truth.select(self.graph.float(1.0), 0.0).into(),
                reading if outside == Outside::Mirror => Value::select(beyond, &centre, &reading).ok_or(Failed)?,
                reading => reading,
            };
            readings.push(reading.floats().ok_or(Failed)?);
        }
        let mut parts = (0..).map(|part: usize| readings.iter().map(|reading| reading[part]).collect::<Vec<_>>());
        Ok(centre.map(|cell| parts.next().map_or(cell, |taps| combine(&taps))))
    }

    /// The layers that `target` may name, each with the condition under which it does.
    fn deposit_targets(&mut self, target: &'g Expr) -> Lowered<Vec<(LayerId, B<'g>)>> {
        let (base, index) = match &target.kind {
            ExprKind::Index(base, index) => (&**base, Some(&**index)),
            _ => (target, None),
        };
        let name = base.name().unwrap_or_default();
        let Some(&(declared, Definition::Substrate(group))) = self.outline.names.get(name) else {
            let help = suggestion(name, self.outline.substrates().map(|group| group.name.text.as_str()));
            let problem = Problem::error(base.span, format!("no substrate is named {}", self.quote(base.span)));
            return Err(self.fail(problem.help(help.unwrap_or("write `deposit substrate, amount`".to_owned()))));
        };
        self.used.insert(declared.span);
        let layers = self.layers_of(name);
        let member = match index {
            _ if layers.is_empty() => return Err(Failed),
            Some(_) if group.family.is_none() => return Err(self.not_a_family(base.span)),
            Some(index) => {
                let number = self.number(index, "an index")?;
                Some(self.checked_index(number, layers.len(), index.span)?.word)
            }
            None => None,
        };
        let chosen = |at: u32| member.map_or(self.graph.truth(true), |member| member.equals(at));
        let targets = layers.into_iter().zip(0..).map(|(layer, at)| (layer, chosen(at)));
        Ok(targets.filter(|(_, chosen)| chosen.0.literal() != Some(0)).collect())
    }
}
