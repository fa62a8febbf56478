//! Frames with their delays come in; the blocks of one GIF file go out.

use std::io;
use std::path::{Path, PathBuf};

use gif::{DisposalMethod, EncodingError, Extension, Repeat};

use super::dither::{dither, is_banded};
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
    /// It stays on once it has begun, since coming and going would show.
    is_dithered: bool,
    quantiser: Quantiser,
    screen: Screen,
    compressing: Pipeline<(gif::Frame<'static>, Workspace)>,
    spare: Option<Workspace>,
}

/// The memory that one frame is encoded in. It is handed on, since fresh pages cost a tenth of the time.
#[derive(Default)]
struct Workspace {
    lzw: Lzw,
    dense: Vec<u8>,
    sparse: Vec<u8>,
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
            is_dithered: false,
            quantiser: Quantiser::new(clip.background),
            screen: Screen::default(),
            compressing: Pipeline::new(MAX_JOBS),
            spare: None,
        })
    }

    pub fn push(&mut self, mut frame: Frame, delay: u16) -> Result<(), OutputError> {
        if let Some(background) = self.behind {
            self.screen.wipe(&mut frame, background);
        }
        let Workspace { mut lzw, mut dense, sparse } = self.spare.take().unwrap_or_default();
        self.quantiser.quantise(&frame.pixels, &mut dense);
        let table = self.quantiser.table();
        // No index can make a pixel transparent again, so a transparent clip is wiped after each frame.
        let dispose = if self.behind.is_some() { DisposalMethod::Background } else { DisposalMethod::Keep };
        let timed = move |frame| gif::Frame { delay, dispose, ..frame };
        let compressed = if let Some(levels) = self.tolerance {
            let frame = timed(rough::paint(&frame, &mut self.screen, &dense, &table, levels, &mut lzw));
            Some((frame, Workspace { lzw, dense, sparse }))
        } else {
            let width = frame.width as usize;
            self.is_dithered = self.is_dithered || is_banded(&frame.pixels, width, &dense, &table);
            if self.is_dithered {
                dither(&frame.pixels, width, &mut dense, &table, &mut self.quantiser);
            }
            let patch = self.screen.paint(&frame, table, dense, sparse);
            self.compressing.push(move || {
                (timed(patch.compress(&mut lzw)), Workspace { lzw, dense: patch.dense, sparse: patch.sparse })
            })
        };
        compressed.map_or(Ok(()), |compressed| self.write(compressed))
    }

    fn write(&mut self, (frame, spare): (gif::Frame, Workspace)) -> Result<(), OutputError> {
        self.spare = Some(spare);
        self.out.write_lzw_pre_encoded_frame(&frame).map_err(|error| failure(&self.path, error))
    }

    pub fn finish(mut self) -> Result<StagedFile, OutputError> {
        while let Some(compressed) = self.compressing.pop() {
            self.write(compressed)?;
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
