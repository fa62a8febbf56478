//! `morphogen new`

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf, is_separator};

use morphogen::{Error, OutputError, Recipe, Settings};

use crate::gallery::Preset;
use crate::options::{shell_line, words};
use crate::report::{self, Outcome};

#[derive(clap::Args)]
pub struct New {
    /// The file to write, with or without `.rd` [default: the name of the preset or the picture]
    name: Option<PathBuf>,
    /// A scenario that `list` shows, or a picture or a video that Morphogen rendered
    #[arg(long, value_name = "PRESET|PICTURE", default_value = "physarum")]
    from: PathBuf,
}

impl New {
    pub fn execute(self) -> Outcome {
        let (presets, wanted) = (Preset::all(), self.from.to_string_lossy());
        let wanted = wanted.strip_suffix(".rd").unwrap_or(&wanted);
        if let Some(preset) = presets.iter().find(|preset| preset.name.eq_ignore_ascii_case(wanted)) {
            return self.copy(preset);
        }
        if self.from.extension().is_some() || self.from.is_file() {
            return self.recover();
        }
        let likeness = presets.iter().map(|preset| (strsim::jaro_winkler(preset.name, wanted), preset.name));
        let nearest = likeness.filter(|&(likeness, _)| likeness > 0.8).max_by(|a, b| a.0.total_cmp(&b.0));
        let help =
            nearest.map_or("`morphogen list` shows the presets".into(), |it| format!("did you mean `{}`?", it.1));
        Err(Error::Engine(format!("no preset or picture is named `{wanted}`; {help}")).into())
    }

    /// Where the scenario goes. A name that ends like a folder takes `stem` within it.
    fn path(&self, stem: &Path) -> PathBuf {
        let name = self.name.as_deref().unwrap_or(stem);
        let path = if name.to_string_lossy().ends_with(is_separator) || name.file_name().is_none() {
            name.join(stem)
        } else {
            name.into()
        };
        if path.extension().is_some_and(|it| it == "rd") { path } else { path.with_added_extension("rd") }
    }

    fn copy(&self, preset: &Preset) -> Outcome {
        let path = self.path(Path::new(preset.name));
        let inputs = preset.inputs().map(|(name, contents)| (path.with_file_name(name), contents));
        let mut files: Vec<_> = inputs.filter(|(path, ours)| !fs::read(path).is_ok_and(|it| it == *ours)).collect();
        files.sort();
        files.dedup();
        files.insert(0, (path.clone(), preset.source.as_bytes()));
        write_all(&files)?;
        report::note(format_args!("render it with `morphogen render {}`", path.display()));
        Ok(())
    }

    fn recover(&self) -> Outcome {
        let recipe = Recipe::read(&self.from)?;
        let (source, settings) = recipe.bake();
        let path = self.path(Path::new(self.from.file_stem().unwrap_or_default()));
        // A seed that is lost changes the picture, so the file keeps it too.
        let reminder = settings.seed.map(|seed| format!("\n// Render this with `--seed {seed}`.\n"));
        write_all(&[(path.clone(), (source + &reminder.unwrap_or_default()).as_bytes())])?;
        // The picture may be a stranger's, so its words do not reach the terminal raw.
        for input in &recipe.inputs {
            let state = if path.with_file_name(input).is_file() { "is there" } else { "the picture does not hold" };
            report::note(format_args!("it also needs `{}` beside it, which {state}", input.escape_debug()));
        }
        if recipe.release != env!("CARGO_PKG_VERSION") {
            let release = recipe.release.escape_debug();
            report::note(format_args!("Morphogen {release} rendered the picture, and this release may differ"));
        }
        report::note(format_args!("render it with `morphogen render {}{}`", path.display(), options(&settings)));
        Ok(())
    }
}

/// The options of `render` that give these settings.
fn options(settings: &Settings) -> String {
    let output = if settings.deep { &["-o", "frames/"][..] } else { &[] };
    let words = words(settings).into_iter().chain(output.iter().map(|&word| word.into()));
    words.map(|word| format!(" {}", shell_line([word.replace(char::is_control, " ")]))).collect()
}

/// Writes every file or none, and replaces nothing.
fn write_all(files: &[(PathBuf, &[u8])]) -> Outcome {
    let mut made = Vec::new();
    for (path, contents) in files {
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| {
            let mut file = fs::File::create_new(path)?;
            made.push(path);
            file.write_all(contents)
        });
        if let Err(mut cause) = written {
            made.into_iter().for_each(|path| drop(fs::remove_file(path)));
            if cause.kind() == ErrorKind::AlreadyExists && path.symlink_metadata().is_ok() {
                cause = io::Error::other("it exists, and `new` never overwrites; choose another name or folder");
            }
            return Err(Error::from(OutputError::io(path, cause)).into());
        }
    }
    files.iter().try_for_each(|(path, _)| report::result(format_args!("wrote {}", path.display())))
}
