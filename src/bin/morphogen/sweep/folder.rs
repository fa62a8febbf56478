//! A sweep's folder, which any number of processes may work in at once.
//!
//! Every file appears whole, by a rename, and a run's record appears last. So a run is finished exactly when its record
//! has the right fingerprint, and there is nothing to lock. A file is removed only if a record or a claim says that it
//! is ours.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use morphogen::{Error, OutputError, StagedFile};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::counted;
use super::plan::{Plan, Run};
use super::record::Record;
use crate::report;

pub const CLIPS: &str = "clips";
pub const TABLE: &str = "results.csv";
pub const MEANS: &str = "means.csv";
pub const SHEET: &str = "sheet.png";
pub const PLOT: &str = "plot.png";
pub const PAGE: &str = "index.html";
const GATHERED: [&str; 5] = [TABLE, MEANS, SHEET, PLOT, PAGE];
/// Records, thumbnails and claims.
const PRIVATE: &str = ".sweep";
/// A process that finds the sweep complete clears all drafts, and so may take one that another is about to rename.
const ATTEMPTS: usize = 20;

pub struct Folder(PathBuf);

/// Says that the file of a name is ours, and what we last put in it.
#[derive(Serialize, Deserialize)]
struct Claim {
    /// The version of the format.
    morphogen_claim: u32,
    plan: u64,
    contents: u64,
}

impl Folder {
    /// Makes the folder, and refuses now what would fail after the work.
    pub fn open(path: &Path, plan: &Plan) -> Result<Self, Error> {
        let folder = Self(path.into());
        GATHERED.iter().try_for_each(|name| folder.require_ours(name))?;
        for made in [Some(PRIVATE), plan.extension().map(|_| CLIPS)].into_iter().flatten() {
            fs::create_dir_all(path.join(made)).map_err(|error| OutputError::io(path, error))?;
        }
        persistently(|| StagedFile::create(&folder.path(PRIVATE).join("trial")))?;
        Ok(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn clip(&self, name: &str) -> PathBuf {
        self.path(CLIPS).join(name)
    }

    pub fn thumbnail(&self, fingerprint: &str) -> PathBuf {
        self.private(fingerprint, "png")
    }

    fn private(&self, name: &str, extension: &str) -> PathBuf {
        self.path(PRIVATE).join(name).with_added_extension(extension)
    }

    fn stored(&self, identity: &str) -> Option<Record> {
        Record::parse(&fs::read(self.private(identity, "json")).ok()?)
    }

    /// A run's record, if that is up to date and its pictures are still there.
    pub fn record(&self, run: &Run) -> Option<Record> {
        let record = self.stored(&run.identity).filter(|record| record.fingerprint == run.fingerprint)?;
        let has_pictures = || self.intact_clip(&record).is_some() && self.thumbnail(&run.fingerprint).is_file();
        (record.clip().is_none() || has_pictures()).then_some(record)
    }

    fn intact_clip(&self, record: &Record) -> Option<PathBuf> {
        let (path, bytes) = record.clip().map(|clip| (self.clip(&clip.name), clip.bytes))?;
        path.metadata().is_ok_and(|it| it.len() == bytes).then_some(path)
    }

    /// Files a record, in place of the run's last one and its pictures.
    pub fn store(&self, run: &Run, record: &Record) -> Result<(), Error> {
        if let Some(old) = self.stored(&run.identity).filter(|old| old.fingerprint != record.fingerprint) {
            self.remove_pictures(&old)?;
        }
        let bytes = serde_json::to_vec(record).expect("it holds only numbers and text");
        Ok(persistently(|| StagedFile::replace(&self.private(&run.identity, "json"), &bytes))?)
    }

    fn remove_pictures(&self, record: &Record) -> Result<(), OutputError> {
        self.intact_clip(record).iter().try_for_each(|clip| remove(clip))?;
        remove(&self.thumbnail(&record.fingerprint))
    }

    fn require_ours(&self, name: &str) -> Result<(), OutputError> {
        // A claim is made before its file, so it is looked for after.
        if self.path(name).symlink_metadata().is_ok() && !self.private(name, "claim").exists() {
            let cause = "a sweep did not write the file that is there; move it, or choose another folder";
            return Err(OutputError::io(&self.path(name), io::Error::other(cause)));
        }
        Ok(())
    }

    /// Writes a file at the top of the folder. Its draft is kept among ours, where it is safe to tidy.
    pub fn publish(&self, name: &str, bytes: &[u8], plan: &Plan) -> Result<(), Error> {
        self.require_ours(name)?;
        let claim = Claim { morphogen_claim: 1, plan: plan.fingerprint(), contents: xxh3_64(bytes) };
        let claim = serde_json::to_vec(&claim).expect("it holds only numbers");
        persistently(|| StagedFile::replace(&self.private(name, "claim"), &claim))?;
        let (draft, path) = (self.private(name, "new"), self.path(name));
        Ok(persistently(|| {
            StagedFile::replace(&draft, bytes)?;
            fs::rename(&draft, &path).map_err(|error| OutputError::io(&path, error))
        })?)
    }

    /// Removes a gathered file that `is_due`, unless someone has changed it since.
    fn withdraw_if(&self, name: &str, is_due: impl Fn(&Claim) -> bool) -> Result<(), Error> {
        let claim = fs::read(self.private(name, "claim")).ok().and_then(|it| serde_json::from_slice(&it).ok());
        let is_ours = |claim: Claim| fs::read(self.path(name)).is_ok_and(|it| xxh3_64(&it) == claim.contents);
        Ok(if claim.filter(is_due).is_some_and(is_ours) { remove(&self.path(name)) } else { Ok(()) }?)
    }

    pub fn withdraw(&self, name: &str) -> Result<(), Error> {
        self.withdraw_if(name, |_| true)
    }

    /// Removes what was gathered for another plan, so that it cannot pass for this one's if the sweep is cut short.
    pub fn withdraw_outdated(&self, plan: &Plan) -> Result<(), Error> {
        let current = plan.fingerprint();
        GATHERED.iter().try_for_each(|name| self.withdraw_if(name, |claim| claim.plan != current))
    }

    fn names_in(&self, folder: &str) -> impl Iterator<Item = String> + use<> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok())
    }

