//! Draws dots in space as lit balls that hide one another, in a way that their order has no part in.
//!
//! A first pass finds, for each pixel, the nearest dot that touches it and the nearest that fills it. A second paints
//! those two exactly, and drops what is behind the latter. Any that lie between them let through exactly the light that
//! they should, and their colours are averaged, the nearer counting for more.

use super::Blend;
use super::camera::{Camera, Sighting};
use super::dots::{Dot, WideSum};
use super::footprint::Footprint;
use crate::ir::graph::{B, F, I};
use crate::ir::op::intrinsic;
use crate::ir::word::Int;
use crate::ir::{BufferId, Domain, Effect, Loop, Merge, NOWHERE, Node};
use crate::lower::plan::{Resource, Task};
use crate::lower::{Lowered, Lowering};

/// A key has a dot's nearness above its alpha, which takes these bits. So does each channel of a packed colour.
const BITS: u32 = 10;
const MOST: u32 = (1 << BITS) - 1;
/// A key of 1 stands for the float with these bits, 2^-32, and each further one for this many more.
const FARTHEST: u32 = (127 - 32) << 23;
const DROPPED_BITS: u32 = 6;
/// One, in the units of the sums.
const ONE: f32 = 134_217_728.0;
/// Toward the lamp, which is above the camera's left shoulder, and halfway from there to the camera.
const LAMP: [f32; 3] = [-0.45, -0.6, 0.66];
const GLINT: [f32; 3] = [-0.247, -0.329, 0.911];
/// How far the shadow of what is in front spreads, as shares of the picture's short side, and the weight of each.
const SHADOWS: [(f32, f32); 2] = [(0.004, 0.5), (0.02, 0.5)];
/// How dark it is.
const SHADE: f32 = 12.0;

/// The dots of some `draw` rules in a row.
#[derive(Clone, Copy)]
pub struct Scene<'g> {
    /// The canvas before them, and after.
    under: [F<'g>; 4],
    shown: [F<'g>; 4],
    /// The key of the nearest dot that fills each pixel. Every scene of a picture shares it.
    solid: BufferId,
    balls: Option<Balls>,
    /// The light of those that are added.
    added: Option<[WideSum; 3]>,
}

/// What each pixel has of the dots that cover what is behind them.
#[derive(Clone, Copy)]
struct Balls {
    /// The key of the nearest.
    front: BufferId,
    /// The packed colours of that one and of the solid one.
    colours: [BufferId; 2],
    /// Of those between: the logarithm of how much they dim, their weights, and their weighted light.
    between: [WideSum; 5],
}

/// What a pixel shows of one or more dots.
struct Layer<'g> {
    light: [F<'g>; 3],
    alpha: F<'g>,
    /// As [`Camera::behind`] has it.
    behind: F<'g>,
}

/// One pixel of one dot.
struct Fragment<'g> {
    footprint: Footprint<'g>,
    alpha: F<'g>,
    depth: F<'g>,
    key: I<'g>,
    /// How brightly the lamp lights it, and the white that it mirrors.
    lit: F<'g>,
    glint: F<'g>,
}

impl<'g> Fragment<'g> {
    fn scatter(&self, buffer: BufferId, when: B<'g>, amount: I<'g>) -> Effect {
        let index = when.select(self.footprint.index, NOWHERE).0.id;
        Effect::Scatter { buffer, merge: Merge::Max, index, amount: amount.0.id }
    }

    fn add(&self, sum: WideSum, when: B<'g>, amount: F<'g>) -> Effect {
        sum.add(when.select(self.footprint.index, NOWHERE), amount, ONE)
    }

    /// What its pixel has in a grid.
    fn meets(&self, buffer: BufferId) -> I<'g> {
        Int(self.key.0.graph.gather(buffer, self.footprint.index))
    }
}

fn is_above<'g>(a: I<'g>, b: I<'g>) -> B<'g> {
    !a.umin(b).equals(a)
}

/// The roots of some light, which spare levels for the darks, under a bit that says that there is a colour.
fn packed<'g>(light: &[F<'g>]) -> I<'g> {
    let level = |root: F<'g>| root.max(0.0).min(1.0).mul_add(MOST as f32, 0.5).truncate();
    light.iter().fold(light[0].bits().like(1), |word, &channel| (word << BITS) | level(channel))
}

fn unpacked(word: I<'_>) -> [F<'_>; 3] {
    [2, 1, 0].map(|at| ((word >> (at * BITS)) & MOST).to_float() * (1.0 / MOST as f32)).map(|root| root * root)
}

