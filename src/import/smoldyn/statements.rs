//! Reads each statement into the model, or refuses it.

use std::ops::RangeInclusive;

use super::arithmetic::evaluate;
use super::lines::Term;
use super::model::{Batch, Model, Number, Species, Wall};
use super::skipped;
use crate::check::suggestion;
use crate::diagnostic::{Problem, Span};
use crate::import::MOST_SPECIES;
use crate::import::foreign::{ANY, NOT_NEGATIVE, SHARE, Word};
use crate::import::script::named_color;

/// Each statement that is read, as it is written.
const FORMS: [&str; 21] = [
    "dim 2",
    "boundaries AXIS LOW HIGH TYPE",
    "low_wall AXIS PLACE TYPE",
    "high_wall AXIS PLACE TYPE",
    "time_start TIME",
    "time_stop TIME",
    "time_step TIME",
    "random_seed NUMBER",
    "variable NAME = VALUE",
    "species NAME...",
    "difc SPECIES VALUE",
    "drift SPECIES X Y",
    "mol COUNT SPECIES X Y",
    "color SPECIES R G B",
    "display_size SPECIES SIZE",
    "background_color R G B",
    "reaction NAME A + B -> C RATE",
    "reaction_rate NAME RATE",
    "reaction_probability NAME CHANCE",
    "binding_radius NAME RADIUS",
    "confspread_radius NAME RADIUS",
];
const SYNONYMS: [[&str; 2]; 5] = [
    ["colour", "color"],
    ["background_colour", "background_color"],
    ["names", "species"],
    ["name", "species"],
    ["rand_seed", "random_seed"],
];

/// The words of a statement that are still to be read.
pub struct Words<'a> {
    pub rest: &'a [Term],
    form: &'static str,
    pub span: Span,
}

impl<'a> Words<'a> {
    pub fn malformed(&self, span: Span, message: &str) -> Problem {
        Problem::error(span, message).help(format!("write it as `{}`", self.form))
    }

    fn term(&mut self) -> Result<&'a Term, Problem> {
        self.rest.split_off_first().ok_or_else(|| self.malformed(self.span, "this statement ends too soon"))
    }

    pub fn word(&mut self) -> Result<&'a Word, Problem> {
        self.term().map(|term| &term.word)
    }

    /// Passes over the next word if it is `text`.
    pub fn eat(&mut self, text: &str) -> bool {
        self.rest.first().is_some_and(|it| it.word.text == text) && self.term().is_ok()
    }
}

impl Model {
    /// Takes in a statement, which has at least one word.
    pub fn add(&mut self, terms: &[Term]) -> Result<(), Problem> {
        let (first, span) = (&terms[0].word, terms[0].word.span.to(terms[terms.len() - 1].word.span));
        let written = first.text.to_lowercase();
        let keyword = SYNONYMS.iter().find(|it| it[0] == written).map_or(&*written, |it| it[1]);
        if let Some(end) = &self.block_end {
            self.block_end = (end != keyword).then(|| end.clone());
            return Ok(());
        }
        let Some(form) = FORMS.into_iter().find(|form| form.split(' ').next() == Some(keyword)) else {
            return self.skip(keyword, terms);
        };
        let mut words = Words { rest: &terms[1..], form, span };
        self.read(keyword, &mut words)?;
        words
            .rest
            .first()
            .map_or(Ok(()), |it| Err(words.malformed(it.word.span, "this is more than the statement takes")))
    }

    fn skip(&mut self, keyword: &str, terms: &[Term]) -> Result<(), Problem> {
        let first = &terms[0].word;
        let name = match skipped::command(&terms[1..]).map(|it| &it.word) {
            Some(command) if keyword == "cmd" && skipped::is_observer(&command.text) => format!("cmd {}", command.text),
            Some(command) if keyword == "cmd" => {
                return Err(command.error("is a command that may change the run, and `import` cannot carry it over"));
            }
            None if keyword == "cmd" => {
                return Err(first.error("needs a timing and a command, as in `cmd N 10 molcount`"));
            }
            _ if skipped::is_skipped(keyword) => keyword.into(),
            _ => {
                self.block_end = keyword.strip_prefix("start_").map(|kind| format!("end_{kind}"));
                let help = suggestion(keyword, FORMS.iter().filter_map(|form| form.split(' ').next()));
                let help = help.unwrap_or(
                    "it takes molecules that diffuse and react in a box; remove this to go without it".into(),
                );
                return Err(first.error("may change the model, and `import` cannot carry it over").help(help));
            }
        };
        if keyword == "graphics" {
            self.draws_balls = terms.get(1).is_some_and(|it| it.word.text.starts_with("opengl_"));
        }
        self.skipped.push((name, first.span));
        Ok(())
    }

