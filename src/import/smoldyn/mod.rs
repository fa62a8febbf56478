//! A Smoldyn configuration of molecules that diffuse and react in a box.
//!
//! A step of Smoldyn is much like one of a scenario: every molecule jumps, and pairs within a radius react. So the
//! scenario takes Smoldyn's time step, and the radii that Smoldyn works out from the rates.

mod arithmetic;
mod encounter;
mod equations;
mod lines;
mod model;
mod radii;
mod reactions;
mod skipped;
mod space;
mod species;
mod statements;

use std::collections::HashMap;

use self::lines::Lines;
use self::model::{Model, Number};
use self::space::Space;
use super::foreign::Foreign;
use super::script::{self, NIGHT, Script, number, rounded, vector};
use crate::Error;
use crate::check::listed;
use crate::lower::MAX_STEPS;

/// The variable that settles which of two like molecules a reaction changes.
const COIN: &str = "coin";
const FRAMES: f64 = 200.0;

struct Writer<'a> {
    model: &'a Model,
    script: &'a mut Script,
    space: Space,
    dt: f64,
    /// Of each species.
    names: Vec<String>,
    /// The param of each number that the file has a name for.
    aliases: HashMap<(String, u64), String>,
}

pub fn import(file: &Foreign, script: &mut Script) -> Result<(), Error> {
    let mut model = read(file)?;
    let missing = |statement| file.fault(format_args!("it has no `{statement}` statement"));
    if model.dim == 0 || model.species.is_empty() {
        return Err(missing(if model.dim == 0 { "dim" } else { "species" }));
    }
    let (dt, stop) = (model.dt.ok_or_else(|| missing("time_step"))?, model.stop.ok_or_else(|| missing("time_stop"))?);
    let steps = ((stop - model.start) / dt - 1e-6).ceil();
    if !(1.0..=f64::from(MAX_STEPS)).contains(&steps) {
        return Err(file.fault(format_args!("its times must make from 1 to {MAX_STEPS} steps, not {}", number(steps))));
    }
    note_skipped(file, &model, script);
    // A radius of nothing would stand for these.
    for idle in model.reactions.extract_if(.., |it| {
        it.reactants.len() == 2 && (it.chance(dt) == 0.0 || it.rate.as_ref().is_some_and(|rate| rate.value == 0.0))
    }) {
        script.note(format_args!("skipped the reaction `{}`, which never happens", idle.name));
    }
    file.read_all(&model.reactions, |reaction| {
        let products_react = model.reactions.iter().any(|it| it.reactants.len() == 2 && it.takes(&reaction.products));
        reaction.check(model.jump(&reaction.reactants, dt), products_react)
    })?;
    let space = Space::new(&model, stop - model.start).map_err(|problem| file.refuse(vec![problem]))?;

    script.credit("a Smoldyn configuration");
    // These are local to a species, where they would hide a param.
    for local in [COIN, "was"] {
        script.name(local);
    }
    let names = model.species.iter().map(|species| script.name(&species.name)).collect();
    let mut writer = Writer { model: &model, script, space, dt, names, aliases: HashMap::new() };
    let steps = writer.world(steps, stop);
    writer.species();
    writer.script.gap();
    let radii: Vec<f64> = model.reactions.iter().map(|reaction| model.binding_radius(reaction, dt)).collect();
    file.read_all(0..radii.len(), |at| writer.reaction(at, &radii))?;
    writer.note_rates();
    writer.render(&steps);
    Ok(())
}

fn read(file: &Foreign) -> Result<Model, Error> {
    file.require_short("a Smoldyn configuration")?;
    let (mut lines, mut model) = (Lines::default(), Model::default());
    file.read_all(file.text.split('\n'), |line| {
        lines.read(file, line).and_then(|terms| if terms.is_empty() { Ok(()) } else { model.add(&terms) })
    })?;
    lines.left_open().map_or(Ok(model), |cause| Err(file.fault(cause)))
}

fn note_skipped(file: &Foreign, model: &Model, script: &mut Script) {
    let mut seen = std::collections::HashSet::new();
    let firsts = model.skipped.iter().filter(|(name, _)| seen.insert(name));
    let firsts: Vec<_> =
        firsts.map(|(name, at)| format!("{name} (line {})", file.text[..at.start].split('\n').count())).collect();
    if !firsts.is_empty() {
        script.note(format_args!("skipped what is only for display, output or speed: {}", firsts.join(", ")));
    }
}

