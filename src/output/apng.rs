//! Animated PNGs. Each frame is compressed as a PNG of its own, several at once, and gives up its data.
//!
//! The header counts the frames, and a run may end early, so the data waits on disk until the count is known.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use ::png::chunk::{IDAT, acTL, fcTL, fdAT};
use tempfile::TempDir;

use super::pipeline::Pipeline;
use super::png::{self, Role};
use super::{Clip, Encoded, Frame, OutputError, Sink, StagedFile, Stop};

/// Far below the most that a chunk can hold, which the data of a huge frame may pass.
const CHUNK_BYTES: u64 = 1 << 24;

pub struct Apng {
    file: StagedFile,
    clip: Arc<Clip>,
    compressing: Pipeline<io::Result<Vec<u8>>>,
    /// For each frame, the length of its data and then the data.
    spool: BufWriter<File>,
    spooled: u32,
    _scratch: TempDir,
}

impl Apng {
    pub fn create(path: &Path, clip: &Clip) -> Result<Self, OutputError> {
        let file = StagedFile::create(path)?;
        let scratch = file.scratch()?;
        let spool = File::create_new(scratch.path().join("frames")).map_err(|error| OutputError::io(path, error))?;
        let (compressing, spool) = (Pipeline::for_frames(clip), BufWriter::new(spool));
        Ok(Self { file, clip: Arc::new(clip.clone()), compressing, spool, spooled: 0, _scratch: scratch })
    }

    fn spool(&mut self, picture: io::Result<Vec<u8>>) -> io::Result<()> {
        let picture = picture?;
        let length: u64 = image_data(&picture).map(|data| data.len() as u64).sum();
        self.spooled += 1;
        self.spool.write_all(&length.to_le_bytes())?;
        image_data(&picture).try_for_each(|data| self.spool.write_all(data))
    }

    fn assemble(&mut self) -> io::Result<()> {
        while let Some(picture) = self.compressing.pop() {
            self.spool(picture)?;
        }
        self.spool.rewind()?;
        let mut spool = BufReader::new(self.spool.get_ref());
        let mut writer = png::begin(&mut self.file, &self.clip, Role::Animated)?;
        // No count of plays means a loop.
        writer.write_chunk(acTL, [self.spooled, 0].map(u32::to_be_bytes).as_flattened())?;
        let (delay, mut sequence) = (delay(self.clip.fps).map(u16::to_be_bytes), 0..u32::MAX);
        let mut number = || sequence.next().ok_or(io::Error::other("there are too many frames"));
        for frame in 0..self.spooled {
            // A frame covers the whole picture and replaces it, alpha too, so nothing needs disposing of.
            let place = [number()?, self.clip.width, self.clip.height, 0, 0].map(u32::to_be_bytes);
            writer.write_chunk(fcTL, &[place.as_flattened(), delay.as_flattened(), &[0, 0]].concat())?;
            let mut length = [0; 8];
            spool.read_exact(&mut length)?;
            let mut data = (&mut spool).take(u64::from_le_bytes(length));
            for _ in 0..data.limit().div_ceil(CHUNK_BYTES) {
                let (kind, mut chunk) =
                    if frame == 0 { (IDAT, Vec::new()) } else { (fdAT, number()?.to_be_bytes().into()) };
                (&mut data).take(CHUNK_BYTES).read_to_end(&mut chunk)?;
                writer.write_chunk(kind, &chunk)?;
            }
        }
        Ok(writer.finish()?)
    }
}

impl Sink for Apng {
    fn push(&mut self, frame: Frame) -> Result<(), OutputError> {
        let clip = self.clip.clone();
        let picture = self.compressing.push(move || png::encode(frame, &clip, Role::Animated));
        picture.map_or(Ok(()), |picture| self.spool(picture)).map_err(|error| OutputError::io(self.file.path(), error))
    }

    fn close(mut self: Box<Self>, _: Stop) -> Result<Encoded, OutputError> {
        self.assemble().map_err(|error| OutputError::io(self.file.path(), error))?;
        Encoded::file(self.file, Vec::new())
    }
}

/// The contents of a PNG's `IDAT` chunks. After the signature, each chunk is a length, a kind, data and a checksum.
fn image_data(picture: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = &picture[8..];
    let chunks = std::iter::from_fn(move || {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        let chunk = rest.split_off(..length + 12)?;
        Some((&chunk[4..8], &chunk[8..8 + length]))
    });
    chunks.filter(|(kind, _)| *kind == IDAT.0).map(|(_, data)| data)
}

/// The numerator and the denominator that come nearest to the seconds of one frame.
fn delay(fps: f64) -> [u16; 2] {
    let fractions = (1..=u16::MAX).map(|below| [((f64::from(below) / fps).round() as u16).max(1), below]);
    let error = |&[above, below]: &[u16; 2]| (f64::from(above) / f64::from(below) - 1.0 / fps).abs();
    fractions.min_by(|a, b| error(a).total_cmp(&error(b))).expect("there are denominators")
}
