//! What can go wrong, as the caller sees it.

use std::path::PathBuf;

use crate::diagnostic::Diagnostic;
use crate::ir::machine::MachineError;
use crate::output::OutputError;

/// Any failure. Its `Display` is a complete message in plain text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scenario's file could not be read as text.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The scenario has faults. This holds all of them, and its warnings, in the order of the file.
    #[error("{}", in_lines(.0))]
    Scenario(Vec<Diagnostic>),
    /// A rule met a fault during the run, such as a value that is not finite.
    #[error("{}", in_lines(std::slice::from_ref(diagnostic)))]
    Stopped {
        /// The value that `step` had.
        step: u32,
        /// The rule and the cause.
        diagnostic: Box<Diagnostic>,
    },
    /// The population passed its limit. What was written before that is sound.
    #[error("{}", in_lines(std::slice::from_ref(diagnostic)))]
    Overrun {
        /// The value that `step` had.
        step: u32,
        /// The rule that bore the most in that step.
        diagnostic: Box<Diagnostic>,
    },
    /// The processor, the adapter or the memory is not up to the job.
    #[error("{0}")]
    Engine(String),
    /// An output could not be written.
    #[error(transparent)]
    Output(OutputError),
    /// [`Monitor::interrupt`](crate::Monitor::interrupt) was called.
    #[error("interrupted")]
    Interrupted,
}

impl From<OutputError> for Error {
    fn from(error: OutputError) -> Self {
        if matches!(error, OutputError::Interrupted) { Self::Interrupted } else { Self::Output(error) }
    }
}

impl From<MachineError> for Error {
    fn from(error: MachineError) -> Self {
        Self::Engine(error.0)
    }
}

fn in_lines(diagnostics: &[Diagnostic]) -> String {
    let line = |diagnostic: &Diagnostic| match diagnostic.file().zip(diagnostic.position()) {
        Some((file, (line, column))) => format!("{file}:{line}:{column}: {diagnostic}"),
        None => diagnostic.to_string(),
    };
    diagnostics.iter().map(line).collect::<Vec<_>>().join("\n")
}
