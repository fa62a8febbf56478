//! `morphogen sweep`
//!
//! The options become a `Plan`, which is the same in every process. Each run leaves a `Record` in the `Folder`, under a
//! fingerprint of all that it depends on. The table, the sheet, the plot and the page are gathered from the records
//! alone, so it does not matter which process made them, or when.

mod axes;
mod folder;
mod gather;
mod inputs;
mod page;
mod plan;
mod plots;
mod range;
mod record;
mod sheet;
mod simulate;
mod slurm;
mod table;
mod values;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use morphogen::{Encoder, Error};

use self::folder::{CLIPS, Folder};
use self::plan::{Plan, Run};
use self::values::{Seeds, Shard, Vary};
use crate::batch;
use crate::options::{PictureOptions, SimulationOptions};
use crate::report::{self, Failure, Outcome};

/// The table has the cause of every failure, so a sweep in which all runs fail need not fill the terminal.
const MOST_FAILURES_SHOWN: usize = 5;

#[derive(clap::Args)]
pub struct Sweep {
    /// The scenario
    file: PathBuf,
    /// The folder for the results [default: the scenario's name, with -sweep]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Values of a param: name=x,y,z, or name=a..b:n for n from a to b, or name:n over its declared range. Repeatable;
    /// every combination is run
    #[arg(long, value_name = "NAME=VALUES")]
    vary: Vec<Vary>,
    /// Runs each combination with each of these seeds, such as 1..8 or 3,5,9
    #[arg(long, value_name = "SEEDS")]
    seeds: Option<Seeds>,
    /// Draws N sets of values from the ranges that --vary gives with no :n, or else from all that are declared
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=plan::MOST_RUNS as i64))]
    random: Option<u32>,
    /// Takes this many steps in each run, and renders nothing
    #[arg(long, value_name = "N")]
    #[arg(conflicts_with_all = ["format", "frames", "size", "skip", "every", "fps", "depth", "max_bytes"])]
    steps: Option<u64>,
    /// The format of the clips; png is the last frame alone
    #[arg(long, default_value = "gif", ignore_case = true, value_parser = ["gif", "apng", "mp4", "webm", "png"])]
    format: String,
    /// Also removes the runs of earlier sweeps in the folder that are no part of this one
    #[arg(long, conflicts_with_all = ["shard", "slurm"])]
    prune: bool,
    #[command(flatten)]
    cluster: Cluster,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    simulation: SimulationOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Several machines")]
struct Cluster {
    /// Does only every Nth run, starting with run I; both count from 0. Shards may share a folder
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Leaves the table, the sheet and the page to a later --gather
    #[arg(long, conflicts_with = "prune")]
    no_gather: bool,
    /// Runs nothing, and gathers what is finished
    #[arg(long, conflicts_with_all = ["shard", "no_gather"])]
    gather: bool,
    /// Runs nothing, and writes a script that submits the sweep as a Slurm job array
    #[arg(long, conflicts_with_all = ["shard", "no_gather", "gather"])]
    slurm: bool,
    /// The tasks of the job array [default: one for each run, up to 100]
    #[arg(long, value_name = "N", requires = "slurm", value_parser = clap::value_parser!(u32).range(1..))]
    tasks: Option<u32>,
}

impl Sweep {
    pub fn execute(self) -> Outcome {
        let plan = Plan::new(&self)?;
        let Cluster { shard, no_gather, gather, slurm, .. } = self.cluster;
        // A cluster's nodes may have a GPU or an ffmpeg that this machine lacks.
        if !gather && !slurm {
            self.try_out(&plan)?;
        }
        let folder = Folder::open(&self.folder(), &plan)?;
        if slurm {
            return slurm::write(&self, &plan, &folder);
        }
        folder.withdraw_outdated(&plan)?;
        let shard = shard.unwrap_or(Shard::WHOLE);
        let ran = if gather { Ok(()) } else { self.run(&plan, &folder, shard) };
        if ran == Err(Failure::Interrupted) {
            report::note("interrupted; the finished runs are kept, and the same command goes on from there");
        }
        if ran == Err(Failure::Interrupted) || no_gather {
            return ran;
        }
        // If there is a pool already, or none is to be had, any will do.
        let _ = rayon::ThreadPoolBuilder::new().num_threads(self.simulation.engine().cores()).build_global();
        let gathered = gather::all(&plan, &folder, shard)?;
        if self.cluster.shard.is_none() {
            folder.review_others(&plan, self.prune)?;
        }
        if gather { gathered.verdict() } else { ran }
    }

    fn folder(&self) -> PathBuf {
        self.output.clone().unwrap_or_else(|| {
            let mut name = self.file.file_stem().unwrap_or_default().to_owned();
            name.push("-sweep");
            name.into()
        })
    }

    /// Refuses once what would fail every run.
    fn try_out(&self, plan: &Plan) -> Result<(), Error> {
        if let Some(extension) = plan.extension() {
            Encoder::check(&self.folder().join(CLIPS).join(format!("*.{extension}")), &plan.scenario.clip())?;
        }
        self.simulation.engine().for_batch(&plan.scenario, 0).map(drop)
    }

    /// Does those of the shard's runs that are not finished.
    fn run(&self, plan: &Plan, folder: &Folder, shard: Shard) -> Outcome {
        let began = Instant::now();
        let mine: Vec<usize> = (0..plan.len()).filter(|&number| shard.has(number)).collect();
        let is_finished = |run: &Run| folder.record(run).is_some_and(|record| record.outcome.is_ok());
        let due: Vec<usize> = mine.iter().copied().filter(|&number| !is_finished(&plan.run(number))).collect();
        let failures = AtomicUsize::new(0);
        let outcome = batch::run(&due, &self.simulation.engine(), |&number, turn| {
            let run = plan.run(number);
            match simulate::and_record(&run, folder, turn) {
                Ok(()) => Ok(()),
                Err(Error::Interrupted) => Err(Failure::Interrupted),
                Err(error) if failures.fetch_add(1, Ordering::Relaxed) < MOST_FAILURES_SHOWN => {
                    Err(report::about(format_args!("run {number} failed ({}):", run.labels().join(", ")), error))
                }
                Err(_) => Err(Failure::Faulty),
            }
        });
        if outcome != Err(Failure::Interrupted) {
            let (failed, kept) = (failures.into_inner(), mine.len() - due.len());
            let (runs, seconds) = (counted(mine.len(), "run"), began.elapsed().as_secs_f64());
            let done = due.len() - failed;
            report::note(format_args!(
                "{runs}: {done} done in {seconds:.1} s, {kept} already finished, {failed} failed"
            ));
        }
        outcome
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
