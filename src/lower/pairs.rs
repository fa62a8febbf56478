//! Expressions over pairs: a search around each lane, the particles on both sides, and folds back to the lane.

use super::particle::Particle;
use super::scope::Scope;
use super::sums::{Quantum, Terms, from_ordered, ordered};
use super::value::{Number, SpeciesId, Value, Whole};
use super::world::Edges;
use super::{Failed, Lowered, Lowering};
use crate::check::suggestion;
use crate::diagnostic::{Problem, Span};
use crate::ir::bounds::Bounds;
use crate::ir::graph::{B, F, I, Val};
use crate::ir::op::intrinsic;
use crate::ir::search::{Fold, FoldKind, PairPart, Search, TERM_BITS};
use crate::ir::word::{Float, Int};
use crate::ir::{Effect, Node, PoolId, Space, Varies};
use crate::syntax::ast::{Expr, Name};

/// A particle that an expression reaches by a name such as `other`.
#[derive(Clone)]
pub struct Partner<'g> {
    pub name: &'static str,
    /// If absent, the scope's own.
    pub particle: Option<Particle<'g>>,
    /// For a catalyst, what a body has added to it so far.
    pub gains: Option<Particle<'g>>,
}

impl<'g> Partner<'g> {
    pub fn new(name: &'static str, particle: &Particle<'g>) -> Self {
        Self { name, particle: Some(particle.clone()), gains: None }
    }
}

/// How two particles lie to each other.
#[derive(Clone, Copy)]
pub struct Pair<'g> {
    parts: [F<'g>; Space::MAX_AXES],
    axes: usize,
    pub squared: F<'g>,
}

impl<'g> Pair<'g> {
    fn new(offset: &[F<'g>]) -> Self {
        // This is `search::square`, with its first two axes as one instruction.
        let flat = intrinsic::squared(offset[0], offset[1]);
        let squared = offset[2..].iter().fold(flat, |sum, &part| part.mul_add(part, sum));
        Self { parts: one_for_each_axis(offset), axes: offset.len(), squared }
    }

    /// In quanta.
    pub fn offset(self) -> impl Iterator<Item = F<'g>> {
        self.parts.into_iter().take(self.axes)
    }

    pub fn reversed(self) -> Self {
        Self { parts: self.parts.map(|part| -part), ..self }
    }

    /// One over the distance in quanta.
    pub fn inverse(self) -> F<'g> {
        intrinsic::root_and_inverse(self.squared).1
    }
}

/// The parts of a point or an offset, with the last repeated for an axis that the world lacks.
fn one_for_each_axis<T: Copy>(parts: &[T]) -> [T; Space::MAX_AXES] {
    std::array::from_fn(|axis| parts[axis.min(parts.len() - 1)])
}

/// Each lane's neighbours in one pool.
#[derive(Clone, Copy)]
pub struct Around<'g> {
    pub search: Val<'g>,
    pub pair: Pair<'g>,
}

impl<'g> Around<'g> {
    pub fn lane(self) -> I<'g> {
        Int(self.search.graph.add(Node::Pair { search: self.search.id, part: PairPart::Lane }))
    }

    pub fn other(self, column: crate::ir::BufferId) -> Val<'g> {
        self.search.graph.add(Node::Other { search: self.search.id, column })
    }

    /// The parts of a fold, which are zero in lanes where it is not `wanted`.
    pub fn fold(self, kind: FoldKind, wanted: B<'g>, terms: [I<'g>; 2]) -> [I<'g>; 3] {
        let inputs = [self.search.id, wanted.0.id, terms[0].0.id, terms[1].0.id];
        [0, 1, 2].map(|part| wanted.select(Int(self.search.graph.add(Node::Fold(Fold { kind, part, inputs }))), 0))
    }

    pub fn count(self, wanted: B<'g>, included: B<'g>) -> I<'g> {
        self.fold(FoldKind::Sum, wanted, [Int(included.0) & 1; 2])[0]
    }

    /// Turns stops that depend on a neighbour into stops on whether any neighbour meets them.
    pub fn fold_checks(self, wanted: B<'g>, effects: Vec<Effect>) -> impl Iterator<Item = Effect> {
        effects.into_iter().map(move |effect| match effect {
            Effect::Stop { cause, when } if self.search.graph.get(when).varies() == Varies::ByPair => Effect::Stop {
                cause,
                when: self.fold(FoldKind::Max, wanted, [Int(self.search.graph.get(when)); 2])[0].0.id,
            },
            _ => effect,
        })
    }
}

/// Some of each lane's neighbours.
#[derive(Clone, Copy)]
pub struct Neighbours<'g> {
    pub around: Around<'g>,
    /// The lanes that want to know.
    pub wanted: B<'g>,
    pub included: B<'g>,
}

