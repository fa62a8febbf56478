//! The reaction tables of the course Programming for Lovers, and its particle files.

mod particles;
mod rules;

use std::collections::BTreeMap;

use self::particles::Particles;
pub use self::particles::board;
use self::rules::{Change, Table};
use super::foreign::Foreign;
use super::script::{self, NIGHT, Script, around, chances, comment, number, up_from_zero};
use crate::Error;

/// What the course's program takes when it is not told.
const BOARD: [f64; 2] = [800.0, 600.0];
const REACH: f64 = 28.0;
const EACH: f64 = 50.0;
const PERIOD: f64 = 5.0;
const RADIUS: f64 = 4.0;

/// Writes the scenario of a table, a particle file, or both.
pub fn import(rules: Option<&Foreign>, particles: Option<&Foreign>, script: &mut Script) -> Result<(), Error> {
    let mut table = rules.map(|file| Table::read(file, script)).transpose()?.unwrap_or_default();
    let particles = particles.map(|file| Particles::read(file, &mut table, rules.is_none())).transpose()?;
    script.credit(if rules.is_some() { "a reaction table" } else { "a particle file" });
    if rules.is_none() {
        script.note("a particle file holds no reactions; for those, import the table with `--particles FILE`");
    }
    // Species are named first, so that a param gives way to one.
    let names: BTreeMap<u32, String> = (table.species.iter())
        .map(|(&id, species)| (id, script.name(species.name.as_ref().unwrap_or(&format!("species{id}")))))
        .collect();

    let sides = particles.as_ref().map_or(BOARD, |it| it.board);
    let board = script.setting("board", script::size(&sides), "");
    script.line(format_args!("world {{ size: {board} }}\n"));
    let from = particles.as_ref().map(|it| script.file("particles.csv", it.table(&names)));
    for (id, species) in &table.species {
        let (name, group) = (&names[id], particles.as_ref().and_then(|it| it.groups.get(id)));
        let mut block = Vec::new();
        match &from {
            Some(from) => block.extend(group.map(|_| format!("from: {from}"))),
            None => block.push(format!("count: {}", script.param(&format!("{name}_count"), EACH, [0.0, 1e3], ""))),
        }
        block.extend(species.color.map(|color| format!("color: {}", script::color(color))));
        block.push(format!("radius: {}", number(script::rounded(group.map_or(RADIUS, |it| it.radius), 3))));
        let stride = species.stride.unwrap_or_default();
        let mut stride = script.param(&format!("{name}_step"), stride, up_from_zero(stride), "");
        if group.is_some_and(|it| it.has_own_strides) {
            script.note(format_args!("some of `{name}` have a step of their own, which their offspring inherit"));
            let own = particles::own_stride(*id);
            block.push(format!("var {own} = {stride}"));
            stride = own;
        }
        block.push(format!("wander {stride}"));
        if let Some(written) = species.name.as_ref().filter(|written| *written != name) {
            script.line(comment(&format!("Named \"{written}\" in the table")).trim_start());
        }
        script.short_block(&format!("species {name}"), &block);
    }
    script.gap();
    write_reactions(&table, &names, script);

    let mut render = vec![script::picture(sides), "frames: 201".into(), format!("every: {PERIOD}")];
    render.extend(script::backdrop(
        table.background.unwrap_or(NIGHT),
        "draw all".into(),
        sides[0].max(sides[1]) / 80.0,
    ));
    script.block("render", &render);
    Ok(())
}

fn write_reactions(table: &Table, names: &BTreeMap<u32, String>, script: &mut Script) {
    let (mut reach, mut period) = (None, None);
    for (&change, &(chance, _)) in &table.changes {
        let (equation, wish) = match change {
            Change::Contact { catalyst, from, to } => {
                let [catalyst, from, to] = [catalyst, from, to].map(|id| &names[&id]);
                let reach = reach.get_or_insert_with(|| script.param("reach", REACH, around(REACH), ""));
                (format!("{catalyst} + {from} -> {catalyst} + {to}, range: {reach}"), format!("{catalyst}_on_{from}"))
            }
            Change::Birth(id) => {
                (format!("{0} -> {0} + {0}, place: anywhere()", names[&id]), names[&id].clone() + "_birth")
            }
            Change::Death(id) => (format!("{} -> nothing", names[&id]), names[&id].clone() + "_death"),
            Change::Turn { from, to } => {
                (format!("{} -> {}", names[&from], names[&to]), format!("{}_to_{}", names[&from], names[&to]))
            }
        };
        let period =
            period.get_or_insert_with(|| script.param("period", PERIOD, [1.0, 20.0], "Steps per check")).clone();
        let chance = script.param(&wish, chance, chances(chance), "");
        script.line(format_args!("react {equation}, chance: {chance}, every: {period}"));
    }
}
