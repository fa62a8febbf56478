//! Species: how many there are, their starting values, and the rules that each particle runs.

use super::particle::Particle;
use super::plan::Task;
use super::scope::{Role, name_hash};
use super::value::{SpeciesId, Type, Value, Whole};
use super::{Failed, Lowered, Lowering};
use crate::check::{MAX_MEMBERS, property};
use crate::diagnostic::{Problem, Span};
use crate::ir::graph::F;
use crate::ir::word::Int;
use crate::ir::{BufferId, Domain, Node, PoolId};
use crate::syntax::ast::{Expr, Group, Statement};

/// The most particles, so that a column stays within one GPU binding.
pub const MAX_PARTICLES: u32 = 500_000_000;
/// The most words that one species' variables may take.
const MAX_VARIABLE_WORDS: usize = 256;

/// The shape of a variable, and a column for each of its words.
pub type Stored<'g> = (Value<'g>, Vec<BufferId>);

pub struct Species<'g> {
    pub group: &'g Group,
    /// How many members it has, if it is a family.
    pub family: Option<u32>,
    /// How many of each member there are at the start.
    pub count: u32,
    pub pool: PoolId,
    pub first_tag: u32,
    pub first_lane: u32,
    pub variables: Vec<(&'g str, Lowered<Stored<'g>>)>,
    /// Whether it moves by its velocity when its rules end.
    pub coasts: bool,
}

impl Species<'_> {
    pub fn kinds(&self) -> u32 {
        self.family.unwrap_or(1)
    }

    pub fn total(&self) -> u32 {
        self.count * self.kinds()
    }
}

impl<'g> Lowering<'g> {
    /// The number of members of a family of species or substrates.
    pub fn members_of(&mut self, group: &'g Group) -> Lowered<Option<u32>> {
        let Some(expr) = &group.family else { return Ok(None) };
        let what = "the size of a family";
        let value = self.constant(&format!("{}[]:", group.name.text), expr, Type::Number, what)?;
        Ok(Some(self.whole(&value, 1..=MAX_MEMBERS as u64, what, expr.span)? as u32))
    }

    pub fn family_size(&mut self, id: SpeciesId) -> Lowered<Option<u32>> {
        self.members_of(self.outline.species().nth(id.0).ok_or(Failed)?)
    }

    /// Counts the species and gives each a pool.
    pub fn lay_out_species(&mut self) {
        let (mut particles, mut kinds) = (0, 0);
        for group in self.outline.species() {
            let family = self.members_of(group).unwrap_or(Some(1));
            kinds += family.unwrap_or(1) as usize;
            let mut count = property(&group.block, "count").map_or(Ok(0), |expr| self.count(group, expr)).unwrap_or(0);
            particles += u64::from(count) * u64::from(family.unwrap_or(1));
            if particles > u64::from(MAX_PARTICLES) {
                let span = property(&group.block, "count").map_or(group.name.span, |expr| expr.span);
                self.error(span, format!("this makes {particles} particles, and the limit is {MAX_PARTICLES}"));
                (particles, count) = (0, 0);
            }
            let (pool, variables) = (PoolId(0), Vec::new());
            self.species.push(Species {
                group,
                family,
                count,
                pool,
                first_tag: 0,
                first_lane: 0,
                variables,
                coasts: false,
            });
            if kinds > MAX_MEMBERS {
                self.give_up(group.name.span, format!("there are more than {MAX_MEMBERS} species, families included"));
            }
        }
        for id in 0..self.species.len() {
            self.add_pool(vec![SpeciesId(id)]);
        }
    }

    /// A count such as `0.15 * size.x * size.y` is rounded.
    fn count(&mut self, group: &'g Group, expr: &'g Expr) -> Lowered<u32> {
        let value = self.constant(&format!("{} count:", group.name.text), expr, Type::Number, "`count`")?;
        let count = value.number().and_then(|number| number.known()).ok_or(Failed)?.round();
        if !(0.0..=f64::from(MAX_PARTICLES)).contains(&count) {
            return Err(self.error(expr.span, format!("`count` must be from 0 to {MAX_PARTICLES}, not {count}")));
        }
        Ok(count as u32)
    }

    /// Gives the particles of a pool their starting values.
    pub fn start_pool(&mut self, pool: PoolId) -> Task {
        let lane = Int(self.graph.add(Node::Lane(0)));
        let (mut outcomes, mut effects) = (Vec::new(), Vec::new());
        for id in self.pools[pool.index()].species.clone() {
            let species = &self.species[id.0];
            let each = Int(self.graph.tuned(species.count.max(1)));
            let place = lane - Int(self.graph.tuned(species.first_lane));
            let member = if species.kinds() > 1 { place / each } else { self.graph.int(0) };
            let present = place.lt(Int(self.graph.tuned(species.total()))) & !place.lt(0);
            let index =
                Whole { word: (place - member * each).umin(each - 1), lo: 0, hi: i64::from(species.count.max(1)) - 1 };
            let particle = Particle {
                kind: self.kind_from(member, species.kinds(), false),
                identity: [lane, self.graph.int(0)],
                present,
                index: Some(index.number()),
                ..self.particle_from(id, &|_| self.graph.literal(0))
            };
            let (_, scope) = self.within(self.new_scope(Role::Start, "").over(particle), |cx| cx.starting_values(id));
            effects.extend(scope.effects);
            outcomes.extend(scope.particle.map(|particle| (present, particle)));
        }
        effects.extend(self.store_particles(&outcomes));
        Task::new("start", Domain::Particles(pool), effects)
    }

