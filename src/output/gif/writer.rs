//! Frames with their delays come in; the blocks of one GIF file go out.

use std::io;
use std::path::{Path, PathBuf};

use gif::{DisposalMethod, EncodingError, Extension, Repeat};

use super::lzw::Lzw;
use super::quantiser::Quantiser;
use super::rough;
use super::screen::Screen;
use crate::output::pipeline::Pipeline;
use crate::output::{Clip, Frame, OutputError, StagedFile};

/// The serial stages cannot keep more compressors than this busy.
const MAX_JOBS: usize = 4;

pub struct Writer {
    /// What errors call the file, which may be a draft.
    path: PathBuf,
    out: gif::Encoder<StagedFile>,
    /// The background, if the clip is transparent.
    behind: Option<[u8; 3]>,
    tolerance: Option<f64>,
    quantiser: Quantiser,
    screen: Screen,
    compressing: Pipeline<gif::Frame<'static>>,
}

impl Writer {
    /// With a `tolerance`, colours may be off by that many levels where that saves bytes.
    pub fn new(file: StagedFile, path: &Path, clip: &Clip, tolerance: Option<f64>) -> Result<Self, OutputError> {
        let begin = || {
            // Frames bring their own palettes, so the global one only names the background.
            let mut out = gif::Encoder::new(file, clip.width as u16, clip.height as u16, &clip.background)?;
            out.set_repeat(Repeat::Infinite)?;
            if let Some(recipe) = &clip.recipe {
                out.write_raw_extension(Extension::Comment.into(), &[recipe.as_bytes()])?;
            }
            Ok(out)
        };
        Ok(Self {
            path: path.into(),
            out: begin().map_err(|error| failure(path, error))?,
            behind: clip.is_transparent.then_some(clip.background),
            tolerance,
            quantiser: Quantiser::new(clip.background),
            screen: Screen::default(),
            compressing: Pipeline::new(MAX_JOBS),
        })
    }

    pub fn push(&mut self, mut frame: Frame, delay: u16) -> Result<(), OutputError> {
        if let Some(background) = self.behind {
            self.screen.wipe(&mut frame, background);
        }
        self.quantiser.adapt(&frame.pixels);
        // Allocated in the job, a table this large would stay cached on every thread of the pool.
        let lzw = Lzw::new();
        // No index can make a pixel transparent again, so a transparent clip is wiped after each frame.
        let dispose = if self.behind.is_some() { DisposalMethod::Background } else { DisposalMethod::Keep };
        let timed = move |frame| gif::Frame { delay, dispose, ..frame };
        let compressed = match self.tolerance {
            Some(levels) => Some(timed(rough::paint(&frame, &mut self.screen, &mut self.quantiser, levels, lzw))),
            None => {
                let patch = self.screen.paint(frame, &mut self.quantiser);
                self.compressing.push(move || timed(patch.compress(lzw)))
            }
        };
        compressed.map_or(Ok(()), |frame| self.write(&frame))
    }

    fn write(&mut self, frame: &gif::Frame) -> Result<(), OutputError> {
        self.out.write_lzw_pre_encoded_frame(frame).map_err(|error| failure(&self.path, error))
    }

    pub fn finish(mut self) -> Result<StagedFile, OutputError> {
        while let Some(frame) = self.compressing.pop() {
            self.write(&frame)?;
        }
        self.out.into_inner().map_err(|error| failure(&self.path, error))
    }
}

fn failure(path: &Path, error: EncodingError) -> OutputError {
    match error {
        EncodingError::Io(error) => OutputError::io(path, error),
        other => OutputError::io(path, io::Error::other(other)),
    }
}
