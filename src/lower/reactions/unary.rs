//! Reactions of one particle, and sources.

use super::odds::exp_minus_one;
use super::outcome::{Meeting, key_of, outranks};
use super::{Reaction, common_period};
use crate::ir::graph::{B, F};
use crate::ir::{Domain, PoolId, Shape};
use crate::lower::particle::Particle;
use crate::lower::plan::{Phase, Task};
use crate::lower::scope::Scope;
use crate::lower::value::SpeciesId;
use crate::lower::{Lowered, Lowering};

/// A source's events are shared among lanes, about this many to each.
const EVENTS_PER_LANE: f32 = 2.0;

/// A reaction that a species has, with its hazard for each particle: zero where it cannot happen.
type Check<'r, 'g> = (&'r Reaction<'g>, F<'g>);

impl<'g> Lowering<'g> {
    pub(super) fn unary(&mut self, pool: PoolId, reactions: &[&Reaction<'g>]) -> Phase {
        let (mut task, every) = (Task::new("react", Domain::Particles(pool), Vec::new()), common_period(reactions));
        let mut outcomes = Vec::new();
        for species in self.pools[pool.index()].species.clone() {
            let own = reactions.iter().filter(|reaction| reaction.reactants[0].species == species);
            let checks: Vec<Check> =
                own.filter_map(|&it| Some((it, self.unary_hazard(it, every, &mut task).ok()?))).collect();
            let changed = self.unary_outcomes(species, &checks, &mut task).map(|more| outcomes.extend(more));
            self.carry_on(changed);
        }
        task.effects.extend(self.change_particles(pool, &outcomes));
        Phase::Tasks { tasks: vec![task], every }
    }

    fn unary_hazard(&mut self, reaction: &Reaction<'g>, period: u32, task: &mut Task) -> Lowered<F<'g>> {
        let own = self.as_reactant(reaction, 0, self.stored_particle(reaction.reactants[0].species));
        let (due, member) = (self.is_due(reaction, period), reaction.reactants[0].member.map(|_| own.present));
        let scope = self.meeting_scope(reaction, "odds", &Meeting { reactants: vec![own], pair: None }, due);
        let (holds, hazard) = self.in_task(scope, task, |cx| cx.odds(reaction))?;
        Ok((due & holds & member.unwrap_or(holds)).select(hazard, 0.0))
    }

    /// Reactions that keep the particle all happen. Of those that use it up, the earliest does.
    fn unary_outcomes(
        &mut self,
        species: SpeciesId,
        checks: &[Check<'_, 'g>],
        task: &mut Task,
    ) -> Lowered<Vec<(B<'g>, Particle<'g>)>> {
        let (mut own, always) = (self.stored_particle(species), self.graph.truth(true));
        let (keeping, ending): (Vec<Check>, Vec<Check>) = checks.iter().partition(|(reaction, _)| reaction.keeps(0));
        let copies = |reaction: &Reaction<'g>| reaction.copies * usize::from(reaction.args.expr("rate").is_some());
        let copies: Vec<usize> = keeping.iter().map(|(reaction, _)| copies(reaction)).collect();
        let growth = keeping
            .iter()
            .zip(&copies)
            .filter(|it| *it.1 > 0)
            .fold(self.graph.float(0.0), |sum, (it, &n)| sum + it.1 * n as f32);
        let loss = ending.iter().fold(self.graph.float(0.0), |sum, (_, hazard)| sum + *hazard);
        // The mean of `exp(x * t)` over the check.
        let mean_growth = |x: F<'g>| x.equals(0.0).select(x.like(1.0), exp_minus_one(x.min(80.0)) / x.min(80.0));

        for (&(reaction, hazard), copies) in keeping.iter().zip(copies) {
            let meeting = Meeting { reactants: vec![own.clone()], pair: None };
            own = self.in_task(self.meeting_scope(reaction, "event", &meeting, always), task, |cx| {
                // A rate counts what the particle and its descendants do within the check, while they live.
                let events = match reaction.args.expr("rate") {
                    None => cx.waiting_time(hazard)?.le(1.0).select(hazard.like(1.0), 0.0),
                    Some(_) if copies > 0 => {
                        cx.geometric(hazard * mean_growth(growth) * crate::ir::op::intrinsic::exp(-loss))?
                    }
                    Some(_) => cx.poisson(hazard * mean_growth(growth - loss))?,
                };
                let times = cx.litter(reaction, events)?;
                (cx.scope.guard, cx.scope.repeats) = (events.gt(0.0), Some(events));
                cx.happen(reaction, &meeting)?;
                cx.bear_extras(reaction, &meeting, times)?;
                cx.successor(reaction, 0)
            })?;
        }

        let meeting = Meeting { reactants: vec![own.clone()], pair: None };
        let (mut keys, mut best) = (Vec::new(), [self.graph.int(0); 2]);
        for &(reaction, hazard) in &ending {
            let key = self.in_task(self.meeting_scope(reaction, "roll", &meeting, always), task, |cx| {
                Lowered::Ok([key_of(cx.waiting_time(hazard)?, own.present), cx.random_bits()?])
            })?;
            let leads = if keys.is_empty() { always } else { outranks(key, best) };
            best = [0, 1].map(|at| leads.select(key[at], best[at]));
            keys.iter_mut().for_each(|wins: &mut B| *wins = *wins & !leads);
            keys.push(leads & !key[0].equals(0));
        }
        let mut outcomes = vec![(self.stored_particle(species).present, own)];
        for ((reaction, _), wins) in ending.into_iter().zip(keys) {
            let after = self.in_task(self.meeting_scope(reaction, "event", &meeting, wins), task, |cx| {
                cx.happen(reaction, &meeting)?;
                cx.bear_extras(reaction, &meeting, cx.graph.int(1))?;
                cx.successor(reaction, 0)
            })?;
            outcomes.push((wins, after));
        }
        Ok(outcomes)
    }

    pub(super) fn source(&mut self, reaction: &Reaction<'g>) -> Phase {
        let (meeting, mut task) =
            (Meeting { reactants: Vec::new(), pair: None }, Task::new("react", Domain::Once, Vec::new()));
        let scope = |cx: &Self, purpose: &str| cx.meeting_scope(reaction, purpose, &meeting, cx.graph.truth(true));
        let made = self.in_task(scope(self, "odds"), &mut task, |cx| cx.odds(reaction)).and_then(|(holds, mean)| {
            let wanted = if mean.bounds().hi < 1e12 { mean.bounds().hi / EVENTS_PER_LANE } else { 4096.0 };
            let lanes = (wanted.clamp(32.0, 1_048_576.0) as u32).next_power_of_two();
            task.domain = Domain::Grid(Shape::new(lanes.min(1024), lanes.div_ceil(1024)));
            let scope = Scope { place: None, ..scope(self, "event").over_cells() };
            self.in_task(scope, &mut task, |cx| {
                let events = cx.poisson(holds.select(mean / lanes as f32, 0.0))?;
                let times = cx.litter(reaction, events)?;
                cx.bear_extras(reaction, &meeting, times)
            })
        });
        self.carry_on(made);
        Phase::Tasks { tasks: vec![task], every: reaction.every }
    }
}