impl<'g> Neighbours<'g> {
    /// The quantum for terms no larger than `size`: from its bounds, or else from a first pass over the pairs.
    pub fn quantum(self, size: F<'g>) -> Quantum<'g> {
        Quantum::from_bounds([size], TERM_BITS).unwrap_or_else(|| {
            let sizes = [self.included.select(size.abs().bits(), 0); 2];
            Quantum::below(self.around.fold(FoldKind::Max, self.wanted, sizes)[0].as_float(), TERM_BITS)
        })
    }

    /// The sum of `x * scale`, which must be small enough for a term, as a float.
    pub fn sum(self, x: F<'g>, scale: F<'g>) -> F<'g> {
        let term = self.included.select(intrinsic::term(x, scale), 0);
        let [low, high, _] = self.around.fold(FoldKind::Sum, self.wanted, [term; 2]);
        intrinsic::wide_to_float(low, high)
    }
}

impl<'g> Terms<'g> for Vec<Neighbours<'g>> {
    fn count(&self, cx: &mut Lowering<'g>) -> Number<'g> {
        let word = self.iter().fold(cx.graph.int(0), |sum, it| sum + it.around.count(it.wanted, it.included));
        Whole { word, lo: 0, hi: 1 << 30 }.number()
    }

    fn sum(&self, cx: &mut Lowering<'g>, terms: &[F<'g>]) -> F<'g> {
        let sum = |(neighbours, &term): (&Neighbours<'g>, &F<'g>)| {
            let quantum = neighbours.quantum(term);
            Neighbours::sum(*neighbours, term, quantum.scale) * quantum.unit
        };
        self.iter().zip(terms).map(sum).reduce(|a, b| a + b).unwrap_or(cx.graph.float(0.0))
    }

    fn greatest(&self, cx: &mut Lowering<'g>, terms: &[F<'g>]) -> F<'g> {
        let keys = self
            .iter()
            .zip(terms)
            .map(|(it, &term)| it.around.fold(FoldKind::Max, it.wanted, [it.included.select(ordered(term), 0); 2])[0]);
        from_ordered(keys.fold(cx.graph.int(0), |a, b| (a ^ u32::MAX).umin(b ^ u32::MAX) ^ u32::MAX))
    }
}

