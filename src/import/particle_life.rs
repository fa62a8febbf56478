//! A save of Tom Mohr's Particle Life: a zip of the particles, the matrix and the physics.

use std::io::Cursor;

use serde::Deserialize;
use toml::Spanned;
use zip::ZipArchive;

use super::foreign::{ANY, Foreign, POSITIVE, SHARE, cell, columns, whole, within};
use super::script::{self, NIGHT, Script, around, number, up_from_zero};
use super::{MOST_BYTES, MOST_RULE_BYTES, MOST_SPECIES};
use crate::Error;
use crate::diagnostic::{Problem, Span};
use crate::input::{self, Sheet};

/// The program's own time step, which a save does not hold.
const DT: f64 = 0.02;
const COLUMNS: [&str; 5] = ["x", "y", "vx", "vy", "color"];

struct Physics {
    wraps: bool,
    radius: f64,
    friction: f64,
    force: f64,
}

pub fn import(file: &Foreign, bytes: &[u8], script: &mut Script) -> Result<(), Error> {
    let archive = ZipArchive::new(Cursor::new(bytes));
    let mut archive =
        archive.map_err(|cause| file.fault(format_args!("the archive is damaged or cut short ({cause})")))?;
    let mut member = |name, most| member(file, &mut archive, name, most);
    let matrix = read_matrix(&member("matrix.tsv", MOST_RULE_BYTES)?)?;
    let physics = read_physics(&member("physics.toml", MOST_RULE_BYTES)?, script)?;
    let mut particles = member("particles.tsv", MOST_BYTES)?;
    let table = Sheet::parse(std::mem::take(&mut particles.text), &COLUMNS);
    let table = table.and_then(|sheet| Ok((sheet.rows(), convert(&sheet, matrix.len(), physics.wraps)?)));
    let (count, table) = table.map_err(|cause| particles.fault(cause))?;

    script.credit("a save of Tom Mohr's Particle Life");
    script.param("reach", physics.radius, around(physics.radius), "");
    script.param("strength", physics.force, up_from_zero(physics.force.abs()), "");
    script.param("friction", physics.friction, [0.0, 1.0], "The share of its speed that a mote keeps for 1/60 s");
    script.matrix("affinity", &matrix, "A row for the colour that is acted on");
    script
        .line(format_args!("world {{ size: 1x1; dt: {DT}{} }}\n", if physics.wraps { "" } else { "; edges: bounce" }));

    let (head, from) = (format!("species mote[{}]", matrix.len()), script.file("particles.csv", table));
    let pull = "pull: scale * tent(r / reach, affinity[kind, other.kind])";
    if physics.wraps {
        script.line("// The program slows a mote before it adds the pulls, so they are scaled up to match.");
        script.line("let kept = max(friction, 1e-6)^(60 * dt)");
        script.line("let scale = reach * strength * dt^2 / kept\n");
        script.short_block(&head, &[format!("from: {from}"), "velocity *= kept".into()]);
        script.line(format_args!("\nforce on: mote, from: mote, range: reach, {pull}"));
    } else {
        script.line("let scale = reach * strength * dt^2");
        let rules = [
            "var speed = (0, 0)",
            "// An edge stops a mote and leaves its speed alone, so `velocity` only gathers the pulls.",
            "speed = speed * friction^(60 * dt) + velocity",
            "velocity = (0, 0)",
            "position = clamp(position + speed, (0, 0), size)",
        ];
        script.block(&head, &[format!("from: {from}")].into_iter().chain(rules.map(String::from)).collect::<Vec<_>>());
        script.line(format_args!("force on: mote, from: mote, range: reach, where: r > 0, {pull}"));
    }

    // The dots cover a twentieth of the picture, within sizes that can be seen.
    let radius = (0.05 / std::f64::consts::PI / count as f64).sqrt().clamp(0.0008, 0.005);
    let draw = format!("draw mote, radius: {}", number(script::rounded(radius, 2)));
    let mut render = vec![script::picture([1.0; 2]), "frames: 120".into(), "every: 4".into()];
    render.extend(script::backdrop(NIGHT, draw, 0.015));
    script.block("render", &render);
    Ok(())
}

