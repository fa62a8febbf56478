//! Functions of vectors and angles.

use super::{Args, Function, arg, label};
use crate::diagnostic::Problem;
use crate::ir::graph::F;
use crate::ir::op::intrinsic;
use crate::lower::number::operate;
use crate::lower::operators::arithmetic;
use crate::lower::value::Type::{Angle, Any, Vector};
use crate::lower::value::Value;
use crate::lower::world::Edges;
use crate::lower::{Failed, Lowered, Lowering};
use crate::syntax::ast::Operator;

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "length",
        parameters: &[arg("v", Vector)],
        help: "The length of a vector",
        lower: |_, args| Ok(length(&args.floats("v")?).into()),
    },
    Function {
        name: "distance",
        parameters: &[arg("a", Vector), arg("b", Vector)],
        help: "How far apart two points are, the short way round if the edges wrap",
        lower: |cx, args| {
            let mut apart: Vec<F> = args.floats("a")?.into_iter().zip(args.floats("b")?).map(|(a, b)| a - b).collect();
            if cx.edges()? == Edges::Wrap {
                for (apart, side) in apart.iter_mut().zip(cx.size()?) {
                    *apart = intrinsic::unwind(*apart, side, side.like(1.0) / side);
                }
            }
            Ok(length(&apart).into())
        },
    },
    Function {
        name: "normalize",
        parameters: &[arg("v", Vector)],
        help: "The vector of length 1 that points the same way. That of zero is zero",
        lower: |_, args| Ok(Value::Vector(normalized(&args.floats("v")?))),
    },
    Function {
        name: "dot",
        parameters: &[arg("a", Any), arg("b", Any)],
        help: "The sum of the products of two vectors or lists",
        lower: dot,
    },
    Function {
        name: "cross",
        parameters: &[arg("a", Vector), arg("b", Vector)],
        help: "The cross product. In two dimensions it is a number, which is positive if `b` is turned from `a` toward +y",
        lower: |_, args| {
            let product = cross(&args.floats("a")?, &args.floats("b")?);
            Ok(if let [only] = product[..] { only.into() } else { Value::Vector(product) })
        },
    },
    Function {
        name: "rotate",
        parameters: &[arg("v", Vector), arg("by", Angle), label("about", Vector).optional()],
        help: "A vector turned from +x toward +y. In three dimensions that is `about: (0, 0, 1)`, and any axis will do",
        lower: rotate,
    },
    Function {
        name: "angle",
        parameters: &[arg("v", Vector)],
        help: "The way that the x and y of a vector point, from -180deg to 180deg. That of zero is zero",
        lower: |_, args| args.floats("v").map(|v| Value::Angle(intrinsic::angle(v[0], v[1]))),
    },
    Function {
        name: "direction",
        parameters: &[arg("a", Angle)],
        help: "The vector of length 1 at an angle. Its z, if it has one, is zero",
        lower: |cx, args| {
            let (x, y) = intrinsic::direction(args.float("a")?);
            Ok(Value::Vector([x, y, x.like(0.0)][..cx.axes_or(2)].to_vec()))
        },
    },
];

fn normalized<'g>(vector: &[F<'g>]) -> Vec<F<'g>> {
    let size = length(vector);
    vector.iter().map(|&part| size.equals(0.0).select(size, (part / size).clamp(-1.0, 1.0))).collect()
}

/// In a plane it has only its z.
fn cross<'g>(a: &[F<'g>], b: &[F<'g>]) -> Vec<F<'g>> {
    let planes = if a.len().min(b.len()) == 2 { &[[0, 1]][..] } else { &[[1, 2], [2, 0], [0, 1]] };
    planes.iter().map(|&[i, j]| a[i] * b[j] - a[j] * b[i]).collect()
}

fn rotate<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
    let (mut v, (cos, sin)) = (args.floats("v")?, intrinsic::direction(args.float("by")?));
    let Some(axis) = args.get("about").and_then(Value::floats) else {
        (v[0], v[1]) = intrinsic::rotate(v[0], v[1], cos, sin);
        return Ok(Value::Vector(v));
    };
    if axis.len() == 2 {
        let problem = Problem::error(args.span("about"), "a two-dimensional world has only one way to turn");
        return Err(cx.fail(problem.help("leave out `about:`")));
    }
    // What lies across the axis turns, and the rest stays. So with no axis, nothing turns.
    let axis = normalized(&axis);
    let sideways = cross(&axis, &v);
    let turned = v.iter().zip(&sideways).zip(cross(&axis, &sideways));
    let fold = cos.like(1.0) - cos;
    Ok(Value::Vector(turned.map(|((&part, &side), inward)| inward.mul_add(fold, side.mul_add(sin, part))).collect()))
}

pub fn length<'g>(vector: &[F<'g>]) -> F<'g> {
    let square = |&part: &F<'g>| operate(Operator::Multiply, part, part);
    vector[1..].iter().map(square).fold(square(&vector[0]), |sum, square| sum + square).sqrt()
}

fn dot<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
    let (a, b) = (args.value("a")?, args.value("b")?);
    let products = arithmetic(Operator::Multiply, a, b).filter(|_| a.ty() == b.ty());
    let terms = match products {
        Some(Value::List(list)) => list.items.to_vec(),
        Some(parts @ (Value::Vector(_) | Value::Color(_))) => {
            parts.floats().ok_or(Failed)?.into_iter().map(Value::from).collect()
        }
        _ => return Err(cx.mismatch(args.name, a, b, args.span)),
    };
    cx.sum_of(&terms, args)
}
