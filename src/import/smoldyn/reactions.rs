//! Writes each reaction so that it happens as often as in Smoldyn, and leaves its products where Smoldyn does.

use super::model::{Number, Reaction};
use super::{COIN, Writer};
use crate::diagnostic::Problem;
use crate::import::script::{around, chances, number, rounded, up_from_zero};

/// A chance of 1 has no hazard to share out, so it stands as this.
const NEARLY_CERTAIN: f64 = 1.0 - 1e-6;

impl Reaction {
    /// Whether it is like `a + a -> a + b`, which in a scenario could change both.
    pub fn needs_coin(&self) -> bool {
        let [a, b] = self.reactants[..] else { return false };
        a == b && self.products.len() > 1 && self.products.iter().filter(|&&it| it == a).count() == 1
    }

    /// Why it cannot be carried over, if it cannot.
    pub fn check(&self, jump: f64, products_react: bool) -> Result<(), Problem> {
        let (reactants, products) = (&self.reactants, &self.products);
        let has_odds = self.rate.is_some()
            || if reactants.len() == 2 { self.radius.is_some() } else { self.probability.is_some() };
        // A species that is on both sides stays where it is.
        let trades = |at: usize| {
            products.get(at) == Some(&reactants[1 - at])
                && products.get(1 - at) != products.get(at)
                && reactants[0] != reactants[1]
        };
        let (message, help) = match () {
            () if !has_odds => ("this reaction has no rate", "give it one at the end of the line"),
            () if self.is_macroscopic() && jump == 0.0 => (
                "neither reactant diffuses, so no radius gives this rate",
                "give one a `difc`, or use `confspread_radius`",
            ),
            () if self.is_confspread && (products.len() > 2 || trades(0) || trades(1)) => (
                "this reaction moves a species to its partner's place, or has more products than places",
                "`import` takes conformational spread in which each of the two stays as it is or becomes something new",
            ),
            () if reactants.is_empty() && products_react => (
                "these products start together and react with each other, and those of a source start apart",
                "make one short-lived species, which splits into them",
            ),
            () => return Ok(()),
        };
        Err(Problem::error(self.span, message).help(help))
    }
}

