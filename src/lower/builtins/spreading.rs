//! The verbs of a substrate.

use super::{Args, Verb, arg, label};
use crate::diagnostic::Problem;
use crate::ir::graph::F;
use crate::ir::op::intrinsic;
use crate::ir::word::Float;
use crate::ir::{Outside, Varies, maths};
use crate::lower::value::Type::{Any, Number, Vector};
use crate::lower::value::Value;
use crate::lower::{Failed, Lowered, Lowering};

const MAX_BLUR: u64 = 1023;
/// The most sub-steps that one `diffuse` may take in a step.
const MAX_SUBSTEPS: f32 = 2000.0;

pub const VERBS: &[Verb] = &[
    Verb {
        name: "blur",
        parameters: &[label("box", Number).optional(), label("gaussian", Number).optional()],
        help: "A mean or a Gaussian (sigma `n / 6`) filter `n` cells wide. Even widths stay centred, with half-weight ends",
        lower: blur,
    },
    Verb {
        name: "diffuse",
        parameters: &[arg("D", Number)],
        help: "Physical diffusion, in as many sub-steps as keep `D * dt / cell^2` at or under 1/8",
        lower: diffuse,
    },
    Verb {
        name: "advect",
        parameters: &[arg("by", Vector)],
        help: "Carries the contents of each cell along a vector, in world units a step. It conserves mass",
        lower: super::advection::advect,
    },
    Verb {
        name: "decay",
        parameters: &[arg("share", Number)],
        help: "Multiplies by `1 - share`",
        lower: |cx, args| {
            let share = args.float("share")?;
            cx.require_share(share, "the share that `decay` removes", args.span("share"))?;
            let decayed = cx.own_value()?.map(|cell| cell * (share.like(1.0) - share));
            cx.set_own_value(&decayed)
        },
    },
    Verb {
        name: "clamp",
        parameters: &[arg("lo", Any), arg("hi", Any)],
        help: "Keeps every cell between two values",
        lower: |cx, args| {
            let before = cx.own_value()?;
            for limit in ["lo", "hi"] {
                let value = args.value(limit)?;
                let ty = if value.ty() == Number { Number } else { before.ty() };
                cx.expect(value.clone(), ty, "a limit of `clamp`", args.span(limit))?;
                cx.require_finite(&args.floats(limit)?, args.span(limit))?;
            }
            let clamped = cx.clamped(&before, args)?;
            cx.set_own_value(&clamped)
        },
    },
];

fn blur<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<()> {
    let kind = match (args.get("box"), args.get("gaussian")) {
        (Some(_), None) => "box",
        (None, Some(_)) => "gaussian",
        _ => {
            let problem = Problem::error(args.span, "`blur` takes one kind of filter");
            return Err(cx.fail(problem.help("write `blur box: 3` or `blur gaussian: 9`")));
        }
    };
    let width = cx.whole(args.value(kind)?, 1..=MAX_BLUR, "the width of a blur", args.span(kind))? as u32;
    cx.spend(width as usize, args.span)?;
    // From the centre outwards. The centre weighs 1, and the total is divided out at the end.
    let weight = |offset: u32| {
        let sigmas = offset as f32 * 6.0 / width as f32;
        if kind == "box" { 1.0 } else { maths::exp(Float::new(-0.5 * sigmas * sigmas)).get() }
    };
    let weights = weights(width, weight);
    let total = 1.0 + 2.0 * weights.iter().map(|&weight| f64::from(weight)).sum::<f64>();
    if weights.is_empty() {
        return Ok(());
    }
    let outside = cx.world.outside();
    let blurred = cx.own_value()?.map(|cell| {
        let sum = match cx.walls {
            Some(_) => [1, 0].into_iter().fold(cell, |cell, axis| {
                let sides = cx.taps_between_walls(cell, axis, weights.len() as u32);
                let at = |offset: i32| match offset.unsigned_abs().checked_sub(1) {
                    Some(at) => sides[at as usize][usize::from(offset > 0)],
                    None => cx.tap(cell, [0, 0], outside),
                };
                filter(&weights, at)
            }),
            None => cx.filter_square(cell, &weights, outside),
        };
        sum * (1.0 / (total * total)) as f32
    });
    cx.replace_own_value(&blurred, args)
}

