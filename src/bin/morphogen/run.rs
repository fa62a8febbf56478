//! `morphogen run`

use std::path::PathBuf;

use morphogen::Settings;

use crate::job::{MONITOR, Options};
use crate::report::{self, Outcome};

#[derive(clap::Args)]
pub struct Run {
    /// The scenario
    file: PathBuf,
    /// How many steps to run [default: those of the scenario's animation]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    #[command(flatten)]
    options: Options,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let scenario = self.options.load(&self.file, None, Settings::default())?;
        let steps = self.steps.unwrap_or_else(|| scenario.rendered_steps());
        let (mut simulation, mut tables) = self.options.start(&scenario, steps)?;
        let run = report::with_progress("running", steps, &MONITOR, || tables.advance(&mut simulation, steps));
        let run = run.and_then(|_| Ok((simulation.statistics()?, simulation.digest()?)));
        let (statistics, digest) = tables.finish(&mut simulation, None, run)?;
        report::result(format_args!("step {}", statistics.step))?;
        statistics.columns().try_for_each(|(name, value)| report::result(format_args!("{name} {value}")))?;
        report::result(format_args!("digest {digest:016x}"))
    }
}
