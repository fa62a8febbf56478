//! Keeps each submission short, since a desktop resets a GPU that has been busy with one for about two seconds.
//!
//! Only searches can take that long. A long one is run in slices, whose size follows the adapter's measured speed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Gpu;
use super::queue::Dispatch;
use crate::ir::bins::Clumping;
use crate::ir::machine::MachineError;
use crate::ir::{Domain, Kernel, Node, PoolId};

/// How long a submission should take.
const TARGET: Duration = Duration::from_millis(250);
/// The most that one timing can raise the budget by.
const GROWTH: f64 = 8.0;

/// How a pool was spread when it was last looked at.
#[derive(Clone, Copy, Default)]
pub struct Crowd {
    pub clumping: Clumping,
    /// How many the bin of a typical particle held.
    occupancy: f64,
}

pub struct Pace {
    /// The pairs that one submission may test.
    budget: f64,
    /// Those recorded since this module last made one.
    recorded: f64,
    target: Duration,
}

impl Default for Pace {
    /// A budget that even a slow integrated GPU gets through in time.
    fn default() -> Self {
        Self { budget: f64::from(1 << 26), recorded: 0.0, target: TARGET }
    }
}

impl Pace {
    fn learn(&mut self, pairs: f64, groups: u32, took: Duration) {
        // No slice is quicker than one workgroup, and aiming below that would leave most of the adapter idle.
        if groups == 1 {
            self.target = TARGET.max(2 * took);
        }
        let fitting = pairs * self.target.div_duration_f64(took).min(GROWTH);
        self.budget = if took > self.target { fitting } else { fitting.max(self.budget) };
    }
}

impl Gpu {
    /// Records the dispatch of a kernel, or runs it in slices if it would take too long.
    pub(super) fn pace(
        &mut self,
        stage: &'static str,
        kernel: &Kernel,
        whole: Arc<Dispatch>,
    ) -> Result<(), MachineError> {
        let pairs = self.pairs(kernel);
        if self.pace.recorded + pairs > self.pace.budget {
            self.pace.recorded = 0.0;
            self.queue.submit()?;
        }
        if pairs <= self.pace.budget {
            self.pace.recorded += pairs;
            return self.queue.push(stage, whole);
        }
        self.fetch_globals()?;
        let axis = usize::from(whole.groups[1] > whole.groups[0]);
        let (total, mut first) = (whole.groups[axis], 0);
        let filled = match kernel.domain {
            Domain::Particles(pool) => self.count(pool) / self.memory.capacities[pool.index()] as f64,
            _ => 1.0,
        };
        let busy = ((f64::from(total) * filled).ceil() as u32).max(1);
        let each = self.pairs(kernel) / f64::from(busy);
        while first < total {
            let is_idle = first >= busy || self.globals[self.layout.halted()] != 0;
            let groups = if is_idle { u32::MAX } else { (self.pace.budget / each) as u32 }.clamp(1, total - first);
            let (mut slice, began) = (Dispatch::clone(&whole), Instant::now());
            slice.groups[axis] = groups;
            self.device.write(&whole.table, whole.first_group + axis, &[first]);
            self.queue.push(stage, Arc::new(slice))?;
            self.fetch_globals()?;
            if !is_idle {
                self.pace.learn(each * f64::from(groups.min(busy - first)), groups, began.elapsed());
            }
            first += groups;
        }
        self.device.write(&whole.table, whole.first_group + axis, &[0]);
        Ok(())
    }

    /// Takes in what the last sort of each pool found, once the globals are fetched.
    pub(super) fn note_crowds(&mut self) {
        for pool in (0..self.crowds.len()).map(PoolId::at) {
            let [sum, samples] = self.layout.occupancy(pool).map(|tally| f64::from(self.globals[tally.index()]));
            let (bins, occupancy) = (self.bins(self.orders[pool.index()]), sum / samples.max(1.0));
            self.crowds[pool.index()] =
                Crowd { clumping: bins.clumping(self.count(pool) as usize, occupancy), occupancy };
        }
    }

    fn count(&self, pool: PoolId) -> f64 {
        self.globals[self.layout.count(pool)].into()
    }

    /// About how many pairs a kernel tests, by the counts and the crowds last fetched.
    fn pairs(&self, kernel: &Kernel) -> f64 {
        let lanes = match kernel.domain {
            Domain::Once => 0.0,
            Domain::Particles(pool) => self.count(pool),
            Domain::Grid(shape) => shape.cells() as f64,
        };
        let candidates = kernel.nodes.iter().map(|node| match node {
            Node::Search(it) => {
                let Crowd { clumping, occupancy } = self.crowds[it.pool.index()];
                let share = self.program.space.share(self.orders[it.pool.index()].reach) * clumping.ratio();
                (self.count(it.pool) * share.min(1.0)).max(occupancy)
            }
            _ => 0.0,
        });
        lanes * candidates.sum::<f64>()
    }
}
