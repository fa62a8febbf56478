//! The verbs of the `render` block.

use super::{Args, Verb, arg, label};
use crate::check::Definition;
use crate::diagnostic::Problem;
use crate::ir::Varies;
use crate::lower::picture::{Blend, DotStyle, FieldStyle, Ink};
use crate::lower::value::Type::{self, Angle, Bool, Color, List, Number, OneOf, Range, Syntax};
use crate::lower::value::{self, Value};
use crate::lower::{Failed, Lowered, Lowering};

pub const VERBS: &[Verb] = &[
    Verb {
        name: "draw",
        // Most are left unevaluated, since they may read each particle's variables or each member's `kind`.
        parameters: &[
            arg("what", Syntax),
            label("palette", Syntax).optional(),
            label("color", Syntax).optional(),
            label("levels", Syntax).optional(),
            label("gamma", Syntax).optional(),
            label("smooth", Bool).optional(),
            label("radius", Syntax).optional(),
            label("tail", Syntax).optional(),
            label("blend", OneOf(&["add", "over"])).optional(),
            label("opacity", Syntax).optional(),
        ],
        help: "Paints a field through a palette or as the brightness of one colour, a species as dots, the `walls`, or \
               the `box` of a three-dimensional world",
        lower: draw,
    },
    Verb {
        name: "camera",
        parameters: &[
            label("yaw", Angle).optional(),
            label("pitch", Angle).optional(),
            label("distance", Number).optional(),
            label("fog", Number).optional(),
        ],
        help: "Looks at a three-dimensional world in perspective. By default `yaw` is 30deg, `pitch` 20deg and `fog` 1, \
               from a `distance` at which the whole world fits",
        lower: |cx, args| cx.aim(args),
    },
    Verb {
        name: "glow",
        parameters: &[arg("radius", Number), label("strength", Number).or(0.6)],
        help: "Adds a halo of about that radius round all that has been drawn, with `strength` times its light",
        lower: |cx, args| {
            for name in ["radius", "strength"] {
                cx.require_known_not_negative(args.float(name)?, &format!("the `{name}` of `glow`"), args.span(name))?;
            }
            cx.glow(args.float("radius")?, args.float("strength")?, args.span("radius"))
        },
    },
    Verb {
        name: "afterglow",
        parameters: &[arg("share", Number)],
        help: "Keeps that share of the light of the last frame, for motion trails",
        lower: |cx, args| {
            let share = args.float("share")?;
            share
                .known()
                .map_or(Ok(()), |_| cx.require_share(share, "the share that `afterglow` keeps", args.span("share")))?;
            cx.afterglow(share)
        },
    },
];

fn draw<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<()> {
    let what = args.expr("what").ok_or(Failed)?;
    let blend = args.get("blend").map(|word| if matches!(word, Value::Word("add")) { Blend::Add } else { Blend::Over });
    if what.name() == Some("box") && cx.world.axes() > 2 && !cx.outline.names.contains_key("box") && !cx.is_local("box")
    {
        return outline(cx, args, blend);
    }
    let family = what.names().into_iter().find_map(|name| match cx.outline.names.get(name)?.1 {
        Definition::Substrate(group) if group.family.is_some() => Some(cx.layers_of(name).len()),
        _ => None,
    });
    let outer = cx.scope.kind;
    let mut drawn = Vec::new();
    let outcome = (0..family.unwrap_or(1)).try_for_each(|member| {
        cx.scope.kind = family.map(|_| value::Number::constant(cx.graph, member as f64, false));
        let value = cx.eval(what)?;
        if names_particles(&value) {
            return dots(cx, args, &value, blend);
        }
        // A list has a field for each member, or else for each of its items.
        let fields: Vec<(usize, &Value)> = match value.items() {
            Some(items) if family == Some(items.len()) => vec![(member, &items[member])],
            Some(items) if member == 0 => items.iter().enumerate().collect(),
            Some(_) => Vec::new(),
            None if drawn.contains(&value.words()) => Vec::new(),
            None => vec![(member, &value)],
        };
        drawn.push(value.words());
        let of_several = value.items().map(<[Value]>::len).or(family.filter(|_| what.names().contains(&"kind")));
        fields.into_iter().try_for_each(|(member, one)| {
            cx.scope.kind = Some(value::Number::constant(cx.graph, member as f64, false));
            field(cx, args, one, blend, of_several.filter(|&count| count > 1).map(|count| (member, count)))
        })
    });
    cx.scope.kind = outer;
    outcome
}

