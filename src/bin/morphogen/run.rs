//! `morphogen run`

use std::path::PathBuf;

use morphogen::Settings;

use crate::job::{MONITOR, Options};
use crate::report::{self, Outcome};

#[derive(clap::Args)]
pub struct Run {
    /// The scenario
    file: PathBuf,
    /// How many steps to run, after those of a checkpoint [default: to the end of the scenario's animation]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    #[command(flatten)]
    options: Options,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let job = self.options.load(&self.file, None, Settings::default())?;
        let steps = self.steps.unwrap_or_else(|| job.scenario.rendered_steps().saturating_sub(job.steps_done()));
        let end = job.steps_done().saturating_add(steps);
        let (mut simulation, mut tables) = self.options.start(job, &self.options.engine(steps))?;
        let run = report::with_progress("running", end, &MONITOR, || tables.advance(&mut simulation, steps));
        let run = run.and_then(|_| Ok((simulation.statistics()?, simulation.digest()?)));
        let mut next = self.options.continuation("run", &self.file);
        next.option("--steps", Some((end - u64::from(simulation.steps())).to_string()));
        let (statistics, digest) = tables.finish(&mut simulation, None, run, Some(next))?;
        report::result(format_args!("step {}", statistics.step))?;
        statistics.columns().try_for_each(|(name, value)| report::result(format_args!("{name} {value}")))?;
        report::result(format_args!("digest {digest:016x}"))
    }
}
