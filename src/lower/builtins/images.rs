//! Images and patterns as inputs.

use super::{Args, Function, Parameter, arg, label};
use crate::input::Fit;
use crate::ir::bounds::Bounds;
use crate::ir::graph::Val;
use crate::ir::word::{Float, Int};
use crate::lower::dimensions::Planar;
use crate::lower::files::Named;
use crate::lower::overlay::Reading;
use crate::lower::value::Type::{Any, OneOf};
use crate::lower::value::Value;
use crate::lower::{Lowered, Lowering};

const FITTED: &[Parameter] = &[arg("path", Any), label("fit", OneOf(&["contain", "stretch", "cover"])).optional()];
const SHARE: Bounds = Bounds::between(0.0, 1.0);
/// The state that `yX` stands for.
const LAST_STATE: f32 = 264.0;

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "image",
        parameters: FITTED,
        help: "The brightness times the alpha of a PNG or JPEG at `position`, from 0 to 1. It is centred, and `fit:` \
               is `contain` (the default), `stretch` or `cover`",
        lower: |cx, args| Ok(Float(read(cx, args, Reading::Brightness(fit(args)))?).assume(SHARE).into()),
    },
    Function {
        name: "image_color",
        parameters: FITTED,
        help: "The colour of an image at `position`. It is transparent where the image does not reach",
        lower: |cx, args| {
            let rgba = Int(read(cx, args, Reading::Color(fit(args)))?);
            let channel = |shift: u32| (((rgba >> shift) & 0xff).to_float() / 255.0).assume(SHARE);
            Ok(Value::Color([0, 8, 16, 24].map(channel).to_vec()))
        },
    },
    Function {
        name: "in_image",
        parameters: FITTED,
        help: "A random point, likelier where an image is brighter, or where it is opaque if it has transparency",
        lower: |cx, args| {
            let file = file(cx, args)?;
            cx.point_in_image(&file, fit(args)).map(Value::Vector)
        },
    },
    Function {
        name: "pattern",
        parameters: &[arg("path", Any)],
        help: "The state at `position` of a centred Golly RLE pattern: 0 for dead, 1 for alive, and more if it has more",
        lower: |cx, args| Ok(Float(read(cx, args, Reading::State)?).assume(Bounds::between(0.0, LAST_STATE)).into()),
    },
];

fn fit(args: &Args) -> Fit {
    match args.get("fit") {
        Some(Value::Word("stretch")) => Fit::Stretch,
        Some(Value::Word("cover")) => Fit::Cover,
        _ => Fit::Contain,
    }
}

fn file<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<Named> {
    let example = format!("{}(\"{}\")", args.name, if args.name == "pattern" { "glider.rle" } else { "logo.png" });
    cx.named_file(args.value("path")?, &example, args.span("path"))
}

fn read<'g>(cx: &mut Lowering<'g>, args: &Args<'g>, reading: Reading) -> Lowered<Val<'g>> {
    if reading == Reading::State {
        cx.require_plane(Planar::Cells(args.name), args.span)?;
    }
    let file = file(cx, args)?;
    let point = cx.here(&format!("{}(...)", args.name), args.span)?;
    cx.read_overlay(&file, reading, &point)
}
