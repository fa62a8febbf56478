//! The verbs that move a particle.

use super::{Verb, arg};
use crate::ir::graph::F;
use crate::ir::op::intrinsic;
use crate::lower::value::Type::{Number, Vector};

pub const VERBS: &[Verb] = &[
    Verb {
        name: "forward",
        parameters: &[arg("distance", Number)],
        help: "Moves along the heading",
        lower: |cx, args| {
            let (x, y) = intrinsic::direction(cx.heading(args.name, args.span)?);
            let distance = args.float("distance")? * cx.world.per_unit();
            cx.displace(&[x * distance, y * distance], args.span)
        },
    },
    Verb {
        name: "move",
        parameters: &[arg("by", Vector)],
        help: "Moves by a vector",
        lower: |cx, args| {
            let by: Vec<F> = args.floats("by")?.into_iter().map(|part| part * cx.world.per_unit()).collect();
            cx.displace(&by, args.span)
        },
    },
    Verb {
        name: "wander",
        parameters: &[arg("distance", Number)],
        help: "Moves exactly that far, in a uniformly random direction",
        lower: |cx, args| {
            let by = cx.random_offset(args.float("distance")? * cx.world.per_unit())?;
            cx.displace(&by, args.span)
        },
    },
    Verb {
        name: "diffuse",
        parameters: &[arg("D", Number)],
        help: "A Brownian move, with variance `2 * D * dt` on each axis",
        lower: |cx, args| {
            let coefficient = args.float("D")?;
            cx.require_not_negative(coefficient, "the `D` of `diffuse`", args.span("D"))?;
            let deviation = (coefficient * 2.0 * cx.dt()?).sqrt() * cx.world.per_unit();
            let mut by = Vec::new();
            while by.len() < cx.world.axes() {
                by.extend(<[F; 2]>::from(cx.normals()?).map(|normal| normal * deviation));
            }
            cx.displace(&by[..cx.world.axes()], args.span)
        },
    },
    Verb {
        name: "accelerate",
        parameters: &[arg("by", Vector)],
        help: "Adds to the velocity",
        lower: |cx, args| {
            let before = cx.velocity(args.name, args.span)?;
            let after: Vec<F> = before.into_iter().zip(args.floats("by")?).map(|(v, by)| v + by).collect();
            cx.set_velocity(&after, args.span)
        },
    },
];
