//! The `render` block. Each `draw` paints over a canvas, which is an expression over pixels in linear light.

mod dots;
mod field;
mod light;

pub use dots::DotStyle;
pub use field::{FieldStyle, Ink};

use super::plan::{Phase, Task};
use super::scope::{Place, Role, Scope};
use super::value::{Type, Value};
use super::{Failed, Lowered, Lowering};
use crate::check::planned;
use crate::diagnostic::Span;
use crate::ir::graph::{B, F, I};
use crate::ir::word::Int;
use crate::ir::{Buffer, Domain, Effect, Node, Shape};
use crate::model::{Meter, Picture, Timing};
use crate::syntax::ast::Statement;

/// The most pixels along a side.
pub const MAX_SIDE: u32 = 16_384;
pub const FPS: std::ops::RangeInclusive<f64> = 0.01..=1000.0;
/// The longest side of a picture whose size is not given.
const DEFAULT_SIDE: f64 = 1024.0;

pub fn fps_rule() -> String {
    format!("`fps` must be from {} to {}", FPS.start(), FPS.end())
}

/// How a layer meets what is under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    Add,
    Over,
}

/// The pixels that show the world. It keeps its shape, and is centred in the picture.
#[derive(Clone, Copy)]
struct Viewport {
    picture: Shape,
    offset: [u32; 2],
    size: [u32; 2],
}

pub struct Canvas<'g> {
    viewport: Viewport,
    /// The lanes that fields are worked out on: the cells if there are substrates, or else the pixels.
    fields: Shape,
    light: Vec<F<'g>>,
    /// Whether light added to the background would show.
    dark: bool,
    painted: bool,
    dots: Vec<Task>,
    meters: Vec<(Meter, Task)>,
    tables: light::Tables,
}

/// The plans that make a frame.
pub struct Painting {
    pub picture: Picture,
    pub meter: Vec<Phase>,
    pub paint: Vec<Phase>,
}

impl Viewport {
    fn new(world: &[f32], given: Option<[u32; 2]>) -> Self {
        let world = [f64::from(world[0]), f64::from(world[1])];
        let longest = world[0].max(world[1]);
        let scale = match given {
            Some([width, height]) => (f64::from(width) / world[0]).min(f64::from(height) / world[1]),
            // A world such as 1x1 is measured in something other than pixels.
            None if longest < 16.0 => DEFAULT_SIDE / 2.0 / longest,
            None => (DEFAULT_SIDE / longest).min(1.0),
        };
        let size = world.map(|side| ((side * scale).round() as u32).max(1));
        let [width, height] = given.unwrap_or(size);
        Self { picture: Shape::new(width, height), offset: [(width - size[0]) / 2, (height - size[1]) / 2], size }
    }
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

    fn picture_size(&mut self) -> Lowered<Option<[u32; 2]>> {
        let Some((value, span)) = self.setting(self.outline.render, "render size", Type::Vector)? else {
            return Ok(self.overrides.size);
        };
        let sides = value.floats().ok_or(Failed)?;
        let mut side = |axis: usize| {
            let pixels = crate::ir::op::intrinsic::round(sides[axis]).into();
            self.whole(&pixels, 1..=MAX_SIDE.into(), "a side of the picture", span).map(|pixels| pixels as u32)
        };
        let written = [side(0)?, side(1)?];
        Ok(Some(self.overrides.size.unwrap_or(written)))
    }

    fn background(&mut self) -> Lowered<[u8; 3]> {
        let Some((value, span)) = self.setting(self.outline.render, "render background", Type::Color)? else {
            return Ok([0; 3]);
        };
        let channels: Vec<f32> = value.floats().ok_or(Failed)?.iter().filter_map(|channel| channel.known()).collect();
        if channels[3] < 1.0 {
            return Err(self.fail(planned(span, "a transparent background")));
        }
        Ok([0, 1, 2].map(|channel| (channels[channel] * 255.0).round() as u8))
    }

