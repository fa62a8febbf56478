//! What every command that simulates has in common.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use morphogen::{
    Dump, Encoded, Encoder, Engine, Error, Existing, Monitor, PlotFile, Scenario, Settings, Simulation, StatisticsFile,
};

use crate::options::SimulationOptions;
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
    #[command(flatten)]
    simulation: SimulationOptions,
    /// Writes the counts and measures of each step (each frame, when rendering) as CSV
    #[arg(long, value_name = "FILE.csv")]
    stats: Option<PathBuf>,
    /// Draws the counts and measures as a chart
    #[arg(long, value_name = "FILE.png")]
    plot: Option<PathBuf>,
    /// The column along the chart's horizontal axis [default: step]
    #[arg(long, value_name = "NAME", requires = "plot")]
    plot_x: Option<String>,
    /// The columns to draw [default: all]
    #[arg(long, value_name = "NAME,...", requires = "plot", value_delimiter = ',')]
    plot_y: Vec<String>,
    /// Writes the final state to a folder: particles.csv, and a .npy for each substrate
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
}

impl Options {
    /// Compiles a scenario, and shows its warnings. No output may be one of its inputs, or another output.
    pub fn load(&self, file: &Path, picture: Option<&Path>, settings: Settings) -> Result<Scenario, Error> {
        let scenario = Scenario::load(file, &self.simulation.settings(settings))?;
        report::diagnostics(scenario.warnings());
        let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or(path.into());
        let mut taken: HashSet<PathBuf> =
            scenario.inputs().iter().map(|input| resolved(input)).chain([resolved(file)]).collect();
        let refused = |path: &Path| {
            let other = "the scenario, a file that it reads, or another output";
            Err(Error::Engine(format!("cannot write `{}`: that would overwrite {other}", path.display())))
        };
        let dumped: Vec<PathBuf> = self.dump.iter().flat_map(|folder| Dump::files(folder, &scenario)).collect();
        let named = [picture, self.stats.as_deref(), self.plot.as_deref()].into_iter().flatten();
        for path in named.chain(dumped.iter().map(PathBuf::as_path)) {
            let is_device = path.metadata().is_ok_and(|it| !it.is_file());
            if !is_device && !taken.insert(resolved(path)) {
                return refused(path);
            }
        }
        match picture {
            Some(frames) if taken.iter().any(|file| Encoder::sequence_covers(frames, file)) => refused(frames),
            _ => Ok(scenario),
        }
    }

    /// Opens the tables, so that a bad path is found before any work, and then starts the simulation.
    pub fn start(&self, scenario: &Scenario, steps: u64) -> Result<(Simulation, Tables), Error> {
        let engine = Engine { planned_steps: Some(steps), ..self.simulation.engine() };
        let plotted: Vec<&str> = self.plot_y.iter().map(|name| name.trim()).collect();
        let mut tables = Tables {
            statistics: self.stats.as_ref().map(|path| StatisticsFile::create(path, scenario)).transpose()?,
            plot: self
                .plot
                .as_ref()
                .map(|path| PlotFile::create(path, scenario, self.plot_x.as_deref(), &plotted))
                .transpose()?,
            dump: self.dump.as_ref().map(|folder| Dump::create(folder, scenario)).transpose()?,
            recorded: None,
        };
        let mut simulation = Simulation::new(scenario, &engine)?;
        tables.record(&mut simulation)?;
        Ok((simulation, tables))
    }

    /// Whether it names an output that only one scenario could fill.
    pub fn has_tables(&self) -> bool {
        self.stats.is_some() || self.plot.is_some() || self.dump.is_some()
    }
}

/// The tables that were asked for.
pub struct Tables {
    statistics: Option<StatisticsFile>,
    plot: Option<PlotFile>,
    dump: Option<Dump>,
    /// The step of the last row.
    recorded: Option<u32>,
}

impl Tables {
    fn has_rows(&self) -> bool {
        self.statistics.is_some() || self.plot.is_some()
    }

    pub fn record(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        if !self.has_rows() || self.recorded.replace(simulation.steps()) == Some(simulation.steps()) {
            return Ok(());
        }
        let statistics = simulation.statistics()?;
        self.plot.iter_mut().for_each(|plot| plot.push(&statistics));
        self.statistics.iter_mut().try_for_each(|file| file.push(&statistics))
    }

    /// Runs some steps with a row for each, and returns the time that the steps alone took.
    pub fn advance(&mut self, simulation: &mut Simulation, steps: u64) -> Result<Duration, Error> {
        let (mut left, mut elapsed) = (steps, Duration::ZERO);
        while left > 0 && !simulation.has_ended() {
            let (began, steps) = (Instant::now(), if self.has_rows() { 1 } else { left });
            simulation.advance(steps)?;
            (left, elapsed) = (left - steps, elapsed + began.elapsed());
            self.record(simulation)?;
        }
        Ok(elapsed)
    }

    /// Moves every output into place if the run went well. If its population ran away, what there is so far is kept.
    pub fn finish<T>(
        self,
        simulation: &mut Simulation,
        encoded: Option<Encoded>,
        run: Result<T, Error>,
    ) -> Result<T, Error> {
        let existing = match &run {
            Ok(_) => Existing::Replace,
            Err(Error::Overrun { .. }) if self.has_rows() || encoded.is_some() => Existing::Keep,
            Err(_) => return run,
        };
        self.dump.filter(|_| run.is_ok()).map_or(Ok(()), |dump| dump.write(simulation))?;
        self.statistics.map_or(Ok(()), |file| file.finish(existing))?;
        self.plot.map_or(Ok(()), |plot| plot.finish(existing))?;
        encoded.map_or(Ok(()), |encoded| encoded.commit(existing))?;
        if run.is_err() {
            report::note("the frames and statistics so far are kept; where a file had that name, as NAME.partial.EXT");
        }
        run
    }
}
