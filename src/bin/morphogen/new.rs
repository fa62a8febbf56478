//! `morphogen new`

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf, is_separator};

use morphogen::{Error, Existing, MadeFolders, OutputError, Recipe, Settings, StagedFile};

use crate::gallery::Preset;
use crate::options::{shell_line, words};
use crate::report::{self, Outcome};

const KEEP: Overwrite = Overwrite::Never("`new` never overwrites, so choose another name or folder");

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

    fn copy(&self, preset: &Preset) -> Outcome {
        let path = scenario_path(self.name.as_deref(), Path::new(preset.name));
        write_scenario(&path, preset.source, preset.inputs(), KEEP)?;
        report::note(format_args!("render it with `morphogen render {}`", path.display()));
        Ok(())
    }

    fn recover(&self) -> Outcome {
        let recipe = Recipe::read(&self.from)?;
        let (source, settings) = recipe.bake();
        let path = scenario_path(self.name.as_deref(), Path::new(self.from.file_stem().unwrap_or_default()));
        // A seed that is lost changes the picture, so the file keeps it too.
        let reminder = settings.seed.map(|seed| format!("\n// Render this with `--seed {seed}`.\n"));
        write_scenario(&path, &(source + &reminder.unwrap_or_default()), [], KEEP)?;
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

/// Where a scenario goes. A name that ends like a folder takes `stem` within it.
pub fn scenario_path(name: Option<&Path>, stem: &Path) -> PathBuf {
    let name = name.unwrap_or(stem);
    let is_folder = name.to_string_lossy().ends_with(is_separator) || name.file_name().is_none();
    let path = if is_folder { name.join(stem) } else { name.into() };
    if path.extension().is_some_and(|it| it == "rd") { path } else { path.with_added_extension("rd") }
}

/// Which files may be replaced.
#[derive(Clone, Copy)]
pub enum Overwrite<'a> {
    /// None, and this is what to do about it.
    Never(&'a str),
    AllBut(&'a [&'a Path]),
}

impl Overwrite<'_> {
    fn allow(self, path: &Path) -> io::Result<()> {
        let is_same = |other: &&Path| matches!([path, other].map(fs::canonicalize), [Ok(a), Ok(b)] if a == b);
        match self {
            Self::Never(advice) if path.symlink_metadata().is_ok() => {
                Err(io::Error::other(format!("it exists; {advice}")))
            }
            Self::AllBut(kept) if kept.iter().any(is_same) => {
                Err(io::Error::other("it is a file that is being read; choose another name"))
            }
            _ => Ok(()),
        }
    }
}

/// Writes a scenario and the `inputs` that it reads, or none of them. An input that is already there is left alone.
pub fn write_scenario<'a>(
    path: &Path,
    source: &'a str,
    inputs: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    overwrite: Overwrite,
) -> Outcome {
    let is_there = |path: &Path, ours: &[u8]| {
        fs::metadata(path).is_ok_and(|it| it.len() == ours.len() as u64) && fs::read(path).is_ok_and(|it| it == ours)
    };
    let inputs = inputs.into_iter().map(|(name, contents)| (path.with_file_name(name), contents));
    let mut files: Vec<_> = inputs.filter(|(path, ours)| !is_there(path, ours)).collect();
    files.sort();
    files.dedup();
    files.insert(0, (path.into(), source.as_bytes()));

    let write = || {
        let _folders = MadeFolders::create(path.parent().unwrap_or(path)).map_err(|it| OutputError::io(path, it))?;
        let stage = |(path, contents): &(PathBuf, &[u8])| {
            let failed = |cause| OutputError::io(path, cause);
            let mut file = overwrite.allow(path).map_err(failed).and_then(|()| StagedFile::create(path))?;
            file.write_all(contents).and_then(|()| file.flush()).map_err(failed).map(|()| file)
        };
        let staged: Vec<_> = files.iter().map(stage).collect::<Result<_, _>>()?;
        // The scenario comes last, so that it never lacks what it reads.
        staged.into_iter().rev().try_for_each(|file| file.commit(Existing::Replace))
    };
    write().map_err(Error::from)?;
    files.iter().try_for_each(|(path, _)| report::result(format_args!("wrote {}", path.display())))
}
