//! `--save` and `--resume`, and what an interrupted run leaves so that it can go on.

use std::path::{Path, PathBuf};

use morphogen::{Checkpoint, CheckpointFile, Error, Scenario, Settings, Simulation};

use crate::options::{operand, shell_line};
use crate::report;

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Checkpoints")]
pub struct CheckpointOptions {
    /// Saves the final state, or the state at Ctrl-C, as a checkpoint
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Goes on from a checkpoint, with the seed and the overrides that it was saved under
    #[arg(long, value_name = "FILE")]
    pub resume: Option<PathBuf>,
}

impl CheckpointOptions {
    pub fn read(&self) -> Result<Option<Checkpoint>, Error> {
        self.resume.as_ref().map(Checkpoint::read).transpose()
    }
}

/// Compiles `file` under the settings of a saved run, but for the overrides of params that it no longer has.
pub fn scenario(file: &Path, checkpoint: &Checkpoint, given: Settings) -> Result<Scenario, Error> {
    let mut settings = checkpoint.settings(given.clone());
    Scenario::load(file, &settings).or_else(|error| {
        let plain = Scenario::load(file, &given).map_err(|_| error)?;
        let is_gone =
            |set: &mut String| plain.params().iter().all(|it| Some(&*it.name) != set.split('=').next().map(str::trim));
        for gone in settings.params.extract_if(.., is_gone) {
            report::note(format_args!("note: the run was saved with `--set {gone}`, and there is no such param now"));
        }
        plain.with(&settings)
    })
}

/// The command that goes on from an interrupted one. The checkpoint holds the rest of its options.
pub struct Continuation {
    words: Vec<String>,
    /// Where the checkpoint goes if `--save` does not say.
    pub fallback: Option<PathBuf>,
}

impl Continuation {
    pub fn new(command: &str, file: &Path) -> Self {
        let program = std::env::args_os().next().unwrap_or_default().to_string_lossy().into_owned();
        Self { words: vec![program, command.into(), operand(file)], fallback: None }
    }

    pub fn option(&mut self, name: &str, value: Option<impl AsRef<Path>>) {
        self.words.extend(value.into_iter().flat_map(|value| [name.to_owned(), operand(value.as_ref())]));
    }

    /// Saves the run under a name that no file has, unless it has been `saved`, and says how to go on.
    pub fn offer(mut self, simulation: &mut Simulation, saved: Option<&Path>) -> Result<(), Error> {
        let path = match (saved, &self.fallback) {
            (Some(path), _) => path.to_owned(),
            (None, Some(name)) => {
                let path = unused(&name.with_added_extension(format!("{}.checkpoint", simulation.steps())));
                CheckpointFile::create(&path)?.write(simulation).map(|()| path)?
            }
            (None, None) => return Ok(()),
        };
        self.option("--resume", Some(&path));
        let command = shell_line(self.words);
        report::note(format_args!(
            "saved step {} as {}; to go on, run\n  {command}",
            simulation.steps(),
            path.display()
        ));
        Ok(())
    }
}

/// `path`, or else the first of `name-2.ext`, `name-3.ext` and so on that is free.
pub fn unused(path: &Path) -> PathBuf {
    let mut names = std::iter::once(path.to_owned()).chain((2..).map(|number| suffixed(path, &format!("-{number}"))));
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

/// `path` with `suffix` before its extension.
pub fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}
