//! Reads nearby cells in place.
//!
//! Whoever stores a row also writes what lies beyond its ends into the padding, so that a tap is only an
//! offset pointer. A tap that reaches further, or under another edge rule, is put together in a register.

use std::cell::Cell;

use super::loops;
use super::memory::Shared;
use super::tile::Tile;
use crate::ir::{BLOCK, BufferId, Effect, Node, Outside, Program, Shape};

/// The cells that are kept beyond each end of every stored row.
pub struct Halo {
    width: usize,
    outside: Outside,
    /// Scatters keep no halo.
    scattered: Vec<BufferId>,
}

#[derive(Clone, Debug)]
pub struct Tap {
    pub grid: BufferId,
    offset: [i64; 2],
    outside: Outside,
    /// How far beyond the ends of a row it may read in place.
    margin: i64,
}

impl Halo {
    pub fn new(program: &Program) -> Self {
        let across = program.kernels().flat_map(|kernel| &kernel.nodes).filter_map(|node| match *node {
            Node::Tap { dx, outside, .. } => Some((dx.unsigned_abs() as usize, outside)),
            _ => None,
        });
        let (width, outside) = across.max_by_key(|&(reach, _)| reach).unwrap_or((0, Outside::Zero));
        let scattered = program.effects().filter(|it| matches!(it, Effect::Scatter { .. })).flat_map(Effect::buffers);
        Self { width: width.min(BLOCK / 2), outside, scattered: scattered.collect() }
    }

    pub fn tap(&self, grid: BufferId, [dx, dy]: [i32; 2], outside: Outside) -> Tap {
        let kept = outside == self.outside && !self.scattered.contains(&grid);
        Tap { grid, offset: [dx.into(), dy.into()], outside, margin: if kept { self.width as i64 } else { 0 } }
    }

    /// Writes the halo of row `y` of each grid. The left one is the end of the padding of the row above.
    pub fn fill(&self, memory: &Shared, grids: &[BufferId], shape: Shape, y: usize) {
        let (first, width) = ((y * shape.stride as usize) as i64, i64::from(shape.width));
        for x in (1..=self.width as i64).flat_map(|reach| [-reach, width - 1 + reach]).filter(|x| first + x >= 0) {
            let source = self.outside.resolve(x, shape.width);
            for words in grids.iter().map(|&grid| memory.padded(grid)) {
                words[(first + x) as usize].set(source.map_or(0, |source| words[first as usize + source].get()));
            }
        }
    }
}

impl Tap {
    /// The cells that a tile taps, in `grid` itself if they stand there in a row, and otherwise in `scratch`.
    #[inline(always)]
    pub fn read<'a>(
        &self,
        grid: &'a [Cell<u32>],
        shape: Shape,
        tile: Tile,
        scratch: &'a [Cell<u32>],
    ) -> &'a [Cell<u32>] {
        let (x, row) =
            (tile.x as i64 + self.offset[0], self.outside.resolve(tile.y as i64 + self.offset[1], shape.height));
        let Some(row) = row.map(|row| row * shape.stride as usize) else {
            scratch.iter().for_each(|lane| lane.set(0));
            return scratch;
        };
        if -self.margin <= x && x + tile.lanes as i64 <= i64::from(shape.width) + self.margin && row as i64 + x >= 0 {
            return &grid[(row as i64 + x) as usize..];
        }
        self.assemble(&grid[row..][..shape.width as usize], x, &scratch[..tile.lanes]);
        scratch
    }

    fn assemble(&self, row: &[Cell<u32>], first: i64, lanes: &[Cell<u32>]) {
        let (mut x, mut lanes) = (first, lanes);
        // Each stretch lies within one turn of the row.
        while !lanes.is_empty() {
            let (length, width) = (lanes.len() as i64, row.len() as i64);
            let stretch = lanes.split_off(..(width - x.rem_euclid(width)).min(length) as usize).unwrap_or_default();
            let ends = [x, x + stretch.len() as i64 - 1].map(|x| self.outside.resolve(x, width as u32));
            match ends {
                [Some(from), Some(to)] if from <= to => loops::copy(&row[from..=to], stretch),
                [Some(from), Some(to)] => {
                    stretch.iter().zip(row[to..=from].iter().rev()).for_each(|(lane, cell)| lane.set(cell.get()))
                }
                _ => stretch.iter().for_each(|lane| lane.set(0)),
            }
            x += stretch.len() as i64;
        }
    }
}
