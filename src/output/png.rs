//! PNG pictures: the encoding, the mark that tells ours from others, and the single still.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use png::text_metadata::TEXtChunk;
use png::{ColorType, Compression};

use super::{Clip, Existing, Frame, OutputError, Sink, StagedFile};

/// The text chunks of a picture, which has a number if it belongs to a sequence.
fn marks(number: Option<u32>) -> impl Iterator<Item = TEXtChunk> {
    let number = number.map(|number| TEXtChunk::new("Frame", number.to_string()));
    [TEXtChunk::new("Software", "Morphogen")].into_iter().chain(number)
}

/// Whether `path` is a file that we wrote as this frame of a sequence. Stills and renumbered copies are not.
pub fn is_our_frame(path: &Path, number: u32) -> bool {
    let marked = || {
        let reader = png::Decoder::new(BufReader::new(File::open(path).ok()?)).read_info().ok()?;
        Some(marks(Some(number)).all(|mark| reader.info().uncompressed_latin1_text.contains(&mark)))
    };
    path.is_file() && marked() == Some(true)
}

/// Encodes a still for size or, given its number, a frame of a sequence for speed.
pub fn encode(frame: Frame, number: Option<u32>) -> io::Result<Vec<u8>> {
    let rgb: Vec<_> = frame.pixels.into_iter().map(|[r, g, b, _]| [r, g, b]).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, frame.width, frame.height);
    encoder.set_color(ColorType::Rgb);
    encoder.set_compression(if number.is_some() { Compression::Fast } else { Compression::Balanced });
    let mut writer = encoder.write_header()?;
    marks(number).try_for_each(|mark| writer.write_text_chunk(&mark))?;
    writer.write_image_data(rgb.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}

/// Writes the last frame of a clip.
pub struct Still {
    file: StagedFile,
    wanted: u32,
    frame: Option<Frame>,
}

impl Still {
    pub fn create(path: &Path, clip: &Clip) -> Result<Self, OutputError> {
        Ok(Self { file: StagedFile::create(path)?, wanted: clip.frames - 1, frame: None })
    }
}

impl Sink for Still {
    fn wants(&self, frame: u32) -> bool {
        frame == self.wanted
    }

    fn push(&mut self, frame: Frame) -> Result<(), OutputError> {
        self.frame = Some(frame);
        Ok(())
    }

    fn finish(self: Box<Self>, existing: Existing) -> Result<(), OutputError> {
        let Self { mut file, frame, .. } = *self;
        let written = encode(frame.expect("a sink is given a frame"), None).and_then(|bytes| file.write_all(&bytes));
        written.map_err(|error| OutputError::io(file.path(), error))?;
        file.commit(existing)
    }
}
