//! `morphogen fmt`

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use morphogen::Error;
use morphogen::editor::Formatted;

use crate::report::{self, Failure, Outcome};

#[derive(clap::Args)]
pub struct Fmt {
    /// Scenarios, or folders to search for .rd files; `-` formats standard input to standard output
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Changes nothing, but lists the files that are not formatted, and fails if there are any
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub fn execute(self) -> Outcome {
        report::for_all(&self.files, |path| match path {
            _ if path.as_os_str() == "-" => self.standard_input(),
            _ if path.is_dir() => self.folder(path),
            _ => self.file(path),
        })
    }

    fn standard_input(&self) -> Outcome {
        let name = Path::new("<stdin>");
        let formatted = Formatted::read(name, io::stdin())?;
        match self.check {
            true if formatted.is_changed() => unformatted(name),
            true => Ok(()),
            false => report::bytes(formatted.bytes()),
        }
    }

    fn file(&self, path: &Path) -> Outcome {
        let formatted = Formatted::read(path, File::open(path).map_err(|error| unread(path, error))?)?;
        if !formatted.is_changed() {
            return Ok(());
        } else if self.check {
            return unformatted(path);
        } else if !path.is_file() {
            // Writing to a pipe that nobody reads would lose the text, or never end.
            let cause = io::Error::other("it is not a regular file; `fmt -` formats standard input");
            return Err(Error::from(morphogen::OutputError::io(path, cause)).into());
        }
        formatted.save(path)?;
        report::result(format_args!("{}: formatted", path.display()))
    }

    /// Hidden entries are passed over, and so are links, which may lead out of the folder or round in a circle.
    fn folder(&self, path: &Path) -> Outcome {
        let entries = fs::read_dir(path).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = entries.map_err(|error| unread(path, error))?;
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_key(fs::DirEntry::file_name);
        report::for_all(&entries, |entry| {
            let path = entry.path();
            match entry.file_type().map_err(|error| unread(&path, error))? {
                kind if kind.is_dir() => self.folder(&path),
                // In this letter case only: `.Rd` is R's documentation.
                kind if kind.is_file() && path.extension().is_some_and(|it| it == "rd") => self.file(&path),
                _ => Ok(()),
            }
        })
    }
}

fn unformatted(path: &Path) -> Outcome {
    report::result(format_args!("{}: not formatted", path.display())).and(Err(Failure::Faulty))
}

fn unread(path: &Path, error: io::Error) -> Error {
    Error::Read { path: path.into(), cause: error.to_string() }
}