    /// Removes what killed processes left. Until the sweep is complete, a draft may be a living shard's.
    pub fn clear_drafts(&self) {
        for folder in [PRIVATE, CLIPS] {
            for name in self.names_in(folder).filter(|name| StagedFile::is_draft(name)) {
                let path = self.path(folder).join(name);
                // What cannot be removed does no harm.
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            }
        }
    }

    /// Removes the runs that are no part of `plan`, or else mentions their clips.
    pub fn review_others(&self, plan: &Plan, prune: bool) -> Result<(), Error> {
        let planned: HashSet<String> = (0..plan.len()).map(|number| plan.run(number).identity).collect();
        let mut clips = 0;
        for name in self.names_in(PRIVATE) {
            let Some(identity) = name.strip_suffix(".json").filter(|it| !planned.contains(*it)) else { continue };
            let Some(record) = self.stored(identity) else { continue };
            clips += usize::from(self.intact_clip(&record).is_some());
            if prune {
                self.remove_pictures(&record)?;
                remove(&self.private(identity, "json"))?;
            }
        }
        if clips > 0 {
            let (verb, hint) = if prune { ("removed", "") } else { ("kept", "; --prune removes them") };
            report::note(format_args!(
                "{verb} {} of earlier sweeps, not in these results{hint}",
                counted(clips, "clip")
            ));
        }
        Ok(())
    }
}

fn remove(path: &Path) -> Result<(), OutputError> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(OutputError::io(path, error)),
        _ => Ok(()),
    }
}

/// Tries again while drafts vanish.
fn persistently<T>(work: impl Fn() -> Result<T, OutputError>) -> Result<T, OutputError> {
    let is_lost =
        |it: &Result<T, _>| matches!(it, Err(OutputError::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound);
    (1..ATTEMPTS).map(|_| work()).find(|outcome| !is_lost(outcome)).unwrap_or_else(work)
}
