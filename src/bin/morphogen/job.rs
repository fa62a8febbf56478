//! What every command that simulates has in common.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use morphogen::{Backend, Dump, Engine, Error, Monitor, Scenario, Settings, Simd, Simulation, StatisticsFile};

use crate::report::{self, Failure};

/// The first Ctrl-C ends the run tidily, and a second ends it at once.
pub static MONITOR: LazyLock<Monitor> = LazyLock::new(|| {
    let (monitor, asked) = (Monitor::default(), AtomicBool::new(false));
    let handle = monitor.clone();
    // Without a handler the process simply dies, which damages no file either.
    let _ = ctrlc::set_handler(move || match asked.swap(true, Ordering::Relaxed) {
        false => handle.interrupt(),
        true => std::process::exit(Failure::Interrupted as i32),
    });
    monitor
});

#[derive(clap::Args)]
#[command(next_help_heading = "Simulation")]
pub struct Options {
    /// Overrides a param; the value is an .rd expression. Repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<String>,
    /// Overrides the world's seed; `random` picks one and prints it
    #[arg(long, value_name = "N|random", value_parser = seed)]
    seed: Option<u64>,
    /// What runs it; each gives the same bits
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    /// Threads to simulate and encode with [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// A cap on the CPU's instruction set
    #[arg(long, value_enum, default_value_t, hide_short_help = true)]
    simd: Simd,
    /// Uses the GPU adapter with this in its name
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    adapter: Option<String>,
    /// Writes the counts and measures of each step (each frame, when rendering) as CSV
    #[arg(long, value_name = "FILE.csv")]
    stats: Option<PathBuf>,
    /// Writes the final state to a folder: particles.csv, and a .npy for each substrate
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
}

pub fn setting(text: &str) -> Result<String, &'static str> {
    if text.contains('=') { Ok(text.to_owned()) } else { Err("write it as name=value") }
}

fn seed(text: &str) -> Result<u64, &'static str> {
    if text != "random" {
        return text.replace('_', "").parse().map_err(|_| "a seed is a whole number from 0 up, or `random`");
    }
    // Short enough to copy by hand.
    let seed = rand::random_range(0..1_000_000_000);
    report::note(format_args!("seed {seed}"));
    Ok(seed)
}

impl Options {
    /// Compiles a scenario, and shows its warnings.
    pub fn load(&self, file: &Path, settings: Settings) -> Result<Scenario, Error> {
        let scenario = Scenario::load(file, &Settings { params: self.set.clone(), seed: self.seed, ..settings })?;
        report::diagnostics(scenario.warnings());
        Ok(scenario)
    }

    /// Opens the tables, so that a bad path is found before any work, and then starts the simulation.
    pub fn start(&self, scenario: &Scenario, steps: u64) -> Result<(Simulation, Tables), Error> {
        let engine = Engine {
            backend: self.backend,
            threads: self.threads.map(usize::from),
            simd: self.simd,
            adapter: self.adapter.clone(),
            planned_steps: Some(steps),
            monitor: MONITOR.clone(),
        };
        let mut tables = Tables {
            statistics: self.stats.as_ref().map(|path| StatisticsFile::create(path, scenario)).transpose()?,
            dump: self.dump.as_ref().map(|folder| Dump::create(folder, scenario)).transpose()?,
            recorded: None,
        };
        let mut simulation = Simulation::new(scenario, &engine)?;
        tables.record(&mut simulation)?;
        Ok((simulation, tables))
    }

    /// Whether it names an output that only one scenario could fill.
    pub fn has_tables(&self) -> bool {
        self.stats.is_some() || self.dump.is_some()
    }
}

/// The tables that were asked for.
pub struct Tables {
    statistics: Option<StatisticsFile>,
    dump: Option<Dump>,
    /// The step of the last row.
    recorded: Option<u32>,
}

impl Tables {
    pub fn record(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        let is_new = self.recorded.replace(simulation.steps()) != Some(simulation.steps());
        self.statistics.as_mut().filter(|_| is_new).map_or(Ok(()), |file| file.push(&simulation.statistics()?))
    }

    /// Runs some steps with a row for each, and returns the time that the steps alone took.
    pub fn advance(&mut self, simulation: &mut Simulation, steps: u64) -> Result<Duration, Error> {
        let (rounds, each) = if self.statistics.is_some() { (steps, 1) } else { (1, steps) };
        let mut elapsed = Duration::ZERO;
        for _ in 0..rounds {
            let began = Instant::now();
            simulation.advance(each)?;
            elapsed += began.elapsed();
            self.record(simulation)?;
        }
        Ok(elapsed)
    }

    pub fn finish(self, simulation: &mut Simulation) -> Result<(), Error> {
        self.dump.map_or(Ok(()), |dump| dump.write(simulation))?;
        self.statistics.map_or(Ok(()), StatisticsFile::finish)
    }
}
