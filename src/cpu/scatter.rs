//! Adds into grids, nearly always without atomics.
//!
//! Particles are sorted by row, so a band of them lands in a band of the grid. Even bands run first and odd
//! ones after, each owning its rows and half of each neighbour's. The few that land further off are set aside.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::loops::Operand;
use super::memory::Shared;
use crate::ir::{BufferId, Merge};

/// A scatter that fell outside the task's own rows.
pub struct Spill {
    pub target: u32,
    pub index: u32,
    pub amount: u32,
}

/// The part of a scatter's buffers that one task may write.
pub struct Target<'a> {
    first: u32,
    low: &'a [Cell<u32>],
    high: Option<&'a [Cell<u32>]>,
    merge: Merge,
    /// The length of the whole buffer.
    whole: usize,
}

impl<'a> Target<'a> {
    pub fn new(memory: &Shared<'a>, (low, merge): (BufferId, Merge), owned: &Range<f64>) -> Self {
        let whole = memory.get(low).len();
        let range = (owned.start * whole as f64) as usize..(owned.end * whole as f64) as usize;
        let part = |buffer: BufferId| &memory.get(buffer)[range.clone()];
        Self { first: range.start as u32, low: part(low), high: merge.high().map(part), merge, whole }
    }

    /// Whether `index` was the task's to add to.
    #[inline(always)]
    pub fn add(&self, index: u32, amount: u32) -> bool {
        let at = index.wrapping_sub(self.first) as usize;
        let Some(cell) = self.low.get(at) else { return false };
        let [sum, carry] = self.merge.apply(cell.get(), amount);
        cell.set(sum);
        if let Some(high) = self.high.filter(|_| carry != 0) {
            high[at].set(high[at].get().wrapping_add(carry));
        }
        true
    }

    pub fn scatter(&self, target: usize, indices: Operand, amounts: Operand, lanes: usize, spills: &mut Vec<Spill>) {
        #[cold]
        fn set_aside(spills: &mut Vec<Spill>, spill: Spill) {
            spills.push(spill);
        }
        let mut land = |to: &Self, index: u32, amount: u32| {
            if !to.add(index, amount) && (index as usize) < self.whole {
                set_aside(spills, Spill { target: target as u32, index, amount });
            }
        };
        if self.merge == Merge::Add && amounts.step == 0 && indices.step != 0 {
            // Counting hits is the common case, and this loop has nothing else in it.
            let (narrow, amount) = (Self { high: None, merge: Merge::Add, ..*self }, amounts.lane(0));
            let (groups, rest) = indices.words[..lanes].as_chunks::<4>();
            groups.iter().for_each(|group| group.iter().for_each(|index| land(&narrow, index.get(), amount)));
            rest.iter().for_each(|index| land(&narrow, index.get(), amount));
        } else {
            (0..lanes).for_each(|lane| land(self, indices.lane(lane), amounts.lane(lane)));
        }
    }
}

/// Adds what tasks set aside, while none of them runs. If that is much, threads share it out and add atomically.
pub fn land_spills(memory: &Shared, targets: &[(BufferId, Merge)], spills: Vec<&[Spill]>) {
    const WORTH_SHARING: usize = 8192;
    if spills.iter().map(|spills| spills.len()).sum::<usize>() < WORTH_SHARING || rayon::current_num_threads() < 4 {
        let targets: Vec<Target> = targets.iter().map(|&buffers| Target::new(memory, buffers, &(0.0..1.0))).collect();
        return spills
            .into_iter()
            .flatten()
            .for_each(|spill| _ = targets[spill.target as usize].add(spill.index, spill.amount));
    }
    spills.into_par_iter().with_max_len(1).flatten_iter().for_each(|&Spill { target, index, amount }| {
        let (buffer, merge) = targets[target as usize];
        let word = memory.atomic(buffer, index);
        let before =
            if merge == Merge::Max { word.fetch_max(amount, Relaxed) } else { word.fetch_add(amount, Relaxed) };
        if let (Some(high), [_, carry @ 1..=u32::MAX]) = (merge.high(), merge.apply(before, amount)) {
            memory.atomic(high, index).fetch_add(carry, Relaxed);
        }
    });
}

/// For each of some bands of particles, the part of the world's height that it may own.
pub fn ownership(bands: &[Range<usize>], heights: &[u32], extent: u32) -> Vec<Range<f64>> {
    const SAMPLES: usize = 15;
    let mut middles = vec![0.0];
    for band in bands {
        let mut samples: [u32; SAMPLES] = std::array::from_fn(|i| heights[band.start + band.len() * i / SAMPLES]);
        let middle = f64::from(*samples.select_nth_unstable(SAMPLES / 2).1) / f64::from(extent);
        middles.push(middle.clamp(middles[middles.len() - 1], 1.0));
    }
    middles.push(1.0);
    middles.windows(3).map(|around| around[0]..around[2]).collect()
}
