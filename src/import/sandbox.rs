//! A preset of the Particle Life at Sandbox Science.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::MOST_SPECIES;
use super::foreign::{ANY, Foreign, NOT_NEGATIVE, SHARE, within};
use super::script::{self, NIGHT, Script, around, number, rounded, up_from_zero};
use crate::Error;
use crate::diagnostic::{Problem, Span};
use crate::input::excerpt;

type Matrix = Vec<Vec<f64>>;

/// The middles of the ranges from which the site draws radii.
const USUAL_RADII: [f64; 2] = [18.0, 48.0];
const USUAL_MOTES: f64 = 6000.0;
/// A preset has no size, so the world is as large as gives each mote this many within its reach.
const NEIGHBOURS: f64 = 30.0;
/// The most motes that the picture shows, since more would be too small to see.
const MOST_SHOWN: f64 = 12_000.0;

/// A term that divides by nothing of the pair's is summed in one pass, and not two.
const FORCE: &str = "
// Motes repel up to the least radius, and from there the pull is a tent.
let core_slope = 1 / (least + 1e-9)
let tent_slope = 2 / (abs(greatest - least) + 1e-9)
let peak = (least + greatest) / 2
fn curve(d, i, j) = repel * min(d * core_slope[i, j] - 1, 0) +
  affinity[i, j] * max(1 - abs(d - peak[i, j]) * tent_slope[i, j], 0)

force on: mote, from: mote, range: greatest[kind, other.kind], pull: strength * dt * curve(r, kind, other.kind)";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Preset {
    v: Option<f64>,
    meta: Option<Meta>,
    #[serde(rename = "types")]
    _parts: Option<IgnoredAny>,
    settings: Option<Settings>,
    matrices: Option<Matrices>,
    colors: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
struct Meta {
    name: Option<String>,
    description: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Settings {
    species: Option<f64>,
    num_particles: Option<f64>,
    friction_factor: Option<f64>,
    force_factor: Option<f64>,
    repel: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Matrices {
    forces: Option<Matrix>,
    min_radius: Option<Matrix>,
    max_radius: Option<Matrix>,
}

pub fn import(file: &Foreign, script: &mut Script) -> Result<(), Error> {
    file.require_short("a preset")?;
    let preset = serde_json::from_str(&file.text).map_err(|error| file.refuse(vec![located(file, &error)]))?;
    write(preset, script).map_err(|cause| file.fault(cause))
}

fn located(file: &Foreign, error: &serde_json::Error) -> Problem {
    let line = file.text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(&file.text);
    let end = file.span(line).start + error.column();
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |it| it.0);
    Problem::error(
        Span { start: end.saturating_sub(1), end },
        format!("this is not a Sandbox Science preset: {message}"),
    )
}

fn write(preset: Preset, script: &mut Script) -> Result<(), String> {
    if let Some(version) = preset.v.filter(|&version| version != 1.0) {
        return Err(format!("it is a preset of version {version}, and only version 1 is known"));
    }
    let (meta, settings) = (preset.meta.unwrap_or_default(), preset.settings.unwrap_or_default());
    let Matrices { forces, min_radius, max_radius } = preset.matrices.unwrap_or_default();
    let forces = forces.ok_or("it has no `matrices.forces`; save the preset with its forces")?;
    let kinds = within(forces.len() as f64, "the number of rows in `matrices.forces`", 1.0..=MOST_SPECIES as f64)?;
    let [least, greatest] = match (min_radius, max_radius) {
        (Some(least), Some(greatest)) => [least, greatest],
        (None, None) => {
            script.note(format_args!("it has no radii, so all are {} and {}", USUAL_RADII[0], USUAL_RADII[1]));
            USUAL_RADII.map(|radius| vec![vec![radius; forces.len()]; forces.len()])
        }
        _ => return Err("it has only one of `matrices.minRadius` and `matrices.maxRadius`".into()),
    };
    for (name, matrix, range) in
        [("forces", &forces, ANY), ("minRadius", &least, NOT_NEGATIVE), ("maxRadius", &greatest, NOT_NEGATIVE)]
    {
        if matrix.len() != forces.len() || matrix.iter().any(|row| row.len() != forces.len()) {
            return Err(format!("`matrices.{name}` must have {kinds} rows of {kinds} numbers"));
        }
        let what = format!("each number of `matrices.{name}`");
        matrix.iter().flatten().try_for_each(|&value| within(value, &what, range.clone()).map(drop))?;
    }
    for (name, count) in
        [("settings.species", settings.species), ("colors", preset.colors.as_ref().map(|it| it.len() as f64))]
    {
        if let Some(count) = count.filter(|&count| count != kinds) {
            return Err(format!("`{name}` is for {count} species, and `matrices.forces` for {kinds}"));
        }
    }
    let color =
        |text: &String| script::named_color(text).ok_or(format!("`{}` in `colors` is no colour", excerpt(text)));
    let colors: Option<Vec<_>> = preset.colors.map(|colors| colors.iter().map(color).collect()).transpose()?;
    let motes = within(settings.num_particles.unwrap_or(USUAL_MOTES), "`numParticles`", 1.0..=5e8)?.round();
    let strength = within(settings.force_factor.unwrap_or(1.0), "`forceFactor`", NOT_NEGATIVE)?;
    let friction = within(settings.friction_factor.unwrap_or(0.3), "`frictionFactor`", SHARE)?;
    let repel = within(settings.repel.unwrap_or(1.0), "`repel`", NOT_NEGATIVE)?;

    [meta.name, meta.description].iter().flatten().for_each(|text| script.title(text));
    script.credit("a Sandbox Science preset");
    let reach = (greatest.iter().flatten().sum::<f64>() / (kinds * kinds)).max(1.0);
    let side_for = |motes: f64| rounded(reach * (motes * std::f64::consts::PI / NEIGHBOURS).sqrt().max(4.0), 2);
    let (side, shown) = (side_for(motes), side_for(motes.min(MOST_SHOWN)));
    script.param("motes", motes, around(motes), "");
    script.param("side", side, around(side), "A preset does not say how large its world is");
    script.param("strength", strength, up_from_zero(strength), "");
    script.param("repel", repel, up_from_zero(repel), "");
    script.param("friction", friction, [0.0, 1.0], "");
    script.matrix("affinity", &forces, "A row for the colour that is acted on");
    script.matrix("least", &least, "Nearer than this, motes repel");
    script.matrix("greatest", &greatest, "Further than this, they do nothing");
    let colors = colors.map(|it| script.setting("colors", script::list(it.into_iter().map(script::color)), ""));

    script.line("world { size: (side, side); dt: 1 / 60 }\n");
    let mut species = vec![format!("count: motes / {kinds}"), "friction: friction".into()];
    species.extend(colors.map(|colors| format!("color: {colors}[kind]")));
    script.short_block(&format!("species mote[{kinds}]"), &species);
    script.line(FORCE);

    let mut render = vec![script::picture([1.0; 2]), "frames: 120".into(), "every: 10".into()];
    render.extend((shown < side).then(|| format!("zoom: {}", number(rounded(side / shown, 2).min(1000.0)))));
    let draw = format!("draw mote, radius: {}", number(rounded(shown / 450.0, 2)));
    render.extend(script::backdrop(NIGHT, draw, side / 70.0));
    script.block("render", &render);
    Ok(())
}
