//! The `render` block. Each `draw` paints over a canvas, which is an expression over pixels in linear light.

mod camera;
mod canvas;
mod dots;
mod effects;
mod field;
mod footprint;
mod light;
mod outline;
mod resample;
mod scene;
mod view;

pub use camera::ANGLES;
pub use canvas::{Blend, Canvas};
pub use dots::DotStyle;
pub use field::{FieldStyle, Ink};

use self::light::Transfer;
use self::view::{Framing, Viewport};
use super::plan::{Phase, Task};
use super::scope::{Place, Role, Scope};
use super::value::{Type, Value};
use super::{Failed, Lowered, Lowering};
use crate::diagnostic::Span;
use crate::ir::graph::F;
use crate::ir::word::Int;
use crate::ir::{Buffer, Domain, Effect, Node};
use crate::model::{Picture, Timing};
use crate::syntax::ast::Statement;

/// The most pixels along a side.
pub const MAX_SIDE: u32 = 16_384;
pub const FPS: std::ops::RangeInclusive<f64> = 0.01..=1000.0;

pub fn fps_rule() -> String {
    format!("`fps` must be from {} to {}", FPS.start(), FPS.end())
}

/// The plans that make a frame.
pub struct Painting {
    pub picture: Picture,
    pub meter: Vec<Phase>,
    pub paint: Vec<Phase>,
}

impl<'g> Lowering<'g> {
    fn render_count(&mut self, name: &str, given: Option<u32>, least: u32, default: u32) -> Lowered<u32> {
        let written = self.setting(self.outline.render, &format!("render {name}"), Type::Number)?;
        let range = u64::from(least)..=u64::from(super::MAX_STEPS);
        let written = written.map(|(value, span)| self.whole(&value, range, &format!("`{name}`"), span)).transpose()?;
        Ok(given.or(written.map(|count| count as u32)).unwrap_or(default).max(least))
    }

    /// Which steps become frames.
    pub fn timing(&mut self) -> Lowered<Timing> {
        let frames = self.render_count("frames", self.overrides.frames, 1, 200);
        let every = self.render_count("every", self.overrides.every, 1, 1);
        let skip = self.render_count("skip", self.overrides.skip, 0, 0);
        Ok(Timing { frames: frames?, every: every?, skip: skip? })
    }

    fn fps(&mut self) -> Lowered<f64> {
        let written = self.setting(self.outline.render, "render fps", Type::Number)?;
        let written = written.map(|(value, span)| match value.number().and_then(|number| number.known()) {
            Some(fps) if FPS.contains(&fps) => Ok(fps),
            _ => Err(self.error(span, fps_rule())),
        });
        Ok(self.overrides.fps.or(written.transpose()?).unwrap_or(25.0))
    }

    /// The sRGB channels and the alpha of the background.
    fn background(&mut self) -> Lowered<[u8; 4]> {
        let Some((value, _)) = self.setting(self.outline.render, "render background", Type::Color)? else {
            return Ok([0, 0, 0, 255]);
        };
        let channels = value.floats().ok_or(Failed)?;
        Ok([0, 1, 2, 3].map(|at| (channels[at].known().unwrap_or(0.0) * 255.0).round() as u8))
    }

