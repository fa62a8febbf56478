//! The radii and the chances that Smoldyn runs its reactions with.

use super::encounter::{Encounter, length_at};
use super::model::{Model, Reaction};
use crate::import::script::rounded;

/// Smoldyn parts products so that at most this share of them react with each other again.
const MOST_REBINDING: f64 = 0.2;
/// Smoldyn's own tables are good to about this many.
const DIGITS: usize = 4;

fn is_same(a: &[usize], b: &[usize]) -> bool {
    a == b || a.iter().eq(b.iter().rev())
}

impl Reaction {
    /// Whether it is a reaction of just these molecules.
    pub fn takes(&self, molecules: &[usize]) -> bool {
        is_same(&self.reactants, molecules)
    }

    /// Whether its radius has to be found from a macroscopic rate, which overrides any that is given.
    pub fn is_macroscopic(&self) -> bool {
        self.reactants.len() == 2 && self.rate.is_some() && !self.is_confspread
    }

    /// The chance that it happens in a step to reactants that are able to.
    pub fn chance(&self, dt: f64) -> f64 {
        match &self.rate {
            Some(rate) if !self.is_macroscopic() => -(-rate.value * dt).exp_m1(),
            _ => self.probability.as_ref().map_or(1.0, |it| it.value),
        }
    }
}

impl Model {
    /// The deviation, on one axis, of the step of one of two molecules as seen from the other.
    pub fn jump(&self, pair: &[usize], dt: f64) -> f64 {
        (2.0 * dt * pair.iter().map(|&at| self.species[at].difc.value).sum::<f64>()).sqrt()
    }

    /// The range of a reaction between two molecules. Smoldyn finds it as in three dimensions, even in two.
    pub fn binding_radius(&self, reaction: &Reaction, dt: f64) -> f64 {
        let Some(rate) = reaction.rate.as_ref().filter(|_| reaction.is_macroscopic()) else {
            return reaction.radius.as_ref().map_or(0.0, |it| it.value);
        };
        let (jump, chance) = (self.jump(&reaction.reactants, dt), reaction.chance(dt));
        // There are half as many pairs of one species as the square of its number.
        let pairs = if reaction.reactants[0] == reaction.reactants[1] { 2.0 } else { 1.0 };
        let swept = pairs * rate.value * dt / jump.powi(3);
        let plain = |swept| length_at(swept, |radius| Encounter::new(radius, chance).swept());
        let is_reverse = |other: &Reaction| other.takes(&reaction.products) && reaction.takes(&other.products);
        let radius = if self.reactions.iter().any(is_reverse) {
            // The rate counts those that come apart and bind again.
            let together = length_at(swept, |radius| {
                let encounter = Encounter::new(radius, chance);
                encounter.swept() / (1.0 - encounter.rebinding(0.0)).max(1e-9)
            });
            if parting(together) > 0.0 { plain(swept * (1.0 - MOST_REBINDING)) } else { together }
        } else {
            plain(swept)
        };
        rounded(radius * jump, DIGITS)
    }

    /// How far apart two products start, given the range of each reaction.
    pub fn unbinding_radius(&self, products: &[usize], radii: &[f64], dt: f64) -> f64 {
        let next = self.reactions.iter().zip(radii).find(|(it, _)| products.len() == 2 && it.takes(products));
        let jump = self.jump(products, dt);
        next.filter(|_| jump > 0.0).map_or(0.0, |(_, radius)| rounded(parting(radius / jump) * jump, DIGITS))
    }
}

/// The distance, in jumps, at which few enough rebind. Smoldyn takes no account of a probability here.
fn parting(radius: f64) -> f64 {
    let encounter = Encounter::new(radius, 1.0);
    match encounter.rebinding(0.0) > MOST_REBINDING {
        true => length_at(-MOST_REBINDING, |apart| -encounter.rebinding(apart)),
        false => 0.0,
    }
}
