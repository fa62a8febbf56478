//! A list of the files that we wrote into a folder, for formats that have no room for a mark of their own.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use super::{Existing, OutputError, StagedFile, staged};

const NAME: &str = ".morphogen-files";

pub struct Ledger {
    folder: PathBuf,
}

impl Ledger {
    pub fn of(folder: &Path) -> Self {
        Self { folder: staged::or_here(folder).into() }
    }

    /// Lists `files`, which have just been written, and removes those of the last list that are still as they were.
    pub fn replace(&self, files: &[PathBuf]) -> Result<(), OutputError> {
        let path = self.folder.join(NAME);
        let old = fs::read_to_string(&path).unwrap_or_default();
        let new: Vec<String> = files.iter().filter_map(|file| entry(file)).collect();
        // Going by the folder's own names keeps a damaged list from reaching outside it.
        for file in fs::read_dir(&self.folder).map_err(|error| OutputError::io(&self.folder, error))?.flatten() {
            let file = file.path();
            if entry(&file).is_some_and(|entry| !new.contains(&entry) && old.lines().any(|line| line == entry)) {
                fs::remove_file(&file).map_err(|error| OutputError::io(&file, error))?;
            }
        }
        if new.is_empty() && old.is_empty() {
            return Ok(());
        }
        let mut list = StagedFile::create(&path)?;
        new.iter().try_for_each(|entry| writeln!(list, "{entry}")).map_err(|error| OutputError::io(&path, error))?;
        list.commit(Existing::Replace)
    }
}

/// A plain file's length, time of writing and name.
fn entry(file: &Path) -> Option<String> {
    let found = fs::symlink_metadata(file).ok().filter(fs::Metadata::is_file)?;
    let written = found.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(format!("{} {} {}", found.len(), written.as_nanos(), file.file_name()?.to_str()?))
}
