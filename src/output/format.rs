//! What a path asks for, and what each format can hold.

use std::path::{Path, PathBuf, is_separator};

use super::staged::or_here;
use super::video::Codec;
use super::{Clip, OutputError};

/// The largest picture in the highest level of both H.264 and VP9. No player need take more.
const VIDEO_PIXELS: u64 = 8192 * 4352;

pub enum Format {
    Gif,
    /// One PNG, of the last frame.
    Still,
    Sequence(Pattern),
    Apng,
    Video(Codec),
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, OutputError> {
        let folder = || Ok(Self::Sequence(Pattern::in_folder(path)));
        if path.to_string_lossy().ends_with(is_separator) {
            return folder();
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        match extension.to_ascii_lowercase().as_str() {
            "gif" => Ok(Self::Gif),
            "png" => Ok(Pattern::parse(path)?.map_or(Self::Still, Self::Sequence)),
            "apng" => Ok(Self::Apng),
            "mp4" => Ok(Self::Video(Codec::H264)),
            "webm" => Ok(Self::Video(Codec::Vp9)),
            _ if path.is_dir() => folder(),
            "" => Err(OutputError::NoExtension { path: path.into() }),
            _ => Err(OutputError::UnknownFormat { path: path.into(), extension: extension.into() }),
        }
    }

    pub fn is_animation(&self) -> bool {
        !matches!(self, Self::Still | Self::Sequence(_))
    }

    /// Refuses a clip that this format cannot hold.
    pub fn check(&self, path: &Path, clip: &Clip) -> Result<(), OutputError> {
        let (path, &Clip { width, height, fps, .. }) = (path.to_owned(), clip);
        // The slowest rates are those of the longest delay that 16 bits can count.
        let (format, limit, rates) = match self {
            Self::Gif => ("a GIF", u16::MAX.into(), Some(100.0 / 65535.0..=f64::MAX)),
            Self::Still | Self::Sequence(_) => ("a PNG", i32::MAX as u32, None),
            Self::Apng => ("an APNG", i32::MAX as u32, Some(1.0 / 65535.0..=65535.0)),
            Self::Video(Codec::H264) => ("an MP4", 16_384, Some(0.01..=1000.0)),
            Self::Video(Codec::Vp9) => ("a WebM", 16_384, Some(0.01..=1000.0)),
        };
        let is_lossless = !matches!(self, Self::Gif | Self::Video(_));
        Err(if width.min(height) == 0 || width.max(height) > limit {
            OutputError::Size { path, format, limit, width, height }
        } else if matches!(self, Self::Video(_)) && u64::from(width) * u64::from(height) > VIDEO_PIXELS {
            OutputError::Area { path, format, width, height }
        } else if rates.is_some_and(|rates| !rates.contains(&fps)) {
            OutputError::Rate { path, format, fps }
        } else if clip.is_deep && !is_lossless {
            OutputError::Depth { path, format }
        } else if clip.max_bytes.is_some() && is_lossless {
            OutputError::Lossless { path, format }
        } else if clip.frames == 0 {
            OutputError::NoFrames { path }
        } else {
            return Ok(());
        })
    }
}

/// The names of a sequence's files.
pub struct Pattern {
    /// Empty for the current folder.
    pub folder: PathBuf,
    prefix: String,
    digits: usize,
    suffix: String,
}

impl Pattern {
    fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.into(), prefix: String::new(), digits: 4, suffix: ".png".into() }
    }

    /// Looks in the file's name for `%d`, or `%04d` and the like.
    fn parse(path: &Path) -> Result<Option<Self>, OutputError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut places = name.match_indices('%').filter_map(|(at, _)| {
            let (digits, suffix) = name[at + 1..].split_once('d')?;
            let digits: u8 = format!("0{digits}").parse().ok()?;
            let folder = path.parent()?.into();
            Some(Self { folder, prefix: name[..at].into(), digits: digits.into(), suffix: suffix.into() })
        });
        match (places.next(), places.next()) {
            (pattern, None) => Ok(pattern),
            _ => Err(OutputError::Pattern { path: path.into() }),
        }
    }

    fn name(&self, number: u32) -> String {
        let Self { prefix, digits, suffix, .. } = self;
        format!("{prefix}{number:0digits$}{suffix}")
    }

    pub fn path(&self, number: u32) -> PathBuf {
        self.folder.join(self.name(number))
    }

    /// Whether `file` has the name of a frame.
    pub fn covers(&self, file: &Path) -> bool {
        let resolved = |folder| or_here(folder).canonicalize().or_else(|_| std::path::absolute(folder)).ok();
        let is_numbered = file.file_name().and_then(|name| self.number(name.to_str()?)).is_some();
        is_numbered && file.parent().is_some_and(|folder| resolved(folder) == resolved(&self.folder))
    }

    /// The frame that would be written to a file of exactly this name.
    pub fn number(&self, name: &str) -> Option<u32> {
        let number = name.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix)?.parse().ok()?;
        (self.name(number) == name).then_some(number)
    }
}
