//! What every command that simulates one scenario has in common.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use morphogen::{
    Checkpoint, CheckpointFile, Dump, Encoded, Encoder, Engine, Error, Existing, Monitor, PlotFile, Scenario, Settings,
    Simulation, Statistics, StatisticsFile,
};

use crate::options::SimulationOptions;
use crate::report::{self, Failure};
use crate::resume::{self, CheckpointOptions, Continuation};

/// `timeout` and the like signal a process and then its group, which is still one request.
const ECHO: Duration = Duration::from_secs(1);

/// The first Ctrl-C ends the run tidily, and a second ends it at once.
pub static MONITOR: LazyLock<Monitor> = LazyLock::new(|| {
    let (monitor, mut first) = (Monitor::default(), None);
    let handle = monitor.clone();
    // Without a handler the process simply dies, which damages no file either.
    let _ = ctrlc::set_handler(move || match first.get_or_insert_with(Instant::now).elapsed() < ECHO {
        true => handle.interrupt(),
        false => std::process::exit(Failure::Interrupted as i32),
    });
    monitor
});

#[derive(clap::Args)]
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
    #[command(flatten)]
    checkpoints: CheckpointOptions,
}

/// A compiled scenario, and the state that it goes on from.
pub struct Job {
    pub scenario: Scenario,
    pub checkpoint: Option<Checkpoint>,
}

impl Job {
    pub fn steps_done(&self) -> u64 {
        self.checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.steps().into())
    }
}

/// Refuses `outputs` of which one is among `inputs`, or is another output. The first may be a sequence.
pub fn refuse_overwriting(inputs: &[&Path], picture: Option<&Path>, outputs: &[&Path]) -> Result<(), Error> {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or(path.into());
    let mut taken: HashSet<PathBuf> = inputs.iter().map(|input| resolved(input)).collect();
    let is_device = |path: &Path| path.metadata().is_ok_and(|it| !it.is_file());
    let clash = picture.iter().chain(outputs).copied().find(|path| !is_device(path) && !taken.insert(resolved(path)));
    let covers = |frames: &&Path| taken.iter().any(|file| Encoder::sequence_covers(frames, file));
    let Some(path) = clash.or(picture.filter(covers)) else { return Ok(()) };
    let other = "the scenario, a file that it reads, or another output";
    Err(Error::Engine(format!("cannot write `{}`: that would overwrite {other}", path.display())))
}

impl Options {
    /// Compiles a scenario, and shows its warnings. No output may be one of its inputs, or another output.
    pub fn load(&self, file: &Path, picture: Option<&Path>, settings: Settings) -> Result<Job, Error> {
        let (checkpoint, settings) = (self.checkpoints.read()?, self.simulation.settings(settings));
        let scenario = match &checkpoint {
            Some(checkpoint) => resume::scenario(file, checkpoint, settings)?,
            None => Scenario::load(file, &settings)?,
        };
        report::diagnostics(scenario.warnings());
        let inputs: Vec<&Path> = scenario.inputs().iter().map(PathBuf::as_path).chain([file]).collect();
        let dumped: Vec<PathBuf> = self.dump.iter().flat_map(|folder| Dump::files(folder, &scenario)).collect();
        let tables: Vec<&Path> = self.stats.iter().chain(&self.plot).chain(&dumped).map(PathBuf::as_path).collect();
        // A run may be saved over the checkpoint that it came from, but nothing else may replace either.
        let CheckpointOptions { save, resume } = &self.checkpoints;
        refuse_overwriting(&inputs, picture, &[&tables[..], save.as_deref().as_slice()].concat())?;
        refuse_overwriting(resume.as_deref().as_slice(), picture, &tables)?;
        Ok(Job { scenario, checkpoint })
    }

    /// The engine for a run of so many steps.
    pub fn engine(&self, steps: u64) -> Engine {
        Engine { planned_steps: Some(steps), ..self.simulation.engine() }
    }

    /// Opens the tables, so that a bad path is found before any work, and then starts the simulation.
    pub fn start(&self, job: Job, engine: &Engine) -> Result<(Simulation, Tables), Error> {
        let Job { scenario, checkpoint } = &job;
        let plotted: Vec<&str> = self.plot_y.iter().map(|name| name.trim()).collect();
        let plot = |path: &PathBuf| PlotFile::create(path, scenario, self.plot_x.as_deref(), &plotted);
        let save = |path: &PathBuf| Ok::<_, Error>((path.clone(), CheckpointFile::create(path)?));
        let mut tables = Tables {
            statistics: self.stats.as_ref().map(|path| StatisticsFile::create(path, scenario)).transpose()?,
            plot: self.plot.as_ref().map(plot).transpose()?,
            checkpoint: self.checkpoints.save.as_ref().map(save).transpose()?,
            dump: self.dump.as_ref().map(|folder| Dump::create(folder, scenario)).transpose()?,
            recorded: None,
        };
        let Some(checkpoint) = checkpoint else {
            let mut simulation = Simulation::new(scenario, engine)?;
            return tables.record(&mut simulation).map(|()| (simulation, tables));
        };
        let mut simulation = Simulation::resume(scenario, engine, checkpoint)?;
        if let Some(changed) = checkpoint.changed_start(scenario) {
            report::note(format_args!(
                "note: {changed} has changed, but what the checkpoint holds does not start again"
            ));
        }
        let mut earlier = self.stats.iter().flat_map(|path| StatisticsFile::rows(path, scenario, checkpoint));
        earlier.try_for_each(|row| tables.push(&row))?;
        if tables.recorded.is_none() {
            if let Some(path) = self.stats.as_ref().filter(|path| path.is_file()) {
                report::note(format_args!(
                    "note: {} does not lead up to the checkpoint, so it starts anew",
                    path.display()
                ));
            }
            tables.record(&mut simulation)?;
        }
        Ok((simulation, tables))
    }

