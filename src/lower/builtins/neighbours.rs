//! Looking at nearby particles, the force curves, and the arguments of `force` and `react`.

use super::{Args, Builtin, Function, Parameter, arg, label};
use crate::ir::graph::F;
use crate::ir::op::intrinsic;
use crate::ir::search::FoldKind;
use crate::ir::word::Float;
use crate::ir::{Buffer, Effect, Node, Varies, formulas};
use crate::lower::number::operate;
use crate::lower::pairs::Neighbours;
use crate::lower::particle::Particle;
use crate::lower::plan::Task;
use crate::lower::rough::Line;
use crate::lower::scope::{Role, Scope};
use crate::lower::value::Type::{Any, Number, Syntax, Vector};
use crate::lower::value::Value;
use crate::lower::{Failed, Lowered, Lowering};
use crate::syntax::ast::Operator;

pub const FORCE: Builtin<()> = Builtin {
    name: "force",
    parameters: &[
        label("on", Any),
        label("from", Any),
        label("range", Syntax),
        label("pull", Syntax),
        label("where", Syntax).optional(),
    ],
    help: "Each `from` particle within `range` adds `pull * toward` to the velocity of the `on` particle",
    lower: (),
};

pub const REACT: Builtin<()> = Builtin {
    name: "react",
    parameters: &[
        label("range", Syntax).optional(),
        label("chance", Syntax).optional(),
        label("rate", Syntax).optional(),
        label("every", Syntax).optional(),
        label("when", Syntax).optional(),
        label("place", Syntax).optional(),
        label("once", Syntax).optional(),
    ],
    help: "These follow an equation such as `a + b -> c`, and a body in braces may follow them",
    lower: (),
};

const CURVE: &[Parameter] = &[arg("d", Number), arg("a", Number), label("core", Number).or(0.3)];

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "nearest",
        parameters: &[
            label("over", Any),
            label("range", Syntax).optional(),
            label("where", Syntax).optional(),
            label("else", Vector).optional(),
        ],
        help: "The offset to the nearest particle in range, or zero if there is none",
        lower: |cx, args| cx.looking(args, |cx| nearest(cx, args)),
    },
    Function {
        name: "tent",
        parameters: CURVE,
        help: "Repels up to `core`, then rises to `a` halfway from there to 1, and falls to zero at 1",
        lower: |cx, args| {
            let (d, a, core) = curve(cx, args)?;
            let (one, rest) = (core.like(1.0), core.like(1.0) - core);
            let (x, scale) = unscaled(d);
            let (per_core, slope, start) = (scale / core, scale * 2.0 / rest, -(one + core) / rest);
            Ok(Value::from(match core.0.varies() <= Varies::ByStep {
                true => intrinsic::tent(x, a, per_core, slope, start),
                false => formulas::tent(x, a, per_core, slope, start),
            }))
        },
    },
    Function {
        name: "ramp",
        parameters: CURVE,
        help: "Repels up to `core`, and beyond it is `a * (1 - d)` up to 1",
        lower: |cx, args| {
            curve(cx, args).map(|(d, a, core)| d.le(core).select(repulsion(d, core), fading(d, a)).into())
        },
    },
    Function {
        name: "blend",
        parameters: CURVE,
        help: "`a * (1 - d)` up to 1, with the repulsion added up to `core`",
        lower: |cx, args| curve(cx, args).map(|(d, a, core)| (repulsion(d, core) + fading(d, a)).into()),
    },
];

fn curve<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<(F<'g>, F<'g>, F<'g>)> {
    let core = args.float("core")?;
    if !core.bounds().is_within(f32::MIN_POSITIVE, 1f32.next_down()) {
        let message = "`core` must be above 0 and below 1";
        cx.stop_if(!(core.gt(0.0) & core.lt(1.0)), |_| crate::diagnostic::Problem::error(args.span("core"), message))?;
    }
    cx.require_finite(&[args.float("d")?], args.span("d"))?;
    Ok((args.float("d")?, args.float("a")?, core))
}

/// `d` as a value and a factor that is the same for every pair.
fn unscaled(d: F<'_>) -> (F<'_>, F<'_>) {
    match Line::of(d) {
        Line { x, slope, offset: None } => (x, slope),
        _ => (d, d.like(1.0)),
    }
}

fn repulsion<'g>(d: F<'g>, core: F<'g>) -> F<'g> {
    d.like(0.0).min(operate(Operator::Subtract, operate(Operator::Divide, d, core), d.like(1.0)))
}

fn fading<'g>(d: F<'g>, a: F<'g>) -> F<'g> {
    a * d.like(0.0).max(operate(Operator::Subtract, d.like(1.0), d))
}

fn nearest<'g>(cx: &mut Lowering<'g>, args: &Args<'g>) -> Lowered<Value<'g>> {
    let (graph, point) = (cx.graph, cx.here(args.name, args.span)?);
    let sources = cx.neighbours(args, "over", &|cx| {
        Ok((cx.random_bits()?, cx.scope.partners[0].particle.as_ref().ok_or(Failed)?.species))
    })?;
    let mut best = (
        graph.float(f32::INFINITY),
        args.get("else").map_or(Ok(vec![graph.float(0.0); point.len()]), |_| args.floats("else"))?,
    );
    for (Neighbours { around, wanted, included }, (tie, species)) in sources {
        let [key, _, lane] = around.fold(
            FoldKind::Best,
            wanted,
            [around.pair.squared.bits() ^ u32::MAX, tie].map(|word| included.select(word, 0)),
        );
        let found = cx.particle_from(species, &|buffer| graph.gather(buffer, lane));
        let pair = cx.pair_of(&point, &found.position);
        let nearer = !key.equals(0) & pair.squared.lt(best.0);
        let offset = pair.offset().zip(best.1).map(|(new, old)| nearer.select(new * cx.world.quantum() as f32, old));
        best = (nearer.select(pair.squared, best.0), offset.collect());
    }
    Ok(Value::Vector(best.1))
}

