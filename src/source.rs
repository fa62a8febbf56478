//! A scenario's file as it was when it was read, so that it can be changed without losing anyone else's edit.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::output::{Existing, OutputError, StagedFile};
use crate::{Error, Recipe, Scenario, Settings, syntax};

/// The text of a scenario, and where it came from. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Source {
    path: PathBuf,
    bytes: Arc<[u8]>,
    text: Arc<str>,
}

impl Source {
    /// Reads a file as text. Whether that is a sound scenario is for [`compile`](Self::compile) to say.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let file = std::fs::File::open(path).map_err(|error| error.to_string());
        let read = file.and_then(syntax::read_bytes).and_then(|bytes| Ok((syntax::decode(&bytes)?, bytes)));
        let (text, bytes) = read.map_err(|cause| Error::Read { path: path.into(), cause })?;
        Ok(Self { path: path.into(), bytes: bytes.into(), text: text.into() })
    }

    /// As it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Without any byte order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Checks and compiles it.
    pub fn compile(&self, settings: &Settings) -> Result<Scenario, Error> {
        Scenario::compile(&self.path, &self.text, settings)
    }

    /// Writes each `name=value` into the file as the value of that param, and keeps every other byte. It refuses if
    /// the file has changed since it was read.
    pub fn write_params(&self, params: &[String]) -> Result<(), Error> {
        let settings = Settings { params: params.to_vec(), ..Settings::default() };
        let recipe = Recipe { release: String::new(), source: self.text.to_string(), settings, inputs: Vec::new() };
        let (mut file, bytes) = (StagedFile::create(&self.path)?, syntax::encode_like(&recipe.bake().0, &self.bytes));
        file.write_all(&bytes).and_then(|()| file.flush()).map_err(|error| OutputError::io(&self.path, error))?;
        // Only the rename comes after this look.
        if Self::read(&self.path)?.bytes != self.bytes {
            let cause =
                std::io::Error::other("it has been edited since the version that is running; save or mend that first");
            return Err(OutputError::io(&self.path, cause).into());
        }
        Ok(file.commit(Existing::Replace)?)
    }
}