/// The weight of each offset from 1 in a filter `width` cells wide, of which an even one has half-weight ends.
pub fn weights(width: u32, weight: impl Fn(u32) -> f32) -> Vec<f32> {
    (1..=width / 2).map(|offset| weight(offset) * if 2 * offset == width { 0.5 } else { 1.0 }).collect()
}

/// A symmetric filter over what `at` gives for each offset.
fn filter<'g>(weights: &[f32], mut at: impl FnMut(i32) -> F<'g>) -> F<'g> {
    let centre = at(0);
    (1..)
        .zip(weights)
        .fold(centre, |sum, (offset, &weight)| intrinsic::taps(sum, at(-offset), at(offset), sum.like(weight)))
}

fn diffuse<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<()> {
    let (coefficient, span) = (args.float("D")?, args.span("D"));
    cx.require_not_negative(coefficient, "the `D` of `diffuse`", span)?;
    let rate = coefficient * cx.dt()? / (cx.world.cell * cx.world.cell);
    let substeps = (rate.bounds().hi * 8.0).ceil().max(1.0);
    if substeps > MAX_SUBSTEPS {
        let problem = match rate.known() {
            Some(_) => Problem::error(span, format!("this diffusion needs {substeps} sub-steps a step"))
                .help(format!("the limit is {MAX_SUBSTEPS}; use a smaller `dt`, larger cells, or `blur gaussian:`")),
            None => Problem::error(span, "a `D` that changes needs an upper limit, which sets the number of sub-steps")
                .help(format!("write `diffuse min({}, 1)`, with a limit that suits it", cx.sources.text(span))),
        };
        return Err(cx.fail(problem));
    }
    let (rate, outside) = (rate / substeps, cx.world.outside());
    let mut value = cx.own_value()?;
    for _ in 0..substeps as u32 {
        cx.spend(8, args.span)?;
        value = value.map(|cell| cx.diffused(cell, rate, outside));
    }
    cx.replace_own_value(&value, args)
}

impl<'g> Lowering<'g> {
    fn replace_own_value(&mut self, value: &Value<'g>, args: &Args<'g>) -> Lowered<()> {
        self.require_finite(&value.floats().ok_or(Failed)?, args.span)?;
        self.set_own_value(value)
    }

    /// A symmetric filter along both axes of an expression over cells. Its centre weighs 1.
    pub(super) fn filter_square(&mut self, cell: F<'g>, weights: &[f32], outside: Outside) -> F<'g> {
        // The narrowest reads its nine cells at once, which is cheaper than a pass to store its columns.
        if weights.len() == 1 {
            return filter(weights, |dx| filter(weights, |dy| self.tap(cell, [dx, dy], outside)));
        }
        let columns = filter(weights, |dy| self.tap(cell, [0, dy], outside));
        filter(weights, |dx| self.tap(columns, [dx, 0], outside))
    }

    /// One sub-step of diffusion.
    fn diffused(&mut self, cell: F<'g>, rate: F<'g>, outside: Outside) -> F<'g> {
        let cell = self.tap(cell, [0, 0], outside);
        let sides = [[-1, 0], [1, 0], [0, -1], [0, 1]];
        let [a, b, c, d] = sides.map(|side| self.tap_within_walls(cell, side, outside));
        if rate.0.varies() <= Varies::ByStep {
            return intrinsic::laplacian(cell, a, b, c, d).mul_add(rate, cell);
        }
        // Both cells of a face use the mean of their rates, so that what one loses the other gains.
        let beyond = if outside == Outside::Zero { Outside::Mirror } else { outside };
        sides.into_iter().zip([a, b, c, d]).fold(cell, |sum, (side, neighbour)| {
            ((self.tap(rate, side, beyond) + rate) * 0.5).mul_add(neighbour - cell, sum)
        })
    }
}
