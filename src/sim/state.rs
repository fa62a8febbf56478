//! Reads the state back in the author's terms.

use rayon::prelude::*;

use super::Simulation;
use crate::Error;
use crate::ir::BufferId;
use crate::model::Kind;

/// The particles of one species, or of one member of a family, in an order that is the same on every back end.
#[derive(Clone, Debug, PartialEq)]
pub struct Particles {
    /// `fox`, or `mote[2]`.
    pub species: String,
    /// A value for each particle under each name: `x`, `y`, then whichever of `heading` (in degrees), `vx`, `vy`
    /// and the variables exist.
    pub columns: Vec<(String, Vec<f64>)>,
}

impl Particles {
    /// The column with this name.
    pub fn column(&self, name: &str) -> Option<&[f64]> {
        self.columns.iter().find(|(known, _)| known == name).map(|(_, values)| values.as_slice())
    }
}

/// The cells of one substrate, or of one member of a family.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// `trail`, or `trail[2]`.
    pub name: String,
    /// Cells in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Numbers in a cell: 1, or 2 for a vector, or 4 for a colour.
    pub components: usize,
    /// By row from the top, then by cell, then by component.
    pub values: Vec<f32>,
}

impl Simulation {
    /// Every species, in the order of the file.
    pub fn particles(&mut self) -> Result<Vec<Particles>, Error> {
        self.scenario.model.clone().kinds.iter().map(|kind| self.particles_of(kind)).collect()
    }

    pub(super) fn particles_of(&mut self, kind: &Kind) -> Result<Particles, Error> {
        let model = self.scenario.model.clone();
        let pool = &model.pools[kind.pool.index()];
        let mut lanes: Vec<(u64, u32)> = Vec::new();
        self.machine.read(pool.tag.unwrap_or(pool.identity[0]), &mut |words| {
            lanes.extend(
                words
                    .iter()
                    .zip(0..)
                    .filter(|(tag, _)| pool.tag.is_none() || **tag == kind.tag)
                    .map(|(_, lane)| (0, lane)),
            );
        })?;
        for &column in pool.identity.iter().rev() {
            self.machine.read(column, &mut |words| {
                lanes
                    .iter_mut()
                    .for_each(|(identity, lane)| *identity = *identity << 32 | u64::from(words[*lane as usize]));
            })?;
        }
        self.threads.install(|| lanes.par_sort_unstable_by_key(|&(identity, _)| identity));

        let mut read = |name: &str, column: BufferId, decode: &(dyn Fn(u32) -> f64 + Sync)| {
            let mut values = Vec::new();
            self.machine.read(column, &mut |words| {
                self.threads
                    .install(|| values.par_extend(lanes.par_iter().map(|&(_, lane)| decode(words[lane as usize]))))
            })?;
            Ok::<_, Error>((name.to_owned(), values))
        };
        let mut columns = Vec::new();
        for (name, &column) in ["x", "y", "z"].into_iter().zip(&model.program.pools[kind.pool.index()].position) {
            columns.push(read(name, column, &|quanta| f64::from(quanta) * model.quantum)?);
        }
        for attribute in &kind.attributes {
            columns.push(read(&attribute.name, attribute.column, &|word| attribute.encoding.decode(word))?);
        }
        Ok(Particles { species: kind.name.clone(), columns })
    }

    /// Every substrate, in the order of the file.
    pub fn substrates(&mut self) -> Result<Vec<Grid>, Error> {
        (0..self.scenario.model.substrates.len()).map(|at| self.substrate(at)).collect()
    }

    pub(super) fn substrate(&mut self, at: usize) -> Result<Grid, Error> {
        let (substrate, shape) = (&self.scenario.model.substrates[at], self.scenario.model.cells);
        let components = substrate.grids.len();
        let mut values = vec![0.0; shape.cells() * components];
        for (component, &grid) in substrate.grids.iter().enumerate() {
            self.machine.read(grid, &mut |words| {
                let cells = values.iter_mut().skip(component).step_by(components).zip(shape.rows(words).flatten());
                cells.for_each(|(value, &word)| *value = f32::from_bits(word));
            })?;
        }
        Ok(Grid {
            name: substrate.name.clone(),
            width: shape.width as usize,
            height: shape.height as usize,
            components,
            values,
        })
    }
}
