//! `morphogen import`

use std::path::{Path, PathBuf};

use crate::new::{Overwrite, scenario_path, write_scenario};
use crate::report::{self, Outcome};

#[derive(clap::Args)]
pub struct Import {
    /// A reaction table or its particle file (.csv), a Particle Life save (.zip), a Sandbox Science preset (.json),
    /// a Golly pattern (.rle) or a Smoldyn configuration (.txt)
    file: PathBuf,
    /// The scenario to write, or a folder that ends with `/` [default: the file's name, with `.rd`]
    #[arg(short, long, value_name = "OUT.rd")]
    output: Option<PathBuf>,
    /// The particle file that a reaction table starts from
    #[arg(long, value_name = "FILE")]
    particles: Option<PathBuf>,
    /// Replaces files that exist
    #[arg(long)]
    force: bool,
}

impl Import {
    pub fn execute(self) -> Outcome {
        let path = scenario_path(self.output.as_deref(), Path::new(self.file.file_stem().unwrap_or_default()));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let imported = morphogen::import::import(&self.file, self.particles.as_deref(), &stem)?;
        let read: Vec<&Path> = [&self.file].into_iter().chain(&self.particles).map(PathBuf::as_path).collect();
        let overwrite = match self.force {
            true => Overwrite::AllBut(&read),
            false => Overwrite::Never("add `--force` to replace it, or choose another name with `-o`"),
        };
        let inputs = imported.files.iter().map(|(name, contents)| (name.as_str(), contents.as_slice()));
        write_scenario(&path, &imported.source, inputs, overwrite)?;
        imported.notes.iter().for_each(|note| report::note(format_args!("note: {note}")));
        report::note(format_args!("render it with `morphogen render {}`", path.display()));
        Ok(())
    }
}
