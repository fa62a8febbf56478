//! Animated GIFs, written as the frames arrive.
//!
//! Each frame passes three stages. The [`Quantiser`] keeps its palette while that fits, and otherwise moves to a new
//! one. The [`Screen`] works out which pixels must be repainted. The resulting patch is compressed. Only the last
//! stage runs in parallel, and it has no effect on the others, so the bytes do not depend on the thread count.

mod census;
mod fit;
mod lzw;
mod palette;
mod quantiser;
mod screen;
#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};

use gif::{EncodingError, Repeat};

use self::lzw::Lzw;
use self::quantiser::Quantiser;
use self::screen::Screen;
use super::pipeline::Pipeline;
use super::{Clip, Existing, Frame, OutputError, Sink, StagedFile};

/// Delays count hundredths of a second.
const TICKS_PER_SECOND: f64 = 100.0;
/// Browsers show a frame with a shorter delay than this for ten ticks.
const MIN_DELAY: f64 = 2.0;
/// The serial stages cannot keep more compressors than this busy.
const MAX_JOBS: usize = 4;

pub struct Gif {
    path: PathBuf,
    out: gif::Encoder<StagedFile>,
    fps: f64,
    pushed: u32,
    quantiser: Quantiser,
    screen: Screen,
    compressing: Pipeline<gif::Frame<'static>>,
}

impl Gif {
    /// Starts a GIF of a clip whose sides fit in 16 bits.
    pub fn create(path: &Path, clip: &Clip) -> Result<Self, OutputError> {
        if !(TICKS_PER_SECOND / f64::from(u16::MAX)..f64::INFINITY).contains(&clip.fps) {
            return Err(OutputError::Rate { path: path.into(), fps: clip.fps });
        }
        // Frames bring their own palettes, so the global one only names the background.
        let out = gif::Encoder::new(StagedFile::create(path)?, clip.width as u16, clip.height as u16, &clip.background)
            .and_then(|mut out| out.set_repeat(Repeat::Infinite).map(|()| out))
            .map_err(|error| failure(path, error))?;
        Ok(Self {
            path: path.into(),
            out,
            fps: clip.fps,
            pushed: 0,
            quantiser: Quantiser::new(clip.background),
            screen: Screen::default(),
            compressing: Pipeline::new(MAX_JOBS),
        })
    }

    /// The tick at which a frame appears. Rounding moments rather than delays keeps the total duration true.
    fn start(&self, frame: u32) -> f64 {
        let exact = f64::from(frame) * TICKS_PER_SECOND / self.fps;
        if self.fps * MIN_DELAY <= TICKS_PER_SECOND { exact.round() } else { (exact / MIN_DELAY).ceil() * MIN_DELAY }
    }

    fn write(&mut self, frame: &gif::Frame) -> Result<(), OutputError> {
        self.out.write_lzw_pre_encoded_frame(frame).map_err(|error| failure(&self.path, error))
    }
}

impl Sink for Gif {
    fn push(&mut self, frame: Frame) -> Result<(), OutputError> {
        let delay = (self.start(self.pushed + 1) - self.start(self.pushed)) as u16;
        self.pushed += 1;
        // Above 50 frames a second, some have no time on screen.
        if delay == 0 {
            return Ok(());
        }
        self.quantiser.adapt(&frame.pixels);
        let patch = self.screen.paint(frame, &mut self.quantiser);
        // Allocated in the job, a table this large would stay cached on every thread of the pool.
        let lzw = Lzw::new();
        self.compressing.push(move || patch.compress(lzw, delay)).map_or(Ok(()), |frame| self.write(&frame))
    }

    fn finish(mut self: Box<Self>, existing: Existing) -> Result<(), OutputError> {
        while let Some(frame) = self.compressing.pop() {
            self.write(&frame)?;
        }
        self.out.into_inner().map_err(|error| failure(&self.path, error))?.commit(existing)
    }
}

fn failure(path: &Path, error: EncodingError) -> OutputError {
    match error {
        EncodingError::Io(error) => OutputError::io(path, error),
        other => OutputError::io(path, io::Error::other(other)),
    }
}