    fn read(&mut self, keyword: &str, words: &mut Words) -> Result<(), Problem> {
        if self.dim == 0 && ["boundaries", "low_wall", "high_wall", "drift", "mol"].contains(&keyword) {
            return Err(Problem::error(words.span, "`dim` must come before this"));
        }
        match keyword {
            "dim" if self.dim != 0 => return Err(Problem::error(words.span, "`dim` is given twice")),
            "dim" => {
                let dim = self.number(words, "`dim`", 1.0..=3.0).inspect_err(|_| self.dim = 3)?.value;
                self.dim = dim.round() as usize;
                if self.dim == 1 {
                    return Err(Problem::error(words.span, "a world has two or three dimensions, not one"));
                }
            }
            "boundaries" => self.read_walls(words, &[0, 1])?,
            "low_wall" => self.read_walls(words, &[0])?,
            "high_wall" => self.read_walls(words, &[1])?,
            "time_start" => self.start = self.number(words, "a time", ANY)?.value,
            "time_stop" => self.stop = Some(self.number(words, "a time", ANY)?.value),
            "time_step" => self.dt = Some(self.number(words, "the time step", 1e-9..=1e9)?.value),
            "random_seed" if words.eat("time") => self.seed = None,
            "random_seed" => self.seed = Some(self.number(words, "a seed", -9e15..=9e15)?.value.abs().round()),
            "variable" => {
                let name = words.word()?.text.clone();
                words.eat("=");
                self.variables.insert(name, self.number(words, "a variable", ANY)?.value);
            }
            "species" => std::mem::take(&mut words.rest).iter().try_for_each(|it| self.declare(&it.word))?,
            "mol" => self.read_batch(words)?,
            "background_color" => self.background = self.color(words)?,
            "difc" | "drift" | "color" | "display_size" => self.read_trait(keyword, words)?,
            "reaction" => self.read_reaction(words)?,
            _ => self.read_reaction_setting(keyword, words)?,
        }
        Ok(())
    }

    pub fn number(&self, words: &mut Words, what: &str, range: RangeInclusive<f64>) -> Result<Number, Problem> {
        let Term { word, alias } = words.term()?;
        let alias = alias.clone().or_else(|| self.variables.contains_key(&word.text).then(|| word.text.clone()));
        Ok(Number { value: word.within(evaluate(&word.text, &self.variables), what, range)?, alias })
    }

    fn read_walls(&mut self, words: &mut Words, ends: &[usize]) -> Result<(), Problem> {
        let word = words.word()?;
        let axes = [["0", "x"], ["1", "y"], ["2", "z"]];
        let axis = axes[..self.dim].iter().position(|names| names.contains(&&*word.text.to_lowercase()));
        let axis =
            axis.ok_or_else(|| word.error(format_args!("is no axis of a world with {} dimensions", self.dim)))?;
        let places: Vec<_> = ends.iter().map(|_| self.number(words, "a wall", ANY)).collect::<Result<_, _>>()?;
        let kind = words.word().map_or(Ok('t'), |word| {
            let kind = word.text.to_lowercase().chars().next().filter(|&kind| "rpat".contains(kind));
            kind.ok_or_else(|| word.error("is no type of wall").help("write `r`, `p`, `a` or `t`"))
        })?;
        for (&end, place) in ends.iter().zip(places) {
            self.walls[axis][end] = Some(Wall { at: place.value, kind, span: words.span });
        }
        Ok(())
    }

