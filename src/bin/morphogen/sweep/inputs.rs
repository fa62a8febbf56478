//! The files that a sweep's runs may read, as they were when it began.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use morphogen::{Error, Recipe, Scenario};
use xxhash_rust::xxh3::Xxh3;

/// A file's length and time of writing.
type Stamp = Option<(u64, SystemTime)>;

pub struct Inputs {
    folder: PathBuf,
    /// The hash of the contents is what counts, so that a copy of the project on another machine agrees.
    files: HashMap<PathBuf, (Stamp, Option<u64>)>,
}

impl Inputs {
    pub fn beside(scenario: &Path) -> Self {
        Self { folder: scenario.parent().unwrap_or(scenario).into(), files: HashMap::new() }
    }

    /// A hash of some `.rd` text and of every file that it names, whether or not that can be read.
    pub fn fingerprint(&mut self, text: &str) -> u64 {
        let mut hash = Xxh3::new();
        for name in Recipe::files_named_in(text) {
            let entry = self.files.entry(self.folder.join(name));
            let (_, contents) =
                entry.or_insert_with_key(|path| (stamp(path), stamp(path).and_then(|_| contents(path))));
            hash.update(&contents.unwrap_or(0).to_le_bytes());
        }
        hash.update(text.as_bytes());
        hash.digest()
    }

    /// Fails if a scenario has read anything but what was hashed, since its results would be filed under that.
    pub fn verify(&self, scenario: &Scenario) -> Result<(), Error> {
        for path in scenario.inputs() {
            let cause = match self.files.get(path) {
                Some(&(before, Some(_))) if before == stamp(path) => continue,
                _ if !path.is_file() => "a sweep reads it many times, so it must be an ordinary file",
                _ => "it has changed since the sweep began; run the sweep again",
            };
            return Err(Error::Read { path: path.clone(), cause: cause.into() });
        }
        Ok(())
    }
}

fn stamp(path: &Path) -> Stamp {
    let found = path.metadata().ok().filter(|it| it.is_file())?;
    Some((found.len(), found.modified().unwrap_or(SystemTime::UNIX_EPOCH)))
}

fn contents(path: &Path) -> Option<u64> {
    let (mut file, mut hash, mut block) = (File::open(path).ok()?, Xxh3::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut block).ok()? {
            0 => return Some(hash.digest()),
            length => hash.update(&block[..length]),
        }
    }
}
