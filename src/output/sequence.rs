//! A numbered PNG for each frame, all moved into place together at the end.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use super::format::Pattern;
use super::pipeline::Pipeline;
use super::png::{self, Role};
use super::{Clip, Encoded, Existing, Frame, OutputError, Sink, StagedFile, Stop, staged};

pub struct Sequence {
    pattern: Pattern,
    clip: Arc<Clip>,
    pushed: u32,
    // These three are dropped in order: the jobs end, their files go, and then the folder that held them.
    writing: Pipeline<Result<(), OutputError>>,
    drafts: TempDir,
    _made: MadeFolders,
}

impl Sequence {
    pub fn create(pattern: Pattern, clip: &Clip) -> Result<Self, OutputError> {
        let failed = |error| OutputError::io(&pattern.folder, error);
        let made = MadeFolders::create(&pattern.folder).map_err(failed)?;
        for number in numbers_present(&pattern)?.into_iter().filter(|&number| number < clip.frames) {
            let path = pattern.path(number);
            let found = staged::inspect(&path).map_err(|error| OutputError::io(&path, error))?;
            if found.is_some_and(|found| found.is_file()) && !png::is_our_frame(&path, number) {
                return Err(OutputError::Foreign { path });
            }
        }
        // Only a trial shows that the folder takes new files.
        StagedFile::create(&pattern.path(0))?;
        let drafts = staged::scratch_in(&pattern.folder).map_err(failed)?;
        Ok(Self {
            pattern,
            clip: Arc::new(clip.clone()),
            pushed: clip.first,
            writing: Pipeline::for_frames(clip),
            drafts,
            _made: made,
        })
    }

    fn draft(&self, number: u32) -> PathBuf {
        self.drafts.path().join(number.to_string())
    }

    fn commit(self, existing: Existing) -> Result<(), OutputError> {
        for number in 0..self.pushed {
            let (path, is_earlier) = (self.pattern.path(number), number < self.clip.first);
            if !is_earlier {
                staged::adopt(&self.draft(number), &path, existing)?;
            }
            // A run that was cut short left its frame beside an older one. This run completes that one, or outdates it.
            let partial = Existing::partial(&path);
            let is_settled = |recipe: Option<String>| !is_earlier || recipe == self.clip.recipe;
            if existing == Existing::Replace && png::recipe_of_frame(&partial, number).is_some_and(is_settled) {
                let settled = if is_earlier { fs::rename(&partial, &path) } else { fs::remove_file(&partial) };
                settled.map_err(|error| OutputError::io(&partial, error))?;
            }
        }
        if existing == Existing::Keep { Ok(()) } else { self.remove_stale_frames() }
    }

    /// Removes the tail of an earlier, longer sequence, which would otherwise play on after this one.
    fn remove_stale_frames(&self) -> Result<(), OutputError> {
        for number in numbers_present(&self.pattern)? {
            let path = self.pattern.path(number);
            if number >= self.pushed && png::is_our_frame(&path, number) {
                fs::remove_file(&path).map_err(|error| OutputError::io(&path, error))?;
            }
        }
        Ok(())
    }
}

impl Sink for Sequence {
    fn push(&mut self, frame: Frame) -> Result<(), OutputError> {
        let (number, clip) = (self.pushed, self.clip.clone());
        let (draft, path) = (self.draft(number), self.pattern.path(number));
        self.pushed += 1;
        let write = move || png::encode(frame, &clip, Role::Numbered(number)).and_then(|bytes| fs::write(draft, bytes));
        self.writing.push(move || write().map_err(|error| OutputError::io(&path, error))).unwrap_or(Ok(()))
    }

    fn close(mut self: Box<Self>, _: Stop) -> Result<Encoded, OutputError> {
        std::iter::from_fn(|| self.writing.pop()).collect::<Result<(), _>>()?;
        Ok(Encoded::new(|existing| self.commit(existing)))
    }
}

/// The frames whose names are already taken, in order.
fn numbers_present(pattern: &Pattern) -> Result<Vec<u32>, OutputError> {
    let folder = staged::or_here(&pattern.folder);
    let entries = fs::read_dir(folder).map_err(|error| OutputError::io(folder, error))?;
    let mut numbers: Vec<_> = entries.filter_map(|entry| pattern.number(entry.ok()?.file_name().to_str()?)).collect();
    numbers.sort_unstable();
    Ok(numbers)
}

/// The folders made for an output, innermost first. Dropping this removes those that are empty.
pub struct MadeFolders(Vec<PathBuf>);

impl MadeFolders {
    /// Makes `folder`, and any above it that are missing.
    pub fn create(folder: &Path) -> io::Result<Self> {
        let made = Self(folder.ancestors().take_while(|folder| !folder.exists()).map(PathBuf::from).collect());
        match fs::create_dir_all(folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(ErrorKind::NotADirectory.into()),
            result => result.map(|()| made),
        }
    }
}

impl Drop for MadeFolders {
    fn drop(&mut self) {
        for folder in &self.0 {
            let _ = fs::remove_dir(folder);
        }
    }
}
