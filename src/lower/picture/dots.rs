//! Draws particles as anti-aliased dots and streaks. Their coverage is summed as integers, so their order cannot matter.

use super::Blend;
use super::footprint::Footprint;
use super::light::unit;
use crate::check::property;
use crate::ir::graph::{F, Graph, I};
use crate::ir::op::intrinsic;
use crate::ir::word::Int;
use crate::ir::{BufferId, Domain, Effect, Loop, Merge, Node, Shape, Varies};
use crate::lower::builtins::spread_hue;
use crate::lower::particle::Particle;
use crate::lower::plan::{Storage, Task};
use crate::lower::scope::Role;
use crate::lower::value::Type;
use crate::lower::{Failed, Lowered, Lowering};
use crate::syntax::ast::Expr;

/// A fully covered pixel, in the units of the sums.
const FULL: f32 = 1_048_576.0;

/// What a `draw` of some species says. Each value is worked out for each particle.
#[derive(Default)]
pub struct DotStyle<'g> {
    pub color: Option<&'g Expr>,
    pub radius: Option<&'g Expr>,
    pub tail: Option<&'g Expr>,
    pub opacity: Option<&'g Expr>,
    pub blend: Option<Blend>,
}

/// How one species looks.
pub struct Look<'g> {
    pub light: Vec<F<'g>>,
    pub opacity: F<'g>,
    /// In world units.
    pub radius: F<'g>,
    pub tail: Option<Vec<F<'g>>>,
}

/// Each particle of one species.
pub struct Dot<'g> {
    pub domain: Domain,
    pub particle: Particle<'g>,
    pub look: Look<'g>,
}

/// A sum for each pixel, as its low and high words.
#[derive(Clone, Copy)]
pub struct WideSum([BufferId; 2]);

impl WideSum {
    pub fn new(storage: &mut Storage, shape: Shape) -> Self {
        Self([(); 2].map(|()| storage.accumulator(shape)))
    }

    /// Adds `amount`, of which 1 counts as `one`.
    pub fn add(self, index: I, amount: F, one: f32) -> Effect {
        let (Self([buffer, high]), amount) = (self, amount.mul_add(one, 0.5).truncate().0.id);
        Effect::Scatter { buffer, merge: Merge::AddWide(high), index: index.0.id, amount }
    }

    pub fn total(self, graph: &Graph) -> F<'_> {
        let [low, high] = self.0.map(|buffer| Int(graph.add(Node::Load(buffer))));
        intrinsic::wide_to_float(low, high)
    }
}

impl<'g> Lowering<'g> {
    pub fn draw_dots(&mut self, particles: Vec<Particle<'g>>, style: &DotStyle<'g>) -> Lowered<()> {
        let mut dots = Vec::new();
        for particle in particles {
            let (look, scope) = self.within(self.aside(Role::Render).over(particle.clone()), |cx| cx.look(style));
            let domain = Domain::Particles(self.species[particle.species.0].pool);
            self.canvas()?.dots.push(Task::new("dots", domain, scope.effects));
            dots.push(look.map(|look| Dot { domain, particle, look }));
        }
        let dots: Vec<_> = dots.into_iter().collect::<Lowered<_>>()?;
        let blend = style.blend.unwrap_or(Blend::Over);
        match self.canvas()?.camera {
            Some(camera) => self.draw_in_space(&camera, &dots, blend),
            None => self.draw_in_plane(&dots, blend),
        }
    }

    fn draw_in_plane(&mut self, dots: &[Dot<'g>], blend: Blend) -> Lowered<()> {
        let Some(Dot { look: first, .. }) = dots.first() else { return Ok(()) };
        // Dots of one colour need only their coverage summed.
        let plain = dots.iter().all(|dot| dot.look.light == first.light)
            && first.light.iter().all(|channel| channel.0.varies() <= Varies::ByStep);
        let viewport = self.canvas()?.viewport;
        let sums: Vec<_> =
            (0..if plain { 1 } else { 4 }).map(|_| WideSum::new(&mut self.storage, viewport.picture)).collect();
        for Dot { domain, particle, look } in dots {
            let spot = viewport.spot(&self.world, &particle.position, look.radius, look.tail.as_deref());
            let Footprint { rounds, index, cover, .. } =
                viewport.footprint(spot, particle.present & look.opacity.gt(0.0));
            let cover = cover * look.opacity;
            let amounts = [cover].into_iter().chain(look.light.iter().map(|&channel| channel * cover));
            let scatter = |(sum, amount): (&WideSum, F<'g>)| sum.add(index, amount, FULL);
            let loops = vec![Loop {
                times: rounds.0.id,
                bears: None,
                effects: sums.iter().zip(amounts).map(scatter).collect(),
            }];
            self.canvas()?.dots.push(Task { loops, ..Task::new("dots", *domain, Vec::new()) });
        }

        let totals: Vec<F> = sums.iter().map(|sum| sum.total(self.graph)).collect();
        let per_cover = totals[0].like(1.0) / totals[0].max(1.0);
        let light = if plain { first.light.clone() } else { totals[1..].iter().map(|&sum| sum * per_cover).collect() };
        self.paint(&light, totals[0] / FULL, blend)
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
                self.require_known_not_negative(radius.float, "`radius`", expr.span).map(|()| radius.float)
            }),
            None => Ok(self.graph.tuned_float(self.default_radius())),
        };
        let opacity = style.opacity.map(|expr| self.number(expr, "`opacity`")).transpose()?;
        let tail = style.tail.map(|expr| self.floats(expr, Type::Vector, "`tail`")).transpose()?;
        let (color, transfer) = (color?, self.canvas()?.transfer);
        Ok(Look {
            light: color[..3].iter().map(|&channel| transfer.light(channel)).collect(),
            opacity: self
                .scope
                .guard
                .select(unit(color[3]) * opacity.map_or(color[3].like(1.0), |it| unit(it.float)), 0.0),
            radius: radius?,
            tail,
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
        if let [width, height, depth] = size[..] {
            // Seen from any side, they then hide about a third of what is behind them.
            let face = (width * height + height * depth + depth * width) / 2.0;
            return (0.4 * face / (std::f32::consts::PI * count as f32))
                .sqrt()
                .min(0.012 * width.max(height).max(depth));
        }
        let share = if self.layers.is_empty() { 0.2 } else { 0.01 };
        (share * size[0] * size[1] / (std::f32::consts::PI * count as f32)).sqrt().min(0.005 * size[0].max(size[1]))
    }
}