    pub fn lower_picture(&mut self) -> Lowered<Painting> {
        let (timing, fps, background) = (self.timing(), self.fps(), self.background());
        let size = self.picture_size();
        let viewport = Viewport::new(&self.world.size, size.unwrap_or(None));
        let tables = light::Tables::new(&mut self.storage);
        let behind = background.unwrap_or([0; 3]);
        let backdrop: Vec<F> = behind.iter().map(|&level| self.graph.tuned_float(light::of_level(level))).collect();
        self.canvas = Some(Canvas {
            viewport,
            fields: if self.layers.is_empty() { viewport.picture } else { self.world.shape() },
            light: backdrop.clone(),
            dark: behind.iter().map(|&level| u32::from(level)).sum::<u32>() < 384,
            painted: false,
            dots: Vec::new(),
            meters: Vec::new(),
            tables,
        });

        let rules: Vec<&Statement> = self.outline.render.into_iter().flat_map(|block| block.rules()).collect();
        let scope = self.field_scope()?;
        let (drawn, scope) = self.within(scope, |cx| {
            cx.run_rules(rules.iter().copied());
            if rules.iter().all(|rule| matches!(rule, Statement::Let { .. })) { cx.draw_everything() } else { Ok(()) }
        });

        self.check_looks();
        let inside = self.pixel()?.1;
        let Canvas { light, dots, meters, fields, tables, .. } = self.canvas.take().ok_or(Failed)?;
        let shown = light.iter().zip(backdrop).map(|(&channel, behind)| tables.level(inside.select(channel, behind)));
        let rgba =
            shown.zip([0, 8, 16]).fold(self.graph.int(0xff00_0000), |rgba, (level, shift)| rgba | (level << shift));
        let pixels = self.storage.buffer(Buffer::Grid(viewport.picture));
        let store = vec![Effect::Store { buffer: pixels, value: rgba.0.id }];
        let paint = vec![
            Task::new("paint", Domain::Grid(viewport.picture), store),
            Task::new("paint", Domain::Grid(fields), scope.effects),
        ];
        let (meters, samples) = meters.into_iter().unzip();
        drawn.and(size)?;
        Ok(Painting {
            picture: Picture {
                shape: viewport.picture,
                pixels,
                timing: timing?,
                fps: fps?,
                background: background?,
                meters,
            },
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
        self.canvas.as_ref().filter(|_| is_field).map(|canvas| canvas.viewport.size)
    }

    /// The lane's pixel, counted from the corner of the viewport, and whether it is inside that.
    fn pixel(&mut self) -> Lowered<([I<'g>; 2], B<'g>)> {
        let Viewport { picture, offset, size } = self.canvas()?.viewport;
        let at = [0, 1].map(|axis| Int(self.graph.add(Node::Lane(axis as u8))) - offset[axis]);
        let filled = size == [picture.width, picture.height];
        Ok((at, if filled { self.graph.truth(true) } else { at[0].below(size[0]) & at[1].below(size[1]) }))
    }

    fn field_scope(&mut self) -> Lowered<Scope<'g>> {
        let scope = self.new_scope(Role::Render, "render").over_cells();
        if !self.layers.is_empty() {
            return Ok(scope);
        }
        let (size, pixel) = (self.canvas()?.viewport.size, self.pixel()?.0);
        let centre = |axis: usize| {
            let extent = self.world.space.extent[axis];
            ((pixel[axis].umin(size[axis] - 1).to_float() + 0.5) * (extent as f32 / size[axis] as f32)).truncate()
        };
        Ok(Scope { place: Some(Place::Point(vec![centre(0), centre(1)])), ..scope })
    }

    /// Every substrate, the walls, and then every species that would not be lost among them.
    fn draw_everything(&mut self) -> Lowered<()> {
        let values: Vec<Value> = self.layers.iter().map(|layer| layer.stored.clone()).collect();
        for (at, value) in values.iter().enumerate() {
            let member = (values.len() > 1).then_some((at, values.len()));
            self.draw_field(value, &FieldStyle { member, smooth: true, ..FieldStyle::default() }, Span::default())?;
        }
        if self.walls.is_some() {
            let (walls, style) =
                (self.read_walls(Span::default())?, FieldStyle { smooth: true, ..FieldStyle::default() });
            self.draw_field(&walls, &style.for_walls(self.graph), Span::default())?;
        }
        let particles = self.selected_particles(&Value::Word("all"), Span::default())?;
        // A crowd would only speckle the substrate that it has made.
        let most = if self.layers.is_empty() { usize::MAX } else { self.world.shape().cells() / 50 };
        let few = particles.into_iter().filter(|it| self.species[it.species.0].total as usize <= most).collect();
        self.draw_dots(few, &DotStyle::default())
    }

    /// Paints `light`, which covers the share `cover` of each pixel.
    fn paint(&mut self, light: &[F<'g>], cover: F<'g>, blend: Blend) -> Lowered<()> {
        let canvas = self.canvas()?;
        for (under, &light) in canvas.light.iter_mut().zip(light) {
            *under = match blend {
                Blend::Add => light.mul_add(cover, *under),
                Blend::Over if cover.0.literal() == Some(1f32.to_bits()) => light,
                Blend::Over => crate::ir::op::intrinsic::mix(*under, light, cover.min(1.0)),
            };
        }
        canvas.painted = true;
        Ok(())
    }
}
