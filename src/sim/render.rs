//! Paints frames, and feeds them to an encoder that works beside the simulation.

use std::ops::Range;
use std::sync::mpsc::sync_channel;

use serde::{Deserialize, Serialize};

use super::{Simulation, looping};
use crate::Error;
use crate::ir::Plan;
use crate::ir::machine::require_memory;
use crate::model::{Picture, Timing};
use crate::output::{Encoder, Frame};

/// Frames that may wait for the encoder. More would only use memory.
const WAITING: usize = 1;

/// How far an animation has come. Checkpoints hold these fields under these names.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cue {
    /// The step that its first frame shows.
    first: u64,
    every: u32,
    /// The frames that are done.
    pub frames: u32,
    /// The length of the loop whose end has been faded into those, if any.
    looped: Option<u32>,
}

impl Cue {
    fn step_of(self, frame: u32) -> u64 {
        self.first.saturating_add(u64::from(frame) * u64::from(self.every))
    }

    /// Whether a run that has done so many `steps` is part-way through an animation from the start with this `timing`.
    pub fn continues(self, timing: Timing, steps: u32) -> bool {
        (self.first, self.every) == (timing.skip.into(), timing.every) && u64::from(steps) <= self.step_of(self.frames)
    }

    /// Why going on with `picture` would leave a seam, if it would.
    pub fn broken_loop(self, picture: &Picture, steps: u32) -> Option<String> {
        let looped = self.looped.filter(|&it| it != picture.timing.frames && self.continues(picture.timing, steps))?;
        Some(format!("its first frames were faded for a loop of {looped} frames, so that cannot change"))
    }
}