impl<'g> Lowering<'g> {
    /// The particles of `pool` within `range` of `point`. `own` is the particle that is looking, if one is.
    pub fn around(&mut self, pool: PoolId, point: &[I<'g>], own: Option<&Particle<'g>>, range: F<'g>) -> Around<'g> {
        let (graph, quanta) = (self.graph, range * self.world.per_unit());
        let longest = Space::MAX_EXTENT as f32;
        let reach = quanta.mul_add(1.000_001, 1.0).max(0.0).min(longest);
        let identity = own.map_or(point[0] ^ point[1], |own| own.identity[0]);
        let [x, y, z] = one_for_each_axis(point);
        let inputs = [reach.truncate(), (quanta * quanta).bits(), identity, x, y, z].map(|input| input.0.id);
        let among_itself = own.is_some_and(|own| self.species[own.species.0].pool == pool);
        let search = graph.add(Node::Search(Search { pool, among_itself, inputs }));
        let known = quanta.bounds().hi.is_finite() || quanta.known().is_some();
        let columns = [&self.pools[pool.index()].position[..], &self.pools[pool.index()].identity[..1]].concat();
        self.storage.note_search(search, columns, if known { reach.bounds().hi as u32 } else { self.world.space.tile });

        let extent = |axis: usize| {
            self.world.space.extent[axis] as f32 / if self.world.edges == Edges::Wrap { 2.0 } else { 1.0 }
        };
        let along = |axis: usize| {
            let furthest = reach.bounds().hi.min(extent(axis));
            Float(graph.add(Node::Pair { search: search.id, part: PairPart::Offset(axis as u8) }))
                .assume(Bounds::between(-furthest, furthest))
        };
        let pair = Pair::new(&Vec::from_iter((0..point.len()).map(along)));
        let furthest = reach.bounds().hi.min((0..point.len()).map(extent).sum()).max(1.0);
        pair.squared.assume(Bounds::between(0.0, furthest * furthest * 1.000_001));
        Around { search, pair }
    }

    /// The neighbour, read as a particle of one species.
    pub fn neighbour(&self, around: Around<'g>, species: SpeciesId) -> Particle<'g> {
        self.particle_from(species, &|column| around.other(column))
    }

    /// How `to` lies from `from`.
    pub fn pair_of(&self, from: &[I<'g>], to: &[I<'g>]) -> Pair<'g> {
        let (space, wraps) = (&self.world.space, self.world.edges == Edges::Wrap);
        let apart = |axis: usize| match wraps {
            true => intrinsic::separation(from[axis], to[axis], to[axis].like(space.extent[axis])),
            false => to[axis] - from[axis],
        };
        Pair::new(&Vec::from_iter((0..from.len()).map(|axis| apart(axis).to_float())))
    }

    /// The value of a `range:`, which may be `all`.
    pub fn range(&mut self, expr: &'g Expr) -> Lowered<F<'g>> {
        if expr.name() == Some("all") && !self.outline.names.contains_key("all") {
            return Ok(self.graph.float(f32::INFINITY));
        }
        let range = self.number(expr, "a range")?.float;
        self.require_not_negative(range, "a range", expr.span).map(|()| range)
    }

    /// The most that a range which differs by pair can be. `scope` has stand-ins for the two particles.
    pub fn widest_range(&mut self, expr: &'g Expr, scope: Scope<'g>) -> Lowered<F<'g>> {
        let widest = self.within(scope, |cx| cx.range(expr)).0?.bounds().hi;
        if widest > 1e30 {
            let problem = Problem::error(expr.span, "a range that differs from pair to pair needs an upper limit");
            return Err(self.fail(
                problem.help(format!("write `min({}, 10)`, with a limit that suits it", self.sources.text(expr.span))),
            ));
        }
        Ok(self.graph.tuned_float(widest))
    }

    /// Whether the pair in scope is within a range that differs by pair.
    pub fn in_range(&mut self, expr: &'g Expr) -> Lowered<B<'g>> {
        let quanta = self.range(expr)? * self.world.per_unit();
        Ok(self.scope.pair.ok_or(Failed)?.squared.le(quanta * quanta))
    }

    /// An identity for the draws of a pair, which depends on the order of the two.
    pub fn pair_identity(&self, first: [I<'g>; 2], second: [I<'g>; 2]) -> [I<'g>; 2] {
        [intrinsic::hash(intrinsic::hash(first[0], first[0].like(0x9e37_79b9)) + first[1], second[0]), second[1]]
    }

    /// This scope, as it looks at one neighbour.
    pub fn looking_at(&self, other: &Particle<'g>, pair: Pair<'g>) -> Scope<'g> {
        Scope {
            partners: vec![Partner::new("other", other)],
            pair: Some(pair),
            identity: self.pair_identity(self.scope.identity, other.identity),
            guard: self.scope.guard & other.present,
            effects: Vec::new(),
            ..self.scope.clone()
        }
    }

    /// `r`, `offset` or `toward`, if `name` is one of those and a pair is in scope.
    pub fn pair_value(&self, name: &str) -> Option<Value<'g>> {
        let (pair, quantum) = (self.scope.pair?, self.world.quantum() as f32);
        Some(match name {
            "r" => {
                let furthest = pair.squared.bounds().hi.min(1e19).sqrt() * 1.000_01;
                let quanta = intrinsic::root_and_inverse(pair.squared).0.assume(Bounds::between(0.0, furthest));
                intrinsic::scaled(quanta, quanta.like(quantum)).into()
            }
            "offset" => Value::Vector(pair.offset().map(|part| part * quantum).collect()),
            "toward" => Value::Vector(
                pair.offset()
                    .map(|part| (part * pair.inverse()).assume(Bounds::between(-1.000_01, 1.000_01)))
                    .collect(),
            ),
            _ => return None,
        })
    }

    /// The place in scope of the partner that `expr` names.
    pub fn partner_named(&self, expr: &Expr) -> Option<usize> {
        let name = expr.name().filter(|name| !self.is_local(name))?;
        self.scope.partners.iter().position(|partner| partner.name == name)
    }

    /// Runs `body` with a partner as the scope's own particle, and keeps what it changes.
    pub fn as_partner<T>(&mut self, at: usize, body: impl FnOnce(&mut Self) -> T) -> T {
        if self.scope.partners[at].particle.is_none() {
            return body(self);
        }
        let scope = &mut self.scope;
        // The guard has to say for itself what the scope's own particle would have said.
        let outer = (scope.place.take(), scope.guard);
        scope.guard = scope.active();
        std::mem::swap(&mut scope.particle, &mut scope.partners[at].particle);
        let result = body(self);
        let scope = &mut self.scope;
        std::mem::swap(&mut scope.particle, &mut scope.partners[at].particle);
        (scope.place, scope.guard) = outer;
        result
    }

    /// `other.energy` and the like.
    pub fn partner_field(&mut self, at: usize, field: &Name) -> Lowered<Value<'g>> {
        const FIELDS: [&str; 4] = ["position", "heading", "velocity", "kind"];
        let (name, read_place) = (field.text.as_str(), self.scope.read_place);
        let value = self.as_partner(at, |cx| {
            let particle = cx.particle(name, field.span)?.clone();
            match particle.variable(name) {
                Some(value) => value,
                None if name == "kind" => Ok(Value::Number(particle.kind)),
                None if name == "velocity" => Ok(Value::Vector(cx.velocity_of(&particle))),
                None if FIELDS.contains(&name) => cx.built_in(name, field.span),
                None => {
                    let help = suggestion(name, particle.variables.iter().map(|it| it.0).chain(FIELDS));
                    let message =
                        format!("`{}` has no variable `{name}`", cx.species[particle.species.0].group.name.text);
                    Err(cx.fail(Problem::error(field.span, message).maybe_help(help)))
                }
            }
        });
        self.scope.read_place = read_place;
        value
    }

    /// Refuses `r`, `offset` or `toward` where it could mean either the pair's or the author's own.
    pub fn ambiguous(&mut self, name: &str, span: Span) -> Failed {
        let problem = Problem::error(span, format!("`{name}` is ambiguous: a pair has its own `{name}` here"));
        self.fail(problem.help(format!("rename your own `{name}`")))
    }
}
