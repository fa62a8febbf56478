//! Functions of numbers. Most also work on each component of a vector, a colour or a list.

use super::{Args, Function, arg};
use crate::ir::bounds::Bounds;
use crate::ir::graph::F;
use crate::ir::op::intrinsic;
use crate::lower::operators::{arithmetic, order, pairwise};
use crate::lower::value::Type::{self, Any, List, Number};
use crate::lower::value::{Value, Whole};
use crate::lower::{Failed, Lowered, Lowering};
use crate::syntax::ast::Operator;

const X: &[super::Parameter] = &[arg("x", Any)];

pub const FUNCTIONS: &[Function] = &[
    Function { name: "abs", parameters: X, help: "The size, without the sign", lower: abs },
    Function {
        name: "sign",
        parameters: X,
        help: "-1, 0 or 1",
        lower: |cx, args| match cx.numeric(args, "x")? {
            Value::Angle(angle) => Ok(sign(*angle).into()),
            value => Ok(value.map(sign)),
        },
    },
    Function {
        name: "floor",
        parameters: X,
        help: "Rounds down",
        lower: |cx, args| match args.value("x")?.number().and_then(|number| number.floor) {
            Some(exact) => Ok(Value::Number(exact.number())),
            None => rounded(cx, args, |x| x.floor()),
        },
    },
    Function { name: "ceil", parameters: X, help: "Rounds up", lower: |cx, args| rounded(cx, args, |x| x.ceil()) },
    Function {
        name: "round",
        parameters: X,
        help: "The nearest whole number; halves go away from zero",
        lower: |cx, args| rounded(cx, args, intrinsic::round),
    },
    Function {
        name: "fract",
        parameters: X,
        help: "`x - floor(x)`, always under 1",
        lower: |cx, args| {
            each(cx, args, |x| x.like(1f32.next_down()).min(x - x.floor()).assume(Bounds { lo: 0.0, ..Bounds::ANY }))
        },
    },
    Function { name: "sqrt", parameters: X, help: "The square root", lower: |cx, args| each(cx, args, |x| x.sqrt()) },
    Function {
        name: "exp",
        parameters: X,
        help: "e to the power `x`",
        lower: |cx, args| each(cx, args, intrinsic::exp),
    },
    Function {
        name: "log",
        parameters: X,
        help: "The natural logarithm",
        lower: |cx, args| each(cx, args, intrinsic::log),
    },
    Function {
        name: "sin",
        parameters: X,
        help: "The sine of an angle, or of a number of radians",
        lower: |cx, args| trigonometric(cx, args, |_, sin| sin),
    },
    Function {
        name: "cos",
        parameters: X,
        help: "The cosine",
        lower: |cx, args| trigonometric(cx, args, |cos, _| cos),
    },
    Function {
        name: "tan",
        parameters: X,
        help: "The tangent",
        lower: |cx, args| trigonometric(cx, args, |cos, sin| sin / cos),
    },
    Function {
        name: "tanh",
        parameters: X,
        help: "The hyperbolic tangent",
        lower: |cx, args| each(cx, args, intrinsic::tanh),
    },
    Function {
        name: "clamp",
        parameters: &[arg("x", Any), arg("lo", Any), arg("hi", Any)],
        help: "`x`, kept between `lo` and `hi`",
        lower: |cx, args| cx.clamped(args.value("x")?, args),
    },
    Function {
        name: "mix",
        parameters: &[arg("a", Any), arg("b", Any), arg("t", Number).optional()],
        help: "`a` at `t = 0` and `b` at `t = 1`. `mix(list, t)` passes through each item in turn",
        lower: mix,
    },
    Function {
        name: "smoothstep",
        parameters: &[arg("lo", Any), arg("hi", Any), arg("x", Any)],
        help: "0 up to `lo`, 1 from `hi`, and a smooth rise between",
        lower: |cx, args| {
            let (lo, hi, x) = (args.value("lo")?, args.value("hi")?, args.value("x")?);
            let share = share_of_the_way(lo, hi, x).ok_or_else(|| cx.mismatch(args.name, lo, x, args.span))?;
            Ok(share.map(|t| (t * t * t.mul_add(-2.0, 3.0)).clamp(0.0, 1.0)))
        },
    },
    Function {
        name: "keyframes",
        parameters: &[arg("t", Number), arg("times", List), arg("values", List)],
        help: "Each of `values` at the matching time, straight lines between, and level beyond the ends",
        lower: keyframes,
    },
];

fn sign(x: F<'_>) -> F<'_> {
    x.gt(0.0).select(x.like(1.0), x.lt(0.0).select(x.like(-1.0), x)).assume(Bounds { lo: -1.0, hi: 1.0, nan: true })
}

/// `function` of each number. An angle must first be given a unit.
fn each<'g>(cx: &mut Lowering<'g>, args: &Args<'g>, function: fn(F<'g>) -> F<'g>) -> Lowered<Value<'g>> {
    let value = cx.numeric(args, "x")?;
    if value.ty() == Type::Angle {
        cx.expect(value.clone(), Number, &format!("the argument of `{}`", args.name), args.span("x"))?;
    }
    Ok(value.map(function))
}

fn rounded<'g>(cx: &mut Lowering<'g>, args: &Args<'g>, function: fn(F<'g>) -> F<'g>) -> Lowered<Value<'g>> {
    match args.value("x")? {
        whole if whole.number().is_some_and(|number| number.whole.is_some_and(|it| !it.is_small())) => {
            Ok(whole.clone())
        }
        _ => each(cx, args, function),
    }
}

