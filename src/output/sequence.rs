//! A numbered PNG for each frame, all moved into place together at the end.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::format::Pattern;
use super::pipeline::Pipeline;
use super::staged::{self, Pending};
use super::{Clip, Existing, Frame, OutputError, Sink, StagedFile, png};

/// How many frames may be encoded at once.
const MAX_JOBS: usize = 6;

pub struct Sequence {
    pattern: Pattern,
    pushed: u32,
    encoding: Pipeline<io::Result<Vec<u8>>>,
    written: Vec<Pending>,
    // Declared last, so that the staged files are gone before their folder is removed.
    made: MadeFolders,
}

impl Sequence {
    pub fn create(pattern: Pattern, clip: &Clip) -> Result<Self, OutputError> {
        let made = MadeFolders::create(&pattern.folder).map_err(|error| OutputError::io(&pattern.folder, error))?;
        for number in numbers_present(&pattern)?.into_iter().filter(|&number| number < clip.frames) {
            let path = pattern.path(number);
            staged::inspect(&path).map_err(|error| OutputError::io(&path, error))?;
        }
        // Only a trial shows that the folder takes new files.
        StagedFile::create(&pattern.path(0))?;
        Ok(Self { pattern, pushed: 0, encoding: Pipeline::new(MAX_JOBS), written: Vec::new(), made })
    }

    fn write(&mut self, encoded: io::Result<Vec<u8>>) -> Result<(), OutputError> {
        let mut file = StagedFile::create(&self.pattern.path(self.written.len() as u32))?;
        encoded.and_then(|bytes| file.write_all(&bytes)).map_err(|error| OutputError::io(file.path(), error))?;
        self.written.push(file.close()?);
        Ok(())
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
        let number = self.pushed;
        self.pushed += 1;
        self.encoding.push(move || png::encode(frame, Some(number))).map_or(Ok(()), |encoded| self.write(encoded))
    }

    fn finish(mut self: Box<Self>, existing: Existing) -> Result<(), OutputError> {
        while let Some(encoded) = self.encoding.pop() {
            self.write(encoded)?;
        }
        self.written.drain(..).try_for_each(|frame| frame.commit(existing))?;
        self.made.0.clear();
        if existing == Existing::Keep { Ok(()) } else { self.remove_stale_frames() }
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
