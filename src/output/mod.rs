//! Frames and arrays come in; GIFs, PNGs, videos and `.npy` files go out.
//!
//! Whatever can be refused is refused when an output is created, before the long work starts. Files are written
//! under temporary names and renamed once whole, so a failed or abandoned run damages nothing.

mod apng;
mod compromise;
mod encoder;
mod error;
mod format;
mod gif;
mod ledger;
mod lettering;
mod npy;
mod pipeline;
mod plot;
mod png;
mod sequence;
mod sheet;
mod staged;
#[cfg(test)]
mod tests;
mod video;

pub use self::compromise::Compromise;
pub use self::encoder::{Encoded, Encoder};
use self::encoder::{Sink, Stop};
pub use self::error::OutputError;
pub(crate) use self::error::describe;
pub use self::ledger::Ledger;
pub use self::npy::write_npy;
pub use self::plot::{Curve, MeansChart, Plot};
pub use self::sequence::MadeFolders;
pub use self::sheet::{ContactSheet, Heading, Tile};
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
    /// The first to be written. Those before it are in the output of the run that this one resumes.
    pub first: u32,
    /// Frames per second of playback.
    pub fps: f64,
    /// The sRGB colour behind the picture, which a GIF keeps exact.
    pub background: [u8; 3],
    /// Whether pixels may be less than opaque. Their colours are not multiplied by their alpha.
    pub is_transparent: bool,
    /// Whether frames come with 16 bits a channel too.
    pub is_deep: bool,
    /// The most bytes that a GIF or a video may take.
    pub max_bytes: Option<u64>,
    /// The text that the output carries, which [`Recipe::read`](crate::Recipe::read) finds there.
    pub recipe: Option<String>,
}

impl Clip {
    /// An opaque clip on black, with 8 bits a channel, at 25 frames a second, with no limit and no recipe.
    pub fn new(width: u32, height: u32, frames: u32) -> Self {
        let (is_transparent, is_deep, max_bytes, recipe) = (false, false, None, None);
        Self {
            width,
            height,
            frames,
            first: 0,
            fps: 25.0,
            background: [0; 3],
            is_transparent,
            is_deep,
            max_bytes,
            recipe,
        }
    }
}

/// Blends in sRGB, as a browser would show the pixel on a page of that colour.
fn over(pixel: [u8; 4], background: [u8; 3]) -> [u8; 4] {
    let alpha = u16::from(pixel[3]);
    let mix =
        |at: usize| ((u16::from(pixel[at]) * alpha + u16::from(background[at]) * (255 - alpha) + 127) / 255) as u8;
    [mix(0), mix(1), mix(2), 255]
}
