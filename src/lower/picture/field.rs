//! Draws a field: resampled to the pixels, levelled, and coloured.

use super::Blend;
use super::light::unit;
use crate::diagnostic::Span;
use crate::ir::graph::{F, Graph, I, Val};
use crate::ir::op::intrinsic;
use crate::ir::word::{Float, Int};
use crate::ir::{Buffer, BufferId, Domain, Effect, Node, Shape};
use crate::lower::builtins::{length, named_color, spread_hue};
use crate::lower::plan::Task;
use crate::lower::value::{Type, Value};
use crate::lower::{Failed, Lowered, Lowering};
use crate::model::Meter;

/// Automatic exposure looks at a grid of samples this many a side.
const SAMPLES: u32 = 256;

pub enum Ink<'g> {
    Palette(Vec<Value<'g>>, Span),
    /// The field is the brightness of this.
    Color(Value<'g>),
}

/// What a `draw` of a field says. Whatever is absent is chosen to look good.
#[derive(Default)]
pub struct FieldStyle<'g> {
    pub ink: Option<Ink<'g>>,
    pub levels: Option<[F<'g>; 2]>,
    pub gamma: Option<F<'g>>,
    pub opacity: Option<F<'g>>,
    pub smooth: bool,
    /// Whether a field that is high nearly everywhere is shown by where it is low.
    pub shows_change: bool,
    pub blend: Option<Blend>,
    /// Its place among several fields that are drawn together, and how many those are.
    pub member: Option<(usize, usize)>,
}

impl<'g> FieldStyle<'g> {
    /// With what is absent chosen for walls, which are solid and grey.
    pub fn for_walls(self, graph: &'g Graph) -> Self {
        let grey = Ink::Color(Value::Color([0.36, 0.38, 0.44, 1.0].map(|channel| graph.float(channel)).to_vec()));
        Self {
            ink: self.ink.or(Some(grey)),
            levels: self.levels.or(Some([0.0, 1.0].map(|level| graph.float(level)))),
            blend: self.blend.or(Some(Blend::Over)),
            ..self
        }
    }
}

impl<'g> Lowering<'g> {
    pub fn draw_field(&mut self, value: &Value<'g>, style: &FieldStyle<'g>, span: Span) -> Lowered<()> {
        let one = self.graph.float(1.0);
        let opacity = self.scope.guard.select(style.opacity.unwrap_or(one), 0.0);
        let opacity = self.resample(opacity, style.smooth)?.max(0.0);
        let (dark, first) = (self.canvas()?.dark, !self.canvas()?.painted && !self.canvas()?.is_transparent);
        let field = match value {
            Value::Color(_) => {
                let color = self.resample_all(value, style.smooth)?;
                let paint = if self.is_pigment(value) { Self::paint_pigment } else { Self::paint_color };
                return paint(self, &color, opacity, style.blend.unwrap_or(Blend::Over));
            }
            Value::Bool(truth) => truth.select(one, 0.0),
            Value::Vector(parts) => length(parts),
            _ => self.expect(value.clone(), Type::Number, "what is drawn", span)?.number().ok_or(Failed)?.float,
        };
        let level = self.level(field, style)?;
        let default = match style.member {
            Some((at, count)) => Ink::Color(spread_hue(self.graph.float(at as f32), count)),
            None => Ink::Palette(
                named_color(self.graph, "magma").and_then(|it| Some(it.items()?.to_vec())).ok_or(Failed)?,
                span,
            ),
        };
        match style.ink.as_ref().unwrap_or(&default) {
            Ink::Palette(stops, span) => {
                let stops: Vec<Value> = stops.iter().map(|it| self.resample_all(it, true)).collect::<Lowered<_>>()?;
                let color = self.along(&stops, level, *span)?;
                self.paint_color(&color, opacity, style.blend.unwrap_or(if first { Blend::Over } else { Blend::Add }))
            }
            Ink::Color(color) => {
                let color = self.resample_all(color, style.smooth)?;
                let blend = style.blend.unwrap_or(if dark { Blend::Add } else { Blend::Over });
                // Levels are perceptual, so that equal steps of the field look like equal steps on the screen.
                let transfer = self.canvas()?.transfer;
                let cover = if dark { transfer.light(level) } else { one - transfer.light(one - level) };
                self.paint_color(&color, cover * opacity, blend)
            }
        }
    }

    pub(super) fn paint_color(&mut self, color: &Value<'g>, cover: F<'g>, blend: Blend) -> Lowered<()> {
        let (channels, transfer) = (color.floats().ok_or(Failed)?, self.canvas()?.transfer);
        let light: Vec<F> = channels[..3].iter().map(|&channel| transfer.light(channel)).collect();
        self.paint(&light, cover * unit(channels[3]), blend)
    }

    /// Whether each channel of `color` comes from that channel of a colour substrate.
    fn is_pigment(&self, color: &Value<'g>) -> bool {
        let reads = |channel: Val, grid: BufferId| {
            let nodes = self.graph.reachable([channel.id], |_| false);
            nodes.into_iter().any(|id| self.graph.get(id).node().buffer() == Some(grid))
        };
        let mut layers = self.layers.iter().filter(|layer| layer.stored.ty() == Type::Color);
        layers.any(|layer| color.words().into_iter().zip(&layer.grids).all(|(channel, &grid)| reads(channel, grid)))
    }

    /// Paints a colour whose channels have faded together with its alpha, which must not dim them a second time.
    fn paint_pigment(&mut self, color: &Value<'g>, cover: F<'g>, blend: Blend) -> Lowered<()> {
        let (channels, transfer) = (color.floats().ok_or(Failed)?, self.canvas()?.transfer);
        let (alpha, brightest) = (channels[3], channels[0].max(channels[1]).max(channels[2]));
        // A channel above its alpha has not faded with it, as in `#ff000080`.
        let dimming = brightest.gt(alpha).select(unit(alpha / brightest), 1.0);
        let clear = alpha.like(1.0) - unit(alpha);
        // Decay scales sRGB values, so what shows through is mixed in as those, and a fading colour keeps its hue.
        let mixed = |(&channel, &under): (&F<'g>, &F<'g>)| match blend {
            Blend::Add => transfer.light(channel * dimming),
            Blend::Over => transfer.light(transfer.srgb(under).mul_add(clear, channel * dimming)),
        };
        let under = self.canvas()?.light;
        let light: Vec<F> = channels[..3].iter().zip(&under).map(mixed).collect();
        self.paint(&light, cover, blend)?;
        if blend == Blend::Over {
            self.canvas()?.light[3] = intrinsic::mix(under[3], alpha.like(1.0), unit(alpha) * unit(cover));
        }
        Ok(())
    }

    /// The field at each pixel, from 0 to 1.
    fn level(&mut self, field: F<'g>, style: &FieldStyle<'g>) -> Lowered<F<'g>> {
        let (lo, hi, gamma) = match style.levels {
            Some([lo, hi]) => (self.resample(lo, true)?, self.resample(hi, true)?, style.gamma),
            None => {
                let [lo, hi, gamma] = self.meter(field, style.shows_change)?;
                (lo, hi, style.gamma.or(Some(gamma)))
            }
        };
        let level = unit((self.resample(field, style.smooth)? - lo) * (lo.like(1.0) / (hi - lo)));
        Ok(match gamma {
            Some(gamma) => unit(intrinsic::power(level, self.resample(gamma, true)?)),
            None => level,
        })
    }

    /// Has the field sampled before each frame, and returns the levels and gamma that the host chooses from that.
    fn meter(&mut self, field: F<'g>, may_invert: bool) -> Lowered<[F<'g>; 3]> {
        let fields = self.canvas()?.fields;
        let shape = Shape::new(fields.width.min(SAMPLES), fields.height.min(SAMPLES));
        let [x, y] = [0, 1].map(|axis| Int(self.graph.add(Node::Lane(axis))));
        // Samples are scattered within their strata, so that they cannot all miss a regular pattern.
        let jitter = intrinsic::hash(x | (y << 16), x.like(0x9e37_79b9));
        let along = |lane: I<'g>, bits: I<'g>, cells: u32, samples: u32| {
            (lane * cells + (((bits & 0xffff) * cells) >> 16)) / samples
        };
        let index = along(y, jitter >> 16, fields.height, shape.height) * fields.stride
            + along(x, jitter, fields.width, shape.width);
        let buffer = self.storage.materialise(field.0, Domain::Grid(fields));
        let samples = self.storage.buffer(Buffer::Grid(shape));
        let store = Effect::Store { buffer: samples, value: self.graph.gather(buffer, index).id };
        let exposure = [0.0, 1.0, 1.0].map(|start: f32| self.storage.global(start.to_bits()));
        self.canvas()?.meters.push((
            Meter { samples, shape, exposure, may_invert },
            Task::new("meter", Domain::Grid(shape), vec![store]),
        ));
        Ok(exposure.map(|global| Float(self.graph.add(Node::Global(global)))))
    }

    fn resample_all(&mut self, value: &Value<'g>, smooth: bool) -> Lowered<Value<'g>> {
        let floats = value.floats().ok_or(Failed)?;
        let mut floats =
            floats.into_iter().map(|float| self.resample(float, smooth)).collect::<Lowered<Vec<_>>>()?.into_iter();
        Ok(value.map(|float| floats.next().unwrap_or(float)))
    }
}
