//! The ways in which writing can fail.

use std::io;
use std::path::{Path, PathBuf};

const KNOWN: &str = "use `.gif`, `.png`, `.apng`, `.mp4`, `.webm`, or `folder/` for a PNG sequence";

/// Why an output could not be written.
///
/// The message stands alone: it names the cause, and the path as the user gave it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message shows what its fields mean")]
pub enum OutputError {
    /// The file system refused.
    #[error("cannot write `{path}`: {}", describe(cause))]
    Io { path: PathBuf, cause: io::Error },
    /// The path has no extension to choose a format by.
    #[error("cannot write `{path}`: it has no extension; {KNOWN}")]
    NoExtension { path: PathBuf },
    /// The extension names no format that we know.
    #[error("cannot write `{path}`: `.{extension}` is not a known format; {KNOWN}")]
    UnknownFormat { path: PathBuf, extension: String },
    /// The name of a sequence has several places for the frame number.
    #[error("cannot write `{path}`: the name has more than one place for the frame number")]
    Pattern { path: PathBuf },
    /// The format cannot hold a picture of this size.
    #[error("cannot write `{path}`: {format} has 1 to {limit} pixels a side, and this is {width}x{height}")]
    Size { path: PathBuf, format: &'static str, limit: u32, width: u32, height: u32 },
    /// A video cannot hold this many pixels.
    #[error("cannot write `{path}`: {format} has at most as many pixels as 8192x4352, and this is {width}x{height}")]
    Area { path: PathBuf, format: &'static str, width: u32, height: u32 },
    /// The format cannot play at this rate.
    #[error("cannot write `{path}`: {format} cannot play at {fps} frames a second")]
    Rate { path: PathBuf, format: &'static str, fps: f64 },
    /// The clip is deep, and the format is not.
    #[error("cannot write `{path}`: {format} has 8 bits a channel; for 16, use `.png`, `.apng` or `folder/`")]
    Depth { path: PathBuf, format: &'static str },
    /// The clip has a limit on its bytes, and the format has nothing to give up.
    #[error("cannot write `{path}`: {format} is lossless; to fit a number of bytes, use `.gif`, `.mp4` or `.webm`")]
    Lossless { path: PathBuf, format: &'static str },
    /// Even the roughest encoding passes the clip's limit.
    #[error(
        "cannot write `{path}`: it does not fit in {limit} bytes, since at its roughest it takes {least}; \
         allow more, or render fewer or smaller frames"
    )]
    TooLarge { path: PathBuf, limit: u64, least: u64 },
    /// A frame of a sequence would replace someone else's file.
    #[error("cannot write `{path}`: the file there is not a frame that Morphogen wrote; move it, or use other names")]
    Foreign { path: PathBuf },
    /// ffmpeg is missing, lacks an encoder, or failed.
    #[error("cannot write `{path}`: {cause}")]
    Ffmpeg { path: PathBuf, cause: String },
    /// The caller of [`Encoder::close`](super::Encoder::close) asked to stop.
    #[error("interrupted")]
    Interrupted,
    /// A frame differs in size from its clip.
    #[error("cannot write `{path}`: a frame does not have the clip's {width}x{height} pixels")]
    FrameSize { path: PathBuf, width: u32, height: u32 },
    /// A frame of a deep clip lacks its deep pixels.
    #[error("cannot write `{path}`: a frame does not have the clip's 16 bits a channel")]
    FrameDepth { path: PathBuf },
    /// The clip is empty.
    #[error("cannot write `{path}`: there are no frames")]
    NoFrames { path: PathBuf },
    /// A plot is asked for in a format other than PNG.
    #[error("cannot write `{path}`: a plot is a PNG picture, so end its name with `.png`")]
    PlotFormat { path: PathBuf },
    /// A plot is asked for a column that the statistics lack.
    #[error("cannot write `{path}`: no column is named `{name}`; choose from {choices}")]
    UnknownColumn { path: PathBuf, name: String, choices: String },
    /// The statistics have no column for a plot's vertical axis.
    #[error("cannot write `{path}`: there is nothing to plot against `{x}`; add a species or a `measure`")]
    NothingToPlot { path: PathBuf, x: String },
}

impl OutputError {
    /// Reports that `source` happened while writing `path`.
    pub fn io(path: &Path, source: io::Error) -> Self {
        Self::Io { path: path.into(), cause: source }
    }
}

/// The system's message in the style of ours: lower case, and without its number.
pub(crate) fn describe(cause: &io::Error) -> String {
    let message = cause.to_string();
    match message.split_once(" (os error") {
        Some((words, _)) => words.to_lowercase(),
        None => message,
    }
}
