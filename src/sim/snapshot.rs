//! The whole state of a run under the author's names, so that other rules or another back end can take it up.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Simulation;
use super::exposure::Exposure;
use super::render::Cue;
use crate::ir::machine::require_memory;
use crate::ir::{BufferId, GlobalId, PoolId, Shape};
use crate::model::{Binds, IDENTITY, Kind, Model, Origin};
use crate::{Error, Scenario};

/// Checkpoints hold these fields under these names, so none can be renamed.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub steps: u32,
    pub origins: Vec<Origin>,
    pub crowds: Vec<Crowd>,
    /// The cells of each component of each substrate, row after row.
    pub substrates: BTreeMap<String, Vec<Array>>,
    /// The words of each top-level `var`.
    pub memories: BTreeMap<String, u32>,
    pub exposures: Vec<Exposure>,
    /// What `afterglow` keeps of the last frame, and that frame's size.
    pub afterglow: (Vec<Array>, [u32; 2]),
    pub cue: Option<Cue>,
    /// The step of the last statistics that were taken, and their fingerprint.
    pub last_row: Option<(u32, u64)>,
}

/// The particles of one species, or of one member of a family.
#[derive(Serialize, Deserialize)]
pub struct Crowd {
    pub name: String,
    /// Identities are distinct among the crowds that have this in common.
    pub pool: u32,
    pub columns: BTreeMap<String, Array>,
}

/// Bulk data. A checkpoint's header holds only its length.
#[derive(Serialize, Deserialize)]
pub struct Array {
    pub length: u64,
    #[serde(skip)]
    pub words: Vec<u32>,
}

impl From<Vec<u32>> for Array {
    fn from(words: Vec<u32>) -> Self {
        Self { length: words.len() as u64, words }
    }
}

impl Crowd {
    fn column(&self, name: &str) -> Option<&[u32]> {
        self.columns.get(name).map(|array| &array.words[..])
    }

    pub fn len(&self) -> usize {
        self.column(IDENTITY[0]).map_or(0, <[u32]>::len)
    }

    fn identity(&self, lane: usize) -> u64 {
        let [low, high] = IDENTITY.map(|name| self.column(name).map_or(0, |words| u64::from(words[lane])));
        high << 32 | low
    }

    /// Its lanes in an order that is the same on every back end.
    fn in_order(&self) -> Vec<usize> {
        let mut lanes: Vec<usize> = (0..self.len()).collect();
        lanes.par_sort_by_cached_key(|&lane| self.identity(lane));
        lanes
    }

    /// For each of its particles, a lane of `fresh`: the one that it would have started in, if it was there then.
    fn counterparts(&self, fresh: &Self) -> Vec<usize> {
        let lanes = fresh.in_order();
        let Some(first) = lanes.first().map(|&lane| fresh.identity(lane)) else { return Vec::new() };
        let by_identity = |lane: usize| lanes[(self.identity(lane).wrapping_sub(first) % lanes.len() as u64) as usize];
        let mut counterparts: Vec<usize> = (0..self.len()).map(by_identity).collect();
        // Identities shift when pools are joined or parted, but keep their order.
        if self.len() == fresh.len() {
            self.in_order().into_iter().zip(lanes).for_each(|(own, fresh)| counterparts[own] = fresh);
        }
        counterparts
    }
}

impl Snapshot {
    /// The bulk data, in the order in which a checkpoint holds it.
    pub fn arrays(&mut self) -> impl Iterator<Item = &mut Array> {
        let columns = self.crowds.iter_mut().flat_map(|crowd| crowd.columns.values_mut());
        columns.chain(self.substrates.values_mut().flatten()).chain(&mut self.afterglow.0)
    }

    pub fn crowd(&self, name: &str) -> Option<&Crowd> {
        self.crowds.iter().find(|crowd| crowd.name == name)
    }

    /// `scenario`, compiled again if it takes for fixed a count that earlier rules have changed.
    pub fn fitted(&self, scenario: &Scenario) -> Result<Scenario, Error> {
        let model = &scenario.model;
        let fits = model.pools.iter().zip((0..).map(PoolId)).all(|(pool, id)| {
            let gain = |kind: &Kind| self.crowd(&kind.name).map_or(0, |it| it.len() as i64 - i64::from(kind.starting));
            let gains: Vec<i64> = model.kinds_in(id).map(gain).collect();
            (!pool.keeps_total || gains.iter().sum::<i64>() == 0)
                && (!pool.keeps_counts || gains.iter().all(|&it| it == 0))
        });
        if fits { Ok(scenario.clone()) } else { scenario.recounting() }
    }

