//! A particle file: the size of the board, and then a row for each particle.

use std::collections::BTreeMap;

use super::rules::Table;
use crate::Error;
use crate::import::MOST_SPECIES;
use crate::import::foreign::{Foreign, NOT_NEGATIVE, cell, columns};
use crate::input::Sheet;

const COLUMNS: [&str; 5] = ["x", "y", "species", "radius", "diffusion_rate"];

pub struct Particles {
    pub board: [f64; 2],
    /// Of each species that has any.
    pub groups: BTreeMap<u32, Group>,
    /// The species, position and step of each.
    rows: Vec<(u32, [f64; 2], f64)>,
}

#[derive(Default)]
pub struct Group {
    count: f64,
    /// The mean.
    pub radius: f64,
    /// Whether any has another step than its species'.
    pub has_own_strides: bool,
}

/// The size that a line such as `# width=800 height=600` gives.
pub fn board(line: &str) -> Option<[f64; 2]> {
    let line = line.trim_start_matches(['"', ' ', ',', ';', '\t']).strip_prefix('#')?.to_lowercase();
    let side = |name: &str| {
        let value = line.split_once(name)?.1.trim_start().strip_prefix('=')?.trim_start();
        value.split([' ', '\t', ',', ';', '"']).next()?.parse().ok()
    };
    Some([side("width")?, side("height")?])
}

/// The variable that holds a particle's own step. Each species has another, so that no product inherits it.
pub fn own_stride(species: u32) -> String {
    format!("stride{species}")
}

impl Particles {
    /// If it `stands_alone`, its species are added to `table`. Otherwise they must be there.
    pub fn read(file: &Foreign, table: &mut Table, stands_alone: bool) -> Result<Self, Error> {
        let found = file.text.split('\n').enumerate().find_map(|(at, line)| Some((at, line, board(line)?)));
        let (above, line, board) = found.ok_or_else(|| file.fault("it has no line like `# width=800 height=600`"))?;
        // Empty lines stand in for those above the rows, so that errors count as an editor does.
        let rows = "\n".repeat(above) + &file.text[file.span(line).end..];
        let mut particles = Self { board, groups: BTreeMap::new(), rows: Vec::new() };
        let read = Sheet::with_columns(rows, &COLUMNS).and_then(|sheet| particles.add(&sheet, table, stands_alone));
        read.map(|()| particles).map_err(|cause| file.fault(cause))
    }

    fn add(&mut self, sheet: &Sheet, table: &mut Table, stands_alone: bool) -> Result<(), String> {
        let [x, y, species, radius, stride] = columns(sheet, COLUMNS)?;
        for row in 0..sheet.rows() {
            let position = [cell(sheet, row, x, 0.0..=self.board[0])?, cell(sheet, row, y, 0.0..=self.board[1])?];
            let (id, stride) = (cell(sheet, row, species, 0.0..=1e6)?, cell(sheet, row, stride, NOT_NEGATIVE)?);
            let is_allowed = stands_alone && table.species.len() < MOST_SPECIES;
            if id.fract() != 0.0 || !(is_allowed || table.species.contains_key(&(id as u32))) {
                let cause =
                    if stands_alone { "is no species, or one too many" } else { "has no `diffusion` row in the table" };
                return Err(format!("{} holds {id}, which {cause}", sheet.place(row, species)));
            }
            let usual = *table.species.entry(id as u32).or_default().stride.get_or_insert(stride);
            let group = self.groups.entry(id as u32).or_default();
            group.count += 1.0;
            group.radius += (cell(sheet, row, radius, NOT_NEGATIVE)? - group.radius) / group.count;
            group.has_own_strides |= stride != usual;
            self.rows.push((id as u32, position, stride));
        }
        Ok(())
    }

    /// The table that `from:` reads.
    pub fn table(&self, names: &BTreeMap<u32, String>) -> Vec<u8> {
        let uneven: Vec<u32> = self.groups.iter().filter(|it| it.1.has_own_strides).map(|it| *it.0).collect();
        let mut text =
            format!("species,x,y{}\n", uneven.iter().map(|&id| format!(",{}", own_stride(id))).collect::<String>());
        for (id, [x, y], stride) in &self.rows {
            text += &format!("{},{x},{y}", names[id]);
            text.extend(uneven.iter().map(|other| if other == id { format!(",{stride}") } else { ",".into() }));
            text.push('\n');
        }
        text.into()
    }
}
