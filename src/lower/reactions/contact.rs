//! Reactions between two particles: what each side is offered, and what it does once its event is settled.
//!
//! Where a catalyst only changes its partner, all that matters is how many catalysts are in range, so they are
//! counted. Any other reaction rolls for each pair, and [`matching`](super::matching) settles who gets whom.

use super::matching::{Claim, Event, Ledger};
use super::outcome::{Meeting, key_of};
use super::{Fate, Reaction, common_period};
use crate::ir::graph::{B, F, I};
use crate::ir::word::{Float, Int};
use crate::ir::{BufferId, Domain, Effect, Node, PoolId, Varies};
use crate::lower::pairs::{Around, Neighbours};
use crate::lower::particle::Particle;
use crate::lower::plan::{Phase, Task};
use crate::lower::scope::{Role, Scope, lot};
use crate::lower::sums::Terms;
use crate::lower::{Failed, Lowered, Lowering};

/// A reaction as one side of it sees each neighbour.
pub struct Offer<'r, 'g> {
    pub reaction: &'r Reaction<'g>,
    /// The reaction's place among those of its pool.
    pub number: u32,
    pub side: usize,
    pub around: Around<'g>,
    meeting: Meeting<'g>,
    /// Whether the lane is this side, in a step when the reaction is checked.
    pub wanted: B<'g>,
    /// Whether the neighbour is the other side, and the pair may react.
    pub possible: B<'g>,
    hazard: F<'g>,
    /// For the pair's roll, which both sides must make alike.
    identity: [I<'g>; 2],
}

impl<'g> Offer<'_, 'g> {
    /// Whether no event of this needs to know who the catalyst was.
    pub fn is_counted(&self) -> bool {
        let (reaction, catalyst) = (self.reaction, 1 - self.side);
        let names_partner =
            |expr: &crate::syntax::ast::Expr| expr.names().iter().any(|name| ["first", "second", "r"].contains(name));
        let plain = !matches!(reaction.reactants[self.side].fate, Fate::ReplacedBy(product) if names_partner(product) || product.name().is_none());
        let alone =
            reaction.syntax.body.is_none() && reaction.extras.is_empty() && reaction.args.expr("place").is_none();
        Claim::of(reaction, catalyst).is_none()
            && !reaction.keeps(self.side)
            && plain
            && alone
            && self.hazard.0.varies() <= Varies::ByLane
    }
}

impl<'g> Lowering<'g> {
    pub(super) fn contacts(&mut self, pool: PoolId, reactions: &[&Reaction<'g>]) -> Vec<Phase> {
        let every = common_period(reactions);
        let mut checks = Task::new("react", Domain::Particles(pool), Vec::new());
        let mut offers = Vec::new();
        for (&reaction, number) in reactions.iter().zip(0..) {
            let both = self.offers(reaction, number, every, &mut checks).map(|both| offers.extend(both));
            self.carry_on(both);
        }
        let mut phases = Vec::new();
        let lowered = self.settle(pool, &offers, every, &mut phases, &mut checks).and_then(|ledger| {
            let task = self.carry_out(pool, &offers, &ledger)?;
            phases.push(Phase::Tasks { tasks: vec![checks, task], every });
            Ok(())
        });
        self.carry_on(lowered);
        phases
    }

    fn offers<'r>(
        &mut self,
        reaction: &'r Reaction<'g>,
        number: u32,
        period: u32,
        checks: &mut Task,
    ) -> Lowered<[Offer<'r, 'g>; 2]> {
        let (range, due) = (reaction.args.expr("range").ok_or(Failed)?, self.is_due(reaction, period));
        let stored =
            [0, 1].map(|side| self.as_reactant(reaction, side, self.stored_particle(reaction.reactants[side].species)));
        let by_pair = range.names().iter().any(|name| ["first", "second"].contains(name));
        let reach = if by_pair {
            self.widest_range(
                range,
                self.meeting_scope(reaction, "range", &Meeting { reactants: stored.to_vec(), pair: None }, due),
            )?
        } else {
            self.in_task(self.new_scope(Role::Global, &reaction.key), checks, |cx| cx.range(range))?
        };
        let around = self.around(reaction.pool, &stored[0].position, Some(&stored[0]), reach);
        let mut offer = |side: usize| {
            let other =
                self.as_reactant(reaction, 1 - side, self.neighbour(around, reaction.reactants[1 - side].species));
            let (wanted, there) = (stored[side].present & due, other.present);
            let meeting = Meeting::of(side, stored[side].clone(), other, around.pair);
            let (odds, scope) = self.within(self.meeting_scope(reaction, "odds", &meeting, wanted & there), |cx| {
                let near = if by_pair { cx.in_range(range)? } else { cx.graph.truth(true) };
                cx.guarded(near, |cx| cx.odds(reaction)).map(|(holds, hazard)| (near & holds, hazard))
            });
            // Each pair is seen from both sides, so one of them is enough to find a fault.
            checks.effects.extend(around.fold_checks(wanted, scope.effects).filter(|_| side == 0));
            let (holds, hazard) = odds?;
            Ok(Offer {
                reaction,
                number,
                side,
                around,
                meeting,
                wanted,
                possible: there & holds,
                hazard,
                identity: scope.identity,
            })
        };
        let mut both = [offer(0)?, offer(1)?];
        if reaction.symmetric {
            // Lots decide who is first, unless the conditions allow only one way round. There is one roll either way.
            let key = self.within(self.new_scope(Role::Global, &reaction.key), Self::random_bits).0?;
            let [own, other] = [0, 1].map(|side| lot(both[0].meeting.reactants[side].identity, key));
            let (leads, possible) = (own.lt(other), [both[0].possible, both[1].possible]);
            let identity = [0, 1].map(|word| leads.select(both[0].identity[word], both[1].identity[word]));
            for (side, offer) in both.iter_mut().enumerate() {
                let by_lot = if side == 0 { leads } else { other.lt(own) };
                (offer.possible, offer.identity) =
                    (possible[side] & (by_lot | !possible[1 - side]) & !own.equals(other), identity);
            }
        }
        Ok(both)
    }

