//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf, is_separator};

use tempfile::{TempDir, TempPath};

use super::OutputError;

/// How a temporary name starts and ends.
const DRAFT: (&str, &str) = (".morphogen-", ".tmp");

/// A buffered file that replaces its target only when committed. Dropping it leaves the target as it was.
///
/// A symbolic link is written through. A device or a pipe cannot be replaced, so it is written directly.
#[derive(Debug)]
pub struct StagedFile {
    // Declared first because Windows cannot delete a file that is still open.
    out: BufWriter<File>,
    pending: Pending,
}

/// A file that has yet to be moved into place.
#[derive(Debug)]
pub(super) struct Pending {
    path: PathBuf,
    rename: Option<Rename>,
}

#[derive(Debug)]
struct Rename {
    from: TempPath,
    to: PathBuf,
}

/// What becomes of a file that already has an output's name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Existing {
    /// The output replaces it.
    #[default]
    Replace,
    /// It stays, and the output goes beside it as `name.partial.ext`. This is for a run that was cut short.
    Keep,
}

impl Existing {
    pub(crate) fn partial(path: &Path) -> PathBuf {
        path.with_extension("partial").with_added_extension(path.extension().unwrap_or_default())
    }
}

impl StagedFile {
    /// Starts a file that will become `path`, or says why it could not.
    pub fn create(path: &Path) -> Result<Self, OutputError> {
        let (file, rename) = open(path).map_err(|error| OutputError::io(path, error))?;
        Ok(Self { out: BufWriter::with_capacity(1 << 16, file), pending: Pending { path: path.into(), rename } })
    }

    /// Writes a whole file in one go.
    pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), OutputError> {
        let mut file = Self::create(path)?;
        file.write_all(bytes).map_err(|error| OutputError::io(path, error))?;
        file.commit(Existing::Replace)
    }

    /// Whether this is the name of a file or a folder that holds an output until it is whole. Only a process that is
    /// killed leaves one behind.
    pub fn is_draft(name: &str) -> bool {
        name.starts_with(DRAFT.0) && name.ends_with(DRAFT.1)
    }

    /// The path as it was given to [`create`](Self::create).
    pub fn path(&self) -> &Path {
        &self.pending.path
    }

    /// A folder for drafts, on the same disk: the system's own may be small, or held in memory.
    pub(super) fn scratch(&self) -> Result<TempDir, OutputError> {
        let folder = self.pending.rename.as_ref().map_or_else(std::env::temp_dir, |it| folder_of(&it.to).into());
        scratch_in(&folder).map_err(|error| OutputError::io(self.path(), error))
    }

    /// Adds the bytes of another file.
    pub(super) fn append(&mut self, draft: &Path) -> Result<(), OutputError> {
        let copied = File::open(draft).and_then(|mut draft| io::copy(&mut draft, &mut self.out));
        copied.map(drop).map_err(|error| OutputError::io(self.path(), error))
    }

    /// Flushes the file and moves it into place.
    pub fn commit(self, existing: Existing) -> Result<(), OutputError> {
        self.close()?.commit(existing)
    }

    pub(super) fn close(mut self) -> Result<Pending, OutputError> {
        self.flush().map_err(|error| OutputError::io(self.path(), error))?;
        Ok(self.pending)
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Pending {
    pub fn commit(self, existing: Existing) -> Result<(), OutputError> {
        let Some(Rename { from, mut to }) = self.rename else { return Ok(()) };
        if existing == Existing::Keep && to.exists() {
            to = Existing::partial(&to);
        }
        from.persist(to).map_err(|failure| OutputError::io(&self.path, failure.error))
    }
}

/// A hidden folder that is removed, with all that it holds, when it is dropped.
pub(super) fn scratch_in(folder: &Path) -> io::Result<TempDir> {
    names().tempdir_in(std::path::absolute(or_here(folder))?)
}

fn names() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(DRAFT.0).suffix(DRAFT.1);
    builder
}

/// Moves a whole file from a scratch folder beside `path`, as if it had been a [`StagedFile`].
pub(super) fn adopt(draft: &Path, path: &Path, existing: Existing) -> Result<(), OutputError> {
    let failed = |error| OutputError::io(path, error);
    match fs::symlink_metadata(path) {
        Ok(found) if !found.is_file() || existing == Existing::Keep => {
            let mut file = StagedFile::create(path)?;
            file.append(draft)?;
            return file.commit(existing);
        }
        Ok(found) => drop(fs::set_permissions(draft, found.permissions())),
        Err(_) => {}
    }
    fs::rename(draft, path).map_err(failed)
}

/// Describes what is at `path`, if anything is, and refuses what may not be overwritten.
pub(super) fn inspect(path: &Path) -> io::Result<Option<fs::Metadata>> {
    let found = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        found => found?,
    };
    if found.is_dir() {
        return Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder"));
    }
    if found.is_file() {
        // A rename asks only the folder's permission, so the file's own has to be asked here.
        if found.permissions().readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        File::options().write(true).open(path)?;
    }
    Ok(Some(found))
}

/// Spells out the current folder, which [`Path::parent`] gives as an empty path.
pub(super) fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn folder_of(path: &Path) -> &Path {
    or_here(path.parent().unwrap_or(path))
}

fn open(path: &Path) -> io::Result<(File, Option<Rename>)> {
    if path.file_name().is_none() || path.to_string_lossy().ends_with(is_separator) {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it does not name a file"));
    }
    // The system has followed these links once `inspect` returns, so they do not form a loop.
    let existing = inspect(path)?;
    let mut target = path.to_owned();
    loop {
        #[cfg(unix)]
        if let Some(file) = open_descriptor(&target) {
            return Ok((file?, None));
        }
        let Ok(link) = fs::read_link(&target) else { break };
        target = folder_of(&target).join(link);
    }
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        return Ok((File::options().write(true).open(path)?, None));
    }

    let folder = folder_of(&target);
    if !folder.is_dir() {
        return Err(io::Error::new(ErrorKind::NotFound, format!("there is no folder `{}`", folder.display())));
    }
    // Opening the file ourselves gives it ordinary permissions, and keeps its name out of errors.
    let staged = names().make_in(folder, |name| File::create_new(name))?;
    if let Some(found) = existing {
        // Some file systems have no modes to keep, and are no less writable for that.
        let _ = staged.as_file().set_permissions(found.permissions());
    }
    let (file, from) = staged.into_parts();
    Ok((file, Some(Rename { from, to: std::path::absolute(target)? })))
}

/// Opens `/dev/fd/N`, where `/dev/stdout` leads. The shell may have put a regular file behind it, which is not ours
/// to replace.
#[cfg(unix)]
fn open_descriptor(path: &Path) -> Option<io::Result<File>> {
    use std::os::fd::AsFd;

    if fs::canonicalize(folder_of(path)).ok()? != fs::canonicalize("/dev/fd").ok()? {
        return None;
    }
    // A duplicate shares its position with whatever else the program prints.
    Some(match path.file_name()?.to_str()? {
        "1" => io::stdout().as_fd().try_clone_to_owned().map(File::from),
        "2" => io::stderr().as_fd().try_clone_to_owned().map(File::from),
        _ => File::options().append(true).open(path),
    })
}
