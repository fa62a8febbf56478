//! Paints frames, and feeds them to an encoder that works beside the simulation.

use std::sync::mpsc::sync_channel;

use super::Simulation;
use crate::Error;
use crate::ir::Plan;
use crate::output::{Encoder, Frame};

/// Frames that may wait for the encoder. More would only use memory.
const WAITING: usize = 1;

impl Simulation {
    /// Paints the present state. Automatic exposure follows the frames that have been painted so far.
    pub fn frame(&mut self) -> Result<Frame, Error> {
        self.expose()?;
        self.paint()
    }

    fn expose(&mut self) -> Result<(), Error> {
        let model = self.scenario.model.clone();
        if !model.picture.meters.is_empty() {
            self.run(Plan::Meter, 1)?;
        }
        for (meter, exposure) in model.picture.meters.iter().zip(&mut self.exposures) {
            let mut samples = Vec::new();
            self.machine.read(meter.samples, &mut |words| {
                samples.extend(meter.shape.rows(words).flatten().map(|&it| f32::from_bits(it)))
            })?;
            for (&global, value) in meter.exposure.iter().zip(exposure.update(samples)) {
                self.machine.set_global(global, crate::ir::word::flushed(value));
            }
        }
        Ok(())
    }

    fn paint(&mut self) -> Result<Frame, Error> {
        self.run(Plan::Paint, 1)?;
        let picture = &self.scenario.model.picture;
        let mut pixels = Vec::with_capacity(picture.shape.cells());
        self.machine.read(picture.pixels, &mut |words| {
            picture.shape.rows(words).for_each(|row| pixels.extend(row.iter().map(|word| word.to_le_bytes())));
        })?;
        Ok(Frame { width: picture.shape.width, height: picture.shape.height, pixels, deep: Vec::new() })
    }

    /// Runs the scenario's animation into `encoder`, which is made from [`Scenario::clip`](crate::Scenario::clip).
    ///
    /// `each` is called at the state of every frame. The caller then finishes the encoder.
    pub fn render(
        &mut self,
        encoder: &mut Encoder,
        mut each: impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (timing, first, threads) =
            (self.scenario.model.picture.timing, u64::from(self.steps), self.threads.clone());
        Self::require_steps(first + self.scenario.rendered_steps())?;
        let first_wanted = (0..timing.frames).find(|&frame| encoder.wants(frame)).unwrap_or(0);
        std::thread::scope(|scope| {
            let (sender, frames) = sync_channel(WAITING);
            let encoding =
                scope.spawn(move || frames.into_iter().try_for_each(|frame| threads.install(|| encoder.push(frame))));
            let simulated = (|| {
                for frame in 0..timing.frames {
                    let before = self.steps;
                    self.advance(first + timing.steps_before(frame) - u64::from(before))?;
                    let is_new = frame == 0 || self.steps > before;
                    if is_new {
                        each(self)?;
                        // Even a frame that is not kept is metered, so that a still is the last frame of the animation.
                        self.expose()?;
                    }
                    let is_wanted = if is_new { frame >= first_wanted || self.ended } else { frame <= first_wanted };
                    if (is_wanted && sender.send(self.paint()?).is_err()) || self.ended {
                        break;
                    }
                }
                Ok(())
            })();
            drop(sender);
            encoding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            simulated
        })
    }
}