    /// Works out the starting values of the particle in scope, from the top of its block down.
    fn starting_values(&mut self, id: SpeciesId) {
        let (group, pool) = (self.species[id.0].group, self.species[id.0].pool);
        let given =
            ["position", "heading", "velocity"].into_iter().filter(|name| property(&group.block, name).is_some());
        // Each value draws from a site of its own, so that adding or moving one leaves the others alone.
        let site = |name: &str| (name_hash(&format!("{} {name}", group.name.text)), 0);

        self.scope.site = site("by default");
        let defaults = self.default_start(group.name.span);
        self.carry_on(defaults);
        self.scope.particle.iter_mut().for_each(|particle| particle.unset = given.clone().collect());
        for statement in &group.block.statements {
            let (Statement::Property { name, value } | Statement::Var { name, value }) = statement else { continue };
            self.scope.site = site(&name.text);
            if let Statement::Property { .. } = statement {
                let outcome = self.starting_property(&name.text, value);
                self.carry_on(outcome);
                continue;
            }
            let start = self.starting_variable(id, value);
            let stored = start.clone().map(|shape| (shape.clone(), self.variable_columns(pool, &name.text, &shape)));
            self.species[id.0].variables.push((&name.text, stored));
            self.scope.particle.iter_mut().for_each(|particle| particle.variables.push((&name.text, start.clone())));
        }
    }

    fn default_start(&mut self, span: Span) -> Lowered<()> {
        let point = self.anywhere()?;
        self.jump(&point, span)?;
        self.particle("heading", span)?.heading = crate::ir::op::intrinsic::bearing(self.random_share()? * 360.0);
        Ok(())
    }

    fn starting_property(&mut self, name: &str, expr: &'g Expr) -> Lowered<()> {
        let ty = match name {
            "position" | "velocity" => Type::Vector,
            "heading" => Type::Angle,
            _ => return Ok(()),
        };
        let floats = self.floats(expr, ty, &format!("`{name}`"));
        self.particle(name, expr.span)?.unset.retain(|unset| *unset != name);
        match name {
            "position" => self.jump(&floats?, expr.span),
            "heading" => self.set_heading(floats?[0], expr.span),
            _ => self.set_velocity(&floats?, expr.span),
        }
    }

    fn starting_variable(&mut self, id: SpeciesId, expr: &'g Expr) -> Lowered<Value<'g>> {
        let value = self.eval(expr)?;
        self.require_data(&value, "a variable", expr.span)?;
        let taken: usize = self.species[id.0].variables.iter().flat_map(|(_, it)| it).map(|(_, it)| it.len()).sum();
        if taken + value.words().len() > MAX_VARIABLE_WORDS {
            let problem = Problem::error(expr.span, "the variables of this species hold too many numbers");
            return Err(self.fail(problem.help(format!("the limit is {MAX_VARIABLE_WORDS}"))));
        }
        let floats: Vec<F> = value.floats().unwrap_or_default();
        self.require_finite(&floats, expr.span).map(|()| value)
    }

    /// One step of the rules of every species in a pool.
    pub fn act(&mut self, pool: PoolId) -> Task {
        let (mut outcomes, mut effects) = (Vec::new(), Vec::new());
        for id in self.pools[pool.index()].species.clone() {
            let (before, group) = (self.stored_particle(id), self.species[id.0].group);
            // Identities already differ between species, and one site for the pool lets equal rules be shared.
            let scope = self.new_scope(Role::Species, &self.pools[pool.index()].name).over(before.clone());
            let (coasted, scope) = self.within(scope, |cx| {
                cx.run_rules(group.block.rules());
                cx.coast(id)
            });
            self.carry_on(coasted);
            effects.extend(scope.effects);
            outcomes.extend(scope.particle.map(|after| (before.present, after)));
        }
        effects.extend(self.store_particles(&outcomes));
        Task::new("act", Domain::Particles(pool), effects)
    }

    /// Friction, the speed cap, and the move by the velocity.
    fn coast(&mut self, id: SpeciesId) -> Lowered<()> {
        let group = self.species[id.0].group;
        let [friction, cap] = ["friction", "max_speed"].map(|name| {
            let expr = property(&group.block, name);
            expr.map(|expr| Lowered::Ok((self.number(expr, &format!("`{name}`"))?.float, expr.span))).transpose()
        });
        let (friction, cap) = (friction?, cap?);
        if let Some((friction, span)) = friction {
            self.require_share(friction, "`friction`", span)?;
        }
        if let Some((cap, span)) = cap {
            self.require_not_negative(cap, "`max_speed`", span)?;
        }
        if !self.species[id.0].coasts {
            return Ok(());
        }
        let span = group.name.span;
        let mut velocity = self.velocity("velocity", span)?;
        if let Some((friction, _)) = friction {
            velocity.iter_mut().for_each(|v| *v = *v * (friction.like(1.0) - friction));
        }
        if let Some((cap, _)) = cap {
            let speed = super::builtins::length(&velocity);
            let factor = speed.gt(cap).select(cap / speed, 1.0);
            velocity.iter_mut().for_each(|v| *v = *v * factor);
        }
        let by: Vec<F> = velocity.iter().map(|&v| v * self.world.per_unit()).collect();
        self.particle("velocity", span)?.velocity = velocity;
        by.iter().try_for_each(|&float| {
            self.stop_if(crate::ir::op::intrinsic::not_finite(float), |_| {
                Problem::error(span, format!("the velocity of `{}` has grown without limit", group.name.text))
                    .help("`friction:` or `max_speed:` keeps it in bounds")
            })
        })?;
        self.displace_by_finite(&by, span)
    }
}
