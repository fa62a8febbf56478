//! Draws particles as anti-aliased dots. Their coverage is summed as integers, so their order cannot matter.

use super::light::unit;
use super::{Blend, Viewport};
use crate::check::property;
use crate::ir::graph::{F, I};
use crate::ir::op::intrinsic;
use crate::ir::word::Int;
use crate::ir::{Domain, Effect, Loop, Merge, NOWHERE, Node, Varies};
use crate::lower::builtins::{length, spread_hue};
use crate::lower::particle::Particle;
use crate::lower::plan::Task;
use crate::lower::scope::Role;
use crate::lower::value::Type;
use crate::lower::world::Edges;
use crate::lower::{Failed, Lowered, Lowering};
use crate::syntax::ast::Expr;

/// In pixels. Software adapters cut loops short after 65,535 rounds.
const MAX_RADIUS: f32 = 126.0;
/// A fully covered pixel, in the units of the sums.
const FULL: f32 = 1_048_576.0;

/// What a `draw` of some species says. Each value is worked out for each particle.
#[derive(Default)]
pub struct DotStyle<'g> {
    pub color: Option<&'g Expr>,
    pub radius: Option<&'g Expr>,
    pub opacity: Option<&'g Expr>,
    pub blend: Option<Blend>,
}

/// How one species looks.
struct Look<'g> {
    light: Vec<F<'g>>,
    opacity: F<'g>,
    /// In world units.
    radius: F<'g>,
}

/// The pixels that a dot touches, one for each round of a loop.
struct Footprint<'g> {
    rounds: I<'g>,
    index: I<'g>,
    cover: F<'g>,
}

impl<'g> Lowering<'g> {
    pub fn draw_dots(&mut self, particles: Vec<Particle<'g>>, style: &DotStyle<'g>) -> Lowered<()> {
        let mut dots = Vec::new();
        for particle in particles {
            let (look, scope) = self.within(self.aside(Role::Render).over(particle.clone()), |cx| cx.look(style));
            let domain = Domain::Particles(self.species[particle.species.0].pool);
            self.canvas()?.dots.push(Task::new("dots", domain, scope.effects));
            dots.push(look.map(|look| (domain, particle, look)));
        }
        let dots: Vec<_> = dots.into_iter().collect::<Lowered<_>>()?;
        let Some((_, _, first)) = dots.first() else { return Ok(()) };

        // Dots of one colour need only their coverage summed.
        let plain = dots.iter().all(|(.., look)| look.light == first.light)
            && first.light.iter().all(|channel| channel.0.varies() <= Varies::ByStep);
        let shape = self.canvas()?.viewport.picture;
        let sums: Vec<_> =
            (0..if plain { 1 } else { 4 }).map(|_| [(); 2].map(|()| self.storage.accumulator(shape))).collect();
        for (domain, particle, look) in &dots {
            let Footprint { rounds, index, cover } = self.footprint(particle, look.radius)?;
            let cover = cover * look.opacity;
            let amounts = [cover].into_iter().chain(look.light.iter().map(|&channel| channel * cover));
            let scatter = |(&[low, high], amount): (&[_; 2], F<'g>)| Effect::Scatter {
                buffer: low,
                merge: Merge::AddWide(high),
                index: index.0.id,
                amount: amount.mul_add(FULL, 0.5).truncate().0.id,
            };
            let loops = vec![Loop {
                times: rounds.0.id,
                bears: None,
                effects: sums.iter().zip(amounts).map(scatter).collect(),
            }];
            self.canvas()?.dots.push(Task { loops, ..Task::new("dots", *domain, Vec::new()) });
        }

        let total = |sum: &[_; 2]| {
            let [low, high] = sum.map(|buffer| Int(self.graph.add(Node::Load(buffer))));
            intrinsic::wide_to_float(low, high)
        };
        let totals: Vec<F> = sums.iter().map(total).collect();
        let per_cover = totals[0].like(1.0) / totals[0].max(1.0);
        let light = if plain { first.light.clone() } else { totals[1..].iter().map(|&sum| sum * per_cover).collect() };
        self.paint(&light, totals[0] / FULL, style.blend.unwrap_or(Blend::Over))
    }

