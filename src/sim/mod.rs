//! Drives a back end: steps, statistics, frames and the state in the author's terms.

mod checkpoint;
mod digest;
mod engine;
mod exposure;
mod handover;
mod looping;
mod render;
mod snapshot;
mod state;
mod tables;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use checkpoint::{Checkpoint, CheckpointFile};
pub use engine::{Backend, Engine, Hardware, Monitor};
pub use handover::Handover;
use rayon::ThreadPool;
pub use state::{Grid, Particles};
pub use tables::{Dump, PlotFile, StatisticsFile};

use crate::ir::machine::Machine;
use crate::ir::{CauseId, GlobalId, Plan};
use crate::lower::MAX_STEPS;
use crate::{Error, Scenario};

/// Steps are run in bursts of about this long, between which progress is reported and interruptions are seen.
const BURST: Duration = Duration::from_millis(40);

/// A scenario under way.
pub struct Simulation {
    scenario: Scenario,
    machine: Box<dyn Machine>,
    hardware: Hardware,
    threads: Arc<ThreadPool>,
    engine: Engine,
    steps: u32,
    ended: bool,
    /// Steps in the next burst.
    burst: u32,
    /// As the last plan left them.
    globals: Vec<u32>,
    exposures: Vec<exposure::Exposure>,
    /// How far the last animation came.
    cue: Option<render::Cue>,
    /// Whether the next one may take that up.
    is_resumed: bool,
    /// By which a table of its statistics is known again.
    last_row: Option<(u32, u64)>,
}

/// The counts and measures of one moment, in the order of the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics {
    /// The steps completed.
    pub step: u32,
    /// How many there are of each species, and of each member of a family, such as `mote[0]`.
    pub counts: Vec<(String, u32)>,
    /// Each number of each measure. A vector's are named `name.x` and `name.y`, and a list's `name[0]` and so on.
    pub measures: Vec<(String, f64)>,
}

impl Statistics {
    /// The count or the measure with this name.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.columns().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    fn fingerprint(&self) -> (u32, u64) {
        let bits = |value: f64| if value.is_nan() { 0 } else { value.to_bits() };
        (self.step, self.columns().fold(0, |print, (_, value)| crate::model::scramble(print ^ bits(value))))
    }

    /// The counts and then the measures.
    pub fn columns(&self) -> impl Iterator<Item = (&str, f64)> {
        let counts = self.counts.iter().map(|(name, count)| (name.as_str(), f64::from(*count)));
        counts.chain(self.measures.iter().map(|(name, value)| (name.as_str(), *value)))
    }
}

impl Simulation {
    /// Chooses a back end and gives the state its starting values.
    pub fn new(scenario: &Scenario, engine: &Engine) -> Result<Self, Error> {
        Self::on_threads(scenario, engine, engine.thread_pool()?)
    }

    fn on_threads(scenario: &Scenario, engine: &Engine, threads: Arc<ThreadPool>) -> Result<Self, Error> {
        let (machine, hardware) = engine.machine(scenario, &threads)?;
        let mut simulation = Self {
            scenario: scenario.clone(),
            machine,
            hardware,
            threads,
            engine: engine.clone(),
            steps: 0,
            ended: false,
            burst: 1,
            globals: Vec::new(),
            exposures: scenario.model.picture.meters.iter().map(|_| exposure::Exposure::default()).collect(),
            cue: None,
            is_resumed: false,
            last_row: None,
        };
        simulation.run(Plan::Start, 1)?;
        Ok(simulation)
    }

    /// Runs some steps, or fewer if the world's `until:` comes to hold, and returns when they are done.
    pub fn advance(&mut self, steps: u64) -> Result<(), Error> {
        let end = Self::require_steps(steps.saturating_add(self.steps.into()))?;
        self.engine.monitor.report(self.steps)?;
        while self.steps < end && !self.ended {
            let (burst, began) = (self.burst.min(end - self.steps), Instant::now());
            self.run(Plan::Step, burst)?;
            self.steps = self.globals[GlobalId::NEXT_STEP.index()];
            let fitting = f64::from(burst) * BURST.div_duration_f64(began.elapsed());
            self.burst = (fitting as u32).clamp(1, 4 * self.burst.min(1 << 20));
            self.engine.monitor.report(self.steps)?;
        }
        Ok(())
    }

    fn require_steps(total: u64) -> Result<u32, Error> {
        let total = u32::try_from(total).ok().filter(|&total| total <= MAX_STEPS);
        total.ok_or_else(|| Error::Engine(format!("a run can have at most {MAX_STEPS} steps")))
    }

    /// The steps completed.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// Whether the world's `until:` has ended the run.
    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// What it runs on.
    pub fn hardware(&self) -> &Hardware {
        &self.hardware
    }

    /// Works out the counts and measures of the present state.
    pub fn statistics(&mut self) -> Result<Statistics, Error> {
        self.run(Plan::Observe, 1)?;
        let (model, globals) = (&self.scenario.model, &self.globals);
        let statistics = Statistics {
            step: self.steps,
            counts: model.kinds.iter().map(|kind| (kind.name.clone(), globals[kind.count.index()])).collect(),
            measures: model
                .measures
                .iter()
                .map(|it| (it.name.clone(), it.encoding.decode(globals[it.global.index()])))
                .collect(),
        };
        self.last_row = Some(statistics.fingerprint());
        Ok(statistics)
    }

    /// Runs some steps, and returns the time that each stage of them took.
    pub fn profile(&mut self, steps: u64) -> Result<Vec<(&'static str, Duration)>, Error> {
        self.machine.profile(true);
        let outcome = self.advance(steps);
        let times = self.machine.profile(false);
        outcome.map(|()| times.0)
    }

    /// The most memory that its state and working buffers have taken, on the CPU or on the adapter.
    pub fn peak_bytes(&self) -> u64 {
        self.machine.peak_bytes()
    }

    /// The shaders that it has had to compile, because no earlier simulation in this process had the same.
    pub fn shaders_compiled(&self) -> usize {
        self.machine.shaders_compiled()
    }

    /// Whether a fault has left the state part-way through a step.
    fn is_stopped(&self) -> bool {
        self.globals[GlobalId::STOPPED.index()] != 0
    }

    fn set_global(&mut self, global: GlobalId, value: u32) {
        self.machine.set_global(global, value);
        self.globals[global.index()] = value;
    }

    /// Runs a plan, and turns a stop into its diagnostic.
    fn run(&mut self, plan: Plan, times: u32) -> Result<(), Error> {
        self.machine.run(plan, self.steps..self.steps + times)?.clone_into(&mut self.globals);
        let (model, cause) = (&self.scenario.model, CauseId(!self.globals[GlobalId::STOPPED.index()]));
        let Some(problem) = model.causes.get(cause.index()) else { return Ok(()) };
        let step = self.globals[GlobalId::STEP.index()];
        if model.until == Some(cause) {
            // The step had begun, but had changed nothing.
            self.set_global(GlobalId::STOPPED, 0);
            self.set_global(GlobalId::NEXT_STEP, step);
            self.ended = true;
            return Ok(());
        }
        let when = if plan == Plan::Start { "at the start, ".to_owned() } else { format!("at step {step}, ") };
        let diagnostic = Box::new(self.scenario.sources.bind(vec![problem.clone().prefixed(&when)]).remove(0));
        Err(if model.overruns.contains(&cause) {
            Error::Overrun { step, diagnostic }
        } else {
            Error::Stopped { step, diagnostic }
        })
    }
}
