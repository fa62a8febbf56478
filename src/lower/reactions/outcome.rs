//! What one event does: its products, its body, and the particles that it adds.

use super::{Fate, Reaction};
use crate::ir::graph::{B, F, I};
use crate::lower::offspring::Product;
use crate::lower::pairs::{Pair, Partner};
use crate::lower::particle::Particle;
use crate::lower::scope::{Place, Role, Scope};
use crate::lower::value::Type;
use crate::lower::{Failed, Lowered, Lowering};
use crate::syntax::ast::Expr;

const SIDES: [&str; 2] = ["first", "second"];

/// The reactants of one event, in the order of the equation.
#[derive(Clone)]
pub struct Meeting<'g> {
    pub reactants: Vec<Particle<'g>>,
    /// From the first to the second.
    pub pair: Option<Pair<'g>>,
}

impl<'g> Meeting<'g> {
    /// The meeting in which `own` stands on `side`, and `pair` leads from it to `other`.
    pub fn of(side: usize, own: Particle<'g>, other: Particle<'g>, pair: Pair<'g>) -> Self {
        match side {
            0 => Self { reactants: vec![own, other], pair: Some(pair) },
            _ => Self { reactants: vec![other, own], pair: Some(pair.reversed()) },
        }
    }
}

impl<'g> Lowering<'g> {
    /// The scope of a reaction's expressions. Both particles of a pair make the same draws in it.
    pub(super) fn meeting_scope(
        &self,
        reaction: &Reaction<'g>,
        purpose: &str,
        meeting: &Meeting<'g>,
        guard: B<'g>,
    ) -> Scope<'g> {
        let scope = Scope {
            guard,
            pair: meeting.pair,
            ..self.new_scope(Role::Reaction, &format!("{} {purpose}", reaction.key))
        };
        match &meeting.reactants[..] {
            [only] => Scope {
                partners: vec![Partner { name: SIDES[0], particle: None, gains: None }],
                ..scope.over(only.clone())
            },
            [first, second] => Scope {
                partners: vec![Partner::new(SIDES[0], first), Partner::new(SIDES[1], second)],
                place: Some(Place::Point(first.position.clone())),
                identity: self.pair_identity(first.identity, second.identity),
                ..scope
            },
            _ => scope,
        }
    }

    /// Carries out an event in the scope of its meeting. Each partner in that scope is then what it has become.
    pub(super) fn happen(&mut self, reaction: &Reaction<'g>, meeting: &Meeting<'g>) -> Lowered<()> {
        let mut after = meeting.reactants.clone();
        let merges = matches!(reaction.reactants[..], [first, second] if matches!((first.fate, second.fate), (Fate::ReplacedBy(_), Fate::Removed)));
        for (side, before) in meeting.reactants.iter().enumerate() {
            let Fate::ReplacedBy(expr) = reaction.reactants[side].fate else { continue };
            let mut parents: Vec<Particle> = if merges { meeting.reactants.clone() } else { vec![before.clone()] };
            if let Some(pair) = meeting.pair.filter(|_| merges) {
                let edges = self.world.confining_edges();
                let halfway =
                    |(axis, by): (usize, F<'g>)| self.world.travel(axis, before.position[axis], by * 0.5, edges).at;
                let middle: Vec<I> = pair.offset().enumerate().map(halfway).collect();
                parents[0].position = self.off_walls(&middle, &before.position);
                parents[0].is_housed = self.graph.truth(false);
            }
            let product = self.placed_product(reaction, expr, Some(before), reaction.extras.is_empty())?;
            after[side] = self.make(&product, &parents.iter().collect::<Vec<_>>(), before.identity)?;
            // The body can still read what only the reactant had. Those come last, where no column takes them.
            let lost: Vec<_> =
                before.variables.iter().filter(|(name, _)| after[side].variable(name).is_none()).cloned().collect();
            after[side].variables.extend(lost);
        }
        let kinds: Vec<_> = after.iter().map(|particle| particle.kind).collect();
        for (side, (particle, before)) in after.into_iter().zip(&meeting.reactants).enumerate() {
            let gains =
                reaction.is_catalyst(side).then(|| self.particle_from(particle.species, &|_| self.graph.literal(0)));
            self.scope.partners[side].gains = gains.map(|gains| Particle { present: self.graph.truth(true), ..gains });
            self.as_partner(side, |cx| {
                cx.scope.particle = Some(Particle { kind: before.kind, present: before.present, ..particle })
            });
        }
        self.run_rules(reaction.syntax.body.iter().flat_map(|body| &body.statements));
        for (side, kind) in kinds.into_iter().enumerate() {
            self.as_partner(side, |cx| cx.scope.particle.iter_mut().for_each(|particle| particle.kind = kind));
        }
        Ok(())
    }

    /// What stands in a reactant's place after [`Self::happen`].
    pub(super) fn successor(&mut self, reaction: &Reaction<'g>, side: usize) -> Lowered<Particle<'g>> {
        let particle = self.as_partner(side, |cx| cx.scope.particle.clone()).ok_or(Failed)?;
        let remains = !matches!(reaction.reactants[side].fate, Fate::Removed);
        Ok(Particle { present: particle.present & remains, ..particle })
    }

    /// Bears the products that replace no reactant, after [`Self::happen`]. They take after the first reactant.
    pub(super) fn bear_extras(&mut self, reaction: &Reaction<'g>, meeting: &Meeting<'g>, times: I<'g>) -> Lowered<()> {
        let parent = meeting.reactants.first().map(|before| {
            let after = self.as_partner(0, |cx| cx.scope.particle.clone()).unwrap_or(before.clone());
            Particle { species: before.species, kind: before.kind, position: before.position.clone(), ..after }
        });
        reaction.extras.iter().try_for_each(|&expr| {
            self.bear(parent.as_ref(), times, reaction.args.span, |cx| {
                let mut product = cx.placed_product(reaction, expr, parent.as_ref(), true)?;
                if parent.is_none() && product.given.is_empty() {
                    product.given.push(("position", crate::lower::value::Value::Vector(cx.anywhere()?)));
                }
                Ok(product)
            })
        })
    }

    fn placed_product(
        &mut self,
        reaction: &Reaction<'g>,
        expr: &'g Expr,
        parent: Option<&Particle<'g>>,
        placed: bool,
    ) -> Lowered<Product<'g>> {
        let value = self.eval(expr)?;
        let mut product = self.product(&value, parent, expr.span)?;
        if let Some(place) = reaction.args.expr("place").filter(|_| placed) {
            product.given.push(("position", self.typed(place, Type::Vector, "`place`")?));
            product.span = place.span;
        }
        Ok(product)
    }
}

/// The key of an event that happens at `time`, or zero if that is after the check. Earlier events have higher keys.
pub fn key_of<'g>(time: F<'g>, possible: B<'g>) -> I<'g> {
    (possible & time.le(1.0)).select(time.bits() ^ u32::MAX, 0)
}

/// Whether the first pair of words is the higher, comparing unsigned and the first words first.
pub fn outranks<'g>(a: [I<'g>; 2], b: [I<'g>; 2]) -> B<'g> {
    let above = |at: usize| !a[at].umin(b[at]).equals(a[at]);
    above(0) | (a[0].equals(b[0]) & above(1))
}
