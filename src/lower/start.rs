//! The starting values of particles, both those that a run begins with and those that it makes.

use super::cells::Applicant;
use super::particle::Particle;
use super::plan::Task;
use super::scope::{Role, Scope, name_hash};
use super::value::{SpeciesId, Type, Value, Whole};
use super::{Lowered, Lowering};
use crate::check::property;
use crate::diagnostic::{Problem, Span};
use crate::ir::graph::F;
use crate::ir::op::intrinsic;
use crate::ir::word::Int;
use crate::ir::{Buffer, Domain, Node, PoolId};
use crate::syntax::ast::{Expr, Statement};

/// The most words that one species' variables may take.
const MAX_VARIABLE_WORDS: usize = 256;
const PROPERTIES: [(&str, Type); 3] =
    [("position", Type::Vector), ("heading", Type::Angle), ("velocity", Type::Vector)];

/// Gives a variable a value of this shape, in place of its starting one.
pub type Supply<'s, 'g> = dyn FnMut(&mut Lowering<'g>, &str, &Value<'g>) -> Lowered<Option<Value<'g>>> + 's;

impl<'g> Lowering<'g> {
    /// Gives the particles of a pool their starting values. If their places may not be free, it joins `applicants`.
    pub fn start_pool(&mut self, pool: PoolId, applicants: &mut Vec<Applicant<'g>>) -> Task {
        let lane = Int(self.graph.add(Node::Lane(0)));
        let (mut outcomes, mut effects) = (Vec::new(), Vec::new());
        let layout = &self.pools[pool.index()];
        let may_clash = self.walls.is_some() || layout.species.iter().any(|it| self.species[it.0].is_exclusive);
        let draws = (may_clash && layout.count > 0).then(|| self.storage.buffer(Buffer::Column(pool)));
        let redrawn = draws.map_or(self.graph.int(0), |draws| self.draws_in(draws) * 0x9e37_79b9);
        for id in self.pools[pool.index()].species.clone() {
            let species = &self.species[id.0];
            let (roster, place) = (species.roster.clone(), lane - Int(self.graph.tuned(species.first_lane)));
            let count = (species.total / if roster.is_some() { 1 } else { species.kinds() }).max(1);
            let each = Int(self.graph.tuned(count));
            let member = if species.kinds() > 1 { place / each } else { self.graph.int(0) };
            let present = place.lt(Int(self.graph.tuned(species.total))) & !place.lt(0);
            let index = Whole { word: (place - member * each).umin(each - 1), lo: 0, hi: i64::from(count) - 1 };
            let particle = Particle {
                kind: self.kind_from(member, species.kinds(), false),
                identity: [lane, self.graph.int(0)],
                present,
                index: Some(index.number()),
                stored: None,
                is_housed: self.graph.truth(species.is_exclusive),
                ..self.particle_from(id, &|_| self.graph.literal(0))
            };
            let scope = Scope { identity: [lane, redrawn], ..self.new_scope(Role::Start, "").over(particle) };
            let (started, scope) = self.within(scope, |cx| {
                let read = roster.filter(|it| !it.rows.is_empty()).map(|roster| cx.start_from(id, &roster, index.word));
                if read.is_none_or(|read| read.is_err()) {
                    cx.starting_values(id, &[], &mut |_, _, _| Ok(None));
                }
                read.unwrap_or(Ok(()))
            });
            self.carry_on(started);
            effects.extend(scope.effects);
            outcomes.extend(scope.particle.map(|particle| (present, particle)));
        }
        let species = outcomes.iter().map(|(lanes, it)| (it.species, *lanes, it.position.clone())).collect();
        applicants.extend(draws.map(|draws| Applicant { pool, draws, species }));
        effects.extend(self.store_particles(&outcomes, true));
        Task::new("start", Domain::Particles(pool), effects)
    }

    /// Works out the starting values of the particle in scope, from the top of its block down. The properties that
    /// are `fixed` are left as they are. The first time, this also finds the shapes of the species' variables.
    pub fn starting_values(&mut self, id: SpeciesId, fixed: &[&str], supply: &mut Supply<'_, 'g>) {
        let (group, pool) = (self.species[id.0].group, self.species[id.0].pool);
        // Each value draws from a site of its own, so that adding or moving one leaves the others alone.
        let site = |name: &str| (name_hash(&format!("{} {name}", group.name.text)), 0);
        self.scope.site = site("by default");
        let defaults = self.default_start(fixed, group.name.span);
        self.carry_on(defaults);
        let open =
            PROPERTIES.into_iter().filter(|(name, _)| !fixed.contains(name) && property(&group.block, name).is_some());
        self.scope.particle.iter_mut().for_each(|particle| particle.unset = open.clone().map(|it| it.0).collect());

        for statement in &group.block.statements {
            match statement {
                Statement::Property { name, value } => {
                    let Some((name, ty)) = open.clone().find(|it| it.0 == name.text) else { continue };
                    self.scope.site = site(name);
                    let floats = self.floats(value, ty, &format!("`{name}`"));
                    self.scope.particle.iter_mut().for_each(|particle| particle.unset.retain(|unset| *unset != name));
                    let outcome = floats.and_then(|floats| self.set_property(name, &floats, value.span));
                    self.carry_on(outcome);
                }
                Statement::Var { name, value } => {
                    self.scope.site = site(&name.text);
                    let checks = self.scope.effects.len();
                    let start = self.starting_variable(id, value).and_then(|start| {
                        let supplied = supply(self, &name.text, &start)?;
                        supplied.iter().for_each(|_| self.scope.effects.truncate(checks));
                        Ok(supplied.unwrap_or(start))
                    });
                    if !self.laid_out {
                        let stored =
                            start.clone().map(|shape| (shape.clone(), self.variable_columns(pool, &name.text, &shape)));
                        self.species[id.0].variables.push((&name.text, stored));
                    }
                    self.scope
                        .particle
                        .iter_mut()
                        .for_each(|particle| particle.variables.push((&name.text, start.clone())));
                }
                _ => {}
            }
        }
    }

    fn default_start(&mut self, fixed: &[&str], span: Span) -> Lowered<()> {
        let (point, heading) = (self.anywhere()?, intrinsic::bearing(self.random_share()? * 360.0));
        if !fixed.contains(&"heading") {
            self.particle("heading", span)?.heading = heading;
        }
        if fixed.contains(&"position") { Ok(()) } else { self.jump(&point, span) }
    }

    /// Sets `position`, `heading` or `velocity`. Any other name is left alone.
    pub fn set_property(&mut self, name: &str, floats: &[F<'g>], span: Span) -> Lowered<()> {
        match name {
            "position" => self.jump(floats, span),
            "heading" => self.set_heading(floats[0], span),
            "velocity" => self.set_velocity(floats, span),
            _ => Ok(()),
        }
    }

    fn starting_variable(&mut self, id: SpeciesId, expr: &'g Expr) -> Lowered<Value<'g>> {
        let value = self.eval(expr)?;
        self.require_data(&value, "a variable", expr.span)?;
        let taken: usize = self.species[id.0].variables.iter().flat_map(|(_, it)| it).map(|(_, it)| it.len()).sum();
        if !self.laid_out && taken + value.words().len() > MAX_VARIABLE_WORDS {
            let problem = Problem::error(expr.span, "the variables of this species hold too many numbers");
            return Err(self.fail(problem.help(format!("the limit is {MAX_VARIABLE_WORDS}"))));
        }
        self.require_finite(&value.floats().unwrap_or_default(), expr.span).map(|()| value)
    }
}