/// The text of the member with that name, in whatever folder it was zipped.
fn member(file: &Foreign, archive: &mut ZipArchive<Cursor<&[u8]>>, name: &str, most: u64) -> Result<Foreign, Error> {
    let is_named = |at: &usize| {
        let path = archive.name_for_index(*at).and_then(Result::ok).unwrap_or_default();
        path.rsplit(['/', '\\']).next().is_some_and(|last| last.eq_ignore_ascii_case(name))
    };
    let at = match (0..archive.len()).filter(is_named).collect::<Vec<_>>()[..] {
        [at] => at,
        [] => return Err(file.fault(format_args!("it holds no {name}, so it is not a save of Particle Life"))),
        _ => return Err(file.fault(format_args!("it holds more than one {name}; zip one save at a time"))),
    };
    let bytes = archive.by_index(at).map_err(|cause| cause.to_string()).and_then(|member| {
        let length = member.size();
        input::read_within(member, length, most, "it once unpacked")
    });
    let bytes = bytes.map_err(|cause| file.fault(format_args!("{name}: {cause}")))?;
    Foreign::new(&format!("{}/{name}", file.name), &bytes)
}

fn read_matrix(file: &Foreign) -> Result<Vec<Vec<f64>>, Error> {
    let (mut rows, numbers) = file.rows("a matrix")?;
    let titles = rows.iter().take_while(|row| row.iter().all(|cell| numbers.number(&cell.text).is_err())).count();
    rows.drain(..titles);
    if !(1..=MOST_SPECIES).contains(&rows.len()) {
        return Err(file.fault(format_args!("it must have from 1 to {MOST_SPECIES} rows, and has {}", rows.len())));
    }
    let mut matrix = Vec::new();
    file.read_all(&rows, |row| {
        if row.len() != rows.len() {
            let message =
                format!("the matrix has {} rows, so this one needs as many numbers, not {}", rows.len(), row.len());
            return Err(Problem::error(whole(row), message));
        }
        let row = row.iter().map(|cell| cell.within(numbers.number(&cell.text), "an attraction", ANY));
        row.collect::<Result<_, _>>().map(|row| matrix.push(row))
    })?;
    Ok(matrix)
}

fn read_physics(file: &Foreign, script: &mut Script) -> Result<Physics, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Boundaries {
        Periodic,
        Clamped,
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Written {
        boundaries: Option<Boundaries>,
        radius: Option<Spanned<f64>>,
        friction: Option<Spanned<f64>>,
        force: Option<Spanned<f64>>,
    }
    let refuse = |at: std::ops::Range<usize>, cause: &str| {
        file.refuse(vec![Problem::error(Span { start: at.start, end: at.end }, cause)])
    };
    let written: Written = toml::from_str(&file.text).map_err(|it| refuse(it.span().unwrap_or(0..0), it.message()))?;
    if written.boundaries.is_none()
        || [&written.radius, &written.friction, &written.force].iter().any(|it| it.is_none())
    {
        script.note("what physics.toml leaves out takes the program's default");
    }
    let number = |value: Option<Spanned<f64>>, what, range, default| {
        value.map_or(Ok(default), |it| within(*it.get_ref(), what, range).map_err(|cause| refuse(it.span(), &cause)))
    };
    Ok(Physics {
        wraps: !matches!(written.boundaries, Some(Boundaries::Clamped)),
        radius: number(written.radius, "the radius", POSITIVE, 0.02)?,
        friction: number(written.friction, "the friction", SHARE, 0.85)?,
        force: number(written.force, "the force", ANY, 1.0)?,
    })
}

/// The table that `from:` reads, in which a velocity is for one step.
fn convert(sheet: &Sheet, colors: usize, wraps: bool) -> Result<Vec<u8>, String> {
    let [x, y, vx, vy, color] = columns(sheet, COLUMNS)?;
    let mut text = format!("kind,x,y,{}\n", if wraps { "vx,vy" } else { "speed.x,speed.y" });
    for row in 0..sheet.rows() {
        let read = |column, range| cell(sheet, row, column, range);
        let kind = read(color, 0.0..=(colors - 1) as f64)?;
        if kind.fract() != 0.0 {
            return Err(format!("{} must be a whole number, not {kind}", sheet.place(row, color)));
        }
        let [vx, vy] = [read(vx, ANY)?, read(vy, ANY)?].map(|speed| number(speed * DT));
        text += &format!("{},{},{},{vx},{vy}\n", kind as u32, read(x, SHARE)?, read(y, SHARE)?);
    }
    Ok(text.into())
}
