//! Settles which events happen when several want the same particle.
//!
//! In each round, every particle proposes the earliest event that is still possible for it, and an event that
//! all its particles propose is accepted. That gives exactly what accepting events one by one, earliest first, would.

use super::Reaction;
use super::contact::Offer;
use super::outcome::outranks;
use crate::ir::graph::{B, Graph, I};
use crate::ir::search::FoldKind;
use crate::ir::word::{Int, Mask};
use crate::ir::{Buffer, BufferId, Domain, Effect, Node, PoolId, Tally};
use crate::lower::plan::{Phase, Task};
use crate::lower::{Lowered, Lowering};

/// The low bits of an event's tie-break say which reaction it is, and from which side it is seen.
const LABEL: u32 = 0x3ff;

/// What an event takes from a particle, so that no other event can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Itself,
    /// The one service that a catalyst gives under `once: true`.
    Service,
}

impl Claim {
    const ALL: [Self; 2] = [Self::Itself, Self::Service];

    pub(super) fn of(reaction: &Reaction, side: usize) -> Option<Self> {
        if reaction.is_catalyst(side) { reaction.once.then_some(Self::Service) } else { Some(Self::Itself) }
    }
}

/// The earliest event that a lane has found so far.
#[derive(Clone, Copy)]
pub struct Event<'g> {
    pub happens: B<'g>,
    /// Higher is earlier. Both words are zero if there is no event, and the second holds the label.
    key: [I<'g>; 2],
    label: I<'g>,
    partner: I<'g>,
}

impl<'g> Event<'g> {
    /// Never zero. The two sides' labels differ in the lowest bit only.
    pub fn label(offer: &Offer) -> u32 {
        (offer.number + 1) << 1 | offer.side as u32
    }

    pub fn none(graph: &'g Graph) -> Self {
        Self { happens: graph.truth(false), key: [graph.int(0); 2], label: graph.int(0), partner: graph.int(0) }
    }

    pub fn labelled(happens: B<'g>, time: I<'g>, bits: I<'g>, label: I<'g>) -> Self {
        Self {
            happens,
            key: [time, (bits & !LABEL) | label].map(|word| happens.select(word, 0)),
            label: happens.select(label, 0),
            partner: time.like(0),
        }
    }

    pub fn new(key: I<'g>, bits: I<'g>, offer: &Offer, partner: I<'g>) -> Self {
        Self { partner, ..Self::labelled(!key.equals(0), key, bits, key.like(Self::label(offer))) }
    }

    fn only_if(self, condition: B<'g>) -> Self {
        Self { happens: self.happens & condition, key: self.key.map(|word| condition.select(word, 0)), ..self }
    }

    pub fn or_earlier(self, other: Self) -> Self {
        if self.happens.known() == Some(false) {
            return other;
        }
        let earlier = outranks(other.key, self.key);
        Self {
            happens: self.happens | other.happens,
            key: [0, 1].map(|at| earlier.select(other.key[at], self.key[at])),
            label: earlier.select(other.label, self.label),
            partner: earlier.select(other.partner, self.partner),
        }
    }
}

/// The columns in which one kind of claim is settled.
#[derive(Clone, Copy)]
pub struct Columns {
    /// The second word of the key of the event that is proposed, or that was accepted.
    event: BufferId,
    partner: BufferId,
    /// Whether that is final.
    settled: BufferId,
}

/// The event that took each claim of each particle.
pub enum Ledger<'g> {
    /// Nothing had to be agreed, so the kernel that carries events out also finds them.
    Direct(Event<'g>),
    Stored(&'g Graph, [Columns; 2]),
}

impl<'g> Ledger<'g> {
    /// Whether the lane's claim went to an event of `offer`, and the lane of its partner in that.
    pub fn own(&self, claim: Claim, offer: &Offer<'_, 'g>) -> (B<'g>, I<'g>) {
        match *self {
            Self::Direct(event) => (event.label.equals(Event::label(offer)), event.partner),
            Self::Stored(graph, columns) => {
                let Columns { event, partner, .. } = columns[claim as usize];
                (
                    (Int(graph.add(Node::Load(event))) & LABEL).equals(Event::label(offer)),
                    Int(graph.add(Node::Load(partner))),
                )
            }
        }
    }

    /// Whether the neighbour's claim went to an event of `offer` with this lane.
    pub fn of_neighbour(&self, claim: Claim, offer: &Offer<'_, 'g>) -> B<'g> {
        let Self::Stored(graph, columns) = *self else { return offer.wanted.0.graph.truth(false) };
        let [event, partner] =
            [columns[claim as usize].event, columns[claim as usize].partner].map(|it| Int(offer.around.other(it)));
        (event & LABEL).equals(Event::label(offer) ^ 1) & partner.equals(Int(graph.add(Node::Lane(0))))
    }
}