    fn blank_canvas(&mut self, background: [u8; 4]) -> Canvas<'g> {
        let (viewport, transfer) = (self.viewport(), Transfer::new(&mut self.storage, self.overrides.deep));
        let [red, green, blue, alpha] = background.map(|level| self.graph.tuned_float(f32::from(level) / 255.0));
        let [red, green, blue] = [red, green, blue].map(|channel| transfer.light(channel) * alpha);
        let brightness: u32 = background[..3].iter().map(|&level| u32::from(level) * u32::from(background[3])).sum();
        Canvas {
            viewport,
            camera: (self.world.axes() > 2).then(|| self.camera(viewport)),
            scene: None,
            fields: if self.layers.is_empty() { viewport.picture } else { self.world.shape() },
            transfer,
            light: [red, green, blue, alpha],
            backdrop: [red, green, blue, alpha],
            is_transparent: background[3] < 255,
            dark: brightness < 384 * 255,
            painted: false,
            has_added: false,
            dots: Vec::new(),
            meters: Vec::new(),
            remembered: Vec::new(),
        }
    }

    pub fn lower_picture(&mut self) -> Lowered<Painting> {
        let (timing, fps, background) = (self.timing(), self.fps(), self.background());
        let faded = self.render_count("loop", None, 0, 0);
        self.canvas = Some(self.blank_canvas(background.unwrap_or([0, 0, 0, 255])));

        let rules: Vec<&Statement> = self.outline.render.into_iter().flat_map(|block| block.rules()).collect();
        let is_draw = |it: &Statement| matches!(it, Statement::Rule(call) if call.name.text == "draw");
        let draws = self.outline.render.is_some_and(|block| block.flattened().into_iter().any(is_draw));
        let scope = self.field_scope()?;
        if self.is_aiming() {
            self.within(scope.clone(), |cx| cx.run_rules(rules.clone()));
            self.canvas()?.camera.iter_mut().for_each(|camera| camera.is_aiming = false);
        }
        let (drawn, scope) = self.within(scope, |cx| {
            let drawn = if draws { Ok(()) } else { cx.draw_everything() };
            cx.run_rules(rules);
            drawn
        });
        self.check_looks();
        let canvas = self.canvas.take().ok_or(Failed)?;
        let [red, green, blue, alpha] = canvas.levels();
        let words = match canvas.transfer {
            Transfer::Tables(_) => vec![red | (green << 8) | (blue << 16) | (alpha << 24)],
            Transfer::Formulas => vec![red | (green << 16), blue | (alpha << 16)],
        };

        let Canvas { viewport: Viewport { picture: shape, .. }, dots, meters, fields, remembered: mut stores, .. } =
            canvas;
        let (remembered, (meters, samples)) =
            (stores.iter().flat_map(Effect::buffers).collect(), meters.into_iter().unzip());
        let pixels: Vec<_> = words.iter().map(|_| self.storage.buffer(Buffer::Grid(shape))).collect();
        stores.extend(pixels.iter().zip(words).map(|(&buffer, word)| Effect::Store { buffer, value: word.0.id }));
        let paint = vec![
            Task::new("paint", Domain::Grid(shape), stores),
            Task::new("paint", Domain::Grid(fields), scope.effects),
        ];
        drawn?;
        let (timing, fps, background) = (timing?, fps?, background?);
        let faded = faded?.min(timing.frames);
        Ok(Painting {
            picture: Picture { shape, pixels, timing, faded, fps, background, remembered, meters },
            meter: vec![Phase::of(samples)],
            paint: vec![Phase::of(dots), Phase::of(paint)],
        })
    }

    fn canvas(&mut self) -> Lowered<&mut Canvas<'g>> {
        self.canvas.as_mut().ok_or(Failed)
    }

    /// How many pixels show the world along each axis, if this scope is a field that is being drawn.
    pub fn drawn_pixels(&self) -> Option<[u32; 2]> {
        let is_field = self.scope.role == Role::Render && self.scope.particle.is_none();
        self.canvas.as_ref().filter(|_| is_field).map(|canvas| canvas.viewport.fitted)
    }

    fn field_scope(&mut self) -> Lowered<Scope<'g>> {
        let scope = self.new_scope(Role::Render, "render").over_cells();
        if !self.layers.is_empty() || self.world.axes() > 2 {
            return Ok(scope);
        }
        let axes = self.canvas()?.viewport.axes;
        let centre = |axis: usize| {
            let (lane, Framing { origin, length, .. }) = (Int(self.graph.add(Node::Lane(axis as u8))), axes[axis]);
            let quanta =
                (lane.to_float() + 0.5 - origin) * (length.like(self.world.space.extent[axis] as f32) / length);
            self.world.travel(axis, lane.like(0), quanta, self.world.confining_edges()).at
        };
        Ok(Scope { place: Some(Place::Point(vec![centre(0), centre(1)])), ..scope })
    }

    /// Every substrate, the walls or the box, and then every species that would not be lost among them.
    fn draw_everything(&mut self) -> Lowered<()> {
        let values: Vec<Value> = self.layers.iter().map(|layer| layer.stored.clone()).collect();
        for (at, value) in values.iter().enumerate() {
            let member = (values.len() > 1).then_some((at, values.len()));
            self.draw_field(
                value,
                &FieldStyle { member, smooth: true, shows_change: member.is_some(), ..FieldStyle::default() },
                Span::default(),
            )?;
        }
        if self.walls.is_some() {
            let (walls, style) =
                (self.read_walls(Span::default())?, FieldStyle { smooth: true, ..FieldStyle::default() });
            self.draw_field(&walls, &style.for_walls(self.graph), Span::default())?;
        }
        self.draw_box(None, self.graph.float(1.0), Blend::Over)?;
        let particles = self.selected_particles(&Value::Word("all"), Span::default())?;
        // A crowd would only speckle the substrate that it has made.
        let most = if self.layers.is_empty() { usize::MAX } else { self.world.shape().cells() / 50 };
        let few = particles.into_iter().filter(|it| self.species[it.species.0].total as usize <= most).collect();
        self.draw_dots(few, &DotStyle::default())
    }

    fn paint(&mut self, light: &[F<'g>], cover: F<'g>, blend: Blend) -> Lowered<()> {
        self.canvas().map(|canvas| canvas.paint(light, cover, blend))
    }
}
