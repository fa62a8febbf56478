//! Functions of vectors and angles.

use super::{Args, Function, arg};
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
        lower: |_, args| {
            let size = length(&args.floats("v")?);
            Ok(args.value("v")?.map(|part| size.equals(0.0).select(size, (part / size).clamp(-1.0, 1.0))))
        },
    },
    Function {
        name: "dot",
        parameters: &[arg("a", Any), arg("b", Any)],
        help: "The sum of the products of two vectors or lists",
        lower: dot,
    },
    Function {
        name: "rotate",
        parameters: &[arg("v", Vector), arg("by", Angle)],
        help: "A vector turned from +x toward +y",
        lower: |_, args| {
            let (v, (cos, sin)) = (args.floats("v")?, intrinsic::direction(args.float("by")?));
            Ok(pair(intrinsic::rotate(v[0], v[1], cos, sin)))
        },
    },
    Function {
        name: "angle",
        parameters: &[arg("v", Vector)],
        help: "The way that a vector points, from -180deg to 180deg. That of zero is zero",
        lower: |_, args| args.floats("v").map(|v| Value::Angle(intrinsic::angle(v[0], v[1]))),
    },
    Function {
        name: "direction",
        parameters: &[arg("a", Angle)],
        help: "The vector of length 1 at an angle",
        lower: |_, args| Ok(pair(intrinsic::direction(args.float("a")?))),
    },
];

fn pair<'g>((x, y): (F<'g>, F<'g>)) -> Value<'g> {
    Value::Vector(vec![x, y])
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
