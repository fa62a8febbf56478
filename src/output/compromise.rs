//! What an output gave up, so that the user can be told.

use std::fmt;

/// A way in which an output is less than its clip.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Compromise {
    /// A GIF's colours moved by up to this many levels of 255 in each channel, as a root mean square.
    Colours(u32),
    /// A GIF shows fewer frames, each for longer.
    Frames {
        /// It keeps one frame in this many.
        step: u32,
        /// How many that leaves.
        kept: u32,
    },
    /// A GIF was shrunk to this width and height.
    Shrunk([u32; 2]),
    /// A video was held to this many bits a second.
    Bitrate(u64),
    /// It is larger than its limit, because fitting it was interrupted.
    Unfitted,
    /// An MP4 repeats its last column or row, to reach this even width and height.
    Padded([u32; 2]),
    /// An MP4 has no transparency, so this colour is behind the picture.
    Flattened([u8; 3]),
}

impl fmt::Display for Compromise {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Colours(levels) => write!(out, "to fit, colours in busy areas are off by up to {levels} in 255"),
            Self::Frames { step, .. } => write!(out, "to fit, it shows one frame in {step}, and lasts as long"),
            Self::Shrunk([width, height]) => write!(out, "to fit, it is shrunk to {width}x{height}"),
            Self::Bitrate(rate) => write!(out, "to fit, it gives up detail for a rate of {} kbit/s", rate / 1000),
            Self::Unfitted => write!(out, "it is over its size, since fitting it was interrupted"),
            Self::Padded([width, height]) => {
                write!(out, "an MP4 has even sides, so its last column or row is repeated to make {width}x{height}")
            }
            Self::Flattened([r, g, b]) => {
                write!(out, "an MP4 is opaque, so it is drawn on #{r:02x}{g:02x}{b:02x}; `.webm` keeps transparency")
            }
        }
    }
}
