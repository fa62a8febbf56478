//! Forces: a pull along the line between two particles, summed as integers so that their order cannot matter.

use super::builtins::{Args, FORCE};
use super::number::operate;
use super::pairs::Neighbours;
use super::scope::{Role, Scope};
use super::{Failed, Lowered, Lowering};
use crate::ir::graph::F;
use crate::syntax::ast::{Call, Operator};

impl<'g> Lowering<'g> {
    /// The forces in an order that the file's has no part in.
    pub fn forces(&mut self) -> Vec<Args<'g>> {
        let mut calls: Vec<&Call> = self.outline.forces.clone();
        calls.sort_by_cached_key(|call| self.plain_text(call.span));
        let matched: Vec<_> = calls
            .into_iter()
            .map(|call| self.within(self.new_scope(Role::Constant, ""), |cx| cx.match_arguments(&FORCE, call, true)).0)
            .collect();
        matched.into_iter().flatten().collect()
    }

    /// Adds a force to the velocity of the particle in scope, if it acts on that species.
    pub fn feel(&mut self, force: &Args<'g>) -> Lowered<()> {
        let species = self.scope.particle.as_ref().ok_or(Failed)?.species;
        let targets = self.selected_particles(force.value("on")?, force.span("on"))?;
        let Some(own) = targets.into_iter().find(|particle| particle.species == species) else { return Ok(()) };
        let key = format!("force {} {}", self.plain_text(force.span("on")), self.plain_text(force.span("from")));
        let scope = Scope {
            site: (self.new_scope(Role::Species, &key).site.0, self.scope.site.1),
            ..self.new_scope(Role::Species, "").over(own)
        };
        let (pulled, scope) = self.within(scope, |cx| {
            let pull = force.expr("pull").ok_or(Failed)?;
            let sources = cx.neighbours(force, "from", &|cx| {
                let pull = cx.number(pull, "`pull`")?.float;
                cx.require_finite(&[pull], force.span("pull")).map(|()| pull)
            })?;
            Ok(sources.into_iter().map(|(neighbours, pull)| total(neighbours, pull)).collect::<Vec<_>>())
        });
        self.scope.effects.extend(scope.effects);
        let mut velocity = self.velocity("force", force.span)?;
        pulled?.into_iter().for_each(|by: Vec<F>| velocity.iter_mut().zip(by).for_each(|(v, by)| *v = *v + by));
        self.set_velocity(&velocity, force.span)
    }
}

/// The sum of `pull * toward`. The two of a pair round their terms alike, so a symmetric force conserves momentum.
fn total<'g>(neighbours: Neighbours<'g>, pull: F<'g>) -> Vec<F<'g>> {
    let (quantum, pair) = (neighbours.quantum(pull * 1.000_01), neighbours.around.pair);
    let per_quantum =
        operate(Operator::Multiply, neighbours.included.select(pull, 0.0), quantum.scale) * pair.inverse();
    let every = Neighbours { included: pull.0.graph.truth(true), ..neighbours };
    pair.offset().map(|along| every.sum(along, per_quantum) * quantum.unit).collect()
}
