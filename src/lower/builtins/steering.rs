//! The verbs that turn a particle by what its sensors read.

use super::{Args, Verb, arg, label};
use crate::diagnostic::Problem;
use crate::ir::graph::F;
use crate::ir::op::intrinsic;
use crate::lower::value::Type::{Angle, Number, Syntax};
use crate::lower::{Lowered, Lowering};

/// The widest sensor, in cells.
const MAX_WIDTH: u64 = 255;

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
        help: "Reads three sensors, at the heading and `spread` to each side, each the mean of `width` x `width` \
               cells. It goes straight on if the front is highest, turns to a random side if the front is lowest, and \
               otherwise turns to the higher side",
        lower: steer,
    },
    Verb {
        name: "snap",
        parameters: &[
            arg("field", Syntax),
            label("attract", Number).optional(),
            label("repel", Number).optional(),
            label("sensors", Number).or(8.0),
        ],
        help: "Reads a ring of sensors at each distance. It faces the highest of the `attract` ring, or away from the \
               highest of the `repel` ring if that is higher still",
        lower: snap,
    },
];

fn steer<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<()> {
    let width = cx.whole(args.value("width")?, 1..=MAX_WIDTH, "the `width` of a sensor", args.span("width"))? as u32;
    let heading = cx.heading(args.name, args.span)?;
    let ((x, y), (cos, sin)) = (intrinsic::direction(heading), intrinsic::direction(args.float("spread")?));
    let distance = args.float("distance")? * cx.world.per_unit();
    let (ahead, aside) = (cos * distance, sin * distance);
    let mut read = |by: (F<'g>, F<'g>)| match width {
        1 => cx.reading(args, by.into()),
        _ => cx.wide_reading(args, by.into(), width),
    };
    let front = read((x * distance, y * distance))?;
    let (minus, plus) = (read(intrinsic::rotate(x, y, ahead, -aside))?, read(intrinsic::rotate(x, y, ahead, aside))?);
    let way = intrinsic::steer(front, minus, plus, cx.random_bits()?);
    cx.set_heading(way.mul_add(args.float("turn")?, heading), args.span)
}

/// What a ring of sensors found.
struct Ring<'g> {
    highest: F<'g>,
    lowest: F<'g>,
    /// From the heading to the highest.
    turn: F<'g>,
}

fn snap<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<()> {
    let (sensors, heading) = (cx.sensor_count(args)?, cx.heading(args.name, args.span)?);
    // Of equal readings the least turn wins, and a coin says which side is tried first, so that nothing circles.
    let side = cx.random_bits()?.lt(0).select(heading.like(1.0), -1.0);
    let (x, y) = intrinsic::direction(heading);
    let mut ring = |name: &str| {
        let Some(distance) = args.float(name).ok().map(|it| it * cx.world.per_unit()) else { return Ok(None) };
        let front = cx.reading(args, [x * distance, y * distance])?;
        let mut ring = Ring { highest: front, lowest: front, turn: front.like(0.0) };
        for at in 1..sensors {
            let turn = front.like(at.div_ceil(2) as f32 * if at % 2 == 0 { -360.0 } else { 360.0 } / sensors as f32);
            let (cos, sin) = intrinsic::direction(turn);
            let reading = cx.reading(args, intrinsic::rotate(x, y, cos * distance, sin * distance * side).into())?;
            let turn = reading.gt(ring.highest).select(turn, ring.turn);
            ring = Ring { highest: ring.highest.max(reading), lowest: ring.lowest.min(reading), turn };
        }
        Ok(Some(ring))
    };
    let turn = match (ring("attract")?, ring("repel")?) {
        (Some(lure), Some(foe)) => foe.highest.gt(lure.highest).select(foe.turn + 180.0, lure.turn),
        (Some(lure), None) => lure.turn,
        (None, Some(foe)) => foe.highest.gt(foe.lowest).select(foe.turn + 180.0, 0.0),
        (None, None) => {
            let problem = Problem::error(args.span, "`snap` needs `attract:`, `repel:` or both");
            return Err(cx.fail(problem.help("each is the distance to a ring of sensors, as in `attract: 12`")));
        }
    };
    cx.set_heading(turn.mul_add(side, heading), args.span)
}
