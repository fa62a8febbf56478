//! Keeps exclusive particles in cells of their own.
//!
//! Those who stand in a cell bid the highest word for it, and those who want it bid a hash. Movers hash the cell that
//! they leave, so no two of their bids are equal. Whatever arrives in another way is housed afterwards, or removed.

use super::Journey;
use crate::ir::graph::{B, I};
use crate::ir::op::intrinsic;
use crate::ir::word::{Int, Mask, SIGN};
use crate::ir::{BufferId, Domain, Merge, NOWHERE, PoolId};
use crate::lower::particle::Particle;
use crate::lower::plan::Task;
use crate::lower::scope::{Role, lot};
use crate::lower::value::SpeciesId;
use crate::lower::{Failed, Lowered, Lowering};

const OCCUPIED: u32 = u32::MAX;

impl<'g> Lowering<'g> {
    pub fn is_exclusive(&self, particle: &Particle<'g>) -> bool {
        self.species[particle.species.0].is_exclusive
    }

    /// The cell of a particle that is present, and otherwise `NOWHERE`.
    fn cell_of(&self, particle: &Particle<'g>) -> I<'g> {
        particle.present.select(self.world.cell_index(&particle.position), NOWHERE)
    }

    /// This step's key to every bid. It is the same for all species, so that different numbers give different bids.
    pub(super) fn bidding_key(&mut self, role: Role, round: u32) -> Lowered<I<'g>> {
        // Only a number equal to the key hashes to zero, and none has its top bit set.
        Ok(self.within(self.new_scope(role, &format!("bids {round}")), Self::site_keys).0?[1] | SIGN)
    }

    /// A bid by identity, which two particles share only by a rare chance.
    fn bid_of(&mut self, particle: &Particle<'g>) -> Lowered<I<'g>> {
        let (key, pool) = (self.bidding_key(Role::Species, 0)?, self.species[particle.species.0].pool);
        Ok(intrinsic::hash(lot(particle.identity, key), key + pool.0) | 1)
    }

    /// Notes where each exclusive species stands as the step begins.
    pub fn open_bidding(&mut self) {
        for id in (0..self.species.len()).map(SpeciesId) {
            let (species, cell) = (&self.species[id.0], self.cell_of(&self.stored_particle(id)));
            self.contests
                .occupants
                .push((species.pool, species.is_exclusive.then_some((0, cell)).into_iter().collect()));
        }
    }

    /// Enters a bid for each lane's cell in a round, and returns the grid of the highest.
    fn enter(&mut self, round: u32, pool: PoolId, cell: I<'g>, bid: I<'g>) -> BufferId {
        let bids = *self.contests.bids.entry(round).or_insert_with(|| self.storage.accumulator(self.world.shape()));
        self.contests.rounds.insert(bids, round);
        self.storage.scatter(bids, Merge::Max, &[(Domain::Particles(pool), cell, bid)]);
        bids
    }

    fn wins(&self, bids: BufferId, cell: I<'g>, bid: I<'g>) -> B<'g> {
        Int(self.graph.gather(bids, cell)).equals(bid) & !bid.equals(OCCUPIED)
    }

