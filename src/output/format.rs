//! What a path asks for.

use std::path::{Path, PathBuf, is_separator};

use super::{Clip, OutputError};

pub enum Format {
    Gif,
    /// One PNG, of the last frame.
    Still,
    Sequence(Pattern),
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, OutputError> {
        let folder = || Ok(Self::Sequence(Pattern::in_folder(path)));
        if path.to_string_lossy().ends_with(is_separator) {
            return folder();
        }
        let unsupported = |format| Err(OutputError::Unsupported { path: path.into(), format });
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        match extension.to_ascii_lowercase().as_str() {
            "gif" => Ok(Self::Gif),
            "png" => Ok(Pattern::parse(path)?.map_or(Self::Still, Self::Sequence)),
            "apng" => unsupported("APNG"),
            "mp4" => unsupported("MP4"),
            "webm" => unsupported("WebM"),
            _ if path.is_dir() => folder(),
            "" => Err(OutputError::NoExtension { path: path.into() }),
            _ => Err(OutputError::UnknownFormat { path: path.into(), extension: extension.into() }),
        }
    }

    pub fn check_size(&self, path: &Path, &Clip { width, height, .. }: &Clip) -> Result<(), OutputError> {
        let (format, limit) = match self {
            Self::Gif => ("GIF", u16::MAX.into()),
            Self::Still | Self::Sequence(_) => ("PNG", i32::MAX as u32),
        };
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(OutputError::Size { path: path.into(), format, limit, width, height });
        }
        Ok(())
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

    /// The frame that would be written to a file of exactly this name.
    pub fn number(&self, name: &str) -> Option<u32> {
        let number = name.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix)?.parse().ok()?;
        (self.name(number) == name).then_some(number)
    }
}
