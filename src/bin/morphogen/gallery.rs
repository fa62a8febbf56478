//! The scenarios that are built into the command, and `morphogen list`.

use std::path::Path;

use include_dir::{Dir, File, include_dir};

use crate::report::{self, Outcome};

static GALLERY: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenarios");

/// A scenario of the gallery.
pub struct Preset {
    pub name: &'static str,
    pub source: &'static str,
    folder: &'static Path,
}

impl Preset {
    /// All of them, in the order of their names.
    pub fn all() -> Vec<Self> {
        let (mut presets, mut folders) = (Vec::new(), vec![&GALLERY]);
        while let Some(folder) = folders.pop() {
            folders.extend(folder.dirs());
            presets.extend(folder.files().filter_map(Self::of));
        }
        presets.sort_by_key(|preset| preset.name);
        presets
    }

    fn of(file: &'static File) -> Option<Self> {
        let name = file.path().file_name()?.to_str()?.strip_suffix(".rd")?;
        Some(Self { name, source: file.contents_utf8()?, folder: file.path().parent()? })
    }

    /// The images, patterns and tables that it names, with their contents.
    pub fn inputs(&self) -> impl Iterator<Item = (&'static str, &'static [u8])> {
        let names = morphogen::Recipe::files_named_in(self.source).into_iter();
        names.filter_map(|name| Some((name, GALLERY.get_file(self.folder.join(name))?.contents())))
    }
}

pub fn list() -> Outcome {
    let presets = Preset::all();
    let width = presets.iter().map(|preset| preset.name.len()).max().unwrap_or(0);
    presets.iter().try_for_each(|Preset { name, source, .. }| {
        let comment: Vec<&str> = source.lines().map_while(|line| Some(line.strip_prefix("//")?.trim())).collect();
        report::result(format_args!("{name:width$}  {}", comment.join(" ")))
    })
}