impl<'g> Lowering<'g> {
    pub(super) fn draw_in_space(&mut self, camera: &Camera<'g>, dots: &[Dot<'g>], blend: Blend) -> Lowered<()> {
        let (shape, light) = (self.canvas()?.viewport.picture, self.canvas()?.light);
        let mut scene = match self.canvas()?.scene {
            Some(scene) if scene.shown == light => scene,
            earlier => {
                let solid = earlier.map_or_else(|| self.storage.accumulator(shape), |it| it.solid);
                Scene { under: light, shown: light, solid, balls: None, added: None }
            }
        };
        for dot in dots {
            let fragment = self.fragment(camera, dot)?;
            match blend {
                Blend::Over => self.draw_ball(camera, dot, &fragment, &mut scene)?,
                Blend::Add => {
                    let sums =
                        *scene.added.get_or_insert_with(|| [(); 3].map(|()| WideSum::new(&mut self.storage, shape)));
                    let shows = is_above(fragment.key, fragment.meets(scene.solid));
                    let clearness = camera.clearness(fragment.depth, camera.fog);
                    let share = fragment.alpha * clearness * clearness;
                    let add = |(&sum, &channel): (&WideSum, &F<'g>)| fragment.add(sum, shows, channel * share);
                    self.scatter_from(dot.domain, &fragment, sums.iter().zip(&dot.look.light).map(add).collect());
                }
            }
        }
        self.canvas()?.light = scene.under;
        scene.balls.map_or(Ok(()), |balls| self.paint_balls(camera, balls, scene.solid))?;
        if let Some(sums) = scene.added {
            let one = self.graph.float(1.0);
            self.paint(&sums.map(|sum| sum.total(self.graph) / ONE), one, Blend::Add)?;
        }
        scene.shown = self.canvas()?.light;
        self.canvas()?.scene = Some(scene);
        Ok(())
    }

    fn fragment(&mut self, camera: &Camera<'g>, Dot { particle, look, .. }: &Dot<'g>) -> Lowered<Fragment<'g>> {
        let Sighting { spot, depths, presence } =
            camera.sight(&self.world, &particle.position, look.radius, look.tail.as_deref());
        let opacity = look.opacity * presence;
        let footprint = self.canvas()?.viewport.footprint(spot, particle.present & opacity.gt(0.0));

        // A dot of a pixel or so has no room to show its shape, and is lit as its middle is.
        let roundness = (spot.radius - 0.5).max(0.0).min(1.0);
        let [right, down] = footprint.across.map(|part| part * roundness);
        let facing = (right.like(1.0) - intrinsic::squared(right, down)).max(0.0).sqrt();
        let toward = |way: [f32; 3]| right.mul_add(way[0], down.mul_add(way[1], facing * way[2]));
        let lit = toward(LAMP).mul_add(0.55, 0.45).max(0.0).min(1.0);
        let glint = (0..4).fold(toward(GLINT).max(0.0).min(1.0), |power, _| power * power);

        // It is the inverse of the depth that runs evenly along a tail.
        let [head, end] = depths.map(|depth| depth.like(1.0) / depth);
        let depth = footprint.along.map_or(depths[0], |share| head.like(1.0) / intrinsic::mix(head, end, share));
        let nearness = camera.nearest() / facing.mul_add(-look.radius.max(0.0), depth);
        let nearness = (nearness.max(1e-9).min(0.999).bits() - FARTHEST) >> DROPPED_BITS;
        let alpha = footprint.cover * opacity;
        Ok(Fragment {
            key: (nearness << BITS) | alpha.mul_add(MOST as f32, 0.5).truncate(),
            alpha,
            depth,
            lit: (lit * lit).mul_add(1.05, 0.1),
            glint: glint * glint * roundness * 0.3,
            footprint,
        })
    }

    /// Has `effects` carried out for each pixel of each dot, before anything reads what they scatter into.
    fn scatter_from(&mut self, domain: Domain, fragment: &Fragment<'g>, effects: Vec<Effect>) {
        let results: Vec<_> = effects.iter().flat_map(Effect::buffers).map(Resource::Accumulator).collect();
        let loops = vec![Loop { times: fragment.footprint.rounds.0.id, bears: None, effects }];
        self.storage.produce(&results, Task { loops, ..Task::new("dots", domain, Vec::new()) });
    }

    fn draw_ball(
        &mut self,
        camera: &Camera<'g>,
        dot: &Dot<'g>,
        it: &Fragment<'g>,
        scene: &mut Scene<'g>,
    ) -> Lowered<()> {
        let (shape, backdrop) = (self.canvas()?.viewport.picture, self.canvas()?.backdrop);
        let Balls { front, colours, between } = *scene.balls.get_or_insert_with(|| Balls {
            front: self.storage.accumulator(shape),
            colours: [(); 2].map(|()| self.storage.accumulator(shape)),
            between: [(); 5].map(|()| WideSum::new(&mut self.storage, shape)),
        });
        let fills = (it.key & MOST).equals(MOST);
        let keys = vec![it.scatter(front, self.graph.truth(true), it.key), it.scatter(scene.solid, fills, it.key)];
        self.scatter_from(dot.domain, it, keys);

        // Fog is mixed into the roots of the light, so that it looks as thick on a pale background as on a dark one.
        let clearness = camera.clearness(it.depth, camera.fog);
        let fogged = |(&own, fog): (&F<'g>, F<'g>)| {
            intrinsic::mix(fog.sqrt(), own.mul_add(it.lit, it.glint).min(1.0).sqrt(), clearness)
        };
        let roots: Vec<F> = dot.look.light.iter().zip(backdrop).map(fogged).collect();
        let (is_front, solid) = (it.key.equals(it.meets(front)), it.meets(scene.solid));
        let mut effects = vec![
            it.scatter(colours[0], is_front & !is_above(solid, it.key), packed(&roots)),
            it.scatter(colours[1], !is_front & it.key.equals(solid), packed(&roots)),
        ];
        let weight = camera.clearness(it.depth, it.depth.like(2.0));
        let weight = (weight * weight * (weight * weight)).max(1e-3) * it.alpha;
        let dimming = -intrinsic::log((weight.like(1.0) - it.alpha).max(1e-3));
        let amounts = [dimming, weight].into_iter().chain(roots.iter().map(|&root| root * root * weight));
        let is_between = !is_front & is_above(it.key, solid);
        effects.extend(between.into_iter().zip(amounts).map(|(sum, amount)| it.add(sum, is_between, amount)));
        self.scatter_from(dot.domain, it, effects);
        Ok(())
    }

    /// Paints each pixel's solid dot, those in front of that, and then the nearest.
    fn paint_balls(&mut self, camera: &Camera<'g>, balls: Balls, solid: BufferId) -> Lowered<()> {
        let (graph, one, shape) = (self.graph, self.graph.float(1.0), self.canvas()?.viewport.picture);
        let [keys, colours] =
            [[balls.front, solid], balls.colours].map(|it| it.map(|it| Int(graph.add(Node::Load(it)))));
        let [front, solid] = [0, 1].map(|at| {
            let nearness = (((keys[at] >> BITS) << DROPPED_BITS) + FARTHEST).as_float();
            Layer {
                light: unpacked(colours[at]),
                alpha: colours[at].equals(0).select(one.like(0.0), (keys[at] & MOST).to_float() / MOST as f32),
                behind: camera.behind(camera.nearest() / nearness).min(4.0),
            }
        });
        let [dimming, weight, light @ ..] = balls.between.map(|sum| sum.total(graph));
        let between = Layer {
            light: light.map(|sum| sum * (one / weight.max(1.0))),
            alpha: one - intrinsic::exp(dimming / -ONE),
            behind: intrinsic::mix(front.behind, solid.behind, solid.alpha * 0.5),
        };
        let layers = [solid, between, front];

        // A layer is shaded by as much as the dots around its pixel are nearer than it is.
        let seen = |of: &dyn Fn(&Layer<'g>) -> F<'g>| {
            layers.iter().fold(one.like(0.0), |under, layer| intrinsic::mix(under, of(layer), layer.alpha))
        };
        let lobes = SHADOWS.map(|(share, weight)| (one.like(share * shape.width.min(shape.height) as f32), weight));
        let [covered, theirs] = [seen(&|_| one), seen(&|it| it.behind)].map(|it| self.halo(it, shape, false, &lobes));
        layers.into_iter().try_for_each(|Layer { light, alpha, behind }| {
            let unshaded = one / behind.mul_add(covered, -theirs).max(0.0).mul_add(SHADE, 1.0);
            self.paint(&light.map(|channel| channel * unshaded), alpha, Blend::Over)
        })
    }
}