    /// Something that living particles would need under `model`, and for which no starting particle can give a value.
    pub fn lacks(&self, model: &Model) -> Option<String> {
        model.kinds.iter().filter(|kind| kind.starting == 0).find_map(|kind| {
            let crowd = self.crowd(&kind.name).filter(|crowd| crowd.len() > 0)?;
            let missing = kind.attributes.iter().find(|it| crowd.column(&it.key()).is_none())?;
            Some(format!("`{}` is new to species `{}`", missing.name, kind.name))
        })
    }
}

impl Simulation {
    pub(super) fn snapshot(&mut self) -> Result<Snapshot, Error> {
        if self.is_stopped() {
            return Err(Error::Engine("a fault has stopped this run part-way through a step".into()));
        }
        let model = self.scenario.model.clone();
        let (mut crowds, mut substrates) = (Vec::new(), BTreeMap::new());
        for pool in (0..model.pools.len()).map(PoolId::at) {
            crowds.extend(self.crowds(pool)?);
        }
        for substrate in &model.substrates {
            substrates.insert(substrate.name.clone(), self.grids(&substrate.grids, model.cells)?);
        }
        let shape = model.picture.shape;
        Ok(Snapshot {
            steps: self.steps,
            origins: model.origins.clone(),
            crowds,
            substrates,
            memories: model.memories.iter().map(|(name, it)| (name.clone(), self.globals[it.index()])).collect(),
            exposures: self.exposures.clone(),
            afterglow: (self.grids(&model.picture.remembered, shape)?, [shape.width, shape.height]),
            cue: self.cue,
            last_row: self.last_row,
        })
    }

    /// A grid that nothing has painted yet is empty.
    fn grids(&mut self, grids: &[BufferId], shape: Shape) -> Result<Vec<Array>, Error> {
        require_memory(4 * (shape.cells() * grids.len()) as u64)?;
        let read = |&grid: &BufferId| {
            let mut cells = Vec::new();
            self.machine.read(grid, &mut |words| cells = shape.rows(words).collect::<Vec<_>>().concat())?;
            Ok(cells.into())
        };
        grids.iter().map(read).collect()
    }

    fn crowds(&mut self, pool: PoolId) -> Result<Vec<Crowd>, Error> {
        let model = self.scenario.model.clone();
        let kinds: Vec<&Kind> = model.kinds_in(pool).collect();
        let crowd = |kind: &&Kind| Crowd { name: kind.name.clone(), pool: pool.0, columns: BTreeMap::new() };
        let mut crowds: Vec<Crowd> = kinds.iter().map(crowd).collect();
        let (mut lanes, layout) = (vec![Vec::new(); kinds.len()], &model.pools[pool.index()]);
        let columns = &model.program.pools[pool.index()].columns;
        let mut count = 0;
        self.machine.read(layout.tag.unwrap_or(layout.identity[0]), &mut |tags| {
            count = tags.len();
            for (&tag, lane) in tags.iter().zip(0u32..).filter(|_| layout.tag.is_some()) {
                lanes.get_mut(tag as usize).into_iter().for_each(|lanes| lanes.push(lane));
            }
        })?;
        require_memory(4 * (count * columns.len()) as u64)?;
        let named: Vec<_> = kinds.iter().map(|kind| model.columns_of(kind)).collect();
        for &column in columns.iter().filter(|&&column| Some(column) != layout.tag) {
            self.machine.read(column, &mut |words| {
                for ((kind, named), crowd) in kinds.iter().zip(&named).zip(&mut crowds) {
                    let Some(it) = named.iter().find(|it| it.buffer == column) else { continue };
                    let own = lanes[kind.tag as usize].iter().map(|&lane| words[lane as usize]);
                    let own = if layout.tag.is_some() { own.collect() } else { words.to_vec() };
                    crowd.columns.insert(it.name.clone(), own.into());
                }
            })?;
        }
        Ok(crowds)
    }