impl Writer<'_> {
    /// `radii` are the ranges of all the reactions.
    pub fn reaction(&mut self, at: usize, radii: &[f64]) -> Result<(), Problem> {
        let reaction = &self.model.reactions[at];
        let (mut reactants, mut products) = (reaction.reactants.clone(), reaction.products.clone());
        if !reaction.is_confspread {
            // What is kept, or else the slowest, stands first on each side, and the rest are placed by it.
            let order = |&a: &usize, &b: &usize| {
                let key = |it: usize| {
                    (
                        !(reaction.reactants.contains(&it) && reaction.products.contains(&it)),
                        self.model.species[it].difc.value,
                    )
                };
                key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal)
            };
            reactants.sort_by(order);
            products.sort_by(order);
        }
        let side = |side: &[usize]| match side {
            [] => "nothing".into(),
            _ => side.iter().map(|&it| self.names[it].as_str()).collect::<Vec<_>>().join(" + "),
        };
        let mut parts = vec![format!("react {} -> {}", side(&reactants), side(&products))];
        if reactants.len() == 2 {
            parts.push(format!("range: {}", self.range(reaction, radii[at])));
        }
        let (odds, mut conditions) = self.odds(at, radii)?;
        parts.extend(odds);
        conditions.extend(reaction.needs_coin().then(|| format!("first.{COIN} < second.{COIN}")));
        parts.extend((!conditions.is_empty()).then(|| format!("when: {}", conditions.join(" and "))));
        let is_catalysed = reactants.len() == 2 && reactants.iter().any(|it| products.contains(it));
        parts.extend(
            (is_catalysed && (reactants[0] != reactants[1] || products.len() > 1)).then(|| "once: true".into()),
        );
        let placing = self.placing(reaction, &reactants, &products, radii);
        self.script.wrapped(parts.join(", ") + &placing);
        Ok(())
    }

    fn range(&mut self, reaction: &Reaction, radius: f64) -> String {
        let wish = format!("{}_range", reaction.name);
        match (&reaction.rate, &reaction.radius) {
            (_, Some(given)) if !reaction.is_macroscopic() => self.param(given, &wish, around(radius)),
            (rate, _) => {
                let remark = format!("For the rate {}", number(rate.as_ref().map_or(0.0, |it| it.value)));
                self.script.param(&wish, radius, around(radius), &remark)
            }
        }
    }

    /// The `rate:` or `chance:`, and the conditions under which an earlier reaction leaves the reactants to this one.
    fn odds(&mut self, at: usize, radii: &[f64]) -> Result<(Option<String>, Vec<String>), Problem> {
        let (model, dt) = (self.model, self.dt);
        let reaction = &model.reactions[at];
        let (rate_name, chance_name) = (format!("{}_rate", reaction.name), format!("{}_chance", reaction.name));
        if reaction.reactants.is_empty() {
            let volume: f64 = self.space.axes.iter().map(|axis| axis.length()).product();
            let rate =
                reaction.rate.clone().unwrap_or(Number { value: reaction.chance(dt) / dt / volume, alias: None });
            let rate = self.param(&rate, &rate_name, up_from_zero(rate.value));
            return Ok((Some(format!("rate: {rate} * {}", number(volume))), Vec::new()));
        }
        // Smoldyn tries the reactions of the same reactants in turn, and a scenario lets them race.
        let rivals: Vec<usize> =
            (0..radii.len()).filter(|&it| model.reactions[it].takes(&reaction.reactants)).collect();
        let (earlier, chance_of) =
            (rivals.iter().take_while(|&&it| it < at), |it: usize| model.reactions[it].chance(dt));
        let races = |it: usize| model.reactions[it].rate.is_some() && !model.reactions[it].is_macroscopic();
        let mut conditions = Vec::new();
        if reaction.reactants.len() == 2 && rivals[..rivals.len() - 1].iter().all(|&it| chance_of(it) == 1.0) {
            let taken = earlier.map(|&it| radii[it]).reduce(f64::max);
            conditions.extend(taken.map(|radius| format!("r > {}", number(radius))));
        } else if rivals.len() > 1 && !rivals.iter().all(|&it| races(it)) {
            if let Some(&odd) =
                rivals.iter().find(|&&it| radii[it] != radii[at] || races(it)).filter(|_| at == rivals[0])
            {
                let message = "this reaction competes for its reactants in a way that `import` cannot carry over";
                let help = "give each of the rivals a rate, or each a probability and the same radius";
                return Err(Problem::error(model.reactions[odd].span, message).help(help));
            }
            let any = 1.0 - rivals.iter().map(|&it| 1.0 - chance_of(it)).product::<f64>();
            let share = earlier.map(|&it| 1.0 - chance_of(it)).product::<f64>() * chance_of(at) / any;
            let rate = rounded(-(-any.min(NEARLY_CERTAIN)).ln_1p() * share / dt, 6);
            let remark = format!("For the probability {}, after its rivals", number(chance_of(at)));
            return Ok((
                Some(format!("rate: {}", self.script.param(&rate_name, rate, up_from_zero(rate), &remark))),
                conditions,
            ));
        }
        let odds = match (&reaction.rate, &reaction.probability) {
            (Some(rate), _) if races(at) => {
                Some(format!("rate: {}", self.param(rate, &rate_name, up_from_zero(rate.value))))
            }
            (_, Some(chance)) => Some(format!("chance: {}", self.param(chance, &chance_name, chances(chance.value)))),
            _ => None,
        };
        Ok((odds, conditions))
    }

    /// The label or the body that puts the products in place.
    fn placing(&mut self, reaction: &Reaction, reactants: &[usize], products: &[usize], radii: &[f64]) -> String {
        let model = self.model;
        let difc = |species: usize| model.species[species].difc.value;
        let mut beside = |anchor: &str| match model.unbinding_radius(products, radii, self.dt) {
            0.0 => anchor.to_owned(),
            apart => {
                let remark = "How far apart the products start";
                format!(
                    "on_circle({anchor}, {})",
                    self.script.param(&format!("{}_apart", reaction.name), apart, up_from_zero(apart), remark)
                )
            }
        };
        match (reactants, products) {
            ([], _) if self.space.is_padded() => format!(", place: {}", self.space.point(&vec![None; model.dim])),
            ([_], [_, _]) => Some(beside("position"))
                .filter(|it| it != "position")
                .map_or(String::new(), |it| format!(", place: {it}")),
            (&[a, b], &[only]) if only != a && only != b => {
                // The product starts nearer the slower reactant.
                let moving = difc(a) + difc(b);
                match if reaction.is_confspread {
                    0.0
                } else if moving > 0.0 {
                    rounded(difc(a) / moving, 3)
                } else {
                    0.5
                } {
                    0.5 => String::new(),
                    0.0 => ", place: first.position".into(),
                    share => format!(", place: first.position + {} * offset", number(share)),
                }
            }
            // One that does not diffuse is left where its reactant was.
            (&[a, b], &[first, second]) if !reaction.is_confspread && difc(second) > 0.0 => {
                match (first == a, second == b) {
                    (true, true) => String::new(),
                    (true, false) => format!(", place: {}", beside("first.position")),
                    (false, _) => format!(" {{ second.position = {} }}", beside("first.position")),
                }
            }
            _ => String::new(),
        }
    }
}
