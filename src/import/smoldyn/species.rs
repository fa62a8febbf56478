//! Writes each species: where its molecules start, how they look, and how they move.

use super::model::Species;
use super::{COIN, Writer};
use crate::import::script::{self, comment, number, rounded, up_from_zero, vector};

/// A species with more `mol` statements than this starts from a table, if each is at a point.
const MOST_INLINE: usize = 8;
const MOST_ROWS: f64 = 2e6;
/// About how many pixels the box takes in Smoldyn's window.
const WINDOW: f64 = 400.0;

impl Writer<'_> {
    pub fn species(&mut self) {
        let model = self.model;
        let table = self.table();
        if self.space.walls == 'a' && model.species.iter().any(|it| it.difc.value > 0.0) {
            let axes: Vec<_> = ["x", "y", "z"][..model.dim]
                .iter()
                .map(|axis| format!("misses(a.{axis}, b.{axis}, size.{axis}, d)"))
                .collect();
            self.script.line("// A molecule is also absorbed if it touched a wall on its way from `a` to `b`.");
            self.script.line("fn misses(a, b, side, d) = (1 - exp(-a * b / (d * dt))) *");
            self.script.line("  (1 - exp(-(side - a) * (side - b) / (d * dt)))");
            self.script.line(format_args!("fn touched(a, b, d) = random() > {}\n", axes.join(" * ")));
        }
        for (at, species) in model.species.iter().enumerate() {
            let name = self.names[at].clone();
            let mut block = match &table {
                Some((path, listed)) if listed.contains(&at) => vec![format!("from: {path}")],
                _ => self.start(species, &name),
            };
            // The usual hues are too pale for white, on which Smoldyn's own default is black.
            let color = species.color.or((self.background() == [255; 3]).then_some([0; 3]));
            block.extend(color.map(|color| format!("color: {}", script::color(color))));
            block.extend(self.radius(species).map(|radius| format!("radius: {}", number(rounded(radius, 2)))));
            if model.reactions.iter().any(|it| it.needs_coin() && it.reactants[0] == at) {
                block.extend([format!("var {COIN} = 0"), format!("{COIN} = random()")]);
            }
            block.extend(self.moves(species, &name));
            if species.name != name {
                self.script.line(comment(&format!("Named \"{}\" in Smoldyn", species.name)).trim_start());
            }
            self.script.short_block(&format!("species {name}"), &block);
        }
    }

    /// The path of the table that some species start from, and which those are.
    fn table(&mut self) -> Option<(String, Vec<usize>)> {
        let mut text = format!("species,x,y{}\n", if self.model.dim == 3 { ",z" } else { "" });
        let (mut listed, mut room) = (Vec::new(), MOST_ROWS);
        for (at, species) in self.model.species.iter().enumerate().filter(|it| it.1.batches.len() > MOST_INLINE) {
            let count: f64 = species.batches.iter().map(|it| it.count.value).sum();
            let places: Option<Vec<_>> = species.batches.iter().map(|it| self.space.cells(it)).collect();
            let Some(places) = places.filter(|_| count <= room) else { continue };
            for (batch, place) in species.batches.iter().zip(places) {
                text += &format!("{}{place}\n", self.names[at]).repeat(batch.count.value as usize);
            }
            room -= count;
            listed.push(at);
        }
        (!listed.is_empty()).then(|| (self.script.file("particles.csv", text.into()), listed))
    }

    /// The `count:` and the `position:`.
    fn start(&mut self, species: &Species, name: &str) -> Vec<String> {
        let (mut counts, mut choices) = (Vec::new(), Vec::new());
        let mut before = 0.0;
        for (at, batch) in species.batches.iter().enumerate() {
            let point = self.space.point(&batch.place);
            before += batch.count.value;
            if species.batches.len() > MOST_INLINE {
                counts = vec![number(before)];
            } else {
                counts.push(self.param(&batch.count, &format!("{name}_count"), up_from_zero(batch.count.value)));
            }
            let is_last = at + 1 == species.batches.len();
            choices.push(if is_last { point } else { format!("if index < {} then {point}", counts.join(" + ")) });
        }
        let count = (!counts.is_empty()).then(|| format!("count: {}", counts.join(" + ")));
        let position = Some(choices.join("\n    else ")).filter(|it| !["", "anywhere()"].contains(&it.as_str()));
        count.into_iter().chain(position.map(|it| format!("position: {it}"))).collect()
    }

    fn radius(&self, species: &Species) -> Option<f64> {
        let longest = self.space.axes.iter().map(|axis| axis.length()).fold(0.0, f64::max);
        match species.display_size.filter(|&size| size > 0.0) {
            Some(size) if self.model.draws_balls => Some(size),
            Some(size) => Some(size / 2.0 * longest / WINDOW),
            // The usual radius goes by the world, of which only the box is shown.
            None => self.space.is_padded().then_some(longest / WINDOW),
        }
    }

    fn moves(&mut self, species: &Species, name: &str) -> Vec<String> {
        let mut rules = Vec::new();
        if species.drift.iter().any(|&part| part != 0.0) {
            let drift = vector(species.drift.iter().map(|&part| number(part)));
            rules.push(format!("move {} * dt", self.script.setting(&format!("{name}_drift"), drift, "")));
        }
        if species.difc.value > 0.0 {
            let difc = self.param(&species.difc, &format!("{name}_difc"), up_from_zero(species.difc.value));
            rules.push(format!("diffuse {difc}"));
            if self.space.walls == 'a' {
                rules.insert(0, "let was = position".into());
                rules.push(format!("if touched(was, position, {difc}) {{ die }}"));
            }
        }
        rules
    }
}
