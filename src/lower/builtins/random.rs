//! Random draws.

use super::{Args, Function, arg};
use crate::ir::graph::F;
use crate::ir::op::intrinsic;
use crate::lower::operators::pairwise;
use crate::lower::value::Type::{Any, Number, Vector};
use crate::lower::value::Value;
use crate::lower::{Failed, Lowered, Lowering};

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "random",
        parameters: &[arg("lo", Any).optional(), arg("hi", Any).optional()],
        help: "Uniform from 0 to 1, from 0 to one argument, or between two. It never gives the upper end",
        lower: |cx, args| match (args.get("lo"), args.get("hi")) {
            (Some(lo), Some(hi)) => cx.between(lo, hi, args),
            (Some(hi), None) | (None, Some(hi)) => {
                let shares = cx.shares_like(hi, args)?;
                pairwise(hi, &shares, &|hi, share| hi * share).ok_or(Failed)
            }
            (None, None) => Ok(cx.random_share()?.into()),
        },
    },
    Function {
        name: "normal",
        parameters: &[],
        help: "Normally distributed, with mean 0 and standard deviation 1",
        lower: |cx, _| Ok(cx.normals()?.0.into()),
    },
    Function {
        name: "chance",
        parameters: &[arg("p", Number)],
        help: "True with probability `p`",
        lower: |cx, args| {
            let p = args.float("p")?;
            if p.known().is_some() {
                cx.require_share(p, "a chance", args.span("p"))?;
            }
            cx.require_finite(&[p], args.span("p"))?;
            Ok(Value::Bool(intrinsic::fine_uniform(cx.random_bits()?).le(p)))
        },
    },
    Function {
        name: "random_matrix",
        parameters: &[arg("n", Number)],
        help: "`n` lists of `n` numbers from -1 to 1",
        lower: |cx, args| {
            let n = cx.whole(args.value("n")?, 1..=256, "the size of a matrix", args.span("n"))?;
            cx.spend((n * n) as usize, args.span)?;
            let mut row =
                || (0..n).map(|_| Ok(cx.random_share()?.mul_add(2.0, -1.0).into())).collect::<Lowered<Vec<_>>>();
            Ok(Value::list((0..n).map(|_| row().map(Value::list)).collect::<Lowered<Vec<_>>>()?))
        },
    },
    Function {
        name: "anywhere",
        parameters: &[],
        help: "A point anywhere in the world",
        lower: |cx, _| cx.anywhere().map(Value::Vector),
    },
    Function {
        name: "in_disc",
        parameters: &[arg("center", Vector), arg("radius", Number)],
        help: "A point within `radius` of `center`. In three dimensions that is a ball",
        lower: |cx, args| {
            let share = cx.random_share()?;
            let root = if cx.world.axes() == 2 { share.sqrt() } else { intrinsic::power(share, share.like(1.0 / 3.0)) };
            cx.point_at(args, root * args.float("radius")?)
        },
    },
    Function {
        name: "on_circle",
        parameters: &[arg("center", Vector), arg("radius", Number)],
        help: "A point at `radius` from `center`. In three dimensions that is a sphere",
        lower: |cx, args| cx.point_at(args, args.float("radius")?),
    },
    Function {
        name: "in_rect",
        parameters: &[arg("a", Vector), arg("b", Vector)],
        help: "A point in the rectangle or the box with these opposite corners",
        lower: |cx, args| cx.between(args.value("a")?, args.value("b")?, args),
    },
];

impl<'g> Lowering<'g> {
    pub fn anywhere(&mut self) -> Lowered<Vec<F<'g>>> {
        self.size()?.into_iter().map(|side| Ok(self.random_share()? * side)).collect()
    }

    pub(super) fn normals(&mut self) -> Lowered<(F<'g>, F<'g>)> {
        Ok(intrinsic::normals(self.random_bits()?, self.random_bits()?))
    }

    /// A vector of length `distance` in a uniformly random direction.
    pub(super) fn random_offset(&mut self, distance: F<'g>) -> Lowered<Vec<F<'g>>> {
        let (x, y) = intrinsic::direction(self.random_share()? * 360.0);
        if self.world.axes() == 2 {
            return Ok(vec![x * distance, y * distance]);
        }
        // Slices of a sphere that are equally thick have equal areas.
        let z = self.random_share()?.mul_add(2.0, -1.0);
        let across = z.mul_add(-z, 1.0).max(0.0).sqrt() * distance;
        Ok(vec![x * across, y * across, z * distance])
    }

    fn point_at(&mut self, args: &Args<'g>, distance: F<'g>) -> Lowered<Value<'g>> {
        let offset = self.random_offset(distance)?;
        Ok(Value::Vector(args.floats("center")?.into_iter().zip(offset).map(|(at, by)| at + by).collect()))
    }

    /// A draw from 0 to 1 for each component of `model`.
    fn shares_like(&mut self, model: &Value<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
        let Some(floats) = model.floats() else {
            let help = model.items().map(|_| "pick from a list with `list[random(count(list))]`".to_owned());
            let problem =
                crate::diagnostic::Problem::error(args.span, format!("`random` cannot take {}", model.describe()));
            return Err(self.fail(problem.maybe_help(help)));
        };
        let shares: Vec<F> = floats.iter().map(|_| self.random_share()).collect::<Lowered<_>>()?;
        Ok(model.holding(|i| shares[i].0))
    }

    fn between(&mut self, lo: &Value<'g>, hi: &Value<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
        let ends = pairwise(lo, hi, &|lo, _| lo).zip(pairwise(lo, hi, &|_, hi| hi));
        let (lo, hi) = ends.ok_or_else(|| self.mismatch(args.name, lo, hi, args.span))?;
        let shares = self.shares_like(&lo, args)?.floats().ok_or(Failed)?;
        let mut parts = hi.floats().ok_or(Failed)?.into_iter().zip(shares);
        Ok(lo.map(|lo| {
            parts.next().map_or(lo, |(hi, share)| {
                let drawn = (hi - lo).mul_add(share, lo);
                drawn.equals(hi).select(lo, drawn)
            })
        }))
    }
}