impl<'g> Lowering<'g> {
    /// Runs `look` on the state as the step began, the particle's own included.
    pub(super) fn looking(
        &mut self,
        args: &Args<'g>,
        look: impl FnOnce(&mut Self) -> Lowered<Value<'g>>,
    ) -> Lowered<Value<'g>> {
        if !self.laid_out || self.scope.role == Role::Start {
            return Err(self.too_early(args.span));
        }
        if self.scope.pair.is_some() || !self.scope.partners.iter().all(|partner| partner.particle.is_none()) {
            let problem = crate::diagnostic::Problem::error(args.span, "a pair cannot look at neighbours of its own");
            return Err(self.fail(problem.help("keep the result in a variable of the species, and read that")));
        }
        let scope = match (&self.scope.particle, self.scope.role) {
            (Some(own), _) => Scope {
                particle: Some(Particle { present: own.present, ..self.stored_particle(own.species) }),
                effects: Vec::new(),
                ..self.scope.clone()
            },
            (None, Role::Substrate) => self.aside(Role::Substrate).over_cells(),
            (None, _) => Scope { effects: Vec::new(), ..self.scope.clone() },
        };
        if self.scope.role == Role::Substrate && !matches!(self.scope.place, Some(crate::lower::scope::Place::Cell)) {
            return Err(self.error(args.span, "a substrate can look at particles only from its own cell"));
        }
        let running = std::mem::take(&mut self.running);
        let (value, scope) = self.within(scope, look);
        (self.running, self.scope.site, self.scope.read_place) = (running, scope.site, true);
        if self.scope.role != Role::Substrate {
            self.scope.effects.extend(scope.effects);
            return value;
        }
        // Particles have moved by the time that substrates run, so the cells look first and keep what they saw.
        let mut effects = scope.effects;
        let kept = value?.map_words(&mut |word, _| {
            if word.varies() <= Varies::ByStep {
                return word;
            }
            let buffer = self.storage.buffer(Buffer::Grid(self.world.shape()));
            effects.push(Effect::Store { buffer, value: word.id });
            Float(self.graph.add(Node::Load(buffer))).assume(word.bounds()).0
        });
        self.looks.push(Task::new("look", self.cells(), effects));
        Ok(kept)
    }

    /// The particles named by the argument `over` that are within `range:` and meet `where:`, with `term` for each.
    pub fn neighbours<T>(
        &mut self,
        args: &Args<'g>,
        over: &str,
        term: &dyn Fn(&mut Self) -> Lowered<T>,
    ) -> Lowered<Vec<(Neighbours<'g>, T)>> {
        let (point, own, wanted) = (self.here(args.name, args.span)?, self.scope.particle.clone(), self.scope.active());
        let selection = self.selection(args.value(over)?, args.span(over))?;
        let range = args.expr("range");
        let by_pair = range.filter(|range| range.names().contains(&"other"));
        if range.is_none() && own.is_some() {
            let problem = crate::diagnostic::Problem::error(
                args.span,
                format!("for a particle, `{}` over others needs a `range:`", args.name),
            );
            return Err(self.fail(problem.help("write `range: all` for every one of them, or read a `measure`")));
        }
        let mut sources = Vec::new();
        for species in super::summaries::distinct(&selection) {
            let reach = match (range, by_pair) {
                (_, Some(range)) => self.widest_range(
                    range,
                    self.looking_at(&self.stored_particle(species), self.pair_of(&point, &point)),
                )?,
                (Some(range), None) => self.range(range)?,
                // Far enough for every particle in the cell, from anywhere in it.
                (None, _) => self.graph.float(self.world.cell * if self.layers.is_empty() { 1.42 } else { 0.71 }),
            };
            let around = self.around(self.species[species.0].pool, &point, own.as_ref(), reach);
            let other = self.narrowed(self.neighbour(around, species), &selection);
            let (looked, scope) = self.within(self.looking_at(&other, around.pair), |cx| {
                let cell = |point: &[crate::ir::graph::I<'g>]| cx.world.cell_index(point);
                let mut included = if range.is_none() {
                    other.present & cell(&point).equals(cell(&other.position))
                } else {
                    other.present
                };
                included = included & by_pair.map_or(Ok(included), |range| cx.in_range(range))?;
                let wanted = args.expr("where").map(|expr| cx.guarded(included, |cx| cx.condition(expr, "`where:`")));
                included = included & wanted.unwrap_or(Ok(included))?;
                Ok((included, cx.guarded(included, term)?))
            });
            self.scope.site = scope.site;
            self.scope.effects.extend(around.fold_checks(wanted, scope.effects));
            let (included, term) = looked?;
            sources.push((Neighbours { around, wanted, included }, term));
        }
        Ok(sources)
    }
}
