//! Animated GIFs, written as the frames arrive.
//!
//! Each frame passes three stages. The `quantiser` keeps its palette while that fits, and otherwise moves to a new
//! one; `dither` hides any bands that it leaves. The `screen` works out which pixels must be repainted. The resulting
//! patch is compressed. Only the last stage runs in parallel, and it has no effect on the others, so the bytes do not
//! depend on the thread count.
//!
//! Under a limit on its bytes, that GIF is a draft on disk. If it is too large, `budget` plays it back into rougher
//! ones until one fits.

mod budget;
mod census;
mod dither;
mod fit;
mod lzw;
mod palette;
mod player;
mod quantiser;
mod rough;
mod screen;
#[cfg(test)]
mod tests;
mod writer;

use std::path::Path;

use self::budget::Budget;
use self::writer::Writer;
use super::{Clip, Encoded, Frame, OutputError, Sink, StagedFile, Stop};

/// Delays count hundredths of a second.
const TICKS_PER_SECOND: f64 = 100.0;
/// Browsers show a frame with a shorter delay than this for ten ticks.
const MIN_DELAY: f64 = 2.0;

pub struct Gif {
    fps: f64,
    pushed: u32,
    shown: u32,
    writer: Writer,
    budget: Option<Budget>,
}

impl Gif {
    /// Starts a GIF of a clip whose sides and delays fit in 16 bits.
    pub fn create(path: &Path, clip: &Clip) -> Result<Self, OutputError> {
        let file = StagedFile::create(path)?;
        let (file, budget) = match clip.max_bytes {
            Some(limit) => Budget::new(file, clip, limit).and_then(|budget| Ok((budget.draft()?, Some(budget))))?,
            None => (file, None),
        };
        Ok(Self { fps: clip.fps, pushed: 0, shown: 0, writer: Writer::new(file, path, clip, None)?, budget })
    }

    /// The tick at which a frame appears. Rounding moments rather than delays keeps the total duration true.
    fn start(&self, frame: u32) -> f64 {
        let exact = f64::from(frame) * TICKS_PER_SECOND / self.fps;
        if self.fps * MIN_DELAY <= TICKS_PER_SECOND { exact.round() } else { (exact / MIN_DELAY).ceil() * MIN_DELAY }
    }
}

impl Sink for Gif {
    fn push(&mut self, frame: Frame) -> Result<(), OutputError> {
        let delay = (self.start(self.pushed + 1) - self.start(self.pushed)) as u16;
        self.pushed += 1;
        // Above 50 frames a second, some have no time on screen.
        self.shown += u32::from(delay > 0);
        if delay == 0 { Ok(()) } else { self.writer.push(frame, delay) }
    }

    fn close(self: Box<Self>, stop: Stop) -> Result<Encoded, OutputError> {
        let file = self.writer.finish()?;
        match self.budget {
            Some(budget) => budget.fit(file, self.shown, stop),
            None => Encoded::file(file, Vec::new()),
        }
    }
}
