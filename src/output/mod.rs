//! Frames and arrays come in; GIFs, PNGs and `.npy` files go out.
//!
//! Whatever can be refused is refused when an output is created, before the long work starts. Files are written
//! under temporary names and renamed once whole, so a failed or abandoned run damages nothing.

mod error;
mod format;
mod gif;
mod npy;
mod pipeline;
mod plot;
mod png;
mod sequence;
mod staged;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use self::error::OutputError;
pub(crate) use self::error::describe;
use self::format::Format;
use self::gif::Gif;
pub use self::npy::write_npy;
pub use self::plot::Plot;
use self::png::Still;
pub use self::sequence::MadeFolders;
use self::sequence::Sequence;
pub use self::staged::{Existing, StagedFile};

/// One finished picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// Red, green and blue in sRGB, then alpha, for each pixel. Rows run from top to bottom.
    pub pixels: Vec<[u8; 4]>,
    /// The same with 16 bits a channel, if the clip [is deep](Clip::is_deep). Otherwise it is empty.
    pub deep: Vec<[u16; 4]>,
}

/// What is known of an animation before its first frame is drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// The number of columns in every frame.
    pub width: u32,
    /// The number of rows in every frame.
    pub height: u32,
    /// The number of frames planned.
    pub frames: u32,
    /// Frames per second of playback.
    pub fps: f64,
    /// The sRGB colour behind the picture, which a GIF keeps exact.
    pub background: [u8; 3],
    /// Whether pixels may be less than opaque. Their colours are not multiplied by their alpha.
    pub is_transparent: bool,
    /// Whether frames come with 16 bits a channel too.
    pub is_deep: bool,
}

/// Writes a clip in the format that its path asks for.
///
/// Nothing appears under that path until [`finish`](Self::finish). Dropping the encoder sooner leaves no trace.
pub struct Encoder {
    path: PathBuf,
    clip: Clip,
    pushed: u32,
    sink: Box<dyn Sink>,
}

/// The writer of one format. It is given frames of the clip's size, and at least one.
trait Sink: Send {
    fn wants(&self, _frame: u32) -> bool {
        true
    }

    fn push(&mut self, frame: Frame) -> Result<(), OutputError>;

    fn finish(self: Box<Self>, existing: Existing) -> Result<(), OutputError>;
}

impl Encoder {
    /// Checks that `clip` can be written to `path`, and starts on it.
    ///
    /// `x.gif` is an animation and `x.png` the last frame. `dir/`, an existing folder and `dir/%04d.png` are
    /// PNG sequences, numbered from 0.
    pub fn create(path: &Path, clip: &Clip) -> Result<Self, OutputError> {
        let format = Format::of(path)?;
        format.check_size(path, clip)?;
        if clip.frames == 0 {
            return Err(OutputError::NoFrames { path: path.into() });
        }
        let sink: Box<dyn Sink> = match format {
            Format::Gif => Box::new(Gif::create(path, clip)?),
            Format::Still => Box::new(Still::create(path, clip)?),
            Format::Sequence(pattern) => Box::new(Sequence::create(pattern, clip)?),
        };
        Ok(Self { path: path.into(), clip: clip.clone(), pushed: 0, sink })
    }

    /// Whether the frame with this number, counting from 0, is to be drawn and pushed.
    pub fn wants(&self, frame: u32) -> bool {
        self.sink.wants(frame)
    }

    /// Adds the next wanted frame, waiting if too many are still being compressed in the current rayon pool.
    pub fn push(&mut self, frame: Frame) -> Result<(), OutputError> {
        let Clip { width, height, .. } = self.clip;
        if (frame.width, frame.height) != (width, height) || frame.pixels.len() != width as usize * height as usize {
            return Err(OutputError::FrameSize { path: self.path.clone(), width, height });
        }
        self.pushed += 1;
        self.sink.push(frame)
    }

    /// Moves the output into place. It holds the frames pushed so far, which may be fewer than planned.
    pub fn finish(self, existing: Existing) -> Result<(), OutputError> {
        if self.pushed == 0 {
            return Err(OutputError::NoFrames { path: self.path });
        }
        self.sink.finish(existing)
    }
}
