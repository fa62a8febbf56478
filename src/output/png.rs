//! PNG pictures: the encoding, the mark that tells ours from others, and the single still.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use png::text_metadata::{ITXtChunk, TEXtChunk};
use png::{BitDepth, ColorType, DeflateCompression, Filter};

use super::{Clip, Encoded, Frame, OutputError, Sink, StagedFile, Stop};

/// What a picture is for, which decides how hard it is compressed.
#[derive(Clone, Copy)]
pub enum Role {
    Still,
    /// A frame of an APNG.
    Animated,
    /// A frame of a sequence.
    Numbered(u32),
    /// A contact sheet, or a thumbnail for one, which a batch waits for.
    Proof,
}

fn marks(role: Role) -> impl Iterator<Item = TEXtChunk> {
    let number =
        if let Role::Numbered(number) = role { Some(TEXtChunk::new("Frame", number.to_string())) } else { None };
    [TEXtChunk::new("Software", "Morphogen")].into_iter().chain(number)
}

/// Whether `path` is a file that we wrote as this frame of a sequence. Stills and renumbered copies are not.
pub fn is_our_frame(path: &Path, number: u32) -> bool {
    recipe_of_frame(path, number).is_some()
}

/// The recipe that such a frame carries, if it carries one.
pub fn recipe_of_frame(path: &Path, number: u32) -> Option<Option<String>> {
    let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let reader = png::Decoder::new(BufReader::new(file)).read_info().ok()?;
    let is_marked = marks(Role::Numbered(number)).all(|mark| reader.info().uncompressed_latin1_text.contains(&mark));
    is_marked.then(|| reader.info().utf8_text.first()?.get_text().ok())
}

/// Writes all that comes before the pixels.
pub fn begin<W: Write>(out: W, clip: &Clip, role: Role) -> io::Result<png::Writer<W>> {
    let mut encoder = png::Encoder::new(out, clip.width, clip.height);
    encoder.set_color(if clip.is_transparent { ColorType::Rgba } else { ColorType::Rgb });
    encoder.set_depth(if clip.is_deep { BitDepth::Sixteen } else { BitDepth::Eight });
    encoder.set_filter(Filter::Adaptive);
    encoder.set_deflate_compression(match role {
        Role::Still => DeflateCompression::Level(6),
        Role::Animated => DeflateCompression::Level(3),
        Role::Numbered(_) | Role::Proof => DeflateCompression::FdeflateUltraFast,
    });
    let mut writer = encoder.write_header()?;
    marks(role).try_for_each(|mark| writer.write_text_chunk(&mark))?;
    clip.recipe.iter().try_for_each(|recipe| writer.write_text_chunk(&ITXtChunk::new("Comment", recipe)))?;
    Ok(writer)
}

pub fn encode(frame: Frame, clip: &Clip, role: Role) -> io::Result<Vec<u8>> {
    let samples = match (clip.is_deep, clip.is_transparent) {
        (false, true) => frame.pixels.into_flattened(),
        (false, false) => without_alpha(frame.pixels),
        (true, true) => frame.deep.iter().flat_map(|pixel| pixel.map(u16::to_be_bytes)).flatten().collect(),
        (true, false) => {
            let pixels: Vec<_> = frame.deep.iter().map(|&[r, g, b, _]| [r, g, b].map(u16::to_be_bytes)).collect();
            pixels.into_flattened().into_flattened()
        }
    };
    let mut bytes = Vec::new();
    let mut writer = begin(&mut bytes, clip, role)?;
    writer.write_image_data(&samples)?;
    writer.finish()?;
    Ok(bytes)
}

/// An opaque picture that carries no recipe.
pub fn plain(frame: Frame, role: Role) -> io::Result<Vec<u8>> {
    let clip = Clip::new(frame.width, frame.height, 1);
    encode(frame, &clip, role)
}

/// Packs the colours where they lie, since a second frame's worth of fresh memory costs more than the copying.
fn without_alpha(pixels: Vec<[u8; 4]>) -> Vec<u8> {
    let (count, mut bytes) = (pixels.len(), pixels.into_flattened());
    for at in 1..count {
        bytes.copy_within(4 * at..4 * at + 4, 3 * at);
    }
    bytes.truncate(3 * count);
    bytes
}

/// Writes the last frame of a clip.
pub struct Still {
    file: StagedFile,
    clip: Clip,
    frame: Option<Frame>,
}

impl Still {
    pub fn create(path: &Path, clip: &Clip) -> Result<Self, OutputError> {
        Ok(Self { file: StagedFile::create(path)?, clip: clip.clone(), frame: None })
    }
}

impl Sink for Still {
    fn wants(&self, frame: u32) -> bool {
        frame == self.clip.frames - 1
    }

    fn push(&mut self, frame: Frame) -> Result<(), OutputError> {
        self.frame = Some(frame);
        Ok(())
    }

    fn close(self: Box<Self>, _: Stop) -> Result<Encoded, OutputError> {
        let Self { mut file, clip, frame } = *self;
        let encoded = encode(frame.expect("a sink is given a frame"), &clip, Role::Still);
        encoded.and_then(|bytes| file.write_all(&bytes)).map_err(|error| OutputError::io(file.path(), error))?;
        Encoded::file(file, Vec::new())
    }
}