    /// Puts `snapshot` in place of the starting state. Whatever it lacks keeps its starting value.
    pub(super) fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let model = self.scenario.model.clone();
        let mut alive = 0;
        for pool in (0..model.pools.len()).map(PoolId::at) {
            alive += self.threads.clone().install(|| self.restore_pool(pool, snapshot))?;
        }
        for substrate in &model.substrates {
            let saved = snapshot.substrates.get(&substrate.name).map_or(&[][..], Vec::as_slice);
            self.restore_grids(&substrate.grids, saved, model.cells)?;
        }
        let shape = model.picture.shape;
        if snapshot.afterglow.1 == [shape.width, shape.height] {
            self.restore_grids(&model.picture.remembered, &snapshot.afterglow.0, shape)?;
        }
        let draws_alike = Origin::changed(&snapshot.origins, &model.origins, Binds::Exposure).is_none();
        if draws_alike && snapshot.exposures.len() == self.exposures.len() {
            self.exposures.clone_from(&snapshot.exposures);
        }
        let memories = model.memories.iter().filter_map(|(name, it)| Some((*it, *snapshot.memories.get(name)?)));
        for (global, word) in memories.chain([(GlobalId::NEXT_STEP, snapshot.steps), (model.alive, alive as u32)]) {
            self.set_global(global, word);
        }
        (self.steps, self.cue, self.last_row) = (snapshot.steps, snapshot.cue, snapshot.last_row);
        Ok(())
    }

    fn restore_grids(&mut self, grids: &[BufferId], saved: &[Array], shape: Shape) -> Result<(), Error> {
        for (&grid, cells) in grids.iter().zip(saved).filter(|(_, cells)| cells.words.len() == shape.cells()) {
            let mut words = vec![0; shape.words()];
            for (row, cells) in words.chunks_mut(shape.stride as usize).zip(cells.words.chunks(shape.width as usize)) {
                row[..cells.len()].copy_from_slice(cells);
            }
            self.machine.write(grid, &words)?;
        }
        Ok(())
    }

    /// Returns how many particles the pool then has.
    fn restore_pool(&mut self, pool: PoolId, snapshot: &Snapshot) -> Result<usize, Error> {
        let model = self.scenario.model.clone();
        let (layout, kinds) = (&model.pools[pool.index()], model.kinds_in(pool).collect::<Vec<_>>());
        let saved: Vec<Option<&Crowd>> = kinds.iter().map(|kind| snapshot.crowd(&kind.name)).collect();
        let is_whole = |(kind, crowd): (&&Kind, &Option<&Crowd>)| {
            crowd.is_some_and(|crowd| kind.attributes.iter().all(|it| crowd.column(&it.key()).is_some()))
        };
        let fresh = if kinds.iter().zip(&saved).all(is_whole) { Vec::new() } else { self.crowds(pool)? };
        let crowds: Vec<&Crowd> = saved.iter().enumerate().map(|(at, it)| it.unwrap_or_else(|| &fresh[at])).collect();
        let counterparts: Vec<_> = crowds.iter().zip(&fresh).map(|(crowd, fresh)| crowd.counterparts(fresh)).collect();
        // Identities may clash if they come from several pools, or lose their upper half.
        let sources: BTreeSet<_> = saved.iter().map(|crowd| crowd.map(|crowd| crowd.pool)).collect();
        let narrows = layout.identity.len() == 1 && crowds.iter().any(|it| it.column(IDENTITY[1]).is_some());
        let renumbers = sources.len() > 1 || narrows;

        let count = crowds.iter().map(|crowd| crowd.len()).sum();
        self.machine.resize(pool, count)?;
        let named: Vec<_> = kinds.iter().map(|kind| model.columns_of(kind)).collect();
        let mut words: Vec<u32> = Vec::with_capacity(count);
        for &column in &model.program.pools[pool.index()].columns {
            words.clear();
            for (at, crowd) in crowds.iter().enumerate() {
                let (first, name) = (words.len(), named[at].iter().find(|it| it.buffer == column).map(|it| &*it.name));
                let (own, started) = name.map_or((None, None), |name| {
                    (crowd.column(name), fresh.get(at).and_then(|fresh| fresh.column(name)))
                });
                match (own, started) {
                    _ if Some(column) == layout.tag => words.resize(first + crowd.len(), kinds[at].tag),
                    _ if renumbers && column == layout.identity[0] => {
                        words.resize(first + crowd.len(), 0);
                        crowd
                            .in_order()
                            .into_iter()
                            .zip(first..)
                            .for_each(|(lane, id)| words[first + lane] = id as u32);
                    }
                    _ if renumbers && layout.identity.contains(&column) => {}
                    (Some(own), _) => words.extend(own),
                    (None, Some(started)) => words.extend(counterparts[at].iter().map(|&lane| started[lane])),
                    (None, None) => {}
                }
                words.resize(first + crowd.len(), 0);
            }
            self.machine.write(column, &words)?;
        }
        Ok(count)
    }
}
