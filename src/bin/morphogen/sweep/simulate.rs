//! One run of a sweep, from its values to its record.

use morphogen::{ContactSheet, Encoder, Engine, Error, Existing, OutputError, Scenario, Simulation, StagedFile};

use super::folder::Folder;
use super::plan::{Run, Work};
use super::plots::MOST_COLUMNS;
use super::record::{ClipFile, Moment, Record, Results, VERSION};
use crate::batch::Turn;
use crate::film::{Film, Unfinished};

/// Moments are noted for the plot over time. That costs up to a step, so they are this far apart in all but short runs.
const STEPS_APART: u64 = 20;
const FEWEST_MOMENTS: u64 = 10;
const MOST_MOMENTS: u64 = 200;

/// Does a run, and files what came of it, be that a failure.
pub fn and_record(run: &Run, folder: &Folder, turn: &Turn) -> Result<(), Error> {
    let (fingerprint, values) = (run.fingerprint.clone(), Default::default());
    let mut record = Record { morphogen_run: VERSION, fingerprint, seed: None, values, outcome: Err(String::new()) };
    let outcome = run.compile().and_then(|scenario| {
        let varied = scenario.params().iter().filter(|param| run.plan.names().any(|name| name == param.name));
        record.values = varied.map(|param| (param.name.clone(), param.value.to_string())).collect();
        record.seed = Some(scenario.seed());
        let steps = if let Work::Steps(steps) = run.plan.work { steps } else { scenario.rendered_steps() };
        turn.simulate(&scenario, steps, |engine| {
            let mut history = History::over(steps);
            let outcome = results(run, folder, &scenario, engine, &mut history);
            // A measure that faults on the way does not stop `run` or `render`, which never work it out there.
            if history.has_faulted { results(run, folder, &scenario, engine, &mut History::none()) } else { outcome }
        })
    });
    match outcome {
        Ok(results) => folder.store(run, &Record { outcome: Ok(results), ..record }),
        Err(Error::Interrupted) => Err(Error::Interrupted),
        // Another process did the same run meanwhile, and may have cleared this one's draft.
        Err(_) if folder.record(run).is_some_and(|record| record.outcome.is_ok()) => Ok(()),
        Err(error) => {
            // The cause of the failure says more than that it could not be filed.
            let _ = folder.store(run, &Record { outcome: Err(cause(&error)), ..record });
            Err(error)
        }
    }
}

/// On one line, and without the warnings that come with a scenario's errors.
fn cause(error: &Error) -> String {
    let text = match error {
        Error::Scenario(all) => Error::Scenario(all.iter().filter(|it| it.is_error()).cloned().collect()).to_string(),
        other => other.to_string(),
    };
    text.lines().collect::<Vec<_>>().join(" | ")
}

fn results(
    run: &Run,
    folder: &Folder,
    scenario: &Scenario,
    engine: &Engine,
    history: &mut History,
) -> Result<Results, Error> {
    let mut simulation = Simulation::new(scenario, engine)?;
    let mut encoded = None;
    if let Work::Steps(steps) = run.plan.work {
        while u64::from(simulation.steps()) < steps && !simulation.has_ended() {
            history.note(&mut simulation)?;
            simulation.advance(history.due.min(steps) - u64::from(simulation.steps()))?;
        }
    } else if let Some(name) = run.clip_name() {
        let mut encoder = Encoder::create(&folder.clip(&name), &scenario.clip())?;
        encoder.keep_last();
        let film = Film::shoot(&mut simulation, encoder, Unfinished::Drop, |simulation| history.note(simulation))?;
        encoded = film.run.map(|()| film.encoded)?.zip(Some(name));
    }
    let (statistics, digest) = (simulation.statistics()?, simulation.digest()?);
    let mut moments = std::mem::take(&mut history.moments);
    moments.retain(|moment| moment.step < statistics.step);
    moments.push(Moment::of(&statistics, usize::MAX));
    let clip = encoded.map(|(mut encoded, name)| {
        let (last, path) = (encoded.last.take().expect("it was asked for"), folder.thumbnail(&run.fingerprint));
        let size = [last.width, last.height];
        StagedFile::replace(&path, &ContactSheet::thumbnail(last).map_err(|error| OutputError::io(&path, error))?)?;
        encoded.commit(Existing::Replace)?;
        let path = folder.clip(&name);
        let bytes = path.metadata().map_err(|error| OutputError::io(&path, error))?.len();
        Ok::<_, Error>(ClipFile { name, bytes, size })
    });
    Ok(Results {
        digest: format!("{digest:016x}"),
        columns: statistics.columns().map(|(name, _)| name.to_owned()).collect(),
        counts: statistics.counts.len(),
        moments,
        clip: clip.transpose()?,
    })
}

/// The statistics of a run at even intervals.
struct History {
    moments: Vec<Moment>,
    interval: u64,
    /// The step of the next moment.
    due: u64,
    has_faulted: bool,
}

impl History {
    fn over(steps: u64) -> Self {
        let interval = steps.div_ceil((steps / STEPS_APART).clamp(FEWEST_MOMENTS, MOST_MOMENTS));
        Self { moments: Vec::new(), interval, due: 0, has_faulted: false }
    }

    fn none() -> Self {
        Self { due: u64::MAX, ..Self::over(0) }
    }

    fn note(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        if u64::from(simulation.steps()) >= self.due {
            let statistics = simulation.statistics().inspect_err(|_| self.has_faulted = true)?;
            self.moments.push(Moment::of(&statistics, MOST_COLUMNS));
            self.due = u64::from(statistics.step) + self.interval;
        }
        Ok(())
    }
}
