//! A particle's state as its rules change it, and how it moves.

use super::cells::Journey;
use super::dimensions::Planar;
use super::scope::Role;
use super::value::{Number, SpeciesId, Value};
use super::world::Edges;
use super::{Lowered, Lowering};
use crate::diagnostic::{Problem, Span};
use crate::ir::graph::{B, F, I};
use crate::ir::op::intrinsic;

#[derive(Clone, Debug)]
pub struct Particle<'g> {
    pub species: SpeciesId,
    pub kind: Number<'g>,
    pub identity: [I<'g>; 2],
    /// In quanta.
    pub position: Vec<I<'g>>,
    pub heading: F<'g>,
    pub velocity: Vec<F<'g>>,
    /// `Err` marks one whose starting value had a fault.
    pub variables: Vec<(&'g str, Lowered<Value<'g>>)>,
    /// Whether the lane holds a particle of this species that is still in the world.
    pub present: B<'g>,
    /// The tag that it was read with and whether it was present then, unless it is new.
    pub stored: Option<(I<'g>, B<'g>)>,
    /// Whether an edge, a wall or another particle stopped its last move.
    pub blocked: B<'g>,
    /// Whether it is known to be the only exclusive particle in its cell.
    pub is_housed: B<'g>,
    /// Its number among those that it started with. Only starting values see it.
    pub index: Option<Number<'g>>,
    /// The properties that are given further down, while starting values are worked out.
    pub unset: Vec<&'static str>,
}

impl<'g> Particle<'g> {
    pub fn variable(&self, name: &str) -> Option<Lowered<Value<'g>>> {
        self.variables.iter().find(|(declared, _)| *declared == name).map(|(_, value)| value.clone())
    }
}

