//! The choice of what runs a simulation.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};

use rayon::ThreadPool;

use crate::cpu::{Cpu, Simd};
use crate::gpu::{self, Gpu};
use crate::ir::machine::{Machine, available_memory};
use crate::ir::{Action, Domain, Node, Plan, PoolId, Program};
use crate::oracle::Oracle;
use crate::{Error, Scenario};

/// Rough costs in seconds, which only have to tell a clear win from a clear loss.
const CPU_NODE: f64 = 0.07e-9;
const NODES_PER_PAIR: f64 = 25.0;
const GPU_START: f64 = 0.6;
const GPU_PASS: f64 = 8e-6;
/// Giving each further simulation its buffers and bindings, once the adapter is open and the shaders are compiled.
const GPU_SETUP: f64 = 0.01;

/// An adapter does not tell its memory, so simulations that run on it at once take no more than this together.
const GPU_BYTES: f64 = 1e9;
/// They all wait in one queue, which this many keep full.
const GPU_SIMULATIONS: f64 = 8.0;
/// The frames that are on their way through an encoder, and its own pictures.
const BYTES_PER_PIXEL: usize = 32;

thread_local! {
    /// The pool that this thread makes up, within [`Engine::on_one_thread`].
    static OWN_POOL: RefCell<Option<Arc<ThreadPool>>> = const { RefCell::new(None) };
}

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
    /// Runs `work` on a new thread, and waits for it. A simulation that it makes with one thread runs and encodes right
    /// there, so that many small ones cost no threads and no hand-overs.
    pub fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
        let pool = Self { threads: Some(1), ..Self::default() }.thread_pool()?;
        Ok(pool.install(|| {
            let outer = OWN_POOL.replace(Some(pool.clone()));
            let done = work();
            OWN_POOL.set(outer);
            done
        }))
    }

    /// Settles the back end for one of so many `runs` like `scenario`, which together may repay opening a GPU.
    ///
    /// It also gives the share of the machine, up to 1, that such a run takes up. Runs fit side by side while their
    /// shares add up to no more than that.
    pub fn for_batch(&self, scenario: &Scenario, runs: usize) -> Result<(Self, f64), Error> {
        // The other half is for populations that grow.
        static BUDGET: LazyLock<f64> = LazyLock::new(|| available_memory() as f64 / 2.0);
        let (program, mut engine) = (&scenario.model.program, self.clone());
        if self.backend == Backend::Auto && self.adapter.is_none() {
            let saved = gpu_saving(program, self.steps(scenario), self.cores()) - GPU_SETUP;
            if saved * runs as f64 > GPU_START && gpu::open(false, None).is_ok() {
                // It stays `Auto`, so that a run which does not fit on the adapter still goes to the CPU.
                engine.planned_steps = Some(u64::MAX);
            } else {
                engine.backend = Backend::Cpu;
            }
        } else if self.needs_gpu()? {
            gpu::open(true, self.adapter.as_deref())?;
        }
        let particles = |pool: PoolId| program.pools[pool.index()].count as usize;
        let words: usize = program.buffers_of(&Plan::ALL).into_iter().map(|id| program.words(id, particles)).sum();
        let (state, frames) = (4.0 * words as f64, (BYTES_PER_PIXEL * scenario.model.picture.shape.cells()) as f64);
        let is_on_gpu = matches!(engine.backend, Backend::Auto | Backend::Gpu);
        let of_gpu = if is_on_gpu { (state / GPU_BYTES).max(1.0 / GPU_SIMULATIONS) } else { 0.0 };
        Ok((engine, ((state + frames) / *BUDGET).max(of_gpu).min(1.0)))
    }

    /// The threads that it comes to.
    pub fn cores(&self) -> usize {
        self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    fn steps(&self, scenario: &Scenario) -> u64 {
        self.planned_steps.unwrap_or_else(|| scenario.rendered_steps())
    }

    fn needs_gpu(&self) -> Result<bool, Error> {
        match (self.backend, &self.adapter) {
            (Backend::Gpu, _) | (Backend::Auto, Some(_)) => Ok(true),
            (_, Some(_)) => Err(Error::Engine("an adapter is named, but the back end is not the GPU".into())),
            (_, None) => Ok(false),
        }
    }

    pub(super) fn thread_pool(&self) -> Result<Arc<ThreadPool>, Error> {
        if let Some(own) = OWN_POOL.with_borrow(Clone::clone).filter(|_| self.threads == Some(1)) {
            return Ok(own);
        }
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
        let gpu = match self.backend {
            _ if self.needs_gpu()? => Some(open(true)?),
            Backend::Auto if gpu_saving(program, self.steps(scenario), threads) > GPU_START => open(false).ok(),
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

/// About how many seconds sooner an open GPU would take the steps.
fn gpu_saving(program: &Program, steps: u64, threads: usize) -> f64 {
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
    saved.sum::<f64>() * steps as f64
}

/// About how many particles a search of a pool looks at, if they are spread evenly.
fn neighbours(program: &Program, id: PoolId) -> f64 {
    let reach = program.plan(Plan::Step).iter().find_map(|pass| match pass.action {
        Action::Sort { pool, reach } if pool == id => reach,
        _ => None,
    });
    program.space.share(reach) * f64::from(program.pools[id.index()].count) + 8.0
}