    /// The look of the particle in scope: what `draw` says, or else its species, or else a default.
    fn look(&mut self, style: &DotStyle<'g>) -> Lowered<Look<'g>> {
        let Particle { species, kind, .. } = *self.scope.particle.as_ref().ok_or(Failed)?;
        let block = &self.species[species.0].group.block;
        let color = match style.color.or(property(block, "color")) {
            Some(expr) => self.floats(expr, Type::Color, "`color`"),
            None => {
                let kinds =
                    |species: &[crate::lower::species::Species]| species.iter().map(|it| it.kinds()).sum::<u32>();
                let (before, all) = (kinds(&self.species[..species.0]), kinds(&self.species));
                spread_hue(kind.float + before as f32, all as usize).floats().ok_or(Failed)
            }
        };
        let radius = match style.radius.or(property(block, "radius")) {
            Some(expr) => self.number(expr, "`radius`").and_then(|radius| {
                let negative = radius.float.known().map(|_| radius.float);
                negative
                    .map_or(Ok(()), |it| self.require_not_negative(it, "`radius`", expr.span))
                    .map(|()| radius.float)
            }),
            None => Ok(self.graph.tuned_float(self.default_radius())),
        };
        let opacity = style.opacity.map(|expr| self.number(expr, "`opacity`")).transpose()?;
        let (color, tables) = (color?, self.canvas()?.tables);
        Ok(Look {
            light: color[..3].iter().map(|&channel| tables.light(channel)).collect(),
            opacity: self
                .scope
                .guard
                .select(unit(color[3]) * opacity.map_or(color[3].like(1.0), |it| unit(it.float)), 0.0),
            radius: radius?,
        })
    }

    /// Reports the faults in the `color:` and `radius:` of species that no `draw` shows.
    pub(super) fn check_looks(&mut self) {
        for id in (0..self.species.len()).map(crate::lower::value::SpeciesId) {
            let scope = self.new_scope(Role::Render, "").over(self.stored_particle(id));
            let look = self.within(scope, |cx| cx.look(&DotStyle::default())).0;
            self.carry_on(look.map(|_| ()));
        }
    }

    /// Dots that cover a pleasant share of the world, and much less of it over a substrate.
    fn default_radius(&self) -> f32 {
        let (size, count) = (&self.world.size, self.species.iter().map(|it| it.total).sum::<u32>().max(1));
        let share = if self.layers.is_empty() { 0.2 } else { 0.01 };
        (share * size[0] * size[1] / (std::f32::consts::PI * count as f32)).sqrt().min(0.005 * size[0].max(size[1]))
    }

    fn footprint(&mut self, particle: &Particle<'g>, radius: F<'g>) -> Lowered<Footprint<'g>> {
        let Viewport { picture, offset, size } = self.canvas()?.viewport;
        let radius = (radius * (size[0] as f32 / self.world.size[0])).max(0.0).min(MAX_RADIUS);
        // A dot smaller than a pixel is drawn a pixel wide and fainter, so that it gives the same light.
        let drawn = radius.max(0.5);
        let faintness = radius * radius / drawn.mul_add(drawn, 1.0 / 12.0);
        let faintness = radius.lt(0.5).select(faintness, faintness.max(radius * 0.5 + 0.5).min(1.0));
        let side = -(drawn.mul_add(-2.0, -1.0)).floor();
        let rounds = particle.present.select((side * side).truncate(), 0);

        let round = Int(self.graph.add(Node::Round));
        let row = ((round.to_float() + 0.5) * (side.like(1.0) / side)).floor();
        let steps = [row.mul_add(-side, round.to_float()), row];
        let mut visible = round.lt(rounds);
        let (mut pixel, mut apart) = (Vec::new(), Vec::new());
        for axis in 0..2 {
            let centre =
                particle.position[axis].to_float() * (size[axis] as f32 / self.world.space.extent[axis] as f32);
            let at = (centre - drawn).floor() + steps[axis];
            apart.push(at + 0.5 - centre);
            let at = match self.world.edges {
                Edges::Wrap => intrinsic::wrap(round.like(0), at, round.like(size[axis])),
                _ => at.truncate(),
            };
            visible = visible & at.below(size[axis]);
            pixel.push(at + offset[axis]);
        }
        let cover = unit(drawn + 0.5 - length(&apart));
        let index = (visible & cover.gt(0.0)).select(pixel[1] * picture.stride + pixel[0], NOWHERE);
        Ok(Footprint { rounds, index, cover: cover * faintness })
    }
}
