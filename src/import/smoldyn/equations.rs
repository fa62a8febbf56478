//! Reads the statements about reactions.

use super::model::{Model, Reaction};
use super::statements::Words;
use crate::check::suggestion;
use crate::diagnostic::Problem;
use crate::import::foreign::{NOT_NEGATIVE, POSITIVE, SHARE};

const MOST_REACTIONS: usize = 256;

impl Model {
    /// One side of an equation.
    fn side(&self, words: &mut Words) -> Result<Vec<usize>, Problem> {
        let mut side = Vec::new();
        if !words.eat("0") {
            while side.is_empty() || words.eat("+") {
                side.push(self.one_species(words.word()?)?);
            }
        }
        Ok(side)
    }

    pub fn read_reaction(&mut self, words: &mut Words) -> Result<(), Problem> {
        let (name, span) = (words.word()?, words.span);
        if name.text.contains('=') {
            return Err(name.error("keeps a reaction to a compartment or a surface, which `import` cannot carry over"));
        }
        let (reactants, arrow) = (self.side(words)?, words.word()?);
        if !["->", "<->"].contains(&&*arrow.text) {
            return Err(words.malformed(arrow.span, "`+`, `->` or `<->` belongs here"));
        }
        let forward =
            Reaction { name: name.text.clone(), reactants, products: self.side(words)?, span, ..Reaction::default() };
        let Reaction { reactants, products, .. } = forward.clone();
        let backward =
            Reaction { name: format!("{}rev", name.text), reactants: products, products: reactants, ..forward.clone() };
        let both = vec![Reaction { name: format!("{}fwd", name.text), ..forward.clone() }, backward];
        for mut reaction in if arrow.text == "->" { vec![forward] } else { both } {
            reaction.rate = (!words.rest.is_empty()).then(|| self.number(words, "a rate", NOT_NEGATIVE)).transpose()?;
            if reaction.reactants.len() > 2 || reaction.reactants.len() + reaction.products.len() == 0 {
                return Err(Problem::error(span, "a reaction has at most two reactants, and a reactant or a product"));
            } else if self.reactions.iter().any(|it| it.name == reaction.name) {
                return Err(name.error("is the name of an earlier reaction"));
            } else if self.reactions.len() == MOST_REACTIONS {
                return Err(name.error(format_args!("makes more than {MOST_REACTIONS} reactions")));
            }
            self.reactions.push(reaction);
        }
        Ok(())
    }

    pub fn read_reaction_setting(&mut self, keyword: &str, words: &mut Words) -> Result<(), Problem> {
        let (word, names) = (words.word()?, self.reactions.iter().map(|it| it.name.as_str()));
        let at = names.clone().position(|it| it == word.text).ok_or_else(|| {
            word.error("is not a reaction that has been declared").maybe_help(suggestion(&word.text, names))
        })?;
        match keyword {
            "reaction_rate" => self.reactions[at].rate = Some(self.number(words, "a rate", NOT_NEGATIVE)?),
            "reaction_probability" => {
                self.reactions[at].probability = Some(self.number(words, "a probability", SHARE)?)
            }
            _ if self.reactions[at].reactants.len() != 2 => {
                return Err(word.error("needs two reactants to have a radius"));
            }
            _ => {
                self.reactions[at].radius = Some(self.number(words, "a radius", POSITIVE)?);
                self.reactions[at].is_confspread |= keyword == "confspread_radius";
            }
        }
        Ok(())
    }
}