impl Simulation {
    /// Paints the present state. Automatic exposure and `afterglow` follow the frames that have been painted so far.
    pub fn frame(&mut self) -> Result<Frame, Error> {
        self.expose()?;
        self.run(Plan::Paint, 1)?;
        self.painted()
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
            for (&global, value) in meter.exposure.iter().zip(exposure.update(samples, meter.may_invert)) {
                self.machine.set_global(global, crate::ir::word::flushed(value));
            }
        }
        Ok(())
    }

    /// Reads back what the `Paint` plan left.
    fn painted(&mut self) -> Result<Frame, Error> {
        let Picture { shape, ref pixels, .. } = self.scenario.model.picture;
        let mut frame = Frame {
            width: shape.width,
            height: shape.height,
            pixels: Vec::with_capacity(shape.cells()),
            deep: Vec::new(),
        };
        if let [only] = pixels[..] {
            self.machine.read(only, &mut |words| {
                shape.rows(words).for_each(|row| frame.pixels.extend(row.iter().map(|word| word.to_le_bytes())));
            })?;
            return Ok(frame);
        }
        frame.deep.resize(shape.cells(), [0; 4]);
        for (&grid, first) in pixels.iter().zip([0, 2]) {
            self.machine.read(grid, &mut |words| {
                for (pixel, word) in frame.deep.iter_mut().zip(shape.rows(words).flatten()) {
                    (pixel[first], pixel[first + 1]) = (*word as u16, (word >> 16) as u16);
                }
            })?;
        }
        frame.pixels.extend(frame.deep.iter().map(|pixel| pixel.map(|level| ((u32::from(level) + 128) / 257) as u8)));
        Ok(frame)
    }

    /// Runs the scenario's animation into `encoder`, which is made from [`Scenario::clip`](crate::Scenario::clip).
    ///
    /// `skip` counts from the present state, or from step 0 in a run that has just been [resumed](Self::resume).
    /// `each` is called at the state of every frame. The caller then finishes the encoder.
    pub fn render(
        &mut self,
        encoder: &mut Encoder,
        mut each: impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (Picture { timing, faded, .. }, threads) = (&self.scenario.model.picture, self.threads.clone());
        let (frames, faded) = (timing.frames, *faded);
        let is_resumed = std::mem::take(&mut self.is_resumed);
        let first = (u64::from(timing.skip) + if is_resumed { 0 } else { self.steps.into() }).max(self.steps.into());
        let cue = self.cue.filter(|cue| is_resumed && cue.continues(*timing, self.steps));
        let cue = *self.cue.insert(cue.unwrap_or(Cue {
            first,
            every: timing.every,
            frames: 0,
            looped: (faded > 0).then_some(frames),
        }));
        let first_wanted = (cue.frames..frames).find(|&frame| encoder.wants(frame)).unwrap_or(cue.frames);
        let later = if first_wanted < faded { self.frames_past_the_end(cue)? } else { Vec::new() };
        let is_alone = threads.current_thread_index().is_some();
        let mut encode = move |(number, frame): (u32, Frame)| {
            let share = (faded.saturating_sub(number)) as f32 / (faded + 1) as f32;
            threads.install(|| match later.get(number as usize) {
                Some(later) => encoder.push(looping::faded(frame, later, share)),
                None => encoder.push(frame),
            })
        };
        // This thread is then the whole pool, so an encoder beside it would wait for ever.
        if is_alone {
            let mut encoded = Ok(());
            let simulated = self.animate(cue, first_wanted..frames, &mut each, &mut |frame| {
                encoded = encode(frame);
                encoded.is_ok()
            });
            return encoded.map_err(Error::from).and(simulated);
        }
        std::thread::scope(|scope| {
            let (sender, painted) = sync_channel(WAITING);
            let encoding = scope.spawn(move || painted.into_iter().try_for_each(encode));
            let simulated = self.animate(cue, first_wanted..frames, &mut each, &mut |frame| sender.send(frame).is_ok());
            drop(sender);
            encoding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            simulated
        })
    }

    /// The frames that a loop fades into its first. They are needed before those can be encoded, so a twin runs ahead.
    fn frames_past_the_end(&mut self, cue: Cue) -> Result<Vec<Frame>, Error> {
        let Picture { shape, timing, faded, ref pixels, .. } = self.scenario.model.picture;
        require_memory(u64::from(faded) * shape.cells() as u64 * if pixels.len() > 1 { 12 } else { 4 })?;
        let (mut twin, mut later) = (self.fork()?, Vec::new());
        twin.animate(cue, timing.frames..timing.frames + faded, &mut |_| Ok(()), &mut |(number, frame)| {
            later.extend((number >= timing.frames).then_some(frame));
            true
        })?;
        Ok(later)
    }

    /// Goes through the frames up to the last that is `wanted`, and hands each of those to `take` while that holds.
    /// If the run ends sooner, it hands over the frame that shows the end.
    fn animate(
        &mut self,
        cue: Cue,
        wanted: Range<u32>,
        each: &mut dyn FnMut(&mut Self) -> Result<(), Error>,
        take: &mut dyn FnMut((u32, Frame)) -> bool,
    ) -> Result<(), Error> {
        let remembers = !self.scenario.model.picture.remembered.is_empty();
        Self::require_steps(cue.step_of(wanted.end - 1))?;
        for frame in cue.frames..wanted.end {
            self.advance(cue.step_of(frame) - u64::from(self.steps))?;
            let is_new = frame == 0 || u64::from(self.steps) > cue.step_of(frame - 1);
            if is_new {
                each(self)?;
                // Even a frame that is not kept is metered, so that a still is the last frame of the animation.
                self.expose()?;
            }
            let is_wanted = if is_new { frame >= wanted.start || self.ended } else { frame <= wanted.start };
            // A run that had ended before it was resumed has painted nothing yet.
            let paints = if remembers { is_new || (is_wanted && frame == cue.frames) } else { is_wanted };
            if paints {
                self.run(Plan::Paint, 1)?;
            }
            self.cue = Some(Cue { frames: frame + u32::from(is_new), ..cue });
            if (is_wanted && !take((frame, self.painted()?))) || self.ended {
                break;
            }
        }
        Ok(())
    }
}
