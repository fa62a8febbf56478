//! The one way in to the writers of all the formats.

use std::path::{Path, PathBuf};

use super::apng::Apng;
use super::format::Format;
use super::gif::Gif;
use super::png::Still;
use super::sequence::Sequence;
use super::video::Video;
use super::{Clip, Compromise, Existing, Frame, OutputError, StagedFile};

/// Writes a clip in the format that its path asks for.
///
/// Nothing appears under that path until [`finish`](Self::finish). Dropping the encoder sooner leaves no trace.
pub struct Encoder {
    path: PathBuf,
    clip: Clip,
    pushed: u32,
    /// A copy of the latest frame, if one is asked for.
    last: Option<Frame>,
    sink: Box<dyn Sink>,
}

/// Asked now and then during long work, which ends if it fails.
pub(super) type Stop<'a> = &'a (dyn Fn() -> Result<(), OutputError> + Sync);

/// The writer of one format. It is given frames of the clip's size and depth, and at least one.
pub(super) trait Sink: Send {
    fn wants(&self, _frame: u32) -> bool {
        true
    }

    fn push(&mut self, frame: Frame) -> Result<(), OutputError>;

    fn close(self: Box<Self>, stop: Stop) -> Result<Encoded, OutputError>;
}

impl Encoder {
    /// Checks that `clip` can be written to `path`, and starts on it.
    ///
    /// `x.gif`, `x.apng`, `x.mp4` and `x.webm` are animations, of which the last two need `ffmpeg`. `x.png` is the
    /// last frame. `dir/`, an existing folder and `dir/%04d.png` are PNG sequences, numbered from 0.
    pub fn create(path: &Path, clip: &Clip) -> Result<Self, OutputError> {
        let format = Format::of(path)?;
        let remainder = Clip { frames: clip.frames.saturating_sub(clip.first), first: 0, ..clip.clone() };
        let clip = if format.is_animation() { &remainder } else { clip };
        format.check(path, clip)?;
        let sink: Box<dyn Sink> = match format {
            Format::Gif => Box::new(Gif::create(path, clip)?),
            Format::Still => Box::new(Still::create(path, clip)?),
            Format::Sequence(pattern) => Box::new(Sequence::create(pattern, clip)?),
            Format::Apng => Box::new(Apng::create(path, clip)?),
            Format::Video(codec) => Box::new(Video::create(path, clip, codec)?),
        };
        Ok(Self { path: path.into(), clip: clip.clone(), pushed: 0, last: None, sink })
    }

    /// Checks that the format of `path` can hold `clip` and can be written on this machine, and touches no file.
    pub fn check(path: &Path, clip: &Clip) -> Result<(), OutputError> {
        let format = Format::of(path)?;
        format.check(path, clip)?;
        if let Format::Video(codec) = format { codec.require(path) } else { Ok(()) }
    }

    /// Asks for the last frame that is pushed, as [`Encoded::last`].
    pub fn keep_last(&mut self) {
        self.last = Some(Frame { width: self.clip.width, height: self.clip.height, pixels: vec![], deep: vec![] });
    }

    /// Whether `path` asks for a sequence that could replace or remove `file`.
    pub fn sequence_covers(path: &Path, file: &Path) -> bool {
        matches!(Format::of(path), Ok(Format::Sequence(pattern)) if pattern.covers(file))
    }

    /// Whether `path` asks for one file that holds every frame.
    pub fn is_animation(path: &Path) -> bool {
        Format::of(path).is_ok_and(|format| format.is_animation())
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
        if self.clip.is_deep && frame.deep.len() != frame.pixels.len() {
            return Err(OutputError::FrameDepth { path: self.path.clone() });
        }
        self.pushed += 1;
        self.last.iter_mut().for_each(|last| last.pixels.clone_from(&frame.pixels));
        self.sink.push(frame)
    }

    /// Moves the output into place. It holds the frames pushed so far, which may be fewer than planned.
    pub fn finish(self, existing: Existing) -> Result<(), OutputError> {
        self.close(|| false)?.commit(existing)
    }

    /// The first half of [`finish`](Self::finish), which changes no file. Fitting [`Clip::max_bytes`] takes further
    /// passes over the clip, which end once `is_interrupted` holds, and leave it [unfitted](Compromise::Unfitted).
    pub fn close(self, is_interrupted: impl Fn() -> bool + Sync) -> Result<Encoded, OutputError> {
        if self.pushed == 0 {
            return Err(OutputError::NoFrames { path: self.path });
        }
        let encoded = self.sink.close(&|| if is_interrupted() { Err(OutputError::Interrupted) } else { Ok(()) })?;
        Ok(Encoded { last: self.last, ..encoded })
    }
}

type Commit = Box<dyn FnOnce(Existing) -> Result<(), OutputError> + Send>;

/// A whole output that has yet to be moved into place. Dropping it leaves no trace.
pub struct Encoded {
    /// What it gave up.
    pub compromises: Vec<Compromise>,
    /// Its last frame, with 8 bits a channel, after [`Encoder::keep_last`].
    pub last: Option<Frame>,
    commit: Commit,
}

impl Encoded {
    pub(super) fn new(commit: impl FnOnce(Existing) -> Result<(), OutputError> + Send + 'static) -> Self {
        Self { compromises: Vec::new(), last: None, commit: Box::new(commit) }
    }

    pub(super) fn file(file: StagedFile, compromises: Vec<Compromise>) -> Result<Self, OutputError> {
        let pending = file.close()?;
        Ok(Self { compromises, ..Self::new(|existing| pending.commit(existing)) })
    }

    /// Moves it into place.
    pub fn commit(self, existing: Existing) -> Result<(), OutputError> {
        (self.commit)(existing)
    }
}
