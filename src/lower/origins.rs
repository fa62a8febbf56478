//! Fingerprints of all that decides how a run starts, which tell an edit that needs a new start from one that does not.
//!
//! They are taken from the words of the file and the values of params. The lowered code would not do, since a new
//! reaction between two species moves their particles into one pool.

use std::collections::HashMap;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::{Lowered, Lowering};
use crate::check::{Definition, property};
use crate::diagnostic::Span;
use crate::model::{Binds, Origin, scramble};
use crate::syntax::ast::{Block, Statement};
use crate::syntax::token_ranges;

/// The fingerprint of each name that has been met, and whether as a function.
type Known = HashMap<(String, bool), u64>;

impl Lowering<'_> {
    /// Notes a file that is about to be read. Should it change meanwhile, its fingerprint is the older.
    pub fn note_input(&mut self, path: PathBuf) {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        // A pipe can be read only once.
        if path.is_file() {
            let _ = std::fs::File::open(&path).and_then(|mut file| std::io::copy(&mut file, &mut hasher));
        }
        self.inputs.insert(path, hasher.digest());
    }

    pub fn origins(&mut self, has_random_walls: bool) -> Lowered<Vec<Origin>> {
        let (seed, known, mut origins) = (self.seed()?, &mut Known::new(), Vec::new());
        let mut add = |owner: &str, part: &str, binds: Binds, print: u64| {
            origins.push(Origin { owner: owner.into(), part: part.into(), binds, print });
        };
        let of_text = |text: String| xxh3_64(text.as_bytes());
        let world = &self.world;
        add("the world", "size", Binds::State, of_text(format!("{:?}", world.size)));
        add("the world", "cell", Binds::State, world.cell.to_bits().into());
        add("the world", "edges", Binds::State, world.edges as u64);
        add("the world", "seed", Binds::Start, seed);
        let walls = self.outline.walls.iter().map(|wall| self.fingerprint([wall.span], known));
        add(
            "the world",
            "wall",
            Binds::State,
            walls.fold(if has_random_walls { scramble(!seed) } else { 0 }, u64::wrapping_add),
        );
        for species in &self.species {
            let (owner, block) = (&format!("species `{}`", species.group.name.text), &species.group.block);
            add(owner, "count", Binds::State, u64::from(species.family.unwrap_or(0)) << 32 | u64::from(species.total));
            add(owner, "exclusive", Binds::State, species.is_exclusive.into());
            for part in ["from", "position", "heading", "velocity"] {
                add(owner, part, Binds::Start, self.fingerprint(property(block, part).map(|it| it.span), known));
            }
            for statement in &block.statements {
                if let Statement::Var { name, value } = statement {
                    add(owner, &format!("var {}", name.text), Binds::Start, self.fingerprint([value.span], known));
                }
            }
        }
        for &(name, definition) in self.outline.names.values() {
            let owner = &format!("{} `{}`", definition.keyword(), name.text);
            if let Definition::Substrate(_) = definition {
                let words = self.layers_of(&name.text).into_iter().map(|layer| self.layers[layer.0].grids.len());
                add(owner, "[]", Binds::State, of_text(format!("{:?}", words.collect::<Vec<_>>())));
            }
            if let Definition::Substrate(_) | Definition::Var { .. } = definition {
                add(owner, "start", Binds::Start, self.fingerprint_of(&name.text, false, known));
            }
        }
        let drawn = self.outline.render.into_iter().flat_map(Block::flattened);
        let draws = drawn.filter(|it| matches!(it, Statement::Rule(call) if call.name.text == "draw"));
        add("the picture", "draw", Binds::Exposure, self.fingerprint(draws.map(Statement::span), known));
        Ok(origins)
    }

    /// Of the words at `spans`, and of all that those name. Layout and comments do not change it.
    fn fingerprint(&self, spans: impl IntoIterator<Item = Span>, known: &mut Known) -> u64 {
        let mut prints = Vec::new();
        for text in spans.into_iter().map(|span| self.sources.text(span)) {
            let words: Vec<&str> = token_ranges(text).into_iter().map(|range| &text[range]).collect();
            for (at, &word) in words.iter().enumerate().filter(|(_, word)| **word != ",") {
                let next = words.get(at + 1).copied();
                let is_label = next == Some(":") || (at > 0 && words[at - 1] == ".");
                let named = if is_label { 0 } else { self.fingerprint_of(word, next == Some("("), known) };
                prints.extend([xxh3_64(word.as_bytes()), named].map(u64::to_le_bytes));
            }
        }
        xxh3_64(prints.as_flattened())
    }

    /// Of what a word stands for at the start, or zero.
    fn fingerprint_of(&self, word: &str, is_called: bool, known: &mut Known) -> u64 {
        let key = (word.to_owned(), is_called);
        if let Some(&print) = known.get(&key) {
            return print;
        }
        // A local name may match a definition that mentions this one.
        known.insert(key.clone(), 0);
        let function = self.outline.functions.get(word).filter(|_| is_called);
        let print = match (function, self.outline.names.get(word).map(|it| it.1)) {
            (Some(it), _) => self.fingerprint(it.parameters.iter().map(|it| it.span).chain([it.body.span]), known),
            (_, Some(Definition::Param { .. })) => {
                let value = self.params.get(word).map(|param| param.value.to_string()).unwrap_or_default();
                xxh3_64(value.as_bytes()) ^ self.contents(&value)
            }
            (_, Some(Definition::Let(value) | Definition::Var { start: value, .. })) => {
                self.fingerprint([value.span], known)
            }
            (_, Some(Definition::Substrate(group))) => {
                self.fingerprint(property(&group.block, "start").map(|it| it.span), known)
            }
            _ => self.contents(word),
        };
        known.insert(key, print);
        print
    }

    /// Of the files whose names stand in quotes in `text`.
    fn contents(&self, text: &str) -> u64 {
        let named = text.split('"').skip(1).step_by(2).map(|name| self.overrides.folder.join(name));
        named.filter_map(|path| self.inputs.get(&path)).fold(0, |all, print| all.wrapping_add(*print))
    }
}
