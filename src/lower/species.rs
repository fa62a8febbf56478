//! Species: how many there are, and the rules that each particle runs.

use super::builtins::Args;
use super::plan::Task;
use super::roster::Roster;
use super::scope::Role;
use super::value::{SpeciesId, Type, Value};
use super::{Failed, Lowered, Lowering};
use crate::check::{MAX_MEMBERS, property};
use crate::diagnostic::Problem;
use crate::ir::graph::F;
use crate::ir::{BufferId, Domain, PoolId};
use crate::syntax::ast::{Expr, Group};

/// The most particles, so that a column stays within one GPU binding.
pub const MAX_PARTICLES: u32 = 500_000_000;

/// The shape of a variable, and a column for each of its words.
pub type Stored<'g> = (Value<'g>, Vec<BufferId>);

pub struct Species<'g> {
    pub group: &'g Group,
    /// How many members it has, if it is a family.
    pub family: Option<u32>,
    /// How many there are at the start, all members together.
    pub total: u32,
    pub roster: Option<Roster>,
    pub pool: PoolId,
    pub first_tag: u32,
    pub first_lane: u32,
    pub variables: Vec<(&'g str, Lowered<Stored<'g>>)>,
    /// Whether it moves by its velocity when its rules end.
    pub coasts: bool,
    pub is_exclusive: bool,
    /// Whether its own rules make another particle, or turn it into one.
    pub has_offspring: bool,
}

impl Species<'_> {
    pub fn kinds(&self) -> u32 {
        self.family.unwrap_or(1)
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

    /// Counts the species, and gives a pool to each set of them that can turn into or bear one another.
    pub fn lay_out_species(&mut self) {
        let (mut particles, mut housed, mut kinds) = (0, 0, 0);
        for group in self.outline.species() {
            let family = self.members_of(group).unwrap_or(Some(1));
            let (count, from) = (property(&group.block, "count"), property(&group.block, "from"));
            let roster = from.and_then(|expr| self.roster(group, family, expr).ok());
            let each = count.map_or(Ok(0), |expr| self.count(group, expr)).unwrap_or(0);
            let mut total =
                roster.as_ref().map_or(u64::from(each) * u64::from(family.unwrap_or(1)), |it| it.rows.len() as u64);
            if let Some(count) = count.filter(|_| from.is_some()) {
                self.fail(
                    Problem::error(count.span, "a species takes `count:` or `from:`, not both")
                        .help("the table has a row for each particle"),
                );
            }
            particles += total;
            if particles > u64::from(MAX_PARTICLES) {
                let span = count.map_or(group.name.span, |expr| expr.span);
                self.error(span, format!("this makes {particles} particles, and the limit is {MAX_PARTICLES}"));
                (particles, total) = (0, 0);
            }
            let is_exclusive = self.exclusive(group).unwrap_or(false);
            housed += if is_exclusive { total } else { 0 };
            let cells = self.world.shape().cells() as u64;
            if is_exclusive && housed > cells {
                let message = format!("this makes {housed} exclusive particles, and the world has {cells} cells");
                let problem = Problem::error(count.or(from).map_or(group.name.span, |expr| expr.span), message);
                self.fail(
                    problem.help("each needs a cell of its own: start fewer, or give the world a smaller `cell:`"),
                );
            }
            let (total, pool, variables) = (total as u32, PoolId(0), Vec::new());
            self.species.push(Species {
                group,
                family,
                total,
                roster,
                pool,
                first_tag: 0,
                first_lane: 0,
                variables,
                coasts: false,
                is_exclusive,
                has_offspring: false,
            });
            kinds += family.unwrap_or(1) as usize;
            if kinds > MAX_MEMBERS {
                self.give_up(group.name.span, format!("there are more than {MAX_MEMBERS} species, families included"));
                return;
            }
        }
        let traits = self.traits();
        for first in (0..traits.len()).filter(|&at| traits[at].group == at) {
            self.add_pool((0..traits.len()).filter(|&at| traits[at].group == first).map(SpeciesId).collect(), &traits);
        }
    }

    pub fn exclusive(&mut self, group: &'g Group) -> Lowered<bool> {
        let Some(expr) = property(&group.block, "exclusive") else { return Ok(false) };
        let value = self.constant(&format!("{} exclusive:", group.name.text), expr, Type::Bool, "`exclusive`")?;
        Ok(value.words()[0].known() != Some(0))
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

    /// One step of the forces on, and the rules of, every species in a pool.
    pub fn act(&mut self, pool: PoolId, forces: &[Args<'g>]) -> Task {
        let (mut task, mut outcomes) = (Task::new("act", Domain::Particles(pool), Vec::new()), Vec::new());
        for id in self.pools[pool.index()].species.clone() {
            let (before, group) = (self.stored_particle(id), self.species[id.0].group);
            // Identities already differ between species, and one site for the pool lets equal rules be shared.
            let scope = self.new_scope(Role::Species, &self.pools[pool.index()].name).over(before.clone());
            let ended = self.in_task(scope, &mut task, |cx| {
                for force in forces {
                    let felt = cx.feel(force);
                    cx.carry_on(felt);
                }
                cx.run_rules(group.block.rules());
                cx.coast(id)?;
                let changed = cx.meet_fates()?;
                cx.contests.demands.append(&mut cx.scope.demands);
                outcomes
                    .extend(cx.scope.particle.clone().map(|after| (before.present, after)).into_iter().chain(changed));
                Ok(())
            });
            self.carry_on(ended);
        }
        task.effects.extend(self.store_particles(&outcomes, true));
        self.count_deaths(pool, &mut task.effects);
        task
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
            let idle = friction.or(cap).map(|(_, span)| {
                Problem::warning(span, format!("this does nothing, since `{}` has no velocity", group.name.text))
            });
            self.problems.extend(idle.map(|it| it.help("a force, `accelerate` or `velocity:` gives it one")));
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
