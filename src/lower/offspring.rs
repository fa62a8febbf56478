//! Particles that turn into others or give birth, and the limit on how many there may be.

use super::particle::Particle;
use super::plan::Task;
use super::scope::{Role, Scope};
use super::species::MAX_PARTICLES;
use super::value::{Number, SpeciesId, Type, Value};
use super::{Failed, Lowered, Lowering};
use crate::check::property;
use crate::diagnostic::{Problem, Span};
use crate::ir::graph::{B, I};
use crate::ir::op::intrinsic;
use crate::ir::word::Int;
use crate::ir::{CauseId, DEAD, Domain, Effect, GlobalId, Loop, Node, PoolId, Tally};

const DEFAULT_LIMIT: u32 = 20_000_000;
/// The most that one rule may bear to one parent in a step. Software adapters cut longer loops short.
pub const MAX_LITTER: u32 = 50_000;

/// A particle that a rule asks for.
#[derive(Clone)]
pub struct Product<'g> {
    pub species: SpeciesId,
    pub kind: Number<'g>,
    /// Values for `position`, `heading`, `velocity` and variables, which are otherwise inherited.
    pub given: Vec<(&'g str, Value<'g>)>,
    pub span: Span,
}

/// What `become`, `die` and `spawn` have asked for, each with its condition. It happens when the rules end.
#[derive(Clone, Default)]
pub struct Fates<'g> {
    pub becomes: Vec<(B<'g>, Product<'g>)>,
    pub dies: Vec<B<'g>>,
    pub spawns: Vec<(B<'g>, Product<'g>)>,
}

/// The sums of one step's births and deaths.
#[derive(Default)]
pub struct Census {
    births: Vec<(Span, Tally)>,
    deaths: Vec<Tally>,
    /// The stops for litters that are too large to bear, which are runaways too.
    pub floods: Vec<CauseId>,
}

