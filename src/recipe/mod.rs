//! What a picture carries so that it can be made again: its scenario, its seed and its overrides.
//!
//! It is stored as one JSON object in the file's comment. `paths` keeps the user's folders out of it, `search` finds
//! it in a file, and `bake` turns it back into a scenario that needs no options.

mod bake;
mod paths;
mod search;
#[cfg(test)]
mod tests;

use std::path::Path;

use serde::{Deserialize, Serialize};

use self::paths::Names;
use crate::output::describe;
use crate::{Error, Settings};

/// It changes only when a reader of the last version would get another picture. Other keys may be added freely.
const VERSION: u64 = 1;
/// How the stored object opens, in every version.
const OPENING: &str = "{\"morphogen_recipe\":";

/// All that it takes to render a picture again, but for the files that its scenario reads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recipe {
    /// The release that rendered it. Another may give other pixels.
    pub release: String,
    /// The text of the scenario. A path that leads out of its folder is cut to a file's name.
    pub source: String,
    /// The overrides, which always include the seed.
    pub settings: Settings,
    /// The files that it reads, as `source` and `settings` name them.
    pub inputs: Vec<String>,
}

/// Version 1. Pictures in the wild hold these keys, so none can be renamed.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    morphogen_recipe: u64,
    release: String,
    #[serde(flatten)]
    settings: Settings,
    inputs: Vec<String>,
    source: Option<String>,
}

impl Recipe {
    /// `is_read` says whether the scenario read the file of this name.
    pub(crate) fn new(source: &str, mut settings: Settings, is_read: impl Fn(&str) -> bool) -> Self {
        let texts = || std::iter::once(source).chain(settings.params.iter().map(String::as_str));
        let names = Names::of(texts().flat_map(paths::quoted), &is_read);
        let inputs = names.all().filter(|(written, _)| is_read(written)).map(|(_, name)| name.to_owned()).collect();
        let (source, params) = (names.scrub(source), texts().skip(1).map(|text| names.scrub(text)).collect());
        settings.params = params;
        Self { release: env!("CARGO_PKG_VERSION").into(), source, settings, inputs }
    }

    /// Finds the recipe in a GIF, a PNG, an APNG, an MP4 or a WebM that Morphogen wrote.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let found = search::find(path).map_err(|error| describe(&error)).and_then(|found| {
            let absent = "it carries no scenario; Morphogen did not render it, or an editor or a site has stripped it";
            Self::from_text(&found.ok_or(absent)?)
        });
        found.map_err(|cause| Error::Read { path: path.into(), cause })
    }

    /// The names of the files that a scenario's text may read.
    pub fn files_named_in(source: &str) -> Vec<&str> {
        paths::quoted(source)
    }

    pub(crate) fn to_text(&self) -> String {
        let Self { release, source, settings, inputs } = self.clone();
        let stored = Stored { morphogen_recipe: VERSION, release, settings, inputs, source: Some(source) };
        serde_json::to_string(&stored).expect("it holds only numbers and text")
    }

    /// Reads the object that `text` opens with.
    fn from_text(text: &[u8]) -> Result<Self, String> {
        let damaged = || "the scenario that it carries is damaged or cut short".to_owned();
        let object: serde_json::Value =
            Deserialize::deserialize(&mut serde_json::Deserializer::from_slice(text)).map_err(|_| damaged())?;
        match object["morphogen_recipe"].as_u64().ok_or_else(damaged)? {
            VERSION => {}
            other => return Err(format!("its scenario is stored in format {other}, which needs a later Morphogen")),
        }
        let Stored { release, settings, inputs, source, .. } = serde_json::from_value(object).map_err(|_| damaged())?;
        Ok(Self { release, source: source.ok_or_else(damaged)?, settings, inputs })
    }
}