fn names_particles(value: &Value) -> bool {
    match value {
        Value::List(list) => list.items.iter().any(names_particles),
        _ => matches!(value, Value::Species { .. } | Value::Word("all")),
    }
}

fn refuse<'g>(cx: &mut Lowering<'g>, args: &Args<'g>, labels: &[&str], subject: &str, help: &str) -> Lowered<()> {
    match labels.iter().find(|name| args.expr(name).is_some()) {
        Some(name) => Err(cx.fail(Problem::error(args.span(name), format!("{subject} takes no `{name}:`")).help(help))),
        None => Ok(()),
    }
}

fn outline<'g>(cx: &mut Lowering<'g>, args: &Args<'g>, blend: Option<Blend>) -> Lowered<()> {
    let help = "it takes `color:`, `opacity:` and `blend:`";
    refuse(cx, args, &["palette", "levels", "gamma", "smooth", "radius", "tail"], "the box", help)?;
    let color = args.expr("color").map(|expr| cx.typed(expr, Color, "`color`")).transpose();
    let opacity = args.expr("opacity").map(|expr| cx.number(expr, "`opacity`")).transpose()?;
    cx.draw_box(color?, opacity.map_or(cx.graph.float(1.0), |it| it.float), blend.unwrap_or(Blend::Over))
}

fn dots<'g>(cx: &mut Lowering<'g>, args: &Args<'g>, species: &Value<'g>, blend: Option<Blend>) -> Lowered<()> {
    let help = "colour each dot by a value with `color: palette(magma, value)`";
    refuse(cx, args, &["palette", "levels", "gamma", "smooth"], "a species", help)?;
    if cx.scope.guard.0.varies() > Varies::ByStep {
        return Err(cx.error(args.span, "dots cannot be drawn under a condition that differs from cell to cell"));
    }
    let style = DotStyle {
        color: args.expr("color"),
        radius: args.expr("radius"),
        tail: args.expr("tail"),
        opacity: args.expr("opacity"),
        blend,
    };
    let particles = cx.selected_particles(species, args.span("what"))?;
    cx.draw_dots(particles, &style)
}

/// `member` is its place among several fields that are drawn together.
fn field<'g>(
    cx: &mut Lowering<'g>,
    args: &Args<'g>,
    value: &Value<'g>,
    blend: Option<Blend>,
    member: Option<(usize, usize)>,
) -> Lowered<()> {
    refuse(cx, args, &["radius", "tail"], "a field", "that shapes the dots of a species")?;
    let mut given =
        |name: &str, ty: Type| args.expr(name).map(|expr| cx.typed(expr, ty, &format!("`{name}`"))).transpose();
    let (palette, color) = (given("palette", List), given("color", Color));
    let (levels, gamma, opacity) = (given("levels", Range), given("gamma", Number), given("opacity", Number));
    let ink = match (palette?, color?) {
        (Some(_), Some(_)) => {
            return Err(cx.error(args.span("color"), "a field takes `palette:` or `color:`, not both"));
        }
        (Some(stops), None) => Some(Ink::Palette(cx.palette(&stops, args.span("palette"))?, args.span("palette"))),
        (None, Some(color)) => Some(Ink::Color(color)),
        (None, None) => None,
    };
    let float = |value: Option<Value<'g>>| value.and_then(|value| value.number()).map(|number| number.float);
    let mut style = FieldStyle {
        ink,
        levels: levels?.map(|range| [0, 1].map(|end| crate::ir::word::Float(range.words()[end]))),
        gamma: float(gamma?),
        opacity: float(opacity?),
        smooth: !matches!(args.get("smooth"), Some(Value::Bool(smooth)) if smooth.known() == Some(false)),
        blend,
        member,
        shows_change: false,
    };
    if let Some(smooth) = args.get("smooth") {
        cx.require_constant(smooth, "`smooth`", args.span("smooth"))?;
    }
    if style.gamma.is_some_and(|gamma| gamma.bounds().hi <= 0.0) {
        return Err(cx.error(args.span("gamma"), "`gamma` must be above zero"));
    }
    if style.levels.is_some_and(|[lo, hi]| lo.equals(hi).known() == Some(true)) {
        return Err(cx.error(args.span("levels"), "the two ends of `levels` must differ"));
    }
    if value.ty() == Color {
        refuse(cx, args, &["palette", "color", "levels", "gamma"], "a field of colours", "it is drawn as it is")?;
    }
    if args.expr("what").and_then(|it| it.name()) == Some("walls") && !cx.outline.names.contains_key("walls") {
        style = style.for_walls(cx.graph);
    }
    cx.draw_field(value, &style, args.span("what"))
}