    /// The pair's roll, as the key of its event. It is zero if the roll fails.
    pub(super) fn roll(&mut self, offer: &Offer<'_, 'g>) -> Lowered<Event<'g>> {
        let scope = Scope {
            identity: offer.identity,
            ..self.new_scope(Role::Reaction, &format!("{} roll", offer.reaction.key))
        };
        let (drawn, _) = self.within(scope, |cx| Lowered::Ok((cx.waiting_time(offer.hazard)?, cx.random_bits()?)));
        let (time, bits) = drawn?;
        Ok(Event::new(key_of(time, offer.possible & offer.wanted), bits, offer, offer.around.lane()))
    }

    /// The earliest event for each lane among reactions that only count catalysts.
    pub(super) fn roll_counted(&mut self, offers: &[&Offer<'_, 'g>], open: B<'g>) -> Lowered<Event<'g>> {
        // Reactions of different species never meet in one lane, so they can share a count and a draw.
        let mut teams: Vec<Vec<(&Offer, Option<I>)>> = Vec::new();
        for &offer in offers {
            let tag = self.catalyst_tag(offer);
            let own = |it: &Offer| it.reaction.reactants[it.side].species;
            let fits = |team: &&mut Vec<(&Offer, Option<I>)>| {
                tag.is_some()
                    && team.iter().all(|(it, tag)| {
                        tag.is_some() && it.around.search == offer.around.search && own(it) != own(offer)
                    })
            };
            match teams.iter_mut().find(fits) {
                Some(team) => team.push((offer, tag)),
                None => teams.push(vec![(offer, tag)]),
            }
        }
        let mut best = None;
        for team in teams {
            let first = team[0].0;
            let pick = |of: &dyn Fn(&Offer<'_, 'g>, Option<I<'g>>) -> I<'g>| {
                team[1..]
                    .iter()
                    .fold(of(first, team[0].1), |rest, (offer, tag)| offer.wanted.select(of(offer, *tag), rest))
            };
            let wanted = team.iter().fold(first.wanted, |any, (offer, _)| any | offer.wanted) & open;
            let counted = match self.pools[first.reaction.pool.index()].tag.filter(|_| team[0].1.is_some()) {
                Some(tags) => Int(first.around.other(tags)).equals(pick(&|_, tag| tag.unwrap_or(self.graph.int(0)))),
                None => first.possible,
            };
            let hazard =
                Float(pick(&|offer, _| offer.hazard.bits()).0) * first.around.count(wanted, counted).to_float();
            let label = pick(&|offer, _| self.graph.int(Event::label(offer)));
            let scope =
                self.new_scope(Role::Reaction, &first.reaction.key).over(first.meeting.reactants[first.side].clone());
            let (draw, bits) = self
                .within(scope, |cx| {
                    Lowered::Ok((crate::ir::op::intrinsic::exponential(cx.random_bits()?), cx.random_bits()?))
                })
                .0?;
            let event = Event::labelled(draw.le(hazard), (draw / hazard).bits() ^ u32::MAX, bits, label);
            best = Some(best.map_or(event, |best: Event<'g>| best.or_earlier(event)));
        }
        Ok(best.unwrap_or(Event::none(self.graph)))
    }

    /// The tag of the catalyst, if having that tag is all that a neighbour needs.
    fn catalyst_tag(&self, offer: &Offer<'_, 'g>) -> Option<I<'g>> {
        let (catalyst, reactant) = (&offer.meeting.reactants[1 - offer.side], offer.reaction.reactants[1 - offer.side]);
        let species = &self.species[reactant.species.0];
        let member = reactant.member.or((species.kinds() == 1).then_some(0))?;
        (offer.possible == catalyst.present).then(|| self.graph.int(species.first_tag + member))
    }

    /// Changes each particle as its settled events say.
    fn carry_out(&mut self, pool: PoolId, offers: &[Offer<'_, 'g>], ledger: &Ledger<'g>) -> Lowered<Task> {
        let mut task = Task::new("react", Domain::Particles(pool), Vec::new());
        let (mut outcomes, mut gains) = (Vec::new(), Vec::new());
        for offer in offers {
            let (reaction, side) = (offer.reaction, offer.side);
            let claims = [side, 1 - side].map(|side| Claim::of(reaction, side));
            // One side has to bear what is new: the first that takes part in only one event, or else the first.
            let bears = !reaction.extras.is_empty()
                && if side == 0 {
                    claims[0].is_some() || claims[1].is_none()
                } else {
                    claims[1].is_none() && claims[0].is_some()
                };
            if let Some(claim) = claims[0] {
                let (happens, partner) = ledger.own(claim, offer);
                let other = self
                    .particle_from(reaction.reactants[1 - side].species, &|buffer| self.graph.gather(buffer, partner));
                let [own, other] = [offer.meeting.reactants[side].clone(), other]
                    .map(|it| Particle { present: self.graph.truth(true), ..it });
                let pair = self.pair_of(&own.position, &other.position);
                let meeting = Meeting::of(side, own, other, pair);
                let after =
                    self.in_task(self.meeting_scope(reaction, "event", &meeting, happens), &mut task, |cx| {
                        cx.happen(reaction, &meeting)?;
                        bears.then(|| cx.bear_extras(reaction, &meeting, cx.graph.int(1))).transpose()?;
                        cx.successor(reaction, side)
                    })?;
                outcomes.extend((claim == Claim::Itself).then_some((happens, after)));
            }
            if reaction.is_catalyst(side) && (reaction.syntax.body.is_some() || (bears && claims[0].is_none())) {
                let served = match claims[1] {
                    Some(claim) => ledger.of_neighbour(claim, offer),
                    None => self.roll(offer)?.happens,
                };
                let neighbours = Neighbours { around: offer.around, wanted: offer.wanted, included: served };
                gains.extend(self.gains(offer, neighbours, &mut task)?);
                if bears && claims[0].is_none() {
                    self.bear_freely(offer, neighbours, &mut task)?;
                }
            }
        }
        let mut stores = self.change_particles(pool, &outcomes);
        for (column, gain, span) in gains {
            let stored = stores.iter().position(|it| it.buffers() == [column]).map(|at| stores.remove(at).inputs()[0]);
            let total = Float(stored.map_or(self.graph.add(Node::Load(column)), |id| self.graph.get(id))) + gain;
            self.in_task(self.new_scope(Role::Reaction, ""), &mut task, |cx| cx.require_finite(&[total], span))?;
            stores.push(Effect::Store { buffer: column, value: crate::ir::op::intrinsic::settle(total).0.id });
        }
        task.effects.extend(stores);
        Ok(task)
    }

    /// What the bodies of the events that a catalyst served add to each of its columns.
    fn gains(
        &mut self,
        offer: &Offer<'_, 'g>,
        served: Neighbours<'g>,
        task: &mut Task,
    ) -> Lowered<Vec<(BufferId, F<'g>, crate::diagnostic::Span)>> {
        let Some(body) = &offer.reaction.syntax.body else { return Ok(Vec::new()) };
        let scope = self.meeting_scope(offer.reaction, "event", &offer.meeting, served.wanted & served.included);
        let (happened, mut scope) = self.within(scope, |cx| cx.happen(offer.reaction, &offer.meeting));
        task.effects.extend(offer.around.fold_checks(offer.wanted, std::mem::take(&mut scope.effects)));
        let gained = happened.and(scope.partners[offer.side].gains.take().ok_or(Failed))?;
        let pool = &self.pools[offer.reaction.pool.index()];
        let summable: Vec<BufferId> = pool.variables.values().chain(&pool.velocity).copied().collect();
        let changed = self
            .column_values(&gained)
            .into_iter()
            .filter(|(column, gain)| summable.contains(column) && gain.literal() != Some(0));
        Ok(changed.map(|(column, gain)| (column, vec![served].sum(self, &[Float(gain)]), body.keyword)).collect())
    }

    /// Where both reactants are kept and may serve any number of events, the first bears for all of its own.
    fn bear_freely(&mut self, offer: &Offer<'_, 'g>, served: Neighbours<'g>, task: &mut Task) -> Lowered<()> {
        let meeting = Meeting { reactants: vec![offer.meeting.reactants[0].clone()], pair: None };
        let events = offer.around.count(served.wanted, served.included).to_float();
        self.in_task(self.meeting_scope(offer.reaction, "birth", &meeting, offer.wanted), task, |cx| {
            let times = cx.litter(offer.reaction, events)?;
            cx.bear_extras(offer.reaction, &meeting, times)
        })
    }
}
