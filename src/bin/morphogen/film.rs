//! Runs a simulation into an encoder, for `render` and for `sweep`.

use morphogen::{Compromise, Encoded, Encoder, Error, OutputError, Simulation};

use crate::job::MONITOR;

/// A clip that has yet to be moved into place.
pub struct Film {
    /// How the run ended.
    pub run: Result<(), Error>,
    pub encoded: Option<Encoded>,
}

/// What becomes of the frames of a run that is interrupted, or whose population runs away.
#[derive(Clone, Copy, PartialEq)]
pub enum Unfinished {
    Drop,
    Keep,
    /// For an encoder that wants only the last frame: it gets the state that an interruption found.
    KeepStill,
}

impl Film {
    /// `each` is called at the state of every frame.
    pub fn shoot(
        simulation: &mut Simulation,
        mut encoder: Encoder,
        unfinished: Unfinished,
        each: impl FnMut(&mut Simulation) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let run = simulation.render(&mut encoder, each);
        let is_cut_short = matches!(run, Err(Error::Interrupted));
        if is_cut_short && unfinished == Unfinished::KeepStill {
            encoder.push(simulation.fork()?.frame()?)?;
        }
        let is_sound = matches!(run, Err(Error::Overrun { .. } | Error::Interrupted));
        let is_kept = run.is_ok() || (is_sound && unfinished != Unfinished::Drop);
        // Closing may be long, and may fail, so it comes before any file is replaced.
        match is_kept.then(|| encoder.close(|| MONITOR.is_interrupted())).transpose() {
            Err(OutputError::NoFrames { .. }) if run.is_err() => Ok(Self { run, encoded: None }),
            Ok(Some(encoded)) if run.is_ok() && encoded.compromises.contains(&Compromise::Unfitted) => {
                Ok(Self { run: Err(Error::Interrupted), encoded: (unfinished != Unfinished::Drop).then_some(encoded) })
            }
            encoded => Ok(Self { run, encoded: encoded? }),
        }
    }
}