fn abs<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
    let value = cx.numeric(args, "x")?;
    Ok(match value.number().and_then(|number| number.whole).filter(|it| it.fits() && !it.is_small()) {
        Some(Whole { word, lo, hi }) => {
            let word = word.lt(0).select(word.like(0) - word, word);
            Value::Number(Whole { word, lo: lo.max(-hi).max(0), hi: hi.max(-lo) }.number())
        }
        None => value.map(|x| x.abs()),
    })
}

fn trigonometric<'g>(cx: &mut Lowering<'g>, args: &Args<'g>, pick: fn(F<'g>, F<'g>) -> F<'g>) -> Lowered<Value<'g>> {
    fn of<'g>(value: &Value<'g>, pick: fn(F<'g>, F<'g>) -> F<'g>) -> Value<'g> {
        let picked = |(cos, sin): (F<'g>, F<'g>)| pick(cos, sin);
        match value {
            Value::Angle(degrees) => picked(intrinsic::direction(*degrees)).into(),
            Value::List(list) => Value::list(list.items.iter().map(|item| of(item, pick))),
            _ => value.map(|radians| picked(intrinsic::cos_sin(radians))),
        }
    }
    Ok(of(cx.numeric(args, "x")?, pick))
}

/// How far `x` has come from `lo` to `hi`, from 0 to 1. If they are equal it is a step.
fn share_of_the_way<'g>(lo: &Value<'g>, hi: &Value<'g>, x: &Value<'g>) -> Option<Value<'g>> {
    let (come, way) = (arithmetic(Operator::Subtract, x, lo)?, arithmetic(Operator::Subtract, hi, lo)?);
    let share = pairwise(&come, &way, &|come, way| {
        way.equals(0.0).select(come.lt(0.0).select(come.like(0.0), 1.0), (come / way).clamp(0.0, 1.0))
    })?;
    Some(if let Value::Angle(share) = share { share.into() } else { share })
}

fn mix<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
    let (a, b) = (args.value("a")?, args.value("b")?);
    if args.get("t").is_some() {
        return cx.mixed(a, b, args.float("t")?, args);
    }
    let list = cx.expect(a.clone(), List, "the first of two arguments of `mix`", args.span("a"))?;
    let t = cx.expect(b.clone(), Number, "the `t` of `mix`", args.span("b"))?.number().ok_or(Failed)?;
    cx.along(list.items().unwrap_or_default(), t.float, args.span("a"))
}

fn keyframes<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
    let (times, values) = (args.value("times")?.items(), args.value("values")?.items());
    let (times, values) = (times.unwrap_or_default(), values.unwrap_or_default());
    if times.len() != values.len() || times.is_empty() {
        let message = format!("`keyframes` needs a value for each time, not {} for {}", values.len(), times.len());
        return Err(cx.error(args.span, message));
    }
    let mut result = values[0].clone();
    for (times, value) in times.windows(2).zip(&values[1..]) {
        let share = share_of_the_way(&times[0], &times[1], args.value("t")?).and_then(|share| share.number());
        let share = share.ok_or_else(|| cx.error(args.span("times"), "the times of `keyframes` must be numbers"))?;
        if order(&times[1], &times[0]).is_some_and(|(less, _)| less.known() == Some(true)) {
            return Err(cx.error(args.span("times"), "the times of `keyframes` must not decrease"));
        }
        result = cx.mixed(&result, value, share.float, args)?;
    }
    Ok(result)
}

impl<'g> Lowering<'g> {
    fn mixed(&mut self, a: &Value<'g>, b: &Value<'g>, t: F<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
        pairwise(a, b, &|a, b| intrinsic::mix(a, b, t)).ok_or_else(|| self.mismatch(args.name, a, b, args.span))
    }

    /// `value` kept between the arguments `lo` and `hi`.
    pub(super) fn clamped(&mut self, value: &Value<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
        let (lo, hi) = (args.value("lo")?, args.value("hi")?);
        if order(hi, lo).is_some_and(|(less, _)| less.known() == Some(true) && self.scope.guard.known() != Some(false))
        {
            return Err(self.error(args.span, "the limits of `clamp` are the wrong way round"));
        }
        let raised =
            pairwise(value, lo, &|x, lo| lo.max(x)).ok_or_else(|| self.mismatch("clamp", value, lo, args.span))?;
        pairwise(&raised, hi, &|x, hi| hi.min(x)).ok_or_else(|| self.mismatch("clamp", value, hi, args.span))
    }

    /// The point at `t`, from 0 to 1, along evenly spaced `stops`.
    pub fn along(&mut self, stops: &[Value<'g>], t: F<'g>, span: crate::diagnostic::Span) -> Lowered<Value<'g>> {
        let Some(last) = stops.len().checked_sub(2) else {
            return stops.first().cloned().ok_or_else(|| self.error(span, "an empty list has nothing to pick"));
        };
        let place = t.clamp(0.0, 1.0) * (last + 1) as f32;
        let before = place.max(0.0).min(last as f32).floor();
        let index = before.truncate();
        let (a, b) = (self.pick(&stops[..=last], index, span)?, self.pick(&stops[1..], index, span)?);
        pairwise(&a, &b, &|a, b| intrinsic::mix(a, b, place - before)).ok_or_else(|| self.mismatch("mix", &a, &b, span))
    }
}