    fn declare(&mut self, word: &Word) -> Result<(), Problem> {
        if self.species.iter().any(|it| it.name == word.text) {
            return Err(word.error("is declared twice"));
        } else if self.species.len() == MOST_SPECIES {
            return Err(word.error(format_args!("makes more than {MOST_SPECIES} species")));
        }
        self.species.push(Species { name: word.text.clone(), ..Species::default() });
        Ok(())
    }

    /// The name in `a` or `a(solution)`.
    fn stateless(word: &Word) -> Result<&str, Problem> {
        match word.text.strip_suffix(')').and_then(|it| it.rsplit_once('(')) {
            None => Ok(&word.text),
            Some((name, "all" | "solution" | "soln" | "fsoln" | "aq")) => Ok(name),
            Some(_) => Err(word.error("has a state on a surface, and `import` takes only molecules in solution")),
        }
    }

    pub fn one_species(&self, word: &Word) -> Result<usize, Problem> {
        let (name, names) = (Self::stateless(word)?, self.species.iter().map(|it| it.name.as_str()));
        names
            .clone()
            .position(|it| it == name)
            .ok_or_else(|| word.error("is not a species that has been declared").maybe_help(suggestion(name, names)))
    }

    /// Something that is said of one species, or of all so far.
    fn read_trait(&mut self, keyword: &str, words: &mut Words) -> Result<(), Problem> {
        let word = words.word()?;
        let is_all = Self::stateless(word)? == "all";
        let chosen = if is_all { 0..self.species.len() } else { self.one_species(word).map(|at| at..at + 1)? };
        match keyword {
            "difc" => {
                let mut difc = self.number(words, "a diffusion coefficient", NOT_NEGATIVE)?;
                difc.alias = difc.alias.or(is_all.then(|| "difc".into()));
                self.species[chosen].iter_mut().for_each(|it| it.difc = difc.clone());
            }
            "drift" => {
                let drift = (0..self.dim).map(|_| Ok(self.number(words, "a drift", ANY)?.value));
                let drift: Vec<_> = drift.collect::<Result<_, Problem>>()?;
                self.species[chosen].iter_mut().for_each(|it| it.drift = drift.clone());
            }
            "color" => {
                let color = self.color(words)?;
                self.species[chosen].iter_mut().for_each(|it| it.color = color);
            }
            _ => {
                let size = self.number(words, "a display size", NOT_NEGATIVE)?.value;
                self.species[chosen].iter_mut().for_each(|it| it.display_size = Some(size));
            }
        }
        Ok(())
    }

    /// A name or three numbers, and perhaps an opacity, which is not used.
    fn color(&mut self, words: &mut Words) -> Result<Option<[u8; 3]>, Problem> {
        let color = if words.rest.len() < 3 {
            let word = words.word()?;
            let color = named_color(&word.text);
            self.skipped.extend(color.is_none().then(|| ("a colour that is not known".into(), word.span)));
            color
        } else {
            let mut channel = || self.number(words, "a colour", SHARE).map(|it| (it.value * 255.0).round() as u8);
            Some([channel()?, channel()?, channel()?])
        };
        words.rest.split_off_first();
        Ok(color)
    }

    fn read_batch(&mut self, words: &mut Words) -> Result<(), Problem> {
        let mut count = self.number(words, "a count", 0.0..=5e8)?;
        count.value = count.value.round();
        let species = self.one_species(words.word()?)?;
        let mut along = || {
            let word = words.rest.first().map_or("", |it| &it.word.text);
            // Smoldyn reads `1-3` as from 1 to 3, and not as a difference.
            let ends = |(at, _)| Some([word[..at].parse::<f64>().ok()?, word[at + 1..].parse().ok()?]);
            match word.match_indices('-').find_map(ends).filter(|ends| ends.iter().all(|it| ANY.contains(it))) {
                Some([a, b]) => words.word().map(|_| Some([a.min(b), a.max(b)])),
                None if word.starts_with(['u', 'U']) => words.word().map(|_| None),
                None => self.number(words, "a position", ANY).map(|it| Some([it.value; 2])),
            }
        };
        let place = (0..self.dim).map(|_| along()).collect::<Result<_, _>>()?;
        self.species[species].batches.extend((count.value > 0.0).then_some(Batch { count, place, span: words.span }));
        Ok(())
    }
}