    /// Whether it names a file that only one scenario could use.
    pub fn has_tables(&self) -> bool {
        let CheckpointOptions { save, resume } = &self.checkpoints;
        [&self.stats, &self.plot, &self.dump, save, resume].iter().any(|path| path.is_some())
    }

    /// `morphogen command file`, with those of these options that a checkpoint does not hold.
    pub fn continuation(&self, command: &str, file: &Path) -> Continuation {
        let mut next = Continuation::new(command, file);
        let files = [("--stats", &self.stats), ("--plot", &self.plot), ("--dump", &self.dump)];
        files
            .into_iter()
            .chain([("--save", &self.checkpoints.save)])
            .for_each(|(name, it)| next.option(name, it.as_ref()));
        next.option("--plot-x", self.plot_x.as_ref());
        next.option("--plot-y", (!self.plot_y.is_empty()).then(|| self.plot_y.join(",")));
        let SimulationOptions { backend, threads, adapter, .. } = &self.simulation;
        next.option("--backend", (*backend != Default::default()).then(|| format!("{backend:?}").to_lowercase()));
        next.option("--threads", threads.map(|threads| threads.to_string()));
        next.option("--adapter", adapter.as_ref());
        next
    }
}

/// The tables and the checkpoint that were asked for.
pub struct Tables {
    statistics: Option<StatisticsFile>,
    plot: Option<PlotFile>,
    checkpoint: Option<(PathBuf, CheckpointFile)>,
    dump: Option<Dump>,
    /// The step of the last row.
    recorded: Option<u32>,
}

impl Tables {
    fn has_rows(&self) -> bool {
        self.statistics.is_some() || self.plot.is_some()
    }

    pub fn record(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        if !self.has_rows() || self.recorded == Some(simulation.steps()) {
            return Ok(());
        }
        self.push(&simulation.statistics()?)
    }

    fn push(&mut self, statistics: &Statistics) -> Result<(), Error> {
        self.recorded = Some(statistics.step);
        self.plot.iter_mut().for_each(|plot| plot.push(statistics));
        self.statistics.iter_mut().try_for_each(|file| file.push(statistics))
    }

    /// Runs some steps with a row for each, and returns the time that the steps alone took.
    pub fn advance(&mut self, simulation: &mut Simulation, steps: u64) -> Result<Duration, Error> {
        let (mut left, mut elapsed) = (steps, Duration::ZERO);
        while left > 0 && !simulation.has_ended() {
            let (began, steps) = (Instant::now(), if self.has_rows() { 1 } else { left });
            let advanced = simulation.advance(steps);
            (left, elapsed) = (left - steps, elapsed + began.elapsed());
            // An interruption is seen once the step is done.
            if let Ok(()) | Err(Error::Interrupted) = advanced {
                self.record(simulation)?;
            }
            advanced?;
        }
        Ok(elapsed)
    }

    /// Moves every output into place if the run went well. If its population ran away, or if it was interrupted and
    /// can go on by the command `next`, what there is so far is kept.
    pub fn finish<T>(
        self,
        simulation: &mut Simulation,
        encoded: Option<Encoded>,
        run: Result<T, Error>,
        next: Option<Continuation>,
    ) -> Result<T, Error> {
        let is_saved =
            |next: &Continuation| (next.fallback.is_some() && simulation.steps() > 0) || self.checkpoint.is_some();
        let is_interrupted = matches!(run, Err(Error::Interrupted));
        let next = next.filter(|next| is_interrupted && is_saved(next));
        let has_parts = self.has_rows() || encoded.is_some();
        let existing = match &run {
            Ok(_) => Existing::Replace,
            Err(Error::Overrun { .. }) if has_parts => Existing::Keep,
            Err(_) if next.is_some() || encoded.is_some() => Existing::Keep,
            Err(_) => return run,
        };
        self.dump.filter(|_| run.is_ok()).map_or(Ok(()), |dump| dump.write(simulation))?;
        self.statistics.map_or(Ok(()), |file| file.finish(existing))?;
        self.plot.map_or(Ok(()), |plot| plot.finish(existing))?;
        encoded.map_or(Ok(()), |encoded| encoded.commit(existing))?;
        if run.is_err() && has_parts {
            report::note("the frames and statistics so far are kept; where a file had that name, as NAME.partial.EXT");
        }
        let checkpoint = self.checkpoint.filter(|_| run.is_ok() || is_interrupted);
        let saved = checkpoint.map(|(path, file)| file.write(simulation).map(|()| path)).transpose()?;
        next.map_or(Ok(()), |next| next.offer(simulation, saved.as_deref()))?;
        run
    }
}
