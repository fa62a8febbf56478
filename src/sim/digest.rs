//! A hash of the whole state that does not depend on the order of particles in memory.

use super::Simulation;
use crate::Error;
use crate::ir::DEAD;
use crate::model::scramble;

/// Folds a word into a hash.
fn absorb(hash: u64, word: u64) -> u64 {
    scramble(hash.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ word)
}

impl Simulation {
    /// A hash of the step, every particle, every cell and every `var`. Equal digests mean equal simulations.
    pub fn digest(&mut self) -> Result<u64, Error> {
        let model = self.scenario.model.clone();
        let memories = model.memories.iter().map(|(_, global)| self.globals[global.index()].into());
        let mut digest = memories.fold(absorb(0, self.steps.into()), absorb);
        for pool in &model.program.pools {
            // Each particle's words are chained, and the particles are summed.
            let mut hashes: Vec<u64> = Vec::new();
            for &column in &pool.columns {
                self.machine.read(column, &mut |words| {
                    hashes.resize(words.len(), 0);
                    hashes.iter_mut().zip(words).for_each(|(hash, &word)| *hash = absorb(*hash, word.into()));
                })?;
            }
            if let Some(tags) = pool.mortal {
                self.machine.read(tags, &mut |tags| {
                    hashes.iter_mut().zip(tags).filter(|it| *it.1 == DEAD).for_each(|it| *it.0 = 0)
                })?;
            }
            digest = absorb(digest, hashes.into_iter().fold(0, u64::wrapping_add));
        }
        let mut grids: Vec<_> = model.substrates.iter().flat_map(|substrate| &substrate.grids).collect();
        grids.sort();
        for &grid in grids {
            self.machine.read(grid, &mut |words| {
                let cells = model.cells.rows(words).flatten().zip(0u64..);
                digest =
                    absorb(digest, cells.map(|(&word, at)| absorb(at << 32, word.into())).fold(0, u64::wrapping_add));
            })?;
        }
        Ok(digest)
    }
}
