//! The choice of what runs a simulation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use rayon::ThreadPool;

use crate::cpu::{Cpu, Simd};
use crate::gpu::{self, Gpu};
use crate::ir::machine::Machine;
use crate::ir::{Action, Domain, Node, Plan, PoolId, Program};
use crate::oracle::Oracle;
use crate::{Error, Scenario};

/// Rough costs in seconds, which only have to tell a clear win from a clear loss.
const CPU_NODE: f64 = 0.07e-9;
const NODES_PER_PAIR: f64 = 25.0;
const GPU_START: f64 = 0.6;
const GPU_PASS: f64 = 8e-6;

/// What runs a simulation. Every choice gives the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Backend {
    /// A hardware GPU if there is one and the job is long enough to repay opening it, and otherwise the CPU.
    #[default]
    Auto,
    /// The processor's cores and SIMD units.
    Cpu,
    /// The best adapter, even a software one. It never falls back to the CPU.
    Gpu,
    /// A plain, slow evaluator that the others are tested against.
    #[cfg_attr(feature = "cli", value(hide = true))]
    Oracle,
}

/// How to run a simulation. None of it changes a result.
#[derive(Clone, Debug, Default)]
pub struct Engine {
    /// What runs it.
    pub backend: Backend,
    /// How many threads simulate and encode. By default there is one for each core.
    pub threads: Option<usize>,
    /// A cap on the CPU's instruction set.
    pub simd: Simd,
    /// Part of the name of the GPU adapter to use.
    pub adapter: Option<String>,
    /// How many steps are planned, which [`Backend::Auto`] weighs. By default, those of the scenario's animation.
    pub planned_steps: Option<u64>,
    /// The way to watch or stop it from another thread.
    pub monitor: Monitor,
}

/// A handle on a running simulation. Clones refer to the same one.
#[derive(Clone, Debug, Default)]
pub struct Monitor(Arc<(AtomicBool, AtomicU32)>);

impl Monitor {
    /// Makes the simulation return [`Error::Interrupted`] soon. Unfinished outputs are discarded.
    pub fn interrupt(&self) {
        self.0.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`interrupt`](Self::interrupt) has been called.
    pub fn is_interrupted(&self) -> bool {
        self.0.0.load(Ordering::Relaxed)
    }

    /// The steps completed so far.
    pub fn steps(&self) -> u32 {
        self.0.1.load(Ordering::Relaxed)
    }

    /// Notes the progress, and fails if the run is to stop.
    pub(super) fn report(&self, steps: u32) -> Result<(), Error> {
        self.0.1.store(steps, Ordering::Relaxed);
        if self.is_interrupted() { Err(Error::Interrupted) } else { Ok(()) }
    }
}

/// What a simulation turned out to run on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hardware {
    /// Never [`Backend::Auto`].
    pub backend: Backend,
    /// The adapter's name, or the CPU's instruction set.
    pub device: String,
    /// The threads that simulate on the CPU, and that encode on either.
    pub threads: usize,
}

impl Engine {
    pub(super) fn thread_pool(&self) -> Result<Arc<ThreadPool>, Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build();
        pool.map(Arc::new).map_err(|error| Error::Engine(format!("cannot start the threads: {error}")))
    }

    pub(super) fn machine(
        &self,
        scenario: &Scenario,
        pool: &Arc<ThreadPool>,
    ) -> Result<(Box<dyn Machine>, Hardware), Error> {
        let (program, threads) = (&scenario.model.program, pool.current_num_threads());
        let open = |software: bool| Gpu::new(program.clone(), gpu::open(software, self.adapter.as_deref())?);
        let steps = self.planned_steps.unwrap_or_else(|| scenario.rendered_steps());
        let gpu = match self.backend {
            Backend::Gpu => Some(open(true)?),
            Backend::Auto if self.adapter.is_some() => Some(open(true)?),
            Backend::Auto if favours_gpu(program, steps, threads) => open(false).ok(),
            _ if self.adapter.is_some() => {
                return Err(Error::Engine("an adapter is named, but the back end is not the GPU".into()));
            }
            _ => None,
        };
        let hardware = |backend: Backend, device: &str| Hardware { backend, device: device.to_owned(), threads };
        Ok(match gpu {
            Some(gpu) => {
                let hardware = hardware(Backend::Gpu, gpu.name());
                (Box::new(gpu), hardware)
            }
            None if self.backend == Backend::Oracle => {
                (Box::new(Oracle::new(program.clone())), hardware(Backend::Oracle, "scalar"))
            }
            None => (
                Box::new(Cpu::new(program.clone(), pool.clone(), self.simd)?),
                hardware(Backend::Cpu, &self.simd.name()),
            ),
        })
    }
}

fn favours_gpu(program: &Program, steps: u64, threads: usize) -> bool {
    let saved = program.plan(Plan::Step).iter().map(|pass| {
        let Action::Run(kernel) = &pass.action else { return 0.0 };
        let lanes = match kernel.domain {
            Domain::Once => 0,
            Domain::Particles(pool) => program.pools[pool.index()].count as usize,
            Domain::Grid(shape) => shape.cells(),
        };
        let searches =
            kernel.nodes.iter().filter_map(|node| if let Node::Search(it) = node { Some(it.pool) } else { None });
        let pairs: f64 = searches.map(|pool| neighbours(program, pool)).sum();
        (lanes as f64 * (kernel.nodes.len() as f64 + NODES_PER_PAIR * pairs) * CPU_NODE / threads as f64 - GPU_PASS)
            / f64::from(pass.every)
    });
    saved.sum::<f64>() * steps as f64 > GPU_START
}

/// About how many particles a search of a pool looks at, if they are spread evenly.
fn neighbours(program: &Program, id: PoolId) -> f64 {
    let reach = program.plan(Plan::Step).iter().find_map(|pass| match pass.action {
        Action::Sort { pool, reach } if pool == id => reach,
        _ => None,
    });
    program.space.share(reach) * f64::from(program.pools[id.index()].count) + 8.0
}
