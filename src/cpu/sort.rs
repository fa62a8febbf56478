//! A parallel counting sort of a pool by bin.
//!
//! Each task owns a range of bins. Particles are nearly in order already, so it can skip most of them
//! by looking only at the lowest and highest bin of each chunk.

use std::ops::{Range, RangeInclusive};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::memory::Words;
use crate::ir::bins::{Bins, Clumping};
use crate::ir::machine::MachineError;
use crate::ir::word::Int;
use crate::ir::{DEAD, Pool};

const CHUNK: usize = 512;
/// Fewer particles than this for each task are not worth a thread.
const PER_TASK: usize = 8192;

/// A pool's working memory for sorting.
#[derive(Default)]
pub struct Sorter {
    keys: Words,
    order: Words,
    /// Where each bin starts, and then where the last ends.
    pub starts: Vec<u32>,
    pub bins: Bins,
    /// As the last sort found it.
    pub clumping: Clumping,
}

impl Sorter {
    pub fn bytes(&self) -> u64 {
        self.keys.bytes() + self.order.bytes() + 4 * self.starts.capacity() as u64
    }

    /// Sorts the first `count` particles, and returns how many of them are alive.
    pub fn sort(
        &mut self,
        level: Level,
        buffers: &mut [Words],
        pool: &Pool,
        count: usize,
        bins: Bins,
    ) -> Result<usize, MachineError> {
        let capacity = buffers[pool.position[0].index()].len();
        if self.keys.len() != capacity {
            (self.keys, self.order) = (Words::new(capacity, 11)?, Words::new(capacity, 12)?);
        }
        let columns = &*buffers;
        let spans: Vec<RangeInclusive<u32>> =
            (self.keys[..count].par_chunks_mut(CHUNK).with_min_len(PER_TASK / CHUNK).enumerate())
                .map(|(chunk, keys)| dispatch!(level, _ => find_keys(keys, chunk * CHUNK, columns, pool, &bins)))
                .collect();
        let alive = self.find_order(count, bins.len(), &spans);
        self.clumping = bins.clumping(alive, self.occupancy(count));
        self.bins = bins;

        for column in &pool.columns {
            let (from, order) = (&buffers[column.index()][..], &self.order[..alive]);
            let moves = self.keys[..alive].par_chunks_mut(PER_TASK).zip(order.par_chunks(PER_TASK));
            moves.for_each(|(to, order)| to.iter_mut().zip(order).for_each(|(to, &lane)| *to = from[lane as usize]));
            std::mem::swap(&mut self.keys, &mut buffers[column.index()]);
        }
        Ok(alive)
    }

    /// How many the bin of a typical particle holds.
    fn occupancy(&self, count: usize) -> f64 {
        let keys = self.keys[..count].iter().step_by(1 + count / Clumping::SAMPLES).filter(|&&key| key != DEAD);
        let sizes = keys.map(|&key| f64::from(self.starts[key as usize + 1] - self.starts[key as usize]));
        let (total, samples) = sizes.fold((0.0, 0.0), |(total, samples), size| (total + size, samples + 1.0));
        total / f64::max(samples, 1.0)
    }

    /// Fills `starts`, and `order` with the lane that each place is to be taken from.
    fn find_order(&mut self, count: usize, bins: usize, spans: &[RangeInclusive<u32>]) -> usize {
        let keys = &self.keys[..count];
        let tasks = (count / PER_TASK).clamp(1, rayon::current_num_threads());
        let mut samples: Vec<u32> = keys.iter().step_by((count / (tasks * 32)).max(1)).copied().collect();
        samples.sort_unstable();
        let border =
            |task: usize| samples.get(samples.len() * task / tasks).map_or(bins, |&key| bins.min(key as usize));
        let ranges: Vec<Range<usize>> =
            (0..tasks).map(|task| (if task == 0 { 0 } else { border(task) })..border(task + 1)).collect();
        let chunks = |range: &Range<usize>| {
            let (first, end) = (range.start as u32, range.end as u32);
            let overlaps = move |(_, span): &(_, &RangeInclusive<u32>)| *span.start() < end && *span.end() >= first;
            keys.chunks(CHUNK).enumerate().zip(spans).filter(overlaps).map(|(chunk, _)| chunk)
        };

        self.starts.resize(bins + 1, 0);
        let mut rest = &mut self.starts[1..];
        let mut cursors: Vec<&mut [u32]> =
            ranges.iter().map(|range| rest.split_off_mut(..range.len()).unwrap_or_default()).collect();
        let totals: Vec<usize> = (cursors.par_iter_mut().zip(&ranges))
            .map(|(counts, range)| {
                let (counts, first) = (&mut **counts, range.start as u32);
                counts.fill(0);
                for (_, keys) in chunks(range) {
                    for key in keys {
                        if let Some(count) = counts.get_mut(key.wrapping_sub(first) as usize) {
                            *count += 1;
                        }
                    }
                }
                counts.iter().sum::<u32>() as usize
            })
            .collect();

        let (mut rest, mut alive) = (&mut self.order[..], 0);
        let mut places = Vec::new();
        for total in totals {
            places.push((alive as u32, rest.split_off_mut(..total).unwrap_or_default()));
            alive += total;
        }
        cursors.into_par_iter().zip(&ranges).zip(places).for_each(|((cursors, range), (base, order))| {
            let (mut next, first) = (base, range.start as u32);
            cursors.iter_mut().for_each(|cursor| next += std::mem::replace(cursor, next));
            for (chunk, keys) in chunks(range) {
                for (key, lane) in keys.iter().zip((chunk * CHUNK) as u32..) {
                    if let Some(cursor) = cursors.get_mut(key.wrapping_sub(first) as usize) {
                        order[(std::mem::replace(cursor, *cursor + 1) - base) as usize] = lane;
                    }
                }
            }
        });
        alive
    }
}

/// The bin of each particle from `first` on, and the range that they span. The dead have none.
#[inline(always)]
fn find_keys(keys: &mut [u32], first: usize, buffers: &[Words], pool: &Pool, bins: &Bins) -> RangeInclusive<u32> {
    keys.fill(0);
    for (column, &axis) in pool.position.iter().zip(&bins.axes).rev() {
        for (key, &at) in keys.iter_mut().zip(&buffers[column.index()][first..]) {
            *key = key.wrapping_mul(axis.count).wrapping_add(axis.bin(Int(at)).0);
        }
    }
    let span = keys.iter().fold((u32::MAX, 0), |(lo, hi), &key| (lo.min(key), hi.max(key)));
    if let Some(tags) = pool.mortal {
        keys.iter_mut()
            .zip(&buffers[tags.index()][first..])
            .for_each(|(key, &tag)| *key = if tag == DEAD { DEAD } else { *key });
    }
    span.0..=span.1
}
