//! Colours and palettes. Channels are sRGB, as people write them; drawing turns them to linear light.

use colorgrad::{Gradient, preset};

use super::{Function, arg};
use crate::diagnostic::Span;
use crate::ir::graph::{F, Graph};
use crate::ir::op::intrinsic;
use crate::lower::value::Type::{Angle, Color, List, Number};
use crate::lower::value::Value;
use crate::lower::{Lowered, Lowering};

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "rgb",
        parameters: &[arg("r", Number), arg("g", Number), arg("b", Number), arg("a", Number).or(1.0)],
        help: "A colour from red, green, blue and alpha, each from 0 to 1",
        lower: |_, args| {
            Ok(Value::Color(["r", "g", "b", "a"].iter().map(|it| args.float(it)).collect::<Lowered<_>>()?))
        },
    },
    Function {
        name: "hsl",
        parameters: &[arg("hue", Angle), arg("saturation", Number), arg("lightness", Number), arg("a", Number).or(1.0)],
        help: "A colour from its hue, and a saturation, lightness and alpha from 0 to 1",
        lower: |_, args| {
            Ok(hsl(args.float("hue")?, args.float("saturation")?, args.float("lightness")?, args.float("a")?))
        },
    },
    Function {
        name: "palette",
        parameters: &[arg("colors", List), arg("t", Number)],
        help: "The colour at `t`, from 0 to 1, along a named palette or a list of colours",
        lower: |cx, args| {
            let stops = cx.palette(args.value("colors")?, args.span("colors"))?;
            cx.along(&stops, args.float("t")?, args.span("colors"))
        },
    },
];

/// A named palette is a list of this many colours.
const STOPS: usize = 65;

/// The colour at a place from 0 to 1.
type Palette = fn(f32) -> [u8; 4];

macro_rules! palettes {
    ($($name:ident),*) => {
        const PALETTES: &[(&str, Palette)] = &[$((stringify!($name), |t| preset::$name().at(t).to_rgba8())),*];
    };
}
palettes!(magma, inferno, plasma, viridis, cividis, turbo, spectral, greys, blues, greens, oranges, purples, reds);

pub fn palette_names() -> impl Iterator<Item = &'static str> {
    PALETTES.iter().map(|(name, _)| *name)
}

pub fn color_names() -> impl Iterator<Item = &'static str> {
    palette_names().chain(csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str()))
}

/// The palette or CSS colour with this name.
pub fn named_color<'g>(graph: &'g Graph, name: &str) -> Option<Value<'g>> {
    let color = |rgba: [u8; 4]| Value::Color(rgba.map(|channel| graph.float(f32::from(channel) / 255.0)).to_vec());
    if let Some((_, at)) = PALETTES.iter().find(|(known, _)| *known == name) {
        return Some(Value::list((0..STOPS).map(|i| color(at(i as f32 / (STOPS - 1) as f32)))));
    }
    let known = name == "transparent" || color_names().any(|known| known == name);
    csscolorparser::parse(name).ok().filter(|_| known).map(|parsed| color(parsed.to_rgba8()))
}

fn hsl<'g>(hue: F<'g>, saturation: F<'g>, lightness: F<'g>, alpha: F<'g>) -> Value<'g> {
    let chroma = saturation * lightness.min(hue.like(1.0) - lightness);
    let channel = |peak: f32| {
        let from_peak = intrinsic::unwind(hue - peak, hue.like(360.0), hue.like(1.0 / 360.0)).abs();
        lightness + chroma * (hue.like(3.0) - from_peak / 30.0).clamp(-1.0, 1.0)
    };
    Value::Color(vec![channel(0.0), channel(120.0), channel(240.0), alpha])
}

/// The default colour of number `index` among `count` things.
pub fn spread_hue<'g>(index: F<'g>, count: usize) -> Value<'g> {
    hsl(index * (360.0 / count as f32) + 195.0, index.like(0.9), index.like(0.6), index.like(1.0))
}

impl<'g> Lowering<'g> {
    /// The items of `list`, which must all be colours.
    pub(super) fn palette(&mut self, list: &Value<'g>, span: Span) -> Lowered<Vec<Value<'g>>> {
        let stops = list.items().unwrap_or_default().iter();
        stops.map(|stop| self.expect(stop.clone(), Color, "each item of a palette", span)).collect()
    }
}