impl<'g> Lowering<'g> {
    /// The heading. A species stores one only if something asks for it.
    pub fn heading(&mut self, what: &str, span: Span) -> Lowered<F<'g>> {
        self.require_plane(Planar::Heading(what), span)?;
        self.require_set("heading", span)?;
        let &mut Particle { species, heading, .. } = self.particle(what, span)?;
        self.pools[self.species[species.0].pool.index()].has_heading = true;
        Ok(heading)
    }

    pub fn velocity(&mut self, what: &str, span: Span) -> Lowered<Vec<F<'g>>> {
        self.require_set("velocity", span)?;
        let particle = self.particle(what, span)?.clone();
        // A species whose own block names `velocity` is one that moves by it.
        self.species[particle.species.0].coasts |= matches!(self.scope.role, Role::Start | Role::Species);
        Ok(self.velocity_of(&particle))
    }

    pub fn velocity_of(&mut self, particle: &Particle<'g>) -> Vec<F<'g>> {
        self.pools[self.species[particle.species.0].pool.index()].has_velocity = true;
        particle.velocity.clone()
    }

    /// Whether something stopped the last move. That is stored only if the move may have been in the step before.
    pub fn blocked(&mut self, span: Span) -> Lowered<B<'g>> {
        let &mut Particle { species, blocked, .. } = self.particle("blocked", span)?;
        let (graph, pool) = (self.graph, &mut self.pools[self.species[species.0].pool.index()]);
        pool.has_blocked |= graph
            .reachable([blocked.0.id], |_| false)
            .into_iter()
            .any(|id| graph.get(id).node().buffer() == Some(pool.blocked));
        Ok(blocked)
    }

    /// Refuses to let a starting value read a property that is only given below it.
    pub fn require_set(&mut self, property: &str, span: Span) -> Lowered<()> {
        if self.scope.particle.as_ref().is_some_and(|particle| particle.unset.contains(&property)) {
            let problem = Problem::error(span, format!("this reads `{property}` before it is set"));
            return Err(
                self.fail(problem.help(format!("a starting value sees only what is above it: move `{property}:` up")))
            );
        }
        Ok(())
    }

    pub fn set_heading(&mut self, degrees: F<'g>, span: Span) -> Lowered<()> {
        let before = self.heading("heading", span)?;
        self.require_finite(&[degrees], span)?;
        self.particle("heading", span)?.heading = self.scope.guard.select(intrinsic::bearing(degrees), before);
        Ok(())
    }

    pub fn set_velocity(&mut self, velocity: &[F<'g>], span: Span) -> Lowered<()> {
        let (before, guard) = (self.velocity("velocity", span)?, self.scope.guard);
        self.require_finite(velocity, span)?;
        let particle = self.particle("velocity", span)?;
        particle.velocity = velocity.iter().zip(before).map(|(&new, old)| guard.select(new, old)).collect();
        Ok(())
    }

    /// Moves the particle by a vector in quanta, applying edges and walls.
    pub fn displace(&mut self, by: &[F<'g>], span: Span) -> Lowered<()> {
        self.require_finite(by, span)?;
        self.displace_by_finite(by, span)
    }

    pub fn displace_by_finite(&mut self, by: &[F<'g>], span: Span) -> Lowered<()> {
        let from = self.particle("move", span)?.position.clone();
        self.make_journey(self.journey(&from, by, self.scope.active()), span)
    }

    fn make_journey(&mut self, mut journey: Journey<'g>, span: Span) -> Lowered<()> {
        let (guard, species) = (self.scope.guard, self.particle("move", span)?.species);
        let may = match self.scope.role {
            _ if !self.species[species.0].is_exclusive => self.graph.truth(true),
            Role::Species => self.may_make(&mut journey)?,
            _ => {
                let problem = Problem::error(span, "the body of a reaction cannot move an exclusive particle");
                return Err(
                    self.fail(problem.help("set a variable here, and move by that in the rules of the species"))
                );
            }
        };
        let (particle, moves) = (self.particle("move", span)?, guard & may);
        for (axis, (&at, &reversed)) in journey.end.iter().zip(&journey.reversed).enumerate() {
            if let Some(&mirror) = [180.0, 360.0].get(axis) {
                let mirrored = intrinsic::bearing(particle.heading.like(mirror) - particle.heading);
                particle.heading = (reversed & moves).select(mirrored, particle.heading);
            }
            particle.velocity[axis] = (reversed & moves).select(-particle.velocity[axis], particle.velocity[axis]);
            particle.position[axis] = moves.select(at, particle.position[axis]);
        }
        particle.blocked = guard.select(journey.is_blocked | !may, particle.blocked);
        particle.present = particle.present & !(journey.is_lost & guard);
        Ok(())
    }

    /// The point at `coordinates`, and whether that is outside the world. `edges` says what becomes of such a point.
    pub fn locate(&mut self, coordinates: &[F<'g>], edges: Edges, span: Span) -> Lowered<(Vec<I<'g>>, B<'g>)> {
        let quanta: Vec<F> = coordinates.iter().map(|&at| at * self.world.per_unit()).collect();
        self.reach(&vec![self.graph.int(0); quanta.len()], &quanta, edges, span)
    }

    /// The point `by` quanta from `from`, and whether that is outside the world.
    pub fn reach(&mut self, from: &[I<'g>], by: &[F<'g>], edges: Edges, span: Span) -> Lowered<(Vec<I<'g>>, B<'g>)> {
        self.require_finite(by, span)?;
        let arrivals: Vec<_> = (0..by.len()).map(|axis| self.world.travel(axis, from[axis], by[axis], edges)).collect();
        let outside = arrivals.iter().fold(self.graph.truth(false), |any, arrival| any | arrival.crossed);
        Ok((arrivals.iter().map(|arrival| arrival.at).collect(), outside))
    }

    /// `position = coordinates`. A starting position beyond an edge is reflected, so that no particle is lost.
    pub fn jump(&mut self, coordinates: &[F<'g>], span: Span) -> Lowered<()> {
        let (mut end, outside) = self.locate(coordinates, self.world.confining_edges(), span)?;
        let from = self.particle("position", span)?.position.clone();
        for (axis, before) in self.world.coordinates(&from).into_iter().enumerate() {
            // An axis that the rule leaves alone keeps the precision that floats lack.
            end[axis] = if coordinates[axis] == before { from[axis] } else { end[axis] };
        }
        if self.scope.role == Role::Start {
            self.particle("position", span)?.position = end;
            return Ok(());
        }
        let journey = Journey {
            reversed: vec![self.graph.truth(false); end.len()],
            is_blocked: outside | self.in_wall(Some(&end)),
            is_lost: outside & (self.world.edges == Edges::Absorb),
            end: self.off_walls(&end, &from),
        };
        self.make_journey(journey, span)
    }
}