impl Writer<'_> {
    /// The param that holds a number. Those that have one name in the file share one.
    fn param(&mut self, given: &Number, wish: &str, range: [f64; 2]) -> String {
        let Some(alias) = &given.alias else { return self.script.param(wish, given.value, range, "") };
        let shared = self.aliases.entry((alias.clone(), given.value.to_bits()));
        shared.or_insert_with(|| self.script.param(alias, given.value, range, "")).clone()
    }

    /// Writes the world, and gives the param that says how many steps it runs for.
    fn world(&mut self, steps: f64, stop: f64) -> String {
        let axes = &self.space.axes;
        if axes.iter().any(|axis| axis.origin() != 0.0) {
            let corner = vector(axes.iter().map(|axis| number(axis.origin())));
            self.script.title(&format!("Positions here count from Smoldyn's {corner}."));
        }
        if self.space.is_padded() {
            self.script
                .note("beyond the transparent walls, the world has room for as far as molecules go by `time_stop`");
        }
        if self.model.reactions.iter().any(|it| it.is_macroscopic()) {
            self.script.title("A range gives its rate only at this `dt` and these diffusion coefficients.");
        }
        let remark = format!("From time {} to {}", number(self.model.start), number(stop));
        let steps =
            self.script.param("steps", steps, [1.0, script::up_from_zero(steps)[1].min(MAX_STEPS.into())], &remark);
        let edges = match self.space.walls {
            'p' => "wrap",
            'a' => "absorb",
            _ => "bounce",
        };
        let size = script::size(&axes.iter().map(|axis| axis.side()).collect::<Vec<_>>());
        let mut world = vec![format!("size: {size}"), format!("edges: {edges}"), format!("dt: {}", number(self.dt))];
        world.extend(self.model.seed.map(|seed| format!("seed: {seed}")));
        world.push(format!("until: step >= {steps}"));
        self.script.short_block("world", &world);
        self.script.gap();
        steps
    }

    /// Says where Smoldyn, and so the scenario, does not give the rates that the file states.
    fn note_rates(&mut self) {
        let all = &self.model.reactions;
        let stated = || all.iter().filter(|it| it.is_macroscopic());
        if self.model.dim == 2 && stated().next().is_some() {
            self.script.note(
                "Smoldyn finds binding radii as in three dimensions, so in two it does not give the stated rates; \
                 the scenario has the same radii, and runs as Smoldyn does",
            );
        }
        let rivals = stated().filter(|it| all.iter().filter(|other| other.takes(&it.reactants)).count() > 1);
        let rivals = listed(rivals.map(|it| it.name.as_str()), "and");
        if !rivals.is_empty() {
            self.script.note(format_args!(
                "{rivals} have rivals for their reactants; as in Smoldyn, the first takes all in its range"
            ));
        }
    }

    /// Colours that a file gives were chosen for Smoldyn's white.
    fn background(&self) -> [u8; 3] {
        let is_colored = self.model.species.iter().any(|it| it.color.is_some());
        self.model.background.unwrap_or(if is_colored { [255; 3] } else { NIGHT })
    }

    fn render(&mut self, steps: &str) {
        let (model, axes) = (self.model, &self.space.axes);
        let longest = axes.iter().map(|axis| axis.side()).fold(0.0, f64::max);
        let shape = if model.dim == 2 { [axes[0].length(), axes[1].length()] } else { [1.0; 2] };
        let mut render = vec![
            script::picture(shape),
            format!("frames: ceil({steps} / ceil({steps} / {FRAMES})) + 1"),
            format!("every: ceil({steps} / {FRAMES})"),
        ];
        let zoom = axes.iter().map(|axis| axis.side() / axis.length()).fold(1.0, f64::max).min(1000.0);
        render.extend(self.space.is_padded().then(|| format!("zoom: {}", number(rounded(zoom, 3)))));
        let background = self.background();
        let shown = model.species.iter().zip(&self.names).filter(|(it, _)| it.display_size != Some(0.0));
        let shown: Vec<_> = shown.map(|(_, name)| name.clone()).collect();
        let drawn = if shown.len() % self.names.len() == 0 { "all".into() } else { script::list(shown) };
        let solid = if model.dim == 3 { "camera yaw: 30deg + 60deg * progress\n  draw box\n  " } else { "" };
        render.extend(script::backdrop(background, format!("{solid}draw {drawn}"), longest / 80.0));
        self.script.block("render", &render);
    }
}