impl<'g> Lowering<'g> {
    /// The one kind of particle that `value` names. A bare family gives the member that `parent` is of its own.
    pub fn product(&mut self, value: &Value<'g>, parent: Option<&Particle<'g>>, span: Span) -> Lowered<Product<'g>> {
        let &Value::Species { id, member } = value else {
            return Err(self.error(span, format!("this must be a species, not {}", value.describe())));
        };
        let species = &self.species[id.0];
        let inherited = parent.filter(|it| self.species[it.species.0].family == species.family).map(|it| it.kind);
        let kind = match member.or(inherited) {
            _ if species.kinds() == 1 => Number::constant(self.graph, 0.0, false),
            Some(kind) => kind,
            None => {
                let (name, kinds) = (&species.group.name.text, species.kinds());
                let problem = Problem::error(span, format!("this does not say which member of `{name}` to make"));
                return Err(self.fail(problem.help(format!("write `{name}[0]`, or `{name}[random({kinds})]`"))));
            }
        };
        Ok(Product { species: id, kind, given: Vec::new(), span })
    }

    /// `product`, with what it inherits from the first of `parents` to have it, where the scope is active.
    pub fn make(
        &mut self,
        product: &Product<'g>,
        parents: &[&Particle<'g>],
        identity: [I<'g>; 2],
    ) -> Lowered<Particle<'g>> {
        let blank = self.particle_from(product.species, &|_| self.graph.literal(0));
        let particle = Particle {
            species: product.species,
            kind: product.kind,
            identity,
            variables: Vec::new(),
            stored: None,
            present: self.scope.active(),
            index: Some(Number::constant(self.graph, 0.0, false)),
            ..parents.first().map_or(blank, |&parent| parent.clone())
        };
        let given = |name: &str| product.given.iter().find(|it| it.0 == name).map(|it| it.1.clone());
        // A species that does not move by a velocity has none to hand on.
        let coasts = parents.first().is_some_and(|parent| self.species[parent.species.0].coasts);
        let is_inherited = |name: &str| if name == "velocity" { coasts } else { !parents.is_empty() };
        let fixed =
            ["position", "heading", "velocity"].into_iter().filter(|&name| is_inherited(name) || given(name).is_some());
        let scope = Scope { timeless: false, ..self.new_scope(Role::Start, "").over(particle) };
        let (made, scope) = self.within(scope, |cx| {
            for (name, value) in &product.given {
                cx.set_property(name, &value.floats().unwrap_or_default(), product.span)?;
            }
            cx.starting_values(product.species, &fixed.collect::<Vec<_>>(), &mut |_, name, shape| {
                let inherited = parents.iter().filter_map(|parent| parent.variable(name)?.ok());
                let mut fitting = given(name).into_iter().chain(inherited);
                Ok(fitting.find_map(|value| Value::merge(&[&value, shape], &mut |words| words[0])))
            });
            Ok(())
        });
        self.scope.effects.extend(scope.effects);
        let mut made =
            Particle { index: None, is_housed: self.graph.truth(false), ..made.and(scope.particle.ok_or(Failed))? };
        match parents.first().filter(|parent| parent.identity == identity) {
            Some(before) if before.position == made.position => {
                made.is_housed = before.is_housed & self.is_exclusive(&made)
            }
            Some(before) => made.position = self.off_walls(&made.position, &before.position),
            None => {}
        }
        Ok(made)
    }

    /// Gives birth `times` times. `describe` runs for each child, whose draws are its own.
    pub fn bear(
        &mut self,
        parent: Option<&Particle<'g>>,
        times: I<'g>,
        blame: Span,
        describe: impl FnOnce(&mut Self) -> Lowered<Product<'g>>,
    ) -> Lowered<()> {
        let (times, round) = (self.scope.active().select(times, 0), Int(self.graph.add(Node::Round)));
        // Each step of this can be undone, so no two parents have children of one identity by one rule.
        let [first, second] = self.site_keys()?;
        let [low, high] = self.scope.identity;
        let low = low + intrinsic::hash(high, first + round * 0x9e37_79b9);
        let high = high + intrinsic::hash(low, second);
        let identity = [low + intrinsic::hash(high, first), high];

        let scope = Scope { identity, guard: round.lt(times), effects: Vec::new(), ..self.scope.clone() };
        let (child, scope) = self.within(scope, |cx| {
            let product = describe(cx)?;
            cx.make(&product, parent.as_slice(), identity)
        });
        self.scope.site = scope.site;
        let child = Particle { present: self.graph.truth(true), ..child? };
        let stores =
            self.column_values(&child).into_iter().map(|(buffer, value)| Effect::Store { buffer, value: value.id });
        let (bears, effects) =
            (Some(self.species[child.species.0].pool), scope.effects.into_iter().chain(stores).collect());
        self.scope.loops.push(Loop { times: times.0.id, bears, effects });
        let into = self.storage.sum();
        self.census.births.push((blame, into));
        self.scope.effects.push(Effect::Reduce { into, value: times.0.id });
        Ok(())
    }

    /// Carries out what the rules of the particle in scope asked for, and gives what it may have become.
    pub fn meet_fates(&mut self) -> Lowered<Vec<(B<'g>, Particle<'g>)>> {
        let Fates { becomes, dies, spawns } = std::mem::take(&mut self.scope.fates);
        let particle = self.scope.particle.clone().ok_or(Failed)?;
        self.species[particle.species.0].has_offspring |= !(becomes.is_empty() && spawns.is_empty());
        for (when, product) in spawns {
            self.guarded(when, |cx| cx.bear(Some(&particle), cx.graph.int(1), product.span, |_| Ok(product)))?;
        }
        let lives = !dies.into_iter().fold(self.graph.truth(false), |any, dies| any | dies);
        let mut outcomes = Vec::new();
        for (when, product) in becomes {
            let made = self.guarded(when & lives, |cx| cx.make(&product, &[&particle], particle.identity))?;
            outcomes
                .push((made.present & self.finds_room(&made)?, Particle { present: self.graph.truth(true), ..made }));
        }
        self.scope.particle.iter_mut().for_each(|particle| particle.present = particle.present & lives);
        Ok(outcomes)
    }

    /// Adds the deaths among `effects` to the census, if there is one to keep.
    pub fn count_deaths(&mut self, pool: PoolId, effects: &mut Vec<Effect>) {
        let tags = self.pools[pool.index()].tag.filter(|_| self.pools.iter().any(|pool| pool.grows));
        let stored = effects.iter().find_map(|effect| match *effect {
            Effect::Store { buffer, value } if Some(buffer) == tags => Some((buffer, value)),
            _ => None,
        });
        let Some((tags, after)) = stored else { return };
        let [was_dead, is_dead] =
            [self.graph.add(Node::Load(tags)), self.graph.get(after)].map(|tag| Int(tag).equals(DEAD));
        let into = self.storage.sum();
        self.census.deaths.push(into);
        effects.push(Effect::Reduce { into, value: (is_dead & !was_dead).select(self.graph.int(1), 0).0.id });
    }

    /// The most particles that may be alive.
    pub fn limit(&mut self) -> Lowered<u32> {
        let start: u32 = self.pools.iter().map(|pool| pool.count).sum();
        let Some((value, span)) = self.setting(self.outline.world, "limit", Type::Number)? else {
            return Ok(DEFAULT_LIMIT.max(2 * start).min(MAX_PARTICLES));
        };
        match self.whole(&value, 0..=MAX_PARTICLES.into(), "`limit`", span)? as u32 {
            limit if limit < start => {
                Err(self.error(span, format!("the scenario starts with {start} particles, which is past this limit")))
            }
            limit => Ok(limit),
        }
    }

    /// Keeps count of the living, and stops the run at the rule that bore the most when they pass the limit.
    pub fn keep_census(&mut self, alive: GlobalId, limit: u32) -> (Task, Vec<CauseId>) {
        let (graph, Census { births, deaths, floods }) = (self.graph, std::mem::take(&mut self.census));
        let (mut effects, mut causes) = (Vec::new(), floods);
        let read = |global: GlobalId| Int(graph.add(Node::Global(global)));
        // Sums are capped past any limit, so that they cannot wrap.
        let size =
            |tally: Tally| read(tally.globals()[1]).equals(0).select(read(tally.globals()[0]).umin(1 << 29), 1 << 29);
        let total =
            |sizes: &mut dyn Iterator<Item = I<'g>>| sizes.fold(graph.int(0), |sum, size| (sum + size).umin(1 << 29));
        let (born, died) = (total(&mut births.iter().map(|it| size(it.1))), total(&mut deaths.into_iter().map(size)));
        let most = Int(graph.tuned(limit));
        let now = read(alive) + born - died;
        let over = most.lt(now) | most.lt(born);
        let largest = births
            .iter()
            .map(|it| size(it.1))
            .fold(graph.int(0), |largest, size| largest.lt(size).select(size, largest));
        for &(span, tally) in &births {
            let problem = Problem::error(span, format!("the population passed the limit of {limit} particles"))
                .label("this rule added the most")
                .help("slow its births, or raise `limit:` in the `world` block");
            causes.push(self.cause(problem));
            effects.push(Effect::Stop {
                cause: causes[causes.len() - 1],
                when: (over & size(tally).equals(largest)).0.id,
            });
        }
        effects.extend((!births.is_empty()).then_some(Effect::Set { global: alive, value: now.0.id }));
        (Task::new("globals", Domain::Once, effects), causes)
    }

    /// The check that ends a run, as a step begins, once `until:` holds.
    pub fn until(&mut self) -> Lowered<Option<(CauseId, Task)>> {
        let Some(expr) = self.outline.world.and_then(|world| property(world, "until")) else { return Ok(None) };
        let (over, mut scope) = self.within(self.new_scope(Role::Global, "until:"), |cx| cx.condition(expr, "`until`"));
        let cause = self.cause(Problem::error(expr.span, "the run is over"));
        scope.effects.push(Effect::Stop { cause, when: over?.0.id });
        Ok(Some((cause, Task::new("globals", Domain::Once, scope.effects))))
    }
}