/// The claims of an offer's own side and of the other.
fn claims(offer: &Offer) -> [Option<Claim>; 2] {
    [offer.side, 1 - offer.side].map(|side| Claim::of(offer.reaction, side))
}

impl<'g> Lowering<'g> {
    /// Adds the phases that settle every claim. `checks` goes into the first of them, if there is one.
    pub(super) fn settle(
        &mut self,
        pool: PoolId,
        offers: &[Offer<'_, 'g>],
        every: u32,
        phases: &mut Vec<Phase>,
        checks: &mut Task,
    ) -> Lowered<Ledger<'g>> {
        let (graph, always) = (self.graph, self.graph.truth(true));
        let contested = offers.iter().any(|offer| claims(offer).iter().all(Option::is_some));
        if !contested && offers.iter().all(|offer| offer.reaction.syntax.body.is_none()) {
            return self.earliest(offers, Claim::Itself, always, &|_, _| always).map(Ledger::Direct);
        }
        let columns = Claim::ALL.map(|_| {
            let [event, partner, settled] = [(); 3].map(|()| self.storage.buffer(Buffer::Column(pool)));
            Columns { event, partner, settled }
        });
        let made: Vec<Claim> = Claim::ALL
            .into_iter()
            .filter(|&claim| offers.iter().any(|offer| claims(offer)[0] == Some(claim)))
            .collect();
        let load = |column: BufferId| Int(graph.add(Node::Load(column)));
        let store = |buffer: BufferId, value: I| Effect::Store { buffer, value: value.0.id };
        let task = |effects: Vec<Effect>| Task::new("react", Domain::Particles(pool), effects);

        let (mut opening, mut proposals, mut verdicts) = (std::mem::take(&mut checks.effects), Vec::new(), Vec::new());
        let unsettled = self.storage.global(0);
        for &claim in &made {
            let Columns { event, partner, settled } = columns[claim as usize];
            let is_open = if contested { !Mask(load(settled).0) } else { always };
            let is_free =
                |offer: &Offer<'_, 'g>, claim: Claim| !Mask(offer.around.other(columns[claim as usize].settled));
            let best = self.earliest(offers, claim, is_open, &is_free)?;
            proposals.extend(
                [(event, best.key[1]), (partner, best.partner)]
                    .map(|(it, new)| store(it, is_open.select(new, load(it)))),
            );

            let mut agreed = always;
            for offer in offers.iter().filter(|offer| claims(offer)[0] == Some(claim)) {
                let Some(theirs) = claims(offer)[1].map(|claim| columns[claim as usize]) else { continue };
                let their = |buffer: BufferId| Int(graph.gather(buffer, load(partner)));
                let returned = their(theirs.event).equals(load(event) ^ 1)
                    & their(theirs.partner).equals(Int(graph.add(Node::Lane(0))));
                agreed = (load(event) & LABEL).equals(Event::label(offer)).select(returned, agreed);
            }
            opening.extend(contested.then(|| store(settled, graph.int(0))));
            verdicts.extend([
                store(settled, Int(agreed.0)),
                Effect::Reduce { into: Tally::Max(unsettled), value: (!agreed).0.id },
            ]);
        }
        if contested {
            phases.push(Phase::Tasks { tasks: vec![task(opening)], every });
            phases.push(Phase::Rounds { tasks: vec![task(proposals), task(verdicts)], unsettled, every });
        } else {
            phases.push(Phase::Tasks { tasks: vec![task(opening), task(proposals)], every });
        }
        Ok(Ledger::Stored(graph, columns))
    }

    /// The earliest event that needs the lane's `claim`, where that `is_open`, of those whose other claim `is_free`.
    fn earliest(
        &mut self,
        offers: &[Offer<'_, 'g>],
        claim: Claim,
        is_open: B<'g>,
        is_free: &dyn Fn(&Offer<'_, 'g>, Claim) -> B<'g>,
    ) -> Lowered<Event<'g>> {
        let (counted, mut rolled): (Vec<&Offer>, Vec<&Offer>) =
            offers.iter().filter(|it| claims(it)[0] == Some(claim)).partition(|it| it.is_counted());
        let mut best = self.roll_counted(&counted, is_open)?;
        while let Some(around) = rolled.first().map(|offer| offer.around) {
            let (mut event, mut wanted) = (Event::none(self.graph), self.graph.truth(false));
            for offer in rolled.extract_if(.., |offer| offer.around.search == around.search) {
                let free = claims(offer)[1].map_or(self.graph.truth(true), |claim| is_free(offer, claim));
                (event, wanted) = (event.or_earlier(self.roll(offer)?.only_if(free)), wanted | offer.wanted);
            }
            let [time, tie, partner] = around.fold(FoldKind::Best, wanted & is_open, event.key);
            best = best.or_earlier(Event { happens: !time.equals(0), key: [time, tie], label: tie & LABEL, partner });
        }
        Ok(best)
    }
}
