//! Finds, before any rule is lowered, which species must share a pool and what can happen to each.

use super::Lowering;
use super::value::SpeciesId;
use crate::syntax::ast::{Block, Expr, Statement};

/// What the text of a scenario says of one species.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// The first species of those that it is linked with.
    pub group: usize,
    /// Whether the number of its particles can change in any way.
    pub changes: bool,
    pub dies: bool,
    /// Whether particles of it can be born.
    pub is_born: bool,
    /// Whether they can be born, or come from other particles.
    pub is_made: bool,
    /// Whether something outside its own block sets its velocity.
    pub is_pushed: bool,
}

fn link(traits: &mut [Traits], members: &[usize]) {
    let groups: Vec<usize> = members.iter().map(|&member| traits[member].group).collect();
    let first = groups.iter().copied().min().unwrap_or(0);
    traits.iter_mut().filter(|it| groups.contains(&it.group)).for_each(|it| it.group = first);
}

impl<'g> Lowering<'g> {
    pub fn species_named(&self, name: &str) -> Option<SpeciesId> {
        self.outline.species().position(|group| group.name.text == name).map(SpeciesId)
    }

    fn mentioned<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<usize> {
        exprs.into_iter().flat_map(Expr::names).filter_map(|name| Some(self.species_named(name)?.0)).collect()
    }

    pub fn traits(&self) -> Vec<Traits> {
        let mut traits: Vec<Traits> =
            (0..self.species.len()).map(|group| Traits { group, ..Traits::default() }).collect();
        for (own, species) in self.species.iter().enumerate() {
            for statement in species.group.block.flattened() {
                let Statement::Rule(call) = statement else { continue };
                let verb = call.name.text.as_str();
                traits[own].changes |= matches!(verb, "die" | "become" | "spawn");
                traits[own].dies |= verb == "die";
                if matches!(verb, "become" | "spawn") {
                    let targets =
                        self.mentioned(call.arguments.iter().filter(|it| it.label.is_none()).map(|it| &it.value));
                    let pushes =
                        call.arguments.iter().filter_map(|it| it.label.as_ref()).any(|label| label.text == "velocity");
                    for &target in &targets {
                        traits[target].is_born |= verb == "spawn";
                        traits[target].is_made = true;
                        traits[target].is_pushed |= pushes;
                    }
                    link(&mut traits, &[&[own], &targets[..]].concat());
                }
            }
        }
        for reaction in &self.outline.reactions {
            let members = self.mentioned(reaction.reactants.iter().chain(&reaction.products));
            let mut assigned =
                reaction.body.iter().flat_map(Block::flattened).filter_map(|statement| match statement {
                    Statement::Assign { target, .. } => Some(self.sources.text(target.span)),
                    _ => None,
                });
            let pushes = assigned.any(|target| target.split(['.', ' ']).any(|word| word == "velocity"));
            for &member in &members {
                (traits[member].changes, traits[member].is_made) = (true, true);
                traits[member].dies |= reaction.products.len() < reaction.reactants.len();
                traits[member].is_born |= reaction.products.len() > reaction.reactants.len();
                traits[member].is_pushed |= pushes;
            }
            link(&mut traits, &members);
        }
        traits
    }
}
