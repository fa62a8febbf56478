//! Smooth noise: random planes on a lattice in space and time, blended.

use super::{Args, Function, arg, label};
use crate::diagnostic::Problem;
use crate::ir::graph::{F, I};
use crate::ir::noise::ease;
use crate::ir::op::intrinsic;
use crate::lower::scope::name_hash;
use crate::lower::value::Type::{Number, Vector};
use crate::lower::value::Value;
use crate::lower::world::Edges;
use crate::lower::{Lowered, Lowering};

/// The lattice repeats after this many points on an axis that does not wrap, which keeps them exact as floats.
const LONGEST_PERIOD: f32 = 4_194_304.0;
/// Takes the blended planes to a spread that fills -1 to 1 and seldom flattens against either end.
const GAIN: f32 = 1.0 / 90.0;

pub const FUNCTIONS: &[Function] = &[Function {
    name: "noise",
    parameters: &[arg("point", Vector), arg("t", Number).or(0.0), label("scale", Number).or(64.0)],
    help: "Smooth noise from -1 to 1, with hills about `scale` wide that change wholly as `t` grows by 1. It is \
           seamless if the edges wrap",
    lower: noise,
}];

fn noise<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
    let (point, scale) = (args.floats("point")?, args.float("scale")?);
    if scale.bounds().nan || scale.bounds().lo <= 0.0 {
        cx.stop_if(!scale.gt(0.0), |_| {
            Problem::error(args.span("scale"), "the `scale` of `noise` must be above zero")
        })?;
    }
    let (size, wraps, endless) = (cx.size()?, cx.edges()? == Edges::Wrap, scale.like(LONGEST_PERIOD));
    let along = |axis: usize| {
        if !wraps {
            return between(point[axis] * (scale.like(1.0) / scale), endless);
        }
        // Only a whole number of hills meets itself round a torus.
        let period = intrinsic::round(size[axis] / scale).max(1.0).min(endless);
        between(point[axis] * (period / size[axis]), period)
    };
    let [([left, right], x), ([top, bottom], y)] = [0, 1].map(along);
    let depth = (size.len() > 2).then(|| along(2));
    let (moments, t) = between(args.float("t")?, endless);
    // Keyed by the seed and not by the call, so that every call reads one field.
    let [first, second] = cx.seed_words()?;
    let key = |moment: I<'g>| intrinsic::hash(intrinsic::hash(moment, first) + name_hash("noise"), second);
    let square = |key: I<'g>, t: F<'g>| intrinsic::noise_square(left, right, top, bottom, x, y, t, key);
    let at = |moment: I<'g>, t: F<'g>| {
        let Some((layers, z)) = depth else { return square(key(moment), t) };
        // One slope serves both z and time. A random sign keeps the hills from drifting along z.
        let layer = |layer: I<'g>, z: F<'g>| {
            let key = intrinsic::hash(layer, key(moment));
            square(key, z + key.lt(0).select(-t, t))
        };
        intrinsic::mix(layer(layers[0], z), layer(layers[1], z - 1.0), ease(z))
    };
    let blended = intrinsic::mix(at(moments[0], t), at(moments[1], t - 1.0), ease(t));
    Ok(intrinsic::tanh(blended * GAIN).into())
}

/// The lattice points on either side of `at`, on a ring of `period`, and how far it is from the first to the second.
fn between<'g>(at: F<'g>, period: F<'g>) -> ([I<'g>; 2], F<'g>) {
    let before = intrinsic::remainder(at.floor(), period).max(0.0).truncate();
    let after = before + 1;
    ([before, after.umin(after - period.truncate())], at - at.floor())
}