    /// Whether the exclusive particle in scope may make a journey, which it then must, where the scope is active.
    pub fn may_make(&mut self, journey: &mut Journey<'g>) -> Lowered<B<'g>> {
        let (particle, active) = (self.scope.particle.clone().ok_or(Failed)?, self.scope.active());
        let pool = self.species[particle.species.0].pool;
        let [from, to] = [&particle.position, &journey.end].map(|point| self.world.cell_index(point));
        let asks = active & !journey.is_lost & !from.equals(to);
        let (before, round) = (self.contests.occupants[particle.species.0].1.last(), self.latest_round(&[asks.0]));
        let round = 1 + round.max(before.map_or(0, |(round, _)| *round));
        let key = self.bidding_key(Role::Species, round)?;
        let bids = self.enter(round, pool, asks.select(to, NOWHERE), intrinsic::hash(from, key));

        self.keep_particle();
        let masks = journey.reversed.iter_mut().chain([&mut journey.is_blocked, &mut journey.is_lost]);
        for word in masks.map(|mask| &mut mask.0).chain(journey.end.iter_mut().map(|at| &mut at.0)) {
            *word = self.kept(pool, *word);
        }
        let (active, position) =
            (Mask(self.kept(pool, active.0)), &self.scope.particle.as_ref().ok_or(Failed)?.position);
        let [from, to] = [position, &journey.end].map(|point| self.world.cell_index(point));
        let may = journey.is_lost | from.equals(to) | self.wins(bids, to, intrinsic::hash(from, key));
        let after =
            (active & may).select(journey.is_lost.select(to.like(NOWHERE), to), particle.present.select(from, NOWHERE));
        self.contests.occupants[particle.species.0].1.push((round, after));
        Ok(may)
    }

    /// Whether a particle that is turning into `made` finds room for that.
    pub fn finds_room(&mut self, made: &Particle<'g>) -> Lowered<B<'g>> {
        if !self.is_exclusive(made) {
            return Ok(self.graph.truth(true));
        }
        let (pool, cell) = (self.species[made.species.0].pool, self.world.cell_index(&made.position));
        let own = self.scope.particle.as_ref().ok_or(Failed)?;
        let stays = cell.equals(self.world.cell_index(&own.position)) & self.is_exclusive(own);
        if made.position == own.position && self.is_exclusive(own) {
            return Ok(self.graph.truth(true));
        }
        let (asked, bid) = ((made.present & !stays).select(cell, NOWHERE), self.bid_of(made)?);
        let round = 1 + self.latest_round(&[asked.0]);
        let bids = self.enter(round, pool, asked, bid);
        let wins = self.wins(bids, cell, bid);
        self.contests.occupants.push((pool, vec![(round, wins.select(asked, NOWHERE))]));
        Ok(stays | wins)
    }

    /// Has every occupant bid in every round, once all the rounds are known.
    pub fn close_bidding(&mut self) {
        for (&round, &bids) in &self.contests.bids {
            for (pool, cells) in &self.contests.occupants {
                if let Some(&(_, cell)) = cells.iter().rfind(|(after, _)| *after < round) {
                    self.storage.scatter(bids, Merge::Max, &[(Domain::Particles(*pool), cell, cell.like(OCCUPIED))]);
                }
            }
        }
    }

    /// The work that removes the newborn from walls, and newcomers from cells that they cannot have.
    pub fn evictions(&mut self) -> Lowered<Vec<Task>> {
        let [bids, winners] = [(); 2].map(|()| self.storage.accumulator(self.world.shape()));
        let mut tasks = Vec::new();
        for pool in (0..self.pools.len()).map(PoolId::at) {
            let (layout, domain, mut outcomes) = (&self.pools[pool.index()], Domain::Particles(pool), Vec::new());
            let (has_newcomers, grows) = (layout.housed.is_some(), layout.grows);
            for species in layout.species.clone() {
                let before = self.stored_particle(species);
                let mut stays = !(self.in_wall(Some(&before.position)) & grows);
                if self.is_exclusive(&before) {
                    let (cell, bid) = (stays.select(self.cell_of(&before), NOWHERE), self.bid_of(&before)?);
                    self.storage.scatter(
                        bids,
                        Merge::Max,
                        &[(domain, cell, before.is_housed.select(bid.like(OCCUPIED), bid))],
                    );
                    // Where two bids are equal, both lose.
                    let wins = !before.is_housed & self.wins(bids, cell, bid);
                    if has_newcomers {
                        self.storage.scatter(
                            winners,
                            Merge::Add,
                            &[(domain, wins.select(cell, NOWHERE), cell.like(1))],
                        );
                        stays = stays & (before.is_housed | (wins & self.wins(winners, cell, cell.like(1))));
                    }
                }
                let is_housed = self.graph.truth(self.is_exclusive(&before));
                outcomes.push((before.present, Particle { present: before.present & stays, is_housed, ..before }));
            }
            if has_newcomers || (grows && self.walls.is_some()) {
                tasks.push(Task::new("house", domain, self.change_particles(pool, &outcomes)));
            }
        }
        Ok(tasks)
    }
}
