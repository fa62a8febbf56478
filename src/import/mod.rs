//! Turns other tools' files into scenarios.
//!
//! It reads a reaction table of Programming for Lovers with its particle file, a save of Tom Mohr's Particle Life, a
//! preset of Sandbox Science, a Golly pattern, and a Smoldyn configuration. Whatever changes the model is either
//! carried over or refused.
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("decay.csv");
//! std::fs::write(&file, "diffusion,0,2\nname,0,spark\ndeath,0,0.1\n")?;
//! let imported = morphogen::import::import(&file, None, "decay")?;
//! assert!(imported.source.contains("react spark -> nothing"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod foreign;
mod golly;
mod particle_life;
mod sandbox;
mod script;
mod smoldyn;
mod table;

use std::path::Path;

use self::foreign::Foreign;
use self::script::Script;
use crate::diagnostic::Problem;
use crate::output::OutputError;
use crate::{Error, Scenario, Settings, input};

/// The most that a file, or a member of an archive once it is unpacked, may hold.
const MOST_BYTES: u64 = 256 << 20;
/// The most for one that holds rules, and not particles or cells.
const MOST_RULE_BYTES: u64 = 16 << 20;
const MOST_SPECIES: usize = 256;

/// A scenario made from another tool's file. Nothing has been written yet.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Imported {
    /// The text of the `.rd` file.
    pub source: String,
    /// The name and the contents of each file that must lie beside it.
    pub files: Vec<(String, Vec<u8>)>,
    /// What was skipped or assumed.
    pub notes: Vec<String>,
}

/// The formats that are text. If a file shows signs of several, it is of the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Format {
    Smoldyn,
    Table,
    Golly,
    Particles,
    Sandbox,
}

/// Reads `file`, whose format is told from what it holds.
///
/// `particles` is the particle file that goes with a reaction table. The names of any further files start with `stem`.
pub fn import(file: &Path, particles: Option<&Path>, stem: &str) -> Result<Imported, Error> {
    let bytes = read(file)?;
    let is_archive = bytes.starts_with(b"PK") && bytes.get(2).is_some_and(u8::is_ascii_control);
    let text = Foreign::new(&file.display().to_string(), if is_archive { &[] } else { &bytes })?;
    let format = (!is_archive).then(|| Format::of(file, &text)).transpose()?;
    if particles.is_some() && format != Some(Format::Table) {
        return Err(text.fault("only a reaction table takes a particle file"));
    }
    let mut script = Script::new(file, stem);
    match format {
        None => particle_life::import(&text, &bytes, &mut script),
        Some(Format::Table) => {
            let particles = particles.map(|path| Foreign::new(&path.display().to_string(), &read(path)?));
            table::import(Some(&text), particles.transpose()?.as_ref(), &mut script)
        }
        Some(Format::Particles) => table::import(None, Some(&text), &mut script),
        Some(Format::Sandbox) => sandbox::import(&text, &mut script),
        Some(Format::Golly) => golly::import(&text, bytes, &mut script),
        Some(Format::Smoldyn) => smoldyn::import(&text, &mut script),
    }?;
    checked(script.finish(), &text)
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    input::read_bytes(path, MOST_BYTES, "an import").map_err(|cause| Error::Read { path: path.into(), cause })
}

impl Format {
    fn of(path: &Path, file: &Foreign) -> Result<Self, Error> {
        let by_line = |line: &str| {
            let line = line.trim_start_matches([' ', '\t', '"', ',', ';', '|']);
            let (word, rest) = line.split_at(line.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(line.len()));
            match word.to_lowercase().as_str() {
                "diffusion" if rest.trim_start().starts_with(|c: char| !c.is_alphabetic()) => Some(Self::Table),
                "dim" | "boundaries" | "difc" => Some(Self::Smoldyn),
                "x" if rest.trim_start().starts_with('=') => Some(Self::Golly),
                _ => table::board(line).map(|_| Self::Particles),
            }
        };
        // A comment may well read like a line of another format, so the sure signs come first.
        let found = match path.extension().map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
            _ if file.text.trim().is_empty() => return Err(file.fault("it is empty")),
            _ if file.text.trim_start().starts_with('{') => Some(Self::Sandbox),
            Some("json") => Some(Self::Sandbox),
            Some("rle") => Some(Self::Golly),
            extension => {
                let is_table = matches!(extension, Some("csv" | "tsv"));
                let signs = file.text.lines().filter_map(by_line);
                signs.filter(|&it| !is_table || it != Self::Smoldyn).min().or(is_table.then_some(Self::Table))
            }
        };
        found.ok_or_else(|| {
            let help = "it reads reaction tables and their particle files (.csv), Particle Life saves (.zip), \
                        Sandbox Science presets (.json), Golly patterns (.rle) and Smoldyn configurations (.txt)";
            file.refuse(vec![
                Problem::general(format!("`import` does not know the format of {}", file.name)).help(help),
            ])
        })
    }
}

/// Formats the scenario, and compiles it so that one which passes a limit of the language is refused now.
fn checked(mut imported: Imported, file: &Foreign) -> Result<Imported, Error> {
    let scratch = (!imported.files.is_empty()).then(tempfile::tempdir).transpose();
    let scratch = scratch.map_err(|cause| OutputError::io(&std::env::temp_dir(), cause))?;
    let folder = scratch.as_ref().map_or(Path::new(""), |it| it.path());
    for (name, contents) in &imported.files {
        std::fs::write(folder.join(name), contents).map_err(|cause| OutputError::io(&folder.join(name), cause))?;
    }
    match Scenario::compile(&folder.join("imported.rd"), &imported.source, &Settings::default()) {
        Ok(scenario) => imported.notes.extend(scenario.warnings().iter().map(ToString::to_string)),
        Err(Error::Scenario(faults)) => {
            let cause = faults.iter().find(|it| it.is_error()).map_or("", |it| it.message());
            return Err(file.fault(format!("it is beyond what a scenario can hold: {cause}")));
        }
        Err(other) => return Err(other),
    }
    Ok(Imported { source: crate::editor::format(&imported.source)?, ..imported })
}
