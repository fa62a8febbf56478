//! `morphogen bench`

use std::path::PathBuf;
use std::time::Duration;

use morphogen::{Error, Settings};
use serde_json::{Map, Value, json};

use crate::job::Options;
use crate::report::{self, Outcome};

/// Timing each stage slows a GPU, so stages are timed over this many further steps at most.
const PROFILED: u64 = 64;

#[derive(clap::Args)]
pub struct Bench {
    /// The scenario
    file: PathBuf,
    /// Steps to run before the clock starts
    #[arg(long, value_name = "N", default_value_t = 20)]
    warmup: u64,
    /// Steps to time
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..))]
    steps: u64,
    #[command(flatten)]
    options: Options,
}

impl Bench {
    pub fn execute(self) -> Outcome {
        let job = self.options.load(&self.file, None, Settings::default())?;
        let (mut simulation, mut tables) =
            self.options.start(job, &self.options.engine(self.warmup.saturating_add(self.steps)))?;
        let run = tables.advance(&mut simulation, self.warmup).and_then(|_| {
            let (before, elapsed) = (simulation.steps(), tables.advance(&mut simulation, self.steps)?);
            Ok((elapsed, simulation.steps() - before, simulation.statistics()?, simulation.digest()?))
        });
        let (elapsed, timed, statistics, digest) = tables.finish(&mut simulation, None, run, None)?;
        if timed == 0 {
            return Err(Error::Engine("`until:` ended the run before any step was timed".into()).into());
        }
        let peak_bytes = simulation.peak_bytes();

        let per_step = |time: Duration, steps: u64| (time.as_secs_f64() * 1e9 / steps as f64).round() / 1e6;
        let profiled = self.steps.min(PROFILED);
        // These steps were not asked for, so a fault in them only costs the breakdown.
        let stages = simulation.profile(profiled).unwrap_or_default().into_iter();
        let stages: Map<_, _> =
            stages.map(|(stage, time)| (stage.to_owned(), per_step(time, profiled).into())).collect();
        let hardware = simulation.hardware();
        report::result(json!({
            "ms_per_step": per_step(elapsed, timed.into()),
            "backend": format!("{:?}", hardware.backend).to_lowercase(),
            "device": hardware.device,
            "threads": hardware.threads,
            "counts": statistics.counts.into_iter().collect::<Value>(),
            "measures": statistics.measures.into_iter().collect::<Value>(),
            "digest": format!("{digest:016x}"),
            "stages": stages,
            "peak_bytes": peak_bytes,
        }))
    }
}
